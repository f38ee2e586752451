//! Spells PHP's values so that a debugger shows them with no script.
//!
//! What has one kind gets that kind's type. Anything else is a record with a variant for each tag, of which the
//! debugger shows the one that applies.

use std::mem::offset_of;

use gimli::write::Expression;
use gimli::{DW_OP_eq, DW_OP_minus};
use rustc_hash::FxHashMap;
use sengi_abi::declaration::{ClassId, ClassKind};
use sengi_abi::layout::*;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::types::Shape;
use sengi_passes::analysis::world::World;

use super::expressions::{self, PAYLOAD, Steps, itself};
use crate::debug::spelling::*;

/// gdb refuses a longer value outright.
const LONGEST_VARIABLE: usize = 1 << 16;
/// gdb takes a record to be as long as the text that it leads to, and reads that much. This is past what it prints.
const LONGEST_MEMBER: usize = 256;

pub struct Speller<'a> {
    pub types: &'a mut Spellings,
    pub world: &'a World,
    pub common: Common,
    /// By class: its record, and a pointer to that.
    pub classes: Vec<(DebugType, DebugType)>,
    /// By the class that its objects are known to have.
    mixed: FxHashMap<Option<ClassId>, DebugType>,
}

/// The types that every program has. Those of a counted kind stand for a pointer to it.
#[derive(Clone, Copy, Default)]
pub struct Common {
    word: DebugType,
    nothing: DebugType,
    bool: DebugType,
    int: DebugType,
    float: DebugType,
    string: DebugType,
    case: DebugType,
    /// The same two, for a payload whose tag may say that it is unset.
    string_if_set: DebugType,
    case_if_set: DebugType,
    array: DebugType,
    object: DebugType,
    resource: DebugType,
    reference: DebugType,
    /// The name of the class or case, for a pointer to an object and for the object itself.
    name_of_pointee: DebugType,
    pub name_of_object: DebugType,
}

impl<'a> Speller<'a> {
    pub fn new(types: &'a mut Spellings, world: &'a World, class_names: Address) -> Speller<'a> {
        let [array, reference] = [(); 2].map(|()| types.add(Spelling::Record(Record::default())));
        let common = Common::new(types, array, reference, class_names);
        let mut speller = Speller { types, world, common, classes: Vec::new(), mixed: FxHashMap::default() };
        speller.spell_classes();
        let (mixed, size) = (speller.mixed(None), size_of::<ReferenceLayout>() as u64);
        let members = vec![Member::new("value", mixed, offset_of!(ReferenceLayout, value))];
        speller.types.complete(reference, Record { name: "reference".into(), size, members, choices: Vec::new() });
        let record = speller.array(mixed);
        speller.types.complete(array, record);
        speller
    }

    /// The type and the location of a variable, from the address of its value.
    pub fn variable(&mut self, value: Expression, shape: Shape) -> (DebugType, Expression) {
        match (shape.kinds - Kinds::UNDEF).single() {
            _ if shape.may_be(Kinds::REF) => (self.mixed(None), expressions::through_reference(value)),
            Some(Tag::String) => (self.common.string_if_set, value.plus(PAYLOAD)),
            Some(Tag::Object) if self.is_enum(shape.class()) => (self.common.case_if_set, value.plus(PAYLOAD)),
            Some(Tag::Null) | None => (self.mixed(shape.class()), value),
            Some(tag) => (self.payload(tag, shape.class()), expressions::payload_if(value, tag)),
        }
    }

    /// A member for each kind that the value at an offset may have.
    pub fn choice(&self, offset: usize, shape: Shape, name: impl Fn(Tag) -> String) -> Choice {
        let variant = |tag| {
            let part = if tag <= Tag::Null { offset_of!(RawValue, tag) } else { PAYLOAD };
            (Some(tag as u64), vec![Member::new(&name(tag), self.payload(tag, shape.class()), offset + part)])
        };
        let tag = Member::new("", self.common.word, offset + offset_of!(RawValue, tag));
        Choice { tag, variants: shape.kinds.tags().map(variant).collect() }
    }

    fn is_enum(&self, class: Option<ClassId>) -> bool {
        class.is_some_and(|class| self.world.declarations.class(class).kind == ClassKind::Enum)
    }

    fn payload(&self, tag: Tag, class: Option<ClassId>) -> DebugType {
        match tag {
            Tag::Undef | Tag::Null => self.common.nothing,
            Tag::Bool => self.common.bool,
            Tag::Int => self.common.int,
            Tag::Float => self.common.float,
            Tag::String => self.common.string,
            Tag::Array => self.common.array,
            Tag::Object if self.is_enum(class) => self.common.case,
            Tag::Object => class.map_or(self.common.object, |class| self.classes[class.index()].1),
            Tag::Resource | Tag::Opaque | Tag::Id => self.common.resource,
            Tag::Ref => self.common.reference,
        }
    }

    fn mixed(&mut self, class: Option<ClassId>) -> DebugType {
        if let Some(&known) = self.mixed.get(&class) {
            return known;
        }
        // The usual names of the first three are keywords to a debugger.
        let name = |tag| match tag {
            Tag::Bool => "boolean".to_owned(),
            Tag::Int => "integer".to_owned(),
            Tag::Float => "real".to_owned(),
            Tag::Undef | Tag::Null => String::new(),
            Tag::Ref => "reference".to_owned(),
            tag => tag.to_string(),
        };
        let objects = class.map_or(Tag::Object.into(), Shape::object);
        let mut choice = self.choice(0, Shape::of(Kinds::VARIABLE - Kinds::OBJECT).join(objects), name);
        for (_, members) in choice.variants.iter_mut().filter(|it| class.is_none() && it.0 == Some(Tag::Object as u64))
        {
            members.insert(0, Member::new("name", self.common.name_of_pointee, PAYLOAD));
        }
        let size = size_of::<RawValue>() as u64;
        let record = Record { name: "mixed".into(), size, members: Vec::new(), choices: vec![choice] };
        *self.mixed.entry(class).or_insert(self.types.add(Spelling::Record(record)))
    }

    /// A debugger does not choose a variant for each element of an array, so tagged elements are behind a pointer.
    fn array(&mut self, mixed: DebugType) -> Record {
        let Common { bool, int, float, .. } = self.common;
        let (length, data) = (offset_of!(ArrayLayout, length), offset_of!(ArrayLayout, data));
        let mut packed = |element| {
            let span = Span { element, start: itself().word_at(data), count: itself().word_at(length), exists: None };
            vec![Member::new("values", self.types.add(Spelling::Span(span)), 0)]
        };
        let scalars = [(Storage::Bools, packed(bool)), (Storage::Ints, packed(int)), (Storage::Floats, packed(float))];
        let entry = self.hash_entry(mixed);
        let [values, entries] = [mixed, entry].map(|element| self.types.add(Spelling::Pointer(element)));
        let used = Member::new("used", int, offset_of!(ArrayLayout, used));
        let tagged = [
            (Storage::Values, vec![Member::new("values", values, data)]),
            (Storage::Hash, vec![used, Member::new("entries", entries, data)]),
        ];
        let byte = base(self.types, "storage", Encoding::Unsigned, 1);
        let choice = Choice {
            tag: Member::new("", byte, offset_of!(Header, shape)),
            variants: scalars.into_iter().chain(tagged).map(|(it, members)| (Some(it as u64), members)).collect(),
        };
        let (size, members) = (size_of::<ArrayLayout>() as u64, vec![Member::new("count", int, length)]);
        Record { name: "array".into(), size, members, choices: vec![choice] }
    }

    fn hash_entry(&mut self, mixed: DebugType) -> DebugType {
        let (key, hash) = (offset_of!(HashEntry, key), offset_of!(HashEntry, hash));
        let value = || Member::new("value", mixed, offset_of!(HashEntry, value));
        let variants = vec![
            (Some(0), vec![Member::new("key", self.common.int, hash), value()]),
            (None, vec![Member::new("key", self.common.string, key), value()]),
        ];
        let choices = vec![Choice { tag: Member::new("", self.common.word, key), variants }];
        let size = size_of::<HashEntry>() as u64;
        self.types.add(Spelling::Record(Record { name: "entry".into(), size, members: Vec::new(), choices }))
    }
}

