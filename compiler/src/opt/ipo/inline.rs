//! Decides which calls are replaced by their callees' optimised bodies.

use super::expand::Expansion;
use super::{Routine, Survey};
use crate::analysis::{Constant, Constants, Context, Frequencies, Loops};
use crate::ir::{Area, Place, Traits, Transfer};
use crate::ssa::{Block, Body, Op, Value};
use crate::target::{Optimize, Steps};

/// By how many instructions a caller may grow for one call: unasked, and for one declared `inline`.
const MAX_GROWTH: [usize; 2] = [16, 70];
const MAX_QUICK_GROWTH: [usize; 2] = [8, 36];
/// What a constant or the address of a variable is expected to save in the callee.
const SAVED_PER_KNOWN_ARGUMENT: usize = 6;
/// The largest function that is inlined because it has only one call.
const MAX_SINGLE_SIZE: usize = 1500;
pub(super) const MAX_QUICK_SINGLE_SIZE: usize = 48;
/// The largest one that is run on a call's constant arguments, to see what they leave of it.
const MAX_EVALUATED_SIZE: usize = 500;
/// A caller grows to no more than this, or than twice its size.
const LARGE_FUNCTION: usize = 3000;
/// Unless a call grows it by no more than this.
const TRIVIAL_GROWTH: usize = 4;
/// Even what the source asks for stops at this size.
const MAX_SIZE: usize = 1 << 20;
/// Bodies that come to nothing still take memory for a debugger's sake.
const MAX_ABSORBED: usize = 1000;
/// A frame may grow to this, or to ten times its size.
const LARGE_FRAME: u64 = 512;

/// Which calls are looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Round {
    All,
    /// Those whose callee the source gives as a pointer.
    Uncovered,
}

pub(crate) struct Inliner<'a> {
    pub(crate) cx: Context<'a>,
    pub(crate) survey: &'a Survey,
    /// The routines that are ready to be inlined.
    pub(crate) done: &'a [Option<Routine>],
}

/// A call, and how much it matters.
struct Site {
    call: Value,
    is_cold: bool,
    is_in_loop: bool,
}

