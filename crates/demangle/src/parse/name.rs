//! Encodings and names.

use super::Parser;
use crate::{
    node::{Declared, Id, List, Node, Span},
    vocabulary,
};

/// A name, and what it says about the `this` of a member function.
#[derive(Clone, Copy)]
pub struct Name {
    pub id: Id,
    pub qualifiers: List,
    pub explicit_this: bool,
}

impl From<Id> for Name {
    fn from(id: Id) -> Self {
        Self { id, qualifiers: List::default(), explicit_this: false }
    }
}

impl Parser<'_> {
    pub fn encoding(&mut self, is_outermost: bool) -> Option<Id> {
        if matches!(self.peek(), b'G' | b'T') {
            return self.nested(Self::special_name);
        }
        let name = self.name(false)?;
        if is_outermost && !self.options.parameters {
            return Some(name.id);
        }
        if matches!(self.peek(), 0 | b'E') {
            return Some(self.with_qualifiers(name));
        }
        let mut result = None;
        if self.eat(b'J') || self.has_result_type(name.id) {
            let is_shown = is_outermost || !matches!(self.tree.node(name.id), Node::Local(..));
            result = Some(self.kind()?).filter(|_| is_shown);
        }
        let parameters = self.parameters()?;
        let Name { id, qualifiers, explicit_this } = name;
        let function = self.add(Node::Function { result, parameters, qualifiers, explicit_this });
        let encoding = self.add(Node::Encoding(id, function));
        if !self.eat(b'Q') {
            return Some(encoding);
        }
        let constraint = self.expression()?;
        let constrained = self.add(Node::Joined(&[" requires ", ""], function, constraint));
        Some(self.add(Node::Encoding(id, constrained)))
    }

    pub fn with_qualifiers(&mut self, name: Name) -> Id {
        if name.qualifiers.len() == 0 {
            name.id
        } else {
            self.add(Node::QualifiedThis(name.id, name.qualifiers))
        }
    }

    /// Only templates encode one, and then not constructors, destructors or conversions.
    fn has_result_type(&self, name: Id) -> bool {
        let Node::Template(mut name, _) = self.tree.node(self.tree.entity(name)) else { return false };
        while let Node::Qualified(_, last) | Node::Local(_, last) = self.tree.node(name) {
            name = last;
        }
        !matches!(self.tree.node(name), Node::Constructor(_) | Node::Destructor(_) | Node::Conversion(_))
    }

    fn special_name(&mut self) -> Option<Id> {
        let (words, subject): (&[&str; 2], Id) = match &[self.next(), self.next()] {
            b"TV" => (&["vtable for ", ""], self.kind()?),
            b"TT" => (&["VTT for ", ""], self.kind()?),
            b"TI" => (&["typeinfo for ", ""], self.kind()?),
            b"TS" => (&["typeinfo name for ", ""], self.kind()?),
            b"TF" => (&["typeinfo fn for ", ""], self.kind()?),
            b"TH" => (&["TLS init function for ", ""], self.plain_name(false)?),
            b"TW" => (&["TLS wrapper function for ", ""], self.plain_name(false)?),
            b"TA" => (&["template parameter object for ", ""], self.template_argument()?),
            b"GV" => (&["guard variable for ", ""], self.plain_name(false)?),
            b"GA" => (&["hidden alias for ", ""], self.encoding(false)?),
            b"GI" => (&["initializer for module ", ""], self.module(None)??),
            b"GT" if self.eat(b'n') => (&["non-transaction clone for ", ""], self.encoding(false)?),
            b"GT" if self.eat(b't') => (&["transaction clone for ", ""], self.encoding(false)?),
            b"Th" => (&["non-virtual thunk to ", ""], self.thunk(1)?),
            b"Tv" => (&["virtual thunk to ", ""], self.thunk(1)?),
            b"Tc" => (&["covariant return thunk to ", ""], self.thunk(2)?),
            b"TC" => {
                let derived = self.kind()?;
                self.offset()?;
                let base = self.kind()?;
                (&["construction vtable for ", ""], self.add(Node::Joined(&["-in-", ""], base, derived)))
            }
            b"GR" => {
                let (name, number) = (self.plain_name(false)?, self.number()?);
                let title = self.add(Node::Numbered(&["reference temporary #", ""], number));
                return Some(self.add(Node::Joined(&[" for ", ""], title, name)));
            }
            _ => return None,
        };
        Some(self.add(Node::Around(words, subject)))
    }

    fn thunk(&mut self, adjustments: usize) -> Option<Id> {
        // With one adjustment, its letter is the second of the code just read.
        self.at -= usize::from(adjustments == 1);
        for _ in 0..adjustments {
            match self.next() {
                b'h' => self.offset()?,
                b'v' => self.offset().and_then(|()| self.offset())?,
                _ => return None,
            }
        }
        self.encoding(false)
    }

    fn offset(&mut self) -> Option<()> {
        self.eat(b'n');
        self.number()?;
        self.expect(b'_')
    }

    pub fn plain_name(&mut self, is_type: bool) -> Option<Id> {
        self.name(is_type).map(|name| self.with_qualifiers(name))
    }

    fn name(&mut self, is_type: bool) -> Option<Name> {
        let name = match self.peek() {
            b'N' => self.nested_name()?,
            b'Z' => self.nested(Self::local_name)?,
            b'U' => self.unqualified_name(None, None)?.into(),
            _ => {
                let scope = self.eat_all(b"St").then(|| self.add(Node::Name(&"std")));
                let earlier = if self.peek() == b'S' { Some(self.substitution()?) } else { None };
                let known = earlier.filter(|&id| !self.is_module(id));
                let mut id = match known {
                    Some(_) if scope.is_some() => return None,
                    Some(known) => known,
                    None => self.unqualified_name(scope, earlier)?,
                };
                if self.peek() == b'I' {
                    if known.is_none() {
                        self.substitutable(id);
                    }
                    id = self.instance_of(id)?;
                } else if known.is_some() {
                    return Some(id.into());
                }
                id.into()
            }
        };
        if is_type {
            self.substitutable(name.id);
        }
        Some(name)
    }

    fn is_module(&self, id: Id) -> bool {
        matches!(self.tree.node(id), Node::Module(..))
    }

    fn nested_name(&mut self) -> Option<Name> {
        self.at += 1;
        let explicit_this = self.eat(b'H');
        let mark = self.scratch.pending.len();
        self.function_qualifiers()?;
        self.reference_qualifier();
        let qualifiers = self.finish_list(mark);
        let id = self.prefix(true)?;
        self.eat(b'E').then_some(Name { id, qualifiers, explicit_this })
    }

    /// The components of a nested name, up to its `E`.
    pub fn prefix(&mut self, substitutes: bool) -> Option<Id> {
        let mut scope = None;
        loop {
            let id = match (self.peek(), scope) {
                (b'D', None) if matches!(self.ahead(1), b'T' | b't') => self.kind()?,
                (b'I', _) => self.instance_of(scope?)?,
                (b'T', None) => self.template_parameter()?,
                (b'M', _) => {
                    self.at += 1;
                    continue;
                }
                (b'S', _) => match self.substitution()? {
                    module if self.is_module(module) => self.unqualified_name(scope, Some(module))?,
                    known if scope.replace(known).is_none() => continue,
                    _ => return None,
                },
                _ => self.unqualified_name(scope, None)?,
            };
            if self.peek() == b'E' {
                return Some(id);
            }
            scope = Some(if substitutes { self.substitutable(id) } else { id });
        }
    }

    fn local_name(&mut self) -> Option<Name> {
        self.at += 1;
        let mut function = self.encoding(false)?;
        self.expect(b'E')?;
        // Its result type would read as that of the local entity.
        if let Node::Encoding(_, signature) = self.tree.node(function)
            && let Node::Function { result, .. } = &mut self.tree.nodes[signature as usize]
        {
            *result = None;
        }
        let mut name = if self.eat(b's') {
            self.add(Node::Name(&"string literal")).into()
        } else {
            if self.eat(b'd') {
                let number = self.ordinal()?;
                let argument = self.add(Node::Numbered(&["{default arg#", "}"], number + 1));
                function = self.add(Node::Local(function, argument));
            }
            self.name(false)?
        };
        if !matches!(self.tree.node(name.id), Node::Lambda { .. } | Node::Numbered(..)) {
            self.discriminator()?;
        }
        name.id = self.add(Node::Local(function, name.id));
        Some(name)
    }

    fn discriminator(&mut self) -> Option<()> {
        if self.eat(b'_') {
            let is_long = self.eat(b'_');
            if self.number()? >= 10 && is_long {
                self.expect(b'_')?;
            }
        }
        Some(())
    }

    fn module(&mut self, mut module: Option<Id>) -> Option<Option<Id>> {
        while self.eat(b'W') {
            let is_partition = self.eat(b'P');
            let name = self.source_name()?;
            let id = self.add(Node::Module(module, name, is_partition));
            module = Some(self.substitutable(id));
        }
        Some(module)
    }

    pub fn unqualified_name(&mut self, scope: Option<Id>, module: Option<Id>) -> Option<Id> {
        let module = self.module(module)?;
        let is_friend = self.eat(b'F');
        let mut id = match self.peek() {
            b'0'..=b'9' => self.source_name()?,
            b'a'..=b'z' => self.operator_name()?,
            b'D' if self.eat_all(b"DC") => {
                let names = self.list_until(b'E', Self::source_name)?;
                self.add(Node::Enclosed(&["[", "]"], names))
            }
            b'C' | b'D' => self.constructor_or_destructor()?,
            b'L' => {
                self.at += 1;
                let name = self.source_name()?;
                self.discriminator().and(Some(name))?
            }
            b'U' if self.eat_all(b"Ul") => self.lambda()?,
            b'U' if self.eat_all(b"Ut") => {
                let number = self.ordinal()?;
                let unnamed = self.add(Node::Numbered(&["{unnamed type#", "}"], number + 1));
                self.substitutable(unnamed)
            }
            _ => return None,
        };
        if let Some(module) = module {
            id = self.add(Node::Joined(&["@", ""], id, module));
        }
        id = self.abi_tags(id)?;
        if is_friend {
            id = self.add(Node::Around(&["", "[friend]"], id));
        }
        Some(scope.map_or(id, |scope| self.add(Node::Qualified(scope, id))))
    }

    #[inline]
    fn abi_tags(&mut self, mut id: Id) -> Option<Id> {
        let class_name = self.class_name;
        while self.eat(b'B') {
            let tag = self.source_name()?;
            id = self.add(Node::Joined(&["[abi:", "]"], id, tag));
        }
        self.class_name = class_name;
        Some(id)
    }

    #[inline]
    pub fn source_name(&mut self) -> Option<Id> {
        let length = self.number().filter(|&length| length > 0)? as usize;
        let text = self.input.get(self.at..self.at + length)?;
        let span = Span { start: self.at as u32, end: (self.at + length) as u32 };
        self.at += length;
        let id = match text.strip_prefix(b"_GLOBAL_") {
            Some([b'.' | b'_' | b'$', b'N', ..]) => self.add(Node::Name(&"(anonymous namespace)")),
            _ => self.add(Node::Identifier(span)),
        };
        self.class_name = Some(id);
        Some(id)
    }

    fn operator_name(&mut self) -> Option<Id> {
        self.eat_all(b"on");
        let node = match [self.next(), self.next()] {
            [b'c', b'v'] => {
                let outer = std::mem::replace(&mut self.in_conversion, true);
                let target = self.kind();
                self.in_conversion = outer;
                Node::Conversion(target?)
            }
            [b'l', b'i'] => Node::Around(&["operator\"\" ", ""], self.source_name()?),
            [b'v', b'0'..=b'9'] => Node::Around(&["operator ", ""], self.source_name()?),
            code => Node::Operator(vocabulary::operator(code)?),
        };
        Some(self.add(node))
    }

    fn constructor_or_destructor(&mut self) -> Option<Id> {
        let node = if self.eat(b'C') {
            let inherits = self.eat(b'I');
            matches!(self.next(), b'1'..=b'5').then_some(())?;
            if inherits {
                self.kind();
            }
            Node::Constructor(self.class_name?)
        } else {
            matches!([self.next(), self.next()], [_, b'0'..=b'2' | b'4' | b'5']).then_some(())?;
            Node::Destructor(self.class_name?)
        };
        Some(self.add(node))
    }

    fn lambda(&mut self) -> Option<Id> {
        let head = self.template_head()?;
        let parameters = self.parameters()?;
        self.expect(b'E')?;
        let number = self.ordinal()?;
        Some(self.add(Node::Lambda { head, parameters, number }))
    }

    fn template_head(&mut self) -> Option<List> {
        let continues = |parser: &mut Self| parser.peek() == b'T' && b"yntp".contains(&parser.ahead(1));
        self.list_while(continues, |parser| {
            let is_pack = parser.eat_all(b"Tp");
            let declared = match &[parser.next(), parser.next()] {
                b"Ty" => Declared::Type,
                b"Tn" => Declared::Value(parser.kind()?),
                b"Tt" => Declared::Template(parser.nested(Self::template_head).filter(|_| parser.eat(b'E'))?),
                _ => return None,
            };
            Some(parser.add(Node::Declaration(declared, is_pack)))
        })
    }

    pub fn substitution(&mut self) -> Option<Id> {
        self.at += 1;
        if let Some([short, full, class_name]) = vocabulary::abbreviation(self.peek()) {
            self.at += 1;
            if !class_name.is_empty() {
                self.class_name = Some(self.add(Node::Word(class_name)));
            }
            let id = self.add(Node::Word(if self.spells_out() { full } else { short }));
            if self.peek() != b'B' {
                return Some(id);
            }
            return self.abi_tags(id).map(|tagged| self.substitutable(tagged));
        }
        let mut index = 0usize;
        if !self.eat(b'_') {
            while !self.eat(b'_') {
                let digit = char::from(self.next()).to_digit(36)?;
                index = index.checked_mul(36)?.checked_add(digit as usize)?;
            }
            index = index.checked_add(1)?;
        }
        self.scratch.substitutions.get(index).copied()
    }

    /// `std::string::string` would name no constructor, so before one the class is always spelled out.
    fn spells_out(&self) -> bool {
        self.options.verbose || matches!(self.peek(), b'C' | b'D') && self.ahead(1).is_ascii_digit()
    }
}
