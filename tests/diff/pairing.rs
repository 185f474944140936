//! How members pair, and the causes that containers and text have.

use crate::support::{assert_has, compare, kinds, tar, tar_entry, text};

fn ar(files: &[(&str, &str)]) -> Vec<u8> {
    let entry = |(name, content): &(&str, &str)| {
        format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n{content}", 0, 0, 0, 644, content.len())
    };
    format!("!<arch>\n{}", files.iter().map(entry).collect::<String>()).into()
}

#[test]
fn members_that_share_a_name_pair_by_content() {
    let files = [("generic.o/", "aa"), ("generic.o/", "bb"), ("generic.o/", "cc")];
    let report = compare("lib.a", &ar(&files), &ar(&[files[2], files[0], files[1]]));
    assert_eq!(kinds(&report), "member-order");
    assert_has(&text(&report), &["the same 3 members in another order"]);
}

#[test]
fn files_that_swap_contents_are_two_changes() {
    let report = compare("t", &tar(&[("a", "1"), ("b", "2")]), &tar(&[("a", "2"), ("b", "1")]));
    assert_eq!(report.causes[0].summary, "2 text files changed");
}

#[test]
fn a_renamed_file_pairs_by_similarity() {
    let lines: String = (0..300).map(|number| format!("line {}\n", number * 7919)).collect();
    let report = compare(
        "t",
        &tar(&[("old", &lines), ("gone", "x")]),
        &tar(&[("new", &(lines.clone() + "more\n")), ("come", "yy")]),
    );
    assert_eq!(kinds(&report), "text added removed renamed");
    assert_has(&text(&report), &["% similar", "+more"]);
}

#[test]
fn each_header_field_has_its_cause() {
    let patches = [
        (100, "0000755", "permissions"),
        (108, "0000001", "ownership"),
        (265, "root", "ownership"),
        (136, "15", "timestamp"),
        (505, "x", "data"),
    ];
    for (offset, value, kind) in patches {
        assert_eq!(
            kinds(&compare("t", &tar_entry("f", b"x", &[]), &tar_entry("f", b"x", &[(offset, value)]))),
            kind
        );
    }
}

#[test]
fn text_and_bytes_have_their_causes() {
    assert_eq!(kinds(&compare("f", b"a\nb\n", b"b\na\n")), "line-order");
    assert_eq!(kinds(&compare("f", b"a\n", b"a\r\n")), "text");
    assert_eq!(kinds(&compare("f", b"\0a", b"\0b")), "data");
}
