//! Where a tool's text and diagnostics go.

use crate::{Context, Result, Text, ordered};
use std::{
    fmt::Display,
    fs::File,
    io::{self, IsTerminal, Write},
    ops::{Deref, DerefMut, Range},
    os::fd::AsFd,
    sync::Arc,
};

/// The size at which text is handed on: a pipe's capacity.
const FLUSH_SIZE: usize = 64 << 10;

/// Text, and the diagnostics that belong at offsets in it.
#[derive(Default)]
pub(crate) struct Chunk {
    pub text: Text,
    pub messages: Vec<(usize, Text)>,
    pub failed: bool,
    /// In JSON, where the facts end and the text that is to be dropped begins.
    pub facts_end: usize,
}

pub(crate) trait Sink: Send {
    /// Takes what `chunk` holds and leaves it empty.
    fn consume(&mut self, chunk: &mut Chunk) -> io::Result<()>;
}

impl Chunk {
    pub fn clear(&mut self) {
        self.text.clear();
        self.messages.clear();
        self.failed = false;
        self.facts_end = 0;
    }
}

/// A writer for the text, with diagnostics on standard error.
struct Stream<W> {
    writer: W,
    escapes_controls: bool,
}

impl<W: Write> Stream<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<()> {
        if self.escapes_controls {
            return self.writer.write_all(Text::new().printable(text).as_bytes());
        }
        self.writer.write_all(text)
    }
}

impl<W: Write + Send> Sink for Stream<W> {
    fn consume(&mut self, chunk: &mut Chunk) -> io::Result<()> {
        let mut written = 0;
        for (offset, message) in &chunk.messages {
            let offset = (*offset).clamp(written, chunk.text.len());
            self.write(&chunk.text.as_bytes()[written..offset])?;
            // Nothing can be done about a failure to report a failure.
            let _ = io::stderr().write_all(message.as_bytes());
            written = offset;
        }
        self.write(&chunk.text.as_bytes()[written..])?;
        chunk.clear();
        Ok(())
    }
}

/// A [`Text`] that drains to a stream or stays in memory. Views print into one.
///
/// Writing never fails: the first error is kept for [`Self::finish`], and later text is dropped.
#[derive(Default)]
pub struct Output<'a> {
    pub(crate) chunk: Chunk,
    sink: Option<Box<dyn Sink + 'a>>,
    flush_size: usize,
    /// Set inside a parallel job, where every core is already busy.
    is_job: bool,
    pub(crate) is_json: bool,
    failed: bool,
    error: Option<io::Error>,
    pub(crate) tool: &'static str,
    pub(crate) subject: Option<Arc<str>>,
}

impl<'a> Output<'a> {
    /// Standard output. On a terminal, control characters are escaped.
    pub fn stdout(tool: &'static str) -> Result<Self> {
        Self::standard(tool, io::stdout().is_terminal())
    }

    /// Standard output for a tool that prints colours or binary data. Such a tool must pass
    /// input text through [`Text::printable`] itself.
    pub fn raw_stdout(tool: &'static str) -> Result<Self> {
        Self::standard(tool, false)
    }

    fn standard(tool: &'static str, escapes_controls: bool) -> Result<Self> {
        // A plain file, since `Stdout` would search all text for line ends.
        let writer = File::from(io::stdout().as_fd().try_clone_to_owned().context("standard output")?);
        Ok(Self::draining(tool, Box::new(Stream { writer, escapes_controls }), FLUSH_SIZE))
    }

    pub fn to_writer(tool: &'static str, writer: impl Write + Send + 'a) -> Self {
        Self::draining(tool, Box::new(Stream { writer, escapes_controls: false }), FLUSH_SIZE)
    }

    /// Standard output for the facts that views state, as JSON, in place of their text.
    pub fn json_stdout(tool: &'static str) -> Result<Self> {
        Ok(Self::json_to_writer(tool, io::stdout()))
    }

    pub fn json_to_writer(tool: &'static str, writer: impl Write + Send + 'a) -> Self {
        let commas = crate::facts::Commas { writer, last: b'[', buffer: Vec::new() };
        Self { is_json: true, ..Self::to_writer(tool, commas) }
    }

