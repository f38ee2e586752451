//! `Phar` and `PharData`, which have the same methods: their state, and what concerns an archive as a whole.

mod building;
mod conversion;
mod entries;
mod extracting;
mod file_info;
mod statics;

use std::fmt::Display;
use std::rc::Rc;

use sengi_core::error::{E_DEPRECATED, argument_mismatch, report, throw_new};
use sengi_core::{Array, Native, Object, OrFalse, Str, Thrown, Throws, True, Value, View, builtin, prelude};
use sengi_ext_zip::call;
use sengi_files::{Stream, status};

use crate::archive::{Archive, Compression, Format};
use crate::catalog::{self, Place, Shared};
use crate::signature::{Algorithm, Signature};
use crate::stub;

prelude!("phar.php");

const WRITING_IS_DISABLED: &str = "Write operations disabled by the php.ini setting phar.readonly";

fn bad_call(message: impl Display) -> Thrown {
    throw_new("BadMethodCallException", message)
}

fn unexpected(message: impl Display) -> Thrown {
    throw_new("UnexpectedValueException", message)
}

fn phar_error(message: impl Display) -> Thrown {
    throw_new("PharException", message)
}

struct Attached(Rc<Shared>);

impl Native for Attached {}

fn shared(this: &Object) -> Throws<&Rc<Shared>> {
    let attached =
        this.native::<Attached>().ok_or_else(|| bad_call("Cannot call method on an uninitialized Phar object"));
    attached.map(|attached| &attached.0)
}

/// `look` must run no PHP code.
fn view<T>(this: &Object, look: impl FnOnce(&Archive) -> T) -> Throws<T> {
    Ok(look(&shared(this)?.archive.borrow()))
}

/// Otherwise throws the exception of that kind.
fn check_writable(this: &Object, exception: fn(String) -> Thrown, message: &str) -> Throws<()> {
    if view(this, Archive::is_writable)? { Ok(()) } else { Err(exception(message.to_owned())) }
}

fn edit(this: &Object, change: impl FnOnce(&mut Archive)) -> Throws<True> {
    shared(this)?.edit(change).map(|()| True).map_err(phar_error)
}

fn open_or_create(filename: &[u8], is_data: bool, format: Option<Format>) -> Throws<Place> {
    let url = Str::concat(&[b"phar://", catalog::without_scheme(filename).unwrap_or(filename)]);
    let unfit = || {
        let problem = "file extension (or combination) not recognised or the directory does not exist";
        unexpected(format_args!("Cannot create phar '{}', {problem}", Str::new(filename)))
    };
    let whole = catalog::splits(&url).last().ok_or_else(unfit)?.0;
    match Place::of(&url).map_err(unexpected)? {
        Some(place) if place.shared.archive.borrow().is_data == is_data => Ok(place),
        Some(place) if catalog::is_fit_name(&place.filename, is_data) => Err(unexpected(match is_data {
            true => "PharData class can only be used for non-executable tar and zip archives",
            false => "Phar class can only be used for executable tar and zip archives",
        })),
        None if catalog::is_fit_name(whole, is_data) => {
            Ok(Place::new(catalog::create(whole, is_data, format).map_err(unexpected)?, whole, b""))
        }
        _ => Err(unfit()),
    }
}

/// Gives the URL that the object iterates over.
#[builtin(name = "Phar::__attach", alias = "PharData::__attach", hidden, protected)]
fn attach(this: &Object, filename: &[u8], alias: Option<&Str>, format: i64) -> Throws<Str> {
    if this.native::<Attached>().is_some() {
        return Err(bad_call("Cannot call constructor twice"));
    }
    let is_data = this.is_a("PharData");
    let format = Format::numbered(format).filter(|&format| format == Format::Zip);
    let Place { shared, name, .. } = open_or_create(filename, is_data, format)?;
    if let Some(alias) = alias.filter(|alias| !alias.is_empty() && !is_data) {
        statics::give_alias(&shared, alias).map_err(unexpected)?;
        if status::of_path(&shared.path(), true).is_none() {
            shared.archive.borrow_mut().alias = Some(alias.clone());
        }
    }
    Ok(this.native_or(|| Attached(shared)).0.url_of(&name))
}

#[builtin(name = "Phar::count", alias = "PharData::count")]
fn count(this: &Object, #[default(0, "COUNT_NORMAL")] _mode: i64) -> Throws<usize> {
    view(this, Archive::count)
}

