//! Counts the encoded bytes of a file that has keys for its records.

use crate::{Both, Class, Ledger, both, equal::count_unequal};
use foldhash::HashMap;
use formats::{Container, Key, Record};
use std::ops::Range;

/// A record is no news if the other side has one that says the same. Other bytes are compared by position.
pub(super) fn count(containers: Both<&dyn Container>, ranges: Both<Range<usize>>) -> Ledger {
    let [mut ledger, second] =
        both(|side| count_side(containers[side], containers[1 - side], ranges[side].clone()));
    ledger += second;
    ledger
}

/// For each record, one of the others with its key. A table of all keys would fit in no cache, but records mostly keep
/// their order: a sample of the keys finds each run, and only those that are left are looked for.
fn partners<'a>(records: &[Record], others: &'a [Record]) -> Vec<Option<&'a Record>> {
    const STRIDE: usize = 16;
    let sample: HashMap<Key, usize> = others.iter().map(|other| other.key).zip(0..).step_by(STRIDE).collect();
    let (mut partners, mut next) = (vec![None; records.len()], 0);
    for (position, record) in records.iter().enumerate() {
        if others.get(next).is_none_or(|other| other.key != record.key) {
            let Some(&found) = sample.get(&record.key) else { continue };
            next = found;
            // The run may have begun before its first sample.
            for (earlier, other) in (0..position).rev().zip(others[..found].iter().rev()) {
                if partners[earlier].is_some() || records[earlier].key != other.key {
                    break;
                }
                partners[earlier] = Some(other);
            }
        }
        (partners[position], next) = (others.get(next), next + 1);
    }
    let left = records.iter().zip(&partners).filter(|(_, partner)| partner.is_none());
    let mut found: HashMap<Key, Option<&Record>> = left.map(|(record, _)| (record.key, None)).collect();
    for other in others {
        found.get_mut(&other.key).into_iter().for_each(|partner| *partner = Some(other));
    }
    records.iter().zip(partners).map(|(record, partner)| partner.or_else(|| found[&record.key])).collect()
}

fn count_side(own: &dyn Container, other: &dyn Container, range: Range<usize>) -> Ledger {
    let (data, other_data) = (&**own.bytes(), &**other.bytes());
    let partners = partners(own.records(), other.records());
    let (mut ledger, mut done) = (Ledger::default(), range.start);
    let by_position = |gap: Range<usize>, ledger: &mut Ledger| {
        let facing = &other_data[gap.start.min(other_data.len())..gap.end.min(other_data.len())];
        let equal = facing.len() - count_unequal([&data[gap.clone()], facing]);
        ledger.add(Class::Same, equal);
        ledger.add(Class::Changed, gap.len() - equal);
    };
    for (record, partner) in own.records().iter().zip(partners) {
        let place = record.range();
        let Some(partner) = partner.filter(|_| done <= place.start && place.end <= range.end) else {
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

#[test]
fn every_record_whose_key_the_other_side_has_gets_a_partner() {
    let mut random = base::Seeded::new(1);
    for _ in 0..200 {
        let mut keys: Vec<_> = (0..200).map(|_| Key::of(random.below(300))).collect();
        let records = |keys: &[Key]| keys.iter().map(|&key| Record { range: 0..0, key }).collect::<Vec<_>>();
        let own = records(&keys);
        keys.rotate_left(random.below(200));
        keys.retain(|_| random.below(20) > 0);
        for (record, partner) in own.iter().zip(partners(&own, &records(&keys))) {
            assert_eq!(partner.map(|partner| partner.key), keys.contains(&record.key).then_some(record.key));
        }
    }
}
