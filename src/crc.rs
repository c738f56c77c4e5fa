//! The checksum of saved models and snapshots: CRC-32, as in zlib and PNG.

/// The remainder of each four bits. A table of 64 bytes suits a small flash.
const NIBBLES: [u32; 16] = {
    let mut table = [0; 16];
    let mut nibble = 0;
    while nibble < 16 {
        let (mut remainder, mut bit) = (nibble as u32, 0);
        while bit < 4 {
            remainder = (remainder >> 1) ^ ((remainder & 1) * 0xEDB8_8320);
            bit += 1;
        }
        table[nibble] = remainder;
        nibble += 1;
    }
    table
};

/// The checksum of the bytes given so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Crc32(u32);

impl Crc32 {
    #[inline(always)]
    pub(crate) fn of(bytes: &[u8]) -> u32 {
        let mut crc = Self::default();
        crc.update(bytes);
        crc.value()
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        let shift = |crc: u32| (crc >> 4) ^ NIBBLES[crc as usize & 15];
        self.0 = !bytes.iter().fold(!self.0, |crc, &byte| shift(shift(crc ^ u32::from(byte))));
    }

    pub(crate) fn value(self) -> u32 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_standard_check_value_whole_or_in_parts() {
        let mut crc = Crc32::default();
        crc.update(b"1234");
        crc.update(b"56789");
        assert_eq!([crc.value(), Crc32::of(b"123456789")], [0xCBF4_3926; 2]);
    }
}
