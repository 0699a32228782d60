//! Evaluates the operands of an `asm` statement, and follows it to its labels.

use super::Walker;
use crate::front::ast::{self, ExprId, ExprKind, LabelId, List, LocalId};
use crate::front::lower::emit::{AsmSource, AsmText, AsmValue, Value};
use crate::inline_asm::constraint::{Constraint, Role};
use crate::inline_asm::solve::MAX_OPERANDS;
use crate::inline_asm::{Register, template};
use crate::ir::{self, Address, Fragment, Inst, Operand, PhysReg, Reach, SlotId, Special};

impl Walker<'_, '_> {
    #[cold]
    pub(super) fn asm(&mut self, asm: ast::Asm) {
        let loc = self.emit.loc;
        if self.emit.ir.is_reachable()
            && let Err(message) = self.try_asm(asm)
        {
            self.emit.faulty_asm(message, loc);
        }
    }

    fn try_asm(&mut self, asm: ast::Asm) -> Result<(), String> {
        let (tree, loc) = (self.tree, self.emit.loc);
        let written: Vec<_> = tree[asm.outputs].iter().chain(&tree[asm.inputs]).collect();
        let constraints = self.constraints(&written, asm.outputs.len())?;
        let mut text = self.asm_text(asm, &written, &constraints)?;
        let mut values = Vec::new();
        for (operand, constraint) in written.iter().zip(constraints) {
            values.push(self.asm_value(operand.expr, constraint)?);
        }
        let old_values = values.iter().enumerate().filter_map(|(index, it)| it.old_value(index));
        values.extend(old_values.collect::<Vec<_>>());
        let exits: Vec<_> = tree[asm.labels].iter().map(|_| self.emit.ir.new_label()).collect();
        text.labels.clone_from(&exits);
        self.emit.loc = loc;
        let results = self.emit.asm(text, values)?;
        self.emit.store_asm_results(&results);

        let end = self.emit.ir.new_label();
        for (&label, exit) in tree[asm.labels].iter().zip(exits) {
            self.emit.ir.jump(end);
            self.emit.ir.join(exit);
            self.emit.store_asm_results(&results);
            let target = self.label(label);
            self.jump_past_guards(target, tree[label].guard);
        }
        self.emit.ir.join(end);
        Ok(())
    }

    fn string(&self, bytes: List<u8>) -> String {
        String::from_utf8_lossy(&self.tree[bytes]).into_owned()
    }

    fn operand_names(&self, written: &[&ast::AsmOperand]) -> Vec<Option<&str>> {
        written
            .iter()
            .map(|operand| operand.name.map(|name| self.emit.cx.names.text(name)))
            .collect()
    }

    fn constraints(
        &self,
        written: &[&ast::AsmOperand],
        outputs: usize,
    ) -> Result<Vec<Constraint>, String> {
        if written.len() > MAX_OPERANDS {
            return Err(format!("an 'asm' has at most {MAX_OPERANDS} operands"));
        }
        let names = self.operand_names(&written[..outputs]);
        let read = |(index, operand): (usize, &&ast::AsmOperand)| {
            let text = self.string(operand.constraint);
            let constraint = Constraint::parse(&text, self.emit.dialect(), &names)?;
            match (index < outputs, constraint.role) {
                (true, Role::Input) => {
                    Err(format!("the output constraint \"{text}\" needs '=' or '+'"))
                }
                (false, Role::Output | Role::Update) => {
                    Err(format!("the input constraint \"{text}\" has '=' or '+'"))
                }
                _ => Ok(constraint),
            }
        };
        written.iter().enumerate().map(read).collect()
    }

    /// The operands are numbered outputs first, then inputs, the old values of outputs, and labels.
    fn asm_text(
        &self,
        asm: ast::Asm,
        written: &[&ast::AsmOperand],
        constraints: &[Constraint],
    ) -> Result<AsmText, String> {
        let (tree, dialect, syntax) =
            (self.tree, self.emit.dialect(), self.emit.cx.options.asm_syntax);
        let mut names = self.operand_names(written);
        names.extend(constraints.iter().filter(|it| it.role == Role::Update).map(|_| None));
        let label_name =
            |&label: &LabelId| tree[label].name.map(|name| self.emit.cx.names.text(name));
        names.extend(tree[asm.labels].iter().map(label_name));
        let template = match &tree[asm.template] {
            text if asm.extended => template::parse(text, &names, dialect, syntax)?,
            text => vec![Fragment::Text(text.to_vec())],
        };
        let mut text = AsmText { template, ..AsmText::default() };
        for name in tree[asm.clobbers].iter().map(|&name| self.string(name)) {
            if matches!(name.as_str(), "memory" | "cc" | "") {
                continue;
            }
            match dialect.find_register(&name)? {
                Register::Ordinary(reg) if reg == dialect.stack_pointer => {}
                Register::Ordinary(reg) => {
                    text.clobbers.registers = text.clobbers.registers.with(reg)
                }
                Register::Stack(depth) => text.clobbers.stack.push(depth),
                Register::Apart => text.clobbers.names.push(name.trim_start_matches('%').into()),
            }
        }
        Ok(text)
    }

