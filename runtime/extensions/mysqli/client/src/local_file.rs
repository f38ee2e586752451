//! `LOAD DATA LOCAL`. The server names the file, and can do so in reply to any query, so it is off by default.

use sengi_core::{Str, Throws};
use sengi_files::path;

use crate::{Client, Error, Phase, Result};

#[derive(Clone, Default)]
pub struct LocalFiles {
    pub allows_any: bool,
    /// Whose files are allowed even so.
    pub folder: Option<Str>,
}

impl LocalFiles {
    /// What to open.
    fn permitted(&self, name: &[u8]) -> Result<Str> {
        if self.allows_any {
            return Ok(name.into());
        }
        let Some(folder) = &self.folder else {
            let settings = "mysqli.allow_local_infile|mysqli.local_infile_directory or \
                PDO::MYSQL_ATTR_LOCAL_INFILE|PDO::MYSQL_ATTR_LOCAL_INFILE_DIRECTORY";
            let message = format_args!("LOAD DATA LOCAL INFILE is forbidden, check related settings like {settings}");
            return Err(Error::new(Error::LOCAL_FILE_REFUSED, message));
        };
        let is_inside = |file: &Str| {
            path::resolve(folder)
                .is_some_and(|folder| sengi_files::os_path(file).starts_with(sengi_files::os_path(&folder)))
        };
        let message = "LOAD DATA LOCAL INFILE DIRECTORY restriction in effect. Unable to open file";
        path::resolve(name).filter(is_inside).ok_or_else(|| Error::new(Error::LOCAL_FILE_REFUSED, message))
    }
}

impl Client {
    pub(crate) fn upload(&self, name: &[u8]) -> Result<()> {
        self.phase.set(Phase::Uploading);
        let permitted = self.local_files.borrow().permitted(name);
        let sent = permitted.and_then(|file| self.send_file(&file));
        self.packets.send(&[])?;
        let verdict = self.packets.receive().and_then(|payload| self.absorb(&payload));
        if sent.is_err() && self.has_more_results() {
            // The error would leave those results unread.
            self.link().sever();
        }
        sent.and(verdict).map(|()| self.end_result())
    }

    /// What a stream throws stays pending.
    fn send_file(&self, file: &Str) -> Result<()> {
        let Ok(Some(opened)) = sengi_files::open(file, b"rb", false, None) else {
            return Err(Error::new(Error::FILE_NOT_FOUND, format_args!("Can't find file '{file}'.")));
        };
        let send = |piece: &[u8]| -> Throws<bool> { Ok(piece.is_empty() || self.packets.send(piece).is_ok()) };
        if let Ok(Some(_)) = opened.stream.drain(usize::MAX, send) {
            return Ok(());
        }
        // Ending the file here would have the server keep a part of it.
        self.link().sever();
        Err(Error::new(Error::UNKNOWN, "Error reading file"))
    }
}
