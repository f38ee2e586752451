//! The `NumberFormatter` class.

use sengi_core::error::argument_error;
use sengi_core::{Number, Object, OrFalse, Reference, Throws, builtin};

use super::pattern::{MAX_DIGITS, Pattern};
use super::{Notation, NumberFormatter, ROUNDINGS, Symbol, as_float};
use crate::codes::{U_PARSE_ERROR, U_UNQUOTED_SPECIAL, U_UNSUPPORTED_ERROR};
use crate::locale::{Tag, ULOC_ACTUAL_LOCALE};
use crate::state::{Service, procedural, read_at};
use crate::status::{Attempt, failure, illegal, unsupported, utf8};

const TYPE_DEFAULT: i64 = 0;
const TYPE_INT32: i64 = 1;
const TYPE_INT64: i64 = 2;
const TYPE_DOUBLE: i64 = 3;

const PARSE_INT_ONLY: i64 = 0;
const GROUPING_USED: i64 = 1;
const DECIMAL_ALWAYS_SHOWN: i64 = 2;
const MAX_INTEGER_DIGITS: i64 = 3;
const MIN_INTEGER_DIGITS: i64 = 4;
const INTEGER_DIGITS: i64 = 5;
const MAX_FRACTION_DIGITS: i64 = 6;
const MIN_FRACTION_DIGITS: i64 = 7;
const FRACTION_DIGITS: i64 = 8;
const MULTIPLIER: i64 = 9;
const GROUPING_SIZE: i64 = 10;
const ROUNDING_MODE: i64 = 11;
const ROUNDING_INCREMENT: i64 = 12;
const PADDING_POSITION: i64 = 14;
const SECONDARY_GROUPING_SIZE: i64 = 15;
const SIGNIFICANT_DIGITS_USED: i64 = 16;
const MIN_SIGNIFICANT_DIGITS: i64 = 17;
const MAX_SIGNIFICANT_DIGITS: i64 = 18;
const LENIENT_PARSE: i64 = 19;

const POSITIVE_PREFIX: i64 = 0;
const NEGATIVE_SUFFIX: i64 = 3;
const CURRENCY_CODE: i64 = 5;
const DEFAULT_RULESET: i64 = 6;

/// Besides the formatter's own, `parseCurrency` knows the symbols of these.
const COMMON_CURRENCIES: [&str; 10] = ["USD", "EUR", "GBP", "JPY", "CNY", "INR", "CAD", "AUD", "BRL", "CHF"];

impl Service for NumberFormatter {
    const CLASS: &'static str = "NumberFormatter";
}

impl NumberFormatter {
    fn open(locale: &[u8], style: i64, pattern: Option<&[u8]>) -> Attempt<NumberFormatter> {
        let tag = Tag::validated(locale)?;
        NumberFormatter::new(&tag, style, utf8(pattern.unwrap_or_default(), "pattern")?)
    }

    fn attribute(&self, attribute: i64) -> Option<i64> {
        let pattern = &self.pattern;
        Some(match attribute {
            PARSE_INT_ONLY => self.parses_integers.into(),
            GROUPING_USED => pattern.is_grouped.into(),
            DECIMAL_ALWAYS_SHOWN => pattern.shows_point.into(),
            MAX_INTEGER_DIGITS if pattern.max_integer == MAX_DIGITS => 2_000_000_000,
            MAX_INTEGER_DIGITS => pattern.max_integer.into(),
            MIN_INTEGER_DIGITS | INTEGER_DIGITS => pattern.min_integer.into(),
            MAX_FRACTION_DIGITS => pattern.max_fraction.into(),
            MIN_FRACTION_DIGITS | FRACTION_DIGITS => pattern.min_fraction.into(),
            MULTIPLIER => self.multiplier * 10i64.pow(pattern.scale() as u32),
            GROUPING_SIZE => pattern.grouping.into(),
            ROUNDING_MODE => self.rounding as i64,
            ROUNDING_INCREMENT | PADDING_POSITION => 0,
            SECONDARY_GROUPING_SIZE => pattern.secondary_grouping.into(),
            SIGNIFICANT_DIGITS_USED => pattern.significant.is_some().into(),
            MIN_SIGNIFICANT_DIGITS => pattern.significant?.0.into(),
            MAX_SIGNIFICANT_DIGITS => pattern.significant?.1.into(),
            LENIENT_PARSE => self.is_lenient.into(),
            _ => return None,
        })
    }

