//! Sorting that cannot panic, as the sorts of `core` can.

use bytemuck::Pod;

use crate::memory::Cells;

/// Sorts `items` by Shell's method, and gives them back.
pub(crate) fn sort<T: Pod + Ord>(items: &mut [T]) -> &mut [T] {
    let mut gap = items.len();
    while gap > 1 {
        gap = (gap / 3) | 1;
        for mut at in gap..items.len() {
            let item = items.at(at);
            while at >= gap && items.at(at - gap) > item {
                items.put(at, items.at(at - gap));
                at -= gap;
            }
            items.put(at, item);
        }
    }
    items
}
