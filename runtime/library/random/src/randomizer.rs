//! `Random\Randomizer`, which draws from any engine.

use sengi_core::error::{argument_error, throw_new, value_error};
use sengi_core::{Array, Object, Str, StrBuilder, Thrown, Throws, Value, builtin, prelude};

use crate::engine::Engine;
use crate::seeded::Seeded;
use crate::shared::scaled;
use crate::twister::Variant;

prelude!("randomizer.php");

const BROKEN: &str = r"Random\BrokenRandomEngineError";
const MOST_REJECTIONS: usize = 50;

/// An object that implements `Random\Engine`.
struct Source(Object);

impl Source {
    fn of(randomizer: &Object) -> Throws<Source> {
        randomizer.get(&"engine".into(), None)?.to_object().map(Source)
    }
}

impl Engine for Source {
    type Error = Thrown;

    fn generate(&mut self) -> Throws<(u64, usize)> {
        if let Some(mut seeded) = Seeded::of(&self.0) {
            return Ok(seeded.generate());
        }
        let bytes = self.0.call_method("generate", [])?.to_str()?;
        match &bytes[..bytes.len().min(8)] {
            [] => Err(throw_new(BROKEN, "A random engine must return a non-empty string")),
            bytes => Ok((bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)), bytes.len())),
        }
    }

    fn reject(&mut self, count: usize) -> Throws<()> {
        let message = format_args!("Failed to generate an acceptable random number in {MOST_REJECTIONS} attempts");
        if count > MOST_REJECTIONS { Err(throw_new(BROKEN, message)) } else { Ok(()) }
    }
}

#[builtin(name = r"Random\Randomizer::nextInt")]
fn next_int(this: &Object) -> Throws<i64> {
    Ok((Source::of(this)?.generate()?.0 >> 1) as i64)
}

#[builtin(name = r"Random\Randomizer::nextFloat")]
fn next_float(this: &Object) -> Throws<f64> {
    Ok((Source::of(this)?.bits(8)? >> 11) as f64 / (1_u64 << 53) as f64)
}

#[builtin(name = r"Random\Randomizer::getInt")]
fn int(this: &Object, min: i64, max: i64) -> Throws<i64> {
    if min > max {
        return Err(argument_error(2, "must be greater than or equal to argument #1 ($min)"));
    }
    let mut source = Source::of(this)?;
    if let Some(Seeded::Twister(twister)) = Seeded::of(&source.0).as_deref_mut()
        && twister.variant == Variant::Legacy
    {
        return Ok(scaled(twister, min, max));
    }
    source.range(min, max)
}

/// Goualard's γ-section: the floats that are whole steps from the end that is further from zero.
#[builtin(name = r"Random\Randomizer::getFloat")]
fn float(
    this: &Object,
    min: f64,
    max: f64,
    #[php(r"Random\IntervalBoundary")]
    #[optional]
    boundary: Option<&Object>,
) -> Throws<f64> {
    if let Some(index) = [min, max].iter().position(|bound| !bound.is_finite()) {
        return Err(argument_error(index + 1, "must be finite"));
    }
    let boundary = boundary.and_then(Object::case_name).unwrap_or_else(|| "ClosedOpen".into());
    let (has_min, has_max) = (boundary.starts_with(b"Closed"), boundary.ends_with(b"Closed"));
    if min > max || min == max && !(has_min && has_max) {
        let or_equal = if has_min && has_max { " or equal to" } else { "" };
        return Err(argument_error(2, format_args!("must be greater than{or_equal} argument #1 ($min)")));
    }
    let is_from_max = min.abs() <= max.abs();
    let (far, near, has_far, has_near) =
        if is_from_max { (max, min, has_max, has_min) } else { (min, max, has_min, has_max) };
    let step = if is_from_max { max.next_down() - max } else { min.next_up() - min };
    let rough = near / step - far / step;
    let steps = rough.ceil() as u64 + u64::from(rough.fract() == 0.0 && near / step - (rough + far / step) > 0.0);
    let Some(most) = steps.checked_sub(u64::from(!has_far) + u64::from(!has_near)) else {
        return Err(value_error(
            "The given interval is empty, there are no floats between argument #1 ($min) and argument #2 ($max)",
        ));
    };
    let taken = Source::of(this)?.at_most(most, 8)? + u64::from(!has_far);
    // In two parts, so that no product overflows.
    Ok(if taken == steps { near } else { 4.0 * (far / 4.0 + (taken / 4) as f64 * step) + (taken % 4) as f64 * step })
}

fn positive(length: i64, argument: usize) -> Throws<usize> {
    if length > 0 { Ok(length as usize) } else { Err(argument_error(argument, "must be greater than 0")) }
}

#[builtin(name = r"Random\Randomizer::getBytes")]
fn bytes(this: &Object, length: i64) -> Throws<Str> {
    let (length, mut source) = (positive(length, 1)?, Source::of(this)?);
    let mut out = StrBuilder::with_capacity(length);
    while out.len() < length {
        let (bits, size) = source.generate()?;
        out.append(&bits.to_le_bytes()[..size.min(length - out.len())]);
    }
    Ok(out.finish())
}

#[builtin(name = r"Random\Randomizer::getBytesFromString")]
fn bytes_from_string(this: &Object, string: &[u8], length: i64) -> Throws<Str> {
    if string.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    let (length, mut source, mut rejected) = (positive(length, 2)?, Source::of(this)?, 0);
    let mut out = StrBuilder::with_capacity(length);
    while out.len() < length {
        if string.len() > 256 {
            out.push(string[source.range(0, string.len() as i64 - 1)? as usize]);
            continue;
        }
        // Each random byte can pick one from a short alphabet.
        let (bits, size) = source.generate()?;
        for &byte in &bits.to_le_bytes()[..size] {
            match string.get(usize::from(byte) % string.len().next_power_of_two()) {
                _ if out.len() == length => break,
                Some(&picked) => {
                    out.push(picked);
                    rejected = 0;
                }
                None => {
                    rejected += 1;
                    source.reject(rejected)?;
                }
            }
        }
    }
    Ok(out.finish())
}

#[builtin(name = r"Random\Randomizer::shuffleArray")]
fn shuffle_array(this: &Object, array: &Array) -> Throws<Array> {
    let mut values: Vec<Value> = array.stored_values().collect();
    Source::of(this)?.shuffle(&mut values).map(|()| Array::list(values))
}

#[builtin(name = r"Random\Randomizer::shuffleBytes")]
fn shuffle_bytes(this: &Object, bytes: &[u8]) -> Throws<Vec<u8>> {
    let mut bytes = bytes.to_vec();
    Source::of(this)?.shuffle(&mut bytes).map(|()| bytes)
}

#[builtin(name = r"Random\Randomizer::pickArrayKeys")]
fn pick_keys(this: &Object, array: &Array, num: i64) -> Throws<Array> {
    if array.is_empty() {
        return Err(argument_error(1, "must not be empty"));
    }
    if !(1..=array.len() as i64).contains(&num) {
        return Err(argument_error(2, "must be between 1 and the number of elements in argument #1 ($array)"));
    }
    let picked = Source::of(this)?.pick(num as usize, array.len())?;
    Ok(Array::list(array.keys().zip(picked).filter_map(|(key, is_picked)| is_picked.then_some(key))))
}
