//! Parses expressions.

use sengi_core::Str;

use super::axes::Axis;
use super::{Environment, Object, Outcome, invalid, number_in};
use crate::names::{self, XML_NAMESPACE};
use crate::tree::Kind;

/// How deep brackets and signs may nest, which bounds the recursion of parsing and of evaluation.
const MAX_DEPTH: usize = 500;

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 6] =
    [&["or"], &["and"], &["=", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "div", "mod"]];

pub enum Expression {
    Constant(Object),
    /// Operators of one precedence, from left to right.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
    Negation(Box<Expression>),
    Union(Vec<Expression>),
    /// The namespace, the name and the arguments.
    Call(Option<Str>, Str, Vec<Expression>),
    Filter(Box<Expression>, Vec<Expression>),
    Path(Box<Expression>, Vec<Step>),
    Root,
    Here,
}

pub struct Step {
    pub axis: Axis,
    pub test: Test,
    pub predicates: Vec<Expression>,
}

pub enum Test {
    Any,
    Kind(Kind),
    Instruction(Str),
    /// Either may be a wildcard.
    Name {
        uri: Option<Str>,
        local: Option<Str>,
    },
}

impl Expression {
    /// Whether, as a predicate, it might depend on where a node stands among the others.
    fn is_positional(&self) -> bool {
        let may_be_number = match self {
            Expression::Chain(_, rest) => !OPERATORS[..4].iter().any(|level| level.contains(&rest[0].0)),
            Expression::Call(None, name, _) => !matches!(&name[..], b"not" | b"contains" | b"starts-with"),
            Expression::Path(..) | Expression::Union(_) => false,
            _ => true,
        };
        may_be_number || self.asks_position()
    }

    fn asks_position(&self) -> bool {
        match self {
            Expression::Chain(first, rest) => first.asks_position() || rest.iter().any(|(_, it)| it.asks_position()),
            Expression::Negation(inner) | Expression::Filter(inner, _) | Expression::Path(inner, _) => {
                inner.asks_position()
            }
            Expression::Call(_, name, _) if matches!(&name[..], b"position" | b"last") => true,
            Expression::Union(parts) | Expression::Call(_, _, parts) => parts.iter().any(Expression::asks_position),
            _ => false,
        }
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    depth: usize,
    environment: &'a dyn Environment,
}

pub fn parse(text: &[u8], environment: &dyn Environment) -> Outcome<Expression> {
    let mut parser = Parser { rest: text, depth: 0, environment };
    let expression = parser.chain(0)?;
    if parser.rest.trim_ascii().is_empty() { Ok(expression) } else { malformed() }
}

fn malformed<T>() -> Outcome<T> {
    invalid(1207, "Invalid expression")
}

fn plain_step(axis: Axis) -> Step {
    Step { axis, test: Test::Any, predicates: Vec::new() }
}

impl Parser<'_> {
    fn sees(&mut self, text: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.starts_with(text.as_bytes())
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_here = self.sees(text);
        if is_here {
            self.rest = &self.rest[text.len()..];
        }
        is_here
    }

    fn take(&mut self, length: usize) -> Str {
        self.rest.split_off(..length).unwrap_or_default().into()
    }

    fn local_name(&mut self) -> Option<Str> {
        self.rest = self.rest.trim_ascii_start();
        let name = &self.rest[..names::name_length(self.rest)];
        let length = name.iter().take_while(|&&byte| byte != b':').count();
        (length > 0).then(|| self.take(length))
    }

    /// The prefix, and the local name unless it is `*`.
    fn name(&mut self) -> Option<(Option<Str>, Option<Str>)> {
        let first = self.local_name()?;
        if !self.rest.starts_with(b":") || self.rest.starts_with(b"::") {
            return Some((None, Some(first)));
        }
        self.accept(":");
        Some((Some(first), if self.accept("*") { None } else { Some(self.local_name()?) }))
    }

    fn namespace(&self, prefix: &Str) -> Outcome<Str> {
        match self.environment.namespace(prefix) {
            _ if *prefix == *"xml" => Ok(XML_NAMESPACE.into()),
            Some(uri) => Ok(uri),
            None => invalid(1219, format_args!("Undefined namespace prefix: {prefix}")),
        }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<Expression>) -> Outcome<Expression> {
        if self.depth == MAX_DEPTH {
            return invalid(1226, "Recursion limit exceeded");
        }
        self.depth += 1;
        let expression = parse(self);
        self.depth -= 1;
        expression
    }

    fn inner(&mut self) -> Outcome<Expression> {
        self.nested(|parser| parser.chain(0))
    }

