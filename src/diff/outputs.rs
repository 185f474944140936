//! The reports that were asked for, and where they go.

use crate::options::Arguments;
use base::{Context, Output, Replacement, Result};
use diff::Report;
use report::{Limits, html, json, text};
use std::{io::IsTerminal, path::Path};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Html,
    Json,
}

pub struct Outputs<'a> {
    /// `None` is standard output.
    wanted: Vec<(Format, Option<&'a Path>)>,
    limits: Limits,
    /// `None` colours only a terminal.
    has_colour: Option<bool>,
    is_summary: bool,
    writes_empty: bool,
}

impl<'a> Outputs<'a> {
    pub fn new(arguments: &'a Arguments) -> Result<Self> {
        let formats = [("text", Format::Text), ("html", Format::Html), ("json", Format::Json)];
        let destination = |(name, format)| {
            Some((format, Some(arguments.path(name)?).filter(|path| *path != Path::new("-"))))
        };
        let mut wanted: Vec<_> = formats.into_iter().filter_map(destination).collect();
        let is_summary = arguments.has("summary");
        if wanted.is_empty()
            || is_summary && wanted.iter().all(|&(format, path)| format != Format::Text && path.is_some())
        {
            wanted.push((Format::Text, None));
        }
        // A folder that is not there should be noticed before the comparison, not after it.
        for path in wanted.iter().filter_map(|&(_, path)| path) {
            path.parent()
                .filter(|folder| *folder != Path::new(""))
                .map_or(Ok(()), |folder| folder.metadata().map(drop))
                .context(path.display())?;
        }
        let (mut limits, mut has_colour) = (Limits::default(), None);
        for given in arguments.iter() {
            let limit = || given.parse().map(|limit| if limit == 0 { usize::MAX } else { limit });
            match given.name {
                "diff-context" => limits.context = given.parse::<u32>()? as usize,
                "max-text-report-size" => limits.text_size = limit()?,
                "max-page-size" => limits.page_size = limit()?,
                "max-page-diff-block-lines" => limits.page_block_lines = limit()?,
                "text-color" => {
                    has_colour =
                        given.choice(&[("never", Some(false)), ("auto", None), ("always", Some(true))])?
                }
                _ => {}
            }
        }
        Ok(Self { wanted, limits, has_colour, is_summary, writes_empty: arguments.has("output-empty") })
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        if !report.differs() && !self.writes_empty {
            return Ok(());
        }
        for &(format, path) in &self.wanted {
            let Some(path) = path else {
                let is_colour_terminal = std::io::stdout().is_terminal()
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
                self.present(report, format, is_colour_terminal, Output::raw_stdout("diff")?)?;
                continue;
            };
            let replacement = Replacement::create(path, 0o666)?;
            self.present(report, format, false, Output::to_writer("diff", replacement.file()))
                .context(path.display())?;
            replacement.commit()?;
        }
        Ok(())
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
            Format::Html => html::write(report, &self.limits, &mut out),
            Format::Json => json::write(report, &self.limits, &mut out),
        }
        out.finish().map(drop)
    }
}
