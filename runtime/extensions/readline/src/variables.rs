//! The state that `readline_info` shows.

use std::cell::{LazyCell, RefCell};

use sengi_core::{Array, Global, Str, Throws, Value, builtin};

/// The release of GNU Readline whose behaviour this follows.
const MODEL_VERSION: &str = "8.3";

static VARIABLES: Global<LazyCell<RefCell<Array>>> = Global::new(LazyCell::new(|| {
    RefCell::new(Array::from_iter([
        ("line_buffer", Value::from("")),
        ("point", 0_i64.into()),
        ("end", 0_i64.into()),
        ("mark", 0_i64.into()),
        ("done", 0_i64.into()),
        ("pending_input", 0_i64.into()),
        ("prompt", "".into()),
        ("terminal_name", "".into()),
        ("completion_append_character", " ".into()),
        ("completion_suppress_append", false.into()),
        ("erase_empty_line", 0_i64.into()),
        ("library_version", MODEL_VERSION.into()),
        ("readline_name", "other".into()),
        ("attempted_completion_over", 0_i64.into()),
    ]))
}));

pub fn set(name: &str, value: impl Into<Value>) {
    VARIABLES.borrow_mut().insert(name, value);
}

fn get(name: &str) -> Value {
    VARIABLES.borrow().get(name).unwrap_or_default()
}

pub fn text(name: &str) -> Str {
    get(name).into_str().unwrap_or_default()
}

/// Notes the line that is being edited, and the cursor's place in it.
pub fn set_line(line: &[u8], point: usize) {
    set("line_buffer", line);
    set("point", point);
    set("end", line.len());
}

/// What follows a word that has been completed.
pub fn completion_suffix() -> Str {
    if get("completion_suppress_append").is_truthy() { Str::default() } else { text("completion_append_character") }
}

#[builtin]
fn readline_info(
    #[default(null)] var_name: Option<&Str>,
    #[shown("")]
    #[default(null)]
    value: &Value,
) -> Throws<Value> {
    let Some(name) = var_name.map(Str::lowercase) else { return Ok(VARIABLES.borrow().clone().into()) };
    let name = name.as_utf8().unwrap_or_default();
    let earlier = get(name);
    match name {
        _ if value.is_null() => {}
        "line_buffer" => {
            let line = value.to_str()?.up_to_nul();
            set("end", line.len());
            set(name, line);
        }
        "done" | "erase_empty_line" | "attempted_completion_over" => set(name, value.to_int()?),
        "pending_input" => set(name, i64::from(value.to_str()?.first().copied().unwrap_or(0))),
        "completion_append_character" => set(name, value.to_str()?.up_to_nul().get(..1).unwrap_or_default()),
        "completion_suppress_append" => set(name, value.is_truthy()),
        "readline_name" => set(name, value.to_str()?.up_to_nul()),
        _ => {}
    }
    Ok(earlier)
}
