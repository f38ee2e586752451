//! Compiles the built-in classes that are written in PHP, once for all programs.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use sengi_abi::architecture::Architecture;
use sengi_abi::declaration::{Declarations, Role, UnitId};
use sengi_abi::import::{Cell, Import, NameKind};
use sengi_abi::literal::Bytes;
use sengi_abi::manifest::Manifest;
use sengi_abi::module::{self, Prelude, PreludePart};
use sengi_abi::package::Package;
use sengi_abi::program::encode;
use sengi_dialects::mir::{Module, Nodes};
use sengi_dialects::word::Definition;
use sengi_passes::analysis::library::Library;
use sengi_passes::analysis::world::{Reach, World};
use sengi_passes::chain::{self, Plan, Run};
use sengi_passes::machine::assemble::assemble;
use sengi_passes::machine::encode::Code;
use sengi_passes::mir::lower_from_ast::{SourceFile, lower_from_ast};
use sengi_passes::threads::Threads;

/// Also completes the manifest with what only the prelude's text says.
pub fn compile(mut manifest: Manifest, architecture: Architecture) -> Result<(Manifest, Prelude), Box<dyn Error>> {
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
    let plan = Plan { architecture, threads: Threads::One, emits_prelude: true, ..Plan::default() };
    let run = Run::new(&plan, &world);
    let code = chain::compile(&run, chain::finish_mir(run.start(module, Duration::ZERO))?)?;

    let owners = Owners { library: &library, declarations: &declarations };
    let packages: Vec<_> = manifest.prelude.iter().map(|file| file.package).collect();
    let parts = BTreeSet::from_iter(&packages).into_iter().map(|&package| owners.part(package, &code)).collect();
    Ok((manifest, Prelude { declarations, packages, parts }))
}

fn methods(declarations: &Declarations) -> Vec<(Bytes, u64)> {
    let mut masks = BTreeMap::new();
    for method in declarations.functions.iter().filter(|function| function.role == Role::Method) {
        *masks.entry(method.name.lowercase()).or_default() |= method.signature.reference_mask();
    }
    masks.into_iter().collect()
}

/// Says which package each thing belongs to.
struct Owners<'a> {
    library: &'a Library,
    declarations: &'a Declarations,
}

impl Owners<'_> {
    fn part(&self, package: Package, code: &[Code]) -> PreludePart {
        let module = assemble(self.code_of(package, code));
        PreludePart { package, needs: self.needs(package, &module), module: encode(&module) }
    }

    /// The package's functions, and the specialised copies that they call.
    fn code_of<'c>(&self, package: Package, code: &'c [Code]) -> Vec<&'c Code> {
        let is_own =
            |code: &&Code| code.entry_of.is_some_and(|id| self.of_unit(self.declarations.function(id).unit) == package);
        let by_name: FxHashMap<&str, &Code> = code.iter().map(|code| (&*code.name, code)).collect();
        let mut taken: Vec<&Code> = code.iter().filter(is_own).collect();
        let mut names: FxHashSet<&str> = taken.iter().map(|code| &*code.name).collect();
        let mut next = 0;
        while let Some(&caller) = taken.get(next) {
            for symbol in caller.relocations.iter().map(|relocation| &relocation.symbol) {
                if matches!(symbol.definition(), Definition::External) && names.insert(symbol.name()) {
                    taken.push(by_name[symbol.name()]);
                }
            }
            next += 1;
        }
        taken
    }

    fn needs(&self, package: Package, module: &module::Module) -> BTreeSet<Package> {
        let classes = self.declarations.classes.iter().filter(|class| self.of_unit(class.unit) == package);
        let ancestors = classes.flat_map(|class| class.parent.iter().chain(&class.interfaces).chain(&class.traits));
        let imported = module.imports.iter().filter_map(|import| self.of_import(import));
        ancestors.filter_map(|name| self.of_class(name)).chain(imported).collect()
    }

    fn of_import(&self, import: &Import) -> Option<Package> {
        Some(match import {
            Import::Entry(_) | Import::Detour(_) | Import::Variable(_) => Package::CORE,
            Import::Builtin(id) => self.library[*id].package,
            Import::Code(id) | Import::Function(id) => self.of_unit(self.declarations.function(*id).unit),
            Import::Class(id) => self.of_unit(self.declarations.class(*id).unit),
            Import::Cell(Cell::Class { lineage, .. }) => self.of_unit(self.declarations.class(lineage[0]).unit),
            Import::Cell(Cell::Named(name)) => self.of_class(name)?,
            Import::Cell(Cell::Binding(mention)) => {
                let name = mention.name.rsplit(|&byte| byte == b'\\').next()?;
                match mention.kind {
                    NameKind::Function => {
                        self.library[self.library.function(&name.to_ascii_lowercase(), true)?].package
                    }
                    NameKind::Constant => self.library.package_of_constant(name)?,
                }
            }
        })
    }

    /// The units are the manifest's files, in order.
    fn of_unit(&self, unit: UnitId) -> Package {
        self.library.manifest.prelude[unit.index()].package
    }

    fn of_class(&self, name: &Bytes) -> Option<Package> {
        Some(self.library.manifest.prelude[self.library.prelude_file(&name.lowercase())?].package)
    }
}
