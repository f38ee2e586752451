//! Reads a date by a format string, as `DateTime::createFromFormat` does.

use super::words::{self, digit_count};
use super::{Parsed, Problem};
use crate::calendar::Civil;
use crate::shift::Search;
use crate::zone::Zone;

type Step<T = ()> = Result<T, &'static str>;

const SEPARATORS: &[u8] = b";:/.,-()";
const HOUR_TOO_LARGE: &str = "Hour cannot be higher than 12";

struct Reader<'a> {
    text: &'a [u8],
    position: usize,
    parsed: Parsed,
    allows_trailing_data: bool,
    /// Whether the fields that the text lacks come from 1970 instead of from the present.
    defaults_to_epoch: bool,
}

pub fn parse(mut format: &[u8], text: &[u8]) -> Parsed {
    let mut reader =
        Reader { text, position: 0, parsed: Parsed::default(), allows_trailing_data: false, defaults_to_epoch: false };
    while let [letter, rest @ ..] = format {
        let start = reader.position;
        format = rest;
        let step = match letter {
            b'!' | b'|' | b'+' => {
                reader.control(*letter);
                Ok(())
            }
            _ if start == text.len() => {
                reader
                    .parsed
                    .problems
                    .errors
                    .push(reader.problem(start, "Not enough data available to satisfy format"));
                break;
            }
            b'\\' => match format.split_off_first() {
                Some(escaped) => reader.expect(&[*escaped], "The escaped character could not be found"),
                None => Err("Escaped character expected"),
            },
            _ => reader.field(*letter),
        };
        if let Err(message) = step {
            reader.parsed.problems.errors.push(reader.problem(start, message));
        }
    }
    reader.finish()
}

