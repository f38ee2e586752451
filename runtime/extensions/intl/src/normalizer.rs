//! Unicode's normal forms.

use std::borrow::Cow;

use icu_casemap::CaseMapper;
use icu_normalizer::properties::{CanonicalDecomposition, Decomposed};
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use sengi_core::error::argument_error;
use sengi_core::{OrFalse, Str, Throws, builtin};

use crate::status::{attempt, illegal, utf8};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    D,
    Kd,
    C,
    Kc,
    KcFolded,
}

impl Form {
    fn numbered(number: i64) -> Throws<Form> {
        match number {
            4 => Ok(Form::D),
            8 => Ok(Form::Kd),
            16 => Ok(Form::C),
            32 => Ok(Form::Kc),
            48 => Ok(Form::KcFolded),
            _ => Err(argument_error(2, "must be a a valid normalization form")),
        }
    }

    pub fn apply(self, text: &str) -> Cow<'_, str> {
        match self {
            Form::D => DecomposingNormalizer::new_nfd().normalize(text),
            Form::Kd => DecomposingNormalizer::new_nfkd().normalize(text),
            Form::C => ComposingNormalizer::new_nfc().normalize(text),
            Form::Kc => ComposingNormalizer::new_nfkc().normalize(text),
            Form::KcFolded => {
                let mut folded = CaseMapper::new().fold_string(&Form::Kd.apply(text)).into_owned();
                folded.retain(|it| !CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(it));
                Form::Kc.apply(&folded).into_owned().into()
            }
        }
    }
}

#[builtin(name = "Normalizer::normalize", alias = "normalizer_normalize")]
fn normalize(string: &Str, #[default(16, "Normalizer::FORM_C")] form: i64) -> Throws<OrFalse<Str>> {
    let form = Form::numbered(form)?;
    attempt(|| match form.apply(utf8(string, "input string")?) {
        Cow::Borrowed(_) => Ok(string.clone()),
        Cow::Owned(changed) => Ok(changed.into()),
    })
}

#[builtin(name = "Normalizer::isNormalized", alias = "normalizer_is_normalized")]
fn is_normalized(string: &[u8], #[default(16, "Normalizer::FORM_C")] form: i64) -> Throws<bool> {
    let form = Form::numbered(form)?;
    Ok(attempt(|| utf8(string, "string").map(|text| form.apply(text) == text))?.0 == Some(true))
}

#[builtin(name = "Normalizer::getRawDecomposition", alias = "normalizer_get_raw_decomposition")]
fn get_raw_decomposition(string: &[u8], #[default(16, "Normalizer::FORM_C")] form: i64) -> Throws<Option<String>> {
    let form = Form::numbered(form)?;
    let outcome = attempt(|| {
        let character = str::from_utf8(string).ok().and_then(|text| text.parse::<char>().ok());
        let character =
            character.ok_or_else(|| illegal("Input string must be exactly one UTF-8 encoded code point long."))?;
        let text = character.to_string();
        Ok(match CanonicalDecomposition::new().decompose(character) {
            Decomposed::Singleton(only) if form != Form::KcFolded => Some(only.to_string()),
            Decomposed::Expansion(first, second) if form != Form::KcFolded => Some(format!("{first}{second}")),
            _ if form == Form::Kd => Some(Form::Kc.apply(&text).into_owned()).filter(|mapped| *mapped != text),
            _ => Some(form.apply(&text).into_owned()).filter(|mapped| *mapped != text),
        })
    });
    Ok(outcome?.0.flatten())
}
