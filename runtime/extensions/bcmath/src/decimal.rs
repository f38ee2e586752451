//! A decimal number as an integer and a count of digits after the point. What does not fit a scale is cut off.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hint::black_box;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};
use sengi_core::{Str, heap};

/// So many digits fit a `u128`, and need no allocation.
const SMALL_DIGITS: usize = 38;

#[derive(Clone)]
pub struct Decimal {
    pub units: IBig,
    pub scale: usize,
}

/// Runs into the memory limit now if a result would, and not after minutes of multiplying.
fn make_room(count: usize, digits_each: usize) {
    drop(black_box(Vec::<u8>::with_capacity(heap::checked_size(count, digits_each, 0))));
}

pub fn power_of_ten(digits: usize) -> IBig {
    if digits <= SMALL_DIGITS {
        return 10_u128.pow(digits as u32).into();
    }
    make_room(digits, 1);
    IBig::from(10).pow(digits)
}

impl From<IBig> for Decimal {
    fn from(units: IBig) -> Decimal {
        Decimal { units, scale: 0 }
    }
}

impl Decimal {
    /// Either side of the point may be empty.
    pub fn parse(text: &[u8]) -> Option<Decimal> {
        let (sign, digits) = match text.split(|&byte| byte == 0).next()? {
            [b'-', digits @ ..] => (Sign::Negative, digits),
            [b'+', digits @ ..] | digits => (Sign::Positive, digits),
        };
        let mut sides = digits.splitn(2, |&byte| byte == b'.');
        let (whole, fraction) = (sides.next()?, sides.next().unwrap_or_default());
        if !whole.iter().chain(fraction).all(u8::is_ascii_digit) {
            return None;
        }
        let magnitude = if digits.len() <= SMALL_DIGITS {
            whole.iter().chain(fraction).fold(0, |number, digit| number * 10 + u128::from(digit - b'0')).into()
        } else {
            UBig::from_str_radix(str::from_utf8(&[whole, fraction].concat()).ok()?, 10).ok()?
        };
        Some(Decimal { units: IBig::from_parts(sign, magnitude), scale: fraction.len() })
    }

