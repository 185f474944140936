//! Every view, on any input, gives valid JSON and does not panic.

use base::{Output, Seeded};
use elfwright_readobj::{Request, Style, View::*, show};

const LIBRARY: &str = include_str!("../../../tests/lit/yaml/Inputs/library.yaml");

#[test]
fn damaged_files_give_valid_json() {
    let views = [
        FileHeader,
        Sections,
        Segments,
        Dynamic,
        NeededLibraries,
        Relocations,
        DynamicRelocations,
        Unwind,
        Symbols,
        DynamicSymbols,
        StringDump,
        HexDump,
        HashTable,
        GnuHashTable,
        Versions,
        OffloadBundles,
        DependentLibraries,
        LinkerOptions,
        MachineSpecific,
        Groups,
        Histograms,
        CallGraph,
        BlockMap,
        AddressSignificance,
        Notes,
        MemoryTags,
        SFrame,
        StackMap,
        StackSizes,
    ];
    let chosen_sections =
        vec![(HexDump, "1".into()), (StringDump, ".dynstr".into()), (SFrame, ".sframe".into())];
    let mut request = Request {
        views: views.into(),
        chosen_sections,
        shows_section_symbols: true,
        shows_section_relocations: true,
        ..Request::default()
    };
    let machines = [("X86_64", "=64"), ("ARM", "=32"), ("MIPS", "=64"), ("AARCH64", "=64"), ("RISCV", "=32")];
    let originals = machines.map(|(machine, bits)| {
        yaml::to_bytes(&LIBRARY.replace("X86_64", machine).replace("=64", bits)).unwrap()
    });
    let (mut random, scratch) = (Seeded::new(1), tempfile::NamedTempFile::new().unwrap());
    for round in 0..1500 {
        let mut file = originals[round % 5].clone();
        for _ in 0..round % 40 {
            let offset = random.below(file.len());
            file[offset] = random.u64() as u8;
        }
        std::fs::write(scratch.path(), file).unwrap();
        request.style = [Style::Json, Style::PrettyJson, Style::Text][round % 3];
        let mut out = Output::in_memory();
        show(&[scratch.path(), scratch.path()], &request, &mut out);
        if request.style != Style::Text {
            assert!(
                serde_json::from_slice::<serde_json::Value>(out.as_bytes())
                    .is_ok_and(|files| files.is_array()),
                "round {round}"
            );
        }
    }
}
