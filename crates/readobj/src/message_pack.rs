//! MessagePack documents, shown as YAML.

use base::{Output, Reader, Text};
use yaml::Emitter;

const NESTING_LIMIT: usize = 64;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Message<'a> {
    Integer(i128),
    Nil,
    Boolean(bool),
    /// The bits of an `f64`.
    Float(u64),
    String(&'a [u8]),
    List(Vec<Message<'a>>),
    /// Sorted by key.
    Map(Vec<(Message<'a>, Message<'a>)>),
}

impl<'a> Message<'a> {
    /// `reader` is big-endian.
    pub fn read(reader: &mut Reader<'a>, depth: usize) -> Option<Self> {
        let marker = reader.u8().filter(|_| depth < NESTING_LIMIT)?;
        let length = match marker {
            0x80..=0x9f => (marker & 15).into(),
            0xa0..=0xbf => (marker & 31).into(),
            0xc4..=0xc6 => reader.uint(1 << (marker - 0xc4))?,
            0xd9..=0xdb => reader.uint(1 << (marker - 0xd9))?,
            0xdc..=0xdf => reader.uint(2 << (marker & 1))?,
            _ => 0,
        };
        Some(match marker {
            0x00..=0x7f | 0xe0..=0xff => Self::Integer((marker as i8).into()),
            0xcc..=0xcf => Self::Integer(reader.uint(1 << (marker - 0xcc))?.into()),
            0xd0..=0xd3 => {
                let unused = 64 - (8 << (marker - 0xd0));
                Self::Integer(((reader.uint(1 << (marker - 0xd0))? as i64) << unused >> unused).into())
            }
            0xc0 => Self::Nil,
            0xc2 | 0xc3 => Self::Boolean(marker == 0xc3),
            0xca => Self::Float(f64::from(f32::from_bits(reader.u32()?)).to_bits()),
            0xcb => Self::Float(reader.u64()?),
            0xa0..=0xbf | 0xc4..=0xc6 | 0xd9..=0xdb => Self::String(reader.bytes(length)?),
            0x90..=0x9f | 0xdc | 0xdd => {
                Self::List((0..length).map(|_| Self::read(reader, depth + 1)).collect::<Option<_>>()?)
            }
            0x80..=0x8f | 0xde | 0xdf => {
                let pairs = (0..length).map(|_| {
                    Some((
                        Self::read(reader, depth + 1).filter(Self::is_scalar)?,
                        Self::read(reader, depth + 1)?,
                    ))
                });
                let mut pairs: Vec<_> = pairs.collect::<Option<_>>()?;
                pairs.sort_by(|left, right| left.0.cmp(&right.0));
                Self::Map(pairs)
            }
            _ => return None,
        })
    }

    fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(_) | Self::Map(_))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs
            .iter()
            .find(|(name, _)| matches!(name, Self::String(name) if *name == key.as_bytes()))
            .map(|(_, value)| value)
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// `None` for a lone scalar.
    pub fn to_yaml(&self) -> Option<Text> {
        let mut out = Some(Output::in_memory()).filter(|_| !self.is_scalar())?;
        out.str("---\n");
        self.write(&mut Emitter::new(&mut out));
        out.str("...\n");
        Some(out.into_text())
    }

    /// The text of a scalar or of an empty collection.
    fn inline(&self) -> Option<String> {
        Some(match self {
            Self::Integer(value) => value.to_string(),
            Self::Nil => "!nil ''".into(),
            Self::Boolean(value) => value.to_string(),
            Self::Float(bits) => format!("{:e}", f64::from_bits(*bits)),
            Self::String(string) => Emitter::quoted(&mut Text::new(), string).to_string(),
            Self::List(items) if items.is_empty() => "[]".into(),
            Self::Map(pairs) if pairs.is_empty() => "{}".into(),
            _ => return None,
        })
    }

    fn write(&self, yaml: &mut Emitter<'_, '_>) {
        match (self.inline(), self) {
            (None, Self::Map(pairs)) => {
                for (key, value) in pairs {
                    let key = key.inline().unwrap_or_default();
                    match value.inline() {
                        Some(text) => yaml.word(&key, &text),
                        None => yaml.mapping(&key, |yaml| value.write(yaml)),
                    }
                }
            }
            (None, Self::List(items)) => items.iter().for_each(|item| yaml.item(|yaml| item.write(yaml))),
            (text, _) => _ = yaml.begin_line().str(text.unwrap_or_default()).newline(),
        }
    }
}
