//! Input files and their sections.

use crate::{
    Options, frames::Frame, groups::Comdat, inputs::Source, merge::Pieces, symbols::Name, thunks::Thunk,
};
use arch::linking::Target;
use base::{Context, Result, bail};
use elf::*;

/// No section, rule or output section.
pub const NONE: u32 = u32::MAX;
/// Addresses are computed in 64 bits, and with these limits no sum of sizes overflows them.
pub const SIZE_LIMIT: u64 = 1 << 40;
pub const ALIGN_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SectionId {
    pub file: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// Tables that the linker reads, and whatever is discarded.
    #[default]
    Dropped,
    Plain,
    Merged,
    Frames,
    Synthetic,
}

#[derive(Clone, Default)]
pub struct InputSection<'a> {
    pub name: &'a [u8],
    pub role: Role,
    pub is_kept: bool,
    /// The low bits of its header's, so that most passes need not read the header.
    pub flags: u16,
    /// The section that holds its relocations, or 0.
    pub relocations: u32,
    pub rule: u32,
    pub output: u32,
    /// For a merged section: its place in [`Object::pieces`].
    pub pieces: u32,
    pub align: u32,
    /// In the output, with its thunks.
    pub size: u64,
    pub address: u64,
}

impl InputSection<'_> {
    #[inline]
    pub fn has(&self, flag: u64) -> bool {
        u64::from(self.flags) & flag != 0
    }

    #[inline]
    pub fn is_live(&self) -> bool {
        self.role != Role::Dropped
    }
}

#[derive(Default)]
pub struct Object<'a> {
    pub source: Source<'a>,
    pub elf: Elf<'a>,
    pub symbols: SymbolTable<'a>,
    pub first_global: usize,
    /// Of the global symbols, until they have IDs.
    pub names: Vec<Name<'a>>,
    pub ids: Vec<u32>,
    pub is_shared: bool,
    /// For an archive member, that it was extracted; for a shared library, that it is needed.
    pub is_live: bool,
    pub soname: &'a [u8],
    pub versions: Option<Versions<'a>>,
    pub sections: Vec<InputSection<'a>>,
    /// The few sections that are looked for by name.
    pub notable: Vec<u32>,
    /// Its COMDAT groups, until they are chosen among.
    pub groups: Vec<Comdat<'a>>,
    /// For a section of a group that lost, the copy that debug information is to see. In order.
    pub kept_copies: Vec<(u32, SectionId)>,
    pub pieces: Vec<Pieces>,
    pub frames: Vec<Frame>,
    pub thunks: Vec<Thunk>,
}

pub fn is_bitcode(data: &[u8]) -> bool {
    data.starts_with(b"BC\xc0\xde")
}

const LTO_REFUSAL: &str = "it holds only link-time optimisation code, which is not supported; \
                           compile it without -flto, or with -ffat-lto-objects";

pub fn header(data: &[u8]) -> Result<(Header, Encoding)> {
    if is_bitcode(data) {
        bail!("{LTO_REFUSAL}");
    }
    Elf::parse(&data[..data.len().min(64)]).map(|elf| (elf.header, elf.encoding))
}

impl<'a> Object<'a> {
    pub fn new(source: Source<'a>, elf: Elf<'a>) -> Self {
        let (is_shared, soname) = (elf.header.kind == ET_DYN, source.name);
        let is_live = if is_shared {
            !source.mode.as_needed
        } else {
            source.archive.is_empty() || source.mode.whole_archive
        };
        Self { source, elf, is_shared, is_live, soname, ..Self::default() }
    }

