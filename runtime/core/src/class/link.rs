//! From a declaration to a class: find what it builds on, [inherit], then [verify].
//!
//! The class gets its name before it is verified, because comparing signatures may autoload classes that extend it.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt::Display;

use sengi_abi::declaration::{ClassDeclaration, ClassId, ClassKind, Modifiers};
use sengi_abi::layout::CLASS_KIND;
use sengi_abi::literal::Bytes;

use super::prepared::Prepared;
use super::{ClassData, Traits, attribute, inherit, kin, prepared, table, verify, watch};
use crate::error::handler::fatal_at;
use crate::error::{E_COMPILE_ERROR, E_USER_DEPRECATED, error, pending};
use crate::global::leak;
use crate::process::{foresight, lessons};
use crate::stack::Location;
use crate::value::counted::Head;
use crate::{Class, Global, Raw, Throws, program};

/// The declarations that are waiting for what they build on.
pub(super) static WAITING: Global<RefCell<Vec<&'static ClassDeclaration>>> = Global::new(RefCell::new(Vec::new()));

pub(super) fn refuse_at(location: Location, message: impl Display) -> ! {
    fatal_at(E_COMPILE_ERROR, &message, location)
}

fn refuse(declaration: &ClassDeclaration, message: impl Display) -> ! {
    refuse_at(Location { file: program::unit_path(declaration.unit), line: declaration.lines.0.into() }, message)
}

/// `Class`, `Interface`, `Trait` or `Enum`.
pub(super) fn capitalized(kind: ClassKind) -> String {
    let name = kind.to_string();
    name[..1].to_uppercase() + &name[1..]
}

/// A class statement.
pub fn declare(id: ClassId) -> Throws<Class> {
    if let Some(class) = program::linked(id).get()
        && (program::is_hoisted(id).get() || class.modifiers().contains(Modifiers::ANONYMOUS))
    {
        return Ok(class);
    }
    refuse_redeclaration(id);
    let built = build(id)?;
    refuse_redeclaration(id);
    publish(id, &built);
    built.verify()?;
    Ok(built.class())
}

/// Declares a top-level class before its file runs, if PHP would.
pub fn hoist(id: ClassId) -> Throws<()> {
    program::is_hoisted(id).set(false);
    let may_hoist = match program::prepared(id).get() {
        Some(prepared) => {
            if foresight::is_surveying() {
                prepared.survey();
            }
            prepared.may_hoist()
        }
        None => {
            let declaration = program::class_declaration(id);
            is_hoistable(declaration)
                && declaration.parent.as_ref().is_none_or(|parent| Class::loaded(parent).is_some())
        }
    };
    if !may_hoist {
        return Ok(());
    }
    refuse_redeclaration(id);
    let built = build(id)?;
    if verify::is_decidable(built.class(), built.open_obligations()) {
        publish(id, &built);
        program::is_hoisted(id).set(true);
        built.verify()?;
    }
    Ok(())
}

/// Whether it builds on nothing but a parent.
pub(super) fn is_hoistable(declaration: &ClassDeclaration) -> bool {
    let names_others = !declaration.interfaces.is_empty() || !declaration.traits.is_empty();
    !names_others && declaration.kind != ClassKind::Enum && !declares_to_string(declaration)
}

/// Such a class implements `Stringable` without saying so.
fn declares_to_string(declaration: &ClassDeclaration) -> bool {
    let is_to_string = |&id| program::definition(id).name.eq_ignore_ascii_case(b"__toString");
    declaration.kind != ClassKind::Trait && declaration.methods.iter().any(is_to_string)
}

/// The prelude is trusted, so nothing is verified.
pub(super) fn declare_builtin(id: ClassId) -> Option<Class> {
    let built = pending::suspended(|| build(id)).ok()?;
    publish(id, &built);
    prepared::note_builtin(built.class());
    Some(built.class())
}

fn publish(id: ClassId, built: &Built) {
    let class = built.class();
    program::linked(id).set(Some(class));
    match built {
        Built::Prepared(prepared) => {
            watch::announce(class, Some(&prepared.effects));
            prepared.name.give(class);
        }
        Built::Anew { .. } => {
            watch::announce(class, None);
            for own in program::watches(id) {
                watch::keep(own);
            }
            table::register(class.name(), class);
        }
    }
    for waiting in program::take_postponed(id) {
        watch::keep(waiting);
    }
}

pub fn redeclaration(earlier: Class, name: &[u8]) -> String {
    let Location { file, line } = earlier.location();
    let place = if earlier.is_internal() { String::new() } else { format!(" (previously declared in {file}:{line})") };
    format!("Cannot redeclare {} {}{place}", earlier.kind(), Raw(name))
}

