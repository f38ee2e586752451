//! Sorted lines of a key, a tab and a value, which are searched where they lie.

use std::cmp::Ordering;

pub struct Table(pub &'static str);

impl Table {
    /// The key is in two parts, which a space separates.
    pub fn get(&self, section: &str, key: &str) -> Option<&'static str> {
        let wanted = section.bytes().chain([b' ']).chain(key.bytes());
        let mut rest = self.0;
        while !rest.is_empty() {
            let start = memchr::memrchr(b'\n', &rest.as_bytes()[..rest.len() / 2]).map_or(0, |end| end + 1);
            let (line, after) = rest[start..].split_once('\n')?;
            let (key, value) = line.split_once('\t')?;
            rest = match key.bytes().cmp(wanted.clone()) {
                Ordering::Equal => return Some(value),
                Ordering::Less => after,
                Ordering::Greater => &rest[..start],
            };
        }
        None
    }
}
