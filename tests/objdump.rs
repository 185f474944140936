//! objdump on random code, and on seeded corruptions of the files under `tests/lit/objdump/Inputs`.
#![cfg(all(feature = "objdump", feature = "testing"))]

use base::Seeded;
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

const PROGRAM: &str = env!("CARGO_BIN_EXE_elfwright");

/// Standard output, from a run that ended in order.
fn printed(folder: &Path, arguments: &str) -> Vec<u8> {
    let output = Command::new(PROGRAM).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// `-S` prints in one pass, and with no source to show it changes nothing else.
#[test]
fn parallel_listings_equal_serial_ones() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Seeded::new(1));
    let mut code = random.bytes(120_000);
    for _ in 0..200 {
        let start = random.below(code.len() - 40);
        code[start..start + random.below(40)].fill(0);
    }
    fs::write(folder.path().join("code"), code).unwrap();
    for machine in ["i386:x86-64", "i386", "aarch64", "armv7 -M force-thumb", "riscv:rv64"] {
        let listing = |more| printed(folder.path(), &format!("objdump -D -b binary -m {machine} code{more}"));
        assert!(listing("").len() > 1_000_000);
        assert!(listing("") == listing(" -S"), "{machine}");
        serde_json::from_slice::<serde_json::Value>(&listing(" --json")).unwrap();
    }
}

#[test]
fn corrupt_files_give_valid_json_and_no_panic() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Seeded::new(1));
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lit");
    for name in
        ["objdump/Inputs/library", "objdump/Inputs/thumb", "readers/Inputs/library", "readers/Inputs/dwarf5"]
    {
        let (original, mut files) = (printed(&tests, &format!("yaml2obj {name}.yaml")), String::new());
        for index in 0..300 {
            let mut data = original.clone();
            for _ in 0..1 + index % 12 {
                let offset = random.below(data.len() - 8);
                data[offset..offset + [1, 1, 1, 8][random.below(4)]]
                    .fill([0xff, random.u64() as u8][random.below(2)]);
            }
            fs::write(folder.path().join(index.to_string()), data).unwrap();
            files += &format!(" {index}");
        }
        for options in [
            "-xTRsZ",
            "-drlC --inlines",
            "-DRwF --adjust-vma=-16",
            "--disassemble=_Z5greetb --prefix-addresses",
        ] {
            printed(
                folder.path(),
                &format!("objdump {options} --visualize-jumps --disassembler-color=on{files}"),
            );
            let json = printed(folder.path(), &format!("objdump {options} --json{files}"));
            assert_eq!(serde_json::from_slice::<Vec<serde_json::Value>>(&json).unwrap().len(), 300);
        }
    }
}

#[test]
fn cxxfilt_answers_each_line_before_the_next() {
    let mut child =
        Command::new(PROGRAM).arg("c++filt").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (question, answer) in [("call _Z1fv@plt", "call f()@plt"), ("_Z1gi", "g(int)")] {
        writeln!(input, "{question}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
