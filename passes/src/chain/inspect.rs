//! What the chain needs of whatever flows between two passes: its name, its verifier and its text.

use sengi_abi::declaration::FunctionId;
use sengi_abi::program::Callee;
use sengi_dialects::facts::{Analyzed, Namespace};
use sengi_dialects::mir::{self, Detail, Module};
use sengi_dialects::print::Names;
use sengi_dialects::verify::{Verdict, Verify, Violation, verify};
use sengi_dialects::word::Symbol;
use sengi_dialects::{Function, Operation, print};

use crate::analysis::world::World;
use crate::low::classify_allocs::Classified;
use crate::machine::encode::Code;
use crate::mir::infer_effects::Final;
use crate::mir::infer_types::Typed;
use crate::mir::monomorphize::Copied;
use crate::mir::reflect_analysis::Reflected;
use crate::physical::allocation::Allocation;
use crate::physical::verify_allocation::Verified;
use crate::selected::order_blocks::Ordered;
use crate::ssa::build_ssa::FinalBody;
use crate::ssa::stage::Staged;
use crate::target::Backend;

/// What flows between passes.
pub trait Inspect {
    const DIALECT: &'static str;

    fn name(&self) -> String;
    fn verify(&self) -> Verdict;
    /// The text of each function in it that `wanted` accepts.
    fn print(&self, world: &World, wanted: &dyn Fn(FunctionId) -> bool) -> String;

    /// Whether it is a function in the cold form.
    fn is_cold(&self) -> bool {
        false
    }

    fn signatures(&self, _: &World) -> Option<String> {
        None
    }

    /// The symbols that its text names.
    fn symbols(&self) -> Vec<Symbol> {
        Vec::new()
    }

    fn effects(&self, _: &World, _: &dyn Fn(FunctionId) -> bool) -> Option<String> {
        None
    }
}

/// A state of a module in `mir`.
pub trait ModuleState {
    /// The classes that Reflection may look at, if that has been worked out.
    fn reflected(&self) -> Option<&Reflected> {
        None
    }
}

impl ModuleState for mir::Lowered {}
impl ModuleState for Typed {}
impl ModuleState for Copied {}

impl ModuleState for Reflected {
    fn reflected(&self) -> Option<&Reflected> {
        Some(self)
    }
}

impl ModuleState for Final {
    fn reflected(&self) -> Option<&Reflected> {
        Some(Final::reflected(self))
    }
}

fn print_module<State: ModuleState>(
    module: &Module<'_, State>,
    world: &World,
    wanted: &dyn Fn(FunctionId) -> bool,
    detail: Detail,
) -> String {
    let declarations = &*world.declarations;
    let classes = module.state().reflected().and_then(Reflected::classes).into_iter().flatten();
    let reflected = classes.map(|&class| format!("reflected {}\n", Names::class(declarations, class)));
    let bodies = module.bodies.iter().filter(|body| wanted(body.function));
    let bodies = bodies.map(|body| mir::print(body, &module.bodies, declarations, detail));
    reflected.chain(bodies).collect::<Vec<_>>().join("\n")
}

impl<State: ModuleState> Inspect for Module<'_, State> {
    const DIALECT: &'static str = "mir";

    fn name(&self) -> String {
        "the program".to_owned()
    }

    fn verify(&self) -> Verdict {
        self.bodies
            .iter()
            .try_for_each(|body| mir::verify(body).map_err(|it| Violation(format!("{it} of {}", body.symbol))))
    }

    fn print(&self, world: &World, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        print_module(self, world, wanted, Detail::Plain)
    }

    fn effects(&self, world: &World, wanted: &dyn Fn(FunctionId) -> bool) -> Option<String> {
        Some(print_module(self, world, wanted, Detail::Effects))
    }

    fn signatures(&self, world: &World) -> Option<String> {
        Some(mir::print_signatures(&self.bodies, &world.declarations))
    }
}

