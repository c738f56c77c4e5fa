//! Captures, through `tshark`.

use crate::packets::*;
use crate::reading::{reads, refuses, summary};

const FLAGS: &str = "client/SYN server/SYN+ACK client/ACK server/PSH+ACK client/PSH+ACK \
                     server/PSH+ACK client/PSH+ACK client/FIN+ACK";

#[test]
fn tcp_gives_a_trace_for_each_connection_and_suggests_fields() {
    if !has_tshark() {
        return;
    }
    let mut packets = mail(25);
    packets.insert(0, ip(17, true, &[0x9c, 0x41, 0x9c, 0x42, 0, 9, 0, 0, 1]));
    reads("-", pcapng(RAW_IP, &packets), &[FLAGS, FLAGS]);
    let told = summary("t.pcap", pcap(RAW_IP, &packets));
    assert!(told.contains("skipped 1 packet without TCP"), "{told}");
    assert!(told.contains("saw smtp in 8 packets: try --event smtp.req.command"), "{told}");
}

#[test]
fn the_client_is_known_also_without_the_handshake() {
    if has_tshark() {
        let packets = connection(40_001, 7777, &[(false, b"a"), (true, b"b")]);
        reads("t.pcap --event direction", pcap(RAW_IP, &packets[3..]), &["server client client"]);
    }
}

#[test]
fn any_field_of_wireshark_plays_any_part() {
    if !has_tshark() {
        return;
    }
    let capture = pcap(RAW_IP, &mail(2525));
    let flags = "t.pcap --decode-as tcp.port==2525,smtp --event smtp.req.command";
    reads(flags, &capture, &["HELO QUIT", "HELO NOOP QUIT"]);
    let flags = format!("{flags} --case ip.src --where tcp.srcport=40002 --split-gap 3ms");
    reads(&flags, &capture, &["HELO", "NOOP QUIT"]);
    refuses("t.pcap --event smtp.nothing", &capture, &["t.pcap", "smtp.nothing"]);
}

#[test]
fn socketcan_has_the_fields_of_a_can_log() {
    if !has_tshark() {
        return;
    }
    let frames = [can(0x7e8, &[0x21, 1]), can(0x2000_0004, &[0; 8]), can(0x98fe_f100, &[0xab])];
    let capture = pcap(SOCKETCAN, &frames);
    reads("t.pcap", &capture, &["7E8 18FEF100"]);
    reads("t.pcap --event pgn --event b0&F0 --event can.len", &capture, &["20/2 65265/A0/1"]);
}

#[test]
fn a_damaged_capture_is_refused() {
    if has_tshark() {
        let capture = pcap(RAW_IP, &mail(25));
        refuses("t.pcap", &capture[..capture.len() - 9], &["t.pcap", "cut short"]);
        refuses("t.pcap", "HELO QUIT\nHELO NOOP QUIT\nQUIT\n", &["t.pcap", "tshark failed"]);
    }
}
