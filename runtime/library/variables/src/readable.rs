//! `print_r`.

use sengi_core::error::check_pending;
use sengi_core::{Key, Object, StrBuilder, Throws, Value, View, builtin, output};

use crate::members::{self, Owner};

fn write(text: &mut StrBuilder, value: &Value, indent: usize) -> Throws<()> {
    let nested = match value.view() {
        View::Array(array) => {
            text.append("Array\n");
            array.guard_recursion(|| write_elements(text, array.iter(), false, indent))
        }
        View::Object(object) => {
            write_heading(text, object);
            object.guard_recursion(|| {
                let members = members::for_debugging(object)?.into_iter();
                let present = members.filter_map(|member| Some((member.key, member.value.ok()?.into_dereferenced())));
                write_elements(text, present, true, indent)
            })
        }
        _ => Some(value.to_str().map(|string| text.append(string))),
    };
    nested.unwrap_or_else(|| {
        text.append(" *RECURSION*");
        Ok(())
    })
}

fn write_heading(text: &mut StrBuilder, object: &Object) {
    text.append(members::short_name(object.class()));
    match (object.case_name(), &object.class().declaration().backing) {
        (None, _) => text.append(" Object\n"),
        (Some(_), None) => text.append(" Enum\n"),
        (Some(_), Some(backing)) => text.push_display(format_args!(" Enum:{backing}\n")),
    }
}

fn write_elements(
    text: &mut StrBuilder,
    elements: impl Iterator<Item = (Key, Value)>,
    are_properties: bool,
    indent: usize,
) -> Throws<()> {
    text.push_repeated(b' ', indent);
    text.append("(\n");
    for (key, value) in elements {
        text.push_repeated(b' ', indent + 4);
        text.push(b'[');
        let key = key.to_str();
        let (name, owner) = if are_properties { members::unmangle(&key) } else { (key.as_bytes(), Owner::Anyone) };
        text.append(name);
        match owner {
            Owner::Anyone => {}
            Owner::Family => text.append(":protected"),
            Owner::Class(class) => text.append([b":", class, b":private"].concat()),
        }
        text.append("] => ");
        write(text, &value, indent + 8)?;
        text.push(b'\n');
    }
    text.push_repeated(b' ', indent);
    text.append(")\n");
    Ok(())
}

#[builtin(self_contained, returns = "string|true")]
fn print_r(value: &Value, #[default(false)] r#return: bool) -> Throws<Value> {
    let mut text = StrBuilder::new();
    write(&mut text, value, 0)?;
    if r#return {
        return Ok(text.into());
    }
    output::write(&text);
    check_pending().map(|()| Value::TRUE)
}
