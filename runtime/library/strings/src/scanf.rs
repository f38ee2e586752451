//! Reads values out of a string by a format, as `sscanf` does.

use sengi_core::error::value_error;
use sengi_core::value::numeric;
use sengi_core::{Array, Raw, Throws, Value, builtin};

use crate::byte_set::{ByteSet, is_space};

enum Directive {
    Space,
    Literal(u8),
    /// The value goes in a slot, unless it is suppressed.
    Convert {
        conversion: Conversion,
        width: usize,
        slot: Option<usize>,
    },
}

enum Conversion {
    Position,
    /// Without a radix, the digits' prefix tells it.
    Integer {
        radix: Option<u32>,
        is_signed: bool,
    },
    Float,
    Word,
    /// Like a word, but white space in front is not skipped.
    Characters,
    Set(ByteSet),
}

fn until_nul(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}

fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

fn take_number(format: &mut &[u8]) -> Option<usize> {
    let digits = format.split_off(..run_length(format, |byte| byte.is_ascii_digit()))?;
    (!digits.is_empty()).then(|| numeric::leading_int(digits) as usize)
}

fn eat(format: &mut &[u8], options: &[u8]) -> bool {
    format.first().is_some_and(|first| options.contains(first)) && format.split_off_first().is_some()
}

/// The directives, and how many slots they fill.
fn compile(mut format: &[u8], variables: usize) -> Throws<(Vec<Directive>, usize)> {
    const MOST_SLOTS: usize = 255;
    let (mut directives, mut uses, mut is_numbered) = (Vec::new(), vec![0; variables], None);
    let mut next_slot = 0;
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || eat(&mut format, b"%") {
            directives.push(if is_space(byte) { Directive::Space } else { Directive::Literal(byte) });
            continue;
        }
        let mut slot = None;
        if !eat(&mut format, b"*") {
            let mut after = format;
            let number = match take_number(&mut after) {
                Some(number) if eat(&mut after, b"$") => Some(number),
                _ => None,
            };
            if *is_numbered.get_or_insert(number.is_some()) != number.is_some() {
                return Err(value_error("cannot mix \"%\" and \"%n$\" conversion specifiers"));
            }
            let index = match number {
                None if variables == 0 || next_slot < variables => next_slot,
                None => return Err(value_error("Different numbers of variable names and field specifiers")),
                Some(number @ 1..) if number <= if variables == 0 { MOST_SLOTS } else { variables } => {
                    format = after;
                    number - 1
                }
                Some(_) => return Err(value_error("\"%n$\" argument index out of range")),
            };
            uses.resize(uses.len().max(index + 1), 0);
            uses[index] += 1;
            (slot, next_slot) = (Some(index), index + 1);
        }
        let width = take_number(&mut format).filter(|&width| width > 0);
        eat(&mut format, b"lLh");
        let conversion = conversion(&mut format)?;
        let width = width.unwrap_or(if matches!(conversion, Conversion::Characters) { 1 } else { usize::MAX });
        directives.push(Directive::Convert { conversion, width, slot });
    }
    match uses.iter().find(|&&count| count > 1 || count == 0 && variables > 0) {
        None => Ok((directives, uses.len())),
        Some(0) => Err(value_error("Variable is not assigned by any conversion specifiers")),
        Some(_) => Err(value_error("Variable is assigned by multiple \"%n$\" conversion specifiers")),
    }
}

fn conversion(format: &mut &[u8]) -> Throws<Conversion> {
    let integer = |radix, is_signed| Conversion::Integer { radix, is_signed };
    Ok(match format.split_off_first() {
        Some(b'n') => Conversion::Position,
        Some(b'd' | b'D') => integer(Some(10), true),
        Some(b'u') => integer(Some(10), false),
        Some(b'i') => integer(None, true),
        Some(b'o') => integer(Some(8), true),
        Some(b'x' | b'X') => integer(Some(16), true),
        Some(b'f' | b'e' | b'E' | b'g') => Conversion::Float,
        Some(b's') => Conversion::Word,
        Some(b'c') => Conversion::Characters,
        Some(b'[') => Conversion::Set(set(format).ok_or_else(|| value_error("Unmatched [ in format string"))?),
        Some(other) => return Err(value_error(format_args!("Bad scan conversion character \"{}\"", Raw(&[*other])))),
        None => return Err(value_error("Bad scan conversion character \"")),
    })
}

fn set(format: &mut &[u8]) -> Option<ByteSet> {
    let is_negated = eat(format, b"^");
    let mut members = format.split_off(..1 + memchr::memchr(b']', format.get(1..)?)?)?;
    format.split_off_first();
    let mut set = ByteSet::default();
    while let [one, b'-', other, rest @ ..] | [one @ other, rest @ ..] = members {
        let (one, other) = (one.cast_signed(), other.cast_signed());
        for byte in one.min(other)..=one.max(other) {
            set.insert(byte.cast_unsigned());
        }
        // The end of one range can start the next.
        members = if matches!(rest, [b'-', _, ..]) { &members[2..] } else { rest };
    }
    Some(if is_negated { set.complement() } else { set })
}

