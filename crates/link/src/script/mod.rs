//! Linker scripts and version scripts. The default layout is a script too.

pub mod builtin;
mod expression;
mod glob;
mod lexer;
mod overlay;
mod parse;
mod sections;
mod versions;

pub use expression::{Binary, Expression};
pub use glob::{Glob, Start};
pub use parse::{Command, Parser};

#[derive(Default)]
pub struct Script {
    pub entry: Option<String>,
    pub externs: Vec<String>,
    pub has_sections: bool,
    pub statements: Vec<Statement>,
    pub regions: Vec<Region>,
    pub aliases: Vec<(String, String)>,
    pub headers: Vec<ProgramHeader>,
    pub versions: Vec<Version>,
    /// `INSERT`: statements that go after (or else before) an output section of the default script.
    pub insertions: Vec<(String, bool, Vec<Statement>)>,
    pub separations: Vec<Separation>,
    pub rule_count: u32,
}

/// `NOCROSSREFS`: none of the outputs `from` may refer to another that is among `to`.
pub struct Separation {
    pub from: Vec<String>,
    pub to: Vec<String>,
}

pub enum Statement {
    Assign(Assignment),
    /// Evaluated only for its `ASSERT`.
    Check(Expression),
    Output(Box<Output>),
    Inputs(Rule),
    Data(u8, Expression),
    Fill(Vec<u8>),
}

pub struct Assignment {
    pub name: String,
    pub value: Expression,
    pub is_provided: bool,
    pub is_hidden: bool,
}

#[derive(Default)]
pub struct Output {
    pub name: String,
    pub address: Option<Expression>,
    pub load_address: Option<Expression>,
    pub align: Option<Expression>,
    pub input_align: Option<Expression>,
    pub is_unloaded: bool,
    pub is_unallocated: bool,
    pub is_read_only: bool,
    /// It shares its addresses with the others of its `OVERLAY`.
    pub is_overlaid: bool,
    /// `ONLY_IF_RW` is `true`, and `ONLY_IF_RO` is `false`.
    pub only_if_writable: Option<bool>,
    pub body: Vec<Statement>,
    pub region: Option<String>,
    pub load_region: Option<String>,
    pub headers: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Name,
    Alignment,
    Priority,
}

/// An input section description.
#[derive(Default)]
pub struct Rule {
    pub id: u32,
    pub file: Glob,
    pub sorts_files: bool,
    pub keeps: bool,
    pub patterns: Vec<Pattern>,
    pub with_flags: u64,
    pub without_flags: u64,
}

#[derive(Default)]
pub struct Pattern {
    pub name: Glob,
    pub excluded_files: Vec<Glob>,
    pub sorts: Vec<Sort>,
}

pub struct Region {
    pub name: String,
    pub attributes: String,
    pub origin: Expression,
    pub length: Expression,
}

#[derive(Default)]
pub struct ProgramHeader {
    pub name: String,
    pub kind: u32,
    pub has_headers: bool,
    pub load_address: Option<Expression>,
    pub flags: Option<Expression>,
}

#[derive(Default)]
pub struct Version {
    /// Empty for the one version of a script that only says what to export.
    pub name: String,
    pub parents: Vec<String>,
    pub patterns: Vec<SymbolPattern>,
}

pub struct SymbolPattern {
    pub glob: Glob,
    pub is_local: bool,
    pub is_demangled: bool,
}

impl Script {
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.statements
            .iter()
            .filter_map(|it| if let Statement::Output(it) = it { Some(&**it) } else { None })
    }

    /// Every statement, those in output sections too.
    pub fn all_statements(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().flat_map(|statement| match statement {
            Statement::Output(output) => &output.body[..],
            other => std::slice::from_ref(other),
        })
    }
}

impl Rule {
    pub fn sorts(&self) -> bool {
        self.sorts_files || self.patterns.iter().any(|it| !it.sorts.is_empty())
    }
}

impl Output {
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.body.iter().filter_map(|it| if let Statement::Inputs(rule) = it { Some(rule) } else { None })
    }

    pub fn discards(&self) -> bool {
        self.name == "/DISCARD/"
    }
}
