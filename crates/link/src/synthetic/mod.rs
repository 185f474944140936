//! The sections that the linker makes. They belong to a file of its own, so scripts place them like any other.

mod dynamic;
mod fixups;
mod got;
mod order;
mod versions;

use crate::{
    BuildId, Link, Machine,
    inputs::Source,
    object::{ALIGN_LIMIT, InputSection, NONE, Object, Role, SIZE_LIMIT, SectionId},
    symbols::{Definition, SymbolId},
};
use arch::linking::Slot;
use base::{Input, Result, bail};
use elf::*;
use foldhash::HashMap;

macro_rules! tables {
    ($first:ident $($name:ident)*) => {
        /// Each is the index of its section in the linker's own file.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Table { $first = 1, $($name),* }

        impl Table {
            pub const ALL: &[Self] = &[Self::$first, $(Self::$name),*];
        }
    };
}
tables! {
    Interpreter Properties BuildId Hash GnuHash Symbols Strings SymbolVersions Definitions Needs Relocations Packed
    PltRelocations Plt Detours Fixups FrameHeader FrameEnd StackTraces FixedCopies Dynamic Got PltGot Copies Common TlsCommon
    Attributes Ctf
}

/// A word that the loader sets. Its addend is what the output holds there.
#[derive(Clone, Copy)]
pub struct Fixup {
    pub section: SectionId,
    pub offset: u64,
    pub kind: u32,
    pub symbol: Option<u32>,
}

#[derive(Default)]
pub struct Tables<'a> {
    /// Of the tables that do not depend on addresses.
    pub contents: HashMap<Table, Vec<u8>>,
    pub fixups: Vec<Fixup>,
    /// Relative fixups that are stored as mere addresses: in `.relr.dyn` or `.rofixup`.
    listed: Vec<Fixup>,
    /// With their offsets in `.got`.
    slots: Vec<(SymbolId, Slot, u64)>,
    slot_offsets: HashMap<(SymbolId, Slot), u64>,
    plt: Vec<SymbolId>,
    plt_indexes: HashMap<SymbolId, u64>,
    /// The entries that the loader binds, which come first.
    imports: usize,
    plt_header_size: u64,
    plt_entry_size: u64,
    /// The library's symbol behind each copy.
    pub copied: HashMap<u32, (u32, u32)>,

    /// After the null symbol and any section symbol.
    pub dynamic_symbols: Vec<u32>,
    strings: dynamic::Strings<'a>,
    string_tags: Vec<(u64, u64)>,
    pub stack_traces: crate::stack_traces::StackTraces<'a>,
    pub errata: Vec<(SectionId, u64)>,
    pub uses_got: bool,
    pub relocates_text: bool,
    pub has_executable_stack: bool,
    /// FDPIC: descriptors of local functions are relocated against the code's section.
    has_section_symbol: bool,
    pub header_flags: u32,
}

impl<'a> Link<'a> {
    pub fn add_own_file(&mut self) -> Result<()> {
        let (options, encoding, word) = (self.options, self.target.encoding, self.target.word());
        self.is_dynamic = !options.is_relocatable
            && (options.is_position_independent() || self.files.iter().any(|it| it.is_shared && it.is_live));
        let mut header = encoding.writer();
        Header { kind: ET_REL, machine: self.target.elf_machine(), ..Header::new(encoding) }
            .write(&mut header, encoding);
        let data = self.storage.keep(Input::Owned(header.data));
        let mut file =
            Object::new(Source { name: b"<linker>", data, ..Source::default() }, Elf::parse(data)?);
        let (names, relocations, entry) = match self.target.has_addends() {
            true => ([".rela.dyn", ".rela.plt", ".rela.iplt"], SHT_RELA, 3 * word),
            false => ([".rel.dyn", ".rel.plt", ".rel.iplt"], SHT_REL, 2 * word),
        };
        let (read, write, run) = (SHF_ALLOC, SHF_ALLOC | SHF_WRITE, SHF_ALLOC | SHF_EXECINSTR);
        let plt_align = if self.target.machine == Machine::Arm { 4 } else { 16 };
        // In the order of `Table`: name, type, flags, alignment and size of an entry.
        let rows = [
            ("", SHT_NULL, 0, 1, 0),
            (".interp", SHT_PROGBITS, read, 1, 0),
            (".note.gnu.property", SHT_NOTE, read, word, 0),
            (".note.gnu.build-id", SHT_NOTE, read, 4, 0),
            (".hash", SHT_HASH, read, word, 4),
            (".gnu.hash", SHT_GNU_HASH, read, word, 0),
            (".dynsym", SHT_DYNSYM, read, word, Symbol::size(encoding) as u64),
            (".dynstr", SHT_STRTAB, read, 1, 0),
            (".gnu.version", SHT_GNU_versym, read, 2, 2),
            (".gnu.version_d", SHT_GNU_verdef, read, word, 0),
            (".gnu.version_r", SHT_GNU_verneed, read, word, 0),
            (names[if self.is_dynamic { 0 } else { 2 }], relocations, read, word, entry),
            (".relr.dyn", SHT_RELR, read, word, word),
            (names[1], relocations, read, word, entry),
            (".plt", SHT_PROGBITS, run, plt_align, 0),
            (".text.erratum", SHT_PROGBITS, run, 4, 0),
            (".rofixup", SHT_PROGBITS, read, 4, 0),
            (".eh_frame_hdr", SHT_PROGBITS, read, 4, 0),
            (".eh_frame", SHT_PROGBITS, read, 4, 0),
            (".sframe", SHT_PROGBITS, read, 8, 0),
            (".data.rel.ro", SHT_PROGBITS, write, 1, 0),
            (".dynamic", SHT_DYNAMIC, write, word, 2 * word),
            (".got", SHT_PROGBITS, write, word, word),
            (".got.plt", SHT_PROGBITS, write, word, word),
            (".dynbss", SHT_NOBITS, write, 1, 0),
            ("COMMON", SHT_NOBITS, write, 1, 0),
            (".tcommon", SHT_NOBITS, write | SHF_TLS, 1, 0),
            (".ARM.attributes", SHT_ARM_ATTRIBUTES, 0, 1, 0),
            (".ctf", SHT_PROGBITS, 0, 1, 0),
        ];
        for (name, kind, flags, align, entry_size) in rows {
            file.elf.sections.push(Section { kind, flags, align, entry_size, ..Section::default() });
            let (name, role, align) = (name.as_bytes(), Role::Synthetic, align as u32);
            file.sections.push(InputSection {
                name,
                role,
                flags: flags as u16,
                align,
                rule: NONE,
                output: NONE,
                ..InputSection::default()
            });
        }
        self.files.push(file);
        if self.is_dynamic && !options.omits_interpreter && !options.is_shared {
            let path = options.interpreter.as_deref().unwrap_or(self.target.interpreter());
            self.set_contents(Table::Interpreter, format!("{path}\0").into());
        }
        if let Some(style) = &options.build_id {
            let id = match style {
                BuildId::Given(id) => id.clone(),
                _ => vec![0; if *style == BuildId::Md5 { 16 } else { 20 }],
            };
            self.set_contents(Table::BuildId, self.gnu_note(NT_GNU_BUILD_ID, &id));
        }
        Ok(())
    }

