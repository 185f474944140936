//! One decoded instruction.

use base::Text;

/// Reused from one instruction to the next, so that decoding allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Instruction {
    pub length: usize,
    /// The size of the groups in which a listing shows the bytes.
    pub unit: usize,
    /// Everything but the address of [`Self::reference`], which the caller spells.
    pub text: Text,
    pub reference: Option<Reference>,
}

/// An address that an instruction computes from its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    pub address: u64,
    pub usage: Use,
    /// Where in the text it belongs.
    pub position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Jump,
    Call,
    Data,
    /// Only the upper bits of an address; another instruction adds the rest.
    Page,
}

impl Instruction {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.reference = None;
    }

    #[inline]
    pub(crate) fn refer(&mut self, address: u64, usage: Use) {
        self.reference = Some(Reference { address, usage, position: self.text.len() });
    }

    /// Appends the whole text, with `spell` for the address.
    #[inline]
    pub fn write(&self, out: &mut Text, spell: impl FnOnce(Reference, &mut Text)) {
        let Some(reference) = self.reference else {
            out.str(&self.text);
            return;
        };
        let (before, after) = self.text.as_bytes().split_at(reference.position);
        spell(reference, out.str(before));
        out.str(after);
    }
}
