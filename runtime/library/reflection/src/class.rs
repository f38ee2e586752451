//! `ReflectionClass` and `ReflectionObject`.

use sengi_core::abi::declaration::{ClassDeclaration, ClassKind, Modifiers, Visibility};
use sengi_core::call::take_named_arguments;
use sengi_core::class::{Property, Traits};
use sengi_core::error::{E_DEPRECATED, error, report, throw_with_code};
use sengi_core::{Array, Callable, Class, Function, Object, OrFalse, Str, Throws, Value, builtin, program};

use crate::attribute::{Owner, TARGET_CLASS};
use crate::function::joined;
use crate::lazy::{self, Strategy};
use crate::members::{self, ReflectedClass};
use crate::property::ReflectedProperty;
use crate::reflector::{self, Subject, failure};
use crate::routine::{Routine, Target};
use crate::{class_constant, extension, method, modifiers, names, printer};

#[inline(always)]
pub fn class_of(reflector: &Object) -> Throws<Class> {
    Ok(ReflectedClass::of(reflector)?.class)
}

/// `None` if the class is built in.
fn declaration(reflector: &Object) -> Throws<Option<&'static ClassDeclaration>> {
    let class = class_of(reflector)?;
    Ok((!class.is_internal()).then(|| class.declaration()))
}

fn is_public(method: Option<&Function>) -> bool {
    method.is_none_or(|method| method.visibility() == Visibility::Public)
}

#[builtin(name = "ReflectionClass::__construct")]
fn construct(
    this: &Object,
    #[name("objectOrClass")]
    #[php("object|string")]
    subject: &Value,
) -> Throws<()> {
    names::require_class(subject, -1).map(|class| ReflectedClass::from(class).assign_to(this))
}

#[builtin(name = "ReflectionObject::__construct")]
fn construct_for_object(this: &Object, object: &Object) {
    ReflectedClass { class: object.class(), object: Some(object.clone()) }.assign_to(this);
}

#[builtin(name = "ReflectionClass::__toString")]
fn to_string(this: &Object) -> Throws<Str> {
    printer::class(&ReflectedClass::of(this)?).map(Str::formatted)
}

#[builtin(name = "ReflectionClass::getName")]
fn name(this: &Object) -> Throws<Str> {
    Ok(class_of(this)?.name().clone())
}

#[builtin(name = "ReflectionClass::isInternal")]
fn is_internal(this: &Object) -> Throws<bool> {
    Ok(class_of(this)?.is_internal())
}

#[builtin(name = "ReflectionClass::isUserDefined")]
fn is_user_defined(this: &Object) -> Throws<bool> {
    Ok(!is_internal(this)?)
}

#[builtin(name = "ReflectionClass::isAnonymous")]
fn is_anonymous(this: &Object) -> Throws<bool> {
    Ok(class_of(this)?.modifiers().contains(Modifiers::ANONYMOUS))
}

#[builtin(name = "ReflectionClass::isInstantiable")]
fn is_instantiable(this: &Object) -> Throws<bool> {
    let class = class_of(this)?;
    Ok(members::is_concrete(class) && is_public(class.magic.constructor))
}

#[builtin(name = "ReflectionClass::isCloneable")]
fn is_cloneable(this: &Object) -> Throws<bool> {
    let class = class_of(this)?;
    Ok(members::is_concrete(class) && !class.has(Traits::UNCLONEABLE) && is_public(class.magic.clone))
}

#[builtin(name = "ReflectionClass::getFileName")]
fn file_name(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(declaration(this)?.map(|declaration| program::unit_path(declaration.unit)).into())
}

#[builtin(name = "ReflectionClass::getStartLine")]
fn start_line(this: &Object) -> Throws<OrFalse<i64>> {
    Ok(OrFalse(declaration(this)?.map(|declaration| declaration.lines.0.into())))
}

#[builtin(name = "ReflectionClass::getEndLine")]
fn end_line(this: &Object) -> Throws<OrFalse<i64>> {
    Ok(OrFalse(declaration(this)?.map(|declaration| declaration.lines.1.into())))
}

