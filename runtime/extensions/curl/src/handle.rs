//! `CurlHandle`.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::rc::Rc;

use sengi_core::error::{check_pending, error};
use sengi_core::process::system::c_string;
use sengi_core::setting::Setting;
use sengi_core::value::compare::UNCOMPARABLE;
use sengi_core::{
    Callable, Class, Native, Number, Object, OrFalse, Resource, Str, StrBuilder, Tag, Throws, Tracer, Value, basedir,
    builtin, settings,
};
use sengi_ext_openssl::trust::Locations;
use sengi_files::Stream;
use sengi_libcurl::{Code, Easy};

use crate::constants::*;
use crate::events::Dispatcher;
use crate::{form, options};

settings! {
    CA_INFO = Setting::new("curl.cainfo", "").fixed();
}

const MOST_REDIRECTS: i64 = 20;
const NAME_CACHE_SECONDS: i64 = 120;

/// Where the body or the headers of a response go.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sink {
    #[default]
    Default,
    Result,
    Stream,
    Callback,
}

/// The options that libcurl does not hold.
#[derive(Clone, Default)]
pub struct Choices {
    pub body: Sink,
    pub headers: Sink,
    /// Both by option.
    pub callbacks: BTreeMap<i64, Callable>,
    pub streams: BTreeMap<i64, Resource>,
    pub private: Option<Value>,
    pub form: Option<sengi_core::Array>,
    pub tracks_request: bool,
}

pub struct Handle {
    pub id: Cell<i64>,
    pub easy: Rc<Easy>,
    pub choices: RefCell<Choices>,
    pub code: Cell<Code>,
    pub received: RefCell<StrBuilder>,
    pub request: RefCell<Option<Str>>,
}

impl Native for Handle {
    fn compare(&self, _: &Object, _: &Object) -> Throws<Option<Ordering>> {
        Ok(Some(UNCOMPARABLE))
    }

    fn to_number(&self, wanted: Option<Tag>) -> Throws<Option<Number>> {
        Ok(crate::as_number(self.id.get(), wanted))
    }

    fn duplicate(&self) -> Option<Box<dyn Native>> {
        Some(Box::new(Handle::new(self.easy.duplicate()?, self.choices.borrow().clone())))
    }

    fn trace(&self, tracer: &mut Tracer) {
        let Ok(choices) = self.choices.try_borrow() else { return };
        for callback in choices.callbacks.values() {
            tracer.callable(callback);
        }
        if let Some(private) = &choices.private {
            tracer.value(private);
        }
    }
}

impl Handle {
    fn new(easy: Easy, choices: Choices) -> Handle {
        Handle {
            id: 0.into(),
            easy: Rc::new(easy),
            choices: choices.into(),
            code: 0.into(),
            received: RefCell::default(),
            request: None.into(),
        }
    }

    pub fn of(object: &Object) -> &Handle {
        object.native().expect("a handle is only made with its state")
    }

    fn set_defaults(&self) {
        let numbers = [
            (CURLOPT_NOPROGRESS, 1),
            (CURLOPT_NOSIGNAL, 1),
            (CURLOPT_MAXREDIRS, MOST_REDIRECTS),
            (CURLOPT_DNS_CACHE_TIMEOUT, NAME_CACHE_SECONDS),
        ];
        for (option, value) in numbers {
            self.easy.set_integer(option, value);
        }
        if basedir::is_in_effect() {
            self.easy.set_integer(CURLOPT_PROTOCOLS, CURLPROTO_ALL & !CURLPROTO_FILE);
        }
        let system = Locations::of_system();
        let file = Locations::configured().file.or(CA_INFO.get().filter(|path| !path.is_empty())).or(system.file);
        // With a folder, libcurl would read the bundle again for each connection.
        let folder = if file.is_none() || Locations::has_own_folder() { system.folder } else { None };
        for (options, path) in
            [([CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO], file), ([CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH], folder)]
        {
            for option in options {
                self.easy.set_text(option, path.as_ref().map(|path| c_string(path)).as_deref());
            }
        }
    }

    /// Forgets the last transfer, before the next.
    pub fn prepare(&self) {
        self.received.take();
        self.request.take();
        self.code.set(0);
        self.easy.clear_message();
    }

    pub fn stream(&self, option: i64) -> Option<Rc<Stream>> {
        self.choices.borrow().streams.get(&option)?.state()
    }

    /// What has been received, if it is kept.
    pub fn result(&self) -> Option<Str> {
        (self.choices.borrow().body == Sink::Result).then(|| Str::new(&self.received.borrow()))
    }