    fn asm_value(&mut self, expr: ExprId, constraint: Constraint) -> Result<AsmValue, String> {
        let place = match self.tree[expr].kind {
            _ if constraint.role != Role::Input => Some(expr),
            ExprKind::Load(place) => Some(place),
            ExprKind::Address(place) if self.emit.types.is_array(self.tree[place].ty) => {
                Some(place)
            }
            _ => None,
        };
        let variable = self.register_of(expr)?;
        if let Some(place) =
            place.filter(|_| constraint.role != Role::Input || constraint.insists_on_memory())
        {
            let source = AsmSource::Place(self.place(place));
            return Ok(AsmValue { constraint, source, variable });
        }
        let start = self.emit.ir.checkpoint();
        let value = self.typed(expr);
        let symbol = match value.value {
            Value::Scalar(operand) => symbol_behind(operand, self.emit.ir.since(&start)),
            _ => None,
        };
        Ok(AsmValue { constraint, source: AsmSource::Value(value, symbol), variable })
    }

    /// The register of the variable that `expr` is, or is the value of.
    fn register_of(&self, expr: ExprId) -> Result<Option<PhysReg>, String> {
        let name = match self.tree[expr].kind {
            ExprKind::Load(inner) => return self.register_of(inner),
            ExprKind::Convert(inner)
                if self.emit.types.size_of(self.tree[inner].ty)
                    == self.emit.types.size_of(self.tree[expr].ty) =>
            {
                return self.register_of(inner);
            }
            ExprKind::Local(local) => self.tree[local].register,
            ExprKind::Global(symbol) => {
                let (symbols, object) =
                    (&self.emit.cx.symbols, self.emit.cx.symbols.details(symbol).object);
                return Ok(symbols.registers.iter().find(|it| Some(it.0) == object).map(|it| it.1));
            }
            _ => None,
        };
        let Some(name) = name.map(|name| self.emit.cx.names.text(name)) else { return Ok(None) };
        match self.emit.dialect().find_register(name)? {
            Register::Ordinary(reg) => Ok(Some(reg)),
            _ => Err(format!("a variable cannot be kept in '{name}'")),
        }
    }

    /// A variable in the stack pointer starts out with its value, which is how programs read it.
    #[cold]
    pub(super) fn start_register_variable(&mut self, local: LocalId, slot: SlotId) {
        let ast::Local { register: Some(name), ty, loc, .. } = self.tree[local] else { return };
        let dialect = self.emit.dialect();
        match dialect.find_register(self.emit.cx.names.text(name)) {
            Ok(Register::Ordinary(reg))
                if reg == dialect.stack_pointer
                    && self.emit.repr(ty).register() == Some(self.emit.word) =>
            {
                let value = self.emit.ir.special(Special::StackPointer);
                self.emit.ir.store(self.emit.word, ir::Access::Plain, slot.into(), value);
            }
            Ok(_) => {}
            Err(message) => self.emit.faulty_asm(message, loc),
        }
    }
}

/// The symbol and offset that `operand` is the address of, given the instructions that computed it.
fn symbol_behind(operand: Operand, insts: &[Inst]) -> Option<(ir::SymbolId, i32)> {
    let Some(reg) = operand.reg() else { return Some((operand.symbol()?, 0)) };
    let mut definitions = insts.iter().filter(|inst| inst.dst() == Some(reg));
    match (*definitions.next()?, definitions.next()) {
        (Inst::SymbolAddress { reach: Reach::Got, symbol, .. }, None) => Some((symbol, 0)),
        (Inst::AddressOf { address: Address { base, index: None, offset }, .. }, None) => {
            let (symbol, more) = symbol_behind(base, insts)?;
            Some((symbol, offset.checked_add(more)?))
        }
        _ => None,
    }
}
