//! Prints a function of any dialect.

use pretty::RcDoc;
use sengi_abi::declaration::ClassId;

use crate::Dialect;
use crate::function::{Block, BlockData, Function, Heat, Inst, Value};
use crate::site::Site;
use crate::text::Name;

pub const PAGE_WIDTH: usize = 120;

/// Where a printer looks up what an id stands for.
pub trait Names {
    fn class(&self, class: ClassId) -> String;
}

/// Shows ids as numbers.
pub struct Unnamed;

impl Names for Unnamed {
    fn class(&self, class: ClassId) -> String {
        class.to_string()
    }
}

/// Like `Display`, with names at hand.
pub trait Show {
    fn show(&self, names: &dyn Names) -> String;
}

impl Show for Value {
    fn show(&self, _: &dyn Names) -> String {
        self.to_string()
    }
}

impl Show for Block {
    fn show(&self, _: &dyn Names) -> String {
        self.to_string()
    }
}

impl Show for Site {
    fn show(&self, _: &dyn Names) -> String {
        self.id().to_string()
    }
}

impl<T: Show> Show for Box<T> {
    fn show(&self, names: &dyn Names) -> String {
        (**self).show(names)
    }
}

impl<T: Show> Show for Option<T> {
    fn show(&self, names: &dyn Names) -> String {
        self.as_ref().map_or_else(|| "_".to_owned(), |item| item.show(names))
    }
}

impl<T: Show> Show for Vec<T> {
    fn show(&self, names: &dyn Names) -> String {
        format!("({})", self.iter().map(|item| item.show(names)).collect::<Vec<_>>().join(", "))
    }
}

/// An operation is its name and then its fields. A machine instruction has a name of its own.
pub fn operation(name: &str, fields: &[&dyn Show], names: &dyn Names) -> String {
    let fields = fields.iter().map(|field| field.show(names)).collect::<Vec<_>>().join(", ");
    if name == "execute" { fields } else { format!("{name} {fields}").trim_end().to_owned() }
}

/// A heading, and lines indented below it.
pub fn indented<'a>(heading: RcDoc<'a>, lines: impl IntoIterator<Item = RcDoc<'a>>) -> RcDoc<'a> {
    heading.append(balanced(lines.into_iter().map(|line| RcDoc::hardline().append(line)).collect()).nest(2))
}

/// Joins documents into a shallow tree, since dropping a deep one would overflow the stack.
fn balanced(mut docs: Vec<RcDoc<'_>>) -> RcDoc<'_> {
    if docs.len() <= 8 {
        return RcDoc::concat(docs);
    }
    let second_half = docs.split_off(docs.len() / 2);
    balanced(docs).append(balanced(second_half))
}

pub fn function<D: Dialect>(func: &Function<D>, names: &dyn Names) -> String {
    let printer = Printer { func, names };
    let entry_first = func.block_ids().filter(|&block| block != func.entry && !func[block].insts.is_empty());
    let blocks = [func.entry].into_iter().chain(entry_first).map(|block| printer.block(block));
    format!("{}\n", indented(RcDoc::text(format!("{} {}", D::NAME, Name(&func.name))), blocks).pretty(PAGE_WIDTH))
}

struct Printer<'a, D: Dialect> {
    func: &'a Function<D>,
    names: &'a dyn Names,
}

impl<D: Dialect> Printer<'_, D> {
    fn definitions(&self, values: &[Value]) -> RcDoc<'static> {
        let typed = |&value: &Value| RcDoc::text(format!("{value}: {}", self.func.values[value].show(self.names)));
        RcDoc::intersperse(values.iter().map(typed), RcDoc::text(",").append(RcDoc::softline())).nest(4)
    }

    fn block(&self, block: Block) -> RcDoc<'static> {
        let BlockData { parameters, insts, heat } = &self.func[block];
        let mut heading = RcDoc::as_string(block);
        if !parameters.is_empty() {
            heading = heading.append("(").append(self.definitions(parameters)).append(")");
        }
        if *heat != Heat::Hot {
            heading = heading.append(format!(" {heat}"));
        }
        indented(heading.append(":"), insts.iter().map(|inst| self.inst(inst)))
    }

    fn inst(&self, inst: &Inst<D>) -> RcDoc<'static> {
        let results =
            if inst.results.is_empty() { RcDoc::nil() } else { self.definitions(&inst.results).append(" = ") };
        let exit = inst.exit.map(|exit| format!(" else {exit}"));
        results.append(inst.op.show(self.names)).append(exit.unwrap_or_default())
    }
}
