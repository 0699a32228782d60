//! Puts the arguments of a call into the body of its macro, and applies `#`, `##` and `__VA_OPT__`.
//!
//! The result grows on the work stack. Every function gives `None` once a limit is passed.

use std::ops::Range;

use super::Form;
use super::expand::Call;
use crate::preprocess::{Language, Preprocessor};
use crate::source::{Loc, Sources, Token, TokenFlags, TokenKind};

/// What an item of the body leaves for the next one.
#[derive(Clone, Copy, Default)]
struct Joint {
    /// `##` stands between the two.
    is_paste: bool,
    /// The last token of the result is the left operand; otherwise that is a placemarker.
    has_operand: bool,
    /// The white space of items that gave no tokens.
    space: TokenFlags,
}

impl Preprocessor {
    /// Returns where the result starts on the work stack.
    #[inline]
    pub(super) fn substitute(&mut self, call: &Call) -> Option<usize> {
        let body = call.definition.body();
        for index in body.clone() {
            let item = self.macros.tokens[index];
            if item.kind == TokenKind::Parameter
                && !(call.definition.has_operators && self.is_operand(call, index))
            {
                self.expand_argument(call.arguments + item.data as usize)?;
            } else if item.kind == TokenKind::VaOpt {
                self.expand_argument(variable_argument(call))?;
            }
        }
        let start = self.expander.work.len();
        if call.definition.has_operators {
            self.substitute_items(call, body, Joint::default())?;
        } else {
            self.substitute_plain(call)?;
        }
        Some(start)
    }

    /// Whether the item at `index` is an operand of `#` or `##`, and so is not expanded first.
    fn is_operand(&self, call: &Call, index: usize) -> bool {
        self.macros.tokens[index].flags.intersects(TokenFlags::PASTE | TokenFlags::STRINGIZE)
            || (index > call.definition.body as usize
                && self.macros.tokens[index - 1].flags.contains(TokenFlags::PASTE))
    }

    /// An item of the body, with its location in this expansion.
    #[inline(always)]
    fn item(&self, call: &Call, index: usize) -> Token {
        Token {
            loc: Loc::from_raw(call.first.raw() + (index as u32 - call.definition.body)),
            ..self.macros.tokens[index]
        }
    }

    #[inline(always)]
    fn substitute_plain(&mut self, call: &Call) -> Option<()> {
        let mut space = TokenFlags::empty();
        for index in call.definition.body() {
            let mut item = self.item(call, index);
            item.flags |= std::mem::take(&mut space);
            if item.kind != TokenKind::Parameter {
                self.expander.work.push(item);
                continue;
            }
            let tokens =
                self.expander.arguments[call.arguments + item.data as usize].expanded.clone()?;
            if tokens.is_empty() {
                space = item.flags;
            }
            self.copy_argument(tokens, item)?;
        }
        Some(())
    }

    #[inline(always)]
    fn copy_argument(&mut self, tokens: Range<usize>, parameter: Token) -> Option<()> {
        self.charge(tokens.len(), parameter.loc)?;
        let start = self.expander.work.len();
        self.expander.work.extend_from_within(tokens);
        if let Some(first) = self.expander.work.get_mut(start) {
            first.flags.set(TokenFlags::SPACED, parameter.flags.contains(TokenFlags::SPACED));
        }
        Some(())
    }

    fn substitute_items(
        &mut self,
        call: &Call,
        items: Range<usize>,
        mut joint: Joint,
    ) -> Option<Joint> {
        let mut index = items.start;
        while index < items.end {
            let item = self.item(call, index);
            let last = index + if item.kind == TokenKind::VaOpt { item.data as usize } else { 0 };
            let start = self.expander.work.len();
            joint = match item.kind {
                _ if item.flags.contains(TokenFlags::STRINGIZE) => {
                    self.stringize_item(call, index)?;
                    self.join(joint, start, item)?
                }
                TokenKind::VaOpt if self.has_variable_arguments(call) => {
                    let space = joint.space | item.flags & TokenFlags::SPACED;
                    let has_operand = joint.is_paste && joint.has_operand;
                    self.substitute_items(
                        call,
                        index + 2..last,
                        Joint { space, has_operand, ..joint },
                    )?
                }
                TokenKind::VaOpt => self.join(joint, start, item)?,
                TokenKind::Parameter => self.substitute_parameter(call, index, joint)?,
                _ => {
                    self.expander
                        .work
                        .push(Token { flags: item.flags - TokenFlags::PASTE, ..item });
                    self.join(joint, start, item)?
                }
            };
            joint.is_paste = self.macros.tokens[last].flags.contains(TokenFlags::PASTE);
            index = last + 1;
        }
        Some(joint)
    }

    fn has_variable_arguments(&self, call: &Call) -> bool {
        self.expander.arguments[variable_argument(call)]
            .expanded
            .as_ref()
            .is_some_and(|tokens| !tokens.is_empty())
    }

