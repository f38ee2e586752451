//! `get_meta_tags`, which is as forgiving of broken HTML as PHP's.

use sengi_core::{Array, OrFalse, Path, Throws, builtin};

use crate::wrapper::{self, Request, STREAM_USE_PATH};

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a [u8]),
    Quoted(&'a [u8]),
    Mark(u8),
}

fn next_token<'a>(rest: &mut &'a [u8]) -> Option<Token<'a>> {
    let text = &rest[rest.iter().position(|byte| !b"\t\r\n".contains(byte))?..];
    let (token, length) = match text[0] {
        // A quotation that runs into a tag was only an apostrophe.
        quote @ (b'"' | b'\'') => {
            let inside = text[1..].iter().take_while(|byte| ![quote, b'<', b'>'].contains(byte)).count();
            (Token::Quoted(&text[1..=inside]), 1 + inside + usize::from(text.get(1 + inside) == Some(&quote)))
        }
        first if first.is_ascii_alphanumeric() => {
            let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte)).count();
            (Token::Word(&text[..length]), length)
        }
        mark => (Token::Mark(mark), 1),
    };
    *rest = &text[length..];
    Some(token)
}

fn key_for(name: &[u8]) -> Vec<u8> {
    name.iter().map(|byte| if b".\\+*?[^]$() ".contains(byte) { b'_' } else { byte.to_ascii_lowercase() }).collect()
}

/// The attributes of a `meta` tag, as far as it has been read.
#[derive(Default)]
struct Meta<'a> {
    name: Option<&'a [u8]>,
    content: &'a [u8],
    /// The last of those two whose name was met.
    attribute: &'a [u8],
}

fn tags_of(mut html: &[u8]) -> Array {
    let (mut tags, mut meta, mut previous) = (Array::new(), None::<Meta>, Token::Mark(b' '));
    let mut is_in_tag = false;
    while let Some(token) = next_token(&mut html) {
        match (previous, token, &mut meta) {
            (Token::Mark(b'<'), Token::Word(tag), _) => meta = tag.eq_ignore_ascii_case(b"meta").then(Meta::default),
            (Token::Mark(b'/'), Token::Word(tag), _) if is_in_tag && tag.eq_ignore_ascii_case(b"head") => break,
            (Token::Mark(b'='), Token::Word(value) | Token::Quoted(value), Some(meta)) => {
                match &std::mem::take(&mut meta.attribute).to_ascii_lowercase()[..] {
                    b"name" => meta.name = Some(value),
                    b"content" => meta.content = value,
                    _ => {}
                }
            }
            (_, Token::Word(attribute), Some(meta)) => meta.attribute = attribute,
            (_, Token::Mark(b'<'), _) => is_in_tag = true,
            (_, Token::Mark(b'>'), _) => {
                is_in_tag = false;
                if let Some(Meta { name: Some(name), content, .. }) = meta.take() {
                    tags.insert(&key_for(name)[..], content);
                }
            }
            _ => {}
        }
        previous = token;
    }
    tags
}

#[builtin]
fn get_meta_tags(filename: Path, #[default(false)] use_include_path: bool) -> Throws<OrFalse<Array>> {
    let options = if use_include_path { STREAM_USE_PATH } else { 0 };
    let file = wrapper::open_as(&filename, Request { mode: b"rb", options, context: None })?;
    let Some(file) = file else { return Ok(OrFalse::FALSE) };
    Ok(OrFalse::some(tags_of(&file.stream.read_all(usize::MAX)?)))
}
