//! The date classes. Each keeps a plain Rust value as its [`Content`], and shows it as properties.

mod date_time;
mod interval;
mod period;
mod time_zone;

use std::cell::RefCell;
use std::cmp::Ordering;

use sengi_core::error::{error, throw_new};
use sengi_core::object::unmangle;
use sengi_core::{Array, Class, Key, Native, Object, Str, Thrown, Throws, Value, prelude};

prelude!("date_time.php");
prelude!("date_period.php");

trait Content: Clone + 'static {
    /// The names of the properties that it may be shown as.
    const FIELDS: &[&str];

    fn fields(&self, object: &Object) -> Throws<Array>;

    /// `None` if the fields are malformed.
    fn from_fields(fields: &Array) -> Throws<Option<Self>>;

    fn compare(&self, other: &Object) -> Throws<Option<Ordering>>;

    fn store(self, object: &Object) {
        match object.native::<State<Self>>() {
            Some(state) => *state.0.borrow_mut() = self,
            None => _ = object.native_or(|| State(RefCell::new(self))),
        }
    }

    /// Whether its fields are properties in every respect, and not only in casts and dumps.
    const HAS_PROPERTIES: bool = false;
    /// The fields that a program may assign to.
    const ASSIGNABLE: &[&str] = &[];

    fn property(&self, _name: &[u8]) -> Option<Value> {
        None
    }

    fn with_property(self, _name: &[u8], _value: &Value) -> Throws<Self> {
        Ok(self)
    }

    /// `None` if no constructor has run.
    fn find(object: &Object) -> Option<Self> {
        object.native::<State<Self>>().map(|state| state.0.borrow().clone())
    }

    fn of(object: &Object) -> Throws<Self> {
        Self::find(object).ok_or_else(|| uninitialized(object.class()))
    }

    fn into_object(self, class: Class) -> Throws<Object> {
        class.instantiate().inspect(|object| self.store(object))
    }

    /// `__serialize`.
    fn serialize(object: &Object) -> Throws<Array> {
        let mut data = Self::of(object)?.fields(object)?;
        for (key, value) in own_properties::<Self>(&object.mangled_properties()) {
            data.insert(key, value);
        }
        Ok(data)
    }

    /// `__wakeup`, and the part of `__unserialize` that `__set_state` shares.
    fn restore(object: &Object, data: &Array) -> Throws<()> {
        let invalid =
            || error(format_args!("Invalid serialization data for {} object", built_in_ancestor(object.class())));
        Self::from_fields(data)?.map(|content| content.store(object)).ok_or_else(invalid)
    }

    fn set_state(class: &str, data: &Array) -> Throws<Object> {
        let object = Class::builtin(class).instantiate()?;
        Self::restore(&object, data).map(|()| object)
    }

    /// `__unserialize`.
    fn unserialize(object: &Object, data: &Array) -> Throws<()> {
        Self::restore(object, data)?;
        for (key, value) in own_properties::<Self>(data) {
            let Key::String(key) = key else { continue };
            let (owner, name) = unmangle(&key);
            let scope = match owner {
                None | Some(b"*") => Some(object.class()),
                Some(owner) => Class::loaded(owner),
            };
            if scope.is_some() {
                object.set(&Str::new(name), value, scope)?;
            }
        }
        Ok(())
    }
}

/// The properties that a program has added.
fn own_properties<C: Content>(all: &Array) -> impl Iterator<Item = (Key, Value)> {
    all.iter().filter(|(key, _)| !C::FIELDS.iter().any(|field| key.to_str() == **field))
}

struct State<C>(RefCell<C>);

impl<C: Content> Native for State<C> {
    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(State(self.0.clone())))
    }

    fn properties(&self, object: &Object) -> Throws<Option<Array>> {
        let (own, fields) = (object.mangled_properties(), C::of(object)?.fields(object)?);
        // Once php has listed such fields, the object also has ordinary properties of their names.
        if C::HAS_PROPERTIES {
            for (name, value) in fields.iter() {
                object.insert_dynamic_property(&name.to_str(), value);
            }
        }
        Ok(Some(own_properties::<C>(&own).chain(fields.iter()).collect()))
    }

    fn lists_properties(&self) -> bool {
        C::HAS_PROPERTIES
    }

    fn property(&self, name: &[u8]) -> Option<Value> {
        self.0.borrow().property(name)
    }

    fn is_assignable(&self, name: &[u8]) -> bool {
        C::ASSIGNABLE.iter().any(|field| field.as_bytes() == name)
    }

    fn assign(&self, name: &[u8], value: &Value) -> Throws<()> {
        // Converting the value may run a handler, so nothing stays borrowed.
        let content = self.0.borrow().clone();
        self.0.replace(content.with_property(name, value)?);
        Ok(())
    }

    fn compare(&self, left: &Object, right: &Object) -> Throws<Option<Ordering>> {
        C::of(left)?.compare(right)
    }
}

fn built_in_ancestor(class: Class) -> Class {
    std::iter::successors(Some(class), |class| class.parent()).last().unwrap_or(class)
}

fn uninitialized(class: Class) -> Thrown {
    let lineage =
        if class.is_internal() { String::new() } else { format!(" (inheriting {})", built_in_ancestor(class)) };
    let problem = "has not been correctly initialized by calling parent::__construct() in its constructor";
    throw_new("DateObjectError", format_args!("Object of type {class}{lineage} {problem}"))
}

/// Declares the methods by which objects of a class are stored and restored.
macro_rules! persistence {
    ($content:ty, $class:literal: $serialize:literal, $unserialize:literal, $wakeup:literal, $set_state:literal) => {
        const _: () = {
            #[builtin(name = $serialize)]
            fn serialize(this: &Object) -> Throws<Array> {
                <$content>::serialize(this)
            }

            #[builtin(name = $unserialize)]
            fn unserialize(this: &Object, data: &Array) -> Throws<()> {
                <$content>::unserialize(this, data)
            }

            #[builtin(
                        name = $wakeup,
                        deprecated = "since 8.5, this method is obsolete, as serialization hooks are provided by \
                              __unserialize() and __serialize()"
                    )]
            fn wake_up(this: &Object) -> Throws<()> {
                <$content>::restore(this, &this.mangled_properties())
            }

            #[builtin(name = $set_state, returns = $class)]
            fn set_state(array: &Array) -> Throws<Object> {
                <$content>::set_state($class, array)
            }
        };
    };
}
use persistence;

/// What a function warns of, its twin among the methods throws.
fn fail(exception: &str, problem: impl std::fmt::Display) -> Throws<()> {
    let name = sengi_core::stack::running_name();
    if name.contains(&b':') {
        Err(throw_new(exception, format_args!("{name}(): {problem}")))
    } else {
        sengi_core::error::warning(problem)
    }
}