#[builtin(name = "ReflectionClass::getDocComment")]
fn doc_comment(this: &Object) -> Throws<OrFalse<Str>> {
    Ok(reflector::doc_comment(Some(&class_of(this)?.declaration().annotations)))
}

#[builtin(name = "ReflectionClass::getConstructor", returns = "?ReflectionMethod")]
fn constructor(this: &Object) -> Throws<Option<Object>> {
    let class = class_of(this)?;
    let routine = class.magic.constructor.map(|method| Routine { target: Target::Named(method), origin: Some(class) });
    routine.map(Routine::reflect).transpose()
}

#[builtin(name = "ReflectionClass::hasMethod")]
fn has_method(this: &Object, name: &Str) -> Throws<bool> {
    Ok(ReflectedClass::of(this)?.method(name).is_some())
}

#[builtin(name = "ReflectionClass::getMethod", returns = "ReflectionMethod")]
fn get_method(this: &Object, name: &Str) -> Throws<Object> {
    method::require(&ReflectedClass::of(this)?, name)?.reflect()
}

#[builtin(name = "ReflectionClass::getMethods")]
fn methods(this: &Object, #[default(null)] filter: Option<i64>) -> Throws<Array> {
    let class = ReflectedClass::of(this)?;
    let wanted = class.methods().filter(|method| modifiers::passes(method.modifier_bits(), filter));
    reflector::list(wanted.map(Routine::reflect))
}

#[builtin(name = "ReflectionClass::hasProperty")]
fn has_property(this: &Object, name: &Str) -> Throws<bool> {
    Ok(ReflectedClass::of(this)?.property(name)?.is_some())
}

#[builtin(name = "ReflectionClass::getProperty", returns = "ReflectionProperty")]
fn get_property(this: &Object, name: &Str) -> Throws<Object> {
    let reflected = ReflectedClass::of(this)?;
    if let Some(property) = reflected.property(name)? {
        return property.reflect();
    }
    let Some((qualifier, name)) = names::split_qualified(name) else {
        return Err(crate::property::missing(reflected.class, name));
    };
    let (class, base) = (reflected.class, names::require_class(&qualifier.lowercase().into(), -1)?);
    if !class.is_subclass_of(base) {
        let problem =
            format_args!("Fully qualified property name {base}::${name} does not specify a base class of {class}");
        return Err(throw_with_code("ReflectionException", problem, -1));
    }
    ReflectedProperty::require(&base.into(), &name)?.reflect()
}

#[builtin(name = "ReflectionClass::getProperties")]
fn properties(this: &Object, #[default(null)] filter: Option<i64>) -> Throws<Array> {
    let all = ReflectedClass::of(this)?.properties()?.into_iter();
    let wanted = all.filter(|property| filter.is_none() || modifiers::passes(property.modifier_bits(), filter));
    reflector::list(wanted.map(ReflectedProperty::reflect))
}

#[builtin(name = "ReflectionClass::hasConstant")]
fn has_constant(this: &Object, name: &Str) -> Throws<bool> {
    Ok(members::constant(class_of(this)?, name).is_some())
}

#[builtin(name = "ReflectionClass::getConstants")]
fn constant_values(this: &Object, #[default(null)] filter: Option<i64>) -> Throws<Array> {
    let mut values = Array::new();
    for constant in members::constants(class_of(this)?) {
        let value = constant.value()?;
        if modifiers::passes(class_constant::bits(constant), filter) {
            values.add(&constant.name, value);
        }
    }
    Ok(values)
}

#[builtin(name = "ReflectionClass::getReflectionConstants")]
fn constants(this: &Object, #[default(null)] filter: Option<i64>) -> Throws<Array> {
    let all = members::constants(class_of(this)?).into_iter();
    let wanted = all.filter(|constant| modifiers::passes(class_constant::bits(constant), filter));
    reflector::list(wanted.map(class_constant::reflect))
}

