//! The server in a program that was compiled with `--web`.
//!
//! ```text
//! clients ──HTTP──▶ front ──FastCGI──▶ worker ┐
//!                               └────▶ worker ┴ supervisor
//! ```
//!
//! The [front] is the first process. It runs no PHP: it reads whole requests, serves files, and takes responses from the
//! workers as fast as they come, so that no client can hold one. Each [worker] runs one request at a time and
//! [rewinds](sengi_core::process::rewind) itself after it. The [supervisor] replaces a worker that ends. With
//! `--fastcgi`, another web server takes the front's place.

mod access;
mod fastcgi;
mod front;
mod log;
mod options;
mod site;
mod supervisor;
mod worker;

use std::error::Error;
use std::os::unix::process::CommandExt;
use std::process::Command;

use sengi_core::abi::program::ROOT_VARIABLE;
use sengi_core::process::{SERVERS, Serve, invocation};
use sengi_core::registry::{self, Package};

use self::options::{Mode, Options};
use self::site::Site;
use self::supervisor::Pool;

sengi_core::register!(SERVERS, Serve, main);

fn main() -> ! {
    if let Err(problem) = Options::from_command_line().and_then(start) {
        log::error(format_args!("error: {problem}"));
        std::process::exit(1);
    }
    std::process::exit(0)
}

fn start(options: Options) -> Result<(), Box<dyn Error>> {
    if let Some(root) = &options.root {
        let root =
            root.canonicalize().map_err(|cause| format!("cannot use {} as the root: {cause}", root.display()))?;
        // The environment also carries it to the programs that this one starts as `PHP_BINARY`.
        if std::env::var_os(ROOT_VARIABLE).is_none_or(|known| known != root) {
            let mut again = Command::new("/proc/self/exe");
            return Err(again.args(std::env::args_os().skip(1)).env(ROOT_VARIABLE, root).exec().into());
        }
    }
    let address = match &options.mode {
        Mode::Script(words) => {
            let name = sengi_files::os_path(&invocation::php_binary()).to_owned();
            return Err(Command::new(name).args(options.definitions()).args(words).exec().into());
        }
        Mode::Http(address) | Mode::FastCgi(address) => address,
    };
    registry::withdraw(Package::CLI);
    invocation::adopt_server_settings(options.settings()?);
    sengi_core::process::prepare_to_serve();
    let site: &'static Site = Box::leak(Box::new(Site::new(&options)));
    let listener = supervisor::listen(address).map_err(|cause| format!("cannot listen on {address}: {cause}"))?;
    if let Mode::FastCgi(_) = options.mode {
        let pool = Pool::on(listener, site, options.workers)?;
        log::error(format_args!("Serving FastCGI on {address}"));
        front::wait_for_signal()?;
        return Ok(pool.finish()?);
    }
    let (pool, door, listener) = Pool::private(listener, site, options.workers)?;
    let listener = std::net::TcpListener::from(listener);
    log::error(format_args!("Serving http://{}", listener.local_addr()?));
    front::serve(listener, door, site, &options)?;
    Ok(pool.finish()?)
}
