//! XPath 1.0.

mod axes;
mod evaluation;
mod functions;
mod syntax;

use sengi_core::{Str, Thrown, Throws};

use crate::diagnostics::{Diagnostic, Level};
use crate::tree::Node;

#[derive(Clone)]
pub enum Object {
    /// In document order.
    Nodes(Vec<Node>),
    Boolean(bool),
    Number(f64),
    Text(Str),
}

/// What an expression may refer to.
pub trait Environment {
    fn namespace(&self, prefix: &[u8]) -> Option<Str>;

    /// Gives `None` if there is no such function.
    fn call(&self, _uri: &Str, _name: &Str, _arguments: Vec<Object>) -> Throws<Option<Object>> {
        Ok(None)
    }
}

enum Failure {
    Invalid(i64, String),
    Thrown(Thrown),
}

type Outcome<T> = Result<T, Failure>;

fn invalid<T>(code: i64, message: impl std::fmt::Display) -> Outcome<T> {
    Err(Failure::Invalid(code, message.to_string()))
}

/// Gives the complaint about an expression that is wrong.
pub fn evaluate(expression: &[u8], node: &Node, environment: &dyn Environment) -> Throws<Result<Object, Diagnostic>> {
    let context = evaluation::Context { node, position: 1, size: 1, environment };
    match syntax::parse(expression, environment).and_then(|parsed| context.evaluate(&parsed)) {
        Ok(result) => Ok(Ok(result)),
        Err(Failure::Invalid(code, message)) => Ok(Err(Diagnostic::new(Level::Error, code, message))),
        Err(Failure::Thrown(thrown)) => Err(thrown),
    }
}

impl Object {
    pub fn boolean(&self) -> bool {
        match self {
            Object::Nodes(nodes) => !nodes.is_empty(),
            Object::Boolean(boolean) => *boolean,
            Object::Number(number) => *number != 0.0 && !number.is_nan(),
            Object::Text(text) => !text.is_empty(),
        }
    }

    pub fn number(&self) -> f64 {
        match self {
            Object::Number(number) => *number,
            Object::Boolean(boolean) => u8::from(*boolean).into(),
            _ => number_in(&self.text()),
        }
    }

    pub fn text(&self) -> Str {
        match self {
            Object::Nodes(nodes) => nodes.first().map(Node::text).unwrap_or_default(),
            Object::Boolean(boolean) => boolean.to_string().into(),
            Object::Number(number) => spell(*number).into(),
            Object::Text(text) => text.clone(),
        }
    }
}

fn number_in(text: &[u8]) -> f64 {
    let text = text.trim_ascii();
    let is_numeric =
        !text.starts_with(b"+") && text.iter().all(|byte| byte.is_ascii_digit() || b".-+eE".contains(byte));
    if !is_numeric {
        return f64::NAN;
    }
    str::from_utf8(text).ok().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)
}

/// With fifteen digits, and an exponent where libxml2 has one.
fn spell(number: f64) -> String {
    let trimmed = |digits: &str| digits.trim_end_matches('0').trim_end_matches('.').to_owned();
    match number.abs() {
        size if size.is_nan() => "NaN".into(),
        f64::INFINITY => if number > 0.0 { "Infinity" } else { "-Infinity" }.into(),
        size if size.fract() == 0.0 && size < i32::MAX.into() => (number as i64).to_string(),
        size @ 1e-5..=1e9 => {
            let magnitude = size.log10() as i32;
            let decimals = if magnitude > 0 { 14 - magnitude } else { 15 - magnitude };
            trimmed(&format!("{number:.*}", decimals as usize))
        }
        _ => {
            let written = format!("{number:.14e}");
            let (digits, exponent) = written.split_once('e').unwrap_or_default();
            format!("{}e{:+03}", trimmed(digits), exponent.parse::<i32>().unwrap_or_default())
        }
    }
}
