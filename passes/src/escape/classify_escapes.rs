//! Finds out, for each allocation, whether anything outside its function can come to see it, and if so how.
//!
//! An allocation is local if its only uses look inside it at a known place. Any other use is a way out, and the first
//! names the class. Uses in blocks that are not hot do not count: `promote` builds the value on the way there.

use sengi_dialects::escape::{Allocate, Lower};
use sengi_dialects::facts::{Facts, SiteTable};
use sengi_dialects::function::{Heat, Table};
use sengi_dialects::graph::Graph;
use sengi_dialects::php::{EscapeClass, EscapeRoute, Provenance};
use sengi_dialects::site::SiteIndex;
use sengi_dialects::ssa::*;
use sengi_dialects::{Escape, Function, Operation, Ssa, Value, escape};

use crate::generic::editor::Boundary;

/// The escape namespace. Only this pass can make one.
#[derive(Debug)]
pub struct Escapes(SiteTable<EscapeClass>);

impl Escapes {
    pub fn class(&self, site: SiteIndex) -> EscapeClass {
        self.0[site]
    }
}

pub fn classify_escapes(mut func: Function<Ssa>) -> (Function<Escape>, Facts<Escapes>) {
    let escapes = classify(&func);
    let (blocks, values) = (func.block_ids(), std::mem::take(&mut func.values));
    let (func, mut bodies) = func.reopen(values);
    let mut annotator = Annotator { boundary: Boundary::new(func), escapes: &escapes };
    for block in blocks {
        annotator.boundary.cursor.block = block;
        for inst in std::mem::take(&mut bodies[block]) {
            let op = annotator.boundary.begin(inst);
            annotator.lower(op);
        }
    }
    (annotator.boundary.cursor.func, Facts { escape: escapes })
}

fn classify(func: &Function<Ssa>) -> Escapes {
    let mut classes = SiteTable::filled(EscapeClass::Local, &func.sites);
    let mut site_of: Table<Value, Option<(SiteIndex, Heat)>> = func.per_value(None);
    for block in Graph::of(func).order {
        let heat = func[block].heat;
        for inst in &func[block].insts {
            inst.for_operands(|value| {
                if let Some((site, home)) = site_of[value]
                    && (heat == Heat::Hot || home != Heat::Hot)
                    && classes[site] == EscapeClass::Local
                    && let Some(route) = route(&inst.op, value)
                {
                    classes[site] = EscapeClass::Escapes(route);
                }
            });
            match (&inst.op, inst.op.form().provenance()) {
                (Op::New(New { site, .. }), _) => site_of[inst.results[0]] = Some((site.index(), heat)),
                (_, Provenance::Same(original)) => site_of[inst.results[0]] = site_of[original],
                _ => {}
            }
        }
    }
    Escapes(classes)
}

/// How a use lets a value out, if it does.
fn route(op: &Op, value: Value) -> Option<EscapeRoute> {
    Some(match op {
        Op::Load(_) | Op::Narrow(_) | Op::Guard(_) | Op::Is(_) | Op::InstanceOf(_) | Op::EndLifetime(_) => return None,
        Op::Exchange(exchange) if exchange.value != value => return None,
        Op::Jump(_) => EscapeRoute::Merged,
        Op::Return(_) | Op::Yield(_) => EscapeRoute::Returned,
        Op::Compare(_) => EscapeRoute::Compared,
        Op::Cast(_) | Op::Binary(_) => EscapeRoute::Converted,
        Op::Probe(_) | Op::Apply(_) => EscapeRoute::Offset,
        Op::Exchange(_) | Op::New(_) | Op::Modify(_) | Op::ModifyAt(_) | Op::ModifyProperty(_) => EscapeRoute::Stored,
        _ => EscapeRoute::Passed,
    })
}

struct Annotator<'a> {
    boundary: Boundary<Escape>,
    escapes: &'a Escapes,
}

impl Lower for Annotator<'_> {
    fn carry(&mut self, op: escape::Op) {
        self.boundary.finish(op);
    }

    fn lower_new(&mut self, New { site, what, operands }: New) {
        self.boundary.finish(Allocate { class: self.escapes.class(site.index()), site, what, operands });
    }
}
