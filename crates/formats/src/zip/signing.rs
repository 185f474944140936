//! The block that Android's signature schemes put before a package's central directory.

use crate::{Fields, Role, view::View};
use base::Reader;
use std::ops::Range;

const MAGIC: &[u8] = b"APK Sig Block 42";
const FOOTER: usize = 8 + MAGIC.len();

/// Lists the block, if `room` ends with one. What cannot be read is left to be compared as data.
pub fn fields(room: Range<usize>, fields: &mut Fields<'_>) -> Option<()> {
    let view = View::little(fields.data().get(..room.end).filter(|data| data.ends_with(MAGIC))?);
    let footer = room.end.checked_sub(FOOTER)?;
    let size = view.number(footer, 8).filter(|&size| size >= FOOTER)?;
    let start = room.end.checked_sub(size)?.checked_sub(8).filter(|&start| start >= room.start)?;
    let mut pairs = view.reader(start + 8)?.take((size - FOOTER) as u64)?;
    fields.at(start).expected("signing block size", 8, size as u64);
    fields.at(footer).number("signing block size", 8, Role::Derived).text(
        "signing block magic",
        16,
        Role::Derived,
    );
    while !pairs.is_empty() {
        let (at, length) = (pairs.position(), pairs.u64()?);
        let mut value = pairs.take(length)?;
        let id = value.u32()?;
        fields.at(at).number("signing block entry size", 8, Role::Derived);
        fields.hex(format!("signing block entry {id:#x} identifier"), 4, Role::derived_if(id == PADDING));
        match id {
            0x7109_871a => _ = signers("v2", value, fields),
            0xf053_68c0 => _ = signers("v3", value, fields),
            0x1b93_ad61 => _ = signers("v3.1", value, fields),
            PADDING => _ = fields.padding("signing block padding", value.rest().len(), 0),
            _ => _ = fields.bytes(format!("signing block entry {id:#x}"), value.rest().len(), Role::Data),
        }
    }
    Some(())
}

const PADDING: u32 = 0x4272_6577;

/// Takes a value that has its length before it.
fn prefixed<'a>(reader: &mut Reader<'a>, fields: &mut Fields<'_>) -> Option<Reader<'a>> {
    let (at, length) = (reader.position(), reader.u32()?);
    let value = reader.take(length.into())?;
    fields.at(at).number("signing block length", 4, Role::Derived);
    Some(value)
}

fn signers(scheme: &str, mut value: Reader<'_>, fields: &mut Fields<'_>) -> Option<()> {
    let leaf = |reader: &mut Reader<'_>, name: &str, role: Role, fields: &mut Fields<'_>| {
        let size = prefixed(reader, fields)?.rest().len();
        fields.bytes(format!("{scheme} {name}"), size, role);
        Some(())
    };
    let mut signers = prefixed(&mut value, fields)?;
    while !signers.is_empty() {
        let mut signer = prefixed(&mut signers, fields)?;
        let mut signed = prefixed(&mut signer, fields)?;
        leaf(&mut signed, "signed digests", Role::Signature, fields)?;
        leaf(&mut signed, "certificates", Role::Data, fields)?;
        fields.bytes(format!("{scheme} signed attributes"), signed.rest().len(), Role::Data);
        if scheme != "v2" {
            fields.bytes(format!("{scheme} SDK range"), signer.bytes(8)?.len(), Role::Data);
        }
        leaf(&mut signer, "signatures", Role::Signature, fields)?;
        leaf(&mut signer, "public key", Role::Data, fields)?;
    }
    Some(())
}
