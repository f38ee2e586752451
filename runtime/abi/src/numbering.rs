//! Gives declarations, and the code that refers to them, the ids that they have in a whole program.

use crate::declaration::*;
use crate::import::{Cell, Import};
use crate::module::Module;
use crate::program::Callee;

pub trait Numbering {
    fn unit(&self, id: UnitId) -> UnitId;
    fn function(&self, id: FunctionId) -> FunctionId;
    fn class(&self, id: ClassId) -> ClassId;
}

/// Moves all ids up, past so many others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    pub units: u32,
    pub functions: u32,
    pub classes: u32,
}

impl Numbering for Shift {
    fn unit(&self, id: UnitId) -> UnitId {
        UnitId(id.0 + self.units)
    }

    fn function(&self, id: FunctionId) -> FunctionId {
        FunctionId(id.0 + self.functions)
    }

    fn class(&self, id: ClassId) -> ClassId {
        ClassId(id.0 + self.classes)
    }
}

/// Something that holds ids.
pub trait Renumber {
    fn renumber(&mut self, numbering: &dyn Numbering);
}

impl Renumber for UnitId {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        *self = numbering.unit(*self);
    }
}

impl Renumber for FunctionId {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        *self = numbering.function(*self);
    }
}

impl Renumber for ClassId {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        *self = numbering.class(*self);
    }
}

impl<T: Renumber> Renumber for Option<T> {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        if let Some(item) = self {
            item.renumber(numbering);
        }
    }
}

impl<T: Renumber> Renumber for Vec<T> {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        for item in self {
            item.renumber(numbering);
        }
    }
}

/// Implements [`Renumber`] for records, given the fields that hold ids.
macro_rules! records {
    ($($record:ty: $($field:ident),+;)*) => {$(
        impl Renumber for $record {
            fn renumber(&mut self, numbering: &dyn Numbering) {
                $(self.$field.renumber(numbering);)+
            }
        }
    )*};
}

records! {
    Declarations: units, functions, classes;
    UnitDeclaration: script, sequels, functions, classes;
    FunctionDeclaration: unit, class, signature, annotations;
    ClassDeclaration: unit, constants, properties, methods, annotations;
    PropertyDeclaration: default, get_hook, set_hook, annotations;
    ConstantDeclaration: value, annotations;
    Signature: parameters;
    Parameter: default, annotations;
    DefaultValue: value;
    Annotations: attributes;
    Attribute: arguments;
}

impl Renumber for Initializer {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        if let Initializer::Code(function) = self {
            function.renumber(numbering);
        }
    }
}

impl Renumber for ConstantValue {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        match self {
            ConstantValue::Plain(value) => value.renumber(numbering),
            ConstantValue::Case(value) => value.renumber(numbering),
        }
    }
}

impl Renumber for Import {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        match self {
            Import::Code(function) | Import::Function(function) => function.renumber(numbering),
            Import::Class(class) => class.renumber(numbering),
            Import::Cell(Cell::Class { lineage, .. }) => {
                *lineage = lineage.iter().map(|&class| numbering.class(class)).collect();
            }
            Import::Cell(Cell::Binding(mention)) => mention.unit.renumber(numbering),
            Import::Cell(Cell::Named(_))
            | Import::Entry(_)
            | Import::Detour(_)
            | Import::Variable(_)
            | Import::Builtin(_) => {}
        }
    }
}

impl Renumber for Module {
    fn renumber(&mut self, numbering: &dyn Numbering) {
        self.imports.renumber(numbering);
        for routine in &mut self.routines {
            routine.entry_of.renumber(numbering);
        }
        for position in &mut self.positions {
            if let Callee::Function(function) = Callee::from_code(position.callee) {
                position.callee = Callee::Function(numbering.function(function)).code();
            }
        }
    }
}
