//! Proves, in builds with debug assertions, that every operand finds its value where it looks.
//!
//! It runs the finished code on symbols: each register and cell holds the latest result of one of the
//! original virtual registers, or nothing known. Where paths meet, only what they agree on is kept.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::flow::{Block, Flow};
use super::{Allocation, Home, Registers};
use crate::ir::{Framing, Function, Inst, Reg, RegSet};

/// Beyond this many blocks times places, the proof would take too much memory.
const MAX_SIZE: usize = 1 << 25;
const REGISTERS: usize = 64;

#[derive(Clone, PartialEq)]
struct State {
    /// For each register, and then each cell.
    contents: Vec<Option<Reg>>,
    has_frame: bool,
}

pub(super) struct Checker<'a> {
    pub(super) registers: &'a Registers,
    pub(super) function: &'a Function,
    pub(super) allocation: &'a Allocation,
    /// Says whether every result of a value is the same.
    pub(super) is_constant: &'a dyn Fn(Reg) -> bool,
}

/// The index in [`State::contents`] of each cell's offset, and the cell of each value.
#[derive(Default)]
struct Cells {
    by_offset: FxHashMap<u32, usize>,
    by_value: FxHashMap<Reg, usize>,
}

impl Checker<'_> {
    /// `unwritten` are the values that may be read before they are written, each with its cell.
    pub(super) fn run(&self, unwritten: impl Iterator<Item = (Reg, Home)>) {
        let (function, mut flow, mut cells) = (self.function, Flow::default(), Cells::default());
        flow.build(function);
        for (reg, home) in (0..).map(Reg).zip(&self.allocation.homes) {
            if let Home::Spill(offset) = *home {
                let next = REGISTERS + cells.by_offset.len();
                let cell = *cells.by_offset.entry(offset).or_insert(next);
                cells.by_value.insert(self.allocation.origin(reg), cell);
            }
        }
        let size = REGISTERS + cells.by_offset.len();
        if size * flow.blocks.len() > MAX_SIZE {
            return;
        }
        let mut start =
            State { contents: vec![None; size], has_frame: !function.starts_without_frame() };
        for (value, home) in unwritten {
            place(&cells, home).inspect(|&cell| start.contents[cell] = Some(value));
        }
        let mut states: Vec<Option<State>> = vec![None; flow.blocks.len()];
        let mut waiting = BTreeSet::new();
        let pads: BTreeSet<_> = function.addressed_labels.iter().map(|it| it.0).collect();
        for (index, block) in (0..).zip(&flow.blocks) {
            if index == 0
                || flow.incoming(index).is_empty()
                    && block.label.is_some_and(|it| pads.contains(&it))
            {
                states[index as usize] = Some(start.clone());
                waiting.insert(block.rank);
            }
        }
        let is_computed = |block: &Block| {
            matches!(
                function.insts[block.body as usize..block.end as usize],
                [.., Inst::IndirectJump { .. }]
            )
        };
        let first_computed = flow.blocks.iter().position(is_computed).map(|it| it as u32);
        let mut at_computed_jumps = None;
        while let Some(index) = waiting.pop_first().map(|rank| flow.order[rank as usize]) {
            let (block, Some(mut state)) = (flow.block(index), states[index as usize].clone())
            else {
                continue;
            };
            if index == 0 {
                function
                    .received(function.parameters)
                    .for_each(|reg| self.write(&cells, &mut state, reg));
            }
            let goes_on = |inst: &Inst| {
                self.step(&cells, &mut state, inst);
                !matches!(*inst, Inst::Call(id) if function.call(id).shape.is_tail)
            };
            if !function.insts[block.body as usize..block.end as usize].iter().all(goes_on) {
                continue;
            }
            let mut source = index;
            if is_computed(block) {
                if !meet(&mut at_computed_jumps, &state) {
                    continue;
                }
                state = at_computed_jumps.clone().unwrap_or(state);
                source = first_computed.unwrap_or(index);
            }
            for edge in flow.edges_from(source) {
                if meet(&mut states[edge.to as usize], &state) {
                    waiting.insert(flow.block(edge.to).rank);
                }
            }
        }
    }

    fn step(&self, cells: &Cells, state: &mut State, inst: &Inst) {
        let Self { function, allocation, registers, .. } = *self;
        let scratch = (registers.machine.needs)(function, inst).scratch;
        let check_home = |state: &State, reg: Reg| {
            let is_sound = match allocation.home(reg) {
                Home::Reg(it) => {
                    registers.class(function.regs[reg.index()]).minus(scratch).contains(it)
                        && (state.has_frame || registers.volatile.contains(it))
                }
                Home::Spill(_) | Home::Slot(..) => state.has_frame,
                Home::Nowhere => true,
            };
            assert!(is_sound, "{reg:?} cannot be in {:?} for {inst:?}", allocation.home(reg));
        };
        function.for_each_input(inst, |it| {
            assert!(state.has_frame || it.slot().is_none(), "{inst:?} has no frame")
        });
        function.for_each_use(inst, |reg| {
            check_home(state, reg);
            let (home, value) = (allocation.home(reg), allocation.origin(reg));
            let found = place(cells, home).and_then(|it| state.contents[it]);
            let is_there = found == Some(value) || matches!(home, Home::Slot(..));
            assert!(is_there, "{inst:?} finds {found:?} for {value:?} in\n{}", self.listing());
        });
        let mut clobbers = (registers.machine.constraints)(function, inst).clobbers.union(scratch);
        match *inst {
            Inst::Call(id) => {
                assert!(
                    state.has_frame || function.call(id).shape.is_tail,
                    "{inst:?} has no frame"
                );
                clobbers = clobbers.union(registers.volatile);
            }
            Inst::RecoverFrame => clobbers = RegSet::ALL,
            Inst::Frame(framing) => {
                assert_eq!(
                    state.has_frame,
                    framing == Framing::Present,
                    "{inst:?} is out of place"
                );
                state.has_frame = framing != Framing::Absent;
            }
            _ => {}
        }
        clobbers.iter().for_each(|reg| state.contents[reg.index()] = None);
        function.for_each_def(inst, |reg| {
            check_home(state, reg);
            let value = allocation.origin(reg);
            let is_same = |src: Reg| allocation.origin(src) == value;
            if (self.is_constant)(value)
                || matches!(inst, Inst::Copy { src, .. } if src.reg().is_some_and(is_same))
            {
                place(cells, allocation.home(reg)).inspect(|&it| state.contents[it] = Some(value));
            } else {
                self.write(cells, state, reg);
            }
        });
    }

    /// Each instruction, with the value and the home of each register in it.
    fn listing(&self) -> String {
        let mut text = String::new();
        for inst in &self.function.insts {
            let mut places = Vec::new();
            let mut add =
                |reg: Reg| places.push((self.allocation.origin(reg).0, self.allocation.home(reg)));
            self.function.for_each_def(inst, &mut add);
            self.function.for_each_use(inst, &mut add);
            text += &format!("{inst:?} {places:?}\n");
        }
        text
    }

    /// A new result makes all copies of the old one stale.
    fn write(&self, cells: &Cells, state: &mut State, reg: Reg) {
        let value = Some(self.allocation.origin(reg));
        for index in (0..REGISTERS).chain(cells.by_value.get(&self.allocation.origin(reg)).copied())
        {
            if state.contents[index] == value {
                state.contents[index] = None;
            }
        }
        place(cells, self.allocation.home(reg)).inspect(|&it| state.contents[it] = value);
    }
}

fn place(cells: &Cells, home: Home) -> Option<usize> {
    match home {
        Home::Reg(reg) => Some(reg.index()),
        Home::Spill(offset) => Some(cells.by_offset[&offset]),
        Home::Nowhere | Home::Slot(..) => None,
    }
}

/// Keeps of `known` what `arriving` agrees with, and returns whether that has changed it.
fn meet(known: &mut Option<State>, arriving: &State) -> bool {
    let Some(known) = known else {
        *known = Some(arriving.clone());
        return true;
    };
    assert_eq!(known.has_frame, arriving.has_frame, "paths with and without a frame meet");
    let mut has_changed = false;
    for (own, other) in known.contents.iter_mut().zip(&arriving.contents) {
        has_changed |= own != other && own.take().is_some();
    }
    has_changed
}
