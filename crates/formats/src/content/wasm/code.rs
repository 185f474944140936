//! WebAssembly's instructions, and the sections that declare things, as lines.

use crate::view::one_line;
use base::Text;
use std::fmt::Debug;
use wasmparser::{
    BinaryReader, FromReader, FunctionBody, GlobalSectionReader, ImportSectionReader, MemoryType, Operator,
    OperatorsReader, RecGroup, Result, SectionLimited, TableSectionReader, TagType, TypeRef,
};

/// The types whose names are followed by a dot, as in `i32.add`.
const PREFIXES: &str = "i32 i64 f32 f64 v128 i8x16 i16x8 i32x4 i64x2 f32x4 f64x2 local global memory table ref \
                        struct array data elem";

macro_rules! define_write_operator {
    ($(@$proposal:ident $name:ident $({ $($argument:ident: $type:ty),* })? => $visit:ident $arity:tt)*) => {
        fn write_operator(operator: &Operator<'_>, text: &mut Text) {
            match operator {
                $(Operator::$name $({ $($argument),* })? => {
                    write_instruction(stringify!($visit), &[$($($argument),*)?], text)
                })*
                other => write_instruction("", &[other], text),
            }
        }
    };
}
wasmparser::for_each_operator!(define_write_operator);

#[inline(never)]
fn write_instruction(visitor: &str, arguments: &[&dyn Debug], text: &mut Text) {
    let name = visitor.trim_start_matches("visit_");
    match name.split_once('_').filter(|(prefix, _)| PREFIXES.split(' ').any(|known| known == *prefix)) {
        Some((prefix, rest)) => text.str(prefix).byte(b'.').str(rest),
        None => text.str(name),
    };
    arguments.iter().for_each(|argument| write!(text, " {argument:?}"));
    text.newline();
}

fn write_operators(operators: OperatorsReader<'_>, text: &mut Text) -> Result<()> {
    operators.into_iter().try_for_each(|operator| operator.map(|operator| write_operator(&operator, text)))
}

pub fn function(body: &[u8]) -> Option<Text> {
    let (body, mut text) = (FunctionBody::new(BinaryReader::new(body, 0)), Text::new());
    for locals in body.get_locals_reader().ok()? {
        let (count, kind) = locals.ok()?;
        writeln!(text, "locals: {count} {kind}");
    }
    write_operators(body.get_operators_reader().ok()?, &mut text).ok().map(|()| text)
}

fn entries<'a, T: FromReader<'a>>(
    section: &'a [u8],
    write: impl Fn(T, &mut Text) -> Result<()>,
) -> Option<Text> {
    let mut text = Text::new();
    for entry in SectionLimited::new(BinaryReader::new(section, 0)).ok()? {
        write(entry.ok()?, &mut text).ok()?;
    }
    Some(text)
}

/// The imports, and how many of them are functions.
pub fn imports(section: &[u8]) -> Option<(Text, u64)> {
    let (mut text, mut functions) = (Text::new(), 0);
    for import in ImportSectionReader::new(BinaryReader::new(section, 0)).ok()?.into_imports() {
        // A compact list names its module once for any number of imports.
        let import = import.ok().filter(|_| text.len() < crate::content::LISTING_LIMIT)?;
        functions += u64::from(matches!(import.ty, TypeRef::Func(_)));
        let [module, name] = [import.module, import.name].map(|name| one_line(name.as_bytes()));
        writeln!(text, "{module}.{name}: {:?}", import.ty);
    }
    Some((text, functions))
}

/// The entries of the section of this name, if it has any that are better shown as lines.
pub fn declarations(name: &str, section: &[u8]) -> Option<Text> {
    let line = |entry: &dyn Debug, text: &mut Text| {
        writeln!(text, "{entry:?}");
        Ok(())
    };
    let mut text = Text::new();
    match name {
        "function" => return entries(section, |kind: u32, text| line(&format_args!("type {kind}"), text)),
        "memory" => return entries(section, |memory: MemoryType, text| line(&memory, text)),
        "tag" => return entries(section, |tag: TagType, text| line(&tag, text)),
        "type" => {
            return entries(section, |group: RecGroup, text| {
                group.types().try_for_each(|kind| line(&format_args!("{kind}"), text))
            });
        }
        "table" => {
            for table in TableSectionReader::new(BinaryReader::new(section, 0)).ok()? {
                writeln!(text, "{:?}", table.ok()?.ty);
            }
        }
        "global" => {
            for global in GlobalSectionReader::new(BinaryReader::new(section, 0)).ok()? {
                let global = global.ok()?;
                writeln!(text, "{:?}", global.ty);
                write_operators(global.init_expr.get_operators_reader(), &mut text).ok()?;
            }
        }
        _ => return None,
    }
    Some(text)
}

#[test]
fn instructions_have_their_names() {
    let listed = function(b"\x01\x02\x7f\x41\x05\x21\x01\x0d\x00\x0b").unwrap();
    assert_eq!(listed.to_string(), "locals: 2 i32\ni32.const 5\nlocal.set 1\nbr_if 0\nend\n");
}
