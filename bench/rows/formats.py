"""`diff` on each format. The two sides of a container hold the same real files, but for one line;
setup/contents says how the other pairs differ.

A format that is compressed, or that diffoscope needs a virtual machine for, is timed against unpacking both sides, and
the others against diffoscope. Making the inputs needs
squashfs-tools, dosfstools, mtools, genisoimage, e2fsprogs, p7zip-full, rpm, cpio, lz4, lzip, brotli, zip and sqlite3.
diffoscope needs those, and sng, imagemagick, gettext, device-tree-compiler, wabt, aapt, enjarify and procyon-decompiler.
"""

from collections.abc import Callable, Iterator

from row import STOPPED, Places, Result, Row, prepared, shell

MARK = "one more line"
SPEC = r"Name: t\nVersion: 1\nRelease: 1\nSummary: t\nLicense: MIT\nAutoReqProv: no\n%%description\nt\n%%install\ncp -a %s %%{buildroot}/t\n%%files\n/t\n"
LATER = f'test $side = a || echo "{MARK}"'

# A suffix, how to make $out from the folder $side, and how to unpack $out.
FORMATS = [
    ("tar.lz4", "tar -cC $side . | lz4 > $out", "lz4 -dc $out"),
    ("tar.lz", "tar -cC $side . | lzip -0 > $out", "lzip -dc $out"),
    ("tar.br", "tar -cC $side . | brotli -q 3 > $out", "brotli -dc $out"),
    ("7z", "cd $side; 7z a -bso0 -mx1 ../$out .", "7z e -so $out"),
    ("squashfs", "mksquashfs $side $out -quiet -no-progress -Xcompression-level 1", "unsquashfs -q -n -f -d out $out"),
    ("whl", "cd $side; zip -qry1 ../$out .", "unzip -p $out"),
    ("rpm", f"printf '{SPEC}' $PWD/$side > t.spec; rpmbuild --quiet -bb t.spec -D \"_topdir $PWD\" -D '__os_install_post true' "
     "-D '_binary_payload w3.zstdio' -D '_build_id_links none'; mv RPMS/*/t-1*.rpm $out", "rpm2cpio $out"),
    ("cpio", "cd $side; find . | sort | cpio --quiet --reproducible -oH newc > ../$out", None),
    ("iso", "genisoimage -quiet -R -o $out $side", None),
    ("ext4", "mkfs.ext4 -q -d $side $out 100M", "debugfs -R \"rdump / $(mktemp -dp .)\" $out"),
    ("fat", "mkfs.fat -C $out 100000; mcopy -smo -i $out $side/* ::", "mcopy -sno -i $out :: $(mktemp -dp .)"),
    ("json", f"(echo '['; ({LATER}; cat lines) | sed 's/.*/{{\"line\": \"&\"}},/'; echo '0]') | tr -d '\\n' > $out", None),
    ("xml", f"(echo '<a>'; ({LATER}; cat lines) | sed 's|.*|<line>&</line>|'; echo '</a>') | tr -d '\\n' > $out", None),
    ("sqlite", f"(cat lines; {LATER}) | sqlite3 $out 'create table t(line)' '.import /dev/stdin t'", None),
]

# A pair that setup/contents makes, and what our report on it must say.
CONTENTS = {
    "pe": "├── .text",
    "mach-o": "├── __TEXT,__text",
    "wasm": "+i64.const",
    "dex": "├── class Lio/netty/",
    "class": "<tini>",
    "pyc": "+/build/b/",
    "png": "tEXt date:create",
    "mo": "-fopenpm",
    "device-tree": '/status: "fail"',
    "arsc": "= Aeroplane mod",
}
# Past the goal, the point is made.
PATIENCE = 60


def shows(text: str, peer_status: int) -> Callable[[Result, Result], bool]:
    return lambda ours, peer: ours.status == 1 and peer.status in (peer_status, STOPPED) and text.encode() in ours.output.read_bytes()


def rows(places: Places) -> Iterator[Row]:
    files = places.corpus / "files/amd64/usr"
    trees = f"""if [ ! -d a ]; then
        mkdir a; cp -a {files}/include {files}/bin {files}/share a; find a -type l -delete
        cp -a a b; echo {MARK} >> b/include/stdio.h
        strings -n 30 {places.library("amd64", "libstdc++.a")} | head -c 12000000 | sed 's/[^[:alnum:] _]//g' > lines; echo end >> lines; fi"""
    for suffix, make, unpack in FORMATS:
        each_side = f"for side in a b; do out=$side.{suffix}; (%s); done"
        peers = {"diffoscope": f"diffoscope a.{suffix} b.{suffix}"}
        if unpack:
            peers = {unpack.split()[0]: f"sh -ec '{each_side % unpack}'"}
        prepare = shell(f"{trees}\n{each_side % make} > /dev/null")
        yield Row(f"`diff` {suffix}", f"diff a.{suffix} b.{suffix}", peers, 0.5 if unpack else 50, shows(MARK, 0 if unpack else 1), prepare=prepare)
    contents = prepared("contents")
    for name, text in CONTENTS.items():
        arguments = f"--exclude-directory-metadata=yes {contents / name / 'a'} {contents / name / 'b'}"
        yield Row(f"`diff` {name}", f"diff {arguments}", {"diffoscope": f"diffoscope {arguments}"}, 50, shows(text, 1), patience=PATIENCE)
