//! Gives programs the tokens of PHP source.

mod grammar;
mod highlight;
mod identifiers;
mod lexer;
mod malformed;
mod spelling;
mod strip;
mod token;

use sengi_core::{Array, Class, Throws, Value, builtin, constants, error, prelude};

use crate::grammar::SyntaxError;
use crate::lexer::{Lexeme, Lexer};

prelude!("php_token.php");

constants! {
    const TOKEN_PARSE: i64 = 1;
}

/// An error in the tokens has php's own words, so it wins over one of grammar on the same line.
fn first_error(code: &[u8], lexemes: &[Lexeme]) -> Option<SyntaxError> {
    let lexical = malformed::check(lexemes).err();
    let lexical = lexical.map(|(message, line)| SyntaxError { class: "ParseError", message, line });
    lexical.into_iter().chain(grammar::first_error(code)).min_by_key(|error| error.line)
}

fn lexemes(code: &[u8], flags: i64) -> Throws<Vec<Lexeme<'_>>> {
    let mut lexemes: Vec<_> = Lexer::new(code).collect();
    if flags & TOKEN_PARSE != 0 {
        if let Some(SyntaxError { class, message, line }) = first_error(code, &lexemes) {
            let exception = error::new_exception(class, &message, 0);
            exception.set_field("file", "");
            exception.set_field("line", line);
            return Err(error::throw(exception));
        }
        identifiers::demote_keywords(&mut lexemes);
    }
    Ok(lexemes)
}

#[builtin]
fn token_get_all(code: &[u8], #[default(0)] flags: i64) -> Throws<Array> {
    Ok(Array::list(lexemes(code, flags)?.into_iter().map(|Lexeme { id, text, line, .. }| match id {
        ..256 => Value::from(text),
        _ => Array::list([Value::from(id), text.into(), line.into()]).into(),
    })))
}

#[builtin(name = "PhpToken::tokenize")]
fn tokenize(this: Class, code: &[u8], #[default(0)] flags: i64) -> Throws<Array> {
    let properties = ["id", "text", "line", "pos"].map(|name| this.property(name));
    let token = |Lexeme { id, text, line, offset }| {
        let token = this.instantiate()?;
        let values: [Value; 4] = [id.into(), text.into(), line.into(), offset.into()];
        properties.iter().flatten().zip(values).try_for_each(|(property, value)| token.set_raw(property, value))?;
        Ok(Value::from(token))
    };
    lexemes(code, flags)?.into_iter().map(token).collect()
}
