//! Calls after which a function only returns their results: those of itself become a loop.

use smallvec::SmallVec;

use crate::analysis::{Aliases, Context};
use crate::ir::{BinaryOp, Conversion, Place, SymbolId, Traits, Transfer};
use crate::ssa::{Block, Body, Exit, Op, Value};

/// A call in tail position.
pub(crate) struct Tail {
    pub(crate) block: Block,
    pub(crate) call: Value,
    /// The function would extend a narrow result again.
    pub(crate) extends: bool,
}

/// The calls that a return follows, in their own block or in the next.
pub(crate) fn find(body: &mut Body) -> Vec<Tail> {
    let flow = body.flow();
    flow.order.iter().filter_map(|&block| tail_of(body, block)).collect()
}

fn tail_of(body: &Body, block: Block) -> Option<Tail> {
    let next = body[block].succs.first().filter(|_| body[block].exit == Exit::Jump);
    let (ret, places) = body.return_of(next.map_or(block, |next| next.block))?;
    let after = next.map_or(&[][..], |next| &body[next.block].values);
    let mut earlier = after.iter().rev().chain(body[block].values.iter().rev()).skip(1);
    let call =
        *earlier.find(|&&it| body[it].op.has_effects()).filter(|&&it| body.home(it) == block)?;
    let arriving = |value: Value| match next {
        Some(next) if body[value].op == Op::Phi && body.home(value) == next.block => {
            body.args(value)[next.index as usize]
        }
        _ => value,
    };
    let (results, mut extends) = (body.transfers_of(body[call].op).1, false);
    let mut is_result = |(&value, place): (&Value, &Transfer)| {
        let value = arriving(value);
        let narrow = unextended(body, value).map(arriving);
        extends |= narrow.is_some();
        let node = body[narrow.unwrap_or(value)];
        let Op::Result(index) = node.op else { return node.op == Op::Undefined };
        node.args[0] == call && results[index as usize].place == place.place
    };
    // A result on the x87's stack has to be taken off it.
    let is_returned = |it: &Transfer| {
        !matches!(it.place, Place::X87(_)) || places.iter().any(|own| own.place == it.place)
    };
    let fits = matches!(body[call].op, Op::Call(_)) && results.iter().all(is_returned);
    (fits && body.args(ret).iter().zip(places).all(&mut is_result)).then_some(Tail {
        block,
        call,
        extends,
    })
}

/// What `value` extends from just the width of the function's result.
fn unextended(body: &Body, value: Value) -> Option<Value> {
    let bits = match body[value].op {
        Op::Convert(Conversion::SignExtend8) => 8,
        Op::Convert(Conversion::SignExtend16) => 16,
        _ => body
            .with_constant(BinaryOp::And, value)
            .filter(|it| matches!(it.1, 1 | 0xff | 0xffff))?
            .1
            .count_ones(),
    };
    (bits == u32::from(body.shell.result_bits)).then(|| body[value].args[0])
}

/// Whether a callee may need the frame, since it may have been given a pointer into it.
pub(crate) fn lends_frame(body: &mut Body, cx: Context) -> bool {
    if body.exposes_frame()
        || body.shell.traits.intersects(Traits::DYNAMIC_STACK | Traits::SAVES_ALL)
    {
        return true;
    }
    if body.shell.slots.iter().all(|slot| slot.size == 0) {
        return false;
    }
    let flow = body.flow();
    let aliases = Aliases::traced(body, cx, &flow.order);
    aliases.escaped().any(|object| matches!(body[object].op, Op::Slot(_)))
}

/// Turns the calls in tail position of `symbol`, which `body` defines, into jumps to its start.
pub(crate) fn close_loops(body: &mut Body, cx: Context, symbol: SymbolId) -> bool {
    if !body.shell.traits.contains(Traits::FINAL) || !body.shell.settings.tail_calls {
        return false;
    }
    let mut tails = find(body);
    let parameters = body.shell.transfers(body.shell.parameters);
    tails.retain(|tail| {
        let arguments = body.transfers_of(body[tail.call].op).0;
        let shape = |it: &Transfer| (it.place, it.ty);
        body[body.args(tail.call)[0]].op == Op::Symbol(symbol)
            && arguments.iter().map(shape).eq(parameters.iter().map(shape))
    });
    if tails.is_empty() || lends_frame(body, cx) || !cx.may_change() {
        return false;
    }
    let (header, received) = open_header(body);
    for Tail { call, .. } in tails {
        let (block, arguments) = (body.home(call), &body.args(call)[1..]);
        let args: SmallVec<[_; 8]> =
            received.iter().map(|&index| arguments[index as usize]).collect();
        let before: Vec<_> =
            body[block].values.iter().copied().take_while(|&it| it != call).collect();
        body.replace_values(block, &before);
        body.jump(block, header, &args);
    }
    true
}

/// Moves all but the parameters out of the entry. Returns the new block, and the parameter of each phi.
fn open_header(body: &mut Body) -> (Block, Vec<u32>) {
    let (header, mut received, mut args) = (body.new_block(), Vec::new(), Vec::new());
    body.move_exit(Block::ENTRY, header);
    body[header].values = std::mem::take(&mut body[Block::ENTRY].values);
    body[header].bindings = std::mem::take(&mut body[Block::ENTRY].bindings);
    for value in body[header].values.clone() {
        body.set_home(value, header);
        if let node @ crate::ssa::Node { op: Op::Parameter(index), .. } = body[value] {
            received.push(index);
            args.push(body.append(Block::ENTRY, node));
            let phi = body.new_phi(header, node.ty, &[]);
            body.forward(value, phi);
        }
    }
    body.forget_parameters();
    body.jump(Block::ENTRY, header, &args);
    (header, received)
}
