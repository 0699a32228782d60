//! Turns a `switch` that only picks small constants into a shift of a word or two that hold them all.

use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::{BinaryOp, Cond, Switch, Type};
use crate::ssa::{Block, Body, Builder, Edge, Exit, Op, Stage, Test, Value};
use crate::target::Trait;

const MIN_CASES: usize = 4;
const MAX_TABLES: usize = 2;

/// Where a case leads without doing anything.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Join(Block),
    /// With the number of results, whose places then agree.
    Return(usize),
}

/// That, with the values that it brings there.
type Outcome = (Goal, SmallVec<[Value; 8]>);

/// The values of one phi or result, less the least, in fields of equal width.
struct Table {
    least: i64,
    width: u32,
    count: u32,
    bits: u128,
}

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let (mut b, mut is_changed) = (Builder::new(body, cx, Stage::Settled), false);
    for &block in &b.flow.clone().order {
        if let Exit::Switch(id) = b[block].exit {
            let switch = b.shell.switch(id).clone();
            is_changed |= tabulate(&mut b, block, &switch).is_some();
        }
    }
    is_changed
}

fn outcome(body: &Body, from: Edge) -> Outcome {
    let to = body.target(from);
    let data = &body[to.block];
    match (data.exit, &data.phis[..], &data.values[..]) {
        (Exit::Jump, [], []) => (Goal::Join(data.succs[0].block), body.phi_args(data.succs[0])),
        (Exit::Stop, [], &[only]) if matches!(body[only].op, Op::Return(_)) => {
            (Goal::Return(body.args(only).len()), body.args(only).into())
        }
        _ => (Goal::Join(to.block), body.phi_args(to)),
    }
}

fn tabulate(b: &mut Builder, block: Block, switch: &Switch) -> Option<()> {
    let words = 1 + u32::from(b.cx.target.has(Trait::HAS_CONDITIONAL_MOVE));
    let (low, high, room) =
        (switch.cases.first()?.low, switch.cases.last()?.high, words * b.word.bits());
    if switch.cases.len() < MIN_CASES || high.abs_diff(low) >= room.into() {
        return None;
    }
    let ways =
        Vec::from_iter((low..=high).map(|it| Edge { block, index: switch.target_for(it).0 }));
    let outcomes = Vec::from_iter(ways.iter().map(|&way| outcome(b, way)));
    let (goal, mut args) = outcomes[0].clone();
    if outcomes.iter().any(|it| it.0 != goal) || goal == Goal::Join(block) {
        return None;
    }
    let varying =
        (0..args.len()).filter(|&index| outcomes.iter().any(|it| it.1[index] != args[index]));
    let table =
        |index: usize| Some((index, Table::of(b, outcomes.iter().map(|it| it.1[index]), room)?));
    let tables: Vec<_> = varying.map(table).collect::<Option<_>>()?;
    if !(1..=MAX_TABLES).contains(&tables.len()) || !b.cx.may_change() {
        return None;
    }
    let (value, default) = (b[block].control, b.target(Edge { block, index: switch.default.0 }));
    let (passed, model) = (b.phi_args(default), b.target(ways[0]).block);
    let (index, is_within) = b.extend(block, |b| {
        let (ty, lhs) = (b[value].ty, b.by(BinaryOp::Add, value, low.wrapping_neg()));
        let rhs = b.constant(ty, high - low);
        (lhs, b.compare(Test { cond: Cond::ULe, ty, lhs, rhs }))
    });
    let lookup = b.new_block();
    b[lookup].exit_site = b[block].exit_site;
    b.extend(lookup, |b| {
        tables.iter().for_each(|(at, table)| args[*at] = table.look_up(b, index, args[*at]));
        if let (Goal::Return(_), Some((ret, _))) = (goal, b.return_of(model)) {
            b.put(b[ret].op, b[ret].ty, &args);
        }
    });
    let skipped = Vec::from_iter(
        ways.iter().map(|&way| b.target(way).block).filter(|&it| Goal::Join(it) != goal),
    );
    if let Goal::Join(join) = goal {
        b.jump(lookup, join, &args);
    }
    b.stop(block);
    b.add_edge(block, lookup, &[]);
    b.add_edge(block, default.block, &passed);
    (b[block].exit, b[block].control) = (Exit::Branch, is_within);
    b.skip_bindings(Edge { block, index: 0 }, skipped);
    Some(())
}

impl Table {
    fn of(body: &Body, values: impl ExactSizeIterator<Item = Value>, room: u32) -> Option<Self> {
        let count = values.len() as u32;
        let number = |it: Value| body.bits(it).filter(|_| body[it].ty.is_integer());
        let numbers: Vec<_> = values.map(number).collect::<Option<_>>()?;
        let (least, most) = (*numbers.iter().min()?, *numbers.iter().max()?);
        // A power of two, so that no field lies in both words.
        let width = (most.abs_diff(least).checked_ilog2()? + 1).next_power_of_two();
        let pack = |bits: u128, number: &i64| bits << width | u128::from(number.abs_diff(least));
        (width * count <= room).then(|| Self {
            least,
            width,
            count,
            bits: numbers.iter().rfold(0, pack),
        })
    }

    /// The entry at `index`, with the type of `model`.
    fn look_up(&self, b: &mut Builder, index: Value, model: Value) -> Value {
        let (word, size) = (b.word, i64::from(b.word.bits()));
        let index = b.resize(Type::I32, index);
        let start = b.by(BinaryOp::Mul, index, self.width.into());
        let [mut bits, upper] =
            [self.bits, self.bits >> size].map(|it| b.constant(word, it as i64));
        let mut count = start;
        if i64::from(self.width * self.count) > size {
            let rhs = b.constant(Type::I32, size);
            let is_lower = b.compare(Test { cond: Cond::ULt, ty: Type::I32, lhs: start, rhs });
            (bits, count) = (b.select(is_lower, bits, upper), b.by(BinaryOp::And, start, size - 1));
        }
        let field = b.binary(BinaryOp::Shr, bits, count);
        let field = b.by(BinaryOp::And, field, (u64::MAX >> (64 - self.width)) as i64);
        let field = b.resize(b[model].ty, field);
        b.by(BinaryOp::Add, field, self.least)
    }
}
