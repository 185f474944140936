//! Every command when its surroundings fail, and on inputs that are made to exhaust it. `tests/diff` has `diff`'s own.
#![cfg(all(feature = "diff", feature = "objdump", feature = "testing", feature = "linker"))]

use std::{fs, process::Command};

/// A runaway ends by a signal, or says that it is out of memory.
const PRELUDE: &str = r#"ulimit -t 30 -d 1000000; export TMPDIR=$PWD/tmp; mkdir tmp
    until_true() { for _ in $(seq 3000); do eval "$1" && return; sleep 0.01; done; exit 99; }"#;

/// An object that is large enough to be mapped, and gives every view more text than a pipe holds.
const OBJECT: &str = r#"{
    echo '--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64 }
Sections: [ { Name: .text, Type: SHT_PROGBITS, Flags: [ SHF_ALLOC, SHF_EXECINSTR ], Size: 100000 } ]
Symbols:'; seq -f '  - { Name: a_function_of_some_length_%g, Section: .text, Binding: STB_GLOBAL }' 10000
    } > big.yaml; $E yaml2obj big.yaml -o big.o"#;

struct Run {
    out: String,
    errors: String,
    /// The hidden files and temporary folders that are left.
    leftovers: Vec<String>,
}

/// Runs a script, in which `$E` is elfwright, in an empty folder.
fn shell(script: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("bash");
    command.args(["-c", &format!("{PRELUDE}\n{script}")]).env("E", env!("CARGO_BIN_EXE_elfwright"));
    let output = command.current_dir(&folder).output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|text| String::from_utf8_lossy(&text).into_owned());
    let entries = ["", "tmp"].into_iter().flat_map(|name| fs::read_dir(folder.path().join(name)).unwrap());
    let names = entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned());
    Run { out, errors, leftovers: names.filter(|name| name.contains("elfwright")).collect() }
}

impl Run {
    #[track_caller]
    fn assert(&self, out: &str, message: &str, count: usize) {
        let found = (&*self.out, self.errors.matches(message).count(), &self.leftovers[..]);
        assert_eq!(found, (out, count, &[][..]), "{}", &self.errors[..self.errors.floor_char_boundary(3000)]);
    }
}

/// A script that runs `each` with `$C` set to each of `commands`.
fn for_each(commands: &[&str], each: &str) -> String {
    commands.iter().map(|command| format!("C=\"$E {command}\"; {each}\n")).collect()
}

#[test]
fn a_full_disk_leaves_the_old_output() {
    let commands = [
        "yaml2obj big.yaml -o out",
        "obj2yaml big.o -o out",
        "ld -r big.o -o out",
        "diff --text out big.yaml parts",
        "diff --json out big.yaml parts",
        "diff --html-dir new/pages big.yaml parts",
        "split-file parts new/parts",
    ];
    let parts = "(echo '#--- small'; echo '#--- large'; seq 10000) > parts";
    let each = "echo old > out; (ulimit -f 4; $C) && echo passed; cat out; ls -d new 2> /dev/null";
    let run = shell(&format!("{OBJECT}; {parts}\n{}", for_each(&commands, each)));
    run.assert(&"old\n".repeat(commands.len()), ": File too large\n", commands.len());
}

/// Commands that read the file `in` and print something.
const PRINTING: [&str; 8] = [
    "readelf -sW in",
    "nm in",
    "strings in",
    "objdump -t in",
    "obj2yaml in",
    "llvm-readobj -s in",
    "size in",
    "diff in big.yaml",
];

#[test]
fn a_full_disk_behind_standard_output_is_an_error() {
    let commands = [&PRINTING[..], &["addr2line -e in 0", "c++filt _Z1f", "yaml2obj big.yaml"]].concat();
    let run =
        shell(&format!("{OBJECT}; cp big.o in\n{}", for_each(&commands, "$C > /dev/full && echo passed")));
    run.assert("", "No space left on device\n", commands.len());
}

#[test]
fn an_unreadable_file_is_named() {
    let others =
        ["addr2line -e in 0", "yaml2obj in", "ld in", "FileCheck in", "split-file in new", "test in"];
    let commands = [&PRINTING[..], &others].concat();
    // Permissions do not stop root, but nobody can read the first page of a process.
    let each = "$C < /dev/null 2>&1 | grep -c 'in: Input/output error'; [ $PIPESTATUS = 0 ] && echo passed";
    let run = shell(&format!("echo > big.yaml; ln -s /proc/self/mem in\n{}", for_each(&commands, each)));
    assert_eq!(run.out, "1\n".repeat(commands.len()), "{commands:?}");
}

