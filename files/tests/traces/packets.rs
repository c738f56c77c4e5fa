//! Writing captures.

// The tests of the command use a part of this.
#![allow(dead_code)]

use std::process::Command;

pub const SYN: u8 = 0x02;
pub const ACK: u8 = 0x10;
pub const FIN: u8 = 0x01;
pub const PSH: u8 = 0x08;

pub const RAW_IP: u32 = 101;
pub const SOCKETCAN: u32 = 227;

/// Without it a test is skipped, except in CI.
pub fn has_tshark() -> bool {
    let works = Command::new("tshark").arg("--version").output().is_ok();
    assert!(works || std::env::var_os("CI").is_none(), "CI needs tshark");
    works
}

/// A pcap file with a packet each millisecond.
pub fn pcap(link: u32, packets: &[Vec<u8>]) -> Vec<u8> {
    let mut file = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 0xffff, link]);
    for (rank, packet) in (0..).zip(packets) {
        let length = packet.len() as u32;
        file.extend(words(&[1_700_000_000, 1000 * rank, length, length]));
        file.extend(packet);
    }
    file
}

/// The same as pcapng.
pub fn pcapng(link: u32, packets: &[Vec<u8>]) -> Vec<u8> {
    let mut file = words(&[0x0a0d_0d0a, 28, 0x1a2b_3c4d, 1, !0, !0, 28, 1, 20, link, 0xffff, 20]);
    for (rank, packet) in (0..).zip(packets) {
        let (length, padded) = (packet.len() as u32, packet.len().next_multiple_of(4));
        let block = 32 + padded as u32;
        file.extend(words(&[6, block, 0, 0, 1000 * rank, length, length]));
        file.extend(packet.iter().chain(&[0; 3]).take(padded));
        file.extend(words(&[block]));
    }
    file
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// A frame of SocketCAN, whose flags are the top bits of `id`.
pub fn can(id: u32, data: &[u8]) -> Vec<u8> {
    let mut frame = [&id.to_be_bytes(), &[data.len() as u8, 0, 0, 0], data].concat();
    frame.resize(16, 0);
    frame
}

pub fn ip(protocol: u8, from_client: bool, payload: &[u8]) -> Vec<u8> {
    let [high, low] = (20 + payload.len() as u16).to_be_bytes();
    let (from, to) = if from_client { (1, 2) } else { (2, 1) };
    let header =
        [0x45, 0, high, low, 0, 0, 0, 0, 64, protocol, 0, 0, 192, 0, 2, from, 192, 0, 2, to];
    [&header, payload].concat()
}

/// A TCP connection: the handshake, and each message with whether the client sends it.
pub fn connection(client: u16, server: u16, messages: &[(bool, &[u8])]) -> Vec<Vec<u8>> {
    let opening = [(true, SYN, &[][..]), (false, SYN | ACK, &[]), (true, ACK, &[])];
    let talk = messages.iter().map(|&(from_client, bytes)| (from_client, PSH | ACK, bytes));
    let mut sent = [100u32, 500];
    let segment = |(from_client, flags, bytes): (bool, u8, &[u8])| {
        let (own, ports) = (usize::from(from_client), [server, client]);
        let header = [
            &ports[own].to_be_bytes()[..],
            &ports[1 - own].to_be_bytes(),
            &sent[own].to_be_bytes(),
            &(if flags == SYN { 0 } else { sent[1 - own] }).to_be_bytes(),
            &[0x50, flags, 0xff, 0xff, 0, 0, 0, 0],
        ];
        sent[own] += bytes.len() as u32 + u32::from(flags & SYN != 0);
        ip(6, from_client, &[&header.concat(), bytes].concat())
    };
    opening.into_iter().chain(talk).chain([(true, FIN | ACK, &[][..])]).map(segment).collect()
}

/// Two SMTP sessions whose packets alternate. The second sends two commands in one packet.
pub fn mail(port: u16) -> Vec<Vec<u8>> {
    let session = |client, last: &'static [u8]| {
        let greeting: [(bool, &[u8]); 3] =
            [(false, b"220 hi\r\n"), (true, b"HELO a\r\n"), (false, b"250 ok\r\n")];
        connection(client, port, &[&greeting[..], &[(true, last)]].concat())
    };
    let (one, other) = (session(40_001, b"QUIT\r\n"), session(40_002, b"NOOP\r\nQUIT\r\n"));
    one.into_iter().zip(other).flat_map(<[_; 2]>::from).collect()
}

/// A Modbus client reads a register and writes one.
pub fn plc() -> Vec<Vec<u8>> {
    let write = b"\0\x02\0\0\0\x06\x01\x06\0\x01\0\x07";
    let (read, value) =
        (b"\0\x01\0\0\0\x06\x01\x03\0\x01\0\x01", b"\0\x01\0\0\0\x05\x01\x03\x02\0\x09");
    connection(40_001, 502, &[(true, read), (false, value), (true, write), (false, write)])
}
