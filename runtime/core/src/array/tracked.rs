//! Positions that stay on their element while the array changes, as `foreach` by reference needs.

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;

use super::Array;
use crate::Global;
use crate::value::counted::Flags;

/// The position in one array, by its address, and in each copy that was made of it since the last look.
type Places = RefCell<Vec<(usize, usize)>>;

static TRACKED: Global<RefCell<Vec<Rc<Places>>>> = Global::new(RefCell::new(Vec::new()));

/// A position in whichever array a variable holds. It does not keep that array alive or shared.
pub struct TrackedPosition(Rc<Places>);

impl TrackedPosition {
    pub fn new(array: &Array, position: usize) -> TrackedPosition {
        let tracked = TrackedPosition(Rc::default());
        TRACKED.borrow_mut().push(tracked.0.clone());
        tracked.set(array, position);
        tracked
    }

    /// The position, which may be a hole or the end. `None` if the array is not the one that it was set in.
    pub fn get(&self, array: &Array) -> Option<usize> {
        position_in(&self.0, array)
    }

    #[inline]
    pub fn set(&self, array: &Array, position: usize) {
        array.0.head.mark(Flags::WATCHED);
        let mut places = self.0.borrow_mut();
        match &mut places[..] {
            [only] => *only = (array.address(), position),
            _ => *places = vec![(array.address(), position)],
        }
    }
}

impl Drop for TrackedPosition {
    fn drop(&mut self) {
        let mut tracked = TRACKED.borrow_mut();
        if let Some(index) = tracked.iter().rposition(|places| Rc::ptr_eq(places, &self.0)) {
            tracked.swap_remove(index);
        }
    }
}

#[inline(never)]
pub(super) fn note_copy(original: &Array, copy: &Array) {
    for places in TRACKED.borrow().iter() {
        if let Some(position) = position_in(places, original) {
            places.borrow_mut().push((copy.address(), position));
            copy.0.head.mark(Flags::WATCHED);
        }
    }
}

pub(super) fn move_positions(array: usize, moved: &dyn Fn(usize) -> usize) {
    for places in TRACKED.borrow().iter() {
        for (_, position) in places.borrow_mut().iter_mut().filter(|(address, _)| *address == array) {
            *position = moved(*position);
        }
    }
}

#[inline(never)]
pub(super) fn forget(array: usize) {
    for places in TRACKED.borrow().iter() {
        places.borrow_mut().retain(|(address, _)| *address != array);
    }
}

impl Array {
    /// Runs a change that may put another array in this one's place, which then takes its tracked positions over.
    #[inline(always)]
    pub(crate) fn keeping_positions<R>(&mut self, change: impl FnOnce(&mut Array) -> R) -> R {
        if self.0.head.has(Flags::WATCHED) { self.carrying_positions(change) } else { change(self) }
    }

    #[cold]
    fn carrying_positions<R>(&mut self, change: impl FnOnce(&mut Array) -> R) -> R {
        let before = positions_in(self);
        let result = change(self);
        for (places, position) in before {
            if position_in(&places, self).is_none() {
                self.make_unique();
                self.0.head.mark(Flags::WATCHED);
                places.borrow_mut().push((self.address(), position));
            }
        }
        result
    }
}

fn position_in(places: &Places, array: &Array) -> Option<usize> {
    places.borrow().iter().find(|(address, _)| *address == array.address()).map(|&(_, position)| position)
}

fn positions_in(array: &Array) -> SmallVec<[(Rc<Places>, usize); 1]> {
    TRACKED.borrow().iter().filter_map(|places| Some((places.clone(), position_in(places, array)?))).collect()
}
