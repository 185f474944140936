//! MIPS's ABI flags, options, register use, and global offset tables.

use crate::{
    file::{File, Symbols},
    printer::{Printer, set_flags},
};
use base::{Context, Reader, Result, bail};
use elf::*;

/// `$gp` points this far into the table, to make the most of signed 16-bit offsets.
const GP_OFFSET: u64 = 0x7ff0;

impl<'a> File<'a> {
    pub fn mips(&self, p: &mut Printer<'_, '_>) {
        type Show<'a> = fn(&File<'a>, &mut Printer<'_, '_>, &'a [u8]) -> Option<()>;
        let views: [(&str, Show<'a>); 3] = [
            (".MIPS.abiflags", Self::abi_flags),
            (".MIPS.options", Self::options),
            (".reginfo", Self::register_info),
        ];
        for (name, show) in views {
            let Some((_, section)) = self.elf.section_named(name) else {
                if !p.is_json() {
                    p.string("", format!("There is no {name} section in the file."));
                }
                continue;
            };
            let outcome = self.elf.section_data(section).and_then(|data| {
                show(self, p, data).with_context(|| format!("section '{name}' has the wrong size"))
            });
            p.or_warn(outcome);
        }
        for show in [Self::global_offset_table, Self::plt_table] {
            let outcome = show(self, p);
            p.or_warn(outcome);
        }
    }

    fn abi_flags(&self, p: &mut Printer<'_, '_>, data: &[u8]) -> Option<()> {
        let flags = MipsAbiFlags::decode(data, self.elf.encoding)
            .filter(|_| data.len() == MipsAbiFlags::size(self.elf.encoding))?;
        let revision =
            if flags.isa_revision > 1 { format!("r{}", flags.isa_revision) } else { String::new() };
        p.object("MIPS ABI Flags", |p| {
            p.number("Version", flags.version);
            p.string("ISA", format!("MIPS{}{revision}", flags.isa_level));
            p.constant(
                "ISA Extension",
                MIPS_ISA_EXTENSIONS.llvm(flags.isa_extension, 0),
                flags.isa_extension,
            );
            p.flags("ASEs", flags.ases, set_flags(&MIPS_ASES, flags.ases, 0));
            p.constant("FP ABI", MIPS_FLOAT_ABIS.llvm(flags.fp_abi, 0), flags.fp_abi);
            for (label, size) in
                [("GPR size", flags.gpr_size), ("CPR1 size", flags.cpr1_size), ("CPR2 size", flags.cpr2_size)]
            {
                p.literal(label, MIPS_REGISTER_SIZES.llvm(size, 0).unwrap_or("-1"));
            }
            p.flags("Flags 1", flags.flags1, set_flags(&MIPS_ABI_FLAGS1, flags.flags1, 0));
            p.hex("Flags 2", flags.flags2);
        });
        Some(())
    }

    fn registers(&self, p: &mut Printer<'_, '_>, label: &str, mut reader: Reader<'_>) -> Option<()> {
        let (general, _) = (reader.u32()?, reader.bytes(self.elf.encoding.word_size() as u64 - 4)?);
        let (masks, gp) = (
            Table::<u32>::new(reader.bytes(16)?, self.elf.encoding),
            reader.uint(self.elf.encoding.word_size())?,
        );
        p.object(label, |p| {
            p.hex("GP", gp);
            p.hex("General Mask", general);
            masks.iter().enumerate().for_each(|(index, mask)| p.hex(&format!("Co-Proc Mask{index}"), mask));
        });
        Some(())
    }

    fn register_info(&self, p: &mut Printer<'_, '_>, data: &[u8]) -> Option<()> {
        self.registers(p, "MIPS RegInfo", self.elf.encoding.reader(data))
    }

    fn options(&self, p: &mut Printer<'_, '_>, data: &[u8]) -> Option<()> {
        let (mut reader, mut outcome) = (self.elf.encoding.reader(data), None);
        let mut show = |p: &mut Printer<'_, '_>| {
            while !reader.is_empty() {
                let [kind, size, ..] = reader.array::<8>()?;
                let (content, name) = (
                    reader.take(size.checked_sub(8)?.into())?,
                    MIPS_OPTION_KINDS.llvm(kind, 0).unwrap_or("Unknown"),
                );
                match kind {
                    ODK_REGINFO => self.registers(p, name, content)?,
                    _ => p.remark(name, format!("Unsupported MIPS options tag: {name} ({kind})")),
                }
            }
            Some(())
        };
        p.object("MIPS Options", |p| outcome = show(p));
        outcome
    }

    /// The section at the address in a dynamic entry.
    fn section_at(&self, tag: u64) -> Result<&'a Section> {
        let address = self
            .dynamic
            .get(tag)
            .with_context(|| format!("the dynamic table lacks {}", self.tag_name(tag)))?;
        let found = self.elf.sections.iter().find(|section| section.address == address && section.size > 0);
        found.with_context(|| {
            format!("no section begins at {address:#x}, where {} points", self.tag_name(tag))
        })
    }

