//! The sections that declare things, as rows.

use super::{
    instruction::{Index, Space},
    module::{Function, Module, Row},
    spelling::write_operator,
};
use crate::{
    Key,
    content::LISTING_LIMIT,
    view::{clipped, one_line},
};
use base::Text;
use std::{borrow::Cow, fmt::Debug};
use wasmparser::{
    BinaryReader, ConstExpr, Element, ElementItems, ElementKind, Export, ExternalKind, FromReader, Global,
    ImportSectionReader, MemoryType, Naming, Operator, RecGroup, SectionLimited, Table, TableInit, TagType,
    TypeRef, ValType,
};

/// Calls `take` for each entry of a section.
pub fn entries<'a, T: FromReader<'a>>(
    section: &'a [u8],
    mut take: impl FnMut(T) -> Option<()>,
) -> Option<()> {
    SectionLimited::new(BinaryReader::new(section, 0))
        .ok()?
        .into_iter()
        .try_for_each(|entry| take(entry.ok()?))
}

/// Calls `take` for each run of a function's locals, and returns the size of their declarations.
pub fn locals(body: &[u8], mut take: impl FnMut(u32, ValType)) -> Option<usize> {
    let mut reader = BinaryReader::new(body, 0);
    for _ in 0..reader.read_var_u32().ok()? {
        take(reader.read_var_u32().ok()?, reader.read().ok()?);
    }
    Some(reader.current_position())
}

/// Reads one section into rows, and tells the module what they declare.
pub struct Rows<'m> {
    pub module: &'m mut Module,
    pub rows: Vec<Row>,
    /// The memory that the rows take.
    pub size: usize,
}

