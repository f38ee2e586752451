//! The class `Closure`.

use sengi_abi::declaration::{FunctionFlags, Passing};

use super::callable::CallableData;
use super::{Callable, Function, Receiver, Statics, take_named_arguments};
use crate::error::{type_error, warn};
use crate::value::operator::add_missing;
use crate::value::slot::Slot;
use crate::{Array, Class, Object, Raw, Throws, Value, View, builtin};

impl CallableData {
    fn rebound(&self, scope: Option<Class>, receiver: Receiver) -> Object {
        let old = self.function();
        if !self.owns_function() {
            return CallableData::wrapping_closure(old, receiver);
        }
        let function = Function::new(old.definition, scope);
        if let Some(statics) = old.statics.get() {
            let copy = |slot: &Slot| match slot.reference() {
                Some(reference) => Slot::new(crate::Reference::new(reference.get()).into()),
                None => Slot::new(slot.stored()),
            };
            function.statics.get_or_init(|| Box::new(Statics(statics.0.iter().map(copy).collect())));
        }
        CallableData::owning_closure(function, receiver, old.captures().iter().cloned())
    }

    pub(crate) fn duplicate(&self) -> Object {
        self.rebound(self.function().scope, self.receiver.get())
    }

    /// `==`.
    pub(crate) fn wraps_the_same(&self, other: &CallableData) -> bool {
        self.function().is_same(other.function()) && self.receiver.get() == other.receiver.get()
    }

    pub(crate) fn debug_properties(&self) -> Array {
        let (function, mut shown) = (self.function(), Array::new());
        match function.location() {
            Some(location) if self.owns_function() => {
                shown.insert("name", function.name());
                shown.insert("file", location.file);
                shown.insert("line", location.line);
            }
            _ => shown.insert("function", function.qualified_name()),
        }
        let variables = function.static_variables();
        if !variables.is_empty() {
            shown.insert("static", variables);
        }
        if let Some(this) = self.receiver.get().object() {
            shown.insert("this", this);
        }
        let signature = function.signature();
        let parameters = signature.parameters.iter().enumerate().map(|(position, parameter)| {
            let mark = if parameter.passing == Passing::Value { "" } else { "&" };
            let name = crate::Str::formatted(format_args!("{mark}${}", Raw(&parameter.name)));
            (name, if position < signature.required() { "<required>" } else { "<optional>" })
        });
        if !signature.parameters.is_empty() {
            shown.insert("parameter", parameters.collect::<Array>());
        }
        shown
    }

    /// Why the closure cannot have this `$this` and scope.
    fn refusal(&self, this: Option<&Object>, scope: Option<Class>) -> Option<String> {
        let (function, is_named) = (self.function(), !self.owns_function());
        let uses_this = function.definition.declaration().is_some_and(|it| it.flags.contains(FunctionFlags::USES_THIS));
        let home = if is_named { function.scope } else { None };
        Some(match (this, scope) {
            (Some(_), _) if function.is_static() => "Cannot bind an instance to a static closure".into(),
            (Some(this), _) if home.is_some_and(|home| !this.is_instance_of(home)) => {
                format!("Cannot bind method {}() to object of class {}", function.qualified_name(), this.class())
            }
            (None, _) if home.is_some() && !function.is_static() => "Cannot unbind $this of method".into(),
            (None, _) if !is_named && uses_this && self.receiver.get().object().is_some() => {
                "Cannot unbind $this of closure using $this".into()
            }
            _ if scope == function.scope => return None,
            (_, Some(scope)) if scope.is_internal() => {
                format!("Cannot bind closure to scope of internal class {scope}")
            }
            _ if home.is_some() => "Cannot rebind scope of closure created from method".into(),
            _ if is_named => "Cannot rebind scope of closure created from function".into(),
            _ => return None,
        })
    }

    fn bind(&self, this: Option<&Object>, scope: Option<Class>) -> Throws<Option<Object>> {
        if let Some(refusal) = self.refusal(this, scope) {
            return warn(format_args!("{refusal}, this will be an error in PHP 9")).map(|()| None);
        }
        let scope = scope.or_else(|| this.map(|_| crate::class::known::closure()));
        Ok(Some(self.rebound(scope, this.map_or(scope.into(), Receiver::from))))
    }
}

fn data(closure: &Object) -> &CallableData {
    closure.as_closure().expect("only the runtime makes closures")
}

#[builtin(name = "Closure::__construct", private)]
fn construct(_this: &Object) {}

#[builtin(name = "Closure::bind", returns = "?Closure")]
fn bind(
    #[php("Closure")] closure: &Object,
    #[name("newThis")] new_this: Option<&Object>,
    #[name("newScope")]
    #[php("object|string|null")]
    #[default("static", "'static'")]
    new_scope: &Value,
) -> Throws<Option<Object>> {
    let closure = data(closure);
    let scope = match new_scope.view() {
        View::Object(object) => Some(object.class()),
        View::String(name) if *name == *"static" => closure.function().scope,
        View::String(name) => match Class::find(name)? {
            None => return warn(format_args!("Class \"{name}\" not found")).map(|()| None),
            class => class,
        },
        _ => None,
    };
    closure.bind(new_this, scope)
}

#[builtin(name = "Closure::bindTo", returns = "?Closure")]
fn bind_to(
    this: &Object,
    #[name("newThis")] new_this: Option<&Object>,
    #[name("newScope")]
    #[php("object|string|null")]
    #[default("static", "'static'")]
    new_scope: &Value,
) -> Throws<Option<Object>> {
    bind(this, new_this, new_scope)
}

fn with_named(arguments: &[Value]) -> Array {
    let mut all = Array::list(arguments);
    add_missing(&mut all, &take_named_arguments());
    all
}

fn call_closure(closure: &Object, arguments: Array) -> Throws<Value> {
    let closure = data(closure);
    closure.function().call_array(closure.receiver.get(), arguments).map(Value::into_dereferenced)
}

#[builtin(name = "Closure::call", named_variadic)]
fn call(this: &Object, #[name("newThis")] new_this: &Object, args: &[Value]) -> Throws<Value> {
    let arguments = with_named(args);
    let Some(bound) = data(this).bind(Some(new_this), Some(new_this.class()))? else { return Ok(Value::NULL) };
    // It is the same closure for this call, so its static variables are shared, also those that the call starts.
    let statics = || data(this).function().statics().iter().zip(data(&bound).function().statics());
    for (own, borrowed) in statics() {
        borrowed.set(own.stored());
    }
    let result = call_closure(&bound, arguments);
    for (own, borrowed) in statics().filter(|(own, _)| own.is_undef()) {
        own.set(borrowed.stored());
    }
    result
}

#[builtin(name = "Closure::fromCallable", returns = "Closure", reads_caller)]
fn from_callable(#[shown("callable")] callback: &Value) -> Throws<Object> {
    let failure = |why| type_error(format_args!("Failed to create closure from callable: {why}"));
    Ok(Callable::resolve(callback)?.map_err(failure)?.to_closure())
}

#[builtin(name = "Closure::getCurrent", returns = "Closure", reads_caller)]
fn current() -> Throws<Object> {
    crate::stack::caller()
        .and_then(|frame| frame.closure())
        .ok_or_else(|| crate::error::error("Current function is not a closure"))
}

#[builtin(name = "Closure::__invoke", named_variadic, returns = "")]
fn invoke(
    this: &Object,
    #[prefer_reference]
    #[shown("")]
    args: &[Value],
) -> Throws<Value> {
    call_closure(this, with_named(args))
}
