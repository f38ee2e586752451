//! Telling objects apart, and what the prelude's classes ask about their subclasses.

use sengi_core::builtin::prelude_files;
use sengi_core::error::argument_type_error;
use sengi_core::{Array, Class, Object, Str, Throws, Value, builtin};

#[builtin(pure)]
fn spl_object_id(object: &Object) -> i64 {
    object.id()
}

#[builtin(pure, text = Ascii)]
fn spl_object_hash(object: &Object) -> Str {
    let mut digits = [b'0'; 32];
    for (digit, shift) in digits.iter_mut().zip((0..16).rev()) {
        *digit = b"0123456789abcdef"[(object.id() >> (4 * shift)) as usize & 0xF];
    }
    Str::new(&digits)
}

#[builtin]
fn spl_classes() -> Array {
    let files = prelude_files().filter(|file| file.extension() == "SPL");
    let mut names: Vec<_> = files.flat_map(|file| file.classes()).filter(|name| !name.starts_with("__")).collect();
    names.sort();
    names.iter().map(|name| (name.as_str(), name.as_str())).collect()
}

/// The name of the built-in class that an object's class is or extends.
pub fn builtin_name(object: &Object) -> &'static [u8] {
    let mut lineage = std::iter::successors(Some(object.class()), |class| class.parent());
    lineage.find(|class| class.is_internal()).map_or(&[], |class| class.name())
}

/// An object whose constructor has not run.
#[builtin(hidden)]
fn __instantiate(class: &Str) -> Throws<Object> {
    Class::named(class)?.instantiate()
}

/// Whether the program has replaced a method, in an object's class or a named one.
#[builtin(hidden)]
fn __overrides(subject: &Value, method: &[u8]) -> bool {
    let class = subject.as_object().map(Object::class).or_else(|| Class::loaded(subject.as_str()?));
    let method = class.filter(|class| !class.is_internal()).and_then(|class| class.method(method));
    method.is_some_and(|method| !method.definition().is_internal())
}

/// Whether a built-in class shows something else in place of the object's properties.
#[builtin(hidden)]
fn __is_overloaded(object: &Object) -> Throws<bool> {
    Ok(object.overridden_properties()?.is_some())
}

/// The name of the class that the calling method's argument of that number names, which must descend from `base`.
#[builtin(hidden)]
fn __subclass_argument(name: &Str, base: &Str, number: i64, #[default("")] alternative: &Str) -> Throws<Str> {
    let found = Class::find(name)?.filter(|class| Class::loaded(base).is_some_and(|base| class.is_subclass_of(base)));
    let problem = format_args!("must be a class name derived from {base}{alternative}, {name} given");
    Ok(found.ok_or_else(|| argument_type_error(number as usize, problem))?.name().clone())
}
