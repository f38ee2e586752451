//! The kinds of text: markup, scripts and tables.

use memchr::memmem;

use crate::kind::{Kind, kind};

/// How far into a text markup is looked for.
const WINDOW: usize = 4096;

const SVG: Kind = kind("image/svg+xml", "svg", "SVG Scalable Vector Graphics image, %");
const PHP: Kind = kind("text/x-php", "", "PHP script, %");

/// In lower case.
#[rustfmt::skip]
const BEGINNINGS: [(&str, Kind); 15] = [
    ("<?php", PHP),
    ("<?\n", PHP),
    ("<?\r", PHP),
    ("<svg", SVG),
    ("<!doctype svg", kind("image/svg+xml", "", "SVG XML document")),
    ("<?xml version=\"1.0\"", kind("text/xml", "", "XML 1.0 document, %")),
    ("<?xml", kind("text/xml", "", "XML document, %")),
    ("begin:vcard", kind("text/vcard", "vcf/vcard", "vCard visiting card")),
    ("begin:vcalendar\r\nversion:2", kind("text/calendar", "ics", "iCalendar calendar file")),
    ("begin:vcalendar", kind("text/x-vcalendar", "ics/vcs", "vCalendar calendar file")),
    ("diff ", kind("text/x-diff", "diff/patch", "diff output, %")),
    ("from:", kind("message/rfc822", "", "news or mail, %")),
    ("return-path:", kind("message/rfc822", "", "SMTP mail, %")),
    ("received:", kind("message/rfc822", "", "RFC 822 mail, %")),
    ("-----begin certificate-----", kind("application/x-pem-file", "", "PEM certificate")),
];

/// By how the name of the interpreter starts.
const SCRIPTS: [(&str, Kind); 7] = [
    ("sh", kind("text/x-shellscript", "", "POSIX shell script, % executable")),
    ("bash", kind("text/x-shellscript", "", "Bourne-Again shell script, % executable")),
    ("python", kind("text/x-script.python", "", "Python script, % executable")),
    ("perl", kind("text/x-perl", "", "Perl script text executable")),
    ("ruby", kind("text/x-ruby", "", "Ruby script, % executable")),
    ("node", kind("application/javascript", "", "Node.js script executable, %")),
    ("php", kind("text/x-php", "", "PHP script, % executable")),
];

const HTML_MARKS: [&str; 14] = [
    "<!doctype html",
    "<html>",
    "<html ",
    "<head>",
    "<head ",
    "<title>",
    "<title ",
    "<script>",
    "<script ",
    "<style>",
    "<style ",
    "<table>",
    "<table ",
    "<a href=",
];

fn script(start: &[u8]) -> Option<Kind> {
    let line = start.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let mut programs = line.split(u8::is_ascii_whitespace).filter_map(|word| word.rsplit(|&byte| byte == b'/').next());
    let program = programs.find(|program| !program.is_empty() && program != b"env")?;
    Some(SCRIPTS.iter().find(|it| program.starts_with(it.0.as_bytes()))?.1)
}

/// Whether the first lines all have the same number of fields.
fn is_table(text: &[u8]) -> bool {
    const ENOUGH_LINES: usize = 10;
    let (mut commas, mut lines, mut expected, mut is_quoted) = (0, 0, None, false);
    for byte in text {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b',' if !is_quoted => commas += 1,
            b'\n' if !is_quoted => {
                if commas == 0 || *expected.get_or_insert(commas) != commas {
                    return false;
                }
                lines += 1;
                if lines == ENOUGH_LINES {
                    break;
                }
                commas = 0;
            }
            _ => {}
        }
    }
    expected > Some(1) && lines >= 2
}

pub fn recognize(text: &[u8]) -> Kind {
    let start = text[..text.len().min(WINDOW)].to_ascii_lowercase();
    let has = |mark: &str| memmem::find(&start, mark.as_bytes()).is_some();
    if is_table(text) {
        return kind("text/csv", "", "CSV %");
    }
    if start.starts_with(b"<?xml") && has("<svg") {
        return SVG;
    }
    if let Some((_, kind)) = BEGINNINGS.iter().find(|it| start.starts_with(it.0.as_bytes())) {
        return *kind;
    }
    match script(&start) {
        Some(kind) => kind,
        None if HTML_MARKS.into_iter().any(has) => kind("text/html", "", "HTML document, %"),
        None if start.starts_with(b"#include") || has("\n#include") => kind("text/x-c", "", "C source, %"),
        None => kind("text/plain", "", "%"),
    }
}
