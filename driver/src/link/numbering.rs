//! Gives the program and the prelude one set of ids: the program's own first, and then the whole prelude's.
//!
//! The program was compiled beside some files of the prelude, so that it could inline from them. Their ids become those that
//! the same declarations have in the prelude's own module.

use sengi_abi::declaration::{ClassId, Declarations, FunctionId, UnitId};
use sengi_abi::module::{Module, Prelude};
use sengi_abi::numbering::{Numbering, Renumber, Shift};
use sengi_abi::program::decode;

use crate::runtime::selection::Selection;

pub(super) struct Joined {
    pub declarations: Declarations,
    /// The program's, and then the prelude's for each package that it has.
    pub modules: Vec<Module>,
    /// By unit: whether the program has it.
    pub is_present: Vec<bool>,
}

impl Joined {
    pub fn of(mut own: Module, seen: &Declarations, whole: &Prelude, packages: &Selection) -> Joined {
        let units = seen.units.partition_point(|unit| !unit.is_prelude);
        let mut declarations = Declarations {
            units: seen.units[..units].to_vec(),
            functions: seen.functions.iter().take_while(|function| function.unit.index() < units).cloned().collect(),
            classes: seen.classes.iter().take_while(|class| class.unit.index() < units).cloned().collect(),
        };
        let shift = Shift {
            units: units as u32,
            functions: declarations.functions.len() as u32,
            classes: declarations.classes.len() as u32,
        };
        let mut prelude = whole.declarations.clone();
        prelude.renumber(&shift);
        declarations.units.extend(prelude.units);
        declarations.functions.extend(prelude.functions);
        declarations.classes.extend(prelude.classes);

        own.renumber(&Counterparts { seen, all: &declarations, own_units: units });
        let mut modules = vec![own];
        for part in whole.parts.iter().filter(|part| packages.has(part.package)) {
            let mut module: Module = decode(&part.module);
            module.renumber(&shift);
            modules.push(module);
        }
        let mut is_present = vec![true; units];
        is_present.extend(whole.packages.iter().map(|&package| packages.has(package)));
        Joined { declarations, modules, is_present }
    }
}

/// Lowering a file gives the same declarations each time, in a row, and units are in order.
struct Counterparts<'a> {
    seen: &'a Declarations,
    all: &'a Declarations,
    own_units: usize,
}

impl Numbering for Counterparts<'_> {
    fn unit(&self, id: UnitId) -> UnitId {
        if id.index() < self.own_units {
            return id;
        }
        let path = &self.seen.unit(id).path;
        UnitId(self.all.units.iter().rposition(|unit| unit.path == *path).expect("the prelude has the file") as u32)
    }

    fn function(&self, id: FunctionId) -> FunctionId {
        let unit = self.seen.function(id).unit;
        if unit.index() < self.own_units {
            return id;
        }
        let first =
            |among: &Declarations, unit| among.functions.partition_point(|function| function.unit < unit) as u32;
        FunctionId(id.0 - first(self.seen, unit) + first(self.all, self.unit(unit)))
    }

    fn class(&self, id: ClassId) -> ClassId {
        let unit = self.seen.class(id).unit;
        let first = |among: &Declarations, unit| among.classes.partition_point(|class| class.unit < unit) as u32;
        ClassId(id.0 - first(self.seen, unit) + first(self.all, self.unit(unit)))
    }
}
