//! `serialize`.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sengi_core::array::{AsKey, KeyRef};
use sengi_core::class::Property;
use sengi_core::error::{throw_new, type_error, warning};
use sengi_core::object::Member;
use sengi_core::value::float;
use sengi_core::{Array, Global, Key, Object, Str, StrBuilder, Throws, Value, View, builtin};
use sengi_strings::short_float;

use crate::hooks::Hooks;
use crate::incomplete;
use crate::members;

/// Numbers the values as `unserialize` will, so that a later one can point back.
#[derive(Default)]
struct Numbering {
    count: Cell<i64>,
    /// By address. Each is kept alive, or another could take its address.
    known: RefCell<FxHashMap<usize, (Option<i64>, Value)>>,
}

/// The room that the first object brings, which spares the table its smallest steps of growth.
const TYPICAL_OBJECTS: usize = 28;

type Shared = Rc<Numbering>;

/// While a `Serializable` object serializes itself, its calls continue the outer numbering.
static OUTER: Global<RefCell<Option<Shared>>> = Global::new(RefCell::new(None));

struct Serializer {
    text: StrBuilder,
    numbering: Shared,
    /// The properties of the objects that are being written, as they were when each was reached.
    waiting: Vec<(&'static Property, Value)>,
}

impl Serializer {
    /// Runs `work`, inside which other calls start afresh unless they are invited.
    fn run<R>(work: impl FnOnce(&mut Serializer) -> R) -> R {
        let outer = OUTER.take();
        let result = work(&mut Serializer {
            text: StrBuilder::with_capacity(200),
            numbering: outer.clone().unwrap_or_default(),
            waiting: Vec::new(),
        });
        OUTER.replace(outer);
        result
    }

    #[inline(always)]
    fn counted(&mut self, prefix: &str, bytes: &[u8], suffix: &str) {
        self.text.append(prefix);
        self.text.push_int(bytes.len() as i64);
        self.text.append(":\"");
        self.text.append(bytes);
        self.text.push(b'"');
        self.text.append(suffix);
    }

    #[inline(always)]
    fn integer(&mut self, prefix: &str, int: i64) {
        self.text.append(prefix);
        self.text.push_int(int);
        self.text.push(b';');
    }

    fn float(&mut self, float: f64) {
        self.text.append("d:");
        if !short_float::try_push(&mut self.text, float) {
            self.text.append(float::to_serialized(float));
        }
        self.text.push(b';');
    }

    /// Numbers a value. If it was there before, gives its number, or `None` where it was written as null.
    fn recognise(&mut self, stored: &Value, value: &Value) -> Option<Option<i64>> {
        let Numbering { count, known } = &*self.numbering;
        count.update(|count| count + 1);
        let shared = if value.as_object().is_some() { value } else { stored.as_reference().map(|_| stored)? };
        let mut known = known.borrow_mut();
        if known.is_empty() {
            known.reserve(TYPICAL_OBJECTS);
        }
        let earlier = match known.entry(shared.identity()?.1) {
            Entry::Occupied(entry) => entry.get().0,
            Entry::Vacant(entry) => {
                entry.insert((Some(count.get()), shared.clone()));
                return None;
            }
        };
        if earlier.is_some() && stored.as_reference().is_some() {
            count.update(|count| count - 1);
        }
        Some(earlier)
    }

    /// Nothing can point back at a number or a string that is no reference, so it only has to be counted.
    #[inline(always)]
    fn value(&mut self, stored: &Value) -> Throws<()> {
        match stored.view() {
            View::Int(int) => self.integer("i:", int),
            View::String(string) => self.counted("s:", string, ";"),
            View::Float(float) => self.float(float),
            _ => return self.any_value(stored),
        }
        self.numbering.count.update(|count| count + 1);
        Ok(())
    }

