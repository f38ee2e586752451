//! The times before 1970 that the embedded rules lack.
//!
//! Those rules merge zones whose clocks have agreed since, so that Oslo has the past of Berlin. PHP keeps them apart.

use super::Observance;

/// Each observance with the time at which it starts. The first starts at the beginning of time.
#[derive(Debug)]
pub struct History(Vec<(i64, Observance)>);

fn change(text: &str) -> Option<(i64, Observance)> {
    let (start, observance) = match text.split_once('=') {
        Some((start, observance)) => (start.parse().ok()?, observance),
        None => (i64::MIN, text),
    };
    let mut fields = observance.split(',');
    let (abbreviation, offset) = (fields.next()?.into(), fields.next()?.parse().ok()?);
    Some((start, Observance { offset, is_summer: fields.next().is_some(), abbreviation }))
}

impl History {
    /// `None` if the embedded rules tell the region's own.
    pub fn of(region: &str) -> Option<History> {
        let mut rows = include_str!("histories.tsv").lines().filter_map(|row| row.split_once('\t'));
        let (_, changes) = rows.find(|(name, _)| name.eq_ignore_ascii_case(region))?;
        changes.split(' ').map(change).collect::<Option<_>>().map(History)
    }

    /// `None` from 1970 on.
    pub fn at(&self, seconds: i64) -> Option<&Observance> {
        if seconds >= 0 {
            return None;
        }
        Some(&self.0[self.0.partition_point(|&(start, _)| start <= seconds) - 1].1)
    }

    pub fn changes(&self) -> impl Iterator<Item = i64> {
        self.0[1..].iter().map(|&(start, _)| start)
    }
}
