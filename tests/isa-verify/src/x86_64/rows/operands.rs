//! Offers llvm-mc operands that differ a little from a form's. What it takes, some row must take.

use std::fmt;

use rcc_encoder_gen::x86_64::check::{Case, Value, text};
use rcc_encoder_gen::x86_64::{Class, Form, Kind, Mode, Space};

use super::{Subject, assembler};
use crate::oracle::Verdict;

const GENERAL: [Class; 4] = [Class::Gpr8, Class::Gpr16, Class::Gpr32, Class::Gpr64];
const VECTORS: [Class; 3] = [Class::Xmm, Class::Ymm, Class::Zmm];

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Reg(Class, u8),
    Mem(u16),
    Imm(i64),
}

/// An instruction in Intel's syntax, in which the operands show all sizes.
#[derive(Clone, PartialEq)]
struct Offer<'a> {
    name: &'a str,
    mode: Mode,
    keeps_flags: bool,
    wants_evex: bool,
    operands: Vec<Operand>,
}

impl Subject<'_> {
    pub(super) async fn check_other_operands(self) -> Verdict {
        let plain = self.plain_cases(self.mode());
        let own = plain.iter().filter_map(|case| Offer::of(self.form, case));
        let mut offers = Vec::from_iter(own.flat_map(|offer| offer.neighbours(self.form)));
        offers.retain(|offer| !self.rows.named(offer.name).any(|form| offer.is_taken_by(form)));
        for mode in Mode::ALL {
            let directive = text::directive(&Case { mode, ..plain[0] });
            let offers = offers.iter().filter(|offer| offer.mode == mode);
            let lines = Vec::from_iter(offers.map(|offer| format!("{directive}{offer}")));
            let answers = self.oracles.ask(&assembler(mode, true), &lines).await;
            for (line, _) in lines.iter().zip(answers).filter(|(_, answer)| answer.is_ok()) {
                self.object("no row", format_args!("llvm-mc also takes `{line}`"))?;
            }
        }
        Ok(())
    }
}

impl<'a> Offer<'a> {
    fn of(form: &'a Form, case: &Case) -> Option<Self> {
        let operands = form.operands.iter().zip(case.values).map(|(operand, value)| {
            match (value, operand.kind) {
                (Value::Reg(class, number), _) => Some(Operand::Reg(class, number)),
                (Value::Mem(_), Kind::Mem(bits) | Kind::RegMem(_, bits)) => {
                    Some(Operand::Mem(bits))
                }
                (Value::Imm(value), _) => Some(Operand::Imm(value)),
                _ => None,
            }
        });
        let (name, keeps_flags, operands) =
            (&form.name, form.keeps_flags, operands.collect::<Option<_>>()?);
        Some(Self { name, mode: case.mode, keeps_flags, wants_evex: false, operands })
    }

    fn neighbours(self, form: &Form) -> Vec<Self> {
        let changed = |change: &dyn Fn(&mut Self)| {
            let mut offer = self.clone();
            change(&mut offer);
            offer
        };
        let mut all =
            vec![changed(&|it| it.wants_evex = true), changed(&|it| it.keeps_flags = true)];
        // iced-x86 knows better in which modes the other forms exist.
        let modes = Mode::ALL.into_iter().filter(|_| form.is_alias);
        all.extend(modes.map(|mode| changed(&|it| it.enter(mode))));
        for (at, (operand, own)) in self.operands.iter().zip(&form.operands).enumerate() {
            let others = match *operand {
                Operand::Reg(class, number) => {
                    let wider =
                        (class == Class::Gpr32).then_some(Operand::Reg(Class::Gpr64, number));
                    [Operand::Mem(class.bits()), Operand::Reg(class, number ^ 1)]
                        .into_iter()
                        .chain(wider)
                        .collect()
                }
                Operand::Mem(bits) => GENERAL
                    .iter()
                    .chain(&VECTORS)
                    .filter(|it| it.bits() == bits)
                    .map(|&it| Operand::Reg(it, 1))
                    .collect(),
                Operand::Imm(value) => vec![Operand::Imm(value ^ 4)],
            };
            all.extend(others.into_iter().map(|other| changed(&|it| it.operands[at] = other)));
            if matches!(own.kind, Kind::Fixed(..) | Kind::Const(_)) {
                all.push(changed(&|it| _ = it.operands.remove(at)));
            }
        }
        if self.operands.len() > 1 {
            all.push(changed(&|it| it.operands.swap(0, 1)));
        }
        if let Some(size) = form.size {
            all.extend(GENERAL.map(|class| changed(&|it| it.resize(form, class))));
            let destination = GENERAL.iter().find(|class| class.bits() == size);
            all.extend(
                destination
                    .map(|&class| changed(&|it| it.operands.insert(0, Operand::Reg(class, 1)))),
            );
        }
        all.extend([1, -1].map(|step| changed(&|it| it.lengthen(step))));
        all
    }

