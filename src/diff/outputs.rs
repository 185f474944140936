//! The reports that were asked for, and where they go.

use crate::options::Arguments;
use base::{Context, Output, Replacement, Replacements, Result, Text, replace_file};
use diff::Report;
use report::{
    Limits, html, json,
    markup::{self, Markup},
    text,
};
use std::{
    io::IsTerminal,
    path::Path,
    time::{Duration, Instant},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Html,
    HtmlPages,
    Json,
    Markup(Markup),
}

const FORMATS: [(&str, Format); 6] = [
    ("text", Format::Text),
    ("html", Format::Html),
    ("html-dir", Format::HtmlPages),
    ("json", Format::Json),
    ("markdown", Format::Markup(Markup::Markdown)),
    ("restructured-text", Format::Markup(Markup::RestructuredText)),
];

pub struct Outputs<'a> {
    /// `None` is standard output.
    wanted: Vec<(Format, Option<&'a Path>)>,
    limits: Limits,
    html_style: html::Style,
    /// `None` colours only a terminal.
    has_colour: Option<bool>,
    is_summary: bool,
    writes_empty: bool,
}

impl<'a> Outputs<'a> {
    pub fn new(arguments: &'a Arguments) -> Result<Self> {
        let destination = |(name, format)| {
            Some((
                format,
                Some(arguments.path(name)?)
                    .filter(|path| *path != Path::new("-") || format == Format::HtmlPages),
            ))
        };
        let mut wanted: Vec<_> = FORMATS.into_iter().filter_map(destination).collect();
        let is_summary = arguments.has("summary");
        if wanted.is_empty()
            || is_summary && wanted.iter().all(|&(format, path)| format != Format::Text && path.is_some())
        {
            wanted.push((Format::Text, None));
        }
        // A folder that is not there should be noticed before the comparison, not after it.
        for path in wanted.iter().filter_map(|&(format, path)| path.filter(|_| format != Format::HtmlPages)) {
            path.parent()
                .filter(|folder| *folder != Path::new(""))
                .map_or(Ok(()), |folder| folder.metadata().map(drop))
                .context(path.display())?;
        }
        let (mut limits, mut has_colour) = (Limits::default(), None);
        let mut html_style = html::Style::default();
        if arguments.has("no-default-limits") {
            [limits.html_size, limits.html_block_lines, limits.block_lines] = [usize::MAX; 3];
        }
        for given in arguments.iter() {
            let limit = || given.parse().map(|limit| if limit == 0 { usize::MAX } else { limit });
            match given.name {
                "diff-context" => limits.context = given.parse::<u32>()? as usize,
                "max-text-report-size" => limits.text_size = limit()?,
                "max-report-size" => limits.html_size = limit()?,
                "max-diff-block-lines" => limits.html_block_lines = limit()?,
                "max-diff-block-lines-saved" => limits.block_lines = limit()?,
                "css" => html_style.css = Some(given.text()?.into()),
                "jquery" => html_style.has_no_script = given.text()? == "disable",
                "max-page-size" => limits.page_size = limit()?,
                "max-page-diff-block-lines" => limits.page_block_lines = limit()?,
                "text-color" => {
                    has_colour =
                        given.choice(&[("never", Some(false)), ("auto", None), ("always", Some(true))])?
                }
                _ => {}
            }
        }
        Ok(Self {
            wanted,
            limits,
            html_style,
            has_colour,
            is_summary,
            writes_empty: arguments.has("output-empty"),
        })
    }

    /// Returns the time that each report took.
    pub fn write(&self, report: &Report) -> Result<Vec<(&'static str, Duration)>> {
        let wanted = self.wanted.iter().filter(|_| report.differs() || self.writes_empty);
        let timed = |&(format, path): &(Format, Option<&Path>)| {
            let (start, name) =
                (Instant::now(), FORMATS.iter().find(|row| row.1 == format).map_or("", |row| row.0));
            self.write_one(report, format, path).map(|()| (name, start.elapsed()))
        };
        wanted.map(timed).collect()
    }

    fn write_one(&self, report: &Report, format: Format, path: Option<&Path>) -> Result<()> {
        let Some(path) = path else {
            let is_colour_terminal = std::io::stdout().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
            return self.present(report, format, is_colour_terminal, Output::raw_stdout("diff")?);
        };
        if format == Format::HtmlPages {
            let mut pages = Replacements::default();
            pages.add_folder(path)?;
            html::write_pages(report, &self.limits, &self.html_style, &mut |name, page| {
                pages.add(&path.join(name), page)
            })?;
            return pages.commit();
        }
        let replacement = Replacement::create(path, 0o666)?;
        self.present(report, format, false, Output::to_writer("diff", replacement.file()))
            .context(path.display())?;
        replacement.commit()
    }

    fn present(
        &self,
        report: &Report,
        format: Format,
        is_colour_terminal: bool,
        mut out: Output<'_>,
    ) -> Result<()> {
        match format {
            Format::Text if !report.differs() => {}
            Format::Text => {
                let style = text::Style {
                    has_colour: self.has_colour.unwrap_or(is_colour_terminal),
                    is_summary: self.is_summary,
                };
                text::write(report, &self.limits, style, &mut out);
            }
            Format::Html | Format::HtmlPages => {
                html::write(report, &self.limits, &self.html_style, &mut out)?
            }
            Format::Markup(language) => markup::write(report, &self.limits, language, &mut out),
            Format::Json => json::write(report, &self.limits, &mut out),
        }
        out.finish().map(drop)
    }
}

pub fn write_profile(arguments: &Arguments, phases: &[(&str, Duration)]) -> Result<()> {
    let Some(path) = arguments.last("profile").map(|given| given.os_str()) else { return Ok(()) };
    let mut text = Text::new();
    writeln!(
        text,
        "# Profile (total time: {:.3}s)",
        phases.iter().map(|phase| phase.1).sum::<Duration>().as_secs_f64()
    );
    phases.iter().for_each(|(name, time)| writeln!(text, "{:12.3}s    {name}", time.as_secs_f64()));
    if path.is_empty() || path == "-" {
        crate::help::print(text.to_string()).map(drop)
    } else {
        replace_file(Path::new(path), text.as_bytes())
    }
}