impl<'a> Reader<'a> {
    fn problem(&self, position: usize, message: &'static str) -> Problem {
        Problem { position, byte: self.text.get(position).copied().unwrap_or(0), message }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn take_while(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
        let run = &self.rest()[..self.rest().iter().take_while(|byte| belongs(byte)).count()];
        self.position += run.len();
        run
    }

    fn expect(&mut self, options: &[u8], message: &'static str) -> Step {
        self.rest().first().filter(|byte| options.contains(byte)).map(|_| self.position += 1).ok_or(message)
    }

    /// Anything in front of the digits is an error, but they are still read.
    fn digits(&mut self, least: usize, most: usize, message: &'static str) -> Step<&'a [u8]> {
        let start = self.position;
        if !self.take_while(|byte| !byte.is_ascii_digit()).is_empty() {
            self.parsed.problems.errors.push(self.problem(start, "Unexpected data found."));
        }
        let digits = &self.rest()[..digit_count(self.rest()).min(most)];
        self.position += digits.len();
        if digits.len() < least { Err(message) } else { Ok(digits) }
    }

    fn number(&mut self, least: usize, most: usize, message: &'static str) -> Step<i64> {
        words::number(self.digits(least, most, message)?).ok_or(message)
    }

    fn signed_number(&mut self, message: &'static str) -> Step<i64> {
        let start = self.position;
        self.take_while(|byte| b"+-".contains(byte));
        self.digits(1, 24, message)?;
        words::number(&self.text[start..self.position]).ok_or("Number out of range")
    }

    fn control(&mut self, letter: u8) {
        match letter {
            b'+' => self.allows_trailing_data = true,
            b'|' => self.defaults_to_epoch = true,
            _ => {
                self.parsed.set_civil(Civil::date(1970, 1, 1));
                self.parsed.microsecond = Some(0);
            }
        }
    }

    fn field(&mut self, letter: u8) -> Step {
        match letter {
            b'd' | b'j' => self.parsed.day = Some(self.number(1, 2, "A two digit day could not be found")?),
            b'D' | b'l' => {
                let name = self.take_while(|byte| !b" \t".contains(byte) && !SEPARATORS.contains(byte));
                let weekday = words::weekday(name).ok_or("A textual day could not be found")?;
                (self.parsed.shift().weekday, self.parsed.shift().search) = (Some(weekday), Search::FromToday);
            }
            b'S' => {
                let is_next = |suffix: &&str| {
                    self.rest().get(..2).is_some_and(|next| next.eq_ignore_ascii_case(suffix.as_bytes()))
                };
                self.position += ["st", "nd", "rd", "th"].into_iter().find(is_next).map_or(0, str::len);
            }
            b'z' => {
                let days = self.number(1, 3, "A three digit day-of-year could not be found")?;
                let year = self.parsed.year.ok_or("A 'day of year' can only come after a year has been found")?;
                let Civil { year, month, day, .. } = Civil::date(year, 1, days + 1).normalized();
                [self.parsed.year, self.parsed.month, self.parsed.day] = [year, month, day].map(Some);
            }
            b'm' | b'n' => self.parsed.month = Some(self.number(1, 2, "A two digit month could not be found")?),
            b'M' | b'F' => {
                let name = self.take_while(u8::is_ascii_alphabetic);
                self.parsed.month = Some(words::month(name).ok_or("A textual month could not be found")?);
            }
            b'y' => {
                self.parsed.year = Some(words::full_year(self.number(2, 2, "A two digit year could not be found")?))
            }
            b'Y' => self.parsed.year = Some(self.number(1, 4, "A four digit year could not be found")?),
            b'x' | b'X' => self.parsed.year = Some(self.signed_number("An expanded digit year could not be found")?),
            b'g' | b'h' | b'G' | b'H' => {
                self.parsed.hour = Some(self.number(1, 2, "A two digit hour could not be found")?);
                if letter.is_ascii_lowercase() && self.parsed.hour > Some(12) {
                    return Err(HOUR_TOO_LARGE);
                }
            }
            b'a' | b'A' => self.meridian()?,
            b'i' => self.parsed.minute = Some(self.number(2, 2, "A two digit minute could not be found")?),
            b's' => self.parsed.second = Some(self.number(2, 2, "A two digit second could not be found")?),
            b'u' => self.fraction(6, "A six digit microsecond could not be found")?,
            b'v' => self.fraction(3, "A three digit millisecond could not be found")?,
            b'U' => {
                let seconds = self.signed_number("Found unexpected data")?;
                self.parsed.set_civil(Civil::from_seconds(seconds));
                (self.parsed.has_zone, self.parsed.zone) = (true, Some(Zone::Offset(0)));
            }
            b'e' | b'P' | b'p' | b'T' | b'O' => {
                let (zone, length) = words::zone(self.rest());
                self.position += length;
                self.parsed.has_zone = true;
                self.parsed.zone = Some(zone.ok_or("The timezone could not be found in the database")?);
            }
            b' ' => {
                let spaces = [" ", "\t", "\u{A0}", "\u{202F}"];
                while let Some(space) = spaces.iter().find(|space| self.rest().starts_with(space.as_bytes())) {
                    self.position += space.len();
                }
            }
            b'#' => self.expect(SEPARATORS, "The separation symbol ([;:/.,-]) could not be found")?,
            b'?' => self.position += 1,
            b'*' => {
                self.position += 1;
                self.take_while(|byte| !b" \t.,:;/-".contains(byte) && !byte.is_ascii_digit());
            }
            _ if SEPARATORS.contains(&letter) => self.expect(&[letter], "The separation symbol could not be found")?,
            _ => self.expect(&[letter], "The format separator does not match").inspect_err(|_| self.position += 1)?,
        }
        Ok(())
    }

    fn fraction(&mut self, places: usize, message: &'static str) -> Step {
        self.parsed.microsecond = Some(words::microseconds(self.digits(1, places, message)?));
        Ok(())
    }

    fn meridian(&mut self) -> Step {
        self.take_while(|byte| !b"AaPp".contains(byte));
        let is_afternoon = matches!(self.rest(), [b'p' | b'P', ..]);
        let mut expect = |options: &[u8]| self.expect(options, "A meridian could not be found");
        expect(b"AaPp")?;
        let is_dotted = expect(b".").is_ok();
        expect(b"Mm")?;
        if is_dotted {
            expect(b".")?;
        }
        let hour = self.parsed.hour.ok_or("Meridian can only come after an hour has been found")?;
        if hour > 12 {
            return Err(HOUR_TOO_LARGE);
        }
        self.parsed.hour = Some(words::hour_of_day(hour, is_afternoon));
        Ok(())
    }

    fn finish(mut self) -> Parsed {
        if self.position < self.text.len() {
            let problem = self.problem(self.position, "Trailing data");
            let problems = &mut self.parsed.problems;
            if self.allows_trailing_data { &mut problems.warnings } else { &mut problems.errors }.push(problem);
        }
        let parsed = &mut self.parsed;
        if self.defaults_to_epoch {
            parsed.set_civil(parsed.over(Civil::date(1970, 1, 1)));
        }
        // Any part of a time sets the others to zero.
        let clock = [&mut parsed.hour, &mut parsed.minute, &mut parsed.second, &mut parsed.microsecond];
        if clock.iter().any(|field| field.is_some()) {
            for field in clock {
                *field = field.or(Some(0));
            }
        }
        parsed.check_ranges(self.position);
        self.parsed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_fills_in_the_epoch() {
        assert_eq!(parse(b"M jS ga|", b"Feb 3rd 12am").fields(), [1970, 2, 3, 0, 0, 0].map(Some));
    }

    #[test]
    fn trailing_data_is_an_error_unless_allowed() {
        assert_eq!(parse(b"Y", b"2020x").problems.errors[0].position, 4);
        assert!(parse(b"Y+", b"2020x").problems.errors.is_empty());
    }
}
