//! Sweeps the opcode space through `llvm-mc --disassemble`, for instructions that the tables lack.
//!
//! iced-x86 says which instruction each find is and which features it needs. If the tables have
//! all those features, they must have the instruction; otherwise its features are listed. What
//! iced-x86 does not know, such as APX, is in none of the tables' features.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Write;
use std::io;
use std::sync::Mutex;

use iced_x86::{Code, OpKind};
use rcc_encoder_gen::x86_64::check::TARGET;

use super::decoder::check_bytes;
use super::{Run, iced};
use crate::report::in_parallel;

/// The starts of iced-x86's names for encodings that llvm-mc reads but cannot write, so that no row
/// for them could be checked. They repeat another encoding, or have an undefined effect.
const UNWRITABLE: &str = "Lfence_ Mfence_ Sfence_ Reservednop_ Bswap_r16 Xbegin_rel16 \
    Movzx_r16_rm16 Movsx_r16_rm16 Movsxd_r16_ Movsxd_r32_";

/// Follows each candidate, to serve as its immediate.
const TAIL: [u8; 8] = [0x90; 8];

/// An instruction, and whether its operand is memory.
type Identity = (Code, bool);

fn identify(instruction: &iced_x86::Instruction) -> Identity {
    (instruction.code(), instruction.op_kinds().any(|kind| kind == OpKind::Memory))
}

pub(super) fn check(run: &Run<'_>) -> io::Result<()> {
    let (known, found) = (Mutex::new(HashSet::new()), Mutex::new(BTreeMap::new()));
    in_parallel("x86-64 completeness", &heads(), |head| {
        let (mut unknown, mut decoded) = (Vec::new(), Vec::new());
        for bytes in candidates(head) {
            let theirs = iced::decode(&bytes);
            if check_bytes(run.report, rcc_isa::x86_64::Mode::Bits64, &bytes) {
                decoded.push(identify(&theirs));
            } else if !theirs.is_invalid() {
                unknown.push(bytes);
            }
        }
        run.report.count("opcodes swept", unknown.len() + decoded.len());
        known.lock().expect("no check has panicked").extend(decoded);
        let valid = disassemblable(run, unknown)?.into_iter();
        found
            .lock()
            .expect("no check has panicked")
            .extend(valid.map(|it| (identify(&iced::decode(&it)), it)));
        Ok(())
    })?;
    let (known, found) =
        (known.into_inner().unwrap_or_default(), found.into_inner().unwrap_or_default());
    let features = &run.checker.table.features;
    let mut left_out = BTreeSet::new();
    for ((code, is_memory), bytes) in found {
        let needs = code.cpuid_features().iter().filter_map(|&it| iced::feature_name(it));
        let lacking: Vec<_> =
            needs.filter(|name| features.iter().all(|it| it.0 != *name)).collect();
        let is_excused =
            UNWRITABLE.split_whitespace().any(|it| format!("{code:?}").starts_with(it));
        if lacking.is_empty() && !is_excused && !known.contains(&(code, is_memory)) {
            let (place, bytes) =
                (format!("the tables lack {code:?}"), &bytes[..iced::decode(&bytes).len()]);
            run.report.fail(&place, format!("{place}: {bytes:02x?}"));
        }
        left_out.extend(lacking);
    }
    run.report.note(format!("x86-64 features left out: {}", Vec::from_iter(left_out).join(" ")));
    Ok(())
}

/// Every choice of the bytes before an opcode that can change which instruction it is.
fn heads() -> Vec<Vec<u8>> {
    let mut heads = Vec::new();
    let escapes: [&[u8]; 4] = [&[], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]];
    let prefixes: [&[u8]; 7] =
        [&[], &[0x66], &[0xF2], &[0xF3], &[0x67], &[0x66, 0xF2], &[0x66, 0xF3]];
    for (prefix, escape) in prefixes.iter().flat_map(|prefix| escapes.map(|it| (prefix, it))) {
        heads.extend([&[][..], &[0x48]].map(|rex| [prefix, rex, escape].concat()));
    }
    for w_pp in (0..4).flat_map(|pp| [pp, pp | 0x80]) {
        for (map, length) in (1..4).flat_map(|map| [(map, 0), (map, 4)]) {
            heads.push(vec![0xC4, 0xE0 | map, w_pp | 0x78 | length]);
        }
        for (map, length) in
            [1, 2, 3, 5, 6].into_iter().flat_map(|map| [0, 0x20, 0x40].map(|it| (map, it)))
        {
            // A gather needs a mask, and many others take none.
            let masks = if map == 2 { 0..2 } else { 0..1 };
            heads.extend(masks.map(|mask| vec![0x62, 0xF0 | map, w_pp | 0x7C, length | 8 | mask]));
        }
    }
    heads
}

/// Each opcode with each `reg` field and memory, and with the ModR/M bytes of registers: all of
/// them where whole bytes name instructions, and one for each `reg` after VEX and EVEX.
fn candidates(head: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let is_vector = matches!(head.first(), Some(0xC4 | 0x62));
    let has_whole_bytes = !is_vector && !matches!(head.last(), Some(0x38 | 0x3A));
    let memory = (0..8).map(|reg| [reg << 3 | 4, 0x10]);
    let registers = (0xC0..=0xFF).step_by(if has_whole_bytes { 1 } else { 9 }).map(|it| [it, 0x90]);
    let modrms = memory.chain(registers);
    // llvm-mc takes a run of prefixes for an instruction.
    let is_escaped = is_vector || head.contains(&0x0F);
    let is_prefix = |byte: &u8| matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x40..0x50 | 0x64..0x68 | 0xF0 | 0xF2 | 0xF3);
    let opcodes = (0..=255).filter(move |opcode| is_escaped || !is_prefix(opcode));
    opcodes.flat_map(move |opcode| {
        modrms.clone().map(move |it| [head, &[opcode], &it, &TAIL].concat())
    })
}

/// Those of `candidates` at whose first byte llvm-mc finds an instruction.
fn disassemblable(run: &Run<'_>, candidates: Vec<Vec<u8>>) -> io::Result<Vec<Vec<u8>>> {
    if candidates.is_empty() {
        return Ok(candidates);
    }
    // Brackets make it give a line up at its first failure.
    let mut input = String::new();
    for bytes in &candidates {
        input.push('[');
        for byte in bytes {
            let _ = write!(input, "{byte} ");
        }
        input.push_str("]\n");
    }
    let output = run.checker.llvm.run(&[TARGET, "--disassemble"], &input)?;
    let messages = String::from_utf8_lossy(&output.stderr);
    let line_of = |message: &str| {
        let (line, _) = message.strip_prefix("<stdin>:")?.split_once(":2: warning: invalid")?;
        line.parse::<usize>().ok()
    };
    let invalid: HashSet<_> = messages.lines().filter_map(line_of).collect();
    if output.status.code().is_none() {
        return Err(io::Error::other(format!(
            "llvm-mc --disassemble ended with {}",
            output.status
        )));
    }
    let lines = candidates.into_iter().zip(1..);
    Ok(lines.filter(|(_, line)| !invalid.contains(line)).map(|(bytes, _)| bytes).collect())
}
