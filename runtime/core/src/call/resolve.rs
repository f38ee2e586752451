//! From strings, arrays and objects to what they call. `$value()` and callbacks differ in rules and in words.

use sengi_abi::declaration::Visibility;

use super::{Callable, Function, Receiver, method, table};
use crate::class::Traits;
use crate::error::{deprecate, error};
use crate::memo::{MemberMemo, Mention};
use crate::{Class, Object, Raw, Str, Throws, Value, View, stack};

/// Why a value is no callback.
type Resolved<T> = Throws<Result<T, String>>;

/// Unwraps a [`Resolved`], or returns its reason.
macro_rules! resolved {
    ($result:expr) => {
        match $result {
            Ok(found) => found,
            Err(why) => return Ok(Err(why)),
        }
    };
}

fn split_method(name: &[u8]) -> Option<(&[u8], &[u8])> {
    let colons = name.windows(2).rposition(|pair| pair == b"::")?;
    Some((&name[..colons], &name[colons + 2..]))
}

/// The code that hands over a callback.
struct Caller {
    scope: Option<Class>,
    called: Option<Class>,
    this: Option<Object>,
    is_quiet: bool,
}

/// Where a method is looked up, and what it is then called on.
struct Target {
    class: Class,
    called: Class,
    object: Option<Object>,
    /// Whether the class was named, so that the caller's private method does not take its method's place.
    is_explicit: bool,
}

impl Caller {
    fn current(is_quiet: bool) -> Caller {
        let frame = stack::caller();
        let frame = frame.filter(|frame| !frame.definition().is_prelude()).or_else(stack::user_caller).or(frame);
        Caller {
            scope: frame.and_then(|frame| frame.scope()),
            called: frame.and_then(|frame| frame.called_class()),
            this: frame.and_then(|frame| frame.this()),
            is_quiet,
        }
    }

    fn target(&self, name: &[u8], scope: Option<Class>, object: Option<Object>, is_quiet: bool) -> Resolved<Target> {
        let keyword =
            ["self", "parent", "static"].into_iter().find(|keyword| name.eq_ignore_ascii_case(keyword.as_bytes()));
        let Some(keyword) = keyword else {
            let class = resolved!(Class::find(name)?.ok_or_else(|| format!("class \"{}\" not found", Raw(name))));
            let is_inside = |this: &Object| {
                self.scope.is_some_and(|scope| this.is_instance_of(scope) && scope.is_subclass_of(class))
            };
            let object = object.or_else(|| self.this.clone().filter(is_inside));
            return Ok(Ok(Target {
                class,
                called: object.as_ref().map_or(class, Object::class),
                object,
                is_explicit: true,
            }));
        };
        let class = if keyword == "static" { self.called } else { scope };
        let mut class =
            resolved!(class.ok_or_else(|| format!("cannot access \"{keyword}\" when no class scope is active")));
        if keyword == "parent" {
            class = resolved!(
                class.parent().ok_or("cannot access \"parent\" when current class scope has no parent".to_owned())
            );
        }
        if !is_quiet {
            deprecate(format_args!("Use of \"{keyword}\" in callables is deprecated"))?;
        }
        let called = self.called.filter(|called| called.is_subclass_of(class)).unwrap_or(class);
        Ok(Ok(Target { class, called, object: object.or_else(|| self.this.clone()), is_explicit: keyword != "self" }))
    }

