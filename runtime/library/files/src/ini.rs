//! `parse_ini_string` and `parse_ini_file`.

use sengi_core::abi::ini::{self, Names, Setting, Statement, SyntaxError};
use sengi_core::error::{E_WARNING, argument_error, report};
use sengi_core::value::numeric;
use sengi_core::{Array, Number, OrFalse, Path, Raw, Throws, Value, builtin, constant, constants, setting};

use crate::include;

constants! {
    const INI_SCANNER_NORMAL: i64 = 0;
    const INI_SCANNER_RAW: i64 = 1;
    const INI_SCANNER_TYPED: i64 = 2;
}

struct Program;

impl Names for Program {
    fn constant(&self, name: &[u8]) -> Option<Vec<u8>> {
        let is_scalar = |value: &&Value| value.as_array().is_none() && value.as_object().is_none();
        Some(constant::find(name).map(|constant| &constant.value).filter(is_scalar)?.to_str().ok()?.to_vec())
    }

    fn variable(&self, name: &[u8]) -> Option<Vec<u8>> {
        let configured = setting::Setting::named(name).and_then(setting::Setting::initial);
        configured.or_else(|| sengi_system::environment::get(name)).map(|text| text.to_vec())
    }
}

fn typed(setting: Setting) -> Value {
    match setting {
        Setting::Bool(value) => value.into(),
        Setting::Null => Value::NULL,
        Setting::Text(text) => text.into(),
        Setting::Word(word) => {
            let is_integer = word.strip_prefix(b"-").unwrap_or(&word).iter().all(u8::is_ascii_digit);
            let is_decimal = word.contains(&b'.') && word.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.');
            match numeric::parse(&word) {
                Some(int @ Number::Int(_)) if is_integer => int.into(),
                Some(float) if is_decimal => float.into(),
                _ => word.into(),
            }
        }
    }
}

fn assign(settings: &mut Array, key: &[u8], offset: Option<Vec<u8>>, value: Value) -> Throws<()> {
    let Some(offset) = offset else {
        settings.insert(key, value);
        return Ok(());
    };
    let taken = settings.position_of(key).map(|position| settings.replace_at(position, Value::NULL));
    let mut elements = taken.and_then(Value::into_array).unwrap_or_default();
    if offset.is_empty() {
        elements.try_push(value)?
    } else {
        elements.insert(&offset[..], value)
    }
    settings.insert(key, elements);
    Ok(())
}

fn parse(text: &[u8], origin: &[u8], keeps_sections: bool, mode: i64) -> Throws<Option<Array>> {
    if !(INI_SCANNER_NORMAL..=INI_SCANNER_TYPED).contains(&mode) {
        return report(E_WARNING, "Invalid scanner mode").map(|()| None);
    }
    let statements = match ini::parse(text, mode == INI_SCANNER_RAW, &Program) {
        Ok(statements) => statements,
        Err(SyntaxError { unexpected, line }) => {
            let message = format_args!("syntax error, unexpected {unexpected} in {} on line {line}\n", Raw(origin));
            return report(E_WARNING, message).map(|()| None);
        }
    };
    let (mut whole, mut section) = (Array::new(), None::<(Vec<u8>, Array)>);
    for statement in statements {
        match statement {
            Statement::Section(name) if keeps_sections => {
                if let Some((name, settings)) = section.replace((name, Array::new())) {
                    whole.insert(&name[..], settings);
                }
            }
            Statement::Section(_) => {}
            Statement::Assignment { key, offset, value } => {
                let value = if mode == INI_SCANNER_TYPED { typed(value) } else { value.into_text().into() };
                assign(section.as_mut().map_or(&mut whole, |(_, settings)| settings), &key, offset, value)?;
            }
        }
    }
    if let Some((name, settings)) = section {
        whole.insert(&name[..], settings);
    }
    Ok(Some(whole))
}

#[builtin]
fn parse_ini_string(
    ini_string: &[u8],
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)] scanner_mode: i64,
) -> Throws<OrFalse<Array>> {
    parse(ini_string, b"Unknown", process_sections, scanner_mode).map(OrFalse)
}

#[builtin]
fn parse_ini_file(
    filename: Path,
    #[default(false)] process_sections: bool,
    #[default(INI_SCANNER_NORMAL)] scanner_mode: i64,
) -> Throws<OrFalse<Array>> {
    if filename.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let Some(file) = include::open(&filename)? else { return Ok(OrFalse::FALSE) };
    let Some(text) = include::read(&file.stream)? else { return Ok(OrFalse::FALSE) };
    parse(&text, &filename, process_sections, scanner_mode).map(OrFalse)
}
