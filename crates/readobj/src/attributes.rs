//! Build attributes.

use crate::{
    attribute_names::{self as names, Row},
    file::File,
    printer::Printer,
};
use base::{Context, Endian, Reader, Result, Text, bail};
use elf::{attributes::*, *};

const ALSO_COMPATIBLE_WITH: u64 = 65;

impl File<'_> {
    pub fn attributes(&self, p: &mut Printer<'_, '_>) {
        let (kind, vendor, rows) = match self.elf.machine() {
            EM_ARM => (SHT_ARM_ATTRIBUTES, "aeabi", names::ARM),
            EM_RISCV => (SHT_RISCV_ATTRIBUTES, "riscv", names::RISCV),
            EM_MSP430 => (SHT_MSP430_ATTRIBUTES, "mspabi", names::MSP430),
            EM_HEXAGON => (SHT_HEXAGON_ATTRIBUTES, "hexagon", names::HEXAGON),
            EM_AARCH64 => (SHT_AARCH64_ATTRIBUTES, "", &[][..]),
            _ => return,
        };
        let show = |p: &mut Printer<'_, '_>, section: &Section| {
            let data = self.elf.section_data(section)?;
            let mut reader = self.elf.encoding.reader(data);
            let version = reader.u8().context("it is empty")?;
            p.hex("FormatVersion", version);
            if version != b'A' {
                bail!("its version is not known");
            }
            for (subsection, number) in
                std::iter::from_fn(|| (!reader.is_empty()).then(|| subsection(&mut reader))).zip(1..)
            {
                let (subsection, mut outcome) = (subsection.context("a subsection is cut short")?, Ok(()));
                p.object(format!("Section {number}"), |p| {
                    p.number("SectionLength", subsection.length);
                    outcome = if vendor.is_empty() {
                        aarch64(p, subsection)
                    } else {
                        scopes(p, subsection, vendor, rows)
                    };
                });
                outcome?;
            }
            Ok::<_, base::Error>(())
        };
        p.object("BuildAttributes", |p| {
            for (_, section) in self.elf.sections_of_kind(kind) {
                let outcome = show(p, section).with_context(|| self.elf.describe(section));
                p.or_warn(outcome);
            }
        });
    }
}

/// As in LLVM, and unlike [`vendors`], the vendor's name may run past the stated length.
fn subsection<'a>(reader: &mut Reader<'a>) -> Option<Vendor<'a>> {
    let (length, name) = (reader.u32()?, reader.c_string()?);
    let content = reader.take(u64::from(length.checked_sub(4)?).saturating_sub(name.len() as u64 + 1))?;
    Some(Vendor { name, length, content })
}

fn scopes(p: &mut Printer<'_, '_>, subsection: Vendor<'_>, vendor: &str, rows: &[Row]) -> Result<()> {
    p.string("Vendor", subsection.name);
    if !subsection.name.eq_ignore_ascii_case(vendor.as_bytes()) {
        return Ok(());
    }
    let scopes: Vec<_> = Vendor { name: vendor.as_bytes(), ..subsection }.scopes().collect();
    let show = |p: &mut Printer<'_, '_>, scope: Scope<'_>| {
        let Some(kind) = ["File", "Section", "Symbol"].get(usize::from(scope.tag).wrapping_sub(1)) else {
            return p.out.warn(format_args!("attributes have the unknown scope {}", scope.tag));
        };
        p.named_hex("Tag", format!("Tag_{kind}"), scope.tag);
        p.number("Size", scope.size);
        p.object(format!("{kind}Attributes"), |p| {
            if !scope.indexes.is_empty() {
                p.numbers(&format!("{kind}s"), scope.indexes.iter().copied());
            }
            p.json_list("Attributes", |p| {
                for entry in scope.attributes() {
                    p.or_warn(entry)
                        .inspect(|entry| p.object("Attribute", |p| attribute(p, entry, vendor, rows)));
                }
            });
        });
    };
    p.json_list("Scopes", |p| {
        scopes
            .into_iter()
            .for_each(|scope| _ = p.or_warn(scope).map(|scope| p.json_object("", |p| show(p, scope))))
    });
    Ok(())
}

