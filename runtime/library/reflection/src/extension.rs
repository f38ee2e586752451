//! What `ReflectionExtension` needs.

use sengi_core::builtin::prelude_files;
use sengi_core::{Array, Class, Object, Str, Throws, Value, builtin};

use crate::routine::Routine;
use crate::{members, printer};

pub fn reflect(name: Option<&str>) -> Throws<Option<Object>> {
    name.map(|name| Class::builtin("ReflectionExtension").construct(Array::list([name]))).transpose()
}

/// Its classes and interfaces, as they are declared.
fn classes(extension: &[u8]) -> Vec<Class> {
    let files = prelude_files().filter(|file| file.extension().as_bytes() == extension);
    let classes = files.flat_map(|file| file.classes()).filter_map(|name| Class::loaded(name.as_bytes()));
    classes.filter(|class| !class.is_hidden()).collect()
}

#[builtin(hidden)]
fn __class_names_of_extension(extension: &[u8]) -> Array {
    Array::list(classes(extension).into_iter().map(Class::name))
}

#[builtin(hidden)]
fn __classes_of_extension(extension: &[u8]) -> Throws<Array> {
    members::reflect_by_name(classes(extension).into_iter())
}

#[builtin(hidden)]
fn __print_class(name: &[u8]) -> Throws<Str> {
    printer::class(&Class::named(name)?.into()).map(Str::formatted)
}

#[builtin(hidden)]
fn __print_function(name: &Value, indent: &Str) -> Throws<Str> {
    Ok(Str::formatted(printer::routine(&Routine::given(name)?, &indent.to_string())))
}
