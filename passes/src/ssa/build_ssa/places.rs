//! Places: variables, elements and properties, as a root and a path of steps.
//!
//! As in PHP, every expression in a place is evaluated before any of it is fetched. So a place is first *prepared*,
//! and can then be read, tested or written, even on both sides of a branch.

use sengi_abi::entry::Entry;
use sengi_abi::literal::{Bytes, Literal};
use sengi_abi::operator::{Action, BinaryOp, Comparison};
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::Heat;
use sengi_dialects::mir::{Child, Kind, Local, Tally, VariableTable};
use sengi_dialects::php::Typing;
use sengi_dialects::ssa::*;
use sengi_dialects::types::Shape;

use super::{Builder, Operand, proven};

const E_WARNING: i64 = 2;
const E_NOTICE: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Loud,
    /// As the left side of `??` is read.
    Quiet,
}

/// What is done at the end of a path.
#[derive(Clone, Copy)]
pub struct Write {
    pub action: Action,
    /// `Undef` if the action takes none.
    pub operand: Value,
    /// What is predicted of the result, if there is a use for it.
    pub wanted: Option<Shape>,
}

impl Write {
    pub fn result_type(self) -> Option<Typing> {
        let proven = Shape::of(if self.action == Action::MakeReference { Kinds::REF } else { Kinds::MIXED });
        self.wanted.map(|expected| Typing { proven, expected })
    }
}

#[derive(Clone)]
enum Name {
    Fixed(Bytes),
    Computed(Operand),
}

#[derive(Clone)]
enum Root {
    Local(Local),
    Variable(VariableTable, Name),
    Static {
        class: Value,
        name: Name,
    },
    /// A temporary, or the reference that a call returned.
    Value(Value),
    Property {
        object: Value,
        name: Name,
        backing: bool,
    },
}

#[derive(Clone)]
enum Step {
    Key(Option<Operand>),
    Property { name: Name, backing: bool },
}

pub struct Place {
    root: Root,
    root_expected: Shape,
    /// Whether it starts at a constant or a literal, which only an argument by reference can try to write.
    is_in_constant: bool,
    is_in_temporary: bool,
    root_tally: Tally,
    /// Each with its line, what is predicted of its value, and its part in a profile.
    steps: Vec<(Step, u32, Shape, Tally)>,
}

