//! Errors that read as "file: place: cause".

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message for the user. Each layer puts what it knows in front, with [`Context`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<str>);

impl Error {
    #[cold]
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string().into())
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        let message = error.to_string();
        Self::new(message.split(" (os error ").next().unwrap_or_default())
    }
}

/// Makes an [`Error`] from a format string.
#[macro_export]
macro_rules! error {
    ($($argument:tt)*) => { $crate::Error::new(format_args!($($argument)*)) };
}

/// Returns an [`Error`] made from a format string.
#[macro_export]
macro_rules! bail {
    ($($argument:tt)*) => { return Err($crate::error!($($argument)*)) };
}

/// Names the place of an error, or the cause of a missing value.
pub trait Context<T>: Sized {
    fn with_context<D: Display>(self, describe: impl FnOnce() -> D) -> Result<T>;

    fn context(self, description: impl Display) -> Result<T> {
        self.with_context(|| description)
    }
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    #[inline]
    fn with_context<D: Display>(self, describe: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|cause| error!("{}: {}", describe(), cause.into()))
    }
}

impl<T> Context<T> for Option<T> {
    #[inline]
    fn with_context<D: Display>(self, describe: impl FnOnce() -> D) -> Result<T> {
        self.ok_or_else(|| Error::new(describe()))
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = word.len().div_ceil(3).clamp(1, 8);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
