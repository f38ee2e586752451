//! Restoring the order of a binary heap, with the comparisons that PHP makes.

use std::cmp::Ordering;

use sengi_core::Throws;

/// Entries by position, where those below `n` are at `2n + 1` and `2n + 2`.
pub trait Tree {
    fn count(&self) -> usize;

    fn compare(&self, left: usize, right: usize) -> Throws<Ordering>;

    fn swap(&mut self, left: usize, right: usize);
}

/// Which entry is out of place.
#[derive(Clone, Copy)]
pub enum Sift {
    LastUp,
    FirstDown,
}

impl Sift {
    #[inline(always)]
    pub fn run(self, tree: &mut impl Tree) -> Throws<()> {
        match self {
            Sift::LastUp => last_up(tree),
            Sift::FirstDown => first_down(tree),
        }
    }
}

fn last_up(tree: &mut impl Tree) -> Throws<()> {
    let mut position = tree.count() - 1;
    while position > 0 && tree.compare((position - 1) / 2, position)?.is_lt() {
        tree.swap((position - 1) / 2, position);
        position = (position - 1) / 2;
    }
    Ok(())
}

fn first_down(tree: &mut impl Tree) -> Throws<()> {
    let (count, mut position) = (tree.count(), 0);
    while 2 * position + 1 < count {
        // The entry that was last still competes from its old place, which decides the order of equals.
        let left = 2 * position + 1;
        let right = if left + 1 < count { left + 1 } else { position };
        let greater = std::hint::select_unpredictable(tree.compare(right, left)?.is_gt(), right, left);
        if tree.compare(position, greater)?.is_ge() || greater == position {
            break;
        }
        tree.swap(position, greater);
        position = greater;
    }
    Ok(())
}
