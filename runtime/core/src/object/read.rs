//! Reading properties.

use super::Access;
use super::lookup::{self, Found};
use crate::class::Property;
use crate::error::{error, warn};
use crate::place::overloaded;
use crate::{Class, Object, Str, Thrown, Throws, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Loud,
    /// As the left side of `??`.
    Quiet,
}

impl Object {
    /// `$object->name`, as code in that scope reads it.
    pub fn get(&self, name: &Str, scope: Option<Class>) -> Throws<Value> {
        self.read(lookup::find(self.class(), name, scope), name, Reading::Loud)
    }

    /// What the property's name means to code of the class that declares it.
    #[inline(always)]
    pub(super) fn find_as_owner(&self, property: &'static Property) -> Found {
        if self.class() == property.class && !property.is_static() {
            return Found::Declared(property);
        }
        lookup::find(self.class(), &property.name, Some(property.class))
    }

    /// Reads a property as the class that declares it does.
    #[inline]
    pub fn get_as_owner(&self, property: &'static Property) -> Throws<Value> {
        match self.find_as_owner(property) {
            Found::Declared(found)
                if !found.has_hooks()
                    && let Some(value) = self.raw(found) =>
            {
                Ok(value)
            }
            found => self.read(found, &property.name, Reading::Loud),
        }
    }

    /// `$object->name ?? null`.
    pub fn get_quietly(&self, name: &Str, scope: Option<Class>) -> Throws<Value> {
        self.read(lookup::find(self.class(), name, scope), name, Reading::Quiet)
    }

    /// `isset($object->name)`.
    pub fn isset(&self, name: &Str, scope: Option<Class>) -> Throws<bool> {
        self.has(lookup::find(self.class(), name, scope), name)
    }

    /// What a declared property holds, without hooks or checks. `None` if it is not initialised.
    #[inline(always)]
    pub fn raw(&self, property: &Property) -> Option<Value> {
        self.slot(property.slot?).get().defined()
    }

    /// A property of a built-in class, whatever its visibility; null if it is missing.
    pub fn field(&self, name: &str) -> Value {
        match self.class().builtin_property(name) {
            Some(property) => self.raw(property),
            None => self.dynamic_property(&name.into()),
        }
        .unwrap_or_default()
    }

    /// What is stored under the name, if anything.
    #[inline]
    pub(crate) fn stored_under(&self, found: Found, name: &Str) -> Option<Value> {
        match found {
            Found::Declared(property) => self.raw(property),
            Found::Invisible(_) => None,
            Found::Static | Found::Dynamic => self.dynamic_property(name),
        }
    }

    /// Whether elements stand in for missing properties, as in an `ArrayObject` with `ARRAY_AS_PROPS`.
    #[inline]
    pub fn are_elements_properties(&self) -> bool {
        self.class().magic.shortcuts.container.is_some_and(|container| container.has_elements_as_properties(self))
    }

    /// Whether nothing but a magic method can answer for the name, which spares the search for whatever else could.
    #[inline(always)]
    pub(super) fn has_only_magic_for(&self, found: Found) -> bool {
        matches!(found, Found::Dynamic | Found::Invisible(_))
            && self.has_only_slots()
            && self.class().magic.shortcuts.container.is_none()
    }

    /// Whether magic methods stand in for a missing value. They do not for a typed property that never had one.
    pub(crate) fn allows_magic(&self, found: Found) -> bool {
        let Found::Declared(property) = found else { return true };
        property.declared.is_none() || property.slot.is_some_and(|slot| self.slot(slot).peek(Value::is_unset))
    }

    #[inline(never)]
    pub(crate) fn read(&self, found: Found, name: &Str, reading: Reading) -> Throws<Value> {
        let magic = &self.class().data().magic;
        if (reading == Reading::Loud || magic.isset.is_none())
            && self.has_only_magic_for(found)
            && let Some(get) = self.unguarded(magic.get, name)
        {
            return self.call_magic(get, name, None).map(Value::into_dereferenced);
        }
        match found {
            Found::Declared(property) if property.has_hooks() => {
                return self.read_hooked(property, reading).map(Value::into_dereferenced);
            }
            Found::Static if reading == Reading::Loud && magic.get.is_none() => found.complain(self.class(), name)?,
            _ => {}
        }
        self.stored_under(found, name)
            .map_or_else(|| self.read_missing(found, name, reading).map(Value::into_dereferenced), Ok)
    }

