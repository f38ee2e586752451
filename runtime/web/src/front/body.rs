//! The body of a response.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use bytes::Bytes;
use hyper::body::{Frame, SizeHint};

use super::spool::{Spool, read_piece};

pub enum Body {
    Whole(Bytes),
    /// What is left of a part of a file.
    File(File, Range<u64>),
    Relayed(Rc<Relay>),
}

/// Output on its way from a worker that is still writing it. The writer knows by the count whether anyone reads.
#[derive(Default)]
pub struct Relay {
    spool: RefCell<Spool>,
    /// How the output has ended, once it has.
    end: Cell<Option<Result<(), io::ErrorKind>>>,
    reader: Cell<Option<Waker>>,
}

impl Relay {
    pub fn push(&self, piece: Bytes) -> io::Result<()> {
        self.spool.borrow_mut().push(piece)?;
        self.wake();
        Ok(())
    }

    /// How many bytes the client has yet to take.
    pub fn backlog(&self) -> u64 {
        self.spool.borrow().len()
    }

    pub fn end(&self, outcome: Result<(), io::ErrorKind>) {
        self.end.set(Some(outcome));
        self.wake();
    }

    fn wake(&self) {
        if let Some(reader) = self.reader.take() {
            reader.wake();
        }
    }

    fn poll(&self, context: &Context<'_>) -> Poll<io::Result<Option<Bytes>>> {
        Poll::Ready(match (self.spool.borrow_mut().pop()?, self.end.get()) {
            (Some(piece), _) => Ok(Some(piece)),
            (None, Some(outcome)) => outcome.map(|()| None).map_err(Into::into),
            (None, None) => {
                self.reader.set(Some(context.waker().clone()));
                return Poll::Pending;
            }
        })
    }
}

impl Body {
    pub fn whole(contents: impl Into<Bytes>) -> Body {
        Body::Whole(contents.into())
    }
}

impl hyper::body::Body for Body {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let next = match self.get_mut() {
            body if body.is_end_stream() => Ok(None),
            Body::Whole(contents) => Ok(Some(std::mem::take(contents))),
            Body::File(file, range) => {
                read_piece(file, range.clone()).inspect(|piece| range.start += piece.len() as u64).map(Some)
            }
            Body::Relayed(relay) => std::task::ready!(relay.poll(context)),
        };
        Poll::Ready(next.transpose().map(|piece| piece.map(Frame::data)))
    }

    fn is_end_stream(&self) -> bool {
        self.size_hint().exact() == Some(0)
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Body::Whole(contents) => SizeHint::with_exact(contents.len() as u64),
            Body::File(_, range) => SizeHint::with_exact(range.end - range.start),
            Body::Relayed(_) => SizeHint::default(),
        }
    }
}
