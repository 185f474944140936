//! Each crate uses only crates in the rows above it in the table of `docs/architecture.md`, and only those that its row names.

use std::{collections::BTreeSet, fs, path::Path};

#[test]
fn crates_use_only_what_the_architecture_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let document = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let crates: BTreeSet<String> = fs::read_dir(root.join("crates"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    let mut above = BTreeSet::new();
    for cells in document
        .lines()
        .filter_map(|line| line.strip_prefix("| `"))
        .map(|row| row.split('|').collect::<Vec<_>>())
    {
        let Some(name) = crates.get(cells[0].trim().trim_end_matches('`')) else { continue };
        let manifest = fs::read_to_string(root.join("crates").join(name).join("Cargo.toml")).unwrap();
        let dependencies =
            manifest.split("\n[").find(|table| table.starts_with("dependencies]")).unwrap_or_default();
        let used: BTreeSet<&str> = dependencies
            .lines()
            .filter_map(|line| line.split(['.', ' ']).next())
            .filter(|name| crates.contains(*name) && *name != "base")
            .collect();
        let named: BTreeSet<&str> =
            cells[2].split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        assert_eq!(used, named, "what {name} uses");
        assert!(used.iter().all(|used| above.contains(*used)), "{name} uses a crate below it");
        above.insert(name.clone());
    }
    assert_eq!(above, crates);
}
