//! Tells keywords that serve as names, as `TOKEN_PARSE` asks. The neighbours decide; there is no parser here.

use crate::lexer::Lexeme;
use crate::spelling::keyword;
use crate::token::*;

const fn sign(byte: u8) -> Id {
    byte as Id
}

const COMMA: Id = sign(b',');
const COLON: Id = sign(b':');
const SEMICOLON: Id = sign(b';');
const EQUALS: Id = sign(b'=');
const PARENTHESIS: Id = sign(b'(');

pub fn demote_keywords(lexemes: &mut [Lexeme]) {
    let significant: Vec<usize> = (0..lexemes.len()).filter(|&index| !is_ignorable(lexemes[index].id)).collect();
    let ids: Vec<Id> = significant.iter().map(|&index| lexemes[index].id).collect();
    for (position, &index) in significant.iter().enumerate() {
        let lexeme = &mut lexemes[index];
        if keyword(lexeme.text) == lexeme.id && is_name(&ids[..position], &ids[position..]) {
            lexeme.id = T_STRING;
        }
    }
}

fn is_name(before: &[Id], rest: &[Id]) -> bool {
    match (before, rest) {
        ([.., T_DOUBLE_COLON | T_FUNCTION | T_NAMESPACE], _)
        | ([.., T_FUNCTION, T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG], _)
        // A constant or an enum case that is being declared, and a named argument.
        | (_, [_, EQUALS, ..])
        | ([.., T_CASE], [_, SEMICOLON, ..])
        | ([.., PARENTHESIS | COMMA], [_, COLON, ..]) => true,
        // The old and the new name of a trait's method.
        ([.., last], [_, T_AS, ..]) => b"{;".map(sign).contains(last),
        ([.., T_AS], [T_PUBLIC | T_PROTECTED | T_PRIVATE | T_FINAL, ..]) => false,
        ([.., T_AS] | [.., T_AS, T_PUBLIC | T_PROTECTED | T_PRIVATE | T_FINAL], [_, SEMICOLON, ..]) => true,
        _ => false,
    }
}
