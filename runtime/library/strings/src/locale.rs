//! Locales. A static executable loads none, so there are only `C` and `C.UTF-8`, which format everything alike.

mod items;

use std::cell::RefCell;

use sengi_core::error::{argument_mismatch, warning};
use sengi_core::{Array, Global, OrFalse, Str, Throws, Value, View, builtin, constants, stack};

constants! {
    const LC_CTYPE: i64 = 0;
    const LC_NUMERIC: i64 = 1;
    const LC_TIME: i64 = 2;
    const LC_COLLATE: i64 = 3;
    const LC_MONETARY: i64 = 4;
    const LC_MESSAGES: i64 = 5;
    const LC_ALL: i64 = 6;
    const CHAR_MAX: i64 = 127;
}

/// By number, except that `LC_ALL` is left out.
const CATEGORIES: [&str; 12] = [
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES",
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
];

type Choices = [&'static str; CATEGORIES.len()];

static CURRENT: Global<RefCell<Choices>> = Global::new(RefCell::new({
    let mut choices = ["C"; CATEGORIES.len()];
    choices[LC_CTYPE as usize] = "C.UTF-8";
    choices
}));

/// The locale that a request means for one category.
fn resolve(request: &str, category: &str) -> Option<&'static str> {
    let from_environment = || {
        ["LC_ALL", category, "LANG"]
            .into_iter()
            .filter_map(|name| std::env::var(name).ok())
            .find(|name| !name.is_empty())
    };
    match request {
        "" => resolve(from_environment().as_deref().unwrap_or("C"), category),
        "POSIX" => Some("C"),
        _ if request.contains('=') => {
            resolve(request.split(';').find_map(|part| part.strip_prefix(category)?.strip_prefix('='))?, category)
        }
        _ => ["C", "C.UTF-8", "C.utf8", "C.utf-8", "C.UTF8"].into_iter().find(|known| *known == request),
    }
}

fn choose(category: i64, request: &Str) -> Option<String> {
    let affected = match category {
        LC_ALL => 0..CATEGORIES.len(),
        0..LC_ALL => category as usize..category as usize + 1,
        _ => return None,
    };
    let mut choices = *CURRENT.borrow();
    if *request != *"0" {
        for index in affected.clone() {
            choices[index] = resolve(str::from_utf8(request).ok()?, CATEGORIES[index])?;
        }
        CURRENT.replace(choices);
    }
    Some(match &choices[affected] {
        [first, others @ ..] if others.iter().all(|other| other == first) => (*first).to_owned(),
        mixed => CATEGORIES
            .iter()
            .zip(mixed)
            .map(|(category, name)| format!("{category}={name}"))
            .collect::<Vec<_>>()
            .join(";"),
    })
}

#[builtin]
fn setlocale(category: i64, #[shown("")] locales: &Value, #[shown("")] rest: &[Value]) -> Throws<OrFalse<String>> {
    let (is_strict, mut lists) = (stack::is_caller_strict(), Vec::new());
    for (argument, number) in [locales].into_iter().chain(rest).zip(2..) {
        let requests = match argument.view() {
            View::Array(requests) => requests.clone(),
            View::Null | View::String(_) => Array::list([argument]),
            View::Object(object) if !is_strict && object.is_a("Stringable") => Array::list([argument]),
            View::Bool(_) | View::Int(_) | View::Float(_) if !is_strict => Array::list([argument]),
            _ => return Err(argument_mismatch(number, "array|string|null", argument)),
        };
        lists.push(requests);
    }
    for request in lists.iter().flat_map(Array::values) {
        let request = request.to_str()?;
        if request.len() >= 255 {
            warning("Specified locale name is too long")?;
        } else if let Some(name) = choose(category, &request) {
            return Ok(OrFalse::some(name));
        }
    }
    Ok(OrFalse::FALSE)
}

#[builtin(pure)]
fn localeconv() -> Array {
    let texts =
        "thousands_sep int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign";
    let counts =
        "int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space p_sign_posn n_sign_posn";
    let groups = [
        ("decimal_point", ".".into()),
        (texts, "".into()),
        (counts, CHAR_MAX.into()),
        ("grouping mon_grouping", Array::new().into()),
    ];
    groups.iter().flat_map(|(keys, value): &(&str, Value)| keys.split(' ').map(move |key| (key, value))).collect()
}
