//! Filters, which change bytes on their way into or out of a stream.

mod base64;
mod built_in;
mod dechunk;
mod quoted_printable;
mod user;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use sengi_core::error::{check_pending, type_error};
use sengi_core::{Array, OrFalse, Resource, ResourceState, Str, Throws, Value, builtin, constants, registry};

pub use self::built_in::{Converter, Malformed};
use crate::{Stream, refuse};

constants! {
    pub const STREAM_FILTER_READ: i64 = 1;
    pub const STREAM_FILTER_WRITE: i64 = 2;
    pub const STREAM_FILTER_ALL: i64 = 3;
}

/// How much a filter should give up of what it holds back.
#[derive(Clone, Copy, PartialEq)]
pub enum Flush {
    No,
    Partial,
    /// Nothing will follow.
    Final,
}

pub enum Verdict {
    /// The buckets for the next filter.
    PassOn(Vec<Str>),
    FeedMe,
    Fatal,
}

pub trait Filter {
    /// What becomes of some buckets, and how many of their bytes were taken.
    fn pass(&self, buckets: Vec<Str>, flush: Flush) -> Throws<(Verdict, usize)>;
}

/// Makes the filters of another crate: `register!(FACTORIES, Factory, Factory { pattern: "zlib.*", create });`.
pub struct Factory {
    /// A prefix of names, followed by `*`.
    pub pattern: &'static str,
    pub create: fn(name: &Str, params: Option<&Value>) -> Creation,
}

/// `None` if there is no such filter.
pub type Creation = Throws<Option<Rc<dyn Filter>>>;

sengi_core::table! {
    pub static FACTORIES: Factory;
}

fn factory_for(name: &Str) -> Option<&'static Factory> {
    registry::present(&FACTORIES).find(|factory| name.starts_with(factory.pattern.trim_end_matches('*').as_bytes()))
}

/// The filters of one direction.
#[derive(Default)]
pub struct Chain {
    filters: RefCell<Vec<Rc<dyn Filter>>>,
    is_running: Cell<bool>,
}

impl Chain {
    pub fn is_empty(&self) -> bool {
        self.filters.borrow().is_empty()
    }

    pub fn is_running(&self) -> bool {
        self.is_running.get()
    }

    /// The last verdict, and how many bytes the first filter took.
    pub fn pass(&self, bytes: &[u8], flush: Flush) -> Throws<(Verdict, usize)> {
        let buckets = if bytes.is_empty() { Vec::new() } else { vec![bytes.into()] };
        self.pass_from(0, buckets, flush, flush)
    }

    /// The filter at `first` is flushed in one way, and those after it in another.
    fn pass_from(&self, first: usize, buckets: Vec<Str>, flush: Flush, later: Flush) -> Throws<(Verdict, usize)> {
        let filters = self.filters.borrow()[first..].to_vec();
        let (mut verdict, mut consumed) = (Verdict::PassOn(buckets), None);
        for filter in filters {
            let Verdict::PassOn(buckets) = verdict else { break };
            let was_running = self.is_running.replace(true);
            let outcome = filter.pass(buckets, if consumed.is_none() { flush } else { later });
            self.is_running.set(was_running);
            let (next, taken) = outcome?;
            verdict = next;
            consumed.get_or_insert(taken);
        }
        Ok((verdict, consumed.unwrap_or(0)))
    }

    /// What a filter still holds, as the rest of the chain leaves it. `None` if it is not in this chain.
    fn empty_out(&self, filter: &Rc<dyn Filter>) -> Throws<Option<Verdict>> {
        let index = self.filters.borrow().iter().position(|own| Rc::ptr_eq(own, filter));
        let Some(index) = index else { return Ok(None) };
        Ok(Some(self.pass_from(index, Vec::new(), Flush::Final, Flush::No)?.0))
    }
}

/// What a program holds to remove a filter by. The stream owns the filter.
struct Handle {
    stream: Weak<Stream>,
    filter: Weak<dyn Filter>,
}

impl ResourceState for Handle {
    fn type_name(&self) -> &'static str {
        "stream filter"
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Front,
    Back,
}

/// Adds a filter for each of the `directions`, or else for those that the stream was opened for. Gives the last.
pub fn attach(
    resource: &Resource,
    name: &Str,
    directions: i64,
    params: Option<&Value>,
    end: End,
) -> Throws<Option<Weak<dyn Filter>>> {
    attach_to(&*Stream::of(resource, 1)?, resource.id(), name, directions, params, end)
}

