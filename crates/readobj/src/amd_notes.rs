//! The notes of AMD's GPU code objects, which are always little-endian.

use crate::message_pack::Message;
use base::{Endian, Reader};
use elf::*;

/// A label and its text.
pub fn describe(kind: u32, data: &[u8]) -> Option<(&'static str, Vec<u8>)> {
    let mut reader = Reader::new(data, Endian::Little);
    let (label, read): (_, fn(&mut Reader<'_>) -> Option<String>) = match kind {
        NT_AMD_HSA_METADATA => {
            return Some(("AMD HSA Metadata", data[..data.len().saturating_sub(1)].into()));
        }
        NT_AMD_HSA_ISA_NAME => return Some(("AMD HSA ISA Name", data.into())),
        NT_AMD_HSA_CODE_OBJECT_VERSION => ("AMD HSA Code Object Version", |it| {
            Some(format!("[Major: {}, Minor: {}]", it.u32()?, it.u32()?))
        }),
        NT_AMD_HSA_HSAIL => ("AMD HSA HSAIL Properties", |it| {
            let (major, minor, [profile, model, rounding, _]) = (it.u32()?, it.u32()?, it.array()?);
            Some(format!(
                "[HSAIL Major: {major}, HSAIL Minor: {minor}, Profile: {profile}, Machine Model: {model}, Default Float Round: {rounding}]"
            ))
        }),
        NT_AMD_HSA_ISA_VERSION => ("AMD HSA ISA Version", |it| {
            let (sizes, major, minor, stepping) = ([it.u16()?, it.u16()?], it.u32()?, it.u32()?, it.u32()?);
            let [vendor, architecture] =
                sizes.map(|size| Some(String::from_utf8_lossy(it.bytes(size.into())?.split_last()?.1)));
            it.bytes(it.rest().len() as u64);
            Some(format!(
                "[Vendor: {}, Architecture: {}, Major: {major}, Minor: {minor}, Stepping: {stepping}]",
                vendor?, architecture?
            ))
        }),
        NT_AMD_PAL_METADATA => ("AMD PAL Metadata", |it| {
            (0..it.rest().len() / 8).map(|_| Some(format!("[{}: {}]", it.u32()?, it.u32()?))).collect()
        }),
        _ => return None,
    };
    Some((
        label,
        read(&mut reader).filter(|_| reader.is_empty()).unwrap_or_else(|| format!("Invalid {label}")).into(),
    ))
}

/// MessagePack metadata as YAML.
pub fn metadata(data: &[u8]) -> Option<Vec<u8>> {
    let root = Message::read(&mut Reader::new(data, Endian::Big), 0)?;
    let is_hsa = data.windows(7).any(|window| window == b"amdhsa.");
    let verdict: &[u8] =
        if is_hsa && is_valid_hsa(&root) != Some(true) { b"Invalid AMDGPU Metadata\n" } else { b"" };
    Some([verdict, root.to_yaml()?.as_bytes()].concat())
}

/// Whether the keys that the AMDGPU code object specification requires are there, with their types.
fn is_valid_hsa(root: &Message<'_>) -> Option<bool> {
    const KERNEL_NUMBERS: [&str; 8] = [
        ".kernarg_segment_size",
        ".group_segment_fixed_size",
        ".private_segment_fixed_size",
        ".kernarg_segment_align",
        ".wavefront_size",
        ".sgpr_count",
        ".vgpr_count",
        ".max_flat_workgroup_size",
    ];
    let has = |map: &Message<'_>, strings: &[&str], numbers: &[&str]| {
        strings.iter().all(|key| matches!(map.get(key), Some(Message::String(_))))
            && numbers.iter().all(|key| matches!(map.get(key), Some(Message::Integer(_))))
    };
    let has_arguments = |kernel: &Message<'_>| {
        let is_argument = |argument: &Message<'_>| has(argument, &[".value_kind"], &[".size", ".offset"]);
        kernel
            .get(".args")
            .is_none_or(|arguments| arguments.items().is_some_and(|items| items.iter().all(is_argument)))
    };
    let is_kernel =
        |kernel: &Message<'_>| has(kernel, &[".name", ".symbol"], &KERNEL_NUMBERS) && has_arguments(kernel);
    let has_version =
        matches!(root.get("amdhsa.version")?.items()?, [Message::Integer(_), Message::Integer(_)]);
    Some(has_version && root.get("amdhsa.kernels")?.items()?.iter().all(is_kernel))
}
