//! The flat lists that `xml_parse_into_struct` makes.

use sengi_core::{Array, Str};

/// Deeper elements are left out.
pub const MAX_LEVEL: usize = 255;

struct Entry {
    tag: Str,
    kind: &'static str,
    level: usize,
    attributes: Array,
    value: Option<Str>,
}

#[derive(Default)]
pub struct Structure(Vec<Entry>);

impl Structure {
    fn add(&mut self, tag: Str, kind: &'static str, level: usize, attributes: Array, value: Option<Str>) {
        if (1..=MAX_LEVEL).contains(&level) {
            self.0.push(Entry { tag, kind, level, attributes, value });
        }
    }

    pub fn start(&mut self, tag: Str, level: usize, attributes: Array) {
        self.add(tag, "open", level, attributes, None);
    }

    pub fn end(&mut self, tag: Str, level: usize) {
        match self.0.last_mut() {
            Some(last) if last.kind == "open" && last.level == level => last.kind = "complete",
            _ => self.add(tag, "close", level, Array::new(), None),
        }
    }

    /// Text that is `skippable` only counts where it continues other text.
    pub fn text(&mut self, tag: Str, level: usize, text: Str, is_skippable: bool) {
        match self.0.last_mut().filter(|last| matches!(last.kind, "open" | "cdata") && last.level == level) {
            Some(Entry { value: Some(value), .. }) => value.append(&text),
            _ if is_skippable => {}
            Some(last) => last.value = Some(text),
            None => self.add(tag, "cdata", level, Array::new(), Some(text)),
        }
    }

    /// The entries, and their positions by tag.
    pub fn finish(self) -> (Array, Array) {
        let (mut values, mut index) = (Array::new(), Array::new());
        for (position, entry) in self.0.into_iter().enumerate() {
            let slot = index.position_of(&entry.tag);
            match slot.and_then(|slot| index.stored_mut(slot).as_array_mut()) {
                Some(positions) => positions.push(position),
                None => index.insert(&entry.tag, Array::of([position.into()])),
            }
            let mut row = Array::new();
            row.insert("tag", entry.tag);
            if entry.kind == "cdata" {
                row.insert("value", entry.value.clone());
            }
            row.insert("type", entry.kind);
            row.insert("level", entry.level);
            if !entry.attributes.is_empty() {
                row.insert("attributes", entry.attributes);
            }
            if let Some(value) = entry.value {
                row.insert("value", value);
            }
            values.push(row);
        }
        (values, index)
    }
}
