//! Macros and `.irp`, which replace `\name` in a text and then read it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::blocks::{Block, MAX_EXPANDED};
use super::cursor::is_blank;
use super::{Leaving, Parser};
use crate::asm::fault::{Parsed, quoted};

const MAX_PARAMETERS: usize = 256;

pub(super) struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<u8>,
}

#[derive(Default)]
struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    /// It takes the rest of the statement.
    is_variadic: bool,
}

#[derive(Default)]
pub(super) struct Macros {
    /// By their names in lower case.
    definitions: FxHashMap<Vec<u8>, Arc<Macro>>,
    /// The number of calls so far, which `\@` stands for.
    calls: u32,
    active: u32,
}

impl Macros {
    #[inline]
    pub(super) fn find(&self, name: &[u8]) -> Option<Arc<Macro>> {
        if self.definitions.is_empty() {
            return None;
        }
        if name.iter().any(u8::is_ascii_uppercase) {
            return self.find(&name.to_ascii_lowercase());
        }
        self.definitions.get(name).cloned()
    }

    pub(super) fn is_expanding(&self) -> bool {
        self.active > 0
    }
}

impl Parser<'_, '_> {
    pub(super) fn definition(&mut self) -> Parsed<()> {
        let head = self.text.name().and_then(|name| Ok((name, self.parameters()?)));
        self.text.skip_statement();
        let body = self.skip_block(Block::Macro, &[])?.0.to_vec();
        let (name, parameters) = head?;
        let definition = Arc::new(Macro { parameters, body });
        match self.state.macros.definitions.insert(name.to_ascii_lowercase(), definition) {
            Some(_) => Err(format!("the macro {} is already defined", quoted(&name)).into()),
            None => Ok(()),
        }
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut parameters = Vec::new();
        self.text.eat(b',');
        while !self.text.at_end() {
            let mut parameter =
                Parameter { name: self.text.name()?.into(), ..Parameter::default() };
            if self.text.eat(b':') {
                parameter.is_required = self.text.eat_word("req");
                parameter.is_variadic = self.text.eat_word("vararg");
            }
            if self.text.eat(b'=') {
                parameter.default = self.argument()?;
            }
            parameters.push(parameter);
            self.text.eat(b',');
        }
        if parameters.len() > MAX_PARAMETERS {
            return Err(format!("a macro has at most {MAX_PARAMETERS} parameters").into());
        }
        Ok(parameters)
    }

    pub(super) fn purge(&mut self) -> Parsed<()> {
        let name = self.text.name()?;
        let removed = self.state.macros.definitions.remove(&name.to_ascii_lowercase());
        removed.map(drop).ok_or_else(|| format!("no macro is called {}", quoted(&name)).into())
    }

    pub(super) fn call(&mut self, definition: &Macro) -> Parsed<()> {
        let values = self.bind(&definition.parameters)?;
        let names = definition.parameters.iter().map(|parameter| &parameter.name[..]);
        let bindings: Vec<_> = names.zip(values.iter().map(Vec::as_slice)).collect();
        let text = substitute(&definition.body, &bindings, self.state.macros.calls);
        self.state.macros.calls += 1;
        self.state.macros.active += 1;
        let outcome = self.read_within(&text, None);
        self.state.macros.active -= 1;
        self.state.leaving.take_if(|leaving| *leaving == Leaving::Macro);
        outcome
    }

    /// Reads the arguments of a call, by position or as `name=value`.
    fn bind(&mut self, parameters: &[Parameter]) -> Parsed<Vec<Vec<u8>>> {
        let mut values = vec![Vec::new(); parameters.len()];
        let mut next = 0;
        while !self.text.at_end() {
            let mut ahead = self.text;
            let word = ahead.word();
            if let Some(named) = parameters.iter().position(|it| it.name == word)
                && ahead.eat(b'=')
                && ahead.peek() != b'='
            {
                (self.text, next) = (ahead, named);
            }
            let extra = || self.text.fault("the macro has no parameter for this argument");
            let is_variadic = parameters.get(next).ok_or_else(extra)?.is_variadic;
            values[next] =
                if is_variadic { self.rest_of_statement().into() } else { self.argument()? };
            next += 1;
            self.text.eat(b',');
        }
        for (parameter, value) in parameters.iter().zip(&mut values).filter(|it| it.1.is_empty()) {
            if parameter.is_required {
                return Err(
                    format!("the macro needs a value for {}", quoted(&parameter.name)).into()
                );
            }
            value.clone_from(&parameter.default);
        }
        Ok(values)
    }

