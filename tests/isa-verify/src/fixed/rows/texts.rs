//! The matcher must take exactly the texts that assemblers take, and give them the same bytes.

use std::collections::BTreeSet;
use std::ops::Range;

use rcc_encoder_gen::fixed::Kind;

use super::samples::Sample;
use super::{Case, Tools, name_sets};
use crate::oracle::{Answer, Verdict};
use crate::proof::require;

/// What GNU as says of an instruction that is newer than it is.
const UNKNOWN_TO_GNU: [&str; 4] =
    ["unknown mnemonic", "does not support", "unrecognized opcode", "system register name"];

impl Case<'_> {
    pub(super) async fn check_bytes(self) -> Verdict {
        let samples = self.with_every_name()?;
        let has_method = !self.rows.calls[self.index].is_empty();
        let texts = Vec::from_iter(samples.iter().map(Sample::text));
        for (sample, text) in samples.iter().zip(&texts) {
            let (own, matched) = (sample.instruction.bytes().to_vec(), self.matched(text));
            // An earlier form may take the text of one that is only read, and that no method writes.
            let is_right =
                matched == Ok(own) || matched.is_ok() && self.form.is_input_only() && !has_method;
            require!(is_right, "`{text}` is {:?}, but matches {matched:02x?}", sample.instruction);
        }
        if self.form.is_input_only() {
            let is_meant = |(it, text): (&Sample, &String)| {
                self.matched(text) == Ok(it.instruction.bytes().to_vec())
            };
            let is_ever_meant = samples.iter().zip(&texts).any(is_meant);
            if !is_ever_meant {
                self.rows
                    .facts
                    .gaps
                    .object("unused", format!("`{}` means another row", texts[0]))?;
            }
        }
        self.judge(texts).await
    }

    /// The texts that differ from the form's in a register, a number, a word or the spelling.
    pub(super) async fn check_nearby_texts(self) -> Verdict {
        let (first, mut texts) = (self.sample()?, BTreeSet::new());
        let text = first.text();
        texts.extend(other_registers(&text));
        for operand in 0..first.values.len() {
            for edge in self.edges(&first, operand).map(|it| it.text()) {
                match self.form.operands[operand].kind {
                    Kind::Names(_) => texts.extend(self.rewritten(&edge)),
                    // An assembler may cut a distance short without a word.
                    Kind::Relative { .. } => {}
                    _ => texts.extend(other_numbers(&edge, &text).chain(self.rewritten(&edge))),
                }
            }
        }
        texts.extend(self.rewritten(&text).chain(self.with_kindred_words(&text)));
        let texts = Vec::from_iter(texts);
        self.check_predictability(&texts).await?;
        self.judge(texts).await
    }

    /// llvm-mc takes some accesses whose registers overlap, of which GNU as warns.
    async fn check_predictability(self, texts: &[String]) -> Verdict {
        let is_taken = |text: &&String| text.contains(" [") && self.matched(text).is_ok();
        let taken = Vec::from_iter(texts.iter().filter(is_taken).cloned());
        let answers = self.assemble(&self.rows.tools.gnu_assembler, &taken).await;
        for (text, answer) in taken.iter().zip(answers) {
            if answer.is_err_and(|message| message.contains("unpredictable")) {
                self.rows
                    .facts
                    .gaps
                    .object("too lax", format!("`{text}` is unpredictable to GNU as"))?;
            }
        }
        Ok(())
    }

    /// Every spelling of the names that this form is the first to use, and each code as a number.
    pub(super) async fn check_operand_names(self) -> Verdict {
        let (mut texts, mut synonyms) = (Vec::new(), Vec::new());
        for (operand, index) in name_sets(self.form) {
            let set = &self.rows.table.name_sets[index];
            if self.rows.first_users[index] != Some(self.index) {
                continue;
            }
            for name in &set.names {
                let Some(text) = self.spelled(operand, name.code, &name.spelling)? else {
                    continue;
                };
                require!(self.matched(&text).is_ok(), "the matcher refuses `{text}`");
                synonyms.extend(self.rewritten(&text).map(|other| (other, self.matched(&text))));
                texts.push(text);
            }
            let code = set.names[set.names.len() / 2].code;
            for number in [code, code + 1, 0] {
                texts.extend(self.spelled(operand, code, &number.to_string())?);
                texts.extend(self.spelled(operand, code, &format!("{number:#x}"))?);
            }
        }
        texts.extend(synonyms.iter().map(|it| it.0.clone()));
        // Some names only GNU as knows.
        synonyms.retain(|(text, _)| self.matched(text).is_err());
        let (refused, meant): (Vec<_>, Vec<_>) = synonyms.into_iter().unzip();
        let answers = self.assemble(&self.rows.tools.gnu_assembler, &refused).await;
        for (text, _) in refused.iter().zip(answers.iter().zip(&meant)).filter(|(_, (a, b))| a == b)
        {
            self.rows.facts.gaps.object("too strict", format!("`{text}` is taken by GNU as"))?;
        }
        self.judge(texts).await
    }

    /// The text of an instruction that has `code` for an operand, written as `spelling`.
    pub(super) fn spelled(
        self,
        operand: usize,
        code: u16,
        spelling: &str,
    ) -> Result<Option<String>, String> {
        let Kind::Names(set) = self.form.operands[operand].kind else { return Ok(None) };
        let names = &self.rows.table.name_sets[set].names;
        let printed = names.iter().find(|it| it.code == code).map_or("", |it| &it.spelling);
        let texts = self.samples(3)?.into_iter().filter_map(|mut sample| {
            sample.values[operand] = code.into();
            let text = self.sample_of(sample.values)?.text();
            let is_whole = |&(at, _): &(usize, &str)| {
                let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
                at > 0
                    && !text[..at].ends_with(is_in_word)
                    && !text[at + printed.len()..].starts_with(is_in_word)
            };
            match Vec::from_iter(text.match_indices(printed).filter(is_whole))[..] {
                _ if printed == spelling => Some(text.clone()),
                [(at, _)] => Some(with(&text, at..at + printed.len(), spelling)),
                _ => None,
            }
        });
        Ok(texts.into_iter().next())
    }

    /// A field must be open to relocations if, and only if, the assemblers have one for it.
    pub(super) async fn check_relocations(self) -> Verdict {
        let (facts, first) = (self.rows.facts, self.sample()?);
        let text = first.text();
        for (index, operand) in self.form.operands.iter().enumerate() {
            if !matches!(operand.kind, Kind::Number { .. }) {
                continue;
            }
            let mut others = self.edges(&first, index).map(|edge| edge.text());
            let Some(place) = others.find_map(|other| changed_numbers(&text, &other).next()) else {
                continue;
            };
            let place = place.start - usize::from(text[..place.start].ends_with('#'))..place.end;
            let texts =
                Vec::from_iter(facts.relocations.iter().map(|it| with(&text, place.clone(), it)));
            let is_taken = |answers: Vec<Answer>| answers.iter().any(Result::is_ok);
            let tools = &self.rows.tools;
            if operand.is_open {
                if !is_taken(self.assemble(&tools.gnu_assembler, &texts).await) {
                    facts.gaps.object("relocation", format!("`{text}` cannot have one"))?;
                }
            } else if self.rows.set.decode_open(first.instruction.bytes()).is_none()
                && is_taken(self.assemble(&tools.assembler, &texts).await)
                && is_taken(self.assemble(&tools.gnu_assembler, &texts).await)
            {
                facts.gaps.object("relocation", format!("`{text}` could have one"))?;
            }
        }
        Ok(())
    }

    /// The matcher's bytes for a text that has no symbol.
    pub(super) fn matched(self, text: &str) -> Answer {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        let evaluate = |text: &[u8]| {
            let text = str::from_utf8(text).ok()?.trim_start_matches('.');
            match text.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok().map(u64::cast_signed),
                None => text.parse().ok(),
            }
        };
        match self.rows.set.parse(mnemonic.as_bytes(), operands.as_bytes(), evaluate) {
            Ok((instruction, None)) => Ok(instruction.bytes().to_vec()),
            Ok(_) => Err("it has a symbol".into()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Compares the matcher with the stricter assembler. Where they differ, the other is heard too.
    pub(super) async fn judge(self, texts: Vec<String>) -> Verdict {
        let Tools { assembler, gnu_assembler, is_llvm_lax, .. } = &self.rows.tools;
        let tools =
            if *is_llvm_lax { [gnu_assembler, assembler] } else { [assembler, gnu_assembler] };
        let answers = self.assemble(tools[0], &texts).await;
        let all =
            texts.into_iter().zip(answers).map(|(text, first)| (self.matched(&text), first, text));
        let doubtful = Vec::from_iter(
            all.filter(|(ours, first, _)| ours.as_ref().ok() != first.as_ref().ok()),
        );
        let texts = Vec::from_iter(doubtful.iter().map(|it| it.2.clone()));
        let answers = self.assemble(tools[1], &texts).await;
        for ((ours, first, text), second) in doubtful.iter().zip(&answers) {
            let (llvm, gnu) = if *is_llvm_lax { (second, first) } else { (first, second) };
            let is_unknown =
                gnu.as_ref().is_err_and(|it| UNKNOWN_TO_GNU.iter().any(|part| it.contains(part)));
            let aspect = match ours {
                Ok(_) if ours == gnu || ours == llvm && (is_unknown || gnu.is_ok()) => continue,
                Ok(_) if first.is_ok() => "encoding",
                Ok(_) => "too lax",
                Err(_) if llvm != gnu && !is_unknown => continue,
                Err(_) if llvm.as_ref().ok().is_none_or(|it| self.is_left_out(it, text)) => {
                    continue;
                }
                Err(_) => "too strict",
            };
            let complaint =
                format!("`{text}` is {ours:02x?}, to llvm-mc {llvm:02x?}, to GNU as {gnu:02x?}");
            self.rows.facts.gaps.object(aspect, complaint)?;
        }
        Ok(())
    }

    fn rewritten(self, text: &str) -> impl Iterator<Item = String> {
        let mut texts = Vec::new();
        for (pattern, replacements) in &self.rows.facts.rewrites {
            for found in pattern.captures_iter(text) {
                for replacement in replacements {
                    let mut filled = String::new();
                    found.expand(replacement, &mut filled);
                    texts.extend(found.get(0).map(|whole| with(text, whole.range(), &filled)));
                }
            }
        }
        texts.into_iter()
    }

    fn with_kindred_words(self, text: &str) -> impl Iterator<Item = String> {
        let words = runs(text, |byte| byte.is_ascii_alphanumeric()).skip(1);
        words.flat_map(move |place| {
            let word = &text[place.clone()];
            let groups = self.rows.facts.kindred.iter().filter(move |group| group.has(word));
            groups.flat_map(|group| group.iter()).map(move |other| with(text, place.clone(), other))
        })
    }
}

fn with(text: &str, place: Range<usize>, new: &str) -> String {
    [&text[..place.start], new, &text[place.end..]].concat()
}

/// The longest stretches of `text` whose bytes all have some property.
pub(super) fn runs(text: &str, has: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| has(byte))?;
        end = start + bytes[start..].iter().take_while(|&&byte| has(byte)).count();
        Some(start..end)
    })
}

