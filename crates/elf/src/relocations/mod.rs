//! Every machine's relocation types: a module of constants for each, and their names.

#[macro_use]
mod table;

pub use table::{RelocationName, RelocationNames};

use crate::constants::*;

pub mod aarch64;
pub mod adapteva_epiphany;
pub mod alpha;
pub mod altera_nios2;
pub mod amdgpu;
pub mod arc;
pub mod arm;
pub mod avr;
pub mod blackfin;
pub mod bpf;
pub mod cr16;
pub mod cris;
pub mod crx;
pub mod csky;
pub mod cygnus_frv;
pub mod cygnus_mep;
pub mod d10v;
pub mod d30v;
pub mod dlx;
pub mod fr30;
pub mod ft32;
pub mod h8_300;
pub mod hexagon;
pub mod i386;
pub mod i860;
pub mod i960;
pub mod ia64;
pub mod ip2k;
pub mod iq2000;
pub mod kvx;
pub mod lanai;
pub mod latticemico32;
pub mod loongarch;
pub mod m32c;
pub mod m32r;
pub mod m68hc11;
pub mod m68k;
pub mod metag;
pub mod microblaze;
pub mod mips;
pub mod mmix;
pub mod mn10200;
pub mod mn10300;
pub mod moxie;
pub mod msp430;
pub mod mt;
pub mod nds32;
pub mod nfp;
pub mod openrisc;
pub mod parisc;
pub mod pj;
pub mod ppc;
pub mod ppc64;
pub mod rce;
pub mod riscv;
pub mod rl78;
pub mod rx;
pub mod s12z;
pub mod s370;
pub mod s390;
pub mod score7;
pub mod sh;
pub mod sparc;
pub mod spu;
pub mod ti_c6000;
pub mod ti_pru;
pub mod tilegx;
pub mod tilepro;
pub mod v800;
pub mod v850;
pub mod vax;
pub mod ve;
pub mod visium;
pub mod webassembly;
pub mod x86_64;
pub mod xgate;
pub mod xstormy16;
pub mod xtensa;
pub mod z80;

// LLVM has no names under these machine numbers, though their types are the same.
static OTHER_ARC: RelocationNames = RelocationNames::new(arc::ROWS, false);
static OLD_AVR: RelocationNames = RelocationNames::new(avr::ROWS, false);
static OLD_SPARCV9: RelocationNames = RelocationNames::new(sparc::ROWS, false);
static OLD_XTENSA: RelocationNames = RelocationNames::new(xtensa::ROWS, false);

/// Empty for a machine whose types are not known.
pub fn relocation_names(machine: u16) -> &'static RelocationNames {
    match crate::family(machine) {
        EM_AARCH64 => &aarch64::NAMES,
        EM_ADAPTEVA_EPIPHANY => &adapteva_epiphany::NAMES,
        EM_ALPHA => &alpha::NAMES,
        EM_ALTERA_NIOS2 => &altera_nios2::NAMES,
        EM_AMDGPU => &amdgpu::NAMES,
        EM_ARC | EM_ARC_COMPACT3_64 | EM_ARC_COMPACT3 => &OTHER_ARC,
        EM_ARC_COMPACT | EM_ARC_COMPACT2 => &arc::NAMES,
        EM_ARM => &arm::NAMES,
        EM_AVR => &avr::NAMES,
        EM_AVR_OLD => &OLD_AVR,
        EM_BLACKFIN => &blackfin::NAMES,
        EM_BPF => &bpf::NAMES,
        EM_CR16 => &cr16::NAMES,
        EM_CRIS => &cris::NAMES,
        EM_CRX => &crx::NAMES,
        EM_CSKY => &csky::NAMES,
        EM_CYGNUS_FRV => &cygnus_frv::NAMES,
        EM_CYGNUS_MEP => &cygnus_mep::NAMES,
        EM_D10V | EM_CYGNUS_D10V => &d10v::NAMES,
        EM_D30V | EM_CYGNUS_D30V => &d30v::NAMES,
        EM_DLX => &dlx::NAMES,
        EM_FR30 | EM_CYGNUS_FR30 => &fr30::NAMES,
        EM_FT32 => &ft32::NAMES,
        EM_H8_300 | EM_H8_300H | EM_H8S => &h8_300::NAMES,
        EM_HEXAGON => &hexagon::NAMES,
        EM_386 => &i386::NAMES,
        EM_860 => &i860::NAMES,
        EM_960 => &i960::NAMES,
        EM_IA_64 => &ia64::NAMES,
        EM_IP2K | EM_IP2K_OLD => &ip2k::NAMES,
        EM_IQ2000 => &iq2000::NAMES,
        EM_KVX => &kvx::NAMES,
        EM_LANAI => &lanai::NAMES,
        EM_LATTICEMICO32 => &latticemico32::NAMES,
        EM_LOONGARCH => &loongarch::NAMES,
        EM_M32C | EM_M32C_OLD => &m32c::NAMES,
        EM_M32R | EM_CYGNUS_M32R => &m32r::NAMES,
        EM_68HC12 | EM_68HC11 => &m68hc11::NAMES,
        EM_68K => &m68k::NAMES,
        EM_METAG => &metag::NAMES,
        EM_MICROBLAZE | EM_MICROBLAZE_OLD => &microblaze::NAMES,
        EM_MIPS => &mips::NAMES,
        EM_MMIX => &mmix::NAMES,
        EM_MN10200 | EM_CYGNUS_MN10200 => &mn10200::NAMES,
        EM_MN10300 | EM_CYGNUS_MN10300 => &mn10300::NAMES,
        EM_MOXIE => &moxie::NAMES,
        EM_MSP430 => &msp430::NAMES,
        EM_MT => &mt::NAMES,
        EM_NDS32 => &nds32::NAMES,
        EM_NFP => &nfp::NAMES,
        EM_OLD_SPARCV9 => &OLD_SPARCV9,
        EM_OPENRISC => &openrisc::NAMES,
        EM_PARISC => &parisc::NAMES,
        EM_PJ | EM_SNP1K => &pj::NAMES,
        EM_PPC => &ppc::NAMES,
        EM_PPC64 => &ppc64::NAMES,
        EM_RCE => &rce::NAMES,
        EM_RISCV => &riscv::NAMES,
        EM_RL78 => &rl78::NAMES,
        EM_RX => &rx::NAMES,
        EM_S12Z => &s12z::NAMES,
        EM_S370 => &s370::NAMES,
        EM_S390 => &s390::NAMES,
        EM_SCORE7 => &score7::NAMES,
        EM_SH => &sh::NAMES,
        EM_SPARC => &sparc::NAMES,
        EM_SPU => &spu::NAMES,
        EM_TI_C6000 => &ti_c6000::NAMES,
        EM_TI_PRU => &ti_pru::NAMES,
        EM_TILEGX => &tilegx::NAMES,
        EM_TILEPRO => &tilepro::NAMES,
        EM_V800 => &v800::NAMES,
        EM_V850 | EM_CYGNUS_V850 => &v850::NAMES,
        EM_VAX => &vax::NAMES,
        EM_VE => &ve::NAMES,
        EM_VISIUM => &visium::NAMES,
        EM_WEBASSEMBLY => &webassembly::NAMES,
        EM_X86_64 => &x86_64::NAMES,
        EM_XGATE => &xgate::NAMES,
        EM_XSTORMY16 => &xstormy16::NAMES,
        EM_XTENSA => &xtensa::NAMES,
        EM_XTENSA_OLD => &OLD_XTENSA,
        EM_Z80 => &z80::NAMES,
        _ => &table::NONE,
    }
}
