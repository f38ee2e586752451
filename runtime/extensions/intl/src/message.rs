//! `MessageFormatter`: sentences whose wording depends on the values in them.

mod syntax;

use std::rc::Rc;

use icu_plurals::{PluralCategory, PluralRules};
use sengi_core::{Array, Number, Object, OrFalse, Throws, Value, builtin};

use self::syntax::{Cases, Message, Part, Use};
use crate::codes::U_ARGUMENT_TYPE_MISMATCH;
use crate::date::{self, DateFormatter, moment_of};
use crate::locale::Tag;
use crate::number::{self, NumberFormatter, as_float};
use crate::state::{Service, procedural};
use crate::status::{Attempt, attempt, failure, illegal, unsupported, utf8};

#[derive(Clone)]
struct MessageFormatter {
    tag: Tag,
    pattern: String,
    message: Rc<Message>,
    decimal: NumberFormatter,
}

impl Service for MessageFormatter {
    const CLASS: &'static str = "MessageFormatter";
}

fn case<'a>(cases: &'a Cases, selector: &str) -> &'a [Part] {
    let named = |selector: &str| cases.iter().find(|case| case.0 == selector);
    named(selector).or_else(|| named("other")).map_or(&[], |case| &case.1)
}

fn text_of(value: &Value) -> Attempt<String> {
    Ok(utf8(&value.to_str()?, "a string argument")?.into())
}

impl MessageFormatter {
    fn new(tag: Tag, pattern: &[u8]) -> Attempt<MessageFormatter> {
        let pattern = utf8(pattern, "pattern")?;
        let message = syntax::parse(pattern).map_err(|code| failure(code, "message formatter creation failed"))?;
        let decimal = NumberFormatter::new(&tag, number::DECIMAL, "")?;
        Ok(MessageFormatter { tag, pattern: pattern.into(), message: message.into(), decimal })
    }

    fn category(&self, number: Number, is_ordinal: bool) -> Option<&'static str> {
        let locale = self.tag.to_icu().into();
        let rules =
            if is_ordinal { PluralRules::try_new_ordinal(locale) } else { PluralRules::try_new_cardinal(locale) };
        Some(match rules.ok()?.category_for(&self.decimal.rounded(number)?.0) {
            PluralCategory::Zero => "zero",
            PluralCategory::One => "one",
            PluralCategory::Two => "two",
            PluralCategory::Few => "few",
            PluralCategory::Many => "many",
            PluralCategory::Other => "other",
        })
    }

    fn simple(&self, kind: &str, style: &str, value: &Value) -> Attempt<String> {
        let keyword = style.to_ascii_lowercase();
        let number =
            |style, pattern| Attempt::Ok(NumberFormatter::new(&self.tag, style, pattern)?.format(value.to_number()?));
        match (kind, keyword.as_str()) {
            ("number", "") => Ok(self.decimal.format(value.to_number()?)),
            ("number", "integer") => Ok(self.decimal.format(Number::Int(value.to_int()?))),
            ("number", "currency") => number(number::CURRENCY, ""),
            ("number", "percent") => number(number::PERCENT, ""),
            ("number", _) if let Some(code) = keyword.strip_prefix("::currency/").filter(|code| code.len() == 3) => {
                let mut formatter = NumberFormatter::new(&self.tag, number::CURRENCY, "")?;
                formatter.set_currency(code);
                Ok(formatter.format(value.to_number()?))
            }
            ("number", _) if !style.starts_with("::") => number(number::PATTERN_DECIMAL, style),
            ("spellout", "") => number(number::SPELLOUT, ""),
            ("ordinal", "") => number(number::ORDINAL, ""),
            ("date" | "time", _) if !style.starts_with("::") => {
                let length = ["full", "long", "medium", "short"].iter().position(|name| *name == keyword);
                let (length, pattern) = length.map_or((date::MEDIUM, style), |length| (length as i64, ""));
                let (date, time) = if kind == "date" { (length, date::NONE) } else { (date::NONE, length) };
                Ok(DateFormatter::new(&self.tag, date, time, pattern)?.format(moment_of(value)?)?)
            }
            _ => Err(unsupported(format_args!("the message argument \"{kind}, {style}\"")).into()),
        }
    }

    fn write(&self, parts: &[Part], values: &Array, count: Number, text: &mut String) -> Attempt<()> {
        for part in parts {
            match part {
                Part::Text(literal) => *text += literal,
                Part::Count => *text += &self.decimal.format(count),
                Part::Argument(name, usage) => match values.get(name.as_str()) {
                    Some(value) => self.write_argument(name, usage, &value, values, text)?,
                    None => *text += &format!("{{{name}}}"),
                },
            }
        }
        Ok(())
    }

    fn write_argument(&self, name: &str, usage: &Use, value: &Value, values: &Array, text: &mut String) -> Attempt<()> {
        let mut count = Number::Int(0);
        let chosen = match usage {
            Use::Plain if self.message.numeric.contains(name) => {
                return Err(failure(U_ARGUMENT_TYPE_MISMATCH, "Inconsistent types declared for an argument"));
            }

            Use::Plain if value.as_array().is_some() => {
                return Err(illegal(format_args!(
                    "No strategy to convert the value given for the argument with key '{name}' is available"
                )));
            }
            Use::Plain => &[Part::Text(text_of(value)?)][..],
            Use::Simple { kind, style } => &[Part::Text(self.simple(kind, style, value)?)],
            Use::Select(cases) => case(cases, &text_of(value)?),
            Use::Plural { is_ordinal, offset, cases } => {
                let number = as_float(value.to_number()?);
                count = Number::Float(number - offset);
                let is_exact = |selector: &str| selector.strip_prefix('=').is_some_and(|it| it.parse() == Ok(number));
                match cases.iter().find(|case| is_exact(&case.0)) {
                    Some((_, parts)) => parts,
                    None => case(cases, self.category(count, *is_ordinal).unwrap_or("other")),
                }
            }
            Use::Choice(choices) => {
                let number = value.to_float()?;
                &choices[choices.iter().skip(1).take_while(|choice| number >= choice.0).count()].1
            }
        };
        self.write(chosen, values, count, text)
    }

    fn format(&self, values: &Array) -> Attempt<String> {
        let mut text = String::new();
        self.write(&self.message.parts, values, Number::Int(0), &mut text).map(|()| text)
    }
}

