//! What can go wrong with an archive, by the numbers of `ZipArchive`'s `ER_` constants.

use std::{error, fmt, io};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Code {
    #[default]
    None = 0,
    MultiDisk = 1,
    Rename = 2,
    Read = 5,
    Write = 6,
    Checksum = 7,
    Closed = 8,
    Missing = 9,
    Exists = 10,
    Open = 11,
    Temporary = 12,
    Zlib = 13,
    Changed = 15,
    Compression = 16,
    EarlyEnd = 17,
    Invalid = 18,
    NotZip = 19,
    Inconsistent = 21,
    Remove = 22,
    Deleted = 23,
    Encryption = 24,
    ReadOnly = 25,
    NoPassword = 26,
    WrongPassword = 27,
    Unsupported = 28,
    Cancelled = 32,
    Length = 33,
    Truncated = 35,
}

impl Code {
    fn message(self) -> &'static str {
        match self {
            Code::None => "No error",
            Code::MultiDisk => "Multi-disk zip archives not supported",
            Code::Rename => "Renaming temporary file failed",
            Code::Read => "Read error",
            Code::Write => "Write error",
            Code::Checksum => "CRC error",
            Code::Closed => "Containing zip archive was closed",
            Code::Missing => "No such file",
            Code::Exists => "File already exists",
            Code::Open => "Can't open file",
            Code::Temporary => "Failure to create temporary file",
            Code::Zlib => "Zlib error: data error",
            Code::Changed => "Entry has been changed",
            Code::Compression => "Compression method not supported",
            Code::EarlyEnd => "Premature end of file",
            Code::Invalid => "Invalid argument",
            Code::NotZip => "Not a zip archive",
            Code::Inconsistent => "Zip archive inconsistent",
            Code::Remove => "Can't remove file",
            Code::Deleted => "Entry has been deleted",
            Code::Encryption => "Encryption method not supported",
            Code::ReadOnly => "Read-only archive",
            Code::NoPassword => "No password provided",
            Code::WrongPassword => "Wrong password provided",
            Code::Unsupported => "Operation not supported",
            Code::Cancelled => "Operation cancelled",
            Code::Length => "Unexpected length of data",
            Code::Truncated => "Possibly truncated or corrupted zip archive",
        }
    }

    /// This code for an error of the system. A fault that has travelled inside an [`io::Error`] stays what it was.
    pub fn because(self, cause: io::Error) -> Fault {
        match (cause.get_ref().and_then(|inner| inner.downcast_ref()), cause.kind()) {
            (Some(&fault), _) => fault,
            (None, io::ErrorKind::UnexpectedEof) => Code::EarlyEnd.into(),
            (None, io::ErrorKind::InvalidData) => Code::Zlib.into(),
            (None, _) => Fault { code: self, errno: cause.raw_os_error().unwrap_or(0) },
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Fault {
    pub code: Code,
    pub errno: i32,
}

pub type Fallible<T> = Result<T, Fault>;

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.code.message())?;
        match self.errno {
            0 => Ok(()),
            errno => write!(formatter, ": {}", sengi_files::reason(&io::Error::from_raw_os_error(errno))),
        }
    }
}

impl error::Error for Fault {}

impl From<Code> for Fault {
    fn from(code: Code) -> Fault {
        Fault { code, errno: 0 }
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Fault {
        Code::Read.because(cause)
    }
}

impl From<Code> for io::Error {
    fn from(code: Code) -> io::Error {
        io::Error::other(Fault::from(code))
    }
}
