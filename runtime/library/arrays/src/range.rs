//! `range`.

use std::fmt::Display;

use sengi_core::array::MAX_LENGTH;
use sengi_core::error::{Thrown, argument_error, value_error, warning};
use sengi_core::value::numeric;
use sengi_core::{Array, Number, Str, Throws, Value, builtin};

/// One end of a range. A string of one digit is both a number and a character.
#[derive(Clone, Copy)]
struct Bound {
    number: Option<Number>,
    character: Option<u8>,
}

const NAMES: [&str; 2] = ["#1 ($start)", "#2 ($end)"];

fn finite(number: Number, position: usize) -> Throws<Number> {
    let float = number.to_float();
    if float.is_finite() {
        return Ok(number);
    }
    let name = if float.is_nan() { "NAN" } else { "INF" };
    Err(argument_error(position, format_args!("must be a finite number, {name} provided")))
}

fn read_bound(value: &Value, index: usize) -> Throws<Bound> {
    let complain = |complaint| warning(format_args!("Argument {} {complaint}", NAMES[index]));
    let (number, character) = match value.as_str().map(Str::as_bytes) {
        None => (value.as_number(), None),
        Some([]) => complain("must not be empty, casted to 0").map(|()| (Some(Number::Int(0)), None))?,
        Some(text @ [only]) => (numeric::parse(text), Some(*only)),
        Some(text @ [first, ..]) => match numeric::parse(text) {
            None => complain("must be a single byte, subsequent bytes are ignored").map(|()| (None, Some(*first)))?,
            number => (number, None),
        },
    };
    Ok(Bound { number: number.map(|number| finite(number, index + 1)).transpose()?, character })
}

#[builtin(predicts = ListOfArguments)]
fn range(
    #[php("string|int|float")] start: &Value,
    #[php("string|int|float")] end: &Value,
    #[default(1)] step: Number,
) -> Throws<Array> {
    let step = match finite(step, 3)? {
        Number::Int(i64::MIN) => return Err(argument_error(3, format_args!("must be greater than {}", i64::MIN))),
        step if step.to_float() == 0.0 => return Err(argument_error(3, "cannot be 0")),
        Number::Float(float) if float.fract() == 0.0 && float.abs() < i64::MAX as f64 => Number::Int(float as i64),
        step => step,
    };
    let bounds = [read_bound(start, 0)?, read_bound(end, 1)?];
    if let (Some(first), Some(last), Number::Int(step)) = (bounds[0].character, bounds[1].character, step) {
        return Ok(Array::list(integers(first.into(), last.into(), step)?.map(|byte| Str::from_byte(byte as u8))));
    }
    if let Some(letter) = bounds.iter().position(|bound| bound.number.is_none()) {
        let (this, other) = (NAMES[letter], NAMES[1 - letter]);
        warning(match bounds[1 - letter].character {
            Some(_) => "Argument #3 ($step) must be of type int when generating an array of characters, \
                        inputs converted to 0"
                .to_owned(),
            None => format!(
                "Argument {other} must be a single byte string if argument {this} is a single byte string, \
                 argument {this} converted to 0"
            ),
        })?;
    }
    match (bounds.map(|bound| bound.number.unwrap_or(Number::Int(0))), step) {
        ([Number::Int(start), Number::Int(end)], Number::Int(step)) => integers(start, end, step).map(list_of_ints),
        ([start, end], step) => floats(start.to_float(), end.to_float(), step.to_float()),
    }
}

/// Writing straight to the storage lets the loop use vectors.
fn list_of_ints(ints: impl ExactSizeIterator<Item = i64>) -> Array {
    let mut list = Array::filled(ints.len(), &0.into());
    let Some(elements) = list.as_ints_mut() else { return Array::list(ints) };
    for (element, int) in elements.iter_mut().zip(ints) {
        *element = int;
    }
    list
}

fn check_step<T: PartialOrd + Default>(span: T, stride: T, goes_the_wrong_way: bool) -> Throws<()> {
    if goes_the_wrong_way {
        return Err(argument_error(3, "must be greater than 0 for increasing ranges"));
    }
    if span != T::default() && span < stride {
        let demand = "must be less than the range spanned by argument #1 ($start) and argument #2 ($end)";
        return Err(argument_error(3, demand));
    }
    Ok(())
}

fn too_long(detail: impl Display) -> Thrown {
    value_error(format_args!("The supplied range exceeds the maximum array size by {detail}"))
}

fn integers(start: i64, end: i64, step: i64) -> Throws<impl ExactSizeIterator<Item = i64>> {
    let (span, stride) = (start.abs_diff(end), step.unsigned_abs());
    check_step(span, stride, start < end && step < 0)?;
    let steps = span / stride;
    if let Some(excess) = steps.checked_sub(MAX_LENGTH as u64 - 1) {
        let (low, high) = (start.min(end), start.max(end));
        return Err(too_long(format_args!(
            "{excess} elements: start={low}, end={high}, step={stride}. \
             Calculated size: {steps}. Maximum size: {MAX_LENGTH}."
        )));
    }
    let step = if start < end { step.abs() } else { -step.abs() };
    Ok((0..steps as usize + 1).map(move |index| start.wrapping_add(step.wrapping_mul(index as i64))))
}

fn floats(start: f64, end: f64, step: f64) -> Throws<Array> {
    let (span, stride) = ((end - start).abs(), step.abs());
    check_step(span, stride, start < end && step < 0.0)?;
    let (low, high, size) = (start.min(end), start.max(end), span / stride + 1.0);
    if size >= MAX_LENGTH as f64 {
        let excess = size - MAX_LENGTH as f64;
        return Err(too_long(format_args!(
            "{excess:.1} elements: start={low:.1}, end={high:.1}, step={stride:.1}. Max size: {MAX_LENGTH}"
        )));
    }
    let elements = (0..size.round() as usize).map(|index| start + index as f64 * stride.copysign(end - start));
    Ok(Array::list(elements.take_while(|element| (low..=high).contains(element))))
}
