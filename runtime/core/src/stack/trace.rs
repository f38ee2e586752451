//! Stack traces, as arrays and as text.

use std::ptr;

use sengi_abi::declaration::Role;

use super::{Frame, visible_frames};
use crate::call::Definition;
use crate::error::warn;
use crate::memo::Memo;
use crate::setting::Setting;
use crate::value::float;
use crate::{Array, Class, Key, Str, StrBuilder, Throws, Value, View, include, literal};

crate::settings! {
    pub(crate) IGNORES_ARGUMENTS = Setting::new("zend.exception_ignore_args", "1");
    LONGEST_STRING = Setting::new("zend.exception_string_param_max_len", "15")
        .validated(|length| Ok((0..=1_000_000).contains(&crate::value::numeric::leading_int(length))));
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// How many of the innermost frames to leave out.
    pub skipped: usize,
    pub limit: Option<usize>,
    pub with_objects: bool,
    pub with_arguments: bool,
}

/// All that the entry for a call shows, but for the object.
#[derive(Clone, Copy, PartialEq)]
struct Call {
    name: *const Str,
    scope: Option<Class>,
    is_static: bool,
    /// The calling function and its line.
    site: Option<(*const Definition, u32)>,
    /// Tells definitions apart that have had one address.
    era: usize,
}

/// Exceptions are thrown from the same places again and again, and their traces can share those entries.
static ENTRIES: Memo<Call, Array, 512> = Memo::empty();

/// The calls that lead here.
pub fn capture(options: Options) -> Array {
    let mut frames = visible_frames().skip(options.skipped).peekable();
    let mut trace = Array::new();
    while let Some(frame) = frames.next()
        && options.limit != Some(trace.len())
    {
        // What the prelude does in place of a statement calls from that statement's line.
        let is_hook = |frame: &Frame| frame.definition.is_hidden();
        if is_hook(&frame) || frame.is_operation {
            continue;
        }
        frames.next_if(is_hook);
        let mut caller = frames.peek().copied();
        if caller.is_some_and(|caller| caller.is_invoker()) {
            caller = frames.clone().nth(1);
        }
        let is_hidden = match frame.role() {
            Role::Script => caller.is_none(),
            // Constant expressions that lead to each other make one entry.
            Role::Initializer if caller.is_some_and(|caller| caller.role() == Role::Initializer) => true,
            Role::Initializer => caller.and_then(|it| it.location()).is_none_or(|at| Some(at) == frame.location()),
            _ => false,
        };
        if !is_hidden {
            let mut call = describe(frame, caller, options);
            // PHP takes an included file's name from the entry before, so the first has none.
            if frame.is_of_file() && !trace.is_empty() {
                call = with_file_argument(&call, frame);
            }
            if options.with_arguments
                && !matches!(frame.role(), Role::Script | Role::Initializer)
                && let Some(arguments) = frame.arguments()
            {
                call.insert(literal!("args"), arguments);
            }
            trace.push(call);
        }
    }
    trace
}

fn describe(frame: Frame, caller: Option<Frame>, options: Options) -> Array {
    let started = |name: Str| {
        let mut entry = Array::with_hash_capacity(8);
        if let Some(location) = caller.and_then(|caller| caller.location()) {
            entry.add(literal!("file"), location.file);
            entry.add(literal!("line"), location.line);
        }
        entry.add(literal!("function"), name);
        entry
    };
    let role = match (frame.role(), frame.definition.declaration()) {
        (Role::Script, Some(script)) => return started(include::keyword_of(script.unit).into()),
        (Role::Initializer, _) => return started(literal!("[constant expression]")),
        (role, _) => role,
    };
    let is_static = frame.definition.is_static() || (role == Role::Closure && frame.lacks_this());
    let site = caller.map(|caller| (ptr::from_ref(caller.definition), caller.line));
    let call = Call { name: frame.own_name(), scope: frame.scope(), is_static, site, era: crate::late::era() };
    let this = options.with_objects.then(|| frame.this()).flatten();
    let entry = || {
        let mut entry = started(frame.own_name().clone());
        if let Some(scope) = call.scope {
            entry.add(literal!("class"), scope.name());
            if let Some(this) = this.as_ref() {
                entry.add(literal!("object"), this);
            }
            entry.add(literal!("type"), if is_static { literal!("::") } else { literal!("->") });
        }
        entry
    };
    let hash = call.name as u64 + site.map_or(0, |(function, line)| (function as u64) << 16 | u64::from(line));
    if this.is_some() { entry() } else { ENTRIES.get_or(hash, call, entry) }
}