    fn set_attribute(&mut self, attribute: i64, value: Number) -> Attempt<()> {
        let (is_on, value) = (as_float(value) != 0.0, as_float(value) as i32);
        let count = value.clamp(0, MAX_DIGITS.into()) as i16;
        let pattern = &mut self.pattern;
        let (least, most) = pattern.significant.unwrap_or((1, 6));
        self.has_own_decimals |= (MAX_FRACTION_DIGITS..=FRACTION_DIGITS).contains(&attribute);
        match attribute {
            PARSE_INT_ONLY => self.parses_integers = is_on,
            GROUPING_USED => pattern.is_grouped = is_on,
            DECIMAL_ALWAYS_SHOWN => pattern.shows_point = is_on,
            MAX_INTEGER_DIGITS => (pattern.min_integer, pattern.max_integer) = (pattern.min_integer.min(count), count),
            MIN_INTEGER_DIGITS => (pattern.min_integer, pattern.max_integer) = (count, pattern.max_integer.max(count)),
            INTEGER_DIGITS => (pattern.min_integer, pattern.max_integer) = (count, count),
            MAX_FRACTION_DIGITS => {
                (pattern.min_fraction, pattern.max_fraction) = (pattern.min_fraction.min(count), count)
            }
            MIN_FRACTION_DIGITS => {
                (pattern.min_fraction, pattern.max_fraction) = (count, pattern.max_fraction.max(count))
            }
            FRACTION_DIGITS => (pattern.min_fraction, pattern.max_fraction) = (count, count),
            MULTIPLIER if pattern.scale() == 0 => self.multiplier = if value == 0 { 1 } else { value.into() },
            GROUPING_SIZE => pattern.grouping = count,
            ROUNDING_MODE if (value as usize) < ROUNDINGS.len() => self.rounding = value as usize,
            ROUNDING_INCREMENT if !is_on => {}
            SECONDARY_GROUPING_SIZE => pattern.secondary_grouping = count,
            SIGNIFICANT_DIGITS_USED => pattern.significant = is_on.then_some((least, most)),
            MIN_SIGNIFICANT_DIGITS => pattern.significant = Some((count.max(1), most.max(count))),
            MAX_SIGNIFICANT_DIGITS => pattern.significant = Some((least.min(count).max(1), count.max(1))),
            LENIENT_PARSE => self.is_lenient = is_on,
            MULTIPLIER..=PADDING_POSITION => {
                return Err(unsupported(format_args!("this value of the NumberFormatter attribute {attribute}")).into());
            }
            _ => return Err(failure(U_UNSUPPORTED_ERROR, "Error setting attribute value")),
        }
        Ok(())
    }

    fn with_currency(&self, code: &str) -> NumberFormatter {
        let mut formatter = self.clone();
        if code != self.symbol(Symbol::CurrencyCode) {
            formatter.set_currency(code);
        }
        formatter
    }

    fn parse_digits<'a>(&self, string: &'a [u8]) -> Attempt<&'a str> {
        if self.notation != Notation::Digits {
            return Err(unsupported("parsing spelled or ordinal numbers").into());
        }
        utf8(string, "string")
    }
}

fn converted(number: Number, kind: i64) -> Throws<Number> {
    match (kind, number) {
        (TYPE_INT32 | TYPE_INT64, Number::Float(float)) => Ok(Number::Int(float as i64)),
        (TYPE_DEFAULT | TYPE_INT32 | TYPE_INT64, _) => Ok(number),
        (TYPE_DOUBLE, _) => Ok(Number::Float(as_float(number))),
        _ => Err(argument_error(2, "must be a NumberFormatter::TYPE_* constant")),
    }
}

#[builtin(name = "NumberFormatter::__construct", returns = "")]
fn construct(this: &Object, locale: &[u8], style: i64, #[default(null)] pattern: Option<&[u8]>) -> Throws<()> {
    NumberFormatter::construct(this, NumberFormatter::open(locale, style, pattern))
}

#[builtin(name = "NumberFormatter::create", alias = "numfmt_create", returns = "?NumberFormatter")]
fn create(locale: &[u8], style: i64, #[default(null)] pattern: Option<&[u8]>) -> Throws<Option<Object>> {
    NumberFormatter::create(NumberFormatter::open(locale, style, pattern))
}

