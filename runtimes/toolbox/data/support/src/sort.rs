//! Sorting by a comparison that need not be an order.

/// Sorts as the GNU C library's `qsort` does. A program's own comparison may fail or contradict
/// itself, and the standard sorts allow neither.
pub fn merge_sort<T, E>(
    mut items: Vec<T>,
    belongs_after: &mut dyn FnMut(&T, &T) -> Result<bool, E>,
) -> Result<Vec<T>, E> {
    let count = items.len();
    if count < 2 {
        return Ok(items);
    }
    let second = items.split_off(count / 2);
    let mut first = merge_sort(items, belongs_after)?.into_iter().peekable();
    let mut second = merge_sort(second, belongs_after)?.into_iter().peekable();
    let mut merged = Vec::with_capacity(count);
    while let Some((a, b)) = first.peek().zip(second.peek()) {
        merged.extend(if belongs_after(a, b)? { second.next() } else { first.next() });
    }
    merged.extend(first.chain(second));
    Ok(merged)
}