#[builtin(name = "ReflectionClass::getConstant")]
fn constant_value(this: &Object, name: &Str) -> Throws<Value> {
    let class = class_of(this)?;
    // PHP evaluates them all, so that any may throw.
    for constant in class.constants() {
        constant.value()?;
    }
    if let Some(constant) = members::constant(class, name) {
        return constant.value().cloned();
    }
    let advice = "ReflectionClass::getConstant() for a non-existent constant is deprecated, \
                  use ReflectionClass::hasConstant() to check if the constant exists";
    report(E_DEPRECATED, advice).map(|()| Value::FALSE)
}

#[builtin(name = "ReflectionClass::getReflectionConstant", returns = "ReflectionClassConstant|false")]
fn get_constant(this: &Object, name: &Str) -> Throws<OrFalse<Object>> {
    members::constant(class_of(this)?, name).map(class_constant::reflect).transpose().map(OrFalse)
}

#[builtin(name = "ReflectionClass::getInterfaces")]
fn interfaces(this: &Object) -> Throws<Array> {
    members::reflect_by_name(members::visible(class_of(this)?.interfaces()))
}

#[builtin(name = "ReflectionClass::getInterfaceNames")]
fn interface_names(this: &Object) -> Throws<Array> {
    Ok(Array::list(members::visible(class_of(this)?.interfaces()).map(Class::name)))
}

#[builtin(name = "ReflectionClass::isInterface")]
fn is_interface(this: &Object) -> Throws<bool> {
    Ok(class_of(this)?.kind() == ClassKind::Interface)
}

#[builtin(name = "ReflectionClass::getTraits")]
fn traits(this: &Object) -> Throws<Array> {
    members::reflect_by_name(members::visible(class_of(this)?.used_traits()))
}

#[builtin(name = "ReflectionClass::getTraitNames")]
fn trait_names(this: &Object) -> Throws<Array> {
    Ok(Array::list(members::visible(class_of(this)?.used_traits()).map(Class::name)))
}

#[builtin(name = "ReflectionClass::getTraitAliases")]
fn trait_aliases(this: &Object) -> Throws<Array> {
    class_of(this).map(members::trait_aliases)
}

#[builtin(name = "ReflectionClass::isTrait")]
fn is_trait(this: &Object) -> Throws<bool> {
    Ok(class_of(this)?.kind() == ClassKind::Trait)
}

#[builtin(name = "ReflectionClass::isEnum")]
fn is_enum(this: &Object) -> Throws<bool> {
    class_of(this).map(Class::is_enum)
}

#[builtin(name = "ReflectionClass::isAbstract")]
fn is_abstract(this: &Object) -> Throws<bool> {
    class_of(this).map(members::is_abstract)
}

#[builtin(name = "ReflectionClass::isFinal")]
fn is_final(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::FINAL != 0)
}

#[builtin(name = "ReflectionClass::isReadOnly")]
fn is_readonly(this: &Object) -> Throws<bool> {
    Ok(modifier_bits(this)? & modifiers::READONLY_CLASS != 0)
}

#[builtin(name = "ReflectionClass::getModifiers")]
fn modifier_bits(this: &Object) -> Throws<i64> {
    class_of(this).map(members::modifier_bits)
}

#[builtin(name = "ReflectionClass::isInstance")]
fn is_instance(this: &Object, object: &Object) -> Throws<bool> {
    Ok(object.is_instance_of(class_of(this)?))
}

/// `new`, where `call` runs the constructor.
#[inline]
fn create(class: Class, has_arguments: bool, call: impl FnOnce(&Function, &Object) -> Throws<Value>) -> Throws<Object> {
    let object = class.instantiate()?;
    let outcome = match class.magic.constructor {
        None if !has_arguments => return Ok(object),
        None => Err(failure(format_args!(
            "Class {class} does not have a constructor, so you cannot pass any constructor arguments"
        ))),
        Some(constructor) if is_public(Some(constructor)) => call(constructor, &object),
        Some(_) => Err(failure(format_args!("Access to non-public constructor of class {class}"))),
    };
    outcome.inspect_err(|_| object.abandon())?;
    Ok(object)
}

