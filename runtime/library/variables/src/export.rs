//! `var_export`.

use std::cell::RefCell;

use rustc_hash::{FxBuildHasher, FxHashSet};
use sengi_core::error::{E_WARNING, check_pending, report};
use sengi_core::value::float;
use sengi_core::{Array, Global, Key, Object, Str, StrBuilder, Throws, Value, View, builtin, output};

use crate::members;

fn write_string(text: &mut StrBuilder, bytes: &[u8]) {
    text.push(b'\'');
    for &byte in bytes {
        match byte {
            b'\'' | b'\\' => text.append([b'\\', byte]),
            0 => text.append(r#"' . "\0" . '"#),
            _ => text.push(byte),
        }
    }
    text.push(b'\'');
}

fn write_scalar(text: &mut StrBuilder, value: &Value) {
    match value.view() {
        View::Bool(value) => text.push_display(value),
        // Its digits alone would read back as a float.
        View::Int(i64::MIN) => text.push_display(format_args!("{}-1", i64::MIN + 1)),
        View::Int(int) => text.push_int(int),
        View::Float(float) => {
            let digits = float::to_serialized(float);
            text.append(&digits);
            if float.is_finite() && !digits.contains(&b'.') {
                text.append(".0");
            }
        }
        View::String(string) => write_string(text, string),
        _ => text.append("NULL"),
    }
}

/// Runs `walk` unless the object is being exported already. `__debugInfo` may well export its object, so the mark that
/// the dumps share would not do.
fn unless_open<R>(object: &Object, walk: impl FnOnce() -> R) -> Option<R> {
    static OPEN: Global<RefCell<FxHashSet<i64>>> = Global::new(RefCell::new(FxHashSet::with_hasher(FxBuildHasher)));
    let is_new = OPEN.borrow_mut().insert(object.id());
    let result = is_new.then(walk)?;
    OPEN.borrow_mut().remove(&object.id());
    Some(result)
}

fn write(text: &mut StrBuilder, value: &Value, indent: usize) -> Throws<()> {
    let nested = match value.view() {
        View::Array(array) => array.guard_recursion(|| write_array(text, array, indent)),
        View::Object(object) => unless_open(object, || write_object(text, object, indent)),
        _ => {
            write_scalar(text, value);
            return Ok(());
        }
    };
    nested.unwrap_or_else(|| {
        text.append("NULL");
        report(E_WARNING, "var_export does not handle circular references")
    })
}

/// What is nested starts on a line of its own.
fn start_compound(text: &mut StrBuilder, indent: usize) {
    if indent > 0 {
        text.push(b'\n');
        text.push_repeated(b' ', indent);
    }
}

fn write_array(text: &mut StrBuilder, array: &Array, indent: usize) -> Throws<()> {
    start_compound(text, indent);
    text.append("array (\n");
    for (key, value) in array.iter() {
        text.push_repeated(b' ', indent + 2);
        match key {
            Key::Int(index) => text.push_int(index),
            Key::String(name) => write_string(text, &name),
        }
        write_element(text, &value, indent)?;
    }
    text.push_repeated(b' ', indent);
    text.push(b')');
    Ok(())
}

fn write_element(text: &mut StrBuilder, value: &Value, indent: usize) -> Throws<()> {
    text.append(" => ");
    write(text, value, indent + 2)?;
    text.append(",\n");
    Ok(())
}

fn write_object(text: &mut StrBuilder, object: &Object, indent: usize) -> Throws<()> {
    start_compound(text, indent);
    let class = object.class().name();
    if let Some(case) = object.case_name() {
        text.push_display(format_args!("\\{class}::{case}"));
        return Ok(());
    }
    let is_plain = *class == *"stdClass";
    if is_plain {
        text.append("(object) array(\n");
    } else {
        text.push_display(format_args!("\\{class}::__set_state(array(\n"));
    }
    for (key, value) in members::for_export(object)? {
        text.push_repeated(b' ', indent + 3);
        match key {
            Key::Int(index) => text.push_int(index),
            Key::String(mangled) => write_string(text, members::unmangle(&mangled).0),
        }
        write_element(text, &value, indent)?;
    }
    text.push_repeated(b' ', indent);
    text.append(if is_plain { ")" } else { "))" });
    Ok(())
}

#[builtin(self_contained)]
fn var_export(value: &Value, #[default(false)] r#return: bool) -> Throws<Option<Str>> {
    let mut text = StrBuilder::new();
    write(&mut text, value, 0)?;
    if r#return {
        return Ok(Some(text.finish()));
    }
    output::write(&text);
    check_pending().map(|()| None)
}
