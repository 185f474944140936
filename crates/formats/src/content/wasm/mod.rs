//! WebAssembly modules: their sections, the tables that those declare, and each function.

mod instruction;
mod module;
mod spelling;
mod tables;

pub use instruction::{Code, Index, Instruction, Operand, Space};
pub use module::{Function, Module, Outline, Row, Table};
pub use spelling::write_instruction;

use crate::{Format, Order, Role::*, parts::Parts, view::clipped};
use base::Reader;
use std::{collections::HashSet, ops::Range, sync::Arc};
use tables::Rows;

pub(crate) const FORMAT: Format = Format {
    name: "WebAssembly module",
    recognises: |data, _| data.starts_with(b"\0asm\x01\0\0\0"),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const SECTIONS: &str =
    "custom type import function table memory global export start element code data count tag";
/// The sections that are compared as files, and that cannot refer to a function in a way that matters.
const WITHOUT_REFERENCES: [&str; 3] = ["data", "count", "target_features"];
const FUNCTION_NAMES: u8 = 1;

type ReadRows = fn(&mut Rows<'_>, &[u8]) -> Option<()>;

fn table_of(id: u8) -> Option<(&'static str, ReadRows)> {
    Some(match id {
        1 => ("type section", |rows, bytes| rows.types(bytes)),
        2 => ("imports", |rows, bytes| rows.imports(bytes)),
        4 => ("table section", |rows, bytes| rows.tables(bytes)),
        5 => ("memory section", |rows, bytes| rows.memories(bytes)),
        6 => ("global section", |rows, bytes| rows.globals(bytes)),
        7 => ("exports", |rows, bytes| rows.exports(bytes)),
        8 => ("start section", |rows, bytes| rows.start(bytes)),
        9 => (module::ELEMENTS, |rows, bytes| rows.elements(bytes)),
        13 => ("tag section", |rows, bytes| rows.tags(bytes)),
        _ => return None,
    })
}

fn sized<'a>(reader: &mut Reader<'a>) -> Option<Reader<'a>> {
    let size = reader.uleb()?;
    reader.take(size)
}

fn span(reader: Reader<'_>) -> Range<usize> {
    reader.position()..reader.position() + reader.rest().len()
}

struct Parser<'p, 'a> {
    parts: &'p mut Parts<'a>,
    module: Module,
    /// The functions that are declared, and wait for their code.
    declared: Range<usize>,
    is_from_go: bool,
}

impl Parser<'_, '_> {
    fn table(&mut self, title: &'static str, read: ReadRows, section: Reader<'_>) -> Option<()> {
        let mut rows = Rows { module: &mut self.module, rows: Vec::new(), size: 0 };
        let is_new = rows.module.tables.iter().all(|table| table.title != title);
        if !is_new || read(&mut rows, section.rest()).is_none() {
            self.parts.spend(rows.size)?;
            return self.part(title, section);
        }
        let table = Table { title, range: span(section), rows: rows.rows };
        self.parts.at(section.position()).bytes(title, section.rest().len(), Program);
        self.module.tables.push(table);
        Some(())
    }

    fn part(&mut self, name: &str, section: Reader<'_>) -> Option<()> {
        let kind = name.strip_suffix(" section").unwrap_or(name);
        self.module.has_other_references |= !WITHOUT_REFERENCES.contains(&kind);
        self.parts.at(section.position());
        self.parts.part(name, section.rest().len())
    }

    /// Each function's type is compared with its code.
    fn declare_functions(&mut self, section: Reader<'_>) -> Option<()> {
        let first = self.module.functions.len();
        tables::entries(section.rest(), |type_index: u32| {
            let function = Function { name: None, type_index, range: 0..0, starts: [0; 2], go_slot: None };
            self.module.functions.push(function);
            self.parts.spend(size_of::<Function>() + size_of::<Outline>())
        })?;
        self.declared = first..self.module.functions.len();
        self.parts.bytes("function section", section.rest().len(), Derived);
        Some(())
    }

    fn code(&mut self, mut section: Reader<'_>) -> Option<()> {
        let start = section.position();
        if section.uleb()? != self.declared.len() as u64 {
            return self.parts.refuse("there are not as many functions as are declared");
        }
        self.parts.bytes("function count", section.position() - start, Derived);
        let first = section.position();
        for function in &mut self.module.functions[std::mem::take(&mut self.declared)] {
            let (start, body) = (section.position(), sized(&mut section)?);
            let locals = tables::locals(body.rest(), |_, _| ()).unwrap_or(0);
            function.range = start..section.position();
            function.starts = [body.position(), body.position() + locals];
        }
        self.parts.bytes("code section", section.position() - first, Program);
        Some(())
    }

    fn names(&mut self, mut section: Reader<'_>) -> Option<()> {
        let mut rest = section;
        while let (Some(id), Some(list)) = (section.u8(), sized(&mut section)) {
            self.parts.at(rest.position()).number("kind of names", 1, Data);
            self.parts.bytes("size of names", list.position() - rest.position() - 1, Derived);
            match id {
                FUNCTION_NAMES => {
                    self.table("function names", |rows, bytes| rows.function_names(bytes), list)?
                }
                _ => self.parts.part(format!("name section, part {id}"), list.rest().len())?,
            }
            rest = section;
        }
        Some(())
    }

    fn section(&mut self, id: u8, name: &str, section: Reader<'_>) -> Option<()> {
        self.parts.at(section.position());
        match (id, name) {
            _ if let Some((title, read)) = table_of(id) => self.table(title, read, section),
            (3, _) => self.declare_functions(section),
            (10, _) => self.code(section),
            (0, "name") => self.names(section),
            (0, "producers") => {
                self.is_from_go = memchr::memmem::find(section.rest(), b"Go cmd/compile").is_some();
                self.parts.text("producers", section.rest().len(), Toolchain);
                Some(())
            }
            _ => self.part(&format!("{name} section"), section),
        }
    }
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    parts.bytes("magic and version", 8, Data);
    let mut reader = parts.view().reader(8)?;
    let module = Module { blob: parts.blob.clone(), ..Module::default() };
    let mut parser = Parser { parts, module, declared: 0..0, is_from_go: false };
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    while !reader.is_empty() {
        let start = parser.parts.at(reader.position()).position();
        let (id, mut section) = (reader.u8()?, sized(&mut reader)?);
        u32::try_from(section.rest().len()).ok()?;
        parser.parts.bytes("section header", section.position() - start, Derived);
        let name = if id == 0 {
            clipped(sized(&mut section)?.rest())
        } else {
            SECTIONS.split(' ').nth(id.into())?.into()
        };
        if id != 0 && !seen.insert(id) {
            return parser.parts.refuse(format!("it has a second {name} section"));
        }
        parser.section(id, &name, section)?;
        order.push(format!("{name} ({id})\n"));
    }
    let Parser { mut module, declared, is_from_go, .. } = parser;
    if !declared.is_empty() {
        return parts.refuse("functions are declared, but have no code");
    }
    module.functions.iter_mut().filter(|_| !is_from_go).for_each(|function| function.go_slot = None);
    parts.module = Some(Arc::new(module));
    parts.fact("sections", order.concat())?;
    parts.rest_is_encoded()
}
