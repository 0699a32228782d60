//! Leads out of SSA: turns a body into a list of the target's operations on virtual registers.
//!
//! [`legalise`] first rewrites what no processor has. Then the [`values`] of each block become
//! instructions, the [`phis`] become copies where their values cannot share a register, and
//! [`layout`] puts the blocks in order.

mod address;
mod bindings;
mod emit;
mod layout;
pub(crate) mod legalise;
mod pairs;
mod phis;
pub(crate) mod pressure;
pub(crate) mod schedule;
mod values;

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::{Context, Frequencies, Loops};
use crate::ir::{Function, Holder, Inst, Operand, Reg, Site};
use crate::ssa::{Binding, Body, Edge, Exit};

/// An instruction, and for a debugger, the position among its block's values that it stands for.
#[derive(Clone, Copy)]
struct Step {
    inst: Inst,
    site: Site,
    position: u32,
}

/// A block's instructions. The last is a branch, a switch or an `asm` if the block ends with one; their
/// labels are filled in by the layout.
#[derive(Clone, Default)]
struct Code {
    steps: Range<usize>,
    /// The register of each phi, and where its arguments start in [`Draft::arguments`].
    phis: Vec<(Reg, usize)>,
    /// The moves on the way to its only successor.
    copies: Vec<Inst>,
    bindings: Vec<Binding<Holder>>,
    edge_bindings: Vec<Binding<Holder>>,
}

/// A function whose blocks are still apart.
struct Draft {
    function: Function,
    /// By block.
    code: Vec<Code>,
    steps: Vec<Step>,
    arguments: Vec<Operand>,
}

pub(crate) fn run(mut body: Body, cx: Context) -> Function {
    split_critical_edges(&mut body);
    let flow = body.flow();
    let loops = Loops::of(&body, &flow);
    let frequencies = Frequencies::of(&body, &cx, &flow, &loops);
    let mut draft = values::select(&body, cx.target, &flow, &loops);
    phis::eliminate(&mut draft, &body, &loops, &frequencies);
    let order = layout::order(&draft, &body, &loops, &frequencies);
    if body.is_described() {
        bindings::settle(&mut draft.code, &body, &order, &loops);
    }
    emit::run(draft, &body, &order, &loops, &frequencies)
}

/// Gives the copies for each edge into a block with phis a place of their own. Edges that need the same
/// copies share one.
fn split_critical_edges(body: &mut Body) {
    let (flow, mut made) = (body.flow(), FxHashMap::default());
    for &block in &flow.order {
        for index in 0..body[block].succs.len() as u32 {
            let (from, exit) = (Edge { block, index }, body[block].exit);
            let to = body.target(from);
            if exit == Exit::Jump || body[to.block].phis.is_empty() {
                continue;
            }
            let is_own =
                (!matches!(exit, Exit::Branch | Exit::Switch(_))).then_some((block, index));
            match made.entry((to.block, body.phi_args(to), flow.dominates(to.block, block), is_own))
            {
                Entry::Occupied(shared) => body.redirect(from, *shared.get(), &[]),
                Entry::Vacant(place) => _ = place.insert(body.split_edge(from)),
            }
        }
    }
}
