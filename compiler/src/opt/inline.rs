//! Replaces calls of small functions by their optimised bodies.

use rustc_hash::FxHashMap;

use crate::ir::{AsmId, Traits, Transfer, Type, Value};
use crate::ir::{
    Call, CallId, Function, Index, Inst, Label, Operand, Reg, Site, Span, SwitchId, SymbolId,
};

/// The largest body that is inlined unasked, in instructions.
const MAX_SIZE: usize = 20;
/// The same for a function that is declared `inline`.
const MAX_HINTED_SIZE: usize = 80;
/// A caller takes over the labels of a body, used or not, so they would pile up along a chain of calls.
const MAX_LABELS: u32 = 1024;

#[derive(Default)]
pub(super) struct Inliner {
    bodies: FxHashMap<SymbolId, Body>,
    spare: Vec<Inst>,
    regs: Vec<Option<Reg>>,
}

struct Body {
    function: Function,
    /// Whether the body assigns each of its parameters.
    assigns_parameter: Vec<bool>,
}

impl Inliner {
    /// Keeps `function` for later callers, if it is small and can run in their frames.
    pub(super) fn offer(&mut self, symbol: SymbolId, function: &Function) {
        let is_hinted = function.traits.contains(Traits::INLINE_HINT);
        let limit = if is_hinted { MAX_HINTED_SIZE } else { MAX_SIZE };
        let is_wanted = function.traits.difference(Traits::HINTS) == Traits::INLINABLE
            && (is_hinted || function.settings.inlines_unasked)
            && function.addressed_labels.is_empty()
            && function.label_count <= MAX_LABELS
            && function.slots.iter().all(|slot| slot.size == 0)
            && function.insts.iter().map(|inst| size_of(function, inst)).sum::<usize>() <= limit;
        if !is_wanted {
            self.bodies.remove(&symbol);
            return;
        }
        let is_assigned = |parameter: &Transfer| {
            let mut is_assigned = false;
            for inst in &function.insts {
                function.for_each_def(inst, |reg| is_assigned |= parameter.value == reg.into());
            }
            is_assigned
        };
        let assigns_parameter =
            function.transfers(function.parameters).iter().map(is_assigned).collect();
        self.bodies.insert(symbol, Body { function: function.clone(), assigns_parameter });
    }

    /// Returns whether any call was inlined.
    pub(super) fn run(&mut self, function: &mut Function) -> bool {
        let body_for = |function: &Function, call: &Call| {
            let body = self.bodies.get(&call.callee.symbol()?)?;
            fits(function, call, &body.function).then_some(body)
        };
        if function.calls.iter().all(|call| body_for(function, call).is_none()) {
            return false;
        }
        let mut input = std::mem::replace(&mut function.insts, std::mem::take(&mut self.spare));
        let mut site = Site::default();
        for inst in input.drain(..) {
            match inst {
                Inst::Line(here) => {
                    site = here;
                    function.insts.push(inst);
                }
                Inst::Call(id) if let Some(body) = body_for(function, function.call(id)) => {
                    let call = *function.call(id);
                    Expansion::new(function, &body.function, &mut self.regs, site)
                        .expand(&call, body);
                    function.insts.extend(function.outline.is_some().then_some(Inst::Line(site)));
                }
                _ => function.insts.push(inst),
            }
        }
        self.spare = input;
        true
    }
}

/// Roughly the number of machine instructions.
fn size_of(function: &Function, inst: &Inst) -> usize {
    match *inst {
        Inst::Nop | Inst::Label(_) | Inst::Line(_) | Inst::Unreachable | Inst::Cold => 0,
        Inst::Call(id) => 2 + function.call(id).arguments.range().len(),
        Inst::Switch { switch, .. } => 4 + function.switch(switch).cases.len(),
        // A label in the text may not bear a second copy, unless the programmer asks for copies.
        Inst::Asm(id) if function.asm(id).text().any(|byte| byte == b':') => MAX_SIZE + 1,
        Inst::Asm(id) => 1 + function.asm(id).text().filter(|byte| b";\n".contains(byte)).count(),
        _ => 1,
    }
}

/// Whether the call surely runs `callee`, and passes what it takes, as one without a prototype may not.
fn fits(caller: &Function, call: &Call, callee: &Function) -> bool {
    let (arguments, parameters) =
        (caller.transfers(call.arguments), callee.transfers(callee.parameters));
    let agree = |(a, b): (&Transfer, &Transfer)| (a.place, a.ty) == (b.place, b.ty);
    !call.shape.is_weak
        && caller.settings.inlines
        && callee.settings.may_run_within(&caller.settings)
        && caller.features.contains(callee.features)
        && arguments.len() == parameters.len()
        && arguments.iter().zip(parameters).all(agree)
}

/// Copies one body into a caller.
struct Expansion<'a> {
    caller: &'a mut Function,
    callee: &'a Function,
    /// The caller's register for each of the callee's that has been met.
    regs: &'a mut Vec<Option<Reg>>,
    first_label: u32,
    first_scope: u32,
}

impl<'a> Expansion<'a> {
    fn new(
        caller: &'a mut Function,
        callee: &'a Function,
        regs: &'a mut Vec<Option<Reg>>,
        site: Site,
    ) -> Self {
        crate::ir::refill(regs, callee.regs.len(), None);
        let first_label = caller.label_count;
        caller.label_count += callee.label_count;
        let outlines = caller.outline.as_mut().zip(callee.outline.as_ref());
        let first_scope = outlines.map_or(0, |(outer, inner)| outer.inline(inner, site));
        Self { caller, callee, regs, first_label, first_scope }
    }

