#!/usr/bin/env python3
"""Makes samples.tar.xz, which holds a small file of each format in three versions.

`base/` is the original, `later/` has the same content made at another time, and `changed/` has another word in it.
Run it on Debian, with the packages squashfs-tools, dosfstools, mtools, xorriso, e2fsprogs, fdisk, p7zip-full, rpm, cpio,
lz4, lzip, brotli, zstd, zip, gettext, device-tree-compiler, sqlite3, openssl, libsmali-java and default-jdk-headless.
"""

import base64
import gzip
import hashlib
import io
import json
import os
import struct
import subprocess
import tarfile
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

VERSIONS = {"base": ("apple", 1_700_000_000), "later": ("apple", 1_700_086_400), "changed": ("melon", 1_700_000_000)}
UUID = "11111111-2222-3333-4444-555555555555"

WITH_TOOLS = r"""
mkdir -p tree/sub; echo "I like $WORD" > tree/sub/note.txt; seq 300 > tree/a-long-file-name.txt; ln -s sub/note.txt tree/link
stamp() { find "$@" -exec touch -h -d @$WHEN {} +; }; stamp tree
tar --sort=name -cf $OUT/gnu.tar -b4 tree; tar --sort=name --format=pax --pax-option=delete=ctime,delete=atime -b4 -cf $OUT/pax.tar tree
for pair in gzip:gz xz:xz zstd:zst bzip2:bz2 lz4:lz4 lzip:lz lzma:lzma brotli:br; do ${pair%:*} -c < $OUT/gnu.tar > $OUT/s.tar.${pair#*:}; done
lz4 -l < $OUT/gnu.tar > $OUT/legacy.tar.lz4
stamp tree; find tree | sort | zip -qyX -@ $OUT/s.zip
ar rcU $OUT/s.a tree/sub/note.txt tree/a-long-file-name.txt
for form in newc crc odc bin; do find tree | sort | cpio --quiet --reproducible -oH $form > $OUT/$form.cpio; done
(echo tree | cpio --quiet --reproducible -oH newc; gzip -n < $OUT/newc.cpio) > $OUT/initramfs
for packer in gzip xz zstd lz4 lzo; do mksquashfs tree $OUT/$packer.squashfs -quiet -no-progress -nopad -comp $packer -mkfs-time $WHEN; done
mksquashfs tree $OUT/plain.squashfs -quiet -no-progress -nopad -noI -noD -noF -mkfs-time $WHEN
for kind in ext2:s:filetype ext4:s:extent ext4:inline:inline_data; do
  IFS=: read kind name feature <<< $kind
  stamp tree; E2FSPROGS_FAKE_TIME=$WHEN mkfs.$kind -q -b 1024 -N 16 -I 256 -O ^has_journal,^resize_inode,$feature -U $UUID -E hash_seed=$UUID -d tree $OUT/$name.$kind 128
done
stamp tree; E2FSPROGS_FAKE_TIME=$WHEN mkfs.ext4 -q -b 1024 -g 256 -N 16 -I 256 -O ^has_journal,^resize_inode,meta_bg,64bit -U $UUID -E hash_seed=$UUID,desc_size=1024 -d tree $OUT/meta_bg.ext4 400
mkfs.fat -C --invariant -s 1 -r 16 $OUT/s.fat 64; stamp tree; SOURCE_DATE_EPOCH=$WHEN mcopy -sm -i $OUT/s.fat tree/a-* tree/sub ::
truncate -s 192K $OUT/gpt.img; printf 'label: gpt\nlabel-id: %s\nstart=40, size=256, uuid=%s\n' $UUID $UUID | sfdisk -q $OUT/gpt.img
dd status=none if=$OUT/s.ext4 of=$OUT/gpt.img seek=40 conv=notrunc
stamp tree; SOURCE_DATE_EPOCH=$WHEN xorrisofs -quiet -R -J -no-pad -o $OUT/s.iso tree
7z a -bso0 $OUT/s.7z tree/sub tree/a-*; 7z a -bso0 -m0=lzma -mf=bcj -mhc=off -ms=off $OUT/lzma.7z tree/sub tree/a-*
7z a -bso0 -mf=bcj2 $OUT/bcj2.7z tree/sub tree/a-*; 7z a -bso0 -m0=ppmd $OUT/ppmd.7z tree/sub tree/a-*
printf 'Name: s\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%%description\ns\n%%install\ncp -a %s/tree %%{buildroot}/\n%%files\n/tree\n' $PWD > s.spec
SOURCE_DATE_EPOCH=$WHEN rpmbuild --quiet -bb s.spec -D "_topdir $PWD" -D "_buildhost builder" -D "use_source_date_epoch_as_buildtime 1" -D "_gpg_reserved_space 16" -D "clamp_mtime_to_source_date_epoch 1"
cp RPMS/noarch/*.rpm $OUT/s.rpm
printf 'msgid ""\nmsgstr "PO-Revision-Date: %s\\nContent-Type: text/plain; charset=UTF-8\\n"\nmsgid "fruit"\nmsgstr "%s"\n' "$(date -d @$WHEN '+%F %R%z')" $WORD | msgfmt -o $OUT/s.mo -
echo "/dts-v1/; / { timestamp = <$WHEN>; bowl { fruit = \"$WORD\"; count = <3>; }; };" | dtc -o $OUT/s.dtb
sqlite3 $OUT/s.sqlite "pragma page_size=512; create table bowl(fruit, count); insert into bowl values('$WORD', 3), (zeroblob(900), -1.5)"
echo "class S { String fruit(int n) { switch (n) { case 1: return \"$WORD\"; default: return null; } } }" > S.java
echo "@Deprecated(since = \"$WORD\") class T { Runnable nothing = () -> {}; }" >> S.java; javac S.java; cp S.class $OUT/s.class; cp T.class $OUT/annotated.class
printf '%s\n' '.class LS;' '.super LT;' '.method static eat(I)V' '.registers 1' '.param p0, "count"' '.annotation runtime LFruit;' "name = { \"$WORD\" }" \
  '.end annotation' '.end param' '.line 7' ':from' 'nop' ':to' 'return-void' '.catch LRotten; {:from .. :to} :to' '.end method' > S.smali
smali assemble -o $OUT/annotated.dex S.smali
printf 'def fruit():\n    return "%s"\n' $WORD > s.py; stamp s.py
env -u SOURCE_DATE_EPOCH python3 -c "import py_compile; py_compile.compile('s.py', '$OUT/s.pyc')"
openssl cms -sign -binary -noattr -in tree/sub/note.txt -signer $KEY -outform DER -out $OUT/s.p7b
"""