#[builtin(name = "MessageFormatter::__construct", returns = "")]
fn construct(this: &Object, locale: &[u8], pattern: &[u8]) -> Throws<()> {
    MessageFormatter::construct(this, Tag::given(locale).and_then(|tag| MessageFormatter::new(tag, pattern)))
}

#[builtin(name = "MessageFormatter::create", alias = "msgfmt_create", returns = "?MessageFormatter")]
fn create(locale: &[u8], pattern: &[u8]) -> Throws<Option<Object>> {
    MessageFormatter::create(Tag::given(locale).and_then(|tag| MessageFormatter::new(tag, pattern)))
}

#[builtin(name = "MessageFormatter::format")]
fn format(this: &Object, values: &Array) -> Throws<OrFalse<String>> {
    MessageFormatter::ask(this, |formatter| formatter.format(values))
}

#[builtin(name = "MessageFormatter::formatMessage", alias = "msgfmt_format_message")]
fn format_message(locale: &[u8], pattern: &[u8], values: &Array) -> Throws<OrFalse<String>> {
    attempt(|| MessageFormatter::new(Tag::given(locale)?, pattern)?.format(values))
}

#[builtin(name = "MessageFormatter::setPattern")]
fn set_pattern(this: &Object, pattern: &[u8]) -> Throws<bool> {
    MessageFormatter::change(this, |formatter| {
        MessageFormatter::new(formatter.tag.clone(), pattern).map(|new| *formatter = new)
    })
}

#[builtin(name = "MessageFormatter::getPattern")]
fn get_pattern(this: &Object) -> Throws<OrFalse<String>> {
    MessageFormatter::ask(this, |formatter| Ok(formatter.pattern.clone()))
}

#[builtin(name = "MessageFormatter::getLocale")]
fn get_locale(this: &Object) -> Throws<String> {
    Ok(MessageFormatter::of(this)?.tag.name())
}

#[builtin(name = "MessageFormatter::getErrorCode")]
fn get_error_code(this: &Object) -> Throws<i64> {
    Ok(MessageFormatter::status(this)?.code())
}

#[builtin(name = "MessageFormatter::getErrorMessage")]
fn get_error_message(this: &Object) -> Throws<String> {
    Ok(MessageFormatter::status(this)?.message())
}

procedural! {
    "MessageFormatter" as formatter;
    msgfmt_get_error_code = get_error_code() -> Throws<i64>;
    msgfmt_get_error_message = get_error_message() -> Throws<String>;
    msgfmt_format = format(values: &Array) -> Throws<OrFalse<String>>;
    msgfmt_set_pattern = set_pattern(pattern: &[u8]) -> Throws<bool>;
    msgfmt_get_pattern = get_pattern() -> Throws<OrFalse<String>>;
    msgfmt_get_locale = get_locale() -> Throws<String>;
}
