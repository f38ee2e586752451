//! Parses the text form of `low`, and verifies it. Values and blocks keep their numbers, so the text comes back as it
//! was, and an instruction's origin is its line.

use rustc_hash::FxHashSet;
use sengi_abi::program::Position;

use super::scanner::{Parsed, Scanner};
use super::{Module, VERSION};
use crate::function::{Entity, Heat, Origin, Results};
use crate::low::*;
use crate::verify::{Verify, verify};
use crate::word::{Access, Condition, Conversion, Definition, Operator, Symbol, Width};
use crate::{Block, Function, Inst, Low, Value};

/// Numbering may have gaps, and each number costs memory. A file gets so many, and one more for each of its bytes.
const FREE_NUMBERS: usize = 1 << 20;

pub fn parse(text: &str) -> Parsed<Module> {
    let (mut scanner, mut module) = (Scanner::new(text), Module::default());
    let (mut numbers_left, mut names) = (FREE_NUMBERS + text.len(), FxHashSet::default());
    version(&mut scanner)?;
    while !scanner.is_at_end() {
        let start = scanner;
        let name = if scanner.take_keyword("low") {
            let func = Function::new(scanner.name()?.into(), Heat::Hot);
            let (defined, used, checks) = Default::default();
            let parser = Parser { scanner: &mut scanner, func, numbers_left: &mut numbers_left, defined, used, checks };
            module.functions.push_mut(parser.function(start)?).name.to_string()
        } else {
            module.data.push_mut(data(&mut scanner)?).name().to_owned()
        };
        if let Some(name) = names.replace(name) {
            return Err(start.mistake(format!("`{name}` is defined twice")));
        }
    }
    Ok(module)
}

fn version(scanner: &mut Scanner<'_>) -> Parsed<()> {
    if !scanner.take_keyword("low-version") {
        return Err(scanner.expected(&format!("`low-version {VERSION}`")));
    }
    let start = *scanner;
    match scanner.word("a version")? {
        1..=VERSION => Ok(()),
        other => Err(start.mistake(format!("version {other} is unknown: this Sengi reads up to version {VERSION}"))),
    }
}

fn data(scanner: &mut Scanner<'_>) -> Parsed<Symbol> {
    if scanner.take_keyword("zeroed") {
        let (name, size) = (symbol_name(scanner)?, scanner.word::<u32>("a size")?);
        return Ok(Symbol::new(name, Definition::Zeroed(size as usize)));
    }
    if !scanner.take_keyword("data") {
        return Err(scanner.expected("`low`, `data` or `zeroed`"));
    }
    let (name, bytes, mut pointers) = (symbol_name(scanner)?, scanner.quoted()?, Vec::new());
    while continues_list(scanner, pointers.is_empty())? {
        let (start, offset) = (*scanner, scanner.word::<u32>("an offset")? as usize);
        if offset + size_of::<u64>() > bytes.len() {
            return Err(start.mistake(format!("a pointer at {offset} does not fit in {} bytes", bytes.len())));
        }
        pointers.push((offset, Symbol::external(symbol_name(scanner)?)));
    }
    Ok(Symbol::new(name, Definition::Data { bytes, pointers }))
}

fn symbol_name(scanner: &mut Scanner<'_>) -> Parsed<String> {
    scanner.expect('@')?;
    scanner.name()
}

/// Takes the punctuation before an item of a list in parentheses, or else its end.
fn continues_list(scanner: &mut Scanner<'_>, is_first: bool) -> Parsed<bool> {
    match is_first {
        true => scanner.expect('(').map(|()| !scanner.take(')')),
        false if scanner.take(',') => Ok(true),
        false => scanner.expect(')').map(|()| false),
    }
}

/// A value or a block, as it is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash, derive_more::Display)]
#[display("{prefix}{number}")]
struct Label {
    prefix: char,
    number: usize,
}

impl Label {
    fn of(word: &str, prefix: char) -> Option<Label> {
        Some(Label { prefix, number: word.strip_prefix(prefix)?.parse::<u32>().ok()? as usize })
    }
}

