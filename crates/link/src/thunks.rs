//! Branches that need help: thunks for distance, for changing between Arm and Thumb, and for Arm's TLS
//! descriptors. A section's thunks follow it directly.

use crate::{
    Link, Machine,
    address::Location,
    object::{Role, SectionId},
    sites::Site,
    symbols::SymbolId,
};
use arch::linking::{Check, Code, Field, Mark, Term, aarch64, arm::Immediate, swap_instructions};
use base::Result;
use elf::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub section: u32,
    /// The symbol and addend to jump to; `None` for the call through a TLS descriptor.
    target: Option<(SymbolId, i64)>,
    from_thumb: bool,
}

#[derive(Clone, Copy)]
pub struct Thunk {
    pub key: Key,
    /// From the start of its section.
    pub offset: u64,
}

/// A branch that may go through a thunk.
struct Branch {
    key: Key,
    addend: i64,
    reach: u8,
    /// How far ahead of the instruction the program counter reads.
    bias: i64,
    may_change_state: bool,
}

/// Bit 0 is set for Thumb code. A plain label is taken to be in the state of the branch.
#[inline]
fn destination(symbol: &Location<'_>, addend: i64, from_thumb: bool) -> u64 {
    let own = || symbol.address(addend) | u64::from(from_thumb && symbol.facts.kind != STT_FUNC);
    symbol.entry.map_or_else(own, |entry| entry.get().wrapping_add_signed(addend))
}

