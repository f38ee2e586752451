//! Connecting: the server's greeting, the client's answer, and the step to TLS between them.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use sengi_core::Str;
use sengi_core::setting::Setting;
use sengi_link::{Address, LONGEST_MESSAGE, Link, Reader, Tls, reason};

use crate::authentication::{Challenge, NATIVE};
use crate::client::command;
use crate::error::GENERAL_STATE;
use crate::packet::Packets;
use crate::{Charset, Client, Error, LocalFiles, Phase, Result};

pub mod capability {
    pub(crate) const LONG_PASSWORD: u32 = 1;
    pub const FOUND_ROWS: u32 = 1 << 1;
    pub(crate) const LONG_FLAG: u32 = 1 << 2;
    pub(crate) const WITH_DATABASE: u32 = 1 << 3;
    pub(crate) const NO_SCHEMA: u32 = 1 << 4;
    pub(crate) const LOCAL_FILES: u32 = 1 << 7;
    pub const IGNORE_SPACE: u32 = 1 << 8;
    pub(crate) const PROTOCOL_41: u32 = 1 << 9;
    pub(crate) const INTERACTIVE: u32 = 1 << 10;
    pub(crate) const TLS: u32 = 1 << 11;
    pub(crate) const TRANSACTIONS: u32 = 1 << 13;
    pub(crate) const SECURE_CONNECTION: u32 = 1 << 15;
    pub const MULTIPLE_STATEMENTS: u32 = 1 << 16;
    pub(crate) const MULTIPLE_RESULTS: u32 = 1 << 17;
    pub(crate) const PREPARED_MULTIPLE_RESULTS: u32 = 1 << 18;
    pub(crate) const PLUGINS: u32 = 1 << 19;
    pub const EXPIRED_PASSWORDS: u32 = 1 << 22;
    pub(crate) const SESSION_TRACKING: u32 = 1 << 23;

    pub(crate) const ALWAYS: u32 = LONG_PASSWORD
        | LONG_FLAG
        | LOCAL_FILES
        | PROTOCOL_41
        | TRANSACTIONS
        | SECURE_CONNECTION
        | MULTIPLE_RESULTS
        | PREPARED_MULTIPLE_RESULTS
        | PLUGINS
        | SESSION_TRACKING;
    pub(crate) const OPTIONAL: u32 =
        FOUND_ROWS | NO_SCHEMA | IGNORE_SPACE | INTERACTIVE | MULTIPLE_STATEMENTS | EXPIRED_PASSWORDS;
}

pub const USUAL_PORT: u16 = 3306;
/// Where Debian, Red Hat and MySQL's own builds listen.
const USUAL_SOCKETS: [&str; 3] = ["/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/tmp/mysql.sock"];
const USUAL_READ_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const PROTOCOL_VERSION: u8 = 10;
const QUIT: &[u8] = &[1, 0, 0, 0, 1];

#[derive(Clone, Default)]
pub struct Options {
    /// Those that a program may choose.
    pub capabilities: u32,
    pub charset: Option<&'static Charset>,
    pub connect_timeout: Option<Duration>,
    pub read_timeout: Option<Duration>,
    pub first_commands: Vec<Str>,
    pub local_files: LocalFiles,
    /// With this, the connection is encrypted or fails.
    pub tls: Option<Tls>,
    pub public_key_file: Option<Str>,
}

pub struct Account {
    pub user: Str,
    pub password: Str,
    pub database: Str,
}

/// A timeout, where zero or less is none.
pub fn seconds(count: i64) -> Option<Duration> {
    u32::try_from(count).ok().filter(|&count| count > 0).map(|count| Duration::from_secs(count.into()))
}

/// "localhost" means the Unix socket.
pub fn address(host: &[u8], port: u16, socket: &[u8]) -> Address {
    if !host.is_empty() && !host.eq_ignore_ascii_case(b"localhost") {
        let host = String::from_utf8_lossy(host);
        let (host, port) = match host.rsplit_once(':') {
            Some((name, own))
                if (name.ends_with(']') || !name.contains(':'))
                    && let Ok(own) = own.parse() =>
            {
                (name, own)
            }
            _ => (&*host, port),
        };
        return Address::Tcp { host: host.into(), port };
    }
    let usual = || USUAL_SOCKETS.into_iter().find(|path| Path::new(path).exists()).unwrap_or(USUAL_SOCKETS[0]);
    Address::Unix(if socket.is_empty() { usual().into() } else { socket.into() })
}

pub(crate) struct Greeting {
    pub version: Str,
    thread_id: u32,
    capabilities: u32,
    collation: u8,
    challenge: RefCell<Challenge>,
    pub address: Address,
}

impl Greeting {
    fn parse(payload: &[u8], address: &Address) -> Option<Greeting> {
        let mut reader = Reader(payload.strip_prefix(&[PROTOCOL_VERSION])?);
        let version = reader.terminated()?;
        let thread_id = u32::from_le_bytes(reader.array()?);
        let (nonce_start, _filler) = (reader.bytes(8)?, reader.byte()?);
        let (low, collation, _status) = (reader.little_endian(2)?, reader.byte()?, reader.bytes(2)?);
        let capabilities = (low | reader.little_endian(2)? << 16) as u32;
        let (nonce_length, _reserved) = (usize::from(reader.byte()?), reader.bytes(10)?);
        let nonce = [nonce_start, reader.bytes(nonce_length.saturating_sub(8).max(13))?].concat();
        let challenge = Challenge::new(reader.terminated().unwrap_or(NATIVE), &nonce).into();
        // MariaDB puts a made-up version first, for the sake of old replicas.
        let version = version.strip_prefix(b"5.5.5-").unwrap_or(version).into();
        Some(Greeting { version, thread_id, capabilities, collation, challenge, address: address.clone() })
    }
}

