//! A stable sort for orders that cannot be trusted.
//!
//! PHP's comparison is not transitive, and a callback may answer anything. The standard library's sorts may panic
//! on such an order; this one always ends with a permutation of its input.

/// Runs up to this long are sorted by insertion.
const SHORT_RUN: usize = 8;

/// Sorts `items`. `is_greater` always gets the two in their present order, the earlier first.
pub fn merge_sort<T: Copy>(items: &mut [T], mut is_greater: impl FnMut(T, T) -> bool) {
    let mut scratch = Vec::with_capacity(if items.len() > SHORT_RUN { items.len() / 2 } else { 0 });
    sort_run(items, &mut scratch, &mut is_greater);
}

fn sort_run<T: Copy>(items: &mut [T], scratch: &mut Vec<T>, is_greater: &mut impl FnMut(T, T) -> bool) {
    if items.len() <= SHORT_RUN {
        return insertion_sort(items, is_greater);
    }
    let middle = items.len() / 2;
    sort_run(&mut items[..middle], scratch, is_greater);
    sort_run(&mut items[middle..], scratch, is_greater);
    if !is_greater(items[middle - 1], items[middle]) {
        return;
    }
    scratch.clear();
    scratch.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let takes_right = is_greater(scratch[left], items[right]);
        items[left + right - middle] = if takes_right { items[right] } else { scratch[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
    }
    items[left + right - middle..right].copy_from_slice(&scratch[left..]);
}

fn insertion_sort<T: Copy>(items: &mut [T], is_greater: &mut impl FnMut(T, T) -> bool) {
    for next in 1..items.len() {
        let item = items[next];
        let mut hole = next;
        while hole > 0 && is_greater(items[hole - 1], item) {
            items[hole] = items[hole - 1];
            hole -= 1;
        }
        items[hole] = item;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seeded(mut state: u64) -> impl FnMut() -> u64 {
        move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            state >> 33
        }
    }

    #[test]
    fn equal_items_keep_their_order() {
        let mut random = seeded(1);
        for length in 0..200 {
            let mut items: Vec<_> = (0..length).map(|position| (random() % 10, position)).collect();
            let mut expected = items.clone();
            expected.sort();
            merge_sort(&mut items, |left, right| left.0 > right.0);
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn a_random_order_loses_nothing() {
        let mut random = seeded(2);
        for length in 0..200 {
            let mut items: Vec<_> = (0..length).collect();
            merge_sort(&mut items, |_, _| random().is_multiple_of(2));
            items.sort();
            assert!(items.into_iter().eq(0..length));
        }
    }
}
