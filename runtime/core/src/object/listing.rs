//! All of an object's properties at once.

use super::lookup::{self, Found};
use super::read::Reading;
use crate::class::Property;
use crate::error::{deprecate, fatal};
use crate::{Array, Class, Object, Str, Throws, Value};

/// A property as an object stores it.
pub struct Member {
    pub name: Str,
    /// `None` if it is dynamic.
    pub property: Option<&'static Property>,
    /// `None` if it is not initialised. A reference that something else shares stays one.
    pub value: Option<Value>,
}

impl Member {
    pub fn mangled_name(&self) -> Str {
        self.property.map_or_else(|| self.name.clone(), Property::mangled_name)
    }
}

/// Splits a key of an object cast to an array into its class (`*` if protected, `None` if public) and its name.
pub fn unmangle(key: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match key.iter().rposition(|&byte| byte == 0) {
        Some(end @ 2..) if key[0] == 0 => (Some(&key[1..end]), &key[end + 1..]),
        _ => (None, key),
    }
}

impl Object {
    /// The slots in order and then the dynamic properties, without the prelude's hidden ones. No hook runs.
    pub fn members(&self) -> Vec<Member> {
        let declared = self.slots().iter().enumerate().map(|(index, slot)| {
            let property = self.class().slot_property(index);
            Member {
                name: property.name.clone(),
                property: Some(property),
                value: slot.peek(Value::copied_element).defined(),
            }
        });
        let mut members: Vec<_> = declared.filter(|member| !member.property.is_some_and(Property::is_hidden)).collect();
        let dynamic = self.dynamic_properties();
        members.extend(dynamic.stored_iter().map(|(key, value)| Member {
            name: key.to_str(),
            property: None,
            value: Some(value),
        }));
        members
    }

    /// As `get_mangled_object_vars` gives them.
    pub fn mangled_properties(&self) -> Array {
        if let Some(instance) = self.proxied() {
            return instance.mangled_properties();
        }
        if self.slots().is_empty() {
            return self.dynamic_properties();
        }
        let mut all = Array::with_hash_capacity(self.slots().len());
        for (slot, property) in self.slots().iter().zip(self.class().slot_properties()) {
            if !property.is_hidden()
                && let Some(value) = slot.peek(Value::copied_element).defined()
            {
                all.insert(property.mangled_name(), value);
            }
        }
        for (key, value) in self.dynamic_properties().stored_iter() {
            all.insert(key, value);
        }
        all
    }

    /// What a built-in class shows in place of its properties in casts and exports, if anything.
    pub fn overridden_properties(&self) -> Throws<Option<Array>> {
        match self.class().magic.to_array {
            Some(hook) => Ok(hook.call_on(self, [])?.into_array()),
            None => self.native_state().map_or(Ok(None), |native| native.properties(self)),
        }
    }

    /// `(array)`.
    pub fn to_array(&self) -> Throws<Array> {
        Ok(self.overridden_properties()?.unwrap_or_else(|| self.mangled_properties()))
    }

    /// What `var_dump` and `print_r` show in place of the [members](Object::members), if anything.
    pub fn debug_properties(&self) -> Throws<Option<Array>> {
        if let Some(method) = self.class().magic.debug_info {
            let info = method.call_on(self, [])?;
            if info.is_null() {
                deprecate(format_args!(
                    "Returning null from {}::__debugInfo() is deprecated, return an empty array instead",
                    self.class()
                ))?;
                return Ok(Some(Array::new()));
            }
            return Ok(Some(info.into_array().unwrap_or_else(|| fatal("__debuginfo() must return an array"))));
        }
        if let Some(closure) = self.as_closure() {
            return Ok(Some(closure.debug_properties()));
        }
        let own = self.native_state().map_or(Ok(None), |native| native.debug_properties(self))?;
        own.map_or_else(|| self.overridden_properties(), |own| Ok(Some(own)))
    }

    /// Whether the property is what its name means from that scope.
    pub(crate) fn shows(&self, property: &Property, scope: Option<Class>) -> bool {
        if property.is_hidden() {
            return false;
        }
        // Nothing can stand in for a property of the object's own class, except from an ancestor's scope.
        if property.class == self.class() && scope.is_none_or(|scope| scope == property.class) {
            return property.is_visible_from(scope);
        }
        matches!(lookup::find(self.class(), &property.name, scope), Found::Declared(found) if std::ptr::eq(found, property))
    }

    /// The value that a listing has for a declared property: what its `get` hook gives, or what is stored.
    pub fn listed_value(&self, property: &'static Property) -> Throws<Option<Value>> {
        let is_unlisted = || self.native_state().is_some_and(|native| !native.lists_virtual_properties());
        match (property.get_hook, property.slot) {
            (Some(_), None) if property.class.is_internal() && is_unlisted() => Ok(None),
            (Some(_), _) => self.read_hooked(property, Reading::Loud).map(|value| Some(value.into_dereferenced())),
            (None, slot) => Ok(slot.and_then(|slot| self.slot(slot).peek(Value::copied_element).defined())),
        }
    }

    /// The dynamic properties, with those that a built-in class lists as such.
    pub fn listed_dynamic_properties(&self) -> Throws<Array> {
        let native = self.native_state().filter(|native| native.lists_properties());
        let Some(mut all) = native.map_or(Ok(None), |native| native.properties(self))? else {
            return Ok(self.dynamic_properties());
        };
        for property in self.class().instance_properties() {
            all.remove(property.mangled_name());
        }
        Ok(all)
    }

    /// As `get_object_vars` gives them in that scope, through `get` hooks.
    pub fn visible_properties(&self, scope: Option<Class>) -> Throws<Array> {
        if self.is_hollow() {
            return self.initialized()?.visible_properties(scope);
        }
        let dynamic = self.listed_dynamic_properties()?;
        if self.class().instance_properties().is_empty() {
            return Ok(dynamic);
        }
        let mut visible = Array::with_hash_capacity(self.class().instance_properties().len());
        for &property in self.class().instance_properties().iter().filter(|property| self.shows(property, scope)) {
            if let Some(value) = self.listed_value(property)? {
                visible.add(&property.name, value);
            }
        }
        crate::value::operator::add_missing(&mut visible, &dynamic);
        Ok(visible)
    }
}
