//! CAN logs.

use crate::events::frames;
use crate::reading::{reads, refuses, saved_forms, summary, try_read};

/// The same three frames in each format, with a pause before the last.
const LOGS: [&str; 10] = [
    "# a comment\n(10.000100) can0 07B#10FF\n(10.000900) can0 18EA0321#00 R\n(10.020000) can0 07B#\n",
    "(10.0001) can0 07B##110FF\n(10.0009) can0 18EA0321#00_9\n(10.02) can0 07B#R\n",
    " (000.000100)  can0       07B   [2]  10 FF   '..'\n (000.000900)  can0  18EA0321   [1]  00\n \
     (000.020000)  can0       07B   [0]  remote request\n",
    " (2025-03-01 10:00:00.000100)  can0  RX - -  07B  [02]  10 FF\n \
     (2025-03-01 10:00:00.000900)  can0  TX B -  18EA0321  [01]  00\n \
     (2025-03-01 10:00:00.020000)  can0  RX - -  07B   [0]\n",
    ";$FILEVERSION=1.1\n;  Start time\n 1) 0.1 Rx 007B 2 10 FF\n 2) 0.9 Tx 18EA0321 1 00\n \
     3) 1.0 Warng FFFFFFFF 4 00 00 00 08 BUSHEAVY\n 4) 20.0 Rx 007B 3 RTR\n",
    ";$FILEVERSION=2.1\n;$COLUMNS=N,O,T,B,I,d,R,L,D\n 1 0.100 DT 1 007B Rx - 2 10 FF\n \
     2 0.900 FD 1 18EA0321 Rx - 1 00\n 3 1.000 ER 1 - Rx - 5 04 00 02 00 00\n 4 20.000 RR 1 007B Rx - 2\n",
    "date Sat Mar 1 10:00:00 2025\nbase hex  timestamps absolute\nBegin Triggerblock\n \
     0.000000 Start of measurement\n 0.000100 1  7B  Rx   d 2 10 FF\n \
     0.000900 CANFD 1 Rx 18EA0321x Request 1 0 1 1 00 0 0 0\n 0.001 1 ErrorFrame\n \
     0.020000 1  7B  Rx   r\nEnd TriggerBlock\n",
    "base dec  timestamps relative\n 0.0201 1 Speed Rx d 2 16 255 Length = 0 BitCount = 0 ID = 123\n \
     0.0008 1 417989409x Tx d 1 0\n 0.0191 1 123 Rx d 0\n",
    "Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n100,0000007B,false,Rx,0,2,10,FF,\n\
     900,18EA0321,true,Tx,0,1,00,00,00,00,00,00,00,00,\n20000,0000007B,false,Rx,0,0,\n",
    "Time Stamp,ID,Extended,Bus,LEN,D1,D2\n100,0x7B,false,0,2,10,FF\n900,0x18EA0321,true,0,1,00\n\
     20000,0x7B,false,0,0\n",
];

#[test]
fn every_format_gives_the_same_fields() {
    for log in LOGS {
        saved_forms(log).iter().for_each(|bytes| reads("-", bytes, &["07B 18EA0321 07B"]));
        reads(
            "t.csv --split-gap 5ms --event id --event data",
            log,
            &["07B/10FF 18EA0321/00", "07B"],
        );
        reads("t.log --event pgn --event source --event destination", log, &["59904/21/03"]);
        reads("t.log --where id=0x7b --event b1&0F", log, &["0F"]);
    }
}

#[test]
fn logs_without_times_are_read_and_cannot_be_cut_at_pauses() {
    let old = "interface = can0, family = 29\n<0x07b> [2] 10 ff \n<0x18ea0321> [1] 00 \n";
    for log in [old, "  can0  07B   [2]  10 FF\n  can0  18EA0321   [1]  00\n"] {
        reads("t.txt --event id --event b0", log, &["07B/10 18EA0321/00"]);
        refuses("t.txt --split-gap 5ms", log, &["`time` is empty"]);
    }
}

#[test]
fn colours_and_pasted_blanks_change_nothing() {
    reads("t.log", "  \x1b[1m\x1b[31mcan0\x1b[0m  07B\u{a0}  [1]  10\n", &["07B"]);
}

#[test]
fn a_short_identifier_of_29_bits_is_another_symbol() {
    reads("t.log", "(1.0) can0 07B#\n(1.1) can0 0000007B#\n", &["07B 0000007B"]);
}

#[test]
fn the_summary_tells_of_error_frames_and_of_a_second_bus() {
    let told = summary("t.log", "(1.0) can0 07B#\n(1.1) can0 20000004#0000\n(1.2) can1 07B#\n");
    assert!(told.contains("skipped 1 line with an error frame"), "{told}");
    assert!(told.contains("`bus` is both `can0` and `can1`"), "{told}");
}

#[test]
fn a_damaged_frame_is_told_with_its_line() {
    for line in ["(1.1) can0 07B#1", "(1.1) can0 07", "can0 07B [3] 00", "can0 FFFFFFFF#", "hello"]
    {
        refuses(
            "t.log",
            format!("(1.0) can0 07B#\n{line}\n(1.2) can0 07B#\n"),
            &["t.log:2", "not a whole CAN frame"],
        );
    }
    refuses("t.log --event b64", LOGS[0], &["`b64`", "`pgn`"]);
}