    fn expand(mut self, call: &Call, body: &Body) {
        let callee = self.callee;
        let parameters = callee.transfers(callee.parameters).iter().zip(&body.assigns_parameter);
        for ((parameter, is_assigned), argument) in parameters.zip(call.arguments.range()) {
            let Some(reg) = parameter.value.reg() else { continue };
            let src = self.caller.transfers[argument].value;
            match src.reg() {
                Some(src) if !is_assigned => self.regs[reg.index()] = Some(self.original(src)),
                _ => {
                    let dst = self.reg(reg);
                    self.caller.insts.push(Inst::Copy { ty: parameter.ty, dst, src });
                }
            }
        }
        let end = self.caller.new_label();
        let mut is_end_needed = false;
        for (position, &inst) in callee.insts.iter().enumerate() {
            if let Inst::Return(results) = inst {
                self.deliver(results, call.results);
                if position + 1 < callee.insts.len() {
                    self.caller.insts.push(Inst::Jump(end));
                    is_end_needed = true;
                }
            } else {
                let inst = self.translate(inst);
                self.caller.insts.push(inst);
            }
        }
        let mapped =
            |&[high, low]: &[Reg; 2]| Some([self.regs[high.index()]?, self.regs[low.index()]?]);
        self.caller.pairs.extend(callee.pairs.iter().filter_map(mapped));
        if is_end_needed {
            self.caller.insts.push(Inst::Label(end));
        }
    }

    /// The variable that `reg` has just been copied from, which the callee cannot change.
    fn original(&self, reg: Reg) -> Reg {
        const SEARCHED: usize = 12;
        let insts = &self.caller.insts;
        let straight = insts.iter().rev().take(SEARCHED).take_while(|it| it.dst().is_some());
        let mut since = straight.clone().take_while(|inst| inst.dst() != Some(reg));
        match straight.clone().find(|inst| inst.dst() == Some(reg)) {
            Some(Inst::Copy { src, .. })
                if let Some(src) = src.reg()
                    && since.all(|inst| inst.dst() != Some(src)) =>
            {
                src
            }
            _ => reg,
        }
    }

    fn deliver(&mut self, returned: Span, wanted: Span) {
        for index in wanted.range() {
            let Transfer { ty, place, value } = self.caller.transfers[index];
            let mut results = self.callee.transfers(returned).iter();
            if let Some(result) = results.find(|result| (result.place, result.ty) == (place, ty))
                && let Some(dst) = value.reg()
            {
                let src = self.operand(result.value);
                self.caller.insts.push(Inst::Copy { ty, dst, src });
            }
        }
    }

    fn translate(&mut self, mut inst: Inst) -> Inst {
        inst.for_each_operand_mut(|operand| *operand = self.operand(*operand));
        if let Some(address) = inst.address_mut() {
            address.base = self.operand(address.base);
            address.index =
                address.index.map(|index| Index::new(self.reg(index.reg()), index.shift()));
        }
        if let Some(dst) = inst.dst_mut() {
            *dst = self.reg(*dst);
        }
        match &mut inst {
            Inst::Label(label) | Inst::Jump(label) | Inst::Branch { target: label, .. } => {
                *label = self.label(*label);
            }
            Inst::Line(site) => site.scope += self.first_scope,
            Inst::Switch { switch: id, .. } => {
                let mut switch = self.callee.switch(*id).clone();
                switch.targets_mut().for_each(|target| *target = self.label(*target));
                *id = SwitchId(self.caller.switches.len() as u32);
                self.caller.switches.push(switch);
            }
            Inst::Asm(id) => {
                let mut asm = self.callee.asm(*id).clone();
                (asm.inputs, asm.outputs) =
                    (self.transfers(asm.inputs), self.transfers(asm.outputs));
                asm.labels.iter_mut().for_each(|target| *target = self.label(*target));
                *id = AsmId(self.caller.asms.len() as u32);
                self.caller.asms.push(asm);
            }
            Inst::Call(id) => {
                let Call { callee, arguments, results, shape } = *self.callee.call(*id);
                let (arguments, results) = (self.transfers(arguments), self.transfers(results));
                let callee = self.operand(callee);
                *id = CallId(self.caller.calls.len() as u32);
                self.caller.calls.push(Call { callee, arguments, results, shape });
            }
            _ => {}
        }
        inst
    }

    fn transfers(&mut self, span: Span) -> Span {
        let start = self.caller.transfers.len() as u32;
        for transfer in self.callee.transfers(span) {
            let value = self.operand(transfer.value);
            self.caller.transfers.push(Transfer { value, ..*transfer });
        }
        Span { start, end: self.caller.transfers.len() as u32 }
    }

    fn operand(&mut self, operand: Operand) -> Operand {
        match operand.value() {
            Value::Reg(reg) => self.reg(reg).into(),
            Value::Large(id) => self.caller.constant(Type::I64, self.callee.constants[id.index()]),
            // Only a slot without bytes is left, whose address nothing can follow.
            Value::Slot(_) => Operand::ONE,
            Value::Small(_) | Value::Symbol(_) => operand,
        }
    }

    fn reg(&mut self, reg: Reg) -> Reg {
        *self.regs[reg.index()]
            .get_or_insert_with(|| self.caller.new_reg(self.callee.regs[reg.index()]))
    }

    fn label(&self, label: Label) -> Label {
        Label(self.first_label + label.0)
    }
}
