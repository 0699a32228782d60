//! Two values that the processor computes together: the halves of a product or of a wide sum, and a
//! quotient with its remainder.

use rustc_hash::FxHashMap;

use super::values::Selector;
use crate::ir::{BinaryOp, Cond, Conversion, Half, Inst, UnaryOp};
use crate::ssa::{Op, Test, Value};
use crate::target::Trait;

/// How far apart the two may be.
const WINDOW: usize = 12;

#[derive(Clone, Copy)]
enum Pair {
    Product {
        low: Value,
        high: Value,
    },
    Division {
        quotient: Value,
        remainder: Value,
    },
    /// A difference may lack its lower half. An upper operand may be missing, and is then zero.
    Sum {
        op: BinaryOp,
        low: Option<Value>,
        lower: [Value; 2],
        high: Value,
        upper: [Option<Value>; 2],
    },
}

/// For both values of each pair: the one at whose place it is selected, and the pair.
#[derive(Default)]
pub(super) struct Pairs(FxHashMap<Value, (Value, Pair)>);

impl Pairs {
    pub(super) fn of(it: &Selector, values: &[Value]) -> Self {
        let mut pairs = Self::default();
        for (position, &value) in values.iter().enumerate() {
            let Op::Binary(op) = it.body[value].op else { continue };
            let near =
                &values[position.saturating_sub(WINDOW)..values.len().min(position + WINDOW)];
            let twin = |op| {
                near.iter().copied().find(|&other| {
                    it.body[other].op == Op::Binary(op)
                        && it.body[other].args == it.body[value].args
                })
            };
            let earlier = |other: Value| {
                if it.position(other) < it.position(value) {
                    [other, value]
                } else {
                    [value, other]
                }
            };
            let found = match op {
                _ if !it.body[value].ty.is_integer() => None,
                BinaryOp::MulHigh | BinaryOp::UMulHigh
                    if it.target.has(Trait::MULTIPLIES_WIDE)
                        && it.body[value].ty == it.body.word =>
                {
                    twin(BinaryOp::Mul)
                        .map(|low| (earlier(low), Pair::Product { low, high: value }))
                }
                // The second may pass any effect, since it traps only if the first has.
                BinaryOp::Rem | BinaryOp::URem => {
                    twin(if op == BinaryOp::Rem { BinaryOp::Div } else { BinaryOp::UDiv }).map(
                        |quotient| {
                            (earlier(quotient), Pair::Division { quotient, remainder: value })
                        },
                    )
                }
                BinaryOp::Add | BinaryOp::Sub if it.target.has(Trait::HAS_CARRY) => {
                    sum(it, &pairs, op, value, near)
                }
                _ => None,
            };
            if let Some(([place, other], pair)) =
                found.filter(|it| !it.0.iter().any(|value| pairs.0.contains_key(value)))
            {
                pairs.0.extend([place, other].map(|value| (value, (place, pair))));
            }
        }
        pairs
    }

    /// Returns whether `value` is one of a pair.
    #[inline]
    pub(super) fn select(&self, it: &mut Selector, value: Value) -> bool {
        let Some((place, pair)) = self.0.get(&value) else { return false };
        if *place == value {
            pair.select(it);
        }
        true
    }

    #[inline]
    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        self.0.keys().copied()
    }
}

