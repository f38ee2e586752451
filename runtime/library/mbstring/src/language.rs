//! The languages, each of which stands for a choice of encodings.

use sengi_core::error::argument_error;
use sengi_core::setting::Setting;
use sengi_core::{Str, Throws, Value, builtin, settings};

use crate::encoding::{ASCII, Encoding};

settings! {
    LANGUAGE = Setting::new("mbstring.language", "neutral").validated(|name| Ok(Language::named(name).is_some()));
}

pub struct Language {
    pub names: &'static [&'static str],
    /// After ASCII.
    detected: &'static str,
    pub mail_charset: &'static str,
    pub header_encoding: &'static str,
    pub body_encoding: &'static str,
}

const fn with_alphabet(names: &'static [&'static str], detected: &'static str, mail_charset: &'static str) -> Language {
    Language { names, detected, mail_charset, header_encoding: "Quoted-Printable", body_encoding: "8bit" }
}

const fn with_base64(
    names: &'static [&'static str],
    detected: &'static str,
    mail_charset: &'static str,
    body_encoding: &'static str,
) -> Language {
    Language { names, detected, mail_charset, header_encoding: "BASE64", body_encoding }
}

static LANGUAGES: [Language; 12] = [
    with_base64(&["neutral"], "UTF-8", "UTF-8", "BASE64"),
    with_base64(&["uni", "universal"], "UTF-8", "UTF-8", "BASE64"),
    with_base64(&["Japanese", "ja"], "JIS,UTF-8,EUC-JP,SJIS", "ISO-2022-JP", "7bit"),
    with_base64(&["Korean", "ko"], "UTF-8,EUC-KR,UHC", "ISO-2022-KR", "7bit"),
    with_base64(&["Simplified Chinese", "zh-cn"], "UTF-8,EUC-CN,CP936", "HZ", "7bit"),
    with_base64(&["Traditional Chinese", "zh-tw"], "UTF-8,BIG-5", "BIG-5", "8bit"),
    with_alphabet(&["English", "en"], "UTF-8", "ISO-8859-1"),
    with_alphabet(&["German", "de", "Deutsch"], "UTF-8", "ISO-8859-15"),
    with_alphabet(&["Russian", "ru"], "UTF-8,KOI8-R,Windows-1251,CP866", "KOI8-R"),
    with_alphabet(&["Turkish", "tr"], "UTF-8,ISO-8859-9,Windows-1254", "ISO-8859-9"),
    with_alphabet(&["Armenian", "hy"], "UTF-8,ArmSCII-8", "ArmSCII-8"),
    with_alphabet(&["Ukrainian", "ua"], "UTF-8,KOI8-U", "KOI8-U"),
];

impl Language {
    fn named(name: &[u8]) -> Option<&'static Language> {
        LANGUAGES.iter().find(|language| language.names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes())))
    }

    pub fn current() -> &'static Language {
        Language::named(&LANGUAGE.text()).unwrap_or(&LANGUAGES[0])
    }

    /// The one that the program started with.
    pub fn initial() -> &'static Language {
        LANGUAGE.initial().and_then(|name| Language::named(&name)).unwrap_or(&LANGUAGES[0])
    }

    pub fn detect_order(&self) -> Vec<&'static Encoding> {
        [ASCII]
            .into_iter()
            .chain(self.detected.split(',').filter_map(|name| Encoding::named(name.as_bytes())))
            .collect()
    }
}

#[builtin(returns = "string|bool")]
fn mb_language(#[default(null)] language: Option<&Str>) -> Throws<Value> {
    match language {
        None => Ok(Language::current().names[0].into()),
        Some(name) if LANGUAGE.set(name.clone())? => Ok(Value::TRUE),
        Some(name) => {
            LANGUAGE.set(LANGUAGES[0].names[0].into())?;
            Err(argument_error(1, format_args!("must be a valid language, \"{name}\" given")))
        }
    }
}
