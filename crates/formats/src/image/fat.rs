//! FAT12, FAT16 and FAT32, with long names.

use super::{Run, child_path, extend_runs, file_content};
use crate::{
    FileKind, Format, Member, Order,
    Role::{self, *},
    Shown, Stat, calendar,
    parts::Parts,
    view::{View, utf16},
};

pub const FORMAT: Format = Format {
    name: "FAT image",
    recognises: |data, _| Geometry::read(View::little(data)).is_some(),
    open: |blob, opening| Parts::open(&blob, opening, Order::Listed, parse),
};

const ENTRY: usize = 32;
const LONG_NAME: u8 = 0x0f;
const IS_LABEL: u8 = 0x08;
const IS_FOLDER: u8 = 0x10;

struct Geometry {
    sector: usize,
    cluster: usize,
    table: usize,
    table_size: usize,
    root: usize,
    data: usize,
    end: usize,
    bits: usize,
}

impl Geometry {
    fn read(view: View<'_>) -> Option<Self> {
        let either = |short: usize, long: usize| {
            view.number(short, 2).filter(|&value| value > 0).or(view.number(long, 4))
        };
        let sector = view.number(11, 2).filter(|size| [512, 1024, 2048, 4096].contains(size))?;
        let cluster = sector * view.number(13, 1).filter(|count| count.is_power_of_two())?;
        let copies = view.number(16, 1).filter(|copies| (1..=4).contains(copies))?;
        view.number(510, 2).filter(|&mark| mark == 0xaa55 && matches!(view.data[0], 0xeb | 0xe9))?;
        let (table, table_size) = (sector * view.number(14, 2)?, sector * either(22, 36)?);
        let root = table + copies * table_size;
        let (data, end) =
            (root + (ENTRY * view.number(17, 2)?).next_multiple_of(sector), sector * either(19, 32)?);
        let bits = match end.checked_sub(data)? / cluster {
            _ if view.number(22, 2)? == 0 => 32,
            ..4085 => 12,
            _ => 16,
        };
        (table > 0 && table_size > 0).then_some(Self {
            sector,
            cluster,
            table,
            table_size,
            root,
            data,
            end,
            bits,
        })
    }

    fn next(&self, view: View<'_>, cluster: usize) -> Option<usize> {
        let word =
            view.part(self.table, self.table_size)?.number(cluster * self.bits / 8, self.bits.div_ceil(8))?;
        Some(word >> (cluster * self.bits % 8) & self.mask())
    }

    fn mask(&self) -> usize {
        (1 << self.bits.min(28)) - 1
    }
}

/// A path, and where the folder's entries are.
type Folder = (Box<[u8]>, Vec<Run>);

struct Walker<'p, 'a> {
    parts: &'p mut Parts<'a>,
    geometry: Geometry,
    is_used: Vec<bool>,
}

impl Walker<'_, '_> {
    fn chain(&mut self, mut cluster: usize) -> Option<Vec<Run>> {
        let (mut runs, mut offset, size) = (Vec::new(), 0, self.geometry.cluster);
        while (2..self.geometry.mask() - 8).contains(&cluster) {
            if std::mem::replace(self.is_used.get_mut(cluster)?, true) {
                return self.parts.refuse(format!("cluster {cluster} is used twice"));
            }
            let start = self.geometry.data + (cluster - 2) * size;
            extend_runs(&mut runs, offset, start..start + size);
            (offset, cluster) = (offset + size, self.geometry.next(self.parts.view(), cluster)?);
        }
        Some(runs)
    }

    /// Lists a folder, and returns the folders in it.
    fn list(&mut self, path: &[u8], runs: &[Run]) -> Option<Vec<Folder>> {
        let (view, mut long_entries, mut folders) = (self.parts.view(), Vec::new(), Vec::new());
        for start in runs.iter().flat_map(|run| run.range.clone().step_by(ENTRY)) {
            let entry = view.part(start, ENTRY)?;
            let attributes = entry.data[11];
            match entry.data[0] {
                0 => break,
                0xe5 => long_entries.clear(),
                _ if attributes == LONG_NAME => long_entries.push(start),
                first if first == b'.' || attributes & IS_LABEL != 0 => self.entry_fields(start, Data),
                _ => {
                    let runs =
                        self.chain(entry.number(26, 2)? | entry.number(20, 2)? << 16 & self.geometry.mask())?;
                    let name = child_path(self.parts, path, &name_of(view, entry.data, &long_entries)?)?;
                    let mut stat = Stat {
                        seconds: calendar::from_dos(entry.number(22, 4)? as u32).unwrap_or(0),
                        ..Stat::default()
                    };
                    let content = if attributes & IS_FOLDER != 0 {
                        stat.kind = FileKind::Directory;
                        folders.push((name.clone(), runs));
                        file_content(self.parts, Vec::new(), 0)?
                    } else {
                        stat.size = entry.number(28, 4)? as u64;
                        runs.last()
                            .map_or(0, |last| last.offset + last.range.len())
                            .checked_sub(stat.size as usize)?;
                        file_content(self.parts, runs, stat.size as usize)?
                    };
                    let mark = self.parts.mark();
                    long_entries
                        .drain(..)
                        .for_each(|start| _ = self.parts.at(start).bytes("long name", ENTRY, Name));
                    self.entry_fields(start, Name);
                    self.parts.member(Member { name, stat, ..Member::default() }, content, mark)?;
                }
            }
        }
        Some(folders)
    }

