//! Finds the references in data that no relocation marks: jump tables, and the pointers of fixed-address programs.

use super::{Image, NONE, Role, Sort, code::Instructions};
use arch::references::{Kind, Reference, thread_offset};
use elf::{EM_386, EM_ARM, EM_X86_64, Elf, PT_TLS, SHF_WRITE};
use std::ops::Range;

/// How far from its jump a case can be, where the function's bounds are not known.
const LOOSE_REACH: u64 = 64 << 10;

/// A table has one user, but pointers just past other data may lead to it too.
const USER_LIMIT: usize = 8;
/// The shape of an entry that counts from the start of its table.
const FROM_TABLE: u32 = 1;

impl Image {
    /// Pointers to a C++ virtual table lead past its first two words: a zero, and a pointer to its class's description.
    pub fn virtual_table_start(&self, address: u64) -> Option<u64> {
        let word = self.encoding.word_size() as u64;
        let pointer = |at: u64| {
            self.references
                .get(self.first_reference(at))
                .filter(|it| it.at == at && it.kind == Kind::Address)
                .map(|it| it.target)
        };
        let start = address
            .checked_sub(2 * word)
            .filter(|&start| self.area(start).is_some_and(|area| area.role == Role::Data))?;
        let name = self.string_at(pointer(pointer(start + word)?.wrapping_add(word))?)?;
        let is_mangled = matches!(
            name.strip_prefix(b"*").unwrap_or(name),
            [b'1'..=b'9', ..] | [b'N' | b'Z' | b'S', _, _, ..]
        ) && name.iter().any(u8::is_ascii_digit);
        (is_mangled && self.is_padding(start..start + word) && self.piece_at(start).is_none())
            .then_some(start)
    }

    /// Whether an entry of a jump table, other than its first, is at `address`.
    pub(super) fn is_within_jump_table(&self, address: u64) -> bool {
        let entry = self.references.get(self.first_reference(address)).filter(|it| {
            it.at == address && it.kind == Kind::Branch && it.shape == FROM_TABLE && it.size == 4
        });
        let offset = || {
            self.area(address)
                .filter(|area| area.role == Role::Data)
                .and(self.encoding.reader(self.bytes_from(address)).i32())
        };
        entry.is_some_and(|entry| {
            offset().is_some_and(|offset| {
                address.wrapping_add_signed(offset.into()) & self.encoding.word_mask() != entry.target
            })
        })
    }
}

pub(super) fn find(image: &Image, elf: &Elf<'_>, instructions: &Instructions) -> Vec<Reference> {
    let mut found = Vec::new();
    if image.is_relocatable {
        return super::sites::link_orc_rules(image);
    }
    // Tables come first, since an entry with the padding after it can look like a pointer.
    if image.machine != EM_ARM {
        let from_got = image.base(elf).filter(|_| image.machine == EM_386);
        // Assembly does not always align its tables.
        let is_x86 = matches!(image.machine, EM_386 | EM_X86_64);
        let in_code = image
            .areas
            .iter()
            .filter(|area| area.role == Role::Code)
            .flat_map(|area| image.references_in(&area.range));
        let mut tables: Vec<(u64, u64)> = in_code
            .filter(|&index| {
                image.references[index].kind == Kind::Address
                    && (is_x86 || image.references[index].target.is_multiple_of(4))
            })
            .filter(|&index| {
                image.target_pieces[index] == NONE
                    || image.pieces[image.target_pieces[index] as usize].sort == Sort::Object
            })
            .map(|index| (image.references[index].target, image.references[index].at))
            .collect();
        tables.sort_unstable();
        let mut next_table = u64::MAX;
        for users in tables.chunk_by(|a, b| a.0 == b.0).rev() {
            let table = users[0].0;
            let first = image.encoding.reader(image.bytes_from(table)).i32().unwrap_or(0);
            let first_case = from_got.unwrap_or(table).wrapping_add_signed(first.into());
            let nearest =
                users.partition_point(|&(_, user)| user < first_case).saturating_sub(USER_LIMIT / 2);
            let readings = users[nearest.min(users.len().saturating_sub(USER_LIMIT))..]
                .iter()
                .take(USER_LIMIT)
                .flat_map(|&(_, user)| from_got.into_iter().chain([table]).map(move |base| (base, user)));
            if let Some(entries) = readings
                .map(|(base, user)| jump_table(image, table..next_table, base, user))
                .find(|entries| {
                    entries.len() > if table.is_multiple_of(4) { 0 } else { 3 }
                        && leads_to_instructions(image, instructions, entries)
                })
                .or_else(|| string_table(image, table..next_table).filter(|_| table.is_multiple_of(4)))
            {
                found.extend(entries);
                next_table = table;
            }
        }
    }
    let (fixed, word) = (image.fixed_addresses(elf), image.encoding.word_size());
    for area in image.areas.iter().filter(|area| {
        area.role == Role::Got || !fixed.is_empty() && (area.role == Role::Data || area.is_call_list())
    }) {
        for at in (area.range.start.next_multiple_of(word as u64)..area.range.start + area.bytes.len() as u64)
            .step_by(word)
        {
            if area.role == Role::Got
                && let Some(reference) = thread_offset_in_slot(image, elf, at)
            {
                found.push(reference);
                continue;
            }
            let Some(target) = image.word_at(at).filter(|&target| {
                fixed.contains(&target)
                    || area.role == Role::Got && target != 0 && image.area(target).is_some()
            }) else {
                continue;
            };
            let is_function = image.piece_at(target).is_some_and(|piece| {
                image.pieces[piece].sort == Sort::Function
                    && image.pieces[piece].range.start == image.without_mode(target)
            });
            found.push(Reference {
                is_certain: area.role != Role::Data || is_function && word == 8,
                ..Reference::new(at, word, Kind::Address, 0, target)
            });
        }
    }
    found
}

