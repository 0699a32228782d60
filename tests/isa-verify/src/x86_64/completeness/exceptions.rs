//! What llvm-mc reads and the tables leave out on purpose.

use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::{Reg, RegClass, decode};

use super::reading::Reading;
use super::space::REX2;

pub(super) struct Exception {
    pub what: &'static str,
    /// Bytes that need the exception, which fails once they do not.
    pub example: (Mode, &'static [u8]),
    pub covers: fn(&Reading) -> bool,
}

pub(super) const EXCEPTIONS: &[Exception] = &[
    // The processor refuses these, or takes them for something else.
    Exception {
        what: "instructions of 64-bit mode in the other modes",
        example: (Mode::Bits32, &[0x0F, 0x01, 0xF8]),
        covers: is_only_for_64_bits,
    },
    Exception {
        what: "one register twice where they must differ",
        example: (Mode::Bits64, &[0xC4, 0xE2, 0x7B, 0x5E, 0xC0]),
        covers: repeats_register,
    },
    Exception {
        what: "`mov` to `cs`, and to and from registers that do not exist",
        example: (Mode::Bits64, &[0x8E, 0xC8]),
        covers: is_refused_move,
    },
    Exception {
        what: "`rsp` in `push2` and `pop2`",
        example: (Mode::Bits64, &[0x62, 0xF4, 0x7C, 0x18, 0xFF, 0xF4]),
        covers: |it| it.is_among("push2 push2p pop2 pop2p") && it.text.contains("%rsp"),
    },
    Exception {
        what: "REX2 with `xsave` and `xrstor`, or for xmm16 to xmm31",
        example: (Mode::Bits64, &[REX2, 0x90, 0x58, 0xF8]),
        covers: misuses_rex2,
    },
    Exception {
        what: "`jecxz` read as `addr32 jrcxz`",
        example: (Mode::Bits64, &[0x67, 0x66, 0xE3, 0x00]),
        covers: |it| it.has_prefix(0x67) && it.is_among("jrcxz"),
    },
    // These have no defined effect, or that of another encoding which assemblers write.
    Exception {
        what: "`bswap` of 16 bits",
        example: (Mode::Bits64, &[0x66, 0x0F, 0xC8]),
        covers: |it| it.is_among("bswapw"),
    },
    Exception {
        what: "16-bit distances in 64-bit mode, and in `xbegin`",
        example: (Mode::Bits64, &[0x66, 0xE9, 0x00, 0x00]),
        covers: has_word_distance,
    },
    Exception {
        what: "extensions that do not widen",
        example: (Mode::Bits64, &[0x66, 0x0F, 0xB7, 0xC0]),
        covers: does_not_widen,
    },
    Exception {
        what: "the opcode 82, which repeats 80",
        example: (Mode::Bits32, &[0x82, 0xC1, 0x00]),
        covers: |it| it.opcode() == Some(0x82),
    },
    Exception {
        what: "the opcodes A0 to A3 with `addr32` in 64-bit mode",
        example: (Mode::Bits64, &[0x67, 0xA2, 0x00, 0x00, 0x00, 0x00]),
        covers: has_narrow_offset,
    },
];

/// The manuals give these features and instructions to 64-bit mode alone.
fn is_only_for_64_bits(reading: &Reading) -> bool {
    const FEATURES: [&str; 4] = ["apxf", "amx-", "cmpccxadd", "usermsr"];
    let is_listed = |name: &str| FEATURES.iter().any(|it| name.starts_with(it));
    // An address may be longer there.
    let padded = [&reading.bytes[..], &[0; 8]].concat();
    reading.mode != Mode::Bits64
        && (reading.is_among("swapgs vpextrq vpinsrq")
            || reading.registers().any(|it| matches!(it.class(), RegClass::Gpr64 | RegClass::Tmm))
            || decode(&padded).is_ok_and(|(instruction, _)| instruction.features().any(is_listed)))
}

fn repeats_register(reading: &Reading) -> bool {
    const PARTS: [&str; 6] = ["gather", "cph", "csh", "tdp", "tcmm", "pop2"];
    let is_general = |it: &Reg| matches!(it.class(), RegClass::Gpr32 | RegClass::Gpr64);
    let has_vectors = reading.registers().any(|it| !is_general(&it));
    let operands = reading.registers().filter(|it| it.class() != RegClass::Kreg);
    let numbers: Vec<_> =
        operands.filter(|it| is_general(it) != has_vectors).map(Reg::number).collect();
    PARTS.iter().any(|it| reading.mnemonic().contains(it))
        && (1..numbers.len()).any(|last| numbers[..last].contains(&numbers[last]))
}

fn is_refused_move(reading: &Reading) -> bool {
    let number = |stem| reading.text.split_once(stem)?.1.split(',').next()?.parse::<u8>().ok();
    matches!(number("%cr"), Some(1 | 5..=7 | 9..))
        || matches!(number("%dr"), Some(8..))
        || reading.mnemonic().starts_with("mov") && reading.text.ends_with(" %cs")
}

fn misuses_rex2(reading: &Reading) -> bool {
    let is_high = |it: Reg| it.class() == RegClass::Xmm && it.number() >= 16;
    let saves_state = ["xsave", "xrstor"].iter().any(|it| reading.mnemonic().starts_with(it));
    reading.opcode() == Some(REX2) && (saves_state || reading.registers().any(is_high))
}

fn does_not_widen(reading: &Reading) -> bool {
    let is_wide = reading.registers().last().is_some_and(|it| it.class() == RegClass::Gpr64);
    reading.is_among("movsww movzww") || reading.is_among("movslq") && !is_wide
}

/// Intel's processors ignore that prefix in 64-bit mode, and AMD's cut the address.
fn has_word_distance(reading: &Reading) -> bool {
    let is_branch = reading.mnemonic().starts_with('j') || reading.mnemonic().starts_with("call");
    reading.has_prefix(0x66)
        && reading.registers().next().is_none()
        && (is_branch && reading.mode == Mode::Bits64 || reading.is_among("xbegin"))
}

fn has_narrow_offset(reading: &Reading) -> bool {
    reading.mode == Mode::Bits64
        && reading.has_prefix(0x67)
        && matches!(reading.opcode(), Some(0xA0..=0xA3))
}
