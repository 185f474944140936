//! Templates, their parameters and packs. A parameter is looked up when it is printed, because a
//! back-reference can carry it into another function's signature.

use super::Printer;
use crate::node::{Declared, Id, List, Node};

/// An index into `frames`.
pub type Scope = Option<u32>;

#[derive(Clone, Copy)]
pub struct Frame {
    arguments: List,
    parent: Scope,
}

impl Printer<'_> {
    pub fn enter(&mut self, arguments: List) {
        self.scratch.frames.push(Frame { arguments, parent: self.scope });
        self.scope = Some(self.scratch.frames.len() as u32 - 1);
    }

    #[inline]
    pub fn in_scope<T>(&mut self, scope: Scope, print: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = print(self);
        self.scope = outer;
        result
    }

    /// The scope in which to read the target of a reference: a parameter keeps that of its first use.
    #[inline]
    pub fn home_of(&mut self, id: Id) -> Scope {
        if self.lambda_head.is_some() || !matches!(self.tree.node(id), Node::TemplateParameter(_)) {
            return self.scope;
        }
        let note = &mut self.scratch.notes[id as usize];
        let home = *note.home.get_or_insert(self.scope);
        if note.is_being_printed { self.scope } else { home }
    }

    fn frame(&mut self) -> Option<Frame> {
        self.context_uses += 1;
        Some(self.scratch.frames[self.scope? as usize])
    }

    fn argument_or_pack(&mut self, index: u32) -> Option<Id> {
        self.tree.list(self.frame()?.arguments).get(index as usize).copied()
    }

    pub fn argument(&mut self, index: u32) -> Option<Id> {
        let argument = self.argument_or_pack(index)?;
        match (self.tree.node(argument), self.pack_index) {
            (Node::Pack(items), Some(element)) => self.tree.list(items).get(element).copied(),
            _ => Some(argument),
        }
    }

    /// Calls `print` on what the parameter `id` stands for, in the scope where that was written.
    pub fn with_argument(
        &mut self,
        id: Id,
        index: u32,
        print: impl FnOnce(&mut Self, Id) -> Option<()>,
    ) -> Option<()> {
        if let Some(head) = self.lambda_head {
            return self.lambda_parameter(head, index);
        }
        let (argument, parent) = (self.argument(index)?, self.frame()?.parent);
        let outer = std::mem::replace(&mut self.scratch.notes[id as usize].is_being_printed, true);
        self.in_scope(parent, |printer| print(printer, argument))?;
        self.scratch.notes[id as usize].is_being_printed = outer;
        Some(())
    }

    pub fn template(&mut self, name: Id, arguments: List) -> Option<()> {
        let outer = self.own_arguments.replace(arguments);
        self.node(name)?;
        self.angle_brackets(arguments)?;
        self.own_arguments = outer;
        Some(())
    }

    #[inline]
    fn angle_brackets(&mut self, arguments: List) -> Option<()> {
        if self.last_byte() == b'<' {
            self.out.byte(b' ');
        }
        self.out.byte(b'<');
        self.list(arguments)?;
        if self.last_byte() == b'>' {
            self.out.byte(b' ');
        }
        self.text(">")
    }

    pub fn conversion(&mut self, target: Id) -> Option<()> {
        let outer = self.scope;
        if let Some(arguments) = self.own_arguments {
            self.enter(arguments);
        }
        self.around("operator ", target, "")?;
        self.scope = outer;
        Some(())
    }

    pub fn lambda(&mut self, head: List, parameters: List, number: u32) -> Option<()> {
        let outer = self.lambda_head.replace(head);
        self.out.str("{lambda");
        for (index, &declaration) in (0..).zip(self.tree.list(head)) {
            self.around(if index == 0 { "<" } else { ", " }, declaration, " ")?;
            self.lambda_parameter(head, index)?;
        }
        self.enclosed(if head.len() > 0 { ">(" } else { "(" }, parameters, ")#")?;
        self.lambda_head = outer;
        self.out.dec(number + 1);
        self.text("}")
    }

    pub fn declaration(&mut self, declared: Declared, is_pack: bool) -> Option<()> {
        match declared {
            Declared::Type => self.text("typename")?,
            Declared::Value(kind) => self.node(kind)?,
            Declared::Template(head) => self.enclosed("template<", head, "> class")?,
        }
        self.text(if is_pack { "..." } else { "" })
    }

    /// A lambda's parameters have no names in the symbol, so they get made-up ones.
    fn lambda_parameter(&mut self, head: List, index: u32) -> Option<()> {
        self.context_uses += 1;
        let (prefix, number) = match self.tree.list(head).get(index as usize).map(|&id| self.tree.node(id)) {
            Some(Node::Declaration(Declared::Type, _)) => ("$T", index),
            Some(Node::Declaration(Declared::Value(_), _)) => ("$N", index),
            Some(_) => ("$TT", index),
            None => ("auto:", index + 1),
        };
        self.out.str(prefix).dec(number);
        Some(())
    }

    pub fn expansion(&mut self, pattern: Id) -> Option<()> {
        self.context_uses += 1;
        let length = if self.lambda_head.is_some() { None } else { self.pack_length(pattern)? };
        let Some(length) = length else {
            self.operand(pattern)?;
            return self.text("...");
        };
        for element in 0..length as usize {
            self.pack_index = Some(element);
            self.around(if element > 0 { ", " } else { "" }, pattern, "")?;
        }
        Some(())
    }

    /// The length of the first pack that `id` mentions, if any. The outer `None` is a failure.
    pub fn pack_length(&mut self, id: Id) -> Option<Option<u32>> {
        let none = List::default();
        let (children, list) = match self.tree.node(id) {
            Node::TemplateParameter(index) => {
                self.scope?;
                return Some(match self.argument_or_pack(index).map(|argument| self.tree.node(argument)) {
                    Some(Node::Pack(items)) => Some(items.len()),
                    _ => None,
                });
            }
            Node::Conversion(a)
            | Node::Around(_, a)
            | Node::Modified(_, a)
            | Node::Prefix(_, a)
            | Node::Postfix(_, a)
            | Node::PackSize(a)
            | Node::Literal { kind: a, .. } => ([Some(a), None, None], none),
            Node::Qualified(a, b)
            | Node::Local(a, b)
            | Node::Joined(_, a, b)
            | Node::Encoding(a, b)
            | Node::VendorQualified(a, b)
            | Node::MemberPointer { class: a, member: b }
            | Node::Vector(a, b)
            | Node::Binary(_, a, b)
            | Node::Cast(a, b)
            | Node::Designated(a, b) => ([Some(a), Some(b), None], none),
            Node::Conditional(a, b, c) => ([Some(a), Some(b), Some(c)], none),
            Node::Array(a, b) => ([a, Some(b), None], none),
            Node::Fold(_, a, b) => ([a, b, None], none),
            Node::Template(a, list) | Node::QualifiedThis(a, list) => ([Some(a), None, None], list),
            Node::Function { result: a, parameters: list, .. } | Node::Braced(a, list) => {
                ([a, None, None], list)
            }
            Node::Enclosed(_, list) | Node::Pack(list) | Node::ArgumentCount(list) => ([None; 3], list),
            Node::New { placement, kind, initializer } => ([Some(kind), initializer, None], placement),
            _ => return Some(None),
        };
        for child in children.into_iter().flatten().chain(self.tree.list(list).iter().copied()) {
            if let Some(length) = self.nested(|printer| printer.pack_length(child))? {
                return Some(Some(length));
            }
        }
        Some(None)
    }
}
