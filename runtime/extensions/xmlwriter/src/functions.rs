//! The functions for all but the doctype.

use sengi_core::error::argument_error;
use sengi_core::{Object, Str, Throws, builtin};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::names;

use crate::output::{flush, write};
use crate::writer::{Open, Writer, qualified};

/// The argument's number is the function's, also in a method.
pub fn require_name(name: &Str, argument: usize, what: &str) -> Throws<()> {
    if names::is_name(name) {
        Ok(())
    } else {
        Err(argument_error(argument, format_args!("must be a valid {what}, \"{name}\" given")))
    }
}

fn finish_element(out: &mut Writer, content: Option<&Str>) -> Option<()> {
    if let Some(content) = content {
        out.text(content);
    }
    out.end_element()
}

fn start_instruction(out: &mut Writer, target: &Str) -> Option<()> {
    if target.eq_ignore_ascii_case(b"xml") {
        return None;
    }
    out.start_aside(Open::Instruction, &[b"<?", &target[..]].concat())
}

#[builtin]
fn xmlwriter_set_indent(#[php("XMLWriter")] writer: &Object, enable: bool) -> Throws<bool> {
    write(writer, |out| {
        out.indents = enable;
        Some(())
    })
}

#[builtin]
fn xmlwriter_set_indent_string(#[php("XMLWriter")] writer: &Object, indentation: &Str) -> Throws<bool> {
    write(writer, |out| {
        out.indentation = Some(indentation.clone());
        Some(())
    })
}

#[builtin]
fn xmlwriter_start_comment(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.start_aside(Open::Comment, b"<!--"))
}

#[builtin]
fn xmlwriter_end_comment(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.end(Open::Comment, "-->"))
}

#[builtin]
fn xmlwriter_write_comment(#[php("XMLWriter")] writer: &Object, content: &Str) -> Throws<bool> {
    write(writer, |out| {
        out.start_aside(Open::Comment, b"<!--")?;
        out.text(content);
        out.end(Open::Comment, "-->")
    })
}

#[builtin]
fn xmlwriter_start_attribute(#[php("XMLWriter")] writer: &Object, name: &Str) -> Throws<bool> {
    require_name(name, 2, "attribute name")?;
    write(writer, |out| out.start_attribute(name))
}

#[builtin]
fn xmlwriter_end_attribute(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, Writer::end_attribute)
}

#[builtin]
fn xmlwriter_write_attribute(#[php("XMLWriter")] writer: &Object, name: &Str, value: &Str) -> Throws<bool> {
    require_name(name, 2, "attribute name")?;
    write(writer, |out| out.attribute(name, value))
}

#[builtin]
fn xmlwriter_start_attribute_ns(
    #[php("XMLWriter")] writer: &Object,
    prefix: Option<&Str>,
    name: &Str,
    namespace: Option<&Str>,
) -> Throws<bool> {
    require_name(name, 3, "attribute name")?;
    write(writer, |out| out.start_attribute_in(prefix, name, namespace))
}

#[builtin]
fn xmlwriter_write_attribute_ns(
    #[php("XMLWriter")] writer: &Object,
    prefix: Option<&Str>,
    name: &Str,
    namespace: Option<&Str>,
    value: &Str,
) -> Throws<bool> {
    require_name(name, 3, "attribute name")?;
    write(writer, |out| {
        out.start_attribute_in(prefix, name, namespace)?;
        out.text(value);
        out.end_attribute()
    })
}

#[builtin]
fn xmlwriter_start_element(#[php("XMLWriter")] writer: &Object, name: &Str) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| out.start_element(name))
}

#[builtin]
fn xmlwriter_end_element(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, Writer::end_element)
}

#[builtin]
fn xmlwriter_full_end_element(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, Writer::end_element_fully)
}

