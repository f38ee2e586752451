//! Makes a program note what it sees, for a [profile](sengi_abi::profile). Its probes cost more than optimising could gain,
//! so all of it gets the cold form.

use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Module, Tally};

use crate::analysis::probes::{for_probes, key_of_calls};
use crate::analysis::world::World;

pub fn place_probes(module: &mut Module<'_>, world: &World) {
    let declarations = &world.declarations;
    for body in module.bodies.iter_mut().filter(|body| !declarations.unit_of(body.function).is_prelude) {
        body.heat = Heat::Tepid;
        body.tally = Tally::Probe(key_of_calls(body, declarations));
        for_probes(body, declarations, |probe| *probe.tally = Tally::Probe(probe.key));
    }
}
