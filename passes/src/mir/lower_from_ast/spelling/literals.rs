//! Spells numbers, strings and constant arrays.

use php_ast::{ExprKind, StringPart};
use sengi_abi::literal::{Literal, LiteralKey};

use super::Speller;

/// PHP's default `precision`.
const DIGITS: usize = 14;

fn float_text(float: f64) -> String {
    if !float.is_finite() {
        return float.to_string().to_uppercase();
    }
    let scientific = format!("{float:.*e}", DIGITS - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let with_point = |text: &str| format!("{:?}", text.parse::<f64>().unwrap_or_default());
    match exponent.parse::<i32>().unwrap_or_default() {
        exponent if exponent < -4 || exponent >= DIGITS as i32 => format!("{}E{exponent:+}", with_point(mantissa)),
        _ => with_point(&scientific),
    }
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

impl Speller<'_, '_, '_> {
    pub(super) fn literal(&mut self, literal: &Literal) {
        match literal {
            Literal::Null => self.put("null"),
            Literal::Bool(value) => self.put(&value.to_string()),
            Literal::Int(int) => self.put(&int.to_string()),
            Literal::Float(float) => self.put(&float_text(float.get())),
            Literal::String(text) => self.string(text),
            Literal::Array(elements) => {
                self.put("[");
                self.separated(elements, ", ", |this, (key, value)| {
                    match key {
                        LiteralKey::Int(int) => this.put(&int.to_string()),
                        LiteralKey::String(text) => this.string(text),
                    }
                    this.put(" => ");
                    this.literal(value);
                });
                self.put("]");
            }
        }
    }

    pub(super) fn string(&mut self, text: &[u8]) {
        if text.iter().any(|&byte| byte < b' ') {
            self.put("\"");
            self.escaped(text, b'"');
            return self.put("\"");
        }
        self.put("'");
        for &byte in text {
            self.put_if(matches!(byte, b'\'' | b'\\'), "\\");
            self.text.push(byte);
        }
        self.put("'");
    }

    fn escaped(&mut self, text: &[u8], quote: u8) {
        for &byte in text {
            match byte {
                b'\n' => self.put("\\n"),
                b'\r' => self.put("\\r"),
                b'\t' => self.put("\\t"),
                0x0B => self.put("\\v"),
                0x0C => self.put("\\f"),
                0x1B => self.put("\\e"),
                ..b' ' => self.put(&format!("\\{byte:03o}")),
                _ if byte == quote || matches!(byte, b'$' | b'\\') => self.text.extend([b'\\', byte]),
                _ => self.text.push(byte),
            }
        }
    }

    pub(super) fn interpolation(&mut self, parts: &[StringPart<'_, '_>], quote: u8) {
        self.text.push(quote);
        for (index, part) in parts.iter().enumerate() {
            match part {
                StringPart::Literal(text) => self.escaped(&self.lowerer.source.bytes(text.as_bytes()), quote),
                StringPart::Expr(value) => {
                    let runs_on = matches!(parts.get(index + 1), Some(StringPart::Literal(next))
                        if next.as_bytes().first().is_some_and(|&byte| is_name_byte(byte) || byte == b'['));
                    let needs_braces = runs_on || !matches!(value.kind, ExprKind::Variable(_));
                    self.put_if(needs_braces, "{");
                    self.expression(value);
                    self.put_if(needs_braces, "}");
                }
                _ => {}
            }
        }
        self.text.push(quote);
    }
}
