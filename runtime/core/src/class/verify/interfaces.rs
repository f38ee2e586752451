//! What the built-in interfaces, and being an enum, demand of a class.

use sengi_abi::declaration::{ClassKind, Modifiers};

use super::Verifier;
use crate::Throws;
use crate::class::link::capitalized;
use crate::error::handler::{fatal_at, report_at};
use crate::error::{E_CORE_ERROR, E_DEPRECATED};
use crate::stack::Location;

impl Verifier {
    /// The built-in interfaces that not everybody may implement.
    pub(super) fn check_interfaces(&self) -> Throws<()> {
        let (class, kind) = (self.0, capitalized(self.0.kind()));
        let has = |interface| class.implements(interface);
        let extends = |name: &str| class.0.ancestors.iter().any(|ancestor| *ancestor.name() == *name);
        let is_abstract = class.modifiers().contains(Modifiers::ABSTRACT);
        let nowhere = || Location { file: "Unknown".into(), line: 0 };
        match () {
            _ if class.kind() == ClassKind::Interface => return Ok(()),
            _ if has("Traversable") && !has("Iterator") && !has("IteratorAggregate") && !is_abstract => {
                let message = format!(
                    "{kind} {class} must implement interface Traversable as part of either Iterator or IteratorAggregate"
                );
                fatal_at(E_CORE_ERROR, &message, nowhere())
            }
            _ if has("Iterator") && has("IteratorAggregate") => self.refuse(format_args!(
                "Class {class} cannot implement both Iterator and IteratorAggregate at the same time"
            )),
            _ if has("Throwable") && class.is_enum() => {
                self.refuse(format_args!("Enum {class} cannot implement interface Throwable"))
            }
            _ if has("Throwable") && !extends("Exception") && !extends("Error") => self.refuse(format_args!(
                "{kind} {class} cannot implement interface Throwable, extend Exception or Error instead"
            )),
            _ if has("DateTimeInterface") && !extends("DateTime") && !extends("DateTimeImmutable") => {
                self.refuse("DateTimeInterface can't be implemented by user classes")
            }
            _ if has("UnitEnum") && !class.is_enum() => {
                let interface = if has("BackedEnum") { "BackedEnum" } else { "UnitEnum" };
                self.refuse(format_args!("Non-enum class {class} cannot implement interface {interface}"))
            }
            _ if has("BackedEnum") && class.declaration().backing.is_none() => {
                self.refuse(format_args!("Non-backed enum {class} cannot implement interface BackedEnum"))
            }
            _ => {}
        }
        if has("Serializable")
            && !is_abstract
            && (class.method(b"__serialize").is_none() || class.method(b"__unserialize").is_none())
        {
            let message = format!(
                "{class} implements the Serializable interface, which is deprecated. Implement __serialize() and \
                 __unserialize() instead (or in addition, if support for old PHP versions is necessary)"
            );
            report_at(E_DEPRECATED, &message, class.location())?;
        }
        Ok(())
    }

    pub(super) fn check_enum(&self) {
        const FORBIDDEN: &str = "__construct __destruct __clone __get __set __unset __isset __toString __debugInfo \
                                 __serialize __unserialize __sleep __wakeup __set_state";
        let class = self.0;
        if let Some(name) = FORBIDDEN.split(' ').find(|name| class.is_enum() && class.method(name.as_bytes()).is_some())
        {
            self.refuse(format_args!("Enum {class} cannot include magic method {name}"));
        }
        if class.is_enum() && class.implements("Serializable") {
            self.refuse(format_args!("Enum {class} cannot implement the Serializable interface"));
        }
    }
}
