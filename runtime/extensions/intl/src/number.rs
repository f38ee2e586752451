//! Numbers as a locale writes them.

mod functions;
mod parsing;
mod pattern;
mod words;

use fixed_decimal::{Decimal, Sign, SignedRoundingMode, UnsignedRoundingMode};
use sengi_core::Number;

use self::pattern::{Affixes, Pattern};
use crate::codes::{U_UNQUOTED_SPECIAL, U_UNSUPPORTED_ERROR};
use crate::locale::{Data, Tag};
use crate::status::{Attempt, failure, unsupported};

pub const PATTERN_DECIMAL: i64 = 0;
pub const DECIMAL: i64 = 1;
pub const CURRENCY: i64 = 2;
pub const PERCENT: i64 = 3;
pub const SPELLOUT: i64 = 5;
pub const ORDINAL: i64 = 6;

/// By the numbers of the `_SYMBOL` constants.
#[derive(Clone, Copy)]
enum Symbol {
    Decimal = 0,
    Grouping = 1,
    Percent = 3,
    Zero = 4,
    Minus = 6,
    Plus = 7,
    Currency = 8,
    CurrencyCode = 9,
    MonetaryDecimal = 10,
    Exponent = 11,
    Permille = 12,
    Infinity = 14,
    NotANumber = 15,
    MonetaryGrouping = 17,
}

/// By the numbers of the `ROUND_` constants.
const ROUNDINGS: [SignedRoundingMode; 7] = [
    SignedRoundingMode::Ceil,
    SignedRoundingMode::Floor,
    SignedRoundingMode::Unsigned(UnsignedRoundingMode::Trunc),
    SignedRoundingMode::Unsigned(UnsignedRoundingMode::Expand),
    SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfEven),
    SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfTrunc),
    SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand),
];
const HALF_EVEN: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Digits,
    Ordinal,
    Words,
    OrdinalWords,
}

#[derive(Clone)]
pub struct NumberFormatter {
    data: Data,
    notation: Notation,
    pattern: Pattern,
    symbols: Vec<String>,
    digits: Vec<char>,
    /// Whether the decimals were asked for, and so do not follow the currency.
    has_own_decimals: bool,
    rounding: usize,
    multiplier: i64,
    is_lenient: bool,
    parses_integers: bool,
}

pub fn as_float(number: Number) -> f64 {
    match number {
        Number::Int(int) => int as f64,
        Number::Float(float) => float,
    }
}

impl NumberFormatter {
    pub fn new(tag: &Tag, style: i64, pattern: &str) -> Attempt<NumberFormatter> {
        let data = tag.data();
        let refusal = |code| failure(code, "number formatter creation failed");
        let (notation, source) = match style {
            PATTERN_DECIMAL if pattern.is_empty() => (Notation::Digits, "0.######"),
            PATTERN_DECIMAL => (Notation::Digits, pattern),
            1..=4 | 10 | 12 => (Notation::Digits, data.get(&format!("number.{style}"))),
            16 => (Notation::Digits, data.get("number.2")),
            ORDINAL => (Notation::Ordinal, "#,##0"),
            SPELLOUT if data.language() == "en" => (Notation::Words, "#,##0.####################"),
            SPELLOUT => {
                return Err(unsupported(format_args!("spelling numbers in the locale \"{}\"", data.name())).into());
            }
            7..=15 => return Err(unsupported(format_args!("the NumberFormatter style {style}")).into()),
            _ => return Err(refusal(U_UNSUPPORTED_ERROR)),
        };
        let mut formatter = NumberFormatter {
            notation,
            pattern: Pattern::parse(source)?.ok_or_else(|| refusal(U_UNQUOTED_SPECIAL))?,
            symbols: data.list("symbols").into_iter().map(String::from).collect(),
            digits: tag.digits()?,
            has_own_decimals: style == PATTERN_DECIMAL,
            rounding: HALF_EVEN,
            multiplier: 1,
            is_lenient: false,
            parses_integers: false,
            data,
        };
        if !formatter.data.get("digits").starts_with(formatter.digits[0]) {
            formatter.symbols = Tag::parse("en").data().list("symbols").into_iter().map(String::from).collect();
        }
        let own_currency = formatter.data.get("currency");
        formatter.set_currency(tag.keywords.get("currency").map_or(own_currency, String::as_str));
        Ok(formatter)
    }

