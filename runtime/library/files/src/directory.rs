//! Listing directories.

use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::error::{argument_error, argument_type_error, deprecated, type_error, warning};
use sengi_core::{
    Array, Class, Global, Object, OrFalse, Path, Resource, Str, Throws, Value, basedir, builtin, constants, prelude,
};

use crate::device::SEEK_SET;
use crate::device::listing::{Listing, names_in};
use crate::device::user::UserDirectory;
use crate::{Stream, reason, wrapper};

prelude!("directory.php");

constants! {
    const SCANDIR_SORT_ASCENDING: i64 = 0;
    const SCANDIR_SORT_DESCENDING: i64 = 1;
    const SCANDIR_SORT_NONE: i64 = 2;
}

/// What the functions use when they are given no handle.
static LAST_OPENED: Global<RefCell<Option<Resource>>> = Global::new(RefCell::new(None));

pub fn is_directory(stream: &Stream) -> bool {
    stream.device_as::<Listing>().is_some() || stream.device_as::<UserDirectory>().is_some()
}

#[builtin(hidden)]
fn __is_directory_handle(handle: &Value) -> bool {
    handle.as_resource().and_then(Resource::state::<Stream>).is_some_and(|stream| is_directory(&stream))
}

fn next_name(stream: &Stream) -> Throws<Option<Str>> {
    match stream.device_as::<UserDirectory>() {
        Some(user) => user.next_name(),
        None => Ok(stream.device_as().and_then(Listing::next_name)),
    }
}

fn directory_of(handle: Option<&Resource>) -> Throws<(Resource, Rc<Stream>)> {
    if handle.is_none() {
        deprecated("Passing null is deprecated, instead the last opened directory stream should be provided")?;
    }
    let last = || LAST_OPENED.borrow().clone().filter(|last| !last.is_closed());
    let handle = handle.cloned().or_else(last).ok_or_else(|| type_error("No resource supplied"))?;
    match Stream::of(&handle, 1)? {
        stream if is_directory(&stream) => Ok((handle, stream)),
        _ => Err(argument_type_error(1, "must be a valid Directory resource")),
    }
}

#[builtin]
fn opendir(directory: Path, #[default(null)] context: Option<&Resource>) -> Throws<OrFalse<Resource>> {
    let opened = if directory.is_empty() { None } else { wrapper::open_directory(&directory, context)? };
    Ok(opened.map(|opened| opened.resource).inspect(|handle| drop(LAST_OPENED.replace(Some(handle.clone())))).into())
}

#[builtin(returns = "Directory|false")]
fn dir(directory: Path, #[default(null)] context: Option<&Resource>) -> Throws<OrFalse<Object>> {
    let Some(handle) = opendir(directory, context)?.0 else { return Ok(OrFalse::FALSE) };
    let object = Class::builtin("Directory").instantiate_builtin();
    object.set_field("path", directory.0);
    object.set_field("handle", handle);
    Ok(OrFalse::some(object))
}

#[builtin]
fn readdir(#[default(null)] dir_handle: Option<&Resource>) -> Throws<OrFalse<Str>> {
    Ok(next_name(&directory_of(dir_handle)?.1)?.into())
}

#[builtin]
fn rewinddir(#[default(null)] dir_handle: Option<&Resource>) -> Throws<()> {
    directory_of(dir_handle)?.1.seek(0, SEEK_SET).map(drop)
}

#[builtin]
fn closedir(#[default(null)] dir_handle: Option<&Resource>) -> Throws<()> {
    directory_of(dir_handle).map(|(handle, _)| handle.close())
}

#[builtin]
fn scandir(
    directory: Path,
    #[default(SCANDIR_SORT_ASCENDING)] sorting_order: i64,
    #[default(null)] context: Option<&Resource>,
) -> Throws<OrFalse<Array>> {
    if directory.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let Some(opened) = wrapper::open_directory(&directory, context)? else {
        let refusal = || Some(rustix::io::Errno::PERM.into());
        if let Some(failure) = if basedir::allows(&directory) { names_in(&directory).err() } else { refusal() } {
            warning(format_args!("(errno {}): {}", failure.raw_os_error().unwrap_or(0), reason(&failure)))?;
        }
        return Ok(OrFalse::FALSE);
    };
    let mut names = std::iter::from_fn(|| next_name(&opened.stream).transpose()).collect::<Throws<Vec<_>>>()?;
    match sorting_order {
        SCANDIR_SORT_NONE => {}
        SCANDIR_SORT_ASCENDING => names.sort_by(|left, right| left.as_bytes().cmp(right)),
        _ => names.sort_by(|left, right| right.as_bytes().cmp(left)),
    }
    Ok(OrFalse::some(Array::list(names)))
}
