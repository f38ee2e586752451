//! Default values and the arguments of attributes, spelled much as code would.

use sengi_core::stack::trace::escape;
use sengi_core::value::float;
use sengi_core::{Value, View};

pub fn literal(value: &Value) -> String {
    match value.view() {
        View::Bool(value) => value.to_string(),
        View::Int(int) => int.to_string(),
        View::Float(number) => {
            let text = float::to_serialized(number);
            let is_integral = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
            format!("{text}{}", if is_integral { ".0" } else { "" })
        }
        View::String(text) => format!("'{}'", text.iter().map(|&byte| escape(byte)).collect::<String>()),
        View::Array(array) => {
            let is_list = array.is_list();
            let elements = array.iter().map(|(key, element)| match is_list {
                true => literal(&element),
                false => format!("{} => {}", literal(&key.into()), literal(&element)),
            });
            format!("[{}]", elements.collect::<Vec<_>>().join(", "))
        }
        View::Object(object) => match object.case_name() {
            Some(case) => format!("{}::{case}", object.class()),
            None => format!("object({})", object.class()),
        },
        _ => "NULL".to_owned(),
    }
}
