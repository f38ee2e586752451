//! Turns a panic, which is always the compiler's fault, into an error that says where it was.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use sengi_dialects::mir::Body;

/// A pass has panicked, or has given what a verifier refuses.
#[derive(Debug, derive_more::Display, derive_more::Error)]
#[display("internal compiler error in {pass}, compiling {function}: {problem}")]
pub struct Fault {
    /// The name of the pass.
    pub pass: &'static str,
    /// What it was working on.
    pub function: String,
    /// The message of the panic or of the verifier.
    pub problem: String,
}

/// A panic on its way out of a pass over the whole program, with the function that the pass had got to.
struct InFunction(String, Box<dyn Any + Send>);

/// Runs `work` as part of `pass`. `function` names what that is working on.
pub fn contained<T>(pass: &'static str, function: &str, work: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let InFunction(function, panic) = match panic.downcast() {
            Ok(located) => *located,
            Err(panic) => InFunction(function.into(), panic),
        };
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Fault { pass, function, problem: message.unwrap_or("it panicked").to_owned() }
    })
}

/// Tells the enclosing [`contained`] which body a panic is about.
pub(super) fn on_body<'m>(body: &mut Body<'m>, work: impl FnOnce(&mut Body<'m>)) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(body))) {
        resume_unwind(Box::new(InFunction(body.symbol.to_string(), panic)));
    }
}

#[cfg(test)]
mod tests {
    use sengi_abi::manifest::Manifest;
    use sengi_dialects::mir::{Declarations, Module, Nodes};

    use super::{contained, on_body};
    use crate::analysis::library::Library;
    use crate::mir::lower_from_ast::{SourceFile, lower_from_ast};

    #[test]
    fn a_panic_names_the_pass_and_the_function() {
        let error = contained::<()>("hoist", "f#1", || panic!("no block {}", 7)).unwrap_err();
        assert_eq!(error.to_string(), "internal compiler error in hoist, compiling f#1: no block 7");

        let (nodes, file) = (Nodes::new(), SourceFile::new("a.php".into(), "<?php function g() {}".into()));
        let mut module = Module::new(&nodes);
        lower_from_ast(&file, &Library::new(Manifest::default()), &mut Declarations::default(), &mut module);
        let error = contained("dead-store", "the program", || on_body(&mut module.bodies[0], |_| panic!("no node")));
        assert_eq!(error.unwrap_err().to_string(), "internal compiler error in dead-store, compiling g#0: no node");
    }
}
