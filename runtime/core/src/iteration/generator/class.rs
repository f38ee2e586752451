//! The class `Generator`.

use super::{Generator, state};
use crate::error::{throw, throw_new};
use crate::{Array, Object, Str, Throws, Value, builtin};

#[inline(always)]
fn generator(this: &Object) -> &Generator {
    state(this).expect("only the runtime makes generators")
}

#[builtin(name = "Generator::rewind")]
fn rewind(this: &Object) -> Throws<()> {
    generator(this).rewind()
}

#[builtin(name = "Generator::valid")]
fn valid(this: &Object) -> Throws<bool> {
    generator(this).valid()
}

#[builtin(name = "Generator::current")]
fn current(this: &Object) -> Throws<Value> {
    generator(this).current()
}

#[builtin(name = "Generator::key")]
fn key(this: &Object) -> Throws<Value> {
    generator(this).key()
}

#[builtin(name = "Generator::next")]
fn next(this: &Object) -> Throws<()> {
    generator(this).advance()
}

#[builtin(name = "Generator::send")]
fn send(this: &Object, value: &Value) -> Throws<Value> {
    let generator = generator(this);
    if generator.valid()? && !generator.is_running() {
        generator.innermost().received.set(value.clone());
    }
    generator.resume().and_then(|()| generator.current())
}

#[builtin(name = "Generator::throw")]
fn throw_into(this: &Object, #[php("Throwable")] exception: &Object) -> Throws<Value> {
    let generator = generator(this);
    let started = generator.start();
    throw(exception.clone());
    started.and_then(|()| generator.resume()).and_then(|()| generator.current())
}

#[builtin(name = "Generator::getReturn")]
fn result(this: &Object) -> Throws<Value> {
    let generator = generator(this);
    generator.start()?;
    generator
        .result
        .get()
        .defined()
        .ok_or_else(|| throw_new("Exception", "Cannot get return value of a generator that hasn't returned"))
}

#[builtin(name = "Generator::__debugInfo")]
fn debug_info(this: &Object) -> Array {
    let definition = generator(this).definition;
    let class = if definition.name.starts_with(b"{") { None } else { definition.home() };
    let name =
        class.map_or_else(|| definition.name.clone(), |class| Str::concat(&[class.name(), b"::", &definition.name]));
    Array::from_iter([("function", name)])
}
