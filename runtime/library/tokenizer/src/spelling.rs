//! Recognises the tokens of code that need no context. Each function gives a token's id and length.

use memchr::memmem;

use crate::token::*;

pub fn is_label_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

pub fn is_label_byte(byte: u8) -> bool {
    is_label_start(byte) || byte.is_ascii_digit()
}

pub fn run_length(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| belongs(byte)).count()
}

pub fn label_length(text: &[u8]) -> usize {
    if text.first().copied().is_some_and(is_label_start) { run_length(text, is_label_byte) } else { 0 }
}

pub fn starts_with_word(text: &[u8], word: &[u8]) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// White space or a comment.
pub fn blank(text: &[u8]) -> Option<(Id, usize)> {
    let is_white = |byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
    Some(match text {
        [first, ..] if is_white(*first) => (T_WHITESPACE, run_length(text, is_white)),
        [b'#', b'[', ..] => return None,
        [b'#', ..] | [b'/', b'/', ..] => {
            let ends = |&end: &usize| matches!(text[end..], [b'\r' | b'\n', ..] | [b'?', b'>', ..]);
            (T_COMMENT, (1..text.len()).find(ends).unwrap_or(text.len()))
        }
        [b'/', b'*', body @ ..] => {
            let is_documentation = matches!(body, [b'*', next, ..] if is_white(*next));
            let length = memmem::find(body, b"*/").map_or(text.len(), |end| end + 4);
            (if is_documentation { T_DOC_COMMENT } else { T_COMMENT }, length)
        }
        _ => return None,
    })
}

fn skip_blanks(mut text: &[u8]) -> &[u8] {
    while let Some((_, length)) = blank(text) {
        text = &text[length..];
    }
    text
}

pub fn code_token(text: &[u8]) -> (Id, usize) {
    match text {
        [first, ..] | [b'\\', first, ..] if is_label_start(*first) => word(text),
        [b'$', first, ..] if is_label_start(*first) => (T_VARIABLE, 1 + label_length(&text[1..])),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number(text),
        [b'(', ..] => cast(text).unwrap_or((b'('.into(), 1)),
        _ => operator(text),
    }
}

fn word(text: &[u8]) -> (Id, usize) {
    let first = label_length(text);
    let mut length = first;
    while let [b'\\', rest @ ..] = &text[length..]
        && let part @ 1.. = label_length(rest)
    {
        length += 1 + part;
    }
    let id = keyword(&text[..first]);
    if length > first {
        return match id {
            T_NAMESPACE => (T_NAME_RELATIVE, length),
            _ => (if first == 0 { T_NAME_FULLY_QUALIFIED } else { T_NAME_QUALIFIED }, length),
        };
    }
    let after = &text[length..];
    let next_word = || {
        let next = skip_blanks(after);
        (&next[..label_length(next)], text.len() - next.len())
    };
    match id {
        T_YIELD
            if let (next, start) = next_word()
                && next.eq_ignore_ascii_case(b"from") =>
        {
            (T_YIELD_FROM, start + 4)
        }
        T_ENUM => {
            let (name, _) = next_word();
            let is_name =
                name.is_empty() || starts_with_word(name, b"extends") || starts_with_word(name, b"implements");
            (if is_name { T_STRING } else { T_ENUM }, length)
        }
        T_PRIVATE if starts_with_word(after, b"(set)") => (T_PRIVATE_SET, length + 5),
        T_PROTECTED if starts_with_word(after, b"(set)") => (T_PROTECTED_SET, length + 5),
        T_PUBLIC if starts_with_word(after, b"(set)") => (T_PUBLIC_SET, length + 5),
        _ => (id, length),
    }
}

