//! The filters that change text instead of judging it.

use sengi_strings::html::charset::Charset;
use sengi_strings::html::translation::{Existing, Repertoire, Translation};
use sengi_strings::html::{ENT_NOQUOTES, ENT_QUOTES, tags};

use crate::ids::*;

fn encode(text: &[u8], is_encoded: impl Fn(u8) -> bool) -> Vec<u8> {
    text.iter()
        .flat_map(|&byte| if is_encoded(byte) { format!("&#{byte};").into_bytes() } else { vec![byte] })
        .collect()
}

/// `None` stands for an empty result, if the flags ask for that.
pub fn apply(id: i64, text: &[u8], flags: i64) -> Option<Vec<u8>> {
    let has = |flag: i64| flags & flag != 0;
    let keep = |is_kept: &dyn Fn(&u8) -> bool| text.iter().copied().filter(is_kept).collect::<Vec<_>>();
    let stripped = keep(&|byte| match byte {
        ..b' ' => !has(FILTER_FLAG_STRIP_LOW),
        0x7F.. => !has(FILTER_FLAG_STRIP_HIGH),
        b'`' => !has(FILTER_FLAG_STRIP_BACKTICK),
        _ => true,
    });
    let is_flagged = |byte: u8| match byte {
        ..b' ' => has(FILTER_FLAG_ENCODE_LOW),
        0x7F.. => has(FILTER_FLAG_ENCODE_HIGH),
        b'&' => has(FILTER_FLAG_ENCODE_AMP),
        b'"' | b'\'' => id == FILTER_SANITIZE_STRING && !has(FILTER_FLAG_NO_ENCODE_QUOTES),
        _ => false,
    };
    let unless_empty =
        |result: Vec<u8>| Some(result).filter(|result| !result.is_empty() || !has(FILTER_FLAG_EMPTY_STRING_NULL));
    Some(match id {
        FILTER_SANITIZE_STRING => unless_empty(tags::strip(&encode(&stripped, is_flagged), b""))?,
        FILTER_SANITIZE_ENCODED => sengi_url::percent::encode(&stripped, b"-._"),
        FILTER_SANITIZE_SPECIAL_CHARS => {
            encode(&stripped, |byte| byte < b' ' || b"'\"<>&".contains(&byte) || is_flagged(byte))
        }
        FILTER_SANITIZE_FULL_SPECIAL_CHARS => {
            let flags = if has(FILTER_FLAG_NO_ENCODE_QUOTES) { ENT_NOQUOTES } else { ENT_QUOTES };
            Translation { flags, charset: Charset::Utf8, repertoire: Repertoire::All }
                .escape(text, Existing::Keep)
                .unwrap_or_default()
        }
        FILTER_SANITIZE_EMAIL => keep(&|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-=?^_`{|}~@.[]".contains(byte)),
        FILTER_SANITIZE_URL => keep(&u8::is_ascii_graphic),
        FILTER_SANITIZE_NUMBER_INT | FILTER_SANITIZE_NUMBER_FLOAT => keep(&|byte| match byte {
            b'0'..=b'9' | b'+' | b'-' => true,
            _ if id == FILTER_SANITIZE_NUMBER_INT => false,
            b'.' => has(FILTER_FLAG_ALLOW_FRACTION),
            b',' => has(FILTER_FLAG_ALLOW_THOUSAND),
            b'e' | b'E' => has(FILTER_FLAG_ALLOW_SCIENTIFIC),
            _ => false,
        }),
        FILTER_SANITIZE_ADD_SLASHES => sengi_strings::slashes::addslashes(text),
        _ => unless_empty(encode(&stripped, is_flagged))?,
    })
}
