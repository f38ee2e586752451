//! Filters that a class of the program's own implements, and the buckets that they pass bytes in.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use sengi_core::error::{argument_error, error, is_pending, type_error, warning};
use sengi_core::{
    Class, Global, Object, Reference, Resource, ResourceState, Str, Throws, Value, builtin, constants, prelude, stack,
};

use super::{End, Filter, Flush, Verdict};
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

#[builtin]
fn stream_filter_register(filter_name: &Str, class: &Str) -> Throws<bool> {
    if let Some(index) = [filter_name, class].iter().position(|text| text.is_empty()) {
        return Err(argument_error(index + 1, "must be a non-empty string"));
    }
    let is_new = !names().contains(filter_name) && !super::built_in::NAMES.iter().any(|name| filter_name == *name);
    REGISTERED.borrow_mut().extend(is_new.then(|| (filter_name.clone(), class.clone())));
    Ok(is_new)
}

/// The class that was registered under exactly this name.
pub fn class_named(name: &Str) -> Option<Str> {
    REGISTERED.borrow().iter().find(|(registered, _)| registered == name).map(|(_, class)| class.clone())
}

pub fn class_for(name: &Str) -> Option<Str> {
    let mut wildcards = memchr::memrchr_iter(b'.', name).map(|dot| Str::concat(&[&name[..=dot], b"*"]));
    class_named(name).or_else(|| wildcards.find_map(|pattern| class_named(&pattern)))
}

struct UserFilter {
    object: Object,
    /// The stream owns the filter, so only its id is kept.
    stream: i64,
}

/// A new filter, unless its class is missing or declines.
pub fn create(name: &Str, class: &Str, params: Option<&Value>, stream: i64) -> Throws<Option<Rc<dyn Filter>>> {
    let Some(class) = Class::find(class)? else {
        return refuse(format_args!(
            "User-filter \"{name}\" requires class \"{class}\", but that class is not defined"
        ));
    };
    let object = class.instantiate()?;
    object.set(&"filtername".into(), name.into(), Some(class))?;
    object.set(&"params".into(), params.into(), Some(class))?;
    if class.method(b"oncreate").is_some() && object.call_method("oncreate", [])?.as_bool() == Some(false) {
        return Ok(None);
    }
    Ok(Some(Rc::new(UserFilter { object, stream })))
}

impl UserFilter {
    /// A stream that is being freed shows as closed.
    fn stream(&self) -> Resource {
        Resource::find(self.stream).unwrap_or_else(|| {
            let gone = Resource::with_id(self.stream, Rc::new(Bucket::default()));
            gone.close();
            gone
        })
    }

    fn call_filter(&self, arguments: [Value; 4]) -> Throws<Value> {
        let class = self.object.class();
        if class.method(b"filter").or(class.method(b"__call")).is_none() {
            let why = format_args!("class {class} does not have a method \"filter\"");
            return Err(error(format_args!("Invalid callback {class}::filter, {why}")));
        }
        self.object.call_method("filter", arguments)
    }

    /// Only an object that has the property is told.
    fn show_stream(&self, stream: Option<Resource>) -> Throws<()> {
        let (name, class) = (Str::from("stream"), self.object.class());
        if class.property("stream").is_some() || Value::from(self.object.clone()).to_array()?.contains(&name) {
            self.object.set(&name, stream.into(), Some(class))?;
        }
        Ok(())
    }
}

impl Filter for UserFilter {
    fn pass(&self, buckets: Vec<Str>, flush: Flush) -> Throws<(Verdict, usize)> {
        let arriving = Brigade(RefCell::new(buckets.into_iter().map(|bytes| (0, bytes)).collect()));
        let (arriving, leaving) = (Resource::new(arriving), Resource::new(Brigade::default()));
        let consumed = Reference::new(0.into());
        let closing = flush == Flush::Final;
        let arguments = [arriving.clone().into(), leaving.clone().into(), consumed.clone().into(), closing.into()];
        let answer = self.show_stream(Some(self.stream())).and_then(|()| {
            let answer = self.call_filter(arguments);
            // Even after a throw, so that the object does not keep its own stream open.
            self.show_stream(None).and(answer)
        });
        let is_callable = self.object.class().method(b"filter").is_some();
        if is_callable && !Brigade::of(&arriving)?.0.borrow().is_empty() {
            warning("Unprocessed filter buckets remaining on input brigade")?;
        }
        let verdict = match answer?.to_int()? {
            PSFS_PASS_ON => {
                Verdict::PassOn(Brigade::of(&leaving)?.0.take().into_iter().map(|(_, bytes)| bytes).collect())
            }
            PSFS_ERR_FATAL => Verdict::Fatal,
            _ => Verdict::FeedMe,
        };
        Ok((verdict, consumed.get().to_int()?.max(0) as usize))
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

/// Each bucket with the id of its resource, or 0 if the program has not had it.
#[derive(Default)]
struct Brigade(RefCell<VecDeque<(i64, Str)>>);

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
#[derive(Default)]
struct Bucket {
    has_been_added: Cell<bool>,
}

impl ResourceState for Bucket {
    fn type_name(&self) -> &'static str {
        "userfilter.bucket"
    }
}

fn new_bucket(bytes: Str) -> Object {
    let bucket = Class::builtin("StreamBucket").instantiate_builtin();
    bucket.set_field("bucket", Resource::new(Bucket::default()));
    bucket.set_field("datalen", bytes.len());
    bucket.set_field("dataLength", bytes.len());
    bucket.set_field("data", bytes);
    bucket
}

#[builtin(returns = "StreamBucket")]
fn stream_bucket_new(_stream: &Resource, buffer: &Str) -> Object {
    new_bucket(buffer.clone())
}

#[builtin(returns = "?StreamBucket")]
fn stream_bucket_make_writeable(brigade: &Resource) -> Throws<Option<Object>> {
    Ok(Brigade::of(brigade)?.0.borrow_mut().pop_front().map(|(_, bytes)| new_bucket(bytes)))
}

/// A bucket that is in the brigade already moves.
fn add(brigade: &Resource, bucket: &Object, end: End) -> Throws<()> {
    let (brigade, handle) = (Brigade::of(brigade)?, bucket.field("bucket"));
    let Some((handle, state)) = handle.as_resource().and_then(|it| Some((it, it.state::<Bucket>()?))) else {
        let complaint = "supplied argument is not a valid userfilter.bucket resource";
        return Err(type_error(format_args!("{}(): {complaint}", stack::running_name())));
    };
    let (entry, mut buckets) =
        ((handle.id(), bucket.field("data").into_str().unwrap_or_default()), brigade.0.borrow_mut());
    if state.has_been_added.replace(true) {
        buckets.retain(|(id, _)| *id != handle.id());
    }
    match end {
        End::Front => buckets.push_front(entry),
        End::Back => buckets.push_back(entry),
    }
    Ok(())
}

#[builtin]
fn stream_bucket_append(brigade: &Resource, #[php("StreamBucket")] bucket: &Object) -> Throws<()> {
    add(brigade, bucket, End::Back)
}

#[builtin]
fn stream_bucket_prepend(brigade: &Resource, #[php("StreamBucket")] bucket: &Object) -> Throws<()> {
    add(brigade, bucket, End::Front)
}
