//! Colours PHP source as HTML.

use sengi_core::error::warning;
use sengi_core::setting::Setting;
use sengi_core::{Path, Throws, Value, builtin, output, settings};

use crate::lexer::Lexer;
use crate::token::*;

settings! {
    COMMENT = Setting::new("highlight.comment", "#FF8000");
    DEFAULT = Setting::new("highlight.default", "#0000BB");
    HTML = Setting::new("highlight.html", "#000000");
    KEYWORD = Setting::new("highlight.keyword", "#007700");
    STRING = Setting::new("highlight.string", "#DD0000");
}

const QUOTE: Id = b'"' as Id;

/// `None` for white space, which keeps the colour before it.
fn colour_of(id: Id) -> Option<&'static Setting> {
    Some(match id {
        T_WHITESPACE => return None,
        T_INLINE_HTML => &HTML,
        T_COMMENT | T_DOC_COMMENT => &COMMENT,
        QUOTE | T_ENCAPSED_AND_WHITESPACE | T_CONSTANT_ENCAPSED_STRING => &STRING,
        T_OPEN_TAG | T_OPEN_TAG_WITH_ECHO | T_CLOSE_TAG => &DEFAULT,
        T_LINE | T_FILE | T_DIR | T_TRAIT_C | T_METHOD_C | T_FUNC_C | T_PROPERTY_C | T_NS_C | T_CLASS_C => &DEFAULT,
        T_STRING | T_NAME_QUALIFIED | T_NAME_FULLY_QUALIFIED | T_NAME_RELATIVE => &DEFAULT,
        T_VARIABLE | T_STRING_VARNAME | T_NUM_STRING | T_LNUMBER | T_DNUMBER => &DEFAULT,
        _ => &KEYWORD,
    })
}

fn push_escaped(page: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match byte {
            b'<' => page.extend(b"&lt;"),
            b'>' => page.extend(b"&gt;"),
            b'&' => page.extend(b"&amp;"),
            b'\t' => page.extend(b"    "),
            _ => page.push(byte),
        }
    }
}

fn highlight(source: &[u8]) -> Vec<u8> {
    let opening =
        |tag: &str, colour: &Setting| [b"<", tag.as_bytes(), b" style=\"color: ", &colour.text(), b"\">"].concat();
    let mut page = [&b"<pre>"[..], &opening("code", &HTML)].concat();
    let mut current = &HTML;
    for lexeme in Lexer::new(source) {
        let colour = colour_of(lexeme.id).unwrap_or(current);
        if colour.name != current.name {
            if current.name != HTML.name {
                page.extend(b"</span>");
            }
            if colour.name != HTML.name {
                page.extend(opening("span", colour));
            }
            current = colour;
        }
        push_escaped(&mut page, lexeme.text);
    }
    if current.name != HTML.name {
        page.extend(b"</span>");
    }
    page.extend(b"</code></pre>");
    page
}

#[builtin(extension = "standard", returns = "string|true")]
fn highlight_string(string: &[u8], #[default(false)] r#return: bool) -> Value {
    let page = highlight(string);
    if r#return {
        return page.into();
    }
    output::write(&page);
    Value::TRUE
}

#[builtin(extension = "standard", alias = "show_source", returns = "string|bool")]
fn highlight_file(filename: Path, #[default(false)] r#return: bool) -> Throws<Value> {
    match sengi_files::read_file(&filename, true)? {
        Some(source) => Ok(highlight_string(&source, r#return)),
        None => warning(format_args!("Failed opening '{}' for highlighting", filename.0)).map(|()| Value::FALSE),
    }
}
