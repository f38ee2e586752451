//! Turns a panic, which is always the compiler's fault, into an error that says where it was.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use sengi_dialects::mir::Body;

use crate::Error;

/// A panic on its way out of a pass over the whole program, with the function that the pass had got to.
struct InFunction(String, Box<dyn Any + Send>);

/// `function` names what `pass` is working on, unless [`on_body`] knows better.
pub fn contained<T>(pass: &'static str, function: &str, work: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let InFunction(function, panic) = panic.downcast().map_or_else(|it| InFunction(function.into(), it), |it| *it);
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::Internal { pass, function, problem: message.unwrap_or("it panicked").to_owned() }
    })
}

pub fn on_body<'m>(body: &mut Body<'m>, work: impl FnOnce(&mut Body<'m>)) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(body))) {
        resume_unwind(Box::new(InFunction(body.symbol.to_string(), panic)));
    }
}

#[cfg(test)]
mod tests {
    use sengi_dialects::mir::{Declarations, Module, Nodes};

    use super::{contained, on_body};
    use crate::{Options, Script, sources};

    #[test]
    fn a_panic_names_the_pass_and_the_function() {
        let error = contained::<()>("hoist", "f#1", || panic!("no block {}", 7)).unwrap_err();
        assert_eq!(error.to_string(), "internal compiler error in hoist, compiling f#1: no block 7");

        let (nodes, script) = (Nodes::new(), Script::new("a.php".as_ref(), "<?php function g() {}"));
        let mut module = Module::new(&nodes);
        sources::load(&script, &Options::default(), &mut Declarations::default(), &mut module).unwrap();
        let error = contained("dead-store", "the program", || on_body(&mut module.bodies[0], |_| panic!("no node")));
        assert_eq!(error.unwrap_err().to_string(), "internal compiler error in dead-store, compiling g#0: no node");
    }
}
