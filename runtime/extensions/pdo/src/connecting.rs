//! From a data source name to a connection, which may be a persistent one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use sengi_core::call::table;
use sengi_core::error::{E_DEPRECATED, argument_exception, report, throw_new};
use sengi_core::value::numeric;
use sengi_core::{Array, Callable, Class, Global, Key, Object, Str, Throws, Value, builtin, registry};

use crate::Failure;
use crate::attribute::{Blame, PERSISTENT};
use crate::database::{self, Handle};
use crate::driver::{DRIVERS, Driver, Source};

/// The most that is read of a file that holds a data source name.
const LONGEST_NAME: usize = 511;
/// Of the options, in the constructor's complaints. PHP counts from zero here.
const OPTIONS_ARGUMENT: usize = 3;

/// By the data source name, the user, the password and the program's own key.
type Pool = BTreeMap<[Vec<u8>; 4], Rc<Handle>>;

static POOL: Global<RefCell<Pool>> = Global::new(RefCell::new(BTreeMap::new()));

#[builtin(alias = "PDO::getAvailableDrivers")]
fn pdo_drivers() -> Array {
    let mut names: Vec<_> = registry::present(&DRIVERS).map(|driver| driver.name).collect();
    names.sort_unstable();
    Array::list(names)
}

/// Follows an alias in the settings, and `uri:`.
fn resolved(dsn: &Str) -> Throws<Str> {
    let invalid = |what| argument_exception("PDOException", 1, format_args!("must be a valid data source {what}"));
    let mut dsn = dsn.up_to_nul();
    if !dsn.contains(&b':') {
        let lookup = Callable::of_function(table::find(b"get_cfg_var").expect("the function is built in"));
        let aliased = lookup.call([Str::concat(&[b"pdo.dsn.", &dsn]).into()])?;
        dsn = aliased.into_str().filter(|dsn| dsn.contains(&b':')).ok_or_else(|| invalid("name"))?;
    }
    let Some(uri) = dsn.strip_prefix(b"uri:") else { return Ok(dsn) };
    report(
        E_DEPRECATED,
        "Looking up the DSN from a URI is deprecated due to possible security concerns with DSNs coming from remote URIs",
    )?;
    let opened = sengi_files::open(&uri.into(), b"rb", false, None)?.ok_or_else(|| invalid("URI"))?;
    opened.stream.read_line(LONGEST_NAME)?.filter(|dsn| dsn.contains(&b':')).ok_or_else(|| invalid("name (via URI)"))
}

/// What tells a persistent connection from others to the same source, if one is asked for.
fn persistence_key(options: &Array) -> Throws<Option<Vec<u8>>> {
    let Some(value) = options.get(PERSISTENT) else { return Ok(None) };
    match value.as_str() {
        Some(key) if !key.is_empty() && numeric::parse(key).is_none() => Ok(Some(key.to_vec())),
        _ => Ok((value.to_int()? != 0).then(Vec::new)),
    }
}

struct Request<'a> {
    dsn: Str,
    driver: &'static Driver,
    username: Option<&'a Str>,
    password: Option<&'a Str>,
    options: Array,
}

impl<'a> Request<'a> {
    fn new(dsn: &Str, username: Option<&'a Str>, password: Option<&'a Str>, options: Option<&Array>) -> Throws<Self> {
        let dsn = resolved(dsn)?;
        let name = dsn.split(|&byte| byte == b':').next();
        let driver = registry::present(&DRIVERS).find(|driver| Some(driver.name.as_bytes()) == name);
        let driver = driver.ok_or_else(|| throw_new("PDOException", "could not find driver"))?;
        Ok(Request { dsn, driver, username, password, options: options.cloned().unwrap_or_default() })
    }

    fn refuse<T>(&self, class: Class, method: &str) -> Throws<T> {
        let Driver { name, class: own, .. } = self.driver;
        let advice = format_args!("either call {own}::{method}() or PDO::{method}() instead");
        let message =
            format_args!("{class}::{method}() cannot be used for connecting to the \"{name}\" driver, {advice}");
        Err(throw_new("PDOException", message))
    }

    fn open(&self, is_persistent: bool) -> Throws<Rc<Handle>> {
        let text = &self.dsn[self.driver.name.len() + 1..];
        let source = Source { text, username: self.username, password: self.password, options: &self.options };
        let connection = (self.driver.connect)(&source).map_err(Failure::while_connecting)?;
        Ok(Rc::new(Handle::new(self.driver, connection, is_persistent)))
    }

    fn reuse_or_open(&self, key: Vec<u8>) -> Throws<Rc<Handle>> {
        let bytes = |text: Option<&Str>| text.map(|text| text.to_vec()).unwrap_or_default();
        let key = [self.dsn.to_vec(), bytes(self.username), bytes(self.password), key];
        let kept = POOL.borrow().get(&key).cloned();
        if let Some(handle) = kept.filter(|handle| handle.connection.is_alive()) {
            return Ok(handle);
        }
        let handle = self.open(true)?;
        let _dead = POOL.borrow_mut().insert(key, handle.clone());
        Ok(handle)
    }

    fn connect(&self, object: &Object) -> Throws<()> {
        let handle = match persistence_key(&self.options)? {
            Some(key) => self.reuse_or_open(key)?,
            None => self.open(false)?,
        };
        database::attach(object, handle.clone());
        for (key, value) in self.options.iter() {
            if let Key::Int(attribute) = key {
                handle.attempt(|| handle.set_attribute(attribute, &value, Blame(Some(OPTIONS_ARGUMENT))))?;
            }
        }
        Ok(())
    }
}

#[builtin(name = "PDO::__construct", returns = "")]
fn construct(
    this: &Object,
    dsn: &Str,
    #[default(null)] username: Option<&Str>,
    #[default(null)] password: Option<&Str>,
    #[default(null)] options: Option<&Array>,
) -> Throws<()> {
    let request = Request::new(dsn, username, password, options)?;
    if registry::present(&DRIVERS).any(|other| other.name != request.driver.name && this.is_a(other.class)) {
        return request.refuse(this.class(), "__construct");
    }
    request.connect(this)
}

#[builtin(name = "PDO::connect", returns = "static")]
fn connect(
    this: Class,
    dsn: &Str,
    #[default(null)] username: Option<&Str>,
    #[default(null)] password: Option<&Str>,
    #[default(null)] options: Option<&Array>,
) -> Throws<Value> {
    let request = Request::new(dsn, username, password, options)?;
    let own = Class::builtin(request.driver.class);
    let class = if this == Class::builtin("PDO") { own } else { this };
    if !class.is_subclass_of(own) {
        return request.refuse(class, "connect");
    }
    let object = class.instantiate()?;
    request.connect(&object).map(|()| object.into())
}
