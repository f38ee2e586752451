//! Builds calls of built-in functions and methods, through their direct entries.

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::declaration::{BuiltinId, Passing, Role};
use sengi_abi::entry::Entry;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::program::Callee;
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::mir::{Argument, Local};
use sengi_dialects::php::Typing;
use sengi_dialects::site::SiteKind;
use sengi_dialects::ssa::CallBuiltin;

use super::Builder;
use super::arguments::is_positional;
use super::calls::{CallSite, are_simple};
use super::places::Reading;

/// PHP calls no built-in without a frame that is given more.
const MOST_FRAMELESS_ARGUMENTS: usize = 3;

/// The intrinsics that only test a tag.
fn tested_kinds(intrinsic: Intrinsic) -> Option<Kinds> {
    Some(match intrinsic {
        Intrinsic::IsNull => Kinds::NULL,
        Intrinsic::IsBool => Kinds::BOOL,
        Intrinsic::IsInt => Kinds::INT,
        Intrinsic::IsFloat => Kinds::FLOAT,
        Intrinsic::IsString => Kinds::STRING,
        Intrinsic::IsArray => Kinds::ARRAY,
        Intrinsic::IsObject => Kinds::OBJECT,
        Intrinsic::IsScalar => Kinds::SCALAR - Kinds::NULL,
        _ => return None,
    })
}

impl Builder<'_> {
    /// The reference mask of a built-in, if this call can go to its direct entry.
    pub(super) fn mask_if_direct(&self, id: BuiltinId, arguments: &[Argument<'_>], site: CallSite) -> Option<u64> {
        let builtin = &self.world.library[id];
        let mask = builtin.signature.reference_mask();
        let takes_temporaries = builtin.signature.parameters.iter().all(|it| it.passing != Passing::Reference);
        let suits = are_simple(arguments, mask) || (takes_temporaries && is_positional(arguments));
        let minds = site.is_discarded && builtin.flags.contains(BuiltinFlags::GIVES_COPY);
        (suits && !minds).then_some(mask)
    }

    pub(super) fn is_frameless(&self, id: BuiltinId, count: usize) -> bool {
        let builtin = &self.world.library[id];
        builtin.flags.contains(BuiltinFlags::FRAMELESS)
            && count <= builtin.signature.parameters.len().min(MOST_FRAMELESS_ARGUMENTS)
            && builtin.signature.reference_mask() & ((1 << count) - 1) == 0
    }

    /// Whether PHP keeps the result of such a call as it does an operator's.
    pub(super) fn ranks_as_operator(&self, id: BuiltinId, count: usize) -> bool {
        let has_opcode = |it| {
            matches!(it, Intrinsic::StringLength | Intrinsic::Count | Intrinsic::KeyExists)
                || tested_kinds(it).is_some()
        };
        self.is_frameless(id, count) || self.world.library[id].behaviour.intrinsic.is_some_and(has_opcode)
    }

    fn is_operation(&self, id: BuiltinId, count: usize) -> bool {
        let builtin = &self.world.library[id];
        let has_no_option = count <= builtin.signature.required().max(1) || builtin.signature.variadic().is_some();
        builtin.flags.contains(BuiltinFlags::OPERATION) && has_no_option
    }

    pub(super) fn call_builtin(&mut self, id: BuiltinId, mut arguments: Vec<Value>, site: CallSite) -> Value {
        let declaration = &self.world.library[id];
        let intrinsic = declaration.behaviour.intrinsic;
        // Called by name on two values that tie, PHP's `min` gives the second; in every other case, the first.
        if intrinsic == Some(Intrinsic::Min) && arguments.len() == 2 {
            arguments.reverse();
        }
        if let (Some(kinds), &[value]) = (intrinsic.and_then(tested_kinds), &arguments[..]) {
            return self.is(value, kinds);
        }
        let receiver = match declaration.flags {
            flags if flags.contains(BuiltinFlags::TAKES_SCOPE) => self.context.table,
            flags if flags.contains(BuiltinFlags::TAKES_ARGUMENTS) => self.current_arguments(),
            _ => None,
        };
        self.invoke_builtin(id, receiver.unwrap_or(self.null_pointer), arguments, site)
    }

    pub(super) fn invoke_builtin(
        &mut self,
        id: BuiltinId,
        receiver: Value,
        arguments: Vec<Value>,
        site: CallSite,
    ) -> Value {
        let (builtin, proven) = (self.world.library.describe(id, arguments.len()), self.world.library.result_of(id));
        let constructs = proven.may_be(Kinds::COUNTED).then(|| self.site(SiteKind::Result));
        if let Some(site) = &constructs {
            self.func.sites.describe(site, proven);
        }
        let callee = if site.is_sure_of_name && self.is_operation(id, arguments.len()) {
            Callee::Operation(id)
        } else {
            Callee::Builtin(id)
        };
        let call = CallBuiltin { builtin, site: constructs, receiver, arguments };
        self.within(callee, |this| this.op(call, Typing { proven, expected: site.expected }))
    }

    /// What `func_get_args` gives: the parameters as they are now, and then the surplus.
    fn current_arguments(&mut self) -> Option<Value> {
        if self.declaration.role == Role::Script {
            return None;
        }
        let (surplus, count) = self.context.arguments?;
        let parameters = self.declaration.signature.parameters.iter().filter(|parameter| !parameter.variadic);
        let mut operands: Vec<_> =
            (0..parameters.count()).map(|it| self.read_local(Local(it), Reading::Quiet)).collect();
        operands.extend([self.get(surplus), count]);
        Some(self.runtime(Entry::CollectArguments, &operands))
    }
}
