//! What the command line asks for: the program itself, or, where it was started as `PHP_BINARY`, what `php` would do.
//!
//! Tools start their workers as `PHP_BINARY FILE`, and the program's own arguments look no different. So the constant spells
//! the executable's path in a way that nobody types, and that spelling is recognised in `argv[0]`.

use std::cell::{Cell, LazyCell};
use std::io::Read;
use std::os::unix::ffi::OsStringExt;

use sengi_abi::ini::{self, Names};
use sengi_abi::literal::Bytes;
use sengi_abi::program::Root;

use crate::{Global, constant, output, program};

const MARK: &[u8] = b"/././";
const WITHOUT_FILE: &str = "Standard input code";

pub enum Script {
    /// The one that the program was compiled from.
    Main,
    File(Bytes),
    /// The argument of `-r`.
    Code(Bytes),
    /// What standard input held.
    Input(Bytes),
}

pub struct Invocation {
    pub script: Script,
    /// `$argv`, which is never empty.
    pub arguments: Vec<Bytes>,
    /// Those that were compiled in, and then those of `-d`.
    pub settings: Settings,
}

static INVOCATION: Global<LazyCell<Invocation>> = Global::new(LazyCell::new(|| {
    let mut words = std::env::args_os().map(|word| Bytes::from(word.into_vec()));
    let (overview, command) = (program::overview(), words.next().unwrap_or_default());
    let mut invocation =
        Invocation { script: Script::Main, arguments: Vec::new(), settings: overview.settings.clone() };
    if let Some(settings) = SERVER_SETTINGS.take() {
        invocation.arguments.push(command);
        invocation.settings = settings;
    } else if !is_as_php() {
        invocation.arguments.push(if overview.root == Root::Executable {
            command
        } else {
            overview.script_name.clone()
        });
        invocation.arguments.extend(words);
    } else if let Err(problem) = invocation.read_as_php(words) {
        output::write_error(format!("PHP_BINARY: {problem}\n").as_bytes());
        std::process::exit(1);
    }
    invocation
}));

/// Pairs of a name and a value. Of two with one name, the later counts.
pub type Settings = Vec<(Bytes, Bytes)>;

static SERVER_SETTINGS: Global<Cell<Option<Settings>>> = Global::new(Cell::new(None));

/// Says that the command line is a server's, which has worked out these settings from it.
pub fn adopt_server_settings(settings: Settings) {
    SERVER_SETTINGS.set(Some(settings));
}

pub(super) fn is_as_php() -> bool {
    std::env::args_os().next().is_some_and(|command| command.into_vec().windows(MARK.len()).any(|part| part == MARK))
}

/// Reads the argument of `-d`. It gives nothing for a setting that can only stay as it was compiled.
pub fn parse_definition(definition: &Bytes) -> Result<Option<(Bytes, Bytes)>, String> {
    let (name, value) =
        ini::parse_definition(definition, &AtStartup).map_err(|problem| format!("-d {definition}: {problem}"))?;
    if name != b"disable_functions" {
        return Ok(Some((name.into(), value.into())));
    }
    // Compiled code calls built-ins directly, so the list cannot change any more.
    let compiled =
        program::overview().settings.iter().rfind(|(other, _)| **other == *name).map_or(&[][..], |(_, list)| list);
    let is_disabled = |function: &[u8]| ini::disabled_functions(compiled).any(|other| other == function);
    if !ini::disabled_functions(&value).all(is_disabled) {
        return Err("disable_functions can only be set when the program is compiled".into());
    }
    Ok(None)
}

pub fn invocation() -> &'static Invocation {
    &INVOCATION
}

pub fn php_binary() -> Vec<u8> {
    // What `sengi run` starts has no file of its own.
    let on_disk = std::env::current_exe().ok().filter(|path| path.exists());
    let path =
        on_disk.unwrap_or_else(|| format!("/proc/{}/exe", std::process::id()).into()).into_os_string().into_vec();
    let slash = path.iter().rposition(|&byte| byte == b'/').unwrap_or(0);
    [&path[..slash], MARK, &path[slash + 1..]].concat()
}

impl Invocation {
    fn read_as_php(&mut self, mut words: impl Iterator<Item = Bytes>) -> Result<(), String> {
        let mut script = None;
        while let Some(word) = words.next() {
            let (letter, attached) = match &*word {
                b"--" => break,
                [b'-', letter, attached @ ..] => (*letter, attached),
                _ if script.is_none() => {
                    script = Some(Script::File(word));
                    break;
                }
                _ => {
                    self.arguments.push(word);
                    break;
                }
            };
            let mut operand = || match attached {
                [] => words.next().ok_or_else(|| format!("{word} needs an argument")),
                _ => Ok(attached.into()),
            };
            match letter {
                b'd' => self.settings.extend(parse_definition(&operand()?)?),
                b'r' => script = Some(Script::Code(operand()?)),
                b'f' => script = Some(Script::File(operand()?)),
                // There is no php.ini to leave out, and there are no headers.
                b'n' | b'q' if attached.is_empty() => {}
                _ => {
                    return Err(format!(
                        "{word} is not implemented; a compiled program takes FILE, -f, -r, -d, -n and -q"
                    ));
                }
            }
        }
        self.script = script.map_or_else(read_input, Ok)?;
        self.arguments
            .insert(0, if let Script::File(path) = &self.script { path.clone() } else { WITHOUT_FILE.into() });
        self.arguments.extend(words);
        Ok(())
    }
}

fn read_input() -> Result<Script, String> {
    let mut text = Vec::new();
    std::io::stdin().read_to_end(&mut text).map_err(|cause| format!("cannot read standard input: {cause}"))?;
    Ok(Script::Input(text.into()))
}

struct AtStartup;

impl Names for AtStartup {
    fn constant(&self, name: &[u8]) -> Option<Vec<u8>> {
        let builtin =
            constant::builtins().find(|constant| constant.name.as_bytes() == name && name.starts_with(b"E_"))?;
        Some((builtin.value)().as_int()?.to_string().into_bytes())
    }

    fn variable(&self, name: &[u8]) -> Option<Vec<u8>> {
        std::env::var_os(str::from_utf8(name).ok()?).map(OsStringExt::into_vec)
    }
}
