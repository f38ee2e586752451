//! Checks reads and writes of properties, and says what they hold.

use sengi_abi::declaration::{ClassId, ClassKind, Modifiers, PropertyDeclaration, Visibility};
use sengi_abi::literal::Bytes;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{ClassRef, Node};

use super::coercion::Receiver;
use super::family::Lookup;
use super::known::Known;
use super::{Checker, Fault, Problem, suggestion};

/// What is done to a place.
#[derive(Clone, Copy)]
pub enum Access<'k> {
    Read,
    /// Something for which it need not exist, such as `isset`, `unset` or taking a reference. That may also create it.
    Probe,
    Assign(&'k Known),
    /// `op=`, `++` or `--`.
    Update,
    /// Writing one of its elements.
    Extend,
}

impl Access<'_> {
    /// What is then done to the array that the place is an element of.
    pub fn on_the_way(self) -> Self {
        if self.writes() { Access::Extend } else { self }
    }

    fn writes(self) -> bool {
        !matches!(self, Access::Read | Access::Probe)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn property(&mut self, object: &Node<'_>, name: &Node<'_>, access: Access<'_>) -> Known {
        let is_probe = matches!(access, Access::Probe);
        let receiver = self.access(object, if is_probe { Access::Probe } else { Access::Read });
        self.visit(name);
        if is_probe {
            self.excuse_member(name);
        }
        let Some(name) = name.kind.string() else { return Known::ANYTHING };
        if receiver.is_never(Kinds::OBJECT) && !is_probe {
            let (fault, verb) =
                if access.writes() { (Fault::WrongType, "assign") } else { (Fault::UndefinedProperty, "read") };
            let message = format!("Attempt to {verb} property \"{name}\" on {}", receiver.spelled(&self.family));
            self.report(Problem::new(fault, name, message));
        }
        let Some(instance) = receiver.instance else { return Known::ANYTHING };
        if !is_probe {
            let check = |class| Vec::from_iter(self.property_problem(class, name, access));
            self.report_any(self.problems_in_all(instance, check));
        }
        match self.property_of(instance.class(), name) {
            Lookup::Found((owner, property))
                if property.visibility == Visibility::Public || self.is_seen_for_sure(property, owner) =>
            {
                // Null is what a probe of one that is not initialised gives, and a read on anything but an object.
                let known = Known::declared(property.declared.as_ref(), &self.family);
                let may_be_absent = is_probe || receiver.kinds != Kinds::OBJECT;
                if may_be_absent { known.join(Known::of(Kinds::NULL), &self.family) } else { known }
            }
            _ => Known::ANYTHING,
        }
    }

    fn is_seen_for_sure(&self, property: &PropertyDeclaration, owner: ClassId) -> bool {
        self.declaration().scope().is_some() && !self.is_hidden(property.visibility, owner)
    }

    fn property_of(&self, class: ClassId, name: &Bytes) -> Lookup<(ClassId, &'a PropertyDeclaration)> {
        let is_private_in = |scope| matches!(self.family.property(scope, name), Lookup::Found((owner, it)) if owner == scope && it.visibility == Visibility::Private);
        self.family.property(self.home(class, is_private_in), name)
    }

    fn property_problem(&self, class: ClassId, name: &Bytes, access: Access<'_>) -> Option<Problem> {
        let magic = if let Access::Assign(_) = access { "__set" } else { "__get" };
        let is_magic = || self.family.may_have_method(class, magic);
        match self.property_of(class, name) {
            Lookup::Found((owner, property)) if !self.is_hidden(property.visibility, owner) => {
                let problem = self.write_problem(owner, property, access)?;
                (!is_magic()).then_some(problem)
            }
            Lookup::Unsure => None,
            _ if is_magic() => None,
            // An ancestor's private property is no property of the class.
            Lookup::Found((owner, property)) if owner == class || property.visibility == Visibility::Protected => {
                Some(self.hidden_property(class, property))
            }
            _ => self.undeclared_property(class, name, access),
        }
    }

    fn hidden_property(
        &self,
        class: ClassId,
        PropertyDeclaration { name, visibility, .. }: &PropertyDeclaration,
    ) -> Problem {
        let message = format!("Cannot access {visibility} property {}::${name}", self.family.title(class));
        Problem::new(Fault::Inaccessible, name, message)
    }

    fn undeclared_property(&self, class: ClassId, name: &Bytes, access: Access<'_>) -> Option<Problem> {
        let declaration = self.family.class(class);
        let is_enum = declaration.kind == ClassKind::Enum;
        let is_implied = is_enum && (name == "name" || (name == "value" && declaration.backing.is_some()));
        if is_implied || self.takes_any_property(class) {
            return None;
        }
        let is_closed = is_enum || declaration.modifiers.contains(Modifiers::READONLY);
        let properties = self.family.declarations(class).flat_map(|it| &it.properties).map(|it| &it.name);
        let hint = suggestion(name, "$", properties.filter(|other| *other != name));
        let title = format!("{}::${name}", self.family.title(class));
        let (fault, message) = match access {
            Access::Read if !is_closed && self.survey.created_properties.contains(name) => return None,
            Access::Read | Access::Probe => (Fault::UndefinedProperty, format!("Undefined property: {title}")),
            _ if is_closed => (Fault::UnknownMember, format!("Cannot create dynamic property {title}")),
            _ => (Fault::UndefinedProperty, format!("Creation of dynamic property {title} is deprecated")),
        };
        Some(Problem::new(fault, name, message + &hint))
    }

    /// The runtime gives the objects of many built-in classes more properties than they declare.
    fn takes_any_property(&self, class: ClassId) -> bool {
        self.family.lineage(class).sources.iter().any(|source| {
            let declaration = self.family.class(source.class);
            let mut attributes = declaration.annotations.attributes.iter();
            (self.family.is_builtin(source.class) && declaration.kind == ClassKind::Class)
                || self.survey.extensible.contains(&source.class)
                || attributes.any(|attribute| attribute.name.eq_ignore_ascii_case(b"AllowDynamicProperties"))
        })
    }

    fn write_problem(&self, owner: ClassId, property: &PropertyDeclaration, access: Access<'_>) -> Option<Problem> {
        if !matches!(access, Access::Assign(_) | Access::Update) {
            return None;
        }
        let (name, is_readonly) = (&property.name, property.modifiers.contains(Modifiers::READONLY));
        let title = || format!("{}::${name}", self.family.title(owner));
        let setter =
            property.set_visibility.unwrap_or(if is_readonly { Visibility::Protected } else { Visibility::Public });
        if self.is_hidden(setter, owner) {
            let what = if is_readonly { "readonly".to_owned() } else { format!("{setter}(set)") };
            return Some(Problem::new(
                Fault::Inaccessible,
                name,
                format!("Cannot modify {what} property {} from outside", title()),
            ));
        }
        let (Access::Assign(value), Some(declared), None) = (access, &property.declared, property.set_hook) else {
            return None;
        };
        if self.may_fit(value, declared, Receiver::Program) {
            return None;
        }
        let message =
            format!("Cannot assign {} to property {} of type {declared}", value.spelled(&self.family), title());
        Some(Problem::new(Fault::WrongType, name, message))
    }

    pub(super) fn static_property(&mut self, class: &ClassRef<'_>, name: &Node<'_>, access: Access<'_>) -> Known {
        let instance = self.class(class);
        self.visit(name);
        if let Access::Probe = access {
            self.excuse_member(name);
            return Known::ANYTHING;
        }
        let Some((instance, name)) = instance.zip(name.kind.string()) else { return Known::ANYTHING };
        let check = |class| Vec::from_iter(self.static_property_problem(class, name, access));
        self.report_any(self.problems_in_all(instance, check));
        match self.family.property(instance.class(), name) {
            Lookup::Found((_, property)) if self.is_sealed(instance) || property.visibility != Visibility::Private => {
                Known::declared(property.declared.as_ref(), &self.family)
            }
            _ => Known::ANYTHING,
        }
    }

    fn static_property_problem(&self, class: ClassId, name: &Bytes, access: Access<'_>) -> Option<Problem> {
        let is_static = |property: &PropertyDeclaration| property.modifiers.contains(Modifiers::STATIC);
        match self.family.property(class, name) {
            Lookup::Unsure => None,
            Lookup::Found((owner, property)) if self.is_hidden(property.visibility, owner) => {
                Some(self.hidden_property(class, property))
            }
            Lookup::Found((owner, property)) if is_static(property) => self.write_problem(owner, property, access),
            _ => {
                let properties =
                    self.family.declarations(class).flat_map(|it| &it.properties).filter(|it| is_static(it));
                let (title, hint) = (self.family.title(class), suggestion(name, "$", properties.map(|it| &it.name)));
                let message = format!("Access to undeclared static property {title}::${name}{hint}");
                Some(Problem::new(Fault::UnknownMember, name, message))
            }
        }
    }
}
