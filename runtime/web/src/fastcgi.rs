//! The records of FastCGI 1.0, which the workers speak.

pub const HEADER_SIZE: usize = 8;
const VERSION: u8 = 1;
const LARGEST_CONTENT: usize = u16::MAX as usize;

pub const BEGIN_REQUEST: u8 = 1;
pub const ABORT_REQUEST: u8 = 2;
pub const END_REQUEST: u8 = 3;
pub const PARAMS: u8 = 4;
pub const STDIN: u8 = 5;
pub const STDOUT: u8 = 6;
pub const GET_VALUES: u8 = 9;
pub const GET_VALUES_RESULT: u8 = 10;

/// The content of a `BEGIN_REQUEST` for a responder that keeps the connection.
pub const RESPOND_AND_KEEP: [u8; 8] = [0, 1, 1, 0, 0, 0, 0, 0];
/// The content of an `END_REQUEST` where all went well.
pub const COMPLETE: [u8; 8] = [0; 8];
/// The same with a status by which a worker tells the front that it closes the connection, which others ignore.
pub const COMPLETE_AND_CLOSING: [u8; 8] = [0, 0, 0, 1, 0, 0, 0, 0];

pub struct Header {
    pub kind: u8,
    pub request: u16,
    pub length: usize,
    pub padding: usize,
}

impl Header {
    pub fn parse(bytes: [u8; HEADER_SIZE]) -> Option<Header> {
        let [VERSION, kind, high, low, long, short, padding, _] = bytes else { return None };
        let (request, length) = (u16::from_be_bytes([high, low]), u16::from_be_bytes([long, short]));
        Some(Header { kind, request, length: length.into(), padding: padding.into() })
    }
}

/// Adds one record. An empty one ends its stream.
pub fn push_record(output: &mut Vec<u8>, kind: u8, request: u16, content: &[u8]) {
    let ([high, low], [long, short]) = (request.to_be_bytes(), (content.len() as u16).to_be_bytes());
    output.extend([VERSION, kind, high, low, long, short, 0, 0]);
    output.extend_from_slice(content);
}

/// Adds as many records as the bytes take.
pub fn push_stream(output: &mut Vec<u8>, kind: u8, request: u16, bytes: &[u8]) {
    for content in bytes.chunks(LARGEST_CONTENT) {
        push_record(output, kind, request, content);
    }
}

pub fn push_pair(output: &mut Vec<u8>, name: &[u8], value: &[u8]) {
    for text in [name, value] {
        match text.len() {
            length @ ..128 => output.push(length as u8),
            length => output.extend((length as u32 | 1 << 31).to_be_bytes()),
        }
    }
    output.extend_from_slice(name);
    output.extend_from_slice(value);
}

/// The names and values in a stream, up to the first that is cut off.
pub fn pairs(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    fn length(bytes: &mut &[u8]) -> Option<usize> {
        if *bytes.first()? < 128 {
            return bytes.split_off_first().map(|&length| length.into());
        }
        Some((u32::from_be_bytes(*bytes.split_off(..4)?.first_chunk()?) & !(1 << 31)) as usize)
    }
    std::iter::from_fn(move || {
        let (name, value) = (length(&mut bytes)?, length(&mut bytes)?);
        Some((bytes.split_off(..name)?, bytes.split_off(..value)?))
    })
}
