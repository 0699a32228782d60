//! The last changes to a body, which leave only what the targets can select.

use rustc_hash::FxHashMap;

use crate::analysis::{Constant, Context, Facts};
use crate::ir::{Access, Asm, AsmId, AsmOperand, CallId, Conversion, Type};
use crate::opt::scalar::tail::{self, Tail};
use crate::ssa::{Body, Builder, Edge, Exit, Node, Op, Stage, Value, chunks};
use crate::target::{Optimize, Trait};

/// Turns copies and fills into loads and stores.
pub(crate) fn expand_blocks(body: &mut Body, cx: Context) -> bool {
    let (mut b, mut is_changed) = (Builder::new(body, cx, Stage::Settled), false);
    for &block in &b.flow.clone().order {
        if b[block].values.iter().any(|&value| matches!(b[value].op, Op::Copy(_) | Op::Fill(_))) {
            b.rewrite(block, expand_block);
            is_changed = true;
        }
    }
    is_changed
}

fn expand_block(b: &mut Builder, value: Value) {
    let Node { op: op @ (Op::Copy(size) | Op::Fill(size)), args: [to, source, _], .. } = b[value]
    else {
        return b.keep(value);
    };
    let is_wide = b.word == Type::I64 && (op == Op::Copy(size) || b.bits(source) == Some(0));
    let mut moves: Vec<_> = chunks(0, size, if is_wide { 16 } else { b.word.size() }).collect();
    // One move that overlaps the one before is better than three small ones.
    if let [.., (_, whole), _, _, _] = moves[..]
        && whole.size() >= 8
        && moves[moves.len() - 3].1.size() < whole.size()
    {
        moves.truncate(moves.len() - 3);
        moves.push((size - whole.size(), whole));
    }
    for (offset, stored) in moves {
        let moved = match op {
            Op::Copy(_) => {
                b.make(Op::Load(stored, Access::Plain, offset as i32), stored.ty(), &[source])
            }
            _ => b.repeat(source, stored).expect("only zero is stored in more than a word"),
        };
        b.make(Op::Store(stored, Access::Plain, offset as i32), Type::I32, &[to, moved]);
    }
}

/// Takes away the branches to where the source says that control never gets. They have told all they can.
pub(crate) fn drop_assumptions(body: &mut Body) -> bool {
    let mut is_changed = false;
    for &block in body.flow().order.iter().rev() {
        if let (Exit::Branch, &[first, second]) = (body[block].exit, &body[block].succs[..])
            && let Some(dead) =
                [first, second].iter().position(|it| body.is_never_reached(it.block))
        {
            body.decide(Edge { block, index: 1 - dead as u32 });
            is_changed = true;
        }
    }
    is_changed
}

/// Lets each `asm` operand that has to be a constant, and has become an address, name its symbol.
pub(crate) fn name_operands(body: &mut Body) {
    if !body.shell.asms.iter().any(Asm::needs_constants) {
        return;
    }
    let flow = body.flow();
    for value in Vec::from_iter(flow.order.iter().flat_map(|&block| &body[block].values).copied()) {
        let Op::Asm(id) = body[value].op else { continue };
        // Copies of a statement share its description.
        let (mut asm, mut is_changed) = (body.shell.asm(id).clone(), false);
        for operand in &mut asm.operands {
            if let Some(input) = operand.constant_input()
                && let Some(Constant { symbol: Some(symbol), bits }) =
                    Constant::of(body, body.args(value)[input])
                && let Ok(offset) = bits.try_into()
            {
                body.args_mut(value)[input] = body.address(Op::Symbol(symbol));
                (*operand, is_changed) = (AsmOperand::Symbol { input, offset }, true);
            }
        }
        if is_changed {
            body[value].op = Op::Asm(AsmId(body.shell.asms.len() as u32));
            body.shell.asms.push(asm);
        }
    }
}

