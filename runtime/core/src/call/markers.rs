//! What `#[\Deprecated]` and `#[\NoDiscard]` say when a function is called.

use std::cell::Cell;

use sengi_abi::manifest::BuiltinFlags;

use super::{Code, Function};
use crate::class::{attribute, location_outside, marker_text, report_deprecated};
use crate::error::handler::report_at;
use crate::error::{E_DEPRECATED, E_USER_DEPRECATED, E_USER_WARNING, E_WARNING};
use crate::{Global, Throws};

/// Whether the result of the function that is being entered is not used, if that is deprecated or asks.
static IS_DISCARDED: Global<Cell<bool>> = Global::new(Cell::new(false));

/// The function that `__call` or `__callStatic` is being entered for, whose name its deprecation has.
pub(super) static STAND_IN: Global<Cell<*const Function>> = Global::new(Cell::new(std::ptr::null()));

/// For a built-in that is declared `sees_discarding`, which must ask before it runs any PHP code.
pub fn is_result_discarded() -> bool {
    IS_DISCARDED.replace(false)
}

impl Function {
    /// The function whose attributes count.
    pub(super) fn marked(&self) -> &Function {
        if let Code::Magic { method, .. } = self.definition.code { method } else { self }
    }

    fn subject(&self) -> String {
        let is_method = self.scope().is_some() && !self.name().starts_with(b"{closure");
        if is_method { format!("method {}()", self.qualified_name()) } else { format!("function {}()", self.name()) }
    }

    /// It is called from inside the function.
    pub(crate) fn report_deprecated(&self) -> Throws<()> {
        let is_discarded = IS_DISCARDED.replace(false);
        let Some(annotations) = self.definition.annotations() else { return Ok(()) };
        let level = if self.definition.is_internal() { E_DEPRECATED } else { E_USER_DEPRECATED };
        // SAFETY: the function is held while it is there.
        let stand_in = unsafe { STAND_IN.get().as_ref() };
        let is_for_this =
            |it: &&Function| matches!(it.definition.code, Code::Magic { method, .. } if method.name() == self.name());
        let called = stand_in.filter(is_for_this).unwrap_or(self);
        let mut subject = called.subject();
        subject[..1].make_ascii_uppercase();
        report_deprecated(subject, annotations, self.scope(), level, 1)?;
        if is_discarded { called.warn_of_discarding(1) } else { Ok(()) }
    }

    /// It is called before the function is entered.
    pub(crate) fn report_discarded(&self) -> Throws<()> {
        let definition = self.marked().definition;
        let asks = matches!(definition.code, Code::Builtin(it) if it.flags.contains(BuiltinFlags::SEES_DISCARDING));
        // A deprecation comes first, and from inside.
        if asks || definition.annotations().is_some_and(|annotations| attribute(annotations, "Deprecated").is_some()) {
            IS_DISCARDED.set(true);
            return Ok(());
        }
        self.warn_of_discarding(0)
    }

    fn warn_of_discarding(&self, skipped_frames: usize) -> Throws<()> {
        let marker = self.marked().definition.annotations().and_then(|annotations| attribute(annotations, "NoDiscard"));
        let (level, reason) = match (self.definition.code, marker) {
            (Code::Builtin(builtin), _) if builtin.flags.contains(BuiltinFlags::GIVES_COPY) => {
                (E_WARNING, format!(", as {}() does not modify the object itself", self.qualified_name()))
            }
            (_, Some(marker)) => (E_USER_WARNING, marker_text(marker, self.scope(), &[("message", ", ")])?),
            _ => return Ok(()),
        };
        let message = format!(
            "The return value of {} should either be used or intentionally ignored by casting it as (void){reason}",
            self.subject()
        );
        report_at(level, &message, location_outside(skipped_frames))
    }
}
