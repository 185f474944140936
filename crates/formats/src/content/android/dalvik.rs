//! Dalvik's instructions.

use super::{
    names::Table,
    sink::{Lister, Sink},
};
use crate::{content::instruction_names, view::View};
use std::sync::LazyLock;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arithmetic = |ending: &str| {
        let whole = "add sub mul div rem and or xor shl shr ushr";
        [(whole, "int"), (whole, "long"), (&whole[..19], "float"), (&whole[..19], "double")]
            .map(|(names, kind)| format!("{names}:-{kind}{ending}"))
    };
    let (plain, in_place) = (arithmetic(""), arithmetic("/2addr"));
    let before = [
        "nop",
        "move move-wide move-object: /from16 /16",
        "move-result: -wide -object",
        "move-exception",
        "return:-void  -wide -object",
        "const:/4 /16  /high16",
        "const-wide:/16 /32  /high16",
        "const-string const-string/jumbo const-class monitor-enter monitor-exit check-cast instance-of array-length",
        "new-instance new-array filled-new-array filled-new-array/range fill-array-data throw",
        "goto: /16 /32",
        "packed-switch sparse-switch cmpl-float cmpg-float cmpl-double cmpg-double cmp-long",
        "if-:eq ne lt ge gt le",
        "if-:eqz nez ltz gez gtz lez",
        "unused-:3e 3f 40 41 42 43",
        "aget aput iget iput sget sput: -wide -object -boolean -byte -char -short",
        "invoke-:virtual super direct static interface",
        "unused-73",
        "invoke-virtual invoke-super invoke-direct invoke-static invoke-interface:/range",
        "unused-:79 7a",
        "neg-int not-int neg-long not-long neg-float neg-double",
        "int-to-:long float double",
        "long-to-:int float double",
        "float-to-:int long double",
        "double-to-:int long float",
        "int-to-:byte char short",
    ];
    let after = [
        "add rsub mul div rem and or xor:-int/lit16",
        "add rsub mul div rem and or xor shl shr ushr:-int/lit8",
    ];
    let rows: Vec<&str> =
        before.into_iter().chain(plain.iter().chain(&in_place).map(|row| &**row)).chain(after).collect();
    let mut names = instruction_names(&rows);
    names.resize(0xfa, "unused".into());
    names.extend(instruction_names(&[
        "invoke-polymorphic invoke-custom: /range",
        "const-method-:handle type",
    ]));
    names
});

/// In units of two bytes.
fn length(opcode: usize) -> usize {
    match opcode {
        0x18 => 5,
        0xfa | 0xfb => 4,
        0x03
        | 0x06
        | 0x09
        | 0x14
        | 0x17
        | 0x1b
        | 0x24..=0x26
        | 0x2a..=0x2c
        | 0x6e..=0x72
        | 0x74..=0x78
        | 0xfc
        | 0xfd => 3,
        0x02 | 0x05 | 0x08 | 0x13 | 0x15 | 0x16 | 0x19 | 0x1a | 0x1c | 0x1f | 0x20 | 0x22 | 0x23 | 0x29 => 2,
        0x2d..=0x3d | 0x44..=0x6d | 0x90..=0xaf | 0xd0..=0xe2 | 0xfe | 0xff => 2,
        _ => 1,
    }
}

impl<S: Sink> Lister<'_, S> {
    /// Registers and literals are shown as the numbers that the instruction holds.
    pub fn instructions(&mut self, code: View<'_>) -> Option<()> {
        let mut start = 0;
        while let Some(first) = code.number(start, 2) {
            let table_size = match first {
                0x100 => 8 + 4 * code.number(start + 2, 2)?,
                0x200 => 4 + 8 * code.number(start + 2, 2)?,
                0x300 => 8 + (code.number(start + 2, 2)? * code.number(start + 4, 4)?).next_multiple_of(2),
                _ => 0,
            };
            if table_size > 0 {
                self.sink.rows(code.bytes(start, table_size)?);
                start += table_size;
                continue;
            }
            let instruction = code.part(start, 2 * length(first & 0xff))?;
            self.instruction(first, instruction)?;
            start += instruction.data.len();
        }
        Some(())
    }

    #[inline]
    fn instruction(&mut self, first: usize, instruction: View<'_>) -> Option<()> {
        let opcode = first & 0xff;
        let (table, index_size) = match opcode {
            0x1a => (Table::Strings, 2),
            0x1b => (Table::Strings, 4),
            0x1c | 0x1f | 0x20 | 0x22..=0x25 => (Table::Types, 2),
            0x52..=0x6d => (Table::Fields, 2),
            0x6e..=0x72 | 0x74..=0x78 | 0xfa | 0xfb => (Table::Methods, 2),
            0xff => (Table::Prototypes, 2),
            _ => (Table::Strings, 0),
        };
        // A polymorphic call ends with a second index.
        let has_prototype = matches!(opcode, 0xfa | 0xfb);
        let size = instruction.data.len() - 2 - index_size - 2 * usize::from(has_prototype);
        let operand = if size > 0 { instruction.number(2 + index_size, size)? } else { 0 };
        self.sink.put((first, operand), |text| {
            text.spaces(2).str(&NAMES[opcode]).byte(b' ').hex_byte((first >> 8) as u8)
        });
        if index_size > 0 {
            self.mark(", ").name(table, instruction.number(2, index_size)?)?;
        }
        if size > 0 {
            self.sink.decorate(|text| text.str(", ").hex_alternate(operand as u64));
        }
        if has_prototype {
            self.mark(", ").name(Table::Prototypes, instruction.number(6, 2)?)?;
        }
        self.mark("\n");
        Some(())
    }
}

#[test]
fn names_line_up_with_opcodes() {
    let names = [0x1a, 0x52, 0x78, 0x90, 0xcf, 0xe2, 0xff].map(|opcode| &*NAMES[opcode]);
    let expected =
        "const-string iget invoke-interface/range add-int rem-double/2addr ushr-int/lit8 const-method-type";
    assert_eq!(names.join(" "), expected);
}
