//! Python's operations, which each release numbers anew.

use base::Text;

/// A line for each release: its magic number, then the names from 0 on. Each Python prints its own with
///
/// ```text
/// import dis, importlib.util as util
/// print(int.from_bytes(util.MAGIC_NUMBER[:2], "little"), *(name if name[0] != "<" else "-" for name in dis.opname[:256]))
/// ```
const RELEASES: &str = include_str!("operations.txt");
/// Before operations were words, those from here on had two more bytes.
const FIRST_WITH_ARGUMENT: u8 = 90;

pub struct Operations {
    /// Empty for a release that is not known.
    names: Vec<&'static str>,
    are_words: bool,
}

impl Operations {
    pub fn new(magic: usize, are_words: bool) -> Self {
        let prefix = format!("{magic} ");
        let names = RELEASES.lines().find_map(|line| line.strip_prefix(&prefix));
        Self { names: names.map(|names| names.split(' ').collect()).unwrap_or_default(), are_words }
    }

    pub fn list(&self, mut code: &[u8], text: &mut Text) {
        while let [operation, rest @ ..] = code {
            let size = if self.are_words { 1 } else { 2 * usize::from(*operation >= FIRST_WITH_ARGUMENT) };
            let (argument, rest) = rest.split_at(size.min(rest.len()));
            let argument = argument.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
            code = rest;
            // Words of zeros are the interpreter's caches.
            if self.are_words && *operation == 0 && argument == 0 {
                continue;
            }
            match self.names.get(usize::from(*operation)).filter(|name| **name != "-") {
                Some(name) => text.str("co_code: ").str(name),
                None => text.str("co_code: operation ").dec(*operation).byte(b','),
            };
            text.byte(b' ').dec(argument).newline();
        }
    }
}

#[test]
fn each_release_has_its_own_numbers() {
    let listed = |magic: usize, code: &[u8]| {
        let mut text = Text::new();
        Operations::new(magic, magic < 62_000).list(code, &mut text);
        text.to_string().replace("co_code: ", "")
    };
    assert_eq!(listed(62211, b"\x64\x01\x01\x53"), "LOAD_CONST 257\nRETURN_VALUE 0\n");
    assert_eq!(listed(3495, b"\x64\x01\0\0\x53\0"), "LOAD_CONST 1\nRETURN_VALUE 0\n");
    assert_eq!(listed(3571, b"\x53\x01"), "LOAD_CONST 1\n");
    assert_eq!(listed(4999, b"\x53\x01"), "operation 83, 1\n");
}
