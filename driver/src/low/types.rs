//! Operational types: storage and calling convention, and nothing else.
//!
//! They are interned and none is another name for one, so two are the same exactly if their ids are equal. Signs and
//! names of types are spelling, which only [`DebugTypes`](super::DebugTypes) knows.

use rustc_hash::FxHashMap;

/// The id of an operational type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// An integer has a width and no sign. The operations decide that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum IntWidth {
    Bits8 = 1,
    Bits16 = 2,
    Bits32 = 4,
    Bits64 = 8,
}

/// The width of a binary floating-point number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatWidth {
    /// It can be laid out and described, but `low` has no values of it.
    Bits32 = 4,
    /// C's `double`.
    Bits64 = 8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Void,
    Bool,
    Int(IntWidth),
    Float(FloatWidth),
    Pointer(Type),
    Array(Type, u64),
    Function { parameters: Vec<Type>, result: Type },
    Record { name: String, fields: Vec<(String, Type)> },
    Enumeration { name: String, width: IntWidth, cases: Vec<(String, i64)> },
}

struct Entry {
    storage: Storage,
    size: u64,
    alignment: u64,
    /// Of a record's fields.
    offsets: Vec<u64>,
}

/// A module's operational types, laid out as C does on x86-64.
pub struct Types {
    entries: Vec<Entry>,
    ids: FxHashMap<Storage, Type>,
}

impl Types {
    pub(super) fn new() -> Types {
        Types { entries: Vec::new(), ids: FxHashMap::default() }
    }

    /// No value.
    pub fn void(&mut self) -> Type {
        self.intern(Storage::Void)
    }

    /// A byte that is 0 or 1.
    pub fn bool(&mut self) -> Type {
        self.intern(Storage::Bool)
    }

    /// An integer.
    pub fn int(&mut self, width: IntWidth) -> Type {
        self.intern(Storage::Int(width))
    }

    /// A floating-point number.
    pub fn float(&mut self, width: FloatWidth) -> Type {
        self.intern(Storage::Float(width))
    }

    /// An address.
    pub fn pointer(&mut self, target: Type) -> Type {
        self.intern(Storage::Pointer(target))
    }

    /// So many elements in a row.
    pub fn array(&mut self, element: Type, count: u64) -> Type {
        self.intern(Storage::Array(element, count))
    }

    /// A signature.
    pub fn function(&mut self, parameters: &[Type], result: Type) -> Type {
        self.intern(Storage::Function { parameters: parameters.to_vec(), result })
    }

    /// Named fields, in this order.
    pub fn record(&mut self, name: &str, fields: &[(&str, Type)]) -> Type {
        self.intern(Storage::Record { name: name.to_owned(), fields: owned(fields) })
    }

    /// An integer with named values.
    pub fn enumeration(&mut self, name: &str, width: IntWidth, cases: &[(&str, i64)]) -> Type {
        self.intern(Storage::Enumeration { name: name.to_owned(), width, cases: owned(cases) })
    }

    /// In bytes. It saturates.
    pub fn size(&self, ty: Type) -> u64 {
        self.entry(ty).size
    }

    /// Where each field of a record starts. Any other type has none.
    pub fn offsets(&self, ty: Type) -> &[u64] {
        &self.entry(ty).offsets
    }

    pub(super) fn storage(&self, ty: Type) -> &Storage {
        &self.entry(ty).storage
    }

    fn entry(&self, ty: Type) -> &Entry {
        &self.entries[ty.0 as usize]
    }

    fn intern(&mut self, storage: Storage) -> Type {
        if let Some(&ty) = self.ids.get(&storage) {
            return ty;
        }
        let ty = Type(self.entries.len() as u32);
        self.entries.push(self.lay_out(storage.clone()));
        self.ids.insert(storage, ty);
        ty
    }

    fn lay_out(&self, storage: Storage) -> Entry {
        let aligned = |size: u64, alignment| size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX);
        let mut offsets = Vec::new();
        let (size, alignment) = match storage {
            Storage::Void | Storage::Function { .. } => (0, 1),
            Storage::Bool => (1, 1),
            Storage::Int(width) | Storage::Enumeration { width, .. } => (width as u64, width as u64),
            Storage::Float(width) => (width as u64, width as u64),
            Storage::Pointer(_) => (8, 8),
            Storage::Array(element, count) => (self.size(element).saturating_mul(count), self.entry(element).alignment),
            Storage::Record { ref fields, .. } => {
                fields.iter().map(|(_, ty)| self.entry(*ty)).fold((0, 1), |(size, alignment), field| {
                    let offset = *offsets.push_mut(aligned(size, field.alignment));
                    (offset.saturating_add(field.size), field.alignment.max(alignment))
                })
            }
        };
        Entry { storage, size: aligned(size, alignment), alignment, offsets }
    }
}

fn owned<T: Copy>(named: &[(&str, T)]) -> Vec<(String, T)> {
    named.iter().map(|&(name, item)| (name.to_owned(), item)).collect()
}
