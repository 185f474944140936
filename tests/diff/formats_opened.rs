//! Every format, on the samples that `make_samples.py` makes.

use crate::support::{assert_has, compare, kinds, text};
use base::Seeded;
use diff::{Node, Report};
use formats::{Blob, Opening, Unpacker};
use std::{collections::BTreeMap, sync::LazyLock};

/// Each sample's name, the causes when it is made again later, and what the report says when a word in it changes.
const SAMPLES: &[(&str, &str, &str)] = &[
    (
        "gnu.tar pax.tar s.zip s.a newc.cpio crc.cpio odc.cpio bin.cpio initramfs s.rpm s.7z lzma.7z bcj2.7z ppmd.7z",
        "timestamp",
        "+I like melon",
    ),
    (
        "s.tar.gz s.tar.xz s.tar.zst s.tar.bz2 s.tar.lz4 legacy.tar.lz4 s.tar.lz s.tar.lzma s.tar.br",
        "timestamp",
        "+I like melon",
    ),
    (
        "gzip.squashfs xz.squashfs zstd.squashfs lz4.squashfs plain.squashfs s.ext2 s.ext4 s.fat",
        "timestamp",
        "+I like melon",
    ),
    (
        "lzo.squashfs inline.ext4 meta_bg.ext4 gpt.img s.conda s.iso s.jar s.whl s.gem arch.pkg.tar oci.tar manifests.tar",
        "timestamp",
        "+I like melon",
    ),
    ("android.apk alpine.apk plain.pgp s.pgp", "timestamp signature", "+I like melon"),
    ("s.mo", "timestamp", "+msgstr \"melon\""),
    ("s.dtb", "timestamp", "+/bowl/fruit: \"melon\""),
    ("s.pyc", "timestamp", "+co_consts: 'melon'"),
    ("s.png", "timestamp", "├── pixels"),
    ("s.exe", "timestamp", "├── .rdata"),
    ("s.macho universal.macho", "", "├── __TEXT,__cstring"),
    ("s.sqlite", "", "+row 1: 'melon', 3"),
    ("s.class", "", "+  ldc \"melon\""),
    ("s.dex", "", "+  const-string 00, melon"),
    ("annotated.class", "", "+  @Ljava/lang/Deprecated;( since=melon )"),
    ("annotated.dex", "", "+  runtime @LFruit;( name=[ melon ] )"),
    ("binary.xml", "", "fruit=\"melon\""),
    ("s.arsc", "", "+0x0000 fruit = melon"),
    ("s.wasm", "", "+i32.const 45"),
    ("s.p7b", "", "1 signature"),
];

static FILES: LazyLock<BTreeMap<String, Blob>> = LazyLock::new(|| {
    let opening = Opening { name: b"", unpacker: &Unpacker::new(None), sibling: &|_| None };
    let open = |blob: Blob| (formats::recognise(&blob, b"").unwrap().open)(blob, &opening).unwrap();
    let archive = open(open(include_bytes!("samples.tar.xz").to_vec().into()).content(0).unwrap());
    let members = archive.members().iter().enumerate();
    members
        .map(|(index, member)| {
            (String::from_utf8_lossy(&member.name).into(), archive.content(index).unwrap())
        })
        .collect()
});

pub fn sample(version: &str, name: &str) -> &'static [u8] {
    &FILES[&format!("{version}/{name}")]
}

fn samples() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    SAMPLES.iter().flat_map(|&(names, causes, shown)| names.split(' ').map(move |name| (name, causes, shown)))
}

#[test]
fn a_later_build_has_only_the_expected_causes() {
    assert_eq!(3 * samples().count(), FILES.len());
    for (name, causes, _) in samples() {
        let report = compare(name, sample("base", name), sample("later", name));
        assert_eq!(kinds(&report), causes, "{}", text(&report));
    }
}

#[test]
fn a_changed_word_is_shown_by_name() {
    for (name, _, shown) in samples() {
        let report = text(&compare(name, sample("base", name), sample("changed", name)));
        assert_has(&report, &[shown]);
        assert!(!report.contains("compared as bytes"), "{report}");
    }
}

#[test]
fn code_is_shown_in_its_own_terms() {
    let shown = |name: &str| text(&compare(name, sample("base", name), sample("changed", name)));
    assert_has(&shown("s.pyc"), &["co_code: LOAD_CONST 1"]);
    assert_has(&shown("annotated.dex"), &[" parameter 0", "on LS;->eat:(I)V"]);
    assert_has(&shown("s.wasm"), &["+melon: function 0", "├── +++ function melon"]);
    assert_has(&shown("universal.macho"), &["├── x86_64"]);
    let against_another = text(&compare("dex", sample("base", "s.dex"), sample("base", "annotated.dex")));
    assert_has(&against_another, &["+    catch LRotten; at 1", "+  debug: count line 7"]);
}

#[test]
fn every_byte_of_every_sample_is_counted_once() {
    for (name, ..) in samples() {
        for version in ["later", "changed"] {
            let sides = [sample("base", name), sample(version, name)];
            let report = compare(name, sides[0], sides[1]);
            assert_eq!(stored_bytes(&report), sides[0].len() + sides[1].len(), "{version}/{name}");
        }
    }
}

/// What the ledger says that both inputs take up.
fn stored_bytes(report: &Report) -> usize {
    report.ledger.total().wrapping_sub(report.ledger.expansion as u64) as usize
}

