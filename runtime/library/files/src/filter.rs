//! Filters, which change bytes on their way into or out of a stream.

mod built_in;
mod user;

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use sengi_core::error::type_error;
use sengi_core::{Array, OrFalse, Resource, ResourceState, Str, Throws, Value, builtin, constants};

use crate::{Stream, refuse};

constants! {
    pub const STREAM_FILTER_READ: i64 = 1;
    pub const STREAM_FILTER_WRITE: i64 = 2;
    pub const STREAM_FILTER_ALL: i64 = 3;
}

pub trait Filter {
    /// What comes out for some input, or `None` for a failure. The last call gives up whatever was held back.
    fn pass(&self, input: Vec<u8>, is_last: bool) -> Throws<Option<Vec<u8>>>;
}

/// The filters of one direction.
#[derive(Default)]
pub struct Chain(RefCell<Vec<Rc<dyn Filter>>>);

impl Chain {
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn pass(&self, input: Vec<u8>, is_last: bool) -> Throws<Option<Vec<u8>>> {
        self.pass_from(0, input, is_last)
    }

    fn pass_from(&self, first: usize, mut bytes: Vec<u8>, is_last: bool) -> Throws<Option<Vec<u8>>> {
        let filters = self.0.borrow()[first..].to_vec();
        for (index, filter) in filters.iter().enumerate() {
            if index > 0 && bytes.is_empty() && !is_last {
                break;
            }
            let Some(output) = filter.pass(bytes, is_last)? else { return Ok(None) };
            bytes = output;
        }
        Ok(Some(bytes))
    }

    /// Takes a filter out, and gives what it still held as the rest of the chain leaves it.
    fn remove(&self, filter: &Rc<dyn Filter>) -> Throws<Option<Vec<u8>>> {
        let Some(index) = self.0.borrow().iter().position(|own| Rc::ptr_eq(own, filter)) else { return Ok(None) };
        self.0.borrow_mut().remove(index);
        match filter.pass(Vec::new(), true)? {
            Some(held) if !held.is_empty() => self.pass_from(index, held, false),
            held => Ok(held),
        }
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
    let (stream, mut last) = (Stream::of(resource, 1)?, None);
    let chains =
        [(STREAM_FILTER_READ, &b"r+"[..], &stream.read_filters), (STREAM_FILTER_WRITE, b"wa+", &stream.write_filters)];
    for (direction, letters, chain) in chains {
        let is_implied =
            directions & STREAM_FILTER_ALL == 0 && stream.mode.iter().any(|letter| letters.contains(letter));
        if directions & direction == 0 && !is_implied {
            continue;
        }
        let filter = match built_in::create(name, params)? {
            None => user::create(name, params, resource.id())?,
            built_in => built_in,
        };
        let Some(filter) = filter else { return Ok(None) };
        if direction == STREAM_FILTER_READ && end == End::Back && stream.buffered() > 0 {
            let Some(filtered) = filter.pass(stream.withdraw_buffered(), false)? else {
                return refuse("Filter failed to process pre-buffered data");
            };
            stream.supply(&filtered);
        }
        last = Some(Rc::downgrade(&filter));
        let mut filters = chain.0.borrow_mut();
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
    stream_filter.close();
    stream.supply(&stream.read_filters.remove(&filter)?.unwrap_or_default());
    stream.write_unfiltered(&stream.write_filters.remove(&filter)?.unwrap_or_default()).map(|_| true)
}

#[builtin]
fn stream_get_filters() -> Array {
    Array::list(built_in::NAMES.map(Str::from).into_iter().chain(user::names()))
}
