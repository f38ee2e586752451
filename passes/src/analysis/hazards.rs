//! Finds the uses that might keep a string or a flat array, which is where one that is not on the heap must be copied there.

use sengi_dialects::function::Heat;
use sengi_dialects::graph::Point;
use sengi_dialects::php::{EscapeRoute, Obstacle, Use};
use sengi_dialects::ssa::Jump;
use sengi_dialects::{Function, Inst, Operation, Php, Value};

use super::summaries::Summaries;
use super::whereabouts::{Role, Whereabouts, parameters};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// The instruction may keep this operand.
    Operand(Value),
    /// The instruction may give the value back, under a name that nothing follows.
    Result,
}

pub struct Hazards {
    pub all: Vec<(Point, Hazard)>,
    /// The first that is in hot code, where the copy would cost more than the heap.
    pub obstacle: Option<Obstacle>,
}

pub fn hazards<D: Php>(
    value: Value,
    func: &Function<D>,
    whereabouts: &Whereabouts<'_, D>,
    summaries: &Summaries,
) -> Hazards {
    let (mut found, mut names) = (Hazards { all: Vec::new(), obstacle: None }, vec![value]);
    while let Some(name) = names.pop() {
        for (at, inst) in whereabouts.uses(name) {
            match inst.op.form().treatment(name, &func.values) {
                Use::Inspects(_) => {}
                Use::Renames => names.push(inst.results[0]),
                Use::Echoes(_) => found.all.push((at, Hazard::Result)),
                Use::Calls if is_confined_by(inst, name, summaries) => {}
                other => {
                    found.all.push((at, Hazard::Operand(name)));
                    let leaves_hot_code = inst.get().is_some_and(|jump: &Jump| func[jump.target].heat != Heat::Hot);
                    if func[at.block].heat == Heat::Hot && !leaves_hot_code {
                        let route = if whereabouts.is_return(inst) { EscapeRoute::Returned } else { other.route() };
                        found.obstacle.get_or_insert(Obstacle::Escapes(route, inst.origin));
                    }
                }
            }
        }
    }
    found
}

fn is_confined_by<D: Php>(call: &Inst<D>, value: Value, summaries: &Summaries) -> bool {
    parameters(call, value, Role::Itself).is_some_and(|all| all.iter().all(|parameter| summaries.confines(parameter)))
}
