//! SavvyCAN's CSV: `Time Stamp,ID,Extended,Dir,Bus,LEN,D1,...`, in older files without `Dir`.

use super::log::{Dialect, Line};
use crate::traces::fields::{fold, integer};
use crate::traces::frame::{Logged, Time};
use crate::traces::head::Head;
use crate::traces::notation::number;

pub struct SavvyCan;

pub fn begins(head: &Head) -> bool {
    head.lines().any(is_header)
}

fn is_header(line: &str) -> bool {
    line.trim_start_matches([' ', '"']).starts_with(['T', 't'])
        && fold(line).starts_with("timestampidextended")
}

impl Dialect for SavvyCan {
    const EXAMPLE: &str = "1000,00000123,false,Rx,0,2,00,FF";

    fn parse<'a>(&mut self, line: &'a str) -> Option<Line<'a>> {
        let mut cells = line.split([',', ';', '\t']).map(|cell| cell.trim_matches([' ', '"']));
        if is_header(line) || cells.clone().all(str::is_empty) {
            return Some(Line::Remark);
        }
        let (time, id, extended) = (cells.next()?, cells.next()?, cells.next()?);
        let is_extended = extended.eq_ignore_ascii_case("true") || extended == "1";
        let mut frame = Logged::new(integer(id, true)?.try_into().ok()?, is_extended)?;
        frame.time =
            number(time).map_or(Time::Text(time), |micros| Time::Nanos(micros / 1_000_000));
        frame.bus = cells.find(|cell| !cell.ends_with(['x', 'X']))?;
        // Of a longer frame, it may write only eight bytes.
        let length = cells.next()?.parse().ok()?;
        let is_short = length > 8 && cells.clone().nth(8).is_none_or(str::is_empty);
        frame.fill(cells, if is_short { 8 } else { length }, 16)?;
        Some(Line::Frame(frame))
    }
}
