//! The names of a form: its mnemonics in both syntaxes, its other spellings, and its methods.

use std::collections::{BTreeSet, HashSet};

use rcc_encoder_gen::x86_64::check::{Case, Standing, Value, text};
use rcc_encoder_gen::x86_64::{Form, Kind, Space, spellings};

use super::plain::{bytes_of, line};
use super::{Rows, Subject, assembler, disassembler};
use crate::names::Member;
use crate::oracle::{Tool, Verdict, hex};
use crate::proof::require;

const GNU_AS: Tool = Tool::GnuAssembler("x86_64-linux-gnu", &[]);

impl Subject<'_> {
    pub(super) async fn check_mnemonics(self) -> Verdict {
        let case = self.plain_cases(self.mode()).pop().expect("there is one at least");
        self.check_reading(&case).await?;
        self.check_shorthands(&case).await?;
        // A name without a size means the form in the mode that has its size.
        let own =
            self.form.modes.iter().find(|it| Some(it.bits()) == self.form.encoding.operand_size);
        let case = own
            .filter(|_| self.form.encoding.is_native)
            .and_then(|it| self.plain_cases(it).pop())
            .unwrap_or(case);
        self.check_other_spellings(&case).await?;
        self.check_siblings_spellings(&case).await?;
        self.check_native().await
    }

    /// The mnemonics that llvm-mc reads in the bytes of these cases.
    async fn read_mnemonics(self, cases: &[Case], is_intel: bool) -> Result<Vec<String>, String> {
        let bytes = cases.iter().map(|case| Ok(hex(&bytes_of(self.form, case)?)));
        let bytes = bytes.collect::<Result<Vec<_>, String>>()?;
        let texts = self.oracles.read(&disassembler(self.mode(), is_intel), &bytes).await;
        let mnemonic = |text: String| {
            let mut words = text.rsplit("; ").next().unwrap_or("").split(' ');
            words.find(|word| !word.starts_with('{')).unwrap_or("").to_owned()
        };
        Ok(texts.into_iter().map(mnemonic).collect())
    }

    /// An alias is read as another row. Its Intel name must then start its AT&T one, which an
    /// assembler vouches for, or be that of a row with that AT&T name.
    async fn check_reading(self, case: &Case) -> Verdict {
        let form = self.form;
        if form.is_alias {
            let is_known = form.att.strip_prefix(&form.name).is_some_and(|suffix| suffix.len() < 2);
            return if is_known {
                Ok(())
            } else {
                self.object("alias", format_args!("is `{}`", form.att))
            };
        }
        for (is_intel, own, aspect) in [(true, &form.name, "Intel"), (false, &form.att, "AT&T")] {
            let read = self.read_mnemonics(&[*case], is_intel).await?.remove(0);
            if read != *own && form.shorthands.iter().all(|(name, _)| *name != read) {
                self.object(aspect, format_args!("llvm-mc reads `{read}`, not `{own}`"))?;
            }
        }
        Ok(())
    }

    /// What llvm-mc prints for some immediate must be a shorthand for it.
    async fn check_shorthands(self, case: &Case) -> Verdict {
        let form = self.form;
        let is_candidate = form.operands.last().is_some_and(|it| it.kind == Kind::Imm(8, 8));
        if form.is_alias
            || !is_candidate
            || !(form.name.contains("cmp") || form.name.contains("com"))
        {
            return Ok(());
        }
        let cases = Vec::from_iter((0..32).map(|value| with_last(form, case, Value::Imm(value))));
        for (read, value) in self.read_mnemonics(&cases, true).await?.into_iter().zip(0..) {
            if read != form.name && !form.shorthands.contains(&(read.clone(), value)) {
                self.object("shorthand", format_args!("with {value} it is `{read}`"))?;
            }
        }
        Ok(())
    }

    /// Each other mnemonic, and the text without its optional operands, must mean the same as the
    /// full text to one of the assemblers. Conversely, `{vex}` must make a difference.
    async fn check_other_spellings(self, case: &Case) -> Verdict {
        let form = self.form;
        let renamed = |name: &str, case: &Case| {
            let suffix = form.size.map(|bits| ["b", "w", "l", "q"][bits.ilog2() as usize - 3]);
            [name.to_owned(), format!("{name}{}", suffix.unwrap_or(""))]
                .map(|att| line(&Form { att, ..form.clone() }, case))
        };
        let mut trials =
            Vec::from_iter(form.also.iter().map(|it| (line(form, case), renamed(it, case))));
        // SSE has only the first eight predicates.
        let is_avx_only = |value: u8| {
            value > 7 && form.encoding.space == Space::Legacy && form.name.starts_with("cmp")
        };
        for (name, value) in form.shorthands.iter().filter(|it| !is_avx_only(it.1)) {
            let full = line(form, &with_last(form, case, Value::Imm((*value).into())));
            trials.push((full, renamed(name, &with_last(form, case, Value::None))));
        }
        let mut bare = *case;
        for (value, _) in bare.values.iter_mut().zip(&form.operands).filter(|it| it.1.is_optional) {
            *value = Value::None;
        }
        trials.extend((bare != *case).then(|| (line(form, case), renamed(&form.att, &bare))));
        for tool in [assembler(case.mode, false), GNU_AS] {
            // GNU as would keep the mode of the line before.
            let lead = if tool == GNU_AS { ".code64; " } else { "" };
            let lines = trials
                .iter()
                .flat_map(|(full, [a, b])| [full, a, b].map(|it| format!("{lead}{it}")));
            let answers = self.oracles.ask(&tool, &Vec::from_iter(lines)).await;
            let mut agreed = answers.chunks(3).map(|it| it[0].is_ok() && it[1..].contains(&it[0]));
            trials.retain(|_| agreed.next() != Some(true));
        }
        for (full, [other, _]) in trials {
            self.object("spelling", format_args!("`{other}` is not `{full}`"))?;
        }
        if form.encoding.is_late {
            let unhinted = line(form, &Case { standing: Standing::Preferred, ..*case });
            let answers = self.oracles.ask(&assembler(case.mode, false), &[unhinted]).await;
            require!(answers[0] != bytes_of(form, case), "`{form}` needs no `{{vex}}`");
        }
        Ok(())
    }

    /// Another name that a namesake has is this form's too, if llvm-mc gives it the same bytes.
    async fn check_siblings_spellings(self, case: &Case) -> Verdict {
        let form = self.form;
        let namesakes = || self.rows.named(&form.name).filter(|it| it.name == form.name);
        let names = namesakes().flat_map(|it| it.also.iter().chain([&it.att]));
        let is_lacking = |name: &&String| {
            !self.rows.named(name).chain(namesakes().filter(|it| it.att == **name)).any(|it| {
                it.kinds() == form.kinds()
                    && it.modes.has(case.mode)
                    && it.size == form.size
                    && it.encoding.operand_size == form.encoding.operand_size
            })
        };
        let names = BTreeSet::from_iter(names.filter(is_lacking));
        if names.is_empty() {
            return Ok(());
        }
        let renamed =
            names.into_iter().map(|it| line(&Form { att: it.clone(), ..form.clone() }, case));
        let lines = Vec::from_iter([line(form, case)].into_iter().chain(renamed));
        let answers = self.oracles.ask(&assembler(case.mode, false), &lines).await;
        let mut same =
            lines.iter().zip(&answers).skip(1).filter(|it| it.1.is_ok() && *it.1 == answers[0]);
        same.try_for_each(|(line, _)| {
            self.object("no spelling", format_args!("llvm-mc takes `{line}`"))
        })
    }

    /// Where nothing in a text gives the operand size, llvm-mc must choose the form that the tables
    /// call native in that mode.
    async fn check_native(self) -> Verdict {
        let form = self.form;
        let is_open = |it: &Form| {
            it.operands.iter().all(|it| !matches!(it.kind, Kind::Reg(class) | Kind::Fixed(class, _) if class.is_general()))
        };
        let has_sibling = self
            .rows
            .named(&form.name)
            .any(|it| it.att != form.att && it.encoding.opcode == form.encoding.opcode);
        for mode in form
            .modes
            .iter()
            .filter(|_| is_open(form) && has_sibling && form.encoding.space == Space::Legacy)
        {
            let case = self.plain_cases(mode).pop().expect("there is one at least");
            let lines =
                [line(form, &case), line(&Form { att: form.name.clone(), ..form.clone() }, &case)];
            let answers = self.oracles.ask(&assembler(mode, false), &lines).await;
            let is_sized_by_mode = form.encoding.operand_size == Some(mode.bits());
            if form.encoding.is_native && is_sized_by_mode && answers[0] != answers[1] {
                self.object("native", format_args!("it is not what `{}` means", lines[1]))?;
            }
        }
        Ok(())
    }

    /// A form has a method unless the facts or APX's rule say that it is only for text, and is in
    /// a family if the other forms of its method are.
    fn check_presence_of_methods(self) -> Verdict {
        let form = self.form;
        let namesakes = || self.rows.named(&form.name).filter(|it| it.name == form.name);
        let is_longer_twin = form.encoding.is_apx
            && !form.keeps_flags
            && namesakes().any(|it| {
                it.line == form.line
                    && it.kinds() == form.kinds()
                    && it.encoding.takes_rex2()
                    && !it.encoding.is_apx
            });
        let is_listed =
            self.rows.facts.text_only.is_match(&format!("{form} {} {}", form.att, form.encoding));
        require!(
            form.method.is_empty() == (is_listed || is_longer_twin),
            "`{form}` has {} method, which the facts' `text_only` denies",
            if form.method.is_empty() { "no" } else { "a" }
        );
        let is_kin = |it: &&Form| it.method == form.method && it.members == form.members;
        let family = namesakes().filter(is_kin).find_map(|it| it.family.as_ref());
        match family.filter(|&it| !form.method.is_empty() && form.family.as_ref() != Some(it)) {
            Some(family) => {
                self.object("no family", format_args!("its namesakes are in `{family}`"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn check_names(self) -> Verdict {
        let (form, glossary) = (self.form, &self.rows.facts.glossary);
        self.check_presence_of_methods()?;
        if form.method.is_empty() {
            return Ok(());
        }
        let mut operands = String::new();
        text::instruction(form, &self.plain_cases(self.mode())[0], &mut operands);
        let operands = operands.split_once(&form.att).map_or("", |it| it.1);
        let nf = if form.keeps_flags { " {nf}" } else { "" };
        let texts = [&form.name, &form.att]
            .map(|name| format!("{name} {}{nf} {}", operands.trim(), form.encoding));
        let members = form.members.iter().map(|&(fold, member)| {
            let (fold, member) =
                (&self.rows.table.folds[fold], &self.rows.table.folds[fold].members[member]);
            Member { fold: &fold.name, name: &member.name, cells: &member.values }
        });
        let members = Vec::from_iter(members);
        let family = form.family.iter().map(|name| (name, &members[..]));
        for (name, members) in family.chain([(&form.method, &[][..])]) {
            let words = Vec::from_iter(name.split('_'));
            let [intel, att] =
                texts.each_ref().map(|text| glossary.check_method(&words, members, text));
            att.or(intel)?;
        }
        Ok(())
    }
}

fn with_last(form: &Form, case: &Case, value: Value) -> Case {
    let mut case = *case;
    case.values[form.operands.len().saturating_sub(1)] = value;
    case
}

impl Rows<'_> {
    /// The methods and the mnemonics that no oracle prints, and so could not miss.
    pub(super) fn check_promised(&self) -> Verdict {
        let forms = self.table.forms.iter().filter(|form| !form.method.is_empty());
        let methods = forms.flat_map(|form| form.family.iter().chain([&form.method]));
        self.facts.glossary.check_promised(methods.map(String::as_str))?;
        let [att, _] = spellings(self.table);
        let go = HashSet::<_>::from_iter(self.table.go.iter().flat_map(|it| &it.names));
        let missing = self.facts.mnemonics.iter().filter(|name| !att.contains_key(*name));
        let missing_in_go =
            self.facts.go_mnemonics.iter().filter(|it| !go.contains(&it.to_lowercase()));
        let intrinsics = self.table.forms.iter().flat_map(|form| &form.intrinsics);
        let intrinsics = HashSet::<_>::from_iter(intrinsics.map(|it| &it.name));
        let missing_intrinsics = self.facts.intrinsics.iter().filter(|it| !intrinsics.contains(it));
        let missing = Vec::from_iter(missing.chain(missing_in_go).chain(missing_intrinsics));
        require!(missing.is_empty(), "the promised names {missing:?} are missing");
        Ok(())
    }
}
