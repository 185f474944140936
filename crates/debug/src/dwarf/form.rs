//! Attribute values.

use super::{Specification, constants::*};
use base::Reader;

/// What the sizes of a unit's fields depend on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub version: u16,
    pub address_size: u8,
    pub offset_size: u8,
}

impl Format {
    /// The size of a reference into another unit.
    #[inline]
    pub fn reference_size(self) -> u8 {
        if self.version == 2 { self.address_size } else { self.offset_size }
    }

    pub fn address_mask(self) -> u64 {
        u64::MAX.checked_shr(64 - 8 * u32::from(self.address_size.min(8))).unwrap_or(0)
    }

    /// The size of a form that is one integer of a fixed size.
    #[inline]
    fn integer_size(self, form: u32) -> Option<u8> {
        Some(match form {
            DW_FORM_data1 | DW_FORM_ref1 | DW_FORM_flag | DW_FORM_strx1 | DW_FORM_addrx1 => 1,
            DW_FORM_data2 | DW_FORM_ref2 | DW_FORM_strx2 | DW_FORM_addrx2 => 2,
            DW_FORM_strx3 | DW_FORM_addrx3 => 3,
            DW_FORM_data4 | DW_FORM_ref4 | DW_FORM_ref_sup4 | DW_FORM_strx4 | DW_FORM_addrx4 => 4,
            DW_FORM_data8 | DW_FORM_ref8 | DW_FORM_ref_sup8 | DW_FORM_ref_sig8 => 8,
            DW_FORM_addr => self.address_size,
            DW_FORM_ref_addr => self.reference_size(),
            DW_FORM_strp | DW_FORM_line_strp | DW_FORM_sec_offset | DW_FORM_strp_sup => self.offset_size,
            DW_FORM_GNU_ref_alt | DW_FORM_GNU_strp_alt => self.offset_size,
            _ => return None,
        })
    }

    /// The size of every value of `form`, if they all have one.
    pub fn fixed_size(self, form: u32) -> Option<u8> {
        self.integer_size(form).or(matches!(form, DW_FORM_flag_present | DW_FORM_implicit_const).then_some(0))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Attribute<'a> {
    pub name: u32,
    /// Never `DW_FORM_indirect`, which is resolved.
    pub form: u32,
    /// Where the value is in its section, and how many bytes it takes there.
    pub offset: usize,
    pub size: usize,
    /// A constant, address, offset or index as stored, or the length of a block.
    pub value: u64,
    /// A block, a `DW_FORM_data16` or an inline string.
    pub data: &'a [u8],
}

impl<'a> Attribute<'a> {
    /// `None` if the value is cut short or its form is unknown.
    #[inline(always)]
    pub fn read(reader: &mut Reader<'a>, specification: Specification, format: Format) -> Option<Self> {
        let (offset, Specification { name, mut form, mut constant }) = (reader.position(), specification);
        while form == DW_FORM_indirect {
            form = reader.uleb()? as u32;
            constant = if form == DW_FORM_implicit_const { reader.sleb()? } else { 0 };
        }
        let (value, data) = match format.integer_size(form) {
            Some(1) => (reader.u8()?.into(), &[][..]),
            Some(size) => (reader.uint(size.into())?, &[][..]),
            None => Self::read_variable(reader, form, constant)?,
        };
        Some(Self { name, form, offset, size: reader.position() - offset, value, data })
    }

    #[inline(always)]
    fn read_variable(reader: &mut Reader<'a>, form: u32, constant: i64) -> Option<(u64, &'a [u8])> {
        let length = match form {
            DW_FORM_flag_present => return Some((1, &[])),
            DW_FORM_implicit_const => return Some((constant as u64, &[])),
            DW_FORM_sdata => return Some((reader.sleb()? as u64, &[])),
            DW_FORM_udata
            | DW_FORM_ref_udata
            | DW_FORM_strx
            | DW_FORM_addrx
            | DW_FORM_loclistx
            | DW_FORM_rnglistx
            | DW_FORM_GNU_addr_index
            | DW_FORM_GNU_str_index => return Some((reader.uleb()?, &[])),
            DW_FORM_string => return Some((0, reader.c_string()?)),
            DW_FORM_block | DW_FORM_exprloc => reader.uleb()?,
            DW_FORM_block1 => reader.u8()?.into(),
            DW_FORM_block2 => reader.u16()?.into(),
            DW_FORM_block4 => reader.u32()?.into(),
            DW_FORM_data16 => 16,
            _ => return None,
        };
        Some((length, reader.bytes(length)?))
    }

    #[inline]
    pub fn is_block(&self) -> bool {
        matches!(
            self.form,
            DW_FORM_exprloc | DW_FORM_block | DW_FORM_block1 | DW_FORM_block2 | DW_FORM_block4
        )
    }

    #[inline]
    pub fn is_string_index(&self) -> bool {
        matches!(self.form, DW_FORM_strx | DW_FORM_strx1..=DW_FORM_strx4 | DW_FORM_GNU_str_index)
    }

    #[inline]
    pub fn is_address_index(&self) -> bool {
        matches!(self.form, DW_FORM_addrx | DW_FORM_addrx1..=DW_FORM_addrx4 | DW_FORM_GNU_addr_index)
    }

    /// Whether it is an offset from the start of its own unit.
    #[inline]
    pub fn is_local_reference(&self) -> bool {
        matches!(self.form, DW_FORM_ref1..=DW_FORM_ref_udata)
    }

    /// Whether it points into a section of lists. Before version 4, plain constants did.
    #[inline]
    pub fn is_list(&self, format: Format) -> bool {
        matches!(self.form, DW_FORM_sec_offset | DW_FORM_loclistx | DW_FORM_rnglistx)
            || format.version < 4 && matches!(self.form, DW_FORM_data4 | DW_FORM_data8)
    }

    /// Whether its name is one whose value is an expression or a location list.
    #[inline]
    pub fn is_location(&self) -> bool {
        matches!(
            self.name,
            DW_AT_location
                | DW_AT_string_length
                | DW_AT_return_addr
                | DW_AT_data_member_location
                | DW_AT_frame_base
                | DW_AT_segment
                | DW_AT_static_link
                | DW_AT_use_location
                | DW_AT_vtable_elem_location
                | DW_AT_call_value
                | DW_AT_call_target
                | DW_AT_call_target_clobbered
                | DW_AT_call_data_value
                | DW_AT_GNU_call_site_value..=DW_AT_GNU_call_site_target_clobbered
        )
    }
}
