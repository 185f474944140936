//! Inputs that are easy to get wrong.

use crate::{
    formats_opened::sample,
    support::{Place, assert_has, compare, gzip, kinds, tar, text, zip},
};

#[test]
fn zip_entries_that_share_a_name() {
    let archive = |first, second| zip(&[(b"x", first), (b"x", second)], b"");
    assert_has(&text(&compare("z", &archive("1\n", "2\n"), &archive("3\n", "2\n"))), &["-1", "+3"]);
    assert_has(&kinds(&compare("z", &archive("1", "2"), &archive("2", "1"))), &["semantic-order"]);
}

#[test]
fn zip_names_that_are_not_utf8() {
    let archive = |content| zip(&[(b"\xff", "same"), (b"\xfe", content)], b"");
    assert_has(&text(&compare("z", &archive("1"), &archive("2"))), &["├── \\xfe", "1 text file changed"]);
}

#[test]
fn bytes_before_between_and_after_zip_members() {
    let archive = |gap| zip(&[(b"x", "1"), (b"y", "2")], gap);
    assert_has(
        &text(&compare("z", &archive(b"one"), &archive(b"two"))),
        &["leading bytes", "bytes before y"],
    );
    for (changed, place) in
        [([b"#!/bin/sh\n", &archive(b"")[..]], "leading bytes"), ([&archive(b""), b"more"], "trailing bytes")]
    {
        let report = compare("z", &archive(b""), &changed.concat());
        assert_eq!((&*kinds(&report), report.causes[0].places[0].name.as_deref()), ("data", Some(place)));
    }
}

#[test]
fn members_whose_names_lead_outside() {
    let place = Place::new();
    let absolute = place.path("escaped").display().to_string();
    let archive = |content| tar(&[("../escaped", content), (&absolute, content)]);
    place.write("in/A", archive("1")).write("in/B", archive("2"));
    assert_has(
        &place.shell("cd in; ../diffoscope --html-dir D --text - A B").out,
        &["2 text files changed", "../escaped"],
    );
    assert!(!place.path("escaped").exists() && !place.path("in/escaped").exists());
}

#[test]
fn names_in_an_input_never_reach_outside_its_folder() {
    let place = Place::new();
    for side in ["a", "b"] {
        let secret = place.path(&format!("{side}/secret")).display().to_string();
        place.write(&format!("{side}/secret"), format!("hidden {side}\n"));
        let lines = ["../secret", "link", &secret].map(|name| format!(" {} 9 x y {name}\n", side.repeat(32)));
        place.write(&format!("{side}/in/x.changes"), format!("Format: 1.8\nFiles:\n{}", lines.concat()));
        let header = |name: &str, size: usize| format!("{name:48}{size:<10}`\n");
        place.write(
            &format!("{side}/in/thin.a"),
            format!("!<thin>\n{}../secret/\n\n{}", header("//", 12), header("/0", 9)),
        );
        place.shell(&format!("ln -s ../secret {side}/in/link"));
    }
    for (name, status) in [("x.changes", 1), ("thin.a", 2)] {
        let shown = place.run(&format!("a/in/{name} b/in/{name}"), status);
        assert!(shown.contains("../secret: no such file") && !shown.contains("hidden"), "{shown}");
    }
}

#[test]
fn a_top_folder_renamed() {
    let report = compare(
        "t",
        &tar(&[("pkg-1.0/a", "1"), ("pkg-1.0/b", "x")]),
        &tar(&[("pkg-1.1/a", "2"), ("pkg-1.1/b", "x")]),
    );
    assert_eq!(kinds(&report), "text renamed");
    assert_has(&text(&report), &["1 top folder renamed\n"]);
}

#[test]
fn a_folder_on_one_side_only() {
    let place = Place::new();
    place.shell("mkdir -p A B/empty B/full; echo x > B/full/file");
    assert_has(
        &place.run("--exclude-directory-metadata=yes A B", 1),
        &["3 files added", "empty", "full/file"],
    );
}

