//! Declared properties, and the values of static ones.

use std::cell::OnceCell;
use std::fmt::{self, Display, Formatter};

use sengi_abi::declaration::{ClassKind, Modifiers, PropertyDeclaration, Visibility};
use sengi_abi::operator::Action;

use super::{attribute, evaluate};
use crate::call::method::scope_name;
use crate::error::{deprecate, error};
use crate::global::leak;
use crate::object::read::uninitialized;
use crate::place::{Change, Place};
use crate::types::Type;
use crate::value::slot::Slot;
use crate::{Class, Function, Str, Tag, Thrown, Throws, Value, program};

/// A property as one class declares it. Subclasses that do not redeclare it share the record.
pub struct Property {
    pub name: Str,
    pub class: Class,
    pub declaration: &'static PropertyDeclaration,
    pub declared: Option<Type>,
    pub get_hook: Option<&'static Function>,
    pub set_hook: Option<&'static Function>,
    /// `None` if it is static or virtual.
    pub slot: Option<usize>,
    /// The topmost class that declares it, whose relatives see it if it is protected.
    pub(super) root: Class,
    is_hidden: bool,
    restricts_writes: bool,
    mangled_name: OnceCell<Str>,
    default: OnceCell<Option<Value>>,
    static_value: Slot,
}

impl Property {
    pub(super) fn new(declaration: &'static PropertyDeclaration, class: Class, slot: Option<usize>) -> Property {
        let hook = |id| leak(program::function(id, Some(class)));
        Property {
            name: (&declaration.name).into(),
            class,
            declaration,
            declared: declaration.declared.as_ref().map(Type::new),
            get_hook: declaration.get_hook.map(hook),
            set_hook: declaration.set_hook.map(hook),
            slot,
            root: class,
            is_hidden: class.is_internal()
                && (super::is_hidden_name(&declaration.name)
                    || attribute(&declaration.annotations, "Sengi\\Hidden").is_some()),
            restricts_writes: declaration.modifiers.contains(Modifiers::READONLY)
                || declaration.set_visibility.is_some(),
            mangled_name: OnceCell::new(),
            default: OnceCell::new(),
            static_value: Slot::new(Value::UNDEF),
        }
    }

    #[inline]
    pub fn visibility(&self) -> Visibility {
        self.declaration.visibility
    }

    /// Who may write it. A readonly property is `protected(set)` unless it says otherwise.
    pub fn set_visibility(&self) -> Visibility {
        let implied = if self.is_readonly() { Visibility::Protected } else { Visibility::Public };
        self.declaration.set_visibility.unwrap_or(implied).max(self.visibility())
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.declaration.modifiers.contains(Modifiers::STATIC)
    }

    #[inline]
    pub fn is_readonly(&self) -> bool {
        self.declaration.modifiers.contains(Modifiers::READONLY)
    }

