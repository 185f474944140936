//! The instructions of the Java virtual machine.

use super::Pool;
use crate::{content::instruction_names, view::View};
use base::Text;
use std::sync::LazyLock;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    instruction_names(&[
        "nop aconst_null",
        "iconst_:m1 0 1 2 3 4 5",
        "lconst_:0 1",
        "fconst_:0 1 2",
        "dconst_:0 1",
        "bipush sipush ldc ldc_w ldc2_w",
        "i l f d a:load",
        "i l f d a:load_0 load_1 load_2 load_3",
        "i l f d a b c s:aload",
        "i l f d a:store",
        "i l f d a:store_0 store_1 store_2 store_3",
        "i l f d a b c s:astore",
        "pop pop2",
        "dup dup2: _x1 _x2",
        "swap",
        "i l f d:add",
        "i l f d:sub",
        "i l f d:mul",
        "i l f d:div",
        "i l f d:rem",
        "i l f d:neg",
        "i l:shl",
        "i l:shr",
        "i l:ushr",
        "i l:and",
        "i l:or",
        "i l:xor",
        "iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg",
        "if if_icmp:eq ne lt ge gt le",
        "if_acmp:eq ne",
        "goto jsr ret tableswitch lookupswitch",
        "i l f d a :return",
        "getstatic putstatic getfield putfield",
        "invoke:virtual special static interface dynamic",
        "new newarray anewarray arraylength athrow checkcast instanceof monitorenter monitorexit wide multianewarray",
        "ifnull ifnonnull goto_w jsr_w",
    ])
});

/// Branches are relative and lines have no offsets, so that one change shows as one line.
pub fn list(code: &[u8], pool: &Pool<'_>, text: &mut Text) -> Option<()> {
    let mut reader = View::big(code).reader(0)?;
    while let Some(opcode) = reader.u8() {
        text.spaces(2).str(NAMES.get(usize::from(opcode))?);
        match opcode {
            0x10 => write!(text, " {}", reader.i8()?),
            0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => write!(text, " {}", reader.u8()?),
            0x11 => write!(text, " {}", reader.i16()?),
            0x99..=0xa8 | 0xc6 | 0xc7 => write!(text, " {:+}", reader.i16()?),
            0xc8 | 0xc9 => write!(text, " {:+}", reader.i32()?),
            0x12 => write!(text, " {}", pool.describe(reader.u8()?.into(), 0)),
            0x13 | 0x14 | 0xb2..=0xb8 | 0xbb | 0xbd | 0xc0 | 0xc1 => {
                write!(text, " {}", pool.next(&mut reader)?)
            }
            0xb9 | 0xba => write!(text, " {}, {}", pool.next(&mut reader)?, reader.u16()? >> 8),
            0xc5 => write!(text, " {}, {}", pool.next(&mut reader)?, reader.u8()?),
            0x84 => write!(text, " {}, {}", reader.u8()?, reader.i8()?),
            0xc4 => {
                let widened = reader.u8()?;
                write!(text, " {} {}", NAMES.get(usize::from(widened))?, reader.u16()?);
                if widened == 0x84 {
                    write!(text, ", {}", reader.i16()?);
                }
            }
            0xaa | 0xab => {
                reader.align(4);
                let (default, first) = (reader.i32()?, reader.i32()?);
                let keys = if opcode == 0xaa { first..=reader.i32()? } else { 1..=first };
                for key in keys {
                    write!(
                        text,
                        "\n    {}: {:+}",
                        if opcode == 0xaa { key } else { reader.i32()? },
                        reader.i32()?
                    );
                }
                write!(text, "\n    default: {default:+}");
            }
            _ => {}
        }
        text.newline();
    }
    Some(())
}

#[test]
fn names_line_up_with_opcodes() {
    let names = [0x12, 0x59, 0x84, 0xb1, 0xc9].map(|opcode| &*NAMES[opcode]);
    assert_eq!(names, ["ldc", "dup", "iinc", "return", "jsr_w"]);
}
