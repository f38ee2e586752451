//! Running a command line, with a pipe to or from it.

use rustix::process::{Resource as Limit, getrlimit};
use sengi_core::error::{argument_error, check_pending, value_error};
use sengi_core::{Array, OrFalse, Path, Reference, Resource, Str, Throws, Value, builtin, output};

use crate::child::{Child, Direction};
use crate::device::descriptor::Descriptor;
use crate::{Stream, or_warn, refuse};

#[builtin]
fn popen(command: Path, mode: &Str) -> Throws<OrFalse<Resource>> {
    let direction = match mode.as_bytes() {
        b"r" | b"rb" => Direction::FromChild,
        b"w" | b"wb" => Direction::ToChild,
        _ => return Err(argument_error(2, "must be one of \"r\", \"rb\", \"w\", or \"wb\"")),
    };
    let pipe = or_warn(Child::shell(&command, direction), &[command.as_bytes(), mode].join(&b','))?;
    Ok(pipe.map(|pipe| Resource::new(Stream::new(pipe, mode))).into())
}

#[builtin]
fn pclose(handle: &Resource) -> Throws<i64> {
    let child = Stream::of(handle, 1)?.device_as().and_then(Descriptor::child);
    handle.close();
    Ok(child.map_or(0, |child| child.wait()))
}

/// Runs a command, and gives what `read` makes of its output.
fn run<T>(
    command: Path,
    result_code: Option<&Reference>,
    read: impl FnOnce(&Stream) -> Throws<T>,
) -> Throws<Option<T>> {
    if command.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let Ok(pipe) = Child::shell(&command, Direction::FromChild) else {
        return refuse(format_args!("Unable to fork [{}]", command.0));
    };
    let (handle, stream) = Stream::new(pipe, "rb").into_resource();
    let result = read(&stream)?;
    drop(stream);
    let status = pclose(&handle)?;
    if let Some(code) = result_code {
        code.set(status)?;
    }
    Ok(Some(result))
}

/// Shows `take` each line, and gives the last without white space at its end.
fn each_line(stream: &Stream, mut take: impl FnMut(&[u8]) -> Throws<()>) -> Throws<Str> {
    let mut last = Str::default();
    while let Some(line) = stream.read_line(usize::MAX)? {
        take(&line)?;
        last = line;
    }
    Ok(trimmed(&last).into())
}

fn trimmed(line: &[u8]) -> &[u8] {
    let is_space = |byte: &&u8| byte.is_ascii_whitespace() || **byte == 0x0b;
    &line[..line.len() - line.iter().rev().take_while(is_space).count()]
}

fn echo(bytes: &[u8]) -> Throws<()> {
    output::write(bytes);
    check_pending()
}

#[builtin]
fn exec(
    command: Path,
    #[optional] output: Option<&Reference>,
    #[optional] result_code: Option<&Reference>,
) -> Throws<OrFalse<Str>> {
    let Some(output) = output else {
        return run(command, result_code, |pipe| each_line(pipe, |_| Ok(()))).map(OrFalse);
    };
    let mut lines: Array = output.get().into_array().unwrap_or_default();
    let last = run(command, result_code, |pipe| each_line(pipe, |line| lines.try_push(trimmed(line))))?;
    output.set(lines)?;
    Ok(last.into())
}

#[builtin]
fn system(command: Path, #[optional] result_code: Option<&Reference>) -> Throws<OrFalse<Str>> {
    run(command, result_code, |pipe| each_line(pipe, echo)).map(OrFalse)
}

#[builtin(returns = "?false")]
fn passthru(command: Path, #[optional] result_code: Option<&Reference>) -> Throws<Value> {
    let relay = |pipe: &Stream| pipe.drain(usize::MAX, |piece| echo(piece).map(|()| true));
    Ok(run(command, result_code, relay)?.map_or(Value::FALSE, |_| Value::NULL))
}

#[builtin]
fn shell_exec(command: Path) -> Throws<OrFalse<Option<Str>>> {
    let text = run(command, None, |pipe| pipe.read_all(usize::MAX))?;
    Ok(text.map(|text| Some(text).filter(|text| !text.is_empty())).into())
}

/// Refuses what no command line could hold, with two quotes and an end.
fn check_length(text: &[u8], noun: &str) -> Throws<()> {
    // The kernel gives arguments a quarter of the stack, within these bounds.
    let limit = (getrlimit(Limit::Stack).current.unwrap_or(u64::MAX) / 4).clamp(128 << 10, 6 << 20);
    if text.len() as u64 + 3 > limit {
        return Err(value_error(format_args!("{noun} exceeds the allowed length of {limit} bytes")));
    }
    Ok(())
}

/// The text without bytes that are not UTF-8, which a shell might read in another way.
fn well_formed(text: &[u8]) -> String {
    text.utf8_chunks().map(|chunk| chunk.valid()).collect()
}

#[builtin]
fn escapeshellarg(arg: Path) -> Throws<String> {
    check_length(&arg, "Argument")?;
    Ok(format!("'{}'", well_formed(&arg).replace('\'', "'\\''")))
}

#[builtin]
pub fn escapeshellcmd(command: Path) -> Throws<String> {
    check_length(&command, "Command")?;
    let (command, mut escaped, mut open_quote) = (well_formed(&command), String::new(), None);
    for (position, character) in command.char_indices() {
        let is_special = match (character, open_quote) {
            ('"' | '\'', None) if command[position + 1..].contains(character) => {
                open_quote.replace(character).is_some()
            }
            (_, Some(quote)) if quote == character => open_quote.take().is_none(),
            _ => "\"'#&;`|*?~<>^()[]{}$\\\n".contains(character),
        };
        escaped.extend(is_special.then_some('\\'));
        escaped.push(character);
    }
    Ok(escaped)
}
