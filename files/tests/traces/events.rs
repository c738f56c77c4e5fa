//! What events bring besides their symbols, and events as they come.

use std::io::{self, Read};
use std::path::Path;

use posigram_files::symbols::Symbols;
use posigram_files::traces::{self, Extras, Piece, frame_key, frame_name};

use crate::reading::options;

/// What `show` makes of each piece, with times and frames.
pub fn pieces<T>(
    flags: &str,
    at_once: bool,
    bytes: impl AsRef<[u8]>,
    mut show: impl FnMut(Piece) -> T,
) -> Vec<T> {
    let (mut options, mut all) = (options(flags), Vec::new());
    options.extras = Extras { times: true, frames: true, at_once, ..Extras::default() };
    let mut sink = |piece: Piece| {
        all.push(show(piece));
        Ok(())
    };
    let names = &mut Symbols::default();
    traces::read(bytes.as_ref(), Path::new("-"), &options, names, &mut sink).unwrap();
    all
}

/// Each frame as `MICROSECONDS KEY#PAYLOAD`, after `gap` if frames were lost before it.
pub fn frames(flags: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    pieces(flags, false, bytes, |piece| {
        assert!(piece.source.has_frames);
        assert_eq!(piece.source.has_times, piece.time.is_some());
        let (frame, gap) = (piece.frame.unwrap(), if piece.after_gap { "gap " } else { "" });
        let micros = piece.time.map_or("-".into(), |nanos| (nanos / 1000).to_string());
        let payload: String = frame.payload.iter().map(|byte| format!("{byte:02X}")).collect();
        format!("{gap}{micros} {:X}#{payload}", frame.key)
    })
}

#[test]
fn a_frame_brings_its_key_its_payload_and_its_time() {
    let long = "AB".repeat(64);
    let log = format!(
        "(0.000001) can0 180#01\n(0.000002) can0 00000180##1{long}\n\
         DROPCOUNT: dropped 2 CAN frames on 'can0' socket (total drops 2)\n\
         (0.000003) can0 180#R\n(0.000004) can0 180#0203\n"
    );
    let [a, b, c, d] = ["1 180#01", &format!("2 80000180#{long}"), "gap 3 180#", "4 180#0203"];
    assert_eq!(frames("", &log), [a, b, c, d]);
    assert_eq!(frames("--event length", &log), [a, b, c, d]);
    assert_eq!(frames("--case id", &log), [a, c, d, b]);
    assert_eq!(frames("--case id", "can0 180 [1] 01\n"), ["- 180#01"]);
}

#[test]
fn frames_that_wait_in_a_temporary_file_stay_with_their_events() {
    let line = |rank: usize| format!("({rank}.0) can0 10{}#{:02X}\n", rank % 3, rank % 251);
    let log: String = (0..50_000).map(line).collect();
    let is_own = |piece: Piece| {
        usize::from(piece.frame.unwrap().payload[0]) == (piece.place.line as usize - 1) % 251
    };
    assert!(pieces("--case id", false, log, is_own) == [true; 50_000]);
}

#[test]
fn keys_and_names_stand_for_each_other() {
    for (key, name) in [(0x180, "180"), (0x8000_0180, "00000180"), (0x1fff_ffff, "1FFFFFFF")] {
        assert_eq!((frame_name(key), frame_key(name)), (name.into(), Some(key)));
    }
    assert_eq!(["800", "0180", "20000000", "abc", "+12"].map(frame_key), [None; 5]);
}

#[test]
fn the_pauses_of_candump_are_added_up() {
    let pauses =
        " (000.000000) can0 07B [0]\n (000.000900) can0 07B [0]\n (000.000100) can0 07B [0]\n";
    assert_eq!(frames("", pauses), ["0 7B#", "900 7B#", "1000 7B#"]);
    let two_buses = pauses.replace("900) can0", "900) can1");
    assert_eq!(frames("", two_buses), ["0 7B#", "900 7B#", "100 7B#"]);
}

#[test]
fn interleaved_cases_come_at_once_with_their_numbers() {
    let log = "case,event,time\nx,go,0\ny,go,0.5\nx,put,0.1\nx,go,3\n";
    let show = |piece: Piece| {
        assert!(piece.source.interleaves && piece.source.has_cases && piece.source.has_times);
        (piece.case, piece.place.line, piece.time.map(|nanos| nanos / 1_000_000), piece.last)
    };
    let events = pieces("", true, log, show);
    let (x, y) = (events[0].0, events[1].0);
    assert_ne!(x, y);
    let [a, b, c, d] = [(x, 2, 0), (y, 3, 500), (x, 4, 100), (x, 5, 3000)]
        .map(|(case, line, millis)| (case, line, Some(millis), false));
    assert_eq!(events, [a, b, c, d]);
    assert_eq!(pieces("--split-gap 1s", true, log, show), [a, b, c, (x, 5, None, true), d]);
}

#[test]
fn a_case_that_has_paused_is_ended_while_others_go_on() {
    let rows: String = (0..1000).map(|case| format!("{case},go,{case}\n")).collect();
    let mut open = 0;
    let count = |piece: Piece| {
        open += if piece.last { -1 } else { 1 };
        open
    };
    let open = pieces("--split-gap 5s", true, format!("case,event,time\n{rows}"), count);
    assert!(open.iter().all(|open| (1..20).contains(open)), "{open:?}");
}

#[test]
fn an_event_brings_its_sender() {
    let mut options = options("");
    for (sender, expected) in [("id", "18EA0321"), ("source", "21")] {
        options.extras.sender = Some(sender.into());
        let mut senders = Vec::new();
        let mut sink = |piece: Piece| {
            senders.extend(piece.sender.map(String::from));
            Ok(())
        };
        let (log, names) = (&b"(1.0) can0 18EA0321#\n"[..], &mut Symbols::default());
        traces::read(log, Path::new("-"), &options, names, &mut sink).unwrap();
        assert_eq!(senders, [expected]);
    }
}

#[test]
fn on_a_pipe_an_event_does_not_wait_for_the_next() {
    /// Has one part to give, and then fails where a pipe would wait.
    struct Open(Option<&'static str>);

    impl Read for Open {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.take().ok_or(io::ErrorKind::WouldBlock)?.as_bytes().read(buffer)
        }
    }

    let mut options = options("");
    options.extras.at_once = true;
    for start in
        ["(1.0) can0 123#\n", "case,event\n1,go\n", "go go go\n", "go\n", "ID,Data\n1,00\n"]
    {
        let (mut names, mut events) = (Symbols::from_names(["go"]).unwrap(), 0);
        let mut sink = |piece: Piece| {
            events += piece.symbols.len();
            Ok(())
        };
        traces::read(Open(Some(start)), Path::new("-"), &options, &mut names, &mut sink)
            .unwrap_err();
        assert!(events > 0, "{start}");
    }
}
