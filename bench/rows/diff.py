"""`diff` on pairs of builds. A result agrees if it has the peer's exit status and the causes that the pair was made with."""

from collections.abc import Callable, Iterator

from row import Places, Result, Row, same_status, shell

OPTIONS = "--exclude-directory-metadata=yes --text - --html report.html"
ORDER = {"link-order", "semantic-order"}


def has_causes(expected: set[str], exactly: bool = True, peer_status: int = 1) -> Callable[[Result, Result], bool]:
    def check(ours: Result, peer: Result) -> bool:
        summary = ours.output.read_text().partition("\nbytes ")[0]
        found = {line.split()[0] for line in summary.splitlines() if line[0] != " "}
        return (ours.status, peer.status) == (1, peer_status) and (found == expected if exactly else found >= expected)

    return check


def rows(places: Places) -> Iterator[Row]:
    def sides(pair: str, name: str = "") -> str:
        return " ".join(str(places.corpus / "pairs" / pair / side / name) for side in "ab")

    def against_diffoscope(pair: str, goal: float, causes: set[str], ours: str = "", exactly: bool = True) -> Row:
        arguments = f"{OPTIONS} {sides(pair)}"
        return Row(f"`diff` {pair}", f"diff {ours} {arguments}", {"diffoscope": f"diffoscope {arguments}"}, goal, has_causes(causes, exactly))

    upload, upload_causes = sides("link-order", "build.changes"), ORDER | {"member-order", "weak-copy"}
    payloads = f"for deb in {sides('link-order', '*.deb')}; do count=$((count + 1)); ar p $deb data.tar.xz > payload$count.xz; done"
    yield Row(
        "`diff` link-order, against unpacking",
        f"diff {OPTIONS} {upload}",
        {"xz -dT1": "xz -dcT1 " + " ".join(f"payload{number}.xz" for number in range(1, 7))},
        0.5,
        has_causes(upload_causes, peer_status=0),
        prepare=shell(payloads),
    )
    yield Row("`diff` link-order, against diffoscope", f"diff {OPTIONS} {upload}", {"diffoscope": f"diffoscope {OPTIONS} {upload}"}, 100, has_causes(upload_causes))
    yield against_diffoscope("needle", 100, ORDER | {"code", "weak-code"})
    objects = places.corpus / "files/amd64/usr/lib/x86_64-linux-gnu/debug/libstdc++.a"
    yield against_diffoscope("link-order-dwarf", 100, ORDER | {"weak-copy"}, f"--inputs {objects}")
    yield against_diffoscope("one-function", 100, {"code", "data"})
    yield against_diffoscope("build-path", 100, {"build-path", "timestamp"})
    yield against_diffoscope("upgrade", 50, {"code", "added", "removed"}, exactly=False)
    yield against_diffoscope("metadata", 50, {"member-order", "timestamp", "ownership", "permissions"})
    trees = sides("big-tree")
    yield Row("`diff` big-tree", f"diff {OPTIONS} {trees}", {"diff -rq": f"diff -rq --no-dereference {trees}"}, 1.5, has_causes({"text"}))
    for option in ("--json report", "--markdown report", "--restructured-text report", "--html-dir pages"):
        arguments = f"--exclude-directory-metadata=yes {option} {sides('build-path')}"
        title = f"`diff {option.split()[0]}` build-path"
        yield Row(title, f"diff {arguments}", {"diffoscope": f"diffoscope {arguments}"}, 100, same_status, prepare=shell("rm -rf pages"))
    # diffoscope begins by disassembling both sides.
    library = places.library("amd64", "libLLVM.so*")
    change = f"cp {library} changed.so; printf '\\220' | dd of=changed.so bs=1 seek=30000000 conv=notrunc status=none"
    yield Row(
        f"`diff` {library.name}, one byte of code",
        f"diff {OPTIONS} {library} changed.so",
        {"objdump -d of one side": f"objdump -d {library}"},
        None,
        has_causes({"code"}, peer_status=0),
        prepare=shell(change),
    )