/// In a program, the linker itself fills in how far a thread-local variable is from the thread pointer.
fn thread_offset_in_slot(image: &Image, elf: &Elf<'_>, at: u64) -> Option<Reference> {
    let (block, stored) = (elf.segment_of_kind(PT_TLS)?, image.word_at(at)?);
    let offset = thread_offset(image.machine, image.encoding, (block.memory_size, block.align), stored);
    let is_free = image.references_in(&(at..at + 1)).is_empty();
    (offset < block.memory_size && is_free).then(|| Reference {
        is_certain: false,
        is_access: true,
        ..Reference::new(at, image.encoding.word_size(), Kind::ThreadLocal, 0, image.thread_address(offset))
    })
}

/// The entries of a table of offsets from `base` to the cases of a `switch`, which the code at `user` reads.
fn jump_table(image: &Image, room: Range<u64>, base: u64, user: u64) -> Vec<Reference> {
    let table = room.start;
    let Some(area) = image.area(table).filter(|area| area.role == Role::Data && !area.has(SHF_WRITE)) else {
        return Vec::new();
    };
    let function =
        image.piece_at(user).map_or(user.saturating_sub(LOOSE_REACH)..user + LOOSE_REACH, |piece| {
            image.pieces[piece].range.clone()
        });
    let next_cut = image.next_cut(table);
    let next_piece = image.next_piece_start(table);
    let mut reader = image.encoding.reader(image.bytes_from(table));
    let (mut entries, mut has_own_case) = (Vec::new(), false);
    for at in (table..area.range.end.min(room.end).min(next_piece)).step_by(4) {
        let Some(target) =
            reader.i32().map(|offset| base.wrapping_add_signed(offset.into()) & image.encoding.word_mask())
        else {
            break;
        };
        let is_own = function.contains(&target) && image.area(target).is_some_and(|area| area.is_code());
        // A case that cannot happen is put at the very end, and a rare one in the function's cold part.
        let is_in_code = [target, target.wrapping_sub(1)]
            .into_iter()
            .any(|address| image.area(address).is_some_and(|area| area.role == Role::Code));
        if !is_in_code || at >= next_cut && !is_own {
            break;
        }
        has_own_case |= is_own;
        // Numbers can look like such offsets.
        entries.push(Reference {
            is_certain: false,
            ..Reference::new(at, 4, Kind::Branch, if base == table { FROM_TABLE } else { 0 }, target)
        });
    }
    if has_own_case { entries } else { Vec::new() }
}

/// A pointer that is meant for other data may lie within a table. Read from there, its entries lead astray.
fn leads_to_instructions(image: &Image, instructions: &Instructions, entries: &[Reference]) -> bool {
    let is_astray = |entry: &&Reference| {
        image.piece_at(entry.target).is_some() && !instructions.begin_at(image, entry.target)
    };
    4 * entries.iter().filter(is_astray).count() <= entries.len()
}

/// Clang stores a table of strings as their offsets from its start, which need no relocations.
fn string_table(image: &Image, room: Range<u64>) -> Option<Vec<Reference>> {
    let table = room.start;
    let area = image
        .area(table)
        .filter(|area| area.role == Role::Data && !area.has(SHF_WRITE) && image.encoding.is_64)?;
    let next_cut = image.next_cut(table);
    let mut reader = image.encoding.reader(image.bytes_from(table));
    let entry = |at: u64| {
        let target = table.wrapping_add_signed(reader.i32()?.into());
        let is_string = area.range.contains(&target)
            && !(table..at + 4).contains(&target)
            && image.string_at(target).is_some();
        is_string.then(|| Reference {
            is_certain: false,
            ..Reference::new(at, 4, Kind::Address, FROM_TABLE, target)
        })
    };
    let mut entries: Vec<Reference> =
        (table..area.range.end.min(room.end).min(next_cut)).step_by(4).map_while(entry).collect();
    // Some strings are stored as the ends of others.
    let whole = entries
        .iter()
        .filter(|entry| image.bytes_from(entry.target.wrapping_sub(1)).first() == Some(&0))
        .count();
    let is_certain = whole == entries.len() && entries.chunk_by(|a, b| a.target == b.target).count() > 2;
    entries.iter_mut().for_each(|entry| entry.is_certain = is_certain);
    (whole >= 2 && 2 * whole >= entries.len()).then_some(entries)
}
