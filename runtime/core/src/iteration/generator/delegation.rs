//! `yield from`.
//!
//! Generators that wait for each other form a chain, of which only the last runs. The one that is resumed remembers
//! the chain, so an element costs the same at any depth. Another may share its tail and advance it meanwhile, but a
//! generator waits until the one after it has finished, so what is remembered and unfinished is still in the chain.

use std::ptr;

use super::{Generator, Status, already_running, state};
use crate::error::{check_pending, error, is_pending, throw_new};
use crate::iteration::Iteration;
use crate::object::ids::HiddenId;
use crate::stack::{self, Frame};
use crate::{Array, Object, Throws, Tracer, Value, View};

/// What `yield from` draws on.
pub(super) enum Source {
    /// With the position that comes next.
    Array(Array, usize),
    Iterator {
        iteration: Iteration,
        _id: HiddenId,
    },
    Generator(Object),
}

/// What came of advancing one generator of a chain.
enum Step {
    HasElement,
    WaitsFor(Object),
    /// It has finished, or has come to another `yield from`.
    GoesOn,
}

impl Generator {
    /// The caller must not run PHP code while it uses the result.
    #[inline(always)]
    pub(super) fn inner(&self) -> Option<&Object> {
        // SAFETY: only PHP code changes the source.
        if let Some(Source::Generator(inner)) = unsafe { &*self.source.as_ptr() } { Some(inner) } else { None }
    }

    /// The caller must not run PHP code while it uses the result.
    #[inline(always)]
    fn remembered(&self) -> &[Object] {
        // SAFETY: only resuming the generator changes the list.
        unsafe { &*self.delegates.as_ptr() }
    }

    #[inline(always)]
    fn is_finished(&self) -> bool {
        self.status.get() == Status::Finished
    }

    /// The generator whose element is the current one.
    #[inline(always)]
    pub(super) fn innermost(&self) -> &Generator {
        if !self.is_delegating.get() {
            return self;
        }
        let mut generator = self.remembered().last().and_then(state).filter(|it| !it.is_finished()).unwrap_or(self);
        while let Some(inner) = generator.inner().and_then(state) {
            generator = inner;
        }
        generator
    }

    pub(super) fn is_running(&self) -> bool {
        [self, self.innermost()].iter().any(|generator| generator.status.get() == Status::Running)
    }

    pub fn delegate(&self, source: &Value) -> Throws<()> {
        if self.is_closing.get() {
            return Err(error("Cannot use \"yield from\" in a force closed generator"));
        }
        let source = match source.view() {
            View::Array(array) => Source::Array(array.clone(), 0),
            View::Object(object) if let Some(inner) = state(object) => {
                if inner.is_finished() && inner.result.is_undef() {
                    return Err(error(
                        "Generator passed to yield from was aborted without proper return and is unable to continue",
                    ));
                }
                if inner.is_running() {
                    return Err(error("Impossible to yield from the Generator being currently run"));
                }
                Source::Generator(object.clone())
            }
            View::Object(object) if object.class().is_traversable() => {
                let iteration = Iteration::of(object)?;
                let _id = HiddenId::take();
                iteration.rewind()?;
                Source::Iterator { iteration, _id }
            }
            _ => return Err(error("Can use \"yield from\" only with arrays and Traversables")),
        };
        self.source.set(Some(source));
        self.is_delegating.set(true);
        self.is_source_fresh.set(true);
        Ok(())
    }

    pub(super) fn end_delegation(&self) {
        self.is_delegating.set(false);
        while let Some(delegate) = { self.delegates.borrow_mut().pop() } {
            drop(delegate);
        }
        drop(self.source.take());
    }

