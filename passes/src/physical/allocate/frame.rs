//! Packs the bundles that have no register into frame slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use sengi_dialects::location::Location;

use super::bundles::Bundles;
use super::lifetimes::Range;
use crate::target::Backend;

/// So many slots are shared exactly, which is about as many as a one-byte displacement reaches.
const NEAR_SLOTS: usize = 16;

/// The positions at which a register or a slot is taken, a bit for each.
#[derive(Clone, Default)]
pub struct Occupancy(Vec<u64>);

impl Occupancy {
    pub fn is_unused(&self) -> bool {
        self.0.is_empty()
    }

    pub fn admits(&self, ranges: &[Range]) -> bool {
        let is_free = |(word, mask)| self.0.get(word).is_none_or(|taken: &u64| taken & mask == 0);
        ranges.iter().all(|&range| masks(range).all(is_free))
    }

    pub fn take(&mut self, ranges: &[Range]) {
        let words = ranges.last().map_or(0, |range| range.1.div_ceil(64));
        self.0.resize(self.0.len().max(words as usize), 0);
        for &range in ranges {
            for (word, mask) in masks(range) {
                self.0[word] |= mask;
            }
        }
    }
}

/// The words that a range touches, each with the bits that it covers there.
fn masks((start, end): Range) -> impl Iterator<Item = (usize, u64)> {
    (start / 64..end.div_ceil(64)).map(move |word| {
        let (low, high) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
        (word as usize, u64::MAX >> (64 - (high - low)) << low)
    })
}

/// Settles every bundle that has no home yet in the slots from `first` on, and gives the end of those.
pub fn fill_slots<T: Backend>(bundles: &mut Bundles<T>, first: u32) -> u32 {
    let (mut near, mut far) = (vec![Occupancy::default(); NEAR_SLOTS], Vec::new());
    bundles.coalesce(|_, _| true);
    for bundle in bundles.hottest_first() {
        let life = &bundles.lives[bundle];
        match near.iter().position(|slot| slot.admits(&life.ranges)) {
            Some(slot) => {
                near[slot].take(&life.ranges);
                bundles.settle(bundle, Location::Slot(first + slot as u32));
            }
            None => far.push((life.extent(), bundle)),
        }
    }

    // A far slot is free again once its bundle's last range has ended.
    far.sort_unstable();
    let first = first + near.iter().filter(|slot| !slot.is_unused()).count() as u32;
    let mut in_use = BinaryHeap::new();
    for ((start, end), bundle) in far {
        let free = in_use.peek().copied().filter(|&(Reverse(until), _)| until <= start).and_then(|_| in_use.pop());
        let slot = free.map_or(first + in_use.len() as u32, |(_, slot)| slot);
        in_use.push((Reverse(end), slot));
        bundles.settle(bundle, Location::Slot(slot));
    }
    first + in_use.len() as u32
}
