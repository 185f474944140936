//! An attribute's value, and what it means.

use super::{
    Dumper,
    expression::{Scope, block},
};
use crate::choice;
use base::Text;
use debug::dwarf::*;

const LANGUAGES: &str = "|ANSI C|non-ANSI C|Ada|C++|Cobol 74|Cobol 85|FORTRAN 77|Fortran 90|ANSI Pascal|Modula 2|Java|\
    ANSI C99|ADA 95|Fortran 95|PLI|Objective C|Objective C++|Unified Parallel C|D|Python|OpenCL|Go|Modula 3|Haskell|\
    C++03|C++11|OCaml|Rust|C11|Swift|Julia|Dylan|C++14|Fortran 03|Fortran 08|RenderScript||||||C++17|C++20|C17|\
    Fortran 18|Ada 2005|Ada 2012|Hip|Assembler|C Sharp|Mojo|GLSL|GLSL_ES|HLSL|OpenCL C++|C++ for OpenCL|SYCL|C++23|\
    Odin|P4|C23|C23|Fortran 23|Ruby|Move|Hylo";
const ENCODINGS: &str = "void|machine address|boolean|complex float|float|signed|signed char|unsigned|unsigned char|\
    imaginary float|packed_decimal|numeric_string|edited|signed_fixed|unsigned_fixed|decimal float|unicode string|UCS|ASCII";
const HP_ENCODINGS: &str = "HP_float80|HP_complex_float80|HP_float128|HP_complex_float128|HP_floathpintel|\
    HP_imaginary_float80|HP_imaginary_float128";

/// The meaning of a constant. `{}` in it stands for the value.
#[inline]
pub(super) fn meaning(name: u32, value: u64) -> Option<&'static str> {
    let (choices, otherwise) = match (name, value) {
        (DW_AT_language, 0x8001) => ("", "MIPS assembler"),
        (DW_AT_language, 0x8765) => ("", "Unified Parallel C"),
        (DW_AT_language, 0x8000..=0xffff) => ("", "implementation defined: {}"),
        (DW_AT_language, _) => (LANGUAGES, "unknown: {}"),
        (DW_AT_encoding, 0x80..=0xff) => {
            ("", choice(HP_ENCODINGS, value - 0x80).unwrap_or("user defined type"))
        }
        (DW_AT_encoding, _) => (ENCODINGS, "unknown type"),
        (DW_AT_inline, _) => (
            "not inlined|inlined|declared as inline but ignored|declared as inline and inlined",
            "Unknown inline attribute value: {}",
        ),
        (DW_AT_accessibility, _) => ("|public|protected|private", "unknown accessibility"),
        (DW_AT_visibility, _) => ("|local|exported|qualified", "unknown visibility"),
        (DW_AT_virtuality, _) => ("none|virtual|pure_virtual", "unknown virtuality"),
        (DW_AT_identifier_case, _) => ("case_sensitive|up_case|down_case|case_insensitive", "unknown case"),
        (DW_AT_calling_convention, 0x40..=0xff) => {
            ("", choice("Rensas SH|Borland fastcall i386", value - 0x40).unwrap_or("user defined"))
        }
        (DW_AT_calling_convention, _) => {
            ("|normal|program|nocall|pass by ref|pass by value", "unknown convention")
        }
        (DW_AT_ordering, 0xff | u64::MAX) => ("", "undefined"),
        (DW_AT_ordering, ..2) => ("row major|column major", ""),
        (DW_AT_decimal_sign, _) => (
            "|unsigned|leading overpunch|trailing overpunch|leading separate|trailing separate",
            "unrecognised",
        ),
        (DW_AT_endianity, 0x40..=0xff) => ("", "user specified"),
        (DW_AT_endianity, _) => ("default|big|little", "unknown endianity"),
        (DW_AT_defaulted, _) => ("no|in class|out of class", "unrecognised"),
        _ => return None,
    };
    Some(choice(choices, value).unwrap_or(otherwise))
}

pub(super) fn append_meaning<'t>(text: &'t mut Text, meaning: &str, value: u64) -> &'t mut Text {
    match meaning.strip_suffix("{}") {
        Some(label) => text.str(label).hex_alternate(value),
        None => text.str(meaning),
    }
}

/// Whether a block of the old forms is an expression.
#[inline]
fn holds_expression(attribute: &Attribute<'_>) -> bool {
    attribute.is_location()
        || matches!(
            attribute.name,
            DW_AT_lower_bound
                | DW_AT_upper_bound
                | DW_AT_allocated
                | DW_AT_associated
                | DW_AT_data_location
                | DW_AT_byte_stride
                | DW_AT_rank
        )
}

