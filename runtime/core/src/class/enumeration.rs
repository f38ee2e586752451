//! What every enum has without declaring it.

use sengi_abi::declaration::{Annotations, DeclaredType, Keywords, Modifiers, PropertyDeclaration, Visibility};

use crate::call::table;
use crate::error::{argument_mismatch, error, type_error, value_error};
use crate::global::leak;
use crate::types::{Type, coerce_for_builtin};
use crate::{Array, Class, Function, Object, Throws, Value, builtin, stack};

pub(super) fn properties(class: Class) -> Vec<&'static PropertyDeclaration> {
    let property = |name: &str, declared| {
        leak(PropertyDeclaration {
            name: name.into(),
            declared: Some(declared),
            default: None,
            default_text: None,
            visibility: Visibility::Public,
            set_visibility: None,
            modifiers: Modifiers::READONLY,
            get_hook: None,
            set_hook: None,
            annotations: Annotations::default(),
        })
    };
    let name = property("name", DeclaredType { keywords: Keywords::STRING, classes: Vec::new() });
    std::iter::once(name).chain(class.declaration().backing.clone().map(|backing| property("value", backing))).collect()
}

pub(super) fn methods(class: Class) -> impl Iterator<Item = &'static Function> {
    let names = &["cases", "from", "tryFrom"][..if class.declaration().backing.is_some() { 3 } else { 1 }];
    names.iter().filter_map(|name| table::hidden(name.as_bytes())).map(move |builtin| {
        let definition = builtin.function().definition();
        leak(Function::new(
            leak(definition.adapted(definition.name.clone(), Visibility::Public, Modifiers::STATIC)),
            Some(class),
        ))
    })
}

impl Class {
    /// A backed enum's cases by value, checked once.
    pub(super) fn cases_by_value(self) -> Throws<&'static Array> {
        if let Some(table) = self.0.cases_by_value.get() {
            return Ok(table);
        }
        let mut table = Array::new();
        for case in self.constants().iter().filter(|constant| constant.is_case()) {
            let value = case.value()?.as_object().map(|case| case.slot(1).get()).unwrap_or_default();
            let backing = self.declaration().backing.clone().unwrap_or_default();
            let key = if value.is_among(backing.accepted()) { value.plain_key() } else { None };
            let key = key.ok_or_else(|| {
                type_error(format_args!(
                    "Enum case type {} does not match enum backing type {backing}",
                    value.type_name()
                ))
            })?;
            if let Some(other) = table.get(key) {
                return Err(error(format_args!(
                    "Duplicate value in enum {self} for cases {} and {}",
                    other.as_object().and_then(Object::case_name).unwrap_or_default(),
                    case.name
                )));
            }
            table.insert(key, case.value()?);
        }
        Ok(self.0.cases_by_value.get_or_init(|| table))
    }

    /// The argument as the backing type, and its case.
    fn case_for(self, value: &Value) -> Throws<(Value, Option<Object>)> {
        let backing = self.slot_property(1).declared.as_ref().expect("a backed enum's value has a type");
        let value = match value.is_among(backing.accepted) {
            true => value.clone(),
            false => coerce_backing(backing, value)?,
        };
        let cases = self.cases_by_value()?;
        let case = value.plain_key().and_then(|key| cases.get(key)?.into_object());
        Ok((value, case))
    }
}

fn coerce_backing(backing: &Type, value: &Value) -> Throws<Value> {
    let is_strict = stack::is_caller_strict();
    let either = Type::of_keywords(Keywords::INT | Keywords::STRING);
    let expected = if is_strict || backing.declared.keywords == Keywords::INT { backing } else { &either };
    let mismatch = || argument_mismatch(1, &expected.declared.to_string(), value);
    let value = if value.is_null() {
        coerce_for_builtin(&either, value, 1, is_strict)?.ok_or_else(mismatch)?
    } else {
        value.clone()
    };
    backing.coerce(&value, is_strict)?.ok_or_else(mismatch)
}

#[builtin(hidden)]
fn cases(this: Class) -> Throws<Array> {
    let mut cases = Array::with_capacity(this.constants().len());
    for case in this.constants().iter().filter(|constant| constant.is_case()) {
        cases.push(case.value()?);
    }
    Ok(cases)
}

#[builtin(hidden, returns = "static")]
fn from(this: Class, #[shown("string|int")] value: &Value) -> Throws<Object> {
    let (value, case) = this.case_for(value)?;
    case.ok_or_else(|| {
        let shown =
            value.as_str().map_or_else(|| value.as_int().unwrap_or_default().to_string(), |text| format!("\"{text}\""));
        value_error(format_args!("{shown} is not a valid backing value for enum {this}"))
    })
}

#[builtin(hidden, name = "tryFrom", returns = "?static")]
fn try_from(this: Class, #[shown("string|int")] value: &Value) -> Throws<Option<Object>> {
    Ok(this.case_for(value)?.1)
}
