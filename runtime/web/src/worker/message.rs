//! A request as it arrives over FastCGI.

use std::io::{self, BufReader, ErrorKind, Read, Write};

use socket2::Socket;

use crate::fastcgi::{self, *};

/// Twice what the front takes of a request's head.
const LARGEST_PARAMS: usize = 128 << 10;

#[derive(Default)]
pub struct Message {
    pub id: u16,
    pub keeps_connection: bool,
    params: Vec<u8>,
    pub body: Vec<u8>,
    /// Whether the body was past `post_max_size`, and has been dropped.
    pub is_too_large: bool,
}

impl Message {
    pub fn read(mut connection: &Socket) -> io::Result<Message> {
        let (mut reader, mut message) = (BufReader::new(connection), Message::default());
        let (mut content, largest_body) = (Vec::new(), crate::site::largest_body());
        loop {
            let mut header = [0; HEADER_SIZE];
            reader.read_exact(&mut header)?;
            let header = Header::parse(header).ok_or(ErrorKind::InvalidData)?;
            content.resize(header.length + header.padding, 0);
            reader.read_exact(&mut content)?;
            match (header.kind, &content[..header.length]) {
                (BEGIN_REQUEST, &[_, _, flags, ..]) => {
                    message = Message { id: header.request, keeps_connection: flags & 1 != 0, ..Message::default() };
                }
                (PARAMS, more) if message.params.len() <= LARGEST_PARAMS => message.params.extend_from_slice(more),
                (STDIN, []) => return Ok(message),
                (STDIN, more) if message.is_too_large || (message.body.len() + more.len()) as u64 > largest_body => {
                    message.body = Vec::new();
                    message.is_too_large = true;
                }
                (STDIN, more) => sengi_core::heap::off_the_books(|| message.body.extend_from_slice(more)),
                (GET_VALUES, _) => {
                    let (mut values, mut answer) = (Vec::new(), Vec::new());
                    push_pair(&mut values, b"FCGI_MPXS_CONNS", b"0");
                    push_record(&mut answer, GET_VALUES_RESULT, 0, &values);
                    connection.write_all(&answer)?;
                }
                (ABORT_REQUEST, _) => return Err(ErrorKind::ConnectionAborted.into()),
                _ => return Err(ErrorKind::InvalidData.into()),
            }
        }
    }

    pub fn params(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        fastcgi::pairs(&self.params)
    }

    /// Empty if there is none. Of two with one name, the later counts.
    pub fn param(&self, name: &str) -> &[u8] {
        self.params().filter(|(own, _)| *own == name.as_bytes()).last().map_or(&[], |(_, value)| value)
    }
}
