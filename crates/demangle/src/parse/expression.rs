//! Expressions and literals.

use super::Parser;
use crate::{
    node::{Id, Node},
    vocabulary::{self, Operator},
};

impl Parser<'_> {
    pub fn expression(&mut self) -> Option<Id> {
        self.nested(Self::any_expression)
    }

    fn any_expression(&mut self) -> Option<Id> {
        let code = [self.peek(), self.ahead(1)];
        match &code {
            [b'L', _] => return self.literal(),
            [b'T', _] => return self.template_parameter(),
            [b'0'..=b'9', _] | b"on" => return self.member_name(None),
            [b'u', _] => {
                self.at += 1;
                let (name, arguments) = (self.source_name()?, self.arguments_until_end()?);
                let arguments = self.add(Node::Pack(arguments));
                return Some(self.add(Node::Joined(&["(", ")"], name, arguments)));
            }
            [0, _] | [_, 0] => return None,
            _ => self.at += 2,
        }
        let node = match &code {
            b"sr" => return self.scoped_name(),
            b"sp" => Node::Expansion(self.expression()?),
            b"fp" if self.eat(b'T') => Node::FunctionParameter(0),
            b"fp" => Node::FunctionParameter(self.ordinal()? + 1),
            b"il" => Node::Braced(None, self.list_until(b'E', Self::expression)?),
            b"tl" => Node::Braced(Some(self.kind()?), self.list_until(b'E', Self::expression)?),
            b"cv" => {
                let outer = std::mem::replace(&mut self.in_conversion, false);
                let target = self.kind();
                self.in_conversion = outer;
                Node::Cast(target?, if self.eat(b'_') { self.expression_list()? } else { self.expression()? })
            }
            b"fl" => Node::Fold(self.operator()?, None, Some(self.expression()?)),
            b"fr" => Node::Fold(self.operator()?, Some(self.expression()?), None),
            b"fL" | b"fR" => Node::Fold(self.operator()?, Some(self.expression()?), Some(self.expression()?)),
            b"di" | b"dx" | b"dX" => Node::Designated(self.designator(code[1])?, self.expression()?),
            _ => self.operation(vocabulary::operator(code)?)?,
        };
        Some(self.add(node))
    }

    fn operator(&mut self) -> Option<&'static Operator> {
        vocabulary::operator([self.next(), self.next()])
    }

    fn operation(&mut self, operator: &'static Operator) -> Option<Node> {
        Some(match (operator.code, operator.operands) {
            (b"st", _) => Node::Prefix(operator, self.kind()?),
            (b"sZ", _) => Node::PackSize(self.expression()?),
            (b"sP", _) => Node::ArgumentCount(self.arguments_until_end()?),
            (b"pp" | b"mm", _) if !self.eat(b'_') => Node::Postfix(operator, self.expression()?),
            (b"dc" | b"sc" | b"cc" | b"rc", _) => Node::Binary(operator, self.kind()?, self.expression()?),
            (b"cl", _) => Node::Binary(operator, self.expression()?, self.expression_list()?),
            (b"dt" | b"pt", _) => {
                let object = self.expression()?;
                let is_scoped = matches!(&[self.peek(), self.ahead(1)], b"gs" | b"sr");
                Node::Binary(
                    operator,
                    object,
                    if is_scoped { self.expression()? } else { self.member_name(None)? },
                )
            }
            (b"nw" | b"na", _) => {
                let (placement, kind) = (self.list_until(b'_', Self::expression)?, self.kind()?);
                let initializer = match &[self.peek(), self.ahead(1)] {
                    _ if self.eat(b'E') => None,
                    _ if self.eat_all(b"pi") => Some(self.expression_list()?),
                    b"il" => Some(self.expression()?),
                    _ => return None,
                };
                Node::New { placement, kind, initializer }
            }
            (_, 0) => Node::Word(&operator.spelling),
            (_, 1) => Node::Prefix(operator, self.expression()?),
            (_, 2) => Node::Binary(operator, self.expression()?, self.expression()?),
            _ => Node::Conditional(self.expression()?, self.expression()?, self.expression()?),
        })
    }

    fn expression_list(&mut self) -> Option<Id> {
        self.list_until(b'E', Self::expression).map(|items| self.add(Node::Enclosed(&["", ""], items)))
    }

    fn designator(&mut self, code: u8) -> Option<Id> {
        let node = match code {
            b'i' => Node::Around(&[".", ""], self.unqualified_name(None, None)?),
            b'x' => Node::Around(&["[", "]"], self.expression()?),
            _ => {
                let (first, last) = (self.expression()?, self.expression()?);
                Node::Around(&["[", "]"], self.add(Node::Joined(&[" ... ", ""], first, last)))
            }
        };
        Some(self.add(node))
    }

    fn member_name(&mut self, scope: Option<Id>) -> Option<Id> {
        self.unqualified_name(scope, None).and_then(|name| self.maybe_instance_of(name))
    }

    fn scoped_name(&mut self) -> Option<Id> {
        let is_ambiguous = matches!(self.peek(), b'0'..=b'9' | b'a'..=b'z' | b'C' | b'U' | b'L');
        let scope = if is_ambiguous && !self.reads_old_scopes {
            self.met_ambiguous_scope = true;
            self.prefix(false).filter(|_| self.eat(b'E'))?
        } else {
            self.kind()?
        };
        self.member_name(Some(scope))
    }

    pub fn literal(&mut self) -> Option<Id> {
        self.at += 1;
        let id = if self.eat_all(b"_Z") || self.eat(b'Z') {
            self.encoding(false)?
        } else {
            let kind = self.kind()?;
            let negative = self.eat(b'n');
            match (self.take_while(|byte| byte != b'E'), self.tree.node(kind)) {
                (value, _) if value.len() > 0 => self.add(Node::Literal { kind, value, negative }),
                (_, Node::Builtin(builtin)) if builtin.name == vocabulary::NULLPTR => kind,
                _ => return None,
            }
        };
        self.eat(b'E').then_some(id)
    }
}