    #[inline]
    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// Keeps the text for [`Self::into_text`], and prints no diagnostics.
    pub fn in_memory() -> Self {
        Self::default()
    }

    fn draining(tool: &'static str, sink: Box<dyn Sink + 'a>, flush_size: usize) -> Self {
        Self { sink: Some(sink), flush_size, tool, ..Self::default() }
    }

    pub(crate) fn for_job(tool: &'static str, sink: Box<dyn Sink + 'a>, flush_size: usize) -> Self {
        Self { is_job: true, ..Self::draining(tool, sink, flush_size) }
    }

    /// Names the file that the following diagnostics are about.
    pub fn set_subject(&mut self, subject: impl Display) {
        self.subject = Some(subject.to_string().into());
    }

    pub fn clear_subject(&mut self) {
        self.subject = None;
    }

    #[cold]
    pub fn warn(&mut self, message: impl Display) {
        self.report("warning", &message);
    }

    /// Reports an error and goes on; the run will end with a failure status.
    #[cold]
    pub fn error(&mut self, message: impl Display) {
        self.report("error", &message);
        self.fail();
    }

    /// Makes the run end with a failure status.
    pub fn fail(&mut self) {
        self.chunk.failed = true;
    }

    fn report(&mut self, severity: &str, message: &dyn Display) {
        let mut line = Text::new();
        write!(line, "{}: {severity}: ", self.tool);
        if let Some(subject) = &self.subject {
            line.printable(&**subject).str(": ");
        }
        line.printable(message.to_string()).newline();
        self.chunk.messages.push((self.chunk.text.len(), line));
    }

    /// Hands the text on if enough has gathered. Call it between records in every long loop: offsets
    /// from [`Text::len`] do not survive it.
    #[inline]
    pub fn checkpoint(&mut self) {
        if self.chunk.text.len() + 128 * self.chunk.messages.len() >= self.flush_size {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let Some(sink) = &mut self.sink else { return };
        self.failed |= self.chunk.failed;
        if self.is_json {
            self.chunk.text.truncate(self.chunk.facts_end);
        }
        if self.error.is_none() {
            self.error = sink.consume(&mut self.chunk).err();
        }
        self.chunk.clear();
    }

    /// Whether the text has nowhere to go any more, so that work can stop.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.error.is_some()
    }

    /// Prints `job(0)`, `job(1)` and so on in that order, running them on every core.
    pub fn in_parallel(&mut self, count: usize, job: impl Fn(usize, &mut Output<'_>) + Sync) {
        if count < 2 || self.is_job || self.sink.is_none() || ordered::cores() < 2 {
            for index in 0..count {
                if self.is_closed() {
                    break;
                }
                job(index, self);
                self.checkpoint();
            }
        } else {
            ordered::run(self, count, &job);
        }
    }

    /// Like [`Self::in_parallel`], for `0..count` in ranges of `batch` rows.
    pub fn in_batches(
        &mut self,
        count: usize,
        batch: usize,
        job: impl Fn(Range<usize>, &mut Output<'_>) + Sync,
    ) {
        self.in_parallel(count.div_ceil(batch), |index, out| {
            job(index * batch..count.min((index + 1) * batch), out)
        });
    }

    /// Passes on a job's finished chunk.
    pub(crate) fn append(&mut self, chunk: &mut Chunk) {
        self.flush();
        std::mem::swap(&mut self.chunk, chunk);
        self.flush();
        std::mem::swap(&mut self.chunk, chunk);
    }

    pub fn into_text(self) -> Text {
        self.chunk.text
    }

    /// Writes the rest, and tells whether the run was free of errors. A closed pipe is no error.
    pub fn finish(mut self) -> Result<bool> {
        self.end("\n");
        self.flush();
        match self.error {
            Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(error).context("cannot write the output")
            }
            _ => Ok(!self.failed && !self.chunk.failed),
        }
    }
}

impl Deref for Output<'_> {
    type Target = Text;

    #[inline]
    fn deref(&self) -> &Text {
        &self.chunk.text
    }
}

impl DerefMut for Output<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Text {
        &mut self.chunk.text
    }
}
