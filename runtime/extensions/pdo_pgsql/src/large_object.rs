//! A large object as a stream, through the server's SQL functions for them.

use std::rc::Rc;

use sengi_core::value::numeric;
use sengi_core::{Resource, Str, Throws};
use sengi_ext_pdo::{Failure, Outcome};
use sengi_files::Stream;
use sengi_files::device::{Device, Progress};

use crate::Pgsql;
use crate::message::{Argument, from_bytea};

const READ: i64 = 0x4_0000;
const WRITE: i64 = 0x2_0000;
/// Keeps each message far below the limit.
const LARGEST_PIECE: usize = 1 << 24;

/// The server closes its descriptor at the end of the transaction.
struct LargeObject {
    pgsql: Rc<Pgsql>,
    descriptor: Str,
}

pub fn number(number: i64) -> Argument {
    Argument::Text(Str::from_int(number))
}

pub fn open(pgsql: Rc<Pgsql>, oid: i64, mode: &Str) -> Outcome<Resource> {
    let access = if mode.contains(&b'w') || mode.contains(&b'+') { READ | WRITE } else { READ };
    let descriptor =
        pgsql.ask("SELECT pg_catalog.lo_open($1, $2)", &[number(oid), number(access)])?.unwrap_or_default();
    Ok(Stream::new(LargeObject { pgsql, descriptor }, mode).into_resource().0)
}

impl LargeObject {
    /// The descriptor is the first argument.
    fn call<const N: usize>(&self, sql: &str, others: [Argument; N]) -> Throws<Option<Str>> {
        let arguments: Vec<_> = [Argument::Text(self.descriptor.clone())].into_iter().chain(others).collect();
        match self.pgsql.ask(sql, &arguments) {
            Err(Failure::Thrown(thrown)) => Err(thrown),
            answer => Ok(answer.ok().flatten()),
        }
    }
}

impl Device for LargeObject {
    fn kind(&self) -> &'static str {
        "pdo_pgsql lob stream"
    }

    fn read(&self, into: &mut Vec<u8>, limit: usize) -> Throws<Progress> {
        let wanted = number(limit.min(LARGEST_PIECE) as i64);
        let Some(text) = self.call("SELECT pg_catalog.loread($1, $2)", [wanted])? else {
            return Ok(Progress::failed(true));
        };
        let bytes = from_bytea(&text);
        into.extend(bytes.iter().take(limit));
        Ok(Progress::new(bytes.is_empty()))
    }

    fn write(&self, bytes: &[u8]) -> Throws<Option<usize>> {
        let piece = &bytes[..bytes.len().min(LARGEST_PIECE)];
        Ok(self.call("SELECT pg_catalog.lowrite($1, $2)", [Argument::Binary(piece.into())])?.map(|_| piece.len()))
    }

    fn is_seekable(&self) -> bool {
        true
    }

    fn seek(&self, offset: i64, whence: i64) -> Throws<Option<i64>> {
        let position = self.call("SELECT pg_catalog.lo_lseek64($1, $2, $3)", [number(offset), number(whence)])?;
        Ok(position.map(|position| numeric::leading_int(&position)))
    }
}
