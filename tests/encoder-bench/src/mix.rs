//! The instructions to encode: functions in the proportions of a simple compiler's output.

use fastrand::Rng;

const FUNCTIONS: usize = 500;
const STEPS: usize = 200;
/// The labels of each function, which are bound at even distances.
pub const LABELS: u32 = 20;
/// Every general register but `rsp`, by number.
const REGISTERS: [u8; 15] = [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Clone, Copy)]
pub enum Kind {
    /// `mov a, b`
    Move,
    /// `mov a, [b + value]`
    Load,
    /// `mov [b + value], a`
    Store,
    /// `mov a32, [b + 4*c + value]`
    LoadIndexed,
    /// `lea a, [b + 8*c + value]`
    Address,
    /// `mov a32, value`
    Constant,
    /// `add a, b`
    Add,
    /// `add a, value`
    AddConstant,
    /// `cmp a32, b32`
    Compare,
    /// `imul a, b`
    Multiply,
    /// `shl a, c`, with a constant `c`
    Shift,
    /// `movsd a, [b + value]`
    LoadFloat,
    /// `addsd a, b`
    AddFloat,
    /// `jne` to the label numbered `value`
    Branch,
    /// Binds the label numbered `value`, and is no instruction.
    Bind,
}

/// How many of a hundred instructions are of each kind, branches aside.
const SHARES: [(Kind, usize); 13] = [
    (Kind::Move, 16),
    (Kind::Load, 20),
    (Kind::Store, 14),
    (Kind::LoadIndexed, 4),
    (Kind::Address, 6),
    (Kind::Constant, 8),
    (Kind::Add, 7),
    (Kind::AddConstant, 7),
    (Kind::Compare, 8),
    (Kind::Multiply, 2),
    (Kind::Shift, 3),
    (Kind::LoadFloat, 3),
    (Kind::AddFloat, 2),
];

#[derive(Clone, Copy)]
pub struct Step {
    pub kind: Kind,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    pub value: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Straight,
    /// With a label and a branch for every ten other instructions.
    Branching,
}

/// The same functions on every run. There are too many for a branch predictor to learn.
pub fn functions(flow: Flow) -> Vec<Vec<Step>> {
    let mut rng = Rng::with_seed(1);
    (0..FUNCTIONS).map(|_| function(flow, &mut rng)).collect()
}

fn function(flow: Flow, rng: &mut Rng) -> Vec<Step> {
    let kinds: Vec<_> = SHARES.iter().flat_map(|&(kind, share)| vec![kind; share]).collect();
    let control = |kind, value| Step { kind, a: 0, b: 0, c: 0, value };
    let mut steps = Vec::new();
    for label in 0..LABELS as i32 {
        steps.extend((flow == Flow::Branching).then_some(control(Kind::Bind, label)));
        for _ in 0..STEPS / LABELS as usize {
            let [a, b, c] = [(); 3].map(|()| REGISTERS[rng.usize(..REGISTERS.len())]);
            let value = if rng.u8(..4) == 0 { rng.i32(-4096..4096) } else { 8 * rng.i32(-16..16) };
            steps.push(Step { kind: kinds[rng.usize(..kinds.len())], a, b, c, value });
        }
        let target = (label + rng.i32(-2..6)).clamp(0, LABELS as i32 - 1);
        steps.extend((flow == Flow::Branching).then_some(control(Kind::Branch, target)));
    }
    steps
}
