//! The rows of one result, read all at once or as they are fetched.

use std::ops::Range;
use std::rc::Rc;

use sengi_core::Value;

use crate::packet::is_end;
use crate::values::{self, Numbers};
use crate::{Client, Error, Exchange, Field, Result};

pub struct Rows {
    client: Rc<Client>,
    pub fields: Rc<[Field]>,
    is_binary: bool,
    /// The payloads of the rows that are kept, end to end.
    data: Vec<u8>,
    /// Where each lies, once they are stored.
    stored: Option<Vec<Range<usize>>>,
    /// The number of the next row, from zero.
    position: usize,
    current: Option<Range<usize>>,
    is_complete: bool,
}

impl Rows {
    /// Those of the client's current result, if it has rows and nobody has taken them.
    pub fn claim(client: &Rc<Client>) -> Option<Rows> {
        let fields = client.unclaimed.take()?;
        Some(Rows {
            client: client.clone(),
            fields,
            is_binary: client.is_binary.get(),
            data: Vec::new(),
            stored: None,
            position: 0,
            current: None,
            is_complete: false,
        })
    }

    /// A result that has fields alone.
    pub fn empty(client: &Rc<Client>, fields: Rc<[Field]>) -> Rows {
        let (client, stored) = (client.clone(), Some(Vec::new()));
        Rows {
            client,
            fields,
            is_binary: false,
            data: Vec::new(),
            stored,
            position: 0,
            current: None,
            is_complete: true,
        }
    }

    /// Appends the next row to the data.
    fn receive(&mut self) -> Result<Option<Range<usize>>> {
        if self.is_complete {
            return Ok(None);
        }
        let (start, client) = (self.data.len(), &self.client);
        let received = client.packets.receive_into(&mut self.data);
        if received.is_ok() && !is_end(&self.data[start..]) {
            return Ok(Some(start..self.data.len()));
        }
        self.is_complete = true;
        let ended = received.and_then(|()| client.absorb(&self.data[start..]));
        self.data.truncate(start);
        ended.inspect_err(|_| client.abandon())?;
        client.end_result();
        Ok(None)
    }

    /// Reads all that are left.
    pub fn stored(mut self) -> Result<Rows> {
        let mut spans = Vec::new();
        while let Some(span) = self.receive()? {
            spans.push(span);
        }
        self.client.summary.borrow_mut().affected_rows = Some(spans.len() as u64);
        self.stored = Some(spans);
        self.position = 0;
        Ok(self)
    }

    pub fn is_stored(&self) -> bool {
        self.stored.is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// All that are stored, or else those fetched so far.
    pub fn count(&self) -> usize {
        self.stored.as_ref().map_or(self.position, Vec::len)
    }

    /// Only stored rows can be gone back to.
    pub fn seek(&mut self, position: usize) {
        if self.is_stored() {
            self.position = position;
        }
    }

    /// The next row's values.
    pub fn fetch(&mut self, numbers: Numbers) -> Result<Option<Vec<Value>>> {
        self.current = None;
        self.current = match &self.stored {
            Some(spans) => spans.get(self.position).cloned(),
            None if !self.is_complete && !self.client.link().is_open() => return Err(Error::out_of_sync()),
            None => {
                self.data.clear();
                self.receive()?
            }
        };
        let Some(span) = self.current.clone() else { return Ok(None) };
        self.position += 1;
        let row = match self.is_binary {
            true => values::binary_row(&self.data[span], &self.fields),
            false => values::text_row(&self.data[span], &self.fields, numbers),
        };
        row.map(Some).ok_or_else(|| self.client.packets.malformed())
    }

    /// Those of the last row's values.
    pub fn lengths(&self) -> Option<Vec<usize>> {
        let payload = self.data.get(self.current.clone()?)?;
        if self.is_binary {
            let length = |value: &Value| value.as_str().map_or(0, |text| text.len());
            return Some(values::binary_row(payload, &self.fields)?.iter().map(length).collect());
        }
        values::text_lengths(payload, self.fields.len())
    }

    /// Skips the rows that the server has still to send.
    pub fn finish(&mut self) -> Result<()> {
        while !self.is_complete {
            self.data.clear();
            self.receive()?;
        }
        Ok(())
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        // Nobody is left to hear of an error.
        self.finish().ok();
    }
}

impl Client {
    /// Skips what is left of an exchange, if it is still the current one.
    pub fn discard_results(self: &Rc<Self>, exchange: Exchange) -> Result<()> {
        while self.exchange() == exchange {
            if let Some(mut rows) = Rows::claim(self) {
                rows.finish()?;
            }
            if !self.next_result()? {
                break;
            }
        }
        Ok(())
    }
}
