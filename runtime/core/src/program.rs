//! The compiled program, as its [header](ProgramHeader) describes it. Declarations are decoded on first use.
//!
//! An id past the end of a table here belongs to [late code](late).

use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::os::unix::ffi::OsStringExt;
use std::sync::atomic::{AtomicUsize, Ordering};

use sengi_abi::declaration::{ClassDeclaration, ClassId, FunctionDeclaration, FunctionId, UnitDeclaration, UnitId};
use sengi_abi::program::{
    Briefing, CallSite, ClassRecord, EmbeddedFile, FunctionRecord, Overview, Position, ProgramHeader, ROOT_VARIABLE,
    Root, Table, Watch, decode,
};

use crate::builtin::Builtin;
use crate::call::Definition;
use crate::class::prepared::Prepared;
use crate::global::leak;
use crate::process::foresight::note;
use crate::process::lessons;
use crate::{Class, Function, Global, Str, late};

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

pub fn is_present() -> bool {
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
    class_records: classes, ClassRecord;
    builtins: builtins, &'static Builtin;
    present_builtins: present_builtins, &'static Builtin;
    text: text, u8;
    document_root_bytes: document_root, u8;
    briefing_bytes: briefing, u8;
    loan_bytes: loan, u8;
    class_cells: class_cells, Cell<Option<Class>>;
    call_sites: call_sites, CallSite;
    positions: positions, Position;
}

#[derive(Default)]
pub(crate) struct ClassState {
    declaration: OnceCell<&'static ClassDeclaration>,
    linked: Cell<Option<Class>>,
    is_hoisted: Cell<bool>,
    prepared: OnceCell<&'static Prepared>,
    /// The cells of late code that was loaded before the class was linked.
    waiting: RefCell<Vec<Watch>>,
}

type PerItem<T> = Global<LazyCell<Box<[T]>>>;

fn blank<T: Default>(count: usize) -> Box<[T]> {
    std::iter::repeat_with(T::default).take(count).collect()
}

static OVERVIEW: Global<LazyCell<Overview>> =
    Global::new(LazyCell::new(|| if is_present() { rooted(decode(overview_bytes())) } else { Overview::default() }));
static DEFINITIONS: PerItem<OnceCell<&'static Definition>> =
    Global::new(LazyCell::new(|| blank(function_records().len())));
static CLASSES: PerItem<ClassState> = Global::new(LazyCell::new(|| blank(class_records().len())));
static PATHS: PerItem<OnceCell<Str>> = Global::new(LazyCell::new(|| blank(overview().units.len())));

/// For a site, its document root's path from the [`root`], after a slash.
pub fn document_root() -> Option<&'static [u8]> {
    Some(document_root_bytes()).filter(|path| !path.is_empty())
}

/// Puts a movable program's files under its root.
fn rooted(mut overview: Overview) -> Overview {
    if let Root::Folder(folder) = &mut overview.root
        && let Some(given) = std::env::var_os(ROOT_VARIABLE)
    {
        *folder = std::fs::canonicalize(&given).map_or(given, Into::into).into_vec().into();
    }
    if let Some(root) = path_of(&overview.root).map(<[u8]>::to_vec) {
        let units = overview.units.iter_mut().filter(|unit| !unit.is_prelude).map(|unit| &mut unit.path);
        let files = overview.files.iter_mut().map(|file| &mut file.path);
        let links = overview.links.iter_mut().flat_map(|(link, target)| [link, target]);
        for path in units.chain(files).chain(links).filter(|path| !path.starts_with(b"/")) {
            *path = if path.is_empty() { root.clone() } else { [&root[..], b"/", path].concat() }.into();
        }
    }
    overview
}

static EXECUTABLE: Global<LazyCell<Vec<u8>>> = Global::new(LazyCell::new(|| {
    // Without `/proc` the name that it was started by is all there is.
    let path = std::env::current_exe().or_else(|_| std::path::absolute(std::env::args_os().next().unwrap_or_default()));
    path.unwrap_or_else(|_| "/program".into()).into_os_string().into_vec()
}));

fn path_of(root: &Root) -> Option<&[u8]> {
    match root {
        Root::Fixed => None,
        Root::Executable => Some(&EXECUTABLE),
        Root::Folder(folder) => Some(folder),
    }
}

/// What a movable program's files lie under.
pub fn root() -> Option<&'static [u8]> {
    path_of(&overview().root)
}

/// The executable's path, if that is the [`root`]. Nothing on disk can lie under it.
pub(crate) fn sealed_root() -> Option<&'static [u8]> {
    if overview().root == Root::Executable { root() } else { None }
}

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
    note(overview().units.get(id.index()).unwrap_or_else(|| late::part_of_unit(id).unit()))
}

pub fn unit_path(id: UnitId) -> Str {
    match PATHS.get(id.index()) {
        Some(path) => note(path).get_or_init(|| (&unit(id).path).into()).clone(),
        None => late::part_of_unit(id).path.clone(),
    }
}

#[inline]
pub fn definition(id: FunctionId) -> &'static Definition {
    let Some(definition) = DEFINITIONS.get(id.index()) else { return late::part_of_function(id).definition(id) };
    let definition = *note(definition).get_or_init(|| {
        lessons::note(|id| _ = self::definition(FunctionId(lessons::number(id))), &id.0.to_ne_bytes());
        let record = &function_records()[id.index()];
        // SAFETY: the table holds the bytes of a declaration.
        let declaration: FunctionDeclaration = decode(unsafe { items(record.declaration) });
        leak(Definition::compiled(id, leak(declaration), record.entry))
    });
    note(definition)
}

/// A record for compiled code that no table holds, like a script or an initializer.
pub(crate) fn function(id: FunctionId, scope: Option<Class>) -> Function {
    Function::new(definition(id), scope)
}

pub fn class_declaration(id: ClassId) -> &'static ClassDeclaration {
    state(id).declaration.get_or_init(|| match class_records().get(id.index()) {
        Some(record) => {
            lessons::note(|id| _ = class_declaration(ClassId(lessons::number(id))), &id.0.to_ne_bytes());
            // SAFETY: the table holds the bytes of a declaration.
            leak(decode(unsafe { items(record.declaration) }))
        }
        None => late::part_of_class(id).class_declaration(id),
    })
}

fn state(id: ClassId) -> &'static ClassState {
    note(CLASSES.get(id.index()).unwrap_or_else(|| late::part_of_class(id).class_state(id)))
}

/// The class that a declaration has become.
pub(crate) fn linked(id: ClassId) -> &'static Cell<Option<Class>> {
    &state(id).linked
}

pub(crate) fn prepared(id: ClassId) -> &'static OnceCell<&'static Prepared> {
    &state(id).prepared
}

pub(crate) fn is_hoisted(id: ClassId) -> &'static Cell<bool> {
    &state(id).is_hoisted
}

/// Has a cell set once its class is linked.
pub(crate) fn postpone(watch: Watch) {
    state(watch.lineage[0]).waiting.borrow_mut().push(watch);
}

/// The cells of late code that have waited for a class.
pub(crate) fn take_postponed(id: ClassId) -> Vec<Watch> {
    state(id).waiting.take()
}

/// The program's own cells for a class.
pub(crate) fn watches(id: ClassId) -> Vec<Watch> {
    // SAFETY: the table holds the bytes of a list.
    class_records().get(id.index()).map_or(Vec::new(), |record| decode(unsafe { items(record.watches) }))
}

/// What the compiler has told the chain in this program, if that carries one.
pub fn briefing() -> Briefing {
    decode(briefing_bytes())
}
