//! Copies each variable into the frame whenever it changes, where a debugger can read it.
//!
//! This depends on the level of optimisation alone, so that asking for debug information changes no code.

use sengi_abi::declaration::{Modifiers, Role};
use sengi_abi::literal::Bytes;
use sengi_dialects::Value;
use sengi_dialects::mir::{Kind, Local};
use sengi_dialects::ssa::{Mirror, Waypoint, Yield};

use super::Builder;
use crate::generic::variables::Variable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mirroring {
    Off,
    /// Values also live as long as the variables that hold them, so that no mirror dangles.
    On,
}

/// What a mirror shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Original {
    Private(Variable),
    /// A variable in memory. The mirror holds the address of its slot, which never changes.
    Named(Local),
    Receiver,
}

impl Builder<'_> {
    /// Ends the prologue. What follows gets origins of its own, even on the same line.
    pub(super) fn start_mirroring(&mut self) {
        if self.mirroring == Mirroring::Off {
            return;
        }
        let is_static = self.declaration.modifiers.contains(Modifiers::STATIC);
        let receiver =
            (self.declaration.role == Role::Method && !is_static).then(|| ("this".into(), Original::Receiver));
        self.mirrors = self.originals().chain(receiver).collect();
        self.origins.clear();
        self.at(self.declaration.lines.0);
        self.mirror_all();
        self.origins.clear();
    }

    /// Most statements change a mirror or call something. One that only jumps could leave its line without code.
    pub(super) fn mark_statement(&mut self, kind: &Kind<'_>) {
        let only_jumps = matches!(kind, Kind::Return(_) | Kind::Break(_) | Kind::Continue(_) | Kind::Goto(_));
        if only_jumps && self.mirroring == Mirroring::On {
            self.push(Waypoint {});
        }
    }

    fn mirror_all(&mut self) {
        for slot in 0..self.mirrors.len() {
            let value = match self.mirrors[slot].1 {
                Original::Private(variable) => self.get(variable),
                Original::Named(local) => self.slot_of(local),
                Original::Receiver => self.context.receiver,
            };
            self.mirror(slot, value);
        }
    }

    pub(super) fn mirror_write(&mut self, variable: Variable, value: Value) {
        if let Some(slot) = self.mirrors.iter().position(|it| it.1 == Original::Private(variable)) {
            self.mirror(slot, value);
        }
    }

    fn mirror(&mut self, slot: usize, value: Value) {
        let (name, original): (Bytes, _) = self.mirrors[slot].clone();
        self.push(Mirror { value, slot: slot as u32, name, indirect: matches!(original, Original::Named(_)) });
    }

    /// A generator comes back in a new frame, by either way.
    pub(super) fn suspend_with(&mut self, frame: Value, result: Option<Value>) {
        let suspend = |this: &mut Self| _ = this.op_all(Yield { frame, result }, []);
        if self.mirrors.is_empty() {
            return suspend(self);
        }
        self.protected(suspend, Self::mirror_all);
        self.mirror_all();
    }
}
