//! Expands calls: of PHP functions, of built-ins, and of the runtime, whose table says how each is made.

use std::mem::offset_of;

use sengi_abi::behaviour::Intrinsic;
use sengi_abi::entry::{Effect, Entry, Mode, Outcome};
use sengi_abi::import::Import;
use sengi_abi::layout::{CLOSURE_SHAPE, Cache, FunctionPrefix, Header};
use sengi_abi::literal::Literal;
use sengi_abi::tag::{Kinds, Tag};
use sengi_dialects::Value;
use sengi_dialects::function::Results;
use sengi_dialects::low::Invoke;
use sengi_dialects::php::{Builtin, Primitive, Target};
use sengi_dialects::resumable::{Call, CallDirect, Runtime};
use sengi_dialects::word::{Access, Operator, Symbol, Width};

use super::Expander;
use super::boxed::{Boxed, widths};
use super::paths::Paths;

impl Expander<'_> {
    fn invoke(&mut self, callee: Value, arguments: Vec<Value>, results: &[Width]) -> Results {
        self.emit_all(Invoke { callee, arguments }, results.iter().copied(), None)
    }

    /// Calls something that returns a value of these kinds, and may throw.
    fn invoke_php(&mut self, callee: Value, arguments: Vec<Value>, kinds: Kinds) {
        let words = self.invoke(callee, arguments, widths(kinds));
        self.check_pending();
        let result = self.assemble(kinds, &words);
        self.define(result);
    }

    /// A word comes back as an int, and two as a tag and a payload.
    pub(super) fn call_entry(&mut self, entry: Entry, words: &[Value]) -> Boxed {
        let kinds = match entry.outcome() {
            Outcome::Nothing => Kinds::NULL,
            Outcome::Bool => Kinds::BOOL,
            Outcome::Int | Outcome::Word | Outcome::Slot | Outcome::Class | Outcome::Function => Kinds::INT,
            _ => Kinds::VARIABLE,
        };
        let callee = self.import(Import::Entry(entry));
        let words = self.invoke(callee, words.to_vec(), widths(kinds));
        if entry.effect() == Effect::Runs {
            self.check_pending();
        }
        self.assemble(kinds, &words)
    }

    /// The address and the number of values that are passed in memory.
    pub(super) fn list(&mut self, values: &[Value]) -> [Value; 2] {
        let values = self.all(values);
        [self.spill(&values), self.bits(values.len() as i64)]
    }

    pub(super) fn word(&mut self, value: Value) -> Value {
        let boxed = self.get(value);
        self.flatten(boxed, Kinds::INT)[0]
    }

    pub(super) fn call(&mut self, Call { target, receiver, arguments }: Call) {
        let (callee, function) = match target {
            Target::Known(function, symbol) => {
                (self.address_of(Symbol::imported(symbol.to_string(), Import::Code(function))), self.bits(0))
            }
            Target::Record(record) | Target::Method(record, _) => {
                let record = self.word(record);
                (self.fetch(Access::Word, record, offset_of!(FunctionPrefix, entry)), record)
            }
        };
        let words = [[function, self.word(receiver)], self.list(&arguments)].concat();
        self.invoke_php(callee, words, Kinds::VARIABLE);
    }

    pub(super) fn call_direct(&mut self, CallDirect { symbol, arguments, shapes, .. }: CallDirect) {
        let callee = self.address_of(Symbol::external(symbol.to_string()));
        let words = self
            .all(&arguments)
            .into_iter()
            .zip(shapes)
            .flat_map(|(it, shape)| self.flatten(it, shape.kinds))
            .collect();
        self.invoke_php(callee, words, self.result_kinds(0));
    }

    pub(super) fn call_builtin(&mut self, builtin: &Builtin, receiver: Value, arguments: &[Value]) {
        let callee =
            self.address_of(Symbol::imported(format!("builtin.{}", builtin.name), Import::Builtin(builtin.id)));
        let mut paths = self.paths(self.result_kinds(0));
        if let Some(intrinsic) = builtin.behaviour.intrinsic {
            self.attempt_intrinsic(&mut paths, intrinsic, &self.all(arguments));
        }
        let result = paths.otherwise(self, |this| {
            let words = [&[this.word(receiver)][..], &this.list(arguments)].concat();
            let words = this.invoke(callee, words, widths(Kinds::VARIABLE));
            this.check_pending();
            this.assemble(Kinds::VARIABLE, &words)
        });
        self.define(result);
    }

    /// The built-ins that are a few instructions for their usual arguments.
    fn attempt_intrinsic(&mut self, paths: &mut Paths, intrinsic: Intrinsic, arguments: &[Boxed]) {
        let length = |this: &mut Self, measured| {
            let length = this.apply(Primitive::Length, &[measured]);
            this.boxed(Tag::Int, length)
        };
        match (intrinsic, arguments) {
            (Intrinsic::IntDiv, &[left, right]) => paths.attempt(self, |this, next| {
                let [left, right] = [left, right].map(|it| this.require(it, Kinds::INT, next).payload);
                let quotient = this.checked(Operator::Div, left, right, next);
                this.boxed(Tag::Int, quotient)
            }),
            (Intrinsic::StringLength, &[text]) => paths.case(self, text, Kinds::STRING, length),
            (Intrinsic::Count, &[array]) => paths.case(self, array, Kinds::ARRAY, length),
            _ => {}
        }
    }

    pub(super) fn runtime(&mut self, op: Runtime) {
        if let (Entry::ArrayFind, &[array, key]) = (op.entry, &op.operands[..]) {
            let found = self.find_element(array, key, Kinds::VARIABLE, |_, found| found);
            return self.define(found);
        }
        let cache = self.cache_for(&op);
        let by_runtime = |this: &mut Self| {
            let mut words = Vec::new();
            for (mode, values) in op.groups() {
                match mode {
                    Mode::Lent | Mode::Owned => {
                        let boxed = this.get(values[0]);
                        words.extend(this.pair(boxed));
                    }
                    Mode::LentList | Mode::OwnedList => words.extend(this.list(values)),
                    Mode::Cache => words.push(cache.unwrap_or_else(|| this.bits(0))),
                    _ => words.push(this.word(values[0])),
                }
            }
            this.call_entry(op.entry, &words)
        };
        if op.entry.outcome() == Outcome::Target {
            let Boxed { tag, payload, .. } = by_runtime(self);
            for (index, word) in [tag, payload].into_iter().enumerate() {
                let word = self.boxed(Tag::Int, word);
                self.define_nth(index, word);
            }
            return;
        }
        let mut paths = self.paths(self.result_kinds(0));
        self.attempt_entry(&mut paths, &op, cache);
        let result = paths.otherwise(self, |this| {
            let result = by_runtime(this);
            if op.entry == Entry::ClassConstant {
                this.release(result);
            }
            result
        });
        self.define(result);
    }

    /// A cache serves one name, so a computed name gets none.
    fn cache_for(&mut self, op: &Runtime) -> Option<Value> {
        let name = match op.entry {
            _ if !op.entry.parameters().contains(&Mode::Cache) => return None,
            Entry::ClassConstant | Entry::FindStaticMethod => Some(op.operands[0]),
            Entry::FindMethod => Some(op.operands[1]),
            _ => op.groups().find(|(mode, _)| *mode == Mode::Text).map(|(_, values)| values[0]),
        };
        name.is_none_or(|name| self.literals.contains_key(&name)).then(|| self.new_cache())
    }

    /// The scope, unless it is the same on every run.
    pub(super) fn varying_scope(&mut self, scope: Value) -> Option<Value> {
        (!self.literals.contains_key(&scope)).then(|| self.word(scope))
    }

    fn attempt_entry(&mut self, paths: &mut Paths, op: &Runtime, cache: Option<Value>) {
        match (op.entry, &op.operands[..], cache) {
            (Entry::ReadElement | Entry::ReadElementQuietly | Entry::ReadListElement, &[container, key], _)
                if self.get(container).likely.contains(Kinds::ARRAY)
                    && let Some(guess) = self.guess_for(key) =>
            {
                self.attempt_named_read(paths, [self.get(container), self.get(key)], guess)
            }
            (Entry::ReadElement | Entry::ReadElementQuietly | Entry::ReadListElement, &[container, key], _) => {
                let (container, key) = (self.get(container), self.get(key));
                self.attempt_read(paths, container, key);
                if op.entry == Entry::ReadElement {
                    self.attempt_character(paths, container, key);
                }
            }
            (
                step @ (Entry::AdvanceIteration | Entry::IterationValue | Entry::IterationKey),
                &[iteration, position],
                _,
            ) => {
                let (array, position) = (self.get(iteration), self.get(position));
                match step {
                    _ if !array.likely.contains(Kinds::ARRAY) => {}
                    Entry::AdvanceIteration => self.attempt_advance(paths, array, position),
                    Entry::IterationKey => self.attempt_key(paths, array, position),
                    _ => self.attempt_read(paths, array, position),
                }
                self.attempt_hash_step(paths, step, iteration, position);
                self.attempt_generated(paths, step, array);
            }
            (Entry::GeneratorYield, &[key, value, frame], _) => {
                let (element, frame) = ([key, value].map(|it| self.get(it)), self.word(frame));
                self.attempt_yield(paths, element, frame)
            }
            (Entry::GeneratorReceived, &[frame], _) => {
                let frame = self.word(frame);
                self.attempt_received(paths, frame)
            }
            (Entry::BeginIteration, &[subject], _) => {
                paths.case(self, self.get(subject), Kinds::ARRAY, |this, array| this.retain(array))
            }
            (Entry::ResolveCallable, &[value], _) => paths.attempt(self, |this, next| {
                let value = this.get(value);
                let object = this.require(value, Kinds::OBJECT, next);
                this.require_field(Access::Byte, object.payload, offset_of!(Header, shape), CLOSURE_SHAPE.into(), next);
                this.retain(object)
            }),
            (Entry::FindMethod, &[object, name, scope], Some(_)) if self.is_polymorphic(name) => {
                self.attempt_polymorphic(paths, object, name, scope)
            }
            (Entry::FindMethod, &[object, _, scope], Some(cache)) => paths.attempt(self, |this, next| {
                let object = this.get(object);
                let object = this.require(object, Kinds::OBJECT, next).payload;
                let (class, scope) = (this.class_of(object), this.varying_scope(scope));
                let function = this.cache_target(cache, class, scope, next);
                this.boxed(Tag::Int, function)
            }),
            (Entry::ClassConstant, &[_, class, scope], Some(cache))
            | (Entry::ReadStaticProperty | Entry::ReadStaticPropertyQuietly, &[class, _, scope], Some(cache)) => {
                paths.attempt(self, |this, next| {
                    let (class, scope) = (this.word(class), this.varying_scope(scope));
                    let address = this.cache_target(cache, class, scope, next);
                    if op.entry == Entry::ClassConstant {
                        // A cache is only filled once the constant has its value.
                        let kinds = this.result_kinds(0);
                        return this.load_boxed(address, 0, kinds);
                    }
                    let (base, offset) = match this.literals.get(&op.operands[1]).cloned() {
                        Some(Some(Literal::String(name))) => this.value_in_slot(&name, address, 0),
                        _ => (address, 0),
                    };
                    this.copy_out(base, offset, next)
                });
            }
            (Entry::ModifyStaticProperty, operands, Some(cache)) => self.attempt_static_write(paths, operands, cache),
            (Entry::FindConstructor, &[class, scope], Some(cache)) => paths.attempt(self, |this, next| {
                let (class, scope) = (this.word(class), this.varying_scope(scope));
                let function = this.cache_target(cache, class, scope, next);
                this.boxed(Tag::Int, function)
            }),
            (Entry::Constant | Entry::FindFunction | Entry::GlobalSlot | Entry::SuperglobalSlot, _, Some(cache)) => {
                paths.attempt(self, |this, next| {
                    let target = this.fetch(Access::Word, cache, offset_of!(Cache, target));
                    this.exit_unless(target, next);
                    if op.entry == Entry::Constant {
                        this.copy_out(target, 0, next)
                    } else {
                        this.boxed(Tag::Int, target)
                    }
                })
            }
            _ => {}
        }
    }
}
