//! `--compress-debug-sections`

use crate::Link;
use base::Result;
use elf::*;
use flate2::{Compress, Compression, FlushCompress};
use rayon::prelude::*;

/// Each is compressed by itself, on any core.
const CHUNK: usize = 1 << 20;

/// Blocks of deflate that end on a byte, so that more can follow.
fn deflate(chunk: &[u8]) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(chunk.len() + chunk.len() / 4 + 64);
    Compress::new(Compression::new(2), false).compress_vec(chunk, &mut out, FlushCompress::Sync)?;
    Ok(out)
}

fn zlib(data: &[u8]) -> Result<Vec<Vec<u8>>> {
    const HEADER: [u8; 2] = [0x78, 0x5e];
    const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];
    let blocks = || data.par_chunks(CHUNK).map(deflate).collect::<Result<Vec<_>>>();
    let (blocks, sum) = rayon::join(blocks, || adler2::adler32_slice(data));
    Ok([HEADER.into()]
        .into_iter()
        .chain(blocks?)
        .chain([EMPTY_LAST_BLOCK.into(), sum.to_be_bytes().into()])
        .collect())
}

fn zstd(data: &[u8]) -> Result<Vec<Vec<u8>>> {
    data.par_chunks(CHUNK).map(|chunk| Ok(zstd::bulk::compress(chunk, 3)?)).collect()
}

impl Link<'_> {
    /// Takes the sections that follow the first `loaded` bytes out of `image`, with the debug information
    /// compressed as `kind` where that makes it smaller, and leaves them to be placed anew.
    pub fn compress_debug_sections(&mut self, image: &[u8], loaded: u64, kind: u32) -> Result<()> {
        let encoding = self.target.encoding;
        let moving =
            self.layout.outputs.par_iter_mut().filter(|it| it.is_emitted && it.header.offset >= loaded);
        self.layout.file_size = loaded;
        moving.filter(|it| self.options.is_relocatable || it.header.kind != SHT_NOBITS).try_for_each(
            |output| {
                let Section { offset, size, align, .. } = output.header;
                let data = &image[offset as usize..][..output.header.file_size() as usize];
                let mut packed = encoding.writer();
                if output.name.starts_with(b".debug") && !output.header.has(SHF_ALLOC) {
                    CompressionHeader { kind, size, align, reserved: 0 }.write(&mut packed, encoding);
                    let parts = if kind == ELFCOMPRESS_ZLIB { zlib(data) } else { zstd(data) }?;
                    parts.iter().for_each(|part| _ = packed.bytes(part));
                }
                output.header.offset = 0;
                if (1..data.len()).contains(&packed.position()) {
                    (output.header.flags, output.header.align) =
                        (output.header.flags | SHF_COMPRESSED, encoding.word_size() as u64);
                    output.set_contents(packed.data);
                } else if !data.is_empty() {
                    output.set_contents(data.into());
                }
                Ok(())
            },
        )
    }
}
