//! The compiled program, as its [header](ProgramHeader) describes it. Declarations are decoded on first use.

use std::cell::{Cell, LazyCell, OnceCell};
use std::sync::atomic::{AtomicUsize, Ordering};

use sengi_abi::declaration::{ClassDeclaration, ClassId, FunctionDeclaration, FunctionId, UnitDeclaration, UnitId};
use sengi_abi::program::{CallSite, EmbeddedFile, FunctionRecord, Overview, Position, ProgramHeader, Table, decode};

use crate::call::Definition;
use crate::global::leak;
use crate::{Class, Function, Global, Str};

/// Not zero, so that it lies in the file, where the compiler patches it.
const NO_PROGRAM: usize = 1;

pub(crate) static HEADER: AtomicUsize = AtomicUsize::new(NO_PROGRAM);

fn header() -> Option<&'static ProgramHeader> {
    // SAFETY: the read is volatile because only the patched file changes the word, to the address of a header.
    unsafe {
        let address = HEADER.as_ptr().read_volatile();
        std::sync::atomic::compiler_fence(Ordering::Acquire);
        (address != NO_PROGRAM).then(|| &*(address as *const ProgramHeader))
    }
}

pub(crate) fn is_present() -> bool {
    header().is_some()
}

/// # Safety
/// The table holds `T`s.
unsafe fn items<T>(table: Table) -> &'static [T] {
    // SAFETY: the caller's promise; the executable stays mapped.
    if table.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(table.start as *const T, table.length) } }
}

macro_rules! tables {
    ($($name:ident: $field:ident, $item:ty;)*) => {$(
        #[inline]
        pub(crate) fn $name() -> &'static [$item] {
            // SAFETY: the header documents each table's items.
            header().map_or(&[], |header| unsafe { items(header.$field) })
        }
    )*};
}

tables! {
    overview_bytes: overview, u8;
    function_records: functions, FunctionRecord;
    class_records: classes, Table;
    class_cells: class_cells, Cell<Option<Class>>;
    call_sites: call_sites, CallSite;
    positions: positions, Position;
}

#[derive(Default)]
struct ClassState {
    declaration: OnceCell<&'static ClassDeclaration>,
    linked: Cell<Option<Class>>,
    is_hoisted: Cell<bool>,
}

type PerItem<T> = Global<LazyCell<Box<[T]>>>;

fn blank<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}

static OVERVIEW: Global<LazyCell<Overview>> =
    Global::new(LazyCell::new(|| if is_present() { decode(overview_bytes()) } else { Overview::default() }));
static DEFINITIONS: PerItem<OnceCell<&'static Definition>> =
    Global::new(LazyCell::new(|| blank(function_records().len())));
static CLASSES: PerItem<ClassState> = Global::new(LazyCell::new(|| blank(class_records().len())));
static PATHS: PerItem<OnceCell<Str>> = Global::new(LazyCell::new(|| blank(overview().units.len())));

pub fn overview() -> &'static Overview {
    &OVERVIEW
}

pub fn contents_of(file: &'static EmbeddedFile) -> &'static [u8] {
    // SAFETY: the compiler put that many bytes there.
    unsafe { items(Table { start: file.start, length: file.length }) }
}

/// An absolute path as it was resolved when the program was compiled. Its links may be gone by now.
pub fn through_links(mut path: Vec<u8>) -> Vec<u8> {
    let links = &overview().links;
    // Each round replaces one link, and a path that leads anywhere has few.
    for _ in 0..links.len() {
        let replace = |(link, target): &(sengi_abi::literal::Bytes, sengi_abi::literal::Bytes)| {
            let rest = path.strip_prefix(&**link).filter(|rest| matches!(rest, [] | [b'/', ..]))?;
            Some([&**target, rest].concat())
        };
        let Some(replaced) = links.iter().find_map(replace) else { break };
        path = replaced;
    }
    path
}

pub fn unit(id: UnitId) -> &'static UnitDeclaration {
    &overview().units[id.index()]
}

pub fn unit_path(id: UnitId) -> Str {
    PATHS[id.index()].get_or_init(|| (&unit(id).path).into()).clone()
}

#[inline]
pub fn definition(id: FunctionId) -> &'static Definition {
    DEFINITIONS[id.index()].get_or_init(|| {
        let record = &function_records()[id.index()];
        // SAFETY: the table holds the bytes of a declaration.
        let declaration: FunctionDeclaration = decode(unsafe { items(record.declaration) });
        leak(Definition::compiled(id, leak(declaration), record.entry))
    })
}

/// A record for compiled code that no table holds, like a script or an initializer.
pub(crate) fn function(id: FunctionId, scope: Option<Class>) -> Function {
    Function::new(definition(id), scope)
}

pub fn class_declaration(id: ClassId) -> &'static ClassDeclaration {
    // SAFETY: the table holds the bytes of a declaration.
    CLASSES[id.index()].declaration.get_or_init(|| leak(decode(unsafe { items(class_records()[id.index()]) })))
}

/// The class that a declaration has become.
pub(crate) fn linked(id: ClassId) -> &'static Cell<Option<Class>> {
    &CLASSES[id.index()].linked
}

pub(crate) fn is_hoisted(id: ClassId) -> &'static Cell<bool> {
    &CLASSES[id.index()].is_hoisted
}
