//! A thin, safe binding to PCRE2, with the options, limits and marks that PHP exposes.

#![expect(unsafe_code, reason = "this crate is the boundary to a C library")]

use std::cell::{Cell, OnceCell};
use std::ffi::CStr;
use std::ops::Range;
use std::ptr::{self, NonNull};

use pcre2_sys as sys;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Options: u32 {
        const ANCHORED = sys::PCRE2_ANCHORED;
        const CASELESS = sys::PCRE2_CASELESS;
        const DOLLAR_END_ONLY = sys::PCRE2_DOLLAR_ENDONLY;
        const DOT_ALL = sys::PCRE2_DOTALL;
        const DUPLICATE_NAMES = sys::PCRE2_DUPNAMES;
        const EXTENDED = sys::PCRE2_EXTENDED;
        const MULTILINE = sys::PCRE2_MULTILINE;
        const NO_AUTO_CAPTURE = sys::PCRE2_NO_AUTO_CAPTURE;
        const UNGREEDY = sys::PCRE2_UNGREEDY;
        /// UTF-8, with Unicode's character classes.
        const UNICODE = sys::PCRE2_UTF | sys::PCRE2_UCP;
    }
}

#[derive(Debug, PartialEq)]
pub struct CompileError {
    pub message: String,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MatchError {
    Internal,
    BacktrackLimit,
    DepthLimit,
    BadUtf8,
    BadUtf8Offset,
    JitStackLimit,
}

/// What is searched. Text spares a Unicode pattern from checking it at every search.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Bytes(&'a [u8]),
    Text(&'a str),
}

impl<'a> Subject<'a> {
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Subject::Bytes(bytes) => bytes,
            Subject::Text(text) => text.as_bytes(),
        }
    }
}

/// Where a match may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    From(usize),
    /// Exactly here, and not empty.
    NonEmptyAt(usize),
}

fn allocated<T>(pointer: *mut T) -> NonNull<T> {
    NonNull::new(pointer).unwrap_or_else(|| std::alloc::handle_alloc_error(std::alloc::Layout::new::<T>()))
}

/// The library's version and release date.
pub fn version() -> String {
    let mut buffer = [0_u8; 64];
    // SAFETY: PCRE2 documents that 24 bytes are enough.
    unsafe { sys::pcre2_config_8(sys::PCRE2_CONFIG_VERSION, buffer.as_mut_ptr().cast()) };
    until_nul(&buffer)
}

pub const VERSION_NUMBERS: (u32, u32) = (sys::PCRE2_MAJOR, sys::PCRE2_MINOR);

fn until_nul(buffer: &[u8]) -> String {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy().into_owned()
}

/// The limits and the stack that searches run with.
pub struct Context {
    context: NonNull<sys::pcre2_match_context_8>,
    stack: *mut sys::pcre2_jit_stack_8,
    /// Whether the depth limit is low enough to be met on purpose. Only the interpreter heeds it.
    is_shallow: Cell<bool>,
}

impl Context {
    pub fn new(jit_stack_size: usize) -> Context {
        // SAFETY: null selects the default allocator, and a null stack the one in the machine's frame.
        unsafe {
            let context = allocated(sys::pcre2_match_context_create_8(ptr::null_mut()));
            let stack = sys::pcre2_jit_stack_create_8(jit_stack_size / 4, jit_stack_size, ptr::null_mut());
            sys::pcre2_jit_stack_assign_8(context.as_ptr(), None, stack.cast());
            Context { context, stack, is_shallow: Cell::new(false) }
        }
    }

