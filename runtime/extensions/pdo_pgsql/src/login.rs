//! Connecting: the choice of TLS, the start-up message and the password.

use std::path::Path;
use std::time::Duration;

use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use sengi_core::value::numeric;
use sengi_core::{Raw, Str};
use sengi_ext_pdo::{Fault, Outcome};
use sengi_link::{Address, Link, Reader, Tls, Verification, reason};

use crate::client::{Client, TERMINATE, tag};
use crate::diagnostic::{Diagnostic, general};
use crate::message::Batch;
use crate::parameters::{Parameters, refusal};

const USUAL_PORT: u16 = 5432;
/// Where distributions and PostgreSQL's own builds listen.
const USUAL_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];
const PROTOCOL_VERSION: u32 = 3 << 16;
const TLS_REQUEST: u32 = 80_877_103;
const PASSWORD: u8 = b'p';

/// What an authentication message asks for.
mod request {
    pub const NOTHING: i32 = 0;
    pub const CLEAR: i32 = 3;
    pub const MD5: i32 = 5;
    pub const SASL: i32 = 10;
    pub const SASL_CONTINUE: i32 = 11;
    pub const SASL_FINAL: i32 = 12;
}

#[derive(Clone, Copy, PartialEq)]
enum Encryption {
    Never,
    IfOffered,
    Always,
}

struct Attempt<'a> {
    parameters: &'a Parameters,
    address: Address,
    host: String,
    tls: &'a Tls,
}

/// The first messages have no tag.
fn untagged(code: u32, body: &[u8]) -> Batch {
    Batch([&(body.len() as u32 + 8).to_be_bytes(), &code.to_be_bytes(), body].concat())
}

impl Attempt<'_> {
    fn open(&self) -> Result<Client, Fault> {
        let seconds = self.parameters.get("connect_timeout").map_or(0, numeric::leading_int);
        let timeout =
            u32::try_from(seconds).ok().filter(|&count| count > 0).map(|count| Duration::from_secs(count.into()));
        let question = match self.address {
            Address::Tcp { .. } => "Is the server running on that host and accepting TCP/IP connections?",
            Address::Unix(_) => "Is the server running locally and accepting connections on that socket?",
        };
        let link = Link::connect(&self.address, timeout, TERMINATE);
        link.map(Client::new).map_err(|failure| general(format_args!("{}\n\t{question}", reason(&failure))))
    }

    fn open_encrypted(&self, encryption: Encryption) -> Result<Client, Fault> {
        let client = self.open()?;
        if encryption == Encryption::Never || matches!(self.address, Address::Unix(_)) {
            return Ok(client);
        }
        client.send(&untagged(TLS_REQUEST, &[]))?;
        let failure = match client.link.receive_header() {
            Ok([b'N']) if encryption == Encryption::IfOffered => return Ok(client),
            Ok([b'N']) => "server does not support SSL, but SSL was required".into(),
            Ok([b'S']) => match client.link.secure(&self.host, self.tls) {
                Ok(()) => return Ok(client),
                Err(_) if encryption == Encryption::IfOffered => return self.open(),
                Err(failure) => format!("SSL error: {}", reason(&failure)),
            },
            _ => "received invalid response to SSL negotiation".into(),
        };
        client.link.sever();
        Err(general(failure))
    }

    fn start_up(&self) -> Batch {
        let get = |keyword| self.parameters.get(keyword);
        let mut body = Vec::new();
        for (name, value) in [
            ("user", get("user")),
            ("database", get("dbname")),
            ("options", get("options")),
            ("application_name", get("application_name").or(get("fallback_application_name"))),
            ("client_encoding", get("client_encoding")),
        ] {
            if let Some(value) = value {
                body.extend([name.as_bytes(), &[0], &Str::from(value).up_to_nul(), &[0]].concat());
            }
        }
        body.push(0);
        untagged(PROTOCOL_VERSION, &body)
    }

    /// Answers one request. A SCRAM exchange stays in `scram` until the server has proved itself too.
    fn answer(&self, client: &Client, mut reader: Reader, scram: &mut Option<ScramSha256>) -> Result<(), Fault> {
        let malformed = || client.malformed(tag::AUTHENTICATION);
        let password = || self.parameters.get("password").ok_or_else(|| general("fe_sendauth: no password supplied"));
        match (reader.big_i32().ok_or_else(malformed)?, scram.as_mut()) {
            (request::NOTHING, None) => Ok(()),
            (request::CLEAR, None) => client.send(&Batch::text(PASSWORD, password()?)),
            (request::MD5, None) => {
                let user = self.parameters.get("user").unwrap_or_default();
                client.send(&Batch::text(
                    PASSWORD,
                    md5_hash(user, password()?, reader.array().ok_or_else(malformed)?).as_bytes(),
                ))
            }
            (request::SASL, None) => {
                let first = scram.insert(ScramSha256::new(password()?, ChannelBinding::unsupported())).message();
                let length = (first.len() as u32).to_be_bytes();
                client.send(&Batch::of(PASSWORD, &[SCRAM_SHA_256.as_bytes(), &[0], &length, first].concat()))
            }
            (request::SASL_CONTINUE, Some(exchange)) => {
                exchange.update(reader.0).map_err(general)?;
                client.send(&Batch::of(PASSWORD, exchange.message()))
            }
            (request::SASL_FINAL, Some(exchange)) => exchange.finish(reader.0).map_err(general).map(|()| *scram = None),
            (_, Some(_)) => Err(malformed()),
            (other, None) => Err(general(format_args!("authentication method {other} not supported"))),
        }
    }

    fn log_in(&self, encryption: Encryption) -> Result<Client, Fault> {
        let client = self.open_encrypted(encryption)?;
        client.send(&self.start_up())?;
        let (mut body, mut scram) = (Vec::new(), None);
        loop {
            match client.receive(&mut body)? {
                tag::AUTHENTICATION => {
                    self.answer(&client, Reader(&body), &mut scram).inspect_err(|_| client.link.sever())?
                }
                tag::BACKEND_KEY => client.process_id.set(Reader(&body).big_i32().unwrap_or(0)),
                tag::ERROR => return Err(Diagnostic(&body).fault(b"")),
                tag::READY if scram.is_none() => break,
                other => return Err(client.malformed(other)),
            }
        }
        client.link.set_timeout(None).map_err(|failure| general(reason(&failure)))?;
        Ok(client)
    }
}

