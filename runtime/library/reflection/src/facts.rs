//! What the descriptions of all declarations have in common.

use sengi_core::abi::declaration::{
    Annotations, Attribute, DeclaredType, FunctionId, Initializer, Keywords, Modifiers, UnitId, Visibility,
};
use sengi_core::memo::Memo;
use sengi_core::{Array, Class, OrFalse, Str, Throws, Value, builtin, class, literal, program};

/// An array from distinct names and values of any types.
macro_rules! facts {
    ($($name:literal => $value:expr),* $(,)?) => {{
        let mut facts = sengi_core::Array::new();
        $(facts.add(sengi_core::literal!($name), $value);)*
        facts
    }};
}

pub(crate) use facts;

/// Descriptions by what they describe. A declaration never changes, and frameworks ask about the same ones all the time.
pub type Descriptions<K> = Memo<K, Array, 1024>;

/// The bits of the `IS_*` constants.
pub mod bits {
    pub const STATIC: i64 = 16;
    pub const FINAL: i64 = 32;
    pub const ABSTRACT: i64 = 64;
    pub const READONLY: i64 = 128;
    pub const VIRTUAL: i64 = 512;
    pub const PROTECTED_SET: i64 = 2048;
    pub const PRIVATE_SET: i64 = 4096;
    pub const READONLY_CLASS: i64 = 65536;
}

pub fn modifier_bits(visibility: Visibility, modifiers: Modifiers) -> i64 {
    let table = [
        (Modifiers::STATIC, bits::STATIC),
        (Modifiers::FINAL, bits::FINAL),
        (Modifiers::ABSTRACT, bits::ABSTRACT),
        (Modifiers::READONLY, bits::READONLY),
        (Modifiers::VIRTUAL, bits::VIRTUAL),
    ];
    table
        .into_iter()
        .filter(|(modifier, _)| modifiers.contains(*modifier))
        .fold(1 << visibility as u8, |all, (_, bit)| all | bit)
}

/// The type as messages spell it, but that `iterable` stays one word.
pub fn spelled(declared: Option<&DeclaredType>) -> Option<String> {
    let declared = declared?;
    Some(match (declared.keywords.contains(Keywords::ITERABLE), declared.keywords.contains(Keywords::NULL)) {
        (true, true) => "?iterable".to_owned(),
        (true, false) => "iterable".to_owned(),
        (false, _) => declared.to_string(),
    })
}

/// A constant expression for `__evaluate`: a list of its value, or the id of the function that computes it.
pub fn postponed(initializer: &Initializer) -> Value {
    match initializer {
        Initializer::Literal(literal) => Array::list([literal]).into(),
        Initializer::Code(function) => function.0.into(),
    }
}

#[builtin(hidden)]
fn __evaluate(initializer: &Value, scope: Option<&Str>) -> Throws<Value> {
    match initializer.as_int() {
        Some(id) => {
            class::evaluate(&Initializer::Code(FunctionId(id as u32)), scope.and_then(|name| Class::loaded(name)))
        }
        None => Ok(initializer.to_array()?.get(0).into()),
    }
}

pub fn annotate(mut facts: Array, annotations: Option<&Annotations>) -> Array {
    let is_public = |attribute: &&Attribute| !attribute.name.starts_with(b"Sengi\\");
    let describe =
        |attribute: &Attribute| facts! { "name" => &attribute.name, "arguments" => postponed(&attribute.arguments) };
    let attributes = annotations.into_iter().flat_map(|annotations| &annotations.attributes);
    facts.insert(literal!("attributes"), Array::list(attributes.filter(is_public).map(describe)));
    facts.insert(literal!("doc"), OrFalse(annotations.and_then(|annotations| annotations.doc_comment.as_ref())));
    facts.insert(literal!("deprecated"), annotations.is_some_and(|it| class::attribute(it, "Deprecated").is_some()));
    facts
}

/// Adds where a declaration of the program's own is, or else the extension that it belongs to.
pub fn locate(mut facts: Array, place: Option<(UnitId, (u32, u32))>, extension: Option<&str>) -> Array {
    facts.insert(literal!("file"), OrFalse(place.map(|(unit, _)| program::unit_path(unit))));
    facts.insert(literal!("start"), OrFalse(place.map(|(_, (start, _))| start)));
    facts.insert(literal!("end"), OrFalse(place.map(|(_, (_, end))| end)));
    facts.insert(literal!("extension"), OrFalse(extension.filter(|_| place.is_none())));
    facts
}

/// The class that an object has or a string names.
pub fn class_of(subject: &Value) -> Throws<Option<Class>> {
    match subject.as_object() {
        Some(object) => Ok(Some(object.class())),
        None => Ok(Class::find(&subject.to_str()?)?.filter(|class| !class.is_hidden())),
    }
}
