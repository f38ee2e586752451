//! Turns the bytes of a file into text that the parser takes, and the parser's strings back into bytes.

use std::ops::ControlFlow;

use bumpalo::Bump;
use memchr::memmem;
use php_ast::visitor::{Visitor, walk_expr};
use php_ast::{Expr, ExprKind, StringPart};
use php_lexer::{Lexer, TokenKind};
use sengi_abi::literal::Bytes;

/// In a file that is not UTF-8, every byte past ASCII becomes the character this far above it. Every such
/// character in the text then stands for a byte, so none is ambiguous.
const ESCAPES: u32 = 0x10FE00;

pub struct SourceText {
    pub text: String,
    escaped: bool,
    line_starts: Vec<u32>,
}

impl SourceText {
    pub fn new(bytes: &[u8], short_open_tag: bool) -> SourceText {
        let escape = |&byte: &u8| char::from_u32(u32::from(byte) + if byte.is_ascii() { 0 } else { ESCAPES });
        let (mut text, escaped) = match str::from_utf8(bytes) {
            Ok(text) => (text.to_owned(), false),
            Err(_) => (bytes.iter().filter_map(escape).collect(), true),
        };
        if short_open_tag {
            text = lengthen_open_tags(text);
        }
        protect_heredoc_quotes(&mut text);
        flatten_else_if(&mut text);
        let raw = text.as_bytes();
        let ends_line = |&at: &usize| raw[at] == b'\n' || raw.get(at + 1) != Some(&b'\n');
        let line_starts = [0]
            .into_iter()
            .chain(memchr::memchr2_iter(b'\n', b'\r', raw).filter(ends_line).map(|at| at as u32 + 1))
            .collect();
        SourceText { text, escaped, line_starts }
    }

    /// The original bytes of something that the parser took from the text.
    pub fn bytes(&self, parsed: impl AsRef<[u8]>) -> Bytes {
        let parsed = parsed.as_ref();
        if !self.escaped {
            return parsed.into();
        }
        let mut bytes = Vec::new();
        for chunk in parsed.utf8_chunks() {
            for character in chunk.valid().chars() {
                match u32::from(character).checked_sub(ESCAPES) {
                    Some(byte @ 0x80..=0xFF) => bytes.push(byte as u8),
                    _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                }
            }
            bytes.extend(chunk.invalid());
        }
        bytes.into()
    }

    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// How many characters into its line an offset is.
    pub fn column(&self, offset: u32) -> usize {
        let start = self.line_starts[self.line(offset) as usize - 1];
        self.text.get(start as usize..offset as usize).map_or(0, |before| before.chars().count())
    }

    pub fn slice(&self, span: php_ast::Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}

/// The parser does not know `<?`, so where that opens code it becomes `<?php `.
fn lengthen_open_tags(text: String) -> String {
    let is_short = |at: usize| match &text.as_bytes()[at + 2..] {
        [b'=', ..] => false,
        rest => {
            let has_name = rest.get(..3).is_some_and(|name| name.eq_ignore_ascii_case(b"php"));
            !has_name || !matches!(rest.get(3), None | Some(b' ' | b'\t' | b'\n' | b'\r'))
        }
    };
    if !memmem::find_iter(text.as_bytes(), "<?").any(is_short) {
        return text;
    }
    let (mut lengthened, mut done) = (String::new(), 0);
    while let Some(tag) = text[done..].find("<?").map(|offset| done + offset) {
        let (code, end) = (tag + 2, end_of_code(&text, tag + 2));
        lengthened.extend([&text[done..code], if is_short(tag) { "php " } else { "" }, &text[code..end]]);
        done = end;
    }
    lengthened + &text[done..]
}

/// Where the text after the next closing tag starts.
fn end_of_code(text: &str, start: usize) -> usize {
    let mut lexer = Lexer::new_at(text, start);
    loop {
        let token = lexer.next_token();
        match token.kind {
            TokenKind::CloseTag => return token.span.end as usize,
            TokenKind::Eof | TokenKind::HaltCompiler => return text.len(),
            _ => {}
        }
    }
}

/// To the parser each `else if` of a chain nests one level deeper, and it has a limit. `elseif` means the same, and does not.
fn flatten_else_if(text: &mut String) {
    /// A text with fewer cannot get near the limit, and is left as it was written.
    const FEW: usize = 128;
    if memmem::find_iter(text.as_bytes(), "else").count() < FEW {
        return;
    }
    let (mut lexer, mut previous, mut gaps) = (Lexer::new(text), None, Vec::new());
    loop {
        let token = lexer.next_token();
        match (previous, token.kind) {
            (_, TokenKind::Eof | TokenKind::HaltCompiler) => break,
            (Some((TokenKind::Else, end)), TokenKind::If) => gaps.push(end..token.span.start as usize),
            _ => {}
        }
        previous = Some((token.kind, token.span.end as usize));
    }
    if gaps.len() < FEW || text.contains("endif") {
        return;
    }
    for gap in gaps {
        // The space, with any comment, moves behind the word, so that everything else keeps its place.
        let moved = format!("if{}", &text[gap.clone()]);
        text.replace_range(gap.start..gap.end + "if".len(), &moved);
    }
}

/// The parser reads `\"` in a heredoc as a quote, but PHP keeps the backslash. Doubling it makes them agree.
fn protect_heredoc_quotes(text: &mut String) {
    if !text.contains("<<<") || !text.contains("\\\"") {
        return;
    }
    let arena = Bump::new();
    let mut finder = HeredocQuotes { text: text.as_bytes(), backslashes: Vec::new() };
    let _ = finder.visit_program(&php_rs_parser::parse_arena(&arena, text).program);
    let mut backslashes = finder.backslashes;
    backslashes.sort_unstable();
    for offset in backslashes.into_iter().rev() {
        text.insert(offset, '\\');
    }
}

struct HeredocQuotes<'a> {
    text: &'a [u8],
    backslashes: Vec<usize>,
}

impl<'arena, 'src> Visitor<'arena, 'src> for HeredocQuotes<'_> {
    type Break = ();

    fn visit_expr(&mut self, expr: &Expr<'arena, 'src>) -> ControlFlow<()> {
        if let ExprKind::Heredoc { parts, .. } = &expr.kind {
            let is_code = |offset: u32| {
                parts
                    .iter()
                    .any(|part| matches!(part, StringPart::Expr(it) if (it.span.start..it.span.end).contains(&offset)))
            };
            let mut offset = expr.span.start;
            while offset < expr.span.end {
                let rest = &self.text[offset as usize..];
                if rest.starts_with(b"\\\"") && !is_code(offset) {
                    self.backslashes.push(offset as usize);
                }
                offset += if rest.starts_with(b"\\") { 2 } else { 1 };
            }
        }
        walk_expr(self, expr)
    }
}
