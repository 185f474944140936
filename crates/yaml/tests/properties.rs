//! Properties that hold for any input, tried on seeded changes of one rich description.

use base::{Output, Seeded, Source};
use elfwright_yaml::{Options, build, describe, describe_exactly, to_bytes};

const LIBRARY: &str = include_str!("../../../tests/lit/yaml/Inputs/library.yaml");
const HEADER: &str = "--- !ELF\nFileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL }\n";

#[test]
fn any_file_with_a_header_comes_back_exactly() {
    let mut random = Seeded::new(1);
    let originals =
        [LIBRARY.into(), LIBRARY.replace("=64", "=32").replace("=LSB", "=MSB").replace("X86_64", "MIPS")]
            .map(|text| to_bytes(&text).unwrap());
    for round in 0..600 {
        let mut file = originals[round % 2].clone();
        (0..=round % 4).for_each(|_| _ = random.mutate(&mut file));
        file[..4].copy_from_slice(b"\x7fELF");
        let _ = describe(&file, &mut Output::in_memory());
        let mut out = Output::in_memory();
        describe_exactly(&file, &mut out).unwrap();
        assert!(to_bytes(&out.into_text().to_string()).unwrap() == file, "round {round}");
    }
}

#[test]
fn damaged_text_builds_or_names_its_place() {
    let mut random = Seeded::new(2);
    for round in 0..3000 {
        let mut text = LIBRARY.as_bytes().to_vec();
        let offset = random.mutate(&mut text).min(text.len() - 1);
        if round % 2 == 0 {
            text[offset] = b"[]{}:,-#&*!|>'\"\\ \n0"[random.below(19)];
        }
        if let Err(error) = build(Source { name: "in", text: &text }, &Options::default()) {
            assert!(error.to_string().starts_with("in:"), "{error}");
        }
    }
}

#[test]
fn spellings_of_one_value_agree() {
    let built = |symbols: &str| to_bytes(&format!("{HEADER}Symbols:{symbols}\n")).unwrap();
    let expected = built("\n  - Name: a b\n    Value: 16");
    for symbols in [
        " [ { Name: 'a b', Value: 0x10 } ]",
        "\n- {\"Name\": \"a\\x20b\", \"Value\":020}  # comment",
        "\n  -\n    Name: a\n      b\n\n    Value:\t0b10000",
        "\n  - Name: >-\n      a\n      b\n    Size: <none>\n    StName: &one 1\n    Value: 16",
        "\n  - { Value: 16, Type: &zero 0, Binding: *zero, Name: \"a\n    b\" }",
    ] {
        assert_eq!(built(symbols), expected, "{symbols}");
    }
}

#[test]
fn growth_and_depth_are_refused() {
    let doubling: String =
        (1..60).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    assert!(
        to_bytes(&format!("--- !ELF\nk0: &a0 [x]\n{doubling}"))
            .unwrap_err()
            .to_string()
            .contains("aliases stand for more")
    );
    assert!(
        to_bytes(&format!("--- !ELF\nk: {}", "[ ".repeat(100_000)))
            .unwrap_err()
            .to_string()
            .contains("nested more than")
    );
}
