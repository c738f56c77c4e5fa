//! A table, or the groups of a pattern, whose rows are CAN frames.

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::log::{ERROR_FRAME, Lengths};
use crate::symbols::excerpt;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Row, Schema, called, fold, hexadecimal_digits, matching, plain_name};
use crate::traces::format::Format;
use crate::traces::frame::{self, Logged, Time};
use crate::traces::options::Options;
use crate::traces::piece::Payload;
use crate::traces::pipeline::Pipeline;
use crate::traces::pipeline::roles::has_event;
use crate::traces::sources::edges::Edges;

/// The usual names, in lower case without punctuation. An earlier one wins.
const SURE_IDS: &str = "canid canidhex arbitrationid arbid";
const IDS: &str = "id idhex identifier frameid messageid msgid";
const DATA: &str = "data datahex databytes payload bytes";
/// The same for the first of a column for each byte.
const FIRST_BYTES: &str = "d0 d1 b0 b1 byte0 byte1 data0 data1";
const LENGTHS: &str = "datalength dlc len length";
const BUSES: &str = "bus buschannel channel ch interface";
/// The header of python-can, which writes the data in Base64.
const PYTHON_CAN: &str = "timestamp,arbitration_id,extended,remote,error,dlc,data";

/// Where the parts of a frame stand.
pub struct Columns {
    id: usize,
    data: Vec<usize>,
    is_base64: bool,
    time: Option<usize>,
    length: Option<usize>,
    bus: Option<usize>,
    /// Those that say yes or no.
    extended: Option<usize>,
    remote: Option<usize>,
    error: Option<usize>,
    /// How many fields a frame has of its own.
    own: usize,
    lengths: Lengths,
    texts: [String; 3],
}

impl Columns {
    /// The columns of frames, if flags or the names say that the rows are such.
    pub fn find(names: &[String], options: &Options) -> Result<Option<Self>> {
        let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
        let usual = |list: &str| list.split(' ').find_map(|it| folded.iter().position(|x| x == it));
        let schema = Schema { names: names.to_vec(), ..Schema::default() };
        let named = |flag, name: &Option<String>| -> Result<_> {
            Ok(name.as_ref().map(|name| schema.field(flag, name)).transpose()?.map(|it| it.column))
        };
        let data = named("data", &options.data)?.or(usual(DATA)).or(usual(FIRST_BYTES));
        // Events that are named after columns of the table leave it an ordinary one.
        let is_column = |name: &String| !called(names, plain_name(name)).is_empty();
        let is_free = match &options.event[..] {
            [] => options.trace.is_none() && !has_event(names),
            fields => !fields.iter().all(is_column),
        };
        let found = usual(SURE_IDS).or(usual(IDS).filter(|_| data.is_some()));
        let found = found.filter(|_| is_free || options.data.is_some());
        let Some(id) = named("id", &options.id)?.or(found) else {
            ensure!(options.data.is_none(), "--data needs --id, the field with the identifier");
            return Ok(None);
        };
        // A name that ends in a digit is the first of several.
        let stem = |at: usize| folded[at].trim_end_matches(|it: char| it.is_ascii_digit());
        let is_byte = |first: usize, at: usize| stem(at) == stem(first) && stem(at) != folded[at];
        let run =
            |first| (first..names.len()).take_while(move |&at| at == first || is_byte(first, at));
        let times = matching(&folded, |name| name.starts_with("time") || name == "ts");
        Ok(Some(Self {
            id,
            data: data.into_iter().flat_map(run).collect(),
            is_base64: names.join(",") == PYTHON_CAN,
            time: times.first().copied(),
            length: usual(LENGTHS),
            bus: usual(BUSES),
            extended: usual("extended ide isextended"),
            remote: usual("remote rtr"),
            error: usual("error"),
            own: frame::schema().names.len(),
            lengths: Lengths::new(),
            texts: Default::default(),
        }))
    }

    /// The fields that rows with these `names` have.
    pub fn fields(names: Vec<String>, options: &Options) -> Vec<String> {
        let options = &options.fit(Format::Csv, Some(&names));
        let are_frames = Self::find(&names, options).is_ok_and(|columns| columns.is_some());
        if are_frames { Self::schema(&names).names } else { names }
    }

    /// A frame's fields, and after them those of the table.
    fn schema(names: &[String]) -> Schema {
        let mut schema = Schema { decimal_comma: true, keeps_order: true, ..frame::schema() };
        let other = |name: &String| if schema.names.contains(name) { "" } else { name }.to_owned();
        schema.names.extend(names.iter().map(other).collect::<Vec<_>>());
        schema
    }

