//! One text of late code, with its ids, its declarations and the code that it has so far.

use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::ops::Range;

use range_alloc::RangeAllocator;
use sengi_abi::declaration::*;
use sengi_abi::numbering::{Renumber, Shift};

use super::Unit;
use super::loader::{Cells, Loaded};
use super::tiers::{self, Progress};
use crate::call::Definition;
use crate::program::{self, ClassState};
use crate::{Global, Str, Value};

pub(crate) struct Part {
    pub path: Str,
    /// From the ids that it was read with to those that it has here.
    pub(super) shift: Shift,
    /// Whether it may be unloaded.
    pub(super) is_transient: bool,
    /// Whether it has been run since the last sweep.
    pub(super) is_recent: Cell<bool>,
    /// How many times its top level is on some stack.
    pub(super) depth: Cell<usize>,
    pub(super) compiler: RefCell<Box<dyn Unit>>,
    pub(super) modules: RefCell<Vec<Loaded>>,
    pub(super) cells: RefCell<Cells>,
    constant: Option<Value>,
    functions: Box<[(OnceCell<Definition>, Progress)]>,
    classes: Box<[ClassState]>,
    /// Last, since the definitions borrow from it.
    declarations: Declarations,
}

/// The ids of one kind that follow the compiled program's, with the part that has each.
struct Ids {
    first: u32,
    owners: RefCell<Vec<Option<&'static Part>>>,
    free: RefCell<RangeAllocator<u32>>,
}

static UNITS: Global<LazyCell<Ids>> = Global::new(LazyCell::new(|| Ids::after(program::overview().units.len())));
static FUNCTIONS: Global<LazyCell<Ids>> = Global::new(LazyCell::new(|| Ids::after(program::function_records().len())));
static CLASSES: Global<LazyCell<Ids>> = Global::new(LazyCell::new(|| Ids::after(program::class_records().len())));

impl Ids {
    fn after(count: usize) -> Ids {
        // The top bit of a position's callee marks a built-in.
        let free = RangeAllocator::new(count as u32..1 << 31);
        Ids { first: count as u32, owners: RefCell::default(), free: RefCell::new(free) }
    }

    /// Gives the first of so many in a row.
    fn reserve(&self, count: usize) -> u32 {
        if count == 0 {
            return 0;
        }
        self.free.borrow_mut().allocate_range(count as u32).expect("memory runs out before the ids").start
    }

    /// Without an owner, the ids are free again.
    fn assign(&self, ids: Range<u32>, owner: Option<&'static Part>) {
        if ids.is_empty() {
            return;
        }
        let (mut owners, end) = (self.owners.borrow_mut(), (ids.end - self.first) as usize);
        if owners.len() < end {
            owners.resize(end, None);
        }
        owners[end - ids.len()..end].fill(owner);
        if owner.is_none() {
            self.free.borrow_mut().free_range(ids);
        }
    }

    fn owner(&self, id: u32) -> Option<&'static Part> {
        self.owners.borrow()[id.checked_sub(self.first)? as usize]
    }
}

pub(crate) fn part_of_unit(id: UnitId) -> &'static Part {
    UNITS.owner(id.0).expect("the unit is loaded")
}

pub(crate) fn part_of_function(id: FunctionId) -> &'static Part {
    FUNCTIONS.owner(id.0).expect("the function is loaded")
}

pub(crate) fn part_of_class(id: ClassId) -> &'static Part {
    CLASSES.owner(id.0).expect("the class is loaded")
}

/// How many class declarations the program has had. None is ever unloaded.
pub(super) fn class_count() -> usize {
    CLASSES.first as usize + CLASSES.owners.borrow().len()
}

impl Part {
    pub(super) fn new(mut declarations: Declarations, compiler: Box<dyn Unit>) -> &'static Part {
        let shift = Shift {
            units: UNITS.reserve(1),
            functions: FUNCTIONS.reserve(declarations.functions.len()),
            classes: CLASSES.reserve(declarations.classes.len()),
        };
        declarations.renumber(&shift);
        let part: &'static Part = Box::leak(Box::new(Part {
            path: (&declarations.units[0].path).into(),
            shift,
            is_transient: declarations.are_transient(),
            is_recent: Cell::new(false),
            depth: Cell::new(0),
            constant: compiler.constant().map(Value::from),
            compiler: RefCell::new(compiler),
            modules: RefCell::default(),
            cells: RefCell::default(),
            functions: declarations.functions.iter().map(|_| Default::default()).collect(),
            classes: declarations.classes.iter().map(|_| ClassState::default()).collect(),
            declarations,
        }));
        part.assign_ids(Some(part));
        part
    }

    fn assign_ids(&self, owner: Option<&'static Part>) {
        let Shift { units, functions, classes } = self.shift;
        UNITS.assign(units..units + 1, owner);
        FUNCTIONS.assign(functions..functions + self.functions.len() as u32, owner);
        CLASSES.assign(classes..classes + self.classes.len() as u32, owner);
    }

    /// # Safety
    /// Nothing refers to the part, to its definitions or to its literals any more.
    pub(super) unsafe fn unload(part: *const Part) {
        // SAFETY: `new` leaked this box, and the caller gives it up.
        let part = unsafe { Box::from_raw(part.cast_mut()) };
        part.assign_ids(None);
    }

    pub(super) fn unit_id(&self) -> UnitId {
        UnitId(self.shift.units)
    }

    pub fn unit(&self) -> &UnitDeclaration {
        &self.declarations.units[0]
    }

    /// The id that a function was read with.
    pub(super) fn local(&self, id: FunctionId) -> FunctionId {
        FunctionId(id.0 - self.shift.functions)
    }

    pub fn definition(&'static self, id: FunctionId) -> &'static Definition {
        self.functions[self.local(id).index()].0.get_or_init(|| {
            let declaration = self.declarations.function(self.local(id));
            let has_code = !declaration.modifiers.contains(Modifiers::ABSTRACT);
            Definition::compiled(id, declaration, if has_code { tiers::first_entry() } else { 0 })
        })
    }

    pub(super) fn progress(&self, id: FunctionId) -> &Progress {
        &self.functions[self.local(id).index()].1
    }

    pub fn class_declaration(&self, id: ClassId) -> &ClassDeclaration {
        &self.declarations.classes[(id.0 - self.shift.classes) as usize]
    }

    pub fn class_state(&self, id: ClassId) -> &ClassState {
        &self.classes[(id.0 - self.shift.classes) as usize]
    }
}

/// Keeps a part loaded while its top level runs.
pub(crate) struct Running(&'static Part);

impl Running {
    /// `None` for a unit of the compiled program.
    pub fn of(unit: UnitId) -> Option<Running> {
        if unit.index() < program::overview().units.len() {
            return None;
        }
        let part = part_of_unit(unit);
        part.depth.set(part.depth.get() + 1);
        part.is_recent.set(true);
        Some(Running(part))
    }

    /// What the part returns, if it does nothing else.
    pub fn constant(&self) -> Option<Value> {
        self.0.constant.clone()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.depth.set(self.0.depth.get() - 1);
    }
}
