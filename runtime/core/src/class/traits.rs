//! Copying the members of traits into the class that uses them.

use std::fmt::Display;

use sengi_abi::declaration::{ClassKind, ConstantValue, Initializer, Modifiers, TraitRule, Visibility};
use sengi_abi::literal::Bytes;

use super::ClassConstant;
use super::inherit::Gathering;
use super::link::refuse_at;
use super::verify::{Clash, Obligation};
use crate::error::E_COMPILE_WARNING;
use crate::error::handler::report_at;
use crate::global::leak;
use crate::{Class, Function, Raw, Str};

fn refuse(class: Class, message: impl Display) -> ! {
    refuse_at(class.location(), message)
}

/// A rule with `as`, and the trait that it is about.
struct Alias {
    from: Class,
    method: &'static Bytes,
    name: Option<&'static Bytes>,
    visibility: Option<Visibility>,
    is_final: bool,
}

/// A method that the class has taken, and the trait's own.
struct Taken {
    key: Str,
    original: &'static Function,
}

/// Takes the traits' members. Their abstract methods come last, after `inherit` has added the parent's members.
pub(super) fn apply(gathering: &mut Gathering, inherit: impl FnOnce(&mut Gathering)) {
    let class = gathering.class;
    let (excluded, aliases) = (exclusions(class), aliases(class));
    let (mut taken, mut postponed) = (Vec::new(), Vec::new());
    for &used in class.used_traits() {
        for (key, &method) in used.methods.iter() {
            let mut aliases =
                aliases.iter().filter(|alias| alias.from == used && alias.method.eq_ignore_ascii_case(&key));
            let mut names: Vec<_> =
                aliases.clone().filter_map(|alias| Some((Str::from(alias.name?), Some(alias)))).collect();
            if !excluded.contains(&(used, key.clone())) {
                names.push((method.name().clone(), aliases.rfind(|alias| alias.name.is_none())));
            }
            for (name, alias) in names {
                if method.is_abstract() {
                    postponed.push((method, name, alias));
                } else {
                    gathering.take_method(method, name, alias, &mut taken);
                }
            }
        }
        gathering.take_constants(used);
        gathering.take_properties(used);
    }
    inherit(gathering);
    for (method, name, alias) in postponed {
        gathering.take_method(method, name, alias, &mut taken);
    }
}

fn used_trait(class: Class, name: &Bytes) -> Class {
    let own = class.used_traits().iter().copied().find(|used| used.name().eq_ignore_ascii_case(name));
    let Some(used) = own.or_else(|| Class::loaded(name)) else {
        refuse(class, format_args!("Could not find trait {}", Raw(name)))
    };
    if used.kind() != ClassKind::Trait {
        refuse(
            class,
            format_args!("Class {used} is not a trait, Only traits may be used in 'as' and 'insteadof' statements"),
        );
    }
    if !class.used_traits().contains(&used) {
        refuse(class, format_args!("Required Trait {used} wasn't added to {class}"));
    }
    used
}

/// Each trait and lowercase method that `insteadof` leaves out.
fn exclusions(class: Class) -> Vec<(Class, Str)> {
    let mut all = Vec::new();
    for rule in &class.declaration().trait_rules {
        let TraitRule::Prefer { from, method, excluded } = rule else { continue };
        let (from, method) = (used_trait(class, from), Str::from(method));
        if from.method(&method).is_none() {
            refuse(
                class,
                format_args!("A precedence rule was defined for {from}::{method} but this method does not exist"),
            );
        }
        for other in excluded.iter().map(|name| used_trait(class, name)) {
            if all.contains(&(other, method.lowercase())) {
                refuse(
                    class,
                    format_args!(
                        "Failed to evaluate a trait precedence ({method}). Method of trait {other} was defined to be excluded multiple times"
                    ),
                );
            }
            if other == from {
                refuse(
                    class,
                    format_args!(
                        "Inconsistent insteadof definition. The method {method} is to be used from {from}, but {from} is also on the exclude list"
                    ),
                );
            }
            all.push((other, method.lowercase()));
        }
    }
    all
}

fn aliases(class: Class) -> Vec<Alias> {
    let resolve = |rule: &'static TraitRule| {
        let TraitRule::Alias { from, method, alias, visibility, is_final } = rule else { return None };
        let name = Raw(method);
        let mut owners = class.used_traits().iter().filter(|used| used.method(method).is_some());
        let from = match (from.as_ref().map(|from| used_trait(class, from)), owners.next(), owners.next()) {
            (Some(from), ..) if from.method(method).is_some() => from,
            (Some(from), ..) => {
                refuse(class, format_args!("An alias was defined for {from}::{name} but this method does not exist"))
            }
            (None, Some(&only), None) => only,
            (None, Some(first), Some(second)) => refuse(
                class,
                format_args!(
                    "An alias was defined for method {name}(), which exists in both {first} and {second}. \
                 Use {first}::{name} or {second}::{name} to resolve the ambiguity"
                ),
            ),
            (None, None, _) => refuse(
                class,
                match alias.as_deref().map(Raw) {
                    Some(alias) => {
                        format!("An alias ({alias}) was defined for method {name}(), but this method does not exist")
                    }
                    None => format!(
                        "The modifiers of the trait method {name}() are changed, but this method does not exist. Error"
                    ),
                },
            ),
        };
        Some(Alias { from, method, name: alias.as_ref(), visibility: *visibility, is_final: *is_final })
    };
    class.declaration().trait_rules.iter().filter_map(resolve).collect()
}