    fn entry_fields(&mut self, start: usize, name_role: Role) {
        let time = |parts: &mut Parts<'_>, name: &'static str| {
            let shown = calendar::from_dos(parts.peek_number(4) as u32).map_or(Shown::Bytes, Shown::Time);
            parts.add(name, 4, Time, shown);
        };
        self.parts.at(start).text("short name", 11, name_role);
        self.parts
            .record("", &[("attributes", 1, Permissions), ("case", 1, Data), ("creation fraction", 1, Time)]);
        time(self.parts, "creation time");
        let high_role = if self.geometry.bits == 32 { Derived } else { Data };
        self.parts.record("", &[("access date", 2, Time), ("high cluster", 2, high_role)]);
        time(self.parts, "modification time");
        let is_file = name_role == Name && self.parts.data()[start + 11] & IS_FOLDER == 0;
        self.parts.record("", &[("cluster", 2, Derived), ("size", 4, Role::derived_if(is_file))]);
    }
}

fn name_of(view: View<'_>, entry: &[u8], long_entries: &[usize]) -> Option<Vec<u8>> {
    let mut units = Vec::new();
    for &start in long_entries.iter().rev() {
        for (offset, size) in [(1, 10), (14, 12), (28, 4)] {
            units.extend(view.bytes(start + offset, size)?);
        }
    }
    let cased = |part: &[u8], flag: u8| {
        if entry[12] & flag != 0 {
            part.trim_ascii_end().to_ascii_lowercase()
        } else {
            part.trim_ascii_end().to_vec()
        }
    };
    Some(match (utf16(View::little(&units)).split('\0').next()?, cased(&entry[8..11], 16)) {
        ("", suffix) if suffix.is_empty() => cased(&entry[..8], 8),
        ("", suffix) => [cased(&entry[..8], 8), suffix].join(&b'.'),
        (long, _) => long.into(),
    })
}

fn boot_fields(parts: &mut Parts<'_>, bits: usize) {
    parts.bytes("jump", 3, Data).text("writer", 8, Toolchain);
    #[rustfmt::skip]
    parts.record("", &[
        ("sector size", 2, Data), ("sectors per cluster", 1, Data), ("reserved sectors", 2, Data),
        ("tables", 1, Data), ("root entries", 2, Data), ("sectors", 2, Data), ("media", 1, Data),
        ("sectors per table", 2, Data), ("disk geometry", 8, Data), ("long sector count", 4, Data),
        ("drive", if bits == 32 { 31 } else { 3 }, Data), ("volume serial number", 4, Data),
    ]);
    parts.text("volume label", 11, Data).text("file system type", 8, Data);
    let rest = 512 - parts.position();
    parts.bytes("boot code", rest, Data);
}

fn parse(parts: &mut Parts<'_>) -> Option<()> {
    let view = parts.view();
    let geometry = Geometry::read(view)?;
    let Geometry { sector, table, table_size, root, data, end, bits, .. } = geometry;
    view.bytes(0, data)?;
    boot_fields(parts, bits);
    let backup = sector * view.number(50, 2)?;
    if bits == 32 && (1..table).contains(&backup) {
        parts.at(backup).bytes(
            "backup boot sector",
            512,
            Role::derived_if(view.bytes(backup, 512) == view.bytes(0, 512)),
        );
    }
    let mut walker = Walker { parts, geometry, is_used: vec![false; table_size * 8 / bits] };
    let top = if bits == 32 {
        walker.chain(view.number(44, 4)?)?
    } else {
        vec![Run { offset: 0, range: root..data }]
    };
    let mut waiting = vec![(Box::from(*b"."), top)];
    while let Some((path, runs)) = waiting.pop() {
        waiting.extend(walker.list(&path, &runs)?.into_iter().rev());
    }
    // The table is derived if it holds the chains that were followed and no others.
    let Walker { parts, geometry, is_used } = walker;
    let is_exact =
        (2..is_used.len()).all(|cluster| is_used[cluster] || geometry.next(view, cluster).unwrap_or(0) == 0);
    let reserved = bits / 4;
    for start in (table..root).step_by(table_size) {
        let is_copy = view.bytes(start, table_size) == view.bytes(table, table_size);
        parts.at(start).hex("media and flags", reserved, Data);
        parts.bytes("allocation table", table_size - reserved, Role::derived_if(is_exact && is_copy));
    }
    super::finish(parts, end, "unused bytes")
}
