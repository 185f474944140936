//! The content of a GNU property note.

use super::View;
use crate::bit_names;
use base::Text;
use elf::*;

const X86_ISA: &str = "x86-64-baseline|x86-64-v2|x86-64-v3|x86-64-v4";
const X86_FEATURES: &str = "x86|x87|MMX|XMM|YMM|ZMM|FXSR|XSAVE|XSAVEOPT|XSAVEC|TMM|MASK";
const X86_FIRST_ISA: &str = "i486|586|686|SSE|SSE2|SSE3|SSSE3|SSE4_1|SSE4_2|AVX|AVX2|AVX512F|AVX512CD|AVX512ER|\
    AVX512PF|AVX512VL|AVX512DQ|AVX512BW";
const X86_SECOND_ISA: &str = "CMOV|SSE|SSE2|SSE3|SSSE3|SSE4_1|SSE4_2|AVX|AVX2|FMA|AVX512F|AVX512CD|AVX512ER|\
    AVX512PF|AVX512VL|AVX512DQ|AVX512BW|AVX512_4FMAPS|AVX512_4VNNIW|AVX512_BITALG|AVX512_IFMA|AVX512_VBMI|\
    AVX512_VBMI2|AVX512_VNNI|AVX512_BF16";

/// For a property that is a set of bits: its label, the bits' names, and the text for none.
fn bit_set(machine: u16, kind: u32) -> Option<(&'static str, &'static str, &'static str)> {
    Some(match (family(machine), kind) {
        (_, 0xb000_8000) => ("1_needed", "indirect external access", ""),
        (EM_AARCH64, 0xc000_0000) => ("AArch64 feature", "BTI|PAC|GCS", ""),
        (EM_386 | EM_X86_64, _) => match kind {
            0xc000_0000 => ("x86 ISA used", X86_FIRST_ISA, ""),
            0xc000_0001 => ("x86 ISA needed", X86_FIRST_ISA, ""),
            0xc000_0002 => ("x86 feature", "IBT|SHSTK|LAM_U48|LAM_U57", "<None>"),
            0xc000_8000 => ("x86 ISA needed", X86_SECOND_ISA, "<None>"),
            0xc000_8001 => ("x86 feature needed", X86_FEATURES, "<None>"),
            0xc000_8002 => ("x86 ISA needed", X86_ISA, ""),
            0xc001_0000 => ("x86 ISA used", X86_SECOND_ISA, "<None>"),
            0xc001_0001 => ("x86 feature used", X86_FEATURES, "<None>"),
            0xc001_0002 => ("x86 ISA used", X86_ISA, ""),
            _ => return None,
        },
        _ => return None,
    })
}

impl View<'_> {
    pub(super) fn properties(&self, descriptor: &[u8], text: &mut Text) {
        text.str("      Properties: ");
        if descriptor.len() < 8 || !descriptor.len().is_multiple_of(self.elf.encoding.word_size()) {
            text.str("<corrupt GNU_PROPERTY_TYPE, size = ").hex_alternate(descriptor.len() as u64).str(">\n");
            return;
        }
        for (index, property) in properties(descriptor, self.elf.encoding).enumerate() {
            if index > 0 {
                text.str(if self.style.wide { ", " } else { "\n\t" });
            }
            match property.data {
                Some(data) => self.property(property.kind, data, text),
                None => {
                    _ = text
                        .str("<corrupt type (")
                        .hex_alternate(property.kind)
                        .str(") datasz: ")
                        .hex_alternate(property.size)
                        .str(">\n")
                }
            }
        }
        text.newline();
    }

    fn property(&self, kind: u32, data: &[u8], text: &mut Text) {
        let bits = bit_set(self.elf.machine(), kind);
        let (label, size) = match (bits, kind) {
            (Some((label, ..)), _) => (format!("{label}: "), 4),
            (_, 1) => ("stack size: ".into(), self.elf.encoding.word_size()),
            (_, 2) => ("no copy on protected ".into(), 0),
            (_, 3) => ("memory seal ".into(), 0),
            (_, 0xb000_0000..0xb000_8000) => (format!("UINT32_AND ({kind:#x}): "), 4),
            (_, 0xb000_8000..0xb001_0000) => (format!("UINT32_OR ({kind:#x}): "), 4),
            _ => {
                let range = ["unknown", "processor-specific", "application-specific"];
                text.byte(b'<')
                    .str(range[usize::from(kind >= 0xc000_0000) + usize::from(kind >= 0xe000_0000)]);
                text.str(" type ").hex_alternate(kind).str(" data: ");
                data.iter().fold(text, |text, &byte| text.hex_byte(byte).byte(b' ')).byte(b'>');
                return;
            }
        };
        text.str(label);
        match (self.elf.encoding.reader(data).uint(size).filter(|_| data.len() == size), bits) {
            (None, _) => text.str("<corrupt length: ").hex_alternate(data.len() as u64).str("> "),
            (Some(0), Some((_, _, none))) => text.str(none),
            (Some(value), Some((_, names, _))) => {
                let names = bit_names(names, value)
                    .map(|(bit, name)| name.map_or(format!("<unknown: {bit:x}>"), String::from));
                text.str(names.collect::<Vec<_>>().join(", "))
            }
            (Some(_), None) if size == 0 => text,
            (Some(value), None) => text.hex_alternate(value),
        };
    }
}
