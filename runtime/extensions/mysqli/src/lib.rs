//! mysqli, in its two forms: most methods are also a function that takes the object first.

/// Declares built-ins in both forms. After the class comes the name of the functions' first parameter.
macro_rules! both_forms {
    ($class:tt as $first:tt; $(
        #[forms($function:tt, $method:tt $($options:tt)*)]
        fn $name:ident($this:ident: &Object $($parameters:tt)*) -> $result:ty $body:block
    )*) => {$(
        #[sengi_core::builtin(name = $method $($options)*)]
        fn $name($this: &Object $($parameters)*) -> $result $body

        const _: () = {
            #[sengi_core::builtin(name = $function $($options)*)]
            fn function(#[name($first)] #[php($class)] object: &Object $($parameters)*) -> $result {
                let $this = object;
                $body
            }
        };
    )*};
}

/// Declares the functions that read a property.
macro_rules! property_functions {
    ($class:tt as $first:tt, $read:ident; $($function:tt: $property:tt -> $returns:tt;)*) => {$(
        const _: () = {
            #[sengi_core::builtin(name = $function, returns = $returns)]
            fn function(#[name($first)] #[php($class)] object: &Object) -> Throws<Value> {
                $read(object, $property.as_bytes())
            }
        };
    )*};
}

mod commands;
mod connecting;
mod constants;
mod link;
mod queries;
mod report;
mod result;
mod statement;
mod transactions;

use sengi_core::error::{argument_error, catch, error};
use sengi_core::{Array, Object, Thrown, Throws, Value, prelude, stack};

prelude!("mysqli.php");

/// The number that a method's argument has in the form that is running.
fn argument(number: usize) -> usize {
    if stack::running_name().contains(&b':') { number } else { number + 1 }
}

fn not_empty(text: &[u8], number: usize) -> Throws<()> {
    if text.is_empty() { Err(argument_error(argument(number), "must not be empty")) } else { Ok(()) }
}

fn not_negative(value: i64, number: usize) -> Throws<usize> {
    value.try_into().map_err(|_| argument_error(argument(number), "must be greater than or equal to 0"))
}

fn closed(this: &Object) -> Thrown {
    error(format_args!("{} object is already closed", this.class()))
}

fn incomplete(this: &Object) -> Thrown {
    error(format_args!("{} object is not fully initialized", this.class()))
}

fn too_early() -> Thrown {
    error("Property access is not allowed yet")
}

/// What `var_dump` shows: the computed properties that can be read at present, and the program's own.
fn shown(this: &Object, read: fn(&Object, &[u8]) -> Throws<Value>) -> Throws<Option<Array>> {
    let mut shown = Array::new();
    for property in this.class().properties().filter(|property| property.class.is_internal()) {
        match read(this, &property.name) {
            Ok(value) => shown.insert(&property.name, value),
            Err(thrown) => drop(catch(thrown)?),
        }
    }
    for (name, value) in this.mangled_properties().iter() {
        shown.insert(name, value);
    }
    Ok(Some(shown))
}
