//! Shows a changed function as instructions, and changed data as words, with names in place of addresses.

use super::{
    alignment::align,
    blame::Judged,
    changes::Change,
    image::{IS_FILLED_IN, Image, key},
};
use crate::{
    Both, Style, Unified,
    sequence::{self, Edit},
};
use arch::references::{Kind, Reference};
use base::Text;
use debug::{DebugFile, Lookup, Storage};
use demangle::Demangler;
use disasm::Code;
use elf::Elf;
use foldhash::HashMap;
use formats::Blob;
use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, Mutex, OnceLock},
};

const DATA_ROW: u64 = 16;
/// How much rendered text is kept for the next format that wants it.
const KEPT_LIMIT: usize = 32 << 20;

/// Rendered changes, by their index and the lines of context.
#[derive(Default)]
struct Kept {
    texts: HashMap<(usize, usize), Arc<str>>,
    size: usize,
}

struct Contents {
    file: Blob,
    /// The file itself, or its separate debug file.
    described_in: Blob,
    storage: Storage,
}

struct Headers<'a>(Option<Elf<'a>>, Option<Elf<'a>>, &'a Storage);

struct Readers<'a> {
    code: Option<Code<'a>>,
    lines: Option<Lookup<'a>>,
}

self_cell::self_cell!(
    struct Parsed {
        owner: Contents,
        #[covariant]
        dependent: Headers,
    }
);

self_cell::self_cell!(
    struct Opened {
        owner: Parsed,
        #[not_covariant]
        dependent: Readers,
    }
);

/// Renders the changes of one pair of files, which it opens when the first is wanted.
pub(super) struct Listings {
    judged: Arc<Judged>,
    files: Both<Blob>,
    described_in: Both<Blob>,
    opened: Both<OnceLock<Opened>>,
    kept: Mutex<Kept>,
}

struct Line {
    address: u64,
    /// Equal for lines that mean the same, wherever they are.
    key: u64,
    text: Range<usize>,
    /// Where in the same function it jumps to.
    inner_target: Option<u64>,
}

/// The lines of one side.
#[derive(Default)]
struct Listing {
    lines: Vec<Line>,
    text: Text,
}

impl Listings {
    pub fn new(judged: Arc<Judged>, files: &Both<Blob>, separate: Option<&Both<Blob>>) -> Self {
        Self {
            judged,
            files: files.clone(),
            described_in: separate.unwrap_or(files).clone(),
            opened: Default::default(),
            kept: Mutex::default(),
        }
    }

    fn opened(&self, side: usize) -> &Opened {
        self.opened[side].get_or_init(|| {
            let contents = Contents {
                file: self.files[side].clone(),
                described_in: self.described_in[side].clone(),
                storage: Storage::default(),
            };
            let parsed = Parsed::new(contents, |it| {
                Headers(Elf::parse(&it.file).ok(), Elf::parse(&it.described_in).ok(), &it.storage)
            });
            Opened::new(parsed, |parsed| {
                let Headers(elf, described_in, storage) = parsed.borrow_dependent();
                let lines = elf.as_ref().zip(described_in.as_ref()).map(|(elf, debug)| {
                    Lookup::with_debug_file(elf, DebugFile::new(Cow::Borrowed(debug), storage).placed())
                });
                Readers {
                    code: elf.as_ref().and_then(|elf| Code::new(elf).ok()),
                    lines: lines.filter(Lookup::has_dwarf),
                }
            })
        })
    }

    /// Renders the change with this index.
    pub fn render(&self, index: usize, unified: &mut Unified) {
        let wanted = (index, unified.style.context);
        let text =
            self.kept.lock().ok().and_then(|kept| kept.texts.get(&wanted).cloned()).unwrap_or_else(|| {
                let mut whole = Unified::new(Style { line_limit: usize::MAX, ..unified.style });
                self.write(&self.judged.changes[index], &mut whole);
                let text: Arc<str> = whole.finish().into();
                if let Some(mut kept) = self.kept.lock().ok().filter(|kept| kept.size < KEPT_LIMIT) {
                    kept.size += text.len();
                    kept.texts.insert(wanted, text.clone());
                }
                text
            });
        unified.replay(&text);
    }

