//! Writes debug types as DWARF entries.

use gimli::constants::*;
use gimli::write::AttributeValue::{self, *};
use gimli::write::UnitEntryId;

use super::spelling::{Choice, DebugType, Encoding, Member, Record, Span, Spelling, Spellings};
use super::unit::UnitWriter;

/// A value that no tag has.
const NO_TAG: u64 = 0xFF;

impl UnitWriter<'_> {
    pub(super) fn write_types(&mut self, spellings: &Spellings) {
        let tag = |spelling: &Spelling| match spelling {
            Spelling::Base { .. } => DW_TAG_base_type,
            Spelling::Typedef { .. } => DW_TAG_typedef,
            Spelling::Pointer(_) => DW_TAG_pointer_type,
            Spelling::Array { .. } | Spelling::Span(_) => DW_TAG_array_type,
            Spelling::Function { .. } => DW_TAG_subroutine_type,
            Spelling::Enumeration { .. } => DW_TAG_enumeration_type,
            Spelling::Record(_) => DW_TAG_structure_type,
        };
        self.types = spellings.all.iter().map(|spelling| self.add(self.root, tag(spelling), [])).collect();
        for (spelling, entry) in spellings.all.iter().zip(self.types.clone()) {
            self.write_type(spelling, entry);
        }
    }

    /// No type is DWARF's `void`.
    pub(super) fn set_type(&mut self, entry: UnitEntryId, DebugType(index): DebugType) {
        self.set(entry, index.map(|index| (DW_AT_type, UnitRef(self.types[index]))));
    }

    fn write_type(&mut self, spelling: &Spelling, entry: UnitEntryId) {
        let byte_size = |size: u64| (DW_AT_byte_size, Udata(size));
        match spelling {
            Spelling::Base { name, encoding, size } => {
                self.set_name(entry, name);
                self.set(entry, [(DW_AT_encoding, encoded(*encoding)), byte_size((*size).into())]);
            }
            Spelling::Typedef { name, target } => {
                self.set_name(entry, name);
                self.set_type(entry, *target);
            }
            Spelling::Pointer(target) => {
                self.set(entry, [byte_size(8)]);
                self.set_type(entry, *target);
            }
            Spelling::Array { element, count } => {
                self.set_type(entry, *element);
                self.add(entry, DW_TAG_subrange_type, [(DW_AT_count, Udata(*count))]);
            }
            Spelling::Span(Span { element, start, count, exists }) => {
                self.set_type(entry, *element);
                self.set(entry, [(DW_AT_data_location, Exprloc(start.clone()))]);
                self.set(entry, exists.clone().map(|exists| (DW_AT_allocated, Exprloc(exists))));
                self.add(entry, DW_TAG_subrange_type, [(DW_AT_count, Exprloc(count.clone()))]);
            }
            Spelling::Function { result, parameters } => {
                self.set(entry, [(DW_AT_prototyped, FlagPresent)]);
                self.set_type(entry, *result);
                for &ty in parameters {
                    let parameter = self.add(entry, DW_TAG_formal_parameter, []);
                    self.set_type(parameter, ty);
                }
            }
            Spelling::Enumeration { name, size, integer, cases } => {
                self.set_name(entry, name);
                self.set(entry, [byte_size((*size).into())]);
                self.set_type(entry, *integer);
                for (name, value) in cases {
                    let case = self.add(entry, DW_TAG_enumerator, [(DW_AT_const_value, Sdata(*value))]);
                    self.set_name(case, name);
                }
            }
            Spelling::Record(Record { name, size, members, choices }) => {
                self.set_name(entry, name);
                self.set(entry, [byte_size(*size)]);
                for member in members.iter() {
                    self.write_member(member, entry);
                }
                for choice in choices.iter() {
                    self.write_choice(choice, entry);
                }
            }
        }
    }

    fn write_member(&mut self, member: &Member, parent: UnitEntryId) -> UnitEntryId {
        let entry = self.add(parent, DW_TAG_member, [(DW_AT_data_member_location, Udata(member.offset as u64))]);
        self.set_name(entry, &member.name);
        self.set_type(entry, member.ty);
        entry
    }

    /// The tag is put in a variant that is never chosen, since gdb would print it anywhere else.
    fn write_choice(&mut self, Choice { tag, variants }: &Choice, record: UnitEntryId) {
        let part = self.add(record, DW_TAG_variant_part, []);
        let hidden = self.add(part, DW_TAG_variant, [(DW_AT_discr_value, Udata(NO_TAG))]);
        let tag = self.write_member(tag, hidden);
        self.set(part, [(DW_AT_discr, UnitRef(tag))]);
        for (value, members) in variants {
            let variant = self.add(part, DW_TAG_variant, []);
            self.set(variant, value.map(|value| (DW_AT_discr_value, Udata(value))));
            for member in members.iter() {
                self.write_member(member, variant);
            }
        }
    }
}

fn encoded(encoding: Encoding) -> AttributeValue {
    AttributeValue::Encoding(match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::SignedChar => DW_ATE_signed_char,
        Encoding::UnsignedChar => DW_ATE_unsigned_char,
        Encoding::Float => DW_ATE_float,
    })
}
