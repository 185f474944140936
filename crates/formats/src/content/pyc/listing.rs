//! A code object as lines.

use super::{
    marshal::{Code, Content, ELIDED, Module, layout},
    operations::Operations,
};
use crate::view::in_line;
use base::Text;
use std::ops::Range;

impl Module<'_> {
    fn items(&self, range: &Range<u32>) -> impl Iterator<Item = u32> {
        self.items[range.start as usize..range.end as usize].iter().copied()
    }

    fn write(&self, value: u32, text: &mut Text) {
        match &self.values[value as usize].content {
            Content::Word(word) => _ = text.str(word),
            Content::Integer(number) => _ = text.signed(*number),
            Content::Float(bits) => write!(text, "{:?}", f64::from_bits(*bits)),
            Content::Complex(real, imaginary) => {
                write!(text, "complex({:?}, {:?})", f64::from_bits(*real), f64::from_bits(*imaginary))
            }
            Content::Long(digits, stored) => {
                text.str("long(").signed(*digits).str(", ").hex_bytes(stored).byte(b')');
            }
            Content::String(string) => _ = in_line(text.byte(b'\''), string).byte(b'\''),
            Content::Bytes(bytes) => _ = in_line(text.str("b'"), bytes).byte(b'\''),
            Content::Code(name) => _ = in_line(text.str("<code "), name).byte(b'>'),
            Content::Sequence(name, items) => {
                text.str(name).byte(b'(');
                for item in self.items(items) {
                    self.write(item, text);
                    text.str(", ");
                }
                text.byte(b')');
            }
        }
    }

    pub fn list(&self, code: &Code<'_>, operations: &Operations) -> Text {
        let mut text = Text::new();
        let fields = layout(self.magic).into_iter().flatten().copied().zip(self.items(&code.fields));
        for (field, value) in fields.filter(|&field| field != ("filename", ELIDED)) {
            let mut line = |write: &dyn Fn(&mut Text)| {
                write(text.str("co_").str(field).str(": "));
                text.newline();
            };
            match (field, &self.values[value as usize].content) {
                ("name" | "qualname" | "filename", _) => line(&|text| self.write(value, text)),
                ("code", Content::String(bytes) | Content::Bytes(bytes)) => operations.list(bytes, &mut text),
                (_, Content::String(bytes) | Content::Bytes(bytes)) => {
                    bytes.chunks(32).for_each(|row| line(&|text| _ = text.hex_bytes(row)))
                }
                (_, Content::Sequence("", items)) => {
                    self.items(items).for_each(|item| line(&|text| self.write(item, text)))
                }
                _ => line(&|text| self.write(value, text)),
            }
        }
        text
    }
}
