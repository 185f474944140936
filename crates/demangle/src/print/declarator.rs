//! Types. In `int (*)[3]` part of a type stands to the right of what is declared, so printing the left
//! part leaves a stack of [`Closer`]s for the right part.

use super::{Printer, Scope};
use crate::node::{Id, Modifier, Node};

#[derive(Clone, Copy)]
pub enum Closer {
    Parenthesis,
    Parameters(Id, Scope),
    Bound(Option<Id>, Scope),
}

impl Printer<'_> {
    pub fn whole_type(&mut self, id: Id) -> Option<()> {
        let mark = self.scratch.closers.len();
        self.left(id, 0)?;
        self.close(mark)
    }

    /// A function: its name stands inside its type.
    pub fn encoding(&mut self, name: Id, signature: Id) -> Option<()> {
        let (function, constraint) = match self.tree.node(signature) {
            Node::Joined(_, function, constraint) => (function, Some(constraint)),
            _ => (signature, None),
        };
        let (outer, mark) = (self.scope, self.scratch.closers.len());
        if let Node::Template(_, arguments) = self.tree.node(self.tree.entity(name)) {
            self.enter(arguments);
        }
        self.left(function, 0)?;
        self.in_scope(outer, |printer| printer.node(name))?;
        self.close(mark)?;
        if let Some(constraint) = constraint {
            self.around(" requires ", constraint, "")?;
        }
        self.scope = outer;
        Some(())
    }

    /// `outer_cv` holds the qualifiers that will follow anyway, so that none is printed twice.
    fn left(&mut self, id: Id, outer_cv: u8) -> Option<()> {
        let mark = self.scratch.closers.len();
        let inner_left = |printer: &mut Self, inner, cv| printer.nested(|printer| printer.left(inner, cv));
        match self.tree.node(id) {
            Node::TemplateParameter(index) => {
                self.with_argument(id, index, |printer, argument| inner_left(printer, argument, outer_cv))
            }
            Node::Modified(modifier, inner) if modifier.cv_bit() != 0 => {
                inner_left(self, inner, outer_cv | modifier.cv_bit())?;
                if outer_cv & modifier.cv_bit() != 0 {
                    return Some(());
                }
                // A qualifier of an array belongs to its elements.
                if !matches!(self.scratch.closers.last(), Some(Closer::Bound(..))) {
                    self.open(mark, true);
                }
                self.text(modifier.word())
            }
            Node::Modified(modifier @ (Modifier::Reference | Modifier::RvalueReference), inner) => {
                let scope = self.home_of(inner);
                let modifier = self.in_scope(scope, |printer| {
                    let (modifier, inner) = printer.collapse(modifier, inner)?;
                    inner_left(printer, inner, 0).and(Some(modifier))
                })?;
                self.open(mark, false);
                self.text(modifier.word())
            }
            Node::Modified(modifier, inner) => {
                inner_left(self, inner, 0)?;
                self.open(mark, modifier != Modifier::Pointer);
                self.text(modifier.word())
            }
            Node::VendorQualified(inner, qualifier) => {
                inner_left(self, inner, 0)?;
                self.open(mark, true);
                self.around(" ", qualifier, "")
            }
            Node::Vector(length, element) => {
                inner_left(self, element, 0)?;
                self.around(" __vector(", length, ")")
            }
            Node::MemberPointer { class, member } => {
                inner_left(self, member, 0)?;
                self.open(mark, true);
                self.around(if self.last_byte() == b'(' { "" } else { " " }, class, "::*")
            }
            Node::Function { result, .. } => {
                if let Some(result) = result {
                    inner_left(self, result, 0)?;
                    self.out.spaces((self.scratch.closers.len() == mark).into());
                }
                self.scratch.closers.push(Closer::Parameters(id, self.scope));
                Some(())
            }
            Node::Array(length, element) => {
                inner_left(self, element, outer_cv)?;
                self.scratch.closers.push(Closer::Bound(length, self.scope));
                Some(())
            }
            _ => self.node(id),
        }
    }

    /// A reference to a reference is one reference, and an rvalue one only if both are.
    fn collapse(&mut self, outer: Modifier, inner: Id) -> Option<(Modifier, Id)> {
        let referent = match self.tree.node(inner) {
            Node::TemplateParameter(index) if self.lambda_head.is_none() => self.argument(index)?,
            _ => inner,
        };
        Some(match self.tree.node(referent) {
            Node::Modified(Modifier::Reference, target) => (Modifier::Reference, target),
            Node::Modified(Modifier::RvalueReference, target) => (outer, target),
            _ => (outer, inner),
        })
    }

    /// Opens a parenthesis if the type printed since `mark` is a function or an array.
    #[inline]
    fn open(&mut self, mark: usize, wants_space: bool) {
        let has_space = match self.scratch.closers[mark..].last() {
            None | Some(Closer::Parenthesis) => return,
            Some(Closer::Bound(..)) => true,
            Some(Closer::Parameters(..)) => match self.last_byte() {
                b' ' => false,
                b'(' | b'*' => wants_space,
                _ => true,
            },
        };
        self.out.spaces(has_space.into()).byte(b'(');
        self.scratch.closers.push(Closer::Parenthesis);
    }

    #[inline]
    fn close(&mut self, mark: usize) -> Option<()> {
        let mut follows_bound = false;
        while self.scratch.closers.len() > mark {
            let closer = self.scratch.closers.pop()?;
            match closer {
                Closer::Parenthesis => self.text(")")?,
                Closer::Parameters(function, scope) => {
                    self.in_scope(scope, |printer| printer.parameters(function))?
                }
                Closer::Bound(length, scope) => {
                    self.out.str(if follows_bound { "[" } else { " [" });
                    if let Some(length) = length {
                        self.in_scope(scope, |printer| printer.node(length))?;
                    }
                    self.text("]")?;
                }
            }
            follows_bound = matches!(closer, Closer::Bound(..));
        }
        Some(())
    }

    fn parameters(&mut self, function: Id) -> Option<()> {
        let Node::Function { parameters, qualifiers, explicit_this, .. } = self.tree.node(function) else {
            return None;
        };
        self.enclosed(if explicit_this { "(this " } else { "(" }, parameters, ")")?;
        self.each(qualifiers)
    }
}
