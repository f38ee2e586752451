//! Options, connecting and closing.

#![allow(clippy::too_many_arguments, reason = "they are PHP's")]

use sengi_core::error::error;
use sengi_core::setting::Setting;
use sengi_core::{Class, Object, OrFalse, Str, Throws, True, Value, builtin, settings, stack};
use sengi_link::{Tls, Verification};
use sengi_mysql::{Account, Charset, Client, Error, Numbers, Options, capability, seconds};

use crate::constants::{
    MYSQLI_CLIENT_SSL, MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT, MYSQLI_CLIENT_SSL_VERIFY_SERVER_CERT,
    MYSQLI_INIT_COMMAND, MYSQLI_OPT_CAN_HANDLE_EXPIRED_PASSWORDS, MYSQLI_OPT_CONNECT_TIMEOUT,
    MYSQLI_OPT_INT_AND_FLOAT_NATIVE, MYSQLI_OPT_LOAD_DATA_LOCAL_DIR, MYSQLI_OPT_LOCAL_INFILE,
    MYSQLI_OPT_NET_CMD_BUFFER_SIZE, MYSQLI_OPT_NET_READ_BUFFER_SIZE, MYSQLI_OPT_READ_TIMEOUT,
    MYSQLI_OPT_SSL_VERIFY_SERVER_CERT, MYSQLI_READ_DEFAULT_FILE, MYSQLI_READ_DEFAULT_GROUP, MYSQLI_SERVER_PUBLIC_KEY,
    MYSQLI_SET_CHARSET_NAME,
};
use crate::link::{CONNECT_ERROR, Stage, State, initialized, state};
use crate::report;

settings! {
    DEFAULT_HOST = Setting::unset("mysqli.default_host");
    DEFAULT_USER = Setting::unset("mysqli.default_user");
    DEFAULT_PASSWORD = Setting::unset("mysqli.default_pw");
    DEFAULT_PORT = Setting::new("mysqli.default_port", "3306");
    DEFAULT_SOCKET = Setting::unset("mysqli.default_socket");
    ALLOW_LOCAL_INFILE = Setting::new("mysqli.allow_local_infile", "0").fixed();
    LOCAL_INFILE_DIRECTORY = Setting::unset("mysqli.local_infile_directory").fixed();
}

/// The host, the user, the password, the database and the socket; and the port.
struct Target<'a>([Option<&'a Str>; 5], Option<i64>);

fn chosen_options(state: &State, flags: i64) -> Options {
    let (mut options, mut tls) = (state.options.borrow().clone(), state.tls.borrow().clone());
    options.capabilities |= flags as u32 & !capability::MULTIPLE_STATEMENTS;
    options.local_files.allows_any |= ALLOW_LOCAL_INFILE.is_on();
    options.local_files.folder =
        options.local_files.folder.or(LOCAL_INFILE_DIRECTORY.get()).filter(|it| !it.is_empty());
    if flags & MYSQLI_CLIENT_SSL_DONT_VERIFY_SERVER_CERT != 0 {
        tls.verification = Verification::Nothing;
    }
    if tls.has_any_setting() || flags & (MYSQLI_CLIENT_SSL | MYSQLI_CLIENT_SSL_VERIFY_SERVER_CERT) != 0 {
        options.tls = Some(tls);
    }
    options
}

