//! `elfwright diff` on containers and files that are not ELF, and its command line.
#![cfg(feature = "diff")]

mod browser;
mod bytecode;
mod callers;
mod faults;
mod formats_opened;
mod limits;
mod pairing;
mod reports;
mod support;