/// A body on its way into `build-ssa`. It has been seen as part of its module.
impl Inspect for FinalBody<'_> {
    const DIALECT: &'static str = "mir";

    fn name(&self) -> String {
        self.body().symbol.to_string()
    }

    fn verify(&self) -> Verdict {
        mir::verify(self.body())
    }

    fn print(&self, _: &World, _: &dyn Fn(FunctionId) -> bool) -> String {
        self.name()
    }
}

impl<D: Verify> Inspect for Function<D> {
    const DIALECT: &'static str = D::NAME;

    fn name(&self) -> String {
        self.name.to_string()
    }

    fn verify(&self) -> Verdict {
        verify(self)
    }

    fn is_cold(&self) -> bool {
        self.is_cold
    }

    fn print(&self, world: &World, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let is_wanted = self.declaration().is_none_or(wanted);
        if is_wanted { print::function(self, &*world.declarations) } else { String::new() }
    }

    fn symbols(&self) -> Vec<Symbol> {
        self.insts().filter_map(|inst| inst.op.form().symbol().cloned()).collect()
    }
}

/// Implements [`Inspect`] for what wraps a function, and may have notes to print below it.
macro_rules! wrappers {
    ($(
        impl<$($parameter:ident $(: $bound:path)?),*> $wrapper:ty => $dialect:expr,
        |$this:ident| $func:expr $(, $notes:expr)?;
    )*) => {$(
        impl<$($parameter $(: $bound)?),*> Inspect for $wrapper {
            const DIALECT: &'static str = $dialect;

            fn name(&self) -> String {
                let $this = self;
                $func.name()
            }

            fn verify(&self) -> Verdict {
                let $this = self;
                $func.verify()
            }

            fn print(&self, world: &World, wanted: &dyn Fn(FunctionId) -> bool) -> String {
                let $this = self;
                let text = $func.print(world, wanted);
                if text.is_empty() { text } else { text $(+ &$notes.to_string())? }
            }

            fn is_cold(&self) -> bool {
                let $this = self;
                $func.is_cold
            }

            fn symbols(&self) -> Vec<Symbol> {
                let $this = self;
                $func.symbols()
            }
        }
    )*};
}

wrappers! {
    impl<State> Staged<State> => "ssa", |this| this.func();
    impl<> Classified => "low", |this| this.func(), this;
    impl<T: Backend> Ordered<T> => "selected", |this| this.func();
    impl<T: Backend> Allocation<T> => "physical", |this| this.func, this;
    impl<T: Backend> Verified<T> => "physical", |this| this.allocation().func, this.allocation();
}

impl<D: Verify, E: Namespace, O: Namespace, C: Namespace, L: Namespace> Inspect for Analyzed<D, E, O, C, L> {
    const DIALECT: &'static str = D::NAME;

    fn name(&self) -> String {
        self.func().name()
    }

    fn verify(&self) -> Verdict {
        self.func().verify()
    }

    fn print(&self, world: &World, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let text = self.func().print(world, wanted);
        if text.is_empty() {
            return text;
        }
        self.facts().lines().iter().fold(text, |text, line| format!("{text}  ; {line}\n"))
    }
}

impl Inspect for Code {
    const DIALECT: &'static str = "bytes";

    fn name(&self) -> String {
        self.name.to_string()
    }

    fn verify(&self) -> Verdict {
        let fits = self.relocations.iter().all(|relocation| relocation.offset + 4 <= self.bytes.len());
        sengi_dialects::verify::require(fits, || "a relocation lies outside the code".to_owned())
    }

    fn print(&self, _: &World, wanted: &dyn Fn(FunctionId) -> bool) -> String {
        let row = |row: &[u8]| row.iter().fold(" ".to_owned(), |text, byte| format!("{text} {byte:02x}")) + "\n";
        let owner = self.positions.first().and_then(|first| Callee::from_code(first.callee).function());
        let is_wanted = owner.is_none_or(wanted);
        if is_wanted {
            format!("bytes {}\n{}", self.name, self.bytes.chunks(32).map(row).collect::<String>())
        } else {
            String::new()
        }
    }
}
