//! The parts of the file in their order, with the ones that a description implies, and each section's index.

use super::{DYNAMIC, STATIC, dwarf::Dwarf, symbols::Symbols};
use crate::syntax::Value;
use base::Result;
use elf::*;
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Section { kind: u32 },
    Fill,
    HeaderTable,
}

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub role: Role,
    /// With its suffix.
    pub name: &'a [u8],
    /// `None` if it is implied.
    pub value: Option<Value<'a>>,
    /// A section's index. Those from `header_count` on have no header.
    pub index: usize,
    /// For `SHT_NOBITS`: whether bytes follow it in a segment, so that it must take room in the file.
    pub needs_room: bool,
}

pub struct Chunks<'a> {
    pub list: Vec<Chunk<'a>>,
    by_name: HashMap<&'a [u8], usize>,
    /// The `Sections` key, for errors about what is implied.
    pub value: Value<'a>,
    pub names_section: &'a [u8],
    /// Where the section header table is in `list`.
    pub header_table: usize,
    pub section_count: usize,
    pub header_count: usize,
}

pub const HEADER_TABLE_KEYS: [&str; 5] = ["Type", "Offset", "Sections", "Excluded", "NoHeaders"];

impl<'a> Chunk<'a> {
    fn implied(role: Role, name: &'a [u8]) -> Self {
        Self { role, name, value: None, index: 0, needs_room: false }
    }

    fn read(value: Value<'a>, machine: u16) -> Result<Self> {
        let kind = value.field("Type")?;
        let role = match kind.one_of(&[("Fill", Role::Fill), ("SectionHeaderTable", Role::HeaderTable)]) {
            Some(role) => role,
            None if !kind.is_given() => {
                value.fields_besides(super::sections::COMMON_KEYS, super::contents::ALL_KEYS)?;
                return Err(value.error("the key 'Type' is missing here"));
            }
            None => Role::Section { kind: kind.constant(&SECTION_TYPES, machine)? },
        };
        Ok(Self { value: Some(value), ..Self::implied(role, value.field("Name")?.text_or(b"")?) })
    }

    pub fn kind(&self) -> Option<u32> {
        if let Role::Section { kind } = self.role { Some(kind) } else { None }
    }
}

