//! Build attributes: `.ARM.attributes`, `.riscv.attributes`, `.gnu.attributes` and their kin.
//!
//! A section is the letter `A` and a list of vendors. Each vendor has lists of tagged values, for the whole
//! file or for some of its sections or symbols.

use base::{Context, Endian, Reader, Result, bail};

pub const TAG_FILE: u8 = 1;
pub const TAG_SECTION: u8 = 2;
pub const TAG_SYMBOL: u8 = 3;
const TAG_COMPATIBILITY: u64 = 32;

#[derive(Clone, Debug)]
pub struct Vendor<'a> {
    pub name: &'a [u8],
    /// As stored, counting the length field and the name.
    pub length: u32,
    pub content: Reader<'a>,
}

#[derive(Clone, Debug)]
pub struct Scope<'a> {
    /// [`TAG_FILE`], [`TAG_SECTION`] or [`TAG_SYMBOL`].
    pub tag: u8,
    /// As stored, counting the tag and the size field.
    pub size: u32,
    /// The sections or symbols that it applies to.
    pub indexes: Vec<u64>,
    pub content: Reader<'a>,
    vendor: &'a [u8],
}

/// `Tag_compatibility` has both a number and a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    pub tag: u64,
    pub number: Option<u64>,
    pub string: Option<&'a [u8]>,
}

/// Calls `read` until `reader` is used up or an error ends the list.
fn items<'a, T>(
    reader: Reader<'a>,
    what: &'static str,
    read: impl Fn(&mut Reader<'a>) -> Option<T>,
) -> impl Iterator<Item = Result<T>> {
    let mut next = Some(reader);
    std::iter::from_fn(move || {
        let mut reader = next.take().filter(|reader| !reader.is_empty())?;
        let offset = reader.position();
        let item = read(&mut reader);
        next = item.is_some().then_some(reader);
        Some(item.with_context(|| format!("the {what} at offset {offset:#x} is cut short")))
    })
}

pub fn vendors(data: &[u8], endian: Endian) -> Result<impl Iterator<Item = Result<Vendor<'_>>>> {
    let mut reader = Reader::new(data, endian);
    if let Some(version) = reader.u8().filter(|&version| version != b'A') {
        bail!("unknown attributes version {version:#x}");
    }
    Ok(items(reader, "vendor's attribute list", |reader| {
        let length = reader.u32()?;
        let mut content = reader.take(length.checked_sub(4)?.into())?;
        Some(Vendor { name: content.c_string()?, length, content })
    }))
}

impl<'a> Vendor<'a> {
    pub fn scopes(&self) -> impl Iterator<Item = Result<Scope<'a>>> + use<'a> {
        let vendor = self.name;
        items(self.content, "attribute list", move |reader| {
            let (tag, size) = (reader.u8()?, reader.u32()?);
            let mut content = reader.take(size.checked_sub(5)?.into())?;
            let mut indexes = Vec::new();
            if matches!(tag, TAG_SECTION | TAG_SYMBOL) {
                indexes.extend(std::iter::from_fn(|| content.uleb().filter(|&index| index != 0)));
            }
            Some(Scope { tag, size, indexes, content, vendor })
        })
    }
}

impl<'a> Scope<'a> {
    pub fn attributes(&self) -> impl Iterator<Item = Result<Attribute<'a>>> + use<'a> {
        let vendor = self.vendor;
        items(self.content, "attribute", move |reader| {
            let tag = reader.uleb()?;
            // Odd tags have strings, except among the first 32 of the vendors that came before that rule.
            let (has_number, has_string) = match (vendor, tag) {
                (b"aeabi" | b"gnu" | b"c6xabi", TAG_COMPATIBILITY) => (true, true),
                (b"aeabi" | b"csky", 4 | 5) | (b"ARC", 7 | 16) | (b"csky", 21) => (false, true),
                (b"aeabi" | b"ARC" | b"csky" | b"hexagon", ..32) => (true, false),
                _ => (tag % 2 == 0, tag % 2 == 1),
            };
            let number = if has_number { Some(reader.uleb()?) } else { None };
            Some(Attribute { tag, number, string: if has_string { Some(reader.c_string()?) } else { None } })
        })
    }
}

/// The readable attributes that `vendor` gives for the whole file.
pub fn of_file<'a>(data: &'a [u8], endian: Endian, vendor: &'a str) -> impl Iterator<Item = Attribute<'a>> {
    let all = vendors(data, endian).into_iter().flatten().flatten();
    all.filter(move |it| it.name == vendor.as_bytes())
        .flat_map(|vendor| vendor.scopes().flatten())
        .filter(|scope| scope.tag == TAG_FILE)
        .flat_map(|scope| scope.attributes().flatten())
}
