//! The entries of a unit.

use super::{Abbreviation, Abbreviations, Attribute, DW_TAG_compile_unit, Format, Specification};
use base::Reader;

#[derive(Clone, Copy, Debug)]
pub struct Entry<'u> {
    pub offset: usize,
    pub depth: i64,
    pub code: u64,
    /// `None` for the entry that ends a list of children.
    pub abbreviation: Option<&'u Abbreviation>,
    pub specifications: &'u [Specification],
}

impl Entry<'_> {
    /// 0 for the entry that ends a list of children.
    #[inline]
    pub fn tag(&self) -> u64 {
        self.abbreviation.map_or(0, |it| it.tag)
    }
}

/// A cursor. After each entry, its attributes must be read or skipped.
#[derive(Clone, Debug)]
pub struct Entries<'u, 'a> {
    pub reader: Reader<'a>,
    pub depth: i64,
    /// During [`Self::visit`], the least depth since the last wanted entry.
    pub shallowest: i64,
    pub(super) format: Format,
    pub(super) abbreviations: &'u Abbreviations,
}

impl<'u, 'a> Entries<'u, 'a> {
    /// The error holds an entry whose code has no abbreviation.
    #[inline]
    pub fn next_entry(&mut self) -> Option<Result<Entry<'u>, Entry<'u>>> {
        let (offset, code, depth) = (self.reader.position(), self.reader.uleb()?, self.depth);
        let abbreviation = self.abbreviations.get(code);
        self.depth += abbreviation.map_or(-1, |it| it.has_children.into());
        let specifications = abbreviation.map_or(&[][..], |it| self.abbreviations.specifications(it));
        let entry = Entry { offset, depth, code, abbreviation, specifications };
        Some(if abbreviation.is_some() || code == 0 { Ok(entry) } else { Err(entry) })
    }

    /// A value that cannot be read ends the unit.
    #[inline(always)]
    pub fn attribute(&mut self, specification: Specification) -> Option<Attribute<'a>> {
        let attribute = Attribute::read(&mut self.reader, specification, self.format);
        if attribute.is_none() {
            self.reader.bytes(self.reader.rest().len() as u64);
        }
        attribute
    }

    #[inline]
    pub fn attributes<'s>(
        &'s mut self,
        entry: &Entry<'u>,
    ) -> impl Iterator<Item = Attribute<'a>> + use<'s, 'u, 'a> {
        entry.specifications.iter().map_while(|&specification| self.attribute(specification))
    }

    /// Calls `visit` for each entry whose shape `is_wanted`, which must read its attributes, and skips the others.
    #[inline]
    pub fn visit(
        mut self,
        is_wanted: impl Fn(&Abbreviation, &[Specification]) -> bool,
        mut visit: impl FnMut(&mut Self, &Entry<'u>),
    ) {
        let (mut plans, mut steps) =
            (vec![None; (self.abbreviations.all.len() + 1).min(self.reader.rest().len())], Vec::new());
        // Unoptimised code has most attributes of interest only in its unit's own entry.
        let is_wanted_inside = |it: &Abbreviation| {
            it.tag != DW_TAG_compile_unit && is_wanted(it, self.abbreviations.specifications(it))
        };
        let looks_inside = self.abbreviations.all.iter().any(is_wanted_inside);
        while looks_inside || self.depth == 0 {
            let mut reader = self.reader;
            let Some(code) = reader.uleb() else { return };
            match plans.get(code as usize) {
                _ if code == 0 => (self.reader, self.depth) = (reader, self.depth - 1),
                Some(&Some(Skip { has_children, first, count, rest })) => {
                    for &(fixed, specification) in &steps[first as usize..][..count as usize] {
                        if reader
                            .bytes(fixed)
                            .and_then(|_| Attribute::read(&mut reader, specification, self.format))
                            .is_none()
                        {
                            return;
                        }
                    }
                    let Some(_) = reader.bytes(rest) else { return };
                    self.shallowest = self.shallowest.min(self.depth);
                    (self.reader, self.depth) = (reader, self.depth + i64::from(has_children));
                }
                _ => {
                    let Some(Ok(entry @ Entry { abbreviation: Some(abbreviation), .. })) = self.next_entry()
                    else {
                        return;
                    };
                    self.shallowest = self.shallowest.min(entry.depth);
                    if is_wanted(abbreviation, entry.specifications) {
                        visit(&mut self, &entry);
                        self.shallowest = i64::MAX;
                        continue;
                    }
                    self.attributes(&entry).for_each(drop);
                    if let Some(plan) = plans.get_mut(code as usize) {
                        *plan = Some(Skip::new(&entry, self.format, &mut steps));
                    }
                }
            }
        }
    }
}

/// How to pass over an entry quickly: some steps, each of a fixed size and then one value, and a fixed `rest`.
#[derive(Clone, Copy)]
struct Skip {
    has_children: bool,
    first: u32,
    count: u32,
    rest: u64,
}

impl Skip {
    fn new(entry: &Entry<'_>, format: Format, steps: &mut Vec<(u64, Specification)>) -> Self {
        let (first, mut rest) = (steps.len(), 0);
        for &specification in entry.specifications {
            match format.fixed_size(specification.form) {
                Some(size) => rest += u64::from(size),
                None => steps.push((std::mem::take(&mut rest), specification)),
            }
        }
        let has_children = entry.abbreviation.is_some_and(|it| it.has_children);
        Self { has_children, first: first as u32, count: (steps.len() - first) as u32, rest }
    }
}
