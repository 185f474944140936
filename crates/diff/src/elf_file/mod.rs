//! Compares ELF files.

mod by_section;
mod views;

pub(crate) use by_section::compare as compare_sections;
