//! The keys that a decoder has read lately. Records repeat their keys, which then share one string and its hash.

use sengi_core::{Str, bytes};

/// Enough for the fields of a few kinds of record, and still quick to set up for a text that has none.
const REMEMBERED: usize = 64;

pub struct RecentKeys([Option<Str>; REMEMBERED]);

impl RecentKeys {
    #[inline(always)]
    pub fn share(&mut self, name: &[u8]) -> Str {
        let byte = |position: usize| name.get(position).map_or(0, |&byte| usize::from(byte));
        let hash = name.len() * 5 + byte(0) * 11 + byte(name.len() / 2) * 3 + byte(name.len().wrapping_sub(1));
        match &mut self.0[hash % REMEMBERED] {
            Some(key) if bytes::same(key, name) => key.clone(),
            slot => slot.insert(Str::new(name)).clone(),
        }
    }
}

impl Default for RecentKeys {
    #[inline]
    fn default() -> RecentKeys {
        RecentKeys([const { None }; REMEMBERED])
    }
}
