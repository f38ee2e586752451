//! The `http://` wrapper: one connection for each request, which becomes the stream once the headers are read.

mod headers;
pub(crate) mod progress;
mod request;
mod response;

use sengi_core::{Array, Resource, Str, Throws, Value, register};
use sengi_files::device::Device;
use sengi_files::wrapper::protocol::{PROTOCOLS, Protocol};
use sengi_files::wrapper::{Opening, Request};
use sengi_files::{Stream, context, filter};

use self::progress::Observer;
use self::request::{Location, Plan};
use self::response::Response;
use crate::constants::*;
use crate::socket::{Handshake, Socket};
use crate::transport::{self, Patience};
use crate::waiting::{default_limit, limit_of};

const DEFAULT_MOST_REQUESTS: i64 = 20;

/// The wrapper for the scheme of this name.
pub struct Http(pub &'static str);

register!(PROTOCOLS, &dyn Protocol, &Http("http"));

impl Protocol for Http {
    fn scheme(&self) -> &'static str {
        self.0
    }

    fn label(&self) -> &'static str {
        "http"
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn open(&self, url: &Str, request: Request) -> Throws<Opening> {
        if request.mode.iter().any(|letter| b"awx+".contains(letter)) {
            return Ok(Err("HTTP wrapper does not support writeable connections".into()));
        }
        let mut exchange = Exchange::new(request.context);
        let outcome = exchange.fetch(url);
        headers::remember(exchange.lines.clone());
        if let Some(lines) = exchange.lines.clone() {
            sengi_core::stack::set_in_caller(sengi_core::abi::layout::RESPONSE_HEADER, lines.into())?;
        }
        match outcome {
            Ok(mut stream) => {
                stream.mode = request.mode.into();
                stream.wrapper_data = exchange.lines.map(Value::from);
                Ok(Ok(stream))
            }
            Err(Stop::Refused(why)) => Ok(Err(why)),
            Err(Stop::Thrown(thrown)) => Err(thrown),
        }
    }
}

enum Stop {
    Refused(String),
    Thrown(sengi_core::Thrown),
}

impl From<sengi_core::Thrown> for Stop {
    fn from(thrown: sengi_core::Thrown) -> Stop {
        Stop::Thrown(thrown)
    }
}

impl From<&str> for Stop {
    fn from(why: &str) -> Stop {
        Stop::Refused(why.into())
    }
}

/// A request, and those that it is redirected to.
struct Exchange<'a> {
    context: Option<&'a Resource>,
    options: Array,
    ignores_errors: bool,
    /// The headers of all responses, from when the first is awaited.
    lines: Option<Array>,
}

impl<'a> Exchange<'a> {
    fn new(context: Option<&'a Resource>) -> Exchange<'a> {
        let options = context::options(context, "http");
        let ignores_errors = options.get("ignore_errors").is_some_and(|value| value.is_truthy());
        Exchange { context, options, ignores_errors, lines: None }
    }

    fn connect(&self, plan: &Plan) -> Result<Stream, Stop> {
        let limit = self
            .options
            .get("timeout")
            .map(|seconds| seconds.to_float())
            .transpose()?
            .map_or_else(default_limit, limit_of);
        let address = plan.proxy.clone().unwrap_or_else(|| plan.location.transport());
        let mut socket = transport::connect(&address, Patience::Wait(limit), self.context)?.map_err(|failure| {
            Stop::Refused(if failure.message.is_empty() { "operation failed".into() } else { failure.message })
        })?;
        socket.set_timeout(limit);
        // Behind a proxy too, the certificate has to be that of the server in the URL.
        socket.host = Some(plan.location.bare_host());
        let stream = socket.into_stream(self.context);
        if plan.proxy.is_some() && plan.location.is_secure {
            stream.write(&plan.tunnel_request())?;
            let is_granted =
                Response::read(&stream, &mut Array::new(), false)?.code / 100 == 2 && stream.buffered() == 0;
            if !is_granted
                || socket_of(&stream).encrypt(STREAM_CRYPTO_METHOD_TLS_CLIENT, self.context, limit)? != Handshake::Done
            {
                return Err("Cannot connect to HTTPS server through proxy".into());
            }
        }
        Ok(stream)
    }

    fn fetch(&mut self, url: &Str) -> Result<Stream, Stop> {
        let mut plan = Plan::new(Location::parse(url).ok_or("operation failed")?, &self.options)?;
        let mut left = self.options.get("max_redirects").map_or(Ok(DEFAULT_MOST_REQUESTS), |most| most.to_int())?;
        let follows = self.options.get("follow_location").map(|value| value.is_truthy());
        let decodes = self.options.get("auto_decode").is_none_or(|value| value.is_truthy());
        loop {
            let (observer, text) = (Observer::of(self.context), plan.text()?);
            let stream = self.connect(&plan)?;
            observer.tell(STREAM_NOTIFY_CONNECT, None)?;
            stream.write(&text)?;
            let response = Response::read(&stream, self.lines.get_or_insert_default(), decodes)?;
            observer.announce(&response)?;

            let is_redirection = matches!(response.code, 300..=303 | 307 | 308);
            let target =
                response.field("location").filter(|target| !target.is_empty() && follows.unwrap_or(is_redirection));
            left -= 1;
            if let Some(target) = target
                && (left > 0 || !self.ignores_errors)
            {
                observer.tell(STREAM_NOTIFY_REDIRECTED, Some(target))?;
                let invalid = || Stop::Refused(format!("Invalid redirect URL! {}", Str::new(target)));
                plan.redirect(plan.location.follow(target).ok_or_else(invalid)?, response.code);
                if left <= 0 {
                    return Err("Redirection limit reached, aborting".into());
                }
                continue;
            }
            if !response.is_success() && !self.ignores_errors {
                return Err(Stop::Refused(format!("HTTP request failed! {}", response.status_line)));
            }
            stream.adopt_position(None);
            observer.start(stream.buffered())?;
            socket_of(&stream).observer.get_or_init(|| observer);
            if response.is_chunked {
                filter::dechunk(&stream)?;
            }
            return Ok(stream);
        }
    }
}

fn socket_of(stream: &Stream) -> &Socket {
    stream.device_as().expect("the stream was made of a socket")
}