/// `text` with each register's number replaced: by the others', and by those where a field ends.
fn other_registers(text: &str) -> Vec<String> {
    let words = runs(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_operand = |word: &Range<usize>| {
        text[..word.start].contains(' ') && !text[..word.start].ends_with('.')
    };
    let registers = words.filter(is_operand).filter_map(|word| {
        let letters = text[word.clone()]
            .find(|c: char| !c.is_ascii_alphabetic())
            .filter(|it| (1..3).contains(it))?;
        let digits = word.start + letters..word.end;
        Some((text[digits.clone()].parse::<u8>().ok()?, digits))
    });
    let registers = Vec::from_iter(registers);
    let near = registers.iter().flat_map(|(number, _)| [*number, number + 1]);
    let numbers = BTreeSet::from_iter(near.chain([0, 7, 8, 15, 16, 30, 31]));
    let texts = registers.iter().flat_map(|(_, place)| {
        numbers.iter().map(|number| with(text, place.clone(), &number.to_string()))
    });
    texts.collect()
}

fn numbers(text: &str) -> impl Iterator<Item = Range<usize>> {
    let words = runs(text, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    words.filter(|word| text[word.clone()].parse::<i32>().is_ok())
}

/// The places of the numbers in `text` that differ from those in `other`.
fn changed_numbers<'a>(
    text: &'a str,
    other: &'a str,
) -> impl Iterator<Item = Range<usize>> + use<'a> {
    let pairs = numbers(text).zip(numbers(other));
    pairs.filter(|(own, theirs)| text[own.clone()] != other[theirs.clone()]).map(|pair| pair.0)
}

/// `edge` with the number at the end of its range, which `start` need not have, moved a little.
fn other_numbers(edge: &str, start: &str) -> impl Iterator<Item = String> {
    let places = if edge == start {
        Vec::from_iter(numbers(edge))
    } else {
        changed_numbers(edge, start).collect()
    };
    places.into_iter().flat_map(move |place| {
        let number: i64 = edge[place.clone()].parse().unwrap_or(0);
        let steps = [1, 2, 4, 8, 16, number & -number].into_iter().flat_map(|step| [step, -step]);
        let others = steps.map(move |step| number + step).chain([-number, 2 * number]);
        others.map(move |other| with(edge, place.clone(), &other.to_string()))
    })
}
