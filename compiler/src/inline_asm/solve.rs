//! Decides how each operand of a statement reaches its text, and sets registers aside.
//!
//! The first alternative that suits every operand wins. Within one, a constant is preferred to a
//! register, and a register to memory until the registers run out. Operands share a register only
//! when there is no other, so that a missing `&` does as little harm as it can.

use super::constraint::{Choices, Constraint, Role};
use super::{Bridge, Dialect};
use crate::ir::{AsmRegister, PhysReg, RegSet};

/// gcc's limit, which also bounds the time for solving.
pub(crate) const MAX_OPERANDS: usize = 30;

/// The kind of register that a C type is at home in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nature {
    Integer,
    /// Vectors too.
    Float,
    Other,
}

/// What lowering knows of an operand's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Known {
    Nothing,
    Integer(i64),
    Symbol,
}

/// What it takes to name an operand's memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Addressing {
    /// Nothing: the text can hold the address, or never mentions it.
    Free,
    Register,
    /// It is a bit-field.
    Impossible,
}

pub(crate) struct Request {
    pub(crate) constraint: Constraint,
    pub(crate) size: u64,
    pub(crate) nature: Nature,
    pub(crate) known: Known,
    pub(crate) addressing: Addressing,
    /// The register of a register variable.
    pub(crate) variable: Option<PhysReg>,
}

/// How an operand reaches the text. The numbers count within [`Solution::registers`].
#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// One register, and the next too for a value of two words.
    Register(usize),
    /// As a constant if the optimiser makes it one, or else in the register.
    Constant(Option<usize>),
    Symbol,
    /// With the register for its address.
    Memory(Option<usize>),
    /// On the x87's stack, at this depth.
    Stack(u8),
    /// In the register, and from there across the bridge.
    Bridged(usize, &'static Bridge, Far),
    StackPointer,
}

#[derive(Clone, Copy)]
pub(crate) enum Far {
    Named(&'static str),
    Register(PhysReg),
}

/// What the statement's list of clobbers names.
#[derive(Default)]
pub(crate) struct Clobbers {
    pub(crate) registers: RegSet,
    pub(crate) names: Vec<String>,
    /// Depths of the x87's stack.
    pub(crate) stack: Vec<u8>,
}

pub(crate) struct Solution {
    pub(crate) alternative: usize,
    pub(crate) ways: Vec<Way>,
    /// Their inputs and outputs are yet to be filled in.
    pub(crate) registers: Vec<AsmRegister>,
}

/// `requests` has the outputs first.
pub(crate) fn solve(
    requests: &[Request],
    clobbers: &Clobbers,
    dialect: &Dialect,
) -> Result<Solution, String> {
    let count = requests.first().map_or(1, |it| it.constraint.alternatives.len());
    if requests.iter().any(|it| it.constraint.alternatives.len() != count) {
        return Err("the constraints differ in their number of alternatives".into());
    }
    let attempt = |alternative, hope| {
        let solver = Solver { requests, clobbers, dialect, alternative, hope };
        solver.solve(dialect.last_resort).or_else(|_| solver.solve(RegSet::EMPTY))
    };
    let certain = (0..count).find_map(|alternative| attempt(alternative, Hope::None).ok());
    certain.map_or_else(|| attempt(0, Hope::Optimiser), Ok)
}

/// Whether an operand that has to be a constant may still become one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hope {
    None,
    Optimiser,
}

struct Solver<'a> {
    requests: &'a [Request],
    clobbers: &'a Clobbers,
    dialect: &'a Dialect,
    alternative: usize,
    hope: Hope,
}

/// A register that is yet to be found.
#[derive(Clone, Copy)]
struct Need {
    operand: usize,
    allowed: RegSet,
    /// It holds something while the inputs are read, and when the outputs are.
    is_read: bool,
    is_written: bool,
    /// The next need is for the register after this one.
    starts_pair: bool,
}

/// The choices so far.
#[derive(Default)]
struct Draft {
    ways: Vec<Way>,
    needs: Vec<Need>,
    names: Vec<&'static str>,
    /// How many operands that may be anywhere on the x87's stack have been given a depth.
    stacked: u8,
}