    fn any_value(&mut self, stored: &Value) -> Throws<()> {
        let value = stored.dereferenced();
        match (self.recognise(stored, &value), value.view()) {
            (Some(Some(number)), _) => self.integer(if stored.as_reference().is_some() { "R:" } else { "r:" }, number),
            (Some(None), _) | (_, View::Null | View::Reference(_)) => self.text.append("N;"),
            (_, View::Bool(value)) => self.integer("b:", value.into()),
            (_, View::Int(int)) => self.integer("i:", int),
            (_, View::Resource(_)) => self.integer("i:", 0),
            (_, View::Float(float)) => self.float(float),
            (_, View::String(string)) => self.counted("s:", string, ";"),
            (_, View::Array(array)) => self.array(array)?,
            (_, View::Object(object)) => self.object(object)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, count: usize) {
        self.text.push_int(count as i64);
        self.text.append(":{");
    }

    #[inline(always)]
    fn element(&mut self, key: KeyRef, stored: &Value) -> Throws<()> {
        match key {
            KeyRef::Int(index) => self.integer("i:", index),
            KeyRef::String(name) => self.counted("s:", name, ";"),
            KeyRef::Bytes(name) => self.counted("s:", name, ";"),
        }
        self.value(stored)
    }

    fn array(&mut self, array: &Array) -> Throws<()> {
        self.text.append("a:");
        self.open(array.len());
        for ((key, _), stored) in array.lent_iter().zip(array.stored_values()) {
            // A reference with one holder has no number, so an array that it leads back to cannot be pointed at.
            let is_itself = stored.as_array().is_some_and(|inner| inner.address() == array.address());
            self.element(key, &if is_itself { Value::NULL } else { stored })?;
        }
        self.text.push(b'}');
        Ok(())
    }

    fn properties(&mut self, class: &[u8], properties: impl ExactSizeIterator<Item = (Key, Value)>) -> Throws<()> {
        self.counted("O:", class, ":");
        self.open(properties.len());
        for (key, stored) in properties {
            self.element(key.as_key(), &stored)?;
        }
        self.text.push(b'}');
        Ok(())
    }

    fn object(&mut self, object: &Object) -> Throws<()> {
        let (class, name) = (object.class(), object.class().name());
        if !members::is_serializable(class) {
            let name = members::short_name(class);
            return Err(throw_new("Exception", format_args!("Serialization of '{name}' is not allowed")));
        }
        let hooks = Hooks::of(class);
        if let Some(case) = object.case_name() {
            self.counted("E:", &Str::concat(&[name, b":", &case]), ";");
            Ok(())
        } else if let Some((original, properties)) = incomplete::contents(object) {
            self.properties(&original, properties.stored_iter())
        } else if hooks.serialize {
            let not_an_array = || type_error(format_args!("{name}::__serialize() must return an array"));
            let data = object.call_method("__serialize", [])?.into_array().ok_or_else(not_an_array)?;
            self.properties(name, data.stored_iter())
        } else if hooks.interface {
            self.custom(object)
        } else if hooks.sleep {
            let Some(chosen) = sleep(object)? else {
                self.text.append("N;");
                return Ok(());
            };
            self.properties(name, chosen.into_iter())
        } else {
            self.stored_properties(name, &with_state(object)?)
        }
    }

    fn stored_properties(&mut self, class: &[u8], object: &Object) -> Throws<()> {
        let declared = object.class().instance_properties();
        if !object.dynamic_properties().is_empty() || declared.iter().any(|property| property.get_hook.is_some()) {
            let mut members = object.members();
            members.retain(|member| member.value.is_some());
            let keyed = |member: Member| (Key::String(member.mangled_name()), member.value.unwrap_or_default());
            return self.properties(class, members.into_iter().map(keyed));
        }
        let first = self.waiting.len();
        for &property in declared {
            if !property.is_hidden()
                && let Some(stored) = object.listed_value(property)?
            {
                self.waiting.push((property, stored));
            }
        }
        self.counted("O:", class, ":");
        self.open(self.waiting.len() - first);
        for index in first..self.waiting.len() {
            let (property, stored) = (self.waiting[index].0, std::mem::take(&mut self.waiting[index].1));
            self.counted("s:", &property.mangled_name(), ";");
            self.value(&stored)?;
        }
        self.waiting.truncate(first);
        self.text.push(b'}');
        Ok(())
    }

    fn custom(&mut self, object: &Object) -> Throws<()> {
        OUTER.replace(Some(self.numbering.clone()));
        let result = object.call_method("serialize", []);
        OUTER.take();
        let name = object.class().name();
        match result?.view() {
            View::String(data) => {
                self.counted("C:", name, ":");
                self.text.push_display(format_args!("{}:{{{data}}}", data.len()));
            }
            View::Null => {
                let value = Value::from(object);
                let address = value.identity().map_or(0, |(_, address)| address);
                self.numbering.known.borrow_mut().insert(address, (None, value));
                self.text.append("N;");
            }
            _ => return Err(throw_new("Exception", format_args!("{name}::serialize() must return a string or NULL"))),
        }
        Ok(())
    }
}

/// The object whose properties are written, which for a lazy one may take initialising it.
fn with_state(object: &Object) -> Throws<Object> {
    if object.lazy_plan().is_some_and(|plan| plan.skips_serialization) {
        Ok(object.clone())
    } else {
        object.initialized()
    }
}

/// The properties that `__sleep` names.
fn sleep(object: &Object) -> Throws<Option<Vec<(Key, Value)>>> {
    let class = object.class().name();
    let complain = || {
        warning(format_args!(
            "{class}::__sleep() should return an array only containing the names of instance-variables to serialize"
        ))
    };
    let Some(names) = object.call_method("__sleep", [])?.into_array() else { return complain().map(|()| None) };
    let (members, mut chosen) = (members::all(&with_state(object)?), Vec::<(Key, Value)>::new());
    for name in names.values() {
        if name.as_str().is_none() {
            complain()?;
        }
        let name = name.to_str()?;
        let keys = [name.clone(), Str::concat(&[b"\0", class, b"\0", &name]), Str::concat(&[b"\0*\0", &name])];
        let member = keys.map(Key::String).into_iter().find_map(|key| members.iter().find(|member| member.key == key));
        match member.map(|member| (&member.key, &member.value)) {
            Some((key, _)) if chosen.iter().any(|(earlier, _)| earlier == key) => {
                warning(format_args!("\"{name}\" is returned from __sleep() multiple times"))?;
            }
            Some((key, Ok(value))) => chosen.push((key.clone(), value.clone())),
            Some((_, Err(_))) => {}
            None => warning(format_args!("\"{name}\" returned as member variable from __sleep() but does not exist"))?,
        }
    }
    Ok(Some(chosen))
}

#[builtin]
fn serialize(value: &Value) -> Throws<Str> {
    Serializer::run(|serializer| serializer.value(value).map(|()| std::mem::take(&mut serializer.text).finish()))
}

/// Serializes each of the values, with one numbering.
#[builtin(hidden)]
fn __serialize_parts(values: &Array) -> Throws<Array> {
    Serializer::run(|serializer| {
        let mut part = |value| serializer.value(&value).map(|()| Value::from(std::mem::take(&mut serializer.text)));
        values.values().map(&mut part).collect()
    })
}

/// Writes each label as it is and then its value, which may be a reference, with one numbering.
pub fn serialize_labelled(parts: impl IntoIterator<Item = (Str, Value)>) -> Throws<Str> {
    Serializer::run(|serializer| {
        for (label, stored) in parts {
            serializer.text.append(label);
            serializer.value(&stored)?;
        }
        Ok(std::mem::take(&mut serializer.text).finish())
    })
}