/// The integer at the start of `text`, and its length.
fn integer(text: &[u8], radix: Option<u32>, is_signed: bool) -> Option<(Value, usize)> {
    let sign = usize::from(matches!(text, [b'+' | b'-', ..]));
    let (start, radix) = match (&text[sign..], radix) {
        ([b'0', b'x' | b'X', digit, ..], None | Some(16)) if digit.is_ascii_hexdigit() => (sign + 2, 16),
        ([b'0', ..], None) => (sign, 8),
        _ => (sign, radix.unwrap_or(10)),
    };
    let digits = text[start..].iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let length = Some(digits.clone().count()).filter(|&count| count > 0)?;
    let size = digits.fold(0_i128, |size, digit| size.saturating_mul(radix.into()).saturating_add(digit.into()));
    let number = if text[0] == b'-' { -size } else { size };
    let value = match u64::try_from(size).map_or(u64::MAX, |_| number as u64) {
        _ if is_signed => (number.clamp(i64::MIN.into(), i64::MAX.into()) as i64).into(),
        unsigned => i64::try_from(unsigned).map_or_else(|_| unsigned.to_string().into(), Value::from),
    };
    Some((value, start + length))
}

fn float(text: &[u8]) -> Option<(Value, usize)> {
    let digits_from = |start: usize| start + run_length(&text[start..], |byte| byte.is_ascii_digit());
    let sign_from = |start: usize| start + usize::from(matches!(text.get(start), Some(b'+' | b'-')));
    let mut end = digits_from(sign_from(0));
    if text.get(end) == Some(&b'.') {
        end = digits_from(end + 1);
    }
    text[..end].iter().find(|byte| byte.is_ascii_digit())?;
    if matches!(text.get(end), Some(b'e' | b'E')) && digits_from(sign_from(end + 1)) > sign_from(end + 1) {
        end = digits_from(sign_from(end + 1));
    }
    Some((numeric::leading_float(&text[..end]).into(), end))
}

/// Hands each value to `store`, and gives their count, or `None` if the text ended before the first.
fn run(
    text: &[u8],
    directives: &[Directive],
    mut store: impl FnMut(usize, Value) -> Throws<()>,
) -> Throws<Option<i64>> {
    const LONGEST_NUMBER: usize = 63;
    let (mut rest, mut count) = (text, 0);
    for directive in directives {
        if let Directive::Space
        | Directive::Convert {
            conversion: Conversion::Integer { .. } | Conversion::Float | Conversion::Word,
            ..
        } = directive
        {
            rest = &rest[run_length(rest, is_space)..];
        }
        let (found, slot) = match directive {
            Directive::Space => continue,
            Directive::Convert { conversion: Conversion::Position, slot, .. } => {
                (Some(((text.len() - rest.len()).into(), 0)), slot)
            }
            _ if rest.is_empty() => return Ok((count > 0).then_some(count)),
            Directive::Literal(byte) if eat(&mut rest, &[*byte]) => continue,
            Directive::Literal(_) => break,
            Directive::Convert { conversion, width, slot } => {
                let field = &rest[..rest.len().min(*width)];
                let number = &field[..field.len().min(LONGEST_NUMBER)];
                let prefix = |length: usize| (Value::from(&field[..length]), length);
                let found = match conversion {
                    Conversion::Integer { radix, is_signed } => integer(number, *radix, *is_signed),
                    Conversion::Float => float(number),
                    Conversion::Set(set) => Some(set.prefix_length(field)).filter(|&length| length > 0).map(prefix),
                    _ => Some(prefix(run_length(field, |byte| !is_space(byte)))),
                };
                (found, slot)
            }
        };
        let Some((value, length)) = found else {
            // A sign or a point alone is a number that the text cut short.
            let is_cut_short = match directive {
                Directive::Convert { conversion: Conversion::Float, .. } => {
                    matches!(rest, b"+" | b"-" | b"." | b"+." | b"-.")
                }
                Directive::Convert { conversion: Conversion::Integer { .. }, .. } => matches!(rest, b"+" | b"-"),
                _ => false,
            };
            return Ok((count > 0 || !is_cut_short).then_some(count));
        };
        slot.map(|slot| store(slot, value)).transpose()?;
        (rest, count) = (&rest[length..], count + 1);
    }
    Ok(Some(count))
}

/// Assigns to the references and counts them, or without any returns the values.
pub fn scan(text: &[u8], format: &[u8], references: &[Value]) -> Throws<Value> {
    let (directives, slots) = compile(until_nul(format), references.len())?;
    if references.is_empty() {
        let mut values = Array::filled(slots, &Value::NULL);
        let count = run(until_nul(text), &directives, |slot, value| {
            values.insert(slot as i64, value);
            Ok(())
        })?;
        return Ok(count.map(|_| values).into());
    }
    let assign = |slot: usize, value| references[slot].as_reference().map_or(Ok(()), |reference| reference.set(value));
    Ok(run(until_nul(text), &directives, assign)?.unwrap_or(-1).into())
}

#[builtin(returns = "array|int|null")]
fn sscanf(string: &[u8], format: &[u8], #[by_reference] vars: &[Value]) -> Throws<Value> {
    scan(string, format, vars)
}