def tar(files: dict[str, bytes], when: int) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), when
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zipped(files: dict[str, bytes], when: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, time.gmtime(when)[:6]), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def sized(content: bytes, form: str = "<I") -> bytes:
    return struct.pack(form, len(content)) + content


def packages(word: bytes, when: int) -> dict[str, bytes]:
    """Each holds a tar file, so that its manifest changes with the time as well."""
    inner = tar({"note.txt": b"I like " + word + b"\n"}, when)
    packed = gzip.compress(inner, mtime=0)
    digest, digits = hashlib.sha256(inner).digest(), hashlib.sha256(packed).hexdigest()
    section = b"Name: inner.tar\r\nSHA-256-Digest: %s\r\n\r\n" % base64.b64encode(digest)
    manifest = b"Manifest-Version: 1.0\r\n\r\n" + section
    signed = b"SHA-256-Digest-Manifest: %s\r\n\r\nName: inner.tar\r\nSHA-256-Digest: %s\r\n\r\n" % tuple(
        base64.b64encode(hashlib.sha256(part).digest()) for part in (manifest, section)
    )
    jar = zipped({"META-INF/MANIFEST.MF": manifest, "META-INF/S.SF": signed, "inner.tar": inner}, when)
    signer = sized(sized(digest) + sized(b"certificate") + sized(b"")) + sized(digest) + sized(b"key")
    pairs = sized(struct.pack("<I", 0x7109871A) + sized(sized(signer)), "<Q")
    size, directory = struct.pack("<Q", len(pairs) + 24), struct.unpack("<I", jar[-6:-2])[0]
    block = size + pairs + size + b"APK Sig Block 42"
    record = b"inner.tar,sha256=%s,%d\n" % (base64.urlsafe_b64encode(digest).rstrip(b"="), len(inner))
    segments = [{".SIGN.RSA.key.pub": digest}, {".PKGINFO": f"builddate = {when}\ndatahash = {digits}\n".encode()}]
    mtree = f"#mtree\n./inner.tar time={when}.0 size={len(inner)} sha256digest={digest.hex()}\n".encode()
    paths = json.dumps({"paths": [{"_path": "inner.tar", "sha256": digest.hex(), "size_in_bytes": len(inner)}]}).encode()
    blobs: dict[str, bytes] = {}

    def descriptor(content: bytes) -> dict[str, object]:
        blobs["blobs/sha256/" + hashlib.sha256(content).hexdigest()] = content
        return {"digest": "sha256:" + hashlib.sha256(content).hexdigest(), "size": len(content)}

    created = time.strftime("%FT%TZ", time.gmtime(when))
    config = descriptor(json.dumps({"created": created, "rootfs": {"diff_ids": ["sha256:" + digest.hex()]}}).encode())
    index = {"manifests": [descriptor(json.dumps({"config": config, "layers": [descriptor(packed)]}).encode())]}
    upload = f"Format: 1.8\nChecksums-Sha256:\n {digest.hex()} {len(inner)} inner.tar\n".encode()
    manifests = {"META-INF/MANIFEST.MF": manifest, "META-INF/S.SF": signed, "s-1.dist-info/RECORD": record, ".MTREE": mtree}
    manifests |= {"info/paths.json": paths, "s.changes": upload, "md5sums": f"{hashlib.md5(inner).hexdigest()}  inner.tar\n".encode()}
    return {
        "manifests.tar": tar({"inner.tar": inner, **manifests}, when),
        "s.jar": jar,
        "android.apk": jar[:directory] + block + jar[directory:-6] + struct.pack("<IH", directory + len(block), 0),
        "s.whl": zipped({"inner.tar": inner, "s-1.dist-info/RECORD": record}, when),
        "alpine.apk": b"".join(gzip.compress(tar(files, when)[:1024], mtime=0) for files in segments) + packed,
        "arch.pkg.tar": tar({".MTREE": gzip.compress(mtree, mtime=0), ".PKGINFO": b"builddate = %d\n" % when, "inner.tar": inner}, when),
        "s.conda": zipped({"pkg-s.tar": tar({"inner.tar": inner}, when), "info-s.tar": tar({"info/paths.json": paths}, when)}, when),
        "s.gem": tar({"data.tar.gz": packed, "checksums.yaml.gz": gzip.compress(f"---\nSHA256:\n  data.tar.gz: {digits}\n".encode(), mtime=0)}, when),
        "oci.tar": tar({"oci-layout": b"{}", "index.json": json.dumps(index).encode(), **blobs}, when),
    }


