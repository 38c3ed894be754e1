//! Vectors that grow with the size of a source.
//!
//! The first touch of a page of memory costs as much as reading several lines. Room that is never
//! touched costs nothing, while each move of the items touches new pages, so they grow in long strides.

use super::Name;

/// Appends an item.
#[inline(always)]
pub(crate) fn append<T>(items: &mut Vec<T>, item: T) {
    if items.len() == items.capacity() {
        make_room(items, 1);
    }
    items.push(item);
}

/// The entry for a name in a table that grows as needed.
#[inline(always)]
pub(crate) fn entry<T: Clone + Default>(table: &mut Vec<T>, name: Name) -> &mut T {
    if name.0 as usize >= table.len() {
        lengthen(table, name.0 as usize + 64);
    }
    &mut table.as_mut_slice()[name.0 as usize]
}

#[cold]
fn lengthen<T: Clone + Default>(table: &mut Vec<T>, length: usize) {
    if length > table.capacity() {
        make_room(table, length - table.len());
    }
    table.resize(length, T::default());
}

#[cold]
fn make_room<T>(items: &mut Vec<T>, least: usize) {
    items.reserve((items.len() * 15).clamp(32, 1 << 20).max(least));
}