fn attribute(
    p: &mut Printer<'_, '_>,
    &Attribute { tag, number, string }: &Attribute<'_>,
    vendor: &str,
    rows: &[Row],
) {
    let row = rows.iter().find(|row| row.0 == tag);
    let name = |p: &mut Printer<'_, '_>| row.into_iter().for_each(|row| p.string("TagName", row.1));
    let mut meaning = row.zip(number).and_then(|(row, number)| names::meaning(vendor, row, number));
    p.number("Tag", tag);
    // An attribute with a meaning has its value before its name.
    let is_name_first = meaning.is_none();
    if is_name_first {
        name(p);
    }
    match (number, string) {
        (Some(number), Some(string)) => p.string("Value", Text::new().dec(number).str(", ").str(string)),
        (Some(number), None) => p.number("Value", number),
        (None, Some(string)) if (vendor, tag) == ("aeabi", ALSO_COMPATIBLE_WITH) => {
            let escaped = string.iter().map(|&byte| match byte {
                b'\\' | b'"' | b'\t' | b'\n' => byte.escape_ascii().to_string(),
                b' '..=b'~' => char::from(byte).into(),
                _ => format!("\\{byte:03o}"),
            });
            p.string("Value", escaped.collect::<String>());
            meaning =
                p.or_warn(nested(string).context("Tag_also_compatible_with does not hold another attribute"));
        }
        (None, string) => p.string("Value", string.unwrap_or_default()),
    }
    if !is_name_first {
        name(p);
    }
    meaning.filter(|meaning| !meaning.is_empty()).inspect(|meaning| p.string("Description", meaning));
}

/// The attribute that is packed into another's string.
fn nested(string: &[u8]) -> Option<String> {
    let mut reader = Reader::new(string, Endian::Little);
    let tag = reader.uleb().filter(|&tag| tag != ALSO_COMPATIBLE_WITH)?;
    let (_, name, values) = names::ARM.iter().find(|row| row.0 == tag)?;
    if matches!(tag, 4 | 5 | 32 | 67) {
        return Some(format!("Tag_{name} = {}", String::from_utf8_lossy(reader.rest())));
    }
    let value = reader.uleb().unwrap_or(0);
    Some(match if tag == 6 { values.split('|').nth(value as usize)? } else { "" } {
        "" => format!("Tag_{name} = {value}"),
        architecture => format!("Tag_{name} = {value} ({architecture})"),
    })
}

/// AArch64 has no scopes: a subsection says whether it is optional, and whether its values are numbers or strings.
fn aarch64(p: &mut Printer<'_, '_>, Vendor { name, mut content, .. }: Vendor<'_>) -> Result<()> {
    let Some([is_optional @ (0 | 1), has_strings @ (0 | 1)]) = content.array() else {
        bail!("a subsection's header is malformed")
    };
    let words = format!(
        " Optionality: {} Type: {}",
        ["required", "optional"][usize::from(is_optional)],
        ["uleb128", "ntbs"][usize::from(has_strings)]
    );
    p.string("VendorName", [name, words.as_bytes()].concat());
    let mut show = |p: &mut Printer<'_, '_>| {
        while !content.is_empty() {
            let tag = content.uleb()?;
            let label = names::AARCH64
                .iter()
                .find(|row| row.0.as_bytes() == name && row.1 == tag)
                .map_or(tag.to_string(), |row| row.2.into());
            if has_strings == 1 {
                p.string(label, content.c_string()?)
            } else {
                p.number(&label, content.uleb()?)
            }
        }
        Some(())
    };
    let mut outcome = None;
    p.object("Attributes", |p| outcome = show(p));
    outcome.context("the last attribute is cut short")
}
