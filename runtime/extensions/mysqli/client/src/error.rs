//! Errors of the server, and the client's own with their customary numbers.

use std::fmt::Display;

use sengi_core::Str;

pub const GENERAL_STATE: &str = "HY000";

#[derive(Clone)]
pub struct Error {
    pub code: i64,
    pub state: Str,
    pub message: Str,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub const UNKNOWN: i64 = 2000;
    pub const CANNOT_CONNECT: i64 = 2002;
    pub const GONE: i64 = 2006;
    pub const OUT_OF_SYNC: i64 = 2014;
    pub const UNKNOWN_CHARSET: i64 = 2019;
    pub const TOO_LARGE: i64 = 2020;
    pub const MALFORMED: i64 = 2027;
    pub const UNBOUND: i64 = 2031;
    pub const INVALID_PARAMETER: i64 = 2034;
    pub const NOT_LONG_DATA: i64 = 2035;
    pub const NOT_IMPLEMENTED: i64 = 2054;
    pub const LOCAL_FILE_REFUSED: i64 = 2068;
    pub const FILE_NOT_FOUND: i64 = 7890;

    pub fn new(code: i64, message: impl Display) -> Error {
        Error { code, state: GENERAL_STATE.into(), message: Str::formatted(message) }
    }

    pub(crate) fn gone() -> Error {
        Error::new(Error::GONE, "MySQL server has gone away")
    }

    pub fn out_of_sync() -> Error {
        Error::new(Error::OUT_OF_SYNC, "Commands out of sync; you can't run this command now")
    }

    /// From what follows the first byte of an error packet.
    pub(crate) fn parse(body: &[u8]) -> Option<Error> {
        let (code, rest) = body.split_first_chunk()?;
        let (state, message) = match rest.strip_prefix(b"#") {
            Some(rest) => rest.split_at_checked(GENERAL_STATE.len())?,
            None => (GENERAL_STATE.as_bytes(), rest),
        };
        Some(Error { code: u16::from_le_bytes(*code).into(), state: state.into(), message: message.into() })
    }
}
