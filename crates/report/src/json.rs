//! diffoscope's JSON, with the key `explanation` added at the top.

use crate::{Entry, Limits, entries, numbers, write_entries};
use base::{Json, Output, Text};
use diff::{Cause, Report};

pub const EXPLANATION_VERSION: u32 = 1;

struct Writer<'w> {
    json: Json,
    out: &'w mut Text,
}

pub fn write(report: &Report, limits: &Limits, out: &mut Output<'_>) {
    // diffoscope looks for this key in the first bytes of a file.
    out.str("{\"diffoscope-json-version\":1,");
    write_entries(&entries(&report.root), out, |entry, out| {
        Writer { json: Json::default(), out }.entry(entry, limits)
    });
    Writer { json: Json::continuing(true), out }.key("explanation").object(|writer| {
        writer.key("version").number(EXPLANATION_VERSION.into());
        if report.is_partial {
            writer.key("partial").literal("true");
        }
        writer
            .key("causes")
            .list(&report.causes, |writer, cause| writer.object(|writer| writer.cause(cause)));
        writer.key("bytes").object(|writer| {
            numbers::classes(&report.ledger)
                .for_each(|class| writer.key(class.name()).number(report.ledger[class]))
        });
    });
    out.str("}\n");
}

impl Writer<'_> {
    fn key(&mut self, key: &str) -> &mut Self {
        self.json.key(self.out, key);
        self
    }

    fn literal(&mut self, literal: &str) {
        self.json.value(self.out).str(literal);
    }

    fn number(&mut self, number: u64) {
        self.json.value(self.out).dec(number);
    }

    fn string(&mut self, string: &str) {
        self.json.string(self.out, string);
    }

    fn nullable(&mut self, string: Option<&str>) {
        match string {
            Some(string) => self.string(string),
            None => self.literal("null"),
        }
    }

    fn object(&mut self, fill: impl FnOnce(&mut Self)) {
        self.json.open(self.out, b'{');
        fill(self);
        self.json.close(self.out, b'}');
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.json.open(self.out, b'[');
        items.iter().for_each(|item| write(self, item));
        self.json.close(self.out, b']');
    }

    /// Writes a node's keys, and the brackets that lead to the next node's.
    fn entry(&mut self, Entry { node, depth, next_depth }: Entry<'_>, limits: &Limits) {
        self.key("source1").string(&node.sources[0]);
        self.key("source2").string(&node.sources[1]);
        if !node.comments.is_empty() {
            self.key("comments").list(&node.comments, |writer, comment| writer.string(comment));
        }
        if node.has_own_numbers {
            self.key("has_internal_linenos").literal("true");
        }
        self.key("unified_diff").nullable(limits.render(node, usize::MAX).as_deref());
        match depth.checked_sub(next_depth) {
            None => self.out.str(",\"details\":[{"),
            Some(levels) => self.out.str("}]".repeat(levels)).str(if next_depth > 0 { "},{" } else { "" }),
        };
    }

    fn cause(&mut self, cause: &Cause) {
        self.key("kind").string(&cause.kind);
        self.key("summary").string(&cause.summary);
        self.key("remedy").nullable(cause.remedy.as_deref());
        self.key("evidence").list(&cause.evidence, |writer, evidence| writer.string(evidence));
        self.key("bytes").number(cause.bytes);
        self.key("places").list(&cause.places, |writer, place| {
            writer.object(|writer| {
                writer.key("path").list(&place.path, |writer, step| writer.string(step));
                writer.key("name").nullable(place.name.as_deref());
            });
        });
    }
}
