//! Arm's group relocations, which spread a distance over up to three instructions, eight bits at a time.

use super::Check;
use base::{Result, bail};
use elf::relocations::arm::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// `add` or `sub`, with later instructions to take the rest.
    Add,
    LastAdd,
    Load,
    LoadHalf,
    LoadCoprocessor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    form: Form,
    /// How many groups earlier instructions have taken.
    earlier: u8,
}

const ADDS: u32 = 1 << 23;
const SUBTRACTS: u32 = 1 << 22;

/// Where the highest eight bits begin that an instruction can hold.
fn shift(value: u32) -> u32 {
    24 - (value.leading_zeros() & !1).min(24)
}

impl Group {
    pub(super) fn of(kind: u32) -> Self {
        let (form, earlier) = match kind {
            R_ARM_ALU_PC_G0_NC | R_ARM_ALU_PC_G1_NC => (Form::Add, (kind - R_ARM_ALU_PC_G0_NC) / 2),
            R_ARM_ALU_PC_G0 | R_ARM_ALU_PC_G1 | R_ARM_ALU_PC_G2 => {
                (Form::LastAdd, (kind - R_ARM_ALU_PC_G0_NC) / 2)
            }
            R_ARM_LDR_PC_G1 | R_ARM_LDR_PC_G2 => (Form::Load, kind - R_ARM_LDR_PC_G1 + 1),
            R_ARM_LDRS_PC_G0..=R_ARM_LDRS_PC_G2 => (Form::LoadHalf, kind - R_ARM_LDRS_PC_G0),
            R_ARM_LDC_PC_G0..=R_ARM_LDC_PC_G2 => (Form::LoadCoprocessor, kind - R_ARM_LDC_PC_G0),
            _ => (Form::Load, 0),
        };
        Self { form, earlier: earlier as u8 }
    }

    pub(super) fn extract(self, old: u32) -> i32 {
        let magnitude = match self.form {
            Form::Add | Form::LastAdd => (old & 0xff).rotate_right(old >> 7 & 30),
            Form::Load => old & 0xfff,
            Form::LoadHalf => old >> 4 & 0xf0 | old & 15,
            Form::LoadCoprocessor => (old & 0xff) * 4,
        };
        (if old & ADDS == 0 { magnitude.wrapping_neg() } else { magnitude }) as i32
    }

    pub(super) fn insert(self, old: u32, value: i32) -> Result<u32> {
        let rest = (0..self.earlier).fold(value.unsigned_abs(), |rest, _| rest & !(0xff << shift(rest)));
        let (sign, fits) =
            (if value < 0 { 0 } else { ADDS }, |bits| Check::Unsigned.require(rest.into(), bits));
        Ok(match self.form {
            Form::LastAdd if rest & !(0xff << shift(rest)) != 0 => {
                bail!("{rest:#x} does not fit in one instruction")
            }
            Form::Add | Form::LastAdd => {
                let operation = if value < 0 { SUBTRACTS } else { ADDS };
                old & 0xff3f_f000 | operation | ((32 - shift(rest)) & 30) << 7 | rest >> shift(rest)
            }
            Form::Load => fits(12).map(|()| old & 0xff7f_f000 | sign | rest)?,
            Form::LoadHalf => fits(8).map(|()| old & 0xff7f_f0f0 | sign | (rest & 0xf0) << 4 | rest & 15)?,
            Form::LoadCoprocessor if rest & 3 != 0 => bail!("{rest:#x} is not a multiple of 4"),
            Form::LoadCoprocessor => fits(10).map(|()| old & 0xff7f_ff00 | sign | rest >> 2)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_instructions_add_up_to_the_distance() {
        let mut random = base::Seeded::new(1);
        for last in [R_ARM_ALU_PC_G2, R_ARM_LDR_PC_G2, R_ARM_LDRS_PC_G2, R_ARM_LDC_PC_G2].repeat(200) {
            let distance = random.u64() as i32 >> (8 + random.below(20)) & !3;
            let groups = [R_ARM_ALU_PC_G0_NC, R_ARM_ALU_PC_G1_NC, last].map(Group::of);
            let parts = groups.map(|it| it.extract(it.insert(0xe28f_0000, distance).unwrap()));
            assert_eq!(parts.iter().sum::<i32>(), distance);
        }
        assert!(Group::of(R_ARM_ALU_PC_G0).insert(0, 0x101).is_err());
    }
}
