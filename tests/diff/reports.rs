//! What the reports promise, whatever the input.

use crate::{
    formats_opened::sample,
    support::{Place, assert_has, tar},
};

#[test]
fn input_stays_text() {
    let archive = |word: &str| tar(&[("<img src=x>", &format!("```\n<script>{word}</script>\x1b[2J\n"))]);
    let place = Place::with(archive("1"), archive("2"));
    place.run("--jquery disable --html H --text T --markdown M --restructured-text R A B", 1);
    assert!(!place.read("H").contains("<script") && !place.read("H").contains("<img src"));
    assert!(["H", "T", "M", "R"].iter().all(|name| !place.read(name).contains('\x1b')));
    assert_has(&place.read("M"), &["## \\<img src=x\\>\n", "````diff\n"]);
    assert_has(&place.read("R"), &["\\<img src=x\\>\n---", ".. code-block:: diff\n\n    @@"]);
}

#[test]
fn stored_json_gives_the_same_reports() {
    let place = Place::with(sample("base", "s.rpm"), sample("changed", "s.rpm"));
    let direct = place.run("--json J --text - A B", 1);
    assert_eq!(place.run("--load-existing-diff - --json K --text - < J", 1), direct);
    assert_eq!(place.read("K"), place.read("J"));
}

/// What version 0.1 wrote must open in every later one.
#[test]
fn stored_reports_of_the_first_version_and_of_diffoscope_open() {
    let tree = r#""diffoscope-json-version": 1, "source1": "a", "source2": "b", "unified_diff": null, "details": [
        {"source1": "f", "source2": "f", "comments": ["note"], "has_internal_linenos": true, "unified_diff": "@@ -1 +1 @@\n-x\n+y\n"}]"#;
    let explanation = r#""explanation": {"version": 1, "bytes": {"same": 5}, "later": 1, "causes": [
        {"kind": "new-kind", "summary": "1 thing", "remedy": null, "bytes": 2, "places": [{"path": ["f"], "name": "_ZN1a1bEi"}]}]}"#;
    let place = Place::with(format!("\u{feff}{{{tree}}}\r\n"), format!("{{{tree}, {explanation}}}"));
    assert_eq!(
        place.run("--load-existing-diff A", 1),
        "--- a\n+++ b\n├── f\n│┄ note\n│ @@ -1 +1 @@\n│ -x\n│ +y\n"
    );
    assert_has(
        &place.run("--load-existing-diff B", 1),
        &["new-kind        1 thing", "at a::b in f", "5 same"],
    );
}

#[test]
fn a_report_that_the_first_release_wrote_opens() {
    let shown = Place::with(include_bytes!("stored-0.1.0.json"), "").run("--load-existing-diff A", 1);
    assert_eq!(shown, include_str!("stored-0.1.0.txt"));
}

#[test]
fn pictures_are_shown_with_their_difference() {
    let place = Place::with(sample("base", "s.png"), sample("changed", "s.png"));
    assert_eq!(place.run("--html - A B", 1).matches("data:image/png;base64,").count(), 4);
}