/// `T_STRING` for any other word.
pub fn keyword(word: &[u8]) -> Id {
    let mut buffer = [0; "__halt_compiler".len()];
    let Some(lowercase) = buffer.get_mut(..word.len()) else { return T_STRING };
    lowercase.copy_from_slice(word);
    lowercase.make_ascii_lowercase();
    match &*lowercase {
        b"__class__" => T_CLASS_C,
        b"__dir__" => T_DIR,
        b"__file__" => T_FILE,
        b"__function__" => T_FUNC_C,
        b"__halt_compiler" => T_HALT_COMPILER,
        b"__line__" => T_LINE,
        b"__method__" => T_METHOD_C,
        b"__namespace__" => T_NS_C,
        b"__property__" => T_PROPERTY_C,
        b"__trait__" => T_TRAIT_C,
        b"abstract" => T_ABSTRACT,
        b"and" => T_LOGICAL_AND,
        b"array" => T_ARRAY,
        b"as" => T_AS,
        b"break" => T_BREAK,
        b"callable" => T_CALLABLE,
        b"case" => T_CASE,
        b"catch" => T_CATCH,
        b"class" => T_CLASS,
        b"clone" => T_CLONE,
        b"const" => T_CONST,
        b"continue" => T_CONTINUE,
        b"declare" => T_DECLARE,
        b"default" => T_DEFAULT,
        b"die" => T_EXIT,
        b"do" => T_DO,
        b"echo" => T_ECHO,
        b"else" => T_ELSE,
        b"elseif" => T_ELSEIF,
        b"empty" => T_EMPTY,
        b"enddeclare" => T_ENDDECLARE,
        b"endfor" => T_ENDFOR,
        b"endforeach" => T_ENDFOREACH,
        b"endif" => T_ENDIF,
        b"endswitch" => T_ENDSWITCH,
        b"endwhile" => T_ENDWHILE,
        b"enum" => T_ENUM,
        b"eval" => T_EVAL,
        b"exit" => T_EXIT,
        b"extends" => T_EXTENDS,
        b"final" => T_FINAL,
        b"finally" => T_FINALLY,
        b"fn" => T_FN,
        b"for" => T_FOR,
        b"foreach" => T_FOREACH,
        b"function" => T_FUNCTION,
        b"global" => T_GLOBAL,
        b"goto" => T_GOTO,
        b"if" => T_IF,
        b"implements" => T_IMPLEMENTS,
        b"include" => T_INCLUDE,
        b"include_once" => T_INCLUDE_ONCE,
        b"instanceof" => T_INSTANCEOF,
        b"insteadof" => T_INSTEADOF,
        b"interface" => T_INTERFACE,
        b"isset" => T_ISSET,
        b"list" => T_LIST,
        b"match" => T_MATCH,
        b"namespace" => T_NAMESPACE,
        b"new" => T_NEW,
        b"or" => T_LOGICAL_OR,
        b"print" => T_PRINT,
        b"private" => T_PRIVATE,
        b"protected" => T_PROTECTED,
        b"public" => T_PUBLIC,
        b"readonly" => T_READONLY,
        b"require" => T_REQUIRE,
        b"require_once" => T_REQUIRE_ONCE,
        b"return" => T_RETURN,
        b"static" => T_STATIC,
        b"switch" => T_SWITCH,
        b"throw" => T_THROW,
        b"trait" => T_TRAIT,
        b"try" => T_TRY,
        b"unset" => T_UNSET,
        b"use" => T_USE,
        b"var" => T_VAR,
        b"while" => T_WHILE,
        b"xor" => T_LOGICAL_XOR,
        b"yield" => T_YIELD,
        _ => T_STRING,
    }
}

fn operator(text: &[u8]) -> (Id, usize) {
    let spelled = |length: usize| {
        Some((
            match text.get(..length)? {
                b"===" => T_IS_IDENTICAL,
                b"!==" => T_IS_NOT_IDENTICAL,
                b"<=>" => T_SPACESHIP,
                b"<<=" => T_SL_EQUAL,
                b">>=" => T_SR_EQUAL,
                b"**=" => T_POW_EQUAL,
                b"??=" => T_COALESCE_EQUAL,
                b"..." => T_ELLIPSIS,
                b"?->" => T_NULLSAFE_OBJECT_OPERATOR,
                b"->" => T_OBJECT_OPERATOR,
                b"=>" => T_DOUBLE_ARROW,
                b"::" => T_DOUBLE_COLON,
                b"#[" => T_ATTRIBUTE,
                b"+=" => T_PLUS_EQUAL,
                b"-=" => T_MINUS_EQUAL,
                b"*=" => T_MUL_EQUAL,
                b"/=" => T_DIV_EQUAL,
                b".=" => T_CONCAT_EQUAL,
                b"%=" => T_MOD_EQUAL,
                b"&=" => T_AND_EQUAL,
                b"|=" => T_OR_EQUAL,
                b"^=" => T_XOR_EQUAL,
                b"||" => T_BOOLEAN_OR,
                b"&&" => T_BOOLEAN_AND,
                b"==" => T_IS_EQUAL,
                b"!=" => T_IS_NOT_EQUAL,
                b"<>" => T_IS_NOT_EQUAL,
                b"<=" => T_IS_SMALLER_OR_EQUAL,
                b">=" => T_IS_GREATER_OR_EQUAL,
                b"<<" => T_SL,
                b">>" => T_SR,
                b"++" => T_INC,
                b"--" => T_DEC,
                b"??" => T_COALESCE,
                b"**" => T_POW,
                b"|>" => T_PIPE,
                b"\\" => T_NS_SEPARATOR,
                b"&" => match skip_blanks(&text[1..]) {
                    [b'$', ..] | [b'.', b'.', b'.', ..] => T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG,
                    _ => T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG,
                },
                [single] if single.is_ascii_punctuation() => Id::from(*single),
                _ => return None,
            },
            length,
        ))
    };
    [3, 2, 1].into_iter().find_map(spelled).unwrap_or((T_BAD_CHARACTER, 1))
}

