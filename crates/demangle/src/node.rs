//! The tree of a C++ name. Back-references share nodes, and children always precede their parents.

use crate::vocabulary::{Builtin, Operator};

pub type Id = u32;

/// A range of the mangled name, or of [`Tree::items`].
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of<T>(self, all: &[T]) -> &[T] {
        &all[self.start as usize..self.end as usize]
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }
}

pub type List = Span;
/// A thin reference, to keep nodes small.
pub type Word = &'static &'static str;

#[derive(Clone, Copy)]
pub enum Node {
    Identifier(Span),
    /// Fixed text that counts as a name in an expression.
    Name(Word),
    Word(Word),
    Qualified(Id, Id),
    Local(Id, Id),
    Template(Id, List),
    Operator(&'static Operator),
    Conversion(Id),
    Constructor(Id),
    Destructor(Id),
    /// `before`, the child, `after`.
    Around(&'static [&'static str; 2], Id),
    /// The left child, `between`, the right child, `after`.
    Joined(&'static [&'static str; 2], Id, Id),
    /// `before`, the children with commas, `after`.
    Enclosed(&'static [&'static str; 2], List),
    /// `before`, the number, `after`.
    Numbered(&'static [&'static str; 2], u32),
    Module(Option<Id>, Id, bool),
    Lambda {
        head: List,
        parameters: List,
        number: u32,
    },
    /// A parameter in a lambda's template head.
    Declaration(Declared, bool),
    /// A name and its [`Node::Function`].
    Encoding(Id, Id),
    /// A member name whose qualifiers have no function type to go to.
    QualifiedThis(Id, List),

    Builtin(&'static Builtin),
    /// Pointers, `const` and their kin: a word that follows the type.
    Modified(Modifier, Id),
    VendorQualified(Id, Id),
    MemberPointer {
        class: Id,
        member: Id,
    },
    Function {
        result: Option<Id>,
        parameters: List,
        qualifiers: List,
        explicit_this: bool,
    },
    Array(Option<Id>, Id),
    Vector(Id, Id),
    TemplateParameter(u32),
    Pack(List),
    Expansion(Id),

    FunctionParameter(u32),
    Literal {
        kind: Id,
        value: Span,
        negative: bool,
    },
    Prefix(&'static Operator, Id),
    Postfix(&'static Operator, Id),
    Binary(&'static Operator, Id, Id),
    Conditional(Id, Id, Id),
    Cast(Id, Id),
    Fold(&'static Operator, Option<Id>, Option<Id>),
    Braced(Option<Id>, List),
    /// A [`Node::Around`] such as `.x`, and its value.
    Designated(Id, Id),
    New {
        placement: List,
        kind: Id,
        initializer: Option<Id>,
    },
    PackSize(Id),
    ArgumentCount(List),
}

#[derive(Clone, Copy)]
pub enum Declared {
    Type,
    Value(Id),
    Template(List),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    Const,
    Volatile,
    Restrict,
    Complex,
    Imaginary,
    Pointer,
    Reference,
    RvalueReference,
}

impl Modifier {
    pub fn word(self) -> Word {
        match self {
            Self::Const => &" const",
            Self::Volatile => &" volatile",
            Self::Restrict => &" restrict",
            Self::Complex => &" _Complex",
            Self::Imaginary => &" _Imaginary",
            Self::Pointer => &"*",
            Self::Reference => &"&",
            Self::RvalueReference => &"&&",
        }
    }

    /// A bit for each of `const`, `volatile` and `restrict`, and zero for the rest.
    pub fn cv_bit(self) -> u8 {
        (1 << self as u8) & 7
    }
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub items: Vec<Id>,
}

impl Tree {
    #[inline]
    pub fn node(&self, id: Id) -> Node {
        self.nodes[id as usize]
    }

    pub fn list(&self, list: List) -> &[Id] {
        list.of(&self.items)
    }

    /// The entity itself, for a name that is local to a function.
    pub fn entity(&self, mut name: Id) -> Id {
        while let Node::Local(_, inner) = self.node(name) {
            name = inner;
        }
        name
    }
}
