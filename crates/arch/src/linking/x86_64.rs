//! x86-64, after the System V psABI.

use super::{Check::*, Code, Field, Knowledge, LoaderKinds, Origin, PltPlace, Rewrite, Slot, Target, Term};
use elf::{Relocation, relocations::x86_64::*};

pub const LOADER_KINDS: LoaderKinds = LoaderKinds {
    word: R_X86_64_64,
    relative: R_X86_64_RELATIVE,
    indirect: R_X86_64_IRELATIVE,
    copy: R_X86_64_COPY,
    got: R_X86_64_GLOB_DAT,
    jump: R_X86_64_JUMP_SLOT,
    module: R_X86_64_DTPMOD64,
    module_offset: R_X86_64_DTPOFF64,
    thread_offset: R_X86_64_TPOFF64,
    tls_descriptor: R_X86_64_TLSDESC,
};

#[inline]
pub fn formula(kind: u32) -> Option<(Term, Origin, Field)> {
    use {Origin::*, Term::*};
    let (long, quad, address) = (Field::Data(4, Signed), Field::Data(8, Any), Term::Got(Slot::Address));
    Some(match kind {
        R_X86_64_NONE | R_X86_64_TLSDESC_CALL => (Nothing, Zero, Field::NONE),
        R_X86_64_64 => (Symbol, Zero, quad),
        R_X86_64_32 => (Symbol, Zero, Field::Data(4, Unsigned)),
        R_X86_64_32S => (Symbol, Zero, long),
        R_X86_64_16 => (Symbol, Zero, Field::Data(2, Either)),
        R_X86_64_8 => (Symbol, Zero, Field::Data(1, Either)),
        R_X86_64_PC64 => (Symbol, Place, quad),
        R_X86_64_PC32 => (Symbol, Place, long),
        R_X86_64_PC16 => (Symbol, Place, Field::Data(2, Signed)),
        R_X86_64_PC8 => (Symbol, Place, Field::Data(1, Signed)),
        R_X86_64_PLT32 => (Call, Place, long),
        R_X86_64_PLTOFF64 => (Call, Origin::Got, quad),
        R_X86_64_GOT32 => (address, Origin::Got, long),
        R_X86_64_GOT64 | R_X86_64_GOTPLT64 => (address, Origin::Got, quad),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => (address, Place, long),
        R_X86_64_CODE_4_GOTPCRELX => (address, Place, long),
        R_X86_64_GOTPCREL64 => (address, Place, quad),
        R_X86_64_GOTOFF64 => (Symbol, Origin::Got, quad),
        R_X86_64_GOTPC32 => (GotBase, Place, long),
        R_X86_64_GOTPC64 => (GotBase, Place, quad),
        R_X86_64_SIZE32 => (Size, Zero, Field::Data(4, Unsigned)),
        R_X86_64_SIZE64 => (Size, Zero, quad),
        R_X86_64_TLSGD => (Term::Got(Slot::TlsPair), Place, long),
        R_X86_64_TLSLD => (Term::Got(Slot::TlsModule), Place, long),
        R_X86_64_GOTPC32_TLSDESC => (Term::Got(Slot::TlsDescriptor), Place, long),
        R_X86_64_GOTTPOFF | R_X86_64_CODE_4_GOTTPOFF | R_X86_64_CODE_6_GOTTPOFF => {
            (Term::Got(Slot::TlsOffset), Place, long)
        }
        R_X86_64_DTPOFF32 => (ModuleOffset, Zero, long),
        R_X86_64_DTPOFF64 => (ModuleOffset, Zero, quad),
        R_X86_64_TPOFF32 => (ThreadOffset, Zero, long),
        R_X86_64_TPOFF64 => (ThreadOffset, Zero, quad),
        _ => return None,
    })
}

/// `mov %fs:0, %rax`
const LOAD_THREAD_POINTER: &[u8] = b"\x64\x48\x8b\x04\x25\0\0\0\0";