impl<'a> Chunks<'a> {
    pub fn read(
        value: Value<'a>,
        machine: u16,
        names: Value<'a>,
        symbols: &[Symbols<'a>; 2],
        dwarf: &Dwarf<'a>,
    ) -> Result<Self> {
        let list = value.items()?.map(|item| Chunk::read(item, machine)).collect::<Result<_>>()?;
        let names_section = names.given().map_or(Ok(&b".shstrtab"[..]), Value::text)?;
        let by_name = HashMap::default();
        let mut chunks =
            Self { list, by_name, value, names_section, header_table: 0, section_count: 0, header_count: 0 };
        if chunks.list.iter().find_map(Chunk::kind) != Some(SHT_NULL) {
            chunks.list.insert(0, Chunk::implied(Role::Section { kind: SHT_NULL }, b""));
        }
        let mut tables = chunks
            .list
            .iter()
            .filter(|chunk| chunk.role == Role::HeaderTable)
            .filter_map(|chunk| chunk.value);
        let table = tables.next().map(|table| table.fields(HEADER_TABLE_KEYS)).transpose()?;
        if let Some(second) = tables.next() {
            return Err(second.error("a file has only one SectionHeaderTable"));
        }
        let has_headers =
            !table.and_then(|[.., no_headers]| no_headers.given()).map_or(Ok(false), Value::boolean)?;

        let mut implied: Vec<(&[u8], u32)> = Vec::new();
        implied.extend(
            [(&b".dynsym"[..], SHT_DYNSYM), (b".dynstr", SHT_STRTAB)]
                .into_iter()
                .filter(|_| symbols[DYNAMIC].is_given),
        );
        implied.extend(symbols[STATIC].is_given.then_some((&b".symtab"[..], SHT_SYMTAB)));
        implied.extend(dwarf.section_names().map(|name| (name.as_bytes(), SHT_PROGBITS)));
        if implied.iter().any(|&(name, kind)| name == names_section && kind != SHT_STRTAB) {
            return Err(names.error("this section has other content, so it cannot hold the section names"));
        }
        implied.push((b".strtab", SHT_STRTAB));
        implied.extend(has_headers.then_some((names_section, SHT_STRTAB)));
        // A table that is described last stays last.
        let last = chunks.list.pop_if(|chunk| chunk.role == Role::HeaderTable);
        for (name, kind) in implied {
            if !chunks
                .list
                .iter()
                .any(|chunk| chunk.name == name && !(name.is_empty() && chunk.kind() != Some(SHT_STRTAB)))
            {
                chunks.list.push(Chunk::implied(Role::Section { kind }, name));
            }
        }
        chunks.list.extend(last.or(table.is_none().then_some(Chunk::implied(Role::HeaderTable, b""))));
        chunks.index_names()?;
        chunks.header_count = if has_headers { chunks.section_count } else { 0 };
        if let Some([_, offset, listed, excluded, no_headers]) = table {
            if no_headers.is_given() && [offset, listed, excluded].into_iter().any(Value::is_given) {
                return Err(
                    no_headers.error("'NoHeaders' cannot stand with 'Offset', 'Sections' or 'Excluded'")
                );
            }
            if listed.is_given() || excluded.is_given() {
                chunks.reorder(listed, excluded)?;
            }
        }
        Ok(chunks)
    }

    fn index_names(&mut self) -> Result<()> {
        for (position, chunk) in self.list.iter_mut().enumerate() {
            match chunk.role {
                Role::Section { .. } => {
                    (chunk.index, self.section_count) = (self.section_count, self.section_count + 1)
                }
                Role::HeaderTable => self.header_table = position,
                Role::Fill => {}
            }
            let is_named =
                !chunk.name.is_empty() || chunk.value.is_none() && chunk.kind() == Some(SHT_STRTAB);
            if is_named && self.by_name.insert(chunk.name, position).is_some() {
                let place = chunk.value.unwrap_or(self.value).field("Name")?;
                return Err(place.error("an earlier section or fill has this name; add a suffix such as ' (1)' to tell them apart"));
            }
        }
        Ok(())
    }

    fn reorder(&mut self, listed: Value<'a>, excluded: Value<'a>) -> Result<()> {
        let mut is_placed = vec![false; self.list.len()];
        for (item, index) in listed.items()?.chain(excluded.items()?).zip(1..) {
            let [name] = item.fields(["Name"])?;
            let position = self.position(name)?;
            if self.list[position].kind().is_none() || std::mem::replace(&mut is_placed[position], true) {
                return Err(name.error("this is a fill, or a section that is already listed"));
            }
            self.list[position].index = index;
        }
        let mut sections = self.list.iter().zip(is_placed).filter(|(chunk, _)| chunk.kind().is_some());
        if sections.next().is_some_and(|(_, is_placed)| is_placed) {
            return Err(listed.error("the null section is always first, and cannot be listed"));
        }
        if let Some((chunk, _)) = sections.find(|(_, is_placed)| !is_placed) {
            let name = String::from_utf8_lossy(chunk.name);
            return Err(
                listed.error(format_args!("the section '{name}' is in neither 'Sections' nor 'Excluded'"))
            );
        }
        self.header_count = listed.count()? + 1;
        Ok(())
    }

    /// Where the section or fill called `name` is in the list.
    pub fn position(&self, name: Value<'_>) -> Result<usize> {
        let names = self.list.iter().filter_map(|chunk| str::from_utf8(chunk.name).ok());
        self.by_name.get(name.text()?).copied().ok_or_else(|| name.unknown("section", names))
    }

    #[inline]
    pub fn section(&self, name: &[u8]) -> Option<&Chunk<'a>> {
        self.by_name.get(name).map(|&position| &self.list[position]).filter(|chunk| chunk.kind().is_some())
    }

    /// The index of the section called `name`, if it has a header.
    pub fn listed_index(&self, name: &[u8]) -> Option<u32> {
        self.section(name).filter(|chunk| chunk.index < self.header_count).map(|chunk| chunk.index as u32)
    }

    /// The index that a reference to a section means: a name, or else a number.
    #[inline]
    pub fn index_of(&self, reference: Value<'_>) -> Result<u32> {
        match self.section(reference.text()?) {
            Some(chunk) if chunk.index < self.header_count.max(1) => Ok(chunk.index as u32),
            Some(_) => Err(reference.error("this section has no header, so nothing can refer to it")),
            None if reference.as_number().is_some() => reference.int(),
            None => {
                self.position(reference).and_then(|_| Err(reference.error("this is a fill, not a section")))
            }
        }
    }
}
