//! The encoded words of mail headers (RFC 2047).

use sengi_core::error::argument_error;
use sengi_core::{Raw, Throws, builtin};
use sengi_strings::base64::{base64_decode, base64_encode};
use sengi_strings::hex;

use crate::encoding::{ASCII, Encoding};
use crate::language::Language;
use crate::state::{chosen, encode, internal};

const LINE_LENGTH: usize = 75;

fn quoted(bytes: &[u8]) -> Vec<u8> {
    let spell = |&byte: &u8| match byte {
        _ if byte.is_ascii_alphabetic() || b"!*+-/".contains(&byte) => vec![byte],
        _ => [&b"="[..], &hex::uppercase_digits(byte)].concat(),
    };
    bytes.iter().flat_map(spell).collect()
}

/// A header that is folded into lines.
struct Header<'a> {
    text: Vec<u8>,
    column: usize,
    newline: &'a [u8],
}

impl Header<'_> {
    /// Separates what comes next from what is there, by a new line if there is not that much room.
    fn make_room(&mut self, needed: usize) {
        if self.column + needed > LINE_LENGTH {
            self.text.extend(self.newline);
            self.text.push(b' ');
            self.column = 0;
        } else if !self.text.is_empty() {
            self.add(b" ");
        }
    }

    fn add(&mut self, bytes: &[u8]) {
        self.text.extend(bytes);
        self.column += bytes.len();
    }
}

#[builtin]
pub fn mb_encode_mimeheader(
    string: &[u8],
    #[default(null)] charset: Option<&[u8]>,
    #[default(null)] transfer_encoding: Option<&[u8]>,
    #[default("\r\n")] newline: &[u8],
    #[default(0)] indent: i64,
) -> Throws<Vec<u8>> {
    let Language { mail_charset, header_encoding, .. } = Language::current();
    let target = chosen(charset.or(Some(mail_charset.as_bytes())), 2)?;
    if target.mime_name.is_empty() {
        let name = Raw(charset.unwrap_or_default());
        return Err(argument_error(2, format_args!("\"{name}\" cannot be used for MIME header encoding")));
    }
    let is_quoted = match transfer_encoding {
        Some([letter @ (b'B' | b'b' | b'Q' | b'q'), ..]) => letter.eq_ignore_ascii_case(&b'Q'),
        _ => charset.is_none() && header_encoding.starts_with('Q'),
    };
    let codes = internal().decode(string);
    let is_space = |code: &u32| *code == u32::from(b' ');
    let is_plain =
        |code: &u32| u8::try_from(*code).is_ok_and(|byte| byte.is_ascii_graphic() && !b"=?_".contains(&byte));
    if codes.iter().skip_while(|code| is_space(code)).all(is_plain) {
        return Ok(string.to_vec());
    }
    let column = if (0..74).contains(&indent) { indent as usize } else { 0 };
    let mut header = Header { text: Vec::new(), column, newline: &newline[..newline.len().min(8)] };

    // Words of plain ASCII stay as they are, up to the first that is not.
    let mut rest = &codes[..];
    while !rest.is_empty() {
        let spaces = rest.iter().take_while(|code| is_space(code)).count();
        let word = &rest[..spaces + rest[spaces..].iter().take_while(|code| !is_space(code)).count()];
        if !word[spaces..].iter().all(is_plain) || word.len() >= LINE_LENGTH {
            break;
        }
        header.make_room(word.len() + 1);
        header.add(&encode(ASCII, word));
        rest = rest.get(word.len() + 1..).unwrap_or_default();
    }

    let opening = format!("=?{}?{}?", target.mime_name, if is_quoted { 'Q' } else { 'B' });
    let payload =
        |codes: &[u32]| if is_quoted { quoted(&encode(target, codes)) } else { base64_encode(&encode(target, codes)) };
    let mut needed = 20 + target.mime_name.len();
    while !rest.is_empty() {
        header.make_room(std::mem::replace(&mut needed, LINE_LENGTH));
        header.add(opening.as_bytes());
        let room = (LINE_LENGTH - 2).saturating_sub(header.column);
        let (word, after) = rest
            .split_at((2..=rest.len()).take_while(|&count| payload(&rest[..count]).len() <= room).last().unwrap_or(1));
        header.add(&payload(word));
        header.add(b"?=");
        rest = after;
    }
    Ok(header.text)
}

/// The characters of the encoded word at the start, and what follows it.
fn encoded_word(text: &[u8]) -> Option<(Vec<u32>, &[u8])> {
    let mut parts = text.strip_prefix(b"=?")?.splitn(3, |&byte| byte == b'?');
    let (encoding, method, rest) = (Encoding::named(parts.next()?)?, parts.next()?, parts.next()?);
    let (mut payload, after) =
        memchr::memmem::find(rest, b"?=").map_or((rest, &[][..]), |end| (&rest[..end], &rest[end + 2..]));
    let bytes = match method {
        b"B" | b"b" => base64_decode(payload, false).0?,
        b"Q" | b"q" => std::iter::from_fn(|| match *payload.split_off_first()? {
            b'_' => Some(b' '),
            b'=' => hex::leading_byte(payload).inspect(|_| payload = &payload[2..]).or(Some(b'=')),
            plain => Some(plain),
        })
        .collect(),
        _ => return None,
    };
    Some((encoding.decode(&bytes), after))
}

#[builtin]
fn mb_decode_mimeheader(string: &[u8]) -> Vec<u8> {
    let (mut codes, mut rest) = (Vec::new(), string);
    while let [first, after @ ..] = rest {
        let (after, is_word) = match encoded_word(rest) {
            Some((word, after)) => {
                codes.extend(word);
                (after, true)
            }
            None if b"\r\n".contains(first) => (rest, false),
            None => {
                codes.extend(ASCII.decode(&[*first]));
                rest = after;
                continue;
            }
        };
        // White space after a word or a line break shrinks to one space, and to nothing between two words.
        rest = after.trim_ascii_start();
        if rest.len() < after.len() && !rest.is_empty() && !(is_word && encoded_word(rest).is_some()) {
            codes.push(b' '.into());
        }
    }
    encode(internal(), &codes)
}
