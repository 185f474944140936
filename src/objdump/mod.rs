//! GNU's objdump and c++filt.

mod cxxfilt;

use crate::tool::Tool;

pub const TOOLS: &[Tool] = &[cxxfilt::TOOL];
