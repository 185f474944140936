//! What a comparison finds: a tree of differences that no presenter shapes, and its causes.

use crate::{Both, Class, Kind, Ledger, Style, Unified, content::Leaf};
use base::Error;
use std::sync::Arc;

pub struct Report {
    pub root: Node,
    /// Empty only if nothing differs.
    pub causes: Vec<Cause>,
    pub ledger: Ledger,
    /// The time limit ended the comparison early.
    pub is_partial: bool,
    /// What could not be read.
    pub errors: Vec<Error>,
}

impl Report {
    pub fn differs(&self) -> bool {
        !self.causes.is_empty() || self.root.body.is_some() || !self.root.children.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    /// A [`Kind`]'s name; a stored report may hold kinds that this version does not know.
    pub kind: String,
    pub summary: String,
    pub remedy: Option<String>,
    pub evidence: Vec<String>,
    pub bytes: u64,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// From the outermost container to the file.
    pub path: Vec<Arc<str>>,
    /// The raw symbol, section or field.
    pub name: Option<String>,
}

/// Writes a unified diff when one is wanted.
pub type Body = Box<dyn Fn(&mut Unified) + Send + Sync>;

/// A stretch of an ELF file, and where it is on the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub offsets: Both<u64>,
    pub size: u64,
    pub class: Class,
}

#[derive(Default)]
pub struct Node {
    pub sources: Both<String>,
    pub comments: Vec<String>,
    pub body: Option<Body>,
    /// The body's lines begin with offsets, so line numbers would only distract.
    pub has_own_numbers: bool,
    pub children: Vec<Node>,
    /// The kinds of cause found here or below.
    pub kinds: Vec<Kind>,
    pub moves: Vec<Move>,
    /// The two files, if they are PNG pictures.
    pub pictures: Option<Both<formats::Blob>>,
    /// What this node adds to the path of a place, if it is a file.
    pub(crate) step: Option<Arc<str>>,
    pub(crate) findings: Vec<Finding>,
    /// The bytes that no child counts.
    pub(crate) ledger: Ledger,
    /// Files whose comparison waits for the end of the walk.
    pub(crate) leaf: Option<Box<Leaf>>,
}

impl Node {
    pub fn titled(title: impl Into<String>) -> Self {
        let title = title.into();
        Self { sources: [title.clone(), title], ..Self::default() }
    }

    pub fn with_body(mut self, body: impl Fn(&mut Unified) + Send + Sync + 'static) -> Self {
        self.body = Some(Box::new(body));
        self
    }

    /// A node that shows the difference of two short texts.
    pub(crate) fn of_texts(
        title: impl Into<String>,
        texts: Both<impl AsRef<[u8]> + Send + Sync + 'static>,
    ) -> Self {
        Self::titled(title).with_body(move |unified| unified.compare(texts.each_ref().map(AsRef::as_ref)))
    }

    /// The unified diff, or `None` if it is empty.
    pub fn render(&self, style: Style) -> Option<String> {
        let mut unified = Unified::new(style);
        self.body.as_ref()?(&mut unified);
        Some(unified.finish()).filter(|text| !text.is_empty())
    }

    /// Records a finding, and counts its bytes as changed or unexplained.
    pub(crate) fn charge(&mut self, finding: Finding) {
        self.ledger.add(
            if finding.kind == Kind::Unexplained { Class::Unexplained } else { Class::Changed },
            finding.bytes as usize,
        );
        self.findings.push(finding);
    }

    /// Makes `part` a child if it has something to show, and otherwise takes over what it has found.
    pub(crate) fn adopt(&mut self, part: Node) {
        if part.body.is_some() { self.children.push(part) } else { self.absorb(part) }
    }

    /// Takes over what `other` has found.
    pub(crate) fn absorb(&mut self, mut other: Node) {
        self.ledger += other.ledger;
        self.findings.append(&mut other.findings);
        self.comments.append(&mut other.comments);
        self.children.append(&mut other.children);
    }
}

/// One observation. Those of a kind add up to a [`Cause`].
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub kind: Kind,
    /// Follows the count in the summary; `{s}` is a plural ending, as in `function{s} changed`.
    pub phrase: &'static str,
    pub count: u64,
    pub bytes: u64,
    /// The member of the node that it is about.
    pub member: Option<Arc<str>>,
    pub name: Option<String>,
    pub evidence: Option<String>,
    /// The beginnings of the build IDs that this repeats. It is dropped if they turn out to be derived.
    pub build_ids: Option<Box<Both<String>>>,
}

impl Finding {
    pub fn new(kind: Kind, phrase: &'static str, bytes: usize) -> Self {
        Self {
            kind,
            phrase,
            count: 1,
            bytes: bytes as u64,
            member: None,
            name: None,
            evidence: None,
            build_ids: None,
        }
    }

    pub fn count(self, count: usize) -> Self {
        Self { count: count as u64, ..self }
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub fn evidence(self, evidence: impl Into<String>) -> Self {
        Self { evidence: Some(evidence.into()), ..self }
    }
}