    fn method(&self, target: Target, name: &[u8], source: &Value) -> Result<Callable, String> {
        let Target { class, called, object, is_explicit } = target;
        let declared =
            if is_explicit { class.method_for(name, self.scope) } else { method::declared(class, name, self.scope) };
        let magic = || match &object {
            Some(_) => class.magic.call.map(|magic| super::trampoline::trampoline(magic, &name.into())),
            None => None,
        };
        let fallback = || magic().or_else(|| method::static_fallback(class, &name.into(), self.this.as_ref()));
        let found = declared.filter(|method| method.is_visible_from(self.scope)).or_else(fallback).or(declared);
        let found = found.ok_or_else(|| format!("class {class} does not have a method \"{}\"", Raw(name)))?;
        let is_magic = matches!(found.definition.code, super::Code::Magic { .. });
        let object = if is_magic { object.or_else(|| self.this.clone()) } else { object };
        let receiver = match &object {
            _ if found.is_abstract() => return Err(format!("cannot call abstract method {class}::{}()", found.name())),
            _ if found.is_static() => Some(object.as_ref().map_or(called, Object::class)).into(),
            Some(object) => object.into(),
            None => return Err(format!("non-static method {class}::{}() cannot be called statically", found.name())),
        };
        if found.visibility() != Visibility::Public && !found.is_visible_from(self.scope) {
            return Err(format!("cannot access {} method {class}::{}()", found.visibility(), Raw(name)));
        }
        Ok(Callable::new(found, receiver, source.clone()))
    }

    fn pair(&self, first: &Value, name: &Str, source: &Value) -> Resolved<Callable> {
        let mut target = match first.view() {
            View::Object(object)
                if name.eq_ignore_ascii_case(b"__invoke")
                    && let Some(closure) = object.as_closure() =>
            {
                return Ok(Ok(Callable::new(closure.function(), closure.receiver.get(), source.clone())));
            }
            View::Object(object) => Target {
                class: object.class(),
                called: object.class(),
                object: Some(object.clone()),
                is_explicit: false,
            },
            View::String(class) => resolved!(self.target(class, self.scope, None, self.is_quiet)?),
            _ => return Ok(Err("first array member is not a valid class name or object".into())),
        };
        let Some((class, method)) = split_method(name) else { return Ok(self.method(target, name, source)) };
        let outer = target.class;
        target = resolved!(self.target(class, Some(outer), target.object, true)?);
        if !outer.is_subclass_of(target.class) {
            return Ok(Err(format!("class {outer} is not a subclass of {}", target.class)));
        }
        if !self.is_quiet {
            deprecate(format_args!("Callables of the form [\"{outer}\", \"{name}\"] are deprecated"))?;
        }
        Ok(self.method(target, method, source))
    }
}

/// The method that a name means from every scope, which saves looking for the caller.
fn public_method(object: &Object, name: &Str) -> Option<&'static Function> {
    static FOUND: MemberMemo<Option<&'static Function>> = MemberMemo::empty();
    let mention = Mention { class: object.class(), name, scope: None };
    FOUND.get(mention).unwrap_or_else(|| FOUND.put(mention, search_public_method(object.class(), name)))
}

fn search_public_method(class: Class, name: &Str) -> Option<&'static Function> {
    if crate::class::is_hidden_name(name) {
        return None;
    }
    let method = class.method_for(name, None).filter(|method| method.visibility() == Visibility::Public)?;
    let is_hiding = |ancestor: Class| ancestor.method(name).is_some_and(|it| it.visibility() == Visibility::Private);
    let mut ancestors = std::iter::successors(class.parent(), |ancestor| ancestor.parent());
    (!class.has(Traits::PRIVATE_METHODS) || !ancestors.any(is_hiding)).then_some(method)
}

fn invocable(object: &Object) -> Option<Callable> {
    let value = Value::from(object);
    let of_method = |method: &'static Function| Callable::new(method, object.into(), value.clone());
    Callable::already_resolved(&value).cloned().or_else(|| object.class().magic.invoke.map(of_method))
}

