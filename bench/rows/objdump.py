"""objdump, whose output must be GNU's."""

from collections.abc import Iterator

from row import Places, Row


def rows(places: Places) -> Iterator[Row]:
    large = places.library("amd64", "libLLVM.so*")
    small = places.library("amd64", "crt1.o")
    jobs = [
        ("-d", "x86-64", small),
        ("-d", "x86-64", places.library("amd64", "rg")),
        ("-dr", "x86-64", places.library("amd64", "libstdc++.a")),
        ("-d", "AArch64", places.library("arm64", "libarm_compute.so*")),
        ("-d", "x86-64", large),
        ("-d", "Arm", places.library("armhf", "libstdc++.so*")),
        ("-d", "RISC-V", places.library("riscv64", "libstdc++.so*")),
        ("-dlC", "x86-64", places.library("amd64", "libstdc++.so*")),
        ("--disassemble=LLVMBuildAdd", "x86-64", large),
    ]
    for options, machine, file in jobs:
        peers = {"GNU": f"objdump {options} {file}", "LLVM": f"llvm-objdump {options.replace('disassemble', 'disassemble-symbols')} {file}"}
        yield Row(f"`objdump {options}` {machine} {file.name}", f"objdump {options} {file}", peers, None if file == small else 10)
