//! Checks that a linked reference leads where its object's relocation says.

use super::checker::Checker;
use crate::elf_file::{
    image::{Area, Image, Role, key},
    map::BIAS_REACH,
};
use arch::{
    references::{Kind, Reference},
    relocated::{counts_from_end, is_half_of_address},
};
use elf::*;

/// Where a reference leads, past any PLT entry or GOT slot.
struct Target {
    address: u64,
    /// How far past its symbol the relocation puts it.
    addend: u64,
    /// Otherwise the addend is hidden in an instruction.
    is_exact: bool,
}

impl Target {
    /// `original` are the object's bytes at the field.
    fn new(
        image: &Image,
        relocation: Relocation,
        original: &[u8],
        at: u64,
        address: u64,
        is_indirect: bool,
    ) -> Self {
        let stored = original.first_chunk().map_or(0, |&word| i32::from_le_bytes(word)) as u64;
        let operation = arch::data_field(image.machine, relocation.kind).map(|field| field.operation);
        let linked = image.encoding.reader(image.bytes_from(at)).i32().unwrap_or(0) as u64;
        // A relative field is the symbol's address plus the addend, less the field's own address.
        let past_symbol =
            |addend: u64| address.wrapping_sub(linked.wrapping_sub(addend).wrapping_add(at)) as i32 as u64;
        let is_in_code = image.area(at).is_some_and(Area::is_code);
        let (addend, is_exact) = match relocation.addend {
            _ if is_indirect => (0, true),
            // x86 counts from the end of the instruction, which is up to eight bytes after the field's start.
            Some(addend)
                if image.machine == EM_X86_64 && is_in_code && past_symbol(0).wrapping_sub(4) <= 4 =>
            {
                (past_symbol(addend as u64), true)
            }
            // The linker has turned a load from the GOT into a number.
            Some(_)
                if image.machine == EM_X86_64
                    && operation.is_none_or(|it| it != arch::Operation::Set)
                    && is_in_code =>
            {
                (0, true)
            }
            Some(addend) => (addend as u64, true),
            None if is_in_code && counts_from_end(image.machine, relocation.kind) => {
                (stored.wrapping_add(4), true)
            }
            None if operation == Some(arch::Operation::PcRelative) => (past_symbol(stored), true),
            None if image.machine == EM_386 || operation.is_some() => (stored, true),
            None => (0, false),
        };
        Self { address, addend, is_exact }
    }
}

impl Checker<'_> {
    pub(super) fn check_target(
        &mut self,
        relocation: Relocation,
        reference: &Reference,
        original: &[u8],
        depth: usize,
    ) -> bool {
        let (image, at) = (self.image(), reference.at);
        let Some(symbol) = self.symbols.get(relocation.symbol as usize) else { return false };
        let name = self.symbols.name(&symbol);
        if reference.kind == Kind::Symbolic {
            let named = image.references[image.references_in(&(at..at + 1))]
                .iter()
                .filter(|it| it.kind == Kind::Symbolic);
            return image.import_at(at) == Some(name)
                && named.count() == 1
                && image.imports_as(reference, &relocation);
        }
        let Some(address) = image.place_of(reference) else { return true };
        if name == b"_GLOBAL_OFFSET_TABLE_" {
            let is_start = |area: &Area| area.role == Role::Got && area.range.start == address;
            return image.area(address).is_some_and(is_start)
                || self.linked.addresses.get(name) == Some(&address);
        }
        if address == 0 && symbol.binding() == STB_WEAK && symbol.is_undefined() {
            return !self.linked.addresses.contains_key(name);
        }
        // Even a pointer that a compiler has biased stays near the program.
        let is_near = |area: &Area| {
            (area.range.start.saturating_sub(BIAS_REACH)..area.range.end.saturating_add(BIAS_REACH))
                .contains(&address)
        };
        let target = match image.behind_indirection(address) {
            _ if !image.areas.iter().any(is_near) => return false,
            Some(Ok(import)) => return import == name,
            Some(Err(place)) => Target::new(image, relocation, original, at, place, true),
            None => Target::new(image, relocation, original, at, address, false),
        };
        // Any other relocation whose addend is unknown asks for a GOT slot, and this is none.
        let is_direct = reference.kind != Kind::Address
            || symbol.kind() == STT_TLS
            || is_half_of_address(image.machine, relocation.kind);
        if !target.is_exact && !is_direct {
            return false;
        }
        if symbol.binding() == STB_LOCAL {
            let Some(section) = self.symbols.section_of(relocation.symbol as usize, &symbol) else {
                return true;
            };
            // Wrong instructions would run if the Thumb bit were wrong.
            if symbol.kind() == STT_FUNC
                && target.addend == 0
                && (target.address ^ symbol.value) & 1 != 0
                && image.machine == EM_ARM
            {
                return false;
            }
            // The linker places each merged constant on its own, and adds the addend afterwards.
            let is_merged = symbol.kind() != STT_SECTION
                && self.elf.section(section).is_some_and(|header| header.has(SHF_MERGE));
            let back = if is_merged { target.addend } else { 0 };
            let address = image.without_mode(target.address).wrapping_sub(back);
            let offset = symbol.value.wrapping_add(target.addend).wrapping_sub(back);
            let is_thumb = image.machine == EM_ARM && image.area(address).is_some_and(Area::is_code);
            return self.check_local(section as usize, offset & !u64::from(is_thumb), address, depth);
        }
        match self.linked.addresses.get(name) {
            Some(&named) if reference.kind == Kind::Branch => target.address == named,
            Some(&named) if target.is_exact => target.address == named.wrapping_add(target.addend),
            Some(&named) => symbol.kind() == STT_TLS || target.address.abs_diff(named) <= BIAS_REACH,
            None => self.check_hidden(name, reference.kind == Kind::Branch, &target, depth),
        }
    }

    /// Without its name, the target must at least be nameless, a function if it is called, and begin as the inputs define it.
    fn check_hidden(&mut self, name: &[u8], is_call: bool, target: &Target, depth: usize) -> bool {
        let image = self.image();
        if self.linked.imports.contains(name) && self.linked.inputs.definitions(name).is_empty() {
            return false;
        }
        let is_known = is_call || target.is_exact;
        let start = if is_call { target.address } else { target.address.wrapping_sub(target.addend) };
        if is_known && *self.hidden.entry(key(name)).or_insert(start) != start {
            return false;
        }
        let entry = image.without_mode(target.address);
        let is_whole = image.piece_at(entry).is_none_or(|piece| image.pieces[piece].range.start == entry);
        let fits = |area: &Area| {
            if is_call {
                area.role == Role::Code && is_whole
            } else {
                matches!(area.role, Role::Code | Role::Data)
            }
        };
        let is_as_defined = || {
            let copies = self.linked.inputs.definitions(name);
            copies.is_empty()
                || copies.iter().any(|copy| {
                    copy.is_thumb == (entry != target.address) && self.linked.resembles(copy, entry)
                })
        };
        let is_at_start = is_call || is_known && target.addend == 0;
        image.area(target.address).is_some_and(fits)
            && image.symbol_near(target.address).is_none_or(|other| other.size == 0)
            && (!is_at_start || depth > 0 || is_as_defined())
    }
}
