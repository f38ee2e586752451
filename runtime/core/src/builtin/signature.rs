//! A built-in's PHP signature, from what its macro recorded.

use sengi_abi::declaration::{DeclaredType, DefaultValue, Initializer, Keywords, Parameter, Passing, Signature};
use sengi_abi::literal::Literal;
use sengi_abi::manifest::{BuiltinDeclaration, BuiltinFlags};

use super::{Builtin, DefaultSpec, ParameterSpec, Special, TypeSpec};

impl Builtin {
    pub(crate) fn signature(&self) -> Signature {
        let has_result = !matches!(self.name, "__construct" | "__destruct");
        Signature {
            parameters: self.parameters.iter().map(ParameterSpec::declaration).collect(),
            returns: if has_result { declared(self.returns, self.written_returns) } else { None },
            returns_reference: false,
        }
    }

    pub(crate) fn describe(&self, package: crate::registry::Package) -> BuiltinDeclaration {
        let mut flags = self.flags;
        if self.parameters.iter().any(|parameter| parameter.inferred.keywords.contains(Keywords::CALLABLE)) {
            flags |= BuiltinFlags::READS_CALLER;
        }
        if self.returns.special == Special::Resource {
            flags |= BuiltinFlags::RETURNS_RESOURCE;
        }
        let is_picky =
            |parameter: &ParameterSpec| matches!(parameter.inferred.special, Special::Path | Special::Resource);
        if self.deprecated.is_some() || self.parameters.iter().any(is_picky) {
            flags -= BuiltinFlags::PURE;
        }
        BuiltinDeclaration {
            name: self.name.into(),
            class: self.class.map(Into::into),
            package,
            extension: self.extension().into(),
            signature: self.signature(),
            visibility: self.visibility,
            modifiers: self.modifiers,
            flags,
            behaviour: self.behaviour,
        }
    }
}

impl ParameterSpec {
    fn declaration(&self) -> Parameter {
        let is_reference = self.inferred.special == Special::Reference;
        let known = |text: &str, value: Option<Literal>| DefaultValue {
            text: text.into(),
            value: value.map(Initializer::Literal),
        };
        Parameter {
            lines_below: 0,
            name: self.name.into(),
            declared: declared(self.inferred, self.written),
            default: match self.default {
                DefaultSpec::Required | DefaultSpec::Variadic => None,
                DefaultSpec::Unknown if is_reference => Some(known("null", Some(Literal::Null))),
                DefaultSpec::Unknown => Some(known("<default>", None)),
                DefaultSpec::Known(text, value) => Some(known(text, value().to_literal())),
            },
            passing: if is_reference { Passing::Reference } else { self.passing },
            variadic: matches!(self.default, DefaultSpec::Variadic),
            ..Parameter::default()
        }
    }
}

fn declared(inferred: TypeSpec, written: Option<&str>) -> Option<DeclaredType> {
    let declared = written.map_or(DeclaredType { keywords: inferred.keywords, classes: Vec::new() }, parse_type);
    (declared != DeclaredType::default()).then_some(declared)
}

fn parse_type(text: &str) -> DeclaredType {
    let mut declared = DeclaredType::default();
    if text.starts_with('?') {
        declared.keywords |= Keywords::NULL;
    }
    for part in text.trim_start_matches('?').split('|').filter(|part| !part.is_empty()) {
        match Keywords::from_name(&part.to_ascii_uppercase()) {
            // The keyword of that name only notes a spelling, and accepts nothing.
            Some(Keywords::ITERABLE) => {
                declared.keywords |= Keywords::ARRAY;
                declared.classes.push(vec!["Traversable".into()]);
            }
            Some(keyword) => declared.keywords |= keyword,
            None => declared.classes.push(vec![part.into()]),
        }
    }
    declared
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn written_types_are_parsed() {
        assert_eq!(parse_type("?iterable").to_string(), "Traversable|array|null");
        assert_eq!(parse_type("int|Countable|false").to_string(), "Countable|int|false");
    }
}
