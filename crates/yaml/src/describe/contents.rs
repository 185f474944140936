//! Each section's content: as entries where the schema has them and the bytes are well-formed, else as bytes.

use super::{Describer, block_map, constants};
use crate::{
    schema::{EXIDX_CANTUNWIND, MIPS_ISAS, spelling, without_suffix},
    syntax::Emitter,
};
use elf::*;

impl<'a> Describer<'a> {
    pub fn content(self, yaml: &mut Emitter<'_, '_>, index: usize, section: Section) {
        let (planned, name) = (&self.plan.sections[index], &*self.labels.sections[index]);
        let data = if planned.is_unplaced {
            &[]
        } else {
            self.elf.section_data(&self.elf.sections[index]).unwrap_or_default()
        };
        let is_stack_sizes =
            without_suffix(name) == b".stack_sizes" && (section.kind == SHT_PROGBITS || self.plan.is_exact);
        let is_table = matches!(section.kind, SHT_STRTAB | SHT_SYMTAB | SHT_DYNSYM);
        let is_described = match section.kind {
            SHT_NOBITS => {
                yaml.nonzero_hex("Size", if planned.overrides_size { 0 } else { section.size });
                return;
            }
            _ if planned.is_raw || planned.is_disguised => Some(false),
            SHT_SYMTAB | SHT_DYNSYM if section.size == 0 => {
                yaml.hex("Size", 0u8);
                Some(true)
            }
            _ if is_table => Some(true),
            _ if is_stack_sizes => Some(self.stack_sizes(yaml, data).is_some()),
            _ => self.entries(yaml, &section, data, planned.states_info),
        };
        if is_described == Some(true) && !is_table {
            return;
        }
        if is_described == Some(false)
            || is_described.is_none() && !data.is_empty() && !self.dwarf.describes(name)
        {
            // LLVM prints this key of a block map twice.
            let copies = if section.kind == SHT_LLVM_BB_ADDR_MAP && !self.plan.is_exact { 2 } else { 1 };
            (0..copies).for_each(|_| yaml.bytes("Content", data));
        }
        let has_numeric_info =
            is_described.is_none() || section.kind == SHT_PROGBITS || !self.has_entries(section.kind);
        match section.kind {
            SHT_REL | SHT_RELA | SHT_CREL | SHT_GROUP | SHT_GNU_verdef | SHT_GNU_verneed => {
                self.info(yaml, &section, 0, true)
            }
            _ if is_stack_sizes || !has_numeric_info => {}
            _ if planned.states_info || section.info != 0 && !is_table => yaml.hex("Info", section.info),
            _ => {}
        }
    }

    fn has_entries(self, kind: u32) -> bool {
        !crate::schema::is_plain(kind, self.elf.machine())
    }

    /// `Info`, if it is not what `count` entries imply.
    pub fn info(self, yaml: &mut Emitter<'_, '_>, section: &Section, count: usize, is_stated: bool) {
        match section.kind {
            SHT_GROUP => self.symbol_reference(yaml, "Info", section, section.info),
            SHT_GNU_verdef | SHT_GNU_verneed if is_stated || section.info as usize != count => {
                yaml.hex("Info", section.info)
            }
            SHT_REL | SHT_RELA | SHT_CREL
                if self.labels.sections.get(section.info as usize).is_none_or(|name| !name.is_empty()) =>
            {
                self.section_reference(yaml, "Info", section.info);
            }
            _ => {}
        }
    }