/// Makes an `I64` of each `I32` phi that is zero-extended. What comes into it is then extended for
/// free, by the operation that computes it.
pub(crate) fn widen_phis(body: &mut Body, cx: Context) -> bool {
    const EXTEND: Op = Op::Convert(Conversion::ZeroExtend32);
    if !cx.target.has(Trait::CLEARS_UPPER_HALF) {
        return false;
    }
    let flow = body.flow();
    let mut is_extended = vec![false; body.value_count()];
    let values = || flow.order.iter().flat_map(|&block| &body[block].values).copied();
    let extensions = Vec::from_iter(values().filter(|&it| body[it].op == EXTEND));
    extensions.iter().for_each(|&it| is_extended[body[it].args[0].index()] = true);
    let phis = Vec::from_iter(flow.order.iter().flat_map(|&block| &body[block].phis).copied());
    let mut work = Vec::from_iter(phis.iter().copied().filter(|&phi| {
        let is_stepped =
            |&arg: &Value| is_extended[arg.index()] && body.base_and_offset(arg).0 == phi;
        is_extended[phi.index()] || body.args(phi).iter().any(is_stepped)
    }));
    let mut wide = vec![Value::NONE; body.value_count()];
    let (mut chosen, mut extended) = (Vec::new(), FxHashMap::default());
    while let Some(phi) = work.pop() {
        if wide[phi.index()] == Value::NONE {
            wide[phi.index()] = body.new_phi(body.home(phi), Type::I64, &[]);
            work.extend(body.args(phi).iter().filter(|&&arg| body[arg].op == Op::Phi));
            chosen.push(phi);
        }
    }
    for &phi in &chosen {
        for index in 0..body.args(phi).len() {
            let (arg, from) = (body.args(phi)[index], body[body.home(phi)].preds[index]);
            let wide_arg = match body[arg].op {
                Op::Phi => wide[arg.index()],
                op if op.is_leaf() => {
                    body.constant(Type::I64, (body.bits(arg).unwrap_or(0) as u32).into())
                }
                Op::Truncate
                    if Facts::estimate(body, body[arg].args[0], 1)
                        .lies_within(0, u32::MAX.into()) =>
                {
                    body[arg].args[0]
                }
                _ if body[body.home(arg)].exit == Exit::Asm => {
                    let pred = body.split_edge(from);
                    body.append(pred, Node::new(EXTEND, Type::I64, &[arg]))
                }
                _ => *extended.entry(arg).or_insert_with(|| {
                    body.append(body.home(arg), Node::new(EXTEND, Type::I64, &[arg]))
                }),
            };
            body.push_phi_arg(wide[phi.index()], wide_arg);
        }
    }
    for extension in extensions {
        let known = wide[body[extension].args[0].index()];
        if known != Value::NONE {
            body.forward(extension, known);
        }
    }
    chosen.sort_by_key(|&phi| body.home(phi));
    for phis in chosen.chunk_by(|&a, &b| body.home(a) == body.home(b)).collect::<Vec<_>>() {
        let block = body.home(phis[0]);
        phis.iter()
            .for_each(|&phi| body[phi] = Node::new(Op::Truncate, Type::I32, &[wide[phi.index()]]));
        body[block].phis.retain(|phi| wide.get(phi.index()).is_none_or(|&it| it == Value::NONE));
        body.replace_values(block, &[phis, &body[block].values].concat());
    }
    !chosen.is_empty()
}

/// Marks each call that can be a jump, and lets it end its block with a return of nothing.
pub(crate) fn tail_calls(body: &mut Body, cx: Context) -> bool {
    let settings = body.shell.settings;
    let is_demanded = |body: &Body, tail: &Tail| matches!(body[tail.call].op, Op::Call(id) if body.shell.call(id).shape.must_be_tail);
    let mut tails = tail::find(body);
    let is_wanted = settings.tail_calls && settings.optimize != Optimize::Nothing;
    let is_free = !tails.is_empty() && is_wanted && !tail::lends_frame(body, cx);
    tails.retain(|tail| {
        let (Op::Call(id), callee) = (body[tail.call].op, body[body.args(tail.call)[0]].op) else {
            return false;
        };
        let mut call = *body.shell.call(id);
        call.callee =
            if let Op::Symbol(symbol) = callee { symbol.into() } else { crate::ir::Operand::ZERO };
        let is_clean = !(tail.extends && cx.target.has(Trait::EXTENDS_RESULTS));
        body.shell.can_jump_to(&call, cx.target)
            && (is_demanded(body, tail) || is_free && is_clean && cx.may_change())
    });
    for &Tail { block, call, .. } in &tails {
        let Op::Call(id) = body[call].op else { continue };
        let mut jump = *body.shell.call(id);
        jump.shape.is_tail = true;
        body[call].op = Op::Call(CallId(body.shell.calls.len() as u32));
        body.shell.calls.push(jump);
        let count = body[block].values.iter().take_while(|&&it| it != call).count();
        let ret = body.node(Op::Return(0), Type::I32, &[]);
        let values = [&body[block].values.clone()[..=count], &[body.add(block, ret)]].concat();
        body.replace_values(block, &values);
        body.stop(block);
    }
    !tails.is_empty()
}
