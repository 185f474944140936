//! `--disassembler-color`

use crate::Colours;
use base::Text;
use isa::{Instruction, Reference, TokenKind};

/// The escape sequence in the basic palette, and in the extended one.
pub type Colour = [&'static str; 2];

pub const SYMBOL: Colour = ["\x1b[32m", "\x1b[38;5;40m"];
pub const ADDRESS: Colour = ["\x1b[35m", "\x1b[38;5;134m"];
const MNEMONIC: Colour = ["\x1b[33m", "\x1b[38;5;142m"];
const REGISTER: Colour = ["\x1b[34m", "\x1b[38;5;27m"];
pub const RESET: &str = "\x1b[0m";

#[inline]
pub fn painted(colours: Colours, colour: Colour, text: &mut Text, write: impl FnOnce(&mut Text)) {
    if colours == Colours::None {
        return write(text);
    }
    write(text.str(colour[usize::from(colours == Colours::Extended)]));
    text.str(RESET);
}

pub fn write(
    instruction: &Instruction,
    colours: Colours,
    text: &mut Text,
    spell: &mut dyn FnMut(Reference, &mut Text),
) {
    for token in instruction.tokens() {
        let mut paint = |colour| painted(colours, colour, text, |text| _ = text.str(token.text));
        match token.kind {
            TokenKind::Mnemonic | TokenKind::Keyword => paint(MNEMONIC),
            TokenKind::Register => paint(REGISTER),
            TokenKind::Immediate | TokenKind::Offset => paint(ADDRESS),
            TokenKind::Address(reference) => spell(reference, text),
            TokenKind::Punctuation | TokenKind::Comment => _ = text.str(token.text),
        }
    }
}
