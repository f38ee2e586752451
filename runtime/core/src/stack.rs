//! The PHP frames on the stack, found only when somebody asks.
//!
//! Frame pointers chain through compiled code and the runtime alike. A return address is either a call site of
//! compiled code, whose position lists the frames inlined there, or the one in [`enter_builtin`], or of no interest.

mod kept;
pub mod trace;

use std::cell::Cell;

use sengi_abi::declaration::{FunctionFlags, Role};
use sengi_abi::layout::{SAVED_FUNCTION_OFFSET, SAVED_RECEIVER_OFFSET};
use sengi_abi::program::{Callee, Position};

pub use self::kept::set_in_caller;
pub(crate) use self::kept::trace_suspended;
use crate::builtin::Arguments;
use crate::call::{Code, Definition, Receiver};
use crate::iteration::generator::Generator;
use crate::memo::Memo;
use crate::process::foresight;
pub(crate) use crate::processor::frame_pointer;
use crate::processor::{sengi_builtin_return, sengi_enter_builtin};
use crate::{Class, Function, Global, Object, Str, Value, late, program};

/// Calls a built-in so that a walk finds it.
#[inline]
pub(crate) fn enter_builtin(
    function: &Function,
    entry: DirectEntry,
    receiver: Receiver,
    arguments: Arguments,
) -> Value {
    type Enter = extern "C" fn(Receiver, Arguments, &Function, DirectEntry) -> Value;
    // SAFETY: the routine passes its first three registers on to the entry and returns what that returns.
    let enter = unsafe { std::mem::transmute::<unsafe extern "C" fn(), Enter>(sengi_enter_builtin) };
    enter(receiver, arguments, function, entry)
}

/// Runs `work` as if a function that could not be entered were running, at that line.
pub(crate) fn as_if_inside<R>(function: &Function, receiver: Receiver, line: u32, work: impl FnOnce() -> R) -> R {
    inside_routine(receiver, Some(function), line, work)
}

/// Runs `work` as if called by the generators that wait in `yield from`, from this one on.
#[inline(always)]
pub(crate) fn behind_waiting<R>(outermost: &Generator, work: impl FnOnce() -> R) -> R {
    inside_routine(outermost, None, 0, work)
}

/// `subject` is one word, and takes the place of the receiver.
#[inline(always)]
fn inside_routine<S, R, F: FnOnce() -> R>(subject: S, function: Option<&Function>, line: u32, work: F) -> R {
    type Run<S, F, R> = extern "C" fn(S, &mut (Option<F>, Option<R>));
    type Enter<S, F, R> = extern "C" fn(S, &mut (Option<F>, Option<R>), u32, Option<&Function>, Run<S, F, R>);
    extern "C" fn run<S, R, F: FnOnce() -> R>(_: S, (work, result): &mut (Option<F>, Option<R>)) {
        *result = work.take().map(|work| work());
    }
    // SAFETY: as in `enter_builtin`.
    let enter = unsafe { std::mem::transmute::<unsafe extern "C" fn(), Enter<S, F, R>>(sengi_enter_builtin) };
    let mut call = (Some(work), None);
    enter(subject, &mut call, line, function, run);
    call.1.expect("the routine calls what it is given")
}

/// Where the routine keeps its third argument, which is the line for [`as_if_inside`].
const LINE_OFFSET: isize = -24;

pub(crate) type DirectEntry = extern "C" fn(Receiver, Arguments) -> Value;

/// The frame pointer at which a walk ends.
static BASE: Global<Cell<usize>> = Global::new(Cell::new(0));

/// Hides the calling function's callers from every later walk.
#[inline(always)]
pub(crate) fn start_here() {
    BASE.set(frame_pointer());
}

/// Says that the function which [started](start_here) the stack is returning.
pub(crate) fn end_here() {
    BASE.set(0);
}

#[derive(Clone, PartialEq)]
pub struct Location {
    pub file: Str,
    pub line: i64,
}

/// One running function. It is only valid while that runs.
#[derive(Clone, Copy)]
pub struct Frame {
    definition: &'static Definition,
    /// The line that it has reached.
    pub line: u32,
    /// The frame pointer, if the receiver and the function are saved there.
    context: Option<usize>,
    /// Whether it is a built-in that PHP has compiled into an operation, without a frame.
    is_operation: bool,
}