impl Solver<'_> {
    fn word(&self) -> u64 {
        self.dialect.word_size.into()
    }

    fn choices(&self, operand: usize) -> &Choices {
        &self.requests[operand].constraint.alternatives[self.alternative]
    }

    /// Sends the operands that may be in memory there, last first, until the others fit.
    fn solve(&self, avoided: RegSet) -> Result<Solution, String> {
        let mut first_in_memory = self.requests.len();
        loop {
            let mut draft = Draft::default();
            for operand in 0..self.requests.len() {
                let way = self.way(operand, first_in_memory, &mut draft);
                draft.ways.push(way.ok_or_else(|| {
                    format!("operand {operand} of this 'asm' does not suit its constraint")
                })?);
            }
            match self.assign(&draft.needs, avoided) {
                Ok(registers) => {
                    return Ok(Solution {
                        alternative: self.alternative,
                        ways: draft.ways,
                        registers,
                    });
                }
                Err(operand) if first_in_memory == 0 => {
                    return Err(format!("no register is left for operand {operand} of this 'asm'"));
                }
                Err(_) => first_in_memory -= 1,
            }
        }
    }

    fn way(&self, operand: usize, first_in_memory: usize, draft: &mut Draft) -> Option<Way> {
        let (request, choices) = (&self.requests[operand], self.choices(operand));
        if let Some(output) = choices.tie {
            return self.tied(request, output, draft);
        }
        let is_input = request.constraint.role == Role::Input;
        let may_be_constant =
            is_input && request.nature == Nature::Integer && !choices.integers.is_empty();
        let may_be_in_memory = choices.memory && request.addressing != Addressing::Impossible;
        let [natural, foreign] = self.banks(request, choices.registers);
        match request.known {
            Known::Integer(value)
                if Choices::admitted(&choices.integers, value, request.size as u8).is_some() =>
            {
                return Some(Way::Constant(None));
            }
            // The address of a symbol is no immediate in code that may be loaded anywhere.
            Known::Symbol if choices.symbols && natural.is_empty() => return Some(Way::Symbol),
            _ => {}
        }
        if let Some(reg) = request.variable.filter(|_| !natural.union(foreign).is_empty()) {
            return self.in_variable(operand, reg, draft);
        }
        let prefers_memory = request.nature == Nature::Other || operand >= first_in_memory;
        if may_be_in_memory && (prefers_memory || natural.is_empty()) {
            let needs_base = request.addressing == Addressing::Register;
            return Some(Way::Memory(needs_base.then(|| self.need_base(operand, draft))));
        }
        if let Some(allowed) = [natural, foreign].into_iter().find(|it| !it.is_empty()) {
            let first = self.need(operand, allowed, draft);
            let is_late = may_be_constant && request.size <= self.word();
            return Some(if is_late { Way::Constant(Some(first)) } else { Way::Register(first) });
        }
        let is_hopeful = may_be_constant && self.hope == Hope::Optimiser;
        self.apart(operand, draft).or(is_hopeful.then_some(Way::Constant(None)))
    }

    /// Of `registers`, those that can hold the value: first of its own bank, then of the other.
    fn banks(&self, request: &Request, registers: RegSet) -> [RegSet; 2] {
        let Request { size, nature, .. } = *request;
        let all_general = RegSet::range(PhysReg::general(0), PhysReg::general(31));
        let fitting =
            |set, fits: bool| if fits && size.is_power_of_two() { set } else { RegSet::EMPTY };
        let general = fitting(registers.intersection(all_general), size <= 2 * self.word());
        let float =
            fitting(registers.minus(all_general), (4..=self.dialect.widest_float).contains(&size));
        if nature == Nature::Float { [float, general] } else { [general, float] }
    }

    fn tied(&self, request: &Request, output: usize, draft: &mut Draft) -> Option<Way> {
        let way = draft.ways[output];
        if let Way::Register(first) | Way::Bridged(first, ..) = way {
            let needs = &mut draft.needs[first..];
            let room = 1 + usize::from(needs[0].starts_pair);
            needs[..room].iter_mut().for_each(|need| need.is_read = true);
            let [natural, foreign] = self.banks(request, needs[0].allowed);
            let is_general = needs[0].allowed.iter().any(PhysReg::is_general);
            let may_be_cut = request.nature == Nature::Integer && matches!(way, Way::Register(_));
            if natural.union(foreign).is_empty()
                || is_general && !may_be_cut && request.size > room as u64 * self.word()
            {
                return None;
            }
        }
        match way {
            Way::Stack(_) if request.nature != Nature::Float => None,
            Way::Bridged(_, Bridge { enter: None, .. }, _) => None,
            Way::Memory(_) if request.size != self.requests[output].size => None,
            _ => Some(way),
        }
    }

    fn in_variable(&self, operand: usize, reg: PhysReg, draft: &mut Draft) -> Option<Way> {
        if reg == self.dialect.stack_pointer {
            return Some(Way::StackPointer);
        }
        let request = &self.requests[operand];
        if !self.dialect.order.contains(&reg) {
            let bridge = self.dialect.general_bridge.filter(|_| reg.is_general())?;
            return self.bridged(operand, bridge, Far::Register(reg), draft);
        }
        let mut allowed = RegSet::EMPTY.with(reg);
        if reg.is_general() && request.size > self.word() {
            allowed = allowed.with(PhysReg::general(reg.number() + 1));
        }
        let fits = self.banks(request, allowed).contains(&allowed);
        fits.then(|| Way::Register(self.need(operand, allowed, draft)))
    }

    /// A place that is no ordinary register.
    fn apart(&self, operand: usize, draft: &mut Draft) -> Option<Way> {
        let (request, choices) = (&self.requests[operand], self.choices(operand));
        if let Some((bridge, names)) = choices.bridged {
            let is_taken = |name: &&str| {
                draft.names.contains(name) || self.clobbers.names.iter().any(|it| it == name)
            };
            let name = names.iter().copied().find(|name| names.len() == 1 || !is_taken(name))?;
            draft.names.push(name);
            return self.bridged(operand, bridge, Far::Named(name), draft);
        }
        let depth = choices.stack.filter(|_| request.nature == Nature::Float)?;
        if depth.is_some() || request.constraint.role != Role::Input {
            return depth.map(Way::Stack);
        }
        let read =
            (0..self.requests.len()).filter(|&it| self.requests[it].constraint.role == Role::Input);
        let fixed =
            read.filter_map(|it| self.choices(self.choices(it).tie.unwrap_or(it)).stack.flatten());
        draft.stacked += 1;
        Some(Way::Stack(fixed.max().map_or(draft.stacked - 1, |deepest| deepest + draft.stacked)))
    }

    fn bridged(
        &self,
        operand: usize,
        bridge: &'static Bridge,
        far: Far,
        draft: &mut Draft,
    ) -> Option<Way> {
        let request = &self.requests[operand];
        let is_possible = request.size <= self.word()
            && request.size.is_power_of_two()
            && (bridge.enter.is_some() || request.constraint.role != Role::Input);
        is_possible.then(|| Way::Bridged(self.need(operand, self.general(), draft), bridge, far))
    }

    fn general(&self) -> RegSet {
        self.dialect
            .order
            .iter()
            .filter(|it| it.is_general())
            .fold(RegSet::EMPTY, |set, &it| set.with(it))
    }

    fn need(&self, operand: usize, allowed: RegSet, draft: &mut Draft) -> usize {
        let request = &self.requests[operand];
        let is_written = request.constraint.role != Role::Input;
        let starts_pair = request.size > self.word() && allowed.iter().any(PhysReg::is_general);
        let is_read = !is_written || self.choices(operand).is_early;
        let need = Need { operand, allowed, is_read, is_written, starts_pair };
        let first = draft.needs.len();
        draft.needs.push(need);
        draft.needs.extend(starts_pair.then_some(Need { starts_pair: false, ..need }));
        first
    }

    fn need_base(&self, operand: usize, draft: &mut Draft) -> usize {
        let allowed = self.general();
        draft.needs.push(Need {
            operand,
            allowed,
            is_read: true,
            is_written: false,
            starts_pair: false,
        });
        draft.needs.len() - 1
    }

    /// Serves the needs that have least choice first. An error is the operand that gets nothing.
    fn assign(&self, needs: &[Need], avoided: RegSet) -> Result<Vec<AsmRegister>, usize> {
        let usable = RegSet::of(self.dialect.order).minus(self.clobbers.registers).minus(avoided);
        let mut queue: Vec<_> =
            (0..needs.len()).filter(|&it| it == 0 || !needs[it - 1].starts_pair).collect();
        queue.sort_by_key(|&it| {
            let Need { allowed, is_read, is_written, starts_pair, .. } = needs[it];
            (allowed.len(), !starts_pair, !(is_read && is_written))
        });
        let mut found = vec![None; needs.len()];
        let (mut read, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for index in queue {
            let need = needs[index];
            let conflicts = match (need.is_read, need.is_written) {
                (true, false) => read,
                (false, _) => written,
                (true, true) => read.union(written),
            };
            let chosen = [read.union(written), conflicts]
                .into_iter()
                .find_map(|taken| self.pick(need, need.allowed.intersection(usable).minus(taken)))
                .ok_or(need.operand)?;
            read = if need.is_read { read.union(chosen) } else { read };
            written = if need.is_written { written.union(chosen) } else { written };
            for (slot, reg) in found[index..].iter_mut().zip(chosen.iter()) {
                let allowed = if need.starts_pair {
                    RegSet::EMPTY.with(reg)
                } else {
                    need.allowed.intersection(usable)
                };
                *slot = Some(AsmRegister { reg, allowed, input: None, output: None });
            }
        }
        Ok(found.into_iter().flatten().collect())
    }

    /// One register of those that are `free`, or two that follow each other in the need's class.
    fn pick(&self, need: Need, free: RegSet) -> Option<RegSet> {
        let mut candidates = self.dialect.order.iter().copied().filter(|&it| free.contains(it));
        candidates.find_map(|first| {
            let next = need.allowed.iter().find(|&it| it > first).filter(|&it| free.contains(it));
            Some(RegSet::of(&[first, if need.starts_pair { next? } else { first }]))
        })
    }
}
