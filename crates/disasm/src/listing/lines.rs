//! The lines of a listing.

use super::{
    Block, Listing, Region,
    addresses::{self, Name},
    colours,
    jumps::Jumps,
    plan::{Job, Position},
    source::Tracker,
};
use crate::{Colours, code::Cursor, views};
use base::{Endian, Output, Text, facts};
use demangle::Demangler;
use isa::Reference;
use std::ops::Range;

const DATA_BYTES_PER_LINE: usize = 16;

pub struct Printer<'a, 'f> {
    listing: &'a Listing<'f>,
    region: &'a Region<'a>,
    cursor: Cursor<'a>,
    demangler: Demangler,
    source: Option<Tracker<'a, 'f>>,
    jumps: Option<Jumps>,
    next_patch: usize,
    /// The label of the block that is being printed.
    label: Option<usize>,
}

impl<'a, 'f> Printer<'a, 'f> {
    /// Makes a job's printer, or moves it on to the next section.
    pub(super) fn enter<'p>(
        slot: &'p mut Option<Self>,
        listing: &'a Listing<'f>,
        regions: &'a [Region<'a>],
        number: usize,
        job: &Job,
    ) -> &'p mut Self {
        let region = &regions[number];
        let mut cursor = listing.code.cursor(region.index, region.data);
        let (state, demangler, source) = match slot.take() {
            Some(earlier) => (earlier.cursor.decoder.state, earlier.demangler, earlier.source),
            None => (
                job.state.clone(),
                listing.file.names.demangler(),
                listing.sources.as_ref().map(|sources| sources.resume(regions, job.start)),
            ),
        };
        cursor.decoder.state = state;
        slot.insert(Self {
            listing,
            region,
            cursor,
            demangler,
            source,
            jumps: None,
            next_patch: 0,
            label: None,
        })
    }

    /// The part of this section from `start` up to `stop`.
    pub fn blocks(&mut self, start: Position, stop: Option<Position>, out: &mut Output<'_>) {
        for (index, block) in self.region.blocks.iter().enumerate().skip(start.block) {
            let here = Position { block: index, offset: 0, ..start };
            if stop.is_some_and(|stop| stop <= here) || out.is_closed() {
                break;
            }
            let cut = stop
                .filter(|stop| (stop.region, stop.block) == (start.region, index))
                .map(|stop| stop.offset);
            if here >= start {
                self.heading(block, out);
            }
            self.block(
                block,
                if here >= start { block.range.start } else { start.offset }..cut.unwrap_or(block.range.end),
                out,
            );
            if cut.is_none() {
                out.end("]}");
            }
        }
    }

    fn heading(&mut self, block: &Block, out: &mut Output<'_>) {
        let (listing, region, address) = (self.listing, self.region, self.region.address(block.range.start));
        let labels = &listing.index.of_section(region.index)[block.place.unwrap_or(0)..];
        let label_at = |index: &u32| &listing.index.labels[*index as usize];
        out.begin("", "{");
        facts!(out, "address": address, "symbol": labels.first().map(label_at).filter(|label| label.address == address).map(|label| label.name));
        out.begin("lines", "[");
        if listing.options.prefixes_addresses {
            return;
        }
        let count = if listing.options.shows_all_symbols {
            labels.iter().take_while(|index| label_at(index).address == address).count()
        } else {
            1
        };
        out.newline();
        for place in 0..count.max(1) {
            let name = labels
                .get(place)
                .filter(|_| block.place.is_some())
                .map_or(Name::Section, |&index| Name::Label(index as usize));
            listing.write_address(region, address, name, listing.file.digits(), &mut self.demangler, out);
            out.str(":\n");
        }
    }

    fn block(&mut self, block: &Block, part: Range<usize>, out: &mut Output<'_>) {
        let (listing, region) = (self.listing, self.region);
        self.next_patch = region
            .patches
            .partition_point(|patch| patch.offset.wrapping_sub(region.patch_origin) < part.start as u64);
        self.label = block.place.map(|place| listing.index.of_section(region.index)[place] as usize);
        self.jumps = listing
            .options
            .jumps
            .filter(|_| block.is_code)
            .map(|colours| Jumps::find(listing, region, block, colours));
        let mut offset = part.start;
        while offset < part.end {
            out.begin("", "{");
            facts!(out, "address": region.address(offset));
            let length = match listing.padding(&region.data[offset..block.range.end]) {
                Some(length) => Some(self.padding(block, offset, length, out)),
                None => self.line(block, offset, out),
            };
            offset = length.map_or(block.range.end, |length| offset + length);
            let is_open = listing.file.request.wide && out.as_bytes().last() != Some(&b'\n');
            if !self.relocations(if length.is_some() { offset } else { 0 }, out) && is_open {
                out.newline();
            }
            out.end("}");
            out.checkpoint();
        }
    }

    fn padding(&self, block: &Block, offset: usize, length: usize, out: &mut Output<'_>) -> usize {
        facts!(out, "zeros": length);
        if self.listing.file.request.file_offsets && offset + length < block.range.end {
            let resumed = self.region.section.offset.wrapping_add((offset + length) as u64);
            writeln!(out, "\t... (skipping {length} zeroes, resuming at file offset: {resumed:#x})");
        } else {
            out.str("\t...\n");
        }
        length
    }

    /// Prints one instruction or one row of data. `None` ends the block.
    #[inline]
    fn line(&mut self, block: &Block, offset: usize, out: &mut Output<'_>) -> Option<usize> {
        let (listing, region, options) = (self.listing, self.region, self.listing.options);
        let address = region.address(offset);
        if let Some(source) = &mut self.source {
            source.show(region, offset, &mut self.demangler, out);
        }
        self.margin(address, out);
        if !block.is_code {
            return Some(self.data(block, offset, out));
        }
        let is_patched = |patch: &&views::Patch| {
            patch.offset == offset as u64 && addresses::branches_through_relocations(listing.file.elf)
        };
        let patch = region.patches.get(self.next_patch).filter(is_patched);
        if self
            .cursor
            .decode(listing.reach(region, block, offset), if patch.is_some() { 0 } else { address })
            .is_none()
        {
            out.str("Address 0x").hex(address).str(" is out of bounds.\n\n");
            return None;
        }
        let instruction = &self.cursor.instruction;
        let (bytes, unit) =
            (&region.data[offset..block.range.end.min(offset + instruction.length)], instruction.unit);
        let per_line = options.bytes_per_line.unwrap_or(listing.code.setup.bytes_per_line(unit));
        let is_wrapped = options.shows_bytes
            && instruction.length > per_line
            && !listing.file.request.wide
            && !options.prefixes_addresses;
        if options.shows_bytes {
            let length = if is_wrapped { per_line } else { instruction.length };
            // `unit` is a power of two, and dividing by it would be slow.
            let groups = |count: usize| (count + unit - 1) >> unit.trailing_zeros();
            self.bytes(&bytes[..bytes.len().min(groups(length) * unit)], unit, out);
            out.spaces(groups(per_line.saturating_sub(length)) * (2 * unit + 1)).byte(b'\t');
        }
        facts!(out, "bytes": *Text::new().hex_bytes(bytes));
        let start = out.len();
        let target = self.text(patch, out);
        out.describe_since("text", start);
        facts!(out, "target": target);
        let length = self.cursor.instruction.length;
        let rests = std::iter::successors(is_wrapped.then_some(per_line), |rest| Some(rest + per_line));
        for rest in rests.take_while(|&rest| rest < length) {
            self.address_column(region.address(offset + rest), out.newline());
            self.bytes(bytes.get(rest..bytes.len().min(rest + per_line)).unwrap_or_default(), unit, out);
        }
        out.repeat(b'\n', (!listing.file.request.wide).into());
        Some(length)
    }

    /// Returns the address that the instruction refers to.
    #[inline]
    fn text(&mut self, patch: Option<&views::Patch>, text: &mut Text) -> Option<u64> {
        let (listing, region, colours) = (self.listing, self.region, self.listing.options.colours);
        let (mut target, digits) =
            (None, if listing.options.prefixes_addresses { listing.file.digits() } else { 1 });
        let mut spell = |reference: Reference, text: &mut Text| {
            let (address, name) = listing.target(region, self.label, reference.address, patch);
            target = Some(address);
            if !listing.options.hides_addresses {
                colours::painted(colours, colours::ADDRESS, text, |text| {
                    _ = text.str(if listing.index.is_empty { "0x" } else { "" }).hex_zero(address, digits)
                });
                text.spaces((!listing.index.is_empty).into());
            }
            if !listing.index.is_empty {
                colours::painted(colours, colours::SYMBOL, text, |text| {
                    listing.write_name(region, address, name, &mut self.demangler, text)
                });
            }
            listing.write_file_offset(region, address, text);
        };
        if colours == Colours::None {
            self.cursor.instruction.write(text, spell);
        } else {
            colours::write(&self.cursor.instruction, colours, text, &mut spell);
        }
        target
    }

    fn data(&mut self, block: &Block, offset: usize, out: &mut Output<'_>) -> usize {
        let (options, unit) = (self.listing.options, self.listing.code.setup.alignment());
        let per_line = options.bytes_per_line.unwrap_or(DATA_BYTES_PER_LINE);
        let bytes = &self.region.data[offset..block.range.end.min(offset + per_line)];
        facts!(out, "bytes": *Text::new().hex_bytes(bytes));
        if options.shows_bytes {
            self.bytes(bytes, unit, out);
            out.spaces((per_line - bytes.len()).div_ceil(unit) * (2 * unit + 1) + 4);
        }
        out.as_mut_vec().extend(bytes.iter().map(|&byte| views::shown(byte)));
        out.repeat(b'\n', (!self.listing.file.request.wide).into());
        bytes.len()
    }

    #[inline]
    fn margin(&mut self, address: u64, text: &mut Text) {
        let (listing, region) = (self.listing, self.region);
        if !listing.options.prefixes_addresses || listing.options.hides_addresses {
            return self.address_column(address, text);
        }
        if listing.index.is_empty {
            listing.write_file_offset(
                region,
                address,
                text.str("0x").hex_zero(listing.file.wrap(address), listing.file.digits()),
            );
        } else {
            let name = listing.index.in_section(region.index, address).map_or(Name::Section, Name::Label);
            listing.write_address(region, address, name, listing.file.digits(), &mut self.demangler, text);
        }
        text.byte(b' ');
        self.jumps.iter().for_each(|jumps| jumps.draw(address, text));
    }

    #[inline]
    fn address_column(&self, address: u64, text: &mut Text) {
        if !self.listing.options.hides_addresses {
            text.hex_right(self.listing.file.wrap(address), self.region.address_width).byte(b':');
        }
        text.byte(b'\t');
        if let Some(jumps) = &self.jumps {
            jumps.draw(address, text);
        }
    }

    /// In groups of `unit`, each with a space after it. A group that is cut short is left blank.
    #[inline]
    fn bytes(&self, bytes: &[u8], unit: usize, text: &mut Text) {
        if unit == 1 && bytes.len() <= 8 {
            let mut row = [b' '; 24];
            for (cell, &byte) in row.as_chunks_mut::<3>().0.iter_mut().zip(bytes) {
                [cell[0], cell[1]] =
                    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
            }
            text.block(row, 3 * bytes.len());
            return;
        }
        let is_big = self.listing.code.setup.code_order == Endian::Big;
        let mut rest = bytes;
        while !rest.is_empty() {
            let group;
            (group, rest) = rest.split_at(unit.min(rest.len()));
            match *group {
                _ if group.len() < unit => &mut *text,
                [byte] => text.hex_byte(byte),
                [a, b] => text.hex_zero(
                    if is_big { u16::from_be_bytes([a, b]) } else { u16::from_le_bytes([a, b]) },
                    4,
                ),
                [a, b, c, d] => text.hex_zero(
                    if is_big { u32::from_be_bytes([a, b, c, d]) } else { u32::from_le_bytes([a, b, c, d]) },
                    8,
                ),
                _ => text.hex_bytes(group),
            }
            .byte(b' ');
        }
    }

    /// Passes the relocations before `end`, and tells whether it printed any.
    #[inline]
    fn relocations(&mut self, end: usize, out: &mut Output<'_>) -> bool {
        let (listing, region, request) = (self.listing, self.region, self.listing.file.request);
        let rest = &region.patches[self.next_patch..];
        let due = &rest[..rest
            .iter()
            .take_while(|patch| patch.offset.wrapping_sub(region.patch_origin) < end as u64)
            .count()];
        self.next_patch += due.len();
        let Some(patches) = listing
            .patches
            .as_ref()
            .filter(|_| !due.is_empty() && (request.relocations || request.dynamic_relocations))
        else {
            return false;
        };
        out.list("relocations", |out| {
            for patch in due {
                patches.state(patch, out);
                out.str(if request.wide { "\t" } else { "\t\t\t" });
                if !listing.options.hides_addresses {
                    out.hex(
                        listing
                            .file
                            .wrap(region.address(patch.offset.wrapping_sub(region.patch_origin) as usize)),
                    )
                    .str(": ");
                }
                patches.target(patch, 1, &mut self.demangler, out.str(patches.kind(patch)).byte(b'\t'));
                out.newline();
            }
        });
        true
    }
}