    /// Keeps a code for `curl_errno`, and says whether it is success.
    pub fn note(&self, code: Code) -> bool {
        self.code.set(code);
        code == CURLE_OK
    }
}

#[builtin(returns = "CurlHandle|false")]
fn curl_init(#[default(null)] url: Option<&Str>) -> Throws<OrFalse<Object>> {
    let Some(easy) = Easy::new() else { return sengi_files::decline("Could not initialize a new cURL handle") };
    let object = Class::builtin("CurlHandle").instantiate_builtin();
    let handle = object.native_or(|| Handle::new(easy, Choices::default()));
    Dispatcher::attach(&object);
    handle.set_defaults();
    let is_ready = url.map_or(Ok(true), |url| options::set_text(handle, CURLOPT_URL, &url.into()))?;
    Ok(is_ready.then_some(object).into())
}

#[builtin(name = "CurlHandle::__afterCopy")]
fn after_copy(this: &Object) -> Throws<()> {
    let handle = this.native::<Handle>().ok_or_else(|| error("Failed to clone CurlHandle"))?;
    Dispatcher::attach(this);
    // The copy reads its files for itself.
    let fields = handle.choices.borrow().form.clone();
    fields.map(|fields| form::set(handle, &fields)).transpose().map(drop)
}

#[builtin(returns = "CurlHandle|false")]
fn curl_copy_handle(#[php("CurlHandle")] handle: &Object) -> Throws<OrFalse<Object>> {
    handle.duplicate(None, &sengi_core::Array::new()).map(OrFalse::some)
}

#[builtin(deprecated = "since 8.5, as it has no effect since PHP 8.0")]
fn curl_close(#[php("CurlHandle")] handle: &Object) -> Throws<()> {
    refuse_in_callback(Handle::of(handle), "close")
}

fn refuse_in_callback(handle: &Handle, action: &str) -> Throws<()> {
    let function = sengi_core::stack::running_name();
    if handle.easy.is_in_callback() {
        Err(error(format_args!("{function}(): Attempt to {action} cURL handle from a callback")))
    } else {
        Ok(())
    }
}

#[builtin]
fn curl_reset(#[php("CurlHandle")] handle: &Object) -> Throws<()> {
    let handle = Handle::of(handle);
    refuse_in_callback(handle, "reset")?;
    handle.easy.reset();
    handle.set_defaults();
    let mut old = handle.choices.take();
    handle.choices.borrow_mut().private = old.private.take();
    Ok(())
}

#[builtin(returns = "string|bool")]
fn curl_exec(#[php("CurlHandle")] handle: &Object) -> Throws<Value> {
    let handle = Handle::of(handle);
    crate::events::forget_closed_streams(handle)?;
    handle.prepare();
    let is_done = handle.note(handle.easy.perform());
    check_pending()?;
    Ok(if is_done { handle.result().map_or(Value::TRUE, Value::from) } else { Value::FALSE })
}

#[builtin]
fn curl_errno(#[php("CurlHandle")] handle: &Object) -> i64 {
    Handle::of(handle).code.get()
}

#[builtin]
fn curl_error(#[php("CurlHandle")] handle: &Object) -> Vec<u8> {
    let handle = Handle::of(handle);
    match (handle.code.get(), handle.easy.message()) {
        (CURLE_OK, _) => Vec::new(),
        (code, message) if message.is_empty() => sengi_libcurl::describe(code).unwrap_or_default(),
        (_, message) => message,
    }
}

#[builtin]
fn curl_strerror(error_code: i64) -> Option<Vec<u8>> {
    sengi_libcurl::describe(error_code)
}

#[builtin]
fn curl_pause(#[php("CurlHandle")] handle: &Object, flags: i64) -> Throws<i64> {
    let code = Handle::of(handle).easy.pause(flags);
    check_pending().map(|()| code)
}

#[builtin]
fn curl_upkeep(#[php("CurlHandle")] handle: &Object) -> bool {
    let handle = Handle::of(handle);
    handle.note(handle.easy.keep_up())
}

#[builtin]
fn curl_escape(
    #[php("CurlHandle")]
    #[name("handle")]
    _handle: &Object,
    string: &[u8],
) -> OrFalse<Vec<u8>> {
    OrFalse::some(sengi_url::percent::rawurlencode(string))
}

#[builtin]
fn curl_unescape(
    #[php("CurlHandle")]
    #[name("handle")]
    _handle: &Object,
    string: &[u8],
) -> OrFalse<Vec<u8>> {
    let pieces: Vec<_> = string.split(|&byte| byte == b'+').map(sengi_url::percent::urldecode).collect();
    OrFalse::some(pieces.join(&b'+'))
}
