//! `DeflateContext` and `InflateContext`, which take their input piece by piece.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;

use sengi_core::error::{argument_error, argument_mismatch, argument_type_error, value_error};
use sengi_core::{Array, Class, Native, Object, OrFalse, Str, Throws, Value, View, builtin, prelude};
use sengi_files::refuse;
use sengi_libz::{Deflater, Flush, Inflater, Status, Tuning};

use crate::{ZLIB_SYNC_FLUSH, checked_window, window_of};

prelude!("contexts.php");

const WINDOWS: RangeInclusive<i64> = 8..=15;

struct Deflation(RefCell<Deflater>);

impl Native for Deflation {}

struct Inflation {
    inflater: RefCell<Inflater>,
    dictionary: Str,
    status: Cell<Status>,
}

impl Native for Inflation {}

fn context(class: &str, state: impl Native) -> OrFalse<Object> {
    let context = Class::builtin(class).instantiate_builtin();
    context.native_or(|| state);
    OrFalse::some(context)
}

fn state<T: Native>(context: &Object) -> Throws<&T> {
    context.native().ok_or_else(|| argument_error(1, "has not been initialized"))
}

fn as_options(options: &Value) -> Throws<Array> {
    match options.view() {
        View::Array(_) | View::Object(_) => options.to_array(),
        _ => Err(argument_mismatch(2, "array", options)),
    }
}

fn number(options: &Array, name: &str, default: i64) -> Throws<i64> {
    options.get(name).map_or(Ok(default), |value| value.to_int())
}

fn number_within(options: &Array, name: &str, default: i64, range: RangeInclusive<i64>) -> Throws<i32> {
    let number = number(options, name, default)?;
    if !range.contains(&number) {
        let (least, most) = range.into_inner();
        return Err(value_error(format_args!("deflate_init(): \"{name}\" option must be between {least} and {most}")));
    }
    Ok(number as i32)
}

/// A list of words stands for all of them, each with a NUL after it.
fn dictionary(options: &Array) -> Throws<Str> {
    let Some(given) = options.get("dictionary") else { return Ok(Str::default()) };
    let words = match given.view() {
        View::String(text) => return Ok(text.clone()),
        View::Array(words) => words,
        _ => {
            let problem = format!("must be of type zero-terminated string or array, {} given", given.value_name());
            return Err(argument_type_error(2, problem));
        }
    };
    let mut dictionary = Str::default();
    for word in words.values() {
        let word = word.to_str()?;
        if word.is_empty() {
            return Err(argument_error(2, "must not contain empty strings"));
        }
        if word.contains(&0) {
            return Err(argument_error(2, "must not contain strings with null bytes"));
        }
        dictionary.append(&word);
        dictionary.append(b"\0");
    }
    Ok(dictionary)
}

/// The same framing as `largest`, with a window of 2^`bits` bytes.
fn narrowed(largest: i32, bits: i32) -> i32 {
    largest - largest.signum() * (15 - bits)
}

fn checked_flush(mode: i64) -> Throws<Flush> {
    let modes = [Flush::None, Flush::Partial, Flush::Sync, Flush::Full, Flush::Block, Flush::Finish];
    let problem = "must be one of ZLIB_NO_FLUSH, ZLIB_PARTIAL_FLUSH, ZLIB_SYNC_FLUSH, ZLIB_FULL_FLUSH, ZLIB_BLOCK, \
                   or ZLIB_FINISH";
    modes.into_iter().find(|&flush| flush as i64 == mode).ok_or_else(|| argument_error(3, problem))
}

#[builtin(returns = "DeflateContext|false")]
fn deflate_init(
    encoding: i64,
    #[default([])]
    #[shown("object|array")]
    options: &Value,
) -> Throws<OrFalse<Object>> {
    let options = as_options(options)?;
    let level = number_within(&options, "level", -1, -1..=9)?;
    let memory = number_within(&options, "memory", 8, 1..=9)?;
    let bits = number_within(&options, "window", 15, WINDOWS)?;
    let strategy @ 0..=4 = number(&options, "strategy", 0)? else {
        return Err(value_error(
            "deflate_init(): \"strategy\" option must be one of ZLIB_FILTERED, ZLIB_HUFFMAN_ONLY, ZLIB_RLE, \
             ZLIB_FIXED, or ZLIB_DEFAULT_STRATEGY",
        ));
    };
    let dictionary = dictionary(&options)?;
    let window = narrowed(checked_window(encoding, 1)?, bits);
    let Some(mut deflater) = Deflater::new(Tuning { level, window, memory, strategy: strategy as i32 }) else {
        return refuse("Failed allocating zlib.deflate context").map(OrFalse);
    };
    if !dictionary.is_empty() {
        deflater.set_dictionary(&dictionary);
    }
    Ok(context("DeflateContext", Deflation(deflater.into())))
}

