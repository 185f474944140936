//! Writing binary data; the mirror of [`crate::Reader`].

use crate::Endian;

#[derive(Clone, Debug, Default)]
pub struct Writer {
    pub data: Vec<u8>,
    pub endian: Endian,
}

macro_rules! write_integers {
    ($($integer:ident)*) => {$(
        #[inline]
        pub fn $integer(&mut self, value: $integer) -> &mut Self {
            self.bytes(&match self.endian {
                Endian::Little => value.to_le_bytes(),
                Endian::Big => value.to_be_bytes(),
            })
        }
    )*};
}

impl Writer {
    pub fn new(endian: Endian) -> Self {
        Self { data: Vec::new(), endian }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.data.len()
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.data.extend_from_slice(bytes);
        self
    }

    write_integers!(u8 u16 u32 u64);

    /// The low `size` bytes of `value`, at most eight.
    #[inline]
    pub fn uint(&mut self, value: u64, size: usize) -> &mut Self {
        match self.endian {
            Endian::Little => self.bytes(&value.to_le_bytes()[..size]),
            Endian::Big => self.bytes(&value.to_be_bytes()[8 - size..]),
        }
    }

    pub fn uleb(&mut self, mut value: u64) -> &mut Self {
        while value >= 0x80 {
            self.u8(value as u8 | 0x80);
            value >>= 7;
        }
        self.u8(value as u8)
    }

    pub fn sleb(&mut self, mut value: i64) -> &mut Self {
        while !(-0x40..0x40).contains(&value) {
            self.u8(value as u8 | 0x80);
            value >>= 7;
        }
        self.u8(value as u8 & 0x7f)
    }

    pub fn c_string(&mut self, string: &[u8]) -> &mut Self {
        self.bytes(string).u8(0)
    }

    pub fn zeros(&mut self, count: usize) -> &mut Self {
        self.data.resize(self.data.len() + count, 0);
        self
    }

    pub fn align(&mut self, alignment: usize) -> &mut Self {
        self.zeros(self.position().next_multiple_of(alignment.max(1)) - self.position())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Endian, Reader, Seeded, Writer};

    #[test]
    fn what_is_written_reads_back() {
        let mut random = Seeded::new(1);
        for endian in [Endian::Little, Endian::Big].repeat(500) {
            let value = random.u64() >> random.below(64);
            let signed = random.u64() as i64 >> random.below(64);
            let mut writer = Writer::new(endian);
            writer.uleb(value).sleb(signed).uint(value, 3).c_string(b"name").align(4).u64(value);
            let mut reader = Reader::new(&writer.data, endian);
            assert_eq!(reader.uleb(), Some(value));
            assert_eq!(reader.sleb(), Some(signed));
            assert_eq!(reader.uint(3), Some(value & 0xff_ffff));
            assert_eq!(reader.c_string(), Some(&b"name"[..]));
            reader.align(4);
            assert_eq!(reader.u64(), Some(value));
            assert_eq!(reader.u8(), None);
        }
    }
}
