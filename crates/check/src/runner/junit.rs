//! Outcomes as JUnit XML.

use super::Outcome;
use base::Text;

pub fn junit(outcomes: &[Outcome<'_>]) -> Text {
    let tests = outcomes.len();
    let failures = outcomes.iter().filter(|outcome| outcome.status.is_failure()).count();
    let skipped = outcomes.iter().filter(|outcome| outcome.status.is_skip()).count();
    let time: f64 = outcomes.iter().map(|outcome| outcome.time.as_secs_f64()).sum();
    let mut xml = Text::new();
    xml.str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    writeln!(
        xml,
        r#"<testsuite name="elfwright" tests="{tests}" failures="{failures}" skipped="{skipped}" time="{time:.3}">"#
    );
    for Outcome { path, status, log, time } in outcomes {
        let folder = escaped(path.parent().unwrap_or(path).as_os_str().as_encoded_bytes());
        let name = escaped(path.file_name().unwrap_or_default().as_encoded_bytes());
        write!(xml, r#"<testcase classname="{folder}" name="{name}" time="{:.3}">"#, time.as_secs_f64());
        if status.is_failure() {
            write!(xml, r#"<failure message="{}">{}</failure>"#, status.name(), escaped(log));
        } else if status.is_skip() {
            write!(xml, r#"<skipped message="{}"/>"#, escaped(log.trim_ascii()));
        }
        xml.str("</testcase>\n");
    }
    xml.str("</testsuite>\n</testsuites>\n");
    xml
}

fn escaped(text: &[u8]) -> String {
    let text = Text::new().printable(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