#[builtin(name = "Phar::getAlias", alias = "PharData::getAlias")]
fn alias(this: &Object) -> Throws<Option<Str>> {
    let known = catalog::alias_of(shared(this)?);
    view(this, |archive| known.or_else(|| Some(archive.path.clone())))
}

#[builtin(name = "Phar::getPath", alias = "PharData::getPath")]
fn path(this: &Object) -> Throws<Str> {
    Ok(shared(this)?.path())
}

#[builtin(name = "Phar::getModified", alias = "PharData::getModified")]
fn is_modified(this: &Object) -> Throws<bool> {
    Ok(shared(this)?.is_modified.get())
}

#[builtin(name = "Phar::getVersion", alias = "PharData::getVersion")]
fn version(this: &Object) -> Throws<String> {
    view(this, |archive| archive.version.clone())
}

#[builtin(name = "Phar::isCompressed", alias = "PharData::isCompressed")]
fn compression(this: &Object) -> Throws<OrFalse<i64>> {
    view(this, |archive| (archive.compression != Compression::None).then_some(archive.compression as i64).into())
}

#[builtin(name = "Phar::isFileFormat", alias = "PharData::isFileFormat")]
fn has_format(this: &Object, format: i64) -> Throws<bool> {
    let own = view(this, |archive| archive.format)?;
    Ok(own == Format::numbered(format).ok_or_else(|| phar_error("Unknown file format specified"))?)
}

#[builtin(name = "Phar::isWritable", alias = "PharData::isWritable")]
fn is_writable(this: &Object) -> Throws<bool> {
    let allows_writing =
        |path: &Str| status::of_path(path, true).is_none_or(|status| status.field("mode") & 0o222 != 0);
    view(this, |archive| archive.is_writable() && allows_writing(&archive.path))
}

#[builtin(name = "Phar::isBuffering", alias = "PharData::isBuffering")]
fn is_buffering(this: &Object) -> Throws<bool> {
    Ok(shared(this)?.is_buffering.get())
}

#[builtin(name = "Phar::startBuffering", alias = "PharData::startBuffering")]
fn start_buffering(this: &Object) -> Throws<()> {
    shared(this).map(|shared| shared.is_buffering.set(true))
}

#[builtin(name = "Phar::stopBuffering", alias = "PharData::stopBuffering")]
fn stop_buffering(this: &Object) -> Throws<()> {
    check_writable(this, unexpected, "Cannot write out phar archive, phar is read-only")?;
    shared(this)?.is_buffering.set(false);
    shared(this)?.save().map_err(phar_error)
}

/// Metadata stays serialized until it is asked for, as unserializing can run a program's code.
fn unserialized(metadata: Option<Str>, options: &Array) -> Throws<Value> {
    metadata.map_or(Ok(Value::NULL), |metadata| call("unserialize", [metadata.into(), options.into()]))
}

fn serialized(metadata: &Value) -> Throws<Option<Str>> {
    call("serialize", [metadata.clone()]).map(Value::into_str)
}

#[builtin(name = "Phar::getMetadata", alias = "PharData::getMetadata")]
fn metadata(
    this: &Object,
    #[default([])]
    #[name("unserializeOptions")]
    options: &Array,
) -> Throws<Value> {
    unserialized(view(this, |archive| archive.metadata.clone())?, options)
}

#[builtin(name = "Phar::hasMetadata", alias = "PharData::hasMetadata")]
fn has_metadata(this: &Object) -> Throws<bool> {
    view(this, |archive| archive.metadata.is_some())
}

#[builtin(name = "Phar::setMetadata", alias = "PharData::setMetadata")]
fn set_metadata(this: &Object, metadata: &Value) -> Throws<()> {
    check_writable(this, bad_call, WRITING_IS_DISABLED)?;
    let metadata = serialized(metadata)?;
    edit(this, |archive| archive.metadata = metadata).map(drop)
}

#[builtin(name = "Phar::delMetadata", alias = "PharData::delMetadata")]
fn delete_metadata(this: &Object) -> Throws<True> {
    check_writable(this, bad_call, WRITING_IS_DISABLED)?;
    if has_metadata(this)? { edit(this, |archive| archive.metadata = None) } else { Ok(True) }
}

