//! Files that are no archives, opened into named fields, facts and parts.

pub mod android;
pub mod class;
pub mod device_tree;
pub mod gettext;
pub mod mach_o;
pub mod openpgp;
pub mod pe;
pub mod png;
pub mod pyc;
pub mod signature;
pub mod sqlite;
pub mod wasm;

/// The size of one listing, in which a reference of two bytes can stand for a long name.
const LISTING_LIMIT: usize = 64 << 20;

/// Takes rows such as `"add sub:_int _long"`, which stand for `add_int add_long sub_int sub_long`.
fn instruction_names(rows: &[&str]) -> Vec<String> {
    let expand = |row: &&str| {
        let (stems, endings) = row.split_once(':').unwrap_or((row, ""));
        let names =
            stems.split(' ').flat_map(|stem| endings.split(' ').map(move |ending| format!("{stem}{ending}")));
        names.collect::<Vec<_>>()
    };
    rows.iter().flat_map(expand).collect()
}
