//! Filters that a class of the program's own implements, and the buckets that they pass bytes in.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use sengi_core::error::{argument_error, is_pending, type_error, warning};
use sengi_core::{
    Class, Global, Object, Reference, Resource, ResourceState, Str, Throws, Value, builtin, constants, prelude, stack,
};

use super::Filter;
use crate::refuse;

prelude!("filters.php");

constants! {
    const PSFS_ERR_FATAL: i64 = 0;
    const PSFS_FEED_ME: i64 = 1;
    const PSFS_PASS_ON: i64 = 2;
    const PSFS_FLAG_NORMAL: i64 = 0;
    const PSFS_FLAG_FLUSH_INC: i64 = 1;
    const PSFS_FLAG_FLUSH_CLOSE: i64 = 2;
}

/// Names, which may end in `.*`, with their classes.
static REGISTERED: Global<RefCell<Vec<(Str, Str)>>> = Global::new(RefCell::new(Vec::new()));

pub fn names() -> Vec<Str> {
    REGISTERED.borrow().iter().map(|(name, _)| name.clone()).collect()
}

#[builtin(observes_lifetimes)]
fn stream_filter_register(filter_name: &Str, class: &Str) -> Throws<bool> {
    if let Some(index) = [filter_name, class].iter().position(|text| text.is_empty()) {
        return Err(argument_error(index + 1, "must be a non-empty string"));
    }
    let is_new = !names().contains(filter_name) && !super::built_in::NAMES.iter().any(|name| filter_name == *name);
    REGISTERED.borrow_mut().extend(is_new.then(|| (filter_name.clone(), class.clone())));
    Ok(is_new)
}

fn class_for(name: &Str) -> Option<Str> {
    let wildcards = memchr::memrchr_iter(b'.', name).map(|dot| Str::concat(&[&name[..=dot], b"*"]));
    let registered =
        |pattern| REGISTERED.borrow().iter().find(|(name, _)| *name == pattern).map(|(_, class)| class.clone());
    [name.clone()].into_iter().chain(wildcards).find_map(registered)
}

struct UserFilter {
    object: Object,
    /// The stream owns the filter, so only its id is kept.
    stream: i64,
}

/// A new filter, or `None` after a warning.
pub fn create(name: &Str, params: Option<&Value>, stream: i64) -> Throws<Option<Rc<dyn Filter>>> {
    let Some(class) = class_for(name) else { return refuse(format_args!("Unable to locate filter \"{name}\"")) };
    match Class::find(&class)? {
        None => {
            warning(format_args!("User-filter \"{name}\" requires class \"{class}\", but that class is not defined"))?
        }
        Some(class) => {
            let object = class.instantiate()?;
            object.set(&"filtername".into(), name.into(), Some(class))?;
            object.set(&"params".into(), params.into(), Some(class))?;
            if class.method(b"oncreate").is_none() || object.call_method("oncreate", [])?.as_bool() != Some(false) {
                return Ok(Some(Rc::new(UserFilter { object, stream })));
            }
        }
    }
    refuse(format_args!("Unable to create or locate filter \"{name}\""))
}

impl UserFilter {
    fn show_stream(&self, stream: Option<Resource>) -> Throws<()> {
        let class = self.object.class();
        class.property("stream").map_or(Ok(()), |_| self.object.set(&"stream".into(), stream.into(), Some(class)))
    }
}

impl Filter for UserFilter {
    fn pass(&self, input: Vec<u8>, is_last: bool) -> Throws<Option<Vec<u8>>> {
        let arriving = Brigade(RefCell::new((!input.is_empty()).then(|| input.into()).into_iter().collect()));
        let (arriving, leaving) = (Resource::new(arriving), Resource::new(Brigade::default()));
        self.show_stream(Resource::all().into_iter().find(|resource| resource.id() == self.stream))?;
        let arguments =
            [arriving.clone().into(), leaving.clone().into(), Reference::new(0.into()).into(), is_last.into()];
        let verdict = self.object.call_method("filter", arguments)?.to_int()?;
        self.show_stream(None)?;
        if !Brigade::of(&arriving)?.0.borrow().is_empty() {
            warning("Unprocessed filter buckets remaining on input brigade")?;
        }
        Ok(match verdict {
            PSFS_PASS_ON => Some(Brigade::of(&leaving)?.0.take().iter().flat_map(|bytes| bytes.to_vec()).collect()),
            PSFS_ERR_FATAL => None,
            _ => Some(Vec::new()),
        })
    }
}

impl Drop for UserFilter {
    fn drop(&mut self) {
        if !is_pending() && self.object.class().method(b"onclose").is_some() {
            // What it throws stays pending.
            self.object.call_method("onclose", []).ok();
        }
    }
}

#[derive(Default)]
struct Brigade(RefCell<VecDeque<Str>>);

impl ResourceState for Brigade {
    fn type_name(&self) -> &'static str {
        "userfilter.bucket brigade"
    }
}

impl Brigade {
    fn of(resource: &Resource) -> Throws<Rc<Brigade>> {
        let complaint = "supplied resource is not a valid userfilter.bucket brigade resource";
        resource.state().ok_or_else(|| type_error(format_args!("{}(): {complaint}", stack::running_name())))
    }
}

/// Programs see this resource, but the bytes are in the object's `data`.
struct Bucket;

impl ResourceState for Bucket {
    fn type_name(&self) -> &'static str {
        "userfilter.bucket"
    }
}

fn new_bucket(bytes: Str) -> Object {
    let bucket = Class::builtin("StreamBucket").instantiate_builtin();
    bucket.set_field("bucket", Resource::new(Bucket));
    bucket.set_field("datalen", bytes.len());
    bucket.set_field("dataLength", bytes.len());
    bucket.set_field("data", bytes);
    bucket
}

#[builtin(returns = "StreamBucket")]
fn stream_bucket_new(#[shown("")] _stream: &Value, buffer: &Str) -> Object {
    new_bucket(buffer.clone())
}

#[builtin(returns = "?StreamBucket")]
fn stream_bucket_make_writeable(brigade: &Resource) -> Throws<Option<Object>> {
    Ok(Brigade::of(brigade)?.0.borrow_mut().pop_front().map(new_bucket))
}

#[builtin]
fn stream_bucket_append(brigade: &Resource, #[php("StreamBucket")] bucket: &Object) -> Throws<()> {
    Brigade::of(brigade)
        .map(|brigade| brigade.0.borrow_mut().push_back(bucket.field("data").into_str().unwrap_or_default()))
}

#[builtin]
fn stream_bucket_prepend(brigade: &Resource, #[php("StreamBucket")] bucket: &Object) -> Throws<()> {
    Brigade::of(brigade)
        .map(|brigade| brigade.0.borrow_mut().push_front(bucket.field("data").into_str().unwrap_or_default()))
}
