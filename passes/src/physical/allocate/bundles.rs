//! Bundles the values that meet in a block parameter, so that they share a home and their edge needs no move.

use std::cmp::Reverse;

use sengi_dialects::function::{Entity, Table, Values};
use sengi_dialects::location::Location;
use sengi_dialects::{Function, Selected, Value};

use super::lifetimes::{Life, Lifetimes, Range, arrivals};
use crate::target::Backend;

/// Bundles stop growing at so many ranges, which bounds the cost of merging them.
const MOST_RANGES: usize = 512;
const MOST_PARTNERS: usize = 8;
/// A life of at most so many positions goes before longer ones that are as hot: it is in nobody's way for long.
const SHORT: u32 = 24;

/// A bundle goes by the name of one of its values, its leader.
pub struct Bundles<T: Backend> {
    /// A leader's is that of its whole bundle.
    pub lives: Table<Value, Life<T>>,
    /// The edges whose ends may still be merged, hottest first.
    apart: Vec<(Value, Value, u64)>,
    parents: Table<Value, Option<Value>>,
    homes: Table<Value, Option<Location<T>>>,
    count: usize,
}

impl<T: Backend> Bundles<T> {
    /// Every value starts in a bundle of its own.
    pub fn of(func: &Function<Selected<T>>, Lifetimes { lives, mut edges, .. }: Lifetimes<T>) -> Bundles<T> {
        let mut homes = func.per_value(None);
        for (parameter, location) in arrivals(func) {
            homes[parameter] = Some(location);
        }
        edges.sort_by_key(|edge| Reverse(edge.2));
        Bundles { lives, apart: edges, parents: func.per_value(None), homes, count: func.values.len() }
    }

    /// Merges the bundles at the ends of each edge, if neither has a home yet, they do not overlap and they `suit`.
    pub fn coalesce(&mut self, suit: impl Fn(&Life<T>, &Life<T>) -> bool) {
        let mut apart = std::mem::take(&mut self.apart);
        apart.retain(|&(argument, parameter, _)| {
            let mut pair = [self.leader(argument), self.leader(parameter)];
            pair.sort_by_key(|&value| self.lives[value].ranges.len());
            let [small, large] = pair;
            if small == large || self.homes[small].or(self.homes[large]).is_some() {
                return false;
            }
            if !suit(&self.lives[small], &self.lives[large]) {
                return true;
            }
            if can_merge(&self.lives[small], &self.lives[large]) {
                merge(std::mem::take(&mut self.lives[small]), &mut self.lives[large]);
                self.parents[small] = Some(large);
            }
            false
        });
        self.apart = apart;
    }

    /// Those without a home, in the order in which they may choose.
    pub fn hottest_first(&self) -> Vec<Value> {
        let homeless =
            (0..self.count).map(Value::new).filter(|&it| self.parents[it].is_none() && self.homes[it].is_none());
        let rank = |bundle: Value| {
            let (life, (start, end)) = (&self.lives[bundle], self.lives[bundle].extent());
            (Reverse(life.peak), end - start > SHORT, Reverse(life.weight), bundle)
        };
        let mut ranks: Vec<_> = homeless.map(rank).collect();
        ranks.sort_unstable();
        ranks.into_iter().map(|rank| rank.3).collect()
    }

    /// The smaller bundle joins the larger, so the way is short.
    fn leader(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |&it| self.parents[it]).last().unwrap_or(value)
    }

    pub fn home(&self, value: Value) -> Option<Location<T>> {
        self.homes[self.leader(value)]
    }

    pub fn settle(&mut self, bundle: Value, home: Location<T>) {
        self.homes[bundle] = Some(home);
    }

    pub fn into_homes(self, func: &Function<Selected<T>>) -> Values<Location<T>> {
        let mut homes = Values::with_capacity(func.values.len());
        for (value, _) in &func.values {
            homes.alloc(self.home(value).expect("every bundle is settled"));
        }
        homes
    }
}

fn can_merge<T: Backend>(small: &Life<T>, large: &Life<T>) -> bool {
    let overlaps = |&(start, end): &Range| {
        large.ranges.get(large.ranges.partition_point(|other| other.1 <= start)).is_some_and(|other| other.0 < end)
    };
    large.ranges.len() <= MOST_RANGES && !small.ranges.iter().any(overlaps)
}

fn merge<T: Backend>(small: Life<T>, large: &mut Life<T>) {
    for range in small.ranges {
        large.ranges.insert(large.ranges.partition_point(|&other| other < range), range);
    }
    large.partners.extend(small.partners.into_iter().take(MOST_PARTNERS.saturating_sub(large.partners.len())));
    large.hint = if small.peak > large.peak { small.hint.or(large.hint) } else { large.hint.or(small.hint) };
    (large.weight, large.peak) = (large.weight + small.weight, large.peak.max(small.peak));
}
