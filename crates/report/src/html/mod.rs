//! The HTML report. It needs no network, and reads without scripts.

mod answer;
mod pictures;
mod side_by_side;

use crate::{Entry, Limits, count_blocks, entries, numbers};
use base::{Output, Result, Text};
use diff::Report;
use rayon::prelude::*;
use side_by_side::Rows;

/// Kept free for the closing tags and the count of what was left out.
const RESERVE: usize = 2048;
/// Past this size, differences start folded or go to other pages, so that the browser lays out little.
const OPEN_SIZE: usize = 256 << 10;
const PART_SIZE: usize = 512 << 10;
const PART_ROWS: usize = 2000;
/// How many nodes are rendered at the same time.
const WINDOW: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct Style {
    /// The address of one more style sheet.
    pub css: Option<String>,
    pub has_no_script: bool,
}

/// Takes the name and the content of a page.
pub type Save<'a> = dyn FnMut(&str, &[u8]) -> Result<()> + 'a;

/// Appends input text so that it stays text.
fn escaped<'t>(html: &'t mut Text, text: &str) -> &'t mut Text {
    for part in text.split_inclusive(['&', '<', '>', '"']) {
        match part.as_bytes().split_last() {
            Some((b'&', plain)) => html.printable(plain).str("&amp;"),
            Some((b'<', plain)) => html.printable(plain).str("&lt;"),
            Some((b'>', plain)) => html.printable(plain).str("&gt;"),
            Some((b'"', plain)) => html.printable(plain).str("&quot;"),
            _ => html.printable(part),
        };
    }
    html
}

fn begin_page(title: &str, style: &Style) -> Text {
    let mut html = Text::new();
    html.str("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport content=\"width=device-width\"><title>");
    escaped(&mut html, title).str("</title><style>").str(include_str!("page.css")).str("</style>\n");
    style
        .css
        .iter()
        .for_each(|address| _ = escaped(html.str("<link rel=stylesheet href=\""), address).str("\">\n"));
    if !style.has_no_script {
        html.str("<script>").str(include_str!("page.js")).str("</script>\n");
    }
    html
}

/// Writes the report as one page.
pub fn write(report: &Report, limits: &Limits, style: &Style, out: &mut Output<'_>) -> Result<()> {
    out.str(first_page(report, limits, style, None)?);
    Ok(())
}

/// Writes `index.html` last, after the pages that it loads on demand.
pub fn write_pages(report: &Report, limits: &Limits, style: &Style, save: &mut Save<'_>) -> Result<()> {
    let mut parts = Parts { save, style, page: Text::new(), number: 1, saved: 0 };
    let index = first_page(report, limits, style, Some(&mut parts))?;
    parts.flush()?;
    (parts.save)("index.html", index.as_bytes())
}

/// The pages beside the first. Each holds some differences, and shows the one that its address names.
struct Parts<'p, 's> {
    save: &'p mut Save<'s>,
    style: &'p Style,
    page: Text,
    number: usize,
    saved: usize,
}

impl Parts<'_, '_> {
    fn flush(&mut self) -> Result<()> {
        if !self.page.is_empty() {
            let mut html = begin_page(&format!("Differences, page {}", self.number), self.style);
            html.str("<body class=part>").str(&self.page);
            (self.save)(&format!("{}.html", self.number), html.as_bytes())?;
            (self.number, self.saved) = (self.number + 1, self.saved + html.len());
            self.page.clear();
        }
        Ok(())
    }

    /// Adds the rows from `start` on, as far as `room` allows. Returns the address of the first.
    fn add(&mut self, id: usize, title: &str, rows: &Rows, start: usize, room: usize) -> Result<String> {
        let address = format!("{}.html#n{id}", self.number);
        for start in (start..rows.count()).step_by(PART_ROWS) {
            let end = rows.count().min(start + PART_ROWS);
            write!(self.page, "<section id=n{id}><h2><a href=\"index.html#n{id}\" target=_top>");
            escaped(&mut self.page, title).str("</a></h2>");
            rows.write(start..end, &mut self.page);
            let is_full = self.saved + self.page.len() > room;
            match rows.count() - end {
                0 => {}
                left if is_full => {
                    write!(self.page, "<p class=note>Max report size reached; lines left out: {left}.</p>")
                }
                left => write!(
                    self.page,
                    "<p><a href=\"{}.html#n{id}\">{left} more lines</a></p>",
                    self.number + 1
                ),
            }
            self.page.str("</section>\n");
            if end < rows.count() || self.page.len() > PART_SIZE {
                self.flush()?;
            }
            if is_full {
                break;
            }
        }
        Ok(address)
    }
}

