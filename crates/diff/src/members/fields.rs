//! Lists the fields of a container and of its members, so that every byte is in one, and pairs them.

use super::Sides;
use crate::{Both, shown};
use foldhash::HashMap;
use formats::{Blob, Field, Fields, Member, Role, gaps};
use std::{collections::VecDeque, ops::Range};

/// Every byte of the member's extents, as fields.
pub(super) fn member_fields<'a>(sides: &'a Sides<'_>, side: usize, index: usize) -> Vec<Field<'a>> {
    let container = sides.container(side);
    let mut fields = Fields::new(container.bytes());
    container.member_fields(index, &mut fields);
    let covered: usize = fields.list.iter().map(|field| field.range.len()).sum();
    let extents = &sides.member(side, index).extents;
    if covered < extents[0].len() + extents[1].len() {
        for extent in extents {
            for gap in gaps(extent.clone(), fields.list.iter().map(|field| field.range.clone()).collect()) {
                fields.at(gap.start).bytes("other bytes", gap.len(), Role::Data);
            }
        }
    }
    fields.list
}

/// Every byte outside the members' extents, as fields.
pub(super) fn container_fields<'a>(sides: &'a Sides<'_>, side: usize) -> Vec<Field<'a>> {
    let container = sides.container(side);
    let data = container.bytes();
    let mut fields = Fields::new(data);
    container.fields(&mut fields);
    let extents = container.member_ranges();
    let gaps =
        gaps(0..data.len(), fields.list.iter().map(|field| field.range.clone()).chain(extents).collect());
    let members = if gaps.is_empty() { &[] } else { container.members() };
    let starts: HashMap<usize, &Member> =
        members.iter().map(|member| (member.extents[0].start, member)).collect();
    for gap in gaps {
        let name = match starts.get(&gap.end) {
            _ if gap.start == 0 => "leading bytes".into(),
            _ if gap.end == data.len() => "trailing bytes".into(),
            Some(next) => format!("bytes before {}", shown(&next.name)),
            None => "bytes after the members".into(),
        };
        let is_zero = data.is_zero(gap.clone());
        fields.at(gap.start).bytes(name, gap.len(), if is_zero { Role::Padding } else { Role::Data });
    }
    fields.list
}

pub(super) fn stored_ranges(fields: &[Field<'_>]) -> Vec<Range<usize>> {
    fields.iter().filter(|field| field.role == Role::Stored).map(|field| field.range.clone()).collect()
}

/// Whether equal stored bytes might still not be equal, checked content.
pub(super) fn need_content(blobs: Both<&Blob>, fields: &Both<Vec<Field<'_>>>) -> bool {
    let describing = |side: usize| {
        let fields =
            fields[side].iter().filter(|field| matches!(field.role, Role::OfContent | Role::Compression));
        fields.map(move |field| &blobs[side][field.range.clone()])
    };
    !describing(0).eq(describing(1))
}

/// Pairs fields by name, and those that share a name by order.
pub(super) fn paired<'f, 'a>(fields: &'f Both<Vec<Field<'a>>>) -> Vec<Both<Option<&'f Field<'a>>>> {
    let [first, second] = fields;
    if first.len() == second.len() && first.iter().zip(second).all(|(a, b)| a.name == b.name) {
        return first.iter().zip(second).map(|(a, b)| [Some(a), Some(b)]).collect();
    }
    let mut waiting: HashMap<&str, VecDeque<usize>> = HashMap::default();
    second
        .iter()
        .enumerate()
        .for_each(|(index, field)| waiting.entry(&field.name).or_default().push_back(index));
    let mut left: Vec<_> = second.iter().map(Some).collect();
    let mut partner = |field: &Field<'_>| left[waiting.get_mut(&*field.name)?.pop_front()?].take();
    let mut pairs: Vec<_> = first.iter().map(|field| [Some(field), partner(field)]).collect();
    pairs.extend(left.into_iter().flatten().map(|field| [None, Some(field)]));
    pairs
}