fn encryption(parameters: &Parameters) -> Outcome<(Encryption, Tls)> {
    for keyword in ["channel_binding", "gssencmode"] {
        if parameters.get(keyword) == Some(b"require") {
            return Err(refusal(format_args!("{keyword} value \"require\" is not supported")));
        }
    }
    let file = |keyword| parameters.get(keyword).map(<[u8]>::to_vec);
    let trusts_system = parameters.get("sslrootcert") == Some(b"system");
    let usual: &[u8] = if trusts_system { b"verify-full" } else { b"prefer" };
    let (encryption, verification) = match parameters.get("sslmode").unwrap_or(usual) {
        b"disable" => (Encryption::Never, Verification::Nothing),
        b"allow" | b"prefer" => (Encryption::IfOffered, Verification::Nothing),
        b"require" if parameters.get("sslrootcert").is_none() => (Encryption::Always, Verification::Nothing),
        b"require" | b"verify-ca" if !trusts_system => (Encryption::Always, Verification::Chain),
        b"require" | b"verify-ca" | b"verify-full" => (Encryption::Always, Verification::ChainAndName),
        other => return Err(refusal(format_args!("invalid sslmode value: \"{}\"", Raw(other)))),
    };
    let authority_file = if trusts_system { None } else { file("sslrootcert") };
    let (key_file, certificate_file) = (file("sslkey"), file("sslcert"));
    Ok((encryption, Tls { verification, key_file, certificate_file, authority_file, ..Tls::default() }))
}

/// Tries each of the hosts in turn.
pub fn connect(parameters: &Parameters) -> Outcome<Client> {
    let (encryption, tls) = encryption(parameters)?;
    let list = |keyword| -> Vec<_> {
        parameters.get(keyword).unwrap_or_default().split(|&byte| byte == b',').map(String::from_utf8_lossy).collect()
    };
    let (hosts, numeric_hosts, ports) = (list("host"), list("hostaddr"), list("port"));
    let mut failures = Vec::new();
    for (index, host) in hosts.iter().enumerate() {
        let port = match &**ports.get(index).unwrap_or(&ports[0]) {
            "" => USUAL_PORT,
            port => port.parse().map_err(|_| refusal(format_args!("invalid port number: \"{port}\"")))?,
        };
        let usual_folder = || USUAL_FOLDERS.into_iter().find(|folder| Path::new(folder).exists()).unwrap_or_default();
        let target = numeric_hosts.get(index).filter(|numeric| !numeric.is_empty()).unwrap_or(host);
        let target = if target.is_empty() { usual_folder() } else { target };
        let (address, place) = if target.starts_with('/') {
            let socket = format!("{target}/.s.PGSQL.{port}");
            (Address::Unix(socket.clone().into()), format!("on socket \"{socket}\""))
        } else {
            (Address::Tcp { host: target.into(), port }, format!("at \"{target}\", port {port}"))
        };
        let host = if host.is_empty() { target } else { host }.into();
        match (Attempt { parameters, address, host, tls: &tls }).log_in(encryption) {
            Ok(client) => return Ok(client),
            Err(failure) => failures.push(format!("connection to server {place} failed: {}", failure.message)),
        }
    }
    Err(refusal(failures.join("\n")))
}
