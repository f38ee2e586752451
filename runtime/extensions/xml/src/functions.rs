//! Making, running and asking a parser.

use sengi_core::error::{E_WARNING, argument_error, argument_label, report, warning};
use sengi_core::{Class, Object, OrFalse, Reference, Str, Throws, Value, builtin};
use sengi_ext_libxml::encoding::Encoding;
use sengi_ext_libxml::parser::Parser;

use crate::events::parse;
use crate::state::{State, state};
use crate::*;

fn supported(name: &[u8]) -> Option<Encoding> {
    [Encoding::Utf8, Encoding::Latin1, Encoding::Ascii]
        .into_iter()
        .find(|it| name.eq_ignore_ascii_case(it.name().as_bytes()))
}

fn create(encoding: Option<&[u8]>, separator: Option<Str>) -> Throws<Object> {
    let unsupported = || argument_error(1, "is not a supported source encoding");
    let target =
        encoding.filter(|name| !name.is_empty()).map(|name| supported(name).ok_or_else(unsupported)).transpose()?;
    let mut parser = Parser::default();
    parser.ignores_namespaces = separator.is_none();
    parser.splits_text = true;
    let object = Class::builtin("XMLParser").instantiate_builtin();
    let (parser, position) = (Some(parser).into(), (1, 1, 0).into());
    object.native_or(|| State { parser, separator, position, target: target.into(), ..State::default() });
    Ok(object)
}

#[builtin(returns = "XMLParser")]
fn xml_parser_create(#[default(null)] encoding: Option<&[u8]>) -> Throws<Object> {
    create(encoding, None)
}

#[builtin(returns = "XMLParser")]
fn xml_parser_create_ns(#[default(null)] encoding: Option<&[u8]>, #[default(":")] separator: &Str) -> Throws<Object> {
    create(encoding, Some(separator.slice(..separator.len().min(1))))
}

#[builtin]
fn xml_parse(#[php("XMLParser")] parser: &Object, data: &[u8], #[default(false)] is_final: bool) -> Throws<i64> {
    parse(parser, data, is_final).map(i64::from)
}

#[builtin]
fn xml_parse_into_struct(
    #[php("XMLParser")] parser: &Object,
    data: &[u8],
    values: &Reference,
    #[optional] index: Option<&Reference>,
) -> Throws<OrFalse<i64>> {
    let state = state(parser)?;
    if state.parser.borrow().is_none() {
        return warning("Parser must not be called recursively").map(|()| OrFalse::FALSE);
    }
    state.structure.replace(Some(Default::default()));
    let outcome = parse(parser, data, true);
    let (entries, positions) = state.structure.take().unwrap_or_default().finish();
    let is_well_formed = outcome?;
    if let Some(index) = index {
        index.set(positions)?;
    }
    values.set(entries).map(|()| OrFalse::some(is_well_formed.into()))
}

#[builtin]
fn xml_get_error_code(#[php("XMLParser")] parser: &Object) -> Throws<i64> {
    Ok(state(parser)?.failure.get())
}

#[builtin]
fn xml_error_string(error_code: i64) -> Option<&'static str> {
    Some(
        usize::try_from(error_code)
            .ok()
            .and_then(|code| include_str!("errors.txt").lines().nth(code))
            .unwrap_or("Unknown"),
    )
}

#[builtin]
fn xml_get_current_line_number(#[php("XMLParser")] parser: &Object) -> Throws<i64> {
    Ok(state(parser)?.position.get().0.into())
}

#[builtin]
fn xml_get_current_column_number(#[php("XMLParser")] parser: &Object) -> Throws<i64> {
    Ok(state(parser)?.position.get().1.into())
}

#[builtin]
fn xml_get_current_byte_index(#[php("XMLParser")] parser: &Object) -> Throws<usize> {
    Ok(state(parser)?.position.get().2)
}

#[builtin(deprecated = "since 8.5, as it has no effect since PHP 8.0")]
fn xml_parser_free(#[php("XMLParser")] parser: &Object) -> Throws<bool> {
    if state(parser)?.parser.borrow().is_none() {
        return warning("Parser cannot be freed while it is parsing").map(|()| false);
    }
    Ok(true)
}

#[builtin]
fn xml_parser_set_option(#[php("XMLParser")] parser: &Object, option: i64, #[shown("")] value: &Value) -> Throws<bool> {
    let state = state(parser)?;
    let complain = |problem: &str| report(E_WARNING, format_args!("{} {problem}", argument_label(3)));
    if value.as_bool().is_none() && value.as_int().is_none() && value.as_str().is_none() {
        complain(&format!("must be of type string|int|bool, {} given", value.type_name()))?;
    }
    match option {
        XML_OPTION_CASE_FOLDING => state.keeps_case.set(!value.is_truthy()),
        XML_OPTION_SKIP_WHITE => state.skips_space.set(value.is_truthy()),
        XML_OPTION_PARSE_HUGE => state.is_huge.set(value.is_truthy()),
        XML_OPTION_SKIP_TAGSTART => match value.to_int()? {
            count @ 0..=0x7FFF_FFFF => state.skipped_bytes.set(count as usize),
            _ => {
                return complain("must be between 0 and 2147483647 for option XML_OPTION_SKIP_TAGSTART")
                    .map(|()| false);
            }
        },
        XML_OPTION_TARGET_ENCODING => {
            let target =
                supported(&value.to_str()?).ok_or_else(|| argument_error(3, "is not a supported target encoding"))?;
            state.target.set(Some(target));
        }
        _ => return Err(argument_error(2, "must be a XML_OPTION_* constant")),
    }
    Ok(true)
}

#[builtin(returns = "string|int|bool")]
fn xml_parser_get_option(#[php("XMLParser")] parser: &Object, option: i64) -> Throws<Value> {
    let state = state(parser)?;
    Ok(match option {
        XML_OPTION_CASE_FOLDING => (!state.keeps_case.get()).into(),
        XML_OPTION_SKIP_WHITE => state.skips_space.get().into(),
        XML_OPTION_PARSE_HUGE => state.is_huge.get().into(),
        XML_OPTION_SKIP_TAGSTART => state.skipped_bytes.get().into(),
        XML_OPTION_TARGET_ENCODING => state.target.get().unwrap_or(Encoding::Utf8).name().into(),
        _ => return Err(argument_error(2, "must be a XML_OPTION_* constant")),
    })
}
