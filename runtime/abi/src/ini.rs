//! The syntax of ini files, which is also that of the values of `-d`.

/// The names in a value of `disable_functions`.
pub fn disabled_functions(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    // These two are the language's, and PHP keeps them.
    list.split(|byte| b", ".contains(byte)).filter(|name| !matches!(*name, b"" | b"exit" | b"die"))
}

#[derive(Debug, PartialEq)]
pub enum Setting {
    Text(Vec<u8>),
    /// Unquoted, and in one piece: it may be a number.
    Word(Vec<u8>),
    Bool(bool),
    Null,
}

impl Setting {
    pub fn into_text(self) -> Vec<u8> {
        match self {
            Setting::Text(text) | Setting::Word(text) => text,
            Setting::Bool(true) => b"1".to_vec(),
            Setting::Bool(false) | Setting::Null => Vec::new(),
        }
    }

    /// What the operators work on: the leading digits, as 32 bits.
    fn into_bits(self) -> i32 {
        let text = self.into_text();
        let sign = usize::from(matches!(text[..], [b'-' | b'+', ..]));
        let digits = text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        String::from_utf8_lossy(&text[..sign + digits]).parse::<i64>().unwrap_or(0) as i32
    }

    fn of_bits(bits: i32) -> Setting {
        Setting::Word(bits.to_string().into_bytes())
    }
}

#[derive(Debug, PartialEq)]
pub enum Statement {
    Section(Vec<u8>),
    /// `key = value`, or `key[offset] = value`.
    Assignment {
        key: Vec<u8>,
        offset: Option<Vec<u8>>,
        value: Setting,
    },
}

#[derive(Debug, PartialEq)]
pub struct SyntaxError {
    pub unexpected: String,
    pub line: usize,
}

/// The names that a value can mention.
pub trait Names {
    fn constant(&self, name: &[u8]) -> Option<Vec<u8>>;
    fn variable(&self, name: &[u8]) -> Option<Vec<u8>>;
}

/// With `raw`, values are taken as they stand.
pub fn parse(text: &[u8], raw: bool, names: &dyn Names) -> Result<Vec<Statement>, SyntaxError> {
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    let text = text.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut parser = Parser { text, position: 0, depth: 0, raw, names };
    let mut statements = Vec::new();
    while parser.position < text.len() {
        statements.extend(parser.statement()?);
    }
    Ok(statements)
}

const MAX_NESTING: usize = 256;
const VALUE_ENDS: &[u8] = b"=;&|^~()!\n\r";

struct Parser<'a> {
    text: &'a [u8],
    position: usize,
    depth: usize,
    raw: bool,
    names: &'a dyn Names,
}

