//! Counts the encoded bytes of a file that has keys for its records.

use crate::{Both, Class, Ledger, both, equal::count_unequal};
use foldhash::HashMap;
use formats::{Container, Key};
use std::ops::Range;

/// A record is no news if the other side has one that says the same. Other bytes are compared by position.
pub(super) fn count(containers: Both<&dyn Container>, ranges: Both<Range<usize>>) -> Ledger {
    let [mut ledger, second] =
        both(|side| count_side(containers[side], containers[1 - side], ranges[side].clone()));
    ledger += second;
    ledger
}

fn count_side(own: &dyn Container, other: &dyn Container, range: Range<usize>) -> Ledger {
    let (data, other_data) = (&**own.bytes(), &**other.bytes());
    let others = other.records();
    let numbers: HashMap<Key, u32> = others.iter().map(|record| record.key).zip(0..).collect();
    // Records mostly keep their order, which spares a look in a table that no cache holds.
    let mut next = 0;
    let mut find = |key: Key| {
        let is_next = others.get(next).is_some_and(|record| record.key == key);
        next = 1 + if is_next { next } else { *numbers.get(&key)? as usize };
        others.get(next - 1)
    };
    let (mut ledger, mut done) = (Ledger::default(), range.start);
    let by_position = |gap: Range<usize>, ledger: &mut Ledger| {
        let facing = &other_data[gap.start.min(other_data.len())..gap.end.min(other_data.len())];
        let equal = facing.len() - count_unequal([&data[gap.clone()], facing]);
        ledger.add(Class::Same, equal);
        ledger.add(Class::Changed, gap.len() - equal);
    };
    for record in own.records() {
        let place = record.range();
        let Some(partner) = find(record.key).filter(|_| done <= place.start && place.end <= range.end) else {
            continue;
        };
        if done < place.start {
            by_position(done..place.start, &mut ledger);
        }
        let bytes = data.get(place.clone());
        let class = if bytes == other_data.get(place.clone()) {
            Class::Same
        } else if bytes == other_data.get(partner.range()) {
            Class::Moved
        } else {
            Class::Derived
        };
        ledger.add(class, place.len());
        done = place.end;
    }
    by_position(done..range.end, &mut ledger);
    ledger
}
