//! The messages that the client sends, and the results that it makes of the server's.

use std::ops::Range;

use sengi_core::Str;
use sengi_link::Reader;

pub mod oid {
    pub const UNKNOWN: u32 = 0;
    pub const BOOL: u32 = 16;
    pub const BYTEA: u32 = 17;
    pub const INT8: u32 = 20;
    pub const INT2: u32 = 21;
    pub const INT4: u32 = 23;
    pub const OID: u32 = 26;
    pub const FLOAT4: u32 = 700;
    pub const FLOAT8: u32 = 701;
}

/// The protocol counts them in 16 bits.
pub const MOST_ARGUMENTS: usize = u16::MAX as usize;

pub enum Argument {
    Null,
    /// Up to any NUL byte, which text cannot hold.
    Text(Str),
    Binary(Str),
}

/// Messages that go out together.
#[derive(Default)]
pub struct Batch(pub Vec<u8>);

fn terminated(text: &[u8]) -> Vec<u8> {
    text.iter().copied().take_while(|&byte| byte != 0).chain([0]).collect()
}

impl Batch {
    pub fn of(tag: u8, body: &[u8]) -> Batch {
        Batch::default().add(tag, &[body])
    }

    fn add(mut self, tag: u8, parts: &[&[u8]]) -> Batch {
        let length = 4 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.0.push(tag);
        self.0.extend((length as u32).to_be_bytes());
        for part in parts {
            self.0.extend_from_slice(part);
        }
        self
    }

    pub fn text(tag: u8, text: &[u8]) -> Batch {
        Batch::of(tag, &terminated(text))
    }

    pub fn close(self, name: &str) -> Batch {
        self.add(b'C', &[b"S", name.as_bytes(), &[0]])
    }

    /// The server works out the types.
    pub fn parse(self, name: &str, sql: &[u8], count: usize) -> Batch {
        let types = oid::UNKNOWN.to_be_bytes().repeat(count);
        self.add(b'P', &[name.as_bytes(), &[0], &terminated(sql), &(count as u16).to_be_bytes(), &types])
    }

    /// Binds the arguments, asks for the columns, and runs it.
    pub fn run(self, name: &str, arguments: &[Argument]) -> Batch {
        const UNNAMED_PORTAL: &[u8] = &[0];
        const RESULTS_AS_TEXT: &[u8] = &[0, 0];
        const ALL_ROWS: &[u8] = &[0; 4];
        let (count, mut formats, mut values) = ((arguments.len() as u16).to_be_bytes(), Vec::new(), Vec::new());
        for argument in arguments {
            formats.extend([0, matches!(argument, Argument::Binary(_)).into()]);
            let bytes = match argument {
                Argument::Null => None,
                Argument::Text(text) => Some(text.up_to_nul()),
                Argument::Binary(bytes) => Some(bytes.clone()),
            };
            values.extend(bytes.as_ref().map_or(-1, |bytes| bytes.len() as i32).to_be_bytes());
            values.extend_from_slice(&bytes.unwrap_or_default());
        }
        self.add(b'B', &[UNNAMED_PORTAL, name.as_bytes(), &[0], &count, &formats, &count, &values, RESULTS_AS_TEXT])
            .add(b'D', &[b"P", UNNAMED_PORTAL])
            .add(b'E', &[UNNAMED_PORTAL, ALL_ROWS])
    }

    pub fn sync(self) -> Batch {
        self.add(b'S', &[])
    }
}

pub struct Field {
    pub name: Str,
    pub table_oid: u32,
    pub type_oid: u32,
    pub size: i16,
    pub modifier: i32,
}

impl Field {
    fn parse(reader: &mut Reader) -> Option<Field> {
        let (name, table_oid, _column) = (reader.terminated()?.into(), reader.big_i32()? as u32, reader.big_i16()?);
        let (type_oid, size, modifier) = (reader.big_i32()? as u32, reader.big_i16()?, reader.big_i32()?);
        reader.big_i16().map(|_format| Field { name, table_oid, type_oid, size, modifier })
    }
}

/// The result of one statement. `None` from a method that takes in a message means that it is malformed.
#[derive(Default)]
pub struct Table {
    pub columns: Vec<Field>,
    data: Vec<u8>,
    /// Where each value lies in the data, row after row.
    cells: Vec<Option<Range<usize>>>,
    pub row_count: usize,
    /// How many rows the server says that the statement has touched.
    pub count: i64,
}

impl Table {
    pub fn described(mut reader: Reader) -> Option<Table> {
        let columns = (0..reader.big_i16()?).map(|_| Field::parse(&mut reader)).collect::<Option<_>>()?;
        Some(Table { columns, ..Table::default() })
    }

    pub fn add_row(&mut self, mut reader: Reader) -> Option<()> {
        if usize::try_from(reader.big_i16()?) != Ok(self.columns.len()) {
            return None;
        }
        for _ in &self.columns {
            let (start, length) = (self.data.len(), usize::try_from(reader.big_i32()?).ok());
            self.data.extend_from_slice(reader.bytes(length.unwrap_or(0))?);
            self.cells.push(length.map(|length| start..start + length));
        }
        self.row_count += 1;
        Some(())
    }

    /// `None` for NULL.
    pub fn cell(&self, row: usize, column: usize) -> Option<&[u8]> {
        self.columns.get(column)?;
        self.cells.get(row * self.columns.len() + column)?.clone().map(|span| &self.data[span])
    }

    pub fn memory_size(&self) -> usize {
        size_of::<Table>() + self.data.capacity() + size_of_val(self.cells.as_slice())
    }
}

pub fn to_hex(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]).map(|digit| b"0123456789abcdef"[usize::from(digit)]).collect()
}

fn number(digits: &[u8], radix: u32) -> u8 {
    digits.iter().fold(0, |number, &digit| number * radix + char::from(digit).to_digit(radix).unwrap_or(0)) as u8
}

/// Undoes either of the server's two ways to print a `bytea`.
pub fn from_bytea(mut text: &[u8]) -> Vec<u8> {
    if let Some(digits) = text.strip_prefix(br"\x") {
        return digits.chunks(2).map(|pair| number(pair, 16)).collect();
    }
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match text {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', _, _, _, ..] => (number(&text[1..4], 8), 4),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}
