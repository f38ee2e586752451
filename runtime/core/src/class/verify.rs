//! The rules of inheritance, in PHP's words. Breaking one is fatal.

mod interfaces;
mod overrides;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Display;

use sengi_abi::declaration::{ClassKind, DeclaredType, DefaultValue, Initializer, Modifiers, Passing, Visibility};
use sengi_abi::literal::{Bytes, Literal};

use super::link::{capitalized, refuse_at};
use super::variance::{Judge, Verdict, resolved};
use super::{ClassConstant, Property, attribute, prepared};
use crate::error::handler::report_at;
use crate::error::{E_DEPRECATED, catch};
use crate::stack::Location;
use crate::{Class, Function, Global, Raw, Throws, Value};

/// A member, and the one whose place it takes.
#[derive(Clone, Copy)]
pub(super) enum Obligation {
    Method(&'static Function, &'static Function),
    /// The second is an abstract method of a trait, whose visibility binds nobody.
    TraitMethod(&'static Function, &'static Function),
    Property(&'static Property, &'static Property),
    Hook(&'static Function, &'static Function),
    /// The first has no `set` hook, and must take all that the second's takes.
    SetType(&'static Property, &'static Property),
    /// Its `set` hook must take all that it can hold.
    SetParameter(&'static Property),
    Constant(&'static ClassConstant, &'static ClassConstant),
    /// A member that a trait brings a second time, with a value that can only be compared once the class is linked.
    SameValue(&'static Clash),
}

pub(super) struct Clash {
    pub values: [Option<&'static Initializer>; 2],
    /// What to say if they differ.
    pub message: String,
}

/// The type that a property's `set` hook takes.
fn set_type(property: &Property) -> Option<&'static DeclaredType> {
    property.set_hook?.signature().parameters.first()?.declared.as_ref()
}

/// Whether the classes that are loaded are enough to verify it.
pub(super) fn is_decidable(class: Class, obligations: &[Obligation]) -> bool {
    obligations.iter().all(|&obligation| !matches!(Verifier(class).types_agree(obligation), Verdict::Unknown(_)))
}

/// Whether an obligation is met without a word, whatever other classes there are.
pub(super) fn is_beyond_doubt(class: Class, obligation: Obligation) -> bool {
    let verifier = Verifier(class);
    let (verdict, asks_for_classes) = prepared::apart(|| verifier.types_agree(obligation));
    let is_excused = || match obligation {
        Obligation::Method(own, base) => binding(base).is_some_and(|base| {
            may_change_result(own) && has_tentative_result(base) && verifier.signatures(own, base)[0] == Verdict::Yes
        }),
        _ => false,
    };
    !asks_for_classes && (verdict == Verdict::Yes || (verdict == Verdict::No && is_excused()))
}

/// Obligations, each with the classes that have to be loaded to tell whether it is met.
type Open = Vec<(Obligation, Vec<Bytes>)>;

/// What concerns types has no [incidents](prepared::note_incident), since a prepared class asks that again.
pub(super) fn verify(class: Class, obligations: &[Obligation]) -> Throws<()> {
    let (verifier, mut open) = (Verifier(class), Open::new());
    for &obligation in obligations {
        verifier.check_modifiers(obligation);
        if let Obligation::SameValue(clash) = obligation {
            prepared::note_incident();
            verifier.check_clash(clash)?;
        }
        prepared::apart(|| verifier.check_types(obligation, &mut open)).0?;
    }
    verifier.check_interfaces()?;
    verifier.check_abstract_methods(obligations);
    verifier.check_hooked_properties();
    verifier.check_enum();
    verifier.check_overrides(obligations);
    prepared::apart(|| settle(class, open)).0
}

/// The same for a class that is known to pass all else without a word.
pub(super) fn verify_types(class: Class, obligations: &[Obligation]) -> Throws<()> {
    let mut open = Open::new();
    for &obligation in obligations {
        Verifier(class).check_types(obligation, &mut open)?;
    }
    settle(class, open)
}

/// Autoloads what is wanted, and then decides what has waited for it in this class or in its bases.
fn settle(class: Class, open: Open) -> Throws<()> {
    let verifier = Verifier(class);
    if open.is_empty() && !OPEN.borrow().iter().any(|&(base, _)| class.is_subclass_of(base)) {
        return Ok(());
    }
    for (obligation, names) in open {
        OPEN.borrow_mut().push((class, obligation));
        WANTED.borrow_mut().extend(names);
    }
    while let Some(name) = { WANTED.borrow_mut().pop_front() } {
        if let Err(thrown) = Class::find(&name) {
            let (name, exception) = (Raw(&name), catch(thrown)?.to_str()?);
            verifier
                .refuse(format_args!("During inheritance of {class}, while autoloading {name}: Uncaught {exception}"));
        }
    }
    let due: Vec<_> = OPEN.borrow_mut().extract_if(.., |&mut (base, _)| class.is_subclass_of(base)).collect();
    due.into_iter().try_for_each(|(class, obligation)| match Verifier(class).types_agree(obligation) {
        Verdict::Yes => Ok(()),
        Verdict::No => Verifier(class).report_mismatch(obligation, None),
        Verdict::Unknown(names) => Verifier(class).report_mismatch(obligation, Some(&names[0])),
    })
}

/// The obligations that wait for classes to be autoloaded. A subclass is not usable before they are settled.
static OPEN: Global<RefCell<Vec<(Class, Obligation)>>> = Global::new(RefCell::new(Vec::new()));
static WANTED: Global<RefCell<VecDeque<Bytes>>> = Global::new(RefCell::new(VecDeque::new()));

struct Verifier(Class);

fn is_final(modifiers: Modifiers) -> bool {
    modifiers.contains(Modifiers::FINAL)
}

fn or_weaker(visibility: Visibility) -> &'static str {
    if visibility == Visibility::Public { "" } else { " or weaker" }
}

/// The method whose signature binds an override. A constructor is only bound by an abstract one.
fn binding(base: &'static Function) -> Option<&'static Function> {
    match base.name().eq_ignore_ascii_case(b"__construct") {
        true => Some(base.prototype().unwrap_or(base)).filter(|prototype| prototype.is_abstract()),
        false => Some(base),
    }
}

/// Overriding most built-in methods with another return type is only deprecated.
fn has_tentative_result(method: &Function) -> bool {
    let is_settled = |class: Class| matches!(class.name().as_bytes(), b"Throwable" | b"UnitEnum" | b"BackedEnum");
    method.definition().is_internal()
        && !method.name().eq_ignore_ascii_case(b"__toString")
        && !method.scope().is_some_and(is_settled)
}

/// Whether a method gets no deprecation for that.
fn may_change_result(method: &Function) -> bool {
    let definition = method.definition();
    definition.is_internal()
        || definition.annotations().is_some_and(|it| attribute(it, "ReturnTypeWillChange").is_some())
}

impl Verifier {
    fn refuse(&self, message: impl Display) -> ! {
        refuse_at(self.0.location(), message)
    }

    fn location_of(&self, method: &Function) -> Location {
        method.location().unwrap_or_else(|| self.0.location())
    }

    /// What `self` names in a method, which for a trait's is the class that uses it.
    fn scope_of(&self, method: &Function) -> Class {
        method.scope().filter(|scope| scope.kind() != ClassKind::Trait).unwrap_or(self.0)
    }

    fn signatures(&self, own: &Function, base: &Function) -> [Verdict; 2] {
        let (own, base) = ((own.signature(), self.scope_of(own)), (base.signature(), self.scope_of(base)));
        [Judge(self.0).takes_parameters(own, base), Judge(self.0).gives_result(own, base)]
    }

    fn types_agree(&self, obligation: Obligation) -> Verdict {
        let judge = Judge(self.0);
        match obligation {
            Obligation::Method(own, base) | Obligation::TraitMethod(own, base) => {
                binding(base).map_or(Verdict::Yes, |base| Verdict::all(self.signatures(own, base)))
            }
            Obligation::Hook(own, base) => Verdict::all(self.signatures(own, base)),
            Obligation::SetType(own, base) => match (set_type(base), &own.declaration.declared) {
                (Some(taken), Some(held)) => judge.is_subtype((taken, base.class), (held, own.class)),
                _ => Verdict::Yes,
            },
            Obligation::SetParameter(own) => match (&own.declaration.declared, set_type(own)) {
                (Some(held), Some(taken)) if held != taken => judge.is_subtype((held, own.class), (taken, own.class)),
                _ => Verdict::Yes,
            },
            Obligation::SameValue(_) => Verdict::Yes,
            Obligation::Property(_, base) if base.visibility() == Visibility::Private => Verdict::Yes,
            Obligation::Property(own, base) => match (&own.declaration.declared, &base.declaration.declared) {
                (first, second) if first == second => Verdict::Yes,
                (Some(first), Some(second)) => {
                    let (first, second) = ((first, own.class), (second, base.class));
                    let is_read = !base.is_virtual() || base.get_hook.is_some();
                    let is_written = !base.is_virtual() || base.set_hook.is_some();
                    let checks = [
                        is_read.then(|| judge.is_subtype(first, second)),
                        is_written.then(|| judge.is_subtype(second, first)),
                    ];
                    Verdict::all(checks.into_iter().flatten())
                }
                _ => Verdict::No,
            },
            Obligation::Constant(own, base) => match (&own.declaration.declared, &base.declaration.declared) {
                (_, None) => Verdict::Yes,
                (None, _) => Verdict::No,
                (Some(first), Some(second)) => judge.is_subtype((first, own.class), (second, base.class)),
            },
        }
    }

    fn check_types(&self, obligation: Obligation, open: &mut Open) -> Throws<()> {
        match self.types_agree(obligation) {
            Verdict::Yes => {}
            Verdict::No => self.report_mismatch(obligation, None)?,
            Verdict::Unknown(names) => open.push((obligation, names)),
        }
        Ok(())
    }

    fn report_mismatch(&self, obligation: Obligation, missing: Option<&[u8]>) -> Throws<()> {
        match obligation {
            Obligation::Method(own, base) | Obligation::TraitMethod(own, base) => {
                self.report_signature(own, binding(base).unwrap_or(base), missing)
            }
            Obligation::Hook(own, base) => self.report_signature(own, base, missing),
            Obligation::SetType(own, base) => self.refuse(format_args!(
                "Set type of {own} must be supertype of {} (as in {} {})",
                set_type(base).cloned().unwrap_or_default(),
                base.class.kind(),
                base.class
            )),
            Obligation::SetParameter(own) => {
                let parameter = own.set_hook.and_then(|hook| hook.signature().parameters.first());
                let name = Raw(parameter.map_or(b"", |parameter| &parameter.name));
                self.refuse(format_args!(
                    "Type of parameter ${name} of hook {own}::set must be compatible with property type"
                ))
            }
            Obligation::SameValue(_) => Ok(()),
            Obligation::Property(own, base) => match &base.declaration.declared {
                Some(declared) => {
                    let bound = match (base.is_virtual(), base.get_hook, base.set_hook) {
                        (true, _, None) => "subtype of ",
                        (true, None, _) => "supertype of ",
                        _ => "",
                    };
                    self.refuse(format_args!(
                        "Type of {own} must be {bound}{} (as in class {})",
                        resolved((declared, base.class)),
                        base.class
                    ))
                }
                None => self.refuse(format_args!(
                    "Type of {own} must be omitted to match the parent definition in class {}",
                    base.class
                )),
            },
            Obligation::Constant(own, base) => self.refuse(format_args!(
                "Type of {}::{} must be compatible with {}::{1} of type {}",
                own.class,
                own.name,
                base.class,
                base.declaration.declared.clone().unwrap_or_default()
            )),
        }
    }

    fn report_signature(&self, own: &Function, base: &Function, missing: Option<&[u8]>) -> Throws<()> {
        let (first, second, location) = (self.spelled(own), self.spelled(base), self.location_of(own));
        if let Some(name) = missing.map(Raw) {
            refuse_at(
                location,
                format_args!(
                    "Could not check compatibility between {first} and {second}, because class {name} is not available"
                ),
            );
        }
        if self.signatures(own, base)[0] == Verdict::No || !has_tentative_result(base) {
            refuse_at(location, format_args!("Declaration of {first} must be compatible with {second}"));
        }
        if may_change_result(own) {
            return Ok(());
        }
        let message = format!(
            "Return type of {first} should either be compatible with {second}, \
             or the #[\\ReturnTypeWillChange] attribute should be used to temporarily suppress the notice"
        );
        report_at(E_DEPRECATED, &message, location).or_else(|thrown| {
            let (exception, class) = (catch(thrown)?.to_str()?, base.scope().unwrap_or(self.0));
            self.refuse(format_args!("During inheritance of {class}: Uncaught {exception}"))
        })
    }

    /// A method's declaration as messages show it.
    fn spelled(&self, method: &Function) -> String {
        let (signature, scope) = (method.signature(), self.scope_of(method));
        let parameters = signature.parameters.iter().enumerate().map(|(position, parameter)| {
            let declared =
                parameter.declared.as_ref().map(|it| format!("{} ", resolved((it, scope)))).unwrap_or_default();
            let reference = if parameter.passing == Passing::Value { "" } else { "&" };
            let dots = if parameter.variadic { "..." } else { "" };
            let default = if position >= signature.required() { parameter.default.as_ref() } else { None };
            let default = default
                .map(|it| if method.definition().is_internal() { it.text.to_string() } else { spelled_default(it) });
            format!(
                "{declared}{reference}{dots}${}{}",
                Raw(&parameter.name),
                default.map(|it| format!(" = {it}")).unwrap_or_default()
            )
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let result = signature.returns.as_ref().map(|it| format!(": {}", resolved((it, scope)))).unwrap_or_default();
        format!(
            "{}{}({parameters}){result}",
            if signature.returns_reference { "& " } else { "" },
            method.qualified_name()
        )
    }

    fn check_modifiers(&self, obligation: Obligation) {
        match obligation {
            Obligation::Method(own, base) => self.check_method(own, base, true),
            Obligation::TraitMethod(own, base) => self.check_method(own, base, false),
            Obligation::Hook(_, base) if is_final(base.definition().modifiers) => {
                self.refuse(format_args!("Cannot override final property hook {}()", base.qualified_name()))
            }
            Obligation::Hook(own, base) => self.check_method(own, base, false),
            Obligation::SetType(..) | Obligation::SetParameter(_) | Obligation::SameValue(_) => {}
            Obligation::Property(own, base) => self.check_property(own, base),
            Obligation::Constant(own, base) => {
                let (class, name, wanted) = (own.class, &own.name, base.declaration.visibility);
                if own.declaration.visibility > wanted {
                    let kind = base.class.kind();
                    self.refuse(format_args!(
                        "Access level to {class}::{name} must be {wanted} (as in {kind} {}){}",
                        base.class,
                        or_weaker(wanted)
                    ));
                }
                if is_final(base.declaration.modifiers) {
                    self.refuse(format_args!("{class}::{name} cannot override final constant {}::{name}", base.class));
                }
            }
        }
    }

    fn check_method(&self, own: &Function, base: &'static Function, binds_visibility: bool) {
        let (class, base_class, name) = (own.scope().unwrap_or(self.0), base.scope().unwrap_or(self.0), own.name());
        let wanted = base.visibility();
        let problem = match (own.is_static(), base.is_static()) {
            _ if is_final(base.definition().modifiers) => {
                format!("Cannot override final method {}()", base.qualified_name())
            }
            (true, false) => format!("Cannot make non static method {base_class}::{name}() static in class {class}"),
            (false, true) => format!("Cannot make static method {base_class}::{name}() non static in class {class}"),
            _ if own.is_abstract() && !base.is_abstract() => {
                format!("Cannot make non abstract method {base_class}::{name}() abstract in class {class}")
            }
            _ if binds_visibility && own.visibility() > wanted && binding(base).is_some() => {
                format!(
                    "Access level to {class}::{name}() must be {wanted} (as in class {base_class}){}",
                    or_weaker(wanted)
                )
            }
            _ => return,
        };
        refuse_at(self.location_of(own), problem)
    }

    fn check_property(&self, own: &Property, base: &Property) {
        let (class, wanted) = (base.class, base.visibility());
        if is_final(base.declaration.modifiers)
            || (base.declaration.set_visibility == Some(Visibility::Private) && wanted != Visibility::Private)
        {
            self.refuse(format_args!("Cannot override final property {base}"));
        }
        if wanted == Visibility::Private {
            return;
        }
        let binding = |property: &Property| if property.is_static() { "static" } else { "non static" };
        let mutability = |property: &Property| if property.is_readonly() { "readonly" } else { "non-readonly" };
        let is_abstract =
            base.declaration.modifiers.contains(Modifiers::ABSTRACT) || class.kind() == ClassKind::Interface;
        let is_written = !base.is_virtual() || base.set_hook.is_some();
        if own.is_static() != base.is_static() {
            self.refuse(format_args!("Cannot redeclare {} {base} as {} {own}", binding(base), binding(own)));
        }
        if own.is_readonly() != base.is_readonly() && !is_abstract {
            self.refuse(format_args!(
                "Cannot redeclare {} property {base} as {} {own}",
                mutability(base),
                mutability(own)
            ));
        }
        if own.visibility() > wanted {
            self.refuse(format_args!(
                "Access level to {own} must be {wanted} (as in class {class}){}",
                or_weaker(wanted)
            ));
        }
        if is_written && own.set_visibility() > base.set_visibility() {
            let (level, weaker) = base
                .declaration
                .set_visibility
                .map_or(("omitted".into(), ""), |level| (format!("{level}(set)"), " or weaker"));
            self.refuse(format_args!("Set access level of {own} must be {level} (as in class {class}){weaker}"));
        }
    }

    /// What depends on whether a property has inherited a stored value.
    fn check_hooked_properties(&self) {
        for property in self.0.properties().filter(|it| it.class == self.0 && it.has_hooks()) {
            if property.is_virtual() && property.declaration.default.is_some() {
                self.refuse(format_args!("Cannot specify default value for virtual hooked property {property}"));
            }
            let gives_reference = property.get_hook.is_some_and(|hook| hook.signature().returns_reference);
            if !property.is_virtual() && gives_reference && property.set_hook.is_some() {
                self.refuse(format_args!(
                    "Get hook of backed property {}::{} with set hook may not return by reference",
                    self.0, property.name
                ));
            }
        }
    }

    fn check_clash(&self, clash: &Clash) -> Throws<()> {
        let value = |index: usize| clash.values[index].map_or(Ok(Value::NULL), |it| super::evaluate(it, Some(self.0)));
        if !crate::value::compare::identical(&value(0)?, &value(1)?) {
            self.refuse(&clash.message);
        }
        Ok(())
    }

    fn check_abstract_methods(&self, obligations: &[Obligation]) {
        let class = self.0;
        let is_abstract = class.modifiers().contains(Modifiers::ABSTRACT);
        let unanswered = obligations.iter().flat_map(|obligation| match *obligation {
            Obligation::Property(own, base) if own.is_virtual() => {
                let inherited = |own: Option<_>, base| if own.is_none() { base } else { None };
                [inherited(own.get_hook, base.get_hook), inherited(own.set_hook, base.set_hook)]
            }
            _ => [None, None],
        });
        let hooks =
            class.properties().flat_map(|property| [property.get_hook, property.set_hook]).chain(unanswered).flatten();
        let missing = class
            .methods()
            .chain(hooks)
            .filter(|it| it.is_abstract() && (!is_abstract || it.visibility() == Visibility::Private));
        let names: Vec<_> = missing.map(|method| method.qualified_name().to_string()).collect();
        if names.is_empty() || matches!(class.kind(), ClassKind::Interface | ClassKind::Trait) {
            return;
        }
        let (kind, count, plural) = (capitalized(class.kind()), names.len(), if names.len() == 1 { "" } else { "s" });
        let listed = names[..count.min(3)].join(", ") + if count > 3 { ", ..." } else { "" };
        if is_abstract || class.is_enum() || class.modifiers().contains(Modifiers::ANONYMOUS) {
            self.refuse(format_args!("{kind} {class} must implement {count} abstract method{plural} ({listed})"));
        }
        self.refuse(format_args!(
            "{kind} {class} contains {count} abstract method{plural} and must therefore be declared abstract \
             or implement the remaining method{plural} ({listed})"
        ));
    }
}

fn spelled_default(default: &DefaultValue) -> String {
    let is_name =
        default.text.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | b':' | 0x80..));
    let is_keyword = matches!(&*default.text.lowercase(), b"null" | b"true" | b"false")
        || default.text.first().is_some_and(u8::is_ascii_digit);
    match &default.value {
        _ if is_name && !is_keyword => default.text.to_string().trim_start_matches('\\').to_owned(),
        Some(Initializer::Literal(Literal::String(text))) => {
            format!("'{}{}'", Raw(&text[..text.len().min(10)]), if text.len() > 10 { "..." } else { "" })
        }
        Some(Initializer::Literal(Literal::Array(elements))) => {
            (if elements.is_empty() { "[]" } else { "[...]" }).into()
        }
        Some(Initializer::Literal(number @ Literal::Float(_))) => {
            Value::from(number).to_str().unwrap_or_default().to_string()
        }
        Some(Initializer::Literal(literal)) => literal.to_string(),
        _ => "<expression>".into(),
    }
}
