//! `ZipArchive`: its state, opening and closing, and what concerns the archive as a whole.

mod adding;
mod entries;
mod reading;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use sengi_core::error::{
    E_WARNING, argument_error, check_pending, deprecated, report, type_error, value_error, warning,
};
use sengi_core::value::numeric;
use sengi_core::{
    Callable, Native, Object, OrFalse, Path, Resource, ResourceState, Str, Throws, Value, View, basedir, builtin,
    prelude, process,
};
use sengi_files::{path, refuse, status};

use crate::archive::{Archive, Flags, check_utf8, mode};
use crate::fault::{Code, Fallible, Fault};
use crate::format::{Encryption, method};

prelude!("zip_archive.php");

const AFL_RDONLY: i64 = 2;
const AFL_IS_TORRENTZIP: i64 = 4;
const AFL_WANT_TORRENTZIP: i64 = 8;
const AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE: i64 = 16;
const CM_DEFAULT: i64 = -1;

#[derive(Default)]
struct Callbacks {
    /// With the share of the work that has to pass between two calls.
    progress: Option<(f64, Value)>,
    cancel: Option<Value>,
}

/// An archive from `open` to `close`. Streams watch it to know when it is gone.
pub struct Session {
    archive: RefCell<Archive>,
    callbacks: RefCell<Callbacks>,
    is_closed: Cell<bool>,
}

fn invoke<const N: usize>(callback: &Value, arguments: [Value; N]) -> Option<Value> {
    check_pending().ok()?;
    Callable::resolve(callback).ok()?.ok()?.call(arguments).ok()
}

/// What is thrown here stays pending.
fn is_cancellation(answer: &Value) -> bool {
    let is_number = match answer.view() {
        View::String(text) => numeric::parse(text).is_some(),
        view => !matches!(view, View::Array(_) | View::Object(_) | View::Resource(_)),
    };
    if !is_number {
        let callback = "callback provided to ZipArchive::registerCancelCallback()";
        type_error(format_args!("Return value of {callback} must be of type int, {} returned", answer.value_name()));
    }
    is_number && answer.to_int().is_ok_and(|number| number != 0)
}

impl Session {
    /// No object leads to the session any more, so the callbacks cannot reach the borrowed archive.
    fn close(&self) -> Fallible<()> {
        if self.is_closed.replace(true) {
            return Ok(());
        }
        let (Callbacks { progress, cancel }, mut reported) = (self.callbacks.take(), None);
        self.archive.borrow().save(|share| {
            if let Some((step, callback)) = &progress
                && reported.is_none_or(|last: f64| share - last > *step || share == 1.0)
            {
                reported = Some(share);
                invoke(callback, [share.into()]);
            }
            !cancel.as_ref().and_then(|callback| invoke(callback, [])).is_some_and(|answer| is_cancellation(&answer))
        })
    }
}

/// Saves an archive that the program does not close. It is a resource, since those are closed when the program ends
/// and objects are not freed then. Its id is negative, so that the program's own resources keep theirs.
struct Guard(Rc<Session>);

impl ResourceState for Guard {
    fn type_name(&self) -> &'static str {
        "Zip Archive"
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Err(fault) = self.0.close() {
            let stage = if process::is_closing_resources() { "PHP Request Shutdown" } else { "Unknown" };
            // What an error handler throws stays pending.
            report(E_WARNING, format_args!("{stage}: Cannot destroy the zip context: {fault}")).ok();
        }
    }
}

#[derive(Default)]
struct State {
    guard: RefCell<Option<Resource>>,
    fault: Cell<Fault>,
}

impl Native for State {}

impl State {
    fn session(&self) -> Option<Rc<Session>> {
        Some(self.guard.borrow().as_ref()?.state::<Guard>()?.0.clone())
    }

    fn close(&self) -> Fallible<()> {
        let (session, _guard) = (self.session(), self.guard.take());
        session.map_or(Ok(()), |session| session.close())
    }
}

fn state(this: &Object) -> &State {
    this.native_or(State::default)
}

fn session(this: &Object) -> Throws<Rc<Session>> {
    state(this).session().ok_or_else(|| value_error("Invalid or uninitialized Zip object"))
}

fn set_fault(this: &Object, fault: Fault) {
    state(this).fault.set(fault);
    this.set_field("status", fault.code as i64);
    this.set_field("statusSys", i64::from(fault.errno));
}