#[test]
fn an_input_that_shrinks_is_named() {
    // Each command has mapped `in` when it comes to wait for the pipe.
    let commands = ["diff --text out in pipe", "addr2line -f -e in < pipe"];
    let each = r#"cp big.o in; exec 3<> pipe; eval "exec $C 3>&-" > /dev/null &
        until_true "grep -q '/in$' /proc/$!/maps && ls -l /proc/$!/fd | grep -q /pipe"
        : > in; echo 0 >&3; exec 3>&-; wait $!; echo $?; ls out 2> /dev/null"#;
    let run = shell(&format!("{OBJECT}; mkfifo pipe\n{}", for_each(&commands, each)));
    run.assert("2\n1\n", "/in: it shrank or its disk failed while it was in use\n", 2);
}

#[test]
fn an_interruption_leaves_nothing() {
    // The second page cannot be written until someone reads it, so the first is still a temporary.
    let script = r#"seq 100000 > a; seq 100001 200000 > b; mkdir pages; mkfifo pages/2.html; set -m
        for signal in INT TERM HUP; do
            $E diff --no-default-limits --html-dir pages a b &
            until_true 'ls -A pages | grep -q elfwright'; kill -$signal $!; wait $!; echo $? $(ls -A pages)
        done"#;
    shell(script).assert("130 2.html\n143 2.html\n129 2.html\n", "diff: error: interrupted\n", 3);
    let script = "echo \"RUN: touch $PWD/started; sleep 100\" > slow.test; $E test slow.test > /dev/null &
        until_true 'test -e started'; kill $!; wait $!; echo $?";
    shell(script).assert("2\n", "interrupted after", 1);
}

#[test]
fn a_signal_that_is_ignored_stays_so() {
    let script = r#"mkfifo pipe; exec 3<> pipe; trap '' HUP; $E c++filt < pipe > out 3>&- &
        echo _Z1fv >&3; until_true 'test -s out'; kill -HUP $!; exec 3>&-; wait $!; echo $?"#;
    shell(script).assert("0\n", "error", 0);
}

#[test]
fn too_little_memory_is_an_error() {
    let script =
        "seq 2000000 > a; seq 2000001 4000000 > b; ulimit -d 30000; $E diff --text out a b; echo $?; ls out";
    let run = shell(&format!("export RAYON_NUM_THREADS=1; {script}"));
    run.assert("2\n", "diff: error: out of memory\n", 1);
}

#[test]
fn names_that_nest_or_double_stay_mangled() {
    let nested = format!("_Z1f{}i", "P".repeat(1_000_000));
    let digit = |index: u32| char::from_digit(index, 36).unwrap().to_ascii_uppercase();
    // Each parameter is a pair of the one before.
    let pairs: String = (0..35).map(|index| format!("S_IS{0}_S{0}_E", digit(index))).collect();
    let rust = format!("_RINvC1a1f{}uE", "R".repeat(100_000));
    let folder = tempfile::tempdir().unwrap();
    let (names, path) = (format!("{nested}\n_Z1f1AIiiE{pairs}\n{rust}\n"), folder.path().join("names"));
    fs::write(&path, &names).unwrap();
    let run = shell(&format!("$E c++filt -r < '{}'", path.display()));
    let changed: Vec<_> = run.out.lines().zip(names.lines()).filter(|(shown, name)| shown != name).collect();
    assert!(
        run.out.lines().count() == 3 && changed.iter().all(|(shown, _)| shown.contains("{recursion limit"))
    );
}

#[test]
fn yaml_that_nests_or_doubles_is_refused() {
    let aliases = r#"(echo '--- !ELF'; echo 'a0: &a0 [ x, x ]'
        for n in $(seq 60); do echo "a$n: &a$n [ *a$((n - 1)), *a$((n - 1)) ]"; done) | $E yaml2obj -o out; echo $?"#;
    shell(aliases).assert("1\n", "the aliases stand for more than 64 MiB", 1);
    let nested = "(echo '--- !ELF'; echo -n 'a: '; yes '[' | head -1000000 | tr -d '\\n') | $E yaml2obj -o out; echo $?";
    shell(nested).assert("1\n", "values are nested more than 64 deep", 1);
}

#[test]
fn patterns_that_would_backtrack_end() {
    let check = |pattern: &str| {
        shell(&format!(
            "echo 'CHECK: {pattern}' > c; (yes a | head -20000 | tr -d '\\n'; echo cb) | $E FileCheck c; echo $?"
        ))
    };
    check("{{(a*)*(a|aa)*b.}}").assert("1\n", "CHECK: no match in the input", 1);
    let run = check("[[X:a*]][[Y:a*]][[Z:a*]][[Z]][[Y]][[X]]{{[b]}}");
    assert!(run.out != "0\n" && run.errors.contains("take too much work"), "{}", run.errors);
}