#[builtin(name = "ReflectionClass::newInstance", named_variadic)]
fn new_instance(this: &Object, args: &[Value]) -> Throws<Object> {
    let named = take_named_arguments();
    create(class_of(this)?, !args.is_empty(), |constructor, object| match named.is_empty() {
        true => constructor.call_list_on(object, args),
        false => constructor.call_array_on(object, joined(args, &named)),
    })
}

#[builtin(name = "ReflectionClass::newInstanceWithoutConstructor")]
fn new_blank_instance(this: &Object) -> Throws<Object> {
    let class = class_of(this)?;
    if class.modifiers().contains(Modifiers::FINAL) && class.is_internal() && !class.is_enum() {
        return Err(failure(format_args!(
            "Class {class} is an internal class marked as final that cannot be instantiated without invoking its \
             constructor"
        )));
    }
    class.instantiate()
}

#[builtin(name = "ReflectionClass::newInstanceArgs", returns = "?object")]
fn new_instance_with(this: &Object, #[default([])] args: &Array) -> Throws<Object> {
    create(class_of(this)?, !args.is_empty(), |constructor, object| constructor.call_array_on(object, args.clone()))
}

#[builtin(name = "ReflectionClass::newLazyGhost")]
fn new_ghost(this: &Object, initializer: &Callable, #[default(0)] options: i64) -> Throws<Object> {
    lazy::create(class_of(this)?, Strategy::Ghost, initializer, options)
}

#[builtin(name = "ReflectionClass::newLazyProxy")]
fn new_proxy(this: &Object, factory: &Callable, #[default(0)] options: i64) -> Throws<Object> {
    lazy::create(class_of(this)?, Strategy::Proxy, factory, options)
}

#[builtin(name = "ReflectionClass::resetAsLazyGhost")]
fn reset_as_ghost(this: &Object, object: &Object, initializer: &Callable, #[default(0)] options: i64) -> Throws<()> {
    lazy::reset(class_of(this)?, object, Strategy::Ghost, initializer, options)
}

#[builtin(name = "ReflectionClass::resetAsLazyProxy")]
fn reset_as_proxy(this: &Object, object: &Object, factory: &Callable, #[default(0)] options: i64) -> Throws<()> {
    lazy::reset(class_of(this)?, object, Strategy::Proxy, factory, options)
}

#[builtin(name = "ReflectionClass::initializeLazyObject")]
fn initialize(this: &Object, object: &Object) -> Throws<Object> {
    lazy::check_instance(class_of(this)?, object)?;
    object.initialized()
}

#[builtin(name = "ReflectionClass::isUninitializedLazyObject")]
fn is_uninitialized(this: &Object, object: &Object) -> Throws<bool> {
    lazy::check_instance(class_of(this)?, object)?;
    Ok(object.lazy_plan().is_some())
}

#[builtin(name = "ReflectionClass::markLazyObjectAsInitialized")]
fn mark_as_initialized(this: &Object, object: &Object) -> Throws<Object> {
    lazy::check_instance(class_of(this)?, object)?;
    for property in object.class().instance_properties() {
        object.skip_laziness(property)?;
    }
    object.initialized()
}

#[builtin(name = "ReflectionClass::getLazyInitializer", returns = "?callable")]
fn initializer(this: &Object, object: &Object) -> Throws<Value> {
    lazy::check_instance(class_of(this)?, object)?;
    Ok(object.lazy_plan().map(|plan| plan.initializer.to_value()).into())
}

#[builtin(name = "ReflectionClass::getParentClass", returns = "ReflectionClass|false")]
fn parent(this: &Object) -> Throws<OrFalse<Object>> {
    members::parent(class_of(this)?).map(members::reflect).transpose().map(OrFalse)
}

#[builtin(name = "ReflectionClass::isSubclassOf")]
fn is_subclass_of(this: &Object, #[php("ReflectionClass|string")] class: &Value) -> Throws<bool> {
    let other = class.as_object().map_or_else(|| names::require_class(class, -1), class_of)?;
    let own = class_of(this)?;
    Ok(own != other && own.is_subclass_of(other))
}