    /// The result may be a reference.
    pub(crate) fn read_hooked(&self, property: &'static Property, reading: Reading) -> Throws<Value> {
        match property.get_hook {
            Some(hook) => hook.call_stored(self.into(), []),
            None if property.slot.is_none() => {
                Err(error(format_args!("Property {}::${} is write-only", self.class(), property.name)))
            }
            None => self.read_backing(property, reading),
        }
    }

    pub(crate) fn read_backing(&self, property: &'static Property, reading: Reading) -> Throws<Value> {
        match self.raw(property) {
            None if let Some(holder) = self.holder_of(Found::Declared(property))? => {
                holder.read_backing(property, reading)
            }
            None if reading == Reading::Loud => {
                self.report_missing(Found::Declared(property), &property.name).map(|()| Value::NULL)
            }
            value => Ok(value.unwrap_or_default()),
        }
    }

    /// The result may be a reference.
    pub(crate) fn read_missing(&self, found: Found, name: &Str, reading: Reading) -> Throws<Value> {
        if let Some(overloads) = self.overloaded_properties() {
            return overloads.read_as(self, Access::Property(name), reading);
        }
        if self.are_elements_properties() {
            return overloaded::read(self, &name.into(), reading);
        }
        let magic = &self.class().data().magic;
        let isset = if reading == Reading::Quiet { self.unguarded(magic.isset, name) } else { None };
        if let Some(holder) = self.holder_unless_magic(found, isset.or(magic.get), name)? {
            return self.on_behalf(&holder, name, || holder.read(found, name, reading));
        }
        if self.allows_magic(found) {
            if let Some(isset) = isset {
                if !self.call_magic(isset, name, None)?.is_truthy() {
                    return Ok(Value::NULL);
                }
                if let Some(value) = self.stored_under(found, name) {
                    return Ok(value);
                }
            }
            if let Some(get) = self.unguarded(magic.get, name) {
                let value = self.call_magic(get, name, None)?;
                return match (found, value.as_reference()) {
                    (Found::Declared(property), Some(reference)) => {
                        property.admit_reference(reference).map(|()| value.clone())
                    }
                    (Found::Declared(property), None) if !property.admits(&value) => {
                        property.admit_from_getter(value, self.class())
                    }
                    _ => Ok(value),
                };
            }
        }
        if let Some(holder) = self.holder_of(found)? {
            return self.on_behalf(&holder, name, || holder.read(found, name, reading));
        }
        if reading == Reading::Loud {
            self.report_missing(found, name)?;
        }
        Ok(Value::NULL)
    }

    #[cold]
    pub(crate) fn report_missing(&self, found: Found, name: &Str) -> Throws<()> {
        match found {
            Found::Declared(property) if property.declared.is_some() => return Err(uninitialized(property)),
            Found::Static => {}
            _ => found.complain(self.class(), name)?,
        }
        warn(format_args!("Undefined property: {}::${}", self.class(), name.up_to_nul()))
    }

    pub(crate) fn has(&self, found: Found, name: &Str) -> Throws<bool> {
        if self.has_only_magic_for(found) {
            let Some(isset) = self.unguarded(self.class().magic.isset, name) else { return Ok(false) };
            return Ok(self.call_magic(isset, name, None)?.is_truthy());
        }
        if let Found::Declared(property) = found
            && property.has_hooks()
        {
            return Ok(!self.read(found, name, Reading::Quiet)?.is_null());
        }
        match self.stored_under(found, name) {
            Some(value) => Ok(!value.is_null()),
            None if let Some(holder) = self.holder_unless_magic(found, self.class().magic.isset, name)? => {
                self.on_behalf(&holder, name, || holder.has(found, name))
            }
            None if let Some(overloads) = self.overloaded_properties() => overloads.isset(self, Access::Property(name)),
            None if self.are_elements_properties() => overloaded::isset(self, &name.into()),
            None => match self.unguarded(self.class().magic.isset, name) {
                Some(isset) if self.allows_magic(found) => Ok(self.call_magic(isset, name, None)?.is_truthy()),
                _ => Ok(false),
            },
        }
    }
}

#[cold]
pub fn uninitialized(property: &Property) -> Thrown {
    let kind = if property.is_static() { "static property" } else { "property" };
    error(format_args!("Typed {kind} {property} must not be accessed before initialization"))
}
