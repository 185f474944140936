//! Expressions. Precedence is not tracked: every operand but the simplest gets parentheses.

use super::Printer;
use crate::{
    node::{Id, Node, Span},
    vocabulary::{LiteralStyle, Operator},
};

impl Printer<'_> {
    pub fn operand(&mut self, id: Id) -> Option<()> {
        match self.tree.node(id) {
            Node::Identifier(_)
            | Node::Name(_)
            | Node::Qualified(..)
            | Node::Braced(..)
            | Node::FunctionParameter(_) => self.node(id),
            _ => self.around("(", id, ")"),
        }
    }

    fn then_operand(&mut self, text: &str, id: Id) -> Option<()> {
        self.out.str(text);
        self.operand(id)
    }

    pub fn expression(&mut self, node: Node) -> Option<()> {
        match node {
            Node::FunctionParameter(0) => self.text("this"),
            Node::FunctionParameter(number) => {
                self.out.str("{parm#").dec(number);
                self.text("}")
            }
            Node::Literal { kind, value, negative } => self.literal(kind, value, negative),
            Node::Prefix(operator, operand) => self.prefix(operator, operand),
            Node::Postfix(operator, operand) => {
                self.operand(operand).and_then(|()| self.text(operator.spelling))
            }
            Node::Binary(operator, left, right) => self.binary(operator, left, right),
            Node::Conditional(condition, chosen, other) => {
                self.operand(condition)?;
                self.then_operand("?", chosen)?;
                self.then_operand(" : ", other)
            }
            Node::Cast(target, operand) => self.around("(", target, ")").and_then(|()| self.operand(operand)),
            Node::Fold(operator, left, right) => self.fold(operator, left, right),
            Node::Braced(kind, items) => {
                kind.map_or(Some(()), |kind| self.node(kind))?;
                self.enclosed("{", items, "}")
            }
            Node::Designated(designator, value) => {
                self.node(designator)?;
                match self.tree.node(value) {
                    Node::Designated(..) => self.node(value),
                    _ => self.then_operand("=", value),
                }
            }
            Node::New { placement, kind, initializer } => {
                self.out.str("new ");
                if placement.len() > 0 {
                    self.enclosed("(", placement, ") ")?;
                }
                self.node(kind)?;
                initializer.map_or(Some(()), |initializer| self.operand(initializer))
            }
            Node::PackSize(pack) => {
                let length = self.pack_length(pack)?.unwrap_or(0);
                self.out.dec(length);
                Some(())
            }
            Node::ArgumentCount(arguments) => {
                let mut count = 0u64;
                for &argument in self.tree.list(arguments) {
                    count += match self.tree.node(argument) {
                        Node::Expansion(pattern) => self.pack_length(pattern)?.unwrap_or(0).into(),
                        _ => 1,
                    };
                }
                self.out.dec(count);
                Some(())
            }
            _ => None,
        }
    }

    fn prefix(&mut self, operator: &Operator, operand: Id) -> Option<()> {
        self.out.str(operator.spelling);
        match (operator.code, self.tree.node(operand)) {
            (b"gs", _) => self.node(operand),
            (b"st" | b"nx", _) => self.around("(", operand, ")"),
            // The address of a member function is written without its parameters.
            (b"ad", Node::Encoding(name, signature))
                if matches!(self.tree.node(name), Node::Qualified(..)) && !self.has_qualifiers(signature) =>
            {
                self.node(name)
            }
            _ => self.operand(operand),
        }
    }

    fn has_qualifiers(&self, signature: Id) -> bool {
        matches!(self.tree.node(signature), Node::Function { qualifiers, .. } if qualifiers.len() > 0)
    }

    fn binary(&mut self, operator: &Operator, left: Id, right: Id) -> Option<()> {
        match operator.code {
            b"dc" | b"sc" | b"cc" | b"rc" => {
                self.out.str(operator.spelling);
                self.around("<", left, ">")?;
                self.around("(", right, ")")
            }
            b"cl" => {
                match self.tree.node(left) {
                    Node::Encoding(name, signature) => match self.tree.node(signature) {
                        Node::Function { qualifiers, .. } if qualifiers.len() > 0 => {
                            self.around("(", name, "")?;
                            self.each(qualifiers)?;
                            self.text(")")?;
                        }
                        _ => self.operand(name)?,
                    },
                    _ => self.operand(left)?,
                }
                self.operand(right)
            }
            b"ix" => self.operand(left).and_then(|()| self.around("[", right, "]")),
            // A bare `>` would end a list of template arguments.
            b"gt" => {
                self.then_operand("(", left)?;
                self.then_operand(">", right)?;
                self.text(")")
            }
            _ => self.operand(left).and_then(|()| self.then_operand(operator.spelling, right)),
        }
    }

    fn fold(&mut self, operator: &Operator, left: Option<Id>, right: Option<Id>) -> Option<()> {
        let outer = self.pack_index.take();
        self.out.byte(b'(');
        if let Some(left) = left {
            self.operand(left)?;
            self.out.str(operator.spelling);
        }
        self.out.str("...");
        if let Some(right) = right {
            self.then_operand(operator.spelling, right)?;
        }
        self.pack_index = outer;
        self.text(")")
    }

    fn literal(&mut self, kind: Id, value: Span, negative: bool) -> Option<()> {
        let (value, sign) = (value.of(self.input), if negative { "-" } else { "" });
        let style = match self.tree.node(kind) {
            Node::Builtin(builtin) => builtin.literal,
            Node::Numbered(["_Float", _], _) => LiteralStyle::Float,
            _ => LiteralStyle::Cast,
        };
        match (style, value) {
            (LiteralStyle::Bool, b"0") if !negative => self.out.str("false"),
            (LiteralStyle::Bool, b"1") if !negative => self.out.str("true"),
            (LiteralStyle::Suffix(suffix), _) => self.out.str(sign).str(value).str(suffix),
            _ => {
                self.around("(", kind, ")")?;
                let (open, close) = if style == LiteralStyle::Float { ("[", "]") } else { ("", "") };
                self.out.str(sign).str(open).str(value).str(close)
            }
        };
        self.text("")
    }
}
