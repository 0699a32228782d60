//! The targets of jumps within one function: its labels, and instructions counted by `n(PC)`.

use std::collections::BTreeMap;

use super::mistake_at;
use crate::asm::fault::{Parsed, quoted};
use crate::asm::program::{Expr, Mark, Program, Symbol};
use crate::source::Loc;

#[derive(Default)]
pub(super) struct Labels<'t> {
    /// Each with the place of its first use, for as long as it is undefined.
    named: BTreeMap<&'t [u8], (Symbol, Option<Loc>)>,
    /// Where each instruction so far starts.
    starts: Vec<Mark>,
    /// The later instructions that are jumped to, by number.
    ahead: BTreeMap<usize, (Symbol, Loc)>,
}

impl<'t> Labels<'t> {
    pub(super) fn define(&mut self, name: &'t [u8], program: &mut Program) -> Parsed<()> {
        let (symbol, pending) =
            self.named.entry(name).or_insert_with(|| (program.anonymous_symbol(), Some(Loc::NONE)));
        match pending.take() {
            Some(_) => program.define(*symbol),
            None => {
                Err(format!("the label {} is already defined in this function", quoted(name))
                    .into())
            }
        }
    }

    pub(super) fn named(&mut self, name: &'t [u8], loc: Loc, program: &mut Program) -> Expr {
        self.named.entry(name).or_insert_with(|| (program.anonymous_symbol(), Some(loc))).0.into()
    }

    /// Counts the instruction that starts here.
    pub(super) fn start_instruction(&mut self, program: &mut Program) -> Parsed<()> {
        let awaited = self.ahead.remove(&self.starts.len());
        self.starts.push(program.here());
        awaited.map_or(Ok(()), |(symbol, _)| program.define(symbol))
    }

    /// The instruction that lies `count` after the current one.
    pub(super) fn counted(&mut self, count: i64, loc: Loc, program: &mut Program) -> Parsed<Expr> {
        let number = (self.starts.len() - 1).checked_add_signed(count as isize);
        let number = number.ok_or_else(|| mistake_at(loc, OUTSIDE))?;
        Ok(match self.starts.get(number) {
            Some(&start) => program.label_at(start),
            None => self
                .ahead
                .entry(number)
                .or_insert_with(|| (program.anonymous_symbol(), loc))
                .0
                .into(),
        })
    }

    /// Reports the targets that the function turned out to lack.
    pub(super) fn finish(self, program: &mut Program) {
        for (name, (_, pending)) in self.named {
            if let Some(loc) = pending {
                program.report(loc, format!("this function has no label {}", quoted(name)).into());
            }
        }
        self.ahead.into_values().for_each(|(_, loc)| program.report(loc, OUTSIDE.into()));
    }
}

const OUTSIDE: &str = "this jump leads out of its function";