    fn table_entry(
        &self,
        p: &mut Printer<'_, '_>,
        section: &Section,
        index: usize,
        has_access: bool,
        rest: impl FnOnce(&mut Printer<'_, '_>),
    ) {
        let offset = (index * self.elf.encoding.word_size()) as u64;
        let Some(Word { value }) = self.elf.table(section).ok().and_then(|table| table.get(index)) else {
            return;
        };
        p.object("Entry", |p| {
            p.hex("Address", section.address.wrapping_add(offset));
            if has_access {
                p.signed("Access", offset.wrapping_sub(GP_OFFSET) as i64);
            }
            p.hex("Initial", value);
            rest(p);
        });
    }

    fn entry_symbol(&self, p: &mut Printer<'_, '_>, symbols: &Symbols<'a>, index: usize) {
        let symbol = symbols.table.get(index).unwrap_or_default();
        p.hex("Value", symbol.value);
        p.constant("Type", SYMBOL_TYPES.llvm(symbol.kind(), 0), symbol.kind());
        self.symbol_section(p, symbols, index, &symbol);
        let name = self.full_name(p, symbols, index, &symbol);
        p.named("Name", name, symbol.name);
    }

    fn global_offset_table(&self, p: &mut Printer<'_, '_>) -> Result<()> {
        let (is_static, symbols) = (self.dynamic.entries.is_empty(), &self.dynamic_symbols);
        let (section, local_count, first_symbol) =
            match [DT_PLTGOT, DT_MIPS_LOCAL_GOTNO, DT_MIPS_GOTSYM].map(|tag| self.dynamic.get(tag)) {
                [None, None, None] => match self.elf.section_named(".got").filter(|_| is_static) {
                    Some((_, section)) => (section, usize::MAX, symbols.table.len()),
                    None => return Ok(()),
                },
                [_, Some(count), Some(first)] if first <= symbols.table.len() as u64 => {
                    (self.section_at(DT_PLTGOT)?, count as usize, first as usize)
                }
                _ => bail!("the dynamic table lacks MIPS_LOCAL_GOTNO, or a MIPS_GOTSYM among its symbols"),
            };
        let words = self.elf.table::<Word>(section)?;
        if words.is_empty() {
            return Ok(());
        }
        let local_count = local_count.min(words.len());
        let globals = local_count..words.len().min(local_count + symbols.table.len() - first_symbol);
        let has_module_pointer = local_count >= 2
            && words.get(1).is_some_and(|word| word.value > self.elf.encoding.word_mask() / 2);
        let purposes =
            &["Lazy resolver", "Module pointer (GNU extension)"][..1 + usize::from(has_module_pointer)];
        p.object(if is_static { "Static GOT" } else { "Primary GOT" }, |p| {
            p.hex("Canonical gp value", section.address.wrapping_add(GP_OFFSET));
            self.reserved_entries(p, section, purposes, true);
            p.list("Local entries", |p| {
                (purposes.len()..local_count)
                    .for_each(|index| self.table_entry(p, section, index, true, |_| {}))
            });
            if is_static {
                return;
            }
            p.list("Global entries", |p| {
                for (index, symbol) in globals.clone().zip(first_symbol..) {
                    self.table_entry(p, section, index, true, |p| self.entry_symbol(p, symbols, symbol));
                }
            });
            p.number("Number of TLS and multi-GOT entries", (words.len() - globals.end) as u64);
        });
        Ok(())
    }

    fn reserved_entries(
        &self,
        p: &mut Printer<'_, '_>,
        section: &Section,
        purposes: &[&str],
        has_access: bool,
    ) {
        p.list("Reserved entries", |p| {
            purposes.iter().enumerate().for_each(|(index, purpose)| {
                self.table_entry(p, section, index, has_access, |p| p.string("Purpose", purpose))
            });
        });
    }

    fn plt_table(&self, p: &mut Printer<'_, '_>) -> Result<()> {
        if self.dynamic.get(DT_MIPS_PLTGOT).or(self.dynamic.get(DT_JMPREL)).is_none() {
            return Ok(());
        }
        let section = self.section_at(DT_MIPS_PLTGOT)?;
        let (relocations, symbols) = self.read_relocations(self.section_at(DT_JMPREL)?)?;
        p.object("PLT GOT", |p| {
            self.reserved_entries(p, section, &["PLT lazy resolver", "Module pointer"], false);
            p.list("Entries", |p| {
                for (relocation, index) in relocations.iter().zip(2..) {
                    self.table_entry(p, section, index, false, |p| {
                        self.entry_symbol(p, &symbols, relocation.symbol as usize)
                    });
                }
            });
        });
        Ok(())
    }
}