/// A failure is reported in every mode.
fn connect(state: &State, Target([host, user, password, database, socket], port): Target, flags: i64) -> Throws<bool> {
    let or_usual = |given: Option<&Str>, usual: &Setting| given.cloned().unwrap_or_else(|| usual.text());
    let host = or_usual(host.filter(|host| !host.is_empty()), &DEFAULT_HOST);
    let socket = or_usual(socket.filter(|socket| !socket.is_empty()), &DEFAULT_SOCKET);
    let account = Account {
        user: or_usual(user, &DEFAULT_USER),
        password: or_usual(password, &DEFAULT_PASSWORD),
        database: database.cloned().unwrap_or_default(),
    };
    let port = u16::try_from(port.filter(|&port| port != 0).unwrap_or_else(|| DEFAULT_PORT.int()));
    let connected = port.map_err(|_| Error::new(Error::CANNOT_CONNECT, "The port is out of range")).and_then(|port| {
        // A persistent connection starts a fresh session each time, so a new one does as well.
        let address = sengi_mysql::address(host.strip_prefix(b"p:").unwrap_or(&host), port, &socket);
        Client::connect(&address, &account, chosen_options(state, flags))
    });
    CONNECT_ERROR.replace(connected.as_ref().err().cloned());
    state.shared.error.0.replace(connected.as_ref().err().cloned());
    match connected {
        Ok(client) => {
            state.close();
            state.stage.replace(Stage::Connected(client));
        }
        Err(failure) => return report::raise(&failure).map(|()| false),
    }
    Ok(true)
}

#[builtin(name = "mysqli::__construct", returns = "")]
fn construct(
    this: &Object,
    #[default(null)] hostname: Option<&Str>,
    #[default(null)] username: Option<&Str>,
    #[default(null)] password: Option<&Str>,
    #[default(null)] database: Option<&Str>,
    #[default(null)] port: Option<i64>,
    #[default(null)] socket: Option<&Str>,
) -> Throws<()> {
    if !matches!(*state(this).stage.borrow(), Stage::Closed) {
        return Err(error("Cannot call constructor twice"));
    }
    // Only a call without any argument leaves connecting for later.
    let arguments = stack::frames().next().and_then(|frame| frame.arguments());
    let target = Target([hostname, username, password, database, socket], port);
    if target.0.iter().all(Option::is_none) && port.is_none() && arguments.is_none_or(|given| given.is_empty()) {
        initialize(this);
        return Ok(());
    }
    connect(state(this), target, 0).map(drop)
}

#[builtin(name = "mysqli::connect")]
fn connect_method(
    this: &Object,
    #[default(null)] hostname: Option<&Str>,
    #[default(null)] username: Option<&Str>,
    #[default(null)] password: Option<&Str>,
    #[default(null)] database: Option<&Str>,
    #[default(null)] port: Option<i64>,
    #[default(null)] socket: Option<&Str>,
) -> Throws<bool> {
    connect(state(this), Target([hostname, username, password, database, socket], port), 0)
}

#[builtin(returns = "mysqli|false")]
fn mysqli_connect(
    #[default(null)] hostname: Option<&Str>,
    #[default(null)] username: Option<&Str>,
    #[default(null)] password: Option<&Str>,
    #[default(null)] database: Option<&Str>,
    #[default(null)] port: Option<i64>,
    #[default(null)] socket: Option<&Str>,
) -> Throws<OrFalse<Object>> {
    let link = Class::builtin("mysqli").instantiate_builtin();
    Ok(connect_method(&link, hostname, username, password, database, port, socket)?.then_some(link).into())
}

fn initialize(this: &Object) {
    let mut stage = state(this).stage.borrow_mut();
    if matches!(*stage, Stage::Closed) {
        *stage = Stage::Initialized;
    }
}

#[builtin(
    name = "mysqli::init",
    returns = "",
    deprecated = "since 8.1, replace calls to parent::init() with parent::__construct()"
)]
fn init(this: &Object) {
    initialize(this);
}

#[builtin(returns = "mysqli|false")]
fn mysqli_init() -> Object {
    let link = Class::builtin("mysqli").instantiate_builtin();
    initialize(&link);
    link
}