    pub fn set_currency(&mut self, code: &str) {
        let code: String = code.chars().take(3).collect::<String>().to_ascii_uppercase();
        if self.pattern.is_monetary() && !self.has_own_decimals {
            let decimals = self.data.get(&format!("decimals.{code}")).parse().unwrap_or(2);
            (self.pattern.min_fraction, self.pattern.max_fraction) = (decimals, decimals);
        }
        self.symbols[Symbol::Currency as usize] = self.data.find(&format!("currency.{code}")).unwrap_or(&code).into();
        self.symbols[Symbol::CurrencyCode as usize] = code;
    }

    fn symbol(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol as usize]
    }

    /// The decimal and the grouping separator.
    fn separators(&self) -> (&str, &str) {
        if self.pattern.is_monetary() {
            return (self.symbol(Symbol::MonetaryDecimal), self.symbol(Symbol::MonetaryGrouping));
        }
        (self.symbol(Symbol::Decimal), self.symbol(Symbol::Grouping))
    }

    /// The number as it is shown, and its exponent. `None` if it is not finite.
    pub fn rounded(&self, number: Number) -> Option<(Decimal, i16)> {
        let pattern = &self.pattern;
        let mut decimal = match number {
            Number::Int(int) => Decimal::from(i128::from(int) * i128::from(self.multiplier)),
            Number::Float(float) => (float * self.multiplier as f64).to_string().parse().ok()?,
        };
        decimal.multiply_pow10(pattern.scale());
        let exponent_of = |decimal: &Decimal| match pattern.exponent {
            _ if decimal.is_zero() => 0,
            Some(_) if pattern.max_integer > pattern.min_integer.max(1) => {
                decimal.nonzero_magnitude_start().div_euclid(pattern.max_integer) * pattern.max_integer
            }
            Some(_) => decimal.nonzero_magnitude_start() - (pattern.min_integer.max(1) - 1),
            None => 0,
        };
        let is_unlimited = pattern.exponent.is_some() && pattern.min_integer + pattern.max_fraction == 0;
        // Engineering notation counts significant digits.
        let is_engineering = pattern.exponent.is_some() && pattern.max_integer > pattern.min_integer.max(1);
        let significant =
            pattern.significant.or(is_engineering.then_some((1 + pattern.min_fraction, 1 + pattern.max_fraction)));
        match significant {
            Some((_, most)) => {
                decimal.round_with_mode(decimal.nonzero_magnitude_start() + 1 - most, ROUNDINGS[self.rounding])
            }
            None if is_unlimited => {}
            None => decimal.round_with_mode(exponent_of(&decimal) - pattern.max_fraction, ROUNDINGS[self.rounding]),
        }
        let exponent = exponent_of(&decimal);
        decimal.multiply_pow10(-exponent);
        decimal.trim_start();
        decimal.trim_end();
        let least = significant.map(|(least, _)| decimal.nonzero_magnitude_start() + 1 - least);
        decimal.pad_end(least.unwrap_or(-pattern.min_fraction));
        if pattern.exponent.is_none() && *decimal.magnitude_range().end() >= pattern.max_integer {
            decimal.set_max_position(pattern.max_integer);
        }
        decimal.pad_start(pattern.min_integer);
        Some((decimal, exponent))
    }

    fn write_digits(&self, decimal: &Decimal, exponent: i16) -> String {
        let pattern = &self.pattern;
        let (point, separator) = self.separators();
        let (lowest, highest) = decimal.magnitude_range().into_inner();
        let omits_zero = pattern.min_integer == 0 && highest == 0 && lowest < 0 && decimal.digit_at(0) == 0;
        let later_size = if pattern.secondary_grouping > 0 { pattern.secondary_grouping } else { pattern.grouping };
        let mut text = String::new();
        for magnitude in (lowest..=highest).rev() {
            if magnitude != 0 || !omits_zero {
                text.push(self.digits[usize::from(decimal.digit_at(magnitude))]);
            }
            if magnitude == 0 && (lowest < 0 || pattern.shows_point) {
                text += point;
            }
            let beyond = magnitude - pattern.grouping;
            if pattern.is_grouped && pattern.grouping > 0 && beyond >= 0 && beyond % later_size == 0 {
                text += separator;
            }
        }
        if let Some((width, shows_plus)) = pattern.exponent {
            text += self.symbol(Symbol::Exponent);
            if exponent < 0 || shows_plus {
                text += self.symbol(if exponent < 0 { Symbol::Minus } else { Symbol::Plus });
            }
            text.extend(format!("{:0width$}", exponent.abs()).bytes().map(|it| self.digits[usize::from(it - b'0')]));
        }
        text
    }

    /// An affix of the pattern, with symbols in the places of its special characters.
    fn expand(&self, affix: &str) -> String {
        let mut text = String::new();
        let mut is_quoted = false;
        let mut characters = affix.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\'' if characters.next_if_eq(&'\'').is_some() => text.push('\''),
                '\'' => is_quoted = !is_quoted,
                _ if is_quoted => text.push(character),
                '¤' if characters.next_if_eq(&'¤').is_some() => text += self.symbol(Symbol::CurrencyCode),
                '¤' => text += self.symbol(Symbol::Currency),
                '%' => text += self.symbol(Symbol::Percent),
                '‰' => text += self.symbol(Symbol::Permille),
                '-' => text += self.symbol(Symbol::Minus),
                '+' => text += self.symbol(Symbol::Plus),
                _ => text.push(character),
            }
        }
        text
    }

    pub fn format(&self, number: Number) -> String {
        let (body, is_negative) = match self.rounded(number) {
            Some((decimal, _)) if matches!(self.notation, Notation::Words | Notation::OrdinalWords) => {
                match words::spell(&decimal, self.notation == Notation::OrdinalWords) {
                    Some(words) => return words,
                    None => (self.write_digits(&decimal, 0), decimal.sign == Sign::Negative),
                }
            }
            Some((decimal, _)) if self.notation == Notation::Ordinal => {
                let sign = if decimal.sign == Sign::Negative { "−" } else { "" };
                return self.ordinal_form(&decimal).replace('#', &format!("{sign}{}", self.write_digits(&decimal, 0)));
            }
            Some((decimal, exponent)) => (self.write_digits(&decimal, exponent), decimal.sign == Sign::Negative),
            None if as_float(number).is_nan() => return self.symbol(Symbol::NotANumber).into(),
            None => (self.symbol(Symbol::Infinity).into(), as_float(number) < 0.0),
        };
        let Affixes { prefix, suffix } = if is_negative { &self.pattern.negative } else { &self.pattern.positive };
        let (before, after) = (self.expand(prefix), self.expand(suffix));
        // A currency that is written in letters does not touch the digits.
        let gap = |is_needed: bool| if is_needed { "\u{A0}" } else { "" };
        let gap_before = gap(prefix.ends_with('¤') && before.ends_with(|it: char| it.is_alphabetic() || it == '.'));
        let gap_after = gap(suffix.starts_with('¤') && after.starts_with(char::is_alphabetic));
        [&before, gap_before, &body, gap_after, &after].concat()
    }

    /// The table has one form for all numbers, or those of 0 to 199.
    fn ordinal_form(&self, decimal: &Decimal) -> &'static str {
        let forms = self.data.list("ordinals");
        let hundreds = if decimal.nonzero_magnitude_start() >= 2 { 100 } else { 0 };
        forms.get(usize::from(hundreds + decimal.digit_at(1) * 10 + decimal.digit_at(0))).unwrap_or(&forms[0])
    }
}
