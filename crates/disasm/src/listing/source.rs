//! `-l`, `--inlines` and `-S`

use super::{Region, plan::Position};
use crate::{SourceOptions, request::File};
use base::{Input, Output, Text, facts};
use debug::{Lookup, Meetings, Place, Storage};
use demangle::Demangler;
use std::{
    borrow::Cow,
    collections::HashMap,
    ffi::OsStr,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::OnceLock,
};

/// Lines of source that are shown before one that has code.
const CONTEXT: usize = 5;
/// How far back a job looks for the line that was current where it starts.
const LOOK_BACK: usize = 256;

pub struct Sources<'a> {
    file: &'a File<'a>,
    options: &'a SourceOptions,
    pub lookup: Lookup<'a>,
    /// Each symbol's index and size, by where its name is in memory.
    extents: OnceLock<HashMap<usize, (usize, u64)>>,
}

/// Remembers what was last printed, since only changes are shown.
pub struct Tracker<'a, 'f> {
    sources: &'a Sources<'f>,
    function: Option<&'a [u8]>,
    /// The last place, and its section.
    last: Option<(usize, Place<'a>)>,
    meetings: Meetings<'a>,
    regions: &'a [Region<'a>],
    line: u32,
    discriminator: u32,
    files: HashMap<Vec<u8>, Option<SourceFile>>,
}

struct SourceFile {
    content: Input,
    line_starts: Vec<usize>,
    last_shown: usize,
    furthest_shown: usize,
}

impl<'a> Sources<'a> {
    pub fn new(file: &'a File<'a>, options: &'a SourceOptions, storage: &'a Storage) -> Option<Self> {
        let path = file.object.member.is_none().then_some(file.object.path);
        let lookup = (options.line_numbers || options.comment.is_some())
            .then(|| Lookup::new(file.original, path, storage))?;
        // Dynamic symbols alone do not name functions here.
        (lookup.has_dwarf() || file.elf.sections_of_kind(elf::SHT_SYMTAB).next().is_some()).then_some(Self {
            file,
            options,
            lookup,
            extents: OnceLock::new(),
        })
    }

    /// The tracker as it would be after all that comes before `start`.
    pub(super) fn resume<'t>(&'t self, regions: &'t [Region<'t>], start: Position) -> Tracker<'t, 'a> {
        let mut tracker = Tracker {
            sources: self,
            function: None,
            last: None,
            meetings: Meetings::default(),
            regions,
            line: u32::MAX,
            discriminator: 0,
            files: HashMap::new(),
        };
        let earlier = match regions[start.region].blocks.get(start.block) {
            Some(block) if start != Position::start_of(start.region) => {
                Some((&regions[start.region], start.offset.max(block.range.start)))
            }
            _ => {
                start.region.checked_sub(1).map(|previous| (&regions[previous], regions[previous].data.len()))
            }
        };
        let Some((region, end)) = earlier else { return tracker };
        let last = region.data[..end].iter().rposition(|&byte| byte != 0).unwrap_or(0);
        let places = (last.saturating_sub(LOOK_BACK)..=last)
            .rev()
            .filter_map(|offset| Some((offset, self.lookup.find(region.index, offset as u64)?)));
        for (offset, mut place) in places {
            tracker.settle(&mut place, region.index, offset);
            if tracker.function.is_none() {
                tracker.last = Some((region.index, place));
                (tracker.function, tracker.discriminator) = (place.name(), place.source.discriminator);
            }
            if place.source.line != 0 || place.name() != tracker.function {
                tracker.line = if place.name() == tracker.function { place.source.line } else { u32::MAX };
                break;
            }
        }
        tracker
    }

    /// A label inside a function does not end the function if it comes earlier in the symbol table.
    fn outlasts(&self, (function, start): (&[u8], u64), label: &[u8], address: u64) -> bool {
        let extents = self.extents.get_or_init(|| {
            let table = self.file.elf.symbols(elf::SHT_SYMTAB).unwrap_or_default();
            table
                .iter()
                .enumerate()
                .map(|(index, symbol)| (table.name(&symbol).as_ptr().addr(), (index, symbol.size)))
                .collect()
        });
        let pair = extents.get(&function.as_ptr().addr()).zip(extents.get(&label.as_ptr().addr()));
        pair.is_some_and(|(function, label)| label.0 < function.0 && address.wrapping_sub(start) < function.1)
    }

    fn path<'p>(&self, name: &'p [u8]) -> Cow<'p, [u8]> {
        match &self.options.prefix {
            Some((prefix, strip)) if name.starts_with(b"/") => {
                let kept = memchr::memchr_iter(b'/', name).take(strip.saturating_add(1)).last().unwrap_or(0);
                [prefix, &name[kept..]].concat().into()
            }
            _ => name.into(),
        }
    }

    fn open(&self, name: &[u8]) -> Option<SourceFile> {
        let path = Path::new(OsStr::from_bytes(name));
        let elsewhere = self.options.folders.iter().filter_map(|folder| Some(folder.join(path.file_name()?)));
        let content = [PathBuf::from(path)]
            .into_iter()
            .chain(elsewhere)
            .find_map(|path| dump::objects::open_named(&path).ok())?;
        let line_starts = [0]
            .into_iter()
            .chain(memchr::memchr_iter(b'\n', &content).map(|end| end + 1))
            .filter(|&start| start < content.len())
            .collect();
        Some(SourceFile { content, line_starts, last_shown: 0, furthest_shown: 0 })
    }
}

