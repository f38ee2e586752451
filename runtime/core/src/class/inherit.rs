//! Gathering a class's members: its own, its traits', its parent's and its interfaces', in that order.
//!
//! Each member that takes another's place leaves an [`Obligation`] to be [verified](super::verify).

use sengi_abi::declaration::{PropertyDeclaration, Visibility};

use super::link::{capitalized, refuse_at};
use super::verify::Obligation;
use super::{ClassConstant, Magic, Members, Property, enumeration, traits};
use crate::global::leak;
use crate::{Class, Function, program};

pub(super) struct Gathering {
    pub class: Class,
    pub members: Members,
    pub obligations: Vec<Obligation>,
}

pub(super) fn gather(class: Class) -> (Members, Vec<Obligation>) {
    let mut members = Members::default();
    if let Some(parent) = class.parent() {
        members.slots = parent.slots.clone();
        members.slot_properties = parent.slot_properties.clone();
        members.instance_properties = parent.instance_properties.clone();
    }
    let mut gathering = Gathering { class, members, obligations: Vec::new() };
    gathering.add_own();
    traits::apply(&mut gathering, |gathering| {
        if let Some(parent) = class.parent() {
            gathering.inherit(parent);
        }
    });
    let is_new = |interface: &&Class| {
        class.parent().is_none_or(|parent| !parent.is_subclass_of(**interface) || class.names_interface(**interface))
    };
    for &interface in class.interfaces().iter().filter(is_new) {
        gathering.inherit(interface);
    }
    gathering.members.magic = Magic::find(class, &gathering.members);
    (gathering.members, gathering.obligations)
}

impl Class {
    fn names_interface(self, interface: Class) -> bool {
        self.declaration().interfaces.iter().any(|name| name.eq_ignore_ascii_case(interface.name()))
    }
}

impl Gathering {
    fn add_own(&mut self) {
        let (class, declaration) = (self.class, self.class.declaration());
        for constant in &declaration.constants {
            self.members.constants.insert(&*constant.name, leak(ClassConstant::new(constant, class)));
        }
        let implied = if class.is_enum() { enumeration::properties(class) } else { Vec::new() };
        for property in implied.into_iter().chain(&declaration.properties) {
            self.add_property(property);
        }
        let mut methods: Vec<_> =
            declaration.methods.iter().map(|&id| leak(program::function(id, Some(class)))).collect();
        if class.is_internal() {
            let mut native = crate::builtin::methods_of(class.name()).to_vec();
            radsort::sort_by_key(&mut native, |builtin| builtin.line);
            let start = if class.marker("Sengi\\NativeFirst").is_some() { 0 } else { methods.len() };
            methods.splice(start..start, native.into_iter().map(|builtin| Function::of_builtin(builtin, Some(class))));
        }
        if class.is_enum() {
            methods.extend(enumeration::methods(class));
        }
        for method in methods {
            let key = method.name().lowercase();
            if self.members.methods.get(&key).is_some() {
                refuse_at(class.location(), format_args!("Cannot redeclare {class}::{key}()"));
            }
            self.members.methods.insert(key, method);
        }
    }

    pub fn add_property(&mut self, declaration: &'static PropertyDeclaration) {
        let members = &mut self.members;
        let mut property = Property::new(declaration, self.class, members.slots.declare(declaration));
        let inherited = self.class.parent().and_then(|parent| parent.property(&property.name));
        let inherited = inherited.filter(|inherited| inherited.visibility() != Visibility::Private);
        if let Some(inherited) = inherited {
            // A stored value satisfies an abstract hook.
            let is_stored = property.slot.is_some();
            let usable = |hook: Option<&'static Function>| hook.filter(|hook| !(is_stored && hook.is_abstract()));
            property.root = inherited.root;
            property.get_hook = property.get_hook.or(usable(inherited.get_hook));
            property.set_hook = property.set_hook.or(usable(inherited.set_hook));
        }
        let property = leak(property);
        if declaration.set_hook.is_some() {
            self.obligations.push(Obligation::SetParameter(property));
        }
        members.properties.insert(&property.name, property);
        match property.slot {
            Some(slot) if slot < members.slot_properties.len() => members.slot_properties[slot] = property,
            Some(_) => members.slot_properties.push(property),
            None => {}
        }
        match members.instance_properties.iter_mut().find(|other| inherited.is_some_and(|it| std::ptr::eq(it, **other)))
        {
            _ if property.is_static() => {}
            Some(other) => *other = property,
            None => members.instance_properties.push(property),
        }
    }

    fn inherit(&mut self, base: Class) {
        for &inherited in base.properties.items() {
            match self.members.properties.get(&inherited.name) {
                Some(&own) if std::ptr::eq(own, inherited) => {}
                Some(&own) => self.override_property(own, inherited),
                None => self.members.properties.insert(&inherited.name, inherited),
            }
        }
        for &inherited in
            base.constants().iter().filter(|constant| constant.declaration.visibility != Visibility::Private)
        {
            self.inherit_constant(inherited);
        }
        for (key, &inherited) in base.methods.iter() {
            match self.members.methods.get(&key) {
                Some(&own) if std::ptr::eq(own, inherited) => {}
                Some(&own) => self.override_method(own, inherited),
                None => self.members.methods.insert(key, inherited),
            }
        }
    }

    fn override_property(&mut self, own: &'static Property, inherited: &'static Property) {
        let hooks = [own.get_hook.zip(inherited.get_hook), own.set_hook.zip(inherited.set_hook)];
        for (own_hook, base_hook) in hooks.into_iter().flatten() {
            if !std::ptr::eq(own_hook, base_hook) && inherited.visibility() != Visibility::Private {
                self.obligations.push(Obligation::Hook(own_hook, base_hook));
            }
        }
        self.obligations.push(Obligation::Property(own, inherited));
        if own.set_hook.is_none() && inherited.set_hook.is_some() {
            self.obligations.push(Obligation::SetType(own, inherited));
        }
    }

    fn inherit_constant(&mut self, inherited: &'static ClassConstant) {
        let (class, name) = (self.class, &inherited.name);
        match self.members.constants.get(name) {
            Some(&own) if std::ptr::eq(own, inherited) => {}
            Some(&own)
                if own.class == class
                    || inherited.declaration.modifiers.contains(sengi_abi::declaration::Modifiers::FINAL) =>
            {
                self.obligations.push(Obligation::Constant(own, inherited));
            }
            Some(own) if own.class.is_subclass_of(inherited.class) => {}
            Some(own) => {
                let (kind, first, second) = (capitalized(class.kind()), own.class, inherited.class);
                refuse_at(
                    class.location(),
                    format_args!(
                        "{kind} {class} inherits both {first}::{name} and {second}::{name}, which is ambiguous"
                    ),
                );
            }
            None => self.members.constants.insert(name, inherited),
        }
    }

    fn override_method(&mut self, own: &'static Function, inherited: &'static Function) {
        let is_constructor = own.name().eq_ignore_ascii_case(b"__construct");
        let is_private = inherited.visibility() == Visibility::Private && !inherited.is_abstract();
        if (is_private && !is_constructor) || inherited.definition().is_hidden() {
            return;
        }
        let prototype = inherited.prototype().unwrap_or(inherited);
        if own.scope() == Some(self.class) && (!is_constructor || prototype.is_abstract()) {
            own.set_prototype(prototype);
        }
        self.obligations.push(Obligation::Method(own, inherited));
    }
}
