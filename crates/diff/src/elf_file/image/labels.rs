//! Names for places, as a report shows them.

use super::{Area, Image, Role, Symbol};
use crate::shown;
use arch::references::Kind;

/// A longer string is cut where it serves as a name.
const STRING_LIMIT: usize = 60;
/// How much of what follows a symbol without a size is named after it. Nameless functions may follow.
const LABEL_REACH: u64 = 4096;

impl Image {
    pub fn import_at(&self, address: u64) -> Option<&[u8]> {
        self.imports.binary_search_by_key(&address, |&(at, _)| at).ok().map(|index| &*self.imports[index].1)
    }

    /// Where the PLT entry or GOT slot at `address` leads: to a name, or to a place in this file.
    pub fn behind_indirection(&self, address: u64) -> Option<Result<&[u8], u64>> {
        let first_place = |range: std::ops::Range<u64>| {
            self.references[self.references_in(&range)]
                .iter()
                .find(|it| matches!(it.kind, Kind::Address | Kind::ThreadLocal))
        };
        let entry = self.without_mode(address);
        let follows_veneer = || self.piece_at(entry.wrapping_sub(1)).is_some();
        let slot = match self.area(address)?.role {
            // An entry begins where nothing runs into it, and leads straight to the use of its slot.
            Role::Plt if !self.runs_into(entry..entry + 1) || follows_veneer() => {
                first_place(entry..entry + 16)
                    .filter(|it| {
                        self.runs_into(entry + 1..it.at + 1) || self.machine == elf::EM_ARM && it.shape == 0
                    })?
                    .target
            }
            Role::Got => address,
            _ => return None,
        };
        self.import_at(slot)
            .map(Ok)
            .or_else(|| first_place(slot..slot.saturating_add(1)).map(|it| Err(it.target)))
    }

    /// The symbol of the piece that holds `address`, or the last one before it among loose bytes.
    pub fn symbol_near(&self, address: u64) -> Option<&Symbol> {
        if let Some(piece) = self.piece_at(address) {
            return self.pieces[piece].symbol.map(|symbol| &self.symbols[symbol as usize]);
        }
        let last = self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)].last()?;
        let is_label = last.size == 0
            && address - last.address < LABEL_REACH
            && self.piece_after(last.address) == self.piece_after(address)
            && self.area_at(last.address) == self.area_at(address);
        is_label.then(|| &self.symbols[self.symbols.partition_point(|symbol| symbol.address < last.address)])
    }

    /// The raw symbol of the place, or else its section and offset.
    pub fn place_name(&self, address: u64) -> String {
        if let Some(Ok(name)) =
            self.behind_indirection(address).filter(|_| self.area(address).is_some_and(Area::is_code))
        {
            return shown(name) + "@plt";
        }
        match (
            self.symbol_near(address).filter(|symbol| {
                symbol.size > 0
                    || self.area(address).is_some_and(|area| area.is_code())
                    || symbol.address == address
            }),
            self.area(address),
        ) {
            (Some(symbol), _) => shown(&symbol.name),
            (None, Some(area)) => format!("{}+{:#x}", area.name, address - area.range.start),
            (None, None) => format!("{address:#x}"),
        }
    }

    /// What an instruction that refers to `address` is shown with. Names are demangled by `spell`.
    pub fn label(&self, address: u64, spell: &mut impl FnMut(&[u8]) -> String) -> String {
        let suffix =
            if self.area(address).is_some_and(|area| area.role == Role::Plt) { "@plt" } else { "@got" };
        match self.behind_indirection(address) {
            Some(Ok(name)) => spell(name) + suffix,
            Some(Err(place)) => self.direct_label(place, spell) + suffix,
            None => self.direct_label(address, spell),
        }
    }

    fn direct_label(&self, address: u64, spell: &mut impl FnMut(&[u8]) -> String) -> String {
        let address = self.without_mode(address);
        let symbol = self.symbol_near(address).filter(|symbol| symbol.size > 0 || symbol.address == address);
        match (symbol, self.string_at(address).filter(|text| text.len() > 1)) {
            (Some(symbol), _) if symbol.address == address => spell(&symbol.name),
            (Some(symbol), _) => format!("{}+{:#x}", spell(&symbol.name), address - symbol.address),
            (None, Some(text)) => format!(
                "\"{}\"{}",
                shown(&text[..text.len().min(STRING_LIMIT)]),
                if text.len() > STRING_LIMIT { "…" } else { "" }
            ),
            (None, None) => self.area(address).map_or_else(
                || format!("{address:#x}"),
                |area| format!("{}+{:#x}", area.name, address - area.range.start),
            ),
        }
    }
}
