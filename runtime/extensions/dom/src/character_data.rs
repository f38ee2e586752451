//! Editing text by offsets in characters.

use std::ops::Range;

use sengi_core::error::argument_error;
use sengi_core::{Object, Str, Throws, True, Value, builtin};
use sengi_ext_libxml::names;
use sengi_ext_libxml::tree::Node;

use crate::faults::Fault;
use crate::objects::{is_modern, node_of, wrap};

fn span(node: &Node, offset: i64, count: i64) -> Option<Range<usize>> {
    // The standard takes a negative count for a huge one.
    let count = usize::try_from(count).ok().or(is_modern(node).then_some(usize::MAX))?;
    let text = node.value();
    let start = names::boundaries(&text).nth(offset.try_into().ok()?)?;
    let length = names::boundaries(&text[start..]).nth(count);
    Some(start..length.map_or(text.len(), |length| start + length))
}

#[builtin(hidden)]
fn dom_substring_data(node: &Object, offset: i64, count: i64) -> Throws<Value> {
    let node = node_of(node)?;
    span(&node, offset, count).map_or_else(|| Fault::IndexSize.raise(&node), |span| Ok(node.value().slice(span).into()))
}

#[builtin(hidden)]
fn dom_append_data(node: &Object, more: &[u8]) -> Throws<True> {
    node_of(node)?.append_value(more);
    Ok(True)
}

#[builtin(hidden)]
fn dom_replace_data(node: &Object, offset: i64, count: i64, new: &[u8]) -> Throws<Value> {
    let node = node_of(node)?;
    let Some(span) = span(&node, offset, count) else { return Fault::IndexSize.raise(&node) };
    let old = node.value();
    node.set_value(Str::concat(&[&old[..span.start], new, &old[span.end..]]));
    Ok(true.into())
}

#[builtin(hidden)]
fn dom_insert_data(node: &Object, offset: i64, new: &[u8]) -> Throws<Value> {
    dom_replace_data(node, offset, 0, new)
}

#[builtin(hidden)]
fn dom_delete_data(node: &Object, offset: i64, count: i64) -> Throws<Value> {
    dom_replace_data(node, offset, count, b"")
}

#[builtin(hidden)]
fn dom_split_text(node: &Object, offset: i64) -> Throws<Value> {
    let node = node_of(node)?;
    if offset < 0 {
        return Err(argument_error(1, "must be greater than or equal to 0"));
    }
    let Some(Range { start, .. }) = span(&node, offset, 0) else {
        return if is_modern(&node) { Err(Fault::IndexSize.throw()) } else { Ok(Value::FALSE) };
    };
    let rest = node.create_text(node.value().slice(start..));
    node.set_value(node.value().slice(..start));
    if let Some(parent) = node.parent() {
        parent.insert(&rest, node.next_sibling().as_ref());
    }
    Ok(wrap(&rest).into())
}

#[builtin(hidden)]
fn dom_is_whitespace_in_element_content(node: &Object) -> Throws<bool> {
    Ok(names::is_blank(&node_of(node)?.value()))
}
