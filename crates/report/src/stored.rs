//! Reads a report back from JSON: elfwright's or diffoscope's. Keys that are not known are ignored.

use base::{Context, Result, Text, bail};
use diff::{Cause, Class, Ledger, Node, Place, Report};
use serde::Deserialize;
use serde_json::Value;

/// Of brackets. Reading recurses once for each.
const DEPTH_LIMIT: usize = 4200;

pub fn load(data: &[u8]) -> Result<Report> {
    let data = base::typed_text(data);
    if depth(&data) > DEPTH_LIMIT {
        bail!("it is nested deeper than the limit of {DEPTH_LIMIT}");
    }
    let mut parser = serde_json::Deserializer::from_slice(&data);
    parser.disable_recursion_limit();
    let mut top = Value::deserialize(&mut parser)?;
    parser.end()?;
    if top["diffoscope-json-version"] != 1 {
        bail!("it is no report: \"diffoscope-json-version\" is not 1");
    }
    let (explanation, mut ledger) = (top["explanation"].take(), Ledger::default());
    Class::ALL
        .into_iter()
        .for_each(|class| ledger[class] = explanation["bytes"][class.name()].as_u64().unwrap_or(0));
    let causes = items(&explanation["causes"]).map(cause).collect();
    Ok(Report {
        root: node(top)?,
        causes,
        ledger,
        is_partial: explanation["partial"] == true,
        errors: Vec::new(),
    })
}

fn depth(data: &[u8]) -> usize {
    let (mut depth, mut deepest, mut is_in_string, mut bytes) = (0usize, 0, false, data.iter());
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'{' | b'[', false) => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            (b'}' | b']', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn line(value: &Value) -> Option<String> {
    Some(Text::new().printable(value.as_str()?).to_string().replace('\n', "\\n"))
}

fn cause(stored: &Value) -> Cause {
    let place = |place: &Value| Place {
        path: items(&place["path"]).filter_map(line).map(Into::into).collect(),
        name: line(&place["name"]),
    };
    Cause {
        kind: line(&stored["kind"]).unwrap_or_default(),
        summary: line(&stored["summary"]).unwrap_or_default(),
        remedy: line(&stored["remedy"]),
        evidence: items(&stored["evidence"]).filter_map(line).collect(),
        bytes: stored["bytes"].as_u64().unwrap_or(0),
        places: items(&stored["places"]).map(place).collect(),
    }
}

fn node(mut stored: Value) -> Result<Node> {
    let mut node = Node::default();
    let [first, second] = ["source1", "source2"]
        .map(|key| line(&stored[key]).with_context(|| format!("a difference has no \"{key}\"")));
    node.sources = [first?, second?];
    node.comments = items(&stored["comments"]).filter_map(|comment| Some(comment.as_str()?.into())).collect();
    node.has_own_numbers = stored["has_internal_linenos"] == true;
    if let Value::Array(details) = stored["details"].take() {
        node.children = details.into_iter().map(self::node).collect::<Result<_>>()?;
    }
    Ok(match stored["unified_diff"].take() {
        Value::String(text) => node.with_body(move |unified| unified.replay(&text)),
        _ => node,
    })
}
