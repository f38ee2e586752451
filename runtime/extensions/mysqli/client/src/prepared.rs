//! Statements that the server prepares. Their values travel apart from the SQL.

use std::rc::Rc;

use sengi_core::Str;
use sengi_link::Reader;

use crate::client::command;
use crate::field::kind;
use crate::packet::{OK, put_string};
use crate::{Client, Error, Field, Phase, Result};

pub enum Argument {
    Null,
    Int(i64),
    Float(f64),
    Text(Str),
    Blob(Str),
    /// What [`Prepared::send_long_data`] has sent.
    AlreadySent,
}

pub struct Prepared {
    client: Rc<Client>,
    pub id: u32,
    pub parameter_count: usize,
    pub fields: Rc<[Field]>,
}

/// The id, and the numbers of fields and parameters.
fn parse_reply(payload: &[u8]) -> Option<(u32, u64, u64)> {
    let mut reader = Reader(payload.strip_prefix(&[OK])?);
    Some((u32::from_le_bytes(reader.array()?), reader.little_endian(2)?, reader.little_endian(2)?))
}

impl Prepared {
    pub fn new(client: &Rc<Client>, sql: &[u8]) -> Result<Prepared> {
        client.send(command::PREPARE, sql)?;
        let (id, fields, parameters) =
            parse_reply(&client.packets.receive()?).ok_or_else(|| client.packets.malformed())?;
        let parameter_count = client.receive_fields(parameters)?.len();
        Ok(Prepared { client: client.clone(), id, parameter_count, fields: client.receive_fields(fields)? })
    }

    /// Rows are left for [`Rows::claim`](crate::Rows::claim).
    pub fn execute(&self, arguments: &[Argument]) -> Result<()> {
        const WITHOUT_CURSOR_ONCE: [u8; 5] = [0, 1, 0, 0, 0];
        const TYPES_FOLLOW: u8 = 1;
        if arguments.len() != self.parameter_count {
            return Err(Error::new(Error::UNBOUND, "No data supplied for parameters in prepared statement"));
        }
        let mut body = [self.id.to_le_bytes().as_slice(), &WITHOUT_CURSOR_ONCE].concat();
        let nulls = body.len();
        if !arguments.is_empty() {
            body.resize(nulls + arguments.len().div_ceil(8), 0);
            body.push(TYPES_FOLLOW);
        }
        for argument in arguments {
            let kind = match argument {
                Argument::Null | Argument::Text(_) => kind::VAR_STRING,
                Argument::Int(_) => kind::LONGLONG,
                Argument::Float(_) => kind::DOUBLE,
                Argument::Blob(_) | Argument::AlreadySent => kind::LONG_BLOB,
            };
            body.extend([kind, 0]);
        }
        for (index, argument) in arguments.iter().enumerate() {
            match argument {
                Argument::Null => body[nulls + index / 8] |= 1 << (index % 8),
                Argument::Int(int) => body.extend(int.to_le_bytes()),
                Argument::Float(float) => body.extend(float.to_le_bytes()),
                Argument::Text(bytes) | Argument::Blob(bytes) => put_string(&mut body, bytes),
                Argument::AlreadySent => {}
            }
        }
        self.client.send(command::EXECUTE, &body).and_then(|()| self.client.receive_result())
    }

    pub fn send_long_data(&self, parameter: u16, bytes: &[u8]) -> Result<()> {
        self.client
            .send(command::SEND_LONG_DATA, &[&self.id.to_le_bytes()[..], &parameter.to_le_bytes(), bytes].concat())
    }

    pub fn reset(&self) -> Result<()> {
        self.client.order(command::RESET_STATEMENT, &self.id.to_le_bytes())
    }
}

impl Drop for Prepared {
    fn drop(&mut self) {
        self.client.unclosed.borrow_mut().push(self.id);
        if self.client.phase() == Phase::Ready {
            // A lost connection is for the next command to report.
            self.client.close_dropped_statements().ok();
        }
    }
}
