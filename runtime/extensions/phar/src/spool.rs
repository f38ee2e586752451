//! A nameless temporary file for contents that are on their way into or out of an archive.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::process;
use std::rc::Rc;

use sengi_ext_zip::source::Section;

/// Has the file with the id of the process that made it, since a forked child must not append to its parent's.
#[derive(Default)]
pub struct Spool(Cell<Option<(Rc<File>, u32)>>);

impl Spool {
    /// Keeps what `fill` writes. The file is out of its cell meanwhile, as `fill` may run code that spools too.
    pub fn keep<T>(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<(Section, T)> {
        let file = match self.0.take() {
            Some((file, owner)) if owner == process::id() => file,
            _ => Rc::new(tempfile::tempfile()?),
        };
        let mut sink = BufWriter::new(&*file);
        let start = sink.stream_position()?;
        let outcome = fill(&mut sink)?;
        let length = sink.stream_position()? - start;
        self.0.set(Some((file.clone(), process::id())));
        Ok((Section::of_file(file.clone(), start, length), outcome))
    }
}