    /// With exactly so many digits after the point.
    pub fn to_str(&self, scale: usize) -> Str {
        let kept = scale.min(self.scale);
        let units = self.units_at(kept);
        let text = i64::try_from(&*units).map_or_else(|_| units.to_string().into(), Str::from_int);
        let (sign, digits) = text.split_at(usize::from(text.starts_with(b"-")));
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(kept));
        let point = sign.len() + whole.len().max(1);
        Str::build(if scale == 0 { point } else { point + 1 + scale }, |bytes| {
            bytes.fill(b'0');
            bytes[..sign.len()].copy_from_slice(sign);
            bytes[point - whole.len()..point].copy_from_slice(whole);
            if scale > 0 {
                bytes[point] = b'.';
                bytes[point + 1 + kept - fraction.len()..][..fraction.len()].copy_from_slice(fraction);
            }
        })
    }

    fn units_at(&self, scale: usize) -> Cow<'_, IBig> {
        match scale.cmp(&self.scale) {
            Ordering::Greater if !self.is_zero() => Cow::Owned(&self.units * power_of_ten(scale - self.scale)),
            Ordering::Less => Cow::Owned(&self.units / power_of_ten(self.scale - scale)),
            _ => Cow::Borrowed(&self.units),
        }
    }

    pub fn at_scale(self, scale: usize) -> Decimal {
        if scale == self.scale { self } else { Decimal { units: self.units_at(scale).into_owned(), scale } }
    }

    /// Without the zeros at its end, but with at least so many digits after the point.
    pub fn trimmed(mut self, least: usize) -> Decimal {
        // Halving steps keep a long run of zeros from costing a division each.
        let mut step = self.scale.saturating_sub(least).min(self.units.trailing_zeros().unwrap_or(usize::MAX));
        while step > 0 {
            if step <= self.scale - least && (self.is_zero() || (&self.units % power_of_ten(step)).is_zero()) {
                let scale = self.scale - step;
                self = self.at_scale(scale);
            } else {
                step /= 2;
            }
        }
        self
    }

    pub fn is_zero(&self) -> bool {
        self.units.is_zero()
    }

    pub fn is_negative(&self) -> bool {
        self.units < IBig::ZERO
    }

    /// `None` if it has a fraction.
    pub fn to_integer(&self) -> Option<IBig> {
        Some(self.clone().trimmed(0)).filter(|whole| whole.scale == 0).map(|whole| whole.units)
    }

    /// Applies `combine` to the units of both at the larger scale.
    fn aligned(&self, other: &Decimal, combine: impl FnOnce(&IBig, &IBig) -> IBig) -> Decimal {
        let scale = self.scale.max(other.scale);
        Decimal { units: combine(&self.units_at(scale), &other.units_at(scale)), scale }
    }

    pub fn plus(&self, other: &Decimal) -> Decimal {
        self.aligned(other, |left, right| left + right)
    }

    pub fn minus(&self, other: &Decimal) -> Decimal {
        self.aligned(other, |left, right| left - right)
    }

    pub fn times(&self, other: &Decimal) -> Decimal {
        Decimal { units: &self.units * &other.units, scale: self.scale + other.scale }
    }

    /// `None` for a divisor of zero.
    pub fn quotient(&self, divisor: &Decimal, scale: usize) -> Option<Decimal> {
        (!divisor.is_zero()).then(|| Decimal { units: &*self.units_at(scale + divisor.scale) / &divisor.units, scale })
    }

    /// It has the sign of this number. `None` for a divisor of zero.
    pub fn remainder(&self, divisor: &Decimal) -> Option<Decimal> {
        (!divisor.is_zero()).then(|| self.aligned(divisor, |left, right| left % right))
    }

    /// Looks at no more than `scale` digits after the point.
    pub fn compare(&self, other: &Decimal, scale: usize) -> Ordering {
        let scale = scale.min(self.scale.max(other.scale));
        self.units_at(scale).cmp(&other.units_at(scale))
    }

    /// Exact for an exponent that is not negative, and otherwise to `scale`. `None` for a negative power of zero.
    pub fn power(&self, exponent: i64, scale: usize) -> Option<Decimal> {
        let (base, count) = (self.clone().trimmed(0), exponent.unsigned_abs() as usize);
        let magnitude = (&base.units).unsigned_abs();
        let units = if magnitude <= UBig::ONE {
            base.units.pow(if count == 0 { 0 } else { 2 - count % 2 })
        } else {
            // Three bits are nearly a digit.
            make_room(count, magnitude.bit_len().div_ceil(3));
            base.units.pow(count)
        };
        let power = Decimal { units, scale: heap::checked_size(count, base.scale, 0) };
        if exponent >= 0 { Some(power) } else { Decimal::from(IBig::ONE).quotient(&power, scale) }
    }

    /// `None` for a negative number.
    pub fn square_root(&self, scale: usize) -> Option<Decimal> {
        (!self.is_negative()).then(|| Decimal { units: self.units_at(2 * scale).sqrt().into(), scale })
    }
}

/// It has the sign of the power. `None` for a modulus of zero.
pub fn modular_power(base: IBig, exponent: UBig, modulus: IBig) -> Option<Decimal> {
    let ((sign, base), modulus) = (base.into_parts(), modulus.unsigned_abs());
    if modulus <= UBig::ONE {
        return modulus.is_one().then(|| IBig::ZERO.into());
    }
    let residue = ConstDivisor::new(modulus).reduce(base).pow(&exponent).residue();
    Some(IBig::from_parts(if exponent.bit(0) { sign } else { Sign::Positive }, residue).into())
}
