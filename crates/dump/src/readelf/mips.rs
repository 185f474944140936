//! `-A` for MIPS: ABI flags and the global offset tables.

use super::{View, attribute_names::MIPS_FP_ABIS};
use crate::{bit_names, choice};
use base::{Output, Text, row};
use elf::*;

const EXTENSIONS: &str = "None|RMI XLR|Cavium Networks Octeon2|Cavium Networks OcteonP|Loongson 3A|\
    Cavium Networks Octeon|Toshiba R5900|MIPS R4650|LSI R4010|NEC VR4100|Toshiba R3900|MIPS R10000|Broadcom SB-1|\
    NEC VR4111/VR4181|NEC VR4120|NEC VR5400|NEC VR5500|ST Microelectronics Loongson 2E|\
    ST Microelectronics Loongson 2F|Cavium Networks Octeon3|Imagination interAptiv MR2";
const ASES: &str = "DSP ASE|DSP R2 ASE|Enhanced VA Scheme|MCU (MicroController) ASE|MDMX ASE|MIPS-3D ASE|MT ASE|\
    SmartMIPS ASE|VZ ASE|MSA ASE|MIPS16 ASE|MICROMIPS ASE|XPA ASE|DSP R3 ASE|MIPS16e2 ASE|CRC ASE||GINV ASE|\
    Loongson MMI ASE|Loongson CAM ASE|Loongson EXT ASE|Loongson EXT2 ASE";
/// `$gp` points this far into the table, so that a signed 16-bit offset reaches most of it.
const GP_BIAS: u64 = 0x7ff0;

/// A table of addresses that the loader fills in.
struct Slots<'a> {
    address: u64,
    words: Table<'a, Word>,
    /// Whether code reaches them through `$gp`.
    has_access: bool,
}

