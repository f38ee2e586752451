//! The sort for orders that cannot be trusted: quicksort, with insertion for short runs.
//!
//! PHP's comparison is not transitive, and a callback may answer anything, so the result depends on which questions
//! are asked. These are the ones that php asks, in its order and each the same way round, as callbacks that log their
//! arguments show. Whatever the answers, the result is a permutation of the input.

/// Runs up to this long are sorted by insertion.
const SHORT_RUN: usize = 16;
/// From this length on, the pivot is the median of five items instead of three.
const LONG_RUN: usize = 1024;
/// From this position on, insertion searches backwards in steps of two.
const FIRST_STRIDING: usize = 6;

/// Sorts `items`. It is stable only if `is_greater` breaks ties.
pub fn hybrid_sort<T: Copy>(items: &mut [T], mut is_greater: impl FnMut(T, T) -> bool) {
    quicksort(items, &mut is_greater);
}

fn quicksort<T: Copy>(mut items: &mut [T], is_greater: &mut impl FnMut(T, T) -> bool) {
    while items.len() > SHORT_RUN {
        let pivot = partition(items, is_greater);
        let (before, rest) = items.split_at_mut(pivot);
        let after = &mut rest[1..];
        // Recursing only into the shorter side bounds the depth.
        let (shorter, longer) = if before.len() < after.len() { (before, after) } else { (after, before) };
        quicksort(shorter, is_greater);
        items = longer;
    }
    match items.len() {
        length @ 3..=5 => sort_sample(items, &[0, 1, 2, 3, 4][..length], is_greater),
        _ => insertion_sort(items, is_greater),
    }
}

/// Sorts the items at three or more `places` among themselves.
fn sort_sample<T: Copy>(items: &mut [T], places: &[usize], is_greater: &mut impl FnMut(T, T) -> bool) {
    let (first, second, third) = (places[0], places[1], places[2]);
    if !is_greater(items[first], items[second]) {
        sink(items, &places[..3], is_greater);
    } else if is_greater(items[third], items[second]) {
        items.swap(first, second);
        sink(items, &places[1..3], is_greater);
    } else {
        items.swap(first, third);
    }
    for count in 4..=places.len() {
        sink(items, &places[..count], is_greater);
    }
}

/// Moves the item at the last of `places` back past those that are greater.
fn sink<T: Copy>(items: &mut [T], places: &[usize], is_greater: &mut impl FnMut(T, T) -> bool) {
    for pair in places.windows(2).rev() {
        if !is_greater(items[pair[0]], items[pair[1]]) {
            break;
        }
        items.swap(pair[0], pair[1]);
    }
}

/// Moves the lesser items before a pivot and the greater ones after it, and gives its position.
fn partition<T: Copy>(items: &mut [T], is_greater: &mut impl FnMut(T, T) -> bool) -> usize {
    let (middle, last) = (items.len() / 2, items.len() - 1);
    if items.len() < LONG_RUN {
        sort_sample(items, &[0, middle, last], is_greater);
    } else {
        let quarter = middle / 2;
        sort_sample(items, &[0, quarter, middle, middle + quarter, last], is_greater);
    }
    // The first and the last item are now on their sides. The pivot waits next to the first.
    items.swap(1, middle);
    let pivot = items[1];
    let (mut low, mut high) = (2, last);
    while low < high {
        if !is_greater(pivot, items[low]) {
            high -= 1;
            while low < high && is_greater(items[high], pivot) {
                high -= 1;
            }
            if low == high {
                break;
            }
            items.swap(low, high);
        }
        low += 1;
    }
    items.swap(1, low - 1);
    low - 1
}

fn insertion_sort<T: Copy>(items: &mut [T], is_greater: &mut impl FnMut(T, T) -> bool) {
    for next in 1..items.len() {
        let (sorted, item) = (&items[..next], items[next]);
        let place = if next < FIRST_STRIDING {
            sorted.iter().rposition(|&earlier| !is_greater(earlier, item)).map_or(0, |lesser| lesser + 1)
        } else {
            place_by_strides(sorted, item, is_greater)
        };
        items.copy_within(place..next, place + 1);
        items[place] = item;
    }
}

/// Where `item` belongs in `sorted`, looking at every other item from the end.
fn place_by_strides<T: Copy>(sorted: &[T], item: T, is_greater: &mut impl FnMut(T, T) -> bool) -> usize {
    let mut greater = sorted.len() - 1;
    if !is_greater(sorted[greater], item) {
        return sorted.len();
    }
    while greater >= 2 {
        if !is_greater(sorted[greater - 2], item) {
            return if is_greater(sorted[greater - 1], item) { greater - 1 } else { greater };
        }
        greater -= 2;
    }
    usize::from(greater == 1 && is_greater(item, sorted[0]))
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
    fn a_total_order_is_followed() {
        let mut random = seeded(1);
        for length in (0..200).chain([1023, 1024, 3000]) {
            let mut items: Vec<_> = (0..length).map(|position| (random() % 10, position)).collect();
            let mut expected = items.clone();
            expected.sort();
            hybrid_sort(&mut items, |left, right| left > right);
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn a_random_order_loses_nothing() {
        let mut random = seeded(2);
        for length in (0..200).chain([1023, 1024, 3000]) {
            let mut items: Vec<_> = (0..length).collect();
            hybrid_sort(&mut items, |_, _| random().is_multiple_of(2));
            items.sort();
            assert!(items.into_iter().eq(0..length));
        }
    }
}
