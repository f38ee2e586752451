//! The static methods, most of which a stub calls.

use std::rc::Rc;

use sengi_core::error::error;
use sengi_core::{Array, Callable, Path, Str, Throws, True, basedir, builtin, constant, stack};
use sengi_ext_zip::call;
use sengi_files::status;

use super::{phar_error, unexpected};
use crate::archive::{checked_name, is_magic};
use crate::catalog::{self, Place, Shared};
use crate::signature::Algorithm;
use crate::{Fallible, READ_ONLY, format, stub};

const LONGEST_INDEX: usize = 400;

/// An archive that names its alias can have no other.
pub fn give_alias(shared: &Rc<Shared>, alias: &Str) -> Fallible<()> {
    let path = shared.path();
    if !catalog::is_valid_alias(alias) {
        return Err(format!("Invalid alias \"{alias}\" specified for phar \"{path}\""));
    }
    if let Some(own) = shared.archive.borrow().alias.as_ref().filter(|own| *own != alias) {
        return Err(format!(
            "cannot load phar \"{path}\" with implicit alias \"{own}\" under different alias \"{alias}\""
        ));
    }
    catalog::set_alias(shared, alias)
}

#[builtin(name = "Phar::apiVersion", alias = "PharData::apiVersion", is_final)]
fn api_version() -> &'static str {
    format::API_VERSION
}

/// Both kinds are always there.
#[builtin(name = "Phar::canCompress", alias = "PharData::canCompress", is_final)]
fn can_compress(#[default(0)] _compression: i64) -> bool {
    true
}

#[builtin(name = "Phar::canWrite", alias = "PharData::canWrite", is_final)]
fn can_write() -> bool {
    !READ_ONLY.is_on()
}

#[builtin(name = "Phar::createDefaultStub", alias = "PharData::createDefaultStub", is_final)]
pub fn default_stub(
    #[default(null)] index: Option<&[u8]>,
    #[default(null)]
    #[name("webIndex")]
    web_index: Option<&[u8]>,
) -> Throws<Str> {
    let (index, web_index) = (index.unwrap_or(stub::DEFAULT_INDEX), web_index.unwrap_or(stub::DEFAULT_INDEX));
    for (kind, length) in [("filename", index.len()), ("web filename", web_index.len())] {
        if length > LONGEST_INDEX {
            let problem = format!("was {length} characters long, and only {LONGEST_INDEX} or less is allowed");
            return Err(unexpected(format_args!("Illegal {kind} passed in for stub creation, {problem}")));
        }
    }
    Ok(stub::starting(index, web_index))
}

#[builtin(name = "Phar::getSupportedCompression", alias = "PharData::getSupportedCompression", is_final)]
fn supported_compression() -> Array {
    Array::list(["GZ", "BZIP2"])
}

#[builtin(name = "Phar::getSupportedSignatures", alias = "PharData::getSupportedSignatures", is_final)]
fn supported_signatures() -> Array {
    Array::list(Algorithm::ALL.into_iter().filter(|algorithm| algorithm.is_available()).map(Algorithm::name))
}

#[builtin(name = "Phar::interceptFileFuncs", alias = "PharData::interceptFileFuncs", is_final)]
fn intercept() -> Throws<()> {
    Err(error("Phar::interceptFileFuncs() is not supported"))
}

#[builtin(name = "Phar::isValidPharFilename", alias = "PharData::isValidPharFilename", is_final)]
fn is_valid_filename(filename: Path, #[default(true)] executable: bool) -> bool {
    catalog::is_fit_name(&filename, !executable)
}

fn load(filename: &Str, alias: Option<&Str>) -> Fallible<bool> {
    let shared = catalog::open(filename)?.ok_or_else(|| format!("unable to open phar for reading \"{filename}\""))?;
    alias.filter(|alias| !alias.is_empty()).map_or(Ok(()), |alias| give_alias(&shared, alias)).map(|()| true)
}

#[builtin(name = "Phar::loadPhar", alias = "PharData::loadPhar", is_final)]
fn load_phar(filename: Path, #[default(null)] alias: Option<&Str>) -> Throws<bool> {
    load(filename.0, alias).map_err(phar_error)
}

/// The archive that the calling code is in.
fn running_place() -> Option<Place> {
    Place::of(&stack::location().file).ok().flatten()
}