    #[inline]
    pub fn table(&self, table: Table) -> SectionId {
        SectionId { file: self.files.len() as u32 - 1, index: table as u32 }
    }

    #[inline]
    pub fn address_of_table(&self, table: Table) -> u64 {
        self.section(self.table(table)).address
    }

    /// Its size, which is 0 if a script discards it.
    pub fn size_of_table(&self, table: Table) -> u64 {
        Some(self.section(self.table(table))).filter(|it| it.is_live()).map_or(0, |it| it.size)
    }

    pub fn set_size(&mut self, table: Table, size: u64) {
        self.section_mut(self.table(table)).size = size;
    }

    /// Tables never shrink while the layout settles, so that it does settle. Returns whether it grew.
    pub fn grow(&mut self, table: Table, size: u64) -> bool {
        let section = self.section_mut(self.table(table));
        let old = section.size;
        section.size = old.max(size);
        size > old
    }

    pub fn set_contents(&mut self, table: Table, contents: Vec<u8>) {
        self.set_size(table, contents.len() as u64);
        self.tables.contents.insert(table, contents);
    }

    pub fn reserve(&mut self, table: Table, size: u64, align: u64) -> Result<Definition> {
        let id = self.table(table);
        let section = self.section_mut(id);
        if size.saturating_add(section.size) > SIZE_LIMIT
            || align > ALIGN_LIMIT
            || !align.max(1).is_power_of_two()
        {
            bail!("a symbol of size {size:#x} and alignment {align:#x} is not supported");
        }
        let offset = section.size.next_multiple_of(align.max(1));
        (section.size, section.align) = (offset + size, section.align.max(align as u32));
        Ok(Definition::Placed(id, offset))
    }

    pub fn size_tables(&mut self) -> Result<()> {
        if !self.options.is_relocatable {
            self.size_got();
        }
        if self.is_dynamic {
            self.build_dynamic_tables()?;
        }
        Ok(())
    }

    /// `sh_link` and `sh_info` of the tables that have them.
    pub fn link_tables(&mut self) {
        let index = |table| self.output_of(self.table(table)).map_or(0, |it| it.index);
        let count = |tag| self.tables.string_tags.iter().find(|it| it.0 == tag).map_or(0, |it| it.1 as u32);
        let (symbols, strings) = (index(Table::Symbols), index(Table::Strings));
        for (table, link, info) in [
            (Table::Hash, symbols, 0),
            (Table::GnuHash, symbols, 0),
            (Table::Symbols, strings, self.first_dynamic_symbol()),
            (Table::SymbolVersions, symbols, 0),
            (Table::Definitions, strings, count(DT_VERDEFNUM)),
            (Table::Needs, strings, count(DT_VERNEEDNUM)),
            (Table::Relocations, symbols, 0),
            (Table::PltRelocations, symbols, index(Table::PltGot)),
            (Table::Dynamic, strings, 0),
        ] {
            let (output, size) = (self.section(self.table(table)).output, self.size_of_table(table));
            if let Some(output) = self.layout.outputs.get_mut(output as usize).filter(|_| size > 0) {
                (output.header.link, output.header.info) = (link, info);
            }
        }
    }
}
