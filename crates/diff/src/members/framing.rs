//! Accounts for the bytes of a container that are not its members' content.

use super::{
    Sides,
    fields::{container_fields, paired},
    member::Outcome,
    records,
};
use crate::{
    Both, Class, Kind, Node, content::binary, equal::ranges_are_equal, report::Finding, shown, wasm,
};
use base::Text;
use formats::{Blob, Field, Member, Role, Shown, calendar, wasm::Module};
use std::{borrow::Cow, ops::Range, sync::Arc};

/// Longer runs of bytes get a hex dump of their own.
const LONGEST_INLINE: usize = 32;
/// The characters of a value that a cause quotes.
const LONGEST_EVIDENCE: usize = 80;
const NOTE_LIMIT: usize = 8;

/// The fields that differ, as lines for each side.
#[derive(Default)]
pub(super) struct Framing {
    lines: Both<Text>,
    notes: Vec<String>,
    more_notes: usize,
}

impl Framing {
    pub fn note(&mut self, note: String) {
        if self.notes.len() < NOTE_LIMIT { self.notes.push(note) } else { self.more_notes += 1 }
    }

    pub fn append(&mut self, later: Self) {
        (0..2).for_each(|side| _ = self.lines[side].str(&later.lines[side]));
        later.notes.into_iter().for_each(|note| self.note(note));
        self.more_notes += later.more_notes;
    }

    pub fn node(&mut self, title: &str) -> Option<Node> {
        let Self { lines, mut notes, more_notes } = std::mem::take(self);
        notes.extend((more_notes > 0).then(|| format!("and {more_notes} more like these")));
        let has_lines = lines.iter().any(|lines| !lines.is_empty());
        let node = if has_lines {
            Node { has_own_numbers: true, ..Node::of_texts(title, lines) }
        } else {
            Node::titled(title)
        };
        (has_lines || !notes.is_empty()).then_some(Node { comments: notes, ..node })
    }
}

/// What a difference in a field of this role is evidence of.
fn cause(role: Role) -> (Kind, &'static str) {
    match role {
        Role::Time => (Kind::Timestamp, "time field{s}"),
        Role::Owner => (Kind::Ownership, "owner field{s}"),
        Role::Permissions => (Kind::Permissions, "mode field{s}"),
        Role::Compression => (Kind::Compression, "compression setting{s}"),
        Role::Padding => (Kind::Padding, "run{s} of padding"),
        Role::Toolchain => (Kind::Toolchain, "field{s} naming the writer"),
        Role::Host => (Kind::HostIdentity, "field{s} naming the machine"),
        Role::Signature => (Kind::Signature, "signature{s}"),
        _ => (Kind::Data, "field{s} changed"),
    }
}

fn lines(listings: &Both<Option<Shown>>, side: usize) -> Cow<'_, [u8]> {
    match (&listings[side], &listings[1 - side]) {
        (Some(Shown::Listing(lines)), _) => Cow::Borrowed(lines),
        (Some(Shown::Deferred(own)), Some(Shown::Deferred(other))) => {
            own.list(Some(other)).into_bytes().into()
        }
        (Some(Shown::Deferred(own)), _) => own.list(None).into_bytes().into(),
        _ => Cow::default(),
    }
}

fn ranges(pair: Both<Option<&Field<'_>>>) -> Both<Range<usize>> {
    pair.map(|field| field.map_or(0..0, |field| field.range.clone()))
}

struct Comparer<'a> {
    sides: &'a Sides<'a>,
    members: Option<Both<&'a Member>>,
    is_content_checked: bool,
    /// The findings from the members' listing, which fields may repeat.
    listed: Range<usize>,
}

pub(super) fn compare_member(
    sides: &Sides<'_>,
    members: Both<&Member>,
    fields: &Both<Vec<Field<'_>>>,
    is_content_checked: bool,
    first_finding: usize,
    outcome: &mut Outcome,
) {
    let listed = first_finding..outcome.node.findings.len();
    Comparer { sides, members: Some(members), is_content_checked, listed }.compare(fields, outcome);
}

