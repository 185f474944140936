//! Programs from this machine's C compiler and linker.
#![cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]

use crate::{ORDER_ONLY, diff};
use base::Seeded;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;

fn shell(folder: &Path, script: &str) {
    let output = Command::new("sh")
        .current_dir(folder)
        .args(["-ec", script])
        .env("SOURCE_DATE_EPOCH", "1700000000")
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

pub fn built(sources: &[(String, String)], script: &str) -> (TempDir, PathBuf, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    sources.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    shell(folder.path(), script);
    let (first, second) = (folder.path().join("a"), folder.path().join("b"));
    (folder, first, second)
}

pub fn one_source(text: &str, script: &str) -> (TempDir, PathBuf, PathBuf) {
    built(&[("x.c".into(), text.into())], script)
}

/// Four modules with a jump table, strings, a table of functions, variables and a constructor each.
fn modules() -> Vec<(String, String)> {
    let module = |n: usize| {
        let cases: String = (0..8)
            .map(|case| format!("case {case}: return puts(\"case {case} of module {n}\") * {};", case + n))
            .collect();
        let text = format!(
            "#include <stdio.h>
            int step{next}(int);
            static int calls, weights[] = {{{n}, 3, 5, 7, 11, 13}};
            static __thread int depth;
            static int choose(int x) {{ switch (x) {{ {cases} }} return weights[x % 6]++; }}
            static int pass(int x) {{ return step{next}(x - 1) + depth++; }}
            static int (*const steps[])(int) = {{choose, pass, putchar}};
            __attribute__((constructor)) static void start(void) {{ calls = getchar() + {n}; }}
            int step{n}(int x) {{ return steps[x % 3](x) + calls++; }}",
            next = (n + 1) % 4
        );
        (format!("m{n}.c"), text)
    };
    (0..4).map(module).collect()
}

#[test]
fn no_changed_bit_passes_for_link_order() {
    let mut random = Seeded::new(1);
    for flags in ["", "-s"] {
        let link =
            |name: &str, objects: &str| format!("cc -shared {flags} -Wl,--build-id=none -o {name} {objects}");
        let script = [
            "cc -O2 -g -fPIC -c m?.c".into(),
            link("a", "m0.o m1.o m2.o m3.o"),
            link("b", "m2.o m0.o m3.o m1.o"),
        ]
        .join("\n");
        let (_folder, first, second) = built(&modules(), &script);
        let clean = diff(&[&ORDER_ONLY, &first, &second]);
        assert_eq!(
            (clean.status, clean.kinds()),
            (0, vec!["link-order", "semantic-order"]),
            "{}",
            clean.report
        );

        let original = fs::read(&second).unwrap();
        let file = elf::Elf::parse(&original).unwrap();
        let sections: Vec<_> = file.sections.iter().filter(|section| section.file_size() > 0).collect();
        for section in sections.iter().cycle().take(4 * sections.len()) {
            let (mut planted, offset) =
                (original.clone(), section.offset as usize + random.below(section.size as usize));
            planted[offset] ^= 1 << random.below(8);
            fs::write(&second, planted).unwrap();
            let outcome = diff(&[&ORDER_ONLY, &first, &second]);
            assert_eq!(outcome.status, 1, "{flags} {} at {offset:#x}", file.describe(section));
            assert_eq!(
                outcome.total(),
                original.len() as u64 + fs::metadata(&first).unwrap().len(),
                "{} at {offset:#x}",
                file.describe(section)
            );
        }
    }
}

#[test]
fn neighbouring_words_that_change_places_have_not_moved() {
    let module = |n: u32| {
        let text = format!(
            "static const int sparse[] = {{0, 0, 0x5151{n}, 0, 0, 0, 0x5152{n}, 0, 0, 7, 0, 0}};
            int pick{n}(int x) {{ return sparse[x]; }}
            const char *end{n}(int x) {{ return x ? \":{n}\" : \"{n}\"; }}"
        );
        (format!("m{n}.c"), text)
    };
    let script = "cc -O2 -fPIC -c m?.c; cc -shared -s -o a m0.o m1.o m2.o; cc -shared -s -o b m2.o m0.o m1.o";
    let (_folder, first, second) = built(&[0, 1, 2].map(module), script);
    assert_eq!(diff(&[&ORDER_ONLY, &first, &second]).status, 0);
    let original = fs::read(&second).unwrap();
    let (_, &constants) = elf::Elf::parse(&original).unwrap().section_named(".rodata").unwrap();
    for at in (constants.offset as usize..(constants.offset + constants.size) as usize - 7).step_by(4) {
        let mut planted = original.clone();
        planted[at..at + 8].rotate_left(4);
        fs::write(&second, &planted).unwrap();
        assert_eq!(
            diff(&[&ORDER_ONLY, &first, &second]).status,
            i32::from(planted != original),
            "at {at:#x}"
        );
    }
}

#[test]
fn a_pointer_into_another_pointer_is_no_change() {
    let source = "static const char *names[] = {\"first\", \"second\", \"third\"};
        const char *odd(void) { return (const char *)names + 10; }
        int get(void) { return N; }";
    let (_folder, first, second) =
        one_source(source, "cc -shared -s -fPIC -O2 -DN=5 x.c -o a; cc -shared -s -fPIC -O2 -DN=6 x.c -o b");
    assert_eq!(diff(&[&first, &second]).kinds(), ["code"]);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn code_that_falls_into_other_code_has_not_just_moved() {
    let block =
        |number: u32, end: &str| format!("b{number}: {} {end}\n", format!("add ${number}, %eax;").repeat(8));
    let (open, left, right) = (block(1, ""), block(2, "ret"), block(3, "ret"));
    let start = ".globl run; .type run, @function; run: call b1; call b2; call b3; ret; .size run, .-run\n";
    let sources = [
        ("a.s".into(), [start, &open, &left, &right].concat()),
        ("b.s".into(), [start, &open, &right, &left].concat()),
    ];
    let (_folder, first, second) =
        built(&sources, "for n in a b; do cc -shared -nostdlib -s $n.s -o $n; done");
    assert!(diff(&[&ORDER_ONLY, &first, &second]).kinds().contains(&"code"));
}

#[test]
fn a_kernel_module_is_explained_with_its_tables_and_signature() {
    let script = r"cc -O2 -fno-pic -fpatchable-function-entry=4 -c m?.c
        echo 'SECTIONS { .text 0 : { *(.text*) } .data 16 : { *(.data) } }' >module.lds
        ld -r -T module.lds -o a m0.o m1.o m2.o m3.o; ld -r -T module.lds -o b m2.o m0.o m3.o m1.o
        for n in a b; do printf '%s\0\0\2\0\0\0\0\0\0\0\0\4~Module signature appended~\n' key$n >>$n; done";
    let (_folder, first, second) = built(&modules(), script);
    let outcome = diff(&[&first, &second]);
    assert_eq!(outcome.kinds(), ["link-order", "semantic-order", "signature"], "{}", outcome.report);
}

#[test]
fn a_path_or_date_needs_proof() {
    let source = "#include <stdio.h>\nint main(void) { puts(__FILE__); puts(TEXT); }";
    let build = |name: &str, text: &str, time: u32| {
        format!(
            "mkdir -p in-{name}; cp x.c in-{name}; (cd in-{name}; SOURCE_DATE_EPOCH={time} cc -g -O1 '-DTEXT={text}' \"$PWD/x.c\" -o ../{name}); touch -d @{time} {name}\n"
        )
    };
    let kinds = |first: &str, second: &str| {
        let (_folder, a, b) =
            one_source(source, &(build("a", first, 1_700_000_000) + &build("b", second, 1_701_000_000)));
        diff(&[&a, &b]).kinds().join(" ")
    };
    assert_eq!(kinds("__DATE__", "__DATE__"), "build-path timestamp");
    assert_eq!(kinds("\"/tmp/x\"", "\"/etc/x\""), "data build-path");
    assert_eq!(kinds("\"expires Nov 14 2024\"", "\"expires Nov 26 2024\""), "data build-path");
}

#[test]
fn a_build_id_is_derived_only_from_another_difference() {
    let link = |name: &str, id: &str, number: u32| {
        format!("cc -shared -O1 -DN={number} -Wl,--build-id=0x{id} x.c -o {name}\n")
    };
    let kinds = |number: u32| {
        let (_folder, a, b) = one_source(
            "int get(void) { return N; }",
            &(link("a", "01020304", 1) + &link("b", "01020305", number)),
        );
        diff(&[&a, &b]).kinds().join(" ")
    };
    assert_eq!([kinds(1), kinds(2)], ["data", "code"]);
}

#[test]
fn a_debug_file_names_what_a_stripped_file_does_not() {
    let source = "__attribute__((noinline)) static int hidden(int x) { return x * N; } int get(int x) { return hidden(x) + 1; }";
    let script = "mkdir debug; for n in 77 78; do cc -shared -g -O1 -DN=$n -Wl,--build-id x.c -o $n; objcopy --only-keep-debug $n debug/$n.debug; strip $n; done; mv 77 a; mv 78 b";
    let (folder, first, second) = one_source(source, script);
    assert!(diff(&[&first, &second]).names("code")[0].starts_with(".text+"));
    let named = diff(&[&"--debug-dir", &folder.path().join("debug"), &first, &second]);
    assert_eq!(named.names("code"), ["hidden"]);
    assert!(
        named.report["details"][0]["unified_diff"].as_str().unwrap().contains("; x.c:1"),
        "{}",
        named.report
    );
}

#[test]
fn the_example_shows_its_three_causes() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/run");
    let output = Command::new(example)
        .arg("--summary")
        .env("ELFWRIGHT", env!("CARGO_BIN_EXE_elfwright"))
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let labels: Vec<_> = text
        .lines()
        .filter(|line| !line.starts_with(' '))
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!((output.status.success(), labels), (true, vec!["code", "link-order", "build-path", "bytes"]));
}

#[test]
fn another_library_name_changes_no_symbol() {
    let script = "echo 'V1 { global: get; };' >map
        for n in a b; do cc -shared -fPIC -O1 -Wl,--version-script=map,-soname,lib$n.so x.c -o $n; done";
    let (_folder, first, second) = one_source(
        "int outside(void); int get(void) { return outside(); } int other(void) { return get(); }",
        script,
    );
    let outcome = diff(&[&first, &second]);
    assert_eq!(outcome.kinds(), ["data"], "{}", outcome.report);
    assert!(outcome.names("data").iter().all(|name| name.starts_with(['.', 'D'])), "{}", outcome.report);
}
