//! The decoder must read the words that disassemblers read, and print them as one of them does.

use rcc_encoder_gen::fixed::Role;
use rcc_isa::fixed::WIDTH;

use super::samples::Sample;
use super::texts::runs;
use super::{Case, name_sets};
use crate::oracle::{Tool, Verdict, hex};

type Word = [u8; WIDTH];

impl Case<'_> {
    pub(super) async fn check_printing(self) -> Verdict {
        let samples = self.with_every_name()?;
        let words = Vec::from_iter(samples.iter().map(|it| it.instruction.bytes()));
        self.compare_printing(&words).await?;
        if self.form.role != Role::Input {
            return Ok(());
        }
        // A row that llvm-mc prints is an alias, unless another row prints the same.
        let questions = Vec::from_iter(words.iter().map(|word| hex(word)));
        let texts = self.read(&self.rows.tools.disassembler, &questions).await;
        let is_wanted = |(sample, llvm): (&Sample, &String)| {
            let ours =
                self.rows.set.decode(sample.instruction.bytes()).map(|it| outline(&it.to_string()));
            outline(&sample.text()) == outline(llvm) && ours != Some(outline(llvm))
        };
        if samples.iter().zip(&texts).all(is_wanted) {
            return self
                .rows
                .facts
                .gaps
                .object("role", format!("`{}` is what llvm-mc prints", samples[0].text()));
        }
        Ok(())
    }

    /// The words one bit away from an instruction of the form, and all values of a field whose names
    /// this form is the first to use.
    pub(super) async fn check_nearby_words(self) -> Verdict {
        if self.form.role == Role::Input {
            return Ok(());
        }
        let first = self.sample()?.instruction;
        let own = u32::from_le_bytes(first.bytes());
        let mut words = Vec::from_iter((0..u32::BITS).map(|bit| (own ^ 1 << bit).to_le_bytes()));
        let masks = Vec::from_iter(first.operand_masks());
        for (operand, set) in name_sets(self.form) {
            if self.rows.first_users[set] == Some(self.index) {
                let is_swapped = own & self.form.mask != self.form.bits;
                let mask = if is_swapped { masks[operand].swap_bytes() } else { masks[operand] };
                let subsets =
                    std::iter::successors(Some(mask), |&it| Some(it.checked_sub(1)? & mask));
                words.extend(subsets.map(|field| (own & !mask | field).to_le_bytes()));
            }
        }
        let questions = Vec::from_iter(words.iter().map(|word| hex(word)));
        let texts = self.read(&self.rows.tools.disassembler, &questions).await;
        let (mut refused, mut misprinted) = (Vec::new(), Vec::new());
        for (word, text) in words.into_iter().zip(texts) {
            if text.is_empty() || self.is_left_out(&word, &text) {
                continue;
            }
            match self.rows.set.decode(word) {
                Some(ours) if outline(&ours.to_string()) != outline(&text) => misprinted.push(word),
                _ => {}
            }
            if self.matched(&text).is_err() {
                refused.push(text);
            }
        }
        self.judge(refused).await?;
        self.compare_printing(&misprinted).await
    }

    /// The texts of a disassembler. On PowerPC, a bit of the condition register is given its number,
    /// since the matcher leaves expressions to its caller.
    async fn read(self, tool: &Tool, questions: &[String]) -> Vec<String> {
        const BITS: [(&str, u8); 5] = [("lt", 0), ("gt", 1), ("eq", 2), ("so", 3), ("un", 3)];
        let numbered = |piece: &str| {
            let operand = piece.trim_end_matches([',', ' ']);
            let (field, name) = operand.split_once('+').unwrap_or(("4*cr0", operand));
            let field: u8 = field.strip_prefix("4*cr")?.parse().ok()?;
            let (_, bit) = BITS.iter().find(|it| it.0 == name)?;
            Some(format!("{}{}", 4 * field + bit, &piece[operand.len()..]))
        };
        let mut texts = self.oracles.read(tool, questions).await;
        for text in texts.iter_mut().filter(|_| self.rows.table.arch == "powerpc") {
            *text = text
                .split_inclusive([',', ' '])
                .map(|it| numbered(it).unwrap_or(it.into()))
                .collect();
        }
        texts
    }

    async fn compare_printing(self, words: &[Word]) -> Verdict {
        let (tools, gaps) = (&self.rows.tools, &self.rows.facts.gaps);
        let questions = Vec::from_iter(words.iter().map(|word| hex(word)));
        let texts = self.read(&tools.disassembler, &questions).await;
        let mut doubtful = Vec::new();
        for (word, llvm) in words.iter().zip(texts) {
            let ours = self.rows.set.decode(*word).map(|it| it.to_string().replace('\t', " "));
            let ours = ours.ok_or_else(|| format!("{word:02x?} is not decoded"))?;
            doubtful.extend((outline(&ours) != outline(&llvm)).then(|| (hex(word), ours, llvm)));
        }
        let questions = Vec::from_iter(doubtful.iter().map(|it| it.0.clone()));
        let texts = self.read(&tools.gnu_disassembler, &questions).await;
        for ((_, ours, llvm), gnu) in doubtful.iter().zip(texts) {
            if outline(ours) != outline(&gnu) {
                gaps.object(
                    "printing",
                    format!("`{ours}` is `{llvm}` to llvm-mc, `{gnu}` to objdump"),
                )?;
            }
        }
        Ok(())
    }
}

/// The words and brackets of a text. Its numbers, which each tool writes in its own way, are all
/// alike here: the bytes vouch for them.
fn outline(text: &str) -> String {
    // A list of registers is written in full or as a range.
    let list =
        text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    if let Some((before, (list, after))) = list {
        let mut registers = list.split([',', '-']);
        let (first, last) = (registers.next().unwrap_or(""), registers.next_back().unwrap_or(""));
        return outline(&format!("{before}({first},{last}){after}"));
    }
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte);
    let (mut outline, mut end) = (String::new(), 0);
    let marks =
        |between: &str| String::from_iter(between.chars().filter(|c| !" \t#%".contains(*c)));
    for place in runs(text, is_in_word) {
        let word = &text[place.clone()];
        let is_number = word.trim_start_matches(['.', '+', '-']).starts_with(char::is_numeric);
        outline.extend([&*marks(&text[end..place.start]), if is_number { "0" } else { word }, " "]);
        end = place.end;
    }
    (outline + &marks(&text[end..])).to_lowercase()
}
