//! From the current row to what a fetch mode asks for.

use std::ops::Range;

use sengi_core::error::{argument_type_error, value_error};
use sengi_core::{Array, Callable, Class, Key, Object, OrFalse, Reference, Str, Throws, Value, View, builtin};
use sengi_files::Stream;
use sengi_files::device::memory::{Access, Memory};

use crate::attribute::{NULL_EMPTY_STRING, NULL_TO_STRING};
use crate::driver::{Column, Move};
use crate::mode::{
    self, FETCH_ASSOC, FETCH_BOTH, FETCH_BOUND, FETCH_CLASS, FETCH_CLASSTYPE, FETCH_COLUMN, FETCH_DEFAULT, FETCH_FUNC,
    FETCH_GROUP, FETCH_INTO, FETCH_KEY_PAIR, FETCH_LAZY, FETCH_NAMED, FETCH_NUM, FETCH_OBJ, FETCH_PROPS_LATE,
    FETCH_SERIALIZE, FETCH_UNIQUE, Mode, Target,
};
use crate::parameter::{PARAM_BOOL, PARAM_INT, PARAM_LOB, PARAM_NULL, PARAM_STR};
use crate::statement::{State, state};
use crate::{Failure, Outcome, row};

/// A large object as a stream.
pub fn stream_of(bytes: Vec<u8>) -> Value {
    Stream::new(Memory::new("MEMORY", Access::Read, bytes, None), "rb").into_resource().0.into()
}

fn stringified(value: Value) -> Throws<Value> {
    Ok(match value.view() {
        View::Null | View::String(_) => value,
        View::Bool(flag) => Str::from_int(flag.into()).into(),
        View::Resource(resource) => Stream::supplied(resource)?.read_all(usize::MAX)?.into(),
        _ => value.to_str()?.into(),
    })
}

/// Adds a value under a name that an earlier column may have too. No column's value is an array.
fn add_named(row: &mut Array, name: &Str, value: Value) {
    let Some(earlier) = row.get(name) else { return row.insert(name, value) };
    let mut all = earlier.as_array().cloned().unwrap_or_else(|| Array::of([earlier.clone()]));
    all.push(value);
    row.insert(name, all);
}

impl State {
    /// A value of the current row, as the attributes want it.
    pub fn value(&self, column: usize) -> Throws<Value> {
        self.typed_value(column, None)
    }

    fn checked(&self, column: usize) -> Throws<usize> {
        if column < self.columns().len() { Ok(column) } else { Err(value_error("Invalid column index")) }
    }

    #[inline]
    fn typed_value(&self, column: usize, kind: Option<i64>) -> Throws<Value> {
        let (attributes, mut value) = (&self.handle.attributes, self.prepared.value(column));
        if attributes.nulls.get() == NULL_EMPTY_STRING && value.as_str().is_some_and(|text| text.is_empty()) {
            value = Value::NULL;
        }
        let kind = if attributes.stringifies.get() { Some(PARAM_STR) } else { kind };
        value = match (kind, value.view()) {
            (None, _) | (_, View::Null) => value,
            (Some(PARAM_STR), _) => stringified(value)?,
            (Some(PARAM_INT), _) => value.to_int()?.into(),
            (Some(PARAM_BOOL), _) => value.is_truthy().into(),
            (Some(PARAM_NULL), _) => Value::NULL,
            (Some(PARAM_LOB), View::String(bytes)) => stream_of(bytes.to_vec()),
            _ => value,
        };
        Ok(if attributes.nulls.get() == NULL_TO_STRING && value.is_null() { "".into() } else { value })
    }

    /// Goes to a row, and fills the variables that are bound to columns.
    fn advance(&self, to: Move) -> Outcome<bool> {
        if !self.has_run.get() || !self.prepared.advance(to)? {
            return Ok(false);
        }
        let outputs = self.outputs.borrow().list.clone();
        for output in outputs {
            let column = match &output.key {
                Key::Int(position) => Some(self.checked(*position as usize)?),
                Key::String(name) => self.columns().iter().rposition(|column| column.name == *name),
            };
            if let Some(column) = column {
                output.write_back(self.typed_value(column, Some(output.kind()))?)?;
            }
        }
        Ok(true)
    }

