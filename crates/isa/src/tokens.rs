//! An instruction as typed tokens. They are cut from its text on demand, so plain listings pay nothing.

use crate::{Instruction, Reference};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Also prefixes, and directives such as `.word`.
    Mnemonic,
    /// A word among the operands that is no register: a shift, a condition, a size.
    Keyword,
    Register,
    Immediate,
    /// A number inside a memory operand.
    Offset,
    /// The place of [`Instruction::reference`]. Its text is empty.
    Address(Reference),
    Punctuation,
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a [u8],
}

const PREFIXES: &str =
    "lock rep repz repnz bnd notrack xacquire xrelease data16 data32 addr16 addr32 cs ds es fs gs ss";
const KEYWORDS: &str = "lsl lsr asr ror rrx msl mul vl uxtb uxth uxtw uxtx sxtb sxth sxtw sxtx vgx2 vgx4 \
    eq ne cs cc mi pl vs vc hi ls ge lt gt le al nv rne rtz rdn rup rmm ta tu ma mu \
    BYTE WORD DWORD FWORD QWORD TBYTE OWORD XMMWORD YMMWORD ZMMWORD PTR BCST";

fn is_among(word: &[u8], words: &str) -> bool {
    words.split(' ').any(|known| known.as_bytes() == word)
}

impl Instruction {
    /// The tokens, whose texts add up to [`Self::text`].
    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        let text = self.text.as_bytes();
        let (mut at, mut reference) = (0, self.reference);
        let (mut awaits_mnemonic, mut in_comment, mut in_brackets) = (true, false, false);
        std::iter::from_fn(move || {
            if let Some(found) = reference.take_if(|reference| reference.position <= at) {
                return Some(Token { kind: TokenKind::Address(found), text: &[] });
            }
            let rest = &text[at..reference.map_or(text.len(), |reference| reference.position)];
            let run =
                |accepts: fn(u8) -> bool| 1 + rest[1..].iter().take_while(|&&byte| accepts(byte)).count();
            let in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
            in_comment |= matches!(rest, [b'@' | b';', ..] | [b'/', b'/', ..] | [b'#', b' ', ..]);
            let (kind, length) = match *rest {
                [] => return None,
                _ if in_comment => (TokenKind::Comment, rest.len()),
                [b' ' | b'\t', ..] => (TokenKind::Punctuation, run(|byte| byte == b' ')),
                _ if awaits_mnemonic => {
                    let word = &rest[..run(|byte| !byte.is_ascii_whitespace())];
                    awaits_mnemonic = is_among(word, PREFIXES) || word.starts_with(b"rex") || word[0] == b'{';
                    (TokenKind::Mnemonic, word.len())
                }
                [b'#' | b'$', ..] | [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                    let sign = usize::from(rest.get(1) == Some(&b'-'));
                    let length =
                        1 + sign + rest[1 + sign..].iter().take_while(|&&byte| in_word(byte)).count();
                    let is_offset = in_brackets || rest.get(length) == Some(&b'(');
                    (if is_offset { TokenKind::Offset } else { TokenKind::Immediate }, length)
                }
                [b'%' | b'a'..=b'z' | b'A'..=b'Z', ..] => {
                    let length = run(in_word);
                    (
                        if is_among(&rest[..length], KEYWORDS) {
                            TokenKind::Keyword
                        } else {
                            TokenKind::Register
                        },
                        length,
                    )
                }
                [symbol, ..] => {
                    in_brackets = symbol == b'[' || in_brackets && symbol != b']';
                    (TokenKind::Punctuation, 1)
                }
            };
            at += length;
            Some(Token { kind, text: &rest[..length] })
        })
    }
}
