//! `ReflectionType` and its subclasses.

use std::rc::Rc;

use sengi_core::abi::declaration::{DeclaredType, Keywords};
use sengi_core::abi::literal::Bytes;
use sengi_core::{Array, Object, Str, Throws, builtin, literal};

use crate::reflector::{self, Kind, Subject};

static NAMED: Kind = Kind::named("ReflectionNamedType");
static UNION: Kind = Kind::named("ReflectionUnionType");
static INTERSECTION: Kind = Kind::named("ReflectionIntersectionType");

/// It owns its parts, since it may outlive a closure whose code is unloaded.
#[derive(Clone)]
enum ReflectedType {
    Named { name: Str, is_builtin: bool, allows_null: bool },
    Compound(Rc<DeclaredType>),
}

impl Subject for ReflectedType {}

pub fn admits_null(declared: &DeclaredType) -> bool {
    declared.keywords.intersects(Keywords::NULL | Keywords::MIXED)
}

/// The word for these keywords, if one says them all.
fn word(keywords: Keywords) -> Option<Str> {
    Some(match keywords {
        Keywords::MIXED => literal!("mixed"),
        Keywords::STATIC => literal!("static"),
        Keywords::CALLABLE => literal!("callable"),
        Keywords::OBJECT => literal!("object"),
        Keywords::ARRAY => literal!("array"),
        Keywords::STRING => literal!("string"),
        Keywords::INT => literal!("int"),
        Keywords::FLOAT => literal!("float"),
        Keywords::FALSE => literal!("false"),
        Keywords::TRUE => literal!("true"),
        Keywords::BOOL => literal!("bool"),
        Keywords::VOID => literal!("void"),
        Keywords::NEVER => literal!("never"),
        Keywords::NULL => literal!("null"),
        _ => return None,
    })
}

/// An anonymous class can only have been written `self`.
fn class_name(name: &Bytes) -> Str {
    if name.contains(&0) { literal!("self") } else { name.into() }
}

fn as_named(declared: &DeclaredType) -> Option<ReflectedType> {
    let (keywords, allows_null) = (declared.keywords - Keywords::NULL, admits_null(declared));
    let (name, is_builtin) = match &declared.classes[..] {
        _ if keywords.contains(Keywords::ITERABLE) => (literal!("iterable"), true),
        [] if keywords.is_empty() => (literal!("null"), true),
        [] => (word(keywords)?, keywords != Keywords::STATIC),
        [names] if keywords.is_empty() && names.len() == 1 => (class_name(&names[0]), false),
        _ => return None,
    };
    Some(ReflectedType::Named { name, is_builtin, allows_null })
}

fn reflect_declared(declared: &DeclaredType) -> Throws<Object> {
    if let Some(named) = as_named(declared) {
        return named.reflect_as(&NAMED);
    }
    let is_intersection = declared.classes.len() == 1 && declared.keywords.is_empty();
    ReflectedType::Compound(Rc::new(declared.clone())).reflect_as(if is_intersection { &INTERSECTION } else { &UNION })
}

#[inline]
pub fn reflect(declared: Option<&DeclaredType>) -> Throws<Option<Object>> {
    declared.map(reflect_declared).transpose()
}

/// As messages spell it.
pub fn spelled(declared: &DeclaredType) -> String {
    let mut shown = declared.clone();
    for name in shown.classes.iter_mut().flatten() {
        *name = class_name(name).as_bytes().into();
    }
    shown.to_string()
}

pub fn of_keywords(keywords: Keywords) -> DeclaredType {
    DeclaredType { keywords, classes: Vec::new() }
}

fn of_classes(names: &[Bytes]) -> DeclaredType {
    DeclaredType { keywords: Keywords::empty(), classes: vec![names.to_vec()] }
}

#[builtin(name = "ReflectionType::allowsNull")]
fn allows_null(this: &Object) -> Throws<bool> {
    Ok(match ReflectedType::of(this)? {
        ReflectedType::Named { allows_null, .. } => allows_null,
        ReflectedType::Compound(declared) => admits_null(&declared),
    })
}

#[builtin(name = "ReflectionType::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    Ok(match ReflectedType::of(this)? {
        ReflectedType::Named { name, allows_null: true, .. } if name != *"mixed" && name != *"null" => {
            Str::concat(&[b"?", &name])
        }
        ReflectedType::Named { name, .. } => name,
        ReflectedType::Compound(declared) => spelled(&declared).into(),
    })
}

#[builtin(name = "ReflectionNamedType::getName")]
fn name(this: &Object) -> Throws<Str> {
    if let ReflectedType::Named { name, .. } = ReflectedType::of(this)? { Ok(name) } else { to_string(this) }
}

#[builtin(name = "ReflectionNamedType::isBuiltin")]
fn is_builtin(this: &Object) -> Throws<bool> {
    Ok(matches!(ReflectedType::of(this)?, ReflectedType::Named { is_builtin: true, .. }))
}

#[builtin(name = "ReflectionUnionType::getTypes")]
fn alternatives(this: &Object) -> Throws<Array> {
    let ReflectedType::Compound(union) = ReflectedType::of(this)? else { return Ok(Array::new()) };
    let keywords = union.keywords.iter().filter_map(|keyword| match keyword {
        Keywords::FALSE if union.keywords.contains(Keywords::BOOL) => Some(Keywords::BOOL),
        Keywords::TRUE if union.keywords.contains(Keywords::BOOL) => None,
        _ => Some(keyword),
    });
    let parts = union.classes.iter().map(|names| of_classes(names)).chain(keywords.map(of_keywords));
    reflector::list(parts.map(|part| reflect_declared(&part)))
}

#[builtin(name = "ReflectionIntersectionType::getTypes")]
fn factors(this: &Object) -> Throws<Array> {
    let ReflectedType::Compound(intersection) = ReflectedType::of(this)? else { return Ok(Array::new()) };
    reflector::list(intersection.classes[0].chunks(1).map(|name| reflect_declared(&of_classes(name))))
}
