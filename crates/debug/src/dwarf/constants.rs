//! DWARF's constants, and the names that GNU's tools give them.

pub use elf::dwarf::*;

use elf::Names;
use std::sync::OnceLock;

pub const DW_LNCT_path: u64 = 1;
pub const DW_LNCT_directory_index: u64 = 2;
pub const DW_LNCT_timestamp: u64 = 3;

/// The heading of a column in a line program's table of files.
pub fn line_content_name(content: u64) -> Option<&'static str> {
    ["Name", "Dir", "Time", "Size", "MD5\t\t\t"].get(content.checked_sub(1)? as usize).copied()
}

/// A file may hold any number where the table has 16 bits, so the constants that parsed values are compared
/// with are as wide as those values.
macro_rules! widened {
    ($integer:ty: $($name:ident)*) => { $(pub const $name: $integer = elf::dwarf::$name as $integer;)* };
}

widened! { u64:
    DW_TAG_compile_unit DW_TAG_entry_point DW_TAG_inlined_subroutine DW_TAG_subprogram DW_TAG_variable
}

widened! { u32:
    DW_AT_location DW_AT_name DW_AT_ordering DW_AT_stmt_list DW_AT_low_pc DW_AT_high_pc DW_AT_language
    DW_AT_visibility DW_AT_import DW_AT_string_length DW_AT_comp_dir DW_AT_inline DW_AT_lower_bound
    DW_AT_producer DW_AT_return_addr DW_AT_start_scope DW_AT_upper_bound DW_AT_abstract_origin
    DW_AT_accessibility DW_AT_calling_convention DW_AT_data_member_location DW_AT_decl_file
    DW_AT_decl_line DW_AT_declaration DW_AT_encoding DW_AT_frame_base DW_AT_identifier_case
    DW_AT_macro_info DW_AT_segment DW_AT_specification DW_AT_static_link DW_AT_type DW_AT_use_location
    DW_AT_virtuality DW_AT_vtable_elem_location DW_AT_allocated DW_AT_associated DW_AT_data_location
    DW_AT_byte_stride DW_AT_ranges DW_AT_call_file DW_AT_call_line DW_AT_decimal_sign DW_AT_endianity
    DW_AT_linkage_name DW_AT_rank DW_AT_str_offsets_base DW_AT_addr_base DW_AT_rnglists_base
    DW_AT_dwo_name DW_AT_macros DW_AT_call_value DW_AT_call_target DW_AT_call_target_clobbered
    DW_AT_call_data_value DW_AT_defaulted DW_AT_loclists_base DW_AT_MIPS_linkage_name
    DW_AT_GNU_call_site_value DW_AT_GNU_call_site_target_clobbered DW_AT_GNU_macros DW_AT_GNU_dwo_name
    DW_AT_GNU_dwo_id DW_AT_GNU_ranges_base DW_AT_GNU_addr_base DW_AT_GNU_locviews
}

widened! { u32:
    DW_FORM_addr DW_FORM_block2 DW_FORM_block4 DW_FORM_data2 DW_FORM_data4 DW_FORM_data8 DW_FORM_string
    DW_FORM_block DW_FORM_block1 DW_FORM_data1 DW_FORM_flag DW_FORM_sdata DW_FORM_strp DW_FORM_udata
    DW_FORM_ref_addr DW_FORM_ref1 DW_FORM_ref2 DW_FORM_ref4 DW_FORM_ref8 DW_FORM_ref_udata
    DW_FORM_indirect DW_FORM_sec_offset DW_FORM_exprloc DW_FORM_flag_present DW_FORM_ref_sig8 DW_FORM_strx
    DW_FORM_addrx DW_FORM_ref_sup4 DW_FORM_strp_sup DW_FORM_data16 DW_FORM_line_strp
    DW_FORM_implicit_const DW_FORM_loclistx DW_FORM_rnglistx DW_FORM_ref_sup8 DW_FORM_strx1 DW_FORM_strx2
    DW_FORM_strx3 DW_FORM_strx4 DW_FORM_addrx1 DW_FORM_addrx2 DW_FORM_addrx3 DW_FORM_addrx4
    DW_FORM_GNU_addr_index DW_FORM_GNU_str_index DW_FORM_GNU_ref_alt DW_FORM_GNU_strp_alt
}

/// A table's names, sorted by value. The standard's own, which are small, stand at their values.
struct Index(Vec<(u64, Option<Box<str>>)>);

impl Index {
    fn new(table: &Names) -> Self {
        let mut rows: Vec<_> = (0..256).map(|value| (value, None)).collect();
        for row in table.rows {
            let Some(name) = table.gnu_spelling(row).map(|name| [table.prefix, name].concat().into()) else {
                continue;
            };
            match rows.binary_search_by_key(&row.value, |known| known.0) {
                Ok(index) => _ = rows[index].1.get_or_insert(name),
                Err(index) => rows.insert(index, (row.value, Some(name))),
            }
        }
        Self(rows)
    }

    #[inline]
    fn get(&self, value: u64) -> Option<&str> {
        let index = if value < 256 {
            value as usize
        } else {
            self.0.binary_search_by_key(&value, |row| row.0).ok()?
        };
        self.0[index].1.as_deref()
    }
}

macro_rules! name_functions {
    ($($function:ident: $integer:ty = $table:ident;)*) => {$(
        #[inline]
        pub fn $function(value: $integer) -> Option<&'static str> {
            static INDEX: OnceLock<Index> = OnceLock::new();
            INDEX.get_or_init(|| Index::new(&$table)).get(value.into())
        }
    )*};
}

name_functions! {
    tag_name: u64 = TAGS;
    attribute_name: u32 = ATTRIBUTES;
    form_name: u32 = FORMS;
    operation_name: u8 = OPERATIONS;
    unit_type_name: u8 = UNIT_TYPES;
}