    fn substitute_parameter(
        &mut self,
        call: &Call,
        index: usize,
        mut joint: Joint,
    ) -> Option<Joint> {
        let mut item = self.item(call, index);
        let number = call.arguments + item.data as usize;
        let argument = self.expander.arguments[number].clone();
        let tokens =
            if self.is_operand(call, index) { argument.written } else { argument.expanded? };
        let is_variable =
            call.definition.form == Form::Variadic && number == variable_argument(call);
        let follows_comma =
            joint.has_operand && self.expander.work.last()?.kind == TokenKind::Comma;
        // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma along with the arguments.
        if joint.is_paste && is_variable && follows_comma {
            joint.is_paste = false;
            item.flags = self.expander.work[tokens.clone()]
                .first()
                .map_or(TokenFlags::empty(), |first| first.flags);
            if call.omits_variable {
                self.expander.work.pop();
            }
        }
        let start = self.expander.work.len();
        self.copy_argument(tokens, item)?;
        self.join(joint, start, item)
    }

    /// Joins the tokens that `item` gave, from `start` on, to those before them.
    fn join(&mut self, joint: Joint, start: usize, item: Token) -> Option<Joint> {
        let work = &mut self.expander.work;
        let Some(first) = work.get_mut(start) else {
            let space = if joint.is_paste {
                joint.space
            } else {
                joint.space | item.flags & TokenFlags::SPACED
            };
            return Some(Joint {
                has_operand: joint.is_paste && joint.has_operand,
                space,
                ..joint
            });
        };
        if joint.is_paste {
            first.flags -= TokenFlags::SPACED;
        }
        if joint.is_paste && joint.has_operand {
            let (left, right) = (work[start - 1], work[start]);
            self.charge(self.spelling(left).len() + self.spelling(right).len(), item.loc)?;
            if let Some(pasted) = self.paste(left, right) {
                self.expander.work[start - 1] = pasted;
                self.expander.work.remove(start);
            }
        } else {
            first.flags |= joint.space;
        }
        Some(Joint { has_operand: true, ..Joint::default() })
    }

    /// The token that two spellings make together, if they make one.
    fn paste(&mut self, left: Token, right: Token) -> Option<Token> {
        let mut text = std::mem::take(&mut self.expander.spelling);
        text.clear();
        text.extend_from_slice(self.spelling(left));
        text.extend_from_slice(self.spelling(right));
        let is_comment = text.starts_with(b"//") || text.starts_with(b"/*");
        let start = self.sources.append(&text);
        let end = self.sources.append(&[0; Sources::PADDING]);
        self.expander.spelling = text;
        let pasted = (!is_comment)
            .then(|| self.with_text(start..end, |this| (this.lex(), this.lexer.cursor.at)));
        let pasted = pasted
            .filter(|&(token, after)| after == end as usize && token.kind != TokenKind::Stray);
        let Some((token, _)) = pasted else {
            if self.options.language != Language::Assembly {
                let message = format!(
                    "pasting {} and {} does not give a valid preprocessing token",
                    self.describe(left),
                    self.describe(right)
                );
                self.diagnostics.error(left.loc, message);
            }
            return None;
        };
        if token.length == 0 {
            self.sources.truncate(start);
        }
        Some(Token {
            loc: left.loc,
            flags: token.flags & TokenFlags::DIGRAPH | left.flags & TokenFlags::SPACED,
            ..token
        })
    }

    /// Pushes the string that `#` makes of a parameter or of `__VA_OPT__`.
    fn stringize_item(&mut self, call: &Call, index: usize) -> Option<()> {
        let (item, start) = (self.item(call, index), self.expander.work.len());
        let tokens = if item.kind == TokenKind::Parameter {
            self.expander.arguments[call.arguments + item.data as usize].written.clone()
        } else {
            if self.has_variable_arguments(call) {
                self.substitute_items(
                    call,
                    index + 2..index + item.data as usize,
                    Joint::default(),
                )?;
            }
            start..self.expander.work.len()
        };
        let length = self.expander.work[tokens.clone()]
            .iter()
            .map(|&token| self.spelling(token).len())
            .sum();
        self.charge(length, item.loc)?;
        let mut text = std::mem::take(&mut self.expander.spelling);
        self.stringize(&self.expander.work[tokens], &mut text);
        let string = self.make_token(TokenKind::StringLiteral, item.loc, &text);
        self.expander.spelling = text;
        self.expander.work.truncate(start);
        self.expander.work.push(Token { flags: item.flags & TokenFlags::SPACED, ..string });
        Some(())
    }

    fn stringize(&self, tokens: &[Token], text: &mut Vec<u8>) {
        text.clear();
        text.push(b'"');
        for (index, &token) in tokens.iter().enumerate() {
            text.extend((index > 0 && token.flags.contains(TokenFlags::SPACED)).then_some(b' '));
            let spelling = self.spelling(token);
            if token.length == 0 || spelling == b"\\" {
                text.extend_from_slice(spelling);
                continue;
            }
            for &byte in spelling {
                text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
                text.push(byte);
            }
        }
        // A last backslash would escape the closing quote; gcc drops it too.
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
    }
}

fn variable_argument(call: &Call) -> usize {
    call.arguments + usize::from(call.definition.parameters) - 1
}