    fn array(&self, shape: i64, columns: &[Column], wanted: Range<usize>) -> Throws<Array> {
        let mut row = match shape {
            FETCH_NUM => Array::with_capacity(wanted.len()),
            FETCH_BOTH => Array::with_hash_capacity(2 * wanted.len()),
            _ => Array::with_hash_capacity(wanted.len()),
        };
        for index in wanted {
            let (name, value) = (&columns[index].name, self.value(index)?);
            match shape {
                FETCH_NUM => row.push(value),
                FETCH_NAMED => add_named(&mut row, name, value),
                FETCH_BOTH => {
                    row.insert(name, &value);
                    if !row.contains(index) {
                        row.insert(index, value);
                    }
                }
                _ => row.insert(name, value),
            }
        }
        Ok(row)
    }

    fn fill(&self, object: &Object, scope: Option<Class>, columns: &[Column], wanted: Range<usize>) -> Throws<()> {
        for index in wanted {
            object.set(&columns[index].name, self.value(index)?, scope)?;
        }
        Ok(())
    }

    fn instance(&self, mode: &Mode, columns: &[Column], mut wanted: Range<usize>) -> Outcome<Object> {
        let (mut class, arguments) = match &mode.target {
            Target::Class(class, arguments) => (Some(*class), arguments.clone()),
            _ => (None, Array::new()),
        };
        if mode.has(FETCH_CLASSTYPE) {
            let name = self.value(self.checked(wanted.next().unwrap_or(usize::MAX))?)?;
            let named = name.as_str().map_or(Ok(None), |name| Class::find(name))?;
            class = named.or(Some(Class::builtin("stdClass")));
        }
        let class = class.ok_or_else(|| Failure::general("No fetch class specified"))?;
        if mode.has(FETCH_SERIALIZE) && !class.implements("Serializable") {
            return Err(Failure::general("cannot unserialize class"));
        }
        let object = class.instantiate()?;
        let construct = || match class.method(b"__construct") {
            Some(constructor) => Callable::of_method(constructor, &object).call_with(arguments).map(drop),
            None => Ok(()),
        };
        let built = if mode.has(FETCH_SERIALIZE) {
            let data = self.value(self.checked(wanted.next().unwrap_or(usize::MAX))?)?;
            object.call_method("unserialize", [data]).and_then(|_| self.fill(&object, Some(class), columns, wanted))
        } else if mode.has(FETCH_PROPS_LATE) {
            construct().and_then(|()| self.fill(&object, Some(class), columns, wanted))
        } else {
            self.fill(&object, Some(class), columns, wanted).and_then(|()| construct())
        };
        built.inspect_err(|_| object.abandon())?;
        Ok(object)
    }

    /// The current row from the column `first` on.
    fn shaped(&self, this: &Object, mode: &Mode, first: usize) -> Outcome<Value> {
        let columns = self.columns();
        let wanted = first..columns.len();
        Ok(match (mode.shape(), &mode.target) {
            (shape @ (FETCH_ASSOC | FETCH_NUM | FETCH_BOTH | FETCH_NAMED), _) => {
                self.array(shape, &columns, wanted)?.into()
            }
            (FETCH_OBJ, _) => {
                let object = Class::builtin("stdClass").instantiate()?;
                object.set_dynamic_properties(self.array(FETCH_ASSOC, &columns, wanted)?);
                object.into()
            }
            (FETCH_BOUND, _) => Value::TRUE,
            (FETCH_LAZY, _) => row::of(this, self).into(),
            (FETCH_COLUMN, Target::Column(column)) => self.value(self.checked(*column)?)?,
            (FETCH_COLUMN, _) => self.value(self.checked(first)?)?,
            (FETCH_KEY_PAIR, _) => [self.pair()?].into_iter().collect::<Array>().into(),
            (FETCH_CLASS, _) => self.instance(mode, &columns, wanted)?.into(),
            (FETCH_INTO, Target::Object(object)) => {
                self.fill(object, None, &columns, wanted).map(|()| object.into())?
            }
            (FETCH_INTO, _) => return Err(Failure::general("No fetch-into object specified.")),
            (FETCH_FUNC, Target::Function(function)) => function.call_with(self.array(FETCH_NUM, &columns, wanted)?)?,
            _ => return Err(Failure::general("No fetch function specified")),
        })
    }

    fn key(&self, column: usize) -> Throws<Key> {
        Ok(self.value(self.checked(column)?)?.to_str()?.into())
    }

    fn pair(&self) -> Outcome<(Key, Value)> {
        if self.columns().len() != 2 {
            let detail = "PDO::FETCH_KEY_PAIR fetch mode requires the result set to contain exactly 2 columns.";
            return Err(Failure::general(detail));
        }
        Ok((self.key(0)?, self.value(1)?))
    }