fn put_terminated(payload: &mut Vec<u8>, text: &Str) {
    payload.extend_from_slice(&text.up_to_nul());
    payload.push(0);
}

fn cannot_connect(failure: std::io::Error) -> Error {
    Error::new(Error::CANNOT_CONNECT, reason(&failure))
}

impl Client {
    pub fn connect(address: &Address, account: &Account, options: Options) -> Result<Rc<Client>> {
        let usual_timeout = || seconds(Setting::named(b"default_socket_timeout").map_or(60, Setting::int));
        let link =
            Link::connect(address, options.connect_timeout.or_else(usual_timeout), QUIT).map_err(cannot_connect)?;
        let packets = Packets::new(link);
        let greeting = Greeting::parse(&packets.receive()?, address).ok_or_else(|| packets.malformed())?;
        let charset = options.charset.unwrap_or_else(|| Charset::of_collation(greeting.collation));
        let client = Rc::new(Client {
            packets,
            greeting,
            phase: Cell::new(Phase::Ready),
            exchange: Cell::default(),
            status: Cell::new(0),
            summary: RefCell::default(),
            local_files: options.local_files.clone().into(),
            unclaimed: RefCell::default(),
            is_binary: Cell::new(false),
            charset: Cell::new(charset),
            sql_charset: Cell::new(charset),
            allows_multiple_statements: Cell::new(options.capabilities & capability::MULTIPLE_STATEMENTS != 0),
            unclosed: RefCell::default(),
            options,
        });
        client.log_in(account).map_err(|failure| {
            client.link().sever();
            Error { state: GENERAL_STATE.into(), ..failure }
        })?;
        client.link().set_timeout(client.options.read_timeout.or(Some(USUAL_READ_TIMEOUT))).map_err(cannot_connect)?;
        for sql in &client.options.first_commands {
            client.query(sql)?;
            client.discard_results(client.exchange())?;
        }
        Ok(client)
    }

    fn log_in(&self, account: &Account) -> Result<()> {
        let mut wanted = capability::ALWAYS | self.options.capabilities & capability::OPTIONAL;
        if !account.database.is_empty() {
            wanted |= capability::WITH_DATABASE;
        }
        if self.options.tls.is_some() {
            wanted |= capability::TLS;
        }
        let mut answer =
            [(wanted & self.greeting.capabilities).to_le_bytes(), (LONGEST_MESSAGE as u32).to_le_bytes()].concat();
        answer.push(self.charset().number);
        answer.extend([0; 23]);
        if let Some(tls) = &self.options.tls {
            self.start_tls(&answer, tls)?;
        }

        let challenge = self.greeting.challenge.borrow().or_native();
        put_terminated(&mut answer, &account.user);
        self.put_proof(&mut answer, &challenge, account)?;
        if !account.database.is_empty() {
            put_terminated(&mut answer, &account.database);
        }
        put_terminated(&mut answer, &challenge.plugin);
        self.packets.send(&answer)?;
        self.greeting.challenge.replace(self.authenticate(challenge, &account.password)?);
        Ok(())
    }

    fn start_tls(&self, request: &[u8], tls: &Tls) -> Result<()> {
        if self.greeting.capabilities & capability::TLS == 0 {
            return Err(Error::new(
                Error::CANNOT_CONNECT,
                "Cannot connect to MySQL using SSL: the server does not offer it",
            ));
        }
        self.packets.send(request)?;
        let host = if let Address::Tcp { host, .. } = &self.greeting.address { host } else { "localhost" };
        self.link().secure(host, tls).map_err(|failure| {
            Error::new(Error::CANNOT_CONNECT, format_args!("Cannot connect to MySQL using SSL: {}", reason(&failure)))
        })
    }

    fn put_proof(&self, payload: &mut Vec<u8>, challenge: &Challenge, account: &Account) -> Result<()> {
        let proof = self.proof(challenge, &account.password)?;
        payload.push(proof.len() as u8);
        payload.extend(proof);
        Ok(())
    }

    /// Starts a fresh session on the same connection.
    pub fn change_user(&self, account: &Account) -> Result<()> {
        let (mut body, challenge) = (Vec::new(), self.greeting.challenge.borrow().or_native());
        put_terminated(&mut body, &account.user);
        self.put_proof(&mut body, &challenge, account)?;
        put_terminated(&mut body, &account.database);
        body.extend([self.charset().number, 0]);
        put_terminated(&mut body, &challenge.plugin);
        self.send(command::CHANGE_USER, &body)?;
        self.greeting.challenge.replace(self.authenticate(challenge, &account.password)?);
        self.sql_charset.set(self.charset());
        Ok(())
    }

    pub fn server_name(&self) -> &Str {
        &self.greeting.version
    }

    pub fn protocol_version(&self) -> i64 {
        PROTOCOL_VERSION.into()
    }

    pub fn thread_id(&self) -> i64 {
        self.greeting.thread_id.into()
    }

    pub fn host_info(&self) -> String {
        match &self.greeting.address {
            Address::Tcp { host, .. } => format!("{host} via TCP/IP"),
            Address::Unix(_) => "Localhost via UNIX socket".into(),
        }
    }
}
