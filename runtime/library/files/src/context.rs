//! Stream contexts: options, by wrapper, that travel with a stream.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use sengi_core::error::{E_DEPRECATED, argument_error, argument_type_error, report, type_error, value_error};
use sengi_core::{
    Array, ArrayOrString, Callable, Global, Key, Resource, ResourceState, Str, Throws, True, Value, builtin, stack,
};

use crate::Stream;

#[derive(Default)]
struct Context {
    options: RefCell<Array>,
    notification: RefCell<Option<Value>>,
}

impl ResourceState for Context {
    fn type_name(&self) -> &'static str {
        "stream-context"
    }
}

static DEFAULT: Global<OnceCell<Resource>> = Global::new(OnceCell::new());

fn default_context() -> &'static Resource {
    DEFAULT.get_or_init(|| Resource::new(Context::default()))
}

pub fn or_default(context: Option<&Resource>) -> Throws<Resource> {
    match context {
        Some(context) if context.state::<Context>().is_none() => {
            let function = stack::running_name();
            Err(type_error(format_args!("{function}(): supplied resource is not a valid Stream-Context resource")))
        }
        _ => Ok(context.unwrap_or_else(|| default_context()).clone()),
    }
}

/// What a context says for one wrapper.
pub fn options(context: Option<&Resource>, wrapper: &str) -> Array {
    let context = context.and_then(Resource::state::<Context>);
    context.and_then(|context| context.options.borrow().get(wrapper)?.into_array()).unwrap_or_default()
}

/// Changes one option, as a wrapper does to tell what it has learnt.
pub fn set_option(context: &Resource, wrapper: &str, name: &str, value: Value) {
    if let Some(context) = context.state::<Context>() {
        context.set(&wrapper.into(), &name.into(), value);
    }
}

/// What the program wants to be called as a transfer goes on.
pub fn notification(context: Option<&Resource>) -> Option<Value> {
    context?.state::<Context>()?.notification.borrow().clone()
}

impl Context {
    /// A context, or that of a stream, which gets one of its own now.
    fn of(resource: &Resource) -> Throws<Rc<Context>> {
        let own_context = |stream: Rc<Stream>| stream.context.get_or_init(|| Resource::new(Context::default())).state();
        let context = resource.state().or_else(|| resource.state().and_then(own_context));
        context.ok_or_else(|| argument_type_error(1, "must be a valid stream/context"))
    }

    fn set(&self, wrapper: &Str, name: &Str, value: Value) {
        let mut all = self.options.take();
        let mut options = all.get(wrapper).and_then(Value::into_array).unwrap_or_default();
        options.insert(name, value);
        all.insert(wrapper, options);
        self.options.replace(all);
    }

    fn set_all(&self, options: &Array) -> Throws<True> {
        for (wrapper, options) in options.iter() {
            let (Key::String(wrapper), Some(options)) = (wrapper, options.into_array()) else {
                return Err(value_error("Options should have the form [\"wrappername\"][\"optionname\"] = $value"));
            };
            for (name, value) in options.iter() {
                if let Key::String(name) = name {
                    self.set(&wrapper, &name, value);
                }
            }
        }
        Ok(True)
    }
}

#[builtin(reads_caller)]
fn stream_context_create(
    #[default(null)] options: Option<&Array>,
    #[default(null)] params: Option<&Array>,
) -> Throws<Resource> {
    let context = Resource::new(Context::default());
    options.map(|options| stream_context_set_options(&context, options)).transpose()?;
    params.map(|params| stream_context_set_params(&context, params)).transpose()?;
    Ok(context)
}

#[builtin]
fn stream_context_get_default(#[default(null)] options: Option<&Array>) -> Throws<Resource> {
    stream_context_set_default(options.unwrap_or(&Array::new()))
}

#[builtin]
fn stream_context_set_default(options: &Array) -> Throws<Resource> {
    stream_context_set_options(default_context(), options).map(|_| default_context().clone())
}

#[builtin]
fn stream_context_get_options(stream_or_context: &Resource) -> Throws<Array> {
    Ok(Context::of(stream_or_context)?.options.borrow().clone())
}

#[builtin]
fn stream_context_set_options(context: &Resource, options: &Array) -> Throws<True> {
    Context::of(context)?.set_all(options)
}

#[builtin]
fn stream_context_set_option(
    context: &Resource,
    wrapper_or_options: ArrayOrString,
    #[default(null)] option_name: Option<&Str>,
    #[optional] value: Option<&Value>,
) -> Throws<True> {
    if option_name.is_none() && value.is_none() {
        let advice = "is deprecated, use stream_context_set_options() instead";
        report(E_DEPRECATED, format_args!("Calling stream_context_set_option() with 2 arguments {advice}"))?;
    }
    let context = Context::of(context)?;
    let (argument, demand, given) = match (wrapper_or_options, option_name, value) {
        (ArrayOrString::Array(options), None, None) => {
            return context.set_all(options);
        }
        (ArrayOrString::String(wrapper), Some(name), Some(value)) => {
            context.set(wrapper, name, value.clone());
            return Ok(True);
        }
        (ArrayOrString::Array(_), Some(_), _) => (3, "must be null", "an array"),
        (ArrayOrString::Array(_), None, _) => (4, "cannot be provided", "an array"),
        (ArrayOrString::String(_), None, _) => (3, "cannot be null", "a string"),
        (ArrayOrString::String(_), Some(_), _) => (4, "must be provided", "a string"),
    };
    Err(argument_error(argument, format_args!("{demand} when argument #2 ($wrapper_or_options) is {given}")))
}

#[builtin]
fn stream_context_get_params(context: &Resource) -> Throws<Array> {
    let context = Context::of(context)?;
    let notification = context.notification.borrow().clone().map(|callback| ("notification", callback));
    let options = ("options", context.options.borrow().clone().into());
    Ok(notification.into_iter().chain([options]).collect())
}

#[builtin(reads_caller)]
fn stream_context_set_params(context: &Resource, params: &Array) -> Throws<True> {
    let context = Context::of(context)?;
    if let Some(callback) = params.get("notification") {
        if let Err(why) = Callable::resolve(&callback)? {
            return Err(argument_type_error(1, format_args!("must be an array with valid callbacks as values, {why}")));
        }
        context.notification.replace(Some(callback));
    }
    let Some(options) = params.get("options") else { return Ok(True) };
    context.set_all(options.as_array().ok_or_else(|| type_error("Invalid stream/context parameter"))?)
}
