//! Lowers interpolated strings, and warns of what is outdated or wrong inside quotes.

use php_ast::{Span, StringPart};
use sengi_abi::declaration::Severity;
use sengi_abi::tag::Tag;
use sengi_dialects::mir::{Child, Kind};
use sengi_dialects::site::SiteKind;

use super::Lowerer;

impl<'m> Lowerer<'_, 'm> {
    pub(super) fn interpolation(&mut self, parts: &[StringPart<'_, '_>], line: u32) -> Child<'m> {
        let part = |part: &StringPart<'_, '_>| match part {
            StringPart::Literal(text) => self.string(text.as_bytes(), line),
            StringPart::Expr(value) => {
                // What the scanner says of the inside comes first.
                let lowered = self.expression(value);
                self.check_dollar_brace(value.span);
                lowered
            }
            _ => self.unknown(Span::DUMMY),
        };
        let mut parts: Vec<_> = parts.iter().map(part).collect();
        // Unlike a chain of `.`, more than two parts are each converted before the next is evaluated.
        if parts.len() > 2 && parts[..2].iter().all(|part| part.kind.literal().is_none()) {
            let first = self.node(Kind::Cast { to: Tag::String, value: parts.remove(0) }, line);
            parts.insert(0, first);
        }
        let site = self.site(SiteKind::String, line);
        self.node(Kind::Concat { site, parts }, line)
    }

    /// Warns of each octal escape that is too large for a byte.
    pub(super) fn check_escapes(&mut self, span: Span, parts: &[StringPart<'_, '_>]) {
        let text = self.source.slice(span).as_bytes();
        let is_code = |at: u32| {
            parts.iter().any(|it| matches!(it, StringPart::Expr(it) if (it.span.start..it.span.end).contains(&at)))
        };
        if !text.strip_prefix(b"b").unwrap_or(text).starts_with(b"\"") && !text.starts_with(b"<<<") {
            return;
        }
        let mut index = 0;
        while index < text.len() {
            let at = span.start + index as u32;
            if let [b'\\', b'4'..=b'7', b'0'..=b'7', b'0'..=b'7', ..] = text[index..]
                && !is_code(at)
            {
                let escape = Span::new(at, at + 4);
                let message =
                    format!("Octal escape sequence overflow {} is greater than \\377", self.source.slice(escape));
                self.report(Severity::Warning, message, escape);
            }
            index += if text[index] == b'\\' { 2 } else { 1 };
        }
    }

    fn check_dollar_brace(&mut self, span: Span) {
        let text = self.source.slice(Span::new(span.start.saturating_sub(2), span.end));
        let is_braced =
            self.source.slice(span).starts_with("${") && !text.ends_with('{') && text.get(1..2) != Some("{");
        let Some(inside) = text.strip_prefix("${").or(if is_braced { text.get(4..) } else { None }) else { return };
        let after_name = inside.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        let message = if after_name.len() < inside.len() && matches!(after_name.chars().next(), None | Some('[' | '}'))
        {
            "Using ${var} in strings is deprecated, use {$var} instead"
        } else {
            "Using ${expr} (variable variables) in strings is deprecated, use {${expr}} instead"
        };
        self.report(Severity::Deprecation, message, span);
    }
}
