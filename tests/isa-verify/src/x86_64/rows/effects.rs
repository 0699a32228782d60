//! Compares with iced-x86 what a form reads and writes: operands, flags and general registers.

use iced_x86::{Instruction, InstructionInfoFactory, OpAccess, OpKind, Register, RflagsBits};
use rcc_encoder_gen::x86_64::check::{AddressBase, Case, Value};
use rcc_encoder_gen::x86_64::{Access, Class, Field, Flags, Form, Implicit, Kind};

use super::Subject;
use super::plain::{bytes_of, plain_cases, read};
use crate::oracle::Verdict;

impl Subject<'_> {
    pub(super) fn check_effects(self) -> Verdict {
        for (case, theirs) in self.readings()? {
            match theirs {
                Some(theirs) => self.compare_effects(&case, &theirs)?,
                None => self.compare_with_twin()?,
            }
        }
        Ok(())
    }

    fn compare_effects(self, case: &Case, theirs: &Instruction) -> Verdict {
        let (form, mut factory) = (self.form, InstructionInfoFactory::new());
        let info = factory.info(theirs);
        let mut used = form.implicit;
        for (index, (operand, value)) in form.operands.iter().zip(case.values).enumerate() {
            let is_it = |&position: &u32| match (value, operand.kind, theirs.op_kind(position)) {
                (_, Kind::Indirect(..), _) => position as usize == index,
                (Value::Reg(class, number), _, OpKind::Register) => {
                    is_same(class, number, theirs.op_register(position))
                }
                (Value::Mem(_) | Value::Absolute(_), _, kind) => kind == OpKind::Memory,
                _ => false,
            };
            let accesses = (0..theirs.op_count()).filter(is_it).map(|position| {
                match (info.op_access(position), value) {
                    // Memory that a masked store skips is not read either.
                    (OpAccess::CondWrite, Value::Mem(_)) => Access::Write,
                    (other, _) => access(other),
                }
            });
            let is_number = matches!(operand.kind, Kind::Imm(..) | Kind::Const(_) | Kind::Rel(_));
            let implicit = || match value {
                Value::Reg(class, number) => {
                    let all = info
                        .used_registers()
                        .iter()
                        .filter(|it| is_same(class, number, it.register()));
                    all.map(|it| access(it.access())).reduce(join)
                }
                _ => is_number.then_some(Access::Read),
            };
            self.compare(
                "access",
                (index + 1, Some(operand.access)),
                (index + 1, accesses.reduce(join).or_else(implicit)),
            )?;
            match value {
                Value::Reg(class, number) if class.is_general() => {
                    add(&mut used, number, operand.access)
                }
                Value::Mem(address) => {
                    if let AddressBase::Reg(number) = address.base {
                        add(&mut used, number, Access::Read);
                    }
                }
                _ => {}
            }
        }
        self.compare("flags", form.flags, flags(theirs))?;
        let mut expected = Implicit::default();
        for it in info.used_registers().iter().filter(|it| it.register().is_gpr()) {
            add(&mut expected, it.register().full_register().number() as u8, access(it.access()));
        }
        // `nop` does not even compute its address.
        if let Some(AddressBase::Reg(number)) = case.address().map(|it| it.base) {
            add(&mut expected, number, Access::Read);
        }
        self.compare("registers", used, expected)
    }

    /// iced-x86 lacks the form. One that the `apx` column made has its effects from the older form of
    /// its row. For others, the facts name an older instruction that does the same.
    fn compare_with_twin(self) -> Verdict {
        let (form, table) = (self.form, self.rows.table);
        if form.encoding.is_apx
            && self.rows.named(&form.name).any(|it| it.line == form.line && !it.encoding.is_apx)
        {
            return Ok(());
        }
        let text = form.to_string();
        let twin = self.rows.facts.twins.iter().find_map(|(pattern, twin)| {
            let mut filled = String::new();
            pattern.captures(&text)?.expand(twin, &mut filled);
            Some(filled)
        });
        let Some(twin) = twin else {
            return self.object("unknown", "iced-x86 cannot read it, and the facts have no twin");
        };
        let [accesses, names, rules] = [0, 1, 2].map(|at| twin.split(':').nth(at).unwrap_or(""));
        let ours = [form.encoding.shuns_rsp, form.encoding.is_distinct];
        self.compare("norsp, distinct", ours, ["norsp", "distinct"].map(|it| rules.contains(it)))?;
        let (mut expected, mut implicit, mut features) =
            (Flags::default(), Implicit::default(), Vec::new());
        for name in names.split_whitespace() {
            let older = self.rows.by_name.get(name).and_then(|forms| {
                let is_alike = |&&it: &&usize| {
                    table.forms[it].operands.len() == form.operands.len()
                        && !table.forms[it].encoding.is_apx
                };
                let index = *forms.iter().find(is_alike).unwrap_or(&forms[0]);
                let older = &table.forms[index];
                let case = plain_cases(older, index, older.modes.iter().next()?)[0];
                Some((older, read(older, &bytes_of(older, &case).ok()?, case.mode)?))
            });
            let (older, theirs): (&Form, _) = older.ok_or(format!("there is no twin `{name}`"))?;
            let Flags { read, written, undefined } = flags(&theirs);
            expected = Flags {
                read: expected.read | read,
                written: expected.written | written,
                undefined: expected.undefined | undefined,
            };
            implicit = Implicit {
                read: implicit.read | older.implicit.read,
                written: implicit.written | older.implicit.written,
            };
            features.extend(theirs.cpuid_features());
        }
        let letters = form
            .operands
            .iter()
            .filter(|it| it.field != Field::Immediate)
            .map(|it| ['n', 'r', 'w', 'b'][it.access as usize]);
        self.compare("access", letters.collect::<String>().as_str(), accesses)?;
        self.compare("flags", form.flags, expected)?;
        self.compare("registers", form.implicit, implicit)?;
        self.compare("prefixes", &form.prefixes[..], &[])?;
        self.compare_features(&features)
    }
}

