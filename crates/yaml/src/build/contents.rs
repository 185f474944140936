//! The sections whose content is described entry by entry.

use super::{Builder, STATIC, sections::COMMON_KEYS};
use crate::{
    schema::{self, EXIDX_CANTUNWIND, GNU_HASH_KEYS, HASH_KEYS, MIPS_ISAS, MIPS_KEYS, PLAIN_KEYS},
    syntax::Value,
};
use base::Result;
use elf::*;

/// The usual keys besides the common ones, for a section whose type is not known.
pub const ALL_KEYS: &[&str] =
    &["Info", "Entries", "Relocations", "Members", "Notes", "ContentArray", "Pattern", "Dependencies"];

impl<'a> Builder<'a> {
    pub fn is_plain(&self, kind: u32) -> bool {
        schema::is_plain(kind, self.header.machine)
    }

    pub fn write_numbers<T: Record + TryFrom<u64>>(&mut self, list: Value<'_>) -> Result<()> {
        list.items()?
            .try_for_each(|item| item.int::<T>().map(|number| number.write(&mut self.out, self.encoding)))
    }

    pub fn write_word(&mut self, word: u64) {
        self.out.uint(word, self.encoding.word_size());
    }

    /// Writes what the section's own keys describe, and sets its size and `sh_info`.
    pub fn write_entries(
        &mut self,
        name: &[u8],
        section: Value<'a>,
        has_bytes: bool,
        header: &mut Section,
    ) -> Result<()> {
        let (keys, machine, start) = (
            schema::own_keys(header.kind, name, self.header.machine),
            self.header.machine,
            self.out.position(),
        );
        let Some(&key) = keys.first() else { return Ok(()) };
        let (list, info) = (section.field(key)?, section.field("Info")?);
        if keys == PLAIN_KEYS {
            return info.or(0u64).map(|info| header.info = info as u32);
        }
        if has_bytes && (list.is_given() || keys == MIPS_KEYS) {
            return Err(list.error(format_args!("'{key}' cannot stand with 'Content' or 'Size'")));
        }
        match header.kind {
            SHT_REL | SHT_RELA | SHT_CREL => {
                if info.is_given() && !info.text()?.is_empty() {
                    header.info = self.chunks.index_of(info)?;
                }
                self.write_relocations(list, header.kind, section.field("Link")?)?;
            }
            SHT_GNU_verdef => header.info = info.or(self.write_definitions(list)?)?,
            SHT_GNU_verneed => header.info = info.or(self.write_dependencies(list)?)?,
            SHT_GNU_versym => self.write_numbers::<u16>(list)?,
            // LLVM follows this section's `Content` with a copy that belongs to no section.
            SHT_SYMTAB_SHNDX if has_bytes => {
                self.out.data.extend_from_within(start - header.size as usize..);
                return Ok(());
            }
            SHT_SYMTAB_SHNDX => self.write_numbers::<u32>(list)?,
            SHT_HASH => self.write_hash(section)?,
            SHT_GNU_HASH => self.write_gnu_hash(section)?,
            SHT_NOTE => self.write_notes(list, header)?,
            SHT_LLVM_BB_ADDR_MAP => self.write_block_map(list, section.field("PGOAnalyses")?)?,
            SHT_MIPS_ABIFLAGS if machine == EM_MIPS => self.write_mips_abi_flags(section)?,
            kind => {
                header.info = info.given().map_or(Ok(0), |signature| self.symbol_index(signature, STATIC))?;
                list.items()?.try_for_each(|item| self.write_entry(kind, item))?;
            }
        }
        header.size += (self.out.position() - start) as u64;
        // LLVM sizes these by `EntSize`, whatever it wrote.
        if keys == MIPS_KEYS {
            header.size = header.entry_size;
        } else if matches!(header.kind, SHT_GROUP | SHT_GNU_versym | SHT_SYMTAB_SHNDX) && list.is_given() {
            header.size = header.entry_size.wrapping_mul(list.count()? as u64);
        }
        Ok(())
    }

    /// One item of a section that is a simple list.
    fn write_entry(&mut self, kind: u32, item: Value<'a>) -> Result<()> {
        match kind {
            SHT_DYNAMIC => {
                let [tag, value] = item.fields(["Tag", "Value"])?;
                Dyn { tag: tag.constant(&DYNAMIC_TAGS, self.header.machine)?, value: value.int()? }
                    .write(&mut self.out, self.encoding);
            }
            SHT_RELR => {
                self.write_word(if self.encoding.is_64 { item.int()? } else { item.int::<u32>()?.into() })
            }
            SHT_GROUP => {
                let [member] = item.fields(["SectionOrType"])?;
                self.out.u32(
                    member
                        .one_of(&[("GRP_COMDAT", GRP_COMDAT)])
                        .map_or_else(|| self.chunks.index_of(member), Ok)?,
                );
            }
            SHT_LLVM_ADDRSIG => {
                let index = self.symbol_index(item, STATIC)?;
                self.out.uleb(index.into());
            }
            SHT_LLVM_LINKER_OPTIONS => {
                let [name, value] = item.fields(["Name", "Value"])?;
                self.out.c_string(name.text()?).c_string(value.text()?);
            }
            SHT_LLVM_DEPENDENT_LIBRARIES => _ = self.out.c_string(item.text()?),
            SHT_LLVM_CALL_GRAPH_PROFILE => _ = self.out.u64(item.fields(["Weight"])?[0].int()?),
            SHT_ARM_EXIDX if self.header.machine == EM_ARM => {
                let [offset, value] = item.fields(["Offset", "Value"])?;
                let value = value
                    .one_of(&[("EXIDX_CANTUNWIND", EXIDX_CANTUNWIND)])
                    .map_or_else(|| value.int(), Ok)?;
                self.out.u32(offset.int()?).u32(value);
            }
            _ => {
                let [address, stack_size] = item.fields(["Address", "Size"])?;
                self.write_word(address.or(0)?);
                self.out.uleb(stack_size.int()?);
            }
        }
        Ok(())
    }

