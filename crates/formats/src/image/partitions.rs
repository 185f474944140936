//! Disk images with an MBR or GPT partition table. Each partition is a member.

use crate::{
    Format, Order,
    Role::*,
    parts::Parts,
    view::{View, utf16},
};

pub const FORMAT: Format = Format {
    name: "disk image",
    recognises: |data, _| primary_partitions(View::little(data)).is_some_and(|found| !found.is_empty()),
    open: |blob, opening| Parts::open(&blob, opening, Order::Parts, parse),
};

const SECTOR: usize = 512;
const TABLE: usize = 446;
const GPT_HEADER: usize = 92;
const PROTECTIVE: u8 = 0xee;

/// The number, the offset and the size of each partition of an MBR.
fn primary_partitions(view: View<'_>) -> Option<Vec<(usize, usize, usize)>> {
    view.number(510, 2).filter(|&mark| mark == 0xaa55)?;
    let used =
        (0..4).map(|index| (index + 1, TABLE + 16 * index)).filter(|&(_, entry)| view.data[entry + 4] != 0);
    let partition = |(number, entry): (usize, usize)| {
        let (start, size) = (SECTOR * view.number(entry + 8, 4)?, SECTOR * view.number(entry + 12, 4)?);
        let fits = view.data[entry + 4] == PROTECTIVE || view.bytes(start, size).is_some();
        (view.data[entry] & 0x7f == 0 && start > 0 && fits).then_some((number, start, size))
    };
    used.map(partition).collect()
}

/// Lists the GPT header at `start` and its entries, and returns the partitions.
fn gpt(parts: &mut Parts<'_>, start: usize, prefix: &str) -> Option<Vec<(usize, usize, usize)>> {
    let view = parts.view();
    let header = view.part(start, GPT_HEADER).filter(|header| header.data.starts_with(b"EFI PART"))?;
    let (table, entry_size) =
        (header.number(72, 8)?.checked_mul(SECTOR)?, header.number(84, 4).filter(|&size| size >= 128)?);
    let entries = view.bytes(table, header.number(80, 4)? * entry_size)?;
    let own_crc = crc32fast::hash(&[&header.data[..16], &[0; 4], &header.data[20..]].concat());
    parts.at(start).record(prefix, &[("signature and version", 16, Data)]).checksum(
        "header checksum",
        4,
        own_crc.into(),
    );
    parts
        .record(prefix, &[("bounds", 36, Data), ("disk GUID", 16, Data), ("place of the entries", 16, Data)]);
    parts.checksum("checksum of the entries", 4, crc32fast::hash(entries).into());
    let mut partitions = Vec::new();
    for (index, entry) in entries
        .chunks(entry_size)
        .map(View::little)
        .enumerate()
        .filter(|(_, entry)| entry.data[..16] != [0; 16])
    {
        let title = format!("{prefix} partition {}", index + 1);
        let rows = [
            ("type", 16, Data),
            ("GUID", 16, Data),
            ("first sector", 8, Data),
            ("last sector", 8, Data),
            ("attributes", 8, Data),
        ];
        parts.at(table + index * entry_size).record(&title, &rows).bytes("partition name", 72, Encoded);
        parts.fact(format!("{title} name"), utf16(entry.part(56, 72)?).trim_end_matches('\0'))?;
        let (start, last) =
            (entry.number(32, 8)?.checked_mul(SECTOR)?, entry.number(40, 8)?.checked_mul(SECTOR)?);
        partitions.push((index + 1, start, last.checked_sub(start)?.checked_add(SECTOR)?));
    }
    Some(partitions)
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    parts
        .record("", &[("boot code", 440, Data), ("disk identifier", 6, Data), ("partition table", 66, Data)]);
    let is_gpt = (0..4).any(|index| view.data[TABLE + 16 * index + 4] == PROTECTIVE);
    let partitions = if is_gpt { gpt(parts, SECTOR, "GPT")? } else { primary_partitions(view)? };
    if is_gpt {
        // An image that was cut short has no backup.
        view.number(SECTOR + 32, 8).and_then(|sector| gpt(parts, sector.checked_mul(SECTOR)?, "backup GPT"));
    }
    for (number, start, size) in partitions {
        parts.at(start);
        parts.part(format!("partition {number}"), size)?;
    }
    Some(())
}