    pub fn pipeline<'a, 'b>(
        &self,
        names: &[String],
        unit: &'static str,
        traces: &'a mut Assembler<'b>,
    ) -> Result<Pipeline<'a, 'b>> {
        let shown = |part, at: Option<&usize>| Some(format!("{part} `{}`", excerpt(&names[*at?])));
        let parts =
            [("id", Some(&self.id)), ("data", self.data.first()), ("time", self.time.as_ref())];
        let parts: Vec<_> = parts.into_iter().filter_map(|(part, at)| shown(part, at)).collect();
        traces.remarks.notes.push(format!("each {unit} is a CAN frame: {}", parts.join(", ")));
        let mut schema = Self::schema(names);
        schema.preset.iter_mut().for_each(|preset| preset.time = self.time.and(preset.time));
        Pipeline::new(&schema, unit, traces)
    }

    /// Hands on the frame in `row`. `is_unended` says that the file ends in it.
    pub fn take(
        &mut self,
        (row, is_unended): (&(impl Row + ?Sized), bool),
        edges: &mut Edges,
        pipeline: &mut Pipeline,
    ) -> Result<()> {
        match self.frame(row, is_unended) {
            Ok(Some(frame)) => {
                edges.record(pipeline.traces()).and_then(|()| pipeline.take(&frame))?
            }
            Ok(None) => pipeline.skip(ERROR_FRAME),
            Err(error) => edges.stray(error, pipeline.traces())?,
        }
        Ok(())
    }

    /// The frame in `row`, unless that tells of an error on the bus.
    fn frame<'a, R: Row + ?Sized>(
        &'a mut self,
        row: &'a R,
        is_unended: bool,
    ) -> Result<Option<Framed<'a, R>>> {
        let [text, time, bus] = &mut self.texts;
        let cell = |column: Option<usize>, out: &mut String| {
            out.clear();
            column.map_or(Ok(()), |column| row.append(column, out))
        };
        let mut is_set = |column| {
            cell(column, text).is_ok() && (text == "1" || text.eq_ignore_ascii_case("true"))
        };
        if is_set(self.error) {
            return Ok(None);
        }
        let (is_extended, is_remote) = (is_set(self.extended), is_set(self.remote));
        cell(Some(self.id), text)?;
        let digits = hexadecimal_digits(text).unwrap_or(text);
        let id = u32::from_str_radix(digits.trim_end_matches(['x', 'h']), 16).ok();
        let frame = id.and_then(|id| Logged::new(id, is_extended || digits.ends_with('x')));
        let mut frame = frame.with_context(|| wrong(text, "a CAN identifier in hexadecimal"))?;
        for &column in self.data.iter().filter(|_| !is_remote) {
            cell(Some(column), text)?;
            if self.is_base64 {
                let length = BASE64_STANDARD.decode_slice(&text, &mut frame.payload.bytes);
                frame.payload.length = length.map_err(|_| anyhow!(wrong(text, "Base64")))? as u32;
            } else {
                frame.fill_written(text).with_context(|| wrong(text, "bytes in hexadecimal"))?;
            }
        }
        cell(self.length.filter(|_| !self.data.is_empty()), text)?;
        let (stated, found) =
            (hexadecimal_digits(text).unwrap_or(text).parse().ok(), frame.payload.length);
        // Above 8 it may be a length or its code. A remote frame has a length and no bytes.
        if let Some(stated @ 0..=8) = stated {
            ensure!(
                found >= stated || found == 0 && !is_unended,
                "{found} of {stated} bytes are there"
            );
            frame.payload.length = found.min(stated);
        }
        frame.is_remote = is_remote || found == 0 && stated.is_some_and(|it| it > 0);
        ensure!(!self.lengths.is_cut_off(&frame, is_unended && stated.is_none()), "it is cut off");
        cell(self.time, time).and_then(|()| cell(self.bus, bus))?;
        (frame.time, frame.bus) = (Time::Text(time), bus);
        Ok(Some(Framed { frame, own: self.own, row }))
    }
}

fn wrong(text: &str, what: &str) -> String {
    format!(
        "`{}` is not {what}; name the fields of a CAN frame with --id and --data, \
         or for other events their field with --event",
        excerpt(text)
    )
}

/// A frame, and the row that it was made of.
struct Framed<'a, R: ?Sized> {
    frame: Logged<'a>,
    own: usize,
    row: &'a R,
}

impl<R: Row + ?Sized> Row for Framed<'_, R> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        match field.checked_sub(self.own) {
            Some(column) => self.row.append(column, out),
            None => self.frame.append(field, out),
        }
    }

    fn payload(&self) -> Option<&Payload> {
        Some(&self.frame.payload)
    }
}