#[inline]
pub fn relax(old: &Relocation, code: &[u8], known: Knowledge) -> Option<Rewrite> {
    let at = old.offset;
    let (before, after) = code.split_at_checked(at as usize)?;
    let new = |kind, shift: u64, extra: i64| Relocation {
        kind,
        offset: at + shift,
        addend: old.addend.map(|it| it.wrapping_add(extra)),
        ..*old
    };
    // The register moves from ModRM.reg to ModRM.rm, and its high bit from REX.R to REX.B.
    let immediate = |rex: u8, opcode, modrm: u8| {
        let code = [0x48 | rex >> 2 & 1, opcode, 0xc0 | modrm >> 3 & 7];
        Rewrite::new(at - 3, &code, new(R_X86_64_TPOFF32, 0, 4))
    };
    let with_call = |start, parts: [&[u8]; 2], relocation| Rewrite {
        takes_next: true,
        ..Rewrite::new(start, &parts.concat(), relocation)
    };
    Some(match (old.kind, before) {
        (R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX, &[.., opcode, modrm]) => {
            let code = match (opcode, modrm) {
                _ if !known.is_near || old.addend != Some(-4) => return None,
                (0x8b, _) => [0x8d, modrm],
                (0xff, 0x15) => [0x67, 0xe8],
                (0xff, 0x25) => [0x90, 0xe9],
                _ => return None,
            };
            Rewrite::new(at - 2, &code, new(R_X86_64_PC32, 0, 0))
        }
        _ if !known.is_executable => return None,
        (R_X86_64_GOTTPOFF, &[.., rex @ (0x48 | 0x4c), opcode @ (0x8b | 0x03), modrm]) if known.is_bound => {
            immediate(rex, if opcode == 0x8b { 0xc7 } else { 0x81 }, modrm)
        }
        (R_X86_64_GOTPC32_TLSDESC, &[.., rex, 0x8d, modrm]) if known.is_bound => immediate(rex, 0xc7, modrm),
        (R_X86_64_GOTPC32_TLSDESC, &[.., 0x8d, modrm]) => {
            Rewrite::new(at - 2, &[0x8b, modrm], new(R_X86_64_GOTTPOFF, 0, 0))
        }
        (R_X86_64_TLSDESC_CALL, _) => Rewrite::new(at, &[0x66, 0x90], new(R_X86_64_NONE, 0, 0)),
        (R_X86_64_TLSGD, [.., 0x66, 0x48, 0x8d, 0x3d]) if known.is_bound => {
            with_call(at - 4, [LOAD_THREAD_POINTER, b"\x48\x8d\x80"], new(R_X86_64_TPOFF32, 8, 4))
        }
        (R_X86_64_TLSGD, [.., 0x66, 0x48, 0x8d, 0x3d]) => {
            with_call(at - 4, [LOAD_THREAD_POINTER, b"\x48\x03\x05"], new(R_X86_64_GOTTPOFF, 8, 0))
        }
        (R_X86_64_TLSLD, [.., 0x48, 0x8d, 0x3d]) => {
            let padding: &[u8] = match after.get(4)? {
                0xe8 => b"\x0f\x1f\x00",
                0xff => b"\x0f\x1f\x40\x00",
                _ => return None,
            };
            with_call(at - 3, [padding, LOAD_THREAD_POINTER], new(R_X86_64_NONE, 0, 0))
        }
        (R_X86_64_DTPOFF32, _) => Rewrite::new(at, &[], new(R_X86_64_TPOFF32, 0, 0)),
        (R_X86_64_DTPOFF64, _) => Rewrite::new(at, &[], new(R_X86_64_TPOFF64, 0, 0)),
        _ => return None,
    })
}

fn distance(to: u64, from: u64, length: u64) -> u32 {
    to.wrapping_sub(from).wrapping_sub(length) as u32
}

pub fn plt_header(PltPlace { plt, got, .. }: PltPlace, code: &mut Code) {
    code.out.bytes(b"\xff\x35").u32(distance(got.wrapping_add(8), plt, 6));
    code.out.bytes(b"\xff\x25").u32(distance(got.wrapping_add(16), plt, 12)).bytes(b"\x0f\x1f\x40\x00");
}

pub fn plt_entry(target: &Target, place: PltPlace, code: &mut Code) -> u64 {
    let pad: &[u8] = if target.has_landing_pads { b"\xf3\x0f\x1e\xfa" } else { b"" };
    let half = pad.len() as u64 + 6;
    code.out.bytes(pad).bytes(b"\xff\x25").u32(distance(place.slot, place.entry, half));
    code.out.bytes(pad).u8(0x68).u32(place.index as u32);
    code.out.u8(0xe9).u32(distance(place.plt, place.entry, 2 * half + 4));
    place.entry.wrapping_add(half)
}