    pub fn set_limits(&self, backtracks: u32, depth: u32) {
        self.is_shallow.set(depth < 10_000);
        // SAFETY: the context is alive, and no search is running, as none calls back.
        unsafe {
            sys::pcre2_set_match_limit_8(self.context.as_ptr(), backtracks);
            sys::pcre2_set_depth_limit_8(self.context.as_ptr(), depth);
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: both are owned.
        unsafe {
            sys::pcre2_match_context_free_8(self.context.as_ptr());
            sys::pcre2_jit_stack_free_8(self.stack);
        }
    }
}

pub struct Regex {
    code: NonNull<sys::pcre2_code_8>,
    is_unicode: bool,
    is_native: bool,
    /// Whether it has a verb that could set a mark.
    has_verbs: bool,
    groups: usize,
    source: (Box<[u8]>, Options, bool),
    /// Machine code cannot be anchored for one search, so such searches get a copy of their own.
    anchored: OnceCell<Option<Box<Regex>>>,
}

impl Regex {
    /// With `restricts_case`, ASCII letters match no others when case is ignored.
    pub fn compile(pattern: &[u8], options: Options, restricts_case: bool) -> Result<Regex, CompileError> {
        let (mut error, mut offset) = (0, 0);
        let extra = if restricts_case { sys::PCRE2_EXTRA_CASELESS_RESTRICT } else { 0 };
        // `\C` could leave the matcher in the middle of a character.
        let guard = if options.contains(Options::UNICODE) { sys::PCRE2_NEVER_BACKSLASH_C } else { 0 };
        let source = (pattern.into(), options, restricts_case);
        let options = (options & Options::all()).bits() | guard;
        // SAFETY: the pattern comes with its length, and the context outlives the call.
        let code = unsafe {
            let context = allocated(sys::pcre2_compile_context_create_8(ptr::null_mut())).as_ptr();
            sys::pcre2_set_compile_extra_options_8(context, extra);
            let code = sys::pcre2_compile_8(pattern.as_ptr(), pattern.len(), options, &mut error, &mut offset, context);
            sys::pcre2_compile_context_free_8(context);
            code
        };
        let Some(code) = NonNull::new(code) else {
            let mut buffer = [0; 256];
            // SAFETY: the buffer comes with its length.
            unsafe { sys::pcre2_get_error_message_8(error, buffer.as_mut_ptr(), buffer.len()) };
            return Err(CompileError { message: until_nul(&buffer), offset });
        };
        let has_verbs = pattern.windows(2).any(|pair| pair == b"(*");
        let mut regex = Regex {
            code,
            is_unicode: false,
            is_native: false,
            has_verbs,
            groups: 0,
            source,
            anchored: OnceCell::new(),
        };
        regex.is_unicode = regex.number(sys::PCRE2_INFO_ALLOPTIONS) & sys::PCRE2_UTF != 0;
        regex.groups = regex.number(sys::PCRE2_INFO_CAPTURECOUNT) as usize + 1;
        Ok(regex)
    }

    /// Translates the pattern to machine code, where that is possible.
    pub fn compile_natively(&mut self) {
        let mut size = 0_usize;
        // SAFETY: the code is alive, and this query writes a `size_t`.
        unsafe {
            sys::pcre2_jit_compile_8(self.code.as_ptr(), sys::PCRE2_JIT_COMPLETE);
            sys::pcre2_pattern_info_8(self.code.as_ptr(), sys::PCRE2_INFO_JITSIZE, (&raw mut size).cast());
        }
        self.is_native = size > 0;
    }

    fn number(&self, query: u32) -> u32 {
        let mut number = 0_u32;
        // SAFETY: the code is alive, and this is only asked what a `uint32_t` answers.
        unsafe { sys::pcre2_pattern_info_8(self.code.as_ptr(), query, (&raw mut number).cast()) };
        number
    }

    #[inline(never)]
    fn anchored(&self) -> Option<&Regex> {
        let (pattern, options, restricts_case) = &self.source;
        let compile = || {
            let mut regex = Regex::compile(pattern, *options | Options::ANCHORED, *restricts_case).ok()?;
            regex.compile_natively();
            regex.is_native.then(|| Box::new(regex))
        };
        self.anchored.get_or_init(compile).as_deref()
    }

    #[inline]
    pub fn is_unicode(&self) -> bool {
        self.is_unicode
    }

    /// The whole match counts as a group.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.groups
    }

    /// The number and the name of each named group.
    pub fn names(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let (count, size) = (self.number(sys::PCRE2_INFO_NAMECOUNT), self.number(sys::PCRE2_INFO_NAMEENTRYSIZE));
        let mut start = ptr::null::<u8>();
        // SAFETY: the query writes a pointer to `count` entries, which live as long as the code.
        let table = unsafe {
            sys::pcre2_pattern_info_8(self.code.as_ptr(), sys::PCRE2_INFO_NAMETABLE, (&raw mut start).cast());
            if count == 0 { &[] } else { std::slice::from_raw_parts(start, (count * size) as usize) }
        };
        table.chunks(size.max(1) as usize).map(|entry| {
            let name = CStr::from_bytes_until_nul(&entry[2..]).unwrap_or_default();
            (usize::from(u16::from_be_bytes([entry[0], entry[1]])), name.to_bytes())
        })
    }

