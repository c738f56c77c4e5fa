//! What logic analysers decode: sigrok's annotations and Saleae's tables.

use crate::reading::{reads, refuses, saved_forms, summary};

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
    refuses("t.txt --format sigrok", "uart-1: 4F\nsrd: oops\n", &["t.txt:2", "annotation"]);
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
fn a_blank_on_a_serial_line_is_a_symbol() {
    let serial =
        "name,type,start_time,duration,data\nS,data,1,0,\"a\"\nS,data,2,0,\" \"\nS,data,3,0,b\n";
    reads("t.csv", serial, &["a ␣ b"]);
    reads("t.csv --no-case --event data", serial, &["a ␣ b"]);
}
