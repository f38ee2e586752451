//! `readline`, which on a terminal is a full line editor.

use std::cell::RefCell;
use std::io::{self, IsTerminal};

use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};
use sengi_core::error::check_pending;
use sengi_core::process::signals;
use sengi_core::{Callable, Global, OrFalse, Str, Throws, builtin};
use sengi_unix::{identity, signal};

use crate::{history, line, variables};

const WORD_BREAKS: &[u8] = b" \t\n\"\\'`@$><=;|&{(";

static COMPLETER: Global<RefCell<Option<Callable>>> = Global::new(RefCell::new(None));

/// Completes words by asking the program.
struct Completion;

fn candidates(line: &str, start: usize, point: usize) -> Throws<Vec<Pair>> {
    let Some(completer) = COMPLETER.borrow().clone() else { return Ok(Vec::new()) };
    variables::set_line(line.as_bytes(), point);
    let word = &line[start..point];
    let offered = completer.call([word.into(), start.into(), point.into()])?.into_array().unwrap_or_default();
    let mut words = Vec::new();
    for offer in offered.values() {
        words.extend(offer.to_str()?.as_utf8().filter(|offer| offer.starts_with(word)).map(str::to_owned));
    }
    words.sort();
    words.dedup();
    let suffix = if words.len() == 1 { variables::completion_suffix() } else { Str::default() };
    Ok(words.into_iter().map(|display| Pair { replacement: format!("{display}{suffix}"), display }).collect())
}

impl Completer for Completion {
    type Candidate = Pair;

    fn complete(&self, line: &str, point: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let start = line[..point].bytes().rposition(|byte| WORD_BREAKS.contains(&byte)).map_or(0, |last| last + 1);
        // What the program throws stays pending, and ends the line.
        candidates(line, start, point).map(|found| (start, found)).map_err(|_| ReadlineError::Eof)
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {}
impl Validator for Completion {}
impl Helper for Completion {}

/// Each line has an editor of its own, as one that stayed would keep its signal handlers.
fn edit(prompt: &str) -> rustyline::Result<String> {
    let config = Config::builder().completion_type(CompletionType::List).history_ignore_dups(false)?;
    let mut editor = Editor::<Completion, DefaultHistory>::with_config(config.max_history_size(usize::MAX)?.build())?;
    editor.set_helper(Some(Completion));
    for line in history::lines() {
        editor.add_history_entry(String::from_utf8_lossy(&line))?;
    }
    editor.readline(prompt)
}

#[builtin]
fn readline(#[default(null)] prompt: Option<&Str>) -> Throws<OrFalse<Str>> {
    let prompt = prompt.map(Str::up_to_nul).unwrap_or_default();
    variables::set("prompt", &prompt);
    if !io::stdin().is_terminal() {
        return line::read(&prompt).map(OrFalse);
    }
    loop {
        match edit(&String::from_utf8_lossy(&line::visible(&prompt))) {
            Ok(line) => {
                variables::set_line(line.as_bytes(), line.len());
                return Ok(OrFalse::some(line.as_str().into()));
            }
            // The editor has taken the key that would have made the terminal send this.
            Err(ReadlineError::Interrupted) => {
                signal::kill(identity::getpid(), libc::SIGINT);
                signals::poll();
                check_pending()?;
            }
            Err(_) => return check_pending().map(|()| OrFalse::FALSE),
        }
    }
}

#[builtin]
fn readline_completion_function(callback: &Callable) -> bool {
    COMPLETER.replace(Some(callback.clone()));
    true
}
