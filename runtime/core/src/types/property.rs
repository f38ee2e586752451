//! Checking what is stored in typed properties, directly or through a reference.

use sengi_abi::declaration::Keywords;

use super::Context;
use crate::class::Property;
use crate::error::type_error;
use crate::value::compare::identical;
use crate::{Reference, Thrown, Throws, Value, stack};

impl Property {
    #[inline]
    pub(crate) fn admits(&self, value: &Value) -> bool {
        self.declared.as_ref().is_none_or(|declared| declared.admits(value, Context::of(self.class)))
    }

    /// The value as the property would hold it, if it can.
    fn coerce(&self, value: &Value) -> Throws<Option<Value>> {
        match &self.declared {
            Some(declared) if !self.admits(value) => {
                let is_widening = value.as_int().is_some() && declared.has(Keywords::FLOAT);
                declared.coerce(value, is_widening || stack::is_strict())
            }
            _ => Ok(Some(value.clone())),
        }
    }

    /// The value that assigning would store.
    #[inline]
    pub(crate) fn admit(&self, value: Value) -> Throws<Value> {
        if self.admits(&value) { Ok(value) } else { self.coerce(&value)?.ok_or_else(|| self.mismatch(&value)) }
    }

    /// Refuses a value other than null that only weak typing would let in.
    pub fn check_strictly(&self, value: &Value) -> Throws<()> {
        let is_widening = value.as_int().is_some() && self.declared.as_ref().is_some_and(|it| it.has(Keywords::FLOAT));
        if value.is_null() || is_widening || self.admits(value) { Ok(()) } else { Err(self.mismatch(value)) }
    }

    /// What `__get` gave for the property after it was unset.
    pub(crate) fn admit_from_getter(&self, value: Value, class: crate::Class) -> Throws<Value> {
        self.coerce(&value)?.ok_or_else(|| {
            let declared = self.declared.as_ref().map(|declared| declared.declared.to_string()).unwrap_or_default();
            type_error(format_args!(
                "Value of type {} returned from {class}::__get() must be compatible with unset property {self} of type {declared}",
                value.type_name()
            ))
        })
    }

    #[cold]
    pub(crate) fn mismatch(&self, value: &Value) -> Thrown {
        type_error(format_args!("Cannot assign {} to property {}", value.value_name(), self.with_type()))
    }

    /// "A::$b of type int".
    pub(crate) fn with_type(&self) -> String {
        format!(
            "{self} of type {}",
            self.declared.as_ref().map(|declared| declared.declared.to_string()).unwrap_or_default()
        )
    }

    /// Checks a reference that is about to be put in the property, coercing its value if no other property minds.
    pub(crate) fn admit_reference(&self, reference: &Reference) -> Throws<()> {
        let value = reference.get();
        if self.admits(&value) {
            return Ok(());
        }
        let coerced = self.admit(value.clone())?;
        if let Some(holder) = reference.constraints().first() {
            let (given, holder, own) = (value.value_name(), holder.with_type(), self.with_type());
            return Err(type_error(format_args!(
                "Reference with value of type {given} held by property {holder} is not compatible with property {own}"
            )));
        }
        reference.slot().set(coerced);
        Ok(())
    }
}

/// The value that every property which holds the reference agrees to store.
pub fn admit_to_reference(reference: &Reference, value: Value) -> Throws<Value> {
    let mut agreed: Option<(&Property, Value)> = None;
    for property in reference.constraints() {
        let refusal = || format!("Cannot assign {} to reference held by property", value.value_name());
        let coerced = property
            .coerce(&value)?
            .ok_or_else(|| type_error(format_args!("{} {}", refusal(), property.with_type())))?;
        let (first, stored) = agreed.get_or_insert_with(|| (property, coerced.clone()));
        if stored.tag() != coerced.tag() || (stored.tag() != value.tag() && !identical(stored, &coerced)) {
            let (first, second) = (first.with_type(), property.with_type());
            return Err(type_error(format_args!(
                "{} {first} and property {second}, as this would result in an inconsistent type conversion",
                refusal()
            )));
        }
    }
    Ok(agreed.map_or(value, |(_, stored)| stored))
}