fn refuse_redeclaration(id: ClassId) {
    let earlier = match program::prepared(id).get() {
        Some(prepared) => prepared.name.class(),
        None => Class::loaded(&program::class_declaration(id).name),
    };
    if let Some(earlier) = earlier {
        refuse(program::class_declaration(id), redeclaration(earlier, earlier.name()));
    }
}

/// A class that has no name yet, and has not been verified.
enum Built {
    Prepared(&'static Prepared),
    Anew { class: Class, bases: Bases, obligations: Vec<verify::Obligation> },
}

impl Built {
    fn class(&self) -> Class {
        match *self {
            Built::Prepared(prepared) => prepared.class,
            Built::Anew { class, .. } => class,
        }
    }

    /// Those that are not known to be met.
    fn open_obligations(&self) -> &[verify::Obligation] {
        match self {
            Built::Prepared(prepared) => &prepared.doubts,
            Built::Anew { obligations, .. } => obligations,
        }
    }

    fn verify(&self) -> Throws<()> {
        match self {
            Built::Prepared(prepared) => verify::verify_types(prepared.class, &prepared.doubts),
            Built::Anew { class, bases, obligations } => {
                let (outcome, has_incidents) = prepared::apart(|| verify::verify(*class, obligations));
                if outcome.is_ok() && !has_incidents {
                    prepared::note(*class, bases);
                }
                outcome
            }
        }
    }
}

/// Looks for what a declaration builds on, which may autoload it.
fn while_waiting<R>(declaration: &'static ClassDeclaration, find: impl FnOnce() -> R) -> R {
    WAITING.borrow_mut().push(declaration);
    let found = find();
    WAITING.borrow_mut().retain(|other| !std::ptr::eq(*other, declaration));
    found
}

fn build(id: ClassId) -> Throws<Built> {
    let declaration = program::class_declaration(id);
    let built = match program::prepared(id).get() {
        Some(prepared) if while_waiting(declaration, || prepared.finds_its_bases())? => Built::Prepared(prepared),
        _ => {
            let bases = while_waiting(declaration, || Bases::find(declaration))?;
            let (class, obligations) = assemble(id, &bases);
            Built::Anew { class, bases, obligations }
        }
    };
    let class = built.class();
    for used in class.used_traits() {
        super::report_deprecated(
            format_args!("Trait {used} used by {class}"),
            &used.declaration().annotations,
            Some(*used),
            E_USER_DEPRECATED,
            0,
        )?;
    }
    Ok(built)
}

/// It depends on nothing but its arguments, and ends the program if the members clash.
pub(super) fn assemble(id: ClassId, bases: &Bases) -> (Class, Vec<verify::Obligation>) {
    let declaration = program::class_declaration(id);
    let interfaces = bases.all_interfaces(declaration);
    let ancestors: Box<[Class]> =
        bases.parent.iter().flat_map(|parent| parent.0.ancestors.iter().chain([parent])).copied().collect();
    let class = super::Class(leak(ClassData {
        head: Head::immortal(CLASS_KIND),
        itself: Cell::new(None),
        traits: Cell::new(Traits::empty()),
        slot_count: Cell::new(0),
        defaults: OnceCell::new(),
        place: kin::next_place(declaration.kind, ancestors.len()),
        kin: Default::default(),
        ancestors,
        interfaces: interfaces.into(),
        name: (&declaration.name).into(),
        id,
        declaration,
        used_traits: bases.traits[..].into(),
        is_lasting: !lessons::are_wanted(),
        starts_initialized: Cell::new(false),
        members: OnceCell::new(),
        trampolines: Default::default(),
        cases_by_value: OnceCell::new(),
        watchers: Default::default(),
    }));
    class.0.itself.set(Some(class));
    class.enter_kin();
    let (members, obligations) = inherit::gather(class);
    class.0.slot_count.set(members.slots.count());
    class.0.members.get_or_init(|| members);
    class.0.traits.set(traits_of(class));
    (class, obligations)
}

/// `kind` is what the name stands for, with a capital.
pub(super) fn find_base(kind: &str, name: &Bytes) -> Throws<Class> {
    Class::find(name)?.ok_or_else(|| error(format_args!("{kind} \"{}\" not found", Raw(name))))
}

pub(super) struct Bases {
    pub parent: Option<Class>,
    pub interfaces: Vec<Class>,
    pub traits: Vec<Class>,
}

impl Bases {
    fn find(declaration: &ClassDeclaration) -> Throws<Bases> {
        let own = crate::Str::from(&declaration.name).up_to_nul();
        let mut traits = Vec::new();
        for name in &declaration.traits {
            match find_base("Trait", name)? {
                used if used.kind() != ClassKind::Trait => {
                    return Err(error(format_args!("{own} cannot use {used} - it is not a trait")));
                }
                used if traits.contains(&used) => {}
                used => traits.push(used),
            }
        }
        let parent = declaration.parent.as_ref().map(|name| find_base("Class", name)).transpose()?;
        let interfaces =
            declaration.interfaces.iter().map(|name| find_base("Interface", name)).collect::<Throws<Vec<_>>>()?;
        if let Some(problem) = parent.and_then(|parent| unfit_parent(declaration, &own, parent)) {
            refuse(declaration, problem);
        }
        for (position, interface) in interfaces.iter().enumerate() {
            if interface.kind() != ClassKind::Interface {
                refuse(declaration, format_args!("{own} cannot implement {interface} - it is not an interface"));
            }
            let is_implied = declaration.kind == ClassKind::Enum
                && (*interface.name() == *"UnitEnum"
                    || (*interface.name() == *"BackedEnum" && declaration.backing.is_some()));
            if is_implied || interfaces[..position].contains(interface) {
                let kind = capitalized(declaration.kind);
                refuse(
                    declaration,
                    format_args!("{kind} {own} cannot implement previously implemented interface {interface}"),
                );
            }
        }
        Ok(Bases { parent, interfaces, traits })
    }

