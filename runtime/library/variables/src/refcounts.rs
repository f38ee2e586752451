//! `debug_zval_dump`. The counts are this runtime's own.

use sengi_core::abi::layout::IMMORTAL_COUNT;
use sengi_core::{Throws, Value, View, builtin, output};

use crate::dump::{close, dump_property_name, dump_scalar, indent};
use crate::members;

/// `borrowed` is how many of its counts the dump itself holds.
fn dump(value: &Value, depth: usize, borrowed: u32) -> Throws<()> {
    let count = match value.identity() {
        Some((count, _)) if count < IMMORTAL_COUNT / 2 => format!("refcount({})", count - borrowed),
        _ => "interned".into(),
    };
    indent(depth);
    let nested = match value.view() {
        View::Reference(reference) => {
            output::print(format_args!("reference {count} {{\n"));
            Some(dump(&reference.get(), depth + 1, 1))
        }
        View::Array(array) => array.guard_recursion(|| {
            let packed = if array.is_packed() && !array.is_empty() { "packed " } else { "" };
            let gap = if count == "interned" { " " } else { "" };
            output::print(format_args!("array({}) {packed}{count}{gap}{{\n", array.len()));
            array.stored_iter().try_for_each(|(key, element)| {
                indent(depth + 1);
                output::print(format_args!("[{key}]=>\n"));
                dump(&element, depth + 1, 1)
            })
        }),
        View::Object(object) if object.case_name().is_none() => object.guard_recursion(|| {
            let mut members = members::for_debugging(object)?;
            members.retain(|member| member.value.is_ok());
            let (class, id) = (members::short_name(object.class()), object.id());
            output::print(format_args!("object({class})#{id} ({}) {count}{{\n", members.len()));
            members.into_iter().try_for_each(|member| {
                dump_property_name(&member.key, depth + 1);
                dump(&member.value.unwrap_or_default(), depth + 1, 1)
            })
        }),
        _ => {
            dump_leaf(value, &count);
            return Ok(());
        }
    };
    if nested.transpose()?.is_some() {
        return close(depth);
    }
    output::write(b"*RECURSION*\n");
    Ok(())
}

fn dump_leaf(value: &Value, count: &str) {
    match value.view() {
        View::String(text) => output::print(format_args!("string({}) \"{text}\" {count}\n", text.len())),
        View::Resource(it) => {
            output::print(format_args!("resource({}) of type ({}) {count}\n", it.id(), it.type_name()))
        }
        View::Object(case) => {
            output::print(format_args!("enum({}::{})\n", case.class(), case.case_name().unwrap_or_default()))
        }
        _ => dump_scalar(value),
    }
}

#[builtin]
fn debug_zval_dump(value: &Value, values: &[Value]) -> Throws<()> {
    [value].into_iter().chain(values).try_for_each(|value| dump(value, 0, 0))
}
