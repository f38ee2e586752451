//! The class `mysqli_result`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::{argument_error, argument_type_error, error, warning};
use sengi_core::{Array, Callable, Class, Native, Object, OrFalse, Str, Throws, True, Value, builtin, stack};
use sengi_mysql::{Field, Rows};

use crate::commands::plain_object;
use crate::constants::{MYSQLI_ASSOC, MYSQLI_BOTH, MYSQLI_NUM, MYSQLI_STORE_RESULT, MYSQLI_USE_RESULT};
use crate::link::{self, Shared};
use crate::{argument, closed, not_negative, queries, shown};

struct Open {
    rows: RefCell<Rows>,
    fields: Rc<[Field]>,
    current_field: Cell<usize>,
    link: Rc<Shared>,
}

#[derive(Default)]
struct State(RefCell<Option<Rc<Open>>>);

impl Native for State {
    fn properties(&self, this: &Object) -> Throws<Option<Array>> {
        Ok(Some(this.mangled_properties()))
    }

    fn debug_properties(&self, this: &Object) -> Throws<Option<Array>> {
        shown(this, read)
    }
}

fn attach(this: &Object, link: &Rc<Shared>, rows: Rows) {
    let open = Open { fields: rows.fields.clone(), rows: rows.into(), current_field: Cell::new(0), link: link.clone() };
    this.native_or(State::default).0.replace(Some(Rc::new(open)));
}

pub fn new(link: &Rc<Shared>, rows: Rows) -> Object {
    let result = Class::builtin("mysqli_result").instantiate_builtin();
    attach(&result, link, rows);
    result
}

fn open(this: &Object) -> Throws<Rc<Open>> {
    this.native::<State>().and_then(|state| state.0.borrow().clone()).ok_or_else(|| closed(this))
}

fn described(field: &Field) -> Object {
    plain_object([
        ("name", (&field.name).into()),
        ("orgname", (&field.original_name).into()),
        ("table", (&field.table).into()),
        ("orgtable", (&field.original_table).into()),
        ("def", "".into()),
        ("db", (&field.database).into()),
        ("catalog", (&field.catalog).into()),
        ("max_length", 0.into()),
        ("length", field.length.into()),
        ("charsetnr", i64::from(field.collation).into()),
        ("flags", i64::from(field.flags).into()),
        ("type", i64::from(field.kind).into()),
        ("decimals", i64::from(field.decimals).into()),
    ])
}

fn checked_mode(mode: i64) -> Throws<i64> {
    match mode {
        MYSQLI_ASSOC..=MYSQLI_BOTH => Ok(mode),
        _ => Err(argument_error(argument(1), "must be one of MYSQLI_NUM, MYSQLI_ASSOC, or MYSQLI_BOTH")),
    }
}

impl Open {
    /// What `shape` makes of the next row; null after the last, and false after a failure.
    fn fetch(&self, shape: impl FnOnce(Vec<Value>) -> Throws<Value>) -> Throws<Value> {
        let fetched = self.rows.borrow_mut().fetch(self.link.numbers.get());
        match fetched {
            Ok(row) => row.map_or(Ok(Value::NULL), shape),
            failed => self.link.error.settle(failed).map(|_| Value::FALSE),
        }
    }

    fn fetch_array(&self, mode: i64) -> Throws<Value> {
        self.fetch(|row| Ok(self.array(row, mode).into()))
    }

    fn array(&self, row: Vec<Value>, mode: i64) -> Array {
        if mode == MYSQLI_NUM {
            return Array::list(row);
        }
        let mut array = Array::with_hash_capacity(row.len());
        for (index, (field, value)) in self.fields.iter().zip(row).enumerate() {
            if mode == MYSQLI_BOTH {
                array.insert(index, &value);
            }
            array.insert(&field.name, value);
        }
        array
    }

    fn field_index(&self, index: i64) -> Throws<usize> {
        match not_negative(index, 1)? {
            index if index < self.fields.len() => Ok(index),
            _ => Err(argument_error(argument(1), "must be less than the number of fields for this result set")),
        }
    }
}

fn instance(this: &Object, name: &Str, arguments: &Array) -> Throws<Value> {
    let unknown = || argument_type_error(argument(1), format_args!("must be a valid class name, {name} given"));
    let (class, open) = (Class::find(name)?.ok_or_else(unknown)?, open(this)?);
    let constructor = class.method(b"__construct");
    if constructor.is_none() && !arguments.is_empty() {
        let problem = format_args!("must be empty when the specified class ({class}) does not have a constructor");
        return Err(argument_error(argument(2), problem));
    }
    open.fetch(|row| {
        let object = class.instantiate()?;
        if class == Class::builtin("stdClass") {
            object.set_dynamic_properties(open.array(row, MYSQLI_ASSOC));
            return Ok(object.into());
        }
        for (field, value) in open.fields.iter().zip(row) {
            object.set(&field.name, value, Some(class))?;
        }
        if let Some(constructor) = constructor {
            Callable::of_method(constructor, &object).call_with(arguments.clone())?;
        }
        Ok(object.into())
    })
}

#[builtin(name = "mysqli_result::__construct", returns = "")]
fn construct(
    this: &Object,
    #[php("mysqli")] mysql: &Object,
    #[default(MYSQLI_STORE_RESULT)] result_mode: i64,
) -> Throws<()> {
    queries::check_result_mode(result_mode, 2)?;
    if let Some(rows) = queries::claim(mysql, result_mode)?.flatten() {
        attach(this, &link::state(mysql).shared, rows);
    }
    Ok(())
}

