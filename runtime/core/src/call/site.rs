//! Calls that the runtime makes on behalf of a line without code, as for an attribute's constructor.

use std::cell::RefCell;
use std::collections::BTreeMap;

use sengi_abi::declaration::{FunctionDeclaration, FunctionId, Role, UnitId};

use super::{Definition, Function, Receiver};
use crate::global::leak;
use crate::{Global, program, stack};

/// An initializer without a body for each file. Traces have no entry for one that a built-in has called.
static STAND_INS: Global<RefCell<BTreeMap<UnitId, &'static Function>>> = Global::new(RefCell::new(BTreeMap::new()));

/// Runs `work` so that what it calls finds this place as its caller, in traces, messages and for `strict_types`.
pub fn as_if_written_at<R>(unit: UnitId, line: u32, work: impl FnOnce() -> R) -> R {
    stack::as_if_inside(stand_in(unit), Receiver::NONE, line, work)
}

fn stand_in(unit: UnitId) -> &'static Function {
    STAND_INS.borrow_mut().entry(unit).or_insert_with(|| {
        let declaration = leak(FunctionDeclaration {
            name: "{attribute}".into(),
            role: Role::Initializer,
            unit,
            class: None,
            signature: Default::default(),
            visibility: Default::default(),
            modifiers: Default::default(),
            flags: Default::default(),
            captures: Vec::new(),
            statics: Vec::new(),
            lines: (0, 0),
            annotations: Default::default(),
        });
        let id = program::unit(unit).script.unwrap_or(FunctionId(0));
        leak(Function::new(leak(Definition::compiled(id, declaration, 0)), None))
    })
}
