//! Removes the comments and the spare white space from a source file.

use sengi_core::{Path, Throws, builtin};

use crate::lexer::Lexer;
use crate::token::{T_COMMENT, T_DOC_COMMENT, T_END_HEREDOC, T_WHITESPACE};

fn strip(source: &[u8]) -> Vec<u8> {
    let (mut lexemes, mut out, mut follows_space) = (Lexer::new(source), Vec::new(), false);
    while let Some(lexeme) = lexemes.next() {
        match lexeme.id {
            T_COMMENT | T_DOC_COMMENT => continue,
            T_WHITESPACE if follows_space => {}
            T_WHITESPACE => out.push(b' '),
            T_END_HEREDOC => {
                out.extend(lexeme.text);
                out.extend(lexemes.next().filter(|next| next.id != T_WHITESPACE).map_or(&[][..], |next| next.text));
                out.push(b'\n');
            }
            _ => out.extend(lexeme.text),
        }
        follows_space = matches!(lexeme.id, T_WHITESPACE | T_END_HEREDOC);
    }
    out
}

#[builtin(extension = "standard")]
fn php_strip_whitespace(filename: Path) -> Throws<Vec<u8>> {
    Ok(strip(&sengi_files::read_file(&filename, true)?.unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_heredoc_keeps_its_lines() {
        assert_eq!(super::strip(b"<?php  f( /* a */ <<<A\n x\nA );"), b"<?php  f( <<<A\n x\nA\n);");
    }
}
