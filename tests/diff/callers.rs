//! The command lines of the programs that call diffoscope, and the rest of its options.

use crate::{
    formats_opened::sample,
    support::{Place, assert_has, gzip, tar},
};

fn archives() -> Place {
    Place::with(sample("base", "s.tar.gz"), sample("changed", "s.tar.gz"))
}

fn long_texts() -> Place {
    let lines = |word: &str| (0..5000).map(|number| format!("{word} {number}\n")).collect::<String>();
    Place::with(lines("old"), lines("new"))
}

/// Two folders whose one file differs only in its time.
fn folders(first: &[u8], second: &[u8]) -> Place {
    let place = Place::new();
    place.write("A/file", first).write("B/file", second).shell("touch -d @5 A/file");
    place
}

#[test]
fn rebuilderd() {
    let line = "--timeout=3600 --max-container-depth 2 --fuzzy-threshold 0 -- A B";
    assert_has(&archives().run(line, 1), &["+I like melon"]);
    let [first, second] = ["base", "changed"].map(|version| gzip(sample(version, "s.tar.gz"), 1000));
    assert_has(&Place::with(first, second).run(line, 1), &["nested deeper than the limit of 2"]);
}

#[test]
fn debian() {
    let place = Place::new();
    for (side, content, digest) in
        [("A", "a", "0cc175b9c0f1b6a831c399e269772661"), ("B", "b", "92eb5ffee6ae2fec3ad71c777531578f")]
    {
        place.write(&format!("{side}/file"), content);
        place.write(
            &format!("{side}/x.changes"),
            format!("Format: 1.8\nFiles:\n {digest} 1 misc optional file\n"),
        );
    }
    assert_has(
        &place.run("--html H --text T --json J --profile=- A/x.changes B/x.changes", 1),
        &["total time", "html"],
    );
    assert_has(&place.read("T"), &["1 text file changed", "├── file", "follow from the files"]);
    assert_has(&place.read("H"), &["<td class=b><mark>b</mark>"]);
    assert!(place.read("J").starts_with("{\"diffoscope-json-version\":1,"));
}

#[test]
fn reprotest() {
    let place = folders(b"x", b"x");
    assert_eq!(place.run("--exclude-directory-metadata=yes A B", 0), "");
    assert_has(&place.run("A B", 1), &["timestamp"]);
}

#[test]
fn yocto() {
    let place = long_texts();
    place.run("--no-default-limits --exclude-directory-metadata yes --html-dir D/E A B", 1);
    assert_has(&place.read("D/E/index.html"), &["href=\"1.html#n0\""]);
    assert_has(&place.read("D/E/1.html"), &["href=\"2.html#n0\""]);
    assert_has(&place.read("D/E/3.html"), &[" 4999"]);
}

#[test]
fn nix() {
    let place = folders(sample("base", "gnu.tar"), sample("later", "gnu.tar"));
    place.run("--exclude-directory-metadata=recursive A B", 0);
    place.run("--exclude-directory-metadata=yes A B", 1);
    folders(sample("base", "s.7z"), sample("later", "s.7z"))
        .run("--exclude-directory-metadata=recursive A B", 0);
}

#[test]
fn f_droid() {
    let place = Place::new();
    place.write("A.apk", sample("base", "android.apk")).write("B.apk", sample("changed", "android.apk"));
    place.run("--max-report-size 12345678 --max-diff-block-lines 100 --html H --text T A.apk B.apk", 1);
    assert_has(&place.read("T"), &["v2 signatures", "+I like melon"]);
    let place = long_texts();
    place.run("--max-diff-block-lines 100 --html H --text T A B", 1);
    assert_has(&place.read("H"), &["[ 9900 lines removed ]"]);
    assert_has(&place.read("T"), &["+new 4999"]);
    place.run("--max-report-size 15000 --html H A B", 1);
    assert!(place.read("H").len() <= 15000 && place.read("H").contains("differences left out: 1"));
}

#[test]
fn buildroot() {
    let place = long_texts();
    place.run("--tool-prefix-binutils arm- --json J --text T --max-text-report-size 1000 A B", 1);
    assert!(place.read("T").len() < 1100 && place.read("T").ends_with("cut short: 1.\n"));
    assert_has(&place.read("J"), &["+new 4999"]);
}

#[test]
fn oss_rebuild() {
    assert_has(
        &archives().run("--no-progress --text-color=always A B", 1),
        &["\x1b[32m+I like melon\x1b[0m"],
    );
}

#[test]
fn equal_inputs_write_no_report() {
    let place = Place::with("x", "x");
    assert_eq!(place.run("A B --text T --html-dir D", 0), "");
    assert!(!place.path("T").exists() && !place.path("D").exists());
    place.run("A B --text T --output-empty", 0);
    assert_eq!(place.read("T"), "");
}

#[test]
fn trouble_is_status_2() {
    let place = archives();
    assert_has(&place.run("A missing", 2), &["missing: No such file"]);
    [
        "A",
        "--no-such-option A B",
        "--text no/folder A B",
        "--allow nothing A B",
        "--status-fd 77 A B",
        "--load-existing-diff A",
    ]
    .into_iter()
    .for_each(|line| assert_has(&place.run(line, 2), &["error: "]));
}

#[test]
fn allowed_causes_are_status_0() {
    Place::with(sample("base", "s.rpm"), sample("later", "s.rpm")).run("--allow timestamp A B", 0);
    Place::with(sample("base", "s.rpm"), sample("changed", "s.rpm")).run("--allow timestamp A B", 1);
}

#[test]
fn inputs_may_be_pipes_or_missing() {
    let place = archives();
    assert_has(&place.run("<(cat A) <(cat B)", 1), &["+I like melon"]);
    assert_has(&place.run("--new-file missing B", 1), &["+I like melon"]);
}

#[test]
fn exclusions_and_masks() {
    let place = Place::with(
        tar(&[("a.log", "1"), ("v", "version 1\n")]),
        tar(&[("a.log", "2"), ("v", "version 2\n")]),
    );
    place.run("--exclude '*.log' A B", 1);
    place.run("--exclude '*.log' --diff-mask 'version .' A B", 0);
    let place = Place::with(sample("base", "gnu.tar"), sample("later", "gnu.tar"));
    assert!(!place.run("--exclude-command '^file list' A B", 1).contains("├── file list"));
}

#[test]
fn a_timeout_leaves_a_partial_report() {
    let place = archives();
    place.run("--timeout 0 --allow text --text T --json J A B", 1);
    assert_has(&place.read("T"), &["This report is partial"]);
    assert_has(&place.read("J"), &["\"partial\":true"]);
}

#[test]
fn status_lines_end_at_the_total() {
    let place = archives();
    place.run("--status-fd 3 A B 3>S", 1);
    let last: serde_json::Value = serde_json::from_str(place.read("S").lines().last().unwrap()).unwrap();
    assert!(last["total"].is_u64() && last["current"] == last["total"]);
}

#[test]
fn options_for_outside_tools_are_accepted() {
    archives().run(
        "--debug --pdb --force-details --max-diff-input-lines 5 --difftool x --jquery x --use-dbgsym no A B",
        1,
    );
    archives().run("--list-missing-tools debian", 0);
}

#[test]
fn address_space_may_be_limited() {
    let run = archives().shell("ulimit -v 300000; ./diffoscope A B");
    assert!(run.status == 1 && run.out.contains("+I like melon"), "{}", run.errors);
}