    fn enter(&mut self, mode: Mode) {
        self.mode = mode;
        for operand in &mut self.operands {
            if let Operand::Reg(_, number @ 8..) = operand {
                *number %= 4;
            }
        }
    }

    fn resize(&mut self, form: &Form, class: Class) {
        for (operand, _) in self.operands.iter_mut().zip(&form.operands).filter(|it| it.1.is_sized)
        {
            match operand {
                Operand::Reg(own, _) => *own = class,
                Operand::Mem(bits) => *bits = class.bits(),
                Operand::Imm(_) => {}
            }
        }
    }

    /// Doubles or halves all vectors.
    fn lengthen(&mut self, step: isize) {
        for operand in &mut self.operands {
            match operand {
                Operand::Reg(class, _) => {
                    let at = VECTORS.iter().position(|it| it == class);
                    *class = *at
                        .and_then(|at| VECTORS.get(at.checked_add_signed(step)?))
                        .unwrap_or(class);
                }
                Operand::Mem(bits @ (128 | 256)) if step > 0 => *bits *= 2,
                Operand::Mem(bits @ (256 | 512)) if step < 0 => *bits /= 2,
                _ => {}
            }
        }
    }

    fn is_taken_by(&self, form: &Form) -> bool {
        let fits = |(own, operand): (&Kind, &Operand)| match (*own, *operand) {
            (Kind::Fixed(class, number), _) => *operand == Operand::Reg(class, number),
            (Kind::Const(value), _) => *operand == Operand::Imm(value.into()),
            (_, Operand::Reg(class, _)) => own.class() == Some(class),
            (_, Operand::Mem(bits)) => {
                own.memory().is_some_and(|it| it == bits || it == 0 || bits == 0)
            }
            (_, Operand::Imm(_)) => matches!(own, Kind::Imm(..) | Kind::Rel(_)),
        };
        let required = form.operands.iter().filter(|it| !it.is_optional);
        let lists = [form.kinds(), required.map(|it| it.kind).collect()];
        form.modes.has(self.mode)
            && form.keeps_flags == self.keeps_flags
            && (!self.wants_evex || form.encoding.space == Space::Evex)
            && lists.iter().any(|it| {
                it.len() == self.operands.len() && it.iter().zip(&self.operands).all(fits)
            })
    }
}

impl fmt::Display for Offer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hint = if self.keeps_flags {
            "{nf} "
        } else if self.wants_evex {
            "{evex} "
        } else {
            ""
        };
        let (flags, operands) = match self.operands.split_last() {
            Some((Operand::Reg(Class::Dfv, _), others)) => ("{dfv=cf} ", others),
            _ => ("", &self.operands[..]),
        };
        let operands = operands.iter().map(|operand| match *operand {
            Operand::Reg(Class::St, number) => format!("st({number})"),
            Operand::Reg(class, number) => class.register_name(number),
            Operand::Imm(value) => value.to_string(),
            Operand::Mem(bits) => {
                let words = [
                    "byte", "word", "dword", "fword", "qword", "tbyte", "xmmword", "ymmword",
                    "zmmword",
                ];
                let mut widths = [8, 16, 32, 48, 64, 80, 128, 256, 512].into_iter().zip(words);
                let width = widths.find(|it| it.0 == bits).map(|it| format!("{} ptr ", it.1));
                format!("{}[{}bx]", width.unwrap_or_default(), ["r", "e", ""][self.mode as usize])
            }
        });
        write!(f, "{hint}{} {flags}{}", self.name, Vec::from_iter(operands).join(", "))
    }
}
