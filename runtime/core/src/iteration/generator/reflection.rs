//! What `ReflectionGenerator` may know.

use std::ptr;

use super::{Status, state};
use crate::{Array, Class, Object, Value, builtin, program, stack};

#[builtin(hidden, extension = "Reflection")]
fn __describe_generator(#[php("Generator")] object: &Object) -> Option<Array> {
    let generator = state(object)?;
    let (definition, status) = (generator.definition, generator.status.get());
    let declaration = definition.declaration()?;
    // SAFETY: the record is null, or lives as long as the generator's closure or its class.
    let function = unsafe { generator.function.as_ref() };
    let running = stack::frames().find(|frame| status == Status::Running && ptr::eq(frame.definition(), definition));
    let line = match running {
        Some(frame) => frame.line,
        None if status == Status::Unstarted => declaration.lines.0,
        None => generator.line.get() as u32,
    };
    Some(Array::from_iter([
        ("name", Value::from(&function.map_or(definition, |function| function.definition()).name)),
        ("class", function.map_or(definition.home(), |function| function.scope()).map(Class::name).into()),
        ("closure", generator.closure.get()),
        ("this", generator.receiver.get().object().into()),
        ("file", program::unit_path(declaration.unit).into()),
        ("line", line.into()),
        ("closed", (status == Status::Finished).into()),
        ("inner", generator.inner().into()),
    ]))
}
