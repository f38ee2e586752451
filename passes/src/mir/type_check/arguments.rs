//! Checks the arguments of a call whose callee is known.

use sengi_dialects::mir::Argument;

use super::coercion::Receiver;
use super::family::Routine;
use super::known::Known;
use super::{Checker, Fault, Problem, suggestion};

/// The arguments of a call, and what is certain of each.
#[derive(Clone, Copy)]
pub struct Given<'g, 'm> {
    pub arguments: &'g [Argument<'m>],
    pub values: &'g [Known],
}

impl Checker<'_> {
    /// As messages spell it.
    pub(super) fn title_of(&self, routine: &Routine<'_>) -> String {
        match routine.owner {
            Some(class) => format!("{}::{}", self.family.title(class), routine.name),
            None => routine.name.to_string(),
        }
    }

    pub(super) fn own_title(&self) -> String {
        self.title_of(&self.family.function(self.function, self.declaration().class))
    }

    pub(super) fn argument_problems(&self, routine: &Routine<'_>, given: Option<Given<'_, '_>>) -> Vec<Problem> {
        let Some(Given { arguments, values }) = given else { return Vec::new() };
        let (signature, title) = (routine.signature, self.title_of(routine));
        let receiver = if routine.is_builtin { Receiver::Builtin } else { Receiver::Program };
        let mut messages = Vec::new();
        for (position, (argument, known)) in arguments.iter().zip(values).enumerate() {
            if argument.spread {
                break;
            }
            let position = match &argument.name {
                None => position,
                Some(name) if let Some(position) = signature.parameters.iter().position(|it| it.name == *name) => {
                    position
                }
                Some(_) if signature.variadic().is_some() => continue,
                Some(name) => {
                    let hint = suggestion(name, "$", signature.parameters.iter().map(|parameter| &parameter.name));
                    messages.push(format!("{title}(): Unknown named parameter ${name}{hint}"));
                    continue;
                }
            };
            if let Some(parameter) = signature.parameter_at(position)
                && let Some(declared) = &parameter.declared
                && !self.may_fit(known, declared, receiver)
            {
                let (number, name, given) = (position + 1, &parameter.name, known.spelled(&self.family));
                messages
                    .push(format!("{title}(): Argument #{number} (${name}) must be of type {declared}, {given} given"));
            }
        }

        let (count, least, most) = (arguments.len(), signature.required(), signature.parameters.len());
        if !arguments.iter().any(|argument| argument.spread) {
            if count < least {
                messages.push(format!("Too few arguments to {title}(): {count} passed, {least} expected"));
            } else if routine.is_builtin && count > most && signature.variadic().is_none() {
                messages.push(format!("Too many arguments to {title}(): {count} passed, at most {most} expected"));
            }
        }
        messages.into_iter().map(|message| Problem::new(Fault::WrongArguments, routine.name, message)).collect()
    }
}
