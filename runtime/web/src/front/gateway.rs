//! Hands a request to a worker, once all of it is there, and makes a response of what comes back.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::SocketAddr as Door;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body as _, Incoming};
use hyper::ext::ReasonPhrase;
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

use super::body::{Body, Relay};
use super::spool::{PIECE, Spool};
use super::{Ends, PATIENCE, Response};
use crate::fastcgi::*;
use crate::log;
use crate::site::{self, Script, Site};

/// A body must arrive at so many bytes a second, after the first [`PATIENCE`].
const SLOWEST_UPLOAD: u64 = 1024;
/// Past so many bytes that a client has not taken, the worker waits for it.
const LARGEST_BACKLOG: u64 = 1 << 30;
const BACKLOG_PAUSE: Duration = Duration::from_millis(20);
/// A connection has one request at a time.
const REQUEST: u16 = 1;

pub struct Gateway {
    door: Door,
    /// A permit for each worker.
    turns: Semaphore,
    /// The one that has rested longest comes first, since its worker has had time to rewind.
    idle: RefCell<VecDeque<BufReader<UnixStream>>>,
    largest_body: u64,
}

/// A worker that is busy with one request.
struct Engagement {
    gateway: &'static Gateway,
    /// `None` once the response has ended.
    connection: Option<BufReader<UnixStream>>,
    _turn: SemaphorePermit<'static>,
}

impl Gateway {
    pub fn new(door: Door, workers: usize) -> Gateway {
        Gateway { door, turns: Semaphore::new(workers), idle: RefCell::default(), largest_body: site::largest_body() }
    }

    pub async fn run(
        &'static self,
        request: Request<Incoming>,
        ends: Ends,
        site: &Site,
        script: Script,
    ) -> Result<Response, StatusCode> {
        let (head, body) = request.into_parts();
        let body = self.receive(body).await?;
        let params = params(&head, body.len(), ends, site, &script);
        let exchange = async { self.engage(&params, body).await?.into_response(head.method == Method::HEAD).await };
        exchange.await.map_err(|cause| {
            log::error(format_args!("a worker has not answered for {}: {cause}", script.path.display()));
            StatusCode::BAD_GATEWAY
        })
    }

    async fn receive(&self, mut body: Incoming) -> Result<Spool, StatusCode> {
        let (mut spool, started) = (Spool::default(), Instant::now());
        while !body.is_end_stream() {
            if spool.len().saturating_add(body.size_hint().lower()) > self.largest_body {
                return Err(StatusCode::PAYLOAD_TOO_LARGE);
            }
            let deadline = Instant::now().min(started + Duration::from_secs(spool.len() / SLOWEST_UPLOAD)) + PATIENCE;
            let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(|_| StatusCode::REQUEST_TIMEOUT)? else {
                break;
            };
            let piece = frame.map_err(|_| StatusCode::BAD_REQUEST)?.into_data().unwrap_or_default();
            spool.push(piece).map_err(|_| StatusCode::INSUFFICIENT_STORAGE)?;
        }
        Ok(spool)
    }

    /// Waits for a worker, and sends it the request.
    async fn engage(&'static self, params: &[u8], mut body: Spool) -> io::Result<Engagement> {
        let turn = self.turns.acquire().await.map_err(io::Error::other)?;
        let mut records = Vec::new();
        push_record(&mut records, BEGIN_REQUEST, REQUEST, &RESPOND_AND_KEEP);
        push_stream(&mut records, PARAMS, REQUEST, params);
        push_record(&mut records, PARAMS, REQUEST, b"");
        let mut has_more = fill(&mut records, &mut body)?;
        let mut connection = loop {
            let rested = self.idle.borrow_mut().pop_front();
            let is_fresh = rested.is_none();
            let mut connection = rested.map_or_else(|| self.connect(), Ok)?;
            match connection.write_all(&records).await {
                Ok(()) => break connection,
                Err(cause) if is_fresh => return Err(cause),
                // Its worker has ended in the meantime.
                Err(_) => {}
            }
        };
        while has_more {
            records.clear();
            has_more = fill(&mut records, &mut body)?;
            connection.write_all(&records).await?;
        }
        Ok(Engagement { gateway: self, connection: Some(connection), _turn: turn })
    }

    /// It never blocks, since there are fewer connections than the listener's queue holds.
    fn connect(&self) -> io::Result<BufReader<UnixStream>> {
        let connection = std::os::unix::net::UnixStream::connect_addr(&self.door)?;
        connection.set_nonblocking(true)?;
        Ok(BufReader::with_capacity(2 * PIECE, UnixStream::from_std(connection)?))
    }
}

/// Adds some of the body to the records, or its end, and says whether there is more.
fn fill(records: &mut Vec<u8>, body: &mut Spool) -> io::Result<bool> {
    while records.len() < PIECE {
        let Some(piece) = body.pop()? else {
            push_record(records, STDIN, REQUEST, b"");
            return Ok(false);
        };
        push_stream(records, STDIN, REQUEST, &piece);
    }
    Ok(true)
}

