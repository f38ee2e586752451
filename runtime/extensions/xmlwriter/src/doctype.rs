//! The functions for the doctype and its declarations.

use sengi_core::{Object, Str, Throws, builtin};

use crate::functions::require_name;
use crate::output::write;
use crate::writer::{Open, Writer};

fn start_doctype(out: &mut Writer, name: &Str, public_id: Option<&Str>, system_id: Option<&Str>) -> Option<()> {
    if out.top().is_some() || name.is_empty() {
        return None;
    }
    out.push(Open::Doctype, name);
    out.put(&[b"<!DOCTYPE ", name]);
    let Some(system_id) = system_id else { return public_id.is_none().then_some(()) };
    let (first, second): (&[u8], &[u8]) = if out.indents { (b"\n", b"\n       ") } else { (b" ", b" ") };
    match public_id {
        Some(id) => out.put(&[first, b"PUBLIC \"", id, b"\"", second]),
        None => out.put(&[first, b"SYSTEM "]),
    }
    out.put(&[b"\"", system_id, b"\""]);
    Some(())
}

fn start_declaration(out: &mut Writer, open: Open, opener: &str, name: &Str) -> Option<()> {
    match out.top() {
        Some(Open::Doctype) => {
            out.raw(b"");
            out.break_line();
        }
        Some(Open::Subset) | None => {}
        _ => return None,
    }
    out.push(open, name);
    out.indent();
    out.put(&[opener.as_bytes(), name]);
    Some(())
}

fn start_entity(out: &mut Writer, name: &Str, is_parameter: bool) -> Option<()> {
    start_declaration(out, Open::Entity, if is_parameter { "<!ENTITY % " } else { "<!ENTITY " }, name)
}

#[builtin]
fn xmlwriter_start_dtd(
    #[php("XMLWriter")] writer: &Object,
    #[name("qualifiedName")] name: &Str,
    #[default(null)]
    #[name("publicId")]
    public_id: Option<&Str>,
    #[default(null)]
    #[name("systemId")]
    system_id: Option<&Str>,
) -> Throws<bool> {
    write(writer, |out| start_doctype(out, name, public_id, system_id))
}

#[builtin]
fn xmlwriter_end_dtd(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, Writer::end_doctype)
}

#[builtin]
fn xmlwriter_write_dtd(
    #[php("XMLWriter")] writer: &Object,
    name: &Str,
    #[default(null)]
    #[name("publicId")]
    public_id: Option<&Str>,
    #[default(null)]
    #[name("systemId")]
    system_id: Option<&Str>,
    #[default(null)] content: Option<&Str>,
) -> Throws<bool> {
    write(writer, |out| {
        start_doctype(out, name, public_id, system_id)?;
        if let Some(content) = content {
            out.text(content);
        }
        out.end_doctype()
    })
}

#[builtin]
fn xmlwriter_start_dtd_element(
    #[php("XMLWriter")] writer: &Object,
    #[name("qualifiedName")] name: &Str,
) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| start_declaration(out, Open::Declaration, "<!ELEMENT ", name))
}

#[builtin]
fn xmlwriter_end_dtd_element(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.end(Open::Declaration, ">"))
}

#[builtin]
fn xmlwriter_write_dtd_element(#[php("XMLWriter")] writer: &Object, name: &Str, content: &Str) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| {
        start_declaration(out, Open::Declaration, "<!ELEMENT ", name)?;
        out.text(content);
        out.end(Open::Declaration, ">")
    })
}

#[builtin]
fn xmlwriter_start_dtd_attlist(#[php("XMLWriter")] writer: &Object, name: &Str) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| start_declaration(out, Open::Declaration, "<!ATTLIST ", name))
}

#[builtin]
fn xmlwriter_end_dtd_attlist(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.end(Open::Declaration, ">"))
}

#[builtin]
fn xmlwriter_write_dtd_attlist(#[php("XMLWriter")] writer: &Object, name: &Str, content: &Str) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| {
        start_declaration(out, Open::Declaration, "<!ATTLIST ", name)?;
        out.text(content);
        out.end(Open::Declaration, ">")
    })
}

#[builtin]
fn xmlwriter_start_dtd_entity(
    #[php("XMLWriter")] writer: &Object,
    name: &Str,
    #[name("isParam")] is_parameter: bool,
) -> Throws<bool> {
    require_name(name, 2, "attribute name")?;
    write(writer, |out| start_entity(out, name, is_parameter))
}

#[builtin]
fn xmlwriter_end_dtd_entity(#[php("XMLWriter")] writer: &Object) -> Throws<bool> {
    write(writer, |out| out.end(Open::Entity, ">"))
}

#[builtin]
fn xmlwriter_write_dtd_entity(
    #[php("XMLWriter")] writer: &Object,
    name: &Str,
    content: &Str,
    #[name("isParam")]
    #[default(false)]
    is_parameter: bool,
    #[default(null)]
    #[name("publicId")]
    public_id: Option<&Str>,
    #[default(null)]
    #[name("systemId")]
    system_id: Option<&Str>,
    #[default(null)]
    #[name("notationData")]
    notation: Option<&Str>,
) -> Throws<bool> {
    require_name(name, 2, "element name")?;
    write(writer, |out| {
        if (is_parameter && notation.is_some()) || (public_id.is_some() && system_id.is_none()) {
            return None;
        }
        start_entity(out, name, is_parameter)?;
        match (public_id, system_id) {
            (Some(public), Some(system)) => out.put(&[b" PUBLIC \"", public, b"\" \"", system, b"\""]),
            (_, Some(system)) => out.put(&[b" SYSTEM \"", system, b"\""]),
            _ => out.text(content),
        }
        if let Some(notation) = notation
            && system_id.is_some()
        {
            out.put(&[b" NDATA ", notation]);
        }
        out.end(Open::Entity, ">")
    })
}
