//! Describing classes, their properties and their constants.

use std::ptr;

use sengi_core::abi::declaration::{ClassKind, Modifiers, TraitRule, Visibility};
use sengi_core::builtin::prelude_files;
use sengi_core::class::{ClassConstant, Property, Traits};
use sengi_core::{Array, Class, OrFalse, Str, Throws, Value, builtin};

use crate::facts::{Descriptions, annotate, bits, class_of, facts, locate, modifier_bits, postponed, spelled};
use crate::functions;

fn names(classes: &[Class]) -> Array {
    Array::list(classes.iter().filter(|class| !class.is_hidden()).map(|class| class.name()))
}

/// Orders members by the class that declares them. A built-in class has its parent's before its own.
fn rank(owner: Class) -> usize {
    if owner.is_internal() { std::iter::successors(Some(owner), |class| class.parent()).count() } else { 0 }
}

fn trait_aliases(class: Class) -> Array {
    let describe = |rule: &'static TraitRule| {
        let TraitRule::Alias { from, method, alias: Some(alias), .. } = rule else { return None };
        let provider =
            || class.used_traits().iter().find(|used| used.method(method).is_some()).map(|used| &used.name()[..]);
        Some((&alias[..], Str::concat(&[from.as_deref().or_else(provider)?, b"::", method])))
    };
    class.declaration().trait_rules.iter().filter_map(describe).collect()
}

#[builtin(hidden)]
fn __describe_class(subject: &Value) -> Throws<Option<Array>> {
    static DESCRIBED: Descriptions<Class> = Descriptions::empty();
    Ok(class_of(subject)?
        .map(|class| DESCRIBED.get_or(class.name().key_hash().into(), class, || describe_class(class))))
}

fn describe_class(class: Class) -> Array {
    let (declaration, modifiers) = (class.declaration(), class.modifiers());
    let is_declared_abstract = class.kind() == ClassKind::Class && modifiers.contains(Modifiers::ABSTRACT);
    let modifier_bits = (i64::from(is_declared_abstract) * bits::ABSTRACT)
        | (i64::from(modifiers.contains(Modifiers::FINAL) || class.is_enum()) * bits::FINAL)
        | (i64::from(modifiers.contains(Modifiers::READONLY)) * bits::READONLY_CLASS);
    let facts = facts! {
        "name" => class.name(),
        "kind" => class.kind().to_string(),
        "modifiers" => modifier_bits,
        "abstract" => is_declared_abstract || class.methods().any(|method| method.is_abstract()),
        "anonymous" => modifiers.contains(Modifiers::ANONYMOUS),
        "cloneable" => !class.has(Traits::UNCLONEABLE),
        "parent" => class.parent().map(Class::name),
        "interfaces" => names(class.interfaces()),
        "traits" => names(class.used_traits()),
        "aliases" => trait_aliases(class),
        "backing" => spelled(declaration.backing.as_ref()),
    };
    let place = (!class.is_internal()).then_some((declaration.unit, declaration.lines));
    locate(annotate(facts, Some(&declaration.annotations)), place, class.extension())
}

fn describe_property(property: &'static Property) -> Array {
    static DESCRIBED: Descriptions<*const Property> = Descriptions::empty();
    DESCRIBED.get_or(ptr::from_ref(property) as u64, property, || property_facts(property))
}

fn property_facts(property: &Property) -> Array {
    let declaration = property.declaration;
    let asymmetry = match property.set_visibility() {
        visibility if visibility == property.visibility() => 0,
        Visibility::Private => bits::PRIVATE_SET | bits::FINAL,
        _ => bits::PROTECTED_SET,
    };
    let is_promoted = declaration.modifiers.contains(Modifiers::PROMOTED);
    let starts_as_null = declaration.declared.is_none() && !is_promoted && !property.is_virtual();
    let implied_default = starts_as_null.then(|| Array::list([Value::NULL]).into());
    let hooks = [("get", property.get_hook), ("set", property.set_hook)];
    let hooks: Array = hooks.into_iter().filter_map(|(kind, hook)| Some((kind, functions::describe(hook?)))).collect();
    let facts = facts! {
        "name" => &property.name,
        "class" => property.class.name(),
        "modifiers" => modifier_bits(property.visibility(), declaration.modifiers) | asymmetry,
        "type" => spelled(declaration.declared.as_ref()),
        "default" => declaration.default.as_ref().map(postponed).or(implied_default),
        "defaultText" => declaration.default_text.as_ref(),
        "promoted" => is_promoted,
        "dynamic" => false,
        "hooks" => hooks,
    };
    annotate(facts, Some(&declaration.annotations))
}