/// `high = c + d + (a + b < b)`, or `high = c - d - (a < b)`.
fn sum(
    it: &Selector,
    pairs: &Pairs,
    op: BinaryOp,
    high: Value,
    near: &[Value],
) -> Option<([Value; 2], Pair)> {
    let (body, [first, second, _]) = (it.body, it.body[high].args);
    let below = |flag: Value| {
        let compare = body.operand_of(Op::Convert(Conversion::ZeroExtend32), flag).unwrap_or(flag);
        let test = match body.test(compare) {
            _ if !matches!(body[compare].op, Op::Compare(_)) => return None,
            // What a negation borrows.
            test if test.cond == Cond::Ne && body.bits(test.rhs) == Some(0) => {
                Test { cond: Cond::UGt, ..test }
            }
            test => test,
        };
        let test = [test, test.swapped()]
            .into_iter()
            .find(|test| test.cond == Cond::ULt && test.ty == body.word)?;
        (body[high].ty == body.word && it.is_private(flag) && it.is_private(compare))
            .then_some([test.lhs, test.rhs])
    };
    let negated = |value| body.operand_of(Op::Unary(UnaryOp::Neg), value);
    let ways = [(first, second), (second, first)];
    let (rest, [lesser, greater]) = ways
        .into_iter()
        .take(1 + usize::from(op.commutes()))
        .find_map(|it| Some((it.0, below(it.1)?)))?;
    let (low, lower) = match body.as_binary(op, lesser) {
        _ if op == BinaryOp::Sub => (
            near.iter().copied().find(|&it| {
                body.as_binary(op, it) == Some((lesser, greater))
                    || body.bits(lesser) == Some(0) && negated(it) == Some(greater)
            }),
            [lesser, greater],
        ),
        Some((a, b)) if a == greater || b == greater => (Some(lesser), [a, b]),
        _ => return None,
    };
    let negation = negated(rest).filter(|_| op == BinaryOp::Sub).map(|it| [None, Some(it)]);
    let split = body.as_binary(op, rest).map(|(c, d)| [Some(c), Some(d)]).or(negation);
    let split = split.filter(|_| it.is_private(rest) && !pairs.0.contains_key(&rest));
    let place = |value| it.position(pairs.0.get(&value).map_or(value, |known| known.0));
    let upper = split.unwrap_or([Some(rest), None]);
    let pair = |low| Pair::Sum { op, low, lower, high, upper };
    match low.filter(|&low| it.position(low).is_some_and(|at| Some(at) < it.position(high))) {
        Some(low) if upper.iter().flatten().all(|&operand| place(operand) < it.position(low)) => {
            Some(([low, high], pair(Some(low))))
        }
        Some(low) if !is_read_early(it, low, high, near) => Some(([high, low], pair(Some(low)))),
        _ => (op == BinaryOp::Sub).then_some(([high, high], pair(None))),
    }
}

/// Whether anything but the comparison for the carry may read `low` before `high`.
fn is_read_early(it: &Selector, low: Value, high: Value, near: &[Value]) -> bool {
    let Some(start) = near.iter().position(|&value| value == low) else { return true };
    let between = near[start..].iter().take_while(|&&value| value != high);
    let readers = between.filter(|&&value| it.body.args(value).contains(&low)).count();
    readers > usize::from(it.body[low].op == Op::Binary(BinaryOp::Add))
}

impl Pair {
    fn select(&self, it: &mut Selector) {
        let operands = |it: &mut Selector, value: Value| {
            let (Op::Binary(op), [lhs, rhs, _]) = (it.body[value].op, it.body[value].args) else {
                unreachable!()
            };
            (op, it.body[value].ty, it.operand(lhs), it.operand(rhs))
        };
        match *self {
            Self::Product { low, high } => {
                let ((op, ty, lhs, rhs), low, high) =
                    (operands(it, high), it.reg(low), it.reg(high));
                it.push(Inst::MulWide { op, ty, low, high, lhs, rhs });
            }
            Self::Division { quotient, remainder } => {
                for value in [remainder, quotient] {
                    let ((op, ty, lhs, rhs), dst) = (operands(it, value), it.reg(value));
                    it.push(Inst::Binary { op, ty, dst, lhs, rhs });
                }
            }
            Self::Sum { op, low, lower, high, upper } => {
                let ty = it.body.word;
                let [lhs, rhs] = upper.map(|operand| {
                    operand.map_or(crate::ir::Operand::ZERO, |operand| it.operand(operand))
                });
                let high = it.reg(high);
                it.push(Inst::Carry { op, half: Half::Upper, ty, dst: high, lhs, rhs });
                let [lhs, rhs] = lower.map(|operand| it.operand(operand));
                let dst = match low {
                    Some(low) => it.reg(low),
                    None => it.function.new_reg(ty),
                };
                it.push(Inst::Carry { op, half: Half::Lower, ty, dst, lhs, rhs });
            }
        }
    }
}