    /// Whether there is a match, which is then in `found`.
    #[inline(always)]
    pub fn search(
        &self,
        subject: Subject,
        start: Start,
        context: &Context,
        found: &mut Match,
    ) -> Result<bool, MatchError> {
        let (regex, offset, options) = match start {
            Start::From(offset) => (self, offset, 0),
            Start::NonEmptyAt(offset) => {
                match (self.is_native && !context.is_shallow.get()).then(|| self.anchored()).flatten() {
                    Some(anchored) => (anchored, offset, sys::PCRE2_NOTEMPTY_ATSTART),
                    None => (self, offset, sys::PCRE2_NOTEMPTY_ATSTART | sys::PCRE2_ANCHORED),
                }
            }
        };
        let bytes = subject.bytes();
        let is_checked = match subject {
            Subject::Text(text) if self.is_unicode => text.is_char_boundary(offset),
            _ => !self.is_unicode && offset <= bytes.len(),
        };
        let runs_natively = self.is_native && is_checked && options & sys::PCRE2_ANCHORED == 0;
        let run = if runs_natively { sys::pcre2_jit_match_8 } else { sys::pcre2_match_8 };
        let options = options | if is_checked { sys::PCRE2_NO_UTF_CHECK } else { 0 };
        let (code, data, context) = (regex.code.as_ptr(), found.data.as_ptr(), context.context.as_ptr());
        // SAFETY: all the records are alive, and the checks that are skipped have just been made.
        let result = unsafe { run(code, bytes.as_ptr(), bytes.len(), offset, options, data, context) };
        found.used = result.max(0) as usize;
        found.mark = None;
        if self.has_verbs && result >= sys::PCRE2_ERROR_NOMATCH {
            // SAFETY: after a search that ran to its end, the mark is null or a string in this code.
            found.mark = unsafe {
                NonNull::new(sys::pcre2_get_mark_8(data).cast_mut())
                    .map(|mark| CStr::from_ptr(mark.as_ptr().cast()).to_bytes().into())
            };
        }
        match result {
            sys::PCRE2_ERROR_NOMATCH => Ok(false),
            1.. => Ok(true),
            sys::PCRE2_ERROR_MATCHLIMIT => Err(MatchError::BacktrackLimit),
            sys::PCRE2_ERROR_DEPTHLIMIT => Err(MatchError::DepthLimit),
            sys::PCRE2_ERROR_JIT_STACKLIMIT => Err(MatchError::JitStackLimit),
            sys::PCRE2_ERROR_BADUTFOFFSET => Err(MatchError::BadUtf8Offset),
            sys::PCRE2_ERROR_UTF8_ERR21..=sys::PCRE2_ERROR_UTF8_ERR1 => Err(MatchError::BadUtf8),
            _ => Err(MatchError::Internal),
        }
    }
}

impl Drop for Regex {
    fn drop(&mut self) {
        // SAFETY: the code is owned.
        unsafe { sys::pcre2_code_free_8(self.code.as_ptr()) }
    }
}

/// The result of the last search that it was used for.
pub struct Match {
    data: NonNull<sys::pcre2_match_data_8>,
    spans: NonNull<[usize; 2]>,
    used: usize,
    mark: Option<Box<[u8]>>,
}

impl Match {
    /// With room for the groups of a pattern.
    pub fn new(regex: &Regex) -> Match {
        // SAFETY: the code is alive, and the vector lives in the match data.
        unsafe {
            let data = allocated(sys::pcre2_match_data_create_from_pattern_8(regex.code.as_ptr(), ptr::null_mut()));
            Match {
                data,
                spans: allocated(sys::pcre2_get_ovector_pointer_8(data.as_ptr())).cast(),
                used: 0,
                mark: None,
            }
        }
    }

    /// How many groups there are up to the last that took part.
    #[inline]
    pub fn used_groups(&self) -> usize {
        self.used
    }

    /// `None` if the group took no part.
    #[inline]
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        if index >= self.used {
            return None;
        }
        // SAFETY: the search wrote `used` pairs. Being volatile keeps the two reads from becoming a wide one, which
        // would stall until the words that were just written reach the cache.
        let (start, end) = unsafe {
            let pair = self.spans.add(index).cast::<usize>();
            (pair.read_volatile(), pair.add(1).read_volatile())
        };
        (start != usize::MAX).then_some(start..end)
    }

    /// The name of the last `(*MARK)` that the search passed.
    #[inline]
    pub fn mark(&self) -> Option<&[u8]> {
        self.mark.as_deref()
    }
}

impl Drop for Match {
    fn drop(&mut self) {
        // SAFETY: the match data is owned.
        unsafe { sys::pcre2_match_data_free_8(self.data.as_ptr()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_names_and_marks_are_reported() {
        let mut regex = Regex::compile(b"(x)?(?<word>\\w+)(*MARK:m)", Options::UNICODE, false).unwrap();
        regex.compile_natively();
        let (context, mut found) = (Context::new(1 << 16), Match::new(&regex));
        assert_eq!(regex.search(Subject::Text(" é"), Start::From(0), &context, &mut found), Ok(true));
        assert_eq!((found.group(1), found.group(2), found.mark()), (None, Some(1..3), Some(&b"m"[..])));
        assert_eq!(regex.names().collect::<Vec<_>>(), [(2, &b"word"[..])]);
    }

    #[test]
    fn bad_text_and_offsets_are_errors() {
        let regex = Regex::compile(b".", Options::UNICODE, false).unwrap();
        let (context, mut found) = (Context::new(1 << 16), Match::new(&regex));
        let mut search = |subject, offset| regex.search(subject, Start::From(offset), &context, &mut found);
        assert_eq!(search(Subject::Bytes(b"\xFF"), 0), Err(MatchError::BadUtf8));
        assert_eq!(search(Subject::Text("é"), 1), Err(MatchError::BadUtf8Offset));
        assert_eq!(search(Subject::Text("é"), 3), Err(MatchError::Internal));
    }
}
