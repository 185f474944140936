//! Running one test's commands in a folder of its own, within its time limit.

use super::Settings;
use base::{Context, Result, Text};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use std::{
    fs::{self, File},
    io::{Read, Seek, SeekFrom},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, ExitStatus, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Instant,
};

/// How much of the end of a command's messages is kept.
const MESSAGE_LIMIT: u64 = 1 << 20;

pub struct Sandbox<'a> {
    pub settings: &'a Settings,
    pub folder: PathBuf,
    pub log: Text,
    pub has_timed_out: bool,
    start: Instant,
}

impl<'a> Sandbox<'a> {
    pub fn new(settings: &'a Settings, folder: PathBuf) -> Self {
        Self { settings, folder, log: Text::new(), has_timed_out: false, start: Instant::now() }
    }

    /// Runs `command`, and gives its messages. Those include its standard output unless `output` takes that.
    pub fn run(&mut self, command: &mut Command, output: Option<File>) -> Result<(ExitStatus, Vec<u8>)> {
        fs::create_dir_all(&self.folder).context(self.folder.display())?;
        // A file, unlike a pipe, cannot be held open by a process that the test leaves behind.
        let mut messages = tempfile::tempfile_in(&self.folder)?;
        command
            .current_dir(&self.folder)
            .env("PATH", &self.settings.search_path)
            .env("LC_ALL", "C")
            .process_group(0);
        command
            .stdin(Stdio::null())
            .stdout(output.map_or_else(|| messages.try_clone(), Ok)?)
            .stderr(messages.try_clone()?);
        let mut child =
            command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let group = Pid::from_child(&child);
        let time_left = self.settings.time_limit.saturating_sub(self.start.elapsed());
        let (ended, watch) = mpsc::channel::<()>();
        let watchdog = thread::spawn(move || {
            let has_timed_out = watch.recv_timeout(time_left) == Err(RecvTimeoutError::Timeout);
            let _ = kill_process_group(group, Signal::KILL);
            has_timed_out
        });
        // The child is reaped only after the signal, so that its number cannot pass to a stranger first.
        waitid(WaitId::Pid(group), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
        drop(ended);
        self.has_timed_out |= watchdog.join().unwrap_or(false);
        let status = child.wait()?;

        let mut text = Vec::new();
        messages.seek(SeekFrom::Start(messages.metadata()?.len().saturating_sub(MESSAGE_LIMIT)))?;
        messages.take(MESSAGE_LIMIT).read_to_end(&mut text)?;
        self.log.str(&text);
        Ok((status, text))
    }
}

impl Settings {
    pub(super) fn has_program(&self, name: &str) -> bool {
        std::env::split_paths(&self.search_path).any(|folder| folder.join(name).is_file())
    }
}
