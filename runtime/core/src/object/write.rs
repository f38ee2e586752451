//! Writing properties: finding the [place](crate::place) that a name stands for, or the methods that stand in for it.

use std::cell::RefCell;

use sengi_abi::operator::Action;

use super::Access;
use super::lookup::{self, Found};
use super::read::Reading;
use crate::class::{Property, Traits};
use crate::error::{E_NOTICE, deprecate, error, report};
use crate::place::{self, Change, Place};
use crate::value::slot::Slot;
use crate::{Class, Global, Native, Object, Str, Tag, Thrown, Throws, Value};

/// The readonly slots that `clone` lets be written once more.
static REINITIALIZABLE: Global<RefCell<Vec<*const Slot>>> = Global::new(RefCell::new(Vec::new()));

pub fn reinitializing<R>(copy: &Object, run: impl FnOnce() -> R) -> R {
    REINITIALIZABLE.borrow_mut().extend(copy.slots().iter().map(std::ptr::from_ref));
    let result = run();
    REINITIALIZABLE.borrow_mut().retain(|slot| !copy.slots().as_ptr_range().contains(slot));
    result
}

fn is_reinitializable(slot: &Slot) -> bool {
    REINITIALIZABLE.borrow().contains(&std::ptr::from_ref(slot))
}

impl Object {
    /// `$object->name = $value`, as code in that scope does it.
    pub fn set(&self, name: &Str, value: Value, scope: Option<Class>) -> Throws<()> {
        self.modify(lookup::find(self.class(), name, scope), name, scope, Change::assign(value)).map(drop)
    }

    /// Assigns a property as the class that declares it does.
    #[inline]
    pub fn set_as_owner(&self, property: &'static Property, value: Value) -> Throws<()> {
        let (found, scope) = (self.find_as_owner(property), Some(property.class));
        if let Found::Declared(found) = found
            && let Some(slot) = self.plain_slot(found, scope)
            && found.admits(&value)
        {
            slot.set(value);
            return Ok(());
        }
        self.modify(found, &property.name, scope, Change::assign(value)).map(drop)
    }

    /// The property's slot, if assigning to it from that scope does nothing but store a value of its type.
    #[inline(always)]
    pub(crate) fn plain_slot(&self, property: &Property, scope: Option<Class>) -> Option<&Slot> {
        if property.has_hooks() {
            return None;
        }
        let slot = self.slot(property.slot?);
        let is_plain = slot.peek(|old| old.tag() != Tag::Ref && !old.is_unset())
            // An empty slot may be a lazy one.
            && (!slot.is_undef() || self.has_only_slots())
            && (!property.restricts_writes() || (slot.is_undef() && scope == Some(property.class)));
        is_plain.then_some(slot)
    }

    /// `unset($object->name)`.
    pub fn unset(&self, name: &Str, scope: Option<Class>) -> Throws<()> {
        self.modify(lookup::find(self.class(), name, scope), name, scope, Change::of(Action::Unset)).map(drop)
    }

    /// What `&$object->name` gives.
    pub fn reference_to(&self, name: &Str, scope: Option<Class>) -> Throws<crate::Reference> {
        self.modify(lookup::find(self.class(), name, scope), name, scope, Change::of(Action::MakeReference))
            .map(crate::Reference::new)
    }

    /// Stores a value, or binds a reference, in a declared property. Only its type is checked.
    pub fn set_raw(&self, property: &'static Property, value: Value) -> Throws<()> {
        let action = if value.tag() == Tag::Ref { Action::BindReference } else { Action::Assign };
        let slot = property.slot.ok_or_else(|| error(format_args!("Must not write to virtual property {property}")))?;
        Place::property(self.slot(slot), property).modify(Change { action, operand: value, keys: &[] }).map(drop)
    }