    fn fetch(&self, this: &Object, mode: &Mode, to: Move) -> Throws<Option<Value>> {
        Ok(self.attempt(|| self.advance(to)?.then(|| self.shaped(this, mode, 0)).transpose())?.flatten())
    }

    fn collect(&self, this: &Object, mode: &Mode, all: &mut Array) -> Outcome<()> {
        // A group of one column's values is keyed by that column and lists the first.
        let (key_column, mode) = match mode.target {
            Target::Column(column) if mode.has(FETCH_GROUP) && !mode.has(FETCH_UNIQUE) => {
                (column, &Mode { bits: mode.bits, target: Target::Column(0) })
            }
            _ => (0, mode),
        };
        while self.advance(Move::NEXT)? {
            if mode.shape() == FETCH_KEY_PAIR {
                let (key, value) = self.pair()?;
                all.insert(key, value);
            } else if mode.has(FETCH_UNIQUE) {
                all.insert(self.key(key_column)?, self.shaped(this, mode, 1)?);
            } else if mode.has(FETCH_GROUP) {
                let (key, row) = (self.key(key_column)?, self.shaped(this, mode, 1)?);
                let mut group = all.get(&key).and_then(Value::into_array).unwrap_or_default();
                // With a second holder, each push would copy the group.
                all.insert(&key, Value::NULL);
                group.push(row);
                all.insert(key, group);
            } else {
                all.push(self.shaped(this, mode, 0)?);
            }
        }
        Ok(())
    }
}

#[builtin(name = "PDOStatement::fetch")]
fn fetch(
    this: &Object,
    #[default(FETCH_DEFAULT, "PDO::FETCH_DEFAULT")] mode: i64,
    #[name("cursorOrientation")]
    #[default(0, "PDO::FETCH_ORI_NEXT")]
    orientation: i64,
    #[name("cursorOffset")]
    #[default(0)]
    offset: i64,
) -> Throws<Value> {
    let state = state(this)?;
    let usual = state.mode.borrow().clone();
    let mode = Mode { bits: mode::or_usual(mode, usual.bits), ..usual };
    mode::verify(mode.bits, 1)?;
    Ok(state.fetch(this, &mode, Move { orientation, offset })?.unwrap_or(Value::FALSE))
}

/// For `foreach`, where a row may be `false`.
#[builtin(name = "PDOStatement::__next", hidden)]
fn next(this: &Object, row: &Reference) -> Throws<bool> {
    let state = state(this)?;
    let mode = state.mode.borrow().clone();
    state.fetch(this, &mode, Move::NEXT)?.map_or(Ok(false), |fetched| row.set(fetched).map(|()| true))
}

#[builtin(name = "PDOStatement::fetchAll")]
fn fetch_all(
    this: &Object,
    #[default(FETCH_DEFAULT, "PDO::FETCH_DEFAULT")] mode: i64,
    args: &[Value],
) -> Throws<Array> {
    let state = state(this)?;
    let usual = state.mode.borrow().clone();
    let (mode, mut all) = (Mode::for_all(mode, &usual, args)?, Array::new());
    state.attempt(|| state.collect(this, &mode, &mut all))?;
    Ok(all)
}

#[builtin(name = "PDOStatement::fetchColumn")]
fn fetch_column(this: &Object, #[default(0)] column: i64) -> Throws<Value> {
    let state = state(this)?;
    if state.attempt(|| state.advance(Move::NEXT))? != Some(true) {
        return Ok(Value::FALSE);
    }
    let column = column.try_into().map_err(|_| value_error("Column index must be greater than or equal to 0"))?;
    state.value(state.checked(column)?)
}

#[builtin(name = "PDOStatement::fetchObject", returns = "object|false")]
fn fetch_object(
    this: &Object,
    #[default("stdClass")] class: Option<&Str>,
    #[name("constructorArgs")]
    #[default([])]
    arguments: &Array,
) -> Throws<OrFalse<Object>> {
    let name = class.cloned().unwrap_or_else(|| "stdClass".into());
    let unknown = || argument_type_error(1, format_args!("must be a valid class name, {name} given"));
    let target = mode::instances(Class::find(&name)?.ok_or_else(unknown)?, Some(&arguments.into()), 1)?;
    let fetched = state(this)?.fetch(this, &Mode { bits: FETCH_CLASS, target }, Move::NEXT)?;
    Ok(fetched.and_then(Value::into_object).into())
}