impl Rows<'_> {
    fn add(&mut self, text: impl Into<Cow<'static, str>>, index: Option<(Space, u32)>) -> Option<()> {
        let text = text.into();
        self.size += size_of::<Row>() + text.len();
        self.rows.push(Row { text, index: index.map(|(space, number)| Index { space, number }) });
        // A compact list of imports names its module once for any number of them.
        (self.size < LISTING_LIMIT).then_some(())
    }

    fn debug(&mut self, entry: impl Debug) -> Option<()> {
        self.add(format!("{entry:?}"), None)
    }

    /// Returns its value, if it is a plain number.
    fn expression(&mut self, expression: &ConstExpr<'_>) -> Option<Option<u32>> {
        let (first_row, mut value) = (self.rows.len(), None);
        for operator in expression.get_operators_reader() {
            match operator.ok()? {
                Operator::RefFunc { function_index } => {
                    self.add("ref.func ", Some((Space::Function, function_index)))
                }
                Operator::GlobalGet { global_index } => {
                    self.add("global.get ", Some((Space::Global, global_index)))
                }
                operator => {
                    if let Operator::I32Const { value: constant } = operator {
                        value = Some(constant as u32);
                    }
                    let mut text = Text::new();
                    write_operator(&operator, &mut text);
                    self.add(text.to_string(), None)
                }
            }?;
        }
        Some(value.filter(|_| self.rows.len() == first_row + 2))
    }

    pub fn types(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |group: RecGroup| {
            if group.is_explicit_rec_group() {
                self.add(format!("group of {}", group.types().len()), None)?;
            }
            group.types().try_for_each(|kind| {
                self.module.types.push(kind.to_string());
                self.add(kind.to_string(), None)
            })
        })
    }

    pub fn imports(&mut self, section: &[u8]) -> Option<()> {
        for import in ImportSectionReader::new(BinaryReader::new(section, 0)).ok()?.into_imports() {
            let import = import.ok()?;
            let name = [import.module, import.name].map(|name| one_line(name.as_bytes())).join(".");
            match import.ty {
                TypeRef::Func(type_index) | TypeRef::FuncExact(type_index) => {
                    let exact = if matches!(import.ty, TypeRef::Func(_)) { "" } else { "exact " };
                    self.add(format!("{name}: function of {exact}type "), Some((Space::Type, type_index)))?;
                    let name = Some(clipped(name.as_bytes()));
                    let function = Function { name, type_index, range: 0..0, starts: [0; 2], go_slot: None };
                    self.module.functions.push(function);
                }
                kind => {
                    self.module.globals.extend(matches!(kind, TypeRef::Global(_)).then(|| Key::of(&name)));
                    self.add(format!("{name}: {kind:?}"), None)?
                }
            }
        }
        Some(())
    }

    pub fn tables(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |table: Table<'_>| {
            self.debug(table.ty)?;
            if let TableInit::Expr(value) = &table.init {
                self.expression(value)?;
            }
            Some(())
        })
    }

    pub fn memories(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |memory: MemoryType| self.debug(memory))
    }

    pub fn tags(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |tag: TagType| self.add("tag of type ", Some((Space::Type, tag.func_type_idx))))
    }

    pub fn globals(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |global: Global<'_>| {
            let first_row = self.rows.len();
            self.debug(global.ty)?;
            self.expression(&global.init_expr)?;
            self.module.globals.push(Key::of(&self.rows[first_row..]));
            Some(())
        })
    }

    fn function(&mut self, number: u32) -> Option<&mut Function> {
        self.module.functions.get_mut(number as usize)
    }

    pub fn exports(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |Export { name, kind, index }: Export<'_>| {
            let (word, space) = match kind {
                ExternalKind::Func => ("function", Some(Space::Function)),
                ExternalKind::FuncExact => ("exact function", Some(Space::Function)),
                ExternalKind::Global => ("global", Some(Space::Global)),
                ExternalKind::Table => ("table", None),
                ExternalKind::Memory => ("memory", None),
                ExternalKind::Tag => ("tag", None),
            };
            if let Some(function) = self.function(index).filter(|_| space == Some(Space::Function)) {
                function.name.get_or_insert_with(|| clipped(name.as_bytes()));
            }
            let text = format!("{}: {word} ", one_line(name.as_bytes()));
            match space {
                Some(space) => self.add(text, Some((space, index))),
                None => self.add(format!("{text}{index}"), None),
            }
        })
    }

    pub fn start(&mut self, section: &[u8]) -> Option<()> {
        let mut reader = BinaryReader::new(section, 0);
        let number = reader.read_var_u32().ok().filter(|_| reader.eof())?;
        self.add("function ", Some((Space::Function, number)))
    }

    pub fn elements(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |element: Element<'_>| {
            let first_slot = match &element.kind {
                ElementKind::Passive => self.add("passive segment", None).map(|()| None),
                ElementKind::Declared => self.add("declared segment", None).map(|()| None),
                ElementKind::Active { table_index, offset_expr } => {
                    self.add(format!("segment of table {}, at", table_index.unwrap_or(0)), None)?;
                    self.expression(offset_expr)
                }
            }?;
            match element.items {
                ElementItems::Functions(numbers) => (0..).zip(numbers).try_for_each(|(position, number)| {
                    let number = number.ok()?;
                    if let Some(function) = self.function(number) {
                        function.go_slot = first_slot.and_then(|first| first.checked_add(position));
                    }
                    self.add("function ", Some((Space::Function, number)))
                }),
                ElementItems::Expressions(kind, values) => {
                    self.add(format!("of {kind}"), None)?;
                    values.into_iter().try_for_each(|value| self.expression(&value.ok()?).map(drop))
                }
            }
        })
    }

    pub fn function_names(&mut self, section: &[u8]) -> Option<()> {
        entries(section, |Naming { index, name }: Naming<'_>| {
            if let Some(function) = self.function(index) {
                function.name = Some(clipped(name.as_bytes()));
            }
            self.add(one_line(name.as_bytes()) + ": function ", Some((Space::Function, index)))
        })?;
        // They are stored by index, so their order follows from that of the functions.
        self.rows.sort_by(|a, b| a.text.cmp(&b.text));
        Some(())
    }
}