impl Builder<'_> {
    pub(super) fn prepare(&mut self, node: Child<'_>, reading: Reading) -> Place {
        let (line, expected, tally) = (node.line, node.ty().shape(), node.tally());
        let is_in_constant =
            matches!(node.kind, Kind::Literal(_) | Kind::Constant(_) | Kind::ClassConstant { .. } | Kind::Array { .. });
        let is_in_temporary = super::expressions::is_temporary(node);
        let root = match node.take() {
            Kind::Element { container, key } => {
                let line = key.as_ref().map_or(line, |key| self.line_after(key));
                let mut place = self.prepare(container, reading);
                place.steps.push((Step::Key(key.map(|key| self.operand(key))), line, expected, tally));
                return place;
            }
            Kind::Property { object, name, backing } => {
                let mut place = self.prepare(object, reading);
                place.steps.push((Step::Property { name: self.name(name), backing }, line, expected, tally));
                return place;
            }
            Kind::Local(local) => Root::Local(local),
            Kind::Variable { table, name } => Root::Variable(table, self.name(name)),
            Kind::StaticProperty { class, name } => {
                Root::Static { class: self.class_pointer(class), name: self.name(name) }
            }
            Kind::NullSafe(object) if reading == Reading::Quiet => {
                let object = self.quietly(object);
                Root::Value(self.unless_null(object))
            }
            kind => {
                node.kind = kind;
                Root::Value(self.value_or_reference(node))
            }
        };
        self.at(line);
        let root_tally = if matches!(root, Root::Static { .. }) { tally } else { Tally::None };
        Place { root, root_expected: expected, root_tally, is_in_constant, is_in_temporary, steps: Vec::new() }
    }

    fn name(&mut self, node: Child<'_>) -> Name {
        node.kind.string().cloned().map_or_else(|| Name::Computed(self.operand(node)), Name::Fixed)
    }

    fn name_value(&mut self, name: &Name) -> Value {
        match name {
            Name::Fixed(text) => self.text(text.clone()),
            Name::Computed(operand) => {
                let value = self.force(*operand);
                self.cast(Tag::String, value)
            }
        }
    }

    /// The name, converted once, and whether it is `this` in code that has one.
    fn may_be_this(&mut self, name: &Name) -> (Name, Value) {
        if matches!(name, Name::Fixed(_)) || self.declaration.class.is_none() {
            return (name.clone(), self.constant(Literal::Bool(false)));
        }
        let (text, this) = (self.name_value(name), self.text("this"));
        (Name::Computed(Operand::Ready(text)), self.compare(Comparison::Identical, text, this))
    }

    /// The address of a variable that is looked up by name. With `warns`, it complains if that is undefined.
    fn variable_slot(&mut self, table: VariableTable, name: &Name, warns: bool) -> Value {
        let is_fixed = matches!(name, Name::Fixed(_));
        let name = self.name_value(name);
        let slot = match (table, self.context.table) {
            (VariableTable::Superglobal, _) => self.runtime(Entry::SuperglobalSlot, &[name]),
            (VariableTable::Local, Some(scope)) if is_fixed => self.runtime(Entry::ScopeSlot, &[scope, name]),
            (VariableTable::Local, Some(scope)) => self.runtime(Entry::ComputedSlot, &[scope, name]),
            _ if is_fixed => self.runtime(Entry::GlobalSlot, &[name]),
            _ => {
                let globals = self.runtime(Entry::GlobalScope, &[]);
                self.runtime(Entry::ComputedSlot, &[globals, name])
            }
        };
        if warns {
            let content = self.emit(Load { base: slot, offset: 0 }, proven(Kinds::VARIABLE));
            let is_undefined = self.is(content, Kinds::UNDEF);
            self.when(is_undefined, true, Heat::Cold, |this| {
                let start = this.text(if table == VariableTable::Local {
                    "Undefined variable $"
                } else {
                    "Undefined global variable $"
                });
                let (level, message) = (this.int(E_WARNING), this.binary(BinaryOp::Concat, start, name));
                this.runtime(Entry::Report, &[level, message]);
            });
        }
        slot
    }

    fn read_root(&mut self, root: &Root, expected: Shape, reading: Reading) -> Value {
        let is_loud = reading == Reading::Loud;
        let value = match root {
            Root::Local(local) => return self.read_local(*local, reading),
            Root::Value(value) => return self.look_through(*value, None, expected),
            Root::Variable(VariableTable::Local, name @ Name::Computed(_)) => {
                let (name, is_this) = self.may_be_this(name);
                let variable = |this: &mut Self| {
                    let base = this.variable_slot(VariableTable::Local, &name, is_loud);
                    let content = this.emit(Load { base, offset: 0 }, proven(Kinds::VARIABLE));
                    this.look_through(content, None, expected)
                };
                let is_other = self.not(is_this);
                return self.choose(is_other, variable, Heat::Cold, Self::this_or_null);
            }
            Root::Variable(table, name) => {
                let base = self.variable_slot(*table, name, is_loud);
                let content = self.emit(Load { base, offset: 0 }, proven(Kinds::VARIABLE));
                return self.look_through(content, None, expected);
            }
            Root::Static { class, name } => {
                let entry = if is_loud { Entry::ReadStaticProperty } else { Entry::ReadStaticPropertyQuietly };
                let operands = [*class, self.name_value(name), self.scope_pointer()];
                self.runtime(entry, &operands)
            }
            &Root::Property { object, name: Name::Fixed(ref name), backing: false } => {
                let get = GetProperty {
                    object,
                    name: name.clone(),
                    scope: self.context.scope.clone(),
                    quietly: !is_loud,
                    slot: None,
                };
                self.op(get, proven(Kinds::MIXED))
            }
            Root::Property { object, name, backing } => {
                let mut operands = vec![*object, self.name_value(name), self.scope_pointer()];
                operands.extend(backing.then(|| self.int(!is_loud)));
                let entry = if is_loud { Entry::ReadProperty } else { Entry::ReadPropertyQuietly };
                self.runtime(if *backing { Entry::ReadBacking } else { entry }, &operands)
            }
        };
        self.expect(value, expected)
    }

    fn read_steps(&mut self, place: &Place, count: usize, reading: Reading) -> Value {
        let mut value = self.read_root(&place.root, place.root_expected, reading);
        self.observe(place.root_tally, value);
        for (step, line, expected, tally) in &place.steps[..count] {
            self.at(*line);
            let expected = if reading == Reading::Quiet { expected.join(Tag::Null.into()) } else { *expected };
            value = match step {
                Step::Key(None) => self.fail("Cannot use [] for reading"),
                Step::Key(Some(key)) => {
                    let key = self.force(*key);
                    let entry = if reading == Reading::Loud { Entry::ReadElement } else { Entry::ReadElementQuietly };
                    let element = self.runtime(entry, &[value, key]);
                    self.expect(element, expected)
                }
                Step::Property { name, backing } => self.read_root(
                    &Root::Property { object: value, name: name.clone(), backing: *backing },
                    expected,
                    reading,
                ),
            };
            self.observe(*tally, value);
        }
        value
    }

    pub(super) fn read_place(&mut self, place: &Place, reading: Reading) -> Value {
        self.read_steps(place, place.steps.len(), reading)
    }

    /// Reads an element quietly, and from a string only if `isset` finds it.
    pub(super) fn read_tested(&mut self, place: &Place) -> Value {
        let Some(&(Step::Key(Some(key)), _, expected, _)) = place.steps.last() else {
            return self.read_place(place, Reading::Quiet);
        };
        let operands = [self.read_steps(place, place.steps.len() - 1, Reading::Quiet), self.force(key)];
        let is_other = self.is(operands[0], !Kinds::STRING);
        let read = |this: &mut Self| {
            let element = this.runtime(Entry::ReadElementQuietly, &operands);
            this.expect(element, expected.join(Tag::Null.into()))
        };
        self.choose(is_other, read, Heat::Tepid, |this| {
            let is_set = this.runtime(Entry::IssetElement, &operands);
            this.choose(is_set, read, Heat::Tepid, |this| this.constant(Literal::Null))
        })
    }

    /// Releases the temporary that a place starts at, if it does.
    pub(super) fn end_place(&mut self, place: &Place) {
        if let Root::Value(value) = place.root {
            self.end_operand(value, place.is_in_temporary);
        }
    }

    pub(super) fn isset_place(&mut self, place: &Place) -> Value {
        let container = |this: &mut Self| this.read_steps(place, place.steps.len() - 1, Reading::Quiet);
        match place.steps.last().map(|step| &step.0) {
            Some(Step::Key(Some(key))) => {
                let operands = [container(self), self.force(*key)];
                self.runtime(Entry::IssetElement, &operands)
            }
            Some(Step::Property { name, backing: false }) => {
                let operands = [container(self), self.name_value(name), self.scope_pointer()];
                self.runtime(Entry::IssetProperty, &operands)
            }
            _ => {
                let value = self.read_place(place, Reading::Quiet);
                self.is(value, !Kinds::NULL)
            }
        }
    }

    /// The operand, if it is a variable, is read last.
    pub(super) fn write_place(
        &mut self,
        place: &Place,
        action: Action,
        operand: Option<Operand>,
        is_wanted: bool,
    ) -> Value {
        if place.is_in_constant && action == Action::MakeReference {
            self.fail("Cannot use temporary expression in write context");
        }
        let (mut root, mut keys, mut expected) = (place.root.clone(), Vec::new(), place.root_expected);
        for (step, line, next, _) in &place.steps {
            self.at(*line);
            match step {
                Step::Key(key) => keys.push(key.map_or(self.undefined, |key| self.force(key))),
                Step::Property { name, backing } => {
                    let object = self.object_to_write(&root, std::mem::take(&mut keys), expected, action);
                    root = Root::Property { object, name: name.clone(), backing: *backing };
                }
            }
            expected = *next;
        }
        let operand = operand.map_or(self.undefined, |operand| self.force(operand));
        // A fast copy of the write needs the prediction even where nothing needs the result.
        let wanted =
            (is_wanted || (action.reads() && action != Action::Compound(BinaryOp::Concat))).then_some(expected);
        self.write_root(&root, keys, Write { action, operand, wanted })
    }

    fn object_to_write(&mut self, root: &Root, keys: Vec<Value>, expected: Shape, action: Action) -> Value {
        if keys.is_empty() && matches!(root, Root::Local(_) | Root::Value(_)) {
            let is_loud = action.reads() || action == Action::Unset;
            return self.read_root(root, expected, if is_loud { Reading::Loud } else { Reading::Quiet });
        }
        self.write_root(root, keys, Write { action: action.descent(), operand: self.undefined, wanted: Some(expected) })
    }

    fn write_root(&mut self, root: &Root, keys: Vec<Value>, write: Write) -> Value {
        let Write { action, operand, .. } = write;
        let (entry, container, name) = match root {
            Root::Local(local) => return self.write_local(*local, keys, write),
            Root::Variable(table, name) => {
                let (name, is_this) = self.may_be_this(name);
                if keys.is_empty() && matches!(action, Action::Assign | Action::BindReference) {
                    self.when(is_this, true, Heat::Cold, |this| _ = this.fail("Cannot re-assign $this"));
                }
                let slot = self.variable_slot(*table, &name, action.expects_value());
                return self.modify_at(slot, keys, write);
            }
            Root::Value(value) => return self.modify_value(*value, keys, write, |_, _| {}),
            &Root::Property { object, name: Name::Fixed(ref name), backing: false } => {
                let scope = self.context.scope.clone();
                let modify = ModifyProperty { object, name: name.clone(), scope, keys, action, operand, slot: None };
                return self.op_all(modify, write.result_type()).first().copied().unwrap_or(self.undefined);
            }
            Root::Property { object, name, backing: true } => (Entry::ModifyBacking, *object, name),
            Root::Property { object, name, .. } => (Entry::ModifyProperty, *object, name),
            Root::Static { class, name } => (Entry::ModifyStaticProperty, *class, name),
        };
        let rest = [container, self.name_value(name), self.scope_pointer(), self.int(action.code())];
        let operands = [operand].into_iter().chain(keys).chain(rest).collect();
        self.op(Runtime { entry, operands }, write.result_type().unwrap_or(proven(Kinds::MIXED)))
    }

    /// A reference to a place. Anything else gets a new one, with a notice if one is given.
    pub(super) fn reference(&mut self, node: Child<'_>, notice: Option<&str>) -> Value {
        match node.kind {
            _ if node.kind.is_place() => {
                let place = self.prepare(node, Reading::Loud);
                return self.write_place(&place, Action::MakeReference, None, true);
            }
            Kind::Take(local) => {
                let taken = self.take_local(local);
                return self.new_reference(taken);
            }
            _ => {}
        }
        let is_this = matches!(node.kind, Kind::This);
        let value = self.value_or_reference(node);
        if let Some(notice) = notice
            && !is_this
        {
            let is_reference = self.is(value, Kinds::REF);
            self.when(is_reference, false, Heat::Cold, |this| this.notice(notice));
        }
        self.new_reference(value)
    }

    fn notice(&mut self, message: &str) {
        let operands = [self.int(E_NOTICE), self.text(message)];
        self.runtime(Entry::Report, &operands);
    }

    /// `place =& call()`, which only assigns if the call gives no reference.
    pub(super) fn bind_result(&mut self, place: &Place, result: Value, is_wanted: bool) -> Value {
        let is_pattern = matches!(place.root, Root::Local(local) if self.is_temporary(local));
        let is_reference = self.is(result, Kinds::REF);
        let write = |this: &mut Self, action, kinds| {
            let operand = Operand::Ready(this.narrow(result, Shape::of(kinds)));
            this.write_place(place, action, Some(operand), is_wanted)
        };
        self.choose(
            is_reference,
            |this| write(this, Action::BindReference, Kinds::REF),
            Heat::Cold,
            |this| {
                this.notice(match is_pattern {
                    true => "Attempting to set reference to non referenceable value",
                    false => "Only variables should be assigned by reference",
                });
                write(this, Action::Assign, Kinds::MIXED)
            },
        )
    }
}