#[builtin]
fn xmlwriter_start_element_ns(
    #[php("XMLWriter")] writer: &Object,
    prefix: Option<&Str>,
    name: &Str,
    namespace: Option<&Str>,
) -> Throws<bool> {
    require_name(name, 3, "element name")?;
    write(writer, |out| {
        out.start_element(&qualified(prefix, name))?;
        out.owe(prefix, namespace)
    })
}

#[builtin]
fn xmlwriter_write_element(
    #[php("XMLWriter")] writer: &Object,
    name: &Str,
    #[default(null)] content: Option<&Str>,
) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| {
        out.start_element(name)?;
        finish_element(out, content)
    })
}

#[builtin]
fn xmlwriter_write_element_ns(
    #[php("XMLWriter")] writer: &Object,
    prefix: Option<&Str>,
    name: &Str,
    namespace: Option<&Str>,
    #[default(null)] content: Option<&Str>,
) -> Throws<bool> {
    Ok(xmlwriter_start_element_ns(writer, prefix, name, namespace)?
        && write(writer, |out| finish_element(out, content))?)
}

#[builtin]
fn xmlwriter_start_pi(#[php("XMLWriter")] writer: &Object, target: &Str) -> Throws<bool> {
    require_name(target, 2, "PI target")?;
    write(writer, |out| start_instruction(out, target))
}

#[builtin]
fn xmlwriter_end_pi(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| if out.top().is_none() { Some(()) } else { out.end(Open::Instruction, "?>") })
}

#[builtin]
fn xmlwriter_write_pi(#[php("XMLWriter")] writer: &Object, target: &Str, content: &Str) -> Throws<bool> {
    require_name(target, 2, "PI target")?;
    write(writer, |out| {
        start_instruction(out, target)?;
        out.text(content);
        out.end(Open::Instruction, "?>")
    })
}

#[builtin]
fn xmlwriter_start_cdata(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.start_aside(Open::Cdata, b"<![CDATA["))
}

#[builtin]
fn xmlwriter_end_cdata(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.end(Open::Cdata, "]]>"))
}

#[builtin]
fn xmlwriter_write_cdata(#[php("XMLWriter")] writer: &Object, content: &Str) -> Throws<bool> {
    write(writer, |out| {
        out.start_aside(Open::Cdata, b"<![CDATA[")?;
        out.text(content);
        out.end(Open::Cdata, "]]>")
    })
}

#[builtin]
fn xmlwriter_text(#[php("XMLWriter")] writer: &Object, content: &Str) -> Throws<bool> {
    write(writer, |out| {
        out.text(content);
        Some(())
    })
}

#[builtin]
fn xmlwriter_write_raw(#[php("XMLWriter")] writer: &Object, content: &Str) -> Throws<bool> {
    write(writer, |out| {
        out.raw(content);
        Some(())
    })
}

#[builtin]
fn xmlwriter_start_document(
    #[php("XMLWriter")] writer: &Object,
    #[default("1.0")] version: Option<&Str>,
    #[default(null)] encoding: Option<&Str>,
    #[default(null)] standalone: Option<&Str>,
) -> Throws<bool> {
    write(writer, |out| {
        if out.top().is_some() {
            return None;
        }
        let encoding = encoding.filter(|name| !name.is_empty());
        if let Some(name) = encoding {
            out.encoding = Some(Encoding::named(name)?);
        }
        out.put(&[b"<?xml version=\"", version.map_or(b"1.0", |version| &version[..]), b"\""]);
        if let Some(name) = encoding {
            out.put(&[b" encoding=\"", if name.eq_ignore_ascii_case(b"utf-8") { b"UTF-8" } else { name }, b"\""]);
        }
        if let Some(answer) = standalone {
            out.put(&[b" standalone=\"", answer, b"\""]);
        }
        out.put(&[b"?>\n"]);
        Some(())
    })
}

#[builtin]
fn xmlwriter_end_document(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| {
        out.end_document();
        Some(())
    })?;
    Ok(flush(writer)?.is_some())
}