impl Link<'_> {
    #[inline]
    fn branch(&self, site: &Site<'_, &Location<'_>>, section: u32) -> Option<Branch> {
        let (reach, from_thumb, bias, is_call) = match site.formula.field {
            aarch64::BRANCH => (28, false, 0, false),
            Field::Arm(it) => {
                let is_call = matches!(it, Immediate::Call | Immediate::ThumbCall);
                (it.reach(&self.target.arm)?, it.is_thumb(), if it.is_thumb() { 4 } else { 8 }, is_call)
            }
            _ => return None,
        };
        let addend = site.relocation.addend?.wrapping_add(bias);
        let target = (site.formula.term == Term::Call).then_some((site.symbol.facts.id, addend));
        let key = Key { section, target, from_thumb };
        Some(Branch { key, addend, reach, bias, may_change_state: is_call && !self.target.arm.lacks_blx })
    }

    #[inline]
    fn reaches(&self, branch: &Branch, destination: u64, place: u64) -> bool {
        let distance = destination.wrapping_sub(place).wrapping_sub(branch.bias as u64) as i64;
        let changes_state =
            self.target.machine == Machine::Arm && (destination & 1 == 1) != branch.key.from_thumb;
        // A call from Thumb to Arm may be rounded up by a halfword.
        [distance, distance.wrapping_add(2)].iter().all(|&it| Check::Signed.allows(it, branch.reach))
            && branch.key.target.is_some()
            && (!changes_state || branch.may_change_state)
    }

    /// What a call's relocation is to store, with its addend.
    #[inline(always)]
    pub fn branch_target(&self, site: &Site<'_, &Location<'_>>, id: SectionId, place: u64) -> u64 {
        let Some(branch) = self.branch(site, id.index) else {
            return destination(site.symbol, site.relocation.addend.unwrap_or(0), false);
        };
        let state = u64::from(branch.key.from_thumb);
        let mut destination = destination(site.symbol, branch.addend, branch.key.from_thumb);
        if site.symbol.facts.is_undefined && !site.symbol.facts.is_preemptible {
            // A call to a weak function that is missing goes on to the next instruction.
            destination = place.wrapping_add(4) | state;
        } else if !self.reaches(&branch, destination, place) {
            let thunks = &self.files[id.file as usize].thunks;
            if let Ok(index) = thunks.binary_search_by_key(&branch.key, |it| it.key) {
                destination = self.section(id).address.wrapping_add(thunks[index].offset) | state;
            }
        }
        destination.wrapping_sub(branch.bias as u64)
    }

    /// Returns whether the layout must be done again.
    pub fn add_thunks(&mut self) -> Result<bool> {
        let code =
            self.layout.outputs.iter().map(|it| &it.header).filter(|it| it.has(SHF_EXECINSTR) && it.size > 0);
        let (low, high) = code.fold((u64::MAX, 0), |(low, high), it| {
            (it.address.min(low), it.address.saturating_add(it.size).max(high))
        });
        let has_absolutes = || self.symbols.all.iter().any(|it| it.is_defined_here() && !it.moves);
        let is_needless = match self.target.machine {
            Machine::X86_64 => true,
            Machine::Aarch64 => high.saturating_sub(low) < 1 << 26 && !has_absolutes(),
            Machine::Arm => false,
        };
        if is_needless || self.options.is_relocatable {
            return Ok(false);
        }
        let missing = self.map_files(|number, file| {
            let (mut keys, symbols) = (Vec::new(), self.locate_all(number));
            for (index, section, _) in
                file.live_sections().filter(|it| it.1.role == Role::Plain && it.1.has(SHF_EXECINSTR))
            {
                self.each_site(
                    SectionId { file: number, index: index as u32 },
                    file.relocations(index),
                    |index, formula| {
                        symbols
                            .get(index as usize)
                            .filter(|_| matches!(formula.term, Term::Call | Term::DescriptorCall))
                    },
                    |site| {
                        let is_real = site.symbol.facts.is_preemptible || !site.symbol.facts.is_undefined;
                        if let Some(branch) = self.branch(site, index as u32).filter(|_| is_real) {
                            let destination = destination(site.symbol, branch.addend, branch.key.from_thumb);
                            let is_near = self.reaches(
                                &branch,
                                destination,
                                section.address.wrapping_add(site.relocation.offset),
                            );
                            keys.extend((!is_near).then_some(branch.key));
                        }
                        Ok(())
                    },
                )?;
            }
            keys.sort_unstable();
            keys.dedup();
            keys.retain(|key| file.thunks.binary_search_by_key(key, |it| it.key).is_err());
            Ok(keys)
        })?;
        let is_changed = missing.iter().any(|keys| !keys.is_empty());
        for (file, keys) in self.files.iter_mut().zip(missing) {
            for key in keys {
                let (section, mut code) = (&mut file.sections[key.section as usize], self.target.code());
                match key.target {
                    Some(_) => self.target.thunk(key.from_thumb, 0, 0, &mut code),
                    None => self.target.descriptor_call(key.from_thumb, &mut code),
                }
                let is_first = section.size == file.elf.sections[key.section as usize].size;
                let offset = section.size.next_multiple_of(4)
                    + if is_first && falls_through(section.name) { 4 } else { 0 };
                (section.size, section.align) = (offset + code.size(), section.align.max(4));
                file.thunks.push(Thunk { key, offset });
            }
            file.thunks.sort_by_key(|it| it.key);
        }
        Ok(is_changed)
    }

    pub fn thunk_code(&self, file: u32, thunk: &Thunk) -> Code {
        let Thunk { key, offset } = *thunk;
        let address = self.section(SectionId { file, index: key.section }).address.wrapping_add(offset);
        let mut code = self.target.code();
        match key.target {
            Some((symbol, addend)) => self.target.thunk(
                key.from_thumb,
                address,
                destination(&self.locate(symbol), addend, key.from_thumb),
                &mut code,
            ),
            None => self.target.descriptor_call(key.from_thumb, &mut code),
        }
        code
    }

    /// Writes what the linker added after the `size` bytes of a section.
    pub fn write_tail(&self, id: SectionId, tail: &mut [u8], size: u64) -> Result<()> {
        let (section, header, encoding) = (self.section(id), self.header(id), self.target.encoding);
        if self.is_exception_index(header) {
            const CANNOT_UNWIND: u32 = 1;
            let code = self.section(SectionId { index: header.link, ..id });
            let distance =
                code.address.wrapping_add(code.size).wrapping_sub(section.address.wrapping_add(size));
            CANNOT_UNWIND.encode(&mut tail[4..], encoding);
            return Field::Arm(Immediate::Prel31).write(tail, distance as i64, encoding.endian);
        }
        let mut put = |offset: u64, code: Code| {
            let place = &mut tail[(offset - size) as usize..][..code.out.data.len()];
            place.copy_from_slice(&code.out.data);
            swap_instructions(place, if self.options.is_be8 { &code.marks } else { &[] });
        };
        let thunks = &self.files[id.file as usize].thunks;
        let own = thunks[thunks.partition_point(|it| it.key.section < id.index)..]
            .iter()
            .take_while(|it| it.key.section == id.index);
        own.clone().for_each(|thunk| put(thunk.offset, self.thunk_code(id.file, thunk)));
        if let Some(first) = own.min_by_key(|it| it.offset).filter(|_| falls_through(section.name)) {
            let (length, mut code) = ((section.size - first.offset) as u32, self.target.code());
            match self.target.machine {
                Machine::Arm if first.key.from_thumb => {
                    code.put(Mark::Thumb, &[0xe000 | (length / 2), 0x46c0])
                }
                Machine::Arm => code.put(Mark::Arm, &[0xea00_0000 | (length / 4 - 1)]),
                _ => code.put(Mark::Aarch64, &[aarch64::JUMP | (length / 4 + 1)]),
            };
            put(first.offset - 4, code);
        }
        Ok(())
    }

    pub fn is_exception_index(&self, header: &Section) -> bool {
        self.target.machine == Machine::Arm && header.kind == SHT_ARM_EXIDX
    }
}

/// These are parts of one function, which runs on into the next file's.
fn falls_through(name: &[u8]) -> bool {
    matches!(name, b".init" | b".fini")
}
