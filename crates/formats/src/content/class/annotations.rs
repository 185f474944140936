//! The attributes of a class file that hold annotations and other lists of varying length.

use super::Pool;
use crate::content::LISTING_LIMIT;
use base::{Reader, Text};

const DEPTH_LIMIT: usize = 32;

impl Pool<'_> {
    /// Writes the attribute of this name, if it is one of those.
    pub(super) fn nested_attribute(&self, name: &str, body: &mut Reader<'_>, text: &mut Text) -> Option<()> {
        match name {
            "RuntimeVisibleAnnotations" | "RuntimeInvisibleAnnotations" => self.annotations(body, text)?,
            "RuntimeVisibleParameterAnnotations" | "RuntimeInvisibleParameterAnnotations" => {
                for index in 0..body.u8()? {
                    self.annotations(body, text.str(" parameter ").dec(index).newline())?;
                }
            }
            "AnnotationDefault" => {
                self.element(body, 0, text.spaces(2))?;
                text.newline();
            }
            "MethodParameters" => self.table("cn", body.u8()?.into(), body, text)?,
            "BootstrapMethods" => {
                for index in 0..body.u16()? {
                    writeln!(text, " {index}: {}", self.next(body)?);
                    self.table("c", body.u16()?, body, text)?;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn annotations(&self, reader: &mut Reader<'_>, text: &mut Text) -> Option<()> {
        for _ in 0..reader.u16()? {
            self.annotation(reader, 0, text.spaces(2))?;
            text.newline();
        }
        Some(())
    }

    fn annotation(&self, reader: &mut Reader<'_>, depth: usize, text: &mut Text) -> Option<()> {
        let kind = self.next(reader).filter(|_| text.len() < LISTING_LIMIT)?;
        text.byte(b'@').str(kind).byte(b'(');
        for _ in 0..reader.u16()? {
            text.byte(b' ').str(self.next(reader)?).byte(b'=');
            self.element(reader, depth + 1, text)?;
        }
        text.str(" )");
        Some(())
    }

    fn element(&self, reader: &mut Reader<'_>, depth: usize, text: &mut Text) -> Option<()> {
        match reader.u8().filter(|_| depth < DEPTH_LIMIT && text.len() < LISTING_LIMIT)? {
            b'@' => self.annotation(reader, depth + 1, text)?,
            b'e' => write!(text, "{}.{}", self.next(reader)?, self.next(reader)?),
            b'[' => {
                text.byte(b'[');
                (0..reader.u16()?).try_for_each(|_| self.element(reader, depth + 1, text.byte(b' ')))?;
                text.str(" ]");
            }
            _ => _ = text.str(self.next(reader)?),
        }
        Some(())
    }
}