#[builtin(name = "ReflectionClass::getStaticProperties")]
fn static_values(this: &Object) -> Throws<Array> {
    let (class, mut values) = (class_of(this)?, Array::new());
    class.initialize()?;
    for property in members::properties(class).into_iter().filter(|property| property.is_static()) {
        if let Some(value) = property.static_value()? {
            values.add(&property.name, value);
        }
    }
    Ok(values)
}

fn static_property(class: Class, name: &Str) -> Option<&'static Property> {
    members::property(class, name).filter(|property| property.is_static())
}

#[builtin(name = "ReflectionClass::getStaticPropertyValue")]
fn static_value(this: &Object, name: &Str, #[optional] default: Option<&Value>) -> Throws<Value> {
    let class = class_of(this)?;
    let property = static_property(class, name);
    let value = property.map(Property::static_value).transpose()?.flatten();
    value.or_else(|| default.cloned()).ok_or_else(|| match property {
        Some(property) => error(format_args!("Typed property {property} must not be accessed before initialization")),
        None => crate::property::missing(class, name),
    })
}

#[builtin(name = "ReflectionClass::setStaticPropertyValue")]
fn set_static_value(this: &Object, name: &Str, value: &Value) -> Throws<()> {
    let class = class_of(this)?;
    let missing = || failure(format_args!("Class {class} does not have a property named {name}"));
    static_property(class, name).ok_or_else(missing)?.set_static_value(value.clone())
}

#[builtin(name = "ReflectionClass::getDefaultProperties")]
fn default_values(this: &Object) -> Throws<Array> {
    let (mut properties, mut values) = (members::properties(class_of(this)?), Array::new());
    properties.sort_by_key(|property| !property.is_static());
    for property in properties {
        if let Some(value) = ReflectedProperty::Declared(property).default_value()? {
            values.add(&property.name, value);
        }
    }
    Ok(values)
}

#[builtin(name = "ReflectionClass::isIterable")]
fn is_iterable(this: &Object) -> Throws<bool> {
    let class = class_of(this)?;
    Ok(class.kind() != ClassKind::Interface && !members::is_abstract(class) && class.is_traversable())
}

#[builtin(name = "ReflectionClass::isIterateable")]
fn is_iterateable(this: &Object) -> Throws<bool> {
    is_iterable(this)
}

#[builtin(name = "ReflectionClass::implementsInterface")]
fn implements(this: &Object, #[php("ReflectionClass|string")] interface: &Value) -> Throws<bool> {
    let interface = match interface.as_object() {
        Some(reflector) => class_of(reflector)?,
        None => {
            let name = interface.to_str()?;
            names::find_class(&name)?.ok_or_else(|| failure(format_args!("Interface \"{name}\" does not exist")))?
        }
    };
    if interface.kind() != ClassKind::Interface {
        return Err(failure(format_args!("{interface} is not an interface")));
    }
    Ok(class_of(this)?.is_subclass_of(interface))
}

#[builtin(name = "ReflectionClass::getExtension", returns = "?ReflectionExtension")]
fn get_extension(this: &Object) -> Throws<Option<Object>> {
    extension::reflect(extension_name(this)?.0)
}

#[builtin(name = "ReflectionClass::getExtensionName")]
fn extension_name(this: &Object) -> Throws<OrFalse<&'static str>> {
    let class = class_of(this)?;
    Ok(OrFalse(if class.is_internal() { class.extension() } else { None }))
}

#[builtin(name = "ReflectionClass::inNamespace")]
fn in_namespace(this: &Object) -> Throws<bool> {
    Ok(!namespace(this)?.is_empty())
}

#[builtin(name = "ReflectionClass::getNamespaceName")]
fn namespace(this: &Object) -> Throws<Str> {
    Ok(names::namespace(class_of(this)?.name()))
}

#[builtin(name = "ReflectionClass::getShortName")]
fn short_name(this: &Object) -> Throws<Str> {
    Ok(names::short(class_of(this)?.name()))
}

#[builtin(name = "ReflectionClass::getAttributes")]
fn attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Throws<Array> {
    let class = class_of(this)?;
    Owner::within(class, &class.declaration().annotations, TARGET_CLASS).select(name, flags)
}
