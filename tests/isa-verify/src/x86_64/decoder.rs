//! Feeds the decoder bytes that no encoder wrote.

use fastrand::Rng;
use iced_x86::{Decoder, DecoderOptions};
use rcc_encoder_gen::x86_64::check::Depth;
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::{Part, Syntax, decode_in};

use super::Run;

/// Bytes that lead to the longer encodings, which uniform ones would seldom reach.
const LEADS: [&[u8]; 17] = [
    &[0x66],
    &[0xF2],
    &[0xF3],
    &[0xF0],
    &[0x67],
    &[0x64],
    &[0x3E],
    &[0x48],
    &[0x0F],
    &[0x0F, 0x38],
    &[0x0F, 0x3A],
    &[0xC5],
    &[0xC4, 0xE2],
    &[0x62, 0xF1],
    &[0x62, 0xF4],
    &[0x8F, 0xE9],
    &[0xD5],
];

pub(super) fn check_random_bytes(run: &Run<'_>, depth: Depth) {
    let count = if depth == Depth::Full { 2_000_000 } else { 100_000 };
    let mut rng = Rng::with_seed(0);
    let mut decoded = 0;
    for mode in [Mode::Bits64].iter().chain(&Mode::ALL).cycle().take(count) {
        let leads = (0..rng.usize(..4)).flat_map(|_| LEADS[rng.usize(..LEADS.len())]);
        let mut bytes: Vec<u8> = leads.copied().collect();
        bytes.extend((0..rng.usize(..16)).map(|_| rng.u8(..)));
        decoded += usize::from(check_bytes(run, *mode, &bytes));
    }
    run.report.count("random instructions", decoded);
}

/// Whether `bytes` decode. If so, they must encode to themselves and be as long as iced-x86 says.
pub(super) fn check_bytes(run: &Run<'_>, mode: Mode, bytes: &[u8]) -> bool {
    let Ok((instruction, encoded)) = decode_in(mode, bytes) else { return false };
    let theirs =
        Decoder::new(8 * u32::from(mode.address_size().bytes()), bytes, DecoderOptions::NONE)
            .decode();
    let is_unknown = || {
        instruction.features().any(|it| it == "apxf")
            || run.facts.has_twin(&instruction.form().to_string())
    };
    let is_sound = instruction.encode() == Ok(encoded)
        && bytes.starts_with(encoded.bytes())
        && (!theirs.is_invalid() && theirs.len() == encoded.span(Part::Immediate).end
            || is_unknown());
    let [att, intel] = [Syntax::Att, Syntax::Intel].map(|it| instruction.text(it).to_string());
    if !is_sound {
        let place = format!("decoder in {mode:?}: {}", instruction.form());
        let (ours, code) = (encoded.bytes(), theirs.code());
        run.report.fail(
            &place,
            format!("{place}: {ours:02x?} is `{att}` or `{intel}`, and {code:?} to iced-x86"),
        );
    }
    true
}
