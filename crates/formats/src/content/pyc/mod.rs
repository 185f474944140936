//! Python's compiled modules: a header, and a code object in `marshal` form.

mod listing;
mod marshal;
mod operations;

use crate::{
    Blob, Deferred, Format, Order,
    Role::*,
    parts::Parts,
    view::{View, clipped},
};
use base::Text;
use marshal::{IS_REMEMBERED, Module};
use operations::Operations;
use std::sync::{Arc, OnceLock};

pub const FORMAT: Format = Format {
    name: "Python bytecode file",
    recognises: |data, _| header_size(data).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

/// The first magic numbers of the releases that changed the layout.
const PYTHON_3_3: usize = 3210;
const PYTHON_3_6: usize = 3370;
const PYTHON_3_7: usize = 3392;
const PYTHON_3_8: usize = 3410;
const PYTHON_3_11: usize = 3450;
const PYTHON_2: usize = 62_000;

fn header_size(data: &[u8]) -> Option<usize> {
    let size = match View::little(data).number(0, 2).filter(|_| data.get(2..4) == Some(b"\r\n"))? {
        3000..PYTHON_3_3 | PYTHON_2..62_300 => 8,
        PYTHON_3_3..PYTHON_3_7 => 12,
        PYTHON_3_7..5000 => 16,
        _ => return None,
    };
    (data.get(size)? & !IS_REMEMBERED == b'c' && data[size..].iter().take(5).any(|&byte| byte == 0))
        .then_some(size)
}

/// Most files differ in no code object, so the values are not kept, and are read again if one is shown.
fn listings(blob: &Blob, start: usize, magic: usize) -> Option<Vec<Text>> {
    let mut module = Module::new(View::little(blob).reader(start)?, magic);
    module.read()?;
    let operations = Operations::new(magic, (PYTHON_3_6..PYTHON_2).contains(&magic));
    Some(module.codes.iter().map(|code| module.list(code, &operations)).collect())
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let (view, size) = (parts.view(), header_size(parts.data())?);
    parts.number("magic number", 2, Toolchain).bytes("magic", 2, Data);
    if size == 16 {
        parts.hex("flags", 4, Data);
    }
    if size == 16 && view.data[4] & 1 != 0 {
        parts.bytes("source hash", 8, Data);
    } else {
        parts.time("source time", 4).number("source size", size.min(12) - 8, Data);
    }
    let magic = view.number(0, 2)?;
    let mut module = Module::new(view.reader(size)?, magic);
    if module.read().is_none() {
        parts.at(module.reader.position());
        return parts.refuse(module.refusal?);
    }
    // It is compared as a file, so that a build path in it is recognised.
    if let Some((stored, name)) = module.file_name {
        parts.at(stored.start).bytes("type of co_filename", 1, Encoded);
        parts.bytes("length of co_filename", stored.len() - name.len() - 1, Derived);
        parts.part("co_filename", name.len())?;
    }
    let shared = Arc::new((parts.blob.clone(), OnceLock::new()));
    for (index, code) in module.codes.iter().enumerate() {
        let shared = shared.clone();
        let list = move |_: &[bool]| {
            let (blob, listed) = &*shared;
            listed.get_or_init(|| listings(blob, size, magic)).as_ref()?.get(index).cloned()
        };
        parts.spend(code.size)?;
        parts.deferred(
            ["code ", &clipped(code.name)].concat(),
            Deferred { key: code.key, folds: Vec::new(), list: Box::new(list) },
        )?;
    }
    parts.rest_is_encoded()
}
