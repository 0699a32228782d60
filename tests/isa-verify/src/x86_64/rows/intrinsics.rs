//! gcc must declare each intrinsic with the row's types, and compile a call to the row's instruction,
//! with each argument in the operand that the row gives it.

use rcc_encoder_gen::x86_64::{CType, Form, Intrinsic, Kin, Kind, Signature, Space, Unselected};

use super::Subject;
use super::listing::{Origin, Step, follow};
use super::prototype::{c_name, is_declared_as};
use crate::oracle::{Answer, Prototype, Tool, Verdict, declarations};

/// What a probe does with a call.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Returns,
    /// Its first argument comes from memory, which an instruction can only take last.
    LoadsFirst,
    Discards,
}

impl Subject<'_> {
    pub(super) async fn check_intrinsics(self) -> Verdict {
        if self.form.intrinsics.is_empty() {
            return Ok(());
        }
        let (declared, macros) = declarations().map(|it| (&it.functions, &it.macros))?;
        let mut probed = Vec::new();
        for intrinsic in &self.form.intrinsics {
            let Intrinsic { name, signature, .. } = intrinsic;
            match declared.get(name) {
                Some(prototype) => self.compare_types(intrinsic, prototype)?,
                None if name.starts_with("__builtin_") || macros.contains(name) => {}
                None => {
                    // A stem gives more variants than Intel has named.
                    let is_named = |it: &Intrinsic| {
                        stem(&it.name) == stem(name)
                            && (declared.contains_key(&it.name) || macros.contains(&it.name))
                    };
                    let is_variant =
                        signature.mask.is_some() || signature.parameters.contains(&CType::Rounding);
                    let is_own =
                        *name == format!("__rcc_{}", self.form.name.trim_start_matches('v'));
                    if !(is_own || is_variant && self.form.intrinsics.iter().any(is_named)) {
                        self.object("undeclared", name)?;
                    }
                    continue;
                }
            }
            probed.push(intrinsic);
        }
        let uses = [Use::Returns, Use::LoadsFirst, Use::Discards];
        let probes =
            probed.iter().flat_map(|it| uses.map(|usage| probe(it, declared.get(&it.name), usage)));
        let answers = self.oracles.ask(&Tool::Compiler, &Vec::from_iter(probes)).await;
        let listing = |answer: &Answer| {
            String::from_utf8_lossy(answer.as_deref().unwrap_or_default()).into_owned()
        };
        let all = || probed.iter().copied().zip(answers.chunks(uses.len()));
        let shows = |usage: Use, is_shown: &dyn Fn(&Intrinsic, &Step) -> bool| {
            all().any(|(intrinsic, answers)| {
                let steps = follow(&listing(&answers[usage as usize]), &[]);
                steps.iter().any(|step| self.is_own(step, intrinsic) && is_shown(intrinsic, step))
            })
        };
        let commutes = shows(Use::LoadsFirst, &|_, step| step.has_memory);
        let is_volatile = shows(Use::Discards, &|Intrinsic { signature, .. }, _| {
            signature.result != CType::Void && !signature.parameters.contains(&CType::Pointer)
        });
        for (intrinsic, answers) in all() {
            let steps = follow(&listing(&answers[0]), &intrinsic.signature.parameters);
            if !steps.iter().any(|step| self.is_call(step, intrinsic)) {
                let given =
                    answers[0].as_ref().map_or_else(String::clone, |_| listing(&answers[0]));
                self.object(
                    "call",
                    format_args!("{} is `{}`", intrinsic.name, given.replace('\n', "; ")),
                )?;
            }
            self.check_flag(intrinsic, &steps)?;
        }
        self.check_kin(commutes, is_volatile)
    }

    fn compare_types(
        self,
        Intrinsic { name, signature, .. }: &Intrinsic,
        theirs: &Prototype,
    ) -> Verdict {
        let is_mask = |index: usize| signature.mask.is_some_and(|it| it.0 == index);
        let mut pairs = signature.parameters.iter().zip(&theirs.parameters).enumerate();
        let is_right = is_declared_as(signature.result, &theirs.result, false)
            && signature.parameters.len() == theirs.parameters.len()
            && pairs.all(|(index, (ours, theirs))| is_declared_as(*ours, theirs, is_mask(index)));
        if is_right {
            return Ok(());
        }
        let (ours, declared) =
            ((signature.result, &signature.parameters), (&theirs.result, &theirs.parameters));
        self.object("types", format_args!("{name} is {declared:?}, not {ours:?}"))
    }

    /// Whether `step` has the form's mnemonic or a stand-in, and the immediate that the name implies.
    fn is_own(self, step: &Step, intrinsic: &Intrinsic) -> bool {
        let bare = |name: &str| name.strip_prefix('v').unwrap_or(name).to_owned();
        let shorthand =
            self.form.shorthands.iter().find(|(name, _)| bare(name) == bare(&step.mnemonic));
        let (name, immediate) = match shorthand {
            Some((_, value)) => (&self.form.name, Some(*value)),
            None => (&step.mnemonic, step.immediate.map(|it| it as u8)),
        };
        let is_free = intrinsic.signature.parameters.contains(&CType::Immediate);
        let usual = |name: &str, immediate: Option<u8>| {
            let immediate = immediate.filter(|_| !is_free).map(|it| format!(" {it}"));
            let (text, stand_ins) =
                (bare(name) + &immediate.unwrap_or_default(), self.rows.facts.stand_ins.iter());
            stand_ins.fold(text, |text, (pattern, usual)| pattern.replace(&text, usual).into())
        };
        usual(name, immediate) == usual(&self.form.name, intrinsic.signature.immediate)
    }

    fn is_call(self, step: &Step, intrinsic: &Intrinsic) -> bool {
        let Signature { inputs, mask, .. } = &intrinsic.signature;
        let ours = inputs.iter().map(|input| input.map_or(Origin::Zero, Origin::Parameter));
        // What goes to a register that is no operand is last.
        let explicit = inputs.len() - usize::from(self.form.implicit.read != 0).min(inputs.len());
        let mut ours = Vec::from_iter(ours.take(explicit));
        let mut theirs = step.origins.clone();
        if self.form.is_gather() && self.form.encoding.space == Space::Vex {
            theirs.pop();
        }
        // Without a mask, nothing is left of what the destination had.
        if self.form.is_gather() && mask.is_none() {
            ours.remove(0);
        }
        let theirs = theirs.get(theirs.len().saturating_sub(ours.len())..).unwrap_or_default();
        let (theirs, own) =
            (in_usual_order(&step.mnemonic, theirs), in_usual_order(&self.form.name, &ours));
        let count = ours.len();
        let is_swapped = count > 1 && intrinsic.kin == Kin::Commutes && {
            ours.swap(count - 2, count - 1);
            ours == theirs
        };
        let own_mask = mask.filter(|_| self.form.encoding.space == Space::Evex);
        self.is_own(step, intrinsic)
            && (own == theirs || is_swapped)
            && own_mask.is_none_or(|(at, rest)| {
                step.mask == Some(Origin::Parameter(at))
                    && step.zeroes == (rest == Unselected::Zero)
            })
    }

    fn check_flag(self, intrinsic: &Intrinsic, steps: &[Step]) -> Verdict {
        let CType::Flag(condition) = intrinsic.signature.result else { return Ok(()) };
        let usual = |name: &str| match name {
            "c" => "b".to_owned(),
            "nb" | "nc" => "ae".into(),
            "na" => "be".into(),
            _ => name.into(),
        };
        let theirs = steps.iter().filter_map(|step| step.mnemonic.strip_prefix("set")).map(usual);
        let (name, ours) = (&intrinsic.name, format!("{condition:?}").to_lowercase());
        self.compare("condition", (name, vec![ours]), (name, theirs.collect()))
    }

    /// `commutes` and `volatile` are what gcc's code shows. The others follow from the instruction.
    fn check_kin(self, commutes: bool, is_volatile: bool) -> Verdict {
        let form = self.form;
        let takes = |ty| form.intrinsics.iter().any(|it| it.signature.parameters.contains(&ty));
        let bare = form.name.trim_start_matches('v');
        let is_move =
            ["mova", "movu", "movdq"].iter().any(|it| bare.starts_with(it)) && bare != "movdq2q";
        let has_vector_count = |it: &Form| {
            it.operands.len() == form.operands.len()
                && it.operands.last().is_some_and(|it| it.kind.class().is_some())
        };
        let is_shift = ["psll", "psrl", "psra"].iter().any(|it| bare.starts_with(it));
        let lanes = form.operands.iter().find_map(|operand| match operand.kind {
            Kind::Vsib(class, element) if form.name.contains("gatherq") => {
                Some(class.bits() / 64 * element)
            }
            _ => None,
        });
        let expected = if is_volatile {
            Kin::Volatile
        } else if commutes {
            Kin::Commutes
        } else if is_move {
            Kin::Copies
        } else if matches!(bare, "movd" | "movq" | "movss" | "movsd") && takes(CType::Pointer) {
            Kin::Low
        } else if is_shift
            && takes(CType::Immediate)
            && self.rows.named(&form.name).any(has_vector_count)
        {
            Kin::Counts
        } else if lanes.is_some_and(|bits| bits < 128) {
            Kin::Halves
        } else if form.name.contains("132p") {
            Kin::Accumulates(form.name.replace("132", "231"))
        } else {
            Kin::None
        };
        self.compare("kin", &form.intrinsics[0].kin, &expected)
    }
}