fn show(this: &Object, archive: Option<&Archive>) {
    this.set_field("numFiles", archive.map_or(0, Archive::count));
    this.set_field("filename", archive.map(|archive| archive.path.clone()).unwrap_or_default());
    this.set_field(
        "comment",
        archive.map(|archive| Flags::default().decode(&archive.comment, false)).unwrap_or_default(),
    );
}

/// Runs `action`, which must run no PHP code. A fault becomes the object's status.
fn attempt<T>(this: &Object, action: impl FnOnce(&mut Archive) -> Fallible<T>) -> Throws<Option<T>> {
    let outcome = action(&mut session(this)?.archive.borrow_mut());
    Ok(outcome.inspect_err(|&fault| set_fault(this, fault)).ok())
}

/// The same for a change that the properties may show.
fn change(this: &Object, action: impl FnOnce(&mut Archive) -> Fallible<()>) -> Throws<bool> {
    Ok(attempt(this, |archive| action(archive).map(|()| show(this, Some(archive))))?.is_some())
}

pub fn not_empty(text: &[u8], argument: usize) -> Throws<()> {
    if text.is_empty() { Err(argument_error(argument, "must not be empty")) } else { Ok(()) }
}

fn check_comment(comment: &[u8], argument: usize) -> Throws<()> {
    if comment.len() > u16::MAX.into() {
        Err(argument_error(argument, "must be less than 65535 bytes"))
    } else {
        Ok(())
    }
}

/// The full path of a file that the program may use.
pub fn permitted(filename: &[u8]) -> Throws<Option<Str>> {
    if !basedir::check(filename)? {
        return Ok(None);
    }
    let full = path::resolve(filename).or_else(|| path::absolute(filename).map(Str::from));
    full.map_or_else(|| refuse("No such file or directory"), |full| Ok(Some(full)))
}

#[builtin(name = "ZipArchive::open", returns = "int|bool")]
fn open(this: &Object, filename: Path, #[default(0)] flags: i64) -> Throws<Value> {
    not_empty(&filename, 1)?;
    let Some(path) = permitted(&filename)? else { return Ok(Value::FALSE) };
    show(this, None);
    if state(this).close().is_err() {
        return warning("Empty string as source").map(|()| Value::FALSE);
    }
    let mut flags = flags;
    let is_empty =
        status::of_path(&path, true).is_some_and(|status| status.field("size") == 0 && !status.is_directory());
    if is_empty && flags & (mode::OVERWRITE | mode::READ_ONLY) == 0 {
        deprecated("Using empty file as ZipArchive is deprecated")?;
        flags |= mode::OVERWRITE;
    }
    let archive = match Archive::open(path, flags) {
        Ok(archive) => archive,
        Err(fault) => return Ok((fault.code as i64).into()),
    };
    show(this, Some(&archive));
    set_fault(this, Fault::default());
    let session = Session { archive: archive.into(), callbacks: RefCell::default(), is_closed: false.into() };
    // A callback may have opened another archive meanwhile.
    drop(state(this).guard.take());
    state(this).guard.replace(Some(Resource::with_id(-this.id(), Rc::new(Guard(session.into())))));
    check_pending().map(|()| Value::TRUE)
}

#[builtin(name = "ZipArchive::setPassword")]
fn set_password(this: &Object, password: &[u8]) -> Throws<bool> {
    let session = session(this)?;
    if !password.is_empty() {
        session.archive.borrow_mut().password = Some(password.to_vec());
    }
    Ok(!password.is_empty())
}

#[builtin(name = "ZipArchive::close")]
fn close(this: &Object) -> Throws<bool> {
    session(this)?;
    let outcome = state(this).close();
    show(this, None);
    set_fault(this, outcome.err().unwrap_or_default());
    check_pending()?;
    outcome.map_or_else(refuse, |()| Ok(true))
}

#[builtin(name = "ZipArchive::count")]
fn count(this: &Object) -> Throws<usize> {
    Ok(session(this)?.archive.borrow().count())
}

#[builtin(name = "ZipArchive::getStatusString")]
fn status_string(this: &Object) -> String {
    state(this).fault.get().to_string()
}

#[builtin(name = "ZipArchive::clearError")]
fn clear_error(this: &Object) {
    set_fault(this, Fault::default());
}

