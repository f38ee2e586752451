//! Shell wildcards: `*`, `?`, `[…]` and `{…,…}`.

bitflags::bitflags! {
    /// The `FNM_*` constants.
    #[derive(Clone, Copy)]
    pub struct Rules: i64 {
        /// Only a slash matches a slash.
        const PATHNAME = 1;
        const NO_ESCAPE = 2;
        /// Only a period matches a leading period.
        const PERIOD = 4;
        const CASE_FOLD = 16;
    }
}

pub fn matches(pattern: &[u8], name: &[u8], rules: Rules) -> bool {
    if !rules.contains(Rules::PATHNAME) {
        return matches_part(pattern, name, rules);
    }
    let is_slash = |byte: &u8| *byte == b'/';
    pattern.split(is_slash).count() == name.split(is_slash).count()
        && pattern.split(is_slash).zip(name.split(is_slash)).all(|(pattern, name)| matches_part(pattern, name, rules))
}

/// Only the latest star is ever retried, so the time is at most the product of the lengths.
fn matches_part(mut pattern: &[u8], mut name: &[u8], rules: Rules) -> bool {
    if rules.contains(Rules::PERIOD) && name.starts_with(b".") && matches!(pattern, [b'*' | b'?' | b'[', ..]) {
        return false;
    }
    let mut retry = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            pattern = rest;
            retry = Some((pattern, name));
        } else if pattern.is_empty() && name.is_empty() {
            return true;
        } else if let Some(rest) = name.first().and_then(|&byte| match_byte(pattern, byte, rules)) {
            (pattern, name) = (rest, &name[1..]);
        } else if let Some((after_star, [_, shorter @ ..])) = retry {
            (pattern, name) = (after_star, shorter);
            retry = Some((pattern, name));
        } else {
            return false;
        }
    }
}

/// What is left of the pattern if its first item matches the byte.
fn match_byte(pattern: &[u8], byte: u8, rules: Rules) -> Option<&[u8]> {
    match pattern {
        [b'?', rest @ ..] => return Some(rest),
        [b'[', rest @ ..] => {
            if let Some((matched, rest)) = match_set(rest, byte, rules) {
                return matched.then_some(rest);
            }
        }
        _ => {}
    }
    let (literal, rest) = take_literal(pattern, rules)?;
    (literal == fold(byte, rules)).then_some(rest)
}

fn fold(byte: u8, rules: Rules) -> u8 {
    if rules.contains(Rules::CASE_FOLD) { byte.to_ascii_lowercase() } else { byte }
}

fn take_literal(pattern: &[u8], rules: Rules) -> Option<(u8, &[u8])> {
    let escaped = if rules.contains(Rules::NO_ESCAPE) { None } else { pattern.strip_prefix(b"\\") };
    escaped.unwrap_or(pattern).split_first().map(|(&byte, rest)| (fold(byte, rules), rest))
}

/// `None` if the set is never closed, so that its bracket is an ordinary byte.
fn match_set(pattern: &[u8], byte: u8, rules: Rules) -> Option<(bool, &[u8])> {
    let negated = matches!(pattern, [b'!' | b'^', ..]);
    let mut rest = &pattern[usize::from(negated)..];
    let mut matched = false;
    loop {
        if let Some(class) = rest.strip_prefix(b"[:")
            && let Some(end) = class.windows(2).position(|pair| pair == b":]")
        {
            matched |= is_in_class(&class[..end], byte);
            rest = &class[end + 2..];
        } else {
            let (low, after_low) = take_literal(rest, rules)?;
            let (high, after_high) = match after_low {
                [b'-', next, ..] if *next != b']' => take_literal(&after_low[1..], rules)?,
                _ => (low, after_low),
            };
            matched |= (low..=high).contains(&fold(byte, rules));
            rest = after_high;
        }
        if let [b']', rest @ ..] = rest {
            return Some((matched != negated, rest));
        }
    }
}

fn is_in_class(class: &[u8], byte: u8) -> bool {
    match class {
        b"alnum" => byte.is_ascii_alphanumeric(),
        b"alpha" => byte.is_ascii_alphabetic(),
        b"blank" => matches!(byte, b' ' | b'\t'),
        b"cntrl" => byte.is_ascii_control(),
        b"digit" => byte.is_ascii_digit(),
        b"graph" => byte.is_ascii_graphic(),
        b"lower" => byte.is_ascii_lowercase(),
        b"print" => byte.is_ascii_graphic() || byte == b' ',
        b"punct" => byte.is_ascii_punctuation(),
        b"space" => matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => byte.is_ascii_uppercase(),
        b"xdigit" => byte.is_ascii_hexdigit(),
        _ => false,
    }
}

/// The patterns that `{a,b}` stands for, in order.
pub fn expand_braces(pattern: &[u8]) -> Vec<Vec<u8>> {
    let mut cuts = Vec::new();
    let (mut depth, mut escaped) = (0, false);
    for (position, &byte) in pattern.iter().enumerate() {
        match (byte, depth) {
            _ if escaped => {}
            (b'{', 0) | (b',' | b'}', 1) => cuts.push(position),
            _ => {}
        }
        match byte {
            b'{' if !escaped => depth += 1,
            b'}' if !escaped && depth == 1 => {
                let (before, after) = (&pattern[..cuts[0]], &pattern[position + 1..]);
                let choices = cuts.windows(2).map(|ends| [before, &pattern[ends[0] + 1..ends[1]], after].concat());
                return choices.flat_map(|choice| expand_braces(&choice)).collect();
            }
            b'}' if !escaped && depth > 1 => depth -= 1,
            _ => {}
        }
        escaped = !escaped && byte == b'\\';
    }
    vec![pattern.to_vec()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_as_in_the_shell() {
        for (pattern, name, rules, expected) in [
            ("*.t?t", "a.b.txt", Rules::empty(), true),
            ("[!a-c]*", "banana", Rules::empty(), false),
            ("[]x][[:digit:]]", "]7", Rules::empty(), true),
            ("[a", "[a", Rules::empty(), true),
            ("\\*", "a", Rules::empty(), false),
            ("*", "a/b", Rules::PATHNAME, false),
            ("a/*", "a/.b", Rules::PATHNAME | Rules::PERIOD, false),
            ("A*", "ab", Rules::CASE_FOLD, true),
        ] {
            assert_eq!(matches(pattern.as_bytes(), name.as_bytes(), rules), expected, "{pattern} on {name}");
        }
    }

    #[test]
    fn braces_nest_and_multiply() {
        assert_eq!(expand_braces(b"{a,b{c,d}}{1,}").join(&b' '), b"a1 a bc1 bc bd1 bd");
    }
}