fn cast(text: &[u8]) -> Option<(Id, usize)> {
    let inner = &text[1..][..run_length(&text[1..], |byte| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'\t'))];
    let casts = [
        (T_INT_CAST, &["int", "integer"][..]),
        (T_DOUBLE_CAST, &["float", "double", "real"]),
        (T_STRING_CAST, &["string", "binary"]),
        (T_ARRAY_CAST, &["array"]),
        (T_OBJECT_CAST, &["object"]),
        (T_BOOL_CAST, &["bool", "boolean"]),
        (T_UNSET_CAST, &["unset"]),
        (T_VOID_CAST, &["void"]),
    ];
    let is_written = |name: &&str| inner.trim_ascii().eq_ignore_ascii_case(name.as_bytes());
    let (id, _) = casts.into_iter().find(|(_, names)| names.iter().any(is_written))?;
    (text.get(inner.len() + 1) == Some(&b')')).then_some((id, inner.len() + 2))
}

/// Digits with single underscores between them.
fn digits_length(text: &[u8], radix: u32) -> usize {
    let is_digit = |byte: u8| char::from(byte).is_digit(radix);
    let mut length = run_length(text, is_digit);
    while let (1.., [b'_', rest @ ..]) = (length, &text[length..])
        && let more @ 1.. = run_length(rest, is_digit)
    {
        length += 1 + more;
    }
    length
}

pub struct Integer {
    pub length: usize,
    /// The length of `0x` and the like.
    prefix: usize,
    radix: u32,
}

pub fn integer(text: &[u8]) -> Integer {
    let prefixed =
        [(b"0x", 16), (b"0b", 2), (b"0o", 8)].into_iter().find(|(prefix, _)| starts_with_word(text, *prefix));
    match prefixed {
        Some((_, radix)) if let digits @ 1.. = digits_length(&text[2..], radix) => {
            Integer { length: 2 + digits, prefix: 2, radix }
        }
        _ => Integer { length: digits_length(text, 10), prefix: 0, radix: if text[0] == b'0' { 8 } else { 10 } },
    }
}

fn number(text: &[u8]) -> (Id, usize) {
    let whole = integer(text);
    let mut length = whole.length;
    if whole.prefix == 0 {
        if let [b'.', fraction @ ..] = &text[length..] {
            length += 1 + digits_length(fraction, 10);
        }
        if let [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] = &text[length..]
            && let digits @ 1.. = digits_length(exponent, 10)
        {
            length = text.len() - exponent.len() + digits;
        }
    }
    let digits = text[whole.prefix..whole.length].iter().filter(|&&byte| byte != b'_');
    let value = digits
        .map_while(|&byte| char::from(byte).to_digit(whole.radix))
        .try_fold(0_i64, |value, digit| value.checked_mul(whole.radix.into())?.checked_add(digit.into()));
    (if length == whole.length && value.is_some() { T_LNUMBER } else { T_DNUMBER }, length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_spelling_wins() {
        assert_eq!(code_token(b"yield /**/ from x"), (T_YIELD_FROM, 15));
        assert_eq!(code_token(b"fn\\x\\"), (T_NAME_QUALIFIED, 4));
        assert_eq!(code_token(b"( INT )"), (T_INT_CAST, 7));
        assert_eq!(code_token(b"1_0.e-3_"), (T_DNUMBER, 7));
    }

    #[test]
    fn integers_that_overflow_are_floats() {
        assert_eq!(code_token(b"0x7FFFFFFFFFFFFFFF").0, T_LNUMBER);
        assert_eq!(code_token(b"9223372036854775808").0, T_DNUMBER);
    }
}