impl Gathering {
    fn take_method(&mut self, original: &'static Function, name: Str, alias: Option<&Alias>, taken: &mut Vec<Taken>) {
        let (class, key, definition) = (self.class, name.lowercase(), original.definition());
        let visibility = alias.and_then(|alias| alias.visibility).unwrap_or(definition.visibility);
        let added = if alias.is_some_and(|alias| alias.is_final) { Modifiers::FINAL } else { Modifiers::empty() };
        if let Some(&existing) = self.members.methods.get(&key) {
            let earlier = taken.iter().rfind(|taken| taken.key == key).map(|taken| taken.original);
            let is_same_code =
                std::ptr::eq(existing.signature(), original.signature()) && existing.visibility() == visibility;
            match earlier {
                Some(_) if is_same_code => return,
                _ if original.is_abstract() => {
                    return self.obligations.push(Obligation::TraitMethod(existing, original));
                }
                None => return,
                Some(earlier) if earlier.is_abstract() => self
                    .obligations
                    .push(Obligation::TraitMethod(leak(Function::new(definition, Some(class))), earlier)),
                Some(earlier) => refuse(
                    class,
                    format_args!(
                        "Trait method {} has not been applied as {class}::{name}, because of collision with {}::{}",
                        original.qualified_name(),
                        earlier.scope().unwrap_or(class),
                        existing.name()
                    ),
                ),
            }
        }
        let inherited = class.parent().and_then(|parent| parent.method(&key));
        if let Some(inherited) = inherited
            && original.is_abstract()
        {
            return self.obligations.push(Obligation::TraitMethod(inherited, original));
        }
        let becomes_final = visibility == Visibility::Private && added.contains(Modifiers::FINAL);
        if becomes_final && !definition.modifiers.contains(Modifiers::FINAL) && key != *"__construct" {
            let message = "Private methods cannot be final as they are never overridden by other classes";
            // No handler gets a warning of this level, so nothing is thrown.
            _ = report_at(E_COMPILE_WARNING, &message, class.location());
        }
        let definition = match alias {
            Some(_) => leak(definition.adapted(name, visibility, definition.modifiers | added)),
            None => definition,
        };
        self.members.methods.insert(&key, leak(Function::new(definition, Some(class))));
        taken.push(Taken { key, original });
    }

    /// The class itself if it declares the member, and otherwise the first trait that has it.
    fn first_owner(&self, is_own: bool, has: impl Fn(Class) -> bool) -> Class {
        self.class.used_traits().iter().copied().find(|&used| !is_own && has(used)).unwrap_or(self.class)
    }

    fn conflict(&self, first: Class, second: Class, kind: &str, name: impl Display) -> String {
        format!(
            "{first} and {second} define the same {kind} ({name}) in the composition of {}. \
             However, the definition differs and is considered incompatible. Class was composed",
            self.class
        )
    }

    /// A member that is there already must be declared alike, and have the same value.
    fn require_alike(&mut self, is_alike: bool, values: [Option<&'static Initializer>; 2], message: String) {
        if !is_alike {
            refuse(self.class, message);
        }
        if values[0] != values[1] {
            self.obligations.push(Obligation::SameValue(leak(Clash { values, message })));
        }
    }

    fn take_constants(&mut self, used: Class) {
        for constant in used.constants() {
            let (new, name) = (constant.declaration, &constant.name);
            let Some(old) = self.members.constants.get(name).map(|existing| existing.declaration) else {
                self.members.constants.insert(name, leak(ClassConstant::new(new, self.class)));
                continue;
            };
            let initializer =
                |value: &'static ConstantValue| if let ConstantValue::Plain(it) = value { Some(it) } else { None };
            let is_own = self.class.declaration().constants.iter().any(|own| own.name == new.name);
            let first = self.first_owner(is_own, |it| it.constant(name).is_some());
            self.require_alike(
                (old.visibility, old.modifiers, &old.declared) == (new.visibility, new.modifiers, &new.declared),
                [initializer(&old.value), initializer(&new.value)],
                self.conflict(first, used, "constant", name),
            );
        }
    }

    fn take_properties(&mut self, used: Class) {
        let class = self.class;
        for property in used.properties.items() {
            let (new, name) = (property.declaration, &property.name);
            if class.is_enum() {
                refuse(class, format_args!("Enum {class} cannot include properties"));
            }
            if class.modifiers().contains(Modifiers::READONLY) && !property.is_readonly() {
                refuse(
                    class,
                    format_args!("Readonly class {class} cannot use trait with a non-readonly property {property}"),
                );
            }
            let Some(old) = self.members.properties.get(name).map(|existing| existing.declaration) else {
                self.add_property(new);
                continue;
            };
            let is_own = class.declaration().properties.iter().any(|own| own.name == new.name);
            let first = self.first_owner(is_own, |it| it.property(name).is_some());
            if !std::ptr::eq(old, new) && [old, new].iter().any(|it| it.get_hook.or(it.set_hook).is_some()) {
                refuse(
                    class,
                    format_args!(
                        "{first} and {used} define the same hooked property (${name}) in the composition of {class}. \
                         Conflict resolution between hooked properties is currently not supported. Class was composed"
                    ),
                );
            }
            let shape = |it: &'static sengi_abi::declaration::PropertyDeclaration| {
                (it.visibility, it.set_visibility, it.modifiers - Modifiers::PROMOTED, &it.declared)
            };
            let message = self.conflict(first, used, "property", format_args!("${name}"));
            self.require_alike(shape(old) == shape(new), [old.default.as_ref(), new.default.as_ref()], message);
        }
    }
}
