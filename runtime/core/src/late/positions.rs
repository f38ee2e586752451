//! The call sites and positions of late code, which a walk of the stack finds after those of the compiled program.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use range_alloc::RangeAllocator;
use sengi_abi::layout::Address;
use sengi_abi::module::Module;
use sengi_abi::program::Position;

use crate::{Global, program};

struct Tables {
    /// A position's number by the address that a call returns to.
    call_sites: BTreeMap<u32, u32>,
    /// By number, less the compiled program's count.
    positions: Vec<Position>,
    free: RangeAllocator<u32>,
}

fn first_number() -> u32 {
    program::positions().len() as u32
}

static TABLES: Global<LazyCell<RefCell<Tables>>> = Global::new(LazyCell::new(|| {
    let free = RangeAllocator::new(first_number()..Position::OUTERMOST);
    RefCell::new(Tables { call_sites: BTreeMap::new(), positions: Vec::new(), free })
}));

/// One module's part of the tables, which is taken out when this is dropped.
pub(super) struct Registration {
    text: Range<u32>,
    numbers: Range<u32>,
}

impl Registration {
    pub fn new(module: &mut Module, text: Range<Address>) -> Registration {
        let tables = &mut *TABLES.borrow_mut();
        let count = module.positions.len();
        let numbers = tables.free.allocate_range(count.max(1) as u32).expect("the text runs out before the numbers");
        module.place_positions(text.start, numbers.start);
        tables.call_sites.extend(module.call_sites.iter().map(|site| (site.return_address, site.position)));
        let first = (numbers.start - first_number()) as usize;
        if tables.positions.len() < first + count {
            tables.positions.resize(first + count, Position { callee: 0, line: 0, caller: Position::OUTERMOST });
        }
        tables.positions[first..][..count].copy_from_slice(&module.positions);
        Registration { text: text.start as u32..text.end as u32, numbers }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let tables = &mut *TABLES.borrow_mut();
        // A call returns to the byte after itself, which may be the one after the text.
        tables.call_sites.extract_if(self.text.start + 1..=self.text.end, |_, _| true).count();
        tables.free.free_range(self.numbers.clone());
    }
}

pub(crate) fn position_at(return_address: Address) -> u32 {
    TABLES.borrow().call_sites.get(&(return_address as u32)).copied().unwrap_or(Position::OUTERMOST)
}

pub(crate) fn position(number: u32) -> Position {
    TABLES.borrow().positions[(number - first_number()) as usize]
}

pub(crate) fn nearest_call_site(address: Address) -> Address {
    let (sites, address) = (&TABLES.borrow().call_sites, address as u32);
    let around = sites.range(..address).next_back().into_iter().chain(sites.range(address..).next());
    around.map(|(&site, _)| site).min_by_key(|site| site.abs_diff(address)).unwrap_or(0) as Address
}
