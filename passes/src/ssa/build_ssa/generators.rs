//! Builds the points at which a generator is suspended: its start, `yield` and `yield from`.

use sengi_abi::entry::Entry;
use sengi_abi::literal::Literal;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::Child;
use sengi_dialects::php::{Presence, Typing};
use sengi_dialects::ssa::{EndLifetime, FrameSize};

use super::Builder;

impl Builder<'_> {
    pub(super) fn start_generator(&mut self) {
        let slots = self.emit(FrameSize {}, Typing::WORD);
        let operands = [self.own_id(), self.context.function, self.context.receiver, slots];
        let generator = self.runtime(Entry::NewGenerator, &operands);
        let frame = self.runtime(Entry::GeneratorFrame, &[generator]);
        self.context.frame = Some(frame);
        self.suspend_with(frame, Some(generator));
    }

    pub(super) fn yield_element(&mut self, key: Option<Child<'_>>, value: Option<Child<'_>>, line: u32) -> Value {
        let key = key.map(|key| self.operand(key));
        let value = match value {
            Some(value) if self.declaration.signature.returns_reference => {
                self.reference(value, Some("Only variable references should be yielded by reference"))
            }
            Some(value) => self.value(value),
            None => self.constant(Literal::Null),
        };
        let key = key.map_or(self.undefined, |key| self.force(key));
        self.suspend(Entry::GeneratorYield, vec![key, value], line)
    }

    pub(super) fn yield_from(&mut self, source: Child<'_>, line: u32) -> Value {
        let source = self.value(source);
        self.suspend(Entry::GeneratorDelegate, vec![source], line)
    }

    fn suspend(&mut self, entry: Entry, mut operands: Vec<Value>, line: u32) -> Value {
        let Some(frame) = self.context.frame else { return self.fail("Cannot yield here") };
        self.at(line);
        operands.push(frame);
        self.runtime(entry, &operands);
        let iterations = self.held_without_finally();
        if iterations.is_empty() {
            self.suspend_with(frame, None);
        } else {
            self.protected(|this| this.suspend_with(frame, None), |this| this.end_suspended(iterations));
        }
        self.runtime(Entry::GeneratorReceived, &[frame])
    }

    /// A throw ends the iterations before the variables. A destruction that has no `finally` to run does the opposite.
    fn end_suspended(&mut self, iterations: Vec<Value>) {
        let throwable = self.find_class(self.refer_to(&"Throwable".into()), Presence::Optional);
        let is_thrown = self.runtime(Entry::PendingIs, &[throwable]);
        self.when(is_thrown, false, Heat::Cold, |this| {
            this.end_locals();
            this.forget_locals();
        });
        // For one that a `catch` goes on with, this is not the last use.
        for value in iterations {
            self.push(EndLifetime { value });
        }
    }
}
