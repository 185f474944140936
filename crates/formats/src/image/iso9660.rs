//! ISO 9660 (ECMA-119), with Rock Ridge and Joliet.

use super::{Run, child_path, file_content};
use crate::{
    FileKind, Format, Member, Order,
    Role::{self, *},
    Shown, Stat, calendar,
    parts::Parts,
    view::{View, one_line, utf16},
};
use std::collections::{HashMap, HashSet};

pub const FORMAT: Format = Format {
    name: "ISO 9660 image",
    recognises: |data, _| View::little(data).bytes(DESCRIPTORS + 1, 5) == Some(b"CD001"),
    open: |blob, opening| Parts::open(&blob, opening, Order::None, parse),
};

const SECTOR: usize = 2048;
const DESCRIPTORS: usize = 16 * SECTOR;
const ROOT_RECORD: usize = 156;

fn seconds(stamp: &[u8]) -> Option<i64> {
    let &[year, month, day, hour, minute, second, zone] = stamp else { return None };
    Some(
        calendar::seconds_of(1900 + i32::from(year), month, day, [hour, minute, second])?
            - 900 * i64::from(zone as i8),
    )
}

/// A 32-bit number that is stored in both byte orders is derived only if they agree.
fn both_orders(parts: &mut Parts<'_>, name: &'static str, role: Role) {
    let stored = parts.peek(8);
    let agrees = stored.iter().eq(stored.iter().rev());
    let value = parts.peek_number(4);
    parts.add(name, 8, if agrees { role } else { Data }, Shown::Number(value));
}

/// Lists a directory record, and returns its member with the name that the record gives.
fn record(parts: &mut Parts<'_>, start: usize, is_joliet: bool) -> Option<Member> {
    let view = parts.view();
    let record = view.part(start, view.number(start, 1)?)?;
    let stored_name = record.bytes(33, record.number(32, 1)?)?;
    let name = if is_joliet { utf16(View::big(stored_name)).into_bytes() } else { stored_name.to_vec() };
    let name = name.strip_suffix(b";1").map_or(&name[..], |name| name.strip_suffix(b".").unwrap_or(name));
    let time = seconds(record.bytes(18, 7)?);
    let kind = if record.data[25] & 2 != 0 { FileKind::Directory } else { FileKind::File };
    let mut member = Member {
        name: name.into(),
        stat: Stat { kind, seconds: time.unwrap_or(0), ..Stat::default() },
        ..Member::default()
    };
    parts.at(start).record("", &[("record length", 1, Derived), ("attribute length", 1, Data)]);
    both_orders(parts, "extent", Derived);
    both_orders(parts, "size", Derived);
    parts.add("recording time", 7, Time, time.map_or(Shown::Bytes, Shown::Time));
    parts.record("", &[("flags", 1, Data), ("interleave and volume", 6, Data), ("name length", 1, Derived)]);
    let padding = (1 - stored_name.len() % 2).min(record.data.len() - 33 - stored_name.len());
    parts.text("identifier", stored_name.len(), Name).padding("padding", padding, 0);
    rock_ridge(parts, start + record.data.len(), &mut member)?;
    Some(member)
}

/// Reads the entries from the fields' position to `end`, and those that they continue in.
fn rock_ridge(parts: &mut Parts<'_>, mut end: usize, member: &mut Member) -> Option<()> {
    let (mut name, mut target, mut continuation, mut joins) = (Vec::new(), Vec::new(), None, true);
    loop {
        let start = parts.position();
        let area = parts.view().part(0, end)?;
        let Some(entry) = area
            .number(start + 2, 1)
            .filter(|&length| length >= 4)
            .and_then(|length| area.part(start, length))
        else {
            parts.padding("padding", end.checked_sub(start)?, 0);
            let Some((start, length)) = continuation.take() else { break };
            parts.spend(SECTOR + 32 * length)?;
            parts.at(start);
            end = start + length;
            continue;
        };
        let length = entry.data.len();
        match &entry.data[..2] {
            b"PX" if length >= 36 => {
                let stat = Stat::of_mode(entry.number(4, 4)? as u32);
                member.stat = Stat {
                    user: entry.number(20, 4)? as u32,
                    group: entry.number(28, 4)? as u32,
                    seconds: member.stat.seconds,
                    ..stat
                };
                parts.bytes("PX entry", 4, Data);
                [("mode", Permissions), ("links", Data), ("uid", Owner), ("gid", Owner)]
                    .into_iter()
                    .for_each(|(name, role)| both_orders(parts, name, role));
                parts.bytes("serial number", length - 36, Host);
            }
            b"TF" if length >= 5 => {
                let (stamps, is_long) = (&entry.data[5..], entry.data[4] & 0x80 != 0);
                let date = |stamp: &[u8; 7]| seconds(stamp).map(calendar::show);
                let dates: Option<Vec<_>> = stamps.as_chunks().0.iter().map(date).collect();
                let shown = dates
                    .filter(|_| !is_long)
                    .map_or(Shown::Text, |dates| Shown::Described(dates.join(", ").into()));
                parts.bytes("TF entry", 5, Data).add("Rock Ridge times", length - 5, Time, shown);
            }
            b"NM" => {
                name.extend(entry.data.get(5..)?);
                parts.text("Rock Ridge name", length, Name);
            }
            b"SL" => {
                let mut components = entry.reader(5)?;
                while let (Some(flags), Some(size)) = (components.u8(), components.u8()) {
                    target.extend((!joins).then_some(b'/'));
                    let text = components.bytes(size.into())?;
                    target.extend(match flags & 14 {
                        2 => &b"."[..],
                        4 => b"..",
                        8 => b"/",
                        _ => text,
                    });
                    joins = flags & 9 != 0;
                }
                parts.text("link target", length, Target);
            }
            b"CE" if length == 28 => {
                continuation =
                    Some((SECTOR * entry.number(4, 4)? + entry.number(12, 4)?, entry.number(20, 4)?));
                parts.bytes("CE entry", 4, Data);
                (0..3).for_each(|_| both_orders(parts, "continuation", Derived));
            }
            signature => _ = parts.bytes(format!("{} entry", one_line(signature)), length, Data),
        }
    }
    member.target = target.into();
    if !name.is_empty() {
        member.name = name.into();
    }
    Some(())
}

