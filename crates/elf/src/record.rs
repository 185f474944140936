//! Fixed-size records, and tables of them that decode on demand.

use base::{Endian, Reader, Writer};
use std::{marker::PhantomData, ops::Range};

/// A file's class and byte order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub is_64: bool,
    pub endian: Endian,
}

impl Encoding {
    pub const fn new(is_64: bool, endian: Endian) -> Self {
        Self { is_64, endian }
    }

    /// The size of an address.
    #[inline]
    pub fn word_size(self) -> usize {
        if self.is_64 { 8 } else { 4 }
    }

    /// The bits that an address has.
    #[inline]
    pub fn word_mask(self) -> u64 {
        if self.is_64 { u64::MAX } else { u32::MAX.into() }
    }

    #[inline]
    pub fn reader(self, data: &[u8]) -> Reader<'_> {
        Reader::new(data, self.endian)
    }

    pub fn writer(self) -> Writer {
        Writer::new(self.endian)
    }
}

pub trait Record: Copy + Default {
    /// The name and size of each field, in file order.
    fn fields(encoding: Encoding) -> &'static [(&'static str, usize)];

    fn size(encoding: Encoding) -> usize;

    /// Reads from the start of `data`.
    fn decode(data: &[u8], encoding: Encoding) -> Option<Self>;

    /// Writes to the start of `data`, which must be long enough. A 32-bit file keeps each value's low half.
    fn encode(&self, data: &mut [u8], encoding: Encoding);

    #[inline]
    fn decode_at(data: &[u8], offset: u64, encoding: Encoding) -> Option<Self> {
        Self::decode(data.get(usize::try_from(offset).ok()?..)?, encoding)
    }

    #[inline]
    fn write(&self, writer: &mut Writer, encoding: Encoding) {
        let start = writer.position();
        self.encode(&mut writer.zeros(Self::size(encoding)).data[start..], encoding);
    }
}

/// Declares a record. A field is stored as its own type, or as the type after `as` in a 32-bit file.
/// `wide_order` gives the order of the fields in a 64-bit file, if that differs, and `only_wide` one
/// that a 32-bit file lacks.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident { $($field:ident: $wide:ident $(as $narrow:ident)?),* $(,)? }) => {
        record!($(#[$meta])* $name { $($field: $wide $(as $narrow)?),* } wide_order { $($field: $wide),* });
    };
    ($(#[$meta:meta])* $name:ident { $($field:ident: $wide:ident $(as $narrow:ident)?),* $(,)? }
     wide_order { $($field64:ident: $stored:ident),* $(,)? } $(only_wide { $extra:ident: $extra_type:ident })?) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name { $(pub $field: $wide,)* $(pub $extra: $extra_type)? }

        #[allow(clippy::unnecessary_cast)]
        impl $crate::Record for $name {
            fn fields(encoding: $crate::Encoding) -> &'static [(&'static str, usize)] {
                const WIDE: &[(&str, usize)] = &[$((stringify!($field64), size_of::<$stored>())),*];
                const NARROW: &[(&str, usize)] =
                    &[$((stringify!($field), size_of::<record!(@narrow $wide $($narrow)?)>())),*];
                if encoding.is_64 { WIDE } else { NARROW }
            }

            #[inline]
            fn size(encoding: $crate::Encoding) -> usize {
                let sizes = [0 $(+ size_of::<record!(@narrow $wide $($narrow)?)>())*, 0 $(+ size_of::<$stored>())*];
                sizes[usize::from(encoding.is_64)]
            }

            #[inline]
            fn decode(data: &[u8], encoding: $crate::Encoding) -> Option<Self> {
                use $crate::record::Stored;
                let (data, endian) = (&mut data.get(..Self::size(encoding))?, encoding.endian);
                if encoding.is_64 {
                    return Some(Self { $($field64: $stored::load(data, endian)? as _),* });
                }
                Some(Self { $($field: <record!(@narrow $wide $($narrow)?)>::load(data, endian)? as _,)* $($extra: 0)? })
            }

            #[inline]
            fn encode(&self, mut data: &mut [u8], encoding: $crate::Encoding) {
                use $crate::record::Stored;
                if encoding.is_64 {
                    $((self.$field64 as $stored).store(&mut data, encoding.endian);)*
                    return;
                }
                $((self.$field as record!(@narrow $wide $($narrow)?)).store(&mut data, encoding.endian);)*
            }
        }
    };
    (@narrow $wide:ident) => { $wide };
    (@narrow $wide:ident $narrow:ident) => { $narrow };
}
pub(crate) use record;

/// An integer as a file holds it. Both methods advance `data`.
pub(crate) trait Stored: Sized {
    fn load(data: &mut &[u8], endian: Endian) -> Option<Self>;
    fn store(self, data: &mut &mut [u8], endian: Endian);
}

macro_rules! stored {
    ($($integer:ident)*) => {$(
        impl Stored for $integer {
            #[inline]
            fn load(data: &mut &[u8], endian: Endian) -> Option<Self> {
                let mut reader = Reader::new(data, endian);
                let value = reader.$integer();
                *data = reader.rest();
                value
            }

            #[inline]
            fn store(self, data: &mut &mut [u8], endian: Endian) {
                let (place, rest) = std::mem::take(data).split_at_mut(size_of::<Self>());
                place.copy_from_slice(&if endian == Endian::Big { self.to_be_bytes() } else { self.to_le_bytes() });
                *data = rest;
            }
        }

        impl Record for $integer {
            fn fields(_: Encoding) -> &'static [(&'static str, usize)] {
                const { &[("value", size_of::<Self>())] }
            }

            #[inline]
            fn size(_: Encoding) -> usize {
                size_of::<Self>()
            }

            #[inline]
            fn decode(mut data: &[u8], encoding: Encoding) -> Option<Self> {
                Self::load(&mut data, encoding.endian)
            }

            #[inline]
            fn encode(&self, mut data: &mut [u8], encoding: Encoding) {
                self.store(&mut data, encoding.endian);
            }
        }
    )*};
}
stored!(u8 u16 u32 u64 i32 i64);

record! {
    /// An integer of the size of an address.
    Word { value: u64 as u32 }
}

/// An array of records. Bytes after the last whole one are left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Table<'a, T> {
    pub data: &'a [u8],
    pub encoding: Encoding,
    record: PhantomData<T>,
}

impl<'a, T: Record> Table<'a, T> {
    pub fn new(data: &'a [u8], encoding: Encoding) -> Self {
        Self { data, encoding, record: PhantomData }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.data.len() / T::size(self.encoding)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        T::decode(self.data.get(index.checked_mul(T::size(self.encoding))?..)?, self.encoding)
    }

    /// The part of `range` that the table has.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let (size, end) = (T::size(self.encoding), range.end.min(self.len()));
        Self::new(&self.data[range.start.min(end) * size..end * size], self.encoding)
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone + use<'a, T> {
        let encoding = self.encoding;
        self.data
            .chunks_exact(T::size(encoding))
            .map(move |bytes| T::decode(bytes, encoding).unwrap_or_default())
    }
}
