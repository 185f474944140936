//! Bytes that are no instruction. GNU takes the prefixes and the opcode, and starts again after them.

use super::{
    Decoder, Truncated,
    memory::{Extensions, Memory},
    parts::Operand,
    prefixes::Prefixes,
};

impl Decoder<'_> {
    #[cold]
    pub fn bad(&mut self, bytes: &[u8], prefixes: &mut Prefixes) -> Result<usize, Truncated> {
        self.parts.reset();
        self.parts.name.str("(bad)");
        let rest = &bytes[prefixes.length..];
        let is_escape = |next: u8| self.bits == 64 || next >= 0xc0;
        let length = match *rest {
            [0xd8..=0xdf, 0xc0..=0xff, ..] => 2,
            [0xd8..=0xdf, ..] => {
                let extensions = Extensions { base: (prefixes.rex & 1) << 3, index: (prefixes.rex & 2) << 2 };
                self.parts.memory =
                    Memory::read(&rest[1..], self.bits, prefixes, extensions, 1).ok_or(Truncated)?;
                self.parts.push(Operand::Memory);
                self.parts.decorations.is_unpadded = true;
                prefixes.use_for_memory();
                1 + usize::from(self.parts.memory.length)
            }
            [0x0f, 0x38 | 0x3a, ..] => 3,
            [0x0f, 0x0f, ..] => 1,
            [0x0f, ..] => 2,
            [0xc5, next, ..] if is_escape(next) => 3,
            [0xc4, next, ..] if is_escape(next) && matches!(next & 31, 1..=3 | 5 | 7) => 4,
            [0x8f, next, ..] if matches!(next & 31, 8..=10) => 4,
            [0x62, next, ..] if is_escape(next) && next & 7 != 0 => 5,
            _ => 1,
        };
        Ok(prefixes.length + length)
    }
}
