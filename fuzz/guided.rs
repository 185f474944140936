//! The targets under libFuzzer, in one process. `fuzz/run` builds this and sets its variables.
#![no_main]

mod seeds;
mod targets;

use std::{
    env,
    fs::{self, File},
    path::Path,
    process::{self, ExitCode},
    sync::LazyLock,
};
use targets::Target;

/// Without a name, this lists the targets.
static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").unwrap_or_default();
    targets::all().find(|target| target.name == name).unwrap_or_else(|| {
        targets::all().for_each(|target| println!("{}", target.name));
        process::exit(if name.is_empty() { 0 } else { 2 })
    })
});

fn write_seeds(target: &Target) {
    let Some(corpus) = env::var_os("FUZZ_CORPUS") else { return };
    let (program, folders) = (env::var("ELFWRIGHT").unwrap(), env::var("FUZZ_SEEDS").unwrap_or_default());
    let pool = seeds::Pool::gather(program.as_ref(), folders.split_terminator(':').map(Into::into));
    for (index, seed) in (target.seeds)(&pool).iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).unwrap();
    }
}

fn run(words: &[&str], stdin: &Path) -> bool {
    rustix::stdio::dup2_stdin(File::open(stdin).unwrap()).unwrap();
    eprintln!("elfwright {}", words.join(" "));
    elfwright::run(["elfwright"].iter().chain(words).map(Into::into)) == ExitCode::SUCCESS
}

libfuzzer_sys::fuzz_target!(init: write_seeds(*TARGET), |input: &[u8]| TARGET.exercise(input, ".".as_ref(), run));
