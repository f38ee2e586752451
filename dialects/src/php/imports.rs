//! How dumps spell imports and cells.

use sengi_abi::import::{Cell, ClassFact, Import, Mention};

use crate::print::{Names, Show};
use crate::walk::data;

impl Show for Import {
    fn show(&self, names: &dyn Names) -> String {
        match self {
            Import::Entry(entry) => format!("sengi.{entry}"),
            Import::Detour(entry) => format!("sengi.{entry}.detour"),
            Import::Variable(variable) => format!("sengi.{variable}"),
            Import::Builtin(id) => format!("builtin.{id}"),
            Import::Code(function) => format!("code.{function}"),
            Import::Function(function) => format!("function.{function}"),
            Import::Class(class) => format!("class.{class}"),
            Import::Cell(cell) => cell.show(names),
        }
    }
}

impl Show for Cell {
    fn show(&self, names: &dyn Names) -> String {
        match self {
            Cell::Named(name) => format!("named.{}", name.escape_ascii()),
            Cell::Class { lineage, fact } => {
                let lineage = lineage.iter().map(|&class| names.class(class)).collect::<Vec<_>>().join("<");
                match fact {
                    ClassFact::Linked => format!("linked.{lineage}"),
                    ClassFact::PlainProperties => format!("plain.{lineage}"),
                    ClassFact::Unoverridden(method) => format!("unoverridden.{lineage}.{}", method.escape_ascii()),
                }
            }
            Cell::Binding(Mention { unit, kind, name, offset }) => {
                let place = offset.map_or_else(String::new, |offset| format!("+{offset}"));
                format!("{kind}.{}.{unit}{place}", name.escape_ascii())
            }
        }
    }
}

data!(Import, Cell);
