//! What registers and stack slots are known to hold on one path through the code.

/// More slots than compilers spill addresses to.
const SLOT_LIMIT: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// The high part of an address, which reference number `step` made.
    Page {
        address: u64,
        step: u32,
    },
    /// The same from a stack slot, which something may have overwritten unseen.
    ReloadedPage {
        address: u64,
        step: u32,
    },
    Address(u64),
    /// The number in the four bytes at `at`, whose meaning shows when it is used.
    Literal {
        at: u64,
        number: u32,
    },
    /// The halves that the instructions at `low` and `high` put together.
    Halves {
        low: u64,
        high: Option<u64>,
        number: u32,
    },
    /// So far from the thread pointer.
    ThreadPointer(u64),
    /// The start of this file's thread-local block.
    ThreadBlock,
    /// From a stack slot that was lost track of.
    Reloaded,
    /// The GOT's address plus an index, to which Clang then adds an array's distance from the GOT.
    Indexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Location {
    Register(u32),
    /// A base register, and an offset from it.
    Slot(u32, i64),
}

#[derive(Clone, Debug, Default)]
pub struct State {
    /// A bit for each register that has a value, to make the common case quick.
    registers: u64,
    has_slots: bool,
    values: Vec<(Location, Value)>,
    /// How far the stack pointer has moved.
    pub stack_shift: i64,
    pub is_thumb: bool,
    /// The instructions that are left in a Thumb `IT` block.
    pub conditionals: u8,
    /// The number in the last Thumb comparison, which bounds the index of a `switch` that follows.
    pub last_compared: Option<u32>,
    /// The path began at bytes that are not known to be code.
    pub is_doubtful: bool,
}

impl State {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn in_registers(&self) -> impl Iterator<Item = Value> {
        self.values
            .iter()
            .filter(|(location, _)| matches!(location, Location::Register(_)))
            .map(|&(_, value)| value)
    }

    pub fn has_slots(&self) -> bool {
        self.has_slots
    }

    fn find(&self, wanted: Location) -> Option<Value> {
        self.values.iter().find(|(location, _)| *location == wanted).map(|&(_, value)| value)
    }

    #[inline]
    pub fn get(&self, register: u32) -> Option<Value> {
        if self.registers >> register & 1 == 0 { None } else { self.find(Location::Register(register)) }
    }

    #[inline]
    pub fn forget(&mut self, register: u32) {
        if self.registers >> register & 1 != 0 {
            self.registers &= !(1 << register);
            self.values.retain(|(location, _)| *location != Location::Register(register));
        }
    }

    #[inline]
    pub fn set(&mut self, register: u32, value: Option<Value>) {
        self.forget(register);
        if let Some(value) = value {
            self.registers |= 1 << register;
            self.values.push((Location::Register(register), value));
        }
    }

    /// After an instruction that may not have run, the registers that it overwrote may still hold their values.
    pub fn keep_from(&mut self, before: &Self) {
        for register in (0..64)
            .filter(|register| (before.registers & !self.registers) >> register & 1 != 0)
            .collect::<Vec<_>>()
        {
            self.set(register, before.get(register).filter(|value| matches!(value, Value::Address(_))));
        }
    }

    #[inline]
    pub fn load(&self, base: u32, offset: i64) -> Option<Value> {
        match self.has_slots.then(|| self.find(Location::Slot(base, offset)))?? {
            Value::Page { address, step } => Some(Value::ReloadedPage { address, step }),
            value => Some(value),
        }
    }

    #[inline]
    pub fn store(&mut self, base: u32, offset: i64, value: Option<Value>) {
        if self.has_slots {
            self.values.retain(|(location, _)| *location != Location::Slot(base, offset));
        }
        if let Some(value) = value.filter(|_| self.values.len() < SLOT_LIMIT) {
            self.has_slots = true;
            self.values.push((Location::Slot(base, offset), value));
        }
    }
}
