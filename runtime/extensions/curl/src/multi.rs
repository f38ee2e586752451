//! `CurlMultiHandle`.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::rc::Rc;

use sengi_core::error::{argument_error, check_pending, error, warning};
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{Array, Class, Native, Number, Object, OrFalse, Reference, Tag, Throws, Tracer, Value, builtin};
use sengi_libcurl::{Code, Easy, Multi};

use crate::constants::*;
use crate::events::forget_closed_streams;
use crate::handle::Handle;

const UNKNOWN_OPTION: Code = 6;

struct Group {
    id: i64,
    multi: Multi,
    /// In the order that they were added, each under the address of its transfer.
    members: RefCell<Array>,
    code: Cell<Code>,
}

impl Native for Group {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }

    fn to_number(&self, wanted: Option<Tag>) -> Throws<Option<Number>> {
        Ok(crate::as_number(self.id, wanted))
    }

    fn trace(&self, tracer: &mut Tracer) {
        if let Ok(members) = self.members.try_borrow() {
            tracer.array(&members);
        }
    }
}

fn key_of(easy: &Rc<Easy>) -> usize {
    Rc::as_ptr(easy).addr()
}

impl Group {
    fn of(object: &Object) -> &Group {
        object.native().expect("a multi handle is only made with its state")
    }

    fn members(&self) -> Vec<Object> {
        self.members.borrow().values().filter_map(Value::into_object).collect()
    }

    /// Callbacks may have run, and thrown.
    fn note(&self, code: Code) -> Throws<Code> {
        self.code.set(code);
        check_pending().map(|()| code)
    }

    fn remove(&self, member: &Object) -> Throws<Code> {
        let easy = &Handle::of(member).easy;
        let code = self.multi.remove(easy);
        if code == CURLM_OK {
            self.members.borrow_mut().remove(key_of(easy));
        }
        self.note(code)
    }
}

#[builtin(returns = "CurlMultiHandle")]
fn curl_multi_init() -> Throws<Object> {
    let multi = Multi::new().ok_or_else(|| error("curl_multi_init(): Could not initialize a new cURL multi handle"))?;
    let object = Class::builtin("CurlMultiHandle").instantiate_builtin();
    object.native_or(|| Group { id: object.id(), multi, members: RefCell::default(), code: 0.into() });
    Ok(object)
}

#[builtin]
fn curl_multi_add_handle(
    #[php("CurlMultiHandle")] multi_handle: &Object,
    #[php("CurlHandle")] handle: &Object,
) -> Throws<i64> {
    let (group, member) = (Group::of(multi_handle), Handle::of(handle));
    forget_closed_streams(member)?;
    let code = group.multi.add(&member.easy);
    if code == CURLM_OK {
        member.prepare();
        group.members.borrow_mut().insert(key_of(&member.easy), handle);
    }
    group.note(code)
}

#[builtin]
fn curl_multi_remove_handle(
    #[php("CurlMultiHandle")] multi_handle: &Object,
    #[php("CurlHandle")] handle: &Object,
) -> Throws<i64> {
    Group::of(multi_handle).remove(handle)
}

#[builtin]
fn curl_multi_get_handles(#[php("CurlMultiHandle")] multi_handle: &Object) -> Array {
    Array::list(Group::of(multi_handle).members())
}

#[builtin]
fn curl_multi_close(#[php("CurlMultiHandle")] multi_handle: &Object) -> Throws<()> {
    let group = Group::of(multi_handle);
    group.members().iter().try_for_each(|member| group.remove(member).map(drop))
}

#[builtin]
fn curl_multi_exec(#[php("CurlMultiHandle")] multi_handle: &Object, still_running: &Reference) -> Throws<i64> {
    let group = Group::of(multi_handle);
    for member in group.members() {
        forget_closed_streams(Handle::of(&member))?;
    }
    let (code, running) = group.multi.perform();
    group.note(code)?;
    still_running.set(running).map(|()| code)
}

#[builtin]
fn curl_multi_select(#[php("CurlMultiHandle")] multi_handle: &Object, #[default(1.0)] timeout: f64) -> Throws<i64> {
    let (group, longest) = (Group::of(multi_handle), f64::from(i32::MAX) / 1000.0);
    if !(0.0..=longest).contains(&timeout) {
        return Err(argument_error(2, format_args!("must be between 0 and {longest:.6}")));
    }
    match group.multi.wait((timeout * 1000.0) as i32) {
        Ok(count) => Ok(count.into()),
        Err(code) => group.note(code).map(|_| -1),
    }
}

#[builtin]
fn curl_multi_info_read(
    #[php("CurlMultiHandle")] multi_handle: &Object,
    #[optional] queued_messages: Option<&Reference>,
) -> Throws<OrFalse<Array>> {
    let group = Group::of(multi_handle);
    let Some((easy, code, left)) = group.multi.next_finished() else { return Ok(OrFalse::FALSE) };
    let mut message: Array = [("msg", CURLMSG_DONE), ("result", code)].into_iter().collect();
    if let Some(member) = group.members.borrow().get(key_of(&easy)).and_then(Value::into_object) {
        Handle::of(&member).note(code);
        message.insert("handle", member);
    }
    queued_messages.map(|queued| queued.set(left)).transpose()?;
    Ok(OrFalse::some(message))
}

#[builtin]
fn curl_multi_getcontent(#[php("CurlHandle")] handle: &Object) -> Option<sengi_core::Str> {
    Handle::of(handle).result()
}

#[builtin]
fn curl_multi_setopt(#[php("CurlMultiHandle")] multi_handle: &Object, option: i64, value: &Value) -> Throws<bool> {
    let group = Group::of(multi_handle);
    if option == CURLMOPT_PUSHFUNCTION {
        return Err(error("curl_multi_setopt(): CURLMOPT_PUSHFUNCTION is not implemented"));
    }
    let value = value.to_int()?;
    if option == CURLMOPT_PIPELINING && value == CURLPIPE_HTTP1 {
        warning("CURLPIPE_HTTP1 is no longer supported")?;
    }
    match group.note(group.multi.set_integer(option, value).unwrap_or(UNKNOWN_OPTION))? {
        UNKNOWN_OPTION => Err(argument_error(2, "is not a valid cURL multi option")),
        code => Ok(code == CURLM_OK),
    }
}

#[builtin]
fn curl_multi_errno(#[php("CurlMultiHandle")] multi_handle: &Object) -> i64 {
    Group::of(multi_handle).code.get()
}

#[builtin]
fn curl_multi_strerror(error_code: i64) -> Option<Vec<u8>> {
    sengi_libcurl::describe_multi(error_code)
}
