//! Instructions that the linker writes itself.

use base::{Endian, Writer};

/// What follows a mapping symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Arm,
    Thumb,
    Aarch64,
    Data,
}

impl Mark {
    const ALL: [Self; 4] = [Self::Arm, Self::Thumb, Self::Aarch64, Self::Data];

    pub fn name(self) -> &'static [u8] {
        [b"$a", b"$t", b"$x", b"$d"][self as usize]
    }

    pub fn of_symbol(name: &[u8]) -> Option<Self> {
        let is_named = |mark: &Self| matches!(name.strip_prefix(mark.name()), Some([] | [b'.', ..]));
        Self::ALL.into_iter().find(is_named)
    }
}

#[derive(Default)]
pub struct Code {
    pub out: Writer,
    pub marks: Vec<(u64, Mark)>,
}

impl Code {
    pub fn new(endian: Endian) -> Self {
        Self { out: Writer::new(endian), marks: Vec::new() }
    }

    pub fn size(&self) -> u64 {
        self.out.position() as u64
    }

    /// Appends halfwords for Thumb, and words otherwise.
    pub fn put(&mut self, mark: Mark, units: &[u32]) -> &mut Self {
        if self.marks.last().is_none_or(|last| last.1 != mark) {
            self.marks.push((self.size(), mark));
        }
        for &unit in units {
            self.out.uint(unit.into(), if mark == Mark::Thumb { 2 } else { 4 });
        }
        self
    }
}

/// Turns big-endian Arm code into BE-8, whose instructions are little-endian. `marks` are in order.
pub fn swap_instructions(data: &mut [u8], marks: &[(u64, Mark)]) {
    for (index, &(start, mark)) in marks.iter().enumerate() {
        let end = marks.get(index + 1).map_or(data.len(), |next| next.0 as usize);
        let unit = match mark {
            Mark::Arm => 4,
            Mark::Thumb => 2,
            _ => continue,
        };
        let run = data.get_mut(start as usize..end).unwrap_or_default();
        run.chunks_exact_mut(unit).for_each(<[u8]>::reverse);
    }
}