/// What becomes `$_SERVER`.
fn params(head: &Parts, length: u64, ends: Ends, site: &Site, script: &Script) -> Vec<u8> {
    let mut params = Vec::new();
    let mut add = |name: &str, value: &[u8]| push_pair(&mut params, name.as_bytes(), value);
    add("DOCUMENT_ROOT", site.document_root.as_os_str().as_bytes());
    add("REMOTE_ADDR", ends.client.ip().to_canonical().to_string().as_bytes());
    add("REMOTE_PORT", ends.client.port().to_string().as_bytes());
    add("SERVER_SOFTWARE", b"Sengi");
    add("SERVER_PROTOCOL", format!("{:?}", head.version).as_bytes());
    add("SERVER_NAME", ends.server.ip().to_canonical().to_string().as_bytes());
    add("SERVER_PORT", ends.server.port().to_string().as_bytes());
    add("REQUEST_URI", head.uri.path_and_query().map_or("/", |target| target.as_str()).as_bytes());
    add("REQUEST_METHOD", head.method.as_str().as_bytes());
    add("SCRIPT_NAME", &script.name);
    add("SCRIPT_FILENAME", script.path.as_os_str().as_bytes());
    if !script.rest.is_empty() {
        add("PATH_INFO", &script.rest);
    }
    add("PHP_SELF", &[&script.name[..], &script.rest].concat());
    if let Some(query) = head.uri.query().filter(|query| !query.is_empty()) {
        add("QUERY_STRING", query.as_bytes());
    }
    for name in head.headers.keys() {
        // `X_Real_Ip` must not pass for the `X-Real-Ip` that a proxy has set.
        if name.as_str().contains('_') && head.headers.contains_key(name.as_str().replace('_', "-")) {
            continue;
        }
        let values: Vec<_> = head.headers.get_all(name).iter().map(HeaderValue::as_bytes).collect();
        let value = values.join(if name == header::COOKIE { &b"; "[..] } else { b", " });
        let variable = name.as_str().to_ascii_uppercase().replace('-', "_");
        if name == header::CONTENT_TYPE || name == header::CONTENT_LENGTH {
            add(&variable, &value);
        } else if name == header::TRANSFER_ENCODING {
            add("CONTENT_LENGTH", length.to_string().as_bytes());
        }
        add(&format!("HTTP_{variable}"), &value);
    }
    params
}

impl Engagement {
    /// The next piece of output, or `None` at its end.
    async fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(connection) = &mut self.connection else { return Ok(None) };
        let mut header = [0; HEADER_SIZE];
        connection.read_exact(&mut header).await?;
        let header = Header::parse(header).ok_or(ErrorKind::InvalidData)?;
        let mut content = vec![0; header.length];
        connection.read_exact(&mut content).await?;
        if header.kind != END_REQUEST {
            return Ok(Some(content));
        }
        if let Some(connection) = self.connection.take()
            && content == COMPLETE
        {
            self.gateway.idle.borrow_mut().push_back(connection);
        }
        Ok(None)
    }

    async fn into_response(mut self, is_for_head: bool) -> io::Result<Response> {
        let mut output = Vec::new();
        let end_of_head = loop {
            output.extend(self.next().await?.ok_or(ErrorKind::UnexpectedEof)?);
            if let Some(end) = memchr::memmem::find(&output, b"\r\n\r\n") {
                break end;
            }
        };
        // What has arrived already may well be all.
        while self.connection.as_ref().is_some_and(|connection| !connection.buffer().is_empty())
            && output.len() < 4 * PIECE
        {
            output.extend(self.next().await?.unwrap_or_default());
        }
        let mut response = parse_head(&output[..end_of_head]).ok_or(ErrorKind::InvalidData)?;
        let start = Bytes::from(output).slice(end_of_head + 4..);
        if self.connection.is_none() {
            if !is_for_head {
                response.headers_mut().remove(header::CONTENT_LENGTH);
            }
            *response.body_mut() = Body::Whole(start);
            return Ok(response);
        }
        let relay = Rc::new(Relay::default());
        relay.push(start)?;
        *response.body_mut() = Body::Relayed(relay.clone());
        let is_bodiless =
            is_for_head || [StatusCode::NO_CONTENT, StatusCode::NOT_MODIFIED].contains(&response.status());
        let promised =
            response.headers().get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
        let wanted = if is_bodiless { Some(0) } else { promised };
        tokio::task::spawn_local(
            async move { relay.end(self.pass_on(&relay, wanted).await.map_err(|cause| cause.kind())) },
        );
        Ok(response)
    }

    /// If the client leaves before it has the bytes that it wants, the connection closes, by which the worker learns of it.
    async fn pass_on(&mut self, relay: &Rc<Relay>, wanted: Option<u64>) -> io::Result<()> {
        let mut passed = relay.backlog();
        while let Some(piece) = self.next().await? {
            while relay.backlog() > LARGEST_BACKLOG && Rc::strong_count(relay) > 1 {
                tokio::time::sleep(BACKLOG_PAUSE).await;
            }
            if Rc::strong_count(relay) > 1 {
                passed += piece.len() as u64;
                relay.push(piece.into())?;
            } else if !piece.is_empty() && wanted.is_none_or(|wanted| passed < wanted) {
                return Err(ErrorKind::BrokenPipe.into());
            }
        }
        Ok(())
    }
}

/// A header that HTTP cannot carry is dropped, and so are those about the connection, which is the server's.
fn parse_head(head: &[u8]) -> Option<Response> {
    let mut lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    let (status, reason) = lines.next()?.strip_prefix(b"Status: ")?.split_at_checked(3)?;
    let mut response = Response::new(Body::whole(""));
    *response.status_mut() = StatusCode::from_bytes(status).ok()?;
    if let Ok(reason) = ReasonPhrase::try_from(reason.trim_ascii_start()) {
        response.extensions_mut().insert(reason);
    }
    for line in lines {
        let (name, value) = line.split_at(memchr::memchr(b':', line)?);
        if let (Ok(name), Ok(value)) = (HeaderName::from_bytes(name), HeaderValue::from_bytes(value[1..].trim_ascii()))
            && name != header::TRANSFER_ENCODING
        {
            response.headers_mut().try_append(name, value).ok()?;
        }
    }
    Some(response)
}
