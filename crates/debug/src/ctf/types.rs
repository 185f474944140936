//! What follows from a type's definition: its size, alignment and name in C.

use super::{CHILD_BIT, Dictionary, Shape, Type, TypeId};
use base::Text;
use std::cell::Cell;

/// The most types that one question may visit, which ends loops and exponential growth alike.
const STEP_LIMIT: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// `CTF_INT_*` or `CTF_FP_*`
    pub format: u8,
    pub offset: u16,
    pub bits: u16,
}

/// The types that a dictionary can refer to: its own and its parent's.
#[derive(Clone, Copy)]
pub struct Types<'d, 'a> {
    pub own: &'d Dictionary<'a>,
    pub parent: Option<&'d Dictionary<'a>>,
    pub pointer_size: u64,
}

/// The parts of a declarator by precedence: base type, pointers, arrays and functions.
#[derive(Default)]
struct Declarator<'d, 'a> {
    parts: [Vec<&'d Type<'a>>; 4],
    /// When each precedence was first met, from 1.
    order: [usize; 4],
    qualified: usize,
}

impl<'d, 'a> Types<'d, 'a> {
    pub fn is_child(&self) -> bool {
        !self.own.parent_name.is_empty()
    }

    /// The IDs of the dictionary's own types.
    pub fn ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        let bit = if self.is_child() { CHILD_BIT } else { 0 };
        (1..=self.own.types.len() as u32).map(move |index| index | bit)
    }

    pub fn get(&self, id: TypeId) -> Option<&'d Type<'a>> {
        let holder = if self.is_child() == (id & CHILD_BIT != 0) {
            self.own
        } else {
            self.parent.filter(|_| id & CHILD_BIT == 0)?
        };
        holder.types.get((id & !CHILD_BIT).checked_sub(1)? as usize)
    }

    fn step(&self, id: TypeId, steps: &Cell<u32>) -> Option<&'d Type<'a>> {
        steps.set(steps.get() + 1);
        self.get(id).filter(|_| steps.get() < STEP_LIMIT)
    }

    /// The shape behind typedefs and qualifiers.
    pub fn resolve(&self, id: TypeId) -> Option<&'d Shape<'a>> {
        self.resolve_within(id, &Cell::new(0))
    }

    fn resolve_within(&self, mut id: TypeId, steps: &Cell<u32>) -> Option<&'d Shape<'a>> {
        loop {
            match &self.step(id, steps)?.shape {
                Shape::Typedef(of) | Shape::Volatile(of) | Shape::Const(of) | Shape::Restrict(of) => id = *of,
                Shape::Unknown => return None,
                shape => return Some(shape),
            }
        }
    }

    pub fn encoding(&self, id: TypeId) -> Option<Encoding> {
        match self.get(id)?.shape {
            Shape::Integer { encoding, .. } | Shape::Float { encoding, .. } => Some(encoding),
            Shape::Slice { of, offset, bits, .. } => match self.resolve(of)? {
                Shape::Integer { encoding, .. } | Shape::Float { encoding, .. } => {
                    Some(Encoding { offset, bits, ..*encoding })
                }
                Shape::Enum { .. } => Some(Encoding { format: 1, offset, bits }),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn size(&self, mut id: TypeId) -> Option<u64> {
        let (steps, mut elements) = (Cell::new(0), 1u64);
        loop {
            let size = match *self.resolve_within(id, &steps)? {
                Shape::Array { element, count, .. } => {
                    (id, elements) = (element, elements.checked_mul(count.into())?);
                    continue;
                }
                Shape::Pointer(_) => self.pointer_size,
                Shape::Function { .. } => 0,
                Shape::Integer { size, .. } | Shape::Float { size, .. } | Shape::Slice { size, .. } => size,
                Shape::Struct { size, .. } | Shape::Union { size, .. } | Shape::Enum { size, .. } => size,
                _ => return None,
            };
            return size.checked_mul(elements);
        }
    }

    /// As libctf defines it: a structure has that of its first member.
    pub fn alignment(&self, id: TypeId) -> Option<u64> {
        self.alignment_within(id, &Cell::new(0))
    }

    fn alignment_within(&self, id: TypeId, steps: &Cell<u32>) -> Option<u64> {
        let greatest = |members: &[super::Member<'_>]| {
            members.iter().try_fold(0, |all, it| Some(self.alignment_within(it.of, steps)?.max(all)))
        };
        match self.resolve_within(id, steps)? {
            Shape::Pointer(_) | Shape::Function { .. } => Some(self.pointer_size),
            Shape::Array { element, .. } => self.alignment_within(*element, steps),
            Shape::Struct { members, .. } => greatest(&members[..members.len().min(1)]),
            Shape::Union { members, .. } => greatest(members),
            _ => self.size(id),
        }
    }

    /// Appends the type as C would write it in a cast. `None` if part of it is missing.
    pub fn append_name(&self, id: TypeId, text: &mut Text) -> Option<()> {
        self.name_within(id, text, &Cell::new(0))
    }

    fn declarator(&self, mut id: TypeId, steps: &Cell<u32>) -> Option<Declarator<'d, 'a>> {
        let mut chain = Vec::new();
        loop {
            let found = self.step(id, steps)?;
            let (next, is_shown) = match found.shape {
                Shape::Typedef(of) => (found.name.is_empty().then_some(of), !found.name.is_empty()),
                Shape::Function { result, .. } => (Some(result), true),
                ref shape => (shape.target(), !matches!(shape, Shape::Slice { .. })),
            };
            chain.extend(is_shown.then_some(found));
            let Some(next) = next else { break };
            id = next;
        }
        let mut declarator = Declarator::default();
        for part in chain.into_iter().rev() {
            let (precedence, is_qualifier) = match part.shape {
                Shape::Pointer(_) => (1, false),
                Shape::Array { .. } => (2, false),
                Shape::Function { .. } => (3, false),
                Shape::Volatile(_) | Shape::Const(_) | Shape::Restrict(_) => (declarator.qualified, true),
                _ => (0, false),
            };
            if declarator.parts[precedence].is_empty() {
                declarator.order[precedence] =
                    1 + declarator.parts.iter().filter(|parts| !parts.is_empty()).count();
            }
            declarator.qualified |= usize::from(precedence == 1);
            let parts = &mut declarator.parts[precedence];
            parts.insert(if is_qualifier && precedence == 0 { 0 } else { parts.len() }, part);
        }
        Some(declarator)
    }

    fn name_within(&self, id: TypeId, text: &mut Text, steps: &Cell<u32>) -> Option<()> {
        let Declarator { parts, order, .. } = self.declarator(id, steps)?;
        // What was met later than its precedence would have it needs parentheses.
        let mut late = (1..=2).filter(|&precedence| order[precedence] > precedence + 1);
        let (mut opening, mut needs_space) = (late.next(), false);
        let closing = late.next().or(opening);
        for (precedence, parts) in parts.iter().enumerate() {
            for part in parts {
                text.str(if needs_space { " " } else { "" })
                    .str(opening.take_if(|it| *it == precedence).map_or("", |_| "("));
                self.append_part(part, text, steps)?;
                needs_space = !matches!(part.shape, Shape::Pointer(_) | Shape::Array { .. });
            }
            text.str(if closing == Some(precedence) { ")" } else { "" });
        }
        Some(())
    }

    fn append_part(&self, part: &Type<'_>, text: &mut Text, steps: &Cell<u32>) -> Option<()> {
        match &part.shape {
            Shape::Pointer(_) => text.byte(b'*'),
            Shape::Array { count, .. } => text.byte(b'[').dec(*count).byte(b']'),
            Shape::Function { parameters, .. } => {
                text.str("(*) (");
                for (index, &parameter) in parameters.iter().enumerate() {
                    text.str(if index > 0 { ", " } else { "" });
                    if parameter == 0 && index + 1 == parameters.len() {
                        _ = text.str("...")
                    } else {
                        self.name_within(parameter, text, steps)?
                    }
                }
                text.byte(b')')
            }
            Shape::Union { .. } | Shape::Forward(7) => text.str("union ").str(part.name),
            Shape::Enum { .. } | Shape::Forward(8) => text.str("enum ").str(part.name),
            Shape::Struct { .. } | Shape::Forward(_) => text.str("struct ").str(part.name),
            Shape::Volatile(_) => text.str("volatile"),
            Shape::Const(_) => text.str("const"),
            Shape::Restrict(_) => text.str("restrict"),
            Shape::Unknown => text
                .str("(nonrepresentable type")
                .str(if part.name.is_empty() { "" } else { " " })
                .str(part.name)
                .byte(b')'),
            _ => text.str(part.name),
        };
        Some(())
    }
}
