//! `PDORow`, a view of whichever row its statement is at.

use sengi_core::error::error;
use sengi_core::object::weak::WeakObject;
use sengi_core::value::numeric;
use sengi_core::{Array, Class, Native, Number, Object, Throws, Tracer, Value};

use crate::statement::{State, state};

struct Row {
    statement: Object,
}

/// A statement has one at a time.
pub fn of(statement: &Object, state: &State) -> Object {
    if let Some(row) = state.lazy_row.borrow().as_ref().and_then(WeakObject::get) {
        return row;
    }
    let row = Class::builtin("PDORow").instantiate_builtin();
    row.set_field("queryString", &state.sql);
    row.native_or(|| Row { statement: statement.clone() });
    state.lazy_row.replace(Some(WeakObject::new(&row, None)));
    row
}

impl Row {
    /// By its name or its position.
    fn column(&self, name: &[u8]) -> Option<Value> {
        let state = self.statement.native::<State>()?;
        let columns = state.columns();
        let index = match numeric::parse(name) {
            Some(Number::Int(position)) => usize::try_from(position).ok().filter(|&index| index < columns.len()),
            _ => columns.iter().position(|column| column.name.as_bytes() == name),
        };
        state.value(index?).ok()
    }
}

impl Native for Row {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.object(&self.statement);
    }

    fn properties(&self, _row: &Object) -> Throws<Option<Array>> {
        Ok(Some(Array::new()))
    }

    fn lists_properties(&self) -> bool {
        true
    }

    fn property(&self, name: &[u8]) -> Option<Value> {
        Some(self.column(name).unwrap_or_default())
    }

    fn is_assignable(&self, _name: &[u8]) -> bool {
        true
    }

    fn assign(&self, _name: &[u8], _value: &Value) -> Throws<()> {
        Err(error("Cannot write to PDORow property"))
    }

    fn debug_properties(&self, _row: &Object) -> Throws<Option<Array>> {
        let state = state(&self.statement)?;
        let mut shown: Array = [("queryString", &state.sql)].into_iter().collect();
        for (index, column) in state.columns().iter().enumerate() {
            if column.name != *"queryString" {
                shown.insert(&column.name, state.value(index)?);
            }
        }
        Ok(Some(shown))
    }
}
