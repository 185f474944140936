//! `--exact`: describe, build, and add an override wherever the result differs, until nothing does.
//!
//! So no rule of yaml2obj's is repeated here, and what is printed has been seen to give the file back.

use super::{
    Describer, archive,
    dwarf::Dwarf,
    names::Labels,
    plan::{Plan, SectionPlan},
};
use crate::{
    build::{self, Trial},
    schema::HEADER_OVERRIDES,
    syntax::Document,
};
use base::{Context, Output, Result, Source, Text};
use elf::*;

/// Each round adds overrides and takes none away, and real files need three.
const ROUND_LIMIT: usize = 8;

/// Prints a description from which yaml2obj builds `data` again, byte for byte.
pub fn describe_exactly(data: &[u8], out: &mut Output<'_>) -> Result<()> {
    let mut plain = Output::in_memory();
    let has_plain = super::describe(data, &mut plain).is_ok();
    let text = match Some(plain.into_text()).filter(|text| has_plain && builds(text, data)) {
        Some(text) => text,
        None if ar::is_archive(data) => {
            archive::describe_bytes(data, out);
            return Ok(());
        }
        None => {
            let mut elf = super::parse(data)?;
            let with_sections = refine(&elf);
            elf.sections.clear();
            with_sections
                .or_else(|| refine(&elf))
                .context("cannot be described exactly: its description would pass 4 GiB")?
        }
    };
    out.flush();
    *out.as_mut_vec() = text.into_bytes();
    Ok(())
}

/// Sizes in a broken file must not make a trial large.
fn size_limit(data: &[u8]) -> u64 {
    data.len() as u64 * 4 + (1 << 20)
}

fn builds(text: &Text, data: &[u8]) -> bool {
    let options = crate::Options { max_size: size_limit(data), ..Default::default() };
    crate::build(Source { name: "", text: text.as_bytes() }, &options).is_ok_and(|built| built.bytes == data)
}

fn refine(elf: &Elf<'_>) -> Option<Text> {
    let labels = Labels::exact(elf);
    let implied = [
        (".dynstr", labels.symbols[1].is_some()),
        (".strtab", true),
        (".shstrtab", labels.of_names_section.is_none() && !elf.sections.is_empty()),
    ];
    let is_missing = |&(name, is_implied): &(&str, bool)| {
        is_implied && !labels.sections.iter().any(|label| **label == *name.as_bytes())
    };
    let placeholders: Vec<_> = implied.into_iter().filter(is_missing).map(|(name, _)| name).collect();
    let mut plan = Plan::exact(elf, &placeholders)?;
    if placeholders.contains(&".shstrtab") {
        // LLVM cannot look up the index of a fill.
        plan.header_overrides.extend(HEADER_OVERRIDES.iter().position(|row| row.field == "shstrndx"));
    }
    for _ in 0..ROUND_LIMIT {
        let mut out = Output::in_memory();
        Describer { elf, labels: &labels, plan: &plan, dwarf: &Dwarf::default() }.document(&mut out);
        let text = out.into_text();
        let document = Document::parse(Source { name: "", text: text.as_bytes() }, 1).ok()?;
        let trial = build::trial(&document, size_limit(elf.data)).ok()?;
        if trial.bytes == elf.data {
            return builds(&text, elf.data).then_some(text);
        }
        let before = plan.clone();
        correct(&mut plan, elf, &labels, &trial)?;
        if plan == before {
            break;
        }
    }
    None
}

fn correct(plan: &mut Plan, elf: &Elf<'_>, labels: &Labels<'_>, trial: &Trial) -> Option<()> {
    // Once one section has the wrong size, the places of all later parts say nothing.
    let mut is_laid_out = true;
    for (index, (wanted, (built, range))) in elf.sections.iter().zip(&trial.sections).enumerate().skip(1) {
        let planned = &mut plan.sections[index];
        let (content, built_content) = (
            if planned.is_unplaced { &[] } else { elf.section_data(wanted).ok()? },
            &trial.bytes[range.clone()],
        );
        is_laid_out &= content.len() == built_content.len();
        if content != built_content {
            let table = labels
                .symbols
                .iter()
                .position(|symbols| symbols.as_ref().is_some_and(|symbols| symbols.index == index));
            let tables = [content, built_content].map(|data| Table::new(data, elf.encoding));
            if !table.is_some_and(|table| state_name_offsets(tables, &mut plan.name_offsets[table])) {
                planned.is_disguised |= planned.is_raw;
                planned.is_raw = true;
            }
        } else {
            planned.overrides_size |= wanted.size != built.size;
        }
        correct_header(planned, wanted, built);
    }
    if let (Some(wanted), Some((built, _))) = (elf.sections.first(), trial.sections.first()) {
        correct_header(&mut plan.sections[0], wanted, built);
    }
    if !is_laid_out {
        return Some(());
    }
    for ((planned, wanted), (built, _)) in plan.sections.iter_mut().zip(&elf.sections).zip(&trial.sections) {
        planned.overrides_offset |= wanted.offset != built.offset;
    }
    let built_segments = Table::<Segment>::new(&trial.bytes[Header::size(elf.encoding)..], elf.encoding);
    for ((planned, wanted), built) in plan.segments.iter_mut().zip(&elf.segments).zip(built_segments.iter()) {
        planned.states_align |= wanted.align != built.align;
        planned.states_file_size |= wanted.file_size != built.file_size;
        planned.states_memory_size |= wanted.memory_size != built.memory_size;
    }
    let places = HEADER_OVERRIDES.iter().map(|row| row.place(elf.encoding)).enumerate();
    plan.header_overrides.extend(
        places.filter(|(_, place)| elf.data[place.clone()] != trial.bytes[place.clone()]).map(|(row, _)| row),
    );
    Some(())
}

fn correct_header(planned: &mut SectionPlan, wanted: &Section, built: &Section) {
    planned.overrides_name |= wanted.name != built.name;
    planned.overrides_flags |= wanted.flags != built.flags;
    planned.states_address |= wanted.address != built.address;
    planned.states_link |= wanted.link != built.link;
    if wanted.info != built.info && std::mem::replace(&mut planned.states_info, true) {
        (planned.is_raw, planned.is_disguised) = (true, true);
    }
}

/// Marks the symbols whose names are elsewhere. Tells whether nothing else differs.
fn state_name_offsets([wanted, built]: [Table<'_, Symbol>; 2], states: &mut Vec<bool>) -> bool {
    states.resize(wanted.len(), false);
    let mut pairs = wanted.iter().zip(built.iter()).zip(states);
    wanted.data.len() == built.data.len()
        && wanted.get(0) == built.get(0)
        && pairs.all(|((wanted, built), states)| {
            *states |= wanted.name != built.name;
            wanted == Symbol { name: wanted.name, ..built }
        })
}