#[builtin]
fn deflate_add(
    #[php("DeflateContext")] context: &Object,
    data: &[u8],
    #[default(ZLIB_SYNC_FLUSH)] flush_mode: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    let (flush, mut output) = (checked_flush(flush_mode)?, Vec::new());
    let mut deflater = state::<Deflation>(context)?.0.borrow_mut();
    if (!data.is_empty() || flush == Flush::Finish) && deflater.deflate(data, flush, &mut output) == Status::END {
        deflater.reset();
    }
    Ok(OrFalse::some(output))
}

#[builtin(returns = "InflateContext|false")]
fn inflate_init(
    encoding: i64,
    #[default([])]
    #[shown("object|array")]
    options: &Value,
) -> Throws<OrFalse<Object>> {
    let options = as_options(options)?;
    let bits = number(&options, "window", 15)?;
    if !WINDOWS.contains(&bits) {
        return Err(value_error(format_args!("zlib window size (logarithm) ({bits}) must be within 8..15")));
    }
    let dictionary = dictionary(&options)?;
    let unknown = "Encoding mode must be ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP or ZLIB_ENCODING_DEFLATE";
    let window = narrowed(window_of(encoding).ok_or_else(|| value_error(unknown))?, bits as i32);
    let Some(mut inflater) = Inflater::new(window) else {
        return refuse("Failed allocating zlib.inflate context").map(OrFalse);
    };
    // Without a header, nothing asks for the dictionary.
    if window < 0 && !dictionary.is_empty() {
        inflater.set_dictionary(&dictionary);
    }
    Ok(context("InflateContext", Inflation { inflater: inflater.into(), dictionary, status: Status::OK.into() }))
}

impl Inflation {
    fn add(&self, mut data: &[u8], flush: Flush) -> Result<Vec<u8>, &'static str> {
        let (mut inflater, mut output) = (self.inflater.borrow_mut(), Vec::new());
        if self.status.get() == Status::END {
            self.status.set(Status::OK);
            inflater.reset();
        }
        if data.is_empty() && flush != Flush::Finish {
            return Ok(output);
        }
        loop {
            let status = inflater.inflate(&mut data, flush, &mut output, usize::MAX);
            self.status.set(status);
            if status == Status::END || status.can_go_on() {
                return Ok(output);
            }
            if status != Status::NEEDS_DICTIONARY {
                return Err(status.message());
            }
            if self.dictionary.is_empty() {
                return Err(
                    "Inflating this data requires a preset dictionary, please specify it in the options array \
                            of inflate_init()",
                );
            }
            if inflater.set_dictionary(&self.dictionary) != Status::OK {
                return Err("Dictionary does not match expected dictionary (incorrect adler32 hash)");
            }
        }
    }
}

#[builtin]
fn inflate_add(
    #[php("InflateContext")] context: &Object,
    data: &[u8],
    #[default(ZLIB_SYNC_FLUSH)] flush_mode: i64,
) -> Throws<OrFalse<Vec<u8>>> {
    let result = state::<Inflation>(context)?.add(data, checked_flush(flush_mode)?);
    result.map_or_else(refuse, |output| Ok(Some(output))).map(OrFalse)
}

#[builtin]
fn inflate_get_status(#[php("InflateContext")] context: &Object) -> Throws<i64> {
    Ok(state::<Inflation>(context)?.status.get().0.into())
}

#[builtin]
fn inflate_get_read_len(#[php("InflateContext")] context: &Object) -> Throws<i64> {
    Ok(state::<Inflation>(context)?.inflater.borrow().taken() as i64)
}