impl Frame {
    /// A generator that waits in `yield from`. Its receiver and function lie before `context`, as in a frame.
    pub(crate) fn waiting(definition: &'static Definition, line: u32, context: usize) -> Frame {
        Frame { definition, line, context: Some(context), is_operation: false }
    }

    pub fn definition(&self) -> &'static Definition {
        self.definition
    }

    fn saved<T: Copy>(&self, offset: isize) -> Option<T> {
        // SAFETY: callers name the type that a function which saves its context keeps at the offset.
        self.context.map(|pointer| unsafe { *(pointer.wrapping_add_signed(offset) as *const T) })
    }

    fn function(&self) -> Option<&Function> {
        let is_saved = self.definition.declaration().is_none() || self.definition.has_dynamic_scope();
        if is_saved { self.saved::<Option<&Function>>(SAVED_FUNCTION_OFFSET)? } else { None }
    }

    fn receiver(&self) -> Receiver {
        match self.saved(SAVED_RECEIVER_OFFSET) {
            Some(receiver) if self.scope().is_some() => receiver,
            _ => Receiver::NONE,
        }
    }

    /// What `self` names.
    pub fn scope(&self) -> Option<Class> {
        self.function().map_or_else(|| self.definition.home(), Function::scope)
    }

    pub fn this(&self) -> Option<Object> {
        if self.definition.is_static() { None } else { self.receiver().object().cloned() }
    }

    /// A closure that was inlined has saved no receiver, but has a `$this` unless it is static.
    fn lacks_this(&self) -> bool {
        self.context.is_some() && self.this().is_none()
    }

    pub(crate) fn closure(&self) -> Option<Object> {
        self.function()?.owner()
    }

    /// What `static` names.
    pub fn called_class(&self) -> Option<Class> {
        self.receiver().class().or(self.scope())
    }

    /// The function's name, which for a trait's method may be an alias.
    fn own_name(&self) -> &'static Str {
        &self.function().map_or(self.definition, Function::definition).name
    }

    /// `f` or `Class::f`.
    pub fn name(&self) -> Str {
        match self.scope() {
            _ if self.role() == Role::Script => "main".into(),
            Some(class) => Str::formatted(format_args!("{class}::{}", self.own_name())),
            None => self.own_name().clone(),
        }
    }

    /// Whether it is `Closure::__invoke`, which leaves the closure the line of its own call.
    pub(crate) fn is_invoker(&self) -> bool {
        matches!(self.definition.code, Code::Builtin(builtin) if builtin.name == "__invoke")
    }

    /// Whether it is a built-in that compiled code has called by its name, and not as a callback.
    pub fn is_called_by_name(&self) -> bool {
        self.context.is_none()
    }

    /// Whether it is the top level of a file, and not of a function or of `eval`.
    fn is_of_file(&self) -> bool {
        self.definition.declaration().is_some_and(|it| it.role == Role::Script && !program::unit(it.unit).is_eval)
    }

    pub fn role(&self) -> Role {
        self.definition.declaration().map_or(Role::Function, |declaration| declaration.role)
    }

    /// `None` in a built-in or in the prelude.
    pub fn location(&self) -> Option<Location> {
        let unit = *foresight::note(&self.definition.user_declaration()?.unit);
        Some(Location { file: program::unit_path(unit), line: self.line.into() })
    }
}

#[derive(Clone)]
pub struct Frames {
    pointer: usize,
    /// The next of the frames that are inlined at `pointer`.
    position: u32,
    /// The outermost of the generators that wait at `pointer`, and how many of them are yet to come.
    waiting: Option<(&'static Generator, usize)>,
}

/// The position of a call in compiled code, or [`Position::OUTERMOST`] for any other.
#[inline]
fn position_at(return_address: usize) -> u32 {
    static FOUND: Memo<usize, u32, 1024> = Memo::empty();
    let sites = program::call_sites();
    if late::holds_code_at(return_address) {
        return late::position_at(return_address);
    }
    if sites.first().is_none_or(|first| return_address < first.return_address as usize) {
        return Position::OUTERMOST;
    }
    FOUND.get_or(return_address as u64, return_address, || {
        let index = sites.binary_search_by_key(&return_address, |site| site.return_address as usize);
        index.map_or(Position::OUTERMOST, |index| sites[index].position)
    })
}

impl Frames {
    fn next_waiting(&mut self) -> Option<Frame> {
        let (outermost, left) = self.waiting.take()?;
        self.waiting = Some((outermost, left.checked_sub(1)?));
        outermost.waiting_frame(left - 1)
    }

