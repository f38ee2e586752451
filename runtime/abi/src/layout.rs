//! The memory that compiled code reads and writes directly.
//!
//! The compiler takes its offsets from these structs and the runtime builds its types on them. A struct whose
//! name ends in `Prefix` is only the start of a record; the rest is private to the runtime.

use crate::tag::Tag;

/// A pointer, as a plain number, so that this crate needs no `unsafe`.
pub type Address = usize;

/// A generic value. It is passed and returned in two registers, tag first.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawValue {
    /// A [`Tag`], zero-extended.
    pub tag: u64,
    pub payload: u64,
}

/// The start of every counted value.
///
/// Retaining adds one to `count`. Releasing subtracts one and, at zero, calls
/// [`Entry::Free`](crate::entry::Entry::Free).
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Header {
    pub count: u32,
    /// The value's [`Tag`], or [`CLASS_KIND`].
    pub kind: u8,
    /// An array's [`Storage`]; [`CLOSURE_SHAPE`] on a closure; otherwise zero.
    pub shape: u8,
    /// Private to the runtime, but for [`TRANSIENT`]; zero in static data.
    pub flags: u16,
}

/// The count that static data starts with. It is counted like anything else, so retain and release need no
/// test for it, but it never reaches zero and never looks unique.
pub const IMMORTAL_COUNT: u32 = 1 << 31;
/// The flag of a string or an array in a frame or in the arena. Its count starts at [`IMMORTAL_COUNT`], so nothing
/// frees it or changes it in place, and it holds nothing that is counted.
pub const TRANSIENT: u16 = 1 << 14;
/// The room that a frame keeps for a string, its header included.
pub const FRAME_STRING_SIZE: usize = 128;
/// The `kind` of a class, which tells it from an object where either can be a receiver.
pub const CLASS_KIND: u8 = 0x80;
/// The `shape` of an object that is laid out as a [`CallablePrefix`].
pub const CLOSURE_SHAPE: u8 = 1;

/// A string. Its bytes follow.
#[repr(C)]
pub struct StringLayout {
    pub header: Header,
    pub length: usize,
    /// [`hash_bytes`] of the bytes, or zero if it has not been needed yet.
    pub hash: u32,
    /// Private to the runtime; zero in static data.
    pub spare: u32,
}

/// The distance between neighbours in the runtime's table of the 256 immortal one-byte strings.
pub const BYTE_STRING_STRIDE: usize = 32;

/// How an array keeps its elements. All but `Hash` and `Sparse` are *packed*: the keys are `0..length` in order, and the
/// next key is `length`.
///
/// The scalar storages have their elements' tag as their value. The runtime picks one whenever it can: an empty
/// array takes the storage that suits its first element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub enum Storage {
    /// One [`RawValue`] an element: never `Undef`, possibly a reference.
    Values = 0,
    /// [`HashEntry`]s in insertion order, followed by the index.
    Hash = 1,
    /// One byte an element.
    Bools = Tag::Bool as u8,
    /// Eight bytes an element.
    Ints = Tag::Int as u8,
    /// Eight bytes an element.
    Floats = Tag::Float as u8,
    /// A [`RawValue`] for each key below [`ArrayLayout::used`], which is `Undef` if there is no such element. The keys were
    /// added in ascending order.
    Sparse = 5,
}

/// Of these bits of its storage, an array that is not packed has only the lowest.
pub const UNPACKED_MASK: u8 = 3;

impl Storage {
    /// The packed storage for an array whose elements all have this tag.
    #[inline]
    pub const fn packing(tag: Tag) -> Storage {
        match tag {
            Tag::Bool => Storage::Bools,
            Tag::Int => Storage::Ints,
            Tag::Float => Storage::Floats,
            _ => Storage::Values,
        }
    }

    #[inline]
    pub const fn element_size(self) -> usize {
        match self {
            Storage::Values | Storage::Sparse => size_of::<RawValue>(),
            Storage::Hash => size_of::<HashEntry>(),
            Storage::Bools => 1,
            Storage::Ints | Storage::Floats => 8,
        }
    }
}

/// An array. Compiled code overwrites and appends elements of a packed array whose count is one.
#[repr(C)]
pub struct ArrayLayout {
    pub header: Header,
    /// The number of elements.
    pub length: usize,
    pub data: Address,
    /// How many elements or entries `data` has room for. For a hash, a power of two.
    pub capacity: u32,
    /// The position of `current()`.
    pub cursor: u32,
    /// Unless packed: the positions in use, holes included.
    pub used: usize,
    /// Unless packed: the key that appending takes, or `i64::MIN` before any integer key was used.
    pub next_key: i64,
}

