//! Measures how alike two strings are.

use sengi_core::{Reference, Throws, builtin};

#[builtin(pure)]
fn levenshtein(
    string1: &[u8],
    string2: &[u8],
    #[default(1)] insertion_cost: i64,
    #[default(1)] replacement_cost: i64,
    #[default(1)] deletion_cost: i64,
) -> i64 {
    // The cost of turning what has been read of the first string into each prefix of the second.
    let mut costs: Vec<i64> = (0..=string2.len() as i64).map(|length| length.wrapping_mul(insertion_cost)).collect();
    for from in string1 {
        let mut diagonal = costs[0];
        costs[0] = diagonal.wrapping_add(deletion_cost);
        let mut left = costs[0];
        for (to, cost) in string2.iter().zip(&mut costs[1..]) {
            let replaced = diagonal.wrapping_add(if from == to { 0 } else { replacement_cost });
            left = replaced.min(cost.wrapping_add(deletion_cost)).min(left.wrapping_add(insertion_cost));
            diagonal = std::mem::replace(cost, left);
        }
    }
    costs[string2.len()]
}

#[builtin]
fn similar_text(string1: &[u8], string2: &[u8], #[optional] percent: Option<&Reference>) -> Throws<usize> {
    let common = common_bytes(string1, string2);
    if let Some(percent) = percent {
        percent.set(common as f64 * 200.0 / (string1.len() + string2.len()).max(1) as f64)?;
    }
    Ok(common)
}

/// The first longest common substring, and the same again on both sides of it.
fn common_bytes(left: &[u8], right: &[u8]) -> usize {
    let (mut total, mut pending) = (0, vec![(left, right)]);
    while let Some((left, right)) = pending.pop() {
        let (mut longest, mut starts) = (0, (0, 0));
        for (left_start, right_start) in (0..left.len()).flat_map(|one| (0..right.len()).map(move |two| (one, two))) {
            let length =
                left[left_start..].iter().zip(&right[right_start..]).take_while(|(one, two)| one == two).count();
            if length > longest {
                (longest, starts) = (length, (left_start, right_start));
            }
        }
        if longest > 0 {
            total += longest;
            pending.push((&left[..starts.0], &right[..starts.1]));
            pending.push((&left[starts.0 + longest..], &right[starts.1 + longest..]));
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_weighted() {
        assert_eq!(levenshtein(b"kitten", b"sitting", 1, 1, 1), 3);
        assert_eq!(levenshtein(b"ab", b"b", 1, 1, 5), 5);
    }

    #[test]
    fn similarity_depends_on_the_order() {
        assert_eq!((common_bytes(b"bafoobar", b"barfoo"), common_bytes(b"barfoo", b"bafoobar")), (5, 3));
    }
}
