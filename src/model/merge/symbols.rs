//! What a merged model holds for each symbol: its name, key, sender, timing and payload.

use bytemuck::Pod;

use super::ticks::Ticks;
use crate::memory::{Arena, Cells};
use crate::model::limits::{Pauses, Period, Rhythm};
use crate::model::name_list::{INDEX_STRIDE, NameView};
use crate::model::pairing::{Pairing, Side};
use crate::model::payload::Payload;
use crate::model::view::Model;
use crate::{Result, Symbol};

pub(super) fn memory_for(models: [&Model; 2]) -> usize {
    // Besides these: a key, a sender, a place in the index, and the length of a name or a number for one.
    let each = size_of::<(Period, Rhythm, Payload)>() + 20;
    let text = |model: &Model| model.names.iter().map(<[_]>::len).sum::<usize>();
    models.iter().map(|model| each * model.known_symbols() + text(model) + 4).sum()
}

impl<'a> Model<'a> {
    /// Replaces all that it holds for each symbol by what the two models do.
    pub(super) fn join_symbols(&mut self, pairing: &Pairing, arena: &mut Arena<'a>) -> Result<()> {
        let has = |part: fn(&Model) -> bool| pairing.models.into_iter().any(part);
        let key = |symbol| {
            let keys = owners(pairing, symbol).filter(|(_, model, _)| model.keys().len() > 0);
            keys.map(|(_, model, own)| model.live.keys.at(own.into())).next()
        };
        let has_keys = pairing.symbols().all(|symbol| key(symbol).is_some());
        self.set_keys(list(pairing, arena, has_keys, |symbol| key(symbol).unwrap_or(0))?);
        self.set_senders(list(pairing, arena, self.has_senders(), |it| pairing.sender(it))?);

        // Keys stand for names better than numbers do.
        let is_named = |symbol| owners(pairing, symbol).any(|(_, model, _)| model.has_names());
        let has_names = has(|it| it.has_names()) && (!has_keys || pairing.symbols().all(is_named));
        self.names = if has_names { names(pairing, arena)? } else { NameView::Numbers };

        let ticks = |side| Ticks::of(pairing, side);
        let periods =
            list(pairing, arena, has(|it| !it.live.periods.words.is_empty()), |symbol| {
                let all = owners(pairing, symbol)
                    .map(|(side, it, own)| ticks(side).period(it.period(own)));
                all.reduce(Period::or).filter(|it| it.least <= it.most).unwrap_or(Period::FREE)
            })?;
        self.set_timing(ticks(Side::First).to, &[], periods);

        let rhythms = list(pairing, arena, has(|it| it.has_rhythms()), |symbol| {
            let all =
                owners(pairing, symbol).map(|(side, it, own)| ticks(side).rhythm(it.rhythm(own)));
            let rhythm = all.reduce(Rhythm::or).unwrap_or(Rhythm::FREE);
            let is_in_both = Side::BOTH.iter().all(|&side| pairing.uses(side, symbol));
            Rhythm { is_required: rhythm.is_required.min(is_in_both.into()), ..rhythm }
        })?;
        // A model without rhythms has never objected to a pause.
        let [first, second] = Side::BOTH.map(|side| match side.of(pairing.models) {
            model if model.has_rhythms() || rhythms.is_empty() => {
                ticks(side).pauses(model.pauses())
            }
            _ => Pauses::from_bits(u32::MAX),
        });
        self.set_rhythms(rhythms, first.or(second));

        self.set_payloads(list(pairing, arena, has(|it| it.has_payloads()), |symbol| {
            let all = owners(pairing, symbol).map(|(_, model, own)| model.payload(own));
            all.reduce(Payload::or).unwrap_or(Payload::FREE)
        })?);
        Ok(())
    }
}

/// The models that know a joint symbol, and what each calls it.
fn owners<'p>(
    pairing: &'p Pairing,
    symbol: Symbol,
) -> impl Iterator<Item = (Side, &'p Model<'p>, Symbol)> {
    let owner = move |side: Side| Some((side, side.of(pairing.models), pairing.own(side, symbol)?));
    Side::BOTH.into_iter().filter_map(owner)
}

/// An item for each joint symbol, or none.
fn list<'a, T: Pod>(
    pairing: &Pairing,
    arena: &mut Arena<'a>,
    is_wanted: bool,
    item: impl Fn(Symbol) -> T,
) -> Result<&'a [T]> {
    let items = arena.take(if is_wanted { pairing.symbols().len() } else { 0 })?;
    pairing.symbols().zip(items.iter_mut()).for_each(|(symbol, place)| *place = item(symbol));
    Ok(items)
}

/// The names as a file holds them.
fn names<'a>(pairing: &Pairing, arena: &mut Arena<'a>) -> Result<NameView<'a>> {
    let names = pairing.symbols().filter_map(|symbol| {
        let (_, model, own) = owners(pairing, symbol).min_by_key(|(_, it, _)| !it.has_names())?;
        Some(model.name(own))
    });
    let list: &mut [u8] = arena.take(names.clone().map(|name| 2 + name.as_bytes().len()).sum())?;
    let index = arena.take(pairing.symbols().len().saturating_sub(1) / INDEX_STRIDE)?;
    let mut end = 0usize;
    for (symbol, name) in names.enumerate() {
        if symbol > 0 && symbol % INDEX_STRIDE == 0 {
            index.put(symbol / INDEX_STRIDE - 1, (end as u32).to_le_bytes());
        }
        for &byte in (name.as_bytes().len() as u16).to_le_bytes().iter().chain(name.as_bytes()) {
            list.put(end, byte);
            end += 1;
        }
    }
    Ok(NameView::Saved { list, index })
}
