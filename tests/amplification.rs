//! Small files whose tables overlap or are shared, and so could ask for the square of their size.
#![cfg(all(feature = "objdump", feature = "testing"))]

use base::Text;
use std::{fs, process::Command};

/// Builds a shared library with these sections, and gives the messages of `command` on it, which must fail.
fn refusal(sections: &[String], command: &str) -> String {
    let (succeeded, messages) = outcome(sections, command);
    assert!(!succeeded, "{command} succeeded");
    messages
}

fn outcome(sections: &[String], command: &str) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let header =
        "--- !ELF\nFileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_DYN, Machine: EM_X86_64 }";
    let code = "  - { Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Size: 64 }";
    fs::write(folder.path().join("yaml"), format!("{header}\nSections:\n{code}\n{}", sections.concat()))
        .unwrap();
    let run = |command: &str| {
        let mut process = Command::new(env!("CARGO_BIN_EXE_elfwright"));
        let output = process.current_dir(&folder).args(command.split(' ')).output().unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        )
    };
    assert_eq!(run("yaml2obj yaml -o a"), (true, String::new()));
    run(command)
}

fn section(name: &str, more: &str, content: &[u8]) -> String {
    format!(
        "  - {{ Name: {name}, Type: SHT_PROGBITS, {more} Content: '{}' }}\n",
        Text::new().hex_bytes(content)
    )
}

fn with_length(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_le_bytes(), body].concat()
}

/// Of DWARF 4.
fn unit(abbreviations: u32, entries: &[u8]) -> Vec<u8> {
    with_length(&[&[4, 0][..], &abbreviations.to_le_bytes(), &[8], entries].concat())
}

#[test]
fn units_whose_abbreviations_overlap() {
    let units: Vec<_> = (0..200).flat_map(|index| unit(7 * index, &[1, 0])).collect();
    let sections = [
        section(".debug_abbrev", "", &[1, 0x11, 0, 3, 0xb, 0, 0].repeat(5000)),
        section(".debug_info", "", &units),
    ];
    assert!(refusal(&sections, "addr2line -e a 0").contains(".debug_abbrev: its tables overlap"));
}

#[test]
fn units_that_share_one_list_of_ranges() {
    let ranges: Vec<_> = (2..4002).flat_map(u64::to_le_bytes).chain([0; 16]).collect();
    let sections = [
        section(".debug_abbrev", "", &[1, 0x11, 0, 0x55, 0x17, 0, 0, 0]),
        section(".debug_ranges", "", &ranges),
        section(".debug_info", "", &unit(0, &[1, 0, 0, 0, 0]).repeat(1000)),
    ];
    assert!(refusal(&sections, "objdump -dlz a").contains(".debug_ranges: its tables overlap"));
}

#[test]
fn units_may_share_one_line_table() {
    let header = with_length(b"\x01\x01\x01\xfb\x0e\x0d\0\x01\x01\x01\x01\0\0\0\x01\0\0\x01\0a.c\0\0\0\0\0");
    // Each step is one byte and one line.
    let lines = with_length(&[&[4, 0][..], &header, &[0x21; 20_000], &[0, 1, 1]].concat());
    let sections = [
        section(".debug_abbrev", "", &[1, 0x11, 0, 0x10, 0x17, 0, 0, 0]),
        section(".debug_line", "", &lines),
        section(".debug_info", "", &unit(0, &[1, 0, 0, 0, 0]).repeat(1000)),
    ];
    assert_eq!(outcome(&sections, "addr2line -e a 9"), (true, "a.c:10\n".into()));
}

fn compression_header(size: u64) -> Vec<u8> {
    [1, size, 1].map(u64::to_le_bytes).concat()
}

#[test]
fn a_section_that_expands_too_far() {
    let sections = [section(".debug_str", "Flags: [SHF_COMPRESSED],", &compression_header(1 << 30))];
    assert!(refusal(&sections, "readelf -ws a").contains("the limit is 1100 times"));
}

#[test]
fn compressed_sections_that_share_their_bytes() {
    let stream = [compression_header(1), vec![0; 9000]].concat();
    let mut sections = vec![section(".debug_str", "Flags: [SHF_COMPRESSED], Offset: 0x100,", &stream)];
    let twin = "Flags: [SHF_COMPRESSED], ShOffset: 0x100, ShSize: 9024,";
    sections.extend((0..20).map(|index| section(&format!("twin{index}"), twin, &[])));
    assert!(refusal(&sections, "readelf -ws a").contains("the sections overlap"));
}
