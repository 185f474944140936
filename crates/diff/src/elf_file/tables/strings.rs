//! String tables. The strings that other tables use have been compared there.

use super::Sections;
use crate::{Both, Class, Kind, Node, both, shown};
use elf::*;

/// The offsets that other tables have in the string table `index`.
fn used_offsets(elf: &Elf<'_>, index: usize) -> Vec<u64> {
    let mut offsets: Vec<u64> = Vec::new();
    if elf.section_names_index() as usize == index {
        offsets.extend(elf.sections.iter().map(|section| u64::from(section.name)));
    }
    for section in elf.sections.iter().filter(|section| section.link as usize == index) {
        let (data, encoding) = (elf.section_data(section).unwrap_or_default(), elf.encoding);
        match section.kind {
            SHT_SYMTAB | SHT_DYNSYM => offsets
                .extend(Table::<Symbol>::new(data, encoding).iter().map(|symbol| u64::from(symbol.name))),
            SHT_DYNAMIC => offsets.extend(
                Table::<Dyn>::new(data, encoding)
                    .iter()
                    .filter(super::dynamic::holds_string)
                    .map(|entry| entry.value),
            ),
            elf::SHT_GNU_verdef | elf::SHT_GNU_verneed => offsets.extend(
                super::dynamic::version_records(elf, section).into_iter().filter_map(|record| record.name),
            ),
            _ => {}
        }
    }
    offsets
}

/// The text that nothing refers to, sorted.
fn unused<'a>(sections: &Sections<'a>, side: usize) -> Vec<&'a [u8]> {
    let data = sections.data(side);
    let mut offsets = used_offsets(sections.files.elf(side), sections.indexes[side]);
    offsets.sort_unstable();
    let (mut offsets, mut start, mut unused) = (offsets.into_iter().peekable(), 0, Vec::new());
    for end in memchr::memchr_iter(0, data).chain([data.len()]) {
        while offsets.next_if(|&offset| offset < start as u64).is_some() {}
        let first_used = offsets.peek().map_or(end, |&offset| offset.min(end as u64) as usize);
        unused.extend((start < first_used).then(|| &data[start..first_used]));
        start = end + 1;
    }
    unused.sort_unstable();
    unused
}

pub(super) fn compare(sections: &Sections<'_>) -> Option<Node> {
    let [first, second] = both(|side| unused(sections, side));
    (first == second).then(|| sections.derived())
}

/// Compilers and linkers each add a string that names them.
pub(super) fn compare_tool_names(sections: &Sections<'_>) -> Option<Node> {
    let names: Both<Vec<&[u8]>> = [0, 1]
        .map(|side| sections.data(side).split(|&byte| byte == 0).filter(|name| !name.is_empty()).collect());
    let facts = sections.files.facts;
    let sorted = |side: usize| {
        let mut normal: Vec<_> = names[side].iter().map(|name| facts.normalise(side, name)).collect();
        normal.sort_by(|a, b| a.text.cmp(&b.text));
        normal.dedup_by(|a, b| a.text == b.text);
        normal
    };
    let normal = [sorted(0), sorted(1)];
    let mut node = sections.derived();
    if normal[0].iter().map(|name| &name.text).eq(normal[1].iter().map(|name| &name.text)) {
        normal[0]
            .iter()
            .zip(&normal[1])
            .for_each(|(a, b)| node.findings.extend(crate::facts::Facts::findings([a, b])));
        return Some(node);
    }
    let own = |side: usize| {
        names[side]
            .iter()
            .find(|name| !names[1 - side].contains(name))
            .map_or("nothing".into(), |name| shown(name))
    };
    let size = node.ledger[Class::Derived];
    node.ledger.transfer(Class::Derived, Class::Changed, size);
    node.findings.push(
        sections.finding(Kind::Toolchain, "tool version{s} or flags", size as usize).evidence(format!(
            "{} → {}",
            own(0),
            own(1)
        )),
    );
    let shown = Node::of_texts(
        format!("readelf --wide --string-dump={} {{}}", sections.name()),
        names.map(|names| names.iter().map(|name| shown(name) + "\n").collect::<String>()),
    );
    Some(Node { sources: shown.sources, body: shown.body, ..node })
}
