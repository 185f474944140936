//! Inputs that are made to exhaust `diff`, under a cap on memory and time.

use crate::{
    formats_opened::sample,
    support::{Place, assert_has, gzip, tar_entry, zip},
};
use flate2::{Compression, write::GzEncoder};
use std::io::Write;

/// A runaway ends by a signal or with status 2.
const CAPS: &str = "ulimit -t 60 -d 1000000; export RAYON_NUM_THREADS=2";

#[track_caller]
fn capped(place: &Place, arguments: &str, status: i32) -> String {
    let run = place.shell(&format!("{CAPS}; ./diffoscope {arguments}; exit $?"));
    assert_eq!(run.status, status, "{arguments}\n{}", run.errors);
    run.out + &run.errors
}

fn with_sides(make: impl Fn(&[u8]) -> Vec<u8>) -> Place {
    Place::with(make(b"one"), make(b"two"))
}

fn deflated(content: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(6));
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// A zstd frame of no recorded size: `word`, then so many blocks of 128 KiB of `filler`.
fn zstd_bomb(word: &[u8], filler: u8, blocks: usize) -> Vec<u8> {
    let start = [b"\x28\xb5\x2f\xfd\x00\x58", &[8 * word.len() as u8, 0, 0][..], word].concat();
    [start, [2, 0, 0x10, filler].repeat(blocks), vec![1, 0, 0]].concat()
}

#[test]
fn containers_nested_without_end() {
    let place = with_sides(|word| (0..1000).fold(word.to_vec(), |inner, _| gzip(&inner, 60_000)));
    assert_has(&capped(&place, "--summary A B", 1), &["nested deeper than the limit of 50"]);
    assert_has(
        &capped(&place, "--max-container-depth 9999 --html H --json J --text - A B", 1),
        &["limit of 100"],
    );
}

#[test]
fn a_bomb_stops_at_the_limit() {
    let place = with_sides(|word| zstd_bomb(word, 0, 1 << 20));
    let report = capped(&place, "--max-unpacked-size 400000000 --summary A B", 1);
    assert_has(&report, &["more than the limit of 400000000 bytes"]);
}

#[test]
fn a_recorded_size_past_the_limit_is_refused_at_once() {
    let frame = |word: &[u8]| [b"\x28\xb5\x2f\xfd\xc0\x58", &(1u64 << 50).to_le_bytes()[..], word].concat();
    assert_has(&capped(&with_sides(frame), "A B", 1), &["more than the limit of 68719476736 bytes"]);
}

#[test]
fn no_room_for_unpacking_is_trouble() {
    let run = with_sides(|word| zstd_bomb(word, 1, 3000)).shell("ulimit -f 1000; ./diffoscope --summary A B");
    assert_eq!(run.status, 2);
    assert_has(&run.errors, &["cannot write a temporary file in ", "File too large"]);
}

#[test]
fn archives_that_hold_many_copies_of_such_archives() {
    let level = |inner: Vec<u8>, _| {
        let copies = (0..100).flat_map(|index| tar_entry(&index.to_string(), &inner, &[]));
        deflated(&copies.collect::<Vec<_>>())
    };
    let place = with_sides(|word| (0..6).fold(word.to_vec(), level));
    assert_has(&capped(&place, "--max-text-report-size 100000000 A B", 1), &["more members than the limit"]);
}

#[test]
fn an_archive_that_contains_itself() {
    // An LZ4 block that first writes the header twice, and then a pattern of which its own tokens are made.
    let quine = |token: u8, repeats: usize| {
        let header = [2, 0x21, 0x4c, 0x18, 10 + 3 * repeats as u8, 0, 0, 0, 0x95];
        [header.repeat(2), [9, 0, token].repeat(repeats)].concat()
    };
    let place = Place::with(quine(0x92, 8), quine(0xc2, 10));
    assert_has(&capped(&place, "A B", 1), &["the archive contains itself"]);
}

#[test]
fn zip_members_that_overlap() {
    let overlapping = |word: &[u8]| {
        let mut archive = zip(&[(b"x", word), (b"y", word)], b"");
        // The second directory entry points at the first member.
        let offset = archive.len() - 22 - 1 - 4;
        archive[offset..offset + 4].fill(0);
        archive
    };
    assert_has(&capped(&with_sides(overlapping), "A B", 1), &["members overlap at offset 0x0"]);
}

#[test]
fn counts_and_sizes_in_headers_are_not_believed() {
    let names = "s.zip s.a newc.cpio s.rpm lzma.7z plain.squashfs s.mo s.dtb s.pyc s.png s.exe s.macho s.sqlite s.class \
                 annotated.dex binary.xml s.arsc s.wasm plain.pgp s.tar.zst s.tar.lzma";
    let (place, mut count) = (Place::new(), 0);
    for name in names.split(' ') {
        let original = sample("base", name);
        for offset in (4..original.len().min(300) - 4).step_by(4) {
            let mut changed = original.to_vec();
            changed[offset..offset + 4].copy_from_slice(b"\x7f\xff\xff\x7f");
            place.write(&format!("a/{offset}{name}"), original).write(&format!("b/{offset}{name}"), changed);
            count += 1;
        }
    }
    let report = capped(&place, "--exclude-directory-metadata=yes a b", 1);
    assert_eq!(report.lines().filter(|line| line.contains("+++ b/")).count(), count);
}

#[test]
fn a_manifest_that_names_one_file_many_times() {
    let place = Place::new();
    for side in ["a", "b"] {
        let line = |index: usize| format!("{}{index:031x}  large\n", side);
        place.write(&format!("{side}/sums"), (0..50_000).map(line).collect::<String>());
        place.write(&format!("{side}/large"), side.repeat(8 << 20));
    }
    assert_has(&capped(&place, "--summary a b", 1), &["2 text files changed"]);
}

#[test]
fn json_and_xml_nested_without_end() {
    for (open, close) in [("[", "]"), ("{\"a\":", "}"), ("<a>", "</a>")] {
        let nested = |word: &str| format!("{}\"{word}\"{}", open.repeat(200_000), close.repeat(200_000));
        assert_has(&capped(&Place::with(nested("one"), nested("eno")), "A B", 1), &["1 text file changed"]);
    }
}

#[test]
fn a_stored_report_nested_without_end() {
    assert_has(
        &capped(&Place::with("[".repeat(1_000_000), ""), "--load-existing-diff A", 2),
        &["nested deeper"],
    );
    let level = r#"{"diffoscope-json-version": 1, "source1": "a", "source2": "b", "details": ["#;
    let deepest = Place::with(level.repeat(2100) + &"]}".repeat(2100), "");
    capped(
        &deepest,
        "--load-existing-diff A --text T --html H --json J --markdown M --restructured-text R",
        1,
    );
    assert_eq!(deepest.read("H").matches("<details").count(), 2100);
}

#[test]
fn a_mask_that_would_backtrack() {
    let place = with_sides(|word| [&b"a".repeat(1_000_000), word].concat());
    assert_has(&capped(&place, "--summary --diff-mask '(a*)*b' A B", 1), &["1 text file changed"]);
}