#[builtin(name = "ZipArchive::setArchiveComment")]
fn set_comment(this: &Object, comment: &[u8]) -> Throws<bool> {
    session(this)?;
    check_comment(comment, 1)?;
    change(this, |archive| {
        archive.check_writable()?;
        check_utf8(comment).map(|()| archive.comment = comment.to_vec())
    })
}

#[builtin(name = "ZipArchive::getArchiveComment")]
fn comment(this: &Object, #[default(0)] flags: i64) -> Throws<OrFalse<Str>> {
    let flags = Flags(flags);
    let comment = attempt(this, |archive| {
        Ok(flags.decode(if flags.has(Flags::UNCHANGED) { &archive.original_comment } else { &archive.comment }, false))
    });
    comment.map(OrFalse)
}

#[builtin(name = "ZipArchive::setArchiveFlag")]
fn set_flag(this: &Object, flag: i64, value: i64) -> Throws<bool> {
    let is_on = value != 0;
    change(this, |archive| match flag {
        AFL_RDONLY if is_on == archive.is_read_only => Ok(()),
        AFL_RDONLY if archive.was_opened_read_only => Err(Code::ReadOnly.into()),
        AFL_RDONLY if archive.is_changed() => Err(Code::Changed.into()),
        AFL_RDONLY => {
            archive.is_read_only = is_on;
            Ok(())
        }
        AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE => {
            archive.check_writable().map(|()| archive.keeps_empty_file = is_on)
        }
        AFL_WANT_TORRENTZIP => archive.check_writable().map(|()| archive.wants_torrent = is_on),
        _ => Err(Code::Invalid.into()),
    })
}

#[builtin(name = "ZipArchive::getArchiveFlag")]
fn flag(this: &Object, flag: i64, #[default(0)] flags: i64) -> Throws<i64> {
    let session = session(this)?;
    let archive = session.archive.borrow();
    let is_current = !Flags(flags).has(Flags::UNCHANGED);
    let states = [
        (AFL_RDONLY, if is_current { archive.is_read_only } else { archive.was_opened_read_only }),
        (AFL_IS_TORRENTZIP, archive.is_torrent),
        (AFL_WANT_TORRENTZIP, is_current && archive.wants_torrent),
        (AFL_CREATE_OR_KEEP_FILE_FOR_EMPTY_ARCHIVE, is_current && archive.keeps_empty_file),
    ];
    Ok(states.into_iter().any(|(known, is_on)| flag & known != 0 && is_on).into())
}

#[builtin(name = "ZipArchive::unchangeArchive")]
fn unchange_archive(this: &Object) -> Throws<bool> {
    change(this, |archive| {
        archive.revert_own();
        Ok(())
    })
}

#[builtin(name = "ZipArchive::unchangeAll")]
fn unchange_all(this: &Object) -> Throws<bool> {
    change(this, |archive| {
        archive.revert_all();
        Ok(())
    })
}

#[builtin(name = "ZipArchive::registerProgressCallback")]
fn register_progress(this: &Object, rate: f64, callback: &Callable) -> Throws<bool> {
    let earlier = session(this)?.callbacks.borrow_mut().progress.replace((rate, callback.to_closure().into()));
    drop(earlier);
    check_pending().map(|()| true)
}

#[builtin(name = "ZipArchive::registerCancelCallback")]
fn register_cancel(this: &Object, callback: &Callable) -> Throws<bool> {
    let earlier = session(this)?.callbacks.borrow_mut().cancel.replace(callback.to_closure().into());
    drop(earlier);
    check_pending().map(|()| true)
}

/// The inner `None` is the default method.
fn compression_method(number: i64) -> Option<Option<u16>> {
    let known = [method::STORE, method::DEFLATE, method::BZIP2].into_iter().find(|&method| i64::from(method) == number);
    (known.is_some() || number == CM_DEFAULT).then_some(known)
}

#[builtin(name = "ZipArchive::isCompressionMethodSupported")]
fn supports_compression(method: i64, #[default(true)] _enc: bool) -> bool {
    compression_method(method).is_some()
}

#[builtin(name = "ZipArchive::isEncryptionMethodSupported")]
fn supports_encryption(method: i64, #[default(true)] _enc: bool) -> bool {
    Encryption::numbered(method) != Encryption::Unknown
}
