//! The readers on archives, and on seeded corruptions of the files under `tests/lit/readers/Inputs`.
#![cfg(all(feature = "readers", feature = "testing"))]

use base::Seeded;
use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

fn elfwright(folder: &Path, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_elfwright"))
        .current_dir(folder)
        .args(arguments.split(' '))
        .output()
        .unwrap()
}

fn sample(name: &str) -> Vec<u8> {
    let inputs = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lit/readers/Inputs");
    elfwright(&inputs, &format!("yaml2obj {name}.yaml")).stdout
}

#[test]
fn corrupt_files_give_valid_json_and_no_panic() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Seeded::new(1));
    for name in ["library", "dwarf4", "dwarf5", "split", "ctf"] {
        let (original, mut files) = (sample(name), String::new());
        for index in 0..200 {
            let mut data = original.clone();
            let used: Vec<_> = (0..data.len()).filter(|&offset| data[offset] != 0).collect();
            (0..1 + index % 8).for_each(|_| data[used[random.below(used.len())]] = random.u64() as u8);
            fs::write(folder.path().join(index.to_string()), data).unwrap();
            files += &format!(" {index}");
        }
        for command in
            ["readelf -a -w -wLF -R1 -p2 --ctf=.ctf --sframe", "readelf -DsrWwfi", "nm -alS", "size -A"]
        {
            let output = elfwright(folder.path(), &format!("{command} --json{files}"));
            assert!(
                matches!(output.status.code(), Some(0 | 1)),
                "{command} on {name}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            let items: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(items.len(), 200);
        }
    }
}

#[test]
fn members_of_a_large_archive_print_in_order() {
    let (folder, object) = (tempfile::tempdir().unwrap(), sample("dwarf4"));
    let header = |index: usize| format!("{:<48}{:<10}`\n", format!("{index}.o/"), object.len()).into_bytes();
    let members = (0..300).flat_map(|index| [header(index), object.clone(), vec![b'\n'; object.len() % 2]]);
    fs::write(
        folder.path().join("a.a"),
        [b"!<arch>\n".to_vec()].into_iter().chain(members).collect::<Vec<_>>().concat(),
    )
    .unwrap();
    let expected: String = (0..300).map(|index| format!("a.a[{index}.o]: leaf U         \n")).collect();
    assert_eq!(String::from_utf8_lossy(&elfwright(folder.path(), "nm -APu a.a").stdout), expected);
}