/// A selector in a general register is spelled in different widths.
fn is_same(class: Class, number: u8, theirs: Register) -> bool {
    let is_of_class = match class {
        _ if class.is_general() => {
            return theirs.is_gpr() && theirs.full_register().number() == number.into();
        }
        _ if class.is_vector() => theirs.is_vector_register(),
        Class::St => theirs.is_st(),
        Class::Mmx => theirs.is_mm(),
        Class::Kreg => theirs.is_k(),
        _ => !theirs.is_gpr(),
    };
    is_of_class && theirs.number() == number.into()
}

fn access(access: OpAccess) -> Access {
    match access {
        OpAccess::None | OpAccess::NoMemAccess => Access::None,
        OpAccess::Read | OpAccess::CondRead => Access::Read,
        OpAccess::Write => Access::Write,
        _ => Access::ReadWrite,
    }
}

fn join(a: Access, b: Access) -> Access {
    match (a, b) {
        (Access::None, other) | (other, Access::None) => other,
        _ if a == b => a,
        _ => Access::ReadWrite,
    }
}

fn add(used: &mut Implicit, number: u8, access: Access) {
    used.read |= u16::from(matches!(access, Access::Read | Access::ReadWrite)) << number;
    used.written |= u16::from(access.writes()) << number;
}

fn flags(theirs: &Instruction) -> Flags {
    use RflagsBits as F;
    let places = [
        (F::CF, 0),
        (F::PF, 2),
        (F::AF, 4),
        (F::ZF, 6),
        (F::SF, 7),
        (F::IF, 9),
        (F::DF, 10),
        (F::OF, 11),
    ];
    let bits = |set: u32| places.iter().filter(|it| set & it.0 != 0).map(|it| 1 << it.1).sum();
    let written = theirs.rflags_written() | theirs.rflags_set() | theirs.rflags_cleared();
    Flags {
        read: bits(theirs.rflags_read()),
        written: bits(written),
        undefined: bits(theirs.rflags_undefined()),
    }
}
