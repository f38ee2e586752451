//! Class constants and enum cases, which are evaluated on first use.

use std::cell::{Cell, OnceCell};

use sengi_abi::declaration::{ClassKind, ConstantDeclaration, ConstantValue, Visibility};

use super::{attribute, evaluate, report_deprecated};
use crate::error::{E_DEPRECATED, E_USER_DEPRECATED, error, type_error};
use crate::types::{Context, Type};
use crate::{Class, Global, Str, Throws, Value};

static IS_EVALUATING: Global<Cell<bool>> = Global::new(Cell::new(false));

pub struct ClassConstant {
    pub name: Str,
    pub class: Class,
    pub declaration: &'static ConstantDeclaration,
    value: OnceCell<Value>,
    is_being_evaluated: Cell<bool>,
}

impl ClassConstant {
    pub(super) fn new(declaration: &'static ConstantDeclaration, class: Class) -> ClassConstant {
        let name = (&declaration.name).into();
        ClassConstant { name, class, declaration, value: OnceCell::new(), is_being_evaluated: Cell::new(false) }
    }

    pub fn is_case(&self) -> bool {
        matches!(self.declaration.value, ConstantValue::Case(_))
    }

    pub fn is_deprecated(&self) -> bool {
        attribute(&self.declaration.annotations, "Deprecated").is_some()
    }

    pub(super) fn is_being_evaluated(&self) -> bool {
        self.is_being_evaluated.get()
    }

    pub fn is_visible_from(&self, scope: Option<Class>) -> bool {
        match self.declaration.visibility {
            Visibility::Public => true,
            Visibility::Protected => self.class.is_related_to(scope),
            Visibility::Private => scope == Some(self.class),
        }
    }

    pub fn value(&self) -> Throws<&Value> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        // PHP notices a cycle at the first constant that another one names.
        let is_nested = IS_EVALUATING.get();
        if self.is_being_evaluated.get() {
            let is_own = crate::stack::caller_scope() == Some(self.class);
            let class = if is_own { "self".into() } else { self.class.to_string() };
            return Err(error(format_args!("Cannot declare self-referencing constant {class}::{}", self.name)));
        }
        self.is_being_evaluated.set(is_nested);
        IS_EVALUATING.set(true);
        let value = self.evaluate();
        IS_EVALUATING.set(is_nested);
        self.is_being_evaluated.set(false);
        value.map(|value| self.value.get_or_init(|| value))
    }

    fn evaluate(&self) -> Throws<Value> {
        let (class, name) = (self.class, &self.name);
        let value = match &self.declaration.value {
            ConstantValue::Plain(initializer) => evaluate(initializer, Some(class))?,
            ConstantValue::Case(backing) => {
                let backing = backing.as_ref().map(|backing| evaluate(backing, Some(class))).transpose()?;
                class.new_case(name.into(), backing).into()
            }
        };
        match self.declaration.declared.as_ref().map(Type::new) {
            Some(declared) if !declared.admits(&value, Context::of(class)) => {
                declared.coerce(&value, true)?.ok_or_else(|| {
                    type_error(format_args!(
                        "Cannot assign {} to class constant {class}::{name} of type {}",
                        value.type_name(),
                        declared.declared
                    ))
                })
            }
            _ => Ok(value),
        }
    }
}

impl Class {
    /// `Class::NAME`, as code in that scope means it.
    pub fn accessible_constant(self, name: &Str, scope: Option<Class>) -> Throws<&'static ClassConstant> {
        let constant = self.constant(name).ok_or_else(|| error(format_args!("Undefined constant {self}::{name}")))?;
        if !constant.is_visible_from(scope) {
            return Err(error(format_args!(
                "Cannot access {} constant {self}::{name}",
                constant.declaration.visibility
            )));
        }
        if self.kind() == ClassKind::Trait {
            return Err(error(format_args!("Cannot access trait constant {self}::{name} directly")));
        }
        if self.declaration().backing.is_some() && !IS_EVALUATING.get() {
            self.cases_by_value()?;
        }
        let kind = if constant.is_case() { "Enum case" } else { "Constant" };
        let level = if constant.class.is_internal() { E_DEPRECATED } else { E_USER_DEPRECATED };
        let subject = format_args!("{kind} {}::{name}", constant.class);
        report_deprecated(subject, &constant.declaration.annotations, Some(constant.class), level, 0)?;
        Ok(constant)
    }
}