/// An element of a hash. A deleted one has an `Undef` value.
#[repr(C)]
pub struct HashEntry {
    pub value: RawValue,
    /// The string key, or null for an integer key.
    pub key: Address,
    /// The integer key, or the hash of the string key.
    pub hash: u64,
}

/// The number of `u32` buckets behind a hash's entries. Small hashes have none and are scanned.
///
/// A bucket is zero, or holds an entry's position plus one and its [`bucket_mark`]. Probing is linear from [`first_bucket`].
#[inline]
pub const fn bucket_count(capacity: usize) -> usize {
    if capacity <= 8 { 0 } else { capacity * 2 }
}

#[inline]
const fn scattered(hash: u64) -> u64 {
    hash.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// Where probing starts for a [`HashEntry::hash`]. The top bits of the product spread dense keys best.
#[inline]
pub const fn first_bucket(hash: u64, buckets: usize) -> usize {
    ((scattered(hash) as u128 * buckets as u128) >> 64) as usize
}

/// More of the hash, in the bits of a bucket that no position needs. A search reads no entry that has another mark.
#[inline]
pub const fn bucket_mark(hash: u64, buckets: usize) -> u32 {
    scattered(hash) as u32 & (buckets as u32).wrapping_neg()
}

/// Whether a string starts as an integer key would.
#[inline]
pub fn may_spell_int(bytes: &[u8]) -> bool {
    matches!(bytes, [b'0'..=b'9' | b'-', ..])
}

/// The bit of a string's hash that is set unless the string [may spell an int](may_spell_int).
pub const HASH_OF_NAME: u32 = 1;

/// The hash of a string key. Never zero.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> u32 {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0xA076_1D64_78BD_642F;
        product as u64 ^ (product >> 64) as u64
    };
    let (words, tail) = bytes.as_chunks::<8>();
    let state = words.iter().fold(!(bytes.len() as u64), |state, word| mix(state, u64::from_le_bytes(*word)));
    let last = match bytes.last_chunk() {
        Some(&word) => u64::from_be_bytes(word) & !(u64::MAX << (8 * tail.len())),
        None => tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let hash = mix(state, last) as u32;
    if may_spell_int(bytes) { (hash & !HASH_OF_NAME).max(2) } else { hash | HASH_OF_NAME }
}

/// A PHP reference.
#[repr(C)]
pub struct ReferenceLayout {
    pub header: Header,
    pub value: RawValue,
    /// Null unless typed properties constrain the value; then only the runtime may write it.
    pub constraints: Address,
}

/// What a method is called on: an object, or a class. A class's `class` is itself, so `static` is one load.
#[repr(C)]
pub struct ReceiverPrefix {
    pub header: Header,
    pub class: Address,
}

/// A class. Each has a table of its *kin*: itself, its ancestors and its interfaces, every one in the place that it has in
/// all such tables. So `instanceof` is one comparison.
#[repr(C)]
pub struct ClassPrefix {
    pub receiver: ReceiverPrefix,
    /// The offset of that place from the start of any class. The word there is null, a class, or [`SEVERAL_KIN`].
    pub place: usize,
}

/// Stands in a place that several kin of a class share. Only the runtime can then tell.
pub const SEVERAL_KIN: Address = 1;

/// An object. One [`RawValue`] follows for each of its class's [slots](crate::slots).
#[repr(C)]
pub struct ObjectLayout {
    pub receiver: ReceiverPrefix,
    pub id: u32,
    /// The bytes to give back to the heap when it is freed. An object in a frame has zero.
    pub size: u32,
    /// Its dynamic properties and native state, or null.
    pub extra: Address,
}

/// The sizes of the heap's blocks are multiples of this.
pub const GRANULE: usize = 16;
/// The largest block that comes from a free list.
pub const LARGEST_SMALL: usize = 1024;

/// The heap. Compiled code takes an object's block from a free list itself, unless `used` has reached `watermark`.
#[repr(C)]
pub struct HeapPrefix {
    /// The bytes in use.
    pub used: usize,
    pub watermark: usize,
    /// By size in granules. A free block starts with the address of the next one.
    pub free: [Address; LARGEST_SMALL / GRANULE + 1],
}

/// The table that gives objects their ids. The latest id to be given back is the first to be taken again.
#[repr(C)]
pub struct ObjectIds {
    /// The id that is taken next. There always is one.
    pub next: usize,
    /// A word for each id: the address of its object, or an odd number if it has none. That of a free id is twice the
    /// id that is taken after it, plus one; for the last it is just one.
    pub entries: Address,
}

/// The offset of a property slot in an object.
#[inline]
pub const fn slot_offset(slot: usize) -> usize {
    size_of::<ObjectLayout>() + slot * size_of::<RawValue>()
}

