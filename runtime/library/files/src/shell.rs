//! Running a command line and taking its output.

use std::process::Stdio;

use sengi_core::error::{argument_error, check_pending};
use sengi_core::{Array, OrFalse, Path, Reference, Str, Throws, Value, builtin, output};

use crate::device::descriptor::Descriptor;
use crate::process::{Child, shell_command};
use crate::{Stream, refuse};

/// Runs a command, shows `each_line` its output, and gives the last line without white space at its end.
fn run(
    command: Path,
    result_code: Option<&Reference>,
    mut each_line: impl FnMut(&Str) -> Throws<()>,
) -> Throws<Option<Str>> {
    if command.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let Ok((child, Some(pipe))) = shell_command(&command).stdout(Stdio::piped()).spawn().map(|mut child| {
        let pipe = child.stdout.take();
        (Child::new(child), pipe)
    }) else {
        return refuse(format_args!("Unable to fork [{}]", command.0));
    };
    let (stream, mut last) = (Stream::new(Descriptor::new(pipe), "r"), Str::default());
    while let Some(line) = stream.read_line(usize::MAX)? {
        each_line(&line)?;
        last = line;
    }
    let status = child.wait();
    result_code.map_or(Ok(()), |code| code.set(status))?;
    Ok(Some(last.trim_ascii_end().into()))
}

fn echo(line: &Str) -> Throws<()> {
    output::write(line);
    check_pending()
}

#[builtin]
fn exec(
    command: Path,
    #[optional] output: Option<&Reference>,
    #[optional] result_code: Option<&Reference>,
) -> Throws<OrFalse<Str>> {
    let mut lines: Array = output.and_then(|output| output.get().into_array()).unwrap_or_default();
    let last = run(command, result_code, |line| lines.try_push(line.trim_ascii_end()))?;
    output.map_or(Ok(()), |output| output.set(lines))?;
    Ok(last.into())
}

#[builtin]
fn system(command: Path, #[optional] result_code: Option<&Reference>) -> Throws<OrFalse<Str>> {
    run(command, result_code, echo).map(OrFalse)
}

#[builtin(returns = "?false")]
fn passthru(command: Path, #[optional] result_code: Option<&Reference>) -> Throws<Value> {
    Ok(run(command, result_code, echo)?.map_or(Value::FALSE, |_| Value::NULL))
}

#[builtin]
fn shell_exec(command: Path) -> Throws<OrFalse<Option<Str>>> {
    let mut text = Str::default();
    let collect = |line: &Str| {
        text.append(line);
        Ok(())
    };
    Ok(run(command, None, collect)?.map(|_| Some(text).filter(|text| !text.is_empty())).into())
}

/// The text without bytes that are not UTF-8, which a shell might read in another way.
fn well_formed(text: &[u8]) -> String {
    text.utf8_chunks().map(|chunk| chunk.valid()).collect()
}

#[builtin]
fn escapeshellarg(arg: Path) -> String {
    format!("'{}'", well_formed(&arg).replace('\'', "'\\''"))
}

#[builtin]
fn escapeshellcmd(command: Path) -> String {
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
    escaped
}
