//! The `convert.iconv.FROM/TO` stream filters, and the output handler.

use std::cell::RefCell;
use std::rc::Rc;

use sengi_core::error::warning;
use sengi_core::output::buffers::{PHP_OUTPUT_HANDLER_FINAL, PHP_OUTPUT_HANDLER_START};
use sengi_core::setting::Setting;
use sengi_core::{Global, OrFalse, Str, Throws, Value, builtin, output, register};
use sengi_files::filter::{Creation, FACTORIES, Factory, Filter, Flush, Verdict};
use sengi_system::headers;

use crate::converter::{Converter, or_report};
use crate::settings::{INTERNAL, OUTPUT, current};

register!(FACTORIES, Factory, Factory { pattern: "convert.iconv.*", create });

struct Converting {
    from: Str,
    to: Str,
    converter: RefCell<Converter>,
}

fn create(name: &Str, _params: Option<&Value>) -> Creation {
    let names = &name["convert.iconv.".len()..];
    let Some(split) = names.iter().position(|byte| b"/.".contains(byte)) else { return Ok(None) };
    let (from, to) = (Str::new(&names[..split]), Str::new(&names[split + 1..]));
    let Ok(converter) = Converter::new(&from, &to) else { return Ok(None) };
    Ok(Some(Rc::new(Converting { from, to, converter: converter.into() })))
}

impl Filter for Converting {
    fn pass(&self, buckets: Vec<Str>, flush: Flush) -> Throws<(Verdict, usize)> {
        let input = buckets.iter().map(Str::as_bytes).collect::<Vec<_>>().concat();
        let outcome = self.converter.borrow_mut().feed(&input, flush == Flush::Final);
        let verdict = match outcome {
            Ok(output) if output.is_empty() => Verdict::FeedMe,
            Ok(output) => Verdict::PassOn(vec![output.into()]),
            Err(_) => {
                let Converting { from, to, .. } = self;
                warning(format_args!("iconv stream filter (\"{from}\"=>\"{to}\"): invalid multibyte sequence"))?;
                Verdict::Fatal
            }
        };
        Ok((verdict, input.len()))
    }
}

static OUTPUT_CONVERTER: Global<RefCell<Option<Converter>>> = Global::new(RefCell::new(None));

#[builtin]
fn ob_iconv_handler(contents: &[u8], status: i64) -> Throws<OrFalse<Vec<u8>>> {
    if status & PHP_OUTPUT_HANDLER_START != 0 {
        OUTPUT_CONVERTER.take();
        // What has been sent is in another character set already.
        if output::has_started() {
            return Ok(OrFalse::FALSE);
        }
        let target = current(&OUTPUT);
        announce(&target)?;
        OUTPUT_CONVERTER.replace(or_report(Converter::new(&current(&INTERNAL), &target))?.0);
    }
    let is_last = status & PHP_OUTPUT_HANDLER_FINAL != 0;
    let outcome = OUTPUT_CONVERTER.borrow_mut().as_mut().map(|converter| converter.feed(contents, is_last));
    outcome.map_or(Ok(OrFalse::FALSE), or_report)
}

/// Names the output's character set in the response, if that is text.
fn announce(target: &[u8]) -> Throws<()> {
    const FIELD: &[u8] = b"Content-Type:";
    let is_field = |line: &Str| line.get(..FIELD.len()).is_some_and(|start| start.eq_ignore_ascii_case(FIELD));
    let given = headers::headers_list().values().filter_map(Value::into_str).find(is_field);
    let default = || Setting::named(b"default_mimetype").map(Setting::text).unwrap_or_default();
    let value = given.map_or_else(default, |line| line.slice(FIELD.len()..));
    let kind = value.split(|&byte| byte == b';').next().unwrap_or_default().trim_ascii();
    let charset = target.split(|&byte| byte == b'/').next().unwrap_or_default();
    if kind.starts_with(b"text/") {
        headers::add(&[FIELD, b" ", kind, b"; charset=", charset].concat(), headers::Earlier::Replace)?;
    }
    Ok(())
}
