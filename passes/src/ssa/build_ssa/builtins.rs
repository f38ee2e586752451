//! Builds calls of built-in functions and methods, through their direct entries.

use sengi_abi::declaration::{BuiltinId, ClassId, Passing, Role};
use sengi_abi::entry::Entry;
use sengi_abi::manifest::BuiltinFlags;
use sengi_abi::tag::Kinds;
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Argument, Child, Local, Node};
use sengi_dialects::php::Typing;
use sengi_dialects::site::SiteKind;
use sengi_dialects::ssa::CallBuiltin;

use super::Builder;
use super::arguments::is_positional;
use super::calls::CallSite;
use super::places::Reading;

/// The built-ins that only test a tag.
fn tested_kinds(name: &[u8]) -> Option<Kinds> {
    Some(match name {
        b"is_null" => Kinds::NULL,
        b"is_bool" => Kinds::BOOL,
        b"is_int" | b"is_integer" | b"is_long" => Kinds::INT,
        b"is_float" | b"is_double" => Kinds::FLOAT,
        b"is_string" => Kinds::STRING,
        b"is_array" => Kinds::ARRAY,
        b"is_object" => Kinds::OBJECT,
        b"is_scalar" => Kinds::SCALAR - Kinds::NULL,
        _ => return None,
    })
}

impl Builder<'_> {
    pub(super) fn takes_temporaries(&self, id: BuiltinId, arguments: &[Argument<'_>]) -> bool {
        let parameters = &self.world.library[id].signature.parameters;
        is_positional(arguments) && parameters.iter().all(|parameter| parameter.passing != Passing::Reference)
    }

    pub(super) fn likely_native(&self, object: &Node<'_>, name: &Node<'_>) -> Option<(ClassId, BuiltinId)> {
        let class = object.ty.shape().class().filter(|_| self.heat() == Heat::Hot)?;
        Some((class, self.world.native_method(class, name.kind.string()?)?))
    }

    /// Calls the direct entry of a built-in method, if the object has the class that it is predicted to have.
    pub(super) fn call_native(
        &mut self,
        (class, id): (ClassId, BuiltinId),
        object: Child<'_>,
        name: Child<'_>,
        arguments: Vec<Argument<'_>>,
        site: CallSite,
    ) -> Value {
        let (method, object, name) = (name.kind.string().cloned(), self.value(object), self.value(name));
        let (is_expected, receiver) = self.expect_receiver(class, object, name, site.line);
        let arguments = self.known_arguments(arguments, 0);
        self.at(site.line);
        let result = self.choose(
            is_expected,
            |this| this.invoke_builtin(id, receiver, arguments.clone(), site),
            Heat::Cold,
            |this| this.call_by_name(receiver, name, method, &arguments, site),
        );
        self.end_receiver(receiver);
        result
    }

    pub(super) fn call_builtin(&mut self, id: BuiltinId, arguments: Vec<Argument<'_>>, site: CallSite) -> Value {
        let declaration = &self.world.library[id];
        let signature = &declaration.signature;
        let is_frameless = declaration.flags.contains(BuiltinFlags::FRAMELESS)
            && arguments.len() <= signature.parameters.len().min(3)
            && signature.reference_mask() & ((1 << arguments.len()) - 1) == 0;
        let mut arguments = if is_frameless {
            let operands: Vec<_> = arguments.into_iter().map(|argument| self.operand(argument.value)).collect();
            operands.into_iter().map(|operand| self.force(operand)).collect()
        } else {
            self.known_arguments(arguments, signature.reference_mask())
        };
        // Called by name on two values that tie, PHP's `min` gives the second; in every other case, the first.
        if declaration.name == *"min" && arguments.len() == 2 {
            arguments.reverse();
        }
        if let (Some(kinds), &[value]) = (tested_kinds(&declaration.name), &arguments[..]) {
            return self.is(value, kinds);
        }
        let receiver = match declaration.flags {
            flags if flags.contains(BuiltinFlags::TAKES_SCOPE) => self.context.table,
            flags if flags.contains(BuiltinFlags::TAKES_ARGUMENTS) => self.current_arguments(),
            _ => None,
        };
        self.at(site.line);
        self.invoke_builtin(id, receiver.unwrap_or(self.null_pointer), arguments, site)
    }

    fn invoke_builtin(&mut self, id: BuiltinId, receiver: Value, arguments: Vec<Value>, site: CallSite) -> Value {
        let (builtin, proven) = (self.world.describe_builtin(id, arguments.len()), self.world.result_of_builtin(id));
        let constructs = proven.may_be(Kinds::COUNTED).then(|| self.site(SiteKind::Result));
        constructs.iter().for_each(|site| self.func.sites.describe(site, proven));
        let call = CallBuiltin { builtin, site: constructs, receiver, arguments };
        self.within(id, |this| this.op(call, Typing { proven, expected: site.expected }))
    }

    /// What `func_get_args` gives: the parameters as they are now, and then the surplus.
    fn current_arguments(&mut self) -> Option<Value> {
        let (surplus, count) = self.context.arguments.filter(|_| self.declaration.role != Role::Script)?;
        let parameters = self.declaration.signature.parameters.iter().filter(|parameter| !parameter.variadic);
        let mut operands: Vec<_> =
            (0..parameters.count()).map(|it| self.read_local(Local(it), Reading::Quiet)).collect();
        operands.extend([self.get(surplus), count]);
        Some(self.runtime(Entry::CollectArguments, &operands))
    }
}
