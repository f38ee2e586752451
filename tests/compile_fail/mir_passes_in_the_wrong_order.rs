use sengi_dialects::mir::Module;
use sengi_passes::analysis::world::World;
use sengi_passes::mir::monomorphize::monomorphize;

fn copy_without_types(module: Module<'_>, world: &World) {
    monomorphize(module, world);
}

fn main() {}
