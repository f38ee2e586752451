//! An object's properties under their mangled names, as the dumps and `serialize` list them.

use sengi_core::abi::declaration::{DeclaredType, Modifiers};
use sengi_core::class::Traits;
use sengi_core::{Array, Class, Key, Object, Str, Throws, Value, object};

pub struct Member {
    pub key: Key,
    /// As it is stored, or the type of a property that is not initialised.
    pub value: Result<Value, &'static DeclaredType>,
}

/// Who may see a property.
pub enum Owner<'a> {
    Anyone,
    Family,
    Class(&'a [u8]),
}

/// An anonymous class's name goes on after a NUL byte, where printing stops.
fn before_nul(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == 0).next().unwrap_or_default()
}

pub fn short_name(class: Class) -> Str {
    before_nul(class.name()).into()
}

pub fn unmangle(key: &[u8]) -> (&[u8], Owner<'_>) {
    match object::unmangle(key) {
        (None, name) => (name, Owner::Anyone),
        (Some(b"*"), name) => (name, Owner::Family),
        (Some(class), name) => (name, Owner::Class(before_nul(class))),
    }
}

pub fn all(object: &Object) -> Vec<Member> {
    let listed = |member: object::Member| {
        let key = Key::String(member.mangled_name());
        let value = match member.value {
            Some(value) => Ok(value),
            None => Err(member.property?.declaration.declared.as_ref()?),
        };
        Some(Member { key, value })
    };
    object.members().into_iter().filter_map(listed).collect()
}

pub fn for_debugging(object: &Object) -> Throws<Vec<Member>> {
    let listed = |shown: Array| shown.stored_iter().map(|(key, value)| Member { key, value: Ok(value) }).collect();
    Ok(object.debug_properties()?.map_or_else(|| all(object), listed))
}

/// An export goes through `get` hooks.
pub fn for_export(object: &Object) -> Throws<Vec<(Key, Value)>> {
    let object = object.initialized()?;
    if let Some(shown) = object.overridden_properties()? {
        return Ok(shown.iter().collect());
    }
    let mut members = Vec::new();
    for &property in object.class().instance_properties().iter().filter(|property| !property.is_hidden()) {
        members
            .extend(object.listed_value(property)?.map(|value| (property.mangled_name(), value.into_dereferenced())));
    }
    members.extend(object.dynamic_properties().iter().map(|(key, value)| (key.to_str(), value)));
    Ok(members.into_iter().map(|(name, value)| (Key::String(name), value)).collect())
}

pub fn is_serializable(class: Class) -> bool {
    !class.has(Traits::UNSERIALIZABLE) && !class.modifiers().contains(Modifiers::ANONYMOUS)
}