    /// Stores a property of a built-in class, whatever its visibility and type.
    pub fn set_field(&self, name: &str, value: impl Into<Value>) {
        match self.class().builtin_property(name).and_then(|property| property.slot) {
            Some(slot) => match self.slot(slot).reference() {
                Some(reference) => reference.slot().set(value.into()),
                None => self.slot(slot).set(value.into()),
            },
            None => self.insert_dynamic_property(&name.into(), value.into()),
        }
    }

    /// What PHP says before it makes a dynamic property.
    pub fn permit_dynamic_property(&self, name: &Str) -> Throws<()> {
        match self.class() {
            class if class.has(Traits::STRICT_PROPERTIES) => {
                Err(error(format_args!("Cannot create dynamic property {class}::${name}")))
            }
            class if class.has(Traits::DYNAMIC_PROPERTIES) => Ok(()),
            class => deprecate(format_args!("Creation of dynamic property {class}::${name} is deprecated")),
        }
    }

    pub(crate) fn modify(&self, found: Found, name: &Str, scope: Option<Class>, change: Change) -> Throws<Value> {
        if change.action == Action::Assign
            && change.keys.is_empty()
            && self.has_only_magic_for(found)
            && let Some(set) = self.unguarded(self.class().magic.set, name)
        {
            return self.call_magic(set, name, Some(change.operand.clone())).map(|_| change.operand);
        }
        let is_present = match found {
            Found::Declared(property) if property.has_hooks() => return self.modify_hooked(property, scope, change),
            Found::Declared(property) => property.slot.is_some_and(|slot| !self.slot(slot).is_undef()),
            Found::Dynamic if let Some(native) = self.native_state().filter(|native| native.is_assignable(name)) => {
                return modify_native(native, name, change);
            }
            Found::Dynamic if let Some(overloads) = self.overloaded_properties() => {
                return overloads.modify(self, Access::Property(name), change);
            }
            Found::Dynamic => self.stored_dynamic_property(name).is_some(),
            _ => self.stored_under(found, name).is_some(),
        };
        let magic = &self.class().data().magic;
        let method = match change.action {
            Action::Assign if change.keys.is_empty() => magic.set,
            Action::Unset if change.keys.is_empty() => magic.unset,
            _ => magic.get,
        };
        if !is_present && let Some(holder) = self.holder_unless_magic(found, method, name)? {
            return self.on_behalf(&holder, name, || holder.modify(found, name, scope, change));
        }
        if !is_present && self.are_elements_properties() {
            return by_name(name, change, |change| place::overloaded::modify(self, change));
        }
        if !is_present
            && self.allows_magic(found)
            && let Some(method) = self.unguarded(method, name)
        {
            return self.modify_magically(found, name, scope, method, change);
        }
        match found {
            Found::Declared(property) => self.modify_declared(property, scope, change),
            _ => found.complain(self.class(), name).and_then(|()| self.modify_dynamic(name, is_present, change)),
        }
    }

    /// Assigns a dynamic property and gives what is to be released, or gives the value back if anything could interfere.
    #[inline]
    pub(crate) fn store_dynamic(&self, name: &Str, value: Value) -> Result<Value, Value> {
        let (class, is_mangled) = (self.class(), name.starts_with(b"\0"));
        let is_watched = class.magic.set.is_some()
            || class.magic.shortcuts.container.is_some()
            || self.is_hollow()
            || self.native_state().is_some();
        if is_watched || is_mangled || class.has(Traits::STRICT_PROPERTIES) || !class.has(Traits::DYNAMIC_PROPERTIES) {
            return Err(value);
        }
        self.dynamic_slot().edit(|properties| match properties.as_array_mut() {
            Some(properties) => place::quick::store(properties, &name.into(), value),
            None => Err(value),
        })
    }