    fn chain(&mut self, level: usize) -> Outcome<Expression> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let first = self.chain(level + 1)?;
        let mut rest = Vec::new();
        while let Some(&operator) = operators.iter().find(|operator| self.accept(operator)) {
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(first.into(), rest) })
    }

    fn unary(&mut self) -> Outcome<Expression> {
        if self.accept("-") {
            return Ok(Expression::Negation(self.nested(Self::unary)?.into()));
        }
        let mut parts = vec![self.path()?];
        while self.accept("|") {
            parts.push(self.path()?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Expression::Union(parts) })
    }

    fn literal(&mut self) -> Outcome<Option<Str>> {
        let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.accept(quote)) else { return Ok(None) };
        let Some(length) = memchr::memchr(quote.as_bytes()[0], self.rest) else {
            return invalid(1202, "Unfinished literal");
        };
        let text = self.take(length);
        self.accept(quote);
        Ok(Some(text))
    }

    fn number(&mut self) -> Expression {
        let mut length = self.rest.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
        if let [b'e' | b'E', tail @ ..] = &self.rest[length..] {
            let sign = usize::from(matches!(tail, [b'+' | b'-', ..]));
            length += 1 + sign + tail[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        }
        Expression::Constant(Object::Number(number_in(&self.take(length))))
    }

    fn primary(&mut self) -> Outcome<Option<Expression>> {
        if let Some(text) = self.literal()? {
            return Ok(Some(Expression::Constant(Object::Text(text))));
        }
        if matches!(self.rest, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
            return Ok(Some(self.number()));
        }
        if self.accept("$") {
            return invalid(1205, format_args!("Undefined variable: {}", self.local_name().unwrap_or_default()));
        }
        if self.accept("(") {
            let inner = self.inner()?;
            return if self.accept(")") { Ok(Some(inner)) } else { malformed() };
        }
        let start = self.rest;
        let is_test = |name: &Str| matches!(&name[..], b"node" | b"text" | b"comment" | b"processing-instruction");
        let (prefix, name) = match self.name() {
            Some((prefix, Some(name))) if (prefix.is_some() || !is_test(&name)) && self.accept("(") => (prefix, name),
            _ => {
                self.rest = start;
                return Ok(None);
            }
        };
        let mut arguments = Vec::new();
        while !self.accept(")") {
            if !arguments.is_empty() && !self.accept(",") {
                return malformed();
            }
            arguments.push(self.inner()?);
        }
        Ok(Some(Expression::Call(prefix.map(|prefix| self.namespace(&prefix)).transpose()?, name, arguments)))
    }

    fn predicates(&mut self) -> Outcome<Vec<Expression>> {
        let mut predicates = Vec::new();
        while self.accept("[") {
            predicates.push(self.inner()?);
            if !self.accept("]") {
                return invalid(1206, "Invalid predicate");
            }
        }
        Ok(predicates)
    }

    fn path(&mut self) -> Outcome<Expression> {
        let mut steps = Vec::new();
        let start = if let Some(primary) = self.primary()? {
            let predicates = self.predicates()?;
            if predicates.is_empty() { primary } else { Expression::Filter(primary.into(), predicates) }
        } else if self.sees("/") {
            let next = self.rest[1..].trim_ascii_start();
            if names::name_length(next) == 0 && !matches!(next, [b'/' | b'.' | b'@' | b'*', ..]) {
                self.accept("/");
            }
            Expression::Root
        } else {
            steps.push(self.step()?);
            Expression::Here
        };
        while self.sees("/") {
            let descends = self.accept("//") || !self.accept("/");
            let mut step = self.step()?;
            if descends && step.axis == Axis::Child && !step.predicates.iter().any(Expression::is_positional) {
                step.axis = Axis::Descendant;
            } else if descends {
                steps.push(plain_step(Axis::DescendantOrSelf));
            }
            steps.push(step);
        }
        Ok(if steps.is_empty() { start } else { Expression::Path(start.into(), steps) })
    }

    fn step(&mut self) -> Outcome<Step> {
        if self.accept("..") {
            return Ok(plain_step(Axis::Parent));
        }
        if self.accept(".") {
            return Ok(plain_step(Axis::Itself));
        }
        let start = self.rest;
        let axis = match self.local_name() {
            Some(name) if self.accept("::") => Axis::named(&name).map_or_else(malformed, Ok)?,
            _ => {
                self.rest = start;
                if self.accept("@") { Axis::Attribute } else { Axis::Child }
            }
        };
        Ok(Step { axis, test: self.test()?, predicates: self.predicates()? })
    }

    fn test(&mut self) -> Outcome<Test> {
        if self.accept("*") {
            return Ok(Test::Name { uri: None, local: None });
        }
        let Some((prefix, local)) = self.name() else { return malformed() };
        if !self.accept("(") {
            let uri = prefix.map(|prefix| self.namespace(&prefix)).transpose()?;
            return Ok(Test::Name { uri: Some(uri.unwrap_or_default()), local });
        }
        let test = match local.as_deref() {
            Some(b"node") => Test::Any,
            Some(b"text") => Test::Kind(Kind::Text),
            Some(b"comment") => Test::Kind(Kind::Comment),
            Some(b"processing-instruction") => self.literal()?.map_or(Test::Kind(Kind::Instruction), Test::Instruction),
            _ => return malformed(),
        };
        if self.accept(")") { Ok(test) } else { malformed() }
    }
}