#[builtin(name = "mysqli_result::__read", hidden)]
fn read(this: &Object, name: &[u8]) -> Throws<Value> {
    let open = open(this)?;
    let rows = open.rows.borrow();
    Ok(match name {
        b"current_field" => open.current_field.get().into(),
        b"field_count" => open.fields.len().into(),
        b"lengths" => rows.lengths().map(Array::list).into(),
        b"num_rows" => rows.count().into(),
        _ => if rows.is_stored() { MYSQLI_STORE_RESULT } else { MYSQLI_USE_RESULT }.into(),
    })
}

#[builtin(name = "mysqli_result::__rewind", hidden)]
fn rewind(this: &Object) -> Throws<()> {
    let open = open(this)?;
    open.rows.borrow_mut().seek(0);
    let is_spent = !open.rows.borrow().is_stored() && open.rows.borrow().is_complete();
    if is_spent { warning("Data fetched with MYSQLI_USE_RESULT can be iterated only once") } else { Ok(()) }
}

#[builtin(name = "mysqli_result::free_result", alias = "mysqli_result::close", alias = "mysqli_result::free")]
fn free_result(this: &Object) -> Throws<()> {
    open(this).map(|_| drop(this.native_or(State::default).0.take()))
}

#[builtin]
fn mysqli_free_result(#[php("mysqli_result")] result: &Object) -> Throws<()> {
    free_result(result)
}

#[builtin]
fn mysqli_fetch_lengths(#[php("mysqli_result")] result: &Object) -> Throws<OrFalse<Array>> {
    Ok(read(result, b"lengths")?.into_array().into())
}

property_functions! {
    "mysqli_result" as "result", read;
    "mysqli_field_tell": "current_field" -> "int";
    "mysqli_num_fields": "field_count" -> "int";
    "mysqli_num_rows": "num_rows" -> "string|int";
}

both_forms! {
    "mysqli_result" as "result";

    #[forms("mysqli_data_seek", "mysqli_result::data_seek")]
    fn data_seek(this: &Object, offset: i64) -> Throws<bool> {
        let (position, open) = (not_negative(offset, 1)?, open(this)?);
        let mut rows = open.rows.borrow_mut();
        if !rows.is_stored() {
            return Err(error(format_args!("{}() cannot be used in MYSQLI_USE_RESULT mode", stack::running_name())));
        }
        let exists = position < rows.count();
        if exists {
            rows.seek(position);
        }
        Ok(exists)
    }

    #[forms("mysqli_fetch_field", "mysqli_result::fetch_field")]
    fn fetch_field(this: &Object) -> Throws<OrFalse<Object>> {
        let open = open(this)?;
        let field = open.fields.get(open.current_field.get()).map(described);
        open.current_field.update(|index| open.fields.len().min(index + 1));
        Ok(field.into())
    }

    #[forms("mysqli_fetch_fields", "mysqli_result::fetch_fields")]
    fn fetch_fields(this: &Object) -> Throws<Array> {
        Ok(Array::list(open(this)?.fields.iter().map(described)))
    }

    #[forms("mysqli_fetch_field_direct", "mysqli_result::fetch_field_direct", returns = "object|false")]
    fn fetch_field_direct(this: &Object, index: i64) -> Throws<Object> {
        let open = open(this)?;
        Ok(described(&open.fields[open.field_index(index)?]))
    }

    #[forms("mysqli_field_seek", "mysqli_result::field_seek")]
    fn field_seek(this: &Object, index: i64) -> Throws<True> {
        let open = open(this)?;
        open.current_field.set(open.field_index(index)?);
        Ok(True)
    }

    #[forms("mysqli_fetch_all", "mysqli_result::fetch_all")]
    fn fetch_all(this: &Object, #[default(MYSQLI_NUM)] mode: i64) -> Throws<Array> {
        let (mode, open, mut all) = (checked_mode(mode)?, open(this)?, Array::new());
        while let Some(row) = open.fetch_array(mode)?.into_array() {
            all.push(row);
        }
        Ok(all)
    }

    #[forms("mysqli_fetch_array", "mysqli_result::fetch_array", returns = "array|false|null")]
    fn fetch_array(this: &Object, #[default(MYSQLI_BOTH)] mode: i64) -> Throws<Value> {
        open(this)?.fetch_array(checked_mode(mode)?)
    }

    #[forms("mysqli_fetch_assoc", "mysqli_result::fetch_assoc", returns = "array|false|null")]
    fn fetch_assoc(this: &Object) -> Throws<Value> {
        open(this)?.fetch_array(MYSQLI_ASSOC)
    }

    #[forms("mysqli_fetch_row", "mysqli_result::fetch_row", returns = "array|false|null")]
    fn fetch_row(this: &Object) -> Throws<Value> {
        open(this)?.fetch_array(MYSQLI_NUM)
    }

    #[forms("mysqli_fetch_object", "mysqli_result::fetch_object", returns = "object|false|null")]
    fn fetch_object(
        this: &Object,
        #[default("stdClass")] class: &Str,
        #[default([])] constructor_args: &Array,
    ) -> Throws<Value> {
        instance(this, class, constructor_args)
    }

    #[forms("mysqli_fetch_column", "mysqli_result::fetch_column", returns = "string|int|float|false|null")]
    fn fetch_column(this: &Object, #[default(0)] column: i64) -> Throws<Value> {
        let open = open(this)?;
        let index = open.field_index(column)?;
        Ok(open.fetch_array(MYSQLI_NUM)?.as_array().and_then(|row| row.get(index)).unwrap_or(Value::FALSE))
    }
}
