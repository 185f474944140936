//! The progress bar, and its machine-readable form.

use crate::options::Arguments;
use base::{Result, Text};
use diff::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    fs::File,
    io::{IsTerminal, Write},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

/// A run that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
/// The line stays short of 80 columns, so that the `^C` after it does not wrap.
const NAME_WIDTH: usize = 44;

/// Runs `work`, and meanwhile shows how far `progress` has come.
pub fn watched<T>(arguments: &Arguments, progress: &Progress, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let last_choice = arguments.iter().rfind(|given| matches!(given.name, "progress" | "no-progress"));
    let has_bar = last_choice.is_none_or(|given| given.name == "progress") && std::io::stderr().is_terminal();
    let status = arguments.last("status-fd").map(|given| {
        File::options()
            .append(true)
            .open(format!("/dev/fd/{}", given.parse::<u32>()?))
            .map_err(|_| given.invalid("it is not open for writing"))
    });
    let status = status.transpose()?;
    if !has_bar && status.is_none() {
        return work();
    }
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let bar = if has_bar { ProgressBar::new(100) } else { ProgressBar::hidden() };
            let style = ProgressStyle::with_template("[{bar:24}] {percent:>2}% {msg}");
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            let mut pause = DELAY;
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let (done, total, name) = progress.read();
                write_status(status.as_ref(), done, total, &name);
                // The total grows as containers are opened, but the bar neither goes back nor ends early.
                bar.set_position(bar.position().max(done / total.div_ceil(100).max(1)).min(99));
                bar.set_message(
                    name[name.ceil_char_boundary(name.len().saturating_sub(NAME_WIDTH))..].to_string(),
                );
                pause = INTERVAL;
            }
            bar.finish_and_clear();
            let total = progress.read().1.max(1);
            write_status(status.as_ref(), total, total, "");
        });
        let _ends_the_bar = running;
        work()
    })
}

/// A reader that has gone away does not end the comparison.
fn write_status(file: Option<&File>, done: u64, total: u64, name: &str) {
    let mut line = Text::new();
    line.str("{\"msg\": \"").json_escaped(name.as_bytes());
    writeln!(line, "\", \"total\": {total}, \"current\": {done}}}");
    file.into_iter().for_each(|mut file| _ = file.write_all(line.as_bytes()));
}
