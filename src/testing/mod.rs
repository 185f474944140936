//! Tools that build test files and check their dumps.

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[];
