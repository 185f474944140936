//! Each fuzz target on a few seeded mutations, with a process for each command.

mod seeds;
mod targets;

use base::Seeded;
use std::{
    fs::File,
    path::Path,
    process::{Command, Stdio},
};

const PROGRAM: &str = env!("CARGO_BIN_EXE_elfwright");
const INPUTS: usize = 40;
/// A hang or a runaway allocation ends with a signal.
const LIMITED: &str = r#"ulimit -t 20; ulimit -d 2000000; exec "$0" "$@""#;

/// Mostly overwrites bytes that are in use, since an insertion shifts every offset in a binary file.
fn mutated(seed: &[u8], random: &mut Seeded) -> Vec<u8> {
    let (mut input, used): (_, Vec<_>) =
        (seed.to_vec(), (0..seed.len()).filter(|&at| seed[at] != 0).collect());
    for _ in 0..random.below(5).min(used.len()) {
        input[used[random.below(used.len())]] = [0, 0x7f, 0xff, random.u64() as u8][random.below(4)];
    }
    if random.below(4) == 0 {
        random.mutate(&mut input);
    }
    input
}

fn run(folder: &Path, words: &[&str], stdin: &Path) -> bool {
    let mut command = Command::new("sh");
    command.args(["-c", LIMITED, PROGRAM]).args(words).current_dir(folder);
    let output = command.stdin(File::open(stdin).unwrap()).stdout(Stdio::null()).output().unwrap();
    let (status, messages) = (output.status, String::from_utf8_lossy(&output.stderr));
    assert!(matches!(status.code(), Some(0..=2)), "{words:?} in {folder:?}: {status}\n{messages}");
    assert!(!messages.contains("error: unknown option"), "{messages}");
    status.success()
}

#[test]
fn no_command_crashes_on_mutated_input() {
    let (pool, targets) = (seeds::Pool::gather(PROGRAM.as_ref(), []), Vec::from_iter(targets::all()));
    base::spread(targets.len(), true, |index| {
        let (target, mut random) = (targets[index], Seeded::new(1));
        // It stays after a failure, with the input in it.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
        let seeds = (target.seeds)(&pool);
        assert!(!seeds.is_empty(), "the tests give {} no seed", target.name);
        for _ in 0..INPUTS {
            let input = mutated(&seeds[random.below(seeds.len())], &mut random);
            target.exercise(&input, &folder, |words, stdin| run(&folder, words, stdin));
        }
        std::fs::remove_dir_all(folder).unwrap();
    });
}
