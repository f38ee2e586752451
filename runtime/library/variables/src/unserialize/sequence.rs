//! Reading serialized values that stand among other text and may point at each other, as a session's variables do.

use sengi_core::{Throws, Value};

use super::{Failure, Reader};

pub struct Sequence<'r, 'a>(&'r mut Reader<'a>);

impl<'a> Sequence<'_, 'a> {
    /// Runs `work`, and then wakes the objects that it has read.
    pub fn read<R>(text: &'a [u8], work: impl FnOnce(Sequence<'_, 'a>) -> Throws<R>) -> Throws<R> {
        Reader::run(text, |reader| work(Sequence(reader)))
    }

    pub fn rest(&self) -> &'a [u8] {
        self.0.rest()
    }

    /// The next bytes, if there are so many.
    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest().get(..count).inspect(|_| self.0.position += count)
    }

    /// The next value, which may be a reference, or `None` if the text is malformed.
    pub fn value(&mut self) -> Throws<Option<Value>> {
        match self.0.value() {
            Ok(value) => Ok(Some(value)),
            Err(Failure::Malformed) => Ok(None),
            Err(Failure::Thrown(thrown)) => Err(thrown),
        }
    }
}
