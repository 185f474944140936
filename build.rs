//! Links the binary so that it starts quickly: build systems run these tools thousands of times.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=ELFWRIGHT_PIE");
    let setting = |name| env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    let loads_glibc = setting("ENV") == "gnu" && !setting("FEATURE").contains("crt-static");
    if setting("OS") == "linux" && loads_glibc && env::var_os("ELFWRIGHT_PIE").is_none() {
        // The decoders' tables hold 100,000 pointers. At a fixed address the loader need not touch them.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // One shared library fewer to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
    }
}
