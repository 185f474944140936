//! Names that are appended without a call of `memcpy`.

use base::Text;

/// Up to seven bytes, and their count in the eighth.
#[derive(Clone, Copy)]
pub struct Short([u8; 8]);

impl Short {
    pub const fn all<const N: usize>(names: &[&str; N]) -> [Self; N] {
        let (mut all, mut index) = ([Self([0; 8]); N], 0);
        while index < N {
            let name = names[index].as_bytes();
            all[index].0.split_at_mut(name.len()).0.copy_from_slice(name);
            all[index].0[7] = name.len() as u8;
            index += 1;
        }
        all
    }

    #[inline]
    pub fn write(self, text: &mut Text) -> &mut Text {
        text.block(self.0, self.0[7].into())
    }
}
