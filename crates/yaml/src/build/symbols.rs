//! Symbol tables, and the relocations that refer to them.

use super::{Builder, DYNAMIC, STATIC};
use crate::{
    schema::{INDEX_BOUNDS, relocation_types, without_suffix},
    syntax::Value,
};
use base::Result;
use elf::*;
use foldhash::{HashMap, HashMapExt};

pub struct Symbols<'a> {
    pub is_given: bool,
    /// Each symbol after the null one, with the binding of its group in the older dialect.
    entries: Vec<(Value<'a>, u8)>,
    pub names: Vec<&'a [u8]>,
    indexes: HashMap<&'a [u8], u32>,
}

impl<'a> Symbols<'a> {
    pub fn read(value: Value<'a>, is_implied: bool) -> Result<Self> {
        let mut entries = Vec::new();
        if value.is_mapping() {
            let groups = value.fields(["Local", "Global", "Weak", "GNUUnique"])?;
            for (group, binding) in groups.into_iter().zip([STB_LOCAL, STB_GLOBAL, STB_WEAK, STB_GNU_UNIQUE])
            {
                entries.extend(group.items()?.map(|symbol| (symbol, binding)));
            }
        } else {
            entries.extend(value.items()?.map(|symbol| (symbol, STB_LOCAL)));
        }
        let (mut names, mut indexes) =
            (Vec::with_capacity(entries.len()), HashMap::with_capacity(entries.len()));
        for ((symbol, _), index) in entries.iter().zip(1..) {
            let field = symbol.field("Name")?;
            let name = field.text_or(b"")?;
            if !name.is_empty() && indexes.insert(name, index).is_some() {
                return Err(field.error(
                    "an earlier symbol has this name; add a suffix such as ' (1)' to tell them apart",
                ));
            }
            names.push(name);
        }
        Ok(Self { is_given: is_implied || value.is_given(), entries, names, indexes })
    }
}

impl<'a> Builder<'a> {
    /// Gives the index of the first symbol that is not local.
    pub fn write_symbols(&mut self, table: usize) -> Result<u32> {
        let (machine, count, mut first_global) =
            (self.header.machine, self.symbols[table].entries.len(), None);
        let fixed_strings = self.fixed_strings(table)?;
        Symbol::default().write(&mut self.out, self.encoding);
        for index in 0..count {
            let (value, group_binding) = self.symbols[table].entries[index];
            let keys = [
                "Name",
                "Type",
                "Section",
                "Binding",
                "Value",
                "Size",
                "StName",
                "Index",
                "Other",
                "Visibility",
            ];
            let [name, kind, section, binding, address, size, name_offset, shndx, other, visibility] =
                value.fields(keys)?;
            let binding = binding
                .given()
                .map_or(Ok(group_binding), |binding| binding.constant(&SYMBOL_BINDINGS, machine))?;
            let symbol = Symbol {
                name: name_offset.or(self.strings.tables[table].offsets[index])?,
                info: Symbol::info(binding, kind.constant_or_zero(&SYMBOL_TYPES, machine)?),
                other: other.flags::<u8>(&[&SYMBOL_VISIBILITIES, &SYMBOL_FLAGS], machine)?
                    | visibility.constant_or_zero::<u8>(&SYMBOL_VISIBILITIES, machine)?,
                shndx: match (section.given(), shndx.given()) {
                    (Some(_), Some(_)) => return Err(shndx.error("a symbol has either 'Section' or 'Index'")),
                    (Some(_), None) => self.chunks.index_of(section)? as u16,
                    (None, Some(_)) => shndx
                        .one_of(&INDEX_BOUNDS)
                        .map_or_else(|| shndx.constant(&SECTION_INDEXES, machine), Ok)?,
                    (None, None) => SHN_UNDEF,
                },
                value: address.or(0)?,
                size: size.or(0)?,
            };
            symbol.write(&mut self.out, self.encoding);
            first_global = first_global.or((binding != STB_LOCAL).then_some(index));
            let written = without_suffix(self.symbols[table].names[index]);
            if let Some(stored) = Strings(&fixed_strings).get(symbol.name).filter(|_| name_offset.is_given())
                && !written.is_empty()
                && stored != written
            {
                self.warn(name, "the file will not have this name: 'StName' points to another in the string table's 'Content'");
            }
        }
        Ok(first_global.unwrap_or(count) as u32 + 1)
    }