impl<'a> Tracker<'a, '_> {
    /// Other jobs list what comes before, so the place where a function was first met is looked up.
    #[inline]
    fn settle(&mut self, place: &mut Place<'a>, section: usize, offset: usize) {
        let (lookup, regions) = (&self.sources.lookup, self.regions);
        let listed_place = |address: u64| {
            let origin = |region: &Region<'_>| lookup.address_of(region.index, 0);
            let region = regions[..regions.partition_point(|region| origin(region) <= address)].last()?;
            let offset = address.wrapping_sub(origin(region));
            let listed = region.blocks.first()?.range.start as u64..region.blocks.last()?.range.end as u64;
            listed.contains(&offset).then(|| lookup.find(region.index, offset))?
        };
        self.meetings.settle(place, |function| {
            let here = lookup.address_of(section, offset as u64);
            lookup.starts_of(function).take_while(|&start| start < here).find_map(listed_place)
        });
    }

    #[inline]
    pub(super) fn show(
        &mut self,
        region: &Region<'_>,
        offset: usize,
        demangler: &mut Demangler,
        out: &mut Output<'_>,
    ) {
        let Some(mut place) = self.sources.lookup.find_after(
            self.last.and_then(|last| last.1.function),
            region.index,
            offset as u64,
        ) else {
            return;
        };
        if let (None, Some(label), Some((section, last @ Place { function: None, .. }))) =
            (place.function, place.symbol, self.last)
            && let Some(function) =
                last.symbol.filter(|function| section == region.index && function.1 != label.1)
            && self.sources.outlasts(
                function,
                label.0,
                self.sources.lookup.address_of(section, offset as u64),
            )
        {
            place.symbol = last.symbol;
        }
        self.settle(&mut place, region.index, offset);
        self.last = Some((region.index, place));
        let (source, function) = (place.source, place.name().filter(|name| !name.is_empty()));
        facts!(out, "function": function, "source": source.file, "line": source.line);
        let is_new_function = function
            .is_some_and(|name| self.function.is_none_or(|last| !std::ptr::eq(name, last) && name != last));
        if self.sources.options.line_numbers {
            self.place(&place, is_new_function, demangler, out);
        }
        if let (Some(comment), Some(name), 1..) = (&self.sources.options.comment, source.file, source.line) {
            let file = self
                .files
                .entry(name.to_vec())
                .or_insert_with(|| self.sources.open(&self.sources.path(name)));
            file.iter_mut()
                .for_each(|file| file.show(source.line as usize, self.sources.options, comment, out));
        }
        self.function = function.or(self.function);
        self.line = if source.line > 0 { source.line } else { self.line };
        self.discriminator = source.discriminator;
    }

    #[inline]
    fn place(
        &mut self,
        place: &Place<'_>,
        is_new_function: bool,
        demangler: &mut Demangler,
        text: &mut Text,
    ) {
        let (sources, names, source) = (self.sources, &self.sources.file.names, place.source);
        if let Some(name) = place.name().filter(|_| is_new_function) {
            let shown = if names.demangle.is_some() { demangler.symbol(name) } else { name };
            names.plain(shown, text);
            text.str(if shown == name { "():\n" } else { ":\n" });
            self.line = u32::MAX;
        }
        if source.line > 0 && (source.line, source.discriminator) != (self.line, self.discriminator) {
            names.plain(&sources.path(source.file.filter(|name| !name.is_empty()).unwrap_or(b"???")), text);
            text.byte(b':').dec(source.line);
            if source.discriminator > 0 {
                text.str(" (discriminator ").dec(source.discriminator).byte(b')');
            }
            text.newline();
        }
        for call in place
            .function
            .iter()
            .filter(|_| sources.options.inlines)
            .flat_map(|function| sources.lookup.calls(function))
        {
            names.plain(call.source.file.unwrap_or_default(), text.str("inlined by "));
            names
                .plain(call.caller.name.unwrap_or_default(), text.byte(b':').dec(call.source.line).str(" ("));
            text.str(")\n");
        }
    }
}

impl SourceFile {
    fn show(&mut self, line: usize, options: &SourceOptions, comment: &[u8], text: &mut Text) {
        if line == self.last_shown {
            return;
        }
        let first = if options.from_file_start && self.last_shown == 0 {
            1
        } else {
            line.saturating_sub(CONTEXT).max(self.furthest_shown + 1).min(line)
        };
        for &start in self.line_starts.iter().take(line).skip(first - 1) {
            let content =
                self.content[start..].split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
            if options.escapes_controls {
                text.str(comment).printable(content)
            } else {
                text.str(comment).str(content)
            }
            .newline();
        }
        (self.last_shown, self.furthest_shown) = (line, self.furthest_shown.max(line));
    }
}