/// The name without what marks a masked or rounding variant.
fn stem(name: &str) -> String {
    ["mask_", "maskz_", "_round", "_"].iter().fold(name.to_owned(), |name, it| name.replace(it, ""))
}

/// The sources of instructions that come in several orders: the factors of a fused operation, which
/// commute, and then its addend; the first table of a permutation, and then its indices.
fn in_usual_order(mnemonic: &str, sources: &[Origin]) -> Vec<Origin> {
    let orders =
        [("132", [0, 2, 1]), ("213", [0, 1, 2]), ("231", [1, 2, 0]), ("permi2", [1, 0, 2])];
    let order = orders.iter().find(|(part, _)| mnemonic.contains(part) && sources.len() == 3);
    let Some((part, order)) = order else { return sources.into() };
    let mut ordered = order.map(|at| sources[at]);
    if part.len() == 3 {
        ordered[..2].sort();
    }
    ordered.into()
}

/// A function that calls the intrinsic, or an empty one if there is nothing to learn from this use.
fn probe(intrinsic: &Intrinsic, prototype: Option<&Prototype>, usage: Use) -> String {
    let Signature { result, parameters, inputs, mask, .. } = &intrinsic.signature;
    let is_vector = |ty: &CType| matches!(ty, CType::Vector(..));
    let is_wanted = match usage {
        Use::Returns => true,
        Use::LoadsFirst => {
            mask.is_none() && inputs[..] == [Some(0), Some(1)] && parameters.iter().all(is_vector)
        }
        Use::Discards => {
            mask.is_none() && (!parameters.iter().any(is_vector) || intrinsic.kin == Kin::Volatile)
        }
    };
    if !is_wanted {
        return "void PROBE(void) {}".into();
    }
    let (mut declared, mut arguments) = (Vec::new(), Vec::new());
    for (index, parameter) in parameters.iter().enumerate() {
        let ty = prototype
            .and_then(|it| it.parameters.get(index).cloned())
            .unwrap_or_else(|| c_name(*parameter));
        let star = if usage == Use::LoadsFirst && index == 0 { "*" } else { "" };
        match parameter {
            CType::Immediate => arguments.push("1".into()),
            CType::Rounding => arguments.push("8".into()),
            _ => {
                declared.push(format!("{ty} {star}a{index}"));
                arguments.push(format!("{star}a{index}"));
            }
        }
    }
    let (declared, call) =
        (declared.join(", "), format!("{}({})", intrinsic.name, arguments.join(", ")));
    if usage == Use::Discards || *result == CType::Void {
        return format!("void PROBE({declared}) {{ {call}; }}");
    }
    // A builtin or a macro has no prototype, so here is the place to compare its result.
    let ty = prototype.map_or_else(|| c_name(*result), |it| it.result.clone());
    format!("{ty} PROBE({declared}) {{ return _Generic({call}, {ty}: {call}); }}")
}
