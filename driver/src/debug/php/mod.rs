//! Describes a PHP program: its functions, and the variables that are mirrored in their frames.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use sengi_abi::declaration::FunctionId;
use sengi_abi::layout::Address;
use sengi_abi::program::Callee;
use sengi_abi::tag::Kinds;
use sengi_dialects::function::Origin;
use sengi_dialects::ssa::Mirror;
use sengi_dialects::types::Shape;
use sengi_dialects::{Function, Ssa};
use sengi_passes::analysis::world::World;
use sengi_passes::low::expand_values::mirror_offset;
use sengi_passes::machine::encode::Code;

use self::values::Speller;
use super::spelling::DebugType;
use super::{Description, Routine, Scope, Variable};

mod classes;
mod counters;
mod expressions;
mod values;

/// What one function mirrors.
pub struct Mirrors {
    pub symbol: Arc<str>,
    function: FunctionId,
    /// The origin of the first of them, which ends the prologue.
    start: Origin,
    by_slot: BTreeMap<u32, Mirrored>,
}

struct Mirrored {
    name: String,
    indirect: bool,
    /// All that is ever put there.
    shape: Shape,
}

impl Mirrors {
    pub fn of(func: &Function<Ssa>) -> Option<Mirrors> {
        let all = || func.insts().filter_map(|inst| Some((inst.origin, inst.get::<Mirror>()?)));
        let start = all().map(|(origin, _)| origin).min()?;
        let Callee::Function(function) = Callee::from_code(func.origins[start].callee) else { return None };
        let (mut by_slot, is_counter) = (BTreeMap::new(), counters::counters(func));
        for (_, &Mirror { value, slot, ref name, indirect }) in all() {
            let new = || Mirrored { name: name.to_string(), indirect, shape: Shape::NEVER };
            let (mirrored, proven) = (by_slot.entry(slot).or_insert_with(new), func.values[value].proven);
            let shape = if is_counter[value] { proven.only(!Kinds::FLOAT) } else { proven };
            mirrored.shape = if indirect { Shape::of(Kinds::VARIABLE) } else { mirrored.shape.join(shape) };
        }
        Some(Mirrors { symbol: func.name.clone(), function, start, by_slot })
    }
}

/// `class_names` is the address of a table that [`expressions::name_of_object`] can search.
pub fn describe(world: &World, code: &[Code], mirrors: &[Mirrors], class_names: Address) -> Description {
    let declarations = &world.declarations;
    let own_units = declarations.units.iter().take_while(|unit| !unit.is_prelude);
    let mut description = Description::of(own_units.map(|unit| OsStr::from_bytes(&unit.path).into()));
    for (id, symbol) in code.iter().filter_map(|code| Some((code.entry_of?, &*code.name))) {
        let function = declarations.function(id);
        let name = symbol.rsplit_once('#').map_or(symbol, |(name, _)| name).to_owned();
        let routine = Routine { name, file: function.unit.index(), line: function.lines.0, result: DebugType::NONE };
        description.routines.insert(Callee::Function(id).code(), routine);
    }
    if mirrors.is_empty() {
        return description;
    }

    let mut speller = Speller::new(&mut description.types, world, class_names);
    for Mirrors { symbol, function, start, by_slot } in mirrors {
        let parameters = declarations.function(*function).signature.parameters.len();
        let variable = |(&slot, Mirrored { name, indirect, shape }): (&u32, &Mirrored)| {
            let (ty, location) = speller.variable(expressions::variable(mirror_offset(slot), *indirect), *shape);
            Variable { name: name.clone(), ty, location, is_parameter: (slot as usize) < parameters }
        };
        let variables = by_slot.iter().map(variable).collect();
        description.scopes.insert(symbol.clone(), Scope { prologue: *start, variables });
    }
    description
}
