//! Bundles the values that meet in a block parameter, so that they share a home and their edge needs no move.

use std::cmp::Reverse;

use sengi_dialects::function::{Entity, Table, Values};
use sengi_dialects::x86::Location;
use sengi_dialects::{Function, Selected, Value};

use super::lifetimes::{Life, Lifetimes, Range, arrivals};

/// Bundles stop growing at so many ranges, which bounds the cost of merging them.
const MOST_RANGES: usize = 512;
const MOST_PARTNERS: usize = 8;
/// A life of at most so many positions goes before longer ones that are as hot: it is in nobody's way for long.
const SHORT: u32 = 24;

/// A bundle goes by the name of one of its values, its leader.
pub struct Bundles {
    /// A leader's is that of its whole bundle.
    pub lives: Table<Value, Life>,
    /// In the order in which they may choose.
    pub hottest_first: Vec<Value>,
    leaders: Table<Value, Value>,
    homes: Table<Value, Option<Location>>,
}

impl Bundles {
    /// Hot values are not bundled with others, whose calls and long lives would cost them their registers.
    pub fn of(func: &Function<Selected>, Lifetimes { mut lives, mut edges, .. }: Lifetimes) -> Bundles {
        let mut parents = func.per_value(None);
        let leader = |parents: &Table<Value, Option<Value>>, value| {
            std::iter::successors(Some(value), |&it| parents[it]).last().unwrap_or(value)
        };
        edges.sort_by_key(|edge| Reverse(edge.2));
        for (argument, parameter, _) in edges {
            let mut pair = [leader(&parents, argument), leader(&parents, parameter)];
            pair.sort_by_key(|&value| lives[value].ranges.len());
            let [small, large] = pair;
            if small != large && can_merge(&lives[small], &lives[large]) {
                let merged = std::mem::take(&mut lives[small]);
                merge(merged, &mut lives[large]);
                parents[small] = Some(large);
            }
        }

        let (mut leaders, mut homes) = (func.per_value(Value::new(0)), func.per_value(None));
        func.values.iter().for_each(|(value, _)| leaders[value] = leader(&parents, value));
        arrivals(func).for_each(|(parameter, location)| homes[parameter] = Some(location));
        let mut hottest_first: Vec<_> =
            func.values.iter().map(|(value, _)| value).filter(|&value| !lives[value].ranges.is_empty()).collect();
        hottest_first.sort_by_cached_key(|&bundle| {
            let (life, (start, end)) = (&lives[bundle], lives[bundle].extent());
            (Reverse(life.peak), end - start > SHORT, Reverse(life.weight))
        });
        Bundles { lives, hottest_first, leaders, homes }
    }

    pub fn home(&self, value: Value) -> Option<Location> {
        self.homes[self.leaders[value]]
    }

    pub fn settle(&mut self, bundle: Value, home: Location) {
        self.homes[bundle] = Some(home);
    }

    pub fn into_homes(self, func: &Function<Selected>) -> Values<Location> {
        let mut homes = Values::with_capacity(func.values.len());
        func.values.iter().for_each(|(value, _)| _ = homes.alloc(self.home(value).expect("every bundle is settled")));
        homes
    }
}

fn can_merge(small: &Life, large: &Life) -> bool {
    let overlaps = |&(start, end): &Range| {
        large.ranges.get(large.ranges.partition_point(|other| other.1 <= start)).is_some_and(|other| other.0 < end)
    };
    let is_arrival = small.ranges.is_empty();
    !is_arrival
        && small.is_hot == large.is_hot
        && large.ranges.len() <= MOST_RANGES
        && !small.ranges.iter().any(overlaps)
}

fn merge(small: Life, large: &mut Life) {
    for range in small.ranges {
        large.ranges.insert(large.ranges.partition_point(|&other| other < range), range);
    }
    large.partners.extend(small.partners.into_iter().take(MOST_PARTNERS.saturating_sub(large.partners.len())));
    large.hint = if small.peak > large.peak { small.hint.or(large.hint) } else { large.hint.or(small.hint) };
    (large.weight, large.peak) = (large.weight + small.weight, large.peak.max(small.peak));
}
