//! Type tests and conversions.

use sengi_core::error::{argument_error, value_error};
use sengi_core::value::numeric;
use sengi_core::{Array, Reference, Resource, Str, Tag, Throws, Value, View, builtin};

#[builtin(pure, text = Ascii)]
pub fn gettype(value: &Value) -> &'static str {
    match value.view() {
        View::Bool(_) => "boolean",
        View::Int(_) => "integer",
        View::Float(_) => "double",
        View::String(_) => "string",
        View::Array(_) => "array",
        View::Object(_) => "object",
        View::Resource(resource) if resource.is_closed() => "resource (closed)",
        View::Resource(_) => "resource",
        View::Null | View::Reference(_) => "NULL",
    }
}

#[builtin(pure)]
fn get_debug_type(value: &Value) -> Str {
    match value.view() {
        View::Resource(resource) if resource.is_closed() => "resource (closed)".into(),
        View::Resource(resource) => format!("resource ({})", resource.type_name()).into(),
        _ => value.type_name().split(|&byte| byte == 0).next().unwrap_or_default().into(),
    }
}

#[builtin]
fn settype(#[shown("mixed")] var: &Reference, r#type: &[u8]) -> Throws<bool> {
    let value = var.get();
    let converted: Value = match &r#type.to_ascii_lowercase()[..] {
        b"int" | b"integer" => value.to_int()?.into(),
        b"float" | b"double" => value.to_float()?.into(),
        b"bool" | b"boolean" => value.to_bool()?.into(),
        b"string" => value.to_str()?.into(),
        b"array" => value.to_array()?.into(),
        b"object" => value.to_object()?.into(),
        b"null" => Value::NULL,
        b"resource" => return Err(value_error("Cannot convert to resource type")),
        _ => return Err(argument_error(2, "must be a valid type")),
    };
    var.set(converted).map(|()| true)
}

/// The integer that a string starts with in a base, where zero leaves the base to its prefix. It saturates.
fn parse_in_base(text: &[u8], base: i64) -> i64 {
    let (sign, unsigned) = match &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count()..] {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (base, digits) = match (base, unsigned) {
        (0 | 16, [b'0', b'x' | b'X', digits @ ..]) => (16, digits),
        (0 | 2, [b'0', b'b' | b'B', digits @ ..]) => (2, digits),
        (0, [b'0', digits @ ..]) => (8, digits),
        (0, _) => (10, unsigned),
        (2..=36, _) => (base, unsigned),
        _ => return 0,
    };
    let digits = digits.iter().map_while(|&byte| char::from(byte).to_digit(base as u32));
    digits.fold(0_i64, |total, digit| total.saturating_mul(base).saturating_add(sign * i64::from(digit)))
}

#[builtin(self_contained)]
fn intval(value: &Value, #[default(10)] base: i64) -> Throws<i64> {
    match value.as_str() {
        Some(text) if base != 10 => Ok(parse_in_base(text, base)),
        _ => value.to_int(),
    }
}

#[builtin(self_contained, alias = "doubleval")]
fn floatval(value: &Value) -> Throws<f64> {
    value.to_float()
}

#[builtin(self_contained)]
fn boolval(value: &Value) -> Throws<bool> {
    value.to_bool()
}

#[builtin(operation, self_contained)]
fn strval(value: &Value) -> Throws<Str> {
    value.to_str()
}

macro_rules! tag_tests {
    ($($name:ident $(or $alias:literal)* as $intrinsic:ident: $tags:pat,)*) => {$(
        #[builtin(pure, intrinsic = $intrinsic $(, alias = $alias)*)]
        fn $name(value: &Value) -> bool {
            matches!(value.tag(), $tags)
        }
    )*};
}

tag_tests! {
    is_null as IsNull: Tag::Null,
    is_bool as IsBool: Tag::Bool,
    is_int or "is_integer" or "is_long" as IsInt: Tag::Int,
    is_float or "is_double" as IsFloat: Tag::Float,
    is_string as IsString: Tag::String,
    is_array as IsArray: Tag::Array,
    is_object as IsObject: Tag::Object,
    is_scalar as IsScalar: Tag::Bool | Tag::Int | Tag::Float | Tag::String,
}

#[builtin(pure)]
fn is_numeric(value: &Value) -> bool {
    value.as_str().map_or(value.as_number(), |text| numeric::parse(text)).is_some()
}

fn is_array_or(value: &Value, interface: &str) -> bool {
    is_array(value) || value.as_object().is_some_and(|object| object.class().implements(interface))
}

#[builtin(pure)]
fn is_iterable(value: &Value) -> bool {
    is_array_or(value, "Traversable")
}

#[builtin(pure)]
fn is_countable(value: &Value) -> bool {
    is_array_or(value, "Countable")
}

#[builtin]
fn is_resource(value: &Value) -> bool {
    value.as_resource().is_some_and(|resource| !resource.is_closed())
}

#[builtin(extension = "Core", text = Ascii)]
fn get_resource_type(resource: &Resource) -> &'static str {
    resource.type_name()
}

#[builtin(extension = "Core")]
fn get_resource_id(resource: &Resource) -> i64 {
    resource.id()
}

#[builtin(extension = "Core")]
fn get_resources(#[default(null)] r#type: Option<&Str>) -> Throws<Array> {
    const TYPES: [&str; 6] = ["Unknown", "stream", "persistent stream", "stream-context", "stream filter", "process"];
    if r#type.is_some_and(|name| !TYPES.iter().any(|known| name == *known)) {
        return Err(argument_error(1, "must be a valid resource type"));
    }
    // The standard streams are only made when something asks for them.
    for name in ["STDIN", "STDOUT", "STDERR"] {
        sengi_core::constant::find(name.as_bytes());
    }
    let wanted = Resource::all().into_iter().filter(|resource| r#type.is_none_or(|name| name == resource.type_name()));
    Ok(wanted.map(|resource| (resource.id(), resource)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_choose_the_base() {
        for (text, base, expected) in
            [("0x1A", 0, 26), ("-012", 0, -10), ("0b11", 0, 3), ("0b11", 16, 0xB11), ("z", 36, 35)]
        {
            assert_eq!(parse_in_base(text.as_bytes(), base), expected, "{text}");
        }
        assert_eq!(parse_in_base(b"-ffffffffffffffffff", 16), i64::MIN);
    }
}
