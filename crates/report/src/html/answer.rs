//! The top of the page: the causes, the ledger, where pieces moved, and the filter.

use super::{escaped, pictures};
use crate::{Entry, PARTIAL_NOTE, numbers};
use base::Text;
use diff::{Cause, Class, Ledger, Report};

/// How many ELF files get a picture of their pieces.
const MAP_LIMIT: usize = 3;

pub fn write(report: &Report, entries: &[Entry<'_>], html: &mut Text) {
    let [first, second] = &report.root.sources;
    escaped(html.str("<header><h1><del>"), first).str("</del> <small>against</small> <ins>");
    escaped(html, second).str("</ins></h1><button id=theme hidden>Light or dark</button></header>\n");
    if report.is_partial {
        writeln!(html, "<p class=warning>{PARTIAL_NOTE}</p>");
    }
    if !report.differs() {
        html.str("<p>Nothing differs.</p>");
    }
    if !report.causes.is_empty() {
        html.str("<h2>Why they differ</h2><table class=causes>");
        report.causes.iter().for_each(|own| cause(own, html));
        html.str("</table>\n");
        ledger(&report.ledger, html);
    }
    let moved = |entry: &Entry<'_>| {
        entry
            .node
            .moves
            .iter()
            .filter(|piece| piece.class != Class::Same)
            .map(|piece| piece.size)
            .sum::<u64>()
    };
    let mut maps: Vec<_> = entries.iter().enumerate().filter(|(_, entry)| moved(entry) > 0).collect();
    maps.sort_by_cached_key(|(_, entry)| std::cmp::Reverse(moved(entry)));
    for (id, entry) in maps.into_iter().take(MAP_LIMIT) {
        write!(html, "<h2>Where the pieces of <a href=#n{id}>");
        escaped(html, entry.node.sources[1].rsplit('/').next().unwrap_or_default()).str("</a> went</h2>");
        pictures::moves(&entry.node.moves, html);
    }
    html.str("<h2>Details</h2><nav hidden><input type=search placeholder=\"Filter by path\" aria-label=\"Filter by path\">");
    html.str("<select aria-label=\"Filter by cause\"><option value=\"\">Every cause");
    report.root.kinds.iter().for_each(|kind| write!(html, "<option>{}", kind.name()));
    html.str("</select><button id=fold>Fold or unfold all</button>");
    html.str("<small><kbd>j</kbd> next <kbd>k</kbd> previous <kbd>Enter</kbd> fold <kbd>/</kbd> filter</small></nav>\n");
}

fn cause(cause: &Cause, html: &mut Text) {
    escaped(html.str("<tr><th><i>"), &cause.kind).str("</i><td><b>");
    escaped(html, &cause.summary).str("</b>");
    for line in numbers::places_line(&cause.places).iter().chain(&cause.evidence) {
        escaped(html.str("<br><small>"), line).str("</small>");
    }
    html.str("<td>");
    cause.remedy.iter().for_each(|remedy| _ = escaped(html.str("<small>Remedy</small><br>"), remedy));
    html.newline();
}

fn ledger(ledger: &Ledger, html: &mut Text) {
    html.str("<h2>Every byte of both sides</h2><div class=bar>");
    for class in Class::ALL.into_iter().filter(|&class| ledger[class] > 0) {
        let share = 1000.0 * ledger[class] as f64 / ledger.total() as f64;
        write!(html, "<span class={0} style=\"flex:{share:.2}\" title={0}></span>", class.name());
    }
    html.str("</div><p class=legend>");
    for class in numbers::classes(ledger) {
        write!(
            html,
            "<span><u class={0}></u><b>{1}</b> {0}</span> ",
            class.name(),
            numbers::grouped(ledger[class])
        );
    }
    html.str("</p>\n");
}
