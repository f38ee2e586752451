//! Objects of built-in classes that answer `[]`, and perhaps `->`, by themselves: without `ArrayAccess` or `__get`.

use sengi_abi::operator::Action;

use super::read::Reading;
use crate::error::error;
use crate::place::{Change, modify_temporary};
use crate::{Object, Str, Throws, Value};

#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// One that the class does not declare.
    Property(&'a Str),
    Element(&'a Value),
    /// `$object[]`.
    NextElement,
}

pub trait Overloads {
    /// Whether it answers for properties as well as for elements.
    fn has_properties(&self) -> bool {
        false
    }

    fn read(&self, object: &Object, access: Access) -> Throws<Value>;

    fn isset(&self, object: &Object, access: Access) -> Throws<bool>;

    /// What `??` and `empty` see.
    fn read_quietly(&self, object: &Object, access: Access) -> Throws<Value> {
        if self.isset(object, access)? { self.read(object, access) } else { Ok(Value::NULL) }
    }

    /// Reads what is about to be written into.
    fn descend(&self, object: &Object, access: Access) -> Throws<Value> {
        self.read(object, access)
    }

    fn write(&self, object: &Object, _access: Access, _value: &Value) -> Throws<()> {
        Err(error(format_args!("Cannot use object of type {} as array", object.class())))
    }

    fn unset(&self, object: &Object, access: Access) -> Throws<()> {
        self.write(object, access, &Value::NULL)
    }
}

impl dyn Overloads + '_ {
    pub(crate) fn read_as(&self, object: &Object, access: Access, reading: Reading) -> Throws<Value> {
        match reading {
            Reading::Loud => self.read(object, access),
            Reading::Quiet => self.read_quietly(object, access),
        }
    }

    /// The keys of `change` lead on from what `access` names.
    pub(crate) fn modify(&self, object: &Object, access: Access, change: Change) -> Throws<Value> {
        let write = |value: Value| self.write(object, access, &value).map(|()| value);
        match change.action {
            _ if !change.keys.is_empty() => {}
            Action::Assign => return write(change.operand),
            Action::Unset => return self.unset(object, access).map(|()| Value::NULL),
            Action::BindReference => return Err(error("Cannot assign by reference to overloaded object")),
            action if action.reads() => return change.update(self.read(object, access)?, write),
            _ => {}
        }
        let inner = if change.only_unsets() { self.read(object, access)? } else { self.descend(object, access)? };
        modify_temporary(inner, change)
    }
}

impl Object {
    #[inline]
    pub(crate) fn overloaded_elements(&self) -> Option<&dyn Overloads> {
        self.native_state()?.overloads()
    }

    #[inline]
    pub(crate) fn overloaded_properties(&self) -> Option<&dyn Overloads> {
        self.overloaded_elements().filter(|overloads| overloads.has_properties())
    }
}
