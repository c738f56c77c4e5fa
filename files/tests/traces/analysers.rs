//! What logic analysers decode: sigrok's annotations and Saleae's tables.

use crate::events::frames;
use crate::reading::{reads, refuses, saved_forms, summary, try_read};

const I2C: &str = "\
10-10 i2c-1: Start
19-20 i2c-1: 0
11-19 i2c-1: Address write: 15
20-21 i2c-1: ACK
21-29 i2c-1: Data write: A2
30-30 i2c-1: Stop
900-900 i2c-1: Start
901-909 i2c-1: Address read: 34
910-910 i2c-1: Stop
990-990 i2c-1: Start
991-999 i2c-1: Address read: 34
";

#[test]
fn i2c_gives_whole_transfers_with_addresses_and_without_data() {
    let transfers = ["Start Address␣write:␣15 ACK Data␣write Stop", "Start Address␣read:␣34 Stop"];
    saved_forms(I2C).iter().for_each(|bytes| reads("t.txt", bytes, &transfers));
    let unnumbered: Vec<_> = I2C.lines().map(|line| line.split_once(' ').unwrap().1).collect();
    reads("t.txt", unnumbered.join("\n"), &transfers);
    assert!(
        summary("t.txt", I2C).contains("skipped 2 annotations of a transfer that the end cuts")
    );
}

#[test]
fn flags_overrule_the_transfers() {
    reads("t.txt --no-case --event value&F0", I2C, &["10 A0 30 30"]);
    let flags = "t.txt --where word=Address --event value --split-gap 100us";
    refuses(flags, I2C, &["--time-unit"]);
    reads(&format!("{flags} --time-unit 1MHz"), I2C, &["15", "34 34"]);
}

#[test]
fn other_decoders_lose_their_data_too() {
    let usb = "usb_packet-1: SOF 17\nusb_packet-1: IN ADDR 2 EP 0\nusb_packet-1: DATA1 [ 04 03 ]\n";
    reads("t.txt", usb, &["SOF IN␣ADDR␣2␣EP␣0 DATA1"]);
    reads("t.txt", "uart-1: 4F\nuart-1: 4B\n", &["4F 4B"]);
    refuses(
        "t.txt --format sigrok",
        "uart-1: 4F\nsrd: oops\nuart-1: 4B\n",
        &["t.txt:2", "annotation"],
    );
}

#[test]
fn a_recording_of_signals_gets_the_command_that_decodes_it() {
    refuses("it's.sr", b"PK\x03\x04", &[r"sigrok-cli -i 'it'\''s.sr' -P i2c"]);
}

#[test]
fn saleae_tables_need_no_flags() {
    let i2c = "name,type,start_time,duration,\"ack\",\"address\",\"read\",\"data\"\n\
        I2C,start,0.1,0,,,,\nI2C,address,0.2,0,true,0x50,false,\nI2C,data,0.3,0,true,,,0x07\n\
        I2C,stop,0.4,0,,,,\nI2C,start,0.5,0,,,,\nI2C,stop,0.6,0,,,,\n";
    let traces = ["start address/0x50/false/true data/true stop", "start stop"];
    saved_forms(i2c).iter().for_each(|bytes| reads("t.csv", bytes, &traces));
    reads("t.csv", format!("Bench 2\n{i2c}"), &traces);
    reads("t.csv", "name,type,start_time,duration,case,event\nx,y,1,1,7,a\n", &["a"]);
    let older = "Time [s],Packet ID,Address,Data,Read/Write,ACK/NAK\n9.8e-005,0,0xD0,0x72,Write,ACK\n\
        0.2,1,0xD1,0x00,Read,ACK\n0.3,1,0xD1,0x2A,Read,NAK\n";
    reads("t.txt", older, &["0xD0/Write/ACK", "0xD1/Read/ACK 0xD1/Read/NAK"]);
    reads(
        "t.txt",
        "Time [s],Packet ID,MOSI,MISO\n0.1,0,0x05,0xFF\n0.2,1,0x06,0xFF\n",
        &["0x05", "0x06"],
    );
}

#[test]
fn every_byte_that_was_sent_is_a_symbol() {
    let row = |byte| format!("S,data,1,0,\"{byte}\"\n");
    let serial = "name,type,start_time,duration,data\n".to_owned()
        + &["a", " ", "\t", "\r", "\n", ",", "b"].map(row).concat();
    reads("t.csv", &serial, &["a ␣ ␉ ␍ ␊ , b"]);
    reads("t.csv --no-case --event data", &serial, &["a ␣ ␉ ␍ ␊ , b"]);
    reads("t.txt", "spi-1: 9F 00\nspi-1: 9F 20 BA\n", &["9F 00 9F 20 BA"]);
    reads("t.txt", "uart-1: x\nuart-1:  \nuart-1: (\nuart-1: [0A]\n", &["x ␣ ( [0A]"]);
}

#[test]
fn what_pulseview_exports_is_read_as_sigrok() {
    let export = I2C.replace("i2c-1:", "I²C: Address/Data:");
    assert_eq!(try_read("t.txt", export.as_bytes()), try_read("t.txt", I2C.as_bytes()));
}

#[test]
fn saleae_gives_the_frames_of_a_can_bus() {
    let table = "name,type,start_time,duration,identifier,extended,data,crc\n\
        C,crc_field,0.0,0,,,,0x1\nC,identifier_field,0.5,0,0x7B,,,\nC,data_field,0.6,0,,,0x0A,\n\
        C,data_field,0.7,0,,,0xFF,\nC,crc_field,0.8,0,,,,0x1\nC,identifier_field,1,0,0x7B,true,,\n\
        C,crc_field,1.1,0,,,,0x1\nC,identifier_field,2,0,0x7B,,,\n";
    assert_eq!(frames("", table), ["500000 7B#0AFF", "1000000 8000007B#"]);
    assert!(summary("t.csv", table).contains("skipped 2 frames"));
    let export = "Time [s],Packet,Type,Identifier,Control,Data\n0.5,0,DATA,0x07B,0x2,0x0A 0xFF\n";
    assert_eq!(frames("", export), ["500000 7B#0AFF"]);
}
