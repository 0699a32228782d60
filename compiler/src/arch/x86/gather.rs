//! Gathers and scatters, whose operands must differ and whose mask is used up.

use rcc_isa::x86_64::dynamic::intrinsic::CType;
use rcc_isa::x86_64::dynamic::{self, Modifiers, OperandKind, RegClass, Space};
use rcc_isa::x86_64::regs::XMM0;
use rcc_isa::x86_64::{Mem, Xmm};

use super::Emitter;
use super::intrinsic::{Input, Selection, WRITE_MASK};
use super::machine::{ADDRESS, FLOAT_VALUE, SECOND_FLOAT};
use super::vector::register;
use crate::ir::{Reg, Type};

impl Emitter<'_> {
    pub(super) fn indexed(&mut self, selection: &Selection, scale: u8, dst: Reg) {
        let (form, is_masked) = (selection.form, selection.intrinsic.mask().is_some());
        let is_scatter = selection.intrinsic.result() == CType::Void;
        let mut inputs = selection.inputs;
        inputs.rotate_right(is_scatter.into());
        let [data, base, indices] = inputs;
        let mut modifiers = Modifiers::default();
        let index_scratch = if form.space() == Space::Vex {
            // The mask is a vector, which lowering passes in the place of the old lanes.
            self.vector_mask(form.operands()[0].kind, is_masked.then_some(data));
            self.clear_float(FLOAT_VALUE);
            XMM0
        } else {
            if !is_masked {
                self.emit_named("kxnorw", &[WRITE_MASK.into(); 3]);
            }
            modifiers.mask = Some(WRITE_MASK);
            self.load_float(data.ty, FLOAT_VALUE, data.value);
            SECOND_FLOAT
        };
        let index = self.in_float_register(indices.ty, indices.value, index_scratch);
        let base = self.in_register(Type::I64, base.value, ADDRESS);
        let mut registers = [FLOAT_VALUE, SECOND_FLOAT].into_iter().map(Xmm::number);
        let operand = |spec: &dynamic::OperandSpec| match spec.kind {
            OperandKind::Vsib(class, _) => {
                let index = dynamic::Reg::new(class, index.number());
                let base = Some(base.qword().into());
                let address = dynamic::Address { base, index, scale, ..Default::default() };
                Mem::try_from(address).expect("lowering has checked the scale").into()
            }
            kind => register(vector_class(kind), registers.next().unwrap_or_default()),
        };
        let operands: Vec<_> = form.operands().iter().map(operand).collect();
        self.emit_form(form, &operands, modifiers);
        if !is_scatter {
            self.commit_float(dst, FLOAT_VALUE);
        }
    }

    /// Puts `mask`, or else all ones, in the second scratch register.
    fn vector_mask(&mut self, kind: OperandKind, mask: Option<Input>) {
        match mask {
            Some(mask) => self.load_float(mask.ty, SECOND_FLOAT, mask.value),
            None => {
                let ones = register(vector_class(kind), SECOND_FLOAT.number());
                self.emit_named("vpcmpeqd", &[ones; 3]);
            }
        }
    }
}

fn vector_class(kind: OperandKind) -> RegClass {
    let OperandKind::Reg(class) = kind else { unreachable!("{kind:?} is no register") };
    class
}
