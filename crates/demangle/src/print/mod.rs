//! Prints a tree as C++ text.

mod declarator;
mod expression;
mod templates;

use crate::{
    DEPTH_LIMIT, OUTPUT_LIMIT,
    node::{Id, List, Node, Span, Tree},
};
use base::Text;
use declarator::Closer;
use templates::{Frame, Scope};

#[derive(Default)]
pub struct Scratch {
    frames: Vec<Frame>,
    closers: Vec<Closer>,
    notes: Vec<Note>,
}

/// What is known of a node from having printed it.
#[derive(Clone, Copy, Default)]
struct Note {
    /// Where its text is, if that did not depend on the place of use.
    text: Span,
    /// For a template parameter under a reference: the scope of its first use.
    home: Option<Scope>,
    is_being_printed: bool,
}

struct Printer<'a> {
    input: &'a [u8],
    tree: &'a Tree,
    scratch: &'a mut Scratch,
    out: &'a mut Text,
    start: usize,
    depth: u32,
    /// Bounds the time of names that branch widely and print nothing.
    steps: usize,
    scope: Scope,
    /// The arguments of the template whose name is being printed, which a conversion operator may use.
    own_arguments: Option<List>,
    /// The element of each pack that an expansion has reached, or `None` for whole packs.
    pack_index: Option<usize>,
    /// Inside a lambda's signature: its template head.
    lambda_head: Option<List>,
    /// Counts what makes text depend on its place.
    context_uses: usize,
    /// Where the comma before an empty pack was taken back. GNU puts no space before a `>` there.
    withdrawn_comma: usize,
}

pub fn print(input: &[u8], tree: &Tree, root: Id, scratch: &mut Scratch, out: &mut Text) -> Option<()> {
    scratch.frames.clear();
    scratch.closers.clear();
    scratch.notes.clear();
    scratch.notes.resize(tree.nodes.len(), Note::default());
    let mut printer = Printer {
        input,
        tree,
        scratch,
        start: out.len(),
        out,
        depth: 0,
        steps: 0,
        scope: None,
        own_arguments: None,
        pack_index: Some(0),
        lambda_head: None,
        context_uses: 0,
        withdrawn_comma: usize::MAX,
    };
    printer.node(root)
}

impl Printer<'_> {
    #[inline]
    fn node(&mut self, id: Id) -> Option<()> {
        match self.tree.node(id) {
            Node::Identifier(span) => self.text(span.of(self.input)),
            Node::Name(word) | Node::Word(word) => self.text(word),
            Node::Builtin(builtin) => self.text(builtin.name),
            _ => self.nested(|printer| printer.compound(id)),
        }
    }

    #[inline]
    fn text(&mut self, text: impl AsRef<[u8]>) -> Option<()> {
        self.out.str(text);
        (self.out.len() - self.start <= OUTPUT_LIMIT).then_some(())
    }

    #[inline]
    fn nested<T>(&mut self, print: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.steps += 1;
        if self.depth >= DEPTH_LIMIT || self.steps > OUTPUT_LIMIT {
            return None;
        }
        self.depth += 1;
        let result = print(self);
        self.depth -= 1;
        result
    }

    fn last_byte(&self) -> u8 {
        if self.withdrawn_comma == self.out.len() {
            return b' ';
        }
        self.out.as_bytes()[self.start..].last().copied().unwrap_or(0)
    }

    fn compound(&mut self, id: Id) -> Option<()> {
        match self.tree.node(id) {
            Node::Qualified(scope, name) | Node::Local(scope, name) => self.reusing_text(id, |printer| {
                printer.node(scope)?;
                printer.out.str("::");
                printer.node(name)
            }),
            Node::Template(name, arguments) => {
                self.reusing_text(id, |printer| printer.template(name, arguments))
            }
            Node::Operator(operator) => {
                let is_word = operator.spelling.as_bytes()[0].is_ascii_lowercase();
                self.out.str("operator").spaces(is_word.into());
                self.text(operator.spelling.trim_end())
            }
            Node::Conversion(target) => self.conversion(target),
            Node::Constructor(class) => self.node(class),
            Node::Destructor(class) => self.around("~", class, ""),
            Node::Around([before, after], inner) => self.around(before, inner, after),
            Node::Joined([between, after], left, right) => {
                self.node(left)?;
                self.around(between, right, after)
            }
            Node::Enclosed([before, after], items) => self.enclosed(before, items, after),
            Node::Numbered([before, after], number) => {
                self.out.str(before).dec(number);
                self.text(after)
            }
            Node::Module(parent, name, is_partition) => {
                parent.map_or(Some(()), |parent| self.node(parent))?;
                self.around(if is_partition { ":" } else { parent.map_or("", |_| ".") }, name, "")
            }
            Node::Lambda { head, parameters, number } => self.lambda(head, parameters, number),
            Node::Declaration(declared, is_pack) => self.declaration(declared, is_pack),
            Node::Encoding(name, signature) => self.encoding(name, signature),
            Node::QualifiedThis(name, qualifiers) => self.node(name).and_then(|()| self.each(qualifiers)),
            Node::Pack(items) => self.list(items),
            Node::Expansion(pattern) => self.expansion(pattern),
            Node::Modified(..)
            | Node::VendorQualified(..)
            | Node::MemberPointer { .. }
            | Node::Function { .. }
            | Node::Array(..)
            | Node::Vector(..)
            | Node::TemplateParameter(_) => self.whole_type(id),
            expression => self.expression(expression),
        }
    }

    /// Back-references repeat long names many times over, and a copy is cheaper than another walk.
    #[inline]
    fn reusing_text(&mut self, id: Id, print: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let known = self.scratch.notes[id as usize].text;
        if known.len() > 0 {
            self.out
                .as_mut_vec()
                .extend_from_within(self.start + known.start as usize..self.start + known.end as usize);
            return self.text("");
        }
        let (start, uses) = ((self.out.len() - self.start) as u32, self.context_uses);
        print(self)?;
        if uses == self.context_uses {
            self.scratch.notes[id as usize].text = Span { start, end: (self.out.len() - self.start) as u32 };
        }
        Some(())
    }

    fn around(&mut self, before: &str, inner: Id, after: &str) -> Option<()> {
        self.out.str(before);
        self.node(inner)?;
        self.text(after)
    }

    #[inline]
    fn enclosed(&mut self, before: &str, items: List, after: &str) -> Option<()> {
        self.out.str(before);
        self.list(items)?;
        self.text(after)
    }

    fn each(&mut self, items: List) -> Option<()> {
        self.tree.list(items).iter().try_for_each(|&item| self.node(item))
    }

    /// Items with commas. Only at the end do empty packs take their commas with them.
    fn list(&mut self, items: List) -> Option<()> {
        let mut end = self.out.len();
        for (index, &item) in self.tree.list(items).iter().enumerate() {
            if index > 0 {
                self.out.str(", ");
            }
            let before = self.out.len();
            self.node(item)?;
            if self.out.len() > before {
                end = self.out.len();
            }
        }
        if end < self.out.len() {
            self.out.truncate(end);
            self.withdrawn_comma = end;
        }
        Some(())
    }
}
