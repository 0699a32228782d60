//! Sweeps the opcode space for words on which llvm-mc and the tables disagree.
//!
//! What llvm-mc disassembles must be matched and decoded, and what it does not must not be decoded,
//! unless an exception says why. The words owe nothing to the tables, so a missing row hides nothing.

mod exceptions;
mod part;
mod regions;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fmt::Write;
use std::io;
use std::sync::Mutex;

use rcc_isa::ErrorKind;
use rcc_isa::fixed::{Instruction, WIDTH};

use self::exceptions::{Exception, Finding};
use self::regions::{Batch, Region};
use super::Check;
use crate::report::in_parallel;

/// Where an architecture is searched, and what it may lack.
pub(super) struct Scope {
    bytes: fn(u32) -> [u8; WIDTH],
    regions: &'static [Region],
    exceptions: &'static [Exception],
    /// Whether the decoder must choose the mnemonic that llvm-mc does.
    prints_alike: bool,
}

pub(super) static AARCH64: Scope = Scope {
    bytes: u32::to_le_bytes,
    regions: regions::AARCH64,
    exceptions: exceptions::AARCH64,
    prints_alike: true,
};
pub(super) static POWERPC: Scope = Scope {
    bytes: u32::to_be_bytes,
    regions: regions::POWERPC,
    exceptions: exceptions::POWERPC,
    prints_alike: false,
};

impl Scope {
    /// Whether an exception covers the instruction with these bytes and this text of llvm-mc's.
    pub(super) fn leaves_out(&self, bytes: [u8; WIDTH], text: &str) -> bool {
        // To reorder twice is to leave in order.
        let word = u32::from_le_bytes((self.bytes)(u32::from_le_bytes(bytes)));
        self.exception(&Finding { word, text, error: None }).is_some()
    }

    fn exception(&self, finding: &Finding) -> Option<&'static str> {
        self.exceptions.iter().find_map(|it| it.covering(finding))
    }
}

/// The exceptions that have been needed, as [`Exception::covering`] names them.
type Needed = Mutex<HashSet<&'static str>>;

impl Check<'_> {
    pub(super) fn completeness(&self) -> io::Result<()> {
        let (scope, needed) = (self.subject.scope, Needed::default());
        let batches = scope.regions.iter().flat_map(|it| it.batches(self.options.is_full));
        let batches = Vec::from_iter(batches);
        in_parallel(self.subject.name, &batches, |it| self.sweep(&Batch::words(it), &needed))?;
        // A part of the sweep may miss a rare instruction.
        if self.options.is_full {
            self.report_unneeded(&needed);
        }
        Ok(())
    }

    fn report_unneeded(&self, needed: &Needed) {
        let needed = needed.lock().expect("no check has panicked");
        let parts = self.subject.scope.exceptions.iter().flat_map(Exception::parts);
        for part in parts.filter(|part| !needed.contains(part)) {
            self.object(part, format!("the exception `{part}` is never needed"));
        }
    }

    fn sweep(&self, words: &[u32], needed: &Needed) -> io::Result<()> {
        let (scope, texts) = (self.subject.scope, self.disassemble(words)?);
        self.report.count("swept words", words.len());
        let (mut doubtful, mut own_needed) = (Vec::new(), HashSet::new());
        for (&word, text) in words.iter().zip(&texts) {
            let Some(text) = text else {
                if let Some(ours) = self.subject.set.decode(self.bytes(word)) {
                    let text = ours.to_string();
                    match scope.exception(&Finding { word, text: &text, error: None }) {
                        Some(part) => _ = own_needed.insert(part),
                        None => self.object(&text, format!("only we read {ours:?}")),
                    }
                }
                continue;
            };
            let parsed = self.subject.parse(text);
            let exception = scope.exception(&Finding { word, text, error: parsed.err() });
            match (self.compare_with(parsed, text, &self.bytes(word), word), exception) {
                (Ok(()), None) => {}
                (Ok(()), Some(part)) => {
                    self.object(text, format!("`{text}` is known, in spite of `{part}`"));
                }
                (Err(_), Some(part)) => _ = own_needed.insert(part),
                (Err(_), None) => doubtful.push((word, text.as_str())),
            }
        }
        needed.lock().expect("no check has panicked").extend(own_needed);
        self.reassemble(&doubtful)
    }

    /// A word may have bits that its text does not show, and llvm-mc refuses some of its own text,
    /// whose effect is unpredictable. So its assembler has the last say.
    fn reassemble(&self, doubtful: &[(u32, &str)]) -> io::Result<()> {
        let lines = Vec::from_iter(doubtful.iter().map(|it| it.1));
        for (&(word, text), bytes) in doubtful.iter().zip(self.assemble(&lines)?) {
            let Ok(bytes) = bytes else { continue };
            if let Err(complaint) = self.compare_with(self.subject.parse(text), text, &bytes, word)
            {
                self.object(text, format!("{word:#010x}, `{text}`: {complaint}"));
            }
        }
        Ok(())
    }

    /// Whether llvm-mc's `text` for `word` has been `parsed` to `bytes`, and those are decoded.
    fn compare_with(
        &self,
        parsed: Result<Instruction, ErrorKind>,
        text: &str,
        bytes: &[u8],
        word: u32,
    ) -> Result<(), String> {
        let ours = parsed.map_err(|error| error.to_string())?;
        if ours.bytes() != bytes {
            return Err(format!("it is {bytes:02x?}, not {ours:?}"));
        }
        let decoded = self.subject.set.decode(ours.bytes()).ok_or("it is not decoded")?;
        let must_match = self.subject.scope.prints_alike && bytes == self.bytes(word);
        if must_match && decoded.mnemonic() != mnemonic(text) {
            return Err(format!("it is printed as `{decoded}`"));
        }
        Ok(())
    }

    /// llvm-mc's text for each word that it knows.
    fn disassemble(&self, words: &[u32]) -> io::Result<Vec<Option<String>>> {
        let mut input = String::new();
        for &word in words {
            // The brackets keep it from reading on into the next word.
            let [a, b, c, d] = self.bytes(word);
            _ = writeln!(input, "[{a} {b} {c} {d}]");
        }
        let arguments = [self.subject.llvm_arguments, &["--disassemble"]].concat();
        let output = self.llvm.run(&arguments, &input)?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let invalid = messages.lines().filter(|it| it.ends_with("invalid instruction encoding"));
        let invalid: HashSet<usize> =
            invalid.filter_map(|message| message.split(':').nth(1)?.parse().ok()).collect();
        let listing = String::from_utf8_lossy(&output.stdout);
        let lines = listing.lines().filter_map(|line| line.split("//").next()).map(str::trim);
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('.'));
        let text_of = |number| match invalid.contains(&number) {
            true => Some(None),
            false => lines.next().map(|line| Some(line.to_owned())),
        };
        let texts: Option<Vec<_>> = (1..=words.len()).map(text_of).collect();
        let texts = texts.filter(|_| lines.next().is_none());
        texts
            .ok_or_else(|| io::Error::other("llvm-mc's listing does not have a line for each word"))
    }

    fn bytes(&self, word: u32) -> [u8; WIDTH] {
        (self.subject.scope.bytes)(word)
    }

    /// Reports one failure for each mnemonic.
    fn object(&self, text: &str, complaint: String) {
        let arch = self.subject.name;
        self.report.fail(format!("{arch} {}", mnemonic(text)), format!("{arch}: {complaint}"));
    }
}

fn mnemonic(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}
