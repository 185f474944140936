//! The registers of `mrs` and `msr`.

use base::Text;

/// By `R:SYSm`, for the virtualization extensions.
fn banked_name(number: u32, text: &mut Text) -> Option<()> {
    const MODES: [&str; 8] = ["irq", "svc", "abt", "und", "", "", "mon", "hyp"];
    let (index, is_saved) = (number as usize & 31, number & 32 != 0);
    let (name, mode) = match (index, is_saved) {
        (0..=6 | 8..=14, false) => {
            (["R8", "R9", "R10", "R11", "R12", "SP", "LR"][index & 7], ["usr", "fiq"][index >> 3])
        }
        (14, true) => ("SPSR", "fiq"),
        (30, false) => ("ELR", "hyp"),
        (16..24 | 28.., false) => (["LR", "SP"][index & 1], MODES[index >> 1 & 7]),
        (16..24 | 28.., true) if index & 1 == 0 => ("SPSR", MODES[index >> 1 & 7]),
        _ => return None,
    };
    text.str(name).byte(b'_').str(mode);
    Some(())
}

/// `bits` is a bit for "banked", then `R:SYSm`.
pub fn banked(bits: u32, text: &mut Text) {
    match bits {
        15 => _ = text.str("CPSR"),
        47 => _ = text.str("SPSR"),
        64.. if banked_name(bits & 63, text).is_some() => {}
        _ => _ = text.str("(UNDEF: ").dec(bits & 31 | bits >> 1 & 32 | bits << 1 & 64).byte(b')'),
    }
}

fn fields(is_saved: bool, mask: u32, text: &mut Text) {
    text.str(if is_saved { "SPSR_" } else { "CPSR_" });
    text.as_mut_vec().extend((0..4).rev().filter(|bit| mask >> bit & 1 != 0).map(|bit| b"cxsf"[bit]));
}

/// The destination of Arm's `msr`.
pub fn written(word: u32, text: &mut Text) {
    if word & 0x0200_0200 == 0x200 {
        banked(64 | word >> 17 & 32 | word >> 4 & 16 | word >> 16 & 15, text);
    } else {
        fields(word >> 22 & 1 != 0, word >> 16, text);
    }
}

/// The special registers of M-profile.
fn special(number: u32) -> &'static str {
    const LOW: [&str; 21] = [
        "APSR",
        "IAPSR",
        "EAPSR",
        "PSR",
        "",
        "IPSR",
        "EPSR",
        "IEPSR",
        "MSP",
        "PSP",
        "MSPLIM",
        "PSPLIM",
        "",
        "",
        "",
        "",
        "PRIMASK",
        "BASEPRI",
        "BASEPRI_MAX",
        "FAULTMASK",
        "CONTROL",
    ];
    match number {
        0x88 => "MSP_NS",
        0x89 => "PSP_NS",
        0x8a => "MSPLIM_NS",
        0x8b => "PSPLIM_NS",
        0x90 => "PRIMASK_NS",
        0x91 => "BASEPRI_NS",
        0x93 => "FAULTMASK_NS",
        0x94 => "CONTROL_NS",
        0x98 => "SP_NS",
        _ => LOW.get(number as usize).filter(|name| !name.is_empty()).unwrap_or(&"<unknown>"),
    }
}

/// `bits` is `R`, four bits of a mask or of a banked register, and the low byte of the instruction.
pub fn thumb_read(bits: u32, text: &mut Text) {
    if bits & 0xff == 0 || bits & 0x20 != 0 {
        banked(bits << 1 & 64 | bits >> 7 & 32 | bits & 16 | bits >> 8 & 15, text);
    } else {
        text.str(special(bits & 0xff));
    }
}

pub fn thumb_written(bits: u32, text: &mut Text) {
    if bits & 0xff == 0 { fields(bits >> 12 != 0, bits >> 8, text) } else { thumb_read(bits, text) }
}
