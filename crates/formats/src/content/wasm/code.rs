//! WebAssembly's instructions, and the sections that declare things, as lines.

use crate::view::one_line;
use base::Text;
use std::fmt::Debug;
use wasmparser::{
    BinaryReader, FromReader, FunctionBody, GlobalSectionReader, ImportSectionReader, MemArg, MemArgTarget,
    MemoryType, Operator, OperatorsReader, RecGroup, Result, SectionLimited, TableSectionReader, TagType,
    TypeRef,
};

/// The usual arguments are written without `core::fmt`. The first word is the argument's name.
macro_rules! write_argument {
    (memarg $value:ident $text:ident) => {
        write_access($value, $text)
    };
    (local_index $value:ident $text:ident) => {
        $text.dec(*$value)
    };
    (global_index $value:ident $text:ident) => {
        $text.dec(*$value)
    };
    (relative_depth $value:ident $text:ident) => {
        $text.dec(*$value)
    };
    ($other:ident $value:ident $text:ident) => {
        write_debug($value, $text)
    };
}

macro_rules! define_write_operator {
    ($(@$proposal:ident $name:ident $({ $($argument:ident: $type:ty),* })? => $visit:ident $arity:tt)*) => {
        fn write_operator(operator: &Operator<'_>, text: &mut Text) {
            match operator {
                $(Operator::$name $({ $($argument),* })? => {
                    write_name(stringify!($visit), text);
                    $($(text.byte(b' '); write_argument!($argument $argument text);)*)?
                })*
                other => write_debug(other, text),
            }
            text.newline();
        }
    };
}
wasmparser::for_each_operator!(define_write_operator);

#[inline(never)]
fn write_debug(value: &dyn Debug, text: &mut Text) {
    write!(text, "{value:?}");
}

#[inline(never)]
fn write_access(access: &MemArg, text: &mut Text) {
    text.str("offset=").dec(access.offset).str(" align=2^").dec(access.align);
    if !matches!((access.target, access.ordering), (MemArgTarget::Memory(0), None)) {
        write!(text, " {:?} {:?}", access.target, access.ordering);
    }
}

/// Turns `visit_i32_add` into `i32.add`.
#[inline(never)]
fn write_name(visitor: &str, text: &mut Text) {
    let (name, start) = (&visitor.as_bytes()["visit_".len()..], text.len());
    let length = name.iter().position(|&byte| byte == b'_').unwrap_or(0);
    text.str(name);
    if let [b'i' | b'f' | b'v', b'0'..=b'9', ..]
    | b"local"
    | b"global"
    | b"memory"
    | b"table"
    | b"ref"
    | b"struct"
    | b"array"
    | b"data"
    | b"elem" = &name[..length]
    {
        text.as_mut_vec()[start + length] = b'.';
    }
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
