//! The directives that decide which text is read: conditions, repetitions and `.include`.

use super::{Leaving, Origin, Parser, read};
use crate::asm::fault::Parsed;

const MAX_DEPTH: u32 = 100;
/// The most text that macros, repetitions and `.include` may add to a file.
pub(super) const MAX_EXPANDED: u64 = 64 << 20;
/// What reading one more text costs against that limit, however short it is.
const TEXT_OVERHEAD: u64 = 8;

/// What may follow `.if` in a directive's name.
const TESTS: [&[u8]; 16] = [
    b"", b"ne", b"eq", b"lt", b"le", b"gt", b"ge", b"def", b"ndef", b"notdef", b"b", b"nb", b"c",
    b"nc", b"eqs", b"nes",
];

/// The directives that open and close one kind of block.
#[derive(Clone, Copy)]
pub(super) enum Block {
    Condition,
    Repetition,
    Macro,
}

impl Block {
    fn is_opened_by(self, name: &[u8]) -> bool {
        match self {
            Self::Condition => name.strip_prefix(b"if").is_some_and(|test| TESTS.contains(&test)),
            Self::Repetition => matches!(name, b"rept" | b"rep" | b"irp" | b"irpc"),
            Self::Macro => name == b"macro",
        }
    }

    fn closer(self) -> &'static [u8] {
        match self {
            Self::Condition => b"endif",
            Self::Repetition => b"endr",
            Self::Macro => b"endm",
        }
    }
}