    fn all_interfaces(&self, declaration: &ClassDeclaration) -> Vec<Class> {
        let mut own = self.interfaces.clone();
        let has_to_string =
            declares_to_string(declaration) || self.traits.iter().any(|used| used.magic.to_string.is_some());
        let is_prelude = program::unit(declaration.unit).is_prelude;
        if has_to_string && declaration.kind != ClassKind::Trait && declaration.name != *"Stringable" {
            own.insert(if is_prelude { 0 } else { own.len() }, Class::builtin("Stringable"));
        }
        if declaration.kind == ClassKind::Enum {
            own.push(Class::builtin("UnitEnum"));
            own.extend(declaration.backing.as_ref().map(|_| Class::builtin("BackedEnum")));
        }
        let mut listed: Vec<Class> = self.parent.iter().flat_map(|parent| parent.interfaces()).copied().collect();
        if own.is_empty() || is_prelude {
            listed.reverse();
        }
        if is_prelude {
            listed.extend(
                own.iter().flat_map(|interface| std::iter::once(interface).chain(interface.interfaces().iter().rev())),
            );
        } else {
            listed.extend(&own);
            listed.extend(own.iter().flat_map(|interface| interface.interfaces().iter().rev()));
        }
        let mut all = Vec::new();
        for interface in listed {
            if !all.contains(&interface) {
                all.push(interface);
            }
        }
        all
    }
}

fn unfit_parent(declaration: &ClassDeclaration, own: &crate::Str, parent: Class) -> Option<String> {
    let is_readonly = declaration.modifiers.contains(Modifiers::READONLY);
    Some(match parent.kind() {
        ClassKind::Class if parent.modifiers().contains(Modifiers::FINAL) => {
            format!("Class {own} cannot extend final class {parent}")
        }
        ClassKind::Class if is_readonly == parent.modifiers().contains(Modifiers::READONLY) => return None,
        ClassKind::Class if is_readonly => format!("Readonly class {own} cannot extend non-readonly class {parent}"),
        ClassKind::Class => format!("Non-readonly class {own} cannot extend readonly class {parent}"),
        kind => format!("Class {own} cannot extend {kind} {parent}"),
    })
}

fn traits_of(class: Class) -> Traits {
    let mut traits = class.parent().map_or(Traits::empty(), |parent| parent.0.traits.get() - Traits::UNINSTANTIABLE);
    let (modifiers, is_enum) = (class.modifiers(), class.is_enum());
    let is_marked = |name| class.marker(name).is_some();
    let is_abstract = class.kind() != ClassKind::Class || modifiers.contains(Modifiers::ABSTRACT);
    let is_private = |method: &&crate::Function| method.visibility() == sengi_abi::declaration::Visibility::Private;
    for (flag, applies) in [
        (Traits::UNINSTANTIABLE, is_abstract || is_marked("Sengi\\Uninstantiable")),
        (Traits::UNCLONEABLE, is_enum || is_marked("Sengi\\Uncloneable")),
        (Traits::UNSERIALIZABLE, modifiers.contains(Modifiers::ANONYMOUS) || is_marked("Sengi\\Unserializable")),
        (
            Traits::STRICT_PROPERTIES,
            is_enum || modifiers.contains(Modifiers::READONLY) || is_marked("Sengi\\StrictProperties"),
        ),
        (Traits::DYNAMIC_PROPERTIES, attribute(&class.declaration().annotations, "AllowDynamicProperties").is_some()),
        (Traits::THROWABLE, class.implements("Throwable")),
        (
            Traits::DESTRUCTS,
            class.magic.destructor.is_some() || matches!(class.name().as_bytes(), b"Generator" | b"Fiber"),
        ),
        (Traits::TRAVERSABLE, class.implements("Traversable")),
        (Traits::PRIVATE_METHODS, class.methods.items().iter().any(is_private)),
    ] {
        if applies {
            traits |= flag;
        }
    }
    traits
}