fn set_option(state: &State, option: i64, value: &Value) -> Throws<bool> {
    let (text, number) = (value.to_str()?, value.to_int()?);
    let mut options = state.options.borrow_mut();
    match option {
        MYSQLI_OPT_CONNECT_TIMEOUT => options.connect_timeout = seconds(number),
        MYSQLI_OPT_READ_TIMEOUT => options.read_timeout = seconds(number),
        MYSQLI_OPT_LOCAL_INFILE => options.local_files.allows_any = number != 0,
        MYSQLI_OPT_LOAD_DATA_LOCAL_DIR => options.local_files.folder = Some(text),
        MYSQLI_INIT_COMMAND => options.first_commands.push(text),
        MYSQLI_SERVER_PUBLIC_KEY => options.public_key_file = Some(text),
        MYSQLI_SET_CHARSET_NAME => match Charset::named(&text) {
            Some(charset) => options.charset = Some(charset),
            None => return Ok(false),
        },
        MYSQLI_OPT_CAN_HANDLE_EXPIRED_PASSWORDS if number != 0 => options.capabilities |= capability::EXPIRED_PASSWORDS,
        MYSQLI_OPT_CAN_HANDLE_EXPIRED_PASSWORDS => options.capabilities &= !capability::EXPIRED_PASSWORDS,
        MYSQLI_OPT_INT_AND_FLOAT_NATIVE => {
            state.shared.numbers.set(if number != 0 { Numbers::Native } else { Numbers::AsStrings })
        }
        MYSQLI_OPT_SSL_VERIFY_SERVER_CERT => {
            state.tls.borrow_mut().verification =
                if number != 0 { Verification::ChainAndName } else { Verification::Nothing };
        }
        // Buffers grow as needed, and mysqlnd reads no option files either.
        MYSQLI_OPT_NET_CMD_BUFFER_SIZE
        | MYSQLI_OPT_NET_READ_BUFFER_SIZE
        | MYSQLI_READ_DEFAULT_FILE
        | MYSQLI_READ_DEFAULT_GROUP => {}
        _ => return Ok(false),
    }
    if let (MYSQLI_OPT_LOCAL_INFILE | MYSQLI_OPT_LOAD_DATA_LOCAL_DIR, Stage::Connected(client)) =
        (option, &*state.stage.borrow())
    {
        client.local_files.replace(options.local_files.clone());
    }
    Ok(true)
}

both_forms! {
    "mysqli" as "mysql";

    #[forms("mysqli_real_connect", "mysqli::real_connect")]
    fn real_connect(
        this: &Object,
        #[default(null)] hostname: Option<&Str>,
        #[default(null)] username: Option<&Str>,
        #[default(null)] password: Option<&Str>,
        #[default(null)] database: Option<&Str>,
        #[default(null)] port: Option<i64>,
        #[default(null)] socket: Option<&Str>,
        #[default(0)] flags: i64,
    ) -> Throws<bool> {
        connect(initialized(this)?, Target([hostname, username, password, database, socket], port), flags)
    }

    #[forms("mysqli_options", "mysqli::options")]
    fn options(this: &Object, option: i64, #[shown("")] value: &Value) -> Throws<bool> {
        set_option(initialized(this)?, option, value)
    }

    #[forms("mysqli_set_opt", "mysqli::set_opt")]
    fn set_opt(this: &Object, option: i64, #[shown("")] value: &Value) -> Throws<bool> {
        options(this, option, value)
    }

    #[forms("mysqli_ssl_set", "mysqli::ssl_set")]
    fn ssl_set(
        this: &Object,
        key: Option<&Str>,
        certificate: Option<&Str>,
        ca_certificate: Option<&Str>,
        ca_path: Option<&Str>,
        cipher_algos: Option<&Str>,
    ) -> Throws<True> {
        let filled = |text: Option<&Str>| text.filter(|text| !text.is_empty()).map(|text| text.to_vec());
        initialized(this)?.tls.replace_with(|earlier| Tls {
            verification: earlier.verification,
            key_file: filled(key),
            certificate_file: filled(certificate),
            authority_file: filled(ca_certificate),
            authority_folder: filled(ca_path),
            ciphers: filled(cipher_algos),
        });
        Ok(True)
    }

    #[forms("mysqli_close", "mysqli::close")]
    fn close(this: &Object) -> Throws<True> {
        initialized(this)?.close();
        Ok(True)
    }
}