    fn write(&self, change: &Change, unified: &mut Unified) {
        let map = &self.judged.map;
        // References that agree without leading to exactly the same place.
        let agreeing = align(map, &change.ranges, false).pairs.into_iter().filter(|&pair| map.holds(pair));
        let mut identities: Both<HashMap<usize, u64>> = Default::default();
        for pair in agreeing {
            let (image, reference) = (&map.images[0], map.references(pair)[0]);
            let identity = image
                .place_of(reference)
                .map_or(if reference.kind == Kind::Symbolic { reference.target } else { 0 }, |target| {
                    map.canonical(0, target)
                });
            (0..2).for_each(|side| _ = identities[side].insert(pair[side], identity));
        }
        let listings = [0, 1].map(|side| self.list(side, &change.ranges[side], &identities[side]));
        let edits =
            sequence::edits(listings.each_ref().map(|listing| listing.lines.iter().map(|line| line.key)));
        let edits = with_retargeted_jumps(&listings, edits);
        let has_lines =
            [0, 1].map(|side| self.opened(side).with_dependent(|_, readers| readers.lines.is_some()));
        let mut last_source = [None, None];
        unified.write_edits(
            &edits,
            listings.each_ref().map(|listing| listing.lines.len()),
            |side, index, is_changed, out| {
                let line = &listings[side].lines[index];
                out.hex_right(line.address - change.ranges[side].start, 5)
                    .str(":  ")
                    .printable(&listings[side].text.as_bytes()[line.text.clone()]);
                let source =
                    (is_changed && has_lines[side]).then(|| self.source(side, line.address)).flatten();
                if let Some(shown) = source.as_ref().filter(|_| source != last_source[side]) {
                    out.str("    ; ").printable(shown);
                }
                last_source[side] = source;
            },
        );
    }

    fn source(&self, side: usize, address: u64) -> Option<String> {
        let area = self.judged.map.images[side].area(address).filter(|area| area.is_code())?;
        self.opened(side).with_dependent(|_, readers| {
            let source = readers.lines.as_ref()?.find(area.section, address - area.range.start)?.source;
            Some(format!(
                "{}:{}",
                String::from_utf8_lossy(crate::folder::split_name(source.file?).1),
                source.line
            ))
            .filter(|_| source.line > 0)
        })
    }

    fn list(&self, side: usize, range: &Range<u64>, identities: &HashMap<usize, u64>) -> Listing {
        let image = &self.judged.map.images[side];
        let Some(index) = image.area_at(range.start).filter(|_| !range.is_empty()) else {
            return Listing::default();
        };
        let area = &image.areas[index];
        let mut lister = Lister {
            listings: self,
            side,
            range,
            area: index,
            identities,
            next: image.first_reference(range.start),
            demangler: Demangler::default(),
            listing: Listing::default(),
        };
        let shift = area.range.start.wrapping_sub(area.header.address);
        self.opened(side).with_dependent(|_, readers| {
            if let Some(code) = readers.code.as_ref().filter(|_| area.is_code()) {
                // Without mapping symbols, only their references tell Arm's literals from instructions.
                let references = image.references[image.references_in(range)].iter();
                let literals = references.filter(|it| {
                    image.machine == elf::EM_ARM
                        && it.kind != Kind::Branch
                        && it.size == 4
                        && it.shape & !IS_FILLED_IN < 256
                });
                let mut position = range.start;
                for literal in literals.map(|it| it.at..it.end()).chain(std::iter::once(range.end..range.end))
                {
                    let in_file = position.wrapping_sub(shift)..literal.start.wrapping_sub(shift);
                    if position < literal.start {
                        _ = code.list_with_thumb(
                            area.section,
                            in_file,
                            |at| image.is_unmarked_thumb(at.wrapping_add(shift)),
                            |line| lister.instruction(line.address.wrapping_add(shift), line, shift),
                        );
                    }
                    position = literal.end;
                    lister.data(literal);
                }
            }
        });
        if lister.listing.lines.is_empty() {
            lister.data(range.clone());
        }
        lister.listing
    }
}

struct Lister<'a> {
    listings: &'a Listings,
    side: usize,
    range: &'a Range<u64>,
    area: usize,
    identities: &'a HashMap<usize, u64>,
    /// The first reference that no line has yet.
    next: usize,
    demangler: Demangler,
    listing: Listing,
}

