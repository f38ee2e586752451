//! The optional channel on which a front end says how its source spells a type.

use super::types::Storage;
use super::{DebugType, Encoding, FloatWidth, Type, Types};
use crate::debug::spelling::{Member, Record, Spelling, Spellings};

/// Builds debug types. Only a debugger sees them: none changes an operational type, or a byte of code.
pub struct DebugTypes<'m> {
    pub(super) types: &'m Types,
    pub(super) spellings: Option<&'m mut Spellings>,
}

impl DebugTypes<'_> {
    /// A named primitive of so many bytes, such as `unsigned int`.
    pub fn base(&mut self, name: &str, encoding: Encoding, size: u8) -> DebugType {
        self.add(|| Spelling::Base { name: name.to_owned(), encoding, size })
    }

    /// Another name for a type.
    pub fn typedef(&mut self, name: &str, target: DebugType) -> DebugType {
        self.add(|| Spelling::Typedef { name: name.to_owned(), target })
    }

    /// With [`DebugType::NONE`], a pointer to anything.
    pub fn pointer(&mut self, target: DebugType) -> DebugType {
        self.add(|| Spelling::Pointer(target))
    }

    /// So many elements in a row.
    pub fn array(&mut self, element: DebugType, count: u64) -> DebugType {
        self.add(|| Spelling::Array { element, count })
    }

    /// The default spelling of an operational type, in which integers are signed.
    pub fn of_type(&mut self, ty: Type) -> DebugType {
        if let Some(&known) = self.spellings.as_ref().and_then(|spellings| spellings.defaults.get(&ty)) {
            return known;
        }
        let spelled = self.of_type_with(ty, &[]);
        if let Some(spellings) = &mut self.spellings {
            spellings.defaults.insert(ty, spelled);
        }
        spelled
    }

    /// The same, with its first parts spelled out: a record's fields, an enumeration's integer, a signature's result
    /// and then its parameters, or what a pointer or an array holds.
    pub fn of_type_with(&mut self, ty: Type, parts: &[DebugType]) -> DebugType {
        if self.spellings.is_none() {
            return DebugType::NONE;
        }
        let (types, size) = (self.types, self.types.size(ty));
        let mut parts = parts.iter().copied();
        let mut part = |ty| self.or_default(parts.next().unwrap_or_default(), ty);
        let base = |name: &str, encoding| Spelling::Base { name: name.to_owned(), encoding, size: size as u8 };
        let spelling = match types.storage(ty) {
            Storage::Void => return DebugType::NONE,
            Storage::Bool => base("bool", Encoding::Boolean),
            Storage::Int(_) => base(&format!("i{}", 8 * size), Encoding::Signed),
            Storage::Float(FloatWidth::Bits32) => base("float", Encoding::Float),
            Storage::Float(FloatWidth::Bits64) => base("double", Encoding::Float),
            &Storage::Pointer(target) => Spelling::Pointer(part(target)),
            &Storage::Array(element, count) => Spelling::Array { element: part(element), count },
            Storage::Function { parameters, result } => {
                Spelling::Function { result: part(*result), parameters: parameters.iter().copied().map(part).collect() }
            }
            Storage::Record { name, fields } => {
                let placed = fields.iter().zip(types.offsets(ty));
                let members =
                    placed.map(|((name, ty), &offset)| Member::new(name, part(*ty), offset as usize)).collect();
                Spelling::Record(Record { name: name.clone(), size, members, choices: Vec::new() })
            }
            Storage::Enumeration { name, cases, .. } => {
                let integer = parts.next().unwrap_or_default();
                Spelling::Enumeration { name: name.clone(), size: size as u8, integer, cases: cases.clone() }
            }
        };
        self.add(|| spelling)
    }

    pub(super) fn or_default(&mut self, spelled: DebugType, ty: Type) -> DebugType {
        if spelled == DebugType::NONE { self.of_type(ty) } else { spelled }
    }

    fn add(&mut self, spelling: impl FnOnce() -> Spelling) -> DebugType {
        self.spellings.as_mut().map_or(DebugType::NONE, |spellings| spellings.add(spelling()))
    }
}
