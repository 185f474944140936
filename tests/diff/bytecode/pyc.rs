use super::{compared, places};
use crate::support::{assert_has, text};

const REMEMBERED: u8 = 0x80;

fn string(kind: u8, text: &[u8]) -> Vec<u8> {
    [&[kind][..], &(text.len() as u32).to_le_bytes(), text].concat()
}

fn tuple(kind: u8, items: &[Vec<u8>]) -> Vec<u8> {
    [vec![kind], (items.len() as u32).to_le_bytes().into(), items.concat()].concat()
}

fn reference(slot: u8) -> Vec<u8> {
    vec![b'r', slot, 0, 0, 0]
}

/// A code object of Python 3.11.
fn code(name: &str, file: &str, constants: &[Vec<u8>]) -> Vec<u8> {
    let (empty, none) = (string(b's', b""), tuple(b'(', &[]));
    let [name, file] = [name, file].map(|text| string(b'u', text.as_bytes()));
    let first =
        [vec![b'c'], vec![0; 20], string(b's', b"\x64\0\x53\0"), tuple(b'(', constants), none.clone(), none];
    [first.concat(), empty.clone(), file, name.clone(), name, vec![1, 0, 0, 0], empty.clone(), empty].concat()
}

fn module(constants: &[Vec<u8>]) -> Vec<u8> {
    [b"\xa7\x0d\r\n".to_vec(), vec![0; 12], code("<module>", "s.py", constants)].concat()
}

#[test]
fn a_reference_is_compared_by_what_it_stands_for() {
    let with = |words: [(&[u8], u8); 2], slot: u8| {
        let [first, second] = words.map(|(word, flag)| string(b'u' | flag, word));
        module(&[first, second, code("eat", "s.py", &[reference(slot)])])
    };
    let base = with([(b"apple", 0), (b"melon", REMEMBERED)], 0);
    let renumbered = with([(b"olive", REMEMBERED), (b"melon", REMEMBERED)], 1);
    assert_eq!(places(&compared(&base, &renumbered)), "code <module>");
    let retargeted = compared(&base, &with([(b"apple", REMEMBERED), (b"melon", 0)], 0));
    assert_eq!(places(&retargeted), "code eat");
    assert_has(&text(&retargeted), &["-co_consts: 'melon'\n│ +co_consts: 'apple'"]);
}

#[test]
fn no_change_is_too_deep_or_too_small_to_be_named() {
    let long = |last: &[u8]| {
        let items = [vec![string(b'u', &[b'x'; 400]); 1200], vec![string(b'u', last)]].concat();
        tuple(b'(', &[tuple(b'(', &items)])
    };
    let changes = [
        (long(b"apple"), long(b"melon"), "'melon'"),
        (string(b'u', b"apple"), string(b's', b"apple"), "+co_consts: b'apple'"),
        (tuple(b'(', &[]), tuple(b'>', &[]), "+co_consts: frozenset()"),
    ];
    for (old, new, shown) in changes {
        let [first, second] = [old, new].map(|constant| module(&[code("eat", "s.py", &[constant])]));
        let report = compared(&first, &second);
        assert_eq!(places(&report), "code eat");
        assert_has(&text(&report), &[shown]);
    }
    let [first, second] =
        ["s.py", "t.py"].map(|file| module(&[code("one", "s.py", &[]), code("two", file, &[])]));
    assert_has(&text(&compared(&first, &second)), &["├── code two", "+co_filename: 't.py'"]);
}

#[test]
fn references_that_double_without_end_are_refused() {
    let doubled = (0..60).map(|slot| tuple(b'(' | REMEMBERED, &[reference(slot), reference(slot)]));
    let with =
        |word: &[u8]| module(&[vec![string(b'u' | REMEMBERED, word)], doubled.clone().collect()].concat());
    assert_has(
        &text(&compared(&with(b"apple"), &with(b"melon"))),
        &["it expands to over 100 times its size"],
    );
}