impl View<'_> {
    pub(super) fn mips(&self, out: &mut Output<'_>) {
        let section = self.elf.sections_of_kind(SHT_MIPS_ABIFLAGS).next();
        if let Some(flags) = section.and_then(|(_, it)| self.elf.table::<MipsAbiFlags>(it).ok()?.get(0)) {
            out.described("mips_abi_flags", |text| abi_flags(&flags, text));
        }
        let dynamic = self.dynamic_entries();
        out.list("mips_got", |out| {
            if dynamic.entries.is_empty() {
                self.static_got(out);
            }
            self.primary_got(&dynamic, out);
            self.plt_got(&dynamic, out);
        });
    }

    fn slot_heading(&self, title: &str, slots: &Slots<'_>, out: &mut Output<'_>) {
        out.str(title).str("\n  ").right("Address", self.digits()).str(if slots.has_access {
            "     Access "
        } else {
            " "
        });
    }

    fn slot(&self, slots: &Slots<'_>, index: usize, out: &mut Output<'_>) {
        let offset = (index * self.elf.encoding.word_size()) as u64;
        let (address, value) =
            (slots.address.wrapping_add(offset), slots.words.get(index).unwrap_or_default().value);
        row!(out, "address": address, "initial": value);
        out.spaces(2).hex_zero(address, self.digits()).byte(b' ');
        match offset {
            _ if !slots.has_access => {}
            ..0xfff0 => write!(out, "{:6}(gp) ", offset as i64 - GP_BIAS as i64),
            _ => _ = out.spaces(11),
        }
        out.hex_zero(value, self.digits());
    }

    fn slot_symbol(&self, table: &SymbolTable<'_>, index: usize, width: usize, out: &mut Output<'_>) {
        if let Some(symbol) = table.get(index) {
            let section = table.section_of(index, &symbol);
            let place = self
                .special_index(symbol.shndx, section)
                .map_or(section.unwrap_or(0).to_string(), String::from);
            out.byte(b' ').hex_zero(symbol.value, self.digits());
            write!(out, " {:<7} {place:>3} ", self.symbol_type(symbol.kind()));
            self.name_printer().print(out, table.name(&symbol), width);
        }
        out.newline();
        out.checkpoint();
    }

    fn has_module_pointer(&self, slots: &Slots<'_>) -> bool {
        slots.words.get(1).is_some_and(|word| word.value >> (4 * self.digits() - 1) != 0)
    }

    fn local_slots(
        &self,
        slots: &Slots<'_>,
        range: std::ops::Range<usize>,
        label: &str,
        out: &mut Output<'_>,
    ) {
        self.slot_heading(" Local entries:", slots, out);
        out.right(label, self.digits()).newline();
        for index in range {
            self.slot(slots, index, out);
            out.newline();
            out.checkpoint();
        }
    }

    fn static_got(&self, out: &mut Output<'_>) -> Option<()> {
        let (_, section) = self.elf.section_named(".got")?;
        let slots =
            Slots { address: section.address, words: self.elf.table(section).ok()?, has_access: true };
        slots.words.get(0)?;
        out.str("\nStatic GOT:\n Canonical gp value: ")
            .hex_zero(slots.address.wrapping_add(GP_BIAS), self.digits())
            .str("\n\n");
        let reserved = if slots.words.get(0)?.value == 0 && self.has_module_pointer(&slots) { 2 } else { 0 };
        if reserved > 0 {
            self.slot_heading(" Reserved entries:", &slots, out);
            out.right("Value", self.digits()).newline();
            for index in 0..reserved {
                self.slot(&slots, index, out);
                out.newline();
            }
            out.newline();
        }
        if reserved < slots.words.len() {
            self.local_slots(&slots, reserved..slots.words.len(), "Value", out);
            out.newline();
        }
        Some(())
    }

    fn primary_got(&self, dynamic: &Dynamic<'_>, out: &mut Output<'_>) -> Option<()> {
        let (address, locals) =
            (dynamic.get(DT_PLTGOT)?, dynamic.get(DT_MIPS_LOCAL_GOTNO).filter(|&it| it != 0)? as usize);
        let globals = dynamic.get(DT_MIPS_GOTSYM).unwrap_or(0) as usize
            ..dynamic.get(DT_MIPS_SYMTABNO).unwrap_or(0) as usize;
        let words = Table::new(self.elf.bytes_at(address).unwrap_or_default(), self.elf.encoding);
        if words.len() < locals.saturating_add(globals.len()) {
            out.warn(format_args!("the global offset table at address {address:#x} is not all in the file"));
            return None;
        }
        let (slots, digits) = (Slots { address, words, has_access: true }, self.digits());
        out.str("\nPrimary GOT:\n Canonical gp value: ")
            .hex_zero(address.wrapping_add(GP_BIAS), digits)
            .str("\n\n");
        self.slot_heading(" Reserved entries:", &slots, out);
        out.right("Initial", digits).str(" Purpose\n");
        let reserved = 1 + usize::from(self.has_module_pointer(&slots));
        for (index, purpose) in
            [" Lazy resolver\n", " Module pointer (GNU extension)\n"][..reserved].iter().enumerate()
        {
            self.slot(&slots, index, out);
            out.str(purpose);
        }
        out.newline();
        if reserved < locals {
            self.local_slots(&slots, reserved..locals, "Initial", out);
            out.newline();
        }
        if !globals.is_empty() {
            self.slot_heading(" Global entries:", &slots, out);
            out.right("Initial", digits).byte(b' ').right("Sym.Val.", digits).str(" Type    Ndx Name\n");
            let symbols = self.dynamic_symbols();
            for (index, symbol) in (locals..).zip(globals) {
                self.slot(&slots, index, out);
                self.slot_symbol(&symbols, symbol, 51 - 3 * digits, out);
            }
            out.newline();
        }
        Some(())
    }

    fn plt_got(&self, dynamic: &Dynamic<'_>, out: &mut Output<'_>) -> Option<()> {
        let (address, digits) = (dynamic.get(DT_MIPS_PLTGOT)?, self.digits());
        let table = self.elf.dynamic_table(dynamic, DT_JMPREL, DT_PLTRELSZ)?;
        let slots = Slots {
            address,
            words: Table::new(self.elf.bytes_at(address)?, self.elf.encoding),
            has_access: false,
        };
        self.slot_heading("\nPLT GOT:\n\n Reserved entries:", &slots, out);
        out.right("Initial", digits).str(" Purpose\n");
        for (index, purpose) in [" PLT lazy resolver\n", " Module pointer\n"].iter().enumerate() {
            self.slot(&slots, index, out);
            out.str(purpose);
        }
        self.slot_heading("\n Entries:", &slots, out);
        out.right("Initial", digits).byte(b' ').right("Sym.Val.", digits).str(" Type    Ndx Name\n");
        let symbols = self.dynamic_symbols();
        for (index, relocation) in
            self.elf.relocations_in(table, dynamic.get(DT_PLTREL) == Some(DT_RELA)).iter().enumerate()
        {
            self.slot(&slots, index + 2, out);
            self.slot_symbol(&symbols, relocation.symbol as usize, 62 - 3 * digits, out);
        }
        out.newline();
        Some(())
    }
}

pub fn abi_flags(flags: &MipsAbiFlags, text: &mut Text) {
    write!(text, "\nMIPS ABI Flags Version: {}\n\nISA: MIPS{}", flags.version, flags.isa_level);
    if flags.isa_revision > 1 {
        text.byte(b'r').dec(flags.isa_revision);
    }
    for (name, size) in [("GPR", flags.gpr_size), ("CPR1", flags.cpr1_size), ("CPR2", flags.cpr2_size)] {
        write!(text, "\n{name} size: {}", choice("0|32|64|128", size).unwrap_or("-1"));
    }
    text.str("\nFP ABI: ")
        .str(choice(MIPS_FP_ABIS, flags.fp_abi).map_or(format!("??? ({})", flags.fp_abi), String::from));
    let unknown = format!("Unknown ({})", flags.isa_extension);
    text.str("\nISA Extension: ")
        .str(choice(EXTENSIONS, flags.isa_extension).unwrap_or(&unknown))
        .str("\nASEs:");
    bit_names(ASES, flags.ases.into())
        .filter_map(|(_, name)| name)
        .for_each(|name| _ = text.str("\n\t").str(name));
    text.str(if flags.ases == 0 { "\n\tNone" } else { "" });
    writeln!(text, "\nFLAGS 1: {:08x}\nFLAGS 2: {:08x}", flags.flags1, flags.flags2);
}