impl<'a> Lister<'a> {
    fn image(&self) -> &'a Image {
        &self.listings.judged.map.images[self.side]
    }

    fn label(&mut self, reference: &Reference) -> Option<String> {
        let (image, demangler) = (self.image(), &mut self.demangler);
        let mut spell = |name: &[u8]| crate::shown(demangler.symbol(name));
        match image.place_of(reference) {
            Some(target) => Some(image.label(target, &mut spell)),
            None => image.import_at(reference.at).map(spell),
        }
    }

    /// The key of the bytes in `span`, and the last reference among them that leads out of the listed range.
    fn key_of(&mut self, span: Range<u64>) -> (u64, Option<&'a Reference>) {
        let (image, map) = (self.image(), &self.listings.judged.map);
        let (mut so_far, mut position, mut outer) = (0, span.start, None);
        // A call on RISC-V covers two instructions.
        if let Some(earlier) = self
            .next
            .checked_sub(1)
            .map(|index| &image.references[index])
            .filter(|earlier| earlier.end() > span.start)
        {
            (position, outer) = (earlier.end().min(span.end), Some(earlier));
        }
        while let Some(reference) =
            image.references.get(self.next).filter(|reference| reference.at < span.end)
        {
            let place = image.place_of(reference);
            let is_inner = reference.kind == Kind::Branch
                && place.is_some_and(|target| target != self.range.start && self.range.contains(&target));
            let own = || {
                place.map_or(
                    if matches!(reference.kind, Kind::Symbolic | Kind::Page) { reference.target } else { 0 },
                    |target| map.canonical(self.side, target),
                )
            };
            let identity =
                if is_inner { 0 } else { self.identities.get(&self.next).copied().unwrap_or_else(own) };
            so_far = key((so_far, image.bytes(self.area, position..reference.at), reference.shape, identity));
            (position, outer) =
                (reference.end().max(position), Some(reference).filter(|_| !is_inner).or(outer));
            self.next += 1;
        }
        (key((so_far, image.bytes(self.area, position..span.end))), outer)
    }

    fn instruction(&mut self, address: u64, line: &disasm::Line<'_>, shift: u64) {
        let (mut identity, outer) = self.key_of(address..address + line.bytes.len() as u64);
        let computed = line.instruction.reference.map(|reference| reference.address.wrapping_add(shift));
        let inner_target = computed.filter(|target| outer.is_none() && self.range.contains(target));
        let mut label = outer.and_then(|reference| self.label(reference));
        let (start, function) = (self.listing.text.len(), self.range.start);
        line.instruction.write(&mut self.listing.text, |_, text| match (inner_target, label.take()) {
            (Some(target), _) => _ = text.str("<+0x").hex(target - function).byte(b'>'),
            (None, label) => _ = text.byte(b'<').str(label.as_deref().unwrap_or("page")).byte(b'>'),
        });
        label.into_iter().for_each(|label| _ = self.listing.text.str("  <").str(label).byte(b'>'));
        if inner_target.is_some() {
            identity = key(line
                .instruction
                .text
                .as_bytes()
                .split(|&byte| matches!(byte, b'#' | b'@' | b'('))
                .next());
        }
        self.listing.lines.push(Line {
            address,
            key: identity,
            text: start..self.listing.text.len(),
            inner_target,
        });
    }

    fn data(&mut self, range: Range<u64>) {
        let (image, mut at) = (self.image(), range.start);
        let end = at + image.bytes_of(&range).len() as u64;
        while at < end {
            let next = image.references.get(self.next).filter(|reference| reference.at < end);
            let stop = match (next, image.string_at(at).filter(|text| text.len() >= 4)) {
                (Some(reference), _) if reference.at <= at => reference
                    .end()
                    .max(at + if reference.size == 0 { image.encoding.word_size() as u64 } else { 1 }),
                (_, Some(text)) => at + text.len() as u64 + 1,
                _ => next
                    .map_or(end, |reference| reference.at)
                    .min(at + DATA_ROW - (at - self.range.start) % DATA_ROW),
            };
            let (span, start) = (at..stop.min(end), self.listing.text.len());
            let (identity, outer) = self.key_of(span.clone());
            let bytes = image.bytes_of(&span);
            match (
                outer.and_then(|reference| self.label(reference)),
                image.string_at(at).filter(|text| text.len() + 1 == bytes.len() && text.len() >= 4),
            ) {
                (Some(label), _) => _ = self.listing.text.byte(b'<').str(label).byte(b'>'),
                (None, Some(text)) => _ = self.listing.text.byte(b'"').str(crate::shown(text)).byte(b'"'),
                (None, None) => crate::content::binary::write_bytes(bytes, &mut self.listing.text),
            }
            self.listing.lines.push(Line {
                address: at,
                key: identity,
                text: start..self.listing.text.len(),
                inner_target: None,
            });
            at = span.end;
        }
    }
}

/// Adds an edit for each jump that is kept, but that now leads to another of the kept lines.
fn with_retargeted_jumps(listings: &Both<Listing>, mut edits: Vec<Edit>) -> Vec<Edit> {
    let counts = listings.each_ref().map(|listing| listing.lines.len());
    let kept: Vec<(usize, usize)> =
        sequence::kept(&edits, counts).flat_map(|[first, second]| first.zip(second)).collect();
    let line_at =
        |side: usize, address: u64| listings[side].lines.partition_point(|line| line.address < address);
    for &(first, second) in &kept {
        let Some(targets) = listings[0].lines[first].inner_target.zip(listings[1].lines[second].inner_target)
        else {
            continue;
        };
        let [a, b] = [line_at(0, targets.0), line_at(1, targets.1)];
        // Both lead between the same two kept lines, or to the same one.
        if kept.partition_point(|&(line, _)| line < a) != kept.partition_point(|&(_, line)| line < b) {
            edits.push([first..first + 1, second..second + 1]);
        }
    }
    edits.sort_by_key(|edit| (edit[0].start, edit[1].start));
    edits
}
