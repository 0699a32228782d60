//! Sweeps the opcode space through `llvm-mc --disassemble`, for instructions that the tables lack.
//!
//! Each [page](space::Page) takes two rounds. The first tries every opcode with every digit in
//! `reg`, for a register and for memory. The second takes one example of each instruction found
//! through all other heads, and an opcode whose digits differ through every ModR/M byte.
//!
//! llvm-mc overlooks many reserved bits, so what is judged is its own encoding of what it read. The
//! decoder must take that for a form of the same mnemonic, unless an [exception](exceptions) says why not.

mod exceptions;
mod reading;
mod space;

use std::collections::HashSet;
use std::io;

use fastrand::Rng;
use rcc_encoder_gen::x86_64::check::Depth;
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::{Form, Mnemonic, Syntax, decode_in};

use super::Run;
use super::decoder::check_bytes;
use crate::report::in_parallel;
use exceptions::{EXCEPTIONS, Exception};
use reading::Reading;
use space::Page;

/// Memory at `rax + rdx`, or the index `xmm2`.
const SIB: u8 = 0x10;
/// Serves as any immediate, and what is left of it is one instruction.
const TAIL: [u8; 8] = [0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x66, 0x90];
const FIRST_REGISTER_MODRM: u8 = 0xC0;

#[derive(Clone, Copy)]
struct Candidate<'a> {
    head: &'a [u8],
    opcode: u8,
    modrm: u8,
}

impl Candidate<'_> {
    fn has_memory(self) -> bool {
        self.modrm < FIRST_REGISTER_MODRM
    }

    fn bytes(self) -> Vec<u8> {
        let sib: &[u8] = if self.has_memory() { &[SIB] } else { &[] };
        [self.head, &[self.opcode, self.modrm], sib, &TAIL].concat()
    }
}

struct Sweep<'a> {
    run: &'a Run<'a>,
    depth: Depth,
}

pub(super) fn check(run: &Run<'_>, depth: Depth) -> io::Result<()> {
    let sweep = Sweep { run, depth };
    let pages: Vec<_> = Mode::ALL.into_iter().flat_map(space::pages).collect();
    in_parallel("x86 completeness", &pages, |page| sweep.page(page))?;
    for &Exception { what, example: (mode, bytes), covers } in EXCEPTIONS {
        let readings = reading::read(&run.checker.llvm, mode, [bytes.to_vec()].into_iter())?;
        if readings.iter().flatten().any(|it| covers(it) && !is_known(it)) {
            run.report.note(format!("x86 leaves out {what}"));
        } else {
            run.report.fail(what, format!("the exception for {what} no longer applies"));
        }
    }
    Ok(())
}

