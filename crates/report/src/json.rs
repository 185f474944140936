//! diffoscope's JSON, with the key `explanation` added at the top.

use crate::{Limits, numbers};
use base::{Json, Output};
use diff::{Cause, Node, Report};

pub const EXPLANATION_VERSION: u32 = 1;

struct Writer<'w, 'o> {
    json: Json,
    out: &'w mut Output<'o>,
}

pub fn write(report: &Report, limits: &Limits, out: &mut Output<'_>) {
    let mut writer = Writer { json: Json::default(), out };
    writer.object(|writer| {
        // diffoscope looks for this key in the first bytes of a file.
        writer.key("diffoscope-json-version").number(1);
        writer.node(&report.root, limits);
        writer.key("explanation").object(|writer| {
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
    });
    out.newline();
}

impl Writer<'_, '_> {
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
        self.out.checkpoint();
    }

    fn list<T>(&mut self, items: &[T], write: impl Fn(&mut Self, &T)) {
        self.json.open(self.out, b'[');
        items.iter().for_each(|item| write(self, item));
        self.json.close(self.out, b']');
    }

    fn node(&mut self, node: &Node, limits: &Limits) {
        self.key("source1").string(&node.sources[0]);
        self.key("source2").string(&node.sources[1]);
        if !node.comments.is_empty() {
            self.key("comments").list(&node.comments, |writer, comment| writer.string(comment));
        }
        if node.has_own_numbers {
            self.key("has_internal_linenos").literal("true");
        }
        self.key("unified_diff").nullable(limits.render(node, usize::MAX).as_deref());
        if !node.children.is_empty() && !self.out.is_closed() {
            self.key("details")
                .list(&node.children, |writer, child| writer.object(|writer| writer.node(child, limits)));
        }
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
