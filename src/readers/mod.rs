//! GNU's readers of ELF files.

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[];
