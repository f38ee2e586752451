//! The bytes of a zip file, after PKWARE's APPNOTE and WinZip's note on AES.

mod cipher;
mod directory;
mod header;
mod reader;
pub mod text;
pub mod time;
mod writer;

pub use self::cipher::Encryption;
pub use self::directory::{Directory, torrent_comment};
pub use self::header::{Header, method};
pub use self::reader::{Contents, Verified, compressed, expanded};
pub use self::writer::{Packing, Writer, compressing};
