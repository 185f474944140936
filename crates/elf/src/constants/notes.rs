//! Note types. Their meaning depends on the note's owner, so each owner has a table.

crate::constants! {
    GNU_NOTES: u32, "";
    NT_GNU_ABI_TAG = 1 gnu "NT_GNU_ABI_TAG (ABI version tag)";
    NT_GNU_HWCAP = 2 gnu "NT_GNU_HWCAP (DSO-supplied software HWCAP info)";
    NT_GNU_BUILD_ID = 3 gnu "NT_GNU_BUILD_ID (unique build ID bitstring)";
    NT_GNU_GOLD_VERSION = 4 gnu "NT_GNU_GOLD_VERSION (gold version)";
    NT_GNU_PROPERTY_TYPE_0 = 5;
    NT_GNU_BUILD_ATTRIBUTE_OPEN = 0x100;
    NT_GNU_BUILD_ATTRIBUTE_FUNC = 0x101;
}
