//! What `diff` says of linked programs: the same program in two orders, with and without one planted change.
#![cfg(all(feature = "diff", feature = "testing"))]

mod compiled;
mod pointers;
mod swapped;
mod synthetic;
mod weak;

use serde_json::Value;
use std::{ffi::OsStr, process::Command};

const ORDER_ONLY: &str = "--allow=link-order,semantic-order,weak-copy";

struct Outcome {
    status: i32,
    report: Value,
}

fn diff(arguments: &[&dyn AsRef<OsStr>]) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_elfwright"));
    let output = command
        .args(["diff", "--json=-"])
        .args(arguments.iter().map(|argument| argument.as_ref()))
        .output()
        .unwrap();
    let report = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    Outcome { status: output.status.code().unwrap(), report }
}

impl Outcome {
    fn causes(&self) -> &[Value] {
        self.report["explanation"]["causes"].as_array().unwrap()
    }

    fn kinds(&self) -> Vec<&str> {
        self.causes().iter().map(|cause| cause["kind"].as_str().unwrap()).collect()
    }

    fn names(&self, kind: &str) -> Vec<&str> {
        let places = self
            .causes()
            .iter()
            .filter(|cause| cause["kind"] == kind)
            .flat_map(|cause| cause["places"].as_array().unwrap());
        places.filter_map(|place| place["name"].as_str()).collect()
    }

    fn total(&self) -> u64 {
        self.report["explanation"]["bytes"]
            .as_object()
            .unwrap()
            .values()
            .map(|bytes| bytes.as_u64().unwrap())
            .sum()
    }
}