fn with_file_argument(call: &Array, script: Frame) -> Array {
    let mut extended: Array = call.iter().take(call.len() - 1).collect();
    extended.insert("args", Array::list(script.location().map(|location| location.file)));
    extended.insert("function", call.get("function"));
    extended
}

/// As `getTraceAsString` gives it.
pub fn to_text(trace: &Array) -> Throws<Str> {
    let (mut text, count) = lines(trace)?;
    text.push_display(format_args!("#{count} {{main}}"));
    Ok(text.finish())
}

/// A line for each call, and their number. A program can have put anything in the array.
pub(crate) fn lines(trace: &Array) -> Throws<(StrBuilder, usize)> {
    let (mut text, mut count) = (StrBuilder::new(), 0);
    for (key, call) in trace.iter() {
        let Some(call) = call.as_array() else {
            warn(format_args!("Expected array for frame {key}"))?;
            continue;
        };
        text.push_display(format_args!("#{count} "));
        push_place(&mut text, call)?;
        for part in ["class", "type", "function"] {
            match call.get(part).map(Value::into_str) {
                Some(Some(name)) => text.append(name.up_to_nul()),
                Some(None) => {
                    warn(format_args!("Value for {part} is not a string")).map(|()| text.append("[unknown]"))?
                }
                None => {}
            }
        }
        text.push(b'(');
        match call.get("args").map(Value::into_array) {
            Some(Some(arguments)) => push_arguments(&mut text, &arguments),
            Some(None) => warn("args element is not an array")?,
            None => {}
        }
        text.append(")\n");
        count += 1;
    }
    Ok((text, count))
}

fn push_place(text: &mut StrBuilder, call: &Array) -> Throws<()> {
    match call.get("file").map(Value::into_str) {
        None => text.append("[internal function]: "),
        Some(None) => warn("File name is not a string").map(|()| text.append("[unknown file]: "))?,
        Some(Some(file)) => {
            let line = call.get("line").map_or(Some(0), |line| line.as_int());
            let line = line.map_or_else(|| warn("Line is not an int").map(|()| 0), Ok)?;
            text.push_display(format_args!("{file}({line}): "));
        }
    }
    Ok(())
}

fn push_arguments(text: &mut StrBuilder, arguments: &Array) {
    for (position, (key, value)) in arguments.iter().enumerate() {
        text.append(if position == 0 { "" } else { ", " });
        if let Key::String(name) = key {
            text.push_display(format_args!("{name}: "));
        }
        match (summary(&value), value.view()) {
            (Some(summary), _) => text.append(summary),
            (_, View::Object(object)) => text.push_display(format_args!("Object({})", object.class())),
            (_, View::Resource(resource)) => text.push_display(format_args!("Resource id #{}", resource.id())),
            _ => text.append("Array"),
        }
    }
}

/// A scalar or an enum case, as a trace or a message shows it.
pub(crate) fn summary(value: &Value) -> Option<Str> {
    Some(match value.view() {
        View::Null => "NULL".into(),
        View::Bool(value) => value.to_string().into(),
        View::Int(int) => Str::from_int(int),
        View::Float(number) => {
            let text = float::to_str(number);
            let is_integral = text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-');
            Str::concat(&[&text, if is_integral { b".0" } else { b"" }])
        }
        View::String(text) => {
            let shown = &text[..text.len().min(LONGEST_STRING.int() as usize)];
            let escaped: String = shown.iter().map(|&byte| escape(byte)).collect();
            format!("'{escaped}{}'", if shown.len() < text.len() { "..." } else { "" }).into()
        }
        View::Object(object) => Str::formatted(format_args!("{}::{}", object.class(), object.case_name()?)),
        _ => return None,
    })
}

/// A byte of a string, as a trace and Reflection show it.
pub fn escape(byte: u8) -> String {
    match byte {
        b'\n' | b'\r' | b'\t' | b'\\' => byte.escape_ascii().to_string(),
        0x0B => "\\v".into(),
        0x0C => "\\f".into(),
        0x1B => "\\e".into(),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\x{byte:02X}"),
    }
}
