//! Whether one type, or one signature, can stand in for another.
//!
//! A class that is not loaded leaves the answer [open](Verdict::Unknown), unless the rest decides it.

use sengi_abi::declaration::{DeclaredType, Keywords, Passing, Signature};
use sengi_abi::literal::Bytes;

use super::link::WAITING;
use crate::Class;
use crate::types::Context;

#[derive(Clone, PartialEq)]
pub(super) enum Verdict {
    Yes,
    /// It depends on these classes.
    Unknown(Vec<Bytes>),
    No,
}

impl Verdict {
    fn of(holds: bool) -> Verdict {
        if holds { Verdict::Yes } else { Verdict::No }
    }

    /// Combines verdicts, of which `decisive` settles the whole.
    fn combine(verdicts: impl IntoIterator<Item = Verdict>, decisive: Verdict) -> Verdict {
        let mut needed = Vec::new();
        for verdict in verdicts {
            match verdict {
                Verdict::Unknown(names) => needed.extend(names),
                verdict if verdict == decisive => return decisive,
                _ => {}
            }
        }
        if needed.is_empty() { Verdict::of(decisive == Verdict::No) } else { Verdict::Unknown(needed) }
    }

    pub fn all(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
        Verdict::combine(verdicts, Verdict::No)
    }

    fn any(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
        Verdict::combine(verdicts, Verdict::Yes)
    }
}

/// A type, and the class that `self` names in it.
pub(super) type Scoped<'a> = (&'a DeclaredType, Class);

/// Compares types on behalf of a class that may not have its name yet.
#[derive(Clone, Copy)]
pub(super) struct Judge(pub Class);

pub(super) fn resolved((declared, scope): Scoped) -> DeclaredType {
    let mut declared = declared.clone();
    for name in declared.classes.iter_mut().flatten() {
        if let Some(class) = Context::of(scope).relative(name).flatten() {
            *name = class.name().as_bytes().into();
        }
    }
    declared
}

impl Judge {
    fn class(self, name: &[u8]) -> Option<Class> {
        if self.0.name().eq_ignore_ascii_case(name) {
            return Some(self.0);
        }
        super::prepared::note_incident();
        Class::loaded(name)
    }

    /// The names that a class builds on, if it is still waiting for them.
    fn waiting_bases(name: &[u8]) -> Option<Vec<Bytes>> {
        let declaration = *WAITING.borrow().iter().find(|declaration| declaration.name.eq_ignore_ascii_case(name))?;
        Some(
            declaration
                .parent
                .iter()
                .chain(&declaration.interfaces)
                .filter(|base| !base.eq_ignore_ascii_case(name))
                .cloned()
                .collect(),
        )
    }

    fn exists(self, name: &Bytes) -> Verdict {
        let exists = self.class(name).is_some() || Judge::waiting_bases(name).is_some();
        if exists { Verdict::Yes } else { Verdict::Unknown(vec![name.clone()]) }
    }

    fn is_subclass(self, name: &Bytes, ancestor: &Bytes) -> Verdict {
        match (self.class(name), self.class(ancestor)) {
            _ if name.eq_ignore_ascii_case(ancestor) => Verdict::Yes,
            (Some(class), Some(ancestor)) => Verdict::of(class.is_subclass_of(ancestor)),
            _ => match (Verdict::all([self.exists(name), self.exists(ancestor)]), Judge::waiting_bases(name)) {
                (Verdict::Yes, bases) => {
                    Verdict::any(bases.iter().flatten().map(|base| self.is_subclass(base, ancestor)))
                }
                (unknown, _) => unknown,
            },
        }
    }

    /// Whether an intersection of classes lies within a type.
    fn classes_fit(self, names: &[Bytes], wide: &DeclaredType) -> Verdict {
        let is_closure = names.iter().any(|name| name.eq_ignore_ascii_case(b"Closure"));
        let as_object =
            wide.keywords.contains(Keywords::OBJECT).then(|| Verdict::any(names.iter().map(|name| self.exists(name))));
        let as_callable = Verdict::of(is_closure && wide.keywords.contains(Keywords::CALLABLE));
        let as_class = wide.classes.iter().map(|wanted| {
            Verdict::all(
                wanted.iter().map(|wanted| Verdict::any(names.iter().map(|name| self.is_subclass(name, wanted)))),
            )
        });
        Verdict::any(as_object.into_iter().chain([as_callable]).chain(as_class))
    }

    pub fn is_subtype(self, narrow: Scoped, wide: Scoped) -> Verdict {
        let own = Bytes::from(narrow.1.name().as_bytes());
        let (narrow, wide) = (resolved(narrow), resolved(wide));
        if wide.keywords.contains(Keywords::MIXED) || narrow.keywords.contains(Keywords::NEVER) {
            return Verdict::of(!narrow.keywords.contains(Keywords::VOID));
        }
        let added = narrow.keywords - wide.keywords - Keywords::ITERABLE;
        let is_static_fine = !added.contains(Keywords::STATIC) || self.classes_fit(&[own], &wide) == Verdict::Yes;
        if !is_static_fine || !(added - Keywords::STATIC).is_empty() {
            return Verdict::No;
        }
        let is_final = self.0.modifiers().contains(sengi_abi::declaration::Modifiers::FINAL) || self.0.is_enum();
        let is_static = |names: &[Bytes]| {
            is_final && wide.keywords.contains(Keywords::STATIC) && self.class(&names[0]) == Some(self.0)
        };
        Verdict::all(
            narrow.classes.iter().filter(|names| !is_static(names)).map(|names| self.classes_fit(names, &wide)),
        )
    }

    /// Whether a method takes all the arguments that the one which it overrides takes.
    pub fn takes_parameters(
        self,
        (own, own_scope): (&Signature, Class),
        (base, base_scope): (&Signature, Class),
    ) -> Verdict {
        if own.required() > base.required()
            || (base.returns_reference && !own.returns_reference)
            || (base.variadic().is_some() && own.variadic().is_none())
        {
            return Verdict::No;
        }
        Verdict::all((0..own.parameters.len().max(base.parameters.len())).map(|position| {
            match (own.parameter_at(position), base.parameter_at(position)) {
                (_, None) => Verdict::Yes,
                (None, _) => Verdict::No,
                (Some(own), Some(base)) if (own.passing == Passing::Value) != (base.passing == Passing::Value) => {
                    Verdict::No
                }
                (Some(own), Some(base)) => match (&own.declared, &base.declared) {
                    (None, _) => Verdict::Yes,
                    (Some(own), None) => Verdict::of(own.keywords.contains(Keywords::MIXED)),
                    (Some(own), Some(base)) => self.is_subtype((base, base_scope), (own, own_scope)),
                },
            }
        }))
    }

    pub fn gives_result(
        self,
        (own, own_scope): (&Signature, Class),
        (base, base_scope): (&Signature, Class),
    ) -> Verdict {
        match (&own.returns, &base.returns) {
            (_, None) => Verdict::Yes,
            (None, Some(_)) => Verdict::No,
            (Some(own), Some(base)) => self.is_subtype((own, own_scope), (base, base_scope)),
        }
    }
}