    fn write_hash(&mut self, section: Value<'a>) -> Result<()> {
        let [buckets, chains, bucket_count, chain_count] = section.fields_besides(HASH_KEYS, &COMMON_KEYS)?;
        if !buckets.is_given() && !chains.is_given() {
            return Ok(());
        }
        for (count, list) in [(bucket_count, buckets), (chain_count, chains)] {
            self.out.u32(count.or(list.required()?.count()? as u64)? as u32);
        }
        self.write_numbers::<u32>(buckets)?;
        self.write_numbers::<u32>(chains)
    }

    fn write_gnu_hash(&mut self, section: Value<'a>) -> Result<()> {
        let parts @ [header, bloom, buckets, hashes] = section.fields_besides(GNU_HASH_KEYS, &COMMON_KEYS)?;
        if !parts.into_iter().any(Value::is_given) {
            return Ok(());
        }
        let [bucket_count, first_symbol, bloom_count, bloom_shift] =
            header.fields(["NBuckets", "SymNdx", "MaskWords", "Shift2"])?;
        let header = GnuHashHeader {
            bucket_count: bucket_count.or(buckets.required()?.count()? as u32)?,
            first_symbol: first_symbol.int()?,
            bloom_count: bloom_count.or(bloom.required()?.count()? as u32)?,
            bloom_shift: bloom_shift.int()?,
        };
        header.write(&mut self.out, self.encoding);
        bloom.items()?.try_for_each(|word| word.int().map(|word| self.write_word(word)))?;
        self.write_numbers::<u32>(buckets)?;
        self.write_numbers::<u32>(hashes.required()?)
    }

    fn write_notes(&mut self, list: Value<'a>, header: &Section) -> Result<()> {
        for item in list.items()? {
            let alignment = if header.align == 8 { 8 } else { 4 };
            if !matches!(header.align, 0 | 4 | 8) {
                return Err(list.error("a section with 'Notes' has an 'AddressAlign' of 0, 4 or 8"));
            }
            if !self.out.position().is_multiple_of(alignment) && !self.is_trial {
                return Err(list.error(format_args!(
                    "these notes would be at offset {:#x}; give the section 'AddressAlign: {alignment}'",
                    header.offset
                )));
            }
            let [name, descriptor, kind] = item.fields(["Name", "Desc", "Type"])?;
            let name = name.text_or(b"")?;
            let name = if name.is_empty() { Vec::new() } else { [name, b"\0"].concat() };
            Note { kind: kind.note_type()?, name: &name, descriptor: &descriptor.hex()?, ..Note::default() }
                .write(&mut self.out, alignment);
        }
        Ok(())
    }

    fn write_mips_abi_flags(&mut self, section: Value<'a>) -> Result<()> {
        let [version, isa, revision, extension, ases, fp_abi, gpr, cpr1, cpr2, flags1, flags2] =
            section.fields_besides(MIPS_KEYS, &COMMON_KEYS)?;
        let flags = MipsAbiFlags {
            version: version.or(0)?,
            isa_level: if isa.as_number().is_some() {
                isa.int::<u32>()? as u8
            } else {
                isa.choice(&MIPS_ISAS)?
            },
            isa_revision: revision.or(0)?,
            gpr_size: gpr.constant_or_zero(&MIPS_REGISTER_SIZES, 0)?,
            cpr1_size: cpr1.constant_or_zero(&MIPS_REGISTER_SIZES, 0)?,
            cpr2_size: cpr2.constant_or_zero(&MIPS_REGISTER_SIZES, 0)?,
            fp_abi: fp_abi.constant_or_zero(&MIPS_FLOAT_ABIS, 0)?,
            isa_extension: extension.constant_or_zero(&MIPS_ISA_EXTENSIONS, 0)?,
            ases: ases.flags(&[&MIPS_ASES], 0)?,
            flags1: flags1.flags(&[&MIPS_ABI_FLAGS1], 0)?,
            flags2: flags2.or(0)?,
        };
        flags.write(&mut self.out, self.encoding);
        Ok(())
    }
}
