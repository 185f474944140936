//! Memory operands. Each family of loads and stores has its own rules for a zero offset and for `pc`.

use super::Context;
use crate::{Instruction, Use};
use base::Text;

const PC: u32 = 15;

/// A base register and an immediate offset.
#[derive(Clone, Copy)]
struct Indexed {
    base: u32,
    offset: u32,
    adds: bool,
    /// The offset applies before the access.
    is_pre: bool,
    writes_back: bool,
}

impl Indexed {
    fn signed(self) -> i64 {
        if self.adds { self.offset.into() } else { -i64::from(self.offset) }
    }

    fn is_plus_zero(self) -> bool {
        self.adds && self.offset == 0
    }
}

impl Context<'_> {
    fn indexed(&self, offset: u32) -> Indexed {
        Indexed {
            base: self.bits(19, 16),
            offset,
            adds: self.bit(23),
            is_pre: self.bit(24),
            writes_back: self.bit(21),
        }
    }

    /// `[base, ...]`, `[base, ...]!` or `[base], ...`
    fn bracketed(&self, at: Indexed, text: &mut Text, offset: impl FnOnce(&mut Text)) {
        self.register(at.base, text.byte(b'[')).block(*b"]", (!at.is_pre).into());
        offset(text);
        if at.is_pre {
            text.block(*b"]!", 1 + usize::from(at.writes_back));
        }
    }

    fn immediate_form(&self, at: Indexed, shows_offset: bool, text: &mut Text) {
        self.bracketed(at, text, |text| {
            if shows_offset {
                text.block(*b", #-", 4 - usize::from(at.adds)).dec(at.offset);
            }
        });
    }

    fn comment_with_address(&self, offset: i64, out: &mut Instruction) {
        out.text.str("\t@ ");
        out.refer(self.base_address().wrapping_add_signed(offset), Use::Data);
    }

    /// Arm's loads and stores of words and bytes. `pli` has no bit for pre-indexing.
    pub fn word_address(&mut self, is_pre: bool, out: &mut Instruction) {
        let mut at = self.indexed(self.bits(11, 0));
        at.is_pre |= is_pre;
        if self.bit(25) {
            return self.bracketed(at, &mut out.text, |text| {
                self.shifted_register(true, text.str(if at.adds { ", " } else { ", -" }))
            });
        }
        self.immediate_form(at, !at.is_pre || at.writes_back || !at.is_plus_zero(), &mut out.text);
        if at.base == PC {
            self.comment_with_address(if at.is_pre { at.signed() } else { 0 }, out);
        } else {
            self.notes.value = at.signed();
        }
    }

    /// Arm's loads and stores of halves, signed bytes and pairs.
    pub fn extra_address(&mut self, is_unprivileged: bool, out: &mut Instruction) {
        let mut at = self.indexed(self.bits(11, 8) << 4 | self.bits(3, 0));
        let (is_immediate, index) = (self.bit(22), self.bits(3, 0));
        if is_immediate && at.base == PC {
            at.writes_back = false;
            self.immediate_form(at, !at.is_pre || !at.is_plus_zero(), &mut out.text);
            if at.is_pre {
                self.comment_with_address(at.signed(), out);
            }
            self.notes.is_unpredictable |= !at.is_pre && !is_unprivileged;
            return;
        }
        if is_immediate {
            self.immediate_form(at, !at.is_pre || at.writes_back || !at.is_plus_zero(), &mut out.text);
            self.notes.value = at.signed();
        } else {
            self.bracketed(at, &mut out.text, |text| {
                _ = self.register(index, text.str(if at.adds { ", " } else { ", -" }))
            });
        }
        let clashes = !is_immediate && index == self.bits(15, 12);
        let is_doubtful = if at.is_pre {
            at.writes_back && clashes
        } else {
            at.writes_back || clashes || !is_immediate && index == PC
        };
        self.notes.is_unpredictable |= is_doubtful && !is_unprivileged;
    }

    /// Thumb's 32-bit loads and stores of one register.
    pub fn wide_address(&mut self, out: &mut Instruction) {
        let mut at = Indexed { is_pre: true, writes_back: false, ..self.indexed(self.bits(11, 0)) };
        if at.base != PC && at.adds {
            self.notes.value = at.signed();
        } else if at.base != PC {
            match self.bits(11, 8) {
                0 => {
                    return self.bracketed(at, &mut out.text, |text| {
                        self.register(self.bits(3, 0), text.str(", "));
                        text.str(["", ", lsl #1", ", lsl #2", ", lsl #3"][self.bits(5, 4) as usize]);
                    });
                }
                9 | 11..=15 => {
                    let offset = self.bits(7, 0);
                    at = Indexed {
                        offset,
                        adds: self.bit(9) || offset == 0,
                        is_pre: self.bit(10),
                        writes_back: self.bit(8),
                        ..at
                    };
                }
                _ => return self.bracketed(at, &mut out.text, |text| _ = text.str(", <undefined>")),
            }
        }
        self.immediate_form(at, !at.is_pre || at.offset != 0, &mut out.text);
        if at.base == PC {
            self.comment_with_address(at.signed(), out);
        }
    }

    /// Thumb's `ldrd` and `strd`.
    pub fn pair_address(&mut self, out: &mut Instruction) {
        let mut at = self.indexed(self.bits(7, 0) * 4);
        at.writes_back &= !at.is_plus_zero();
        self.immediate_form(at, !at.is_pre || !at.is_plus_zero(), &mut out.text);
        self.notes.value = at.offset.into();
        if at.base == PC {
            self.comment_with_address(at.signed(), out);
        }
    }

    /// Coprocessor and floating-point transfers. `offset` is already scaled.
    pub fn transfer_address(&mut self, offset: u32, out: &mut Instruction) {
        let mut at = self.indexed(offset);
        if !at.is_pre && !at.writes_back {
            let option = self.bits(7, 0);
            self.immediate_form(at, false, &mut out.text);
            out.text.str(if at.adds || option != 0 { ", {" } else { ", {-" }).dec(option).byte(b'}');
            self.notes.value = option.into();
            return;
        }
        at.writes_back &= at.offset != 0;
        self.immediate_form(at, !at.is_plus_zero(), &mut out.text);
        if at.base == PC {
            self.comment_with_address(at.signed(), out);
        } else {
            self.notes.value = at.signed();
        }
    }
}
