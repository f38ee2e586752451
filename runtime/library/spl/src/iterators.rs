//! Running through any iterator.

use sengi_core::iteration::Iteration;
use sengi_core::{Array, Callable, Object, Throws, Value, View, builtin};

#[builtin(self_contained)]
fn iterator_to_array(
    #[php("Traversable|array")] iterator: &Value,
    #[default(true)] preserve_keys: bool,
) -> Throws<Array> {
    let iteration = match iterator.view() {
        View::Object(object) => Iteration::of(object)?,
        _ if preserve_keys => return iterator.to_array(),
        _ => return Ok(Array::list(iterator.to_array()?.stored_values())),
    };
    let mut array = Array::new();
    iteration.rewind()?;
    while iteration.valid()? {
        let value = iteration.current()?;
        if preserve_keys {
            array.insert(iteration.key()?.to_key()?, value)
        } else {
            array.push(value)
        }
        iteration.advance()?;
    }
    Ok(array)
}

/// Counts the elements, up to and including the first at which `goes_on` says no.
fn count_while(iterator: &Object, mut goes_on: impl FnMut() -> Throws<bool>) -> Throws<usize> {
    let (iteration, mut count) = (Iteration::of(iterator)?, 0);
    iteration.rewind()?;
    while iteration.valid()? {
        count += 1;
        if !goes_on()? {
            break;
        }
        iteration.advance()?;
    }
    Ok(count)
}

#[builtin]
fn iterator_count(#[php("Traversable|array")] iterator: &Value) -> Throws<usize> {
    match iterator.view() {
        View::Object(object) => count_while(object, || Ok(true)),
        _ => Ok(iterator.to_array()?.len()),
    }
}

#[builtin]
fn iterator_apply(
    #[php("Traversable")] iterator: &Object,
    callback: &Callable,
    #[default(null)] args: Option<&Array>,
) -> Throws<usize> {
    let arguments: Vec<_> = args.into_iter().flat_map(Array::stored_values).collect();
    count_while(iterator, || callback.call_list(arguments.clone())?.to_bool())
}
