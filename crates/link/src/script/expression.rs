//! Expressions, which have C's operators.

use super::{Parser, lexer::Word};
use base::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Binary {
    Multiply, Divide, Remainder, Add, Subtract, Left, Right, Less, Greater, AtMost, AtLeast, Equal, Unequal,
    And, Xor, Or, Both, Either, Min, Max, Align,
}

#[derive(Clone)]
pub enum Expression {
    Number(u64),
    Dot,
    Symbol(String),
    Binary(Binary, Box<[Expression; 2]>),
    Choice(Box<[Expression; 3]>),
    /// A function of the name of a section, region, symbol or constant.
    Query(&'static str, String),
    /// A function of values.
    Call(&'static str, Vec<Expression>),
    Assert(Box<Expression>, String),
}

/// With their precedence; each comes before those that it begins with.
#[rustfmt::skip]
pub(super) const OPERATORS: &[(&str, Binary, u8)] = {
    use Binary::*;
    &[
        ("<<", Left, 8), (">>", Right, 8), ("<=", AtMost, 7), (">=", AtLeast, 7), ("==", Equal, 6),
        ("!=", Unequal, 6), ("&&", Both, 2), ("||", Either, 1), ("*", Multiply, 10), ("/", Divide, 10),
        ("%", Remainder, 10), ("+", Add, 9), ("-", Subtract, 9), ("<", Less, 7), (">", Greater, 7),
        ("&", And, 5), ("^", Xor, 4), ("|", Or, 3),
    ]
};
const QUERIES: [&str; 8] =
    ["ADDR", "LOADADDR", "SIZEOF", "ALIGNOF", "ORIGIN", "LENGTH", "DEFINED", "CONSTANT"];
const CALLS: [(&str, usize); 5] = [
    ("ABSOLUTE", 1),
    ("LOG2CEIL", 1),
    ("DATA_SEGMENT_ALIGN", 2),
    ("DATA_SEGMENT_RELRO_END", 2),
    ("DATA_SEGMENT_END", 1),
];

impl Binary {
    pub fn of(self, left: Expression, right: Expression) -> Expression {
        Expression::Binary(self, Box::new([left, right]))
    }

    /// `None` for a division by zero.
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        Some(match self {
            Self::Divide | Self::Remainder if right == 0 => return None,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => (left as i64).wrapping_div(right as i64) as u64,
            Self::Remainder => (left as i64).wrapping_rem(right as i64) as u64,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Left => left.wrapping_shl(right as u32),
            Self::Right => left.wrapping_shr(right as u32),
            Self::Less => (left < right).into(),
            Self::Greater => (left > right).into(),
            Self::AtMost => (left <= right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Or => left | right,
            Self::Both => (left != 0 && right != 0).into(),
            Self::Either => (left != 0 || right != 0).into(),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Align => left.checked_next_multiple_of(right.max(1)).unwrap_or(0),
        })
    }
}

impl Expression {
    pub fn each_symbol<'e>(&'e self, visit: &mut impl FnMut(&'e str)) {
        let parts: &[Self] = match self {
            Self::Symbol(name) => return visit(name),
            Self::Binary(_, parts) => &**parts,
            Self::Choice(parts) => &**parts,
            Self::Call(_, parts) => parts,
            Self::Assert(condition, _) => std::slice::from_ref(condition),
            _ => return,
        };
        parts.iter().for_each(|part| part.each_symbol(visit));
    }

    pub fn only_aligns(&self) -> bool {
        matches!(self, Self::Binary(Binary::Align, parts) if matches!(parts[0], Self::Dot))
    }

    /// Whether it is an address in the output, which moves with it, and not a plain number.
    pub fn moves(&self, symbol_moves: &impl Fn(&str) -> bool) -> bool {
        let moves = |part: &Self| part.moves(symbol_moves);
        match self {
            Self::Dot | Self::Query("ADDR", _) => true,
            Self::Symbol(name) => symbol_moves(name),
            Self::Binary(Binary::Add | Binary::Subtract, parts) => moves(&parts[0]) != moves(&parts[1]),
            Self::Binary(Binary::And | Binary::Or | Binary::Min | Binary::Max | Binary::Align, parts) => {
                parts.iter().any(moves)
            }
            Self::Choice(parts) => parts[1..].iter().any(moves),
            Self::Call(name, _) => name.starts_with("DATA_SEGMENT"),
            _ => false,
        }
    }
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let first = parser.operation(1)?;
            if !parser.eat("?") {
                return Ok(first);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Ok(Expression::Choice(Box::new([first, then, parser.expression()?])))
        })
    }

