//! Opens a container or a compressed stream into its members and its framing.
//!
//! Every format is a [`Container`]. Its [`Field`]s say what each byte outside the members is for, so
//! that a comparison can account for all of them without knowing the format.
//!
//! ```
//! use elfwright_formats::{Blob, Opening, Unpacker, recognise};
//!
//! let empty_archive = Blob::from(b"!<arch>\n".to_vec());
//! let format = recognise(&empty_archive, b"libempty.a").unwrap();
//! let opening = Opening { name: b"libempty.a", unpacker: &Unpacker::new(None), sibling: &|_| None };
//! assert!((format.open)(empty_archive, &opening).unwrap().members().is_empty());
//! ```

mod ar;
mod blob;
pub mod calendar;
mod container;
mod content;
mod cpio;
pub mod digest;
mod directory;
mod field;
mod image;
mod keyed;
pub mod manifest;
pub mod markup;
mod parts;
mod rpm;
mod seven_zip;
pub mod statements;
mod stream;
mod tar;
mod unpack;
mod view;
mod zip;

pub use ar::thin_member_names;
pub use blob::Blob;
pub use container::{Container, FileKind, Format, Member, Opening, Order, Stat};
pub use content::{png::is_png, wasm};
pub use directory::{Directory, empty};
pub use field::{Field, Fields, Role, Shown, gaps};
pub use keyed::{Deferred, Key, Record};
pub use stream::{uncompressed, without_stream_suffix};
pub use unpack::Unpacker;

/// In the order in which they are tried: formats with a signature at the start come first.
const FORMATS: &[Format] = &[
    ar::FORMAT,
    stream::gzip::FORMAT,
    stream::xz::FORMAT,
    stream::zstd::FORMAT,
    stream::bzip2::FORMAT,
    stream::lz4::FORMAT,
    stream::lzma::LZIP,
    rpm::FORMAT,
    seven_zip::FORMAT,
    image::squashfs::FORMAT,
    content::png::FORMAT,
    content::class::FORMAT,
    content::android::dex::FORMAT,
    content::gettext::FORMAT,
    content::device_tree::FORMAT,
    content::sqlite::FORMAT,
    content::wasm::FORMAT,
    content::mach_o::FORMAT,
    content::mach_o::UNIVERSAL,
    content::signature::PKCS7,
    tar::FORMAT,
    cpio::FORMAT,
    content::pe::FORMAT,
    content::pyc::FORMAT,
    content::android::xml::FORMAT,
    content::android::resources::FORMAT,
    image::iso9660::FORMAT,
    image::ext4::FORMAT,
    image::fat::FORMAT,
    image::partitions::FORMAT,
    zip::FORMAT,
    content::openpgp::FORMAT,
    stream::lzma::FORMAT,
    stream::brotli::FORMAT,
    content::signature::ALPINE,
];

/// The format of `data`, judged by content. `name` only helps formats that have no signature.
pub fn recognise(data: &[u8], name: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(data, name))
}

/// The format in which to open a file of `format`, so that its members pair with those of a file of `other`.
pub fn against(format: &'static Format, other: Option<&Format>) -> &'static Format {
    use content::mach_o;
    let is_slice =
        format.name == mach_o::FORMAT.name && other.is_some_and(|other| other.name == mach_o::UNIVERSAL.name);
    if is_slice { &mach_o::ONE_SLICE } else { format }
}