pub(super) fn compare_container(sides: &Sides<'_>, outcome: &mut Outcome) {
    if !sides.is_one_format {
        let (kind, phrase) = if sides.is_stream() {
            (Kind::Compression, "stream{s} in another format")
        } else {
            (Kind::Data, "archive{s} in another format")
        };
        outcome.node.findings.push(Finding::new(kind, phrase, 0));
        outcome.framing.note("the two are in different formats".into());
    }
    let fields = [0, 1].map(|side| container_fields(sides, side));
    Comparer { sides, members: None, is_content_checked: false, listed: 0..0 }.compare(&fields, outcome);
    if let Some(modules) = modules(sides) {
        outcome.node.absorb(wasm::compare(modules));
    }
}

fn modules(sides: &Sides<'_>) -> Option<Both<Arc<Module>>> {
    Some([sides.container(0).module()?, sides.container(1).module()?]).filter(|_| !sides.is_strict)
}

impl Comparer<'_> {
    fn raw(&self, side: usize, field: &Field<'_>) -> &[u8] {
        &self.sides.container(side).bytes()[field.range.clone()]
    }

    fn is_equal(&self, pair: Both<Option<&Field<'_>>>, role: Role) -> bool {
        let [Some(a), Some(b)] = pair else { return false };
        let blobs = [0, 1].map(|side| self.sides.container(side).bytes());
        (a.shown == b.shown || role == Role::Derived)
            && ranges_are_equal(blobs, [a.range.clone(), b.range.clone()])
    }

    fn blobs(&self, pair: Both<Option<&Field<'_>>>) -> Both<Blob> {
        [0, 1].map(|side| self.sides.container(side).bytes().slice(ranges(pair)[side].clone()))
    }

    fn hex_dump(&self, pair: Both<Option<&Field<'_>>>) -> Node {
        binary::compare(self.blobs(pair), ranges(pair).map(|range| range.start as u64))
    }

    /// Bytes that members share may differ when a member does; otherwise they were packed differently.
    fn compare_packed(&self, pairs: &[Both<Option<&Field<'_>>>], outcome: &mut Outcome) {
        let is_listed = |finding: &Finding| {
            matches!(finding.kind, Kind::Added | Kind::Removed | Kind::Renamed | Kind::Data)
        };
        if !outcome.node.children.is_empty() || outcome.node.findings.iter().any(is_listed) {
            return;
        }
        let Some(pair) = pairs.iter().find(|&&pair| !self.is_equal(pair, Role::Packed)) else { return };
        let name = pair[0].or(pair[1]).map_or("", |field| &field.name);
        let size = pairs.iter().flatten().flatten().map(|field| field.range.len()).sum();
        outcome.framing.note(format!("{name}: the same files are packed differently"));
        outcome
            .node
            .findings
            .push(Finding::new(Kind::Compression, "archive{s} packed differently", size).named(name));
    }

    /// Bytes that facts describe are counted with a fact that differs. If none does, they are the difference.
    fn compare_encoded(
        &self,
        pairs: &[Both<Option<&Field<'_>>>],
        fact: Option<usize>,
        outcome: &mut Outcome,
    ) {
        let is_listed = |finding: &Finding| matches!(finding.kind, Kind::Added | Kind::Removed | Kind::Data);
        let listed = || outcome.node.findings.iter().position(is_listed).filter(|_| !self.sides.has_parts());
        let explanation = fact.or_else(listed).filter(|_| !self.sides.walk.options.unfolds);
        for &pair in pairs {
            let Some(explanation) = explanation else {
                self.record(
                    pair,
                    Role::Data,
                    pair.iter().flatten().map(|field| field.range.len()).sum(),
                    outcome,
                );
                continue;
            };
            let containers = [0, 1].map(|side| self.sides.container(side));
            let ledger = if containers.iter().any(|container| container.records().is_empty()) {
                self.hex_dump(pair).ledger
            } else {
                records::count(containers, ranges(pair))
            };
            outcome.node.findings[explanation].bytes += ledger[Class::Changed];
            outcome.node.ledger += ledger;
        }
    }

    fn compare(&self, fields: &Both<Vec<Field<'_>>>, outcome: &mut Outcome) {
        let (mut packed, mut encoded, mut fact) = (Vec::new(), Vec::new(), None);
        for pair in paired(fields) {
            let size = pair.iter().flatten().map(|field| field.range.len()).sum();
            let role = self.role(pair);
            if role == Role::Packed || role == Role::Stored && self.members.is_none() {
                outcome.node.ledger.expand(size, 0);
            }
            match pair {
                _ if role == Role::Stored && self.members.is_none() && self.sides.is_strict => {
                    packed.push(pair)
                }
                _ if role == Role::Stored || role == Role::Program => {}
                _ if role == Role::Packed => packed.push(pair),
                // These are only counted, which reads them once and finds them equal if they are.
                [Some(a), Some(b)]
                    if role == Role::Encoded
                        && fact.is_some()
                        && !self.sides.walk.options.unfolds
                        && a.range.start == b.range.start =>
                {
                    encoded.push(pair)
                }
                [Some(a), Some(b)] if self.is_equal(pair, role) => {
                    outcome.node.ledger.add(Class::equal(a.range.start == b.range.start), size);
                }
                _ if role == Role::Derived => outcome.node.ledger.add(Class::Derived, size),
                _ if matches!(role, Role::Time | Role::Owner | Role::Permissions)
                    && !self.sides.with_metadata =>
                {
                    outcome.node.ledger.add(Class::Excluded, size)
                }
                // Fields of different formats cannot be compared, and the formats have been reported.
                _ if !self.sides.is_one_format && (role != Role::Data || !self.sides.is_stream())
                    || self.sides.spot.absent.is_some() =>
                {
                    outcome.node.ledger.add(Class::Changed, size);
                }
                _ if role == Role::Encoded => encoded.push(pair),
                _ => {
                    let index = outcome.node.findings.len();
                    self.record(pair, role, size, outcome);
                    fact = fact.or((role == Role::Data && size == 0).then_some(index));
                }
            }
        }
        if !packed.is_empty() {
            self.compare_packed(&packed, outcome);
        }
        if !encoded.is_empty() {
            self.compare_encoded(&encoded, fact, outcome);
        }
    }

    fn role(&self, pair: Both<Option<&Field<'_>>>) -> Role {
        let own = |side: usize, field: &Field<'_>| match field.role {
            Role::Claimed if self.sides.is_strict || self.is_equal(pair, Role::Data) => Role::Data,
            Role::Claimed => Role::derived_if(self.sides.container(side).holds(field)),
            Role::OfContent if self.is_content_checked && !self.sides.is_strict => Role::Derived,
            Role::OfContent => Role::Data,
            Role::Derived if self.sides.is_strict => Role::Data,
            Role::Program if modules(self.sides).is_none() => Role::Data,
            role => role,
        };
        match [0, 1].map(|side| pair[side].map(|field| own(side, field))) {
            [Some(Role::Derived), Some(Role::Padding)] | [Some(Role::Padding), Some(Role::Derived)] => {
                Role::Padding
            }
            [Some(a), Some(b)] if a != b => Role::Data,
            [a, b] => a.or(b).unwrap_or(Role::Data),
        }
    }

    fn record(&self, pair: Both<Option<&Field<'_>>>, role: Role, size: usize, outcome: &mut Outcome) {
        let Some(name) = pair[0].or(pair[1]).map(|field| &field.name) else { return };
        let (kind, phrase) = cause(role);
        let differs = |part: fn(&Member) -> &[u8]| {
            self.members.is_some_and(|members| part(members[0]) != part(members[1]))
        };
        let repeated_kind = match role {
            Role::Name if differs(|member| &member.name) => Some(Kind::Renamed),
            Role::Target if differs(|member| &member.target) => Some(kind),
            Role::Time | Role::Owner | Role::Permissions => Some(kind),
            _ => None,
        };
        let repeated = outcome.node.findings[self.listed.clone()]
            .iter_mut()
            .find(|finding| Some(finding.kind) == repeated_kind);
        if repeated.is_some() || repeated_kind == Some(Kind::Renamed) {
            repeated.into_iter().for_each(|finding| finding.bytes += size as u64);
            return outcome.node.ledger.add(Class::Changed, size);
        }

        let title = match self.members.filter(|_| !self.sides.is_stream()) {
            Some(members) => format!("{}: {name}", shown(&members[0].name)),
            None => name.to_string(),
        };
        let finding = Finding::new(kind, phrase, size).named(name.to_string());
        let ranges = ranges(pair);
        let is_plain = pair.iter().flatten().all(|field| field.shown == Shown::Bytes)
            || matches!(pair, [Some(a), Some(b)] if a.shown == b.shown && a.shown != Shown::Text);
        if is_plain && ranges.iter().any(|range| range.len() > LONGEST_INLINE) {
            let mut node = self.hex_dump(pair);
            outcome.node.findings.push(Finding { bytes: node.ledger[Class::Changed], ..finding });
            (node.sources, node.kinds) = ([title.clone(), title], vec![kind]);
            return outcome.node.children.push(node);
        }
        if pair.iter().flatten().any(|field| matches!(field.shown, Shown::Listing(_) | Shown::Deferred(_))) {
            let listings = pair.map(|field| field.map(|field| field.shown.clone()));
            let node = Node { kinds: vec![kind], has_own_numbers: true, ..Node::titled(title) };
            outcome.node.children.push(
                node.with_body(move |unified| unified.compare([&lines(&listings, 0), &lines(&listings, 1)])),
            );
            return outcome.node.charge(finding);
        }
        let values = [0, 1].map(|side| pair[side].map(|field| self.value(side, field, is_plain)));
        if values.iter().flatten().any(|value| value.contains('\n')) {
            outcome.node.children.push(Node {
                kinds: vec![kind],
                ..Node::of_texts(title, values.map(Option::unwrap_or_default))
            });
            return outcome.node.charge(finding);
        }
        for (side, value) in values.iter().enumerate() {
            match value {
                Some(value) if ranges[side].is_empty() => {
                    writeln!(outcome.framing.lines[side], "{title}: {value}")
                }
                Some(value) => {
                    writeln!(outcome.framing.lines[side], "{title} at {:#x}: {value}", ranges[side].start)
                }
                None => {}
            }
        }
        let [first, second] = values.map(|value| match value {
            Some(value) if value.len() > LONGEST_EVIDENCE => {
                format!("{}…", &value[..value.floor_char_boundary(LONGEST_EVIDENCE)])
            }
            value => value.unwrap_or_else(|| "none".into()),
        });
        outcome.node.charge(finding.evidence(format!("{title}: {first} → {second}")));
    }

    fn value(&self, side: usize, field: &Field<'_>, is_plain: bool) -> String {
        let raw = self.raw(side, field);
        match &field.shown {
            Shown::Text => format!("\"{}\"", shown(raw)),
            Shown::Number(number) if !is_plain => number.to_string(),
            Shown::Hex(number) if !is_plain => format!("{number:#x}"),
            Shown::Time(seconds) if !is_plain => calendar::show(*seconds),
            Shown::Described(text) if !is_plain => Text::new().printable(&**text).to_string(),
            _ => Text::new().hex_bytes(raw).to_string(),
        }
    }
}