    /// Reads what symbol resolution needs.
    pub fn parse(source: Source<'a>, target: &Target) -> Result<Self> {
        header(source.data)?;
        let mut file = Self::new(source, Elf::parse(source.data)?);
        let elf = &file.elf;
        if let Some(problem) = elf.problems.first() {
            return Err(problem.clone());
        } else if elf.machine() != target.elf_machine() || elf.encoding != target.encoding {
            bail!(
                "its machine, class or byte order is not the output's ({:?}, {:?}-endian)",
                target.machine,
                target.encoding.endian
            );
        } else if !matches!(elf.header.kind, ET_REL | ET_DYN) {
            bail!("it is neither an object nor a shared library");
        } else if file.is_shared && source.mode.is_static {
            bail!("a shared library cannot be linked statically");
        }
        if let Some((index, table)) =
            elf.sections_of_kind(if file.is_shared { SHT_DYNSYM } else { SHT_SYMTAB }).next()
        {
            file.symbols = elf.symbol_table(index)?;
            file.first_global = (table.info as usize).max(1).min(file.symbols.len());
        }
        if file.is_shared {
            let soname = elf.dynamic()?.and_then(|dynamic| dynamic.strings.get(dynamic.get(DT_SONAME)?));
            let fallback =
                if source.was_searched { crate::inputs::base_name(source.name) } else { source.name };
            (file.soname, file.versions) = (soname.unwrap_or(fallback), Some(elf.versions()));
        }
        file.names = file.globals().map(|(index, symbol)| Name::new(&file, index, &symbol)).collect();
        Ok(file)
    }

    pub fn is_linked(&self) -> bool {
        self.is_live && !self.is_shared
    }

    pub fn globals(&self) -> impl Iterator<Item = (usize, Symbol)> + use<'a> {
        (self.first_global..).zip(self.symbols.symbols.slice(self.first_global..usize::MAX).iter())
    }

    /// The ID of symbol `index`, if it is global.
    #[inline]
    pub fn id(&self, index: usize) -> Option<u32> {
        self.ids.get(index.checked_sub(self.first_global)?).copied()
    }

    #[inline]
    pub fn symbol(&self, index: u32) -> Symbol {
        self.symbols.get(index as usize).unwrap_or_default()
    }

    #[inline]
    pub fn section_of(&self, index: usize, symbol: &Symbol) -> Option<(usize, &InputSection<'a>)> {
        let section = self.symbols.section_of(index, symbol)? as usize;
        Some((section, self.sections.get(section)?))
    }

    /// The bytes as stored, whose bounds were checked when the sections were read.
    #[inline]
    pub fn data(&self, index: usize) -> &'a [u8] {
        self.elf.section_data(&self.elf.sections[index]).unwrap_or_default()
    }

    #[inline]
    pub fn relocations(&self, index: usize) -> Relocations<'a> {
        let table = self.sections[index].relocations as usize;
        let data = if table == 0 { &[] } else { self.data(table) };
        self.elf.relocations_in(data, self.elf.sections[table].kind == SHT_RELA)
    }

    pub fn live_sections(&self) -> impl Iterator<Item = (usize, &InputSection<'a>, &Section)> {
        let all = self.sections.iter().zip(&self.elf.sections).enumerate();
        all.filter(|(_, (section, _))| section.is_live())
            .map(|(index, (section, header))| (index, section, header))
    }

    /// The notable sections of that name.
    pub fn notes(&self, name: &[u8]) -> impl Iterator<Item = usize> {
        self.notable
            .iter()
            .map(|&index| index as usize)
            .filter(move |&index| self.sections[index].name == name)
    }

    pub fn read_sections(&mut self, options: &Options) -> Result<()> {
        let elf = &self.elf;
        self.sections = Vec::with_capacity(elf.sections.len());
        for (index, header) in (0..).zip(&elf.sections) {
            let section = read_section(elf, header, options).with_context(|| elf.describe(header))?;
            self.notable.extend(is_notable(section.name).then_some(index));
            self.groups.extend(Comdat::of(self, index, section.name)?);
            self.sections.push(section);
        }
        for (index, header) in elf.relocation_sections() {
            let target = self.sections.get_mut(header.info as usize);
            let target =
                target.with_context(|| format!("{}: it relocates no section", elf.describe(header)))?;
            target.relocations = index as u32;
            if target.role == Role::Merged {
                target.role = Role::Plain;
            }
        }
        for (index, symbol) in self.globals() {
            if symbol.shndx == SHN_COMMON && self.symbols.name(&symbol) == b"__gnu_lto_slim" {
                bail!("{LTO_REFUSAL}");
            } else if self
                .symbols
                .section_of(index, &symbol)
                .is_some_and(|it| it as usize >= self.sections.len())
            {
                bail!("symbol {index} is in a section that does not exist");
            }
        }
        Ok(())
    }
}

