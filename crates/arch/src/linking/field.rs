//! The places that relocations store values in.

use super::{aarch64, arm};
use base::{Context, Endian, Error, Reader, Result, error};

/// The values that fit in a number of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Any,
    Signed,
    Unsigned,
    Either,
}

impl Check {
    #[inline]
    pub fn allows(self, value: i64, bits: u8) -> bool {
        let (signed, unsigned) =
            (matches!(value >> (bits - 1), 0 | -1), matches!(value >> (bits - 1), 0 | 1));
        [true, signed, unsigned, signed || unsigned][self as usize]
    }

    #[inline]
    pub(super) fn require(self, value: i64, bits: u8) -> Result<()> {
        if self.allows(value, bits) { Ok(()) } else { Err(out_of_range(value, bits)) }
    }
}

#[cold]
fn out_of_range(value: i64, bits: u8) -> Error {
    let sign = if value < 0 { "-" } else { "" };
    error!("out of range: {sign}{:#x} does not fit in {bits} bits", value.unsigned_abs())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// An integer of so many bytes.
    Data(u8, Check),
    Aarch64(aarch64::Immediate),
    Arm(arm::Immediate),
}

const OUTSIDE: &str = "it lies outside its section";

impl Field {
    pub(super) const NONE: Self = Self::Data(0, Check::Any);

    /// Stores `value` at the start of `place`.
    #[inline(always)]
    pub fn write(self, place: &mut [u8], value: i64, endian: Endian) -> Result<()> {
        match self {
            Self::Data(4, check) if endian == Endian::Little => {
                check.require(value, 32)?;
                *place.first_chunk_mut().context(OUTSIDE)? = (value as u32).to_le_bytes();
            }
            Self::Data(8, _) if endian == Endian::Little => {
                *place.first_chunk_mut().context(OUTSIDE)? = value.to_le_bytes();
            }
            Self::Aarch64(immediate) => {
                let place = place.first_chunk_mut().context(OUTSIDE)?;
                *place = immediate.insert(u32::from_le_bytes(*place), value)?.to_le_bytes();
            }
            _ => return self.write_rare(place, value, endian),
        }
        Ok(())
    }

    fn write_rare(self, place: &mut [u8], value: i64, endian: Endian) -> Result<()> {
        match self {
            Self::Data(0, _) | Self::Aarch64(_) => {}
            Self::Data(size, check) => {
                check.require(value, size * 8)?;
                let place = place.get_mut(..size.into()).context(OUTSIDE)?;
                place.copy_from_slice(&value.to_le_bytes()[..size.into()]);
                if endian == Endian::Big {
                    place.reverse();
                }
            }
            Self::Arm(immediate) => {
                let new = immediate.insert(immediate.load(place, endian).context(OUTSIDE)?, value as i32)?;
                let (unit, count) = immediate.units();
                for index in 0..count {
                    let part = new >> (16 * (count - 1 - index));
                    Self::Data(unit, Check::Any).write(&mut place[2 * index..], part.into(), endian)?;
                }
            }
        }
        Ok(())
    }

    /// Increases the addend that the place holds.
    pub fn add(self, place: &mut [u8], extra: i64, endian: Endian) -> Result<()> {
        use arm::Immediate::*;
        let sum = self.addend(place, endian)?.wrapping_add(extra);
        match self {
            Self::Arm(Move(_)) => {
                Check::Signed.require(sum, 16).and_then(|()| Self::Arm(Move(0)).write(place, sum, endian))
            }
            Self::Arm(ThumbMove(_)) => Check::Signed
                .require(sum, 16)
                .and_then(|()| Self::Arm(ThumbMove(0)).write(place, sum, endian)),
            Self::Arm(ThumbCall) => self.write(place, sum | 1, endian),
            _ => self.write(place, sum, endian),
        }
    }

    /// The addend of a relocation that has none of its own.
    pub fn addend(self, place: &[u8], endian: Endian) -> Result<i64> {
        match self {
            Self::Data(0, _) | Self::Aarch64(_) => Some(0),
            Self::Data(size, _) => {
                let unused = 64 - 8 * size;
                Reader::new(place, endian).uint(size.into()).map(|value| (value << unused) as i64 >> unused)
            }
            Self::Arm(immediate) => immediate.load(place, endian).map(|old| immediate.extract(old).into()),
        }
        .context(OUTSIDE)
    }
}