    fn modify_dynamic(&self, name: &Str, is_present: bool, change: Change) -> Throws<Value> {
        if !is_present {
            if change.only_unsets() {
                return Ok(Value::NULL);
            }
            self.permit_dynamic_property(name)?;
            if change.action.expects_value() {
                self.report_missing(Found::Dynamic, name)?;
                self.insert_dynamic_property(name, Value::NULL);
            }
        }
        by_name(name, change, |change| Place::variable(self.dynamic_slot()).modify(change))
    }

    /// Changes the stored value, without hooks or magic.
    pub(crate) fn modify_declared(
        &self,
        property: &'static Property,
        scope: Option<Class>,
        change: Change,
    ) -> Throws<Value> {
        let slot = property.slot.ok_or_else(|| error(format_args!("Must not write to virtual property {property}")))?;
        let slot = self.slot(slot);
        if slot.is_undef()
            && let Some(holder) = self.holder_of(Found::Declared(property))?
        {
            return holder.modify_declared(property, scope, change);
        }
        if slot.is_undef() && change.action.expects_value() {
            self.report_missing(Found::Declared(property), &property.name)?;
            if slot.is_undef() {
                slot.set(Value::NULL);
            }
        }
        if property.restricts_writes() {
            let is_direct = change.is_direct();
            let is_allowed = property.is_writable_from(scope);
            if !is_direct && (property.is_readonly() || !is_allowed) {
                // An object in the property can change, since the property does not.
                return match slot.get() {
                    value
                        if value.tag() == Tag::Object
                            && (change.action != Action::BindReference || !change.keys.is_empty()) =>
                    {
                        place::modify_temporary(value, change)
                    }
                    value if value.is_undef() && change.only_unsets() => Ok(Value::NULL),
                    _ if property.is_readonly() => Err(readonly(property, "indirectly modify")),
                    _ => Err(property.refuse_write("indirectly modify", scope)),
                };
            }
            if matches!(change.action, Action::Compound(_)) && (property.is_readonly() || !is_allowed) {
                return change.update(slot.get(), |value| self.modify_declared(property, scope, Change::assign(value)));
            }
            let verb = if change.action == Action::Unset { "unset" } else { "modify" };
            if property.is_readonly() && !slot.is_undef() && !is_reinitializable(slot) {
                return Err(readonly(property, verb));
            }
            if !is_allowed {
                return Err(property.refuse_write(verb, scope));
            }
            // Only a write that succeeds uses the permission up.
            let result = Place::property(slot, property).modify(change)?;
            REINITIALIZABLE.borrow_mut().retain(|&other| !std::ptr::eq(other, slot));
            return Ok(result);
        }
        // Assigning to it next calls `__set`, and compiled code only asks about that for an object with extra state.
        if change.action == Action::Unset && self.class().data().magic.set.is_some() {
            self.ensure_extra();
        }
        Place::property(slot, property).modify(change)
    }

    fn modify_hooked(&self, property: &'static Property, scope: Option<Class>, change: Change) -> Throws<Value> {
        let (class, name) = (self.class(), &property.name);
        // A built-in class has a lone `get` hook where PHP computes a property that passes for readonly.
        if property.set_hook.is_none() && property.class.is_internal() {
            // An object in the property can change, since the property does not.
            let is_unlisted = self.native_state().is_some_and(|native| !native.lists_virtual_properties());
            if is_unlisted && !change.is_direct() {
                return place::modify_temporary(self.read_hooked(property, Reading::Loud)?, change);
            }
            let is_unset = change.action == Action::Unset && change.keys.is_empty();
            return Err(if is_unset {
                error(format_args!("Cannot unset {class}::${name}"))
            } else if is_unlisted {
                error(format_args!("Cannot modify readonly property {class}::${name}"))
            } else {
                readonly(property, "modify")
            });
        }
        let write = |value: Value| match property.set_hook {
            None if property.slot.is_none() => Err(error(format_args!("Property {class}::${name} is read-only"))),
            None => self.modify_declared(property, scope, Change::assign(value)),
            Some(_) if !property.is_writable_from(scope) => Err(property.refuse_write("modify", scope)),
            Some(hook) => hook.call_on(self, [value.clone()]).map(|_| value),
        };
        match change.action {
            _ if !change.keys.is_empty() => {}
            Action::Assign => return write(change.operand),
            Action::Unset if property.class.is_internal() => {
                return Err(error(format_args!("Cannot unset {class}::${name}")));
            }
            Action::Unset => return Err(error(format_args!("Cannot unset hooked property {class}::${name}"))),
            Action::BindReference => {
                if property.get_hook.is_some_and(|hook| hook.signature().returns_reference) {
                    self.read_hooked(property, Reading::Loud)?;
                }
                return Err(error("Cannot assign by reference to overloaded object"));
            }
            action if action.reads() => {
                return change.update(self.read_hooked(property, Reading::Loud)?.into_dereferenced(), write);
            }
            _ => {}
        }
        match self.read_hooked(property, Reading::Loud)? {
            value if matches!(value.tag(), Tag::Ref | Tag::Object) => place::modify_temporary(value, change),
            _ => Err(error(format_args!("Indirect modification of {class}::${name} is not allowed"))),
        }
    }

