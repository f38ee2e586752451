//! What happens during a transfer, passed on to the program's callbacks and streams.
//!
//! An exception cannot cross libcurl. It stays pending, the transfer is aborted, and no further callback runs.

use std::rc::Rc;

use sengi_core::error::{check_pending, type_error, value_error, warning};
use sengi_core::object::weak::WeakObject;
use sengi_core::{Object, Throws, Value, output};
use sengi_libcurl::{Connection, Events};

use crate::constants::*;
use crate::handle::{Handle, Sink};

const ABORT_READING: usize = 0x1000_0000;
const ABORT_WRITING: usize = 0xffff_ffff;

/// For one `CurlHandle`, which it does not keep alive.
pub struct Dispatcher(WeakObject);

pub fn forget_closed_streams(handle: &Handle) -> Throws<()> {
    let names = [
        (CURLOPT_STDERR, "STDERR"),
        (CURLOPT_INFILE, "INFILE"),
        (CURLOPT_WRITEHEADER, "WRITEHEADER"),
        (CURLOPT_FILE, "FILE"),
    ];
    for (option, name) in names {
        if handle.choices.borrow().streams.get(&option).is_some_and(|stream| stream.is_closed()) {
            crate::options::set_stream(handle, option, None);
            warning(format_args!(
                "CURLOPT_{name} resource has gone away, resetting to {}",
                if option == CURLOPT_STDERR { "stderr" } else { "default" }
            ))?;
        }
    }
    Ok(())
}

/// The result of the callback for an option, if there is one.
fn call(object: &Object, option: i64, arguments: impl FnOnce() -> Vec<Value>) -> Throws<Option<Value>> {
    let callback = Handle::of(object).choices.borrow().callbacks.get(&option).cloned();
    callback.map(|callback| callback.call_list([object.into()].into_iter().chain(arguments()).collect())).transpose()
}

fn deliver(object: &Object, bytes: &[u8], sink: Sink, [stream, callback]: [i64; 2]) -> Throws<usize> {
    let handle = Handle::of(object);
    match sink {
        Sink::Default if stream == CURLOPT_FILE => output::write(bytes),
        Sink::Default => {}
        Sink::Result => handle.received.borrow_mut().append(bytes),
        Sink::Stream => {
            return Ok(handle.stream(stream).map(|stream| stream.write(bytes)).transpose()?.flatten().unwrap_or(0));
        }
        Sink::Callback => {
            return Ok(call(object, callback, || vec![bytes.into()])?.unwrap_or_default().to_int()? as usize);
        }
    }
    Ok(bytes.len())
}

fn supply(object: &Object, into: &mut [u8]) -> Throws<usize> {
    let handle = Handle::of(object);
    let stream = handle.choices.borrow().streams.get(&CURLOPT_INFILE).cloned();
    let bytes = match call(object, CURLOPT_READFUNCTION, || vec![stream.into(), into.len().into()])? {
        Some(answer) if let Some(code) = answer.as_int() => return Ok(code as usize),
        Some(answer) => answer.into_str(),
        None => handle.stream(CURLOPT_INFILE).map(|stream| stream.read(into.len())).transpose()?.flatten(),
    };
    let bytes = bytes.unwrap_or_default();
    let count = bytes.len().min(into.len());
    into[..count].copy_from_slice(&bytes[..count]);
    Ok(count)
}

fn trace(object: &Object, kind: i64, text: &[u8]) -> Throws<()> {
    let handle = Handle::of(object);
    let is_called = call(object, CURLOPT_DEBUGFUNCTION, || vec![kind.into(), text.into()])?.is_some();
    if is_called || handle.choices.borrow().tracks_request {
        if kind == CURLINFO_HEADER_OUT {
            handle.request.replace(Some(text.into()));
        }
        return Ok(());
    }
    let Some(mark) = [b"* ", b"< ", b"> "].get(kind as usize) else { return Ok(()) };
    let line = [&mark[..], text].concat();
    match handle.stream(CURLOPT_STDERR) {
        Some(stream) => _ = stream.write(&line)?,
        None => output::write_error(&line),
    }
    Ok(())
}

fn permit(object: &Object, Connection { remote, local }: Connection) -> Throws<i64> {
    const DEMAND: &str =
        "The CURLOPT_PREREQFUNCTION callback must return either CURL_PREREQFUNC_OK or CURL_PREREQFUNC_ABORT";
    let answer = call(object, CURLOPT_PREREQFUNCTION, || {
        vec![remote.0.into(), local.0.into(), remote.1.into(), local.1.into()]
    })?;
    match answer.map_or(Some(CURL_PREREQFUNC_OK), |answer| answer.as_int()) {
        Some(verdict @ (CURL_PREREQFUNC_OK | CURL_PREREQFUNC_ABORT)) => Ok(verdict),
        Some(_) => Err(value_error(DEMAND)),
        None => Err(type_error(DEMAND)),
    }
}

impl Dispatcher {
    pub fn attach(object: &Object) {
        let handle = Handle::of(object);
        handle.id.set(object.id());
        handle.easy.listen(Some(Rc::new(Dispatcher(WeakObject::new(object, None)))));
    }

    /// `None` once something has been thrown.
    fn run<T>(&self, action: impl FnOnce(&Object) -> Throws<T>) -> Option<T> {
        check_pending().ok()?;
        action(&self.0.get()?).ok()
    }
}

impl Events for Dispatcher {
    fn write(&self, bytes: &[u8]) -> usize {
        let sink = |object: &Object| Handle::of(object).choices.borrow().body;
        self.run(|object| deliver(object, bytes, sink(object), [CURLOPT_FILE, CURLOPT_WRITEFUNCTION]))
            .unwrap_or(ABORT_WRITING)
    }

    fn header(&self, line: &[u8]) -> usize {
        let sink = |object: &Object| Handle::of(object).choices.borrow().headers;
        self.run(|object| deliver(object, line, sink(object), [CURLOPT_WRITEHEADER, CURLOPT_HEADERFUNCTION]))
            .unwrap_or(ABORT_WRITING)
    }

    fn read(&self, into: &mut [u8]) -> usize {
        self.run(|object| supply(object, into)).unwrap_or(ABORT_READING)
    }

    fn progress(&self, amounts: [i64; 4]) -> i32 {
        let arguments = || amounts.map(Value::from).to_vec();
        let answer = self.run(|object| match call(object, CURLOPT_XFERINFOFUNCTION, arguments)? {
            Some(answer) => answer.to_int(),
            None => call(object, CURLOPT_PROGRESSFUNCTION, arguments)?.unwrap_or_default().to_int(),
        });
        (answer != Some(0)).into()
    }

    fn debug(&self, kind: i32, text: &[u8]) {
        self.run(|object| trace(object, kind.into(), text));
    }

    fn before_request(&self, connection: Connection) -> i32 {
        self.run(|object| permit(object, connection)).unwrap_or(CURL_PREREQFUNC_ABORT) as i32
    }
}
