//! Spells code out again as PHP does, for the message of an `assert` and for the defaults that Reflection shows.
//!
//! The text is made from the tree, so it has none of the source's comments or layout.

mod declarations;
mod expressions;
mod literals;
mod statements;

use php_ast::resolve::NameContext;
use php_ast::{Arg, Expr, Name, NameKind, Span};
use rustc_hash::FxHashMap;
use sengi_abi::literal::{Bytes, Literal};

use super::Lowerer;

/// The expressions that lowering has worked out, by where they start and end.
pub(super) type Folded = FxHashMap<(u32, u32), Literal>;

struct Speller<'s, 'a, 'm> {
    lowerer: &'s Lowerer<'a, 'm>,
    /// With these, it spells a constant expression: folded, and with its names resolved.
    folded: Option<&'s Folded>,
    text: Vec<u8>,
    indent: usize,
}

impl Lowerer<'_, '_> {
    pub(super) fn spell_assertion(&self, assertion: &Arg<'_, '_>) -> Bytes {
        let mut speller = Speller { lowerer: self, folded: None, text: b"assert".to_vec(), indent: 0 };
        speller.arguments(std::slice::from_ref(assertion));
        speller.text.into()
    }

    pub(super) fn spell_constant(&self, expression: &Expr<'_, '_>, folded: &Folded) -> Bytes {
        let mut speller = Speller { lowerer: self, folded: Some(folded), text: Vec::new(), indent: 0 };
        speller.expression(expression);
        speller.text.into()
    }
}

impl Speller<'_, '_, '_> {
    /// Adds text of the parser's, or punctuation.
    fn put(&mut self, text: &str) {
        self.text.extend_from_slice(&self.lowerer.source.bytes(text));
    }

    fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    /// Adds a keyword or a name as it is written.
    fn put_source(&mut self, span: Span) {
        self.put(self.lowerer.source.slice(span));
    }

    fn start_line(&mut self) {
        self.put(&"    ".repeat(self.indent));
    }

    /// Braces around lines that are indented further.
    fn braced(&mut self, lines: impl FnOnce(&mut Self)) {
        self.put(" {\n");
        self.indent += 1;
        lines(self);
        self.indent -= 1;
        self.start_line();
        self.put("}");
    }

    fn separated<T>(&mut self, items: &[T], separator: &str, mut spell: impl FnMut(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            self.put_if(index > 0, separator);
            spell(self, item);
        }
    }

    fn name(&mut self, name: &Name<'_, '_>, context: NameContext) {
        let written = name.join_parts();
        if self.folded.is_some() {
            let is_relative = ["self", "parent", "static"].iter().any(|it| written.eq_ignore_ascii_case(it));
            let is_rooted = match context {
                NameContext::Class => !is_relative,
                NameContext::Function => name.kind() == NameKind::FullyQualified,
                _ => false,
            };
            self.put_if(is_rooted, "\\");
            return self.text.extend_from_slice(&self.lowerer.global_name(name, context).name);
        }
        self.put_if(name.kind() == NameKind::FullyQualified, "\\");
        self.put_if(name.kind() == NameKind::Relative, "namespace\\");
        self.put(&written);
    }

    fn is_own_full_name(&self, name: &Name<'_, '_>) -> bool {
        matches!(name.kind(), NameKind::Unqualified | NameKind::Qualified)
            && *self.lowerer.class_name(name) == *name.join_parts().as_bytes()
    }

    fn class_name(&mut self, name: &Name<'_, '_>) {
        self.name(name, NameContext::Class);
    }

    fn arguments(&mut self, arguments: &[Arg<'_, '_>]) {
        self.put("(");
        self.separated(arguments, ", ", |this, argument| {
            if let Some(name) = &argument.name {
                this.put(&format!("{}: ", name.join_parts()));
            }
            this.put_if(argument.is_spread(), "...");
            if let Some(value) = argument.value() {
                this.expression(value);
            }
        });
        self.put(")");
    }
}