/// Undoes HTTP's chunked coding from here on, in a stream that is not a resource yet.
pub fn dechunk(stream: &Stream) -> Throws<()> {
    attach_to(stream, 0, &"dechunk".into(), STREAM_FILTER_READ, None, End::Back).map(drop)
}

fn attach_to(
    stream: &Stream,
    resource_id: i64,
    name: &Str,
    directions: i64,
    params: Option<&Value>,
    end: End,
) -> Throws<Option<Weak<dyn Filter>>> {
    let mut last = None;
    let chains =
        [(STREAM_FILTER_READ, &b"r+"[..], &stream.read_filters), (STREAM_FILTER_WRITE, b"wa+", &stream.write_filters)];
    for (direction, letters, chain) in chains {
        let is_implied =
            directions & STREAM_FILTER_ALL == 0 && stream.mode.iter().any(|letter| letters.contains(letter));
        if directions & direction == 0 && !is_implied {
            continue;
        }
        let filter = match user::class_for(name) {
            _ if let Some(factory) = factory_for(name) => (factory.create)(name, params),
            Some(class) if !built_in::claims(name) => user::create(name, &class, params, resource_id),
            _ if built_in::claims(name) => built_in::create(name, params),
            _ => return refuse(format_args!("Unable to locate filter \"{name}\"")),
        };
        // The warning comes even while what the filter's class has thrown is pending.
        let Ok(Some(filter)) = filter else {
            return refuse(format_args!("Unable to create or locate filter \"{name}\""));
        };
        if direction == STREAM_FILTER_READ && end == End::Back && stream.buffered() > 0 {
            let buffered = stream.withdraw_buffered();
            match filter.pass(vec![Str::new(&buffered)], Flush::No)?.0 {
                Verdict::PassOn(buckets) => {
                    for bucket in buckets.iter() {
                        stream.supply(bucket);
                    }
                }
                Verdict::FeedMe => {}
                Verdict::Fatal => {
                    stream.supply(&buffered);
                    return refuse("Filter failed to process pre-buffered data");
                }
            }
        }
        last = Some(Rc::downgrade(&filter));
        let mut filters = chain.filters.borrow_mut();
        let index = if end == End::Front { 0 } else { filters.len() };
        filters.insert(index, filter);
    }
    Ok(last)
}

fn handle(stream: &Resource, filter: Option<Weak<dyn Filter>>) -> OrFalse<Resource> {
    let both = stream.state().zip(filter);
    both.map(|(stream, filter)| Resource::new(Handle { stream: Rc::downgrade(&stream), filter })).into()
}

#[builtin]
fn stream_filter_append(
    stream: &Resource,
    filter_name: &Str,
    #[default(0)] mode: i64,
    #[optional] params: Option<&Value>,
) -> Throws<OrFalse<Resource>> {
    Ok(handle(stream, attach(stream, filter_name, mode, params, End::Back)?))
}

#[builtin]
fn stream_filter_prepend(
    stream: &Resource,
    filter_name: &Str,
    #[default(0)] mode: i64,
    #[optional] params: Option<&Value>,
) -> Throws<OrFalse<Resource>> {
    Ok(handle(stream, attach(stream, filter_name, mode, params, End::Front)?))
}

#[builtin]
fn stream_filter_remove(stream_filter: &Resource) -> Throws<bool> {
    let invalid = || type_error("stream_filter_remove(): supplied resource is not a valid stream filter resource");
    let alive = |handle: Rc<Handle>| handle.stream.upgrade().zip(handle.filter.upgrade());
    let (stream, filter) = stream_filter.state().and_then(alive).ok_or_else(invalid)?;
    let is_flushed = match (stream.read_filters.empty_out(&filter)?, stream.write_filters.empty_out(&filter)?) {
        (Some(Verdict::PassOn(buckets)), _) => {
            for bucket in buckets.iter() {
                stream.supply(bucket);
            }
            true
        }
        (Some(verdict), _) => matches!(verdict, Verdict::FeedMe),
        (None, verdict) => stream.write_verdict(verdict.unwrap_or(Verdict::FeedMe))?,
    };
    if !is_flushed {
        return refuse("Unable to flush filter, not removing");
    }
    stream_filter.close();
    for chain in [&stream.read_filters, &stream.write_filters] {
        chain.filters.borrow_mut().retain(|own| !Rc::ptr_eq(own, &filter));
    }
    drop(filter);
    check_pending().map(|()| true)
}

#[builtin]
fn stream_get_filters() -> Array {
    let others = registry::present(&FACTORIES).map(|factory| factory.pattern);
    Array::list(others.chain(built_in::NAMES).map(Str::from).chain(user::names()))
}
