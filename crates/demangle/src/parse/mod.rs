//! A recursive-descent parser for the grammar of the Itanium C++ ABI, section 5.1.

mod expression;
mod name;
mod types;

use crate::{
    DEPTH_LIMIT, Options,
    node::{Id, List, Node, Span, Tree},
};

#[derive(Default)]
pub struct Scratch {
    substitutions: Vec<Id>,
    /// The items of the lists that are still being read, innermost last.
    pending: Vec<Id>,
}

struct Parser<'a> {
    input: &'a [u8],
    at: usize,
    options: Options,
    tree: &'a mut Tree,
    scratch: &'a mut Scratch,
    depth: u32,
    /// What a constructor or destructor here would be called.
    class_name: Option<Id>,
    in_conversion: bool,
    /// Bytes that may still be read twice, so that nested guesses cannot take exponential time.
    backtracking: usize,
    /// `sr1A1x` (older GCC) and `sr1AE1x` cannot be told apart locally, so each is tried on the whole name.
    reads_old_scopes: bool,
    met_ambiguous_scope: bool,
}

pub fn parse(input: &[u8], options: Options, tree: &mut Tree, scratch: &mut Scratch) -> Option<Id> {
    for reads_old_scopes in [false, true] {
        tree.nodes.clear();
        tree.items.clear();
        scratch.substitutions.clear();
        scratch.pending.clear();
        let mut parser = Parser {
            input,
            at: 0,
            options,
            tree,
            scratch,
            depth: 0,
            class_name: None,
            in_conversion: false,
            backtracking: 4 * input.len(),
            reads_old_scopes,
            met_ambiguous_scope: false,
        };
        let root = parser.whole_input();
        if root.is_some() || !parser.met_ambiguous_scope {
            return root;
        }
    }
    None
}

impl Parser<'_> {
    fn whole_input(&mut self) -> Option<Id> {
        let root = if self.eat_all(b"_Z") {
            let encoding = self.encoding(true)?;
            if self.options.parameters { self.clone_suffixes(encoding) } else { encoding }
        } else if self.eat_all(b"_GLOBAL_") {
            return self.static_initializer();
        } else if self.options.types {
            self.kind()?
        } else {
            return None;
        };
        (self.at == self.input.len() || !self.options.parameters).then_some(root)
    }

    fn static_initializer(&mut self) -> Option<Id> {
        let words = match [self.next(), self.next(), self.next()] {
            [b'.' | b'_' | b'$', b'I', b'_'] => &["global constructors keyed to ", ""],
            [b'.' | b'_' | b'$', b'D', b'_'] => &["global destructors keyed to ", ""],
            _ => return None,
        };
        let key = if self.eat_all(b"_Z") {
            self.encoding(false)?
        } else {
            let rest = self.take_while(|_| true);
            (rest.len() > 0).then(|| self.add(Node::Identifier(rest)))?
        };
        Some(self.add(Node::Around(words, key)))
    }

    /// The marks that optimisers leave, such as `.isra.0`.
    fn clone_suffixes(&mut self, mut encoding: Id) -> Id {
        let is_word = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        while self.peek() == b'.' && is_word(self.ahead(1)) {
            let start = self.at as u32;
            self.at += 1;
            self.take_while(is_word);
            while self.peek() == b'.' && self.ahead(1).is_ascii_digit() {
                self.at += 1;
                self.take_while(|byte| byte.is_ascii_digit());
            }
            let suffix = self.add(Node::Identifier(Span { start, end: self.at as u32 }));
            encoding = self.add(Node::Joined(&[" [clone ", "]"], encoding, suffix));
        }
        encoding
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.ahead(0)
    }

    /// Zero past the end.
    #[inline]
    fn ahead(&self, distance: usize) -> u8 {
        self.input.get(self.at + distance).copied().unwrap_or(0)
    }

    #[inline]
    fn next(&mut self) -> u8 {
        let byte = self.peek();
        self.at += usize::from(byte != 0);
        byte
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn eat_all(&mut self, bytes: &[u8]) -> bool {
        let found = self.input[self.at..].starts_with(bytes);
        self.at += if found { bytes.len() } else { 0 };
        found
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Option<()> {
        self.eat(byte).then_some(())
    }

    fn take_while(&mut self, accepts: impl Fn(u8) -> bool) -> Span {
        let start = self.at as u32;
        self.at += self.input[self.at..].iter().take_while(|&&byte| accepts(byte)).count();
        Span { start, end: self.at as u32 }
    }

    /// Zero if there are no digits.
    #[inline]
    fn number(&mut self) -> Option<u32> {
        let mut value = 0i32;
        while self.peek().is_ascii_digit() {
            value = value.checked_mul(10)?.checked_add(i32::from(self.next() - b'0'))?;
        }
        Some(value as u32)
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn ordinal(&mut self) -> Option<u32> {
        let value = if self.peek() == b'_' { 0 } else { self.number()? + 1 };
        self.eat(b'_').then_some(value)
    }

    #[inline]
    fn add(&mut self, node: Node) -> Id {
        self.tree.nodes.push(node);
        self.tree.nodes.len() as Id - 1
    }

    #[inline]
    fn substitutable(&mut self, id: Id) -> Id {
        self.scratch.substitutions.push(id);
        id
    }

    /// Makes a list of what was pushed to `pending` since it had the length `mark`.
    fn finish_list(&mut self, mark: usize) -> List {
        let start = self.tree.items.len() as u32;
        self.tree.items.extend(self.scratch.pending.drain(mark..));
        List { start, end: self.tree.items.len() as u32 }
    }

    #[inline]
    fn list_while(
        &mut self,
        continues: impl Fn(&mut Self) -> bool,
        item: impl Fn(&mut Self) -> Option<Id>,
    ) -> Option<List> {
        let mark = self.scratch.pending.len();
        while continues(self) {
            let id = item(self)?;
            self.scratch.pending.push(id);
        }
        Some(self.finish_list(mark))
    }

    #[inline]
    fn list_until(&mut self, end: u8, item: impl Fn(&mut Self) -> Option<Id>) -> Option<List> {
        self.list_while(|parser| !parser.eat(end), item)
    }

    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= DEPTH_LIMIT {
            return None;
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
