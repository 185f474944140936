//! Runs the tests under `tests/lit` with elfwright's own runner. `LIT_FILTER` selects some by path.
#![cfg(feature = "testing")]

use std::{env, process::Command};

#[test]
fn lit() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_elfwright"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(["test", "tests/lit"]);
    command.args(env::var("LIT_FILTER").map(|filter| format!("--filter={filter}")));
    let output = command.output().expect("elfwright runs");
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}
