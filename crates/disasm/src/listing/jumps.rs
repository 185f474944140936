//! `--visualize-jumps`: lines in the margin from the jumps inside a block to their targets.

use super::{Block, Listing, Region, colours::RESET};
use crate::Colours;
use base::Text;
use isa::Use;
use std::collections::BTreeMap;

/// Each level takes three columns. Jumps that would need a deeper one are not drawn.
const DEEPEST: usize = 256;

/// All the jumps to one target.
struct Bundle {
    sources: Vec<u64>,
    target: u64,
    first: u64,
    last: u64,
}

pub struct Jumps {
    /// The bundles of each level, nearest to the code first, by their first address. They do not overlap.
    levels: Vec<BTreeMap<u64, Bundle>>,
    colours: Colours,
}

impl Jumps {
    pub(super) fn find(listing: &Listing<'_>, region: &Region<'_>, block: &Block, colours: Colours) -> Self {
        let mut cursor = listing.code.cursor(region.index, region.data);
        let (mut sources, mut offset) = (BTreeMap::<u64, Vec<u64>>::new(), block.range.start);
        let inside = region.address(block.range.start)..region.address(block.range.end);
        while offset < block.range.end
            && cursor.decode(offset..region.data.len(), region.address(offset)).is_some()
        {
            let jump = cursor
                .instruction
                .reference
                .filter(|to| matches!(to.usage, Use::Jump | Use::Call) && inside.contains(&to.address));
            jump.inspect(|jump| sources.entry(jump.address).or_default().push(region.address(offset)));
            offset += cursor.instruction.length;
        }
        let bundle = |(target, sources): (u64, Vec<u64>)| Bundle {
            first: target.min(sources[0]),
            last: target.max(sources[sources.len() - 1]),
            sources,
            target,
        };
        let mut bundles: Vec<Bundle> = sources.into_iter().map(bundle).collect();
        bundles.sort_by_key(|bundle| (bundle.last - bundle.first, bundle.sources[bundle.sources.len() - 1]));
        let mut levels: Vec<BTreeMap<u64, Bundle>> = Vec::new();
        for bundle in bundles {
            let has_room = |level: &BTreeMap<u64, Bundle>| {
                level.range(..=bundle.last).next_back().is_none_or(|(_, other)| other.last < bundle.first)
            };
            let level = levels.iter().position(has_room).unwrap_or(levels.len());
            if level < DEEPEST {
                levels.resize_with(levels.len().max(level + 1), BTreeMap::new);
                levels[level].insert(bundle.first, bundle);
            }
        }
        Self { levels, colours }
    }

    pub fn draw(&self, address: u64, text: &mut Text) {
        if self.levels.is_empty() {
            return;
        }
        let mut cells = vec![(b' ', 0); 3 * self.levels.len()];
        let width = cells.len();
        for (level, bundles) in self.levels.iter().enumerate() {
            let Some((_, bundle)) =
                bundles.range(..=address).next_back().filter(|(_, bundle)| address <= bundle.last)
            else {
                continue;
            };
            let (column, colour) = (width - 3 * (level + 1), (bundle.last - bundle.first) as u8 | 1);
            let (is_source, is_target) =
                (bundle.sources.binary_search(&address).is_ok(), bundle.target == address);
            let corner = match address {
                _ if !is_source && !is_target => b'|',
                _ if address == bundle.first && (is_target || address < bundle.target) => b',',
                _ if address == bundle.last => b'\'',
                _ => b'+',
            };
            for (at, cell) in cells.iter_mut().enumerate().skip(column + 1).filter(|_| corner != b'|') {
                let is_tip = at == width - 1;
                match cell.0 {
                    b' ' => *cell = (if is_tip && is_target { b'>' } else { b'-' }, colour),
                    b'>' if is_source => *cell = (b'X', colour),
                    b'-' if is_tip && is_target => *cell = (b'X', colour),
                    _ => {}
                }
            }
            if cells[column].0 == b' ' {
                cells[column] = (corner, colour);
            }
        }
        for run in cells.chunk_by(|a, b| a.1 == b.1) {
            let is_painted = run[0].1 != 0 && self.colours != Colours::None;
            match self.colours {
                Colours::Basic if is_painted => write!(text, "\x1b[{}m", 31 + run[0].1 / 2 % 6),
                Colours::Extended if is_painted => write!(text, "\x1b[38;5;{}m", 124 + run[0].1 % 108),
                _ => {}
            }
            text.as_mut_vec().extend(run.iter().map(|cell| cell.0));
            text.str(if is_painted { RESET } else { "" });
        }
        text.byte(b' ');
    }
}
