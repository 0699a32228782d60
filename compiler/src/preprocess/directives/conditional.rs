//! `#if` and its relatives, and the recognition of include guards.

use super::{Directive, Test};
use crate::preprocess::{Mistake, Preprocessor};
use crate::source::{Loc, Name, TokenKind};

/// An `#if` whose `#endif` has not come yet.
pub(in crate::preprocess) struct Conditional {
    pub(in crate::preprocess) loc: Loc,
    was_taken: bool,
    has_else: bool,
    /// The macro whose absence is tested, if the conditional may enclose its whole file.
    guard: Option<Name>,
}

impl Preprocessor {
    /// `before` is where the white space in front of the directive starts.
    pub(super) fn if_directive(&mut self, test: Test, loc: Loc, before: usize) {
        let guard = (before == self.lexer.cursor.start).then(|| self.guard_name(test)).flatten();
        let was_taken = self.holds(test);
        self.conditionals.push(Conditional { loc, was_taken, has_else: false, guard });
        if !was_taken {
            self.skip_groups();
        }
    }

    /// Looks ahead for `#ifndef NAME`, `#if !defined NAME` or `#if !defined(NAME)`.
    fn guard_name(&mut self, test: Test) -> Option<Name> {
        use TokenKind::{Bang, End, Identifier, LParen, RParen};
        let start = self.lexer.cursor;
        let tokens: [_; 6] = std::array::from_fn(|_| self.lex());
        self.lexer.cursor = start;
        let name = match (test, tokens.map(|token| token.kind)) {
            (Test::Undefined, [Identifier, ..]) => return Some(tokens[0].name()),
            (Test::Expression, [Bang, Identifier, Identifier, End, ..]) => tokens[2],
            (Test::Expression, [Bang, Identifier, LParen, Identifier, RParen, End]) => tokens[3],
            _ => return None,
        };
        (tokens[1].name() == self.words.defined).then(|| name.name())
    }

    /// Reads and decides a condition. One with a mistake does not hold.
    fn holds(&mut self, test: Test) -> bool {
        let verdict = match test {
            Test::Expression => self.condition(),
            Test::Defined | Test::Undefined => self.macro_name().map(|name| {
                self.expect_end(if test == Test::Defined { "#ifdef" } else { "#ifndef" });
                self.is_defined(name.name()) == (test == Test::Defined)
            }),
        };
        self.discard_pending();
        verdict.unwrap_or_else(|mistake| {
            self.report(mistake);
            false
        })
    }

    /// Ends a group that was taken, so the remaining ones are skipped.
    pub(super) fn else_directive(&mut self, directive: Directive, loc: Loc) -> Result<(), Mistake> {
        self.next_group(directive, loc)?;
        self.skip_groups();
        Ok(())
    }

    fn innermost_conditional(
        &mut self,
        directive: &str,
        loc: Loc,
    ) -> Result<&mut Conditional, Mistake> {
        let outer = self.files.outer_conditionals();
        let innermost = self.conditionals.get_mut(outer..).and_then(<[_]>::last_mut);
        innermost.ok_or_else(|| Mistake::new(loc, format_args!("{directive} without #if")))
    }

    /// Handles `#elif` or `#else`, and says whether its group is taken.
    fn next_group(&mut self, directive: Directive, loc: Loc) -> Result<bool, Mistake> {
        let spelling = if directive == Directive::Else { "#else" } else { "#elif" };
        let conditional = self.innermost_conditional(spelling, loc)?;
        if conditional.has_else {
            let mistake = Mistake::new(loc, format_args!("{spelling} after #else"));
            return Err(mistake.note(conditional.loc, "the conditional began here"));
        }
        conditional.guard = None;
        conditional.has_else = directive == Directive::Else;
        let is_open = !conditional.was_taken;
        let is_taken = match directive {
            Directive::Elif(test) => is_open && self.holds(test),
            _ => {
                self.expect_end(spelling);
                is_open
            }
        };
        self.innermost_conditional(spelling, loc)?.was_taken |= is_taken;
        Ok(is_taken)
    }

    pub(super) fn endif_directive(&mut self, loc: Loc) -> Result<(), Mistake> {
        let guard = self.innermost_conditional("#endif", loc)?.guard;
        self.conditionals.pop();
        self.expect_end("#endif");
        if let Some(name) = guard {
            self.files.close_guard(name, self.lexer.cursor.at);
        }
        Ok(())
    }

    /// Skips to a group of the innermost conditional that is taken, or to its `#endif`.
    fn skip_groups(&mut self) {
        let mut nested = 0_usize;
        while self.skip_to_directive() {
            let name = self.lex();
            let is_over = match self.directive_named(name) {
                Some(Directive::If(_)) => {
                    nested += 1;
                    continue;
                }
                Some(Directive::Endif) if nested > 0 => {
                    nested -= 1;
                    continue;
                }
                Some(Directive::Endif) => self.endif_directive(name.loc).map(|()| true),
                Some(directive @ (Directive::Elif(_) | Directive::Else)) if nested == 0 => {
                    self.next_group(directive, name.loc)
                }
                _ => continue,
            };
            match is_over {
                Ok(true) => return,
                Ok(false) => {}
                Err(mistake) => self.report(mistake),
            }
        }
    }
}
