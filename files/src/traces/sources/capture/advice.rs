//! Suggesting fields of the protocols that a capture holds.

use crate::text::count;

/// How many protocols are counted, and how many are suggested.
const COUNTED: usize = 64;
const SUGGESTED: usize = 3;

/// Layers that only carry others, and Wireshark's names for what it does not understand.
const CARRIERS: &str =
    "_ws frame eth ethertype sll null raw vlan ip ipv6 tcp udp arp can canfd data";

/// For common protocols, the fields that say what kind of message a packet holds.
const MESSAGE_KINDS: [(&str, &str); 18] = [
    ("btatt", "btatt.opcode"),
    ("coap", "coap.code"),
    ("dhcp", "dhcp.option.dhcp"),
    ("dnp3", "dnp3.al.func"),
    ("dns", "dns.flags.response"),
    ("ftp", "ftp.request.command ftp.response.code"),
    ("http", "http.request.method http.response.code"),
    ("imap", "imap.request.command"),
    ("modbus", "modbus.func_code"),
    ("mqtt", "mqtt.msgtype"),
    ("pop", "pop.request.command"),
    ("s7comm", "s7comm.param.func"),
    ("sip", "sip.Method sip.Status-Code"),
    ("smb2", "smb2.cmd"),
    ("smtp", "smtp.req.command smtp.response.code"),
    ("ssh", "ssh.message_code"),
    ("tls", "tls.handshake.type"),
    ("usb", "usb.transfer_type usb.urb_type"),
];

/// How many packets each protocol had.
#[derive(Default)]
pub struct Protocols(Vec<(String, u64)>);

impl Protocols {
    /// Counts a packet whose layers are such as `eth:ethertype:ip:tcp:smtp`.
    pub fn add(&mut self, layers: &str) {
        let mut own = layers.split(':').filter(|layer| !is_carrier(layer));
        let known = own.clone().find(|layer| fields_of(layer).is_some());
        let Some(name) = known.or_else(|| own.next()).filter(|name| !name.is_empty()) else {
            return;
        };
        match self.0.iter().position(|(seen, _)| seen == name) {
            Some(at) => self.0[at].1 += 1,
            None if self.0.len() < COUNTED => self.0.push((name.to_owned(), 1)),
            None => {}
        }
    }

    /// A sentence for each of the commonest.
    pub fn suggestions(mut self) -> impl Iterator<Item = String> {
        self.0.sort_by_key(|&(_, packets)| std::cmp::Reverse(packets));
        self.0.into_iter().take(SUGGESTED).map(|(name, packets)| {
            let advice = match fields_of(&name) {
                Some(fields) => format!("try --event {}", fields.replace(' ', " --event ")),
                None => format!("`tshark -G fields | grep -wF {name}` lists fields for --event"),
            };
            format!("saw {name} in {}: {advice}", count(packets, "packet"))
        })
    }
}

pub fn is_carrier(protocol: &str) -> bool {
    CARRIERS.split(' ').any(|it| it == protocol)
}

fn fields_of(protocol: &str) -> Option<&'static str> {
    MESSAGE_KINDS.iter().find(|(name, _)| *name == protocol).map(|&(_, fields)| fields)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn wireshark_knows_each_suggested_field() {
        let Ok(output) = Command::new("tshark").args(["-G", "fields"]).output() else {
            return assert!(std::env::var_os("CI").is_none(), "CI needs tshark");
        };
        let known = String::from_utf8_lossy(&output.stdout);
        let known: foldhash::HashSet<_> =
            known.lines().filter_map(|it| it.split('\t').nth(2)).collect();
        for field in super::MESSAGE_KINDS.iter().flat_map(|(_, fields)| fields.split(' ')) {
            assert!(known.contains(field), "{field}");
        }
    }
}
