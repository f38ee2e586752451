//! Presents the groups of a match as PHP values.

use std::ops::Range;

use sengi_core::{Array, Str, Value, constants};

use crate::search::Search;

constants! {
    const PREG_OFFSET_CAPTURE: i64 = 256;
    const PREG_UNMATCHED_AS_NULL: i64 = 512;
}

#[derive(Clone, Copy)]
pub struct Presentation {
    pub with_offsets: bool,
    pub unmatched_as_null: bool,
}

impl Presentation {
    pub fn of(flags: i64) -> Presentation {
        Presentation {
            with_offsets: flags & PREG_OFFSET_CAPTURE != 0,
            unmatched_as_null: flags & PREG_UNMATCHED_AS_NULL != 0,
        }
    }

    #[inline(always)]
    pub fn part(self, text: &Str, span: Option<Range<usize>>) -> Value {
        let (value, offset) = match span {
            Some(span) => (text.slice(span.clone()).into(), span.start as i64),
            None if self.unmatched_as_null => (Value::NULL, -1),
            None => (Str::default().into(), -1),
        };
        if self.with_offsets { Array::of([value, offset.into()]).into() } else { value }
    }

    /// Every group of the current match, by name and by number.
    pub fn groups(self, search: &Search) -> Array {
        let count = if self.unmatched_as_null { search.pattern.regex.group_count() } else { search.used_groups() };
        let mut groups = match search.pattern.keys(count) {
            Some((keys, groups)) => {
                // A name shares the value of the number after it.
                let mut named = None;
                keys.refilled(|position| {
                    let part = named.take().unwrap_or_else(|| self.part(search.text, search.group(groups[position])));
                    named = (groups.get(position + 1) == Some(&groups[position])).then(|| part.clone());
                    part
                })
            }
            None if search.pattern.names.is_empty() => {
                Array::list((0..count).map(|index| self.part(search.text, search.group(index))))
            }
            None => self.groups_one_by_one(search, count),
        };
        if let Some(mark) = search.mark() {
            groups.insert("MARK", mark);
        }
        groups
    }

    /// For a pattern in which groups share a name.
    fn groups_one_by_one(self, search: &Search, count: usize) -> Array {
        let names = &search.pattern.names;
        let mut groups = Array::with_hash_capacity(2 * count);
        for index in 0..count {
            let part = self.part(search.text, search.group(index));
            // Of the groups that share a name, one that took part wins.
            if let Some(Some(name)) = names.get(index)
                && (search.group(index).is_some() || !groups.contains(name))
            {
                groups.insert(name, &part);
            }
            groups.push(part);
        }
        groups
    }
}