    fn modify_magically(
        &self,
        found: Found,
        name: &Str,
        scope: Option<Class>,
        method: &'static crate::Function,
        change: Change,
    ) -> Throws<Value> {
        match change.action {
            _ if !change.keys.is_empty() => {}
            Action::Assign => {
                return self.call_magic(method, name, Some(change.operand.clone())).map(|_| change.operand);
            }
            Action::Unset => return self.call_magic(method, name, None).map(|_| Value::NULL),
            action if action.reads() => {
                let old = self.read_missing(found, name, Reading::Loud)?.into_dereferenced();
                return change.update(old, |value| self.modify(found, name, scope, Change::assign(value)));
            }
            _ => {}
        }
        let value = self.read_missing(found, name, Reading::Loud)?;
        if !matches!(value.tag(), Tag::Ref | Tag::Object) {
            report(
                E_NOTICE,
                format_args!("Indirect modification of overloaded property {}::${name} has no effect", self.class()),
            )?;
        }
        if change.keys.is_empty() && change.action == Action::BindReference {
            return Err(error("Cannot assign by reference to overloaded object"));
        }
        place::modify_temporary(value, change)
    }
}

/// Makes a change to a property as one to the element of that name.
fn by_name(name: &Str, change: Change, modify: impl FnOnce(Change) -> Throws<Value>) -> Throws<Value> {
    match change.keys {
        [] => modify(Change { keys: &[name.into()], ..change }),
        keys => modify(Change { keys: &[&[name.into()], keys].concat(), ..change }),
    }
}

/// Only assignments reach the state. Any other change is made to a copy.
fn modify_native(native: &dyn Native, name: &Str, change: Change) -> Throws<Value> {
    let old = native.property(name).unwrap_or_default();
    let write = |value: Value| native.assign(name, &value).map(|()| value);
    match change.action {
        _ if !change.keys.is_empty() => place::modify_temporary(old, change),
        Action::Assign => write(change.operand),
        action if action.reads() => change.update(old, write),
        _ => place::modify_temporary(old, change),
    }
}

#[cold]
fn readonly(property: &Property, verb: &str) -> Thrown {
    error(format_args!("Cannot {verb} readonly property {property}"))
}

/// The error for writing a property of something that is no object.
#[cold]
pub fn modify_non_object(value: &Value, name: &Str, change: &Change) -> Throws<Value> {
    let verb = match change.action {
        _ if change.only_unsets() => return Ok(Value::NULL),
        _ if !change.keys.is_empty() => "modify",
        Action::Assign | Action::Compound(_) => "assign",
        action if action.reads() => "increment/decrement",
        _ => "modify",
    };
    Err(error(format_args!("Attempt to {verb} property \"{name}\" on {}", value.value_name())))
}
