//! The constants that code brings along as static data.

use std::hash::Hash;
use std::mem::offset_of;

use sengi_abi::layout::*;
use sengi_abi::literal::{Bytes, Literal, LiteralKey, is_list};
use sengi_abi::module::digest_of;
use sengi_abi::tag::Tag;
use sengi_dialects::word::{Definition, Symbol};

/// Named for its content, so that equal constants in different functions become one.
fn content_name(kind: &str, content: &impl Hash) -> String {
    format!("{kind}.{:032x}", digest_of(content))
}

#[derive(Default)]
struct Blob {
    bytes: Vec<u8>,
    pointers: Vec<(usize, Symbol)>,
}

impl Blob {
    fn counted(size: usize, tag: Tag, shape: u8) -> Blob {
        let mut blob = Blob { bytes: vec![0; size], pointers: Vec::new() };
        blob.put(offset_of!(Header, count), &IMMORTAL_COUNT.to_le_bytes());
        blob.put(offset_of!(Header, kind), &[tag as u8]);
        blob.put(offset_of!(Header, shape), &[shape]);
        blob
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn push_word(&mut self, word: Payload) {
        let bits = match word {
            Payload::Bits(bits) => bits,
            Payload::Address(symbol) => {
                self.pointers.push((self.bytes.len(), symbol));
                0
            }
        };
        self.bytes.extend(bits.to_le_bytes());
    }

    fn push_value(&mut self, literal: &Literal) {
        self.push_word(Payload::Bits(literal.tag() as i64));
        self.push_word(payload(literal));
    }

    fn named(self, name: String) -> Symbol {
        Symbol::new(name, Definition::Data { bytes: self.bytes, pointers: self.pointers })
    }
}

pub enum Payload {
    Bits(i64),
    Address(Symbol),
}

pub fn payload(literal: &Literal) -> Payload {
    match literal {
        Literal::Null => Payload::Bits(0),
        Literal::Bool(value) => Payload::Bits((*value).into()),
        Literal::Int(int) => Payload::Bits(*int),
        Literal::Float(float) => Payload::Bits(float.0 as i64),
        Literal::String(text) => Payload::Address(string(text)),
        Literal::Array(elements) => Payload::Address(array(elements)),
    }
}

pub fn string(text: &Bytes) -> Symbol {
    const LONGEST_SPELLED: usize = 48;
    let mut blob = Blob::counted(size_of::<StringLayout>(), Tag::String, 0);
    blob.put(offset_of!(StringLayout, length), &text.len().to_le_bytes());
    blob.put(offset_of!(StringLayout, hash), &hash_bytes(text).to_le_bytes());
    blob.bytes.extend_from_slice(text);
    blob.bytes.push(0);
    let is_short = text.len() <= LONGEST_SPELLED;
    blob.named(if is_short { format!("text.{}", text.escape_ascii()) } else { content_name("string", text) })
}

fn array(elements: &[(LiteralKey, Literal)]) -> Symbol {
    let first = elements.first().map_or(Tag::Null, |(_, value)| value.tag());
    let (storage, capacity) = match is_list(elements) {
        true if elements.iter().all(|(_, value)| value.tag() == first) => (Storage::packing(first), elements.len()),
        true => (Storage::Values, elements.len()),
        false => (Storage::Hash, elements.len().next_power_of_two()),
    };
    let mut data = Blob::default();
    for (_, value) in elements {
        match (storage, value) {
            (Storage::Hash, _) => break,
            (Storage::Values, _) => data.push_value(value),
            (_, Literal::Bool(value)) => data.bytes.push((*value).into()),
            _ => data.push_word(payload(value)),
        }
    }

    let name = content_name("array", &elements);
    let mut blob = Blob::counted(size_of::<ArrayLayout>(), Tag::Array, storage as u8);
    if storage == Storage::Hash {
        data = hash_table(elements, capacity);
        blob.put(offset_of!(ArrayLayout, used), &elements.len().to_le_bytes());
        blob.put(offset_of!(ArrayLayout, next_key), &next_key(elements).to_le_bytes());
    }
    blob.put(offset_of!(ArrayLayout, length), &elements.len().to_le_bytes());
    blob.put(offset_of!(ArrayLayout, capacity), &(capacity as u32).to_le_bytes());
    blob.pointers.push((offset_of!(ArrayLayout, data), data.named(format!("{name}.data"))));
    blob.named(name)
}

/// What a hash of these elements has as [`ArrayLayout::next_key`].
pub fn next_key(elements: &[(LiteralKey, Literal)]) -> i64 {
    let after = |(key, _): &_| if let LiteralKey::Int(int) = key { Some(int.saturating_add(1)) } else { None };
    elements.iter().filter_map(after).max().unwrap_or(i64::MIN)
}

fn hash_table(elements: &[(LiteralKey, Literal)], capacity: usize) -> Blob {
    let mut data = Blob::default();
    let mut buckets = vec![0_u32; bucket_count(capacity)];
    for ((key, value), number) in elements.iter().zip(1..) {
        let (pointer, hash) = match key {
            LiteralKey::Int(int) => (Payload::Bits(0), *int as u64),
            LiteralKey::String(text) => (Payload::Address(string(text)), hash_bytes(text).into()),
        };
        data.push_value(value);
        data.push_word(pointer);
        data.push_word(Payload::Bits(hash as i64));
        if !buckets.is_empty() {
            let probes = (first_bucket(hash, buckets.len())..).map(|bucket| bucket & (buckets.len() - 1));
            let free = probes.take(buckets.len()).find(|&bucket| buckets[bucket] == 0);
            if let Some(bucket) = free {
                buckets[bucket] = bucket_mark(hash, buckets.len()) | number;
            }
        }
    }
    data.bytes.resize(capacity * size_of::<HashEntry>(), 0);
    data.bytes.extend(buckets.into_iter().flat_map(u32::to_le_bytes));
    data
}
