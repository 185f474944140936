//! What a module defines, with each reference apart from the bytes around it.

use super::instruction::{Code, Index, Instruction, Operand, Space};
use crate::{Blob, Key};
use std::{borrow::Cow, ops::Range};

pub(super) const ELEMENTS: &str = "element section";

/// A line of a table: some text, and then the index that it may end in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    pub text: Cow<'static, str>,
    pub index: Option<Index>,
}

/// A section that declares things.
pub struct Table {
    pub title: &'static str,
    pub range: Range<usize>,
    pub rows: Vec<Row>,
}

pub struct Function {
    /// From the section of names, or else from an import or export.
    pub name: Option<String>,
    pub type_index: u32,
    /// With its size. Empty for an import.
    pub range: Range<usize>,
    /// Where the declarations of its locals start, and where its instructions do.
    pub(super) starts: [usize; 2],
    pub(super) go_slot: Option<u32>,
}

#[derive(Default)]
pub struct Module {
    pub blob: Blob,
    pub tables: Vec<Table>,
    /// The imported ones come first.
    pub functions: Vec<Function>,
    /// For each type and global, what its declaration says.
    pub types: Vec<String>,
    pub globals: Vec<Key>,
    /// A section that is compared as bytes may refer to functions.
    pub has_other_references: bool,
}

/// What one reading of a function finds.
#[derive(Default)]
pub struct Outline {
    /// Where the instructions start that may mean something else in equal bytes, other than those that name globals.
    pub sites: Vec<u32>,
    pub callees: Vec<u32>,
    /// A rough hash of the instructions, without indexes and what may be addresses.
    pub content: u64,
    /// Likewise, without any operands.
    pub shape: u64,
    pub is_unreadable: bool,
}

impl Module {
    pub fn count(&self, space: Space) -> usize {
        match space {
            Space::Function => self.functions.len(),
            Space::Type => self.types.len(),
            Space::Global => self.globals.len(),
        }
    }

    /// The functions in its tables, in order.
    pub fn elements(&self) -> impl Iterator<Item = u32> {
        let rows = self.tables.iter().filter(|table| table.title == ELEMENTS).flat_map(|table| &table.rows);
        rows.filter_map(|row| row.index)
            .filter(|index| index.space == Space::Function)
            .map(|index| index.number)
    }

    pub fn size_field(&self, function: &Function) -> &[u8] {
        &self.blob[function.range.start..function.starts[0]]
    }

    pub fn locals(&self, function: &Function) -> &[u8] {
        &self.blob[function.starts[0]..function.starts[1]]
    }

    pub fn code(&self, function: &Function) -> Code<'_> {
        Code { bytes: &self.blob[function.starts[1]..function.range.end], go_slot: function.go_slot }
    }

    /// The lines before a function's instructions.
    pub fn header(&self, function: &Function) -> Vec<Row> {
        let index = Some(Index { space: Space::Type, number: function.type_index });
        let mut rows = vec![Row { text: "type ".into(), index }];
        super::tables::locals(self.locals(function), |count, kind| {
            rows.push(Row { text: format!("locals: {count} {kind}").into(), index: None })
        });
        rows
    }

    pub fn outline(&self, function: &Function) -> Outline {
        let (code, mut outline) = (self.code(function), Outline::default());
        let mix = |hash: u64, more: u64| hash.wrapping_mul(0x100_0000_01b3) ^ more;
        for Instruction { range, operand, .. } in code.instructions(0..code.bytes.len()) {
            let opcode = u64::from(code.bytes[range.start]);
            outline.shape = mix(outline.shape, opcode);
            let last = if matches!(operand, Operand::None) { code.bytes[range.end - 1] } else { 0 };
            outline.content = mix(outline.content, opcode << 8 | u64::from(last));
            match operand {
                Operand::None | Operand::Large(_) | Operand::Index(Index { space: Space::Global, .. }) => {
                    continue;
                }
                Operand::Index(Index { space: Space::Function, number }) => outline.callees.push(number),
                Operand::Unreadable => outline.is_unreadable = true,
                Operand::Index(_) | Operand::ReturnAddress(_) => {}
            }
            outline.sites.push(range.start as u32);
        }
        outline
    }
}
