//! Whether a value may pass for a declared type, as it is or converted.

use sengi_abi::declaration::{ClassId, ClassKind, DeclaredType, Keywords};
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::tag::Kinds;

use super::known::{Instance, Known};
use super::{Checker, Extent};

/// The interfaces that a class may have without naming them.
const IMPLIED_INTERFACES: [&str; 3] = ["stringable", "unitenum", "backedenum"];

const CONVERTIBLE: Kinds = Kinds::SCALAR.difference(Kinds::NULL);

/// Who declares the type. Built-ins still take null for a scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Program,
    Builtin,
}

fn is_numeric(text: &Bytes) -> bool {
    let text = text.to_string();
    text.contains(|letter: char| letter.is_ascii_digit()) && text.trim().parse::<f64>().is_ok()
}

impl Checker<'_> {
    pub(super) fn may_fit(&self, known: &Known, declared: &DeclaredType, receiver: Receiver) -> bool {
        let is_strict = self.world.declarations.unit(self.unit).strict_types;
        let is_word = matches!(&known.value, Some(Literal::String(text)) if !is_numeric(text));
        let may_fit_as = |kind: Kinds| {
            let reached = match kind {
                Kinds::OBJECT => return self.object_may_fit(known.instance, declared, is_strict),
                Kinds::INT if is_strict => Kinds::NUMBER,
                _ if is_strict => kind,
                Kinds::NULL if receiver == Receiver::Builtin => Kinds::SCALAR,
                Kinds::STRING if is_word => Kinds::STRING | Kinds::BOOL,
                _ if CONVERTIBLE.contains(kind) => CONVERTIBLE,
                _ => kind,
            };
            // Only a string that is one already can name a function.
            let is_convertible = declared.keywords != Keywords::CALLABLE;
            declared.possible().intersects(if is_convertible { reached } else { kind })
        };
        known.kinds.is_empty() || known.kinds.tags().map(Kinds::of).any(may_fit_as)
    }

    fn object_may_fit(&self, instance: Option<Instance>, declared: &DeclaredType, is_strict: bool) -> bool {
        let takes_text = !is_strict && declared.keywords.contains(Keywords::STRING);
        if !takes_text && !declared.possible().contains(Kinds::OBJECT) {
            return false;
        }
        let any_object = Keywords::MIXED | Keywords::OBJECT | Keywords::CALLABLE | Keywords::STATIC;
        let Some(instance) = instance else { return true };
        if declared.keywords.intersects(any_object) {
            return true;
        }
        let fits = |class| {
            (takes_text && self.family.may_have_method(class, "__toString"))
                || declared.classes.iter().any(|names| names.iter().all(|name| self.may_be_instance(class, name)))
        };
        if fits(instance.class()) {
            return true;
        }
        // A subclass that is not at hand can add an interface or `__toString`, but not another parent.
        let is_interface =
            |name| self.family.named(name).is_none_or(|class| self.family.class(class).kind == ClassKind::Interface);
        let has_unseen_subclasses =
            !self.is_sealed(instance) && (self.extent == Extent::Library || self.family.is_builtin(instance.class()));
        if has_unseen_subclasses && (takes_text || declared.classes.iter().flatten().any(is_interface)) {
            return true;
        }
        self.possible_classes(instance).is_none_or(|classes| classes.into_iter().any(fits))
    }

    fn may_be_instance(&self, class: ClassId, name: &Bytes) -> bool {
        !self.family.lineage(class).is_complete
            || IMPLIED_INTERFACES.iter().any(|implied| name.eq_ignore_ascii_case(implied.as_bytes()))
            || self.family.named(name).is_none_or(|wanted| self.family.is_within(class, wanted))
    }
}
