//! GNU's objdump and c++filt.

mod command;
mod cxxfilt;

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[command::TOOL, cxxfilt::TOOL];