    pub fn is_virtual(&self) -> bool {
        self.slot.is_none() && !self.is_static()
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    #[inline]
    pub fn has_hooks(&self) -> bool {
        self.get_hook.is_some() || self.set_hook.is_some()
    }

    #[inline]
    pub(crate) fn restricts_writes(&self) -> bool {
        self.restricts_writes
    }

    /// Whether code in that scope may change it as often as it likes.
    #[inline(always)]
    pub(crate) fn is_freely_writable_from(&self, scope: Option<Class>) -> bool {
        !self.restricts_writes || (!self.is_readonly() && self.is_writable_from(scope))
    }

    fn allows(&self, visibility: Visibility, scope: Option<Class>) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Protected => self.root.is_related_to(scope),
            Visibility::Private => scope == Some(self.class),
        }
    }

    pub fn is_visible_from(&self, scope: Option<Class>) -> bool {
        self.allows(self.visibility(), scope)
    }

    pub(crate) fn is_writable_from(&self, scope: Option<Class>) -> bool {
        self.allows(self.set_visibility(), scope)
    }

    #[cold]
    pub(crate) fn refuse_write(&self, verb: &str, scope: Option<Class>) -> Thrown {
        let readonly =
            if self.is_readonly() && self.set_visibility() == Visibility::Protected { " readonly" } else { "" };
        error(format_args!(
            "Cannot {verb} {}(set){readonly} property {self} from {}",
            self.set_visibility(),
            scope_name(scope)
        ))
    }

    /// Its key in an object cast to an array.
    pub fn mangled_name(&self) -> Str {
        let mangle = || match self.visibility() {
            Visibility::Public => self.name.clone(),
            Visibility::Protected => Str::concat(&[b"\0*\0", &self.name]),
            Visibility::Private => Str::concat(&[b"\0", self.class.name(), b"\0", &self.name]),
        };
        self.mangled_name.get_or_init(mangle).clone()
    }

    /// `None` if it starts uninitialised.
    pub fn default_value(&self) -> Throws<Option<Value>> {
        if let Some(default) = self.default.get() {
            return Ok(default.clone());
        }
        let default = match (&self.declaration.default, &self.declared) {
            (None, declared) => declared.is_none().then_some(Value::NULL),
            (Some(default), declared) => Some(match (evaluate(default, Some(self.class))?, declared) {
                (value, Some(declared)) if !self.admits(&value) => {
                    declared.coerce(&value, true)?.ok_or_else(|| self.mismatch(&value))?
                }
                (value, _) => value,
            }),
        };
        Ok(self.default.get_or_init(|| default).clone())
    }

    /// The default, if it has been evaluated.
    pub fn evaluated_default(&self) -> Option<&Value> {
        self.default.get()?.as_ref()
    }

    pub(super) fn initialize(&self) -> Throws<()> {
        if self.static_value.is_undef() {
            self.static_value.set(self.default_value()?.unwrap_or(Value::UNDEF));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn static_slot(&self) -> &Slot {
        &self.static_value
    }

    /// The value of a static property, or `None` if it is not initialised.
    pub fn static_value(&self) -> Throws<Option<Value>> {
        self.class.initialize()?;
        Ok(self.static_value.get().defined())
    }

    /// Assigns to a static property, whatever its visibility.
    pub fn set_static_value(&'static self, value: Value) -> Throws<()> {
        self.class.initialize()?;
        Place::property(&self.static_value, self).assign(value).map(drop)
    }

    #[inline(always)]
    pub(crate) fn modify_static(&'static self, scope: Option<Class>, change: Change) -> Throws<Value> {
        if self.static_value.is_undef() && change.action.expects_value() {
            return Err(uninitialized(self));
        }
        if self.restricts_writes() && !self.is_writable_from(scope) {
            let is_direct = change.keys.is_empty() && change.action == Action::Assign;
            return match self.static_value.get() {
                value if value.tag() == Tag::Object && !is_direct => crate::place::modify_temporary(value, change),
                _ => Err(self.refuse_write(if is_direct { "modify" } else { "indirectly modify" }, scope)),
            };
        }
        Place::property(&self.static_value, self).modify(change)
    }
}

/// `Class::$name`.
impl Display for Property {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}::${}", self.class, self.name)
    }
}

impl Class {
    /// `Class::$name`, as code in that scope means it.
    pub(crate) fn static_property(self, name: &Str, scope: Option<Class>) -> Throws<&'static Property> {
        let property = match self.property(name) {
            Some(property) if !property.is_visible_from(scope) => {
                return Err(crate::object::lookup::invisible(property, self));
            }
            Some(property) if property.is_static() => property,
            _ => return Err(error(format_args!("Access to undeclared static property {self}::${name}"))),
        };
        self.initialize()?;
        if self.kind() == ClassKind::Trait {
            deprecate(format_args!(
                "Accessing static trait property {property} is deprecated, it should only be accessed on a class using the trait"
            ))?;
        }
        Ok(property)
    }
}