#[builtin(name = "Phar::mapPhar", alias = "PharData::mapPhar", is_final)]
fn map_phar(#[default(null)] alias: Option<&Str>, #[default(0)] _offset: i64) -> Throws<bool> {
    let file = running_place().map_or_else(|| stack::location().file, |place| place.shared.path());
    load(&file, alias).map_err(|why| match why.contains("__HALT_COMPILER(); not found") {
        true => phar_error("__HALT_COMPILER(); must be declared in a phar"),
        false => phar_error(why),
    })
}

#[builtin(name = "Phar::running", alias = "PharData::running", is_final)]
fn running(
    #[default(true)]
    #[name("returnPhar")]
    as_url: bool,
) -> Str {
    let scheme: &[u8] = if as_url { b"phar://" } else { b"" };
    running_place().map(|place| Str::concat(&[scheme, &place.shared.path()])).unwrap_or_default()
}

#[builtin(name = "Phar::mount", alias = "PharData::mount", is_final)]
fn mount(#[name("pharPath")] inside: Path, #[name("externalPath")] outside: Path) -> Throws<()> {
    let (Path(inside), Path(outside)) = (inside, outside);
    let caller =
        || running_place().map(|place| place.shared).or_else(|| catalog::open(&stack::location().file).ok()?);
    let place = match catalog::without_scheme(inside) {
        Some(_) => Place::of(inside).ok().flatten(),
        None => caller().map(|shared| Place::new(shared, b"", inside)),
    };
    let Place { shared, name, .. } =
        place.ok_or_else(|| phar_error(format_args!("Mounting of {inside} to {outside} failed")))?;
    let path = catalog::full_path(outside);
    let is_free = checked_name(&name).is_ok() && !is_magic(&name) && shared.archive.borrow().get(&name).is_none();
    if !is_free || !basedir::check(&path)? || status::of_path(&path, true).is_none() {
        return Err(phar_error(format_args!("Mounting of {inside} to {outside} within phar {} failed", shared.path())));
    }
    shared.archive.borrow_mut().mounts.push((name, path));
    Ok(())
}

/// It only has an effect on `webPhar`, which refuses to serve.
#[builtin(name = "Phar::mungServer", alias = "PharData::mungServer", is_final)]
fn mung_server(variables: &Array) -> Throws<()> {
    let problem = match variables.len() {
        0 => "No values",
        5.. => "Too many values",
        _ if variables.values().any(|name| name.as_str().is_none()) => "Non-string value",
        _ => return Ok(()),
    };
    let expected = "an array of any of these strings: PHP_SELF, REQUEST_URI, SCRIPT_FILENAME, SCRIPT_NAME";
    Err(phar_error(format_args!("{problem} passed to Phar::mungServer(), expecting {expected}")))
}

#[builtin(name = "Phar::unlinkArchive", alias = "PharData::unlinkArchive", is_final)]
fn unlink_archive(filename: Path) -> Throws<True> {
    let Path(filename) = filename;
    let unknown = |why: String| phar_error(format_args!("Unknown phar archive \"{filename}\": {why}"));
    let shared = catalog::open(filename)
        .map_err(unknown)?
        .ok_or_else(|| unknown(format!("unable to open phar for reading \"{filename}\"")))?;
    if running_place().is_some_and(|place| Rc::ptr_eq(&place.shared, &shared)) {
        return Err(phar_error(format_args!("phar archive \"{filename}\" cannot be unlinked from within itself")));
    }
    if catalog::is_in_use(&shared) {
        return Err(phar_error(format_args!(
            "phar archive \"{filename}\" has open file handles or objects.  fclose() all file handles, and unset() all \
             objects prior to calling unlinkArchive()"
        )));
    }
    catalog::forget(&shared);
    call("unlink", [shared.path().into()]).map(|_| True)
}

/// On the command line, this only maps the archive.
#[builtin(name = "Phar::webPhar", alias = "PharData::webPhar", is_final)]
fn web_phar(
    #[default(null)] alias: Option<&Str>,
    #[default(null)] _index: Option<&Str>,
    #[default(null)]
    #[name("fileNotFoundScript")]
    _fallback: Option<&Str>,
    #[default([])]
    #[name("mimeTypes")]
    _types: &Array,
    #[default(null)] _rewrite: Option<&Callable>,
) -> Throws<()> {
    map_phar(alias, 0)?;
    let server = constant::find(b"PHP_SAPI").map(|constant| constant.read()).transpose()?.unwrap_or_default();
    if server.to_str()? == *"cli" { Ok(()) } else { Err(error("Phar::webPhar() cannot serve requests")) }
}
