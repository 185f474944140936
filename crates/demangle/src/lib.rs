//! Demangles C++ (Itanium ABI) and Rust names, with the text that GNU's tools give them.
//!
//! ```
//! use elfwright_demangle::{Demangler, Options};
//!
//! let mut demangler = Demangler::new(Options::default());
//! assert_eq!(demangler.symbol(b"_ZN2ns3addEii@plt"), b"ns::add(int, int)@plt");
//! assert_eq!(demangler.symbol(b"main"), b"main");
//! ```

mod node;
mod parse;
mod print;
mod rust;
mod vocabulary;

use base::Text;

/// GNU's tools leave longer C++ names as they are, unless asked not to.
const LENGTH_LIMIT: usize = 1024;
/// Bounds the stack. It holds even without [`Options::length_limit`].
const DEPTH_LIMIT: u32 = 1024;
/// Back-references let a short name stand for an exponentially long one.
const OUTPUT_LIMIT: usize = 4 << 20;

/// Which schemes are recognised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    None,
    #[default]
    Auto,
    Cxx,
    Rust,
}

impl Style {
    /// The values of `--demangle=STYLE`.
    pub const NAMES: &[(&str, Self)] =
        &[("none", Self::None), ("auto", Self::Auto), ("gnu-v3", Self::Cxx), ("rust", Self::Rust)];
}

/// The default is what `nm -C`, `readelf -C` and `objdump -C` use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub style: Style,
    /// Print a function's parameters and return type.
    pub parameters: bool,
    /// Spell out `std::string` and the like, and keep Rust's hashes, as `c++filt` does.
    pub verbose: bool,
    /// Also take a bare type, such as `PKc`.
    pub types: bool,
    /// Refuse C++ names of over 1,024 bytes; `--no-recurse-limit` clears it.
    pub length_limit: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { style: Style::Auto, parameters: true, verbose: false, types: false, length_limit: true }
    }
}

/// Holds buffers between names. Making one allocates nothing; keep one for each thread or job.
#[derive(Default)]
pub struct Demangler {
    options: Options,
    tree: node::Tree,
    parser: parse::Scratch,
    printer: print::Scratch,
    text: Text,
}

impl Demangler {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Appends the demangled form of exactly `name`. If it has none, appends nothing and returns false.
    pub fn append(&mut self, name: &[u8], out: &mut Text) -> bool {
        if name.first() != Some(&b'_') && !self.options.types {
            return false;
        }
        let start = out.len();
        // Rust's legacy names are valid C++ names too, so Rust comes first.
        if matches!(self.options.style, Style::Auto | Style::Rust) {
            if rust::append(name, self.options.verbose, out).is_some() {
                return true;
            }
            out.truncate(start);
        }
        if matches!(self.options.style, Style::Auto | Style::Cxx) {
            if self.append_cxx(name, out).is_some() {
                return true;
            }
            out.truncate(start);
        }
        false
    }

    fn append_cxx(&mut self, name: &[u8], out: &mut Text) -> Option<()> {
        if name.len() > if self.options.length_limit { LENGTH_LIMIT } else { OUTPUT_LIMIT } {
            return None;
        }
        let root = parse::parse(name, self.options, &mut self.tree, &mut self.parser)?;
        print::print(name, &self.tree, root, &mut self.printer, out)
    }

    /// Appends a symbol's name, demangled if it can be. Leading dots or dollars and an `@` suffix stay.
    pub fn append_symbol(&mut self, name: &[u8], out: &mut Text) {
        let marks = name.iter().take_while(|byte| matches!(byte, b'.' | b'$')).count();
        let (prefix, rest) = name.split_at(marks);
        let (core, suffix) = rest.split_at(memchr::memchr(b'@', rest).unwrap_or(rest.len()));
        out.str(prefix);
        if !self.append(core, out) {
            out.str(core);
        }
        out.str(suffix);
    }

    /// As [`Self::append_symbol`], into a buffer of its own.
    pub fn symbol(&mut self, name: &[u8]) -> &[u8] {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        self.append_symbol(name, &mut text);
        self.text = text;
        self.text.as_bytes()
    }

    /// As [`Self::append`], into a buffer of its own.
    pub fn demangle(&mut self, name: &[u8]) -> Option<&[u8]> {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        let found = self.append(name, &mut text);
        self.text = text;
        found.then_some(self.text.as_bytes())
    }
}