impl<'t> Parser<'t, '_> {
    pub(super) fn block_directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        Some(match name {
            [b'i', b'f', test @ ..] if TESTS.contains(&test) => self.conditional(test),
            b"else" | b"elseif" => self.close_condition().and_then(|()| {
                self.text.skip_statement();
                self.skip_block(Block::Condition, &[]).map(drop)
            }),
            b"endif" => self.close_condition(),
            b"rept" | b"rep" => self.repetition(),
            b"irp" => self.iteration(Self::arguments),
            b"irpc" => self.iteration(Self::characters),
            b"macro" => self.definition(),
            b"purgem" => self.purge(),
            b"endr" | b"endm" => Err("there is no block for this to end".into()),
            b"exitm" if self.state.macros.is_expanding() => self.leave(Leaving::Expansion),
            b"exitm" => Err("this is not in a macro".into()),
            b"end" => self.leave(Leaving::Everything),
            b"include" => self.include(),
            b"err" => Err("the source asks for an error".into()),
            b"error" => self.message().and_then(|message| Err(message.into())),
            b"warning" => self.message().map(|message| self.program.warn(message)),
            // These shape a listing, and there is none.
            b"list" | b"nolist" | b"title" | b"sbttl" | b"psize" | b"eject" => {
                self.ignore_statement()
            }
            b"noaltmacro" => Ok(()),
            _ => return None,
        })
    }

    fn message(&mut self) -> Parsed<String> {
        Ok(String::from_utf8_lossy(&self.text.string()?).into_owned())
    }

    fn include(&mut self) -> Parsed<()> {
        let (text, start) = self.state.included.text(&self.text.string()?, self.program.loc)?;
        self.read_within(&text, Some(Origin::File(start)))
    }

    fn leave(&mut self, leaving: Leaving) -> Parsed<()> {
        self.state.leaving = Some(leaving);
        Ok(())
    }

    /// `.exitm` reaches no further than this.
    pub(super) fn end_expansion(&mut self) {
        self.state.leaving.take_if(|leaving| *leaving == Leaving::Expansion);
    }

    /// Reads another text. Without an `origin` of its own, it stands for the statement at hand.
    pub(super) fn read_within(&mut self, text: &[u8], origin: Option<Origin>) -> Parsed<()> {
        self.state.expanded += text.len() as u64 + TEXT_OVERHEAD;
        self.check_expansion(0)?;
        if self.state.depth == MAX_DEPTH {
            self.state.leaving = Some(Leaving::Everything);
            return Err(format!("macros and .include nest at most {MAX_DEPTH} deep").into());
        }
        let loc = self.program.loc;
        self.state.depth += 1;
        read(text, origin.unwrap_or(Origin::Indirect(loc)), self.program, self.state);
        self.state.depth -= 1;
        self.program.loc = loc;
        Ok(())
    }

    pub(super) fn check_expansion(&mut self, planned: u64) -> Parsed<()> {
        if self.state.expanded.saturating_add(planned) <= MAX_EXPANDED {
            return Ok(());
        }
        self.state.leaving = Some(Leaving::Everything);
        Err(format!("macros and repetitions may expand to {} MiB", MAX_EXPANDED >> 20).into())
    }

    /// Moves past the directive that closes the block at hand, or is one of `dividers`. Returns the
    /// text before it, and its name.
    pub(super) fn skip_block(
        &mut self,
        block: Block,
        dividers: &[&[u8]],
    ) -> Parsed<(&'t [u8], Vec<u8>)> {
        let (start, mut depth) = (self.text.position, 0);
        while self.text.next_statement() {
            let end = self.text.position;
            let word = self.text.word();
            if !word.is_empty() && self.text.eat(b':') {
                continue;
            }
            let name = word.strip_prefix(b".").unwrap_or_default().to_ascii_lowercase();
            if depth == 0 && (name == block.closer() || dividers.contains(&&name[..])) {
                return Ok((&self.text.text[start..end], name));
            }
            depth += i64::from(block.is_opened_by(&name)) - i64::from(name == block.closer());
            self.text.skip_statement();
        }
        Err(format!("this has no .{}", block.closer().escape_ascii()).into())
    }

    fn conditional(&mut self, test: &[u8]) -> Parsed<()> {
        let mut outcome = self.holds(test);
        while !matches!(outcome, Ok(true)) {
            self.text.skip_statement();
            let dividers: &[&[u8]] = if outcome.is_ok() { &[b"else", b"elseif"] } else { &[] };
            outcome = match &self.skip_block(Block::Condition, dividers)?.1[..] {
                b"else" => Ok(true),
                b"elseif" => self.holds(b""),
                _ => return outcome.map(drop),
            };
        }
        self.conditions.push(self.program.loc);
        Ok(())
    }

    /// The condition of the directive `.ifTEST`.
    fn holds(&mut self, test: &[u8]) -> Parsed<bool> {
        Ok(match test {
            b"" | b"ne" => self.constant::<i64>()? != 0,
            b"eq" => self.constant::<i64>()? == 0,
            b"lt" => self.constant::<i64>()? < 0,
            b"le" => self.constant::<i64>()? <= 0,
            b"gt" => self.constant::<i64>()? > 0,
            b"ge" => self.constant::<i64>()? >= 0,
            b"def" => self.program.is_defined(&self.text.name()?),
            b"b" => self.squeezed()?.is_empty(),
            b"eqs" => {
                let left = self.text.string()?;
                self.text.expect(b',')?;
                left == self.text.string()?
            }
            b"c" => {
                let text = self.squeezed()?;
                let mut sides = text.splitn(2, |&byte| byte == b',');
                let (left, right) = sides.next().zip(sides.next()).ok_or("expected two texts")?;
                left == right
            }
            b"ndef" | b"notdef" => !self.holds(b"def")?,
            b"nb" => !self.holds(b"b")?,
            b"nes" => !self.holds(b"eqs")?,
            _ => !self.holds(b"c")?,
        })
    }

    pub(super) fn rest_of_statement(&mut self) -> &'t [u8] {
        let start = self.text;
        self.text.skip_statement();
        start.rest()[..self.text.position - start.position].trim_ascii()
    }

    fn close_condition(&mut self) -> Parsed<()> {
        self.conditions.pop().map(drop).ok_or_else(|| "no .if precedes".into())
    }

    fn repetition(&mut self) -> Parsed<()> {
        let count = self.constant::<u64>().and_then(|count| self.expect_end().map(|()| count));
        self.text.skip_statement();
        let origin = match self.origin {
            Origin::File(_) => Some(Origin::File(self.origin.loc(self.text.position))),
            Origin::Indirect(_) => None,
        };
        let (body, _) = self.skip_block(Block::Repetition, &[])?;
        let count = count?;
        self.check_expansion(count.saturating_mul(body.len() as u64 + TEXT_OVERHEAD))?;
        for _ in 0..count {
            if self.state.leaving.is_none() {
                self.read_within(body, origin)?;
            }
        }
        self.end_expansion();
        Ok(())
    }
}
