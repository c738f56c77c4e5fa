//! Captures, through `tshark`.

use posigram_files::symbols::Symbols;
use posigram_files::traces::{Trace, Traces};

use crate::events::frames;
use crate::packets::*;
use crate::reading::{options, reads, refuses, summary};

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
fn a_capture_may_be_cut_off_but_not_damaged() {
    if has_tshark() {
        let mut capture = pcap(RAW_IP, &mail(25));
        let cut = &capture[..capture.len() - 9];
        reads("t.pcap", cut, &[FLAGS, FLAGS.strip_suffix(" client/FIN+ACK").unwrap()]);
        assert!(summary("t.pcap", cut).contains("skipped 1 packet that the end of the file cuts"));
        capture[88..92].fill(0x7f);
        refuses("t.pcap", capture, &["t.pcap", "tshark failed"]);
        refuses("t.pcap", "HELO QUIT\nHELO NOOP QUIT\nQUIT\n", &["t.pcap", "tshark failed"]);
    }
}

/// A ping, a publication on `a`, another ping and one on `b`, all in one packet; then a goodbye.
fn broker() -> Vec<u8> {
    let several = b"\xc0\0\x30\x04\0\x01ax\xc0\0\x30\x04\0\x01by";
    pcap(
        RAW_IP,
        &connection(40_001, 1883, &[(true, several), (false, b"\xd0\0"), (true, b"\xe0\0")]),
    )
}

#[test]
fn a_field_with_several_values_is_tested_as_in_wireshark() {
    if has_tshark() {
        let (flags, all) = ("t.pcap --event mqtt.msgtype", ["12 3 12 3 13 14"]);
        reads(&format!("{flags} --where tcp.port=1883 --case ip.addr"), broker(), &all);
        reads(&format!("{flags} --where tcp.port!=1883"), broker(), &[]);
        reads(&format!("{flags} --where mqtt.topic!=a"), broker(), &["3"]);
    }
}

#[test]
fn each_message_of_a_packet_keeps_its_own_fields() {
    if !has_tshark() {
        return;
    }
    let (flags, expected) = ("--event mqtt.msgtype --event mqtt.topic", "12 3/a 12 3/b 13 14");
    reads(&format!("t.pcap {flags}"), broker(), &[expected]);
    let (file, mut lines) = (tempfile::NamedTempFile::new().unwrap(), Vec::new());
    std::fs::write(&file, broker()).unwrap();
    let keep = |trace: Trace| {
        lines.push(trace.names.line(trace.symbols));
        Ok(())
    };
    Traces::new([file.path()], options(flags)).for_each(&mut Symbols::default(), keep).unwrap();
    assert_eq!(lines, [expected]);

    let commands = connection(40_001, 25, &[(true, b"NOOP\r\nVRFY x\r\nQUIT\r\n")]);
    let flags = "t.pcap --event smtp.req.command --event smtp.req.parameter";
    reads(flags, pcap(RAW_IP, &commands), &["NOOP VRFY/x QUIT"]);
    // A start of transfer, and then data in a further protocol.
    let units = b"\x68\x04\x07\0\0\0\x68\x0e\0\0\0\0\x64\x01\x06\0\x01\0\0\0\0\x14";
    let capture = pcap(RAW_IP, &connection(40_001, 2404, &[(true, units)]));
    let flags = "t.pcap --event iec60870_104.utype&FF --event iec60870_asdu.typeid";
    reads(flags, capture, &["0x00000001 100"]);
}

#[test]
fn frames_keep_their_bytes_when_wireshark_decodes_them() {
    if has_tshark() {
        let capture = pcap(SOCKETCAN, &[can(0x98fe_f100, &[1, 2, 3]), can(0x7e8, &[4])]);
        let frames = frames("--decode-as can.subdissector,j1939", capture);
        assert_eq!(frames, ["1700000000000000 18FEF100#010203", "1700000000001000 7E8#04"]);
    }
}

#[test]
fn frames_are_found_after_other_packets() {
    if has_tshark() {
        // Linux's header for a capture on all interfaces has the kinds of device and of protocol.
        let cooked = |device: u16, protocol: u16, packet: Vec<u8>| {
            [&[0, 0], &device.to_be_bytes()[..], &[0; 10], &protocol.to_be_bytes(), &packet]
                .concat()
        };
        let datagram = cooked(772, 0x0800, ip(17, true, &[0x9c, 0x41, 0x9c, 0x42, 0, 9, 0, 0, 1]));
        // That header has the identifier in the computer's order of bytes, so this one reads both ways.
        let frame = cooked(280, 0x000c, can(0x8001_0180, &[7]));
        reads("t.pcap", pcap(113, &[datagram, frame]), &["00010180"]);
    }
}

#[test]
fn any_other_capture_that_tshark_knows_is_read() {
    if has_tshark() {
        // Solaris's snoop, with Ethernet.
        let mut file = b"snoop\0\0\0\0\0\0\x02\0\0\0\x04".to_vec();
        let packet = [&[0; 12][..], &[8, 0], &mail(25)[0], &[0; 2]].concat();
        file.extend([56, 56, 80, 0, 0, 0].map(u32::to_be_bytes).concat());
        reads("-", [file, packet].concat(), &["client/SYN"]);
    }
}
