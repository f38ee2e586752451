//! Sizes in settings, such as `128M` and `0x10`.

/// A number, with what is wrong with the way that it was written.
pub struct Quantity {
    pub value: i64,
    pub complaint: Option<String>,
}

/// An integer in any of PHP's bases with an optional `K`, `M` or `G`, or what PHP makes of anything else.
pub fn quantity(text: &[u8]) -> i64 {
    Quantity::parse(text).value
}

fn is_blank(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == 0x0b
}

fn shown(text: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'\n' => "\\n".into(),
        b'\r' => "\\r".into(),
        b'\t' => "\\t".into(),
        0x0b => "\\v".into(),
        0x0c => "\\f".into(),
        0x1b => "\\e".into(),
        b'\\' => "\\\\".into(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02X}"),
    };
    text.iter().map(spell).collect()
}

impl Quantity {
    fn doubtful(value: i64, fault: String, reading: &str) -> Quantity {
        Quantity { value, complaint: Some(format!("{fault}, {reading} for backwards compatibility")) }
    }

    pub fn parse(text: &[u8]) -> Quantity {
        const AS_ZERO: &str = "interpreting as \"0\"";
        let invalid = |why: &str| format!("Invalid quantity \"{}\"{why}", shown(text));
        let Some(last) = text.iter().rposition(|byte| !is_blank(byte)) else {
            return Quantity { value: 0, complaint: None };
        };
        let trimmed = &text[text.iter().take_while(|byte| is_blank(byte)).count()..=last];
        let is_negative = trimmed[0] == b'-';
        let unsigned = &trimmed[usize::from(is_negative || trimmed[0] == b'+')..];

        let (base, digits) = match unsigned {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'o' | b'O', digits @ ..] => (8, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            [b'0', next, ..] if !next.is_ascii_digit() && !b"kKmMgG".contains(next) => {
                return Quantity::doubtful(0, format!("Invalid prefix \"0{}\"", shown(&[*next])), AS_ZERO);
            }
            [b'0', ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        let has_prefix = digits.len() < unsigned.len();
        let is_prefixed_again = matches!(digits, [b'0', b'x' | b'X' | b'o' | b'O', ..]);
        if has_prefix && (is_prefixed_again || digits.first().is_none_or(|it| is_blank(it) || b"+-".contains(it))) {
            return Quantity::doubtful(0, invalid(": no digits after base prefix"), AS_ZERO);
        }
        let values: Vec<u32> = digits.iter().map_while(|&byte| char::from(byte).to_digit(base)).collect();
        if values.is_empty() {
            return Quantity::doubtful(0, invalid(": no valid leading digits"), AS_ZERO);
        }

        let push = |sum: u64, &digit: &u32| sum.saturating_mul(base.into()).saturating_add(digit.into());
        let magnitude = i128::from(values.iter().fold(0, push));
        let fits = magnitude <= 1 << 63;
        let number = if is_negative && fits { -magnitude } else { magnitude };
        let rest = &digits[values.len()..];
        let suffix = &rest[rest.iter().take_while(|byte| is_blank(byte)).count()..];
        let before_suffix = shown(&text[..=last - suffix.len()]);
        let shift = match suffix.last() {
            None => 0,
            Some(b'k' | b'K') => 10,
            Some(b'm' | b'M') => 20,
            Some(b'g' | b'G') => 30,
            Some(&other) => {
                let fault = invalid(&format!(": unknown multiplier \"{}\"", shown(&[other])));
                return Quantity::doubtful(number as i64, fault, &format!("interpreting as \"{before_suffix}\""));
            }
        };
        let value = (number << shift) as i64;
        match suffix {
            [_, .., unit] => {
                let reading = format!("interpreting as \"{before_suffix}{}\"", char::from(*unit));
                Quantity::doubtful(value, invalid(""), &reading)
            }
            _ if i128::from(value) != number << shift => {
                Quantity::doubtful(value, invalid(": value is out of range"), "using overflow result")
            }
            _ => Quantity { value, complaint: None },
        }
    }
}