fn keyword(word: &[u8]) -> Option<(Setting, &'static str)> {
    match &word.to_ascii_lowercase()[..] {
        b"true" | b"on" | b"yes" => Some((Setting::Bool(true), "BOOL_TRUE")),
        b"false" | b"off" | b"no" | b"none" => Some((Setting::Bool(false), "BOOL_FALSE")),
        b"null" => Some((Setting::Null, "NULL_NULL")),
        _ => None,
    }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest().first() == Some(&byte);
        self.position += usize::from(found);
        found
    }

    /// Takes bytes up to one of `stops`.
    fn until(&mut self, stops: &[u8]) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|byte| !stops.contains(byte)).count();
        self.position += length;
        &rest[..length]
    }

    fn blanks(&mut self) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.position += length;
        &rest[..length]
    }

    fn at_end_of_line(&self) -> bool {
        matches!(self.rest(), [] | [b'\n' | b'\r' | b';' | 0, ..])
    }

    fn error(&self, unexpected: impl Into<String>) -> SyntaxError {
        let before = &self.text[..self.position];
        let ends_line = |&index: &usize| match before[index] {
            b'\r' => before.get(index + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        let line = (0..before.len()).filter(ends_line).count() + 1;
        SyntaxError { unexpected: unexpected.into(), line }
    }

    fn unexpected(&self) -> SyntaxError {
        match self.rest().first() {
            Some(&byte) if !self.at_end_of_line() => self.error(format!("'{}'", char::from(byte))),
            _ => self.error("END_OF_LINE"),
        }
    }

    fn statement(&mut self) -> Result<Option<Statement>, SyntaxError> {
        let indent = self.blanks();
        if self.at_end_of_line() {
            self.until(b"\n\r");
            self.position = self.text.len().min(self.position + 1);
            return Ok(None);
        }
        // PHP takes spaces before a bracket for an empty key, and the bracket for its offset.
        let has_empty_key = !indent.is_empty() && !indent.contains(&b'\t') && self.rest().starts_with(b"[");
        if !has_empty_key && self.eat(b'[') {
            return Ok(Some(Statement::Section(self.bracketed(false)?)));
        }
        let key = self.until(b"=\n\r\t;&|^$~(){}!\"[\0").trim_ascii_end().to_vec();
        if key.is_empty() && !has_empty_key {
            return Err(self.unexpected());
        }
        let offset = if self.eat(b'[') { Some(self.bracketed(true)?) } else { None };
        if let (Some((_, token)), None) = (keyword(&key), &offset) {
            return Err(self.error(token));
        }
        self.blanks();
        if !self.eat(b'=') {
            let found = match self.rest() {
                _ if offset.is_none() => return Ok(None),
                [] => "end of file",
                [b'[', ..] => "TC_SECTION",
                _ if self.at_end_of_line() => "END_OF_LINE",
                _ => "TC_LABEL",
            };
            return Err(self.error(format!("{found}, expecting '='")));
        }
        self.blanks();
        let value = if self.raw { self.raw_value() } else { self.value()? };
        Ok(Some(Statement::Assignment { key, offset, value }))
    }

    /// A section's name or an offset, after the opening bracket.
    fn bracketed(&mut self, is_offset: bool) -> Result<Vec<u8>, SyntaxError> {
        let text = if self.raw && !is_offset {
            self.until(b"]\n\r").to_vec()
        } else if is_offset {
            self.blanks();
            self.pieces(b"];\n\r", true)?.into_text()
        } else {
            self.pieces(b"];\n\r", false)?.into_text()
        };
        if self.eat(b']') { Ok(text) } else { Err(self.error("end of file, expecting ']'")) }
    }

    fn raw_value(&mut self) -> Setting {
        let line = self.until(b"\n\r");
        let last_quote =
            if line.starts_with(b"\"") { line.iter().rposition(|&byte| byte == b'"').unwrap_or(0) } else { 0 };
        let end = last_quote + line[last_quote..].iter().take_while(|&&byte| byte != b';').count();
        let value = line[..end].trim_ascii_end();
        Setting::Text(if let [b'"', inside @ .., b'"'] = value { inside } else { value }.to_vec())
    }

    fn value(&mut self) -> Result<Setting, SyntaxError> {
        let start = self.position;
        if self.at_end_of_line() {
            return Ok(Setting::Text(Vec::new()));
        }
        if let Some((setting, _)) = keyword(self.word(VALUE_ENDS)) {
            self.blanks();
            if self.at_end_of_line() {
                return Ok(setting);
            }
            return Err(match self.rest()[0] {
                next if VALUE_ENDS.contains(&next) || next == b'"' => self.unexpected(),
                _ => {
                    let word = self.word(VALUE_ENDS);
                    let kind = if word[0].is_ascii_digit() { "TC_NUMBER" } else { "TC_CONSTANT" };
                    self.error(keyword(word).map_or(kind, |(_, token)| token))
                }
            });
        }
        self.position = start;
        let value = self.expression()?;
        if self.at_end_of_line() { Ok(value) } else { Err(self.unexpected()) }
    }

    /// The three binary operators have one precedence.
    fn expression(&mut self) -> Result<Setting, SyntaxError> {
        let mut value = self.operand()?;
        while let [operator @ (b'|' | b'&' | b'^'), ..] = *self.rest() {
            self.position += 1;
            let (left, right) = (value.into_bits(), self.operand()?.into_bits());
            value = Setting::of_bits(match operator {
                b'|' => left | right,
                b'&' => left & right,
                _ => left ^ right,
            });
        }
        Ok(value)
    }

    fn operand(&mut self) -> Result<Setting, SyntaxError> {
        self.blanks();
        self.depth += 1;
        let start = self.position;
        let value = if self.depth > MAX_NESTING {
            return Err(self.error("depth of nesting"));
        } else if self.eat(b'~') {
            Setting::of_bits(!self.operand()?.into_bits())
        } else if self.eat(b'!') {
            Setting::of_bits((self.operand()?.into_bits() == 0).into())
        } else if self.eat(b'(') {
            let inner = self.expression()?;
            if !self.eat(b')') {
                return Err(self.error(self.unexpected().unexpected + ", expecting '^' or '|' or '&' or ')'"));
            }
            self.blanks();
            inner
        } else {
            self.pieces(VALUE_ENDS, true)?
        };
        self.depth -= 1;
        if self.position == start { Err(self.unexpected()) } else { Ok(value) }
    }

    /// Words, quotations and variables, joined, up to one of `stops`.
    fn pieces(&mut self, stops: &[u8], has_constants: bool) -> Result<Setting, SyntaxError> {
        let start = self.position;
        let mut text = Vec::new();
        let mut last_word: &[u8] = &[];
        loop {
            let blanks = self.blanks();
            if !matches!(self.rest(), [b'"', ..]) && !self.at_end_of_line() {
                text.extend(blanks);
            }
            match self.rest() {
                [] => break,
                [byte, ..] if stops.contains(byte) => break,
                [b'"', ..] => {
                    self.quotation(&mut text)?;
                    self.blanks();
                }
                [b'\'', ..] => {
                    self.position += 1;
                    text.extend(self.until(b"'"));
                    if !self.eat(b'\'') {
                        return Err(self.error("end of file"));
                    }
                }
                [b'$', b'{', ..] => text.extend(self.variable()?),
                _ => {
                    last_word = self.word(stops);
                    if let Some((_, token)) = keyword(last_word)
                        && stops.contains(&b'=')
                    {
                        return Err(self.error(token));
                    }
                    let is_name = last_word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
                    let constant = (has_constants && is_name).then(|| self.names.constant(last_word)).flatten();
                    text.extend(constant.as_deref().unwrap_or(last_word));
                }
            }
        }
        let is_one_word = self.text[start..self.position].trim_ascii_end() == last_word && text == last_word;
        Ok(if is_one_word { Setting::Word(text) } else { Setting::Text(text) })
    }

    fn word(&mut self, stops: &[u8]) -> &'a [u8] {
        let rest = self.rest();
        let ends = |length: &usize| match &rest[*length..] {
            [] | [b' ' | b'\t' | b'"' | b'\'', ..] | [b'$', b'{', ..] => true,
            [byte, ..] => stops.contains(byte) && rest[length - 1] != b'$',
        };
        let length = (1..rest.len()).find(ends).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    fn quotation(&mut self, text: &mut Vec<u8>) -> Result<(), SyntaxError> {
        self.position += 1;
        while !self.eat(b'"') {
            let (bytes, length) = match self.rest() {
                [] => return Err(self.error("end of file, expecting TC_DOLLAR_CURLY or TC_QUOTED_STRING or '\"'")),
                [b'$', b'{', ..] => (self.variable()?, 0),
                // A Windows path may end in a backslash.
                [b'\\', b'"'] | [b'\\', b'"', b'\n' | b'\r', ..] => (vec![b'\\'], 1),
                [b'\\', escaped @ (b'\\' | b'"' | b'$'), ..] => (vec![*escaped], 2),
                [byte, ..] => (vec![*byte], 1),
            };
            text.extend(bytes);
            self.position += length;
        }
        Ok(())
    }

    /// `${name}` or `${name:-fallback}`.
    fn variable(&mut self) -> Result<Vec<u8>, SyntaxError> {
        self.position += 2;
        let start = self.position;
        while !matches!(self.rest(), [] | [b'}' | b'\n' | b'\r', ..] | [b':', b'-', ..]) {
            self.position += 1;
        }
        let name = self.text[start..self.position].trim_ascii();
        if name.is_empty() {
            let found = if self.rest().starts_with(b"}") { "'}'" } else { "end of file" };
            return Err(self.error(format!("{found}, expecting TC_VARNAME")));
        }
        let mut fallback = Vec::new();
        if self.eat(b':') && self.eat(b'-') {
            self.depth += 1;
            if self.depth > MAX_NESTING {
                return Err(self.error("depth of nesting"));
            }
            fallback = self.pieces(b"}\n\r", true)?.into_text();
            fallback = keyword(&fallback).map_or(fallback, |(setting, _)| setting.into_text());
            self.depth -= 1;
        }
        if !self.eat(b'}') {
            return Err(self.error("end of file, expecting TC_FALLBACK or '}'"));
        }
        Ok(self.names.variable(name).unwrap_or(fallback))
    }
}

/// The name and the value in `NAME=VALUE`, as `php -d` reads that.
pub fn parse_definition<'a>(definition: &'a [u8], names: &impl Names) -> Result<(&'a [u8], Vec<u8>), String> {
    let mut halves = definition.splitn(2, |&byte| byte == b'=');
    let (name, value) = (halves.next().unwrap_or_default(), halves.next().unwrap_or(b"1"));
    let is_bare = value.first().is_none_or(|first| first.is_ascii_alphanumeric() || b"\"'".contains(first));
    let quote: &[u8] = if is_bare { b"" } else { b"\"" };
    let statements = parse(&[b"value=", quote, value, quote, b"\n"].concat(), false, names)
        .map_err(|error| format!("unexpected {}; put the value in double quotes", error.unexpected))?;
    let Ok([Statement::Assignment { value, .. }]) = <[_; 1]>::try_from(statements) else {
        return Err("it is more than one line".into());
    };
    Ok((name.trim_ascii(), value.into_text()))
}

