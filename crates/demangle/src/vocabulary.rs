//! The ABI's fixed codes: built-in types, operators and the `std` abbreviations.

/// How a literal of a type is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiteralStyle {
    Cast,
    Suffix(&'static str),
    Bool,
    /// The bits in hexadecimal, in brackets.
    Float,
}

pub struct Builtin {
    pub name: &'static str,
    pub literal: LiteralStyle,
}

macro_rules! builtins {
    ($code:expr; $($letter:literal $name:literal $literal:expr),* $(,)?) => {{
        use LiteralStyle::*;
        match $code {
            $($letter => Some(&Builtin { name: $name, literal: $literal }),)*
            _ => None,
        }
    }};
}

pub fn builtin(code: u8) -> Option<&'static Builtin> {
    builtins! { code;
        b'v' "void" Cast, b'w' "wchar_t" Cast, b'b' "bool" Bool, b'z' "..." Cast,
        b'c' "char" Cast, b'a' "signed char" Cast, b'h' "unsigned char" Cast,
        b's' "short" Cast, b't' "unsigned short" Cast,
        b'i' "int" Suffix(""), b'j' "unsigned int" Suffix("u"),
        b'l' "long" Suffix("l"), b'm' "unsigned long" Suffix("ul"),
        b'x' "long long" Suffix("ll"), b'y' "unsigned long long" Suffix("ull"),
        b'n' "__int128" Cast, b'o' "unsigned __int128" Cast,
        b'f' "float" Float, b'd' "double" Float, b'e' "long double" Float, b'g' "__float128" Float,
    }
}

pub const NULLPTR: &str = "decltype(nullptr)";
pub const BFLOAT16: Builtin = Builtin { name: "std::bfloat16_t", literal: LiteralStyle::Float };

/// The types whose code follows a `D`.
pub fn extended_builtin(code: u8) -> Option<&'static Builtin> {
    builtins! { code;
        b'f' "decimal32" Cast, b'd' "decimal64" Cast, b'e' "decimal128" Cast, b'h' "half" Float,
        b'u' "char8_t" Cast, b's' "char16_t" Cast, b'i' "char32_t" Cast, b'n' "decltype(nullptr)" Cast,
    }
}

pub struct Operator {
    pub code: &'static [u8; 2],
    pub spelling: &'static str,
    pub operands: u8,
}

pub fn operator(code: [u8; 2]) -> Option<&'static Operator> {
    macro_rules! operators {
        ($($operands:literal: $($code:literal $spelling:literal)*;)*) => {
            match &code {
                $($($code => Some(&Operator { code: $code, spelling: $spelling, operands: $operands }),)*)*
                _ => None,
            }
        };
    }
    operators! {
        0: b"tr" "throw";
        1: b"ps" "+" b"ng" "-" b"ad" "&" b"de" "*" b"co" "~" b"nt" "!" b"pp" "++" b"mm" "--"
           b"dl" "delete " b"da" "delete[] " b"aw" "co_await " b"tw" "throw " b"gs" "::"
           b"st" "sizeof " b"sz" "sizeof " b"at" "alignof " b"az" "alignof " b"nx" "noexcept"
           b"sZ" "sizeof..." b"sP" "sizeof...";
        2: b"pl" "+" b"mi" "-" b"ml" "*" b"dv" "/" b"rm" "%" b"an" "&" b"or" "|" b"eo" "^"
           b"pL" "+=" b"mI" "-=" b"mL" "*=" b"dV" "/=" b"rM" "%=" b"aN" "&=" b"oR" "|=" b"eO" "^="
           b"ls" "<<" b"rs" ">>" b"lS" "<<=" b"rS" ">>=" b"aS" "=" b"aa" "&&" b"oo" "||" b"cm" ","
           b"eq" "==" b"ne" "!=" b"lt" "<" b"gt" ">" b"le" "<=" b"ge" ">=" b"ss" "<=>"
           b"pm" "->*" b"pt" "->" b"dt" "." b"ds" ".*" b"cl" "()" b"ix" "[]"
           b"dc" "dynamic_cast" b"sc" "static_cast" b"cc" "const_cast" b"rc" "reinterpret_cast";
        3: b"qu" "?" b"nw" "new" b"na" "new[]";
    }
}

/// For the letter after `S`: the short spelling, the full one, and the name of the class's constructors.
pub fn abbreviation(code: u8) -> Option<&'static [&'static str; 3]> {
    Some(match code {
        b't' => &["std", "std", ""],
        b'a' => &["std::allocator", "std::allocator", "allocator"],
        b'b' => &["std::basic_string", "std::basic_string", "basic_string"],
        b's' => &[
            "std::string",
            "std::basic_string<char, std::char_traits<char>, std::allocator<char> >",
            "basic_string",
        ],
        b'i' => &["std::istream", "std::basic_istream<char, std::char_traits<char> >", "basic_istream"],
        b'o' => &["std::ostream", "std::basic_ostream<char, std::char_traits<char> >", "basic_ostream"],
        b'd' => &["std::iostream", "std::basic_iostream<char, std::char_traits<char> >", "basic_iostream"],
        _ => return None,
    })
}