#[test]
fn a_banner_above_and_a_cut_line_below_are_counted() {
    for log in LOGS {
        let untidy = format!("Connected to the adapter\n$ record can0\n{log}00 can\n");
        reads("t.log", &untidy, &["07B 18EA0321 07B"]);
        assert!(summary("t.log", &untidy).contains("skipped"), "{log}");
    }
    let whole = "(1.0) can0 07B#0102\n".repeat(3);
    for cut in 1.."(1.0) can0 07B#0102".len() {
        for log in [format!("{whole}{}", &whole[..cut]), format!("{}{whole}", &whole[cut..20])] {
            assert_eq!(frames("", &log), ["1000000 7B#0102"; 3], "{log}");
            assert!(summary("t.log", &log).contains("skipped 1 line"), "{log}");
        }
    }
    refuses("t.log", whole + &"hello\n".repeat(4), &["t.log:4", "`hello`"]);
    refuses("t.log --format candump", "hello\n", &["t.log:1", "`hello`"]);
}

#[test]
fn rarer_dialects_give_their_frames() {
    let asc = "base hex  no internal events logged\n -0.5 1 ABS Rx d 1 07 Length = 0 ID = 123\n \
        0.5 1 ADC Rx d 1 07 Length = 0 ID = 123x\n 1.0 1 ADC Rx d 1 07\n";
    assert_eq!(frames("", asc), ["-500000 7B#07", "500000 8000007B#07", "1000000 ADC#07"]);
    assert_eq!(frames("", " can0 07B [3] 03`02`01\n"), ["- 7B#010203"]);
    assert_eq!(frames("", "(5.25) RX0 7B [1] 01\n"), ["5250000 7B#01"]);
    let trc = ";$FILEVERSION=3.0\n;$COLUMNS=N,O,T,B,I,d,R,V,S,A,r,s,L,D\n \
        1 1.0 DT 1 07B Rx - - - - - - 1 07\n 2 2.0 XL 1 07B Rx - 00 01 00000002 0 0 0 07\n";
    assert_eq!(frames("", trc), ["1000 7B#07"]);
    let savvy = "Time Stamp,ID,Extended,Dir,Bus,LEN,D1\n5,7B,false,Rx,0,16,1,2,3,4,5,6,7,8,\n";
    assert_eq!(frames("", savvy), ["5 7B#0102030405060708"]);
}

#[test]
fn a_table_of_frames_is_a_can_log() {
    let tables = [
        ("", "Time,ID,Data Bytes\n0.5,0000007B,10 FF\n1,18EA0321,0\n"),
        ("", "No\tTime\tCAN ID\tLen\tData\n1\t0,5\t0x7b\t2\t0x10 ff\n2\t1\t0x18ea0321\t1\t0x00\n"),
        ("", "Timestamp;ID;DLC;D0;D1;Note\n0.5;7B;2;10;FF;a\n1;18EA0321;1;00;00;b\n"),
        (
            "",
            "timestamp,arbitration_id,extended,remote,error,dlc,data\n0.5,0x7b,0,0,0,2,EP8=\n\
             0.7,0x0,0,0,1,0,\n1,0x18ea0321,1,0,0,1,AA==\n",
        ),
        ("--id who --data what --time when", "when,who,what\n0.5,7B,10FF\n1,18EA0321,00\n"),
        ("--no-header --id 2 --data 3 --time 1 --time-unit ms", "500,7B,10FF\n1000,18EA0321,00\n"),
        (r"--pattern ^(?<time>\S+)␣R␣(?<id>\w+)(?<data>.*)", "0.5 R 7B 10 FF\n1 R 18EA0321 0\n"),
    ];
    for (flags, table) in tables {
        for bytes in saved_forms(table) {
            assert_eq!(frames(flags, bytes), ["500000 7B#10FF", "1000000 18EA0321#00"], "{table}");
        }
        reads(&format!("t.log {flags} --event pgn --event b0"), table, &["10 59904/00"]);
    }
    let table = "Time,Dir,ID,DLC,Data\n5,Rx,7B,1,01\n6,Tx,7C,1,02\n7,Rx,7D,2,03";
    reads("t.csv --where Dir=Rx", table, &["07B"]);
    refuses("t.csv --split-gap 1s", table, &["whole numbers", "--time-unit"]);
    refuses("t.csv", table.replace("7C", "7G") + " 04\n", &["t.csv:3", "`7G`", "--id"]);
    reads("t.csv --event data", "id,data\n1,up\n1,down\n", &["up down"]);
}

#[test]
fn a_log_that_is_not_read_is_named_with_what_to_do() {
    refuses("t.mf4", b"UnFinMF 4.11    \0\0\0\0", &["MF4", "can.logconvert 't.mf4'"]);
    let bare = "0.1 1 7B Rx d 1 07\n";
    refuses("t.asc", bare, &["ASC", "--format asc"]);
    reads("t.asc --format asc", bare, &["07B"]);
    let logs = [
        ("CAN Hacker", "@ TEXT @ 3 @\r0,5\t1\t00000004\t07B\t1\t07   \t00000000\t\r"),
        ("BUSMASTER", "***BUSMASTER Ver 3***\n00:00:00:500 Rx 1 0x7B s 1 07\n"),
    ];
    for (name, log) in logs {
        let message = try_read("t.trc", log.as_bytes()).unwrap_err();
        assert!(message.contains(name), "{message}");
        let pattern = message.split('\'').nth(1).unwrap().replace(' ', "␣");
        assert_eq!(frames(&format!("--pattern {pattern}"), log), ["500000 7B#07"]);
    }
    assert!(summary("t.log", "").contains("the file is empty"));
}