fn shows_something(node: &Node) -> bool {
    node.body.is_some() || !node.comments.is_empty() || node.children.iter().any(shows_something)
}

/// Copies of `original` with one byte changed, inserted or deleted, each with the offset of that byte.
fn mutations(original: &[u8], seed: u64) -> impl Iterator<Item = (usize, Vec<u8>)> {
    let rounds = std::env::var("ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    let used: Vec<usize> = (0..original.len()).filter(|&offset| original[offset] != 0).collect();
    let mut random = Seeded::new(seed);
    (0..rounds).map(move |round| {
        // An image is mostly zeros, so every other change is made near a byte that is in use.
        let start = if round % 2 == 0 { 0 } else { used[random.below(used.len())] };
        let end = if round % 2 == 0 { original.len() } else { original.len().min(start + 8) };
        let mut window = original[start..end].to_vec();
        let offset = start + random.mutate(&mut window);
        (offset, [&original[..start], &window, &original[end..]].concat())
    })
}

#[test]
fn one_byte_that_is_data_cannot_hide_behind_another_time() {
    let is_real =
        |kinds: String| kinds.split(' ').any(|kind| ["data", "text", "unexplained"].contains(&kind));
    let mut hidden = Vec::new();
    for (name, ..) in samples().filter(|(_, causes, _)| !causes.is_empty()) {
        for (offset, changed) in mutations(sample("later", name), 3) {
            let [alone, with_time] =
                ["later", "base"].map(|version| kinds(&compare(name, sample(version, name), &changed)));
            hidden.extend(
                (is_real(alone) && with_time == "timestamp").then(|| format!("{name} at {offset:#x}")),
            );
        }
    }
    hidden.sort();
    hidden.dedup();
    assert!(hidden.is_empty(), "{}", hidden.join("; "));
}

#[test]
fn one_byte_anywhere_has_a_cause_and_a_place() {
    for (name, ..) in samples() {
        let original = sample("base", name);
        for (offset, changed) in mutations(original, 2) {
            let report = compare(name, original, &changed);
            let describe = format!("{name} at {offset:#x}\n{}", text(&report));
            assert!(
                !report.causes.is_empty() && !kinds(&report).contains("unexplained")
                    || describe.contains("not compared"),
                "{describe}"
            );
            assert!(shows_something(&report.root), "{describe}");
            assert_eq!(stored_bytes(&report), original.len() + changed.len(), "{describe}");
        }
    }
}

#[test]
fn a_manifest_that_is_wrong_is_not_derived() {
    let mut forged = sample("later", "oci.tar").to_vec();
    let size = forged.windows(8).position(|window| window == b"\"size\": ").unwrap() + 8;
    forged[size] ^= 1;
    assert_eq!(kinds(&compare("oci.tar", sample("base", "oci.tar"), &forged)), "text timestamp");
}

#[test]
fn a_wrong_file_digest_in_an_rpm_is_named() {
    let (base, mut forged) = (sample("base", "s.rpm"), sample("base", "s.rpm").to_vec());
    let digits = formats::digest::sha256(&b"I like apple\n".to_vec().into());
    let start = base.windows(64).position(|window| window == digits).unwrap();
    forged[start..start + 64].fill(b'0');
    assert_has(&text(&compare("s.rpm", base, &forged)), &["FILEDIGESTS: /tree/sub/note.txt"]);
    assert!(!text(&compare("s.rpm", base, sample("changed", "s.rpm"))).contains("FILEDIGESTS"));
}

#[test]
fn a_time_added_to_a_picture_is_only_a_time() {
    let base = sample("base", "s.png");
    assert_eq!(kinds(&compare("s.png", &[&base[..33], &base[52..]].concat(), base)), "timestamp");
}

#[test]
fn another_key_is_data() {
    let mut forged = sample("base", "android.apk").to_vec();
    let certificate = forged.windows(11).position(|window| window == b"certificate").unwrap();
    forged[certificate] = b'C';
    let report = compare("app.apk", sample("base", "android.apk"), &forged);
    assert_eq!(
        (&*kinds(&report), report.causes[0].places[0].name.as_deref()),
        ("data", Some("v2 certificates"))
    );
}

#[test]
fn other_compression_is_the_only_cause() {
    for pair in [
        ["gzip.squashfs", "xz.squashfs"],
        ["s.tar.xz", "s.tar.lz4"],
        ["s.7z", "lzma.7z"],
        ["gnu.tar", "s.tar.zst"],
    ] {
        let report = compare("file", sample("base", pair[0]), sample("base", pair[1]));
        assert_eq!(kinds(&report), "compression", "{}", text(&report));
    }
}

#[test]
fn keys_in_another_order_are_their_own_cause() {
    let kind = |first: &str, second: &str| kinds(&compare("file", first.as_bytes(), second.as_bytes()));
    assert_eq!(kind(r#"{"a":1,"b":{"c":[1,2],"d":2}}"#, r#"{"b":{"d":2,"c":[1,2]},"a":1}"#), "key-order");
    assert_eq!(kind(r#"<a x="1" y="2"><b/></a>"#, r#"<a y="2" x="1"><b/></a>"#), "key-order");
    assert_eq!(kind(r#"{"a":1,"a":2}"#, r#"{"a":2,"a":1}"#), "text");
    assert_eq!(kind(r#"{"a":[1,2]}"#, r#"{"a":[2,1]}"#), "text");
}
