//! Query strings, in which brackets stand for nested arrays.

use memchr::memchr;
use sengi_core::error::{E_WARNING, argument_type_error, report, value_error};
use sengi_core::setting::Setting;
use sengi_core::{Array, Key, Reference, Str, StrBuilder, Throws, Value, View, builtin, constants, settings, stack};

use crate::components::split_at_first;
use crate::percent::{rawurlencode, urldecode, urlencode};

constants! {
    const PHP_QUERY_RFC1738: i64 = 1;
    const PHP_QUERY_RFC3986: i64 = 2;
}

settings! {
    pub INPUT_SEPARATORS = Setting::new("arg_separator.input", "&").per_directory();
    OUTPUT_SEPARATOR = Setting::new("arg_separator.output", "&").validated(|separator| Ok(!separator.is_empty()));
    pub MOST_VARIABLES = Setting::new("max_input_vars", "1000").per_directory();
    DEEPEST = Setting::new("max_input_nesting_level", "64").per_directory();
}

fn until_nul(text: &[u8]) -> &[u8] {
    split_at_first(text, 0).0
}

/// The variable that a name sets, and the keys below it, where `None` appends.
fn path(name: &[u8]) -> (Vec<u8>, Vec<Option<&[u8]>>) {
    let name = &name[name.iter().take_while(|&&byte| byte == b' ').count()..];
    let start = memchr(b'[', name).filter(|&start| start == 0 || name[start..].contains(&b']')).unwrap_or(name.len());
    let variable = name[..start].iter().map(|&byte| if b" .[".contains(&byte) { b'_' } else { byte }).collect();
    let (mut keys, mut rest) = (Vec::new(), &name[start..]);
    while let Some((key, Some(after))) = rest.strip_prefix(b"[").map(|inside| split_at_first(inside, b']')) {
        keys.push(Some(key).filter(|key| !matches!(key, [] | [b' ' | b'\t'..=b'\r'])));
        rest = after;
    }
    (variable, keys)
}

fn assign(array: &mut Array, key: Option<&[u8]>, deeper: &[Option<&[u8]>], value: Value) {
    let Some(key) = key.map(|key| Key::from(Str::new(key))).or_else(|| array.next_key().map(Key::Int)) else { return };
    let Some((next, deeper)) = deeper.split_first() else { return array.insert(key, value) };
    let existing = array.position_of(&key).map(|position| array.replace_at(position, Value::NULL));
    let mut inner = existing.and_then(Value::into_array).unwrap_or_default();
    assign(&mut inner, *next, deeper, value);
    array.insert(key, inner);
}

/// The key of the variable that a name sets.
pub fn variable_of(name: &[u8]) -> Vec<u8> {
    path(until_nul(name)).0
}

/// Sets what a name such as `a[b][]` stands for.
pub fn set_variable(variables: &mut Array, name: &[u8], value: Value) {
    let (variable, keys) = path(until_nul(name));
    // Browsers guard cookies with these prefixes, so no other name may turn into one.
    let is_forged =
        [&b"__Host-"[..], b"__Secure-"].iter().any(|prefix| variable.starts_with(prefix) && !name.starts_with(prefix));
    if keys.len() as i64 > DEEPEST.int() {
        variables.remove(&variable[..]);
    } else if !variable.is_empty() && !is_forged {
        assign(variables, Some(&variable), &keys, value);
    }
}

pub fn parse(query: &[u8]) -> Throws<Array> {
    let (separators, limit, mut variables) = (INPUT_SEPARATORS.text(), MOST_VARIABLES.int(), Array::new());
    for (pair, count) in
        until_nul(query).split(|byte| separators.contains(byte)).filter(|pair| !pair.is_empty()).zip(1..)
    {
        if count > limit {
            report(
                E_WARNING,
                format_args!(
                    "Input variables exceeded {limit}. To increase the limit change max_input_vars in php.ini."
                ),
            )?;
            break;
        }
        let (name, value) = split_at_first(pair, b'=');
        set_variable(&mut variables, &urldecode(name), urldecode(value.unwrap_or_default()).into());
    }
    Ok(variables)
}

#[builtin]
fn parse_str(string: &[u8], result: &Reference) -> Throws<()> {
    result.set(parse(string)?)
}

struct Builder<'a> {
    out: StrBuilder,
    numeric_prefix: &'a [u8],
    separator: &'a [u8],
    encode: fn(&[u8]) -> Vec<u8>,
}

impl Builder<'_> {
    /// The name is `None` for the outermost value. What contains itself is written once.
    fn add(&mut self, name: Option<&[u8]>, value: &Value) -> Throws<()> {
        let text = match value.view() {
            View::Array(array) => return array.guard_recursion(|| self.add_members(name, array)).unwrap_or(Ok(())),
            View::Object(case) if case.class().is_enum() => match case.field("value") {
                none if none.is_null() => {
                    return Err(value_error(format_args!(
                        "Unbacked enum {} cannot be converted to a string",
                        case.class()
                    )));
                }
                backing => backing.to_str()?,
            },
            View::Object(object) => {
                let add = || self.add_members(name, &object.visible_properties(stack::caller_scope())?);
                return object.guard_recursion(add).unwrap_or(Ok(()));
            }
            View::Null | View::Resource(_) => return Ok(()),
            View::Bool(truth) => Str::from_int(truth.into()),
            _ => value.to_str()?,
        };
        let separator = if self.out.is_empty() { b"" } else { self.separator };
        for part in [separator, name.unwrap_or_default(), b"=", &(self.encode)(&text)].iter() {
            self.out.append(part);
        }
        Ok(())
    }

    fn add_members(&mut self, outer: Option<&[u8]>, members: &Array) -> Throws<()> {
        members.iter().try_for_each(|(key, value)| {
            let own = (self.encode)(&key.to_str());
            let name = match (outer, key) {
                (Some(outer), _) => [outer, b"%5B", &own, b"%5D"].concat(),
                (None, Key::Int(_)) => [self.numeric_prefix, &own].concat(),
                (None, Key::String(_)) => own,
            };
            self.add(Some(&name), &value)
        })
    }
}

#[builtin(reads_caller)]
fn http_build_query(
    #[php("object|array")] data: &Value,
    #[default("")] numeric_prefix: &[u8],
    #[default(null)] arg_separator: Option<&Str>,
    #[default(PHP_QUERY_RFC1738)] encoding_type: i64,
) -> Throws<Str> {
    if let Some(case) = data.as_object().filter(|object| object.class().is_enum()) {
        return Err(argument_type_error(1, format_args!("must not be an enum, {} given", case.class())));
    }
    let separator = &arg_separator.cloned().unwrap_or_else(|| OUTPUT_SEPARATOR.text());
    let encode = if encoding_type == PHP_QUERY_RFC3986 { rawurlencode } else { urlencode };
    let mut builder = Builder { out: StrBuilder::new(), numeric_prefix, separator, encode };
    builder.add(None, data)?;
    Ok(builder.out.finish())
}

#[cfg(test)]
mod tests {
    use super::path;

    #[test]
    fn only_closed_brackets_make_keys() {
        assert_eq!(path(b" a.b[c.d][]x[e]"), (b"a_b".to_vec(), vec![Some(&b"c.d"[..]), None]));
        assert_eq!(path(b"a[b c"), (b"a_b_c".to_vec(), vec![]));
    }
}