fn first_page(
    report: &Report,
    limits: &Limits,
    style: &Style,
    mut parts: Option<&mut Parts<'_, '_>>,
) -> Result<Text> {
    let entries = entries(&report.root);
    let mut html = begin_page(&numbers::title(&report.root.sources), style);
    answer::write(report, &entries, &mut html);
    let line_limit =
        limits.html_block_lines.min(if parts.is_some() { usize::MAX } else { limits.page_block_lines });
    // With other pages, a difference may be long, and few should be in memory at once.
    let window = if line_limit > PART_ROWS { base::cores() } else { WINDOW };
    let render = |(id, entry): (usize, &Entry<'_>)| {
        let unified = limits.render(entry.node, line_limit).unwrap_or_default();
        (id, Rows::new(id, &unified, !entry.node.has_own_numbers))
    };
    let rendered = (0..entries.len()).step_by(window).flat_map(|start| {
        entries.par_iter().enumerate().skip(start).take(window).map(render).collect::<Vec<_>>()
    });
    html.str("<main>");
    for (id, rows) in rendered {
        let (entry, start) = (entries[id], html.len());
        let elsewhere = parts.as_ref().map_or(0, |parts| parts.saved + parts.page.len());
        let room = limits.page_size.min(limits.html_size.saturating_sub(elsewhere));
        // Files in which all differences follow from others start folded.
        let is_derived =
            entry.node.kinds.is_empty() && entry.node.body.is_none() && !report.root.kinds.is_empty();
        let is_open = !is_derived && (start < OPEN_SIZE || !entry.node.children.is_empty());
        begin_node(id, entry, is_open, room.saturating_sub(start) / 2, &mut html);
        let shown = match parts {
            None => rows.count(),
            Some(_) if start < OPEN_SIZE => rows.count().min(limits.page_block_lines),
            Some(_) => 0,
        };
        rows.write(0..shown, &mut html);
        if html.len() + RESERVE + 16 * entry.depth > room {
            html.truncate(start);
            html.str("</details>".repeat(entry.depth));
            let count = numbers::grouped(count_blocks(&entries[id..]) as u64);
            write!(html, "<p class=note>Max report size reached; differences left out: {count}.</p>");
            break;
        }
        if let Some(parts) = parts.as_mut().filter(|_| shown < rows.count()) {
            let room = limits.html_size.saturating_sub(html.len());
            let address = parts.add(id, &numbers::title(&entry.node.sources), &rows, shown, room)?;
            write!(html, "<a class=more href=\"{address}\">Show {} more lines</a>", rows.count() - shown);
        }
        html.str("</details>\n".repeat(entry.depth + 1 - entry.next_depth));
    }
    html.str("</main></html>\n");
    Ok(html)
}

fn begin_node(id: usize, Entry { node, .. }: Entry<'_>, is_open: bool, picture_room: usize, html: &mut Text) {
    let kinds: Vec<_> = node.kinds.iter().map(|kind| kind.name()).collect();
    write!(
        html,
        "<details id=n{id} data-kinds=\"{}\"{}><summary><span>",
        kinds.join(" "),
        if is_open { " open" } else { "" }
    );
    escaped(html, &numbers::title(&node.sources)).str("</span>");
    kinds.iter().filter(|_| node.children.len() != 1).for_each(|kind| write!(html, " <i>{kind}</i>"));
    writeln!(html, " <a href=#n{id} title=Link>#</a></summary>");
    node.comments.iter().for_each(|comment| _ = escaped(html.str("<p class=note>"), comment).str("</p>"));
    node.pictures
        .iter()
        .for_each(|files| pictures::images(files.each_ref().map(|file| &**file), picture_room, html));
}