#[builtin(name = "Phar::getSignature", alias = "PharData::getSignature")]
fn signature(this: &Object) -> Throws<OrFalse<Array>> {
    let describe = |signature: &Signature| {
        let hash: String = signature.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        [("hash", hash.as_str()), ("hash_type", signature.algorithm.name())].into_iter().collect()
    };
    view(this, |archive| {
        archive.signature.as_ref().filter(|signature| !signature.bytes.is_empty()).map(describe).into()
    })
}

#[builtin(name = "Phar::setSignatureAlgorithm", alias = "PharData::setSignatureAlgorithm")]
fn set_signature(
    this: &Object,
    algo: i64,
    #[default(null)]
    #[name("privateKey")]
    key: Option<&Str>,
) -> Throws<()> {
    check_writable(this, unexpected, "Cannot set signature algorithm, phar is read-only")?;
    let algorithm = Algorithm::numbered(algo).ok_or_else(|| unexpected("Unknown signature algorithm specified"))?;
    let signature = Signature { private_key: key.cloned(), ..Signature::new(algorithm, Vec::new()) };
    edit(this, |archive| archive.signature = Some(signature)).map(drop)
}

/// `what` is something that only an archive that can be run has.
fn check_executable(this: &Object, what: &str) -> Throws<()> {
    match view(this, |archive| archive.is_data.then_some(archive.format.name()))? {
        Some(format) => Err(unexpected(format_args!("A Phar {what} cannot be set in a plain {format} archive"))),
        None => Ok(()),
    }
}

#[builtin(name = "Phar::setAlias", alias = "PharData::setAlias")]
fn set_alias(this: &Object, alias: &Str) -> Throws<True> {
    check_writable(this, unexpected, "Cannot write out phar archive, phar is read-only")?;
    check_executable(this, "alias")?;
    let shared = shared(this)?;
    if !catalog::is_valid_alias(alias) {
        return Err(unexpected(format_args!("Invalid alias \"{alias}\" specified for phar \"{}\"", shared.path())));
    }
    if catalog::set_alias(shared, alias).is_err() {
        let holder = catalog::with_alias(alias).map(|holder| holder.path()).unwrap_or_default();
        let problem = format!("is already used for archive \"{holder}\" and cannot be used for other archives");
        return Err(phar_error(format_args!("alias \"{alias}\" {problem}")));
    }
    edit(this, |archive| archive.alias = Some(alias.clone()))
}

#[builtin(name = "Phar::getStub", alias = "PharData::getStub")]
fn get_stub(this: &Object) -> Throws<Str> {
    view(this, |archive| archive.stub.clone().unwrap_or_default())
}

#[builtin(name = "Phar::setStub", alias = "PharData::setStub")]
fn set_stub(this: &Object, #[shown("")] stub: &Value, #[optional] length: Option<i64>) -> Throws<True> {
    check_writable(this, unexpected, "Cannot change stub, phar is read-only")?;
    check_executable(this, "stub")?;
    let code = match stub.view() {
        View::Resource(stream) => {
            let class = if this.is_a("PharData") { "PharData" } else { "Phar" };
            let message = format_args!("Calling {class}::setStub(resource $stub, int $length) is deprecated");
            report(E_DEPRECATED, message)?;
            Stream::of(stream, 1)?.read_all(length.filter(|&length| length > 0).unwrap_or(-1) as usize)?
        }
        View::Array(_) => return Err(argument_mismatch(1, "string", stub)),
        _ => stub.to_str()?,
    };
    let path = path(this)?;
    let illegal = || phar_error(format_args!("illegal stub for phar \"{path}\" (__HALT_COMPILER(); is missing)"));
    let code = stub::trimmed(&code).ok_or_else(illegal)?;
    edit(this, |archive| archive.stub = Some(code))
}

#[builtin(name = "Phar::setDefaultStub", alias = "PharData::setDefaultStub")]
fn set_default_stub(
    this: &Object,
    #[default(null)] index: Option<&[u8]>,
    #[default(null)]
    #[name("webIndex")]
    web_index: Option<&[u8]>,
) -> Throws<True> {
    check_executable(this, "stub")?;
    check_writable(this, unexpected, "Cannot change stub: phar.readonly=1")?;
    let code = statics::default_stub(index, web_index)?;
    edit(this, |archive| archive.stub = Some(code))
}