    fn whole<T: Record>(self, data: &'a [u8]) -> Option<Table<'a, T>> {
        data.len().is_multiple_of(T::size(self.elf.encoding)).then(|| Table::new(data, self.elf.encoding))
    }

    /// Whether entries were printed; `None` for a type that has none.
    fn entries(
        self,
        yaml: &mut Emitter<'_, '_>,
        section: &Section,
        data: &'a [u8],
        states_info: bool,
    ) -> Option<bool> {
        self.has_entries(section.kind).then(|| self.try_entries(yaml, section, data, states_info).is_some())
    }

    /// Prints nothing if it fails.
    fn try_entries(
        self,
        yaml: &mut Emitter<'_, '_>,
        section: &Section,
        data: &'a [u8],
        states_info: bool,
    ) -> Option<()> {
        let (encoding, machine) = (self.elf.encoding, self.elf.machine());
        match section.kind {
            SHT_REL | SHT_RELA | SHT_CREL if data.is_empty() => self.info(yaml, section, 0, false),
            SHT_LLVM_CALL_GRAPH_PROFILE | SHT_LLVM_BB_ADDR_MAP if data.is_empty() => {}
            SHT_REL | SHT_RELA => {
                let table = self.elf.relocations_in(data, section.kind == SHT_RELA);
                self.info(yaml, section, 0, false);
                self.relocations(yaml, section, table.len(), |index| table.get(index).unwrap_or_default());
            }
            SHT_CREL => {
                let list = packed::read_crel(data, encoding).ok()?;
                self.info(yaml, section, 0, false);
                self.relocations(yaml, section, list.len(), |index| list[index]);
            }
            SHT_RELR if section.entry_size == encoding.word_size() as u64 => {
                yaml.hex_list("Entries", self.whole::<Word>(data)?.iter().map(|word| word.value))
            }
            SHT_GNU_versym => yaml.dec_list("Entries", self.whole::<u16>(data)?.iter()),
            SHT_SYMTAB_SHNDX => yaml.dec_list("Entries", self.whole::<u32>(data)?.iter()),
            SHT_DYNAMIC => {
                yaml.list("Entries", self.whole::<Dyn>(data)?.iter(), |yaml, Dyn { tag, value }| {
                    self.constant(
                        yaml,
                        "Tag",
                        &DYNAMIC_TAGS,
                        if encoding.is_64 { tag } else { tag as i32 as u64 },
                    );
                    yaml.hex("Value", value);
                })
            }
            SHT_GROUP => {
                let members = self.whole::<u32>(data)?;
                self.info(yaml, section, 0, false);
                yaml.list("Members", members.iter(), |yaml, member| match member {
                    GRP_COMDAT => yaml.word("SectionOrType", "GRP_COMDAT"),
                    _ => self.section_reference(yaml, "SectionOrType", member),
                });
            }
            SHT_NOTE => self.notes(yaml, section, data)?,
            SHT_HASH => {
                let words = self.whole::<u32>(data)?;
                let chains = 2 + words.get(0)? as usize;
                (chains + words.get(1)? as usize == words.len()).then_some(())?;
                yaml.dec_list("Bucket", words.slice(2..chains).iter());
                yaml.dec_list("Chain", words.slice(chains..usize::MAX).iter());
            }
            SHT_GNU_HASH => self.gnu_hash(yaml, data)?,
            SHT_GNU_verdef => self.definitions(yaml, section, data, states_info)?,
            SHT_GNU_verneed => self.dependencies(yaml, section, data, states_info)?,
            SHT_LLVM_ADDRSIG => {
                let mut reader = encoding.reader(data);
                let indexes: Vec<_> = std::iter::from_fn(|| (!reader.is_empty()).then(|| reader.uleb()))
                    .collect::<Option<_>>()?;
                yaml.flow("Symbols", indexes, |text, index| {
                    let label = self
                        .symbol_label(section, index as u32)
                        .filter(|label| !(label.is_empty() || self.plan.is_exact && label.contains(&b',')));
                    Emitter::quoted(text, label.unwrap_or(index.to_string().as_bytes()));
                });
            }
            SHT_LLVM_LINKER_OPTIONS => {
                let strings: Vec<_> = data.strip_suffix(b"\0")?.split(|&byte| byte == 0).collect();
                let (pairs, []) = strings.as_chunks() else { return None };
                yaml.list("Options", pairs, |yaml, [name, value]| {
                    yaml.string("Name", name);
                    yaml.string("Value", value);
                });
            }
            SHT_LLVM_DEPENDENT_LIBRARIES => {
                let names = data.split_inclusive(|&byte| byte == 0).map(|name| name.strip_suffix(b"\0"));
                yaml.flow("Libraries", names.collect::<Option<Vec<_>>>()?, |text, name| {
                    _ = Emitter::quoted(text, name)
                });
            }
            SHT_LLVM_CALL_GRAPH_PROFILE => {
                yaml.list("Entries", self.whole::<u64>(data)?.iter(), |yaml, weight| {
                    yaml.dec("Weight", weight)
                })
            }
            SHT_LLVM_BB_ADDR_MAP => block_map::write(yaml, &elf::block_map::read(data, encoding).ok()?),
            SHT_MIPS_ABIFLAGS if machine == EM_MIPS => {
                self.mips_abi_flags(yaml, MipsAbiFlags::decode(data, encoding)?)
            }
            SHT_ARM_EXIDX => {
                let words = self.whole::<u64>(data).and(self.whole::<u32>(data))?;
                yaml.list(
                    "Entries",
                    words.iter().step_by(2).zip(words.iter().skip(1).step_by(2)),
                    |yaml, (offset, value)| {
                        yaml.hex("Offset", offset);
                        yaml.constant(
                            "Value",
                            (value == EXIDX_CANTUNWIND).then_some("EXIDX_CANTUNWIND"),
                            value,
                        );
                    },
                );
            }
            _ => return None,
        }
        Some(())
    }

    fn stack_sizes(self, yaml: &mut Emitter<'_, '_>, data: &[u8]) -> Option<()> {
        let (mut reader, mut entries) = (self.elf.encoding.reader(data), Vec::new());
        while entries.is_empty() || !reader.is_empty() {
            entries.push((reader.uint(self.elf.encoding.word_size())?, reader.uleb()?));
        }
        yaml.list("Entries", entries, |yaml, (address, size)| {
            yaml.nonzero_hex("Address", address);
            yaml.hex("Size", size);
        });
        Some(())
    }

    fn notes(self, yaml: &mut Emitter<'_, '_>, section: &Section, data: &[u8]) -> Option<()> {
        let alignment = section.align.max(4);
        let is_buildable = matches!(section.align, 0 | 4 | 8) && section.offset.is_multiple_of(alignment);
        if !(data.len() as u64).is_multiple_of(alignment) || self.plan.is_exact && !is_buildable {
            return None;
        }
        let notes: Vec<_> =
            Notes::new(data, section.align, self.elf.encoding).collect::<Result<_, _>>().ok()?;
        yaml.list("Notes", notes, |yaml, note| {
            yaml.string("Name", &note.name[..note.name.len().saturating_sub(1)]);
            yaml.bytes("Desc", note.descriptor);
            yaml.constant("Type", constants::note_type(note.kind), note.kind);
        });
        Some(())
    }

    fn gnu_hash(self, yaml: &mut Emitter<'_, '_>, data: &'a [u8]) -> Option<()> {
        let (encoding, mut reader) = (self.elf.encoding, self.elf.encoding.reader(data));
        let header = GnuHashHeader::decode(reader.bytes(16)?, encoding)?;
        let bloom =
            self.whole::<Word>(reader.bytes(u64::from(header.bloom_count) * encoding.word_size() as u64)?)?;
        let buckets = self.whole::<u32>(reader.bytes(u64::from(header.bucket_count) * 4)?)?;
        let hashes = self.whole::<u32>(reader.rest())?;
        yaml.mapping("Header", |yaml| {
            yaml.hex("SymNdx", header.first_symbol);
            yaml.hex("Shift2", header.bloom_shift);
        });
        yaml.hex_list("BloomFilter", bloom.iter().map(|word| word.value));
        yaml.hex_list("HashBuckets", buckets.iter());
        yaml.hex_list("HashValues", hashes.iter());
        Some(())
    }

    fn mips_abi_flags(self, yaml: &mut Emitter<'_, '_>, flags: MipsAbiFlags) {
        yaml.nonzero_hex("Version", flags.version);
        yaml.constant(
            "ISA",
            MIPS_ISAS.iter().find(|(_, level)| *level == flags.isa_level).map(|(name, _)| *name),
            flags.isa_level,
        );
        yaml.nonzero_hex("ISARevision", flags.isa_revision);
        let fields = [
            ("ISAExtension", &MIPS_ISA_EXTENSIONS, flags.isa_extension),
            ("ASEs", &MIPS_ASES, flags.ases),
            ("FpABI", &MIPS_FLOAT_ABIS, flags.fp_abi.into()),
            ("GPRSize", &MIPS_REGISTER_SIZES, flags.gpr_size.into()),
            ("CPR1Size", &MIPS_REGISTER_SIZES, flags.cpr1_size.into()),
            ("CPR2Size", &MIPS_REGISTER_SIZES, flags.cpr2_size.into()),
            ("Flags1", &MIPS_ABI_FLAGS1, flags.flags1),
        ];
        for (key, table, value) in fields.into_iter().filter(|&(.., value)| value != 0) {
            if matches!(key, "ASEs" | "Flags1") {
                let rows = table.set_in(value.into(), 0).filter(|row| row.llvm != Some(""));
                yaml.flags(key, &rows.map(|row| spelling(table, row)).collect::<Vec<_>>());
            } else {
                self.constant(yaml, key, table, value);
            }
        }
        yaml.nonzero_hex("Flags2", flags.flags2);
    }
}