def png(word: bytes, when: int) -> bytes:
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 5, 2, 8, 0, 0, 0, 0),
        b"tIME" + struct.pack(">H5B", *time.gmtime(when)[:6]),
        b"IDAT" + zlib.compress(b"\0" + word + b"\2" + bytes(5)),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)


def openpgp(word: bytes, when: int) -> dict[str, bytes]:
    """The signed file is in two pieces, of which the first has 512 bytes."""
    literal = b"b" + sized(b"inner.tar", "B") + struct.pack(">I", when) + tar({"note.txt": b"I like " + word + b"\n"}, when)
    signature = b"\4\0\1\x08" + sized(b"\5\2" + struct.pack(">I", when), ">H") + sized(b"\x09\x10some key", ">H")
    message = b"\x90" + sized(b"\3\0\x08\1some key\1", "B") + b"\xcb\xe9" + literal[:512] + b"\xff" + sized(literal[512:], ">I")
    message += b"\x89" + sized(signature + b"\0\0\1\0" + hashlib.sha256(literal).digest(), ">H")
    return {"plain.pgp": message, "s.pgp": b"\xa3\2" + zlib.compress(message)}


def chunk(kind: int, header: bytes, body: bytes) -> bytes:
    return struct.pack("<HHI", kind, 8 + len(header), 8 + len(header) + len(body)) + header + body


def pool(*strings: bytes) -> bytes:
    offsets = b"".join(struct.pack("<I", 12 * index) for index in range(len(strings)))
    body = b"".join((bytes([len(string)] * 2) + string).ljust(12, b"\0") for string in strings)
    return chunk(1, struct.pack("<5I", len(strings), 0, 0x100, 28 + len(offsets), 0), offsets + body)


