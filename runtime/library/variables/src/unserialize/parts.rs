//! Reading the labelled sequences of values that SPL's `Serializable` classes write, like `x:i:0;a:0:{};m:a:0:{}`.

use sengi_core::error::throw_new;
use sengi_core::{Array, ArrayReference, Throws, Value, builtin};

use super::{Failure, Reader};
use crate::types::gettype;

/// A stack of parts, the first on top, each with its label, value and offsets. The last has no value: there the text
/// ends or stops making sense; below it is the text's length.
#[builtin(hidden)]
fn __unserialize_parts(data: &[u8]) -> Throws<Array> {
    let mut parts = Reader::run(data, |reader| {
        let mut parts = Vec::new();
        loop {
            let label = &reader.rest()[..reader.rest().iter().take_while(|byte| b"xm:;,".contains(byte)).count()];
            let mut part: Array =
                [("label", Value::from(label)), ("start", reader.position.into())].into_iter().collect();
            reader.position += label.len();
            let value = reader.value();
            part.insert("end", reader.position);
            match value {
                Ok(value) => part.insert("value", value.into_dereferenced()),
                Err(Failure::Thrown(thrown)) => return Err(thrown),
                Err(Failure::Malformed) => return Ok([parts, vec![Value::from(part), data.len().into()]].concat()),
            }
            parts.push(part.into());
        }
    })?;
    parts.reverse();
    Ok(Array::list(parts))
}

fn field(parts: &Array, name: &str) -> Option<Value> {
    parts.values().next_back()?.into_array()?.get(name)
}

/// Whether any text is left, or a part with that label is next.
#[builtin(hidden)]
fn __has_part(parts: &Array, #[default(null)] label: Option<&[u8]>) -> bool {
    match label {
        Some(_) => field(parts, "label").is_some_and(|found| found.as_str().map(|found| found.as_bytes()) == label),
        None => field(parts, "start").and_then(|start| start.as_int()) != parts.get(0).and_then(|end| end.as_int()),
    }
}

/// The next value, which must have that label and one of the `types` of `gettype`.
#[builtin(hidden)]
fn __take_part(parts: ArrayReference, label: &[u8], #[default("")] types: &[u8]) -> Throws<Value> {
    let fits =
        |value: &Value| types.is_empty() || types.split(|&byte| byte == b'|').any(|it| it == gettype(value).as_bytes());
    let stack = parts.get();
    let is_labelled = __has_part(&stack, Some(label));
    let Some(value) = field(&stack, "value").filter(|value| is_labelled && fits(value)) else {
        let offset = field(&stack, if is_labelled { "end" } else { "start" }).unwrap_or_default().to_int()?;
        let length = stack.get(0).unwrap_or_default().to_int()?;
        return Err(throw_new("UnexpectedValueException", format_args!("Error at offset {offset} of {length} bytes")));
    };
    drop(stack);
    parts.modify(Array::pop);
    Ok(value)
}
