//! Arrays against a list of pairs. The heap has one thread, so this is the crate's only test that makes values.

use super::*;
use crate::Str;

/// A small, seeded generator.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: u64) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.0 >> 33) % sides) as i64
    }

    fn key(&mut self, range: u64) -> Key {
        let int = self.roll(range);
        if self.roll(3) == 0 { Key::String(Str::from(format!("key {int}"))) } else { Key::Int(int) }
    }

    fn value(&mut self, kinds: u64) -> Value {
        match (self.roll(kinds), self.roll(100)) {
            (0, int) => int.into(),
            (1, int) => (int as f64).into(),
            (2, int) => (int % 2 == 0).into(),
            (_, int) => format!("value {int}").into(),
        }
    }
}

#[derive(Default)]
struct Model {
    elements: Vec<(Key, Value)>,
    next_key: i64,
}

impl Model {
    fn insert(&mut self, key: Key, value: Value) {
        if let Key::Int(int) = key {
            self.next_key = self.next_key.max(int + 1);
        }
        match self.elements.iter_mut().find(|(other, _)| *other == key) {
            Some(element) => element.1 = value,
            None => self.elements.push((key, value)),
        }
    }

    fn assert_matches(&self, array: &Array) {
        let shown = |(key, value): (Key, Value)| (key, value.to_literal());
        let expected: Vec<_> = self.elements.iter().cloned().map(shown).collect();
        assert_eq!(array.iter().map(shown).collect::<Vec<_>>(), expected);
        assert_eq!(array.next_key(), Some(self.next_key));
        for (key, value) in expected {
            assert_eq!(array.get(&key).and_then(|value| value.to_literal()), value);
        }
    }
}

fn exercise(seed: u64) {
    let (mut dice, mut array, mut model) = (Dice(seed), Array::new(), Model::default());
    let (range, kinds) = (4 << (seed % 6), seed % 4 + 1);
    for step in 0..300 {
        let (key, value) = (dice.key(range), dice.value(kinds));
        let before = (step % 7 == 0).then(|| (array.clone(), Model { elements: model.elements.clone(), ..model }));
        // The first steps only append, so that packed storage gets its turn.
        match if step < seed % 40 { 0 } else { dice.roll(5) } {
            0 => {
                model.insert(Key::Int(model.next_key), value.clone());
                array.push(value);
            }
            1 | 2 => {
                model.insert(key.clone(), value.clone());
                array.insert(key.clone(), value);
                // Whether the next key falls back to follow this one is for `tests/programs/arrays` to check.
                if let (Key::Int(int), Some((last, _))) = (&key, model.elements.last())
                    && *last == key
                    && array.next_key() == Some(int + 1)
                {
                    model.next_key = int + 1;
                }
            }
            _ => {
                model.elements.retain(|(other, _)| *other != key);
                array.remove(&key);
                assert!(!array.contains(key));
            }
        }
        model.assert_matches(&array);
        if let Some((copy, model)) = before {
            model.assert_matches(&copy);
        }
    }
}

#[test]
fn arrays_behave_as_ordered_maps_and_free_all_that_they_hold() {
    let usage = heap::usage();
    heap::tests::freed_blocks_serve_other_sizes();
    crate::value::string::backwards::tests::strings_of_every_short_length_are_cut_joined_and_compared();
    for seed in 0..48 {
        exercise(seed);
    }
    assert_eq!(heap::usage(), usage);
}
