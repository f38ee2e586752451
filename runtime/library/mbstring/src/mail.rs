//! `mb_send_mail`: mail in the character set of the current language.

use sengi_core::error::warning;
use sengi_core::{ArrayOrString, Path, Raw, Str, Throws, builtin};
use sengi_files::mail::{self, Mail};
use sengi_strings::base64::base64_encode;

use crate::convert::transcode;
use crate::encoding::Encoding;
use crate::language::Language;
use crate::mime::mb_encode_mimeheader;
use crate::state;

const BASE64_LINE: usize = 76;

fn header<'a>(headers: &'a [u8], name: &str) -> Option<&'a [u8]> {
    headers.split(|&byte| byte == b'\n').find_map(|line| {
        let (own, value) = line.split_at_checked(name.len())?;
        own.eq_ignore_ascii_case(name.as_bytes()).then_some(value.strip_prefix(b":")?.trim_ascii())
    })
}

fn charset_of(content_type: &[u8]) -> Option<&[u8]> {
    let mut parameters = content_type.split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
    let charset = parameters.find(|parameter| parameter.to_ascii_lowercase().starts_with(b"charset="))?;
    charset[b"charset=".len()..].split(|byte| b"\" ".contains(byte)).find(|part| !part.is_empty())
}

#[builtin]
fn mb_send_mail(
    to: Path,
    subject: Path,
    message: Path,
    #[default([])] additional_headers: ArrayOrString,
    #[default(null)] additional_params: Option<Path>,
) -> Throws<bool> {
    let (given, language, end) = (mail::header_text(additional_headers)?, Language::current(), mail::line_end());
    let content_type = header(&given, "Content-Type");
    let mut charset = content_type.and_then(charset_of).unwrap_or(language.mail_charset.as_bytes());
    if Encoding::named(charset).is_none() {
        warning(format_args!("Unsupported charset \"{}\" - will be regarded as ascii", Raw(charset)))?;
        charset = b"ASCII";
    }
    let given_coding = header(&given, "Content-Transfer-Encoding");
    let coding = given_coding.unwrap_or(language.body_encoding.as_bytes()).to_ascii_lowercase();
    if !matches!(&coding[..], b"base64" | b"7bit" | b"8bit") {
        warning(format_args!("Unsupported transfer encoding \"{}\" - will be regarded as 8bit", Raw(&coding)))?;
    }

    let mut body = transcode(message.0, state::internal(), state::chosen(Some(charset), 4)?);
    if coding == b"base64" {
        body = Str::from(base64_encode(&body).chunks(BASE64_LINE).collect::<Vec<_>>().join(&b"\r\n"[..]));
    }
    let mut lines = Vec::from_iter(Some(given.clone()).filter(|given| !given.is_empty()));
    if header(&given, "MIME-Version").is_none() {
        lines.push(b"MIME-Version: 1.0".to_vec());
    }
    if content_type.is_none() {
        lines.push([b"Content-Type: text/plain; charset=", charset].concat());
    }
    if given_coding.is_none() {
        lines.push(format!("Content-Transfer-Encoding: {}", language.body_encoding).into_bytes());
    }
    let (scheme, indent) = (&language.header_encoding.as_bytes()[..1], "Subject: [PHP-jp nnnnnnnn] ".len() as i64);
    let subject = mb_encode_mimeheader(&mail::one_line(subject.0), Some(charset), Some(scheme), end, indent)?;
    let mail = Mail { to: &mail::one_line(to.0), subject: &subject, headers: &lines.join(end), body: &body };
    mail.send(additional_params.map(|parameters| parameters.0))
}
