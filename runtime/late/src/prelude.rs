//! Compiles the built-in classes that are written in PHP, once for all programs.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use sengi_abi::declaration::{Declarations, Role};
use sengi_abi::literal::Bytes;
use sengi_abi::manifest::Manifest;
use sengi_abi::module::Prelude;
use sengi_dialects::mir::{Module, Nodes};
use sengi_passes::analysis::library::Library;
use sengi_passes::analysis::world::{Reach, World};
use sengi_passes::chain::{self, Plan, Run};
use sengi_passes::machine::assemble::assemble;
use sengi_passes::mir::lower_from_ast::{SourceFile, lower_from_ast};
use sengi_passes::threads::Threads;

/// Also completes the manifest with what only the prelude's text says.
pub fn compile(mut manifest: Manifest) -> Result<(Manifest, Prelude), Box<dyn Error>> {
    let (nodes, mut declarations) = (Nodes::new(), Declarations::default());
    let (mut module, library) = (Module::new(&nodes), Library::new(manifest.clone()));
    for file in &manifest.prelude {
        let diagnostics = lower_from_ast(&SourceFile::of_prelude(file), &library, &mut declarations, &mut module);
        if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            return Err(format!("{}:{}: {}", file.name, error.line, error.message).into());
        }
    }
    manifest.prelude_methods = methods(&declarations);

    let world = World::new(&module, declarations.clone(), Arc::new(Library::new(manifest.clone())), Reach::Open);
    let plan = Plan { threads: Threads::One, emits_prelude: true, ..Plan::default() };
    let run = Run::new(&plan, &world);
    let code = chain::compile(&run, chain::finish_mir(run.start(module, Duration::ZERO))?)?;
    Ok((manifest, Prelude { declarations, module: assemble(&code) }))
}

fn methods(declarations: &Declarations) -> Vec<(Bytes, u64)> {
    let mut masks = BTreeMap::new();
    for method in declarations.functions.iter().filter(|function| function.role == Role::Method) {
        *masks.entry(method.name.lowercase()).or_default() |= method.signature.reference_mask();
    }
    masks.into_iter().collect()
}
