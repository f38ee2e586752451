//! `Dom\TokenList`, a view of the attribute `class`.

use rustc_hash::FxHashSet;
use sengi_core::error::{type_error, value_error};
use sengi_core::object::{Access, Overloads};
use sengi_core::{Array, Class, Native, Object, Str, Throws, Value, builtin};
use sengi_ext_libxml::names;
use sengi_ext_libxml::tree::{Held, Node};

use crate::faults::Fault;
use crate::objects::{dump, unfetchable};

struct Tokens(Held);

pub fn of(element: &Node) -> Object {
    let list = Class::builtin("Dom\\TokenList").instantiate_builtin();
    list.native_or(|| Tokens(element.hold()));
    list
}

fn element(list: &Object) -> Throws<&Node> {
    list.native::<Tokens>().map(|tokens| &*tokens.0).ok_or_else(|| unfetchable(list))
}

fn distinct(mut tokens: Vec<Str>) -> Vec<Str> {
    let mut seen = FxHashSet::default();
    tokens.retain(|token| seen.insert(token.clone()));
    tokens
}

fn all(list: &Object) -> Throws<Vec<Str>> {
    Ok(distinct(names::words(&dom_tokens_read(list, b"")?).map(Str::from).collect()))
}

fn store(list: &Object, tokens: Vec<Str>) -> Throws<()> {
    if tokens.is_empty() && element(list)?.attribute("class").is_none() {
        return Ok(());
    }
    dom_tokens_write(list, b"", &distinct(tokens).join(&b' ').into())
}

fn checked(token: &Str) -> Throws<Str> {
    match &token[..] {
        [] => Err(Fault::Syntax.saying("The empty string is not a valid token")),
        bytes if bytes.contains(&0) => Err(value_error("A token must not contain any null bytes")),
        bytes if bytes.iter().any(u8::is_ascii_whitespace) => {
            Err(Fault::InvalidCharacter.saying("The token must not contain any ASCII whitespace"))
        }
        _ => Ok(token.clone()),
    }
}

fn all_checked(tokens: &Array) -> Throws<Vec<Str>> {
    tokens.iter().map(|(_, token)| checked(&token.to_str()?)).collect()
}

impl Native for Tokens {
    fn debug_properties(&self, list: &Object) -> Throws<Option<Array>> {
        dump(list, |name| {
            Ok(if name == b"length" { all(list)?.len().into() } else { dom_tokens_read(list, name)?.into() })
        })
    }

    fn overloads(&self) -> Option<&dyn Overloads> {
        Some(self)
    }
}

impl Overloads for Tokens {
    fn read(&self, list: &Object, access: Access) -> Throws<Value> {
        let Access::Element(index) = access else { return Err(type_error("Cannot append to Dom\\TokenList")) };
        dom_tokens_item(list, index.to_int()?).map(Value::from)
    }

    fn isset(&self, list: &Object, access: Access) -> Throws<bool> {
        Ok(!self.read(list, access)?.is_null())
    }
}

#[builtin(hidden)]
fn dom_tokens_read(list: &Object, _name: &[u8]) -> Throws<Str> {
    Ok(element(list)?.attribute("class").unwrap_or_default())
}

#[builtin(hidden)]
fn dom_tokens_write(list: &Object, _name: &[u8], value: &Str) -> Throws<()> {
    element(list)?.set_attribute(None, &"class".into(), value.clone());
    Ok(())
}

#[builtin(hidden)]
fn dom_tokens_count(list: &Object) -> Throws<usize> {
    Ok(all(list)?.len())
}

#[builtin(hidden)]
fn dom_tokens_item(list: &Object, index: i64) -> Throws<Option<Str>> {
    Ok(all(list)?.get(usize::try_from(index).unwrap_or(usize::MAX)).cloned())
}

#[builtin(hidden)]
fn dom_tokens_contains(list: &Object, token: &Str) -> Throws<bool> {
    Ok(all(list)?.contains(token))
}

#[builtin(hidden)]
fn dom_tokens_add(list: &Object, tokens: &Array) -> Throws<()> {
    store(list, [all(list)?, all_checked(tokens)?].concat())
}

#[builtin(hidden)]
fn dom_tokens_remove(list: &Object, tokens: &Array) -> Throws<()> {
    let removed = all_checked(tokens)?;
    store(list, all(list)?.into_iter().filter(|token| !removed.contains(token)).collect())
}

#[builtin(hidden)]
fn dom_tokens_toggle(list: &Object, token: &Str, force: Option<bool>) -> Throws<bool> {
    let is_present = all(list)?.contains(&checked(token)?);
    let is_wanted = force.unwrap_or(!is_present);
    if is_wanted != is_present {
        (if is_wanted { dom_tokens_add } else { dom_tokens_remove })(list, &Array::of([token.into()]))?;
    }
    Ok(is_wanted)
}

#[builtin(hidden)]
fn dom_tokens_replace(list: &Object, old: &Str, new: &Str) -> Throws<bool> {
    let (old, new, mut tokens) = (checked(old)?, checked(new)?, all(list)?);
    let Some(index) = tokens.iter().position(|token| *token == old) else { return Ok(false) };
    tokens[index] = new;
    store(list, tokens).map(|()| true)
}

#[builtin(hidden)]
fn dom_tokens_supports(_list: &Object, _token: &Str) -> Throws<bool> {
    Err(type_error("Attribute \"class\" does not define any supported tokens"))
}
