//! `#embed` and `__has_embed` (C23 6.10.4).
//!
//! The bytes are written out as a list of numbers, which is then read like an included file.

use std::io::{self, Read, Write};

use super::Outcome;
use super::include::reason;
use crate::preprocess::search::HeaderName;
use crate::preprocess::{Mistake, Preprocessor};
use crate::source::{FileKind, Token, TokenKind};

/// The most bytes that one directive may embed.
const MAX_BYTES: u64 = 1 << 26;
const BYTES_PER_LINE: usize = 32;

/// The values of `__has_embed`.
const NOT_FOUND: u32 = 0;
const FOUND: u32 = 1;
const EMPTY: u32 = 2;

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    /// What `#embed` has to say about a parameter that rcc lacks.
    unsupported: Option<Mistake>,
}

impl Preprocessor {
    pub(super) fn embed_directive(&mut self) -> Result<Outcome, Mistake> {
        let resource = self.header_name()?;
        let mut parameters = self.embed_parameters(TokenKind::End)?;
        parameters.unsupported.take().map_or(Ok(()), Err)?;
        let failed = |error: io::Error| {
            Mistake::new(
                resource.loc,
                format_args!("{}: {}", resource.path().display(), reason(&error)),
            )
        };
        let bytes = self
            .read_resource(&resource, parameters.limit.unwrap_or(u64::MAX).min(MAX_BYTES + 1))
            .map_err(failed)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Mistake::new(
                resource.loc,
                format_args!("#embed is limited to {} MiB", MAX_BYTES >> 20),
            ));
        }
        let text = self.embedded_text(&bytes, &parameters).map_err(failed)?;
        let start = self.sources.append_from(text.as_slice(), text.len() as u64).map_err(failed)?;
        Ok(Outcome::File(self.files.add_generated(
            "<embed>",
            start,
            FileKind::User,
            resource.loc,
            &mut self.sources,
        )))
    }

    pub(in crate::preprocess) fn has_embed(&mut self) -> Result<u32, Mistake> {
        let resource = self.header_name()?;
        let parameters = self.embed_parameters(TokenKind::RParen)?;
        Ok(match self.read_resource(&resource, parameters.limit.unwrap_or(1).min(1)) {
            Ok(bytes) if parameters.unsupported.is_none() => {
                if bytes.is_empty() {
                    EMPTY
                } else {
                    FOUND
                }
            }
            _ => NOT_FOUND,
        })
    }

    fn read_resource(&mut self, resource: &HeaderName, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.files.open_resource(resource)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn embedded_text(&self, bytes: &[u8], parameters: &Parameters) -> io::Result<Vec<u8>> {
        let mut text = Vec::with_capacity(4 * bytes.len());
        if bytes.is_empty() {
            self.spell_all(&parameters.if_empty, &mut text);
            return Ok(text);
        }
        self.spell_all(&parameters.prefix, &mut text);
        for (index, byte) in bytes.iter().enumerate() {
            text.extend((index > 0).then_some(b','));
            text.extend((index % BYTES_PER_LINE == 0).then_some(b'\n'));
            write!(text, "{byte}")?;
        }
        text.push(b' ');
        self.spell_all(&parameters.suffix, &mut text);
        Ok(text)
    }

    /// Reads parameters up to a token of the kind `closing`, which is left.
    fn embed_parameters(&mut self, closing: TokenKind) -> Result<Parameters, Mistake> {
        let (mut parameters, mut seen) = (Parameters::default(), Vec::new());
        loop {
            let first = self.next();
            self.expander.pending.push(first);
            if first.kind == closing {
                return Ok(parameters);
            }
            let (scope, name) = self.scoped_name()?;
            match name.as_str() {
                _ if scope.is_none() && seen.contains(&name) => {
                    return Err(Mistake::new(
                        first.loc,
                        format_args!("duplicate embed parameter '{name}'"),
                    ));
                }
                "limit" if scope.is_none() => parameters.limit = Some(self.embed_limit()?),
                "prefix" if scope.is_none() => parameters.prefix = self.balanced_tokens()?,
                "suffix" if scope.is_none() => parameters.suffix = self.balanced_tokens()?,
                "if_empty" if scope.is_none() => parameters.if_empty = self.balanced_tokens()?,
                _ => {
                    parameters.unsupported = Some(Mistake::new(
                        first.loc,
                        format_args!("unknown embed parameter '{name}'"),
                    ));
                    if self.accept(TokenKind::LParen) {
                        self.tokens_to_closing_parenthesis()?;
                    }
                    continue;
                }
            }
            seen.push(name);
        }
    }

    fn embed_limit(&mut self) -> Result<u64, Mistake> {
        let opening = self.expect(TokenKind::LParen)?;
        let (limit, last) = self.integer_expression()?;
        self.check(last, TokenKind::RParen)?;
        u64::try_from(limit)
            .map_err(|_| Mistake::new(opening.loc, "the limit of #embed is negative"))
    }

    fn balanced_tokens(&mut self) -> Result<Vec<Token>, Mistake> {
        self.expect(TokenKind::LParen)?;
        self.tokens_to_closing_parenthesis()
    }

    fn tokens_to_closing_parenthesis(&mut self) -> Result<Vec<Token>, Mistake> {
        let (mut tokens, mut depth) = (Vec::new(), 0_usize);
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::RParen if depth == 0 => return Ok(tokens),
                TokenKind::RParen => depth -= 1,
                TokenKind::LParen => depth += 1,
                TokenKind::End | TokenKind::Eof => {
                    self.expander.pending.push(token);
                    return Err(self.expected("')'", token));
                }
                _ => {}
            }
            tokens.push(token);
        }
    }
}