#[builtin(name = "NumberFormatter::format")]
fn format(
    this: &Object,
    num: Number,
    #[default(0, "NumberFormatter::TYPE_DEFAULT")] r#type: i64,
) -> Throws<OrFalse<String>> {
    NumberFormatter::ask(this, |formatter| Ok(formatter.format(converted(num, r#type)?)))
}

#[builtin(name = "NumberFormatter::formatCurrency")]
fn format_currency(this: &Object, amount: f64, currency: &[u8]) -> Throws<OrFalse<String>> {
    NumberFormatter::ask(this, |formatter| {
        Ok(formatter.with_currency(utf8(currency, "currency")?).format(Number::Float(amount)))
    })
}

#[builtin(name = "NumberFormatter::parse")]
fn parse(
    this: &Object,
    string: &[u8],
    #[default(3, "NumberFormatter::TYPE_DOUBLE")] r#type: i64,
    #[optional] offset: Option<&Reference>,
) -> Throws<OrFalse<Number>> {
    NumberFormatter::ask(this, |formatter| {
        let number = read_at(formatter.parse_digits(string)?, offset, |text| formatter.parse(text))?;
        let fits = |number: &Number| match r#type {
            TYPE_INT32 => as_float(*number).abs() <= i32::MAX.into(),
            TYPE_INT64 => as_float(*number).abs() <= i64::MAX as f64,
            _ => true,
        };
        Ok(converted(number.filter(fits).ok_or_else(|| failure(U_PARSE_ERROR, "Number parsing failed"))?, r#type)?)
    })
}

#[builtin(name = "NumberFormatter::parseCurrency")]
fn parse_currency(
    this: &Object,
    string: &[u8],
    currency: &Reference,
    #[optional] offset: Option<&Reference>,
) -> Throws<OrFalse<f64>> {
    NumberFormatter::ask(this, |formatter| {
        let found = read_at(formatter.parse_digits(string)?, offset, |text| {
            let written = text.split(|it: char| !it.is_ascii_uppercase()).find(|word| word.len() == 3);
            let mut codes =
                [formatter.symbol(Symbol::CurrencyCode)].into_iter().chain(written).chain(COMMON_CURRENCIES);
            codes.find_map(|code| {
                let mut formatter = formatter.with_currency(code);
                if Some(code) == written {
                    formatter.symbols[Symbol::Currency as usize] = code.into();
                }
                formatter.parse(text).map(|(number, rest)| ((number, code.to_owned()), rest))
            })
        })?;
        let (number, code) = found.ok_or_else(|| failure(U_PARSE_ERROR, "Number parsing failed"))?;
        currency.set(code)?;
        Ok(as_float(number))
    })
}

#[builtin(name = "NumberFormatter::setAttribute")]
fn set_attribute(this: &Object, attribute: i64, value: Number) -> Throws<bool> {
    NumberFormatter::change(this, |formatter| formatter.set_attribute(attribute, value))
}

#[builtin(name = "NumberFormatter::getAttribute")]
fn get_attribute(this: &Object, attribute: i64) -> Throws<OrFalse<Number>> {
    NumberFormatter::ask(this, |formatter| match formatter.attribute(attribute) {
        Some(value) if attribute == ROUNDING_INCREMENT => Ok(Number::Float(value as f64)),
        Some(value) => Ok(Number::Int(value)),
        None => Err(failure(U_UNSUPPORTED_ERROR, "Error getting attribute value")),
    })
}

#[builtin(name = "NumberFormatter::setTextAttribute")]
fn set_text_attribute(this: &Object, attribute: i64, value: &[u8]) -> Throws<bool> {
    NumberFormatter::change(this, |formatter| {
        let is_spelled = matches!(formatter.notation, Notation::Words | Notation::OrdinalWords);
        match (attribute, utf8(value, "attribute value")?) {
            (POSITIVE_PREFIX..=NEGATIVE_SUFFIX, text) => {
                let Pattern { positive, negative, .. } = &mut formatter.pattern;
                let affixes = [&mut positive.prefix, &mut positive.suffix, &mut negative.prefix, &mut negative.suffix];
                let escaped = text.replace('\'', "''");
                let is_special = text.contains(|it: char| it.is_ascii_digit() || "#@,.;*+-%‰¤".contains(it));
                *affixes[attribute as usize] = if is_special { format!("'{escaped}'") } else { escaped };
            }
            (CURRENCY_CODE, code) => formatter.set_currency(code),
            (DEFAULT_RULESET, "%spellout-ordinal") if is_spelled => formatter.notation = Notation::OrdinalWords,
            (DEFAULT_RULESET, "%spellout-numbering" | "%spellout-cardinal") if is_spelled => {
                formatter.notation = Notation::Words
            }
            (_, text) => return Err(unsupported(format_args!("\"{text}\" as the text attribute {attribute}")).into()),
        }
        Ok(())
    })
}

#[builtin(name = "NumberFormatter::getTextAttribute")]
fn get_text_attribute(this: &Object, attribute: i64) -> Throws<OrFalse<String>> {
    NumberFormatter::ask(this, |formatter| {
        let Pattern { positive, negative, .. } = &formatter.pattern;
        let affixes = [&positive.prefix, &positive.suffix, &negative.prefix, &negative.suffix];
        match attribute {
            POSITIVE_PREFIX..=NEGATIVE_SUFFIX => Ok(formatter.expand(affixes[attribute as usize])),

            CURRENCY_CODE => Ok(formatter.symbol(Symbol::CurrencyCode).into()),
            _ => Err(failure(U_UNSUPPORTED_ERROR, "Error getting attribute value")),
        }
    })
}

#[builtin(name = "NumberFormatter::setSymbol")]
fn set_symbol(this: &Object, symbol: i64, value: &[u8]) -> Throws<bool> {
    NumberFormatter::change(this, |formatter| {
        let value = utf8(value, "symbol value")?;
        *formatter.symbols.get_mut(symbol as usize).ok_or_else(|| illegal("invalid symbol value"))? = value.into();
        if symbol == Symbol::Zero as i64
            && let Ok(zero) = value.parse::<char>()
        {
            formatter.digits[0] = zero;
            if crate::character::digit_value(zero.into()) == Some(0) {
                formatter.digits = (zero..).take(10).collect();
            }
        }
        Ok(())
    })
}

#[builtin(name = "NumberFormatter::getSymbol")]
fn get_symbol(this: &Object, symbol: i64) -> Throws<OrFalse<String>> {
    NumberFormatter::ask(this, |it| {
        it.symbols.get(symbol as usize).cloned().ok_or_else(|| illegal("invalid symbol value"))
    })
}

#[builtin(name = "NumberFormatter::setPattern")]
fn set_pattern(this: &Object, pattern: &[u8]) -> Throws<bool> {
    NumberFormatter::change(this, |formatter| {
        let malformed = || failure(U_UNQUOTED_SPECIAL, "Error setting pattern value at line 0, offset 0");
        formatter.pattern = Pattern::parse(utf8(pattern, "pattern")?)?.ok_or_else(malformed)?;
        formatter.has_own_decimals = true;
        Ok(())
    })
}

#[builtin(name = "NumberFormatter::getPattern")]
fn get_pattern(this: &Object) -> Throws<OrFalse<String>> {
    NumberFormatter::ask(this, |formatter| Ok(formatter.pattern.to_string()))
}

#[builtin(name = "NumberFormatter::getLocale")]
fn get_locale(this: &Object, #[default(ULOC_ACTUAL_LOCALE)] r#type: i64) -> Throws<OrFalse<&'static str>> {
    NumberFormatter::ask(this, |formatter| formatter.data.name_by_type(r#type))
}

#[builtin(name = "NumberFormatter::getErrorCode")]
fn get_error_code(this: &Object) -> Throws<i64> {
    Ok(NumberFormatter::status(this)?.code())
}

#[builtin(name = "NumberFormatter::getErrorMessage")]
fn get_error_message(this: &Object) -> Throws<String> {
    Ok(NumberFormatter::status(this)?.message())
}

procedural! {
    "NumberFormatter" as formatter;
    numfmt_get_error_code = get_error_code() -> Throws<i64>;
    numfmt_get_error_message = get_error_message() -> Throws<String>;
    numfmt_format =
        format(num: Number, #[default(0, "NumberFormatter::TYPE_DEFAULT")] r#type: i64) -> Throws<OrFalse<String>>;
    numfmt_format_currency = format_currency(amount: f64, currency: &[u8]) -> Throws<OrFalse<String>>;
    numfmt_parse = parse(
        string: &[u8],
        #[default(3, "NumberFormatter::TYPE_DOUBLE")] r#type: i64,
        #[optional] offset: Option<&Reference>
    ) -> Throws<OrFalse<Number>>;
    numfmt_parse_currency = parse_currency(
        string: &[u8],
        currency: &Reference,
        #[optional] offset: Option<&Reference>
    ) -> Throws<OrFalse<f64>>;
    numfmt_set_attribute = set_attribute(attribute: i64, value: Number) -> Throws<bool>;
    numfmt_get_attribute = get_attribute(attribute: i64) -> Throws<OrFalse<Number>>;
    numfmt_set_text_attribute = set_text_attribute(attribute: i64, value: &[u8]) -> Throws<bool>;
    numfmt_get_text_attribute = get_text_attribute(attribute: i64) -> Throws<OrFalse<String>>;
    numfmt_set_symbol = set_symbol(symbol: i64, value: &[u8]) -> Throws<bool>;
    numfmt_get_symbol = get_symbol(symbol: i64) -> Throws<OrFalse<String>>;
    numfmt_set_pattern = set_pattern(pattern: &[u8]) -> Throws<bool>;
    numfmt_get_pattern = get_pattern() -> Throws<OrFalse<String>>;
    numfmt_get_locale = get_locale(#[default(ULOC_ACTUAL_LOCALE)] r#type: i64) -> Throws<OrFalse<&'static str>>;
}
