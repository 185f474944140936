//! DWARF expressions.

use super::Dumper;
use base::Text;
use debug::dwarf::*;

/// An entry value holds an expression, which could hold another without end.
const NESTING_LIMIT: u8 = 32;

/// `3 byte block: 1 2 3 `
#[inline]
pub(super) fn block<'t>(text: &'t mut Text, bytes: &[u8]) -> &'t mut Text {
    bytes.iter().fold(text.byte(b' ').dec(bytes.len() as u64).str(" byte block: "), |text, &byte| {
        text.hex(byte).byte(b' ')
    })
}

/// What is needed to print the expressions of one unit.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub format: Format,
    pub unit_offset: u64,
}

impl Dumper<'_, '_> {
    /// In parentheses, with a remark if it needs a frame base and there is none.
    #[inline]
    pub(super) fn location(&self, text: &mut Text, data: &[u8], scope: Scope, has_frame_base: bool) {
        let needs_frame_base = self.operations(text.byte(b'('), data, scope, 0);
        text.byte(b')');
        if needs_frame_base && !has_frame_base {
            text.str(" [without DW_AT_frame_base]");
        }
    }

    /// Returns whether the expression uses the frame base.
    fn operations(&self, text: &mut Text, data: &[u8], scope: Scope, nesting: u8) -> bool {
        let (mut reader, mut needs_frame_base) = (self.file.elf.encoding.reader(data), false);
        while !reader.is_empty() {
            if reader.position() > 0 {
                text.str("; ");
            }
            let Some(Operation { code, operands }) = Operation::read(&mut reader, scope.format) else {
                text.str("<corrupt operation>");
                break;
            };
            needs_frame_base |= code == DW_OP_fbreg;
            match code {
                DW_OP_lit0..DW_OP_reg0 => text.str("DW_OP_lit").dec(code - DW_OP_lit0),
                DW_OP_reg0..DW_OP_breg0 => text.str("DW_OP_reg").dec(code - DW_OP_reg0),
                DW_OP_breg0..DW_OP_regx => text.str("DW_OP_breg").dec(code - DW_OP_breg0),
                _ => text.str(operation_name(code).unwrap_or_default()),
            };
            match operands {
                Operands::Unknown => {
                    text.str(if code < 0xe0 { "(Unknown" } else { "(User defined" })
                        .str(" location op ")
                        .hex_alternate(code)
                        .byte(b')');
                    break;
                }
                Operands::Expression(inner) if nesting < NESTING_LIMIT => {
                    needs_frame_base |= self.operations(text.str(": ("), inner, scope, nesting + 1);
                    text.byte(b')');
                }
                _ => self.operands(text, code, operands, scope),
            }
        }
        needs_frame_base
    }

    #[inline]
    fn operands(&self, text: &mut Text, code: u8, operands: Operands<'_>, scope: Scope) {
        fn reference(text: &mut Text, offset: u64) -> &mut Text {
            text.str(" <").hex_alternate(offset).byte(b'>')
        }
        let local = |offset: u64| scope.unit_offset.wrapping_add(offset);
        let register = |text: &mut Text, number| _ = self.registers.short(text.str(" ("), number).byte(b')');
        match operands {
            Operands::None | Operands::Unknown => {}
            Operands::Address(address) => _ = text.str(": ").hex(address),
            Operands::Unsigned(value) => _ = text.str(": ").dec(value),
            Operands::Signed(value) => _ = text.str(": ").signed(value),
            Operands::Register(number, offset) => {
                let is_extended = code >= DW_OP_regx;
                register(if is_extended { text.str(": ").dec(number) } else { text }, number);
                offset.map(|offset| text.str(if is_extended { " " } else { ": " }).signed(offset));
            }
            Operands::Local(offset)
                if matches!(code, DW_OP_call2 | DW_OP_call4 | DW_OP_GNU_parameter_ref) =>
            {
                _ = reference(text.byte(b':'), local(offset))
            }
            // Type 0 is the generic one.
            Operands::Local(offset) => _ = reference(text, if offset == 0 { 0 } else { local(offset) }),
            Operands::Global(entry, offset) => {
                reference(text.byte(b':'), entry);
                offset.map(|offset| text.byte(b' ').signed(offset));
            }
            Operands::Index(index) => _ = reference(text, index),
            Operands::BitPiece { size, offset } => {
                _ = text.str(": size: ").dec(size).str(" offset: ").dec(offset).byte(b' ')
            }
            Operands::Bytes(bytes) | Operands::Expression(bytes) => _ = block(text, bytes),
            Operands::TypedBytes(kind, bytes) => {
                _ = block(reference(text.byte(b':'), local(kind)).byte(b' '), bytes)
            }
            Operands::Typed(kind, number) => {
                text.str(": ").dec(number);
                if matches!(code, DW_OP_regval_type | DW_OP_GNU_regval_type) {
                    register(text, number);
                }
                reference(text, local(kind));
            }
            Operands::Encoded(how, value) => {
                _ = text
                    .str(": fmt:")
                    .hex_byte(how)
                    .str(" addr:")
                    .hex_zero(value, 2 * usize::from(scope.format.address_size))
            }
        }
    }
}