fn resolve_callback(value: &Value, is_quiet: bool) -> Resolved<Callable> {
    Ok(match value.view() {
        View::Object(object) => invocable(object).ok_or_else(|| "no array or string given".into()),
        View::String(name) if let Some(function) = table::find_again(name) => {
            Ok(Callable::new(function, Receiver::NONE, value.clone()))
        }
        View::String(name) => match split_method(name) {
            Some(([], _)) => Err("invalid function name".into()),
            Some((class, method)) => {
                let caller = Caller::current(is_quiet);
                caller.method(resolved!(caller.target(class, caller.scope, None, is_quiet)?), method, value)
            }
            None => Err(format!("function \"{name}\" not found or invalid function name")),
        },
        View::Array(array) if array.len() != 2 => Err("array callback must have exactly two members".into()),
        View::Array(array) => match (array.get(0), array.get(1)) {
            (Some(first), Some(second)) => match second.as_str() {
                Some(name)
                    if let Some(object) = first.as_object().filter(|object| !object.is_closure())
                        && let Some(method) = public_method(object, name) =>
                {
                    Ok(Callable::new(method, Receiver::of_method(method, object), value.clone()))
                }
                Some(name) => Caller::current(is_quiet).pair(&first, name, value)?,
                None if first.as_str().is_some() || first.as_object().is_some() => {
                    Err("second array member is not a valid method".into())
                }
                None => Err("first array member is not a valid class name or object".into()),
            },
            _ => Err("array callback has to contain indices 0 and 1".into()),
        },
        View::Reference(reference) => resolve_callback(&reference.get(), is_quiet)?,
        _ => Err("no array or string given".into()),
    })
}

impl Callable {
    /// A callback as the running built-in's caller means it, or why the value is none. The built-in must be
    /// declared with `reads_caller`.
    pub fn resolve(value: &Value) -> Throws<Result<Callable, String>> {
        resolve_callback(value, false)
    }

    /// Whether it would resolve. No deprecation is reported.
    pub(crate) fn is_callable(value: &Value) -> bool {
        value.as_object().is_some_and(Object::is_closure)
            || resolve_callback(value, true).is_ok_and(|callable| callable.is_ok())
    }

    /// `$value()`.
    pub(crate) fn resolve_for_call(value: &Value) -> Throws<Callable> {
        let static_method = |class: &[u8], name: &Str| {
            let class = Class::named(class)?;
            let is_public = class.method(name).is_some_and(|method| method.visibility() == Visibility::Public);
            let caller = if is_public { None } else { stack::caller() };
            let (this, scope) = (caller.and_then(|frame| frame.this()), caller.and_then(|frame| frame.scope()));
            let method = method::find_static(class, name, this.as_ref(), scope)?;
            Ok(Callable::new(method, method::static_receiver(method, class, Receiver::NONE, false)?, Value::NULL))
        };
        match value.view() {
            View::Object(object) => invocable(object)
                .ok_or_else(|| error(format_args!("Object of type {} is not callable", object.class()))),
            View::String(name) => match split_method(name) {
                Some((class, method)) => static_method(class, &method.into()),
                None => {
                    let function = table::find_again(name)
                        .ok_or_else(|| error(format_args!("Call to undefined function {}()", name.up_to_nul())))?;
                    Ok(Callable::new(function, Receiver::NONE, Value::NULL))
                }
            },
            View::Array(array) if array.len() != 2 => Err(error("Array callback must have exactly two elements")),
            View::Array(array) => {
                let (first, second) = array
                    .get(0)
                    .zip(array.get(1))
                    .ok_or_else(|| error("Array callback has to contain indices 0 and 1"))?;
                match (first.view(), second.as_str()) {
                    (View::String(class), Some(name)) => static_method(class, name),
                    (View::Object(object), Some(name)) => {
                        let method = public_method(object, name)
                            .map_or_else(|| method::find(object.class(), name, stack::caller_scope()), Ok)?;
                        Ok(Callable::of_method(method, object))
                    }
                    (View::String(_) | View::Object(_), None) => {
                        Err(error("Second array member is not a valid method"))
                    }
                    _ => Err(error("First array member is not a valid class name or object")),
                }
            }
            _ => Err(error(format_args!("Value of type {} is not callable", value.type_name()))),
        }
    }
}