impl Inliner<'_> {
    pub(crate) fn run(&self, routine: &mut Routine, round: Round) -> bool {
        let body = &mut routine.body;
        let flow = body.flow();
        let values = flow.order.iter().flat_map(|&block| &body[block].values);
        let candidates = Vec::from_iter(
            values.filter_map(|&call| Some((call, self.callee(body, call, round)?))),
        );
        if candidates.is_empty() {
            return false;
        }
        let weights = (body.shell.settings.optimize != Optimize::Quick).then(|| {
            let loops = Loops::of(body, &flow);
            (Frequencies::of(body, &self.cx, &flow, &loops), loops)
        });
        let mut sites = Vec::from_iter(candidates.into_iter().map(|(call, callee)| {
            let block = body.home(call);
            let (is_cold, is_in_loop) =
                weights.as_ref().map_or((body[block].is_cold, false), |(frequencies, loops)| {
                    (frequencies.is_cold(block), loops.innermost(block).is_some())
                });
            let is_cold = is_cold || body.shell.traits.contains(Traits::COLD);
            (Site { call, is_cold, is_in_loop }, callee)
        }));
        sites.sort_by_key(|(site, callee)| {
            callee.summary.size >> (2 * usize::from(site.is_in_loop))
        });
        let (mut size, max_frame) = (routine.summary.size, LARGE_FRAME.max(10 * frame_size(body)));
        let (max_size, mut chosen) = (LARGE_FUNCTION.max(2 * size), Vec::new());
        for (site, callee) in sites {
            let is_demanded = callee.body.shell.traits.contains(Traits::ALWAYS_INLINE)
                || callee.summary.needs_caller()
                || body.shell.traits.contains(Traits::FLATTENS);
            let growth = callee.summary.size.saturating_sub(body.cost(site.call));
            let is_wanted = || {
                (growth <= TRIVIAL_GROWTH || size + growth <= max_size)
                    && callee.absorbed < MAX_ABSORBED
                    && frame_size(&callee.body) <= max_frame
                    && self.pays(body, &site, callee)
                    && self.cx.may_change()
            };
            if size + growth <= MAX_SIZE
                && (is_demanded && callee.absorbed < MAX_SIZE || is_wanted())
            {
                size += growth;
                routine.absorbed += 1 + callee.absorbed;
                routine.summary.wants_constants |= is_demanded || callee.summary.wants_constants;
                chosen.push((site.call, &callee.body));
            }
        }
        chosen.sort_by_key(|it| it.0);
        let mut blocks: Vec<Block> = chosen.iter().map(|it| body.home(it.0)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        for block in blocks {
            let callee = |call| Some(chosen[chosen.binary_search_by_key(&call, |it| it.0).ok()?].1);
            Expansion::in_block(body, block, callee);
        }
        !chosen.is_empty()
    }

    /// The routine that `call` surely runs, if that can run in the caller's frame.
    fn callee(&self, body: &Body, call: Value, round: Round) -> Option<&Routine> {
        let Op::Call(id) = body[call].op else { return None };
        let (Op::Symbol(symbol), described) = (body[body.args(call)[0]].op, body.shell.call(id))
        else {
            return None;
        };
        let callee =
            self.done[self.survey.routine_of(symbol)?].as_ref().filter(|it| it.symbol == symbol)?;
        let (outer, inner) = (&body.shell, &callee.body.shell);
        let is_demanded = inner.traits.contains(Traits::ALWAYS_INLINE);
        let mut obstacles = Traits::VARIADIC | Traits::CALLS_RETURNS_TWICE | Traits::SAVES_ALL;
        obstacles.set(Traits::DYNAMIC_STACK | Traits::INSPECTS_FRAME, !is_demanded);
        let is_compatible = outer.settings.inlines
            && inner.settings.inlines
            && inner.settings.may_run_within(&outer.settings)
            && inner.settings.stack_protector == outer.settings.stack_protector;
        let fits = (round == Round::All || described.callee.symbol().is_none())
            && inner.traits.contains(Traits::INLINABLE)
            && !inner.traits.intersects(obstacles)
            && (inner.addressed_labels.is_empty() || labels_can_move(&callee.body, body))
            && !(described.shape.is_weak
                || described.shape.must_be_tail
                || described.shape.watch.is_some())
            && (is_demanded || is_compatible)
            && outer.features.contains(inner.features)
            && agrees(body.transfers_of(body[call].op), &callee.body);
        fits.then_some(callee)
    }

    fn pays(&self, body: &Body, site: &Site, callee: &Routine) -> bool {
        let (Routine { summary, .. }, settings) = (callee, &body.shell.settings);
        let (traits, calls) = (callee.body.shell.traits, self.survey.all_calls(callee.symbol));
        let is_hinted = traits.contains(Traits::INLINE_HINT);
        if calls == Some(1) && settings.inlines_called_once {
            let is_quick = settings.optimize == Optimize::Quick;
            return summary.size <= if is_quick { MAX_QUICK_SINGLE_SIZE } else { MAX_SINGLE_SIZE }
                && !(traits.contains(Traits::COLD) && summary.size > MAX_GROWTH[0]);
        }
        if summary.has_names || !(is_hinted || callee.body.shell.settings.inlines_unasked) {
            return false;
        }
        let arguments = &body.args(site.call)[1..];
        let known =
            arguments.iter().filter(|&&it| body[body.base_and_offset(it).0].op.is_leaf()).count();
        let saved =
            body.cost(site.call) + 1 + (known * SAVED_PER_KNOWN_ARGUMENT).min(summary.size / 3);
        let growth = match settings.optimize {
            Optimize::Size => {
                summary.size.saturating_sub(body.cost(site.call) + known.min(summary.size / 4))
            }
            _ => summary.hot_size.saturating_sub(saved),
        };
        let limits =
            if settings.optimize == Optimize::Quick { MAX_QUICK_GROWTH } else { MAX_GROWTH };
        let limit = match limits[usize::from(is_hinted)] {
            limit if summary.wants_constants && known > 0 => 4 * limit,
            _ if settings.optimize == Optimize::Size
                || !is_hinted && !settings.allows(Steps::GROWING)
                || site.is_cold
                || traits.contains(Traits::COLD) =>
            {
                0
            }
            // A callee that loops spreads the cost of its call over its own turns.
            limit if site.is_in_loop && !summary.has_loops => 2 * limit,
            limit => limit,
        };
        // If all calls are inlined, the function itself goes.
        growth <= limit
            || calls.is_some_and(|calls| growth * calls as usize <= summary.size)
            || is_hinted
                && known > 0
                && self
                    .remains(body, site.call, callee)
                    .is_some_and(|rest| rest <= body.cost(site.call) + 1 + limit.min(MAX_GROWTH[0]))
    }

    /// The size that the constant arguments of `call` leave of its callee.
    fn remains(&self, body: &Body, call: Value, callee: &Routine) -> Option<usize> {
        let (inner, arguments) = (&callee.body, body.transfers_of(body[call].op).0);
        let argument = |index: u32| {
            let place = inner.shell.transfers(inner.shell.parameters)[index as usize].place;
            let position = arguments.iter().position(|it| it.place == place)?;
            Constant::of(body, body.args(call)[1 + position])
        };
        let is_small = callee.summary.size <= MAX_EVALUATED_SIZE;
        Some(is_small.then(|| Constants::of(inner, self.cx, argument))??.cost(inner))
    }
}

/// Whether the labels whose addresses `callee` takes only mark places, also once they lie in `caller`.
fn labels_can_move(callee: &Body, caller: &Body) -> bool {
    let jumps = |body: &Body| body.shell.traits.contains(Traits::COMPUTES_JUMPS);
    callee.shell.addressed_labels.iter().all(|it| it.1.is_none())
        && !(jumps(callee) || jumps(caller) || caller.is_reentered())
}

fn frame_size(body: &Body) -> u64 {
    body.shell.slots.iter().fold(0, |size, slot| slot.size.saturating_add(size))
}

/// Whether a call passes and expects what `callee` takes and gives, as one without a prototype may not.
fn agrees((arguments, results): (&[Transfer], &[Transfer]), callee: &Body) -> bool {
    let shell = &callee.shell;
    let is_passed = |parameter: &Transfer| {
        arguments.iter().any(|it| (it.place, it.ty) == (parameter.place, parameter.ty))
    };
    let is_copied = |slot: &crate::ir::Slot| match slot.area {
        Area::Incoming(offset) => {
            let whole = Place::StackBytes { offset, size: slot.size as u32 };
            slot.size <= crate::ir::MAX_BLOCK.into() && arguments.iter().any(|it| it.place == whole)
        }
        Area::Local { .. } => true,
    };
    let returned = callee.known_flow().order.iter().rev().find_map(|&it| callee.return_of(it));
    let is_expected =
        |given: &Transfer| results.iter().all(|it| it.place != given.place || it.ty == given.ty);
    shell.transfers(shell.parameters).iter().all(is_passed)
        && shell.slots.iter().all(is_copied)
        && results.iter().all(|it| !matches!(it.place, Place::Stack(_)))
        && returned.is_none_or(|it| it.1.iter().all(is_expected))
}
