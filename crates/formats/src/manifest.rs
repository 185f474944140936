//! Text files that list other files with their sizes and checksums.

/// What one line says about a file.
#[derive(Debug, PartialEq, Eq)]
pub struct Claim<'a> {
    pub name: &'a [u8],
    /// In lower-case hexadecimal; its length tells the algorithm.
    pub digest: &'a [u8],
    pub size: Option<u64>,
    /// What else the line says, such as a package's section and priority.
    pub rest: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manifest {
    /// The lines of `md5sum` and its like.
    Sums,
    /// Debian's `.changes`, `.buildinfo` and `.dsc`.
    Debian,
}

/// The longest file that is searched for Debian's fields.
const DEBIAN_LIMIT: usize = 16 << 20;

impl Manifest {
    pub fn recognise(data: &[u8]) -> Option<Self> {
        let data = data.strip_prefix("\u{feff}".as_bytes()).unwrap_or(data).trim_ascii_start();
        let has_field = |field: &str| memchr::memmem::find(data, field.as_bytes()).is_some();
        let is_debian = (data.starts_with(b"Format:")
            || data.starts_with(b"-----BEGIN PGP SIGNED MESSAGE-----"))
            && data.len() <= DEBIAN_LIMIT
            && (has_field("\nFiles:") || has_field("\nChecksums-"));
        let first_line = data[..data.len().min(4096)].split(|&byte| byte == b'\n').next()?;
        if is_debian { Some(Self::Debian) } else { Self::Sums.claim(first_line).map(|_| Self::Sums) }
    }

    pub fn claim(self, line: &[u8]) -> Option<Claim<'_>> {
        let (digest, rest) = first_word(line.trim_ascii());
        if !matches!(digest.len(), 32 | 40 | 64 | 128)
            || !digest.iter().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
            || rest.is_empty()
        {
            return None;
        }
        match self {
            Self::Sums => {
                Some(Claim { name: rest.strip_prefix(b"*").unwrap_or(rest), digest, size: None, rest: b"" })
            }
            Self::Debian => {
                let (size, rest) = first_word(rest);
                let (rest, name) = rest
                    .split_at(rest.iter().rposition(u8::is_ascii_whitespace).map_or(0, |blank| blank + 1));
                let size = Some(std::str::from_utf8(size).ok()?.parse().ok()?);
                (line[0].is_ascii_whitespace() && !name.is_empty()).then_some(Claim {
                    name,
                    digest,
                    size,
                    rest,
                })
            }
        }
    }

    pub fn claims(self, data: &[u8]) -> impl Iterator<Item = Claim<'_>> {
        data.split(|&byte| byte == b'\n').filter_map(move |line| self.claim(line))
    }
}

fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The value of a one-line field of a Debian control file.
pub fn debian_field<'a>(data: &'a [u8], name: &str) -> Option<&'a [u8]> {
    data.split(|&byte| byte == b'\n')
        .find_map(|line| Some(line.strip_prefix(name.as_bytes())?.strip_prefix(b":")?.trim_ascii()))
}
