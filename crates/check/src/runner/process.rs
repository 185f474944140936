//! Running one test's commands in a folder of its own, within its time limit.

use super::{
    Settings,
    pipeline::{Redirection, Stage},
};
use base::{Context, Result, Text};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    os::{fd::OwnedFd, unix::process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

/// How much of the end of a command's messages is kept.
const MESSAGE_LIMIT: u64 = 1 << 20;
const WATCH_PERIOD: Duration = Duration::from_millis(20);

pub struct Sandbox<'a> {
    pub settings: &'a Settings,
    pub folder: PathBuf,
    pub log: Text,
    pub has_timed_out: bool,
    start: Instant,
    /// A file, unlike a pipe, cannot be held open by a process that the test leaves behind.
    messages: Option<File>,
}

impl<'a> Sandbox<'a> {
    pub fn new(settings: &'a Settings, folder: PathBuf) -> Self {
        Self {
            settings,
            folder,
            log: Text::new(),
            has_timed_out: false,
            start: Instant::now(),
            messages: None,
        }
    }

    /// Runs a pipeline. Tells whether all of it succeeded, and gives what it printed.
    pub fn run(&mut self, stages: &[Stage]) -> Result<(bool, Vec<u8>)> {
        assert!(!self.settings.is_dry_run, "a dry run starts nothing");
        let make = || fs::create_dir_all(&self.folder).and_then(|()| tempfile::tempfile_in(&self.folder));
        let mut messages = self.messages.take().map_or_else(make, Ok).context(self.folder.display())?;
        let (start, mut children) = (messages.stream_position()?, Vec::new());
        let mut failure = self.spawn(stages, &messages, &mut children).err().map(|error| error.to_string());
        self.has_timed_out |= self.outlasts_limit(&children)?;
        for mut child in children {
            failure = failure.or(Some(child.wait()?)
                .filter(|status| !status.success())
                .map(|status| format!("failed with {status}")));
        }
        let (end, mut text) = (messages.metadata()?.len(), Vec::new());
        messages.seek(SeekFrom::Start(start.max(end.saturating_sub(MESSAGE_LIMIT)).min(end)))?;
        (&messages).take(MESSAGE_LIMIT).read_to_end(&mut text)?;
        self.messages = Some(messages);
        self.log.str(&text);
        failure.iter().for_each(|failure| writeln!(self.log, "{failure}"));
        Ok((failure.is_none(), text))
    }

    /// Starts the stages as one process group.
    fn spawn(&self, stages: &[Stage], messages: &File, children: &mut Vec<Child>) -> Result<()> {
        let mut next_input = OwnedFd::from(File::open("/dev/null")?);
        for (index, stage) in stages.iter().enumerate() {
            let (reader, writer) = io::pipe()?;
            let output = if index + 1 < stages.len() { writer.into() } else { messages.try_clone()?.into() };
            let mut streams: [OwnedFd; 3] =
                [std::mem::replace(&mut next_input, reader.into()), output, messages.try_clone()?.into()];
            for redirection in &stage.redirections {
                match redirection {
                    Redirection::Input(path) => {
                        streams[0] = File::open(self.folder.join(path)).context(path.display())?.into()
                    }
                    Redirection::ErrorsToOutput => streams[2] = streams[1].try_clone()?,
                    Redirection::Output { descriptor, path, appends } => {
                        let file = File::options()
                            .write(true)
                            .create(true)
                            .append(*appends)
                            .truncate(!appends)
                            .open(self.folder.join(path));
                        streams[*descriptor] = file.context(path.display())?.into();
                    }
                }
            }
            let (name, [input, output, errors]) = (&stage.words[0], streams);
            let mut command = Command::new(
                self.settings
                    .find_program(name)
                    .with_context(|| format!("cannot find {}", name.display()))?,
            );
            command.arg0(name).args(&stage.words[1..]).stdin(input).stdout(output).stderr(errors);
            command.current_dir(&self.folder).env("PATH", &self.settings.search_path).env("LC_ALL", "C");
            command.process_group(children.first().map_or(0, |leader| leader.id() as i32));
            children.push(command.spawn().with_context(|| format!("cannot run {}", name.display()))?);
        }
        Ok(())
    }

    /// Waits for the children, and ends their group once they are done or the time is up.
    fn outlasts_limit(&self, children: &[Child]) -> Result<bool> {
        let Some(group) = children.first().map(Pid::from_child) else { return Ok(false) };
        let (start, limit) = (self.start, self.settings.time_limit);
        let (ended, watch) = mpsc::channel::<()>();
        let watchdog = thread::spawn(move || {
            let mut has_timed_out = false;
            while !has_timed_out
                && !base::ending::is_interrupted()
                && watch.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout)
            {
                has_timed_out = start.elapsed() >= limit;
            }
            let _ = kill_process_group(group, Signal::KILL);
            has_timed_out
        });
        // They are reaped only after the signal, so that the group's number cannot pass to a stranger first.
        for child in children {
            waitid(WaitId::Pid(Pid::from_child(child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
        }
        drop(ended);
        Ok(watchdog.join().unwrap_or(false))
    }
}

impl Settings {
    pub(super) fn find_program(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        let is_runnable =
            |path: &PathBuf| rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() && path.is_file();
        std::env::split_paths(&self.search_path)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(&name))
            .find(is_runnable)
    }
}
