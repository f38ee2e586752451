//! `getopt`.

use sengi_core::scope::{self, Scope};
use sengi_core::{Array, OrFalse, Reference, Str, Throws, Value, builtin};

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    /// Only a value that is attached to it.
    OptionalValue,
}

impl Takes {
    /// By the colons that follow an option's name.
    fn from_suffix(suffix: &[u8]) -> Takes {
        match suffix {
            [b':', b':', ..] => Takes::OptionalValue,
            [b':', ..] => Takes::Value,
            _ => Takes::Nothing,
        }
    }
}

type Found<'a> = Vec<(&'a [u8], Option<&'a [u8]>)>;

/// The options in order, and the index of the first argument that is left. The first argument is the program.
fn parse<'a>(arguments: &[&'a [u8]], short: &[u8], long: &[&[u8]]) -> (Found<'a>, usize) {
    let (mut found, mut index) = (Found::new(), 1);
    while let Some([b'-', word @ ..]) = arguments.get(index).filter(|argument| argument.len() > 1) {
        index += 1;
        let mut add = |name, takes, attached: Option<&'a [u8]>| match (takes, attached) {
            (Takes::Nothing, _) => found.push((name, None)),
            (Takes::Value, None) => {
                found.extend(arguments.get(index).map(|&value| (name, Some(value))));
                index = arguments.len().min(index + 1);
            }
            _ => found.push((name, attached)),
        };
        match word {
            b"-" => break,
            [b'-', word @ ..] => {
                let mut parts = word.splitn(2, |&byte| byte == b'=');
                let name = parts.next().unwrap_or_default();
                let mut suffixes = long.iter().filter_map(|option| option.strip_prefix(name));
                if let Some(suffix) = suffixes.find(|suffix| suffix.iter().all(|&byte| byte == b':')) {
                    add(name, Takes::from_suffix(suffix), parts.next());
                }
            }
            _ => {
                for (offset, letter) in word.iter().enumerate().filter(|(_, letter)| letter.is_ascii_alphanumeric()) {
                    let Some(at) = short.iter().position(|known| known == letter) else { continue };
                    let (takes, rest) = (Takes::from_suffix(&short[at + 1..]), &word[offset + 1..]);
                    add(
                        &word[offset..=offset],
                        takes,
                        (!rest.is_empty()).then(|| rest.strip_prefix(b"=").unwrap_or(rest)),
                    );
                    if takes != Takes::Nothing {
                        break;
                    }
                }
            }
        }
    }
    (found, index)
}

fn strings(array: &Array) -> Throws<Vec<Str>> {
    array.values().map(|value| value.to_str()).collect()
}

#[builtin]
fn getopt(
    short_options: &[u8],
    #[default([])] long_options: &Array,
    #[optional] rest_index: Option<&Reference>,
) -> Throws<OrFalse<Array>> {
    // What a program does to `$_SERVER` is not seen, but `$argv` is where the settings leave that empty.
    let arguments = scope::input(sengi_core::process::client::Input::Server)
        .get("argv")
        .or_else(|| Scope::global().get(&"argv".into()));
    let Some(arguments) = arguments.and_then(Value::into_array) else { return Ok(OrFalse::FALSE) };
    let (arguments, long) = (strings(&arguments)?, strings(long_options)?);
    let [arguments, long] = [&arguments, &long].map(|texts| texts.iter().map(Str::as_bytes).collect::<Vec<_>>());
    let (found, rest) = parse(&arguments, short_options, &long);
    let mut options = Array::new();
    for (name, value) in found {
        let value = Value::from(OrFalse(value));
        match options.get(name) {
            None => options.insert(name, value),
            Some(earlier) => {
                let mut values = earlier.to_array()?;
                values.push(value);
                options.insert(name, values);
            }
        }
    }
    rest_index.map_or(Ok(()), |index| index.set(rest))?;
    Ok(OrFalse::some(options))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_attached_or_follow() {
        let arguments: Vec<_> = "tool -va=1 -a 2 -o --size=3 --size 4 -- -v".split(' ').map(str::as_bytes).collect();
        let (found, rest) = parse(&arguments, b"va:o::", &[b"size:"]);
        let found: Vec<_> = found.iter().map(|(name, value)| [*name, value.unwrap_or_default()].concat()).collect();
        assert_eq!((found.join(&b' '), rest), (b"v a1 a2 o size3 size4".to_vec(), 9));
    }
}