/// Whether `__start_` and `__stop_` symbols can name the section.
pub fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|it| !it.is_ascii_digit())
        && name.iter().all(|it| it.is_ascii_alphanumeric() || *it == b'_')
}

/// Whether it is used although nothing refers to it.
fn is_root(name: &[u8], header: &Section) -> bool {
    matches!(header.kind, SHT_NOTE | SHT_INIT_ARRAY | SHT_FINI_ARRAY | SHT_PREINIT_ARRAY)
        || header.has(SHF_GNU_RETAIN)
        || matches!(name, b".init" | b".fini" | b".jcr" | b".sframe")
}

fn is_notable(name: &[u8]) -> bool {
    matches!(
        name,
        b".note.gnu.property" | b".note.GNU-stack" | b".ctf" | b".ARM.attributes" | b".eh_frame" | b".sframe"
    ) || is_identifier(name)
}

#[inline]
fn read_section<'a>(elf: &Elf<'a>, header: &Section, options: &Options) -> Result<InputSection<'a>> {
    elf.range(header.offset, header.file_size())?;
    if matches!(header.kind, SHT_NULL | SHT_SYMTAB | SHT_REL | SHT_RELA | SHT_GROUP | SHT_SYMTAB_SHNDX) {
        return Ok(InputSection { rule: NONE, output: NONE, align: 1, ..InputSection::default() });
    }
    let name = elf.section_name(header);
    let compression = if header.has(SHF_COMPRESSED) { elf.compressed(header)? } else { None };
    let (size, align) =
        compression.map_or((header.size, header.align), |it| (it.header.size, it.header.align));
    if size > SIZE_LIMIT || align > ALIGN_LIMIT || !align.max(1).is_power_of_two() {
        bail!("a size of {size:#x} with an alignment of {align:#x} is not supported");
    }
    let is_debug = || name.starts_with(b".debug") || name.starts_with(b".stab");
    let role = match (header.kind, name) {
        (SHT_CREL, _) => bail!("compact relocations are not supported"),
        (SHT_STRTAB, _) if name != b".stabstr" => Role::Dropped,
        (_, b".note.gnu.property" | b".ctf" | b".ARM.attributes" | b".llvm_addrsig") => Role::Dropped,
        _ if (options.strips_debug || options.strips_symbols) && is_debug() => Role::Dropped,
        _ if name.starts_with(b".zdebug") => bail!("this old form of compression is not supported"),
        (_, b".eh_frame") if options.collects_garbage => Role::Frames,
        _ if options.is_relocatable => Role::Plain,
        _ if header.has(SHF_EXCLUDE)
            || name.starts_with(b".gnu.warning")
            || name.starts_with(b".gnu.lto_") =>
        {
            Role::Dropped
        }
        (_, b".note.GNU-stack" | b".note.gnu.build-id" | b".gnu_debuglink") => Role::Dropped,
        (SHT_GNU_SFRAME, _) | (_, b".sframe") => Role::Dropped,
        (_, b".eh_frame") => Role::Frames,
        (SHT_PROGBITS, _)
            if header.flags & (SHF_MERGE | SHF_WRITE) == SHF_MERGE && header.entry_size > 0 && size > 0 =>
        {
            Role::Merged
        }
        _ => Role::Plain,
    };
    let align = align.max(1) as u32;
    Ok(InputSection {
        name,
        role,
        is_kept: is_root(name, header),
        flags: header.flags as u16,
        size,
        align,
        rule: NONE,
        output: NONE,
        ..InputSection::default()
    })
}