/// Whether the value of a setting means yes: it is one of three words, or starts with a number other than zero.
pub fn is_on(text: &[u8]) -> bool {
    let number = text.trim_ascii_start();
    let digits = number.strip_prefix(b"-").or(number.strip_prefix(b"+")).unwrap_or(number);
    digits.iter().take_while(|byte| byte.is_ascii_digit()).any(|&digit| digit != b'0')
        || ["on", "yes", "true"].iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Fixed;

    impl Names for Fixed {
        fn constant(&self, name: &[u8]) -> Option<Vec<u8>> {
            (name == b"SEVEN").then(|| b"7".to_vec())
        }

        fn variable(&self, name: &[u8]) -> Option<Vec<u8>> {
            (name == b"HOME").then(|| b"/home".to_vec())
        }
    }

    #[test]
    fn values_join_pieces_and_compute_bits() {
        for (source, expected) in [
            ("two  words ; remark", "two  words"),
            ("SEVEN & ~(1 | 4)", "2"),
            (r#"${HOME} "/a\"b" ${GONE:-c}"#, "/home/a\"bc"),
            ("'${HOME}'", "${HOME}"),
            ("Yes", "1"),
        ] {
            let statement = parse(format!("key = {source}").as_bytes(), false, &Fixed).unwrap().pop();
            let Some(Statement::Assignment { value, .. }) = statement else { panic!("{source} is not an assignment") };
            assert_eq!(value.into_text(), expected.as_bytes(), "{source}");
        }
    }

    #[test]
    fn an_error_names_its_token_and_line() {
        let error = SyntaxError { unexpected: "'='".into(), line: 2 };
        assert_eq!(parse(b"[section]\na = b = c", false, &Fixed), Err(error));
    }
}
