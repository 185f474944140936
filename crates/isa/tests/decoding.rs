use base::{Endian, Seeded, Text};
use elfwright_isa::{ArmProfile, Decoder, Instruction, Machine, Mode, Setup, TokenKind};

const ADDRESS: u64 = 0x1000;

/// A machine's name, which `-M` options may follow.
fn setup(description: &str) -> (Setup, Mode) {
    let mut words = description.split(' ');
    let (machine, mode) = match words.next().unwrap() {
        "x86-64" => (Machine::X86(64), Mode::Code),
        "i386" => (Machine::X86(32), Mode::Code),
        "aarch64" => (Machine::AArch64, Mode::Code),
        "arm" => (Machine::Arm(ArmProfile::UpToV7), Mode::Code),
        "thumb" => (Machine::Arm(ArmProfile::UpToV7), Mode::Thumb),
        "mve" => (Machine::Arm(ArmProfile::V8M), Mode::Thumb),
        "riscv" => (Machine::RiscV("rv64gc".into()), Mode::Code),
        isa => (Machine::RiscV(isa.into()), Mode::Code),
    };
    let mut setup = Setup::new(machine, Endian::Little);
    words.for_each(|option| setup.set_option(option).unwrap());
    (setup, mode)
}

fn decode_all(description: &str, hex: &str) -> Vec<Instruction> {
    let code: Vec<u8> =
        (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    let (setup, mode) = setup(description);
    let (mut decoder, mut found, mut offset) = (Decoder::new(&setup, &code), Vec::new(), 0);
    while offset < code.len() {
        let mut instruction = Instruction::default();
        decoder.decode(offset..code.len(), ADDRESS + offset as u64, mode, &mut instruction).unwrap();
        offset += instruction.length;
        found.push(instruction);
    }
    found
}

fn texts(description: &str, hex: &str) -> Vec<String> {
    let text = |instruction: &Instruction| {
        let mut text = Text::new();
        instruction.write(&mut text, |reference, text| _ = text.str("0x").hex(reference.address));
        text.to_string()
    };
    decode_all(description, hex).iter().map(text).collect()
}

/// Each row is a machine, bytes, and what GNU objdump 2.44 prints for them.
#[test]
fn known_instructions() {
    for row in include_str!("instructions.txt").lines() {
        let [description, hex, expected] = row.splitn(3, '|').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        assert_eq!(texts(description, hex), [expected], "{description} {hex}");
    }
}

#[test]
fn earlier_instructions_change_later_text() {
    assert_eq!(
        texts("thumb", "0cbf001800180018"),
        ["ite\teq", "addeq\tr0, r0, r0", "addne\tr0, r0, r0", "adds\tr0, r0, r0"]
    );
    assert_eq!(
        texts("mve", "71fe4d8f22ef440822ef4408"),
        ["vpste", "vaddt.i32\tq0, q1, q2", "vadde.i32\tq0, q1, q2"]
    );
    assert_eq!(
        texts("riscv", "171500001305050113050501"),
        ["auipc\ta0,0x1", "addi\ta0,a0,16 # 0x2010", "addi\ta0,a0,16"]
    );
}

#[test]
fn extensions_decide_what_a_risc_v_word_means() {
    assert_eq!(texts("rv64i2p1_v1p0", "07e40502"), ["vle32.v\tv8,(a1)"]);
    assert_eq!(texts("rv32i2p1", "1305a000"), ["li\ta0,10"]);
    assert_eq!(texts("rv32i2p1", "0145"), [".insn\t2, 0x4501"]);
}

#[test]
fn tokens_have_kinds() {
    use TokenKind::*;
    let kinds = |description, hex| -> Vec<_> {
        decode_all(description, hex)[0]
            .tokens()
            .map(|token| token.kind)
            .filter(|&kind| kind != Punctuation)
            .collect()
    };
    assert_eq!(kinds("x86-64", "f083470801"), [Mnemonic, Mnemonic, Immediate, Offset, Register]);
    assert_eq!(kinds("aarch64", "200c028b"), [Mnemonic, Register, Register, Register, Keyword, Immediate]);
    assert!(
        matches!(kinds("aarch64", "400000b4")[..], [Mnemonic, Register, Address(to)] if to.address == ADDRESS + 8)
    );
}

#[test]
fn random_bytes_decode_and_skip_alike() {
    let mut random = Seeded::new(1);
    for description in [
        "x86-64",
        "x86-64 intel",
        "i386",
        "i386 i8086 suffix",
        "aarch64",
        "arm",
        "thumb",
        "mve",
        "rv64gcv_zcmp_zcb",
    ] {
        let mut code = random.bytes(200_000);
        // Prefixes and escapes are too rare by chance.
        for byte in code.iter_mut().step_by(7) {
            *byte = [0x62, 0xc4, 0xd5, 0x0f, 0x66, 0xf3, 0x9b, 0x48, *byte][random.below(9)];
        }
        let (setup, mode) = setup(description);
        let (mut decoder, mut skipper) = (Decoder::new(&setup, &code), Decoder::new(&setup, &code));
        let (mut instruction, mut offset) = (Instruction::default(), 0);
        while offset < code.len() {
            let (range, address) = (offset..code.len().min(offset + 1 + random.below(40)), random.u64());
            let skipped = skipper.skip(range.clone(), address, mode, &mut instruction);
            let decoded =
                decoder.decode(range.clone(), address, mode, &mut instruction).map(|()| instruction.length);
            assert_eq!(decoded, skipped, "{description} at {offset}");
            if let Some(length) = decoded {
                assert!((1..=range.len()).contains(&length), "{description} at {offset}");
                assert_eq!(
                    instruction.tokens().flat_map(|token| token.text).copied().collect::<Vec<_>>(),
                    instruction.text.as_bytes()
                );
            }
            offset += decoded.unwrap_or(1);
        }
    }
}

/// A decoder that has seen a word before must not give it the text that it had in another place or IT block.
#[test]
fn arm_text_does_not_depend_on_what_was_decoded_before() {
    let mut random = Seeded::new(1);
    let words: Vec<_> =
        (0..200).map(|_| random.bytes(4)).chain([vec![0x0c, 0xbf], vec![0x18, 0xbf]]).collect();
    let code: Vec<u8> = (0..5000).flat_map(|_| words[random.below(words.len())].clone()).collect();
    for machine in ["arm", "thumb", "mve"] {
        let (setup, mode) = setup(machine);
        let (mut decoder, mut offset) = (Decoder::new(&setup, &code), 0);
        while offset + 4 <= code.len() {
            let mut fresh = Decoder::new(&setup, &code);
            fresh.state = decoder.state.clone();
            let [found, expected] = [&mut decoder, &mut fresh].map(|decoder| {
                let mut out = Instruction::default();
                decoder.decode(offset..code.len(), offset as u64, mode, &mut out).unwrap();
                (out.length, out.text, out.reference)
            });
            assert_eq!(found, expected);
            offset += found.0;
        }
    }
}
