//! Functions, aggregates, collations and authorizers that are written in Rust.
//!
//! SQLite holds a count of each. A call takes another, since the callback may replace itself.

use std::cmp::Ordering;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::rc::Rc;

use libsqlite3_sys as ffi;

use crate::statement::{UTF8, sliced};
use crate::{Connection, Datum, c_string};

/// Gets the action and its four details, and says whether to allow (0), deny (1) or ignore (2) it.
pub type Authorizer = dyn Fn(i32, [Option<&[u8]>; 4]) -> i32;

/// Where the result of a function goes. It is NULL unless one is given.
pub struct Answer(*mut ffi::sqlite3_context);

impl Answer {
    pub fn give(&self, datum: Datum) {
        let (context, copy) = (self.0, ffi::SQLITE_TRANSIENT());
        // SAFETY: an answer is only lent during its call, and SQLite copies the bytes.
        unsafe {
            match datum {
                Datum::Null => ffi::sqlite3_result_null(context),
                Datum::Integer(integer) => ffi::sqlite3_result_int64(context, integer),
                Datum::Float(float) => ffi::sqlite3_result_double(context, float),
                Datum::Text(text) => {
                    ffi::sqlite3_result_text64(context, text.as_ptr().cast(), text.len() as u64, copy, UTF8)
                }
                Datum::Blob(blob) => ffi::sqlite3_result_blob64(context, blob.as_ptr().cast(), blob.len() as u64, copy),
            }
        }
    }

    /// Stops the statement.
    pub fn fail(&self, message: &CStr) {
        // SAFETY: as for `give`.
        unsafe { ffi::sqlite3_result_error(self.0, message.as_ptr(), -1) }
    }
}

pub trait Aggregate: 'static {
    /// What is kept for one group of rows.
    type State: Default;

    fn step(&self, state: &mut Self::State, arguments: &[Datum], answer: &Answer);

    fn finish(&self, state: Self::State, answer: &Answer);
}

fn lend<T>(callback: T) -> *mut c_void {
    Rc::into_raw(Rc::new(callback)).cast_mut().cast()
}

/// # Safety
/// The pointer is from [`lend`], and has not been released.
unsafe fn held<T>(lent: *mut c_void) -> Rc<T> {
    // SAFETY: the caller's promise.
    unsafe {
        Rc::increment_strong_count(lent.cast::<T>());
        Rc::from_raw(lent.cast())
    }
}

unsafe extern "C" fn release<T>(lent: *mut c_void) {
    // SAFETY: SQLite calls this once for each lent callback.
    drop(unsafe { Rc::from_raw(lent.cast::<T>()) });
}

/// # Safety
/// These are the arguments of a call that outlives the result.
unsafe fn arguments<'a>(count: c_int, values: *mut *mut ffi::sqlite3_value) -> Vec<Datum<'a>> {
    // SAFETY: the caller's promise.
    (0..count as usize).map(|index| unsafe { Datum::of(*values.add(index)) }).collect()
}

unsafe extern "C" fn call<F: Fn(&[Datum], &Answer)>(
    context: *mut ffi::sqlite3_context,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: this was registered with an `F`.
    unsafe { held::<F>(ffi::sqlite3_user_data(context))(&arguments(count, values), &Answer(context)) }
}

/// # Safety
/// The call is to an aggregate with this state. SQLite zeroes the memory, which is `None`, and aligns it to 8 bytes.
unsafe fn state_of<'a, S>(context: *mut ffi::sqlite3_context) -> Option<&'a mut Option<Box<S>>> {
    // SAFETY: the caller's promise.
    unsafe { ffi::sqlite3_aggregate_context(context, size_of::<usize>() as c_int).cast::<Option<Box<S>>>().as_mut() }
}

unsafe extern "C" fn step<A: Aggregate>(
    context: *mut ffi::sqlite3_context,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: this was registered with an `A`, and a statement does not run inside itself.
    unsafe {
        let Some(state) = state_of::<A::State>(context) else { return ffi::sqlite3_result_error_nomem(context) };
        let aggregate = held::<A>(ffi::sqlite3_user_data(context));
        aggregate.step(state.get_or_insert_default(), &arguments(count, values), &Answer(context));
    }
}

