//! The kinds of cause, in the order in which a report lists them: real changes first.

macro_rules! kinds {
    ($($variant:ident $name:literal $remedy:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($variant),* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name in reports and in `--allow`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// What usually makes this difference go away.
            pub fn remedy(self) -> Option<&'static str> {
                match self { $(Self::$variant => $remedy),* }
            }
        }
    };
}

kinds! {
    Code "code" None;
    Data "data" None;
    Text "text" None;
    Added "added" None;
    Removed "removed" None;
    Renamed "renamed" None;
    Unexplained "unexplained" None;
    MemberOrder "member-order" Some("sort the list of files before archiving: LC_ALL=C sort, tar --sort=name");
    LinkOrder "link-order" Some("sort the linker's inputs, as with $(sort $(wildcard ...)) in make");
    SemanticOrder "semantic-order" Some("give the inputs a fixed order; this order can change behaviour");
    WeakCopy "weak-copy" Some("give the linker's inputs a fixed order; it keeps the first copy that it sees");
    WeakCode "weak-code" Some("name the input objects with --inputs, to prove that each is another copy of one function");
    LineOrder "line-order" Some("sort the lines where they are made: LC_ALL=C sort");
    KeyOrder "key-order" Some("sort the keys or attributes where they are written");
    BuildPath "build-path" Some("compile with -ffile-prefix-map=$PWD=. or build in one fixed folder");
    Timestamp "timestamp" Some("set SOURCE_DATE_EPOCH, and clamp file times to it: tar --clamp-mtime, gzip -n, ar D");
    HostIdentity "host-identity" Some("keep machine and user names out of the build's output");
    Toolchain "toolchain" Some("build with the same tools and flags");
    Ownership "ownership" Some("archive with a fixed owner: tar --owner=0 --group=0 --numeric-owner");
    Permissions "permissions" Some("set the umask, or normalise modes: tar --mode=go=rX,u+rw");
    Compression "compression" Some("use one compressor, with the same version, level and threads");
    Padding "padding" Some("use the same tools and settings, and fill padding with zeros");
    Signature "signature" Some("compare the files before they are signed, or copy one signature to both");
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }
}
