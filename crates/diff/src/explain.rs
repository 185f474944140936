//! Adds up the tree's findings into causes, and its ledgers into one.

use crate::{Both, Cause, Class, Kind, Ledger, Node, Options, Place, report::Finding};
use std::{collections::BTreeMap, sync::Arc};

/// How many different pieces of evidence a cause keeps.
const EVIDENCE_LIMIT: usize = 4;

#[derive(Default)]
struct Tally {
    counts: Vec<(&'static str, u64)>,
    evidence: Vec<String>,
    bytes: u64,
    places: Vec<Place>,
}

struct Explainer<'a> {
    options: &'a Options,
    derived_build_ids: &'a [Both<String>],
    tallies: BTreeMap<Kind, Tally>,
    ledger: Ledger,
    path: Vec<Arc<str>>,
}

/// Also removes the nodes that have nothing to show.
pub(crate) fn explain(
    root: &mut Node,
    options: &Options,
    derived_build_ids: &[Both<String>],
) -> (Vec<Cause>, Ledger) {
    let mut explainer = Explainer {
        options,
        derived_build_ids,
        tallies: BTreeMap::new(),
        ledger: Ledger::default(),
        path: Vec::new(),
    };
    explainer.visit(root);
    let ledger = explainer.ledger;
    if explainer.tallies.is_empty() {
        if ledger[Class::Excluded] == 0 && ledger[Class::Same] != ledger.total() {
            // Whatever rules were applied, different inputs must never pass as equal.
            explainer.record(Finding::new(Kind::Unexplained, "difference{s} with no cause", 0));
        } else {
            (root.body, root.children) = (None, Vec::new());
        }
    }
    (explainer.tallies.into_iter().map(|(kind, tally)| tally.into_cause(kind)).collect(), ledger)
}

impl Explainer<'_> {
    fn visit(&mut self, node: &mut Node) {
        let depth = self.path.len();
        self.path.extend(node.step.clone());
        let had_findings = !node.findings.is_empty();
        for finding in std::mem::take(&mut node.findings) {
            if self.repeats_derived_build_id(&finding) {
                node.ledger.transfer(Class::Changed, Class::Derived, finding.bytes);
                continue;
            }
            if !node.kinds.contains(&finding.kind) {
                node.kinds.push(finding.kind);
            }
            self.record(finding);
        }
        self.ledger += node.ledger;
        if had_findings && node.kinds.is_empty() && node.step.is_none() {
            // All that it would show has turned out to be derived.
            node.body = node.body.take().filter(|_| self.options.unfolds);
        }
        let inherited = node.kinds.clone();
        node.children.retain_mut(|child| {
            self.visit(child);
            if child.kinds.is_empty() && child.step.is_none() && child.body.is_some() {
                child.kinds.clone_from(&inherited);
            }
            node.kinds.extend(&child.kinds);
            let is_empty = child.body.is_none() && child.comments.is_empty() && child.children.is_empty();
            !(is_empty || child.step.is_none() && self.options.excludes_title(&child.sources[0]))
        });
        node.kinds.sort_unstable();
        node.kinds.dedup();
        self.path.truncate(depth);
    }

    fn repeats_derived_build_id(&self, finding: &Finding) -> bool {
        finding.build_ids.as_deref().is_some_and(|repeated| {
            self.derived_build_ids
                .iter()
                .any(|ids| ids[0].starts_with(&repeated[0]) && ids[1].starts_with(&repeated[1]))
        })
    }

    fn record(&mut self, finding: Finding) {
        let tally = self.tallies.entry(finding.kind).or_default();
        match tally.counts.iter_mut().find(|(phrase, _)| *phrase == finding.phrase) {
            Some((_, count)) => *count += finding.count,
            None => tally.counts.push((finding.phrase, finding.count)),
        }
        tally.bytes = tally.bytes.saturating_add(finding.bytes);
        let is_new =
            |evidence: &String| tally.evidence.len() < EVIDENCE_LIMIT && !tally.evidence.contains(evidence);
        if let Some(evidence) = finding.evidence.filter(is_new) {
            tally.evidence.push(evidence);
        }
        // A finding that only adds bytes to another has no place of its own.
        if finding.count == 0 && finding.name.is_none() {
            return;
        }
        let place =
            Place { path: self.path.iter().cloned().chain(finding.member).collect(), name: finding.name };
        if tally.places.last() != Some(&place) {
            tally.places.push(place);
        }
    }
}

impl Tally {
    fn into_cause(self, kind: Kind) -> Cause {
        let phrases: Vec<_> = self
            .counts
            .iter()
            .filter(|&&(_, count)| count > 0)
            .map(|&(phrase, count)| counted(count, phrase))
            .collect();
        Cause {
            kind: kind.name().into(),
            summary: if phrases.is_empty() { counted(self.bytes, "byte{s}") } else { phrases.join(", ") },
            remedy: kind.remedy().map(String::from),
            evidence: self.evidence,
            bytes: self.bytes,
            places: self.places,
        }
    }
}

/// A count and its phrase, with `{s}` and `{ies}` resolved: `2 entries moved`.
pub(crate) fn counted(count: u64, phrase: &str) -> String {
    let (plain, after_consonant) = if count == 1 { ("", "y") } else { ("s", "ies") };
    format!("{count} {}", phrase.replace("{s}", plain).replace("{ies}", after_consonant))
}