unsafe extern "C" fn finish<A: Aggregate>(context: *mut ffi::sqlite3_context) {
    // SAFETY: as for `step`.
    unsafe {
        let state = state_of::<A::State>(context).and_then(Option::take).unwrap_or_default();
        held::<A>(ffi::sqlite3_user_data(context)).finish(*state, &Answer(context));
    }
}

unsafe extern "C" fn compare<F: Fn(&[u8], &[u8]) -> Ordering>(
    lent: *mut c_void,
    left_length: c_int,
    left: *const c_void,
    right_length: c_int,
    right: *const c_void,
) -> c_int {
    // SAFETY: this was registered with an `F`, and the lengths are those of the texts.
    unsafe { held::<F>(lent)(sliced(left.cast(), left_length), sliced(right.cast(), right_length)) as c_int }
}

unsafe extern "C" fn authorize(
    connection: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    database: *const c_char,
    trigger: *const c_char,
) -> c_int {
    // SAFETY: the connection is in an `Rc`, so it has not moved, and it closes before it is freed.
    let authorizer = unsafe { &*connection.cast::<Connection>() }.authorizer.borrow().clone();
    // SAFETY: each is null or a C string.
    let detail = |text: *const c_char| (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes());
    authorizer.map_or(ffi::SQLITE_OK, |authorizer| authorizer(action, [first, second, database, trigger].map(detail)))
}

/// The `define` methods say whether SQLite took the definition. An arity of -1 is any.
impl Connection {
    pub fn define_function<F: Fn(&[Datum], &Answer) + 'static>(
        &self,
        name: &[u8],
        arity: i32,
        flags: i32,
        function: F,
    ) -> bool {
        let (raw, name, flags) = (self.raw.get(), c_string(name), flags | ffi::SQLITE_UTF8);
        // SAFETY: the entry points are those for the type that is lent.
        ffi::SQLITE_OK
            == unsafe {
                ffi::sqlite3_create_function_v2(
                    raw,
                    name.as_ptr(),
                    arity,
                    flags,
                    lend(function),
                    Some(call::<F>),
                    None,
                    None,
                    Some(release::<F>),
                )
            }
    }

    pub fn define_aggregate<A: Aggregate>(&self, name: &[u8], arity: i32, aggregate: A) -> bool {
        let (raw, name, flags) = (self.raw.get(), c_string(name), ffi::SQLITE_UTF8);
        // SAFETY: the entry points are those for the type that is lent.
        ffi::SQLITE_OK
            == unsafe {
                ffi::sqlite3_create_function_v2(
                    raw,
                    name.as_ptr(),
                    arity,
                    flags,
                    lend(aggregate),
                    None,
                    Some(step::<A>),
                    Some(finish::<A>),
                    Some(release::<A>),
                )
            }
    }

    pub fn define_collation<F: Fn(&[u8], &[u8]) -> Ordering + 'static>(&self, name: &[u8], order: F) -> bool {
        let (raw, name, lent) = (self.raw.get(), c_string(name), lend(order));
        // SAFETY: the entry points are those for the type that is lent. Here alone, SQLite does not release on failure.
        unsafe {
            let code = ffi::sqlite3_create_collation_v2(
                raw,
                name.as_ptr(),
                ffi::SQLITE_UTF8,
                lent,
                Some(compare::<F>),
                Some(release::<F>),
            );
            if code != ffi::SQLITE_OK {
                release::<F>(lent);
            }
            code == ffi::SQLITE_OK
        }
    }

    pub fn set_authorizer(self: &Rc<Self>, authorizer: Option<Rc<Authorizer>>) {
        let (raw, own) = (self.raw.get(), Rc::as_ptr(self).cast_mut().cast());
        // SAFETY: see `authorize`.
        unsafe {
            match authorizer {
                Some(_) => ffi::sqlite3_set_authorizer(raw, Some(authorize), own),
                None => ffi::sqlite3_set_authorizer(raw, None, null_mut()),
            }
        };
        self.authorizer.replace(authorizer);
    }
}
