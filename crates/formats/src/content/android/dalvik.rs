//! Dalvik's instructions.

use super::{
    addresses::Addresses,
    names::Table,
    sink::{Lister, Sink},
};
use crate::{content::instruction_names, view::View};
use std::{borrow::Cow, sync::LazyLock};

const CONST_STRING: u8 = 0x1a;
pub const CONST_STRING_JUMBO: u8 = 0x1b;
const GOTO: u8 = 0x28;
pub const PACKED_SWITCH: u8 = 0x2b;
pub const SPARSE_SWITCH: u8 = 0x2c;
/// The first units of the tables that lie among the instructions.
const PACKED_TABLE: usize = 0x100;
const SPARSE_TABLE: usize = 0x200;
const ARRAY_TABLE: usize = 0x300;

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
const LENGTHS: [u8; 256] = {
    let (mut lengths, mut opcode) = ([0; 256], 0);
    while opcode < 256 {
        lengths[opcode] = length(opcode);
        opcode += 1;
    }
    lengths
};

const fn length(opcode: usize) -> u8 {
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

#[inline]
pub fn is_table(first: usize) -> bool {
    matches!(first, PACKED_TABLE | SPARSE_TABLE | ARRAY_TABLE)
}

/// The bytes of the instruction or table at `start`, whose first unit is `first`.
#[inline(always)]
pub fn size_at(code: View<'_>, start: usize, first: usize) -> Option<usize> {
    Some(match first {
        PACKED_TABLE => 8 + 4 * code.number(start + 2, 2)?,
        SPARSE_TABLE => 4 + 8 * code.number(start + 2, 2)?,
        ARRAY_TABLE => 8 + (code.number(start + 2, 2)? * code.number(start + 4, 4)?).next_multiple_of(2),
        _ => 2 * usize::from(LENGTHS[first & 0xff]),
    })
}

impl<S: Sink> Lister<'_, S> {
    /// Registers and literals are shown as the numbers that the instruction holds.
    pub fn instructions(&mut self, code: View<'_>, addresses: &Addresses) -> Option<()> {
        let mut start = 0;
        while let Some(first) = code.number(start, 2) {
            let (instruction, unit) = (code.part(start, size_at(code, start, first)?)?, start as i64 / 2);
            start += instruction.data.len();
            match first as u8 {
                0 if is_table(first) => self.table(first, instruction, unit, addresses)?,
                0 if addresses.leaves_out(unit) => {}
                CONST_STRING_JUMBO if !addresses.are_plain() => {
                    self.operation(first & 0xff00 | usize::from(CONST_STRING), 0);
                    self.mark(", ").name(Table::Strings, instruction.number(2, 4)?)?.mark("\n");
                }
                0x26 | GOTO..=SPARSE_SWITCH | 0x32..=0x3d => {
                    let (first, units) = match instruction.data.len() {
                        2 => (first & 0xff, i64::from((first >> 8) as i8)),
                        4 => (first, i64::from(instruction.number(2, 2)? as i16)),
                        _ => (first, i64::from(instruction.number(2, 4)? as i32)),
                    };
                    // A unit that is not counted is no place to go, and must not pass for the one after it.
                    let distance = if addresses.leaves_out(unit + units) {
                        i64::MIN
                    } else {
                        addresses.distance(unit, units)
                    };
                    self.operation(first, distance as u64);
                    self.sink.decorate(|text| text.str(", by ").signed(distance).newline());
                }
                _ => self.instruction(first, instruction)?,
            }
        }
        Some(())
    }

    fn table(&mut self, first: usize, table: View<'_>, unit: i64, addresses: &Addresses) -> Option<()> {
        let mut bytes = Cow::from(table.data);
        if let Some(switch) = addresses.switch_of(unit).filter(|_| first != ARRAY_TABLE) {
            // Both kinds end with their targets.
            for target in bytes.to_mut().as_rchunks_mut().1.iter_mut().rev().take(table.number(2, 2)?) {
                *target =
                    (addresses.distance(switch, i32::from_le_bytes(*target).into()) as i32).to_le_bytes();
            }
        }
        self.sink.rows(&bytes);
        Some(())
    }

    /// Writes the first unit. The caller writes the operand.
    #[inline(always)]
    fn operation(&mut self, first: usize, operand: u64) {
        self.sink.put((first, operand), |text| {
            text.spaces(2).str(&NAMES[first & 0xff]).byte(b' ').hex_byte((first >> 8) as u8)
        });
    }

    #[inline(always)]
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
        let operand = instruction
            .bytes(2 + index_size, size)?
            .iter()
            .rfold(0, |value, &byte| value << 8 | u64::from(byte));
        self.operation(first, operand);
        if index_size > 0 {
            self.mark(", ").name(table, instruction.number(2, index_size)?)?;
        }
        if size > 0 {
            self.sink.decorate(|text| text.str(", ").hex_alternate(operand));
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
