//! The process that speaks HTTP. It has one thread, and waits for nothing but the disk.

mod body;
mod files;
mod gateway;
mod spool;

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::os::unix::net::SocketAddr as Door;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rustix::process::{self, Resource, Rlimit, WaitId, WaitIdOptions};
use sengi_url::percent::rawurldecode;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::{LocalSet, spawn_local};
use tokio_io_timeout::TimeoutWriter;

use self::body::Body;
use self::gateway::Gateway;
use crate::log;
use crate::options::Options;
use crate::site::{Site, Target};

/// How long a client may take over a request's head, stay idle, or pause while it sends or takes a body.
const PATIENCE: Duration = Duration::from_secs(20);
/// The most bytes that a request's line and headers may have together.
const LARGEST_HEAD: usize = 64 << 10;
/// How long to wait after failing to accept, which mostly means that descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Response = hyper::Response<Body>;

struct Front {
    site: &'static Site,
    gateway: Gateway,
    max_age: Option<u32>,
    is_quiet: bool,
}

/// The two ends of a connection.
#[derive(Clone, Copy)]
struct Ends {
    client: SocketAddr,
    server: SocketAddr,
}

fn block_on<T>(work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    LocalSet::new().block_on(&tokio::runtime::Builder::new_current_thread().enable_all().build()?, work)
}

/// Gives `None` if `end` comes first.
async fn until<T>(end: impl Future, work: impl Future<Output = T>) -> Option<T> {
    let (mut end, mut work) = (pin!(end), pin!(work));
    poll_fn(|context| {
        if end.as_mut().poll(context).is_ready() { Poll::Ready(None) } else { work.as_mut().poll(context).map(Some) }
    })
    .await
}

fn termination() -> io::Result<impl Future> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move { until(terminate.recv(), interrupt.recv()).await })
}

/// The same, or the end of the supervisor, which is this process's only child. Without it no worker would be replaced.
fn termination_or_loss() -> io::Result<impl Future> {
    let (termination, mut loss) = (termination()?, signal(SignalKind::child())?);
    let lost = async move {
        // The signal also comes when the child is stopped or continued.
        let has_ended = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while process::waitid(WaitId::All, has_ended).is_ok_and(|status| status.is_none()) {
            loss.recv().await;
        }
    };
    Ok(until(termination, lost))
}

pub fn wait_for_signal() -> io::Result<()> {
    block_on(async {
        termination_or_loss()?.await;
        Ok(())
    })
}

/// Returns once a signal has come and the requests that were under way have been answered.
pub fn serve(listener: std::net::TcpListener, door: Door, site: &'static Site, options: &Options) -> io::Result<()> {
    sengi_core::heap::set_limit(None);
    let most_descriptors = process::getrlimit(Resource::Nofile).maximum;
    process::setrlimit(Resource::Nofile, Rlimit { current: most_descriptors, maximum: most_descriptors })?;
    let gateway = Gateway::new(door, options.workers.get());
    let front = &*Box::leak(Box::new(Front { site, gateway, max_age: options.max_age, is_quiet: options.is_quiet }));
    block_on(async {
        let (listener, (ending, _)) = (TcpListener::from_std(listener)?, watch::channel(()));
        let mut termination = pin!(termination_or_loss()?);
        while let Some(accepted) = until(termination.as_mut(), listener.accept()).await {
            match accepted {
                Ok((stream, client)) => drop(spawn_local(front.converse(stream, client, ending.subscribe()))),
                Err(cause) => {
                    log::error(format_args!("cannot accept a connection: {cause}"));
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
        drop(listener);
        ending.send_replace(());
        // A second signal ends the wait.
        until(self::termination()?, ending.closed()).await;
        Ok(())
    })
}

fn plain(status: StatusCode) -> Response {
    let mut response = Response::new(Body::whole(format!("{status}\n")));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, hyper::header::HeaderValue::from_static("text/plain; charset=UTF-8"));
    response
}

impl Front {
    async fn converse(&'static self, stream: TcpStream, client: SocketAddr, mut ending: watch::Receiver<()>) {
        let Ok(server) = stream.local_addr() else { return };
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(PATIENCE));
        let service = service_fn(|request| self.answer(request, Ends { client, server }));
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(LARGEST_HEAD);
        builder.title_case_headers(true).half_close(true);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(Box::pin(stream)), service));
        if until(ending.changed(), connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            // What goes wrong on a connection is the client's affair.
            connection.await.ok();
        }
    }

    async fn answer(&'static self, request: Request<Incoming>, ends: Ends) -> Result<Response, Infallible> {
        let started = Instant::now();
        let line = (!self.is_quiet).then(|| format!("{} {}", request.method(), request.uri()));
        let path = rawurldecode(request.uri().path().as_bytes());
        let fields = request.headers().iter().map(|(name, value)| name.as_str().len() + value.len());
        let head = request.uri().path_and_query().map_or(0, |target| target.as_str().len()) + fields.sum::<usize>();
        let outcome = match self.site.resolve(&path) {
            // The limit on the buffer holds only roughly.
            _ if head > LARGEST_HEAD => Err(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE),
            _ if path.contains(&0) => Err(StatusCode::BAD_REQUEST),
            Target::Script(script) => self.gateway.run(request, ends, self.site, script).await,
            Target::File(file) => files::serve(&request, &file, self.site, self.max_age),
            Target::Forbidden => Err(StatusCode::FORBIDDEN),
            Target::Missing => Err(StatusCode::NOT_FOUND),
        };
        let response = outcome.unwrap_or_else(plain);
        if let Some(line) = line {
            log::access(ends.client.ip(), &line, response.status().as_u16(), started.elapsed().as_secs_f64() * 1000.0);
        }
        Ok(response)
    }
}