impl Common {
    fn new(types: &mut Spellings, array: DebugType, reference: DebugType, class_names: Address) -> Common {
        let element = base(types, "char", Encoding::UnsignedChar, 1);
        // From the expression that finds a string, and the tag that the payload must have.
        let mut text = |string: Expression, tag: Option<Tag>| {
            let start = string.clone().plus(size_of::<StringLayout>());
            let longest = if tag.is_some() { LONGEST_VARIABLE } else { LONGEST_MEMBER };
            let count = string.word_at(offset_of!(StringLayout, length)).at_most(longest);
            let exists =
                tag.map(|tag| itself().push(PAYLOAD).then(DW_OP_minus).word_at(0).push(tag as usize).then(DW_OP_eq));
            types.add(Spelling::Span(Span { element, start, count, exists }))
        };
        let pointee = || itself().word_at(0);
        let mut common = Common {
            string: text(pointee(), None),
            case: text(expressions::name_of_case(pointee()), None),
            string_if_set: text(pointee(), Some(Tag::String)),
            case_if_set: text(expressions::name_of_case(pointee()), Some(Tag::Object)),
            name_of_pointee: text(expressions::name_of_object(pointee(), class_names), None),
            name_of_object: text(expressions::name_of_object(itself(), class_names), None),
            word: base(types, "word", Encoding::Unsigned, 8),
            bool: base(types, "bool", Encoding::Boolean, 1),
            // Under C's names for these, gdb 13 crashes when it promotes a variable that may be unset.
            int: base(types, "int", Encoding::Signed, 8),
            float: base(types, "float", Encoding::Float, 8),
            array: types.add(Spelling::Pointer(array)),
            resource: types.add(Spelling::Pointer(DebugType::NONE)),
            reference: types.add(Spelling::Pointer(reference)),
            ..Common::default()
        };
        let cases = vec![("unset".to_owned(), Tag::Undef as i64), ("null".to_owned(), Tag::Null as i64)];
        common.nothing = types.add(Spelling::Enumeration { name: String::new(), size: 8, integer: common.word, cases });
        let (size, members) = (size_of::<ObjectLayout>() as u64, vec![Member::new("name", common.name_of_object, 0)]);
        let object = types.add(Spelling::Record(Record { name: "object".into(), size, members, choices: Vec::new() }));
        Common { object: types.add(Spelling::Pointer(object)), ..common }
    }
}

fn base(types: &mut Spellings, name: &str, encoding: Encoding, size: u8) -> DebugType {
    types.add(Spelling::Base { name: name.to_owned(), encoding, size })
}
