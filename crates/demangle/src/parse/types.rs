//! Types and template arguments.

use super::Parser;
use crate::{
    node::{Id, List, Modifier, Node},
    vocabulary,
};

impl Parser<'_> {
    /// A `<type>`.
    pub fn kind(&mut self) -> Option<Id> {
        if let Some(builtin) = vocabulary::builtin(self.peek()) {
            self.at += 1;
            return Some(self.add(Node::Builtin(builtin)));
        }
        self.nested(Self::compound_type)
    }

    fn compound_type(&mut self) -> Option<Id> {
        let id = match self.peek() {
            b'r' | b'V' | b'K' | b'F' => self.qualified_type()?,
            b'D' if b"xoOw".contains(&self.ahead(1)) => self.qualified_type()?,
            b'D' => return self.extended_type(),
            b'P' => self.modified(Modifier::Pointer)?,
            b'R' => self.modified(Modifier::Reference)?,
            b'O' => self.modified(Modifier::RvalueReference)?,
            b'C' => self.modified(Modifier::Complex)?,
            b'G' => self.modified(Modifier::Imaginary)?,
            b'T' => self.parameter_type()?,
            b'A' => self.array()?,
            b'M' => {
                self.at += 1;
                let (class, member) = (self.kind()?, self.kind()?);
                self.add(Node::MemberPointer { class, member })
            }
            b'u' => {
                self.at += 1;
                let name = self.source_name()?;
                self.add(Node::Around(&["", ""], name))
            }
            b'U' => {
                self.at += 1;
                let qualifier = self.source_name().and_then(|name| self.maybe_instance_of(name))?;
                let inner = self.kind()?;
                self.add(Node::VendorQualified(inner, qualifier))
            }
            _ => return self.plain_name(true),
        };
        Some(self.substitutable(id))
    }

    fn modified(&mut self, modifier: Modifier) -> Option<Id> {
        self.at += 1;
        let inner = self.kind()?;
        Some(self.add(Node::Modified(modifier, inner)))
    }

    /// A run of qualifiers counts as one substitution, and before a function type it is part of that type.
    fn qualified_type(&mut self) -> Option<Id> {
        let start = self.at;
        let run = self.take_while(|byte| cv_qualifier(byte).is_some());
        if self.peek() == b'F' || self.peek() == b'D' && b"xoOw".contains(&self.ahead(1)) {
            self.at = start;
            return self.function_type();
        }
        let inner = self.kind()?;
        let modifiers = run.of(self.input).iter().rev().filter_map(|&byte| cv_qualifier(byte));
        Some(modifiers.fold(inner, |inner, modifier| self.add(Node::Modified(modifier, inner))))
    }

    /// Pushes them to `pending`, in the order of printing.
    pub fn function_qualifiers(&mut self) -> Option<()> {
        let mark = self.scratch.pending.len();
        loop {
            let node = match (cv_qualifier(self.peek()), self.peek()) {
                (Some(modifier), _) => {
                    self.at += 1;
                    Node::Word(modifier.word())
                }
                (_, b'D') if self.eat_all(b"Dx") => Node::Word(&" transaction_safe"),
                (_, b'D') if self.eat_all(b"Do") => Node::Word(&" noexcept"),
                (_, b'D') if self.eat_all(b"DO") => {
                    Node::Around(&[" noexcept(", ")"], self.expression().filter(|_| self.eat(b'E'))?)
                }
                (_, b'D') if self.eat_all(b"Dw") => {
                    Node::Enclosed(&[" throw(", ")"], self.parameters().filter(|_| self.eat(b'E'))?)
                }
                _ => break,
            };
            let id = self.add(node);
            self.scratch.pending.push(id);
        }
        self.scratch.pending[mark..].reverse();
        Some(())
    }

    pub fn reference_qualifier(&mut self) {
        if matches!(self.peek(), b'R' | b'O') {
            let word = if self.next() == b'R' { &" &" } else { &" &&" };
            let id = self.add(Node::Word(word));
            self.scratch.pending.push(id);
        }
    }

    fn function_type(&mut self) -> Option<Id> {
        let mark = self.scratch.pending.len();
        self.function_qualifiers()?;
        self.expect(b'F')?;
        self.eat(b'Y');
        let (result, parameters) = (Some(self.kind()?), self.parameters()?);
        self.reference_qualifier();
        self.expect(b'E')?;
        let qualifiers = self.finish_list(mark);
        Some(self.add(Node::Function { result, parameters, qualifiers, explicit_this: false }))
    }

    /// One or more types; a lone `void` is none.
    pub fn parameters(&mut self) -> Option<List> {
        let continues = |parser: &mut Self| match parser.peek() {
            0 | b'E' | b'.' | b'Q' => false,
            b'R' | b'O' => parser.ahead(1) != b'E',
            _ => true,
        };
        let is_void = self.peek() == b'v';
        match self.list_while(continues, Self::kind)? {
            list if list.len() == 0 => None,
            list if list.len() == 1 && is_void => Some(List::default()),
            list => Some(list),
        }
    }

    fn extended_type(&mut self) -> Option<Id> {
        self.at += 1;
        let (node, substitutes) = match self.next() {
            b'T' | b't' => {
                (Node::Around(&["decltype (", ")"], self.expression().filter(|_| self.eat(b'E'))?), true)
            }
            b'p' => (Node::Expansion(self.kind()?), true),
            b'v' => {
                let length = if self.eat(b'_') { self.expression()? } else { self.digits()? };
                self.expect(b'_')?;
                (Node::Vector(length, self.kind()?), true)
            }
            b'a' => (Node::Name(&"auto"), false),
            b'c' => (Node::Name(&"decltype(auto)"), false),
            b'F' => match (self.number()?, self.next()) {
                (16, b'b') => (Node::Builtin(&vocabulary::BFLOAT16), false),
                (bits, b'_') => (Node::Numbered(&["_Float", ""], bits), false),
                (bits, b'x') => (Node::Numbered(&["_Float", "x"], bits), false),
                _ => return None,
            },
            code => (Node::Builtin(vocabulary::extended_builtin(code)?), false),
        };
        let id = self.add(node);
        Some(if substitutes { self.substitutable(id) } else { id })
    }

    fn digits(&mut self) -> Option<Id> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        (digits.len() > 0).then(|| self.add(Node::Identifier(digits)))
    }

    fn array(&mut self) -> Option<Id> {
        self.at += 1;
        let length = match self.peek() {
            b'_' => None,
            b'0'..=b'9' => self.digits(),
            _ => Some(self.expression()?),
        };
        self.expect(b'_')?;
        let element = self.kind()?;
        Some(self.add(Node::Array(length, element)))
    }

    pub fn template_parameter(&mut self) -> Option<Id> {
        self.at += 1;
        self.ordinal().map(|index| self.add(Node::TemplateParameter(index)))
    }

    fn parameter_type(&mut self) -> Option<Id> {
        let parameter = self.template_parameter()?;
        if self.peek() != b'I' || self.in_conversion && !self.has_two_argument_lists() {
            return Some(parameter);
        }
        self.substitutable(parameter);
        self.instance_of(parameter)
    }

    /// In `operator T<int>`, the arguments are the operator's own, unless another list follows for it.
    fn has_two_argument_lists(&mut self) -> bool {
        if self.backtracking == 0 {
            return false;
        }
        let (at, substitutions, pending) =
            (self.at, self.scratch.substitutions.len(), self.scratch.pending.len());
        let found = self.template_arguments().is_some() && self.peek() == b'I';
        self.backtracking = self.backtracking.saturating_sub(self.at - at);
        self.at = at;
        self.scratch.substitutions.truncate(substitutions);
        self.scratch.pending.truncate(pending);
        found
    }

    pub fn maybe_instance_of(&mut self, name: Id) -> Option<Id> {
        if self.peek() == b'I' { self.instance_of(name) } else { Some(name) }
    }

    pub fn instance_of(&mut self, template: Id) -> Option<Id> {
        self.template_arguments().map(|arguments| self.add(Node::Template(template, arguments)))
    }

    fn template_arguments(&mut self) -> Option<List> {
        self.at += 1;
        self.arguments_until_end()
    }

    pub fn arguments_until_end(&mut self) -> Option<List> {
        let class_name = self.class_name;
        let arguments = self.list_until(b'E', Self::template_argument)?;
        self.class_name = class_name;
        Some(arguments)
    }

    pub fn template_argument(&mut self) -> Option<Id> {
        match self.peek() {
            b'X' => {
                self.at += 1;
                self.expression().filter(|_| self.eat(b'E'))
            }
            b'L' => self.nested(Self::literal),
            b'I' | b'J' => self.nested(Self::template_arguments).map(|items| self.add(Node::Pack(items))),
            _ => self.kind(),
        }
    }
}

fn cv_qualifier(code: u8) -> Option<Modifier> {
    match code {
        b'K' => Some(Modifier::Const),
        b'V' => Some(Modifier::Volatile),
        b'r' => Some(Modifier::Restrict),
        _ => None,
    }
}
