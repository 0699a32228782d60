//! What a body does with the unit's symbols, and how large it is.

use smallvec::SmallVec;

use crate::analysis::{Aliases, Constant, Context, Known, Reach, alias};
use crate::ir::{Access, Area, BinaryOp, Conversion, Promises, SymbolId};
use crate::opt::loops::has_loops;
use crate::ssa::{Body, Op, Value};
use crate::target::Optimize;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Uses: u8 {
        /// Its address is used for anything but a call or a plain load.
        const ADDRESSED = 1;
        /// The address goes where the analysis cannot follow it.
        const ESCAPES = 1 << 1;
        const WRITTEN = 1 << 2;
        const LOADED = 1 << 3;
    }
}

#[derive(Default)]
pub(crate) struct Summary {
    /// Each call by name, with its callee.
    pub(super) calls: Vec<(SymbolId, Value)>,
    pub(super) uses: Vec<(SymbolId, Uses)>,
    /// Roughly the number of machine instructions, and of those that are not in rare code.
    pub(crate) size: usize,
    pub(super) hot_size: usize,
    pub(super) has_loops: bool,
    /// It asks whether something is a constant, or has an `asm` that needs one. Until it is summarised
    /// again, what has been inlined into it counts too.
    pub(super) wants_constants: bool,
    /// Only a caller can give one of its `asm` statements the constant that it needs.
    lacks_constant: bool,
    asks_for_constant: bool,
    /// It has an `asm` that may define a name, which a second copy would define again.
    pub(super) has_names: bool,
    /// Some of its parameters have been replaced.
    pub(super) has_new_constants: bool,
}

impl Summary {
    pub(crate) fn of(body: &mut Body) -> Self {
        let mut it = Self { has_loops: has_loops(body), ..Self::default() };
        for &block in &body.flow().order {
            let vanishing = body[block].values.iter().filter(|&&it| is_interface(body, it));
            let cost = body.block_cost(block) - vanishing.count();
            let is_rare = body[block].is_cold
                || body[block].succs.is_empty() && body.return_of(block).is_none();
            (it.size, it.hot_size) =
                (it.size + cost, it.hot_size + if is_rare { cost / 2 } else { cost });
            body[block].phis.iter().for_each(|&phi| it.note_addresses(body, body.args(phi)));
            body[block].values.iter().for_each(|&value| it.note(body, value));
            if body[block].control != Value::NONE {
                it.note_addresses(body, &[body[block].control]);
            }
        }
        it
    }

    #[inline]
    fn note(&mut self, body: &Body, value: Value) {
        let mut args = body.args(value);
        match body[value].op {
            Op::Call(_) if let Op::Symbol(callee) = body[args[0]].op => {
                self.calls.push((callee, value));
                args = &args[1..];
            }
            Op::Load(_, Access::Plain, _) if let Op::Symbol(symbol) = body[args[0]].op => {
                return self.uses.push((symbol, Uses::LOADED));
            }
            Op::SymbolAddress(_, symbol) => self.uses.push((symbol, Uses::all())),
            Op::IsConstant => (self.wants_constants, self.asks_for_constant) = (true, true),
            Op::ObjectSize { .. } => self.wants_constants = true,
            Op::Asm(id) => {
                let asm = body.shell.asm(id);
                self.wants_constants |= asm.needs_constants();
                let mut inputs = asm.operands.iter().filter_map(|it| it.constant_input());
                self.lacks_constant |= inputs.any(|it| Constant::of(body, args[it]).is_none());
                self.has_names |= defines_name(&asm.text().collect::<Vec<_>>());
            }
            _ => {}
        }
        self.note_addresses(body, args);
    }

    #[inline]
    fn note_addresses(&mut self, body: &Body, values: &[Value]) {
        for &value in values {
            if let Op::Symbol(symbol) = body[value].op {
                self.uses.push((symbol, Uses::ADDRESSED));
            }
        }
    }

    /// Finds out which of the symbols that it has the addresses of are written, and which escape.
    pub(crate) fn trace_addresses(&mut self, body: &mut Body, cx: Context) {
        if self.uses.is_empty() || body.shell.settings.optimize == Optimize::Quick {
            let untraced = self.uses.iter_mut().filter(|it| it.1 != Uses::LOADED);
            return untraced.for_each(|it| it.1 = Uses::all());
        }
        let flow = body.flow();
        let mut aliases = Aliases::of(body, cx, &flow.order);
        for &value in flow.order.iter().flat_map(|&block| &body[block].values) {
            if let Reach::At(at) = aliases.writes(body, value) {
                let written =
                    (at.object != Value::NONE).then(|| alias::symbol(body, at.object)).flatten();
                self.uses.extend(written.map(|symbol| (symbol, Uses::WRITTEN)));
            }
        }
        let escaped: SmallVec<[_; 8]> =
            aliases.escaped().filter_map(|it| alias::symbol(body, it)).collect();
        self.uses.extend(escaped.into_iter().map(|symbol| (symbol, Uses::all())));
    }

    /// Whether what is known of the unit now may simplify the body.
    pub(crate) fn learns_from(&self, cx: Context) -> bool {
        let is_telling = |known: &Known| {
            known.contents.is_some() || !(known.promises - Promises::COLD).is_empty()
        };
        self.has_new_constants || self.symbols().filter_map(|symbol| cx.of(symbol)).any(is_telling)
    }

    /// Whether it is unlikely to compile on its own.
    pub(super) fn needs_caller(&self) -> bool {
        self.lacks_constant && !self.asks_for_constant && !self.has_loops
    }

    pub(crate) fn calls_itself(&self, symbol: SymbolId) -> bool {
        self.calls.iter().any(|call| call.0 == symbol)
    }

    /// The symbols that it refers to, some of them many times.
    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.calls.iter().map(|it| it.0).chain(self.uses.iter().map(|it| it.0))
    }
}

/// Whether `value` only unpacks a parameter or packs a result, and so is gone once the body is inlined.
fn is_interface(body: &Body, value: Value) -> bool {
    match body[value].op {
        Op::Binary(BinaryOp::PairSingles)
        | Op::Convert(Conversion::LowSingle | Conversion::HighSingle) => true,
        Op::Load(..) if let Op::Slot(slot) = body[body[value].args[0]].op => {
            matches!(body.shell.slots[slot.index()].area, Area::Incoming(_))
        }
        _ => false,
    }
}

/// Whether assembly has a label that is no mere number.
fn defines_name(text: &[u8]) -> bool {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
    let mut before_colons =
        text.split_inclusive(|&byte| byte == b':').filter_map(|it| it.strip_suffix(b":"));
    before_colons.any(|before| {
        let (rest, word) =
            before.split_at(before.len() - before.iter().rev().take_while(is_part).count());
        !word.iter().all(u8::is_ascii_digit) && !rest.ends_with(b"%")
    })
}