fn descriptor_fields(parts: &mut Parts<'_>, start: usize, prefix: &str) {
    parts.at(start).record(prefix, &[("descriptor type", 8, Data)]);
    parts.text(format!("{prefix} system"), 32, Data).text(format!("{prefix} name"), 32, Data);
    parts.record(
        prefix,
        &[
            ("unused bytes", 8, Data),
            ("size", 8, Data),
            ("parameters", 44, Data),
            ("path table places", 24, Data),
        ],
    );
    parts.at(start + 190);
    #[rustfmt::skip]
    let texts = [
        ("set", 128, Data), ("publisher", 128, Data), ("preparer", 128, Toolchain), ("application", 128, Toolchain),
        ("file names", 111, Data), ("creation time", 17, Time), ("modification time", 17, Time),
        ("expiry time", 17, Data), ("effective time", 17, Time),
    ];
    texts.into_iter().for_each(|(name, size, role)| _ = parts.text(format!("{prefix} {name}"), size, role));
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let (mut seen_folders, mut owners) = (HashSet::new(), HashMap::<_, Box<[u8]>>::new());
    let descriptors =
        (DESCRIPTORS..).step_by(SECTOR).take_while(|&start| view.bytes(start + 1, 5) == Some(b"CD001"));
    // The first tree holds the files. The others, such as Joliet's, give them more names.
    for (tree, start) in descriptors.filter(|&start| matches!(view.data[start], 1 | 2)).enumerate() {
        let is_joliet = view.bytes(start + 88, 2) == Some(b"%/");
        descriptor_fields(parts, start, if tree == 0 { "volume" } else { "other volume" });
        record(parts, start + ROOT_RECORD, false)?;
        let top: &[u8] = if tree == 0 {
            b"."
        } else if is_joliet {
            b"[Joliet]"
        } else {
            b"[other tree]"
        };
        let mut waiting = vec![(Box::from(top), start + ROOT_RECORD)];
        while let Some((path, own)) = waiting.pop() {
            let mut at = SECTOR * view.number(own + 2, 4)?;
            let end =
                view.part(at, view.number(own + 10, 4)?).filter(|_| seen_folders.insert(at))?.data.len() + at;
            while at < end {
                let (start, mark) = (at, parts.mark());
                if view.data[at] == 0 {
                    at = (at + 1).next_multiple_of(SECTOR);
                    continue;
                }
                at += usize::from(view.data[at]);
                let mut member = record(parts, start, is_joliet)?;
                if matches!(view.bytes(start + 32, 2)?, [1, 0 | 1]) {
                    let prefix =
                        format!("{}/{}", one_line(&path), [".", ".."][usize::from(view.data[start + 33])]);
                    parts.spend(16 * prefix.len())?;
                    parts.list[mark..]
                        .iter_mut()
                        .for_each(|field| field.name = format!("{prefix}: {}", field.name).into());
                    continue;
                }
                member.name = child_path(parts, &path, &member.name)?;
                let (offset, mut size) = (SECTOR * view.number(start + 2, 4)?, view.number(start + 10, 4)?);
                if view.data[start + 25] & 2 != 0 {
                    waiting.push((member.name.clone(), start));
                    size = 0;
                } else if size > 0
                    && let Some(owner) = owners.get(&(offset, size))
                {
                    (member.stat.kind, member.target, size) = (FileKind::HardLink, owner.clone(), 0);
                } else {
                    owners.insert((offset, size), member.name.clone());
                }
                member.stat.size = size as u64;
                let content =
                    file_content(parts, vec![Run { offset: 0, range: offset..offset + size }], size)?;
                parts.member(member, content, mark)?;
            }
        }
    }
    super::finish(parts, SECTOR * view.number(DESCRIPTORS + 80, 4)?, "system area and path tables")
}
