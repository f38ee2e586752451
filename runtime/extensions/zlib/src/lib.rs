//! Deflate and gzip: for strings, piece by piece, in files, in stream filters and for a program's output.

mod device;
mod file;
mod filter;
mod incremental;
mod output;
mod whole;

use sengi_core::call::table;
use sengi_core::error::argument_error;
use sengi_core::{Callable, Throws, Value, computed_constant, constants};

constants! {
    const FORCE_GZIP: i64 = 31;
    const FORCE_DEFLATE: i64 = 15;
    const ZLIB_ENCODING_RAW: i64 = -15;
    const ZLIB_ENCODING_GZIP: i64 = 31;
    const ZLIB_ENCODING_DEFLATE: i64 = 15;
    const ZLIB_NO_FLUSH: i64 = 0;
    const ZLIB_PARTIAL_FLUSH: i64 = 1;
    const ZLIB_SYNC_FLUSH: i64 = 2;
    const ZLIB_FULL_FLUSH: i64 = 3;
    const ZLIB_BLOCK: i64 = 5;
    const ZLIB_FINISH: i64 = 4;
    const ZLIB_FILTERED: i64 = 1;
    const ZLIB_HUFFMAN_ONLY: i64 = 2;
    const ZLIB_RLE: i64 = 3;
    const ZLIB_FIXED: i64 = 4;
    const ZLIB_DEFAULT_STRATEGY: i64 = 0;
    const ZLIB_OK: i64 = 0;
    const ZLIB_STREAM_END: i64 = 1;
    const ZLIB_NEED_DICT: i64 = 2;
    const ZLIB_ERRNO: i64 = -1;
    const ZLIB_STREAM_ERROR: i64 = -2;
    const ZLIB_DATA_ERROR: i64 = -3;
    const ZLIB_MEM_ERROR: i64 = -4;
    const ZLIB_BUF_ERROR: i64 = -5;
    const ZLIB_VERSION_ERROR: i64 = -6;
}

computed_constant!("ZLIB_VERSION", || sengi_libz::version().into());
computed_constant!("ZLIB_VERNUM", || version_number().into());

/// A hexadecimal digit for each of the four parts of the version.
fn version_number() -> i64 {
    let parts = sengi_libz::version().split('.').map(|part| part.parse().unwrap_or(0));
    parts.zip([12, 8, 4, 0]).map(|(part, shift): (i64, u32)| part << shift).sum()
}

/// An encoding is also zlib's number for the largest window with that framing.
fn window_of(encoding: i64) -> Option<i32> {
    matches!(encoding, ZLIB_ENCODING_RAW | ZLIB_ENCODING_GZIP | ZLIB_ENCODING_DEFLATE).then_some(encoding as i32)
}

fn checked_window(encoding: i64, argument: usize) -> Throws<i32> {
    let problem = "must be one of ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP, or ZLIB_ENCODING_DEFLATE";
    window_of(encoding).ok_or_else(|| argument_error(argument, problem))
}

/// Calls one of PHP's standard functions.
fn call<const N: usize>(function: &str, arguments: [Value; N]) -> Throws<Value> {
    Callable::of_function(table::find(function.as_bytes()).expect("the function is built in")).call(arguments)
}