/// Reads one function.
struct Parser<'p, 't> {
    scanner: &'p mut Scanner<'t>,
    func: Function<Low>,
    numbers_left: &'p mut usize,
    defined: FxHashSet<Label>,
    used: Vec<(Label, Scanner<'t>)>,
    /// Where each instruction is written. They are checked once every value has its width.
    checks: Vec<(Block, usize, Scanner<'t>)>,
}

impl<'t> Parser<'_, 't> {
    fn function(mut self, heading: Scanner<'t>) -> Parsed<Function<Low>> {
        self.origin(heading);
        self.func.entry = self.block()?;
        while !self.scanner.is_at_end() && !matches!(self.scanner.peek_word(), "low" | "data" | "zeroed") {
            self.block()?;
        }
        if let Some((label, at)) = self.used.iter().find(|(label, _)| !self.defined.contains(label)) {
            return Err(at.mistake(format!("{label} is not defined")));
        }
        for (block, index, at) in self.checks {
            Low::check(&self.func, &self.func[block].insts[index]).map_err(|rule| at.mistake(rule))?;
        }
        verify(&self.func).map_err(|violation| heading.mistake(violation.0))?;
        Ok(self.func)
    }

    fn origin(&mut self, at: Scanner<'t>) -> Origin {
        self.func.origins.alloc(Position { callee: 0, line: at.line, caller: Position::OUTERMOST })
    }

    fn block(&mut self) -> Parsed<Block> {
        let block = Block::new(self.define('b')?);
        let mut parameters = Vec::new();
        let has_parameters = self.scanner.is_at('(');
        while has_parameters && continues_list(self.scanner, parameters.is_empty())? {
            parameters.push(self.typed_value()?);
        }
        self.func[block].parameters = parameters;
        self.func[block].heat = self.scanner.take_if(|word| word.parse().ok()).unwrap_or(Heat::Hot);
        self.scanner.expect(':')?;
        while !self.func[block].insts.last().is_some_and(Inst::is_terminator) {
            self.checks.push((block, self.func[block].insts.len(), *self.scanner));
            let inst = self.inst()?;
            self.func[block].insts.push(inst);
        }
        Ok(block)
    }

    fn inst(&mut self) -> Parsed<Inst<Low>> {
        let (origin, mut results) = (self.origin(*self.scanner), Results::new());
        if Label::of(self.scanner.peek_word(), 'v').is_some() {
            while results.is_empty() || self.scanner.take(',') {
                results.push(self.typed_value()?);
            }
            self.scanner.expect('=')?;
        }
        let op = operation(self)?;
        let exit = self.scanner.take_keyword("else").then(|| Block::read(self)).transpose()?;
        Ok(Inst { op, results, exit, origin })
    }

    fn typed_value(&mut self) -> Parsed<Value> {
        let value = Value::new(self.define('v')?);
        self.scanner.expect(':')?;
        self.func.values[value] = Width::read(self)?;
        Ok(value)
    }

    fn define(&mut self, prefix: char) -> Parsed<usize> {
        let (at, label) = (*self.scanner, self.label(prefix)?);
        if self.defined.insert(label) { Ok(label.number) } else { Err(at.mistake(format!("{label} is defined twice"))) }
    }

    fn refer(&mut self, prefix: char) -> Parsed<usize> {
        let (at, label) = (*self.scanner, self.label(prefix)?);
        self.used.push((label, at));
        Ok(label.number)
    }

    /// Reads a label, and makes room in the function for what it names.
    fn label(&mut self, prefix: char) -> Parsed<Label> {
        let (at, is_block) = (*self.scanner, prefix == 'b');
        let label = self.scanner.take_if(|word| Label::of(word, prefix));
        let label =
            label.ok_or_else(|| at.expected(if is_block { "a block, such as b0" } else { "a value, such as v0" }))?;
        let existing = if is_block { self.func.blocks.len() } else { self.func.values.len() };
        let left = self.numbers_left.checked_sub((label.number + 1).saturating_sub(existing));
        *self.numbers_left = left.ok_or_else(|| at.mistake(format!("{label} leaves too many numbers unused")))?;
        for _ in existing..=label.number {
            if is_block { _ = self.func.add_block(Heat::Hot) } else { _ = self.func.values.alloc(Width::Word) }
        }
        Ok(label)
    }

    fn field<T: Field>(&mut self, is_first: bool) -> Parsed<T> {
        if !is_first {
            self.scanner.expect(',')?;
        }
        T::read(self)
    }
}

/// What an operation is made of.
trait Field: Sized {
    fn read(parser: &mut Parser<'_, '_>) -> Parsed<Self>;
}

impl Field for Value {
    fn read(parser: &mut Parser<'_, '_>) -> Parsed<Value> {
        parser.refer('v').map(Value::new)
    }
}

impl Field for Block {
    fn read(parser: &mut Parser<'_, '_>) -> Parsed<Block> {
        parser.refer('b').map(Block::new)
    }
}

impl Field for Symbol {
    fn read(parser: &mut Parser<'_, '_>) -> Parsed<Symbol> {
        symbol_name(parser.scanner).map(Symbol::external)
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(parser: &mut Parser<'_, '_>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while continues_list(parser.scanner, items.is_empty())? {
            items.push(T::read(parser)?);
        }
        Ok(items)
    }
}

macro_rules! one_word_fields {
    ($($field:ty => $what:literal,)*) => {$(
        impl Field for $field {
            fn read(parser: &mut Parser<'_, '_>) -> Parsed<$field> {
                parser.scanner.word($what)
            }
        }
    )*};
}

one_word_fields! {
    bool => "`true` or `false`",
    u32 => "an unsigned 32-bit number",
    i32 => "a signed 32-bit number",
    i64 => "a signed 64-bit number",
    Width => "`i64` or `f64`",
    Access => "`b`, `w`, `l` or `d`",
    Operator => "an operator, such as `add`",
    Conversion => "a conversion, such as `int_to_float`",
    Condition => "a condition, such as `less`",
}

/// The names and the order of the fields are spelled out here, since they must outlive any change to the dialect.
macro_rules! operations {
    ($($name:literal => $form:ident { $($field:ident),* })*) => {
        fn operation(parser: &mut Parser<'_, '_>) -> Parsed<Op> {
            // A form that is not listed does not compile.
            const _: fn(Op) = |op| match op { $(Op::$form(_) => {})* };
            let mut is_first = true;
            $(if parser.scanner.take_keyword($name) {
                return Ok($form { $($field: parser.field(std::mem::take(&mut is_first))?),* }.into());
            })*
            Err(parser.scanner.expected("an operation (a block ends in one that leaves it, such as `jump` or `ret`)"))
        }
    };
}

operations! {
    "jump" => Jump { target, arguments }
    "branch" => Branch { condition, yes, no }
    "switch" => Switch { index, targets, otherwise }
    "unreachable" => Unreachable {}
    "ret" => Ret { values }
    "exit_if" => ExitIf { condition }
    "bits" => Bits { width, bits }
    "address_of" => AddressOf { symbol }
    "alloc" => Alloc { size, pinned }
    "compute" => Compute { op, left, right }
    "convert" => Convert { op, value }
    "holds" => Holds { condition, left, right }
    "select" => Select { condition, yes, no }
    "fetch" => Fetch { access, address, offset }
    "store" => Store { access, address, offset, value }
    "adjust" => Adjust { address, by }
    "invoke" => Invoke { callee, arguments }
}