impl Sweep<'_> {
    fn page(&self, page: &Page) -> io::Result<()> {
        let mut rng = Rng::with_seed(page.probes[0].iter().map(|&it| u64::from(it)).sum());
        let mut sample = |candidates: Vec<_>, one_in| -> Vec<Candidate<'_>> {
            candidates.into_iter().filter(|_| rng.u8(..one_in) == 0).collect()
        };
        let (first_round, second_round) = self.thinning(page);
        let probes = sample(probes(page), first_round);
        let readings = self.judge(page.mode, &probes)?;
        let results: Vec<_> = probes.into_iter().zip(&readings).collect();
        let others = [variants(page, &results), whole_groups(&results)].concat();
        self.judge(page.mode, &sample(others, second_round)).map(drop)
    }

    /// Of how many candidates each round takes one. Most instructions of a vector page answer to
    /// eight probes or more, and are the same in every mode.
    fn thinning(&self, page: &Page) -> (u8, u8) {
        match (page.is_vector, self.depth, page.mode) {
            (false, ..) | (_, Depth::Full, Mode::Bits64) => (1, 1),
            (_, Depth::Full, _) => (4, 2),
            (_, _, Mode::Bits64) => (8, 8),
            _ => (48, 16),
        }
    }

    /// Holds what llvm-mc reads in each candidate against the decoder.
    fn judge(&self, mode: Mode, candidates: &[Candidate<'_>]) -> io::Result<Vec<Option<Reading>>> {
        if candidates.is_empty() {
            return Ok(Vec::new());
        }
        let (llvm, report) = (&self.run.checker.llvm, self.run.report);
        let readings = reading::read(llvm, mode, candidates.iter().map(|it| it.bytes()))?;
        report.count("opcodes swept", candidates.len());
        for candidate in candidates {
            check_bytes(self.run, mode, &candidate.bytes());
        }
        let mut seen = HashSet::new();
        let instructions = readings.iter().flatten().filter(|it| !it.mnemonic().is_empty());
        for reading in instructions.filter(|it| seen.insert(&it.bytes) && !is_known(it)) {
            if !EXCEPTIONS.iter().any(|exception| (exception.covers)(reading)) {
                let (Reading { text, bytes, .. }, bits) =
                    (reading, 8 * mode.address_size().bytes());
                let place = format!("{bits}-bit mode lacks {}", reading.mnemonic());
                report.fail(place, format!("{bits}-bit mode lacks `{text}`: {bytes:02x?}"));
            }
        }
        Ok(readings)
    }
}

fn is_known(reading: &Reading) -> bool {
    let Ok((instruction, encoded)) = decode_in(reading.mode, &reading.bytes) else { return false };
    let mnemonic = Mnemonic::find(reading.mnemonic().as_bytes(), Syntax::Att);
    let decoded = instruction.form();
    let is_it = |form: Form| form == decoded || form.is_alias() && form.name() == decoded.name();
    encoded.bytes() == reading.bytes
        && mnemonic.is_some_and(|it| it.forms_in(reading.mode).any(is_it))
}

/// Each opcode under each of the page's first heads, with each digit for memory and for a register.
fn probes(page: &Page) -> Vec<Candidate<'_>> {
    let modrms = (0..8).flat_map(|digit| [digit << 3 | 4, FIRST_REGISTER_MODRM | digit << 3]);
    let mut candidates = Vec::new();
    for opcode in 0..=u8::MAX {
        for head in &page.probes {
            if !head.iter().chain([&opcode]).all(|&it| space::is_prefix(page.mode, it)) {
                candidates.extend(modrms.clone().map(|modrm| Candidate { head, opcode, modrm }));
            }
        }
    }
    candidates
}

type Results<'a, 'b> = [(Candidate<'a>, &'b Option<Reading>)];

/// One example of each instruction that was found, under each of the page's other heads.
fn variants<'a>(page: &'a Page, results: &Results<'a, '_>) -> Vec<Candidate<'a>> {
    let mut seen = HashSet::new();
    let mut candidates = Vec::new();
    // From the last, since its registers differ from those of `vvvv` and of the index.
    for &(example, reading) in results.iter().rev() {
        let Some(reading) = reading else { continue };
        if seen.insert((example.opcode, example.has_memory(), reading.mnemonic())) {
            candidates.extend(page.variants.iter().map(|head| Candidate { head, ..example }));
        }
    }
    candidates
}

/// Every ModR/M byte of registers, for the opcodes whose digits mean different things.
fn whole_groups<'a>(results: &Results<'a, '_>) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for group in results.chunk_by(|(a, _), (b, _)| (a.head, a.opcode) == (b.head, b.opcode)) {
        let of_registers = group.iter().filter(|(candidate, _)| !candidate.has_memory());
        let names: HashSet<_> =
            of_registers.map(|it| it.1.as_ref().map(Reading::mnemonic)).collect();
        if names.len() > 1 {
            let modrms = FIRST_REGISTER_MODRM..=u8::MAX;
            candidates.extend(modrms.map(|modrm| Candidate { modrm, ..group[0].0 }));
        }
    }
    candidates
}
