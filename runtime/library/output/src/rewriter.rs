//! `output_add_rewrite_var`: an output handler that adds variables to the links and forms of a page.

use std::cell::{Cell, RefCell};

use sengi_core::output::buffers::{self, Handler, PHP_OUTPUT_HANDLER_FINAL, PHP_OUTPUT_HANDLER_STDFLAGS};
use sengi_core::setting::Setting;
use sengi_core::{Global, Str, builtin, scope, settings};
use sengi_url::components::Components;
use sengi_url::percent::rawurlencode;

settings! {
    TAGS = Setting::new("url_rewriter.tags", "form=");
    HOSTS = Setting::new("url_rewriter.hosts", "");
}

static VARIABLES: Global<RefCell<Vec<(Str, Str)>>> = Global::new(RefCell::new(Vec::new()));
static HAS_STARTED: Global<Cell<bool>> = Global::new(Cell::new(false));
/// A tag whose end has not been written yet.
static UNFINISHED: Global<RefCell<Vec<u8>>> = Global::new(RefCell::new(Vec::new()));

#[builtin]
fn output_add_rewrite_var(name: &Str, value: &Str) -> bool {
    if !HAS_STARTED.replace(true) {
        buffers::start(Handler::Native(rewrite), "URL-Rewriter".into(), 0, PHP_OUTPUT_HANDLER_STDFLAGS);
    }
    VARIABLES.borrow_mut().push((name.clone(), value.clone()));
    true
}

#[builtin]
fn output_reset_rewrite_vars() -> bool {
    VARIABLES.take();
    true
}

fn rewrite(contents: &Str, operation: i64) -> Str {
    let page = [&UNFINISHED.take(), contents.as_bytes()].concat();
    if VARIABLES.borrow().is_empty() {
        return page.into();
    }
    let (mut rest, mut output) = (&page[..], Vec::new());
    while let Some(start) = rest.iter().position(|&byte| byte == b'<') {
        output.extend(take(&mut rest, start));
        let (before, written) = (rest, output.len());
        if rewrite_tag(&mut rest, &mut output).is_none() {
            output.truncate(written);
            rest = before;
            if operation & PHP_OUTPUT_HANDLER_FINAL == 0 {
                UNFINISHED.replace(std::mem::take(&mut rest).to_vec());
            }
            break;
        }
    }
    output.extend(rest);
    output.into()
}

fn take<'a>(rest: &mut &'a [u8], length: usize) -> &'a [u8] {
    let taken = &rest[..length];
    *rest = &rest[length..];
    taken
}

/// The bytes before the first that ends them. `None` if the text ends first.
fn take_until<'a>(rest: &mut &'a [u8], ends: impl Fn(&u8) -> bool) -> Option<&'a [u8]> {
    let length = rest.iter().position(ends)?;
    Some(take(rest, length))
}

/// The attribute of a tag that holds its link, if the tag is to be rewritten.
fn link_attribute(tag: &[u8]) -> Option<Vec<u8>> {
    let prefix = [tag, b"="].concat().to_ascii_lowercase();
    TAGS.text().lowercase().split(|&byte| byte == b',').find_map(|rule| Some(rule.strip_prefix(&prefix[..])?.to_vec()))
}

/// Copies the tag that `rest` starts with. `None` if its end is not there.
fn rewrite_tag(rest: &mut &[u8], output: &mut Vec<u8>) -> Option<()> {
    output.extend(take(rest, 1));
    let tag = take_until(rest, |byte| !byte.is_ascii_alphabetic() && *byte != b':')?;
    output.extend(tag);
    let Some(link) = link_attribute(tag) else { return Some(()) };
    let mut action: &[u8] = b"";
    loop {
        output.extend(take_until(rest, |byte| !byte.is_ascii_whitespace() && *byte != b'/')?);
        let attribute = take_until(rest, |byte| !byte.is_ascii_alphabetic() && *byte != b'-')?;
        if attribute.is_empty() {
            break;
        }
        output.extend(attribute);
        let equals = take_until(rest, |byte| !b" =".contains(byte))?;
        output.extend(equals);
        if !equals.contains(&b'=') {
            continue;
        }
        let quote = take(rest, usize::from(matches!(rest[0], b'"' | b'\'')));
        let ends = |byte: &u8| *byte == b'>' || quote.contains(byte) || quote.is_empty() && byte.is_ascii_whitespace();
        let value = take_until(rest, ends)?;
        output.extend(quote);
        output.extend(if attribute.eq_ignore_ascii_case(&link) { with_variables(value) } else { value.to_vec() });
        output.extend(take(rest, usize::from(quote.contains(&rest[0]))));
        if attribute.eq_ignore_ascii_case(b"action") {
            action = value;
        }
    }
    if rest[0] == b'>' && tag.eq_ignore_ascii_case(b"form") && Components::parse(action).is_some_and(|it| is_ours(&it))
    {
        output.extend(take(rest, 1));
        for (name, value) in VARIABLES.borrow().iter() {
            let (name, value) = (escaped(name), escaped(value));
            output.extend([b"<input type=\"hidden\" name=\"", &name[..], b"\" value=\"", &value, b"\" />"].concat());
        }
    }
    Some(())
}

fn escaped(text: &[u8]) -> Vec<u8> {
    let escape = |byte: &u8| match byte {
        b'&' => b"&amp;".to_vec(),
        b'<' => b"&lt;".to_vec(),
        b'>' => b"&gt;".to_vec(),
        b'"' => b"&quot;".to_vec(),
        b'\'' => b"&#039;".to_vec(),
        _ => vec![*byte],
    };
    text.iter().flat_map(escape).collect()
}

/// Whether a URL leads to this site, and so may be told the variables.
fn is_ours(url: &Components) -> bool {
    let is_web = |scheme: &[u8]| scheme.eq_ignore_ascii_case(b"http") || scheme.eq_ignore_ascii_case(b"https");
    let is_own_host = |host: &[u8]| {
        let mut hosts = HOSTS.text();
        if hosts.is_empty() {
            let requested =
                scope::read_superglobal("_SERVER").into_array().and_then(|it| it.get("HTTP_HOST")?.into_str());
            hosts = requested.unwrap_or_default().split(|&byte| byte == b':').next().unwrap_or_default().into();
        }
        hosts.split(|&byte| byte == b',').any(|own| own.eq_ignore_ascii_case(host))
    };
    url.scheme.is_none_or(is_web) && url.host.is_none_or(is_own_host)
}

fn with_variables(link: &[u8]) -> Vec<u8> {
    let Some(url) = Components::parse(link).filter(|url| is_ours(url) && !link.starts_with(b"#")) else {
        return link.to_vec();
    };
    let separator = Setting::named(b"arg_separator.output").map(Setting::text).unwrap_or_default();
    let pair = |(name, value): &(Str, Str)| [rawurlencode(name), rawurlencode(value)].join(&b'=');
    let query = VARIABLES.borrow().iter().map(pair).collect::<Vec<_>>().join(separator.as_bytes());
    let (start, fragment) = link.split_at(link.iter().position(|&byte| byte == b'#').unwrap_or(link.len()));
    let joint: &[u8] = match url.query {
        Some([_, ..]) => &separator,
        Some([]) => b"",
        None if url.host.is_some() && url.path.is_none() && fragment.is_empty() => b"/?",
        None => b"?",
    };
    [start, joint, &query, fragment].concat()
}
