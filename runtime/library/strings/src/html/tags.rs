//! Removes HTML tags, comments and PHP blocks from text.

use memchr::memmem;
use sengi_core::bytes::{self, Lanes};

use crate::byte_set::is_space;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Text,
    Tag,
    /// A tag that started as `<?xml`.
    XmlDeclaration,
    /// Within `<?`, with the count of open parentheses and the quote that they are inside of.
    Code {
        parentheses: i32,
        string: Option<u8>,
    },
    /// Within `<!`.
    Declaration,
    Comment,
}

struct Stripper<'a> {
    allowed: &'a [u8],
    place: Place,
    quote: Option<u8>,
    /// How many `<` inside a tag are still open.
    nesting: usize,
    tag: Vec<u8>,
    out: Vec<u8>,
}

/// Keeps the tags that `allowed` lists, as in `<a><b>`.
pub fn strip(text: &[u8], allowed: &[u8]) -> Vec<u8> {
    let allowed = &allowed.to_ascii_lowercase();
    let mut stripper = Stripper {
        allowed,
        place: Place::Text,
        quote: None,
        nesting: 0,
        tag: Vec::new(),
        out: Vec::with_capacity(text.len()),
    };
    let mut position = 0;
    loop {
        position += stripper.pass_ordinary(&text[position..]);
        match text.get(position) {
            None => return stripper.out,
            Some(0) => {}
            Some(&byte) => {
                stripper.step(&text[..position], byte, text.get(position + 1).copied().is_some_and(is_space))
            }
        }
        position += 1;
    }
}

impl Stripper<'_> {
    /// Takes the bytes at the start that change nothing in text or in a tag, and gives their number.
    fn pass_ordinary(&mut self, rest: &[u8]) -> usize {
        let in_text = |lanes: Lanes| lanes.equal_to(0) | lanes.equal_to(b'<') | lanes.equal_to(b'>');
        let in_tag = |lanes: Lanes| in_text(lanes) | lanes.between(b'!', b'\'') | lanes.equal_to(b'?');
        let (end, kept) = match self.place {
            Place::Text => (bytes::position(rest, in_text), &mut self.out),
            Place::Tag => (bytes::position(rest, in_tag), &mut self.tag),
            _ => return 0,
        };
        let run = &rest[..end.unwrap_or(rest.len())];
        kept.extend_from_slice(run);
        run.len()
    }

    fn step(&mut self, before: &[u8], byte: u8, space_follows: bool) {
        match (self.place, byte) {
            (Place::Comment, b'>') if self.quote.is_none() && before.ends_with(b"--") => self.leave(),
            (Place::Comment, _) => {}
            (_, b'>') if self.nesting > 0 => self.nesting -= 1,
            (_, b'<' | b'>') if self.quote.is_some() => {}

            (Place::Text, b'<') if !space_follows => {
                self.place = Place::Tag;
                self.tag.push(byte);
            }
            (Place::Text, _) => self.out.push(byte),

            (Place::XmlDeclaration, b'>') if before.ends_with(b"-") => {}
            (Place::Tag | Place::XmlDeclaration, _) => self.step_in_tag(before, byte, space_follows),

            (Place::Code { parentheses, string: None }, b'(' | b')') => {
                let parentheses = parentheses + if byte == b'(' { 1 } else { -1 };
                self.place = Place::Code { parentheses, string: None };
            }
            (Place::Code { parentheses: 0, string: None | Some(b'\'') }, b'>') if before.ends_with(b"?") => {
                self.leave()
            }
            (Place::Code { parentheses, string }, b'"' | b'\'') if !before.ends_with(b"\\") => {
                self.place = Place::Code { parentheses, string: (string != Some(byte)).then_some(byte) };
                self.toggle_quote(byte);
            }
            (Place::Code { .. }, b'l' | b'L') if before.len() > 4 && ends_with_word(before, b"<?xm") => {
                self.place = Place::XmlDeclaration;
            }

            (Place::Declaration, b'>') => self.leave(),
            (Place::Declaration, b'"' | b'\'') if !before.ends_with(b"\\") => self.toggle_quote(byte),
            (Place::Declaration, b'-') if before.ends_with(b"!-") => self.place = Place::Comment,
            (Place::Declaration, b'e' | b'E') if ends_with_word(before, b"doctyp") => self.place = Place::Tag,
            (Place::Code { .. } | Place::Declaration, _) => {}
        }
    }

    fn step_in_tag(&mut self, before: &[u8], byte: u8, space_follows: bool) {
        match byte {
            b'<' if !space_follows => self.nesting += 1,
            b'>' => {
                self.tag.push(byte);
                if !self.allowed.is_empty() && memmem::find(self.allowed, &bare_tag(&self.tag)).is_some() {
                    self.out.append(&mut self.tag);
                }
                self.leave();
            }
            b'!' if before.ends_with(b"<") => self.place = Place::Declaration,
            b'?' if before.ends_with(b"<") => self.place = Place::Code { parentheses: 0, string: None },
            b'"' | b'\'' => {
                self.toggle_quote(byte);
                self.tag.push(byte);
            }
            _ => self.tag.push(byte),
        }
    }

    fn toggle_quote(&mut self, quote: u8) {
        match self.quote {
            None => self.quote = Some(quote),
            Some(open) if open == quote => self.quote = None,
            Some(_) => {}
        }
    }

    fn leave(&mut self) {
        self.place = Place::Text;
        self.tag.clear();
    }
}

fn ends_with_word(text: &[u8], word: &[u8]) -> bool {
    text.len().checked_sub(word.len()).is_some_and(|start| text[start..].eq_ignore_ascii_case(word))
}

/// Reduces `</A>`, `<a/>` and `<a href>` to `<a>`.
fn bare_tag(tag: &[u8]) -> Vec<u8> {
    let inner = &tag[1..];
    let inner = inner.strip_prefix(b"/").unwrap_or(inner).trim_ascii_start();
    let end = inner.iter().position(|&byte| byte == b'>' || is_space(byte)).unwrap_or(inner.len());
    let name = if inner.get(end) == Some(&b'>') { inner[..end].strip_suffix(b"/") } else { None };
    [b"<", &name.unwrap_or(&inner[..end]).to_ascii_lowercase()[..], b">"].concat()
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn quotes_comments_and_code_hide_closing_brackets() {
        assert_eq!(strip(b"a<b c='>'>d<!-- > -->e<?php f('?>') ?>g < h", b""), b"adeg < h");
    }

    #[test]
    fn allowed_tags_stay_in_every_spelling() {
        assert_eq!(strip(b"<B x>a</b><br/><i>", b"<b><br>"), b"<B x>a</b><br/>");
    }
}