/// A `Closure` object, or the `Opaque` value that any other callable resolves to. It keeps both fields alive.
#[repr(C)]
pub struct CallablePrefix {
    pub object: ObjectLayout,
    pub function: Address,
    pub receiver: Address,
}

/// A function, a method as one class has it, or the function inside one closure.
#[repr(C)]
pub struct FunctionPrefix {
    /// The [generic entry](crate::entry).
    pub entry: Address,
    /// Bit `n` is set if argument `n` goes by reference; bit 63 stands for all later arguments too.
    pub by_reference: u64,
    /// The class that `self` names, or null.
    pub scope: Address,
    /// A closure's captured [`RawValue`]s.
    pub captures: Address,
    /// Not zero if it is marked `#[\NoDiscard]`.
    pub minds_discarding: usize,
}

/// The memory of one property access, method call or class member lookup in compiled code. It starts zeroed, and
/// the runtime fills it on a miss. Where the name is computed, a null pointer is passed instead.
///
/// Compiled code has a hit when `class` is the receiver's and, if its own scope is dynamic, `scope` is too.
#[repr(C)]
pub struct Cache {
    pub class: Address,
    pub scope: Address,
    /// For a property, the [`slot_offset`] of a plain, visible slot. Compiled code still leaves a slot that holds
    /// `Undef` or a reference to the runtime. For a method, the function. For a static property or a class
    /// constant, the address of its value.
    pub target: usize,
    /// For a property write, the [`Kinds`](crate::tag::Kinds) that may be stored unchecked. Empty if readonly.
    pub accepts: u64,
    pub private: [usize; 2],
}

/// What the name of a function or a constant has been found to mean where it is used. It starts zeroed.
#[repr(C)]
pub struct Binding {
    /// Not zero if that is what the compiler predicted.
    pub is_predicted: usize,
    pub private: usize,
}

/// Stands for the built-in function of that name, where the id of a predicted function is expected.
pub const A_BUILTIN: i64 = -1;

/// The running fiber's region for short-lived strings and arrays. Allocating raises `top`, and leaving a scope puts it
/// back. What does not fit below `limit` goes to the heap.
#[repr(C)]
pub struct Arena {
    pub top: Address,
    pub limit: Address,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum GeneratorStatus {
    Unstarted,
    Suspended,
    Running,
    Finished,
}

/// A generator's element, and where it keeps its live values while it is suspended. Those follow as [`RawValue`]s;
/// machine words are saved as ints.
#[repr(C)]
pub struct GeneratorFrame {
    pub key: RawValue,
    pub value: RawValue,
    /// What the `yield` that it waits at will give.
    pub received: RawValue,
    /// The key of a `yield` that names none.
    pub next_key: i64,
    pub status: GeneratorStatus,
    /// Whether it is in a `yield from`, where the element may be another's.
    pub is_delegating: bool,
    /// Whether it is being destroyed, and so may not yield.
    pub is_closing: bool,
    /// Which suspension to continue from. Only compiled code looks at it.
    pub state: u64,
    /// The line of that suspension.
    pub line: u64,
    /// How many values are saved. Compiled code sets it when it suspends and clears it when it resumes.
    pub saved: usize,
}

/// The `Opaque` value of a `foreach` over anything but an array by value.
#[repr(C)]
pub struct IterationPrefix {
    pub header: Header,
    pub private: usize,
    /// The [`GeneratorFrame`], if it takes values from a generator; otherwise null.
    pub generator: Address,
}

/// The argument count that asks a generator's generic entry to resume; the arguments are then its frame.
pub const RESUME: usize = usize::MAX;

/// Where, from its frame pointer, a function that [saves its context] keeps its receiver.
///
/// [saves its context]: crate::declaration::FunctionFlags::SAVES_CONTEXT
pub const SAVED_RECEIVER_OFFSET: isize = -8;
/// Where it keeps its function, which is only meaningful if its scope is dynamic.
pub const SAVED_FUNCTION_OFFSET: isize = -16;
/// Where a function that [keeps its arguments] has the address of its [`KeptArguments`], or null.
///
/// [keeps its arguments]: crate::declaration::FunctionFlags::KEEPS_ARGUMENTS
pub const SAVED_ARGUMENTS_OFFSET: isize = -24;

/// The first values in the frame of such a function. Its parameters follow, unless they are in the scope.
#[repr(C)]
pub struct KeptArguments {
    /// The scope that holds its variables, or `Undef`.
    pub scope: RawValue,
    pub count: RawValue,
    /// The list of the arguments that no parameter took.
    pub surplus: RawValue,
}

/// The variable that the `http://` wrapper sets in its caller, which therefore keeps its variables as it would arguments.
pub const RESPONSE_HEADER: &str = "http_response_header";
