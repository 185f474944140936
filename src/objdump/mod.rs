//! GNU's objdump.

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[];
