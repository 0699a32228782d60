//! Go's assembler must make a form's instruction of each of its Go spellings, and must not have a
//! form that the tables call missing.

use iced_x86::{Decoder, Instruction, OpKind};
use rcc_encoder_gen::x86_64::check::{AddressBase, Case, Value};
use rcc_encoder_gen::x86_64::{Class, Kind, Mode, Slot, usual_slots};

use super::Subject;
use super::plain::bytes_of;
use crate::oracle::{Tool, Verdict};

impl Subject<'_> {
    pub(super) async fn check_go(self) -> Verdict {
        let (form, spelling) = (self.form, &self.rows.table.go[self.index]);
        let is_missing = spelling.names.is_empty();
        if !form.modes.has(Mode::Bits64) {
            return Ok(());
        }
        let (names, slots) = match is_missing {
            true => (vec![form.att.clone()], usual_slots(form)),
            false => (spelling.names.clone(), spelling.slots.clone()),
        };
        let cases = self.plain_cases(Mode::Bits64);
        let trials = Vec::from_iter(
            names.iter().flat_map(|name| cases.iter().map(move |case| (name, case))),
        );
        let lines = Vec::from_iter(trials.iter().map(|(name, case)| line(name, &slots, case)));
        let answers = self.oracles.ask(&Tool::GoAssembler, &lines).await;
        let mut is_always_right = true;
        for (((_, case), line), answer) in trials.iter().zip(&lines).zip(&answers) {
            let ours = bytes_of(form, case)?;
            let is_right = answer.as_ref().is_ok_and(|it| {
                *it == ours || !is_missing && !form.encoding.is_late && is_same(&ours, it)
            });
            is_always_right &= is_right;
            if !is_right && !is_missing {
                self.object("Go", format_args!("`{line}` is {answer:02x?}"))?;
            }
        }
        if names.len() > 1 {
            let printed = self.oracles.read(&Tool::GoPrinter, &lines[..1]).await.remove(0);
            if !printed.is_empty() && !printed.eq_ignore_ascii_case(&names[0]) {
                self.object("Go's name", format_args!("Go prints `{}` as `{printed}`", lines[0]))?;
            }
        }
        match is_missing {
            true if is_always_right => self.object("Go has it", format_args!("`{}`", lines[0])),
            false if is_always_right => self.check_signs(&names[0], &slots, &cases[0]).await,
            _ => Ok(()),
        }
    }

    /// An operand must be marked as signed if, and only if, Go refuses 200 there.
    async fn check_signs(self, name: &str, slots: &[Slot], case: &Case) -> Verdict {
        for slot in slots {
            let (Slot::Operand(index) | Slot::Signed(index)) = *slot else { continue };
            if self.form.operands[index].kind == Kind::Imm(8, 8) {
                let lines = [200, -56].map(|value| {
                    let mut case = *case;
                    case.values[index] = Value::Imm(value);
                    line(name, slots, &case)
                });
                let answers = self.oracles.ask(&Tool::GoAssembler, &lines).await;
                let is_signed = matches!(slot, Slot::Signed(_));
                if answers[usize::from(is_signed)].is_err()
                    && answers[usize::from(!is_signed)].is_ok()
                {
                    self.object(
                        "Go's sign",
                        format_args!("Go refuses `{}`", lines[usize::from(is_signed)]),
                    )?;
                } else if is_signed && answers[0].is_ok() {
                    self.object("Go's sign", format_args!("Go takes `{}`", lines[0]))?;
                }
            }
        }
        Ok(())
    }
}

fn line(name: &str, slots: &[Slot], case: &Case) -> String {
    let operands = slots.iter().map(|slot| match *slot {
        Slot::Operand(index) | Slot::Signed(index) => match case.values[index] {
            Value::Ahead(_) if name.starts_with("call") => "elsewhere(SB)".into(),
            value => operand(value),
        },
        Slot::Stack(number) => format!("F{number}"),
    });
    let mut operands = Vec::from_iter(operands);
    if case.mask != 0 {
        operands.insert(operands.len().saturating_sub(1), format!("K{}", case.mask));
    }
    format!("{} {}", name.to_uppercase(), operands.join(", "))
}

fn operand(value: Value) -> String {
    match value {
        Value::Reg(class, number) => register(class, number),
        Value::Mem(address) => {
            let AddressBase::Reg(base) = address.base else { return "0".into() };
            let index =
                address.index.map(|(class, number)| format!("({}*1)", register(class, number)));
            format!(
                "{}({}){}",
                address.displacement,
                register(Class::Gpr64, base),
                index.unwrap_or_default()
            )
        }
        Value::Imm(value) => format!("${value}"),
        Value::Absolute(address) => address.to_string(),
        _ => "0(PC)".into(),
    }
}

fn register(class: Class, number: u8) -> String {
    let letter = match class {
        _ if class.is_general() && number < 8 => {
            return Class::Gpr16.register_name(number).to_uppercase();
        }
        _ if class.is_general() => "R",
        Class::Xmm => "X",
        Class::Ymm => "Y",
        Class::Zmm => "Z",
        Class::Mmx => "M",
        Class::St => "F",
        _ => return class.register_name(number).to_uppercase(),
    };
    format!("{letter}{number}")
}

/// Go may choose another encoding, so this compares what iced-x86 reads. A branch's label is elsewhere.
fn is_same(ours: &[u8], theirs: &[u8]) -> bool {
    let meaning = |it: Instruction| {
        let operands = (0..it.op_count()).map(|at| (it.op_register(at), it.try_immediate(at).ok()));
        let address = (it.memory_base(), it.memory_index(), it.memory_size().size());
        let address = Some(address).filter(|_| it.op_kinds().any(|kind| kind == OpKind::Memory));
        (!it.is_invalid()).then(|| (it.mnemonic(), Vec::from_iter(operands), address))
    };
    let read = |bytes: &[u8]| {
        Decoder::new(64, bytes, 0).into_iter().map(meaning).collect::<Option<Vec<_>>>()
    };
    read(ours).is_some() && read(ours) == read(theirs)
}