    fn operation(&mut self, weakest: u8) -> Result<Expression> {
        let mut left = self.nested(Self::operand)?;
        loop {
            let rest = self.rest();
            let next = OPERATORS.iter().find(|row| rest.starts_with(row.0) && !rest.starts_with("/DISCARD/"));
            let Some(&(token, operator, strength)) = next.filter(|row| row.2 >= weakest) else {
                return Ok(left);
            };
            self.eat(token);
            self.deepen()?;
            left = operator.of(left, self.operation(strength + 1)?);
        }
    }

    fn operand(&mut self) -> Result<Expression> {
        use Expression::*;
        for (sign, operator, left) in [
            ("-", self::Binary::Subtract, 0),
            ("+", self::Binary::Add, 0),
            ("~", self::Binary::Xor, !0),
            ("!", self::Binary::Equal, 0),
        ] {
            if self.eat(sign) {
                return Ok(operator.of(Number(left), self.nested(Self::operand)?));
            }
        }
        if self.rest().starts_with('(') {
            return self.bracketed(Self::expression);
        }
        let word = self.word(Word::Symbol).map_err(|_| self.error("expected an expression"))?;
        Ok(match word {
            "." => Dot,
            "SIZEOF_HEADERS" | "sizeof_headers" => Call("SIZEOF_HEADERS", Vec::new()),
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                Number(number(word).ok_or_else(|| self.error(format_args!("'{word}' is not a number")))?)
            }
            _ if self.rest().starts_with('(') && !self.has_section_type() => {
                self.bracketed(|parser| parser.call(word))?
            }
            _ => Symbol(word.into()),
        })
    }

    fn call(&mut self, name: &str) -> Result<Expression> {
        if let Some(query) = QUERIES.into_iter().find(|&query| query == name) {
            return Ok(Expression::Query(query, self.word(Word::Name)?.into()));
        }
        if name == "SEGMENT_START" {
            let option = Expression::Query("SEGMENT_START", self.word(Word::Name)?.into());
            self.expect(",")?;
            return Ok(Expression::Call("SEGMENT_START", vec![option, self.expression()?]));
        }
        let mut values = vec![self.expression()?];
        if name == "ASSERT" {
            self.expect(",")?;
            return Ok(Expression::Assert(Box::new(values.remove(0)), self.word(Word::Name)?.into()));
        }
        if self.eat(",") {
            values.push(self.expression()?);
        }
        Ok(match (name, values.len()) {
            ("ALIGN" | "NEXT" | "BLOCK", 1) => Binary::Align.of(Expression::Dot, values.remove(0)),
            ("ALIGN", 2) => Binary::Align.of(values.remove(0), values.remove(0)),
            ("MIN", 2) => Binary::Min.of(values.remove(0), values.remove(0)),
            ("MAX", 2) => Binary::Max.of(values.remove(0), values.remove(0)),
            call => match CALLS.into_iter().find(|&known| known == call) {
                Some((name, _)) => Expression::Call(name, values),
                None => return Err(self.error(format_args!("no function {name} takes {} values", call.1))),
            },
        })
    }
}

fn number(word: &str) -> Option<u64> {
    let (word, scale) = match word.strip_suffix(['K', 'k']) {
        Some(word) => (word, 1 << 10),
        None => word.strip_suffix(['M', 'm']).map_or((word, 1), |word| (word, 1 << 20)),
    };
    let (digits, radix) =
        word.strip_suffix(['h', 'H']).map_or(base::split_radix(word), |digits| (digits, 16));
    u64::from_str_radix(digits, radix).ok()?.checked_mul(scale)
}