#[test]
fn dangling_links_and_loops() {
    let place = Place::new();
    place.shell("mkdir A B; ln -s loop A/loop; ln -s loop B/loop; ln -s . A/up; ln -s . B/up; ln -s x A/dangling; ln -s y B/dangling");
    assert_has(
        &place.run("--exclude-directory-metadata=yes A B", 1),
        &["1 link or device with", "-destination: x"],
    );
    assert_has(&place.run("A/dangling B/dangling", 1), &["+destination: y"]);
    place.run("A/loop B/loop", 0);
}

#[test]
fn a_device_or_fifo_against_a_file() {
    let place = Place::new();
    place.shell("mkdir A B; mkfifo A/x; touch B/x");
    assert_has(&place.run("A B", 1), &["-type: fifo", "+type: file"]);
    assert_has(&place.run("/dev/null B/x", 1), &["-type: character device"]);
}

#[test]
fn equal_content_under_other_compression_settings() {
    assert_eq!(
        kinds(&compare("x.gz", &gzip(b"some content", 4), &gzip(b"some content", 100))),
        "compression"
    );
}

#[test]
fn lines_that_look_like_diff_headers() {
    let place = Place::with("-- one\n++ two\n", "++ three\n");
    assert_has(&place.run("--text - --html H A B", 1), &["\n--- one\n-++ two\n+++ three\n"]);
    assert_eq!(place.read("H").matches("<td class=a>").count(), 2);
}

#[test]
fn a_file_of_one_huge_line() {
    let first = b"0123456789 ".repeat((50 << 20) / 11);
    let mut second = first.clone();
    second[25 << 20..][..6].copy_from_slice(b"needle");
    let shown = text(&compare("line", &first, &second));
    assert!(shown.len() < 20_000 && shown.contains("needle"));
}

#[test]
fn a_large_json_file_on_one_line() {
    let json = |word: &str| {
        let items = (0..100_000)
            .map(|id| format!("{{\"id\":{id},\"name\":\"{}\"}}", if id % 40_000 == 7 { word } else { "x" }));
        format!("[{}]", items.collect::<Vec<_>>().join(","))
    };
    let shown = text(&compare("j", json("old").as_bytes(), json("newer").as_bytes()));
    assert!(shown.len() < 5000);
    assert_has(&shown, &["\"id\": 80007,\n-    \"name\": \"old\"\n+    \"name\": \"newer\"\n"]);
}

#[test]
fn a_debug_file_whose_eh_frame_has_no_bytes() {
    let file = |comment: &[u8; 8]| {
        let words = |values: &[u64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
        let header =
            words(&[0x0001_0102_464c_457f, 0, 0x1_003e_0003, 0, 0, 104, 64 << 32, 0x0003_0004_0040_0000]);
        let section = |name: u64, kind: u64, flags: u64, offset: u64, size: u64| {
            words(&[name | kind << 32, flags, flags << 12, offset, size, 0, 1, 0])
        };
        let sections = [
            vec![0; 64],
            section(1, 8, 2, 64, 0x10_0000),
            section(11, 1, 0, 64, 8),
            section(22, 3, 0, 72, 32),
        ];
        [&header[..], comment, b"\0.eh_frame\0.debug_str\0.shstrtab\0", &sections.concat()].concat()
    };
    let report = compare("x.debug", &file(b"apples\0\0"), &file(b"melons\0\0"));
    assert_has(&text(&report), &["melons"]);
    assert!(report.errors.is_empty() && !text(&report).contains(".eh_frame"));
    assert_eq!(report.ledger.total(), 720);
}

#[test]
fn a_suffix_that_lies() {
    for name in ["x.zip", "x.gz", "x.br", "x.json", "x.png", "x.tar"] {
        assert_has(&text(&compare(name, b"plain\n", b"words\n")), &["-plain\n+words"]);
        assert_has(
            &text(&compare(name, sample("base", "s.tar.xz"), sample("changed", "s.tar.xz"))),
            &["+I like melon"],
        );
    }
}

#[test]
fn a_truncated_container_is_compared_as_bytes() {
    for name in ["s.zip", "s.tar.xz", "s.tar.lz4", "gnu.tar", "newc.cpio", "gzip.squashfs", "s.7z", "s.png"] {
        let whole = sample("base", name);
        assert_has(
            &text(&compare(name, whole, &whole[..whole.len() / 2 - 1])),
            &["compared as bytes: the second ", " cannot be opened: "],
        );
    }
}
