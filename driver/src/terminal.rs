//! What the command prints. Colour goes only to a terminal, and never under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use sengi::Diagnostic;

fn takes_colour(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// Each with its excerpt, as suits the stream.
pub fn render(diagnostics: &[Diagnostic], stream: &impl RawStream) -> String {
    let has_colour = takes_colour(stream);
    diagnostics.iter().map(|it| if has_colour { format!("{it:#}\n\n") } else { format!("{it}\n\n") }).collect()
}

/// To standard output. A reader that has had enough is no error.
pub fn print(text: &str) -> io::Result<()> {
    let written = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// To standard error. If that fails, there is nowhere left to say so.
pub fn report(text: impl Display) {
    let _ = write!(io::stderr(), "{text}");
}

pub fn error(message: impl Display) {
    labelled("error", AnsiColor::BrightRed, message);
}

pub fn warning(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

fn labelled(label: &str, colour: AnsiColor, message: impl Display) {
    let style = if takes_colour(&io::stderr()) { colour.on_default().bold() } else { Style::new() };
    report(format_args!("{style}{label}{style:#}: {message}\n"));
}

/// For a person who is watching.
pub fn progress(message: impl Display) {
    if io::stderr().is_terminal() {
        report(format_args!("{message}\n"));
    }
}

/// Shows a person how long some work has taken so far, once that is more than a second.
pub fn while_waiting<R>(activity: &str, work: impl FnOnce() -> R) -> R {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (done, waiting) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let mut seconds = 0;
            while waiting.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                seconds += 1;
                report(format_args!("\r{activity}… {seconds} s"));
            }
            if seconds > 0 {
                report(format_args!("\r{:1$}\r", "", activity.len() + 12));
            }
        });
        let _done = done;
        work()
    })
}
