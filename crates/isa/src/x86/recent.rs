use super::{Decoder, Truncated, prefixes::Prefixes};
impl Decoder<'_> {
    pub fn recent(&mut self, _: &[u8], _: u64, _: &mut Prefixes) -> Result<Option<usize>, Truncated> {
        Ok(None)
    }
}
