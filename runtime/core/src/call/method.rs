//! What a method's name means from a scope.

use std::cell::LazyCell;

use sengi_abi::declaration::{ClassKind, Visibility};

use super::trampoline::trampoline;
use super::{Code, Definition, Function, Receiver};
use crate::error::{deprecate, error};
use crate::global::leak;
use crate::memo::{MemberMemo, Mention};
use crate::{Array, Class, Global, Object, Str, Thrown, Throws, Value};

static NO_CONSTRUCTOR: Global<LazyCell<Function>> =
    Global::new(LazyCell::new(|| Function::new(leak(Definition::nothing()), None)));

/// The method of that name, which is the scope's own if that is private.
pub fn declared(class: Class, name: &[u8], scope: Option<Class>) -> Option<&'static Function> {
    let method = class.method_for(name, scope)?;
    let scope = scope.filter(|&scope| Some(scope) != method.scope() && class.is_subclass_of(scope));
    let own = scope
        .and_then(|scope| scope.method(name))
        .filter(|own| own.scope() == scope && own.visibility() == Visibility::Private);
    own.or(Some(method))
}

static FOUND: MemberMemo<&'static Function> = MemberMemo::empty();

/// `$object->name()`.
#[inline(always)]
pub fn find(class: Class, name: &Str, scope: Option<Class>) -> Throws<&'static Function> {
    let mention = Mention { class, name, scope };
    FOUND.get(mention).map_or_else(|| search_and_remember(mention), Ok)
}

#[inline(never)]
fn search_and_remember(mention: Mention) -> Throws<&'static Function> {
    let found = search(mention.class, mention.name, mention.scope)?;
    if matches!(found.definition.code, Code::Compiled(..) | Code::Builtin(_)) {
        FOUND.teach(mention, |lesson| Mention::recall(lesson, |it| _ = find(it.class, it.name, it.scope)));
    }
    Ok(if found.is_transient() { found } else { FOUND.put(mention, found) })
}

fn search(class: Class, name: &Str, scope: Option<Class>) -> Throws<&'static Function> {
    match (declared(class, name, scope), class.magic.call) {
        (Some(method), _) if method.is_visible_from(scope) => Ok(method),
        (_, Some(magic)) => Ok(trampoline(magic, name)),
        (Some(method), None) => Err(invisible(method, name, scope)),
        (None, None) => Err(undefined(class, name)),
    }
}

/// What `Class::name()` falls back on.
pub fn static_fallback(class: Class, name: &Str, this: Option<&Object>) -> Option<&'static Function> {
    let this = this.filter(|this| class.magic.call.is_some() && this.is_instance_of(class));
    this.and_then(|this| this.class().magic.call).or(class.magic.call_static).map(|magic| trampoline(magic, name))
}

/// `Class::name()`.
pub fn find_static(class: Class, name: &Str, this: Option<&Object>, scope: Option<Class>) -> Throws<&'static Function> {
    let method = class.method_for(name, scope);
    if name.eq_ignore_ascii_case(b"__construct") {
        let constructor = method.ok_or_else(|| error("Cannot call constructor"))?;
        if constructor.visibility() == Visibility::Private
            && this.is_some_and(|this| Some(this.class()) != constructor.scope())
        {
            return Err(error(format_args!("Cannot call private {class}::__construct()")));
        }
        return Ok(constructor);
    }
    let found = method.filter(|method| method.is_visible_from(scope)).or_else(|| static_fallback(class, name, this));
    let found =
        found.ok_or_else(|| method.map_or_else(|| undefined(class, name), |method| invisible(method, name, scope)))?;
    if found.is_abstract() || matches!(found.definition.code, Code::Magic { method, .. } if method.is_abstract()) {
        return Err(error(format_args!("Cannot call abstract method {}()", found.qualified_name())));
    }
    if class.kind() == ClassKind::Trait {
        deprecate(format_args!(
            "Calling static trait method {} is deprecated, it should only be called on a class using the trait",
            found.qualified_name()
        ))?;
    }
    Ok(found)
}

/// What `Class::name()` is called on.
#[inline]
pub fn static_receiver(method: &Function, class: Class, this: Receiver, forwards: bool) -> Throws<Receiver> {
    match this.object() {
        _ if method.definition().is_static() => {
            Ok(Some(if forwards { this.class().unwrap_or(class) } else { class }).into())
        }
        Some(object) if object.is_instance_of(class) => Ok(this),
        _ => Err(error(format_args!("Non-static method {}() cannot be called statically", method.qualified_name()))),
    }
}

pub fn find_constructor(class: Class, scope: Option<Class>) -> Throws<&'static Function> {
    match class.magic.constructor {
        None => Ok(&NO_CONSTRUCTOR),
        Some(constructor) if constructor.is_visible_from(scope) => Ok(constructor),
        Some(it) => {
            Err(error(format_args!("Call to {} {}() from {}", it.visibility(), it.qualified_name(), scope_name(scope))))
        }
    }
}

impl Function {
    /// Calls a method on an object of a class that has it, with any number of arguments.
    #[inline]
    pub fn call_list_on(&self, object: &Object, arguments: &[Value]) -> Throws<Value> {
        match arguments {
            [] => self.call_on(object, []),
            [only] => self.call_on(object, [only.clone()]),
            all => self.call_list(object.into(), all.to_vec()).map(Value::into_dereferenced),
        }
    }

    /// The same, where string keys are named arguments.
    pub fn call_array_on(&self, object: &Object, arguments: Array) -> Throws<Value> {
        self.call_array(object.into(), arguments).map(Value::into_dereferenced)
    }
}

pub fn scope_name(scope: Option<Class>) -> String {
    scope.map_or_else(|| "global scope".into(), |scope| format!("scope {scope}"))
}

#[cold]
pub fn invisible(method: &Function, name: &Str, scope: Option<Class>) -> Thrown {
    let class = method.scope().map(|class| class.to_string()).unwrap_or_default();
    error(format_args!("Call to {} method {class}::{name}() from {}", method.visibility(), scope_name(scope)))
}

#[cold]
fn undefined(class: Class, name: &Str) -> Thrown {
    error(format_args!("Call to undefined method {class}::{}()", name.up_to_nul()))
}