impl<'a> Dumper<'_, 'a> {
    /// Begins with `gap`. Without a unit, indexes cannot be resolved.
    #[inline(always)]
    pub(super) fn value(&self, text: &mut Text, attribute: &Attribute<'a>, unit: Option<&Unit<'a>>, gap: u8) {
        let (Attribute { form, value, data, .. }, wide) = (*attribute, self.options.wide);
        if wide && let Some(name) = form_name(form) {
            text.byte(gap).byte(b'(').str(&name["DW_FORM_".len()..]).byte(b')');
        }
        let string = |text: &mut Text, label: &str, after: &str| {
            let string = unit.map_or_else(
                || self.file.direct_string(attribute, false),
                |unit| unit.string(self.file, attribute),
            );
            if wide {
                text.str("(offset: ")
            } else {
                text.str(label)
            };
            let is_elsewhere = form == DW_FORM_GNU_strp_alt && self.file.supplement.is_none();
            text.hex_alternate(value).str(after).str(string.unwrap_or(if is_elsewhere {
                b""
            } else {
                b"<offset is too big>"
            }));
        };
        match form {
            _ if attribute.is_block() => {
                block(text, data);
                return;
            }
            DW_FORM_data16 => {
                let mut reader = self.file.reader(data);
                let halves = [reader.u64(), reader.u64()].map(Option::unwrap_or_default);
                let [low, high] =
                    if reader.endian == base::Endian::Big { [halves[1], halves[0]] } else { halves };
                return write!(text, " {:#x}", u128::from(high) << 64 | u128::from(low));
            }
            _ => text.byte(gap),
        };
        match form {
            DW_FORM_data1 | DW_FORM_data2 | DW_FORM_flag | DW_FORM_flag_present | DW_FORM_udata => {
                _ = text.dec(value)
            }
            DW_FORM_sdata | DW_FORM_implicit_const => _ = text.signed(value as i64),
            DW_FORM_ref8 => {
                _ = text.hex_alternate(value.wrapping_add(unit.map_or(0, |unit| unit.header.offset as u64)))
            }
            DW_FORM_ref1..=DW_FORM_ref_udata | DW_FORM_ref_sup4 => {
                text.byte(b'<')
                    .hex_alternate(value.wrapping_add(unit.map_or(0, |unit| unit.header.offset as u64)))
                    .byte(b'>');
            }
            DW_FORM_strp => string(text, "(indirect string, offset: ", "): "),
            DW_FORM_line_strp => string(text, "(indirect line string, offset: ", "): "),
            DW_FORM_GNU_strp_alt => string(text, "(alt indirect string, offset: ", ") "),
            DW_FORM_string => _ = text.str(data),
            DW_FORM_ref_addr => _ = text.byte(b'<').hex_alternate(value).byte(b'>'),
            DW_FORM_GNU_ref_alt | DW_FORM_strp_sup => {
                _ = text
                    .str(if wide && form != DW_FORM_strp_sup { "<" } else { "<alt " })
                    .hex_alternate(value)
                    .byte(b'>')
            }
            DW_FORM_ref_sig8 => _ = text.str(if wide { ": " } else { "signature: " }).hex_alternate(value),
            DW_FORM_loclistx | DW_FORM_rnglistx => {
                let offset = unit.and_then(|unit| unit.list_offset(self.file, attribute));
                text.str("(index: ")
                    .hex_alternate(value)
                    .str("): ")
                    .hex_alternate(offset.unwrap_or(u64::MAX));
            }
            _ if attribute.is_string_index() => string(text, "(indexed string: ", "): "),
            _ if attribute.is_address_index() => {
                text.str("(index: ")
                    .hex_alternate(value)
                    .str("): ")
                    .hex_alternate(unit.and_then(|unit| unit.indexed_address(value)).unwrap_or(0));
            }
            _ => _ = text.hex_alternate(value),
        }
    }

    /// What follows the value.
    #[inline(always)]
    pub(super) fn remark(
        &self,
        text: &mut Text,
        attribute: &Attribute<'a>,
        scope: Scope,
        has_frame_base: bool,
    ) {
        if attribute.is_block() {
            if holds_expression(attribute) || attribute.form == DW_FORM_exprloc {
                self.location(text.byte(b'\t'), attribute.data, scope, has_frame_base);
            }
        } else if attribute.is_list(scope.format)
            && (attribute.is_location() || attribute.name == DW_AT_loclists_base)
        {
            text.str(" (location list)");
        } else if let Some(meaning) = meaning(attribute.name, attribute.value) {
            append_meaning(text.str("\t("), meaning, attribute.value).byte(b')');
        }
    }
}