    /// The frame that `sengi_enter_builtin` at `pointer` stands for.
    fn enter_routine(&mut self) -> Option<Frame> {
        let saved = |offset| self.pointer.wrapping_add_signed(offset);
        // SAFETY: the routine pushed its function and its third argument, and without a function a generator.
        unsafe {
            let Some(function) = *(saved(SAVED_FUNCTION_OFFSET) as *const Option<&Function>) else {
                let outermost = *(saved(SAVED_RECEIVER_OFFSET) as *const &Generator);
                self.waiting = Some((outermost, outermost.waiting_count()));
                return self.next_waiting();
            };
            let line = function.definition().declaration().map_or(0, |_| *(saved(LINE_OFFSET) as *const u32));
            Some(Frame { definition: function.definition(), line, context: Some(self.pointer), is_operation: false })
        }
    }
}

impl Iterator for Frames {
    type Item = Frame;

    #[inline]
    fn next(&mut self) -> Option<Frame> {
        if self.waiting.is_some()
            && let Some(frame) = self.next_waiting()
        {
            return Some(frame);
        }
        while self.position == Position::OUTERMOST {
            if self.pointer == BASE.get() || BASE.get() == 0 || self.pointer == 0 {
                return None;
            }
            // SAFETY: every function between here and the base keeps a frame pointer.
            let [caller, return_address] = unsafe { *(self.pointer as *const [usize; 2]) };
            self.pointer = caller;
            if return_address == &raw const sengi_builtin_return as usize
                && let Some(frame) = self.enter_routine()
            {
                return Some(frame);
            }
            self.position = position_at(return_address);
        }
        let compiled = program::positions().get(self.position as usize).map(foresight::note).copied();
        let position = compiled.unwrap_or_else(|| late::position(self.position));
        self.position = position.caller;
        let callee = Callee::from_code(position.callee);
        let definition = match callee {
            Callee::Function(id) => program::definition(id),
            Callee::Builtin(id) | Callee::Operation(id) => program::builtins()[id.index()].function().definition(),
        };
        let saves = definition.flags.contains(FunctionFlags::SAVES_CONTEXT);
        let context = (saves && position.caller == Position::OUTERMOST).then_some(self.pointer);
        Some(Frame { definition, line: position.line, context, is_operation: matches!(callee, Callee::Operation(_)) })
    }
}

/// Every frame, innermost first.
#[inline(always)]
pub fn frames() -> Frames {
    Frames { pointer: frame_pointer(), position: Position::OUTERMOST, waiting: None }
}

/// The frames that PHP would have. A method of the prelude stands for the built-ins and prelude code that it calls.
#[inline(always)]
pub fn visible_frames() -> impl Iterator<Item = Frame> + Clone {
    let mut frames = frames().peekable();
    std::iter::from_fn(move || {
        let mut frame = frames.next()?;
        while frame.definition.is_internal()
            && let Some(caller) =
                frames.next_if(|caller| caller.definition.is_prelude() || caller.definition.serves_prelude())
        {
            frame = caller;
        }
        frames.next_if(|caller| caller.is_operation);
        Some(frame)
    })
}

/// The line that the program's own code has reached.
pub fn location() -> Location {
    frames().find_map(|frame| frame.location()).unwrap_or_else(|| Location { file: "Unknown".into(), line: 0 })
}

/// The name of the running built-in, as its messages start.
pub fn running_name() -> Str {
    visible_frames().next().map_or_else(|| "Unknown".into(), |frame| frame.name())
}

/// The innermost compiled code. For a built-in that is its caller, whose scope decides what it may see.
pub fn caller() -> Option<Frame> {
    frames().find(|frame| frame.definition.declaration().is_some())
}

/// The scope of the [`caller`].
pub fn caller_scope() -> Option<Class> {
    caller()?.scope()
}

/// The innermost code of the program's own, which is on whose behalf the prelude takes a callable.
pub fn user_caller() -> Option<Frame> {
    frames().find(|frame| !frame.definition.is_internal())
}

/// Whether the innermost frame has `strict_types`.
pub(crate) fn is_strict() -> bool {
    frames().next().is_some_and(|frame| frame.definition.is_strict())
}

/// Whether the innermost frame was called with `strict_types`.
pub fn is_caller_strict() -> bool {
    frames().skip(1).find(|frame| !frame.is_operation).is_some_and(|frame| frame.definition.is_strict())
}
