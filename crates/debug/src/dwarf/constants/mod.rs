//! DWARF's constants and their names.
#![allow(non_upper_case_globals, reason = "they are spelt as in the specification")]

/// Declares constants, and a function that gives each one's name or the text after its value.
macro_rules! names {
    ($function:ident: $integer:ty; $($name:ident = $value:literal $($text:literal)?;)*) => {
        $(pub const $name: $integer = $value;)*

        #[inline]
        pub fn $function(value: $integer) -> Option<&'static str> {
            match value {
                $($value => Some([$($text,)? stringify!($name)][0]),)*
                _ => None,
            }
        }
    };
}

mod attributes;
mod forms;
mod operations;
mod tags;

pub use attributes::*;
pub use forms::*;
pub use operations::*;
pub use tags::*;

names! {
    unit_type_name: u8;
    DW_UT_compile = 1;
    DW_UT_type = 2;
    DW_UT_partial = 3;
    DW_UT_skeleton = 4;
    DW_UT_split_compile = 5;
    DW_UT_split_type = 6;
}

names! {
    line_content_name: u64;
    DW_LNCT_path = 1 "Name";
    DW_LNCT_directory_index = 2 "Dir";
    DW_LNCT_timestamp = 3 "Time";
    DW_LNCT_size = 4 "Size";
    DW_LNCT_MD5 = 5 "MD5\t\t\t";
}