def android(word: bytes) -> dict[str, bytes]:
    line, value = struct.pack("<Ii", 1, -1), struct.pack("<HBBI", 8, 0, 3, 0)
    element = chunk(0x102, line, struct.pack("<iI6HiII", -1, 1, 20, 20, 1, 0, 0, 0, -1, 2, 0) + value)
    table = chunk(0x201, struct.pack("<BBHIII", 1, 0, 0, 1, 52, 28) + bytes(24), struct.pack("<IHHI", 0, 8, 0, 0) + value)
    package = chunk(0x200, struct.pack("<I", 0x7F) + b"s".ljust(276, b"\0"), pool(b"string") + pool(b"fruit") + table)
    strings = [b"LS;", b"V", word, b"fruit"]
    tables = struct.pack("<4I", *(256 + 8 * index for index in range(4))) + struct.pack("<2I3IHHI", 0, 1, 1, 1, 0, 0, 0, 3)
    tables += struct.pack("<IIiIiIII", 0, 1, -1, 0, -1, 0, 212, 0) + struct.pack("<4HII4H", 1, 0, 0, 0, 0, 3, 0x1A, 2, 0x0E, 0)
    rest = struct.pack("<20I", 288, 112, 0x12345678, 0, 0, 0, 4, 112, 2, 128, 1, 136, 0, 0, 1, 148, 1, 156, 100, 188)
    rest += (tables + bytes([0, 0, 1, 0, 0, 9, 0xBC, 1])).ljust(144, b"\0") + b"".join(sized(s, "B").ljust(8, b"\0") for s in strings)
    rest = hashlib.sha1(rest).digest() + rest
    return {
        "binary.xml": chunk(3, b"", pool(word, b"bowl", b"fruit") + element + chunk(0x103, line, struct.pack("<iI", -1, 1))),
        "s.arsc": chunk(2, struct.pack("<I", 1), pool(word) + package),
        "s.dex": b"dex\n035\0" + struct.pack("<I", zlib.adler32(rest)) + rest,
    }


def programs(word: bytes, when: int) -> dict[str, bytes]:
    optional = struct.pack("<H", 0x20B).ljust(112, b"\0")
    pe = b"MZ".ljust(60, b"\0") + struct.pack("<I4sHHIIIHH", 64, b"PE", 0x8664, 1, when, 0, 0, len(optional), 2) + optional
    segment = struct.pack("<II16s4Q4I", 0x19, 152, b"__TEXT", 0, 5, 184, 5, 5, 5, 1, 0)
    section = struct.pack("<16s16s2Q8I", b"__cstring", b"__TEXT", 0, 5, 184, 0, 0, 0, 2, 0, 0, 0)
    mach_o = struct.pack("<8I", 0xFEEDFACF, 0x1000007, 3, 1, 1, 152, 0, 0) + segment + section + word
    sections = [(1, b"\1\x60\0\0"), (3, b"\1\0"), (7, b"\1" + sized(word, "B") + b"\0\0"), (10, b"\1\5\0\x41" + bytes([word[0] & 63]) + b"\x1a\x0b")]
    return {
        "s.exe": pe + struct.pack("<8s8I", b".rdata", 5, 4096, 5, 240, 0, 0, 0, 0x40000040) + word,
        "s.macho": mach_o,
        "universal.macho": struct.pack(">7I", 0xCAFEBABE, 1, 0x1000007, 3, 28, len(mach_o), 0) + mach_o,
        "s.wasm": b"\0asm\1\0\0\0" + b"".join(bytes([kind]) + sized(body, "B") for kind, body in sections),
    }


def main() -> None:
    files: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        key = f"{scratch}/key.pem"
        subprocess.run(f"openssl req -x509 -newkey rsa:1024 -nodes -subj /CN=sample -keyout {key} -out {key}".split(), check=True)
        for version, (word, when) in VERSIONS.items():
            work, out = Path(scratch, "work"), Path(scratch, version)
            work.mkdir()
            out.mkdir()
            settings = {"WORD": word, "WHEN": str(when), "OUT": str(out), "UUID": UUID, "KEY": key, "TZ": "UTC"}
            subprocess.run(["bash", "-ec", WITH_TOOLS + "rm -r $PWD"], cwd=work, env=os.environ | settings, check=True)
            made = {path.name: path.read_bytes() for path in sorted(out.iterdir())} | {"s.png": png(word.encode(), when)}
            made |= packages(word.encode(), when) | android(word.encode()) | programs(word.encode(), when) | openpgp(word.encode(), when)
            files |= {f"{version}/{name}": content for name, content in made.items()}
    packed = subprocess.run(["xz", "-9"], input=tar(files, 0), stdout=subprocess.PIPE, check=True).stdout
    Path(__file__).with_name("samples.tar.xz").write_bytes(packed)


if __name__ == "__main__":
    main()
