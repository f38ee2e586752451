//! Checks the arguments of a call whose callee is known.

use sengi_abi::declaration::{ClassId, DeclaredType, FunctionId, Keywords, Parameter, Signature};
use sengi_abi::literal::Bytes;
use sengi_abi::manifest::BuiltinDeclaration;
use sengi_abi::tag::Kinds;
use sengi_dialects::mir::{Argument, Node};
use sengi_dialects::print::Names;

use super::variables::Known;
use super::{Checker, Fault, suggestion};

/// The class names that an object may answer to without being declared to.
const IMPLIED_TYPES: [&str; 5] = ["self", "parent", "stringable", "unitenum", "backedenum"];

pub struct Target<'a> {
    name: &'a Bytes,
    /// As messages spell it.
    title: String,
    signature: &'a Signature,
    is_builtin: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn builtin(&self, builtin: &'a BuiltinDeclaration) -> Target<'a> {
        Target { name: &builtin.name, title: builtin.name.to_string(), signature: &builtin.signature, is_builtin: true }
    }

    pub(super) fn declared(&self, function: FunctionId) -> Target<'a> {
        let declarations = &*self.world.declarations;
        let function = declarations.function(function);
        let class = function.class.map(|class| Names::class(declarations, class) + "::").unwrap_or_default();
        let is_builtin = declarations.units[function.unit.index()].is_prelude;
        Target {
            name: &function.name,
            title: format!("{class}{}", function.name),
            signature: &function.signature,
            is_builtin,
        }
    }

    pub(super) fn arguments(&mut self, target: &Target<'a>, arguments: &[Argument<'_>]) {
        let Target { name, title, signature, is_builtin } = target;
        let (parameters, mut problems) = (&signature.parameters, Vec::new());
        for (position, argument) in arguments.iter().take_while(|argument| !argument.spread).enumerate() {
            let position = match &argument.name {
                None => Some(position),
                Some(name) => parameters.iter().position(|parameter| parameter.name == *name),
            };
            match (position.and_then(|it| Some((it + 1, signature.parameter_at(it)?))), &argument.name) {
                (Some((number, parameter)), _) => problems.extend(
                    self.mismatch(argument.value, parameter, *is_builtin)
                        .map(|it| format!("{title}(): Argument #{number} (${}) {it}", parameter.name)),
                ),
                (None, Some(name)) if signature.variadic().is_none() => {
                    let hint = suggestion(name, "$", parameters.iter().map(|parameter| &parameter.name));
                    problems.push(format!("{title}(): Unknown named parameter ${name}{hint}"));
                }
                _ => {}
            }
        }
        let (given, least, most) = (arguments.len(), signature.required(), parameters.len());
        match arguments.iter().any(|argument| argument.spread) {
            false if given < least => {
                problems.push(format!("Too few arguments to {title}(): {given} passed, {least} expected"))
            }
            false if *is_builtin && given > most && signature.variadic().is_none() => {
                problems.push(format!("Too many arguments to {title}(): {given} passed, at most {most} expected"));
            }
            _ => {}
        }
        problems.into_iter().for_each(|problem| self.report(Fault::WrongArguments, name, problem));
    }

    /// What is wrong, if no value that the argument can have would do.
    fn mismatch(&self, argument: &Node<'_>, parameter: &Parameter, is_builtin: bool) -> Option<String> {
        let (Known { kinds, class }, declared) = (self.known(argument)?, parameter.declared.as_ref()?);
        let is_strict = self.world.declarations.units[self.unit.index()].strict_types;
        let is_word = argument.kind.string().is_some_and(|text| !text.iter().any(u8::is_ascii_digit));
        let coercible = Kinds::SCALAR - Kinds::NULL;
        let reaches = kinds.iter().map(|kind| match kind {
            Kinds::OBJECT if class.is_some_and(|class| !self.may_be_instance(class, declared)) => {
                if is_strict {
                    Kinds::empty()
                } else {
                    Kinds::STRING
                }
            }
            Kinds::INT if is_strict => Kinds::NUMBER,
            _ if is_strict => kind,
            Kinds::OBJECT => Kinds::OBJECT | Kinds::STRING,
            Kinds::NULL if is_builtin => Kinds::SCALAR,
            Kinds::STRING if is_word => Kinds::STRING | Kinds::BOOL,
            _ if coercible.contains(kind) => coercible,
            _ => kind,
        });
        if declared.possible().intersects(reaches.collect()) {
            return None;
        }
        let name = |tag| match class {
            Some(class) if Kinds::of(tag) == Kinds::OBJECT => Names::class(&*self.world.declarations, class),
            _ => format!("{tag}"),
        };
        Some(format!("must be of type {declared}, {} given", kinds.tags().map(name).collect::<Vec<_>>().join("|")))
    }

    fn may_be_instance(&self, class: ClassId, declared: &DeclaredType) -> bool {
        let Some(lineage) = self.lineage(class).filter(|_| !self.world.hints.aliases_classes) else { return true };
        let names = || lineage.iter().map(|it| &*it.name).chain(IMPLIED_TYPES.map(str::as_bytes));
        declared.keywords.intersects(Keywords::MIXED | Keywords::OBJECT | Keywords::CALLABLE)
            || declared
                .classes
                .iter()
                .any(|all| all.iter().all(|wanted| names().any(|it| it.eq_ignore_ascii_case(wanted))))
    }
}
