//! What a function's body shows that its callers can rely on.

use crate::analysis::{Aliases, Context, Reach, alias};
use crate::ir::{Access, Promises, Traits};
use crate::ssa::{Body, Op};
use crate::target::Steps;

pub(crate) fn of(body: &mut Body, cx: Context) -> Promises {
    let traits = body.shell.traits;
    let cold = if traits.contains(Traits::COLD) { Promises::COLD } else { Promises::empty() };
    if !traits.contains(Traits::FINAL)
        || body.exposes_frame()
        || !body.shell.settings.allows(Steps::PROMISES)
    {
        return cold;
    }
    let flow = body.flow();
    let values = || flow.order.iter().flat_map(|&block| &body[block].values).copied();
    // An `asm` may return by itself.
    if !values().any(|value| matches!(body[value].op, Op::Return(_) | Op::Asm(_))) {
        return cold | Promises::NEVER_RETURNS;
    }
    let mut promises = Promises::CONST;
    for &block in &flow.order {
        if body[block].preds.iter().any(|pred| flow.rank(pred.block) >= flow.rank(block)) {
            promises -= Promises::RETURNS;
        }
    }
    for value in values() {
        match body[value].op {
            Op::Call(_) => promises &= cx.promises(body, value),
            Op::Store(_, Access::Plain, _) | Op::Copy(_) | Op::Fill(_) | Op::Return(_) => {}
            // What it raises, and the mode that it obeys, count as memory.
            _ if body.computes_floats(&body[value]) && body.shell.settings.rounding_math => {
                return cold;
            }
            op if op.has_effects() => return cold,
            _ => {}
        }
        if !promises.contains(Promises::NO_WRITES) {
            return cold;
        }
    }
    let mut aliases = Aliases::of(body, cx, &flow.order);
    for value in values() {
        if matches!(aliases.writes(body, value), Reach::At(at) if alias::slot(body, &at).is_none())
        {
            return cold;
        }
        let reads_outside = match aliases.reads(body, value) {
            Reach::Nothing => false,
            Reach::At(at) => alias::slot(body, &at).is_none() && !aliases.is_fixed(body, &at),
            // Even the call of a `const` function reads what it passes in memory.
            _ => matches!(body[value].op, Op::Call(_)),
        };
        if reads_outside {
            promises -= Promises::NO_READS;
        }
    }
    cold | promises
}
