//! PHP code that SQLite calls. What it throws stays pending, and stops the statement.

use std::cmp::Ordering;
use std::rc::{Rc, Weak};

use sengi_core::error::check_pending;
use sengi_core::{Callable, Throws, Value, View};
use sengi_libsqlite::{ATTACH, Aggregate, Answer, Datum};

use crate::{Database, may_attach, to_value};

const ALLOW: i32 = 0;
const DENY: i32 = 1;
const IGNORE: i64 = 2;

/// Where the two extensions differ.
pub struct Manner {
    /// Complains of a collation's result that is no integer.
    pub refuse_order: fn(&Value) -> Throws<()>,
    /// Complains of an authorizer's result that is none of the three verdicts.
    pub refuse_verdict: fn(&Value) -> Throws<()>,
    /// The row number that an aggregate's last callback gets, from the number of rows.
    pub final_row_number: fn(i64) -> i64,
}

fn invoke(callback: &Weak<Callable>, arguments: impl IntoIterator<Item = Value>) -> Option<Value> {
    check_pending().ok()?;
    Callable::clone(&*callback.upgrade()?).call_list(arguments.into_iter().collect()).ok()
}

fn fail(answer: &Answer) {
    answer.fail(c"failed to invoke callback");
}

fn reply(answer: &Answer, result: Option<Value>) {
    let Some(result) = result else { return fail(answer) };
    match result.view() {
        View::Null => answer.give(Datum::Null),
        View::Int(integer) => answer.give(Datum::Integer(integer)),
        View::Float(float) => answer.give(Datum::Float(float)),
        _ => match result.to_str() {
            Ok(text) => answer.give(Datum::Text(&text)),
            Err(_) => fail(answer),
        },
    }
}

struct Folding {
    step: Weak<Callable>,
    finish: Weak<Callable>,
    manner: &'static Manner,
}

#[derive(Default)]
struct Group {
    context: Value,
    rows: i64,
}

impl Aggregate for Folding {
    type State = Group;

    fn step(&self, group: &mut Group, arguments: &[Datum], answer: &Answer) {
        group.rows += 1;
        let leading = [std::mem::take(&mut group.context), group.rows.into()];
        match invoke(&self.step, leading.into_iter().chain(arguments.iter().copied().map(to_value))) {
            Some(context) => group.context = context,
            None => fail(answer),
        }
    }

    fn finish(&self, group: Group, answer: &Answer) {
        reply(answer, invoke(&self.finish, [group.context, (self.manner.final_row_number)(group.rows).into()]));
    }
}

/// What does not fit is refused by SQLite.
fn narrowed(arity: i64) -> i32 {
    arity.try_into().unwrap_or(i32::MAX)
}

impl Database {
    fn keep(&self, callback: &Callable) -> Weak<Callable> {
        let callback = Rc::new(callback.clone());
        self.callbacks.borrow_mut().push(callback.clone());
        Rc::downgrade(&callback)
    }

    pub fn define_function(&self, name: &[u8], callback: &Callable, arity: i64, flags: i64) -> bool {
        let callback = self.keep(callback);
        self.connection.define_function(name, narrowed(arity), flags as i32, move |arguments, answer| {
            reply(answer, invoke(&callback, arguments.iter().copied().map(to_value)));
        })
    }

    pub fn define_aggregate(&self, name: &[u8], step: &Callable, finish: &Callable, arity: i64) -> bool {
        let folding = Folding { step: self.keep(step), finish: self.keep(finish), manner: self.manner };
        self.connection.define_aggregate(name, narrowed(arity), folding)
    }

    pub fn define_collation(&self, name: &[u8], callback: &Callable) -> bool {
        let (callback, manner) = (self.keep(callback), self.manner);
        self.connection.define_collation(name, move |left, right| {
            let Some(order) = invoke(&callback, [left.into(), right.into()]) else { return Ordering::Equal };
            if order.as_int().is_none() {
                (manner.refuse_order)(&order).ok();
            }
            order.as_int().unwrap_or(0).cmp(&0)
        })
    }

    /// `open_basedir` is asked first, with or without a callback.
    pub fn set_authorizer(&self, callback: Option<&Callable>) {
        let kept = callback.cloned().map(Rc::new);
        let (callback, manner) = (kept.as_ref().map(Rc::downgrade), self.manner);
        self.connection.set_authorizer(Some(Rc::new(move |action, details| {
            if action == ATTACH && !may_attach(details[0]).unwrap_or(false) {
                return DENY;
            }
            let Some(callback) = &callback else { return ALLOW };
            let arguments = [action.into()].into_iter().chain(details.map(Value::from));
            let Some(verdict) = invoke(callback, arguments) else { return DENY };
            if let Some(verdict @ 0..=IGNORE) = verdict.as_int() {
                return verdict as i32;
            }
            (manner.refuse_verdict)(&verdict).ok();
            DENY
        })));
        self.authorizer.replace(kept);
    }
}
