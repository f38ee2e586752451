//! From a data source name and options to a connection.

use std::cell::Cell;
use std::rc::Rc;

use sengi_core::value::numeric;
use sengi_core::{Str, Throws};
use sengi_ext_pdo::driver::{Connection, Source};
use sengi_ext_pdo::{Outcome, attribute};
use sengi_link::{Tls, Verification};
use sengi_mysql::{Account, Charset, Client, Error, LocalFiles, Options, USUAL_PORT, capability};

use crate::{ATTR_LOCAL_INFILE, ATTR_LOCAL_INFILE_DIRECTORY, DEFAULT_SOCKET, MySql, fault};

const ATTR_INIT_COMMAND: i64 = 1002;
const ATTR_FOUND_ROWS: i64 = 1005;
const ATTR_IGNORE_SPACE: i64 = 1006;
const ATTR_SSL_KEY: i64 = 1007;
const ATTR_SSL_CERT: i64 = 1008;
const ATTR_SSL_CA: i64 = 1009;
const ATTR_SSL_CAPATH: i64 = 1010;
const ATTR_SSL_CIPHER: i64 = 1011;
const ATTR_SERVER_PUBLIC_KEY: i64 = 1012;
const ATTR_MULTI_STATEMENTS: i64 = 1013;
const ATTR_SSL_VERIFY_SERVER_CERT: i64 = 1014;

const USUAL_TIMEOUT_SECONDS: i64 = 30;

fn text(source: &Source, attribute: i64) -> Throws<Option<Str>> {
    source.options.get(attribute).map(|value| value.to_str()).transpose()
}

fn filled(source: &Source, attribute: i64) -> Throws<Option<Str>> {
    Ok(text(source, attribute)?.filter(|text| !text.is_empty()))
}

fn flag(source: &Source, attribute: i64) -> Throws<Option<bool>> {
    Ok(source.int_option(attribute)?.map(|number| number != 0))
}

/// Any of the files, or the ciphers, asks for TLS.
fn tls(source: &Source) -> Throws<Option<Tls>> {
    let bytes = |attribute| filled(source, attribute).map(|text| text.map(|text| text.to_vec()));
    let is_verified = flag(source, ATTR_SSL_VERIFY_SERVER_CERT)?.unwrap_or(true);
    let tls = Tls {
        verification: if is_verified { Verification::ChainAndName } else { Verification::Nothing },
        key_file: bytes(ATTR_SSL_KEY)?,
        certificate_file: bytes(ATTR_SSL_CERT)?,
        authority_file: bytes(ATTR_SSL_CA)?,
        authority_folder: bytes(ATTR_SSL_CAPATH)?,
        ciphers: bytes(ATTR_SSL_CIPHER)?,
    };
    Ok(tls.has_any_setting().then_some(tls))
}

fn options(source: &Source) -> Outcome<Options> {
    let unknown = || fault(Error::new(Error::UNKNOWN_CHARSET, "Unknown character set"));
    let mut capabilities = 0;
    for (attribute, capability, usual) in [
        (ATTR_FOUND_ROWS, capability::FOUND_ROWS, false),
        (ATTR_IGNORE_SPACE, capability::IGNORE_SPACE, false),
        (ATTR_MULTI_STATEMENTS, capability::MULTIPLE_STATEMENTS, true),
    ] {
        if flag(source, attribute)?.unwrap_or(usual) {
            capabilities |= capability;
        }
    }
    Ok(Options {
        capabilities,
        charset: source.setting("charset").map(|name| Charset::named(&name).ok_or_else(unknown)).transpose()?,
        connect_timeout: sengi_mysql::seconds(source.int_option(attribute::TIMEOUT)?.unwrap_or(USUAL_TIMEOUT_SECONDS)),
        read_timeout: None,
        first_commands: filled(source, ATTR_INIT_COMMAND)?.into_iter().collect(),
        local_files: LocalFiles {
            allows_any: flag(source, ATTR_LOCAL_INFILE)?.unwrap_or(false),
            folder: filled(source, ATTR_LOCAL_INFILE_DIRECTORY)?,
        },
        tls: tls(source)?,
        public_key_file: filled(source, ATTR_SERVER_PUBLIC_KEY)?,
    })
}

pub fn connect(source: &Source) -> Outcome<Rc<dyn Connection>> {
    let setting = |name| Str::from(source.setting(name).unwrap_or_default());
    let port = match numeric::leading_int(&setting("port")) {
        0 => USUAL_PORT,
        port => port.try_into().map_err(|_| fault(Error::new(Error::CANNOT_CONNECT, "The port is out of range")))?,
    };
    let socket = source.setting("unix_socket").map_or_else(|| DEFAULT_SOCKET.text(), Str::from);
    let account = Account {
        user: source.username.cloned().unwrap_or_else(|| setting("user")),
        password: source.password.cloned().unwrap_or_else(|| setting("password")),
        database: setting("dbname"),
    };
    let client = Client::connect(&sengi_mysql::address(&setting("host"), port, &socket), &account, options(source)?);
    Ok(Rc::new(MySql {
        client: client.map_err(fault)?,
        emulates: Cell::new(true),
        buffers: Cell::new(true),
        autocommits: Cell::new(true),
        stringifies: Cell::new(false),
        names_tables: Cell::new(false),
        is_national: Cell::new(false),
    }))
}
