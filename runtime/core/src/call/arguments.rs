//! Binding positional, named and unpacked arguments to a function's parameters.

use std::cell::Cell;

use sengi_abi::declaration::Passing;

use super::{Code, Definition, Function, Receiver};
use crate::error::{E_NOTICE, check_pending, error, report, throw_new, warn};
use crate::iteration::Iteration;
use crate::{Array, Global, Key, Raw, Reference, Str, Tag, Thrown, Throws, Value, View, stack};

/// The named arguments that no parameter took, on their way to the function that is being entered.
static NAMED: Global<Cell<Option<(&'static Definition, Array)>>> = Global::new(Cell::new(None));

#[inline(always)]
pub(crate) fn are_any_named() -> bool {
    // SAFETY: nothing changes the cell during the look.
    unsafe { (*NAMED.as_ptr()).is_some() }
}

pub(crate) fn take_named_for(definition: &Definition) -> Array {
    let is_same = |other: &Definition| std::ptr::eq(other.signature, definition.signature);
    match NAMED.take() {
        Some((addressee, named)) if is_same(addressee) => named,
        other => {
            NAMED.set(other);
            Array::new()
        }
    }
}

/// For a built-in with `named_variadic`: the named arguments that none of its parameters took.
pub fn take_named_arguments() -> Array {
    are_any_named()
        .then(|| stack::frames().next())
        .flatten()
        .map(|frame| take_named_for(frame.definition()))
        .unwrap_or_default()
}

impl Function {
    fn position_named(&self, name: &[u8]) -> Option<usize> {
        self.signature()
            .parameters
            .iter()
            .position(|parameter| crate::bytes::same(&parameter.name, name) && !parameter.variadic)
    }

    /// Where an argument goes. An unknown name goes with the variadic ones.
    fn position_of(&self, key: &Key) -> usize {
        match key {
            Key::Int(position) => *position as usize,
            Key::String(name) => self.position_named(name).unwrap_or(self.signature().parameters.len()),
        }
    }

    pub(crate) fn takes_named_reference(&self, name: &Str) -> bool {
        self.takes_reference(self.position_of(&Key::String(name.clone())))
    }

    fn passing(&self, position: usize) -> Passing {
        self.signature().parameter_at(position).map_or(Passing::Value, |parameter| parameter.passing)
    }

    /// "f(): Argument #1 ($name)".
    fn label(&self, position: usize) -> String {
        let parameter = self.signature().parameters.get(position).filter(|parameter| !parameter.variadic);
        let name = parameter.map(|parameter| format!(" (${})", Raw(&parameter.name))).unwrap_or_default();
        format!("{}(): Argument #{}{name}", self.qualified_name(), position + 1)
    }

    /// Makes an argument a reference exactly if the parameter wants one.
    fn adapt(&self, position: usize, argument: Value) -> Throws<Value> {
        match self.passing(position) {
            Passing::Value if !matches!(self.definition.code, Code::Magic { .. }) => Ok(argument.into_dereferenced()),
            Passing::Reference if !matches!(argument.tag(), Tag::Ref | Tag::Undef) => {
                warn(format_args!("{} must be passed by reference, value given", self.label(position)))?;
                Ok(Reference::new(argument).into())
            }
            _ => Ok(argument),
        }
    }

    #[inline(never)]
    pub(super) fn adapt_all(&self, arguments: &mut [Value]) -> Throws<()> {
        for (position, argument) in arguments.iter_mut().enumerate() {
            if self.takes_reference(position) || argument.tag() == Tag::Ref {
                *argument = self.adapt(position, std::mem::take(argument))?;
            }
        }
        Ok(())
    }

    /// The result may be a reference.
    #[inline]
    pub(crate) fn call_list(&self, receiver: Receiver, mut arguments: Vec<Value>) -> Throws<Value> {
        if self.by_reference != 0 || arguments.iter().any(|argument| argument.tag() == Tag::Ref) {
            self.adapt_all(&mut arguments)?;
        }
        check_pending()?;
        let count = arguments.len();
        // SAFETY: the vector gives its values up, and they were adapted.
        unsafe {
            arguments.set_len(0);
            self.enter(receiver, arguments.as_mut_ptr(), count)
        }
    }

    /// String keys are named arguments. The result may be a reference.
    pub(crate) fn call_array(&self, receiver: Receiver, arguments: Array) -> Throws<Value> {
        if !arguments.is_packed() {
            let positions = Vec::from_iter(arguments.positions());
            return self.call_named(
                receiver,
                positions.into_iter().map(move |position| {
                    let name = if let Key::String(name) = arguments.key_at(position) { Some(name) } else { None };
                    (name, Value::clone(&arguments.lend(position)))
                }),
            );
        }
        let list = (0..arguments.len()).map(|position| Value::clone(&arguments.lend(position))).collect();
        drop(arguments);
        self.call_list(receiver, list)
    }

    /// Each argument comes with its name, if it has one.
    #[inline(never)]
    pub(crate) fn call_named(
        &self,
        receiver: Receiver,
        arguments: impl ExactSizeIterator<Item = (Option<Str>, Value)>,
    ) -> Throws<Value> {
        let room = arguments.len().max(self.signature().parameters.len());
        let (mut list, mut surplus, mut has_named) = (Vec::with_capacity(room), Array::new(), false);
        for (name, argument) in arguments {
            let Some(name) = name else {
                if has_named {
                    return Err(error("Cannot use positional argument after named argument"));
                }
                list.push(argument);
                continue;
            };
            has_named = true;
            match self.position_named(&name) {
                Some(position) if list.get(position).is_some_and(|given: &Value| !given.is_undef()) => {
                    return Err(overwrites(&name));
                }
                Some(position) if position < list.len() => list[position] = argument,
                Some(position) => {
                    while list.len() < position {
                        list.push(Value::UNDEF);
                    }
                    list.push(argument);
                }
                None if self.signature().variadic().is_none() => return Err(unknown(&name)),
                None => surplus.insert(&name, self.adapt(self.signature().parameters.len(), argument)?),
            }
        }
        if !has_named {
            return self.call_list(receiver, list);
        }
        self.check_named(receiver, &list, &surplus)?;
        let outer = NAMED.replace(Some((self.definition, surplus)));
        let result = self.call_list(receiver, list);
        NAMED.set(outer);
        result
    }

    fn check_named(&self, receiver: Receiver, list: &[Value], surplus: &Array) -> Throws<()> {
        let mut skipped =
            list.iter().zip(&self.signature().parameters).enumerate().filter(|(_, (given, _))| given.is_undef());
        let problem = skipped.find_map(|(position, (_, parameter))| match &parameter.default {
            _ if position < self.signature().required() => Some(format!("{} not passed", self.label(position))),
            Some(default) if default.value.is_none() && self.definition.is_internal() => Some(format!(
                "{} must be passed explicitly, because the default value is not known",
                self.label(position)
            )),
            _ => None,
        });
        let refuses_named =
            matches!(self.definition.code, Code::Builtin(builtin) if !builtin.takes_named) && !surplus.is_empty();
        let problem = problem.or_else(|| {
            refuses_named.then(|| format!("{}() does not accept unknown named parameters", self.qualified_name()))
        });
        let Some(problem) = problem else { return Ok(()) };
        let first_skipped = list.iter().position(Value::is_undef).unwrap_or_default();
        let line = self.definition.declaration().map_or(0, |declaration| declaration.line_of_parameter(first_skipped));
        Err(stack::as_if_inside(self, receiver, line, || throw_new("ArgumentCountError", problem)))
    }

    /// Deals with an argument that is no variable where a reference is wanted.
    pub(crate) fn pass_temporary(&self, value: Value, key: &Key, is_result: bool) -> Throws<Value> {
        let position = self.position_of(key);
        match self.passing(position) {
            Passing::Value => Ok(value.into_dereferenced()),
            Passing::Reference if value.tag() != Tag::Ref && is_result => {
                report(E_NOTICE, "Only variables should be passed by reference")?;
                Ok(Reference::new(value).into())
            }
            Passing::Reference if value.tag() != Tag::Ref => {
                Err(error(format_args!("{} could not be passed by reference", self.label(position))))
            }
            _ => Ok(value),
        }
    }

    /// Throws if no parameter takes the name, or if the one that does has been given its argument.
    pub(crate) fn check_name(&self, name: &Str, is_given: impl FnOnce(usize) -> bool) -> Throws<()> {
        match self.position_named(name) {
            None if self.signature().variadic().is_none() => Err(unknown(name)),
            Some(position) if is_given(position) => Err(overwrites(name)),
            _ => Ok(()),
        }
    }

    pub(crate) fn add_named(&self, arguments: &mut Array, name: &Str, value: Value) -> Throws<()> {
        self.check_name(name, |position| arguments.contains(position))?;
        if arguments.contains(name) {
            return Err(overwrites(name));
        }
        arguments.add(name, value);
        Ok(())
    }

    /// `...$source`, where the source may be a reference.
    #[inline]
    pub(crate) fn spread(&self, arguments: &mut Array, source: &Value) -> Throws<()> {
        let is_plain = |list: &&Array| {
            list.is_packed() && !list.as_stored_values().unwrap_or_default().iter().any(|it| it.tag() == Tag::Ref)
        };
        let takes_run = self.by_reference == 0 && arguments.is_packed();
        let run = if takes_run { source.as_array().filter(is_plain) } else { None };
        match run {
            Some(list) if arguments.is_empty() => *arguments = list.clone(),
            Some(list) => arguments.push_run(list, 0..list.len()),
            None if arguments.is_packed() => self.spread_each(arguments, source)?,
            None => self.spread_after_names(arguments, source)?,
        }
        Ok(())
    }

    /// Only within one source must the positional arguments come first. They go before the names of earlier ones.
    #[cold]
    fn spread_after_names(&self, arguments: &mut Array, source: &Value) -> Throws<()> {
        let (positional, mut named): (Vec<_>, Vec<_>) =
            arguments.stored_iter().partition(|(key, _)| matches!(key, Key::Int(_)));
        let mut own = Array::list(positional.into_iter().map(|(_, value)| value));
        // An argument that is named for the next position has filled it.
        while let Some(next) = named.iter().position(|(name, _)| self.position_named(&name.to_str()) == Some(own.len()))
        {
            own.try_push(named.remove(next).1)?;
        }
        self.spread_each(&mut own, source)?;
        let (positional, own): (Vec<_>, Vec<_>) = own.stored_iter().partition(|(key, _)| matches!(key, Key::Int(_)));
        *arguments = Array::list(positional.into_iter().map(|(_, value)| value));
        named.into_iter().chain(own).try_for_each(|(name, value)| self.add_named(arguments, &name.to_str(), value))
    }

    #[inline(never)]
    fn spread_each(&self, arguments: &mut Array, source: &Value) -> Throws<()> {
        let position =
            |arguments: &Array, key: &Key| if let Key::Int(_) = key { arguments.len() } else { self.position_of(key) };
        let add = |arguments: &mut Array, key: Key, value: Value| match key {
            Key::String(name) => self.add_named(arguments, &name, value),
            Key::Int(_) if arguments.is_packed() => arguments.try_push(value),
            Key::Int(_) => Err(error("Cannot use positional argument after named argument during unpacking")),
        };
        let plain = source.dereferenced();
        match plain.view() {
            View::Array(array) => array.iter().try_for_each(|(key, value)| {
                let value = match source.as_reference() {
                    _ if !self.takes_reference(position(arguments, &key)) => value,
                    Some(variable) => variable.slot().edit(|array| element_reference(array, &key)).into(),
                    None => Reference::new(array.get_stored(&key).unwrap_or_default()).into(),
                };
                add(arguments, key, value)
            }),
            View::Object(object) if object.class().is_traversable() => Iteration::of(object)?.for_each(|key, mut value| {
                let key: Key = key.plain_key().ok_or_else(|| error("Keys must be of type int|string during argument unpacking"))?.into();
                let position = position(arguments, &key);
                if self.passing(position) == Passing::Reference {
                    warn(format_args!(
                        "Cannot pass by-reference argument {} of {}() by unpacking a Traversable, passing by-value instead",
                        position + 1,
                        self.qualified_name()
                    ))?;
                    value = Reference::new(value).into();
                }
                add(arguments, key, value)
            }),
            _ => Err(throw_new("TypeError", unpacking_refusal(&plain))),
        }
    }
}

pub(crate) fn element_reference(array: &mut Value, key: &Key) -> Option<Reference> {
    let array = array.as_array_mut()?;
    Some(array.reference_at(array.position_of(key)?))
}

pub(crate) fn not_unpackable(value: &Value) -> Thrown {
    let class = if value.tag() == Tag::Object { "TypeError" } else { "Error" };
    throw_new(class, unpacking_refusal(value))
}

fn unpacking_refusal(value: &Value) -> String {
    format!("Only arrays and Traversables can be unpacked, {} given", value.value_name())
}

fn unknown(name: &Str) -> Thrown {
    error(format_args!("Unknown named parameter ${name}"))
}

fn overwrites(name: &Str) -> Thrown {
    error(format_args!("Named parameter ${name} overwrites previous argument"))
}