    /// An argument ends at a comma, or at a blank that stands beside no operator, outside brackets.
    /// One in quotes loses them.
    fn argument(&mut self) -> Parsed<Vec<u8>> {
        let is_operator = |byte: u8| b"+-*/&|^<>=!~".contains(&byte);
        let (mut value, mut depth) = (Vec::new(), 0u32);
        while !self.text.at_end() && (depth > 0 || self.text.peek() != b',') {
            let (start, byte) = (self.text, self.text.peek());
            if byte == b'"' {
                self.text.string()?;
                let string = start.rest()[..self.text.position - start.position].trim_ascii_end();
                if value.is_empty() {
                    let end = memchr::memrchr(b'"', string).unwrap_or(1);
                    return Ok(string[1..end].to_vec());
                }
                value.extend(string);
                continue;
            }
            if byte == b'\'' {
                self.text.character_constant()?;
                value.extend(&start.rest()[..self.text.position - start.position]);
                continue;
            }
            if is_blank(byte) || start.rest().starts_with(b"/*") {
                self.text.skip_blanks();
                if self.text.position == start.position {
                    return Err(self.text.expected("an argument"));
                }
                let joins = is_operator(self.text.peek())
                    || value.last().is_some_and(|&it| is_operator(it));
                match depth {
                    0 if !joins => break,
                    0 => {}
                    _ => value.push(b' '),
                }
                continue;
            }
            depth += u32::from(matches!(byte, b'(' | b'['));
            depth = depth.saturating_sub(u32::from(matches!(byte, b')' | b']')));
            value.push(byte);
            self.text.position += 1;
        }
        Ok(value)
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Vec<u8>>> {
        let mut values = Vec::new();
        while !self.text.at_end() {
            values.push(self.argument()?);
            self.text.eat(b',');
        }
        Ok(values)
    }

    pub(super) fn characters(&mut self) -> Parsed<Vec<Vec<u8>>> {
        Ok(self.arguments()?.concat().into_iter().map(|byte| vec![byte]).collect())
    }

    /// Reads a block once for each of the `values` of a name, or once with no value.
    pub(super) fn iteration(
        &mut self,
        values: fn(&mut Self) -> Parsed<Vec<Vec<u8>>>,
    ) -> Parsed<()> {
        let head = self.text.name().and_then(|name| {
            self.text.eat(b',');
            Ok((name, values(self)?))
        });
        self.text.skip_statement();
        let (body, _) = self.skip_block(Block::Repetition, &[])?;
        let (name, mut values) = head?;
        values.resize(values.len().max(1), Vec::new());
        for value in values {
            if self.state.leaving.is_none() {
                self.read_within(
                    &substitute(body, &[(&name, &value)], self.state.macros.calls),
                    None,
                )?;
            }
        }
        Ok(())
    }
}

/// Replaces each `\name` by its value, `\@` by `counter`, and `\()` by nothing. It stops once the
/// text is too long to be read.
fn substitute(mut body: &[u8], bindings: &[(&[u8], &[u8])], counter: u32) -> Vec<u8> {
    let mut text = Vec::with_capacity(body.len());
    while let Some(at) = memchr::memchr(b'\\', body).filter(|_| text.len() as u64 <= MAX_EXPANDED) {
        text.extend_from_slice(&body[..at]);
        let rest = &body[at + 1..];
        let name = rest.split(|&byte| !super::is_word_byte(byte)).next().unwrap_or_default();
        let stem = name.split(|&byte| byte == b'.').next().unwrap_or_default();
        let find = |name: &[u8]| bindings.iter().find(|binding| binding.0 == name);
        let length = match (find(name).or_else(|| find(stem)), rest) {
            (Some((name, value)), _) => {
                text.extend_from_slice(value);
                name.len()
            }
            (None, [b'@', ..]) => {
                text.extend(counter.to_string().bytes());
                1
            }
            (None, [b'(', b')', ..]) => 2,
            (None, _) => {
                text.push(b'\\');
                0
            }
        };
        body = &rest[length..];
    }
    text.extend_from_slice(body);
    text
}
