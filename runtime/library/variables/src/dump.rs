//! `var_dump`.

use sengi_core::error::check_pending;
use sengi_core::value::float;
use sengi_core::{Array, Key, Object, Raw, Throws, Value, View, builtin, output};

use crate::members::{self, Member, Owner};

/// An output handler sees each write, so these are the ones that PHP makes.
pub fn indent(depth: usize) {
    output::write(margin(depth).as_bytes());
}

fn margin(depth: usize) -> String {
    "  ".repeat(depth)
}

fn dump(stored: &Value, depth: usize) -> Throws<()> {
    indent(depth);
    let (value, marker) = (stored.dereferenced(), if stored.as_reference().is_some() { "&" } else { "" });
    let nested = match value.view() {
        View::Array(array) => array.guard_recursion(|| dump_array(array, marker, depth)),
        View::Object(object) => match object.case_name() {
            Some(case) => {
                output::print(format_args!("{marker}enum({}::{case})\n", object.class()));
                return check_pending();
            }
            None => object.guard_recursion(|| dump_object(object, marker, depth)),
        },
        _ => {
            output::write(marker.as_bytes());
            dump_scalar(&value);
            return check_pending();
        }
    };
    nested.unwrap_or_else(|| {
        output::write(b"*RECURSION*\n");
        Ok(())
    })
}

pub fn dump_scalar(value: &Value) {
    match value.view() {
        View::Bool(value) => output::print(format_args!("bool({value})\n")),
        View::Int(int) => output::print(format_args!("int({int})\n")),
        View::Float(float) => output::print(format_args!("float({})\n", float::to_serialized(float))),
        View::String(text) => {
            output::print(format_args!("string({}) \"", text.len()));
            output::write(text);
            output::write(b"\"\n");
        }
        View::Resource(it) => output::print(format_args!("resource({}) of type ({})\n", it.id(), it.type_name())),
        _ => output::write(b"NULL\n"),
    }
}

fn dump_array(array: &Array, marker: &str, depth: usize) -> Throws<()> {
    output::print(format_args!("{marker}array({}) {{\n", array.len()));
    for (key, value) in array.stored_iter() {
        output::print(format_args!("{}[{key}]=>\n", margin(depth + 1)));
        dump(&value, depth + 1)?;
    }
    close(depth)
}

fn dump_object(object: &Object, marker: &str, depth: usize) -> Throws<()> {
    let members = members::for_debugging(object)?;
    let count = members.iter().filter(|member| member.value.is_ok()).count();
    let class = members::short_name(object.class());
    let laziness = match object.lazy_plan() {
        Some(plan) if !plan.is_proxy => "lazy ghost ",
        None if object.proxied().is_none() => "",
        _ => "lazy proxy ",
    };
    output::print(format_args!("{marker}{laziness}object({class})#{} ({count}) {{\n", object.id()));
    for Member { key, value } in members {
        dump_property_name(&key, depth + 1);
        match value {
            Ok(value) => dump(&value, depth + 1)?,
            Err(declared) => {
                indent(depth + 1);
                output::print(format_args!("uninitialized({declared})\n"));
            }
        }
    }
    close(depth)
}

pub fn dump_property_name(key: &Key, depth: usize) {
    indent(depth);
    match key {
        Key::Int(index) => output::print(format_args!("[{index}]=>\n")),
        Key::String(mangled) => match members::unmangle(mangled) {
            (name, Owner::Anyone) => output::print(format_args!("[\"{}\"]=>\n", Raw(name))),
            (name, Owner::Family) => output::print(format_args!("[\"{}\":protected]=>\n", Raw(name))),
            (name, Owner::Class(class)) => {
                output::print(format_args!("[\"{}\":\"{}\":private]=>\n", Raw(name), Raw(class)));
            }
        },
    }
}

pub fn close(depth: usize) -> Throws<()> {
    indent(depth);
    output::write(b"}\n");
    check_pending()
}

#[builtin(self_contained)]
fn var_dump(value: &Value, values: &[Value]) -> Throws<()> {
    [value].into_iter().chain(values).try_for_each(|value| dump(value, 0))
}
