//! The archive: for each kept edge, the top of its tree of futures.
//!
//! A tree grows far more slowly than the passages that it counts. So a small block can gather
//! hundreds of passages for every edge at once, and test each edge again as they come.
//!
//! The records lie in the order of the edges, at the end of the block. A record is its length and
//! then rows, all in LEB128. A row is the number of its parent cell, twice its number of cells plus
//! one if that is not all, and each cell's symbol plus one and count. Cells are numbered as they
//! come, after the root, which is 0.

use super::futures::{Futures, PART_ROW, WHOLE_ROW};
use super::log::{number_len, read_number, write_number};
use crate::memory::Cells;

/// The rows of the record at `at`, which moves to the next record.
pub(super) fn record<'a>(archive: &'a [u8], at: &mut usize) -> Option<&'a [u8]> {
    let length = read_number(archive, at)? as usize;
    *at += length;
    archive.get(*at - length..*at)
}

/// Adds `rows` to a tree that has only its root. `cells` counts the cells. It stops at a row that
/// does not fit or makes no sense, so any bytes give a tree.
pub(super) fn load(rows: &[u8], futures: &mut Futures, cells: &mut usize) -> Option<()> {
    let mut at = 0;
    let mut read = || read_number(rows, &mut at).map(|number| number as usize);
    loop {
        let (parent, size) = (read()?, read()?);
        let cell = futures.cells.get(..*cells)?.get(parent)?;
        (cell.child == 0 && usize::from(cell.depth) < super::futures::DEPTH).then_some(())?;
        futures.change(parent, |parent| parent.growth = PART_ROW);
        for _ in 0..size / 2 {
            let child = futures.reach(parent, (read()? as u16).wrapping_sub(1), cells)?;
            let count = read()?.min(MOST_COUNT) as u16;
            futures.change(child, |child| child.count = count);
        }
        if size % 2 == 0 {
            futures.change(parent, |parent| parent.growth = WHOLE_ROW);
        }
    }
}

/// No higher count is loaded, so that those of a forged archive cannot overflow.
const MOST_COUNT: usize = 4000;

/// Writes the record of a tree of `cells` cells at `at`, in `room` bytes, which is at least one.
///
/// It keeps the rows of the busiest cells. Of those that are equally busy, the shallow come first.
pub(super) fn store(
    futures: &mut Futures,
    cells: usize,
    archive: &mut [u8],
    at: &mut usize,
    room: usize,
) {
    let room = room.min(futures.cells.len()).min(1 << 13);
    let room = room - number_len(room as u32).min(room);
    // The bytes in the rows of the cells whose counts have each number of bits, high to low.
    let mut bytes = [0u16; 17];
    let rank = |futures: &Futures, cell| match cell {
        0 => 0,
        _ => futures.cell(cell).count.leading_zeros() as usize,
    };
    for cell in 0..cells {
        let size = row_len(futures, cell);
        futures.change(cell, |cell| (cell.waiting, cell.rival) = (size as u16, 0));
        if let Some(bytes) = bytes.get_mut(rank(futures, cell)) {
            *bytes = bytes.saturating_add(size as u16);
        }
    }
    let mut left = room as u16;
    for bytes in &mut bytes {
        *bytes = left.min(*bytes);
        left -= *bytes;
    }

    // A cell's `rival` is its number in the record, and its `waiting` the bytes in its row.
    let long = usize::from(room >= 1 << 7);
    let (start, mut numbered) = (*at, 0);
    *at += 1 + long;
    for parent in 0..cells {
        let (cell, rank) = (futures.cell(parent), rank(futures, parent));
        let Some(rest) = bytes.at(rank).checked_sub(cell.waiting) else { continue };
        if cell.child == 0 || parent != 0 && cell.rival == 0 {
            continue;
        }
        bytes.put(rank, rest);
        let size = 2 * futures.children(parent).count() as u32 + u32::from(cell.growth == PART_ROW);
        [cell.rival.into(), size].into_iter().for_each(|n| write_number(n, archive, at));
        let mut next = usize::from(cell.child);
        while let Some(child) = futures.cells.get_mut(next).filter(|_| next != 0) {
            numbered += 1;
            (child.rival, next) = (numbered, child.sibling.into());
            write_number(child.symbol.wrapping_add(1).into(), archive, at);
            write_number(child.count.into(), archive, at);
        }
    }
    let length = *at - start - 1 - long;
    archive.put(start, (length & 0x7F | long << 7) as u8);
    if long == 1 {
        archive.put(start + 1, (length >> 7) as u8);
    }
}

/// At least the bytes in the row of `parent`.
fn row_len(futures: &Futures, parent: usize) -> usize {
    let (mut size, mut bytes) = (0, 0);
    for child in futures.children(parent) {
        size += 2;
        bytes += number_len(child.symbol.wrapping_add(1).into()) + number_len(child.count.into());
    }
    if size == 0 {
        0
    } else {
        number_len(futures.cells.len() as u32 / 2) + number_len(size) + bytes
    }
}