fn describe_dynamic_property(class: Class, name: Str) -> Array {
    let facts = facts! {
        "name" => name,
        "class" => class.name(),
        "modifiers" => modifier_bits(Visibility::Public, Modifiers::empty()),
        "type" => Value::NULL,
        "default" => Value::NULL,
        "promoted" => false,
        "dynamic" => true,
        "hooks" => Array::new(),
    };
    annotate(facts, None)
}

/// All of a class's or an object's properties, or the one of that name.
#[builtin(hidden)]
fn __describe_properties(subject: &Value, #[default(null)] name: Option<&Str>) -> Throws<Array> {
    let Some(class) = class_of(subject)? else { return Ok(Array::new()) };
    let is_wanted = |candidate: &Str| name.is_none_or(|name| name == candidate);
    let declared = class.properties().filter(|it| it.visibility() != Visibility::Private || it.class == class);
    let mut declared: Vec<_> = declared.filter(|property| is_wanted(&property.name)).collect();
    declared.sort_by_key(|property| rank(property.class));
    let declared = declared.into_iter().map(describe_property);
    let dynamic = subject.as_object().map(|object| object.listed_dynamic_properties()).transpose()?.unwrap_or_default();
    let dynamic = dynamic.keys().map(|key| key.to_str()).filter(is_wanted);
    Ok(Array::list(declared.chain(dynamic.map(|name| describe_dynamic_property(class, name)))))
}

fn describe_constant(constant: &ClassConstant) -> Array {
    let declaration = constant.declaration;
    let facts = facts! {
        "name" => &constant.name,
        "class" => constant.class.name(),
        "modifiers" => modifier_bits(declaration.visibility, declaration.modifiers & Modifiers::FINAL),
        "type" => spelled(declaration.declared.as_ref()),
        "case" => constant.is_case(),
    };
    annotate(facts, Some(&declaration.annotations))
}

#[builtin(hidden)]
fn __describe_constants(class: &Str, #[default(null)] name: Option<&Str>) -> Throws<Array> {
    let is_hidden = |constant: &ClassConstant| constant.class.is_internal() && constant.name.starts_with(b"__");
    let constants = Class::named(class)?.constants().iter().copied().filter(|constant| !is_hidden(constant));
    let mut constants: Vec<_> = constants.filter(|constant| name.is_none_or(|name| *name == constant.name)).collect();
    if Class::named(class)?.is_internal() {
        constants.sort_by_key(|constant| rank(constant.class));
    }
    Ok(Array::list(constants.into_iter().map(describe_constant)))
}

/// A constant that belongs to no class.
#[builtin(hidden)]
fn __describe_constant(name: &[u8]) -> Option<Array> {
    let constant = sengi_core::constant::find(name)?;
    let facts = facts! {
        "name" => &constant.name,
        "value" => &constant.value,
        "file" => OrFalse(constant.file.as_ref()),
        "extension" => OrFalse(constant.builtin.map(|builtin| builtin.extension())),
    };
    let mut facts = annotate(facts, constant.annotations);
    facts.insert("deprecated", constant.is_deprecated());
    Some(facts)
}

/// The names of an extension's classes and interfaces, as they are declared.
#[builtin(hidden)]
fn __classes_of_extension(extension: &[u8]) -> Array {
    let files = prelude_files().filter(|file| file.extension().as_bytes() == extension);
    let classes: Vec<_> =
        files.flat_map(|file| file.classes()).filter_map(|name| Class::loaded(name.as_bytes())).collect();
    names(&classes)
}