    /// The `Content` of the table's strings, if the description spells them out.
    fn fixed_strings(&self, table: usize) -> Result<Vec<u8>> {
        let strings = self.chunks.section([&b".strtab"[..], b".dynstr"][table]).and_then(|chunk| chunk.value);
        strings.map_or(Ok(Vec::new()), |strings| strings.field("Content")?.hex())
    }

    /// The index that a reference to a symbol means: a name, or else a number.
    #[inline]
    pub fn symbol_index(&self, reference: Value<'_>, table: usize) -> Result<u32> {
        let symbols = &self.symbols[table];
        match symbols.indexes.get(reference.text()?) {
            Some(&index) => Ok(index),
            None if reference.as_number().is_some() => reference.int(),
            None if self.is_old_dialect => Ok(0),
            None => Err(reference
                .unknown("symbol", symbols.names.iter().filter_map(|name| str::from_utf8(name).ok()))),
        }
    }

    pub fn write_relocations(&mut self, list: Value<'a>, kind: u32, link: Value<'a>) -> Result<()> {
        let (encoding, machine) = (self.encoding, self.header.machine);
        let table = if link.text_or(b"")? == b".dynsym" { DYNAMIC } else { STATIC };
        let mut compact = Vec::new();
        for item in list.items()? {
            let mips_keys: &[_] =
                if machine == EM_MIPS && encoding.is_64 { &["Type2", "Type3", "SpecSym"] } else { &[] };
            let [offset, symbol, first_type, addend] =
                item.fields_besides(["Offset", "Symbol", "Type", "Addend"], mips_keys)?;
            let mut relocation = Relocation {
                offset: offset.or(0)?,
                symbol: symbol.given().map_or(Ok(0), |symbol| self.symbol_index(symbol, table))?,
                kind: self.relocation_type(first_type)?,
                addend: Some(addend.signed(8 * encoding.word_size() as u32)?).filter(|_| kind != SHT_REL),
            };
            if !mips_keys.is_empty() {
                for (key, shift) in [("Type2", 8), ("Type3", 16)] {
                    relocation.kind |=
                        item.field(key)?.given().map_or(Ok(0), |more| self.relocation_type(more))? << shift;
                }
                relocation.kind |=
                    item.field("SpecSym")?.constant_or_zero::<u32>(&MIPS_SPECIAL_SYMBOLS, machine)? << 24;
            }
            if kind == SHT_CREL {
                compact.push(relocation);
            } else {
                relocation.write(&mut self.out, encoding, machine);
            }
        }
        if kind == SHT_CREL && list.is_given() {
            packed::write_crel(&compact, &mut self.out, encoding);
            // As in LLVM, the limit must leave room for the last number at its longest, which is ten bytes.
            self.check_size(9, list)?;
        }
        Ok(())
    }

    #[inline]
    fn relocation_type(&mut self, value: Value<'a>) -> Result<u32> {
        let text = value.text()?;
        if let Some(&kind) = self.relocation_types.get(text) {
            return Ok(kind);
        }
        if text.first().is_some_and(u8::is_ascii_digit) {
            return value.int();
        }
        let (names, name) = (relocation_types(self.header.machine), String::from_utf8_lossy(text));
        let kind = names
            .iter()
            .find(|row| row.llvm == Some(&name))
            .map(|row| row.value)
            .or_else(|| names.value(&name));
        let what = format_args!(
            "relocation type of {}",
            MACHINES.name(self.header.machine, 0).unwrap_or("this machine")
        );
        let kind = kind.ok_or_else(|| {
            value.unknown(&what.to_string(), names.iter().map(|row| row.llvm.unwrap_or(row.name)))
        })?;
        self.relocation_types.insert(text, kind);
        Ok(kind)
    }
}
