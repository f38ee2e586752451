//! Runs passes on functions that no PHP program is behind.

use sengi_dialects::mir::{Declarations, Module, Nodes};
use sengi_dialects::{Function, Low};
use sengi_passes::analysis::world::{Reach, World};
use sengi_passes::chain::{Flow, Inspect, Run};
use sengi_passes::generic::simplify_cfg::remove_unreachable;

use crate::deep_stack::on_deep_stack;
use crate::runtime::DESCRIPTION;
use crate::{Error, Options};

pub fn run<T: Inspect + Send>(
    mut functions: Vec<Function<Low>>,
    options: &Options,
    passes: impl for<'r> Fn(Flow<'r, Function<Low>>) -> Flow<'r, T> + Send + Sync,
) -> Result<Vec<T>, Error> {
    // Passes keep only what can be reached consistent.
    for func in &mut functions {
        remove_unreachable(func);
    }
    on_deep_stack(|| {
        let world = World::new(
            &Module::new(&Nodes::new()),
            Declarations::default(),
            DESCRIPTION.library.clone(),
            Reach::Closed,
        );
        Ok(Run::new(&options.plan(), &world).each(functions, passes)?)
    })
}