    /// Advances the chain that starts here to its next element.
    #[inline(never)]
    pub(super) fn resume_delegates(&self) -> Throws<()> {
        while !self.is_finished() {
            self.status.set(Status::Running);
            let last = self.remembered().last().cloned();
            let step = match last.as_ref().and_then(state) {
                None => self.step(),
                Some(last) if last.is_finished() => {
                    self.delegates.borrow_mut().pop();
                    Step::GoesOn
                }
                Some(last) if last.status.get() == Status::Running => {
                    self.status.set(Status::Suspended);
                    return Err(already_running());
                }
                Some(last) => {
                    let was_waiting = last.inner().is_some();
                    let step = stack::behind_waiting(self, || last.step());
                    if was_waiting && last.inner().is_none() {
                        last.skips_finally.set(true);
                    }
                    step
                }
            };
            match step {
                Step::HasElement => {
                    self.status.set(Status::Suspended);
                    return Ok(());
                }
                Step::WaitsFor(inner) => self.delegates.borrow_mut().push(inner),
                Step::GoesOn => {}
            }
        }
        check_pending()
    }

    /// An exception stays pending, for the generator that waits for this one.
    #[inline(always)]
    fn step(&self) -> Step {
        if self.is_delegating.get()
            && let Some(step) = self.draw()
        {
            return step;
        }
        if self.run().is_ok_and(|is_suspended| is_suspended) && !self.is_delegating.get() {
            Step::HasElement
        } else {
            Step::GoesOn
        }
    }

    /// Turns to the source, or ends `yield from` if that is exhausted or has thrown.
    #[inline(never)]
    fn draw(&self) -> Option<Step> {
        let is_fresh = self.is_source_fresh.replace(false);
        let inner = self.inner().cloned();
        match inner.as_ref().and_then(state) {
            Some(started) if is_fresh && started.status.get() == Status::Suspended && !is_pending() => {
                return Some(Step::HasElement);
            }
            Some(unfinished) if !unfinished.is_finished() => return inner.map(Step::WaitsFor),
            _ if is_pending() => {}
            Some(aborted) if aborted.result.is_undef() => {
                throw_new("ClosedGeneratorException", "Generator yielded from aborted, no return value available");
            }
            Some(finished) => {
                // The last element was this generator's too, so its own earlier one is released now.
                if !is_fresh {
                    self.value.set(finished.value.stored());
                }
                self.received.set(finished.result.get());
            }
            None => {
                self.status.set(Status::Running);
                if self.draw_from_iterable(is_fresh).is_ok_and(|has_element| has_element) {
                    self.status.set(Status::Suspended);
                    return Some(Step::HasElement);
                }
            }
        }
        self.status.set(Status::Running);
        drop(inner);
        self.end_delegation();
        None
    }

    fn draw_from_iterable(&self, is_fresh: bool) -> Throws<bool> {
        let mut source = self.source.take();
        let element = match &mut source {
            Some(Source::Array(array, next)) => array.position_from(*next).map(|position| {
                *next = position + 1;
                (array.value_at(position).unwrap_or_default(), array.key_at(position).into())
            }),
            Some(Source::Iterator { iteration, .. }) => {
                if !is_fresh {
                    iteration.advance()?;
                }
                if iteration.valid()? { Some((iteration.current()?, iteration.key()?)) } else { None }
            }
            _ => None,
        };
        self.source.set(source);
        self.received.set(Value::NULL);
        Ok(element.map(|(value, key)| (self.value.set(value), self.key.set(key))).is_some())
    }

    /// How many generators, from this one on, wait for the one that is running.
    pub(crate) fn waiting_count(&self) -> usize {
        self.remembered().len()
    }

    pub(crate) fn waiting_frame(&self, depth: usize) -> Option<Frame> {
        let waiting = depth.checked_sub(1).map_or(Some(self), |index| state(self.remembered().get(index)?))?;
        let context = ptr::from_ref(&waiting.receiver).wrapping_add(1) as usize;
        Some(Frame::waiting(waiting.definition, waiting.line.get() as u32, context))
    }

    pub(super) fn trace_delegation(&self, tracer: &mut Tracer) {
        for delegate in self.remembered() {
            tracer.object(delegate);
        }
        let source = self.source.take();
        match &source {
            Some(Source::Array(array, _)) => tracer.array(array),
            Some(Source::Iterator { iteration: Iteration { object, .. }, .. } | Source::Generator(object)) => {
                tracer.object(object)
            }
            None => {}
        }
        self.source.set(source);
    }
}
