//! What the frames of functions that [keep their arguments](FunctionFlags::KEEPS_ARGUMENTS) show of their variables.

use sengi_abi::declaration::{FunctionFlags, Parameter, Role};
use sengi_abi::layout::{KeptArguments, SAVED_ARGUMENTS_OFFSET};
use sengi_abi::program::Position;

use super::{BASE, Frame, Frames, frames};
use crate::scope::Scope;
use crate::value::opaque::{Opaque, OpaqueState};
use crate::value::slot::Slot;
use crate::{Array, Class, Key, Throws, Tracer, Value, class};

/// A [`KeptArguments`].
#[repr(C)]
struct Kept {
    scope: Value,
    count: Value,
    surplus: Value,
}

const _: () = assert!(size_of::<Kept>() == size_of::<KeptArguments>());

impl Frame {
    fn keeps_arguments(&self) -> bool {
        self.definition.flags.contains(FunctionFlags::KEEPS_ARGUMENTS)
    }

    fn kept(&self) -> Option<*const Kept> {
        if !self.keeps_arguments() {
            return None;
        }
        self.saved::<*const Kept>(SAVED_ARGUMENTS_OFFSET).filter(|kept| !kept.is_null())
    }

    /// The scope that holds its variables, if they are in one and a walk can find that.
    fn variables(&self) -> Option<&Scope> {
        // SAFETY: the frame is running, and holds a scope there or `Undef`.
        unsafe {
            let scope = &(*self.kept()?).scope;
            (!scope.is_undef()).then(|| Opaque::state_of(scope))
        }
    }

    /// The arguments as they now are, if the function keeps them or has no parameters.
    pub fn arguments(&self) -> Option<Array> {
        let parameters = &self.definition.declaration()?.signature.parameters;
        if !self.keeps_arguments() {
            return parameters.is_empty().then(Array::new);
        }
        let kept = self.kept()?;
        let current = |position: usize| match self.variables() {
            Some(scope) => scope.get(&(&parameters[position].name).into()),
            // SAFETY: without a scope, the parameters follow.
            None => unsafe { &*kept.add(1).cast::<Slot>().add(position) }.get().defined(),
        };
        // SAFETY: the frame is running.
        let Kept { count, surplus, .. } = unsafe { &*kept };
        let fixed =
            parameters.iter().enumerate().filter(|(_, parameter)| !parameter.variadic).take(count.as_int()? as usize);
        let mut arguments = Array::list(
            fixed.map(|(position, parameter)| shown(current(position).unwrap_or_default(), Some(parameter))),
        );
        let variadic = self.definition.signature.variadic();
        for argument in surplus.as_array().into_iter().flat_map(Array::values) {
            arguments.push(shown(argument, variadic));
        }
        let collected = variadic.and_then(|_| current(parameters.len() - 1)?.into_array());
        for (key, argument) in collected.unwrap_or_default().iter() {
            if let Key::String(name) = key {
                arguments.insert(name, shown(argument, variadic));
            }
        }
        Some(arguments)
    }
}

/// An argument as a trace has it, which keeps a secret to itself.
fn shown(argument: Value, parameter: Option<&Parameter>) -> Value {
    if parameter.is_none_or(|parameter| class::attribute(&parameter.annotations, "SensitiveParameter").is_none()) {
        return argument;
    }
    let wrapper = Class::builtin("SensitiveParameterValue").instantiate_builtin();
    wrapper.set_field("value", argument);
    wrapper.into()
}

/// Shows the collector the variables of the frames on a suspended stack, as far as their functions keep them in a scope.
///
/// # Safety
/// `innermost` is the pointer of a frame on that stack, and `outermost` that of one of its callers.
pub(crate) unsafe fn trace_suspended(innermost: usize, outermost: usize, tracer: &mut Tracer) {
    let base = BASE.replace(outermost);
    for frame in (Frames { pointer: innermost, position: Position::OUTERMOST, waiting: None }) {
        if let Some(scope) = frame.variables() {
            scope.trace(tracer);
        }
    }
    BASE.set(base);
}

/// Sets a variable of the code that has called a built-in, if that has kept its variables where they can be found.
pub fn set_in_caller(name: &str, value: Value) -> Throws<()> {
    let Some(frame) = frames().find(|frame| !frame.definition.is_internal()) else { return Ok(()) };
    let scope = if frame.role() == Role::Script { Some(Scope::global()) } else { frame.variables() };
    scope.map_or(Ok(()), |scope| scope.set(&name.into(), value))
}
