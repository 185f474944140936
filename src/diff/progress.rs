//! The progress bar.

use crate::options::Arguments;
use diff::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    io::IsTerminal,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

/// A run that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

/// Runs `work`, and meanwhile shows how far `progress` has come.
pub fn watched<T>(arguments: &Arguments, progress: &Progress, work: impl FnOnce() -> T) -> T {
    let last_choice = arguments.iter().rfind(|given| matches!(given.name, "progress" | "no-progress"));
    if last_choice.is_some_and(|given| given.name == "no-progress") || !std::io::stderr().is_terminal() {
        return work();
    }
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let bar = ProgressBar::no_length();
            bar.set_style(
                ProgressStyle::with_template("[{bar:30}] {percent:>3}% {wide_msg}")
                    .unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            let mut pause = DELAY;
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let (done, total, name) = progress.read();
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(name);
                pause = INTERVAL;
            }
            bar.finish_and_clear();
        });
        let _ends_the_bar = running;
        work()
    })
}
