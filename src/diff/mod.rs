//! The comparison of two builds.

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[];
