//! WebAssembly's instructions as text.

use base::Text;
use std::fmt::Debug;
use wasmparser::{BinaryReader, MemArg, MemArgTarget, Operator, OperatorsReader};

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
    (function_index $value:ident $text:ident) => {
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
        pub fn write_operator(operator: &Operator<'_>, text: &mut Text) {
            #[allow(unreachable_patterns)]
            match operator {
                Operator::I32Const { value } => _ = text.str("i32.const ").signed(*value),
                Operator::I64Const { value } => _ = text.str("i64.const ").signed(*value),
                $(Operator::$name $({ $($argument),* })? => {
                    write_name(stringify!($visit), text);
                    $($(text.byte(b' '); write_argument!($argument $argument text);)*)?
                })*
                other => write_debug(other, text),
            }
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

/// Writes the one instruction that `bytes` are.
pub fn write_instruction(bytes: &[u8], text: &mut Text) {
    let number = || BinaryReader::new(&bytes[1..], 0).read_var_u32().ok();
    // The library reads these only inside the block that they belong to.
    let operator = match bytes {
        [0x05] => Some(Operator::Else),
        [0x07, ..] => number().map(|tag_index| Operator::Catch { tag_index }),
        [0x18, ..] => number().map(|relative_depth| Operator::Delegate { relative_depth }),
        [0x19] => Some(Operator::CatchAll),
        _ => OperatorsReader::new(BinaryReader::new(bytes, 0)).read().ok(),
    };
    match operator {
        Some(operator) => write_operator(&operator, text),
        None => _ = text.str("not readable: ").hex_bytes(bytes),
    }
}

#[test]
fn instructions_have_their_names() {
    let spelled = |bytes: &[u8]| {
        let mut text = Text::new();
        write_instruction(bytes, &mut text);
        text.to_string()
    };
    let samples: [&[u8]; 6] = [b"\x41\x7b", b"\x21\x01", b"\x0d\x00", b"\x05", b"\x0b", b"\x27\x01"];
    assert_eq!(
        samples.map(spelled).join("; "),
        "i32.const -5; local.set 1; br_if 0; else; end; not readable: 2701"
    );
}
