//! Macros and `.irp`, which replace `\name` in a text and then read it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::arguments::{Arguments, Splitting};
use super::blocks::{Block, MAX_EXPANDED};
use super::{Parser, is_word_byte};
use crate::asm::fault::{Parsed, quoted};

const MAX_PARAMETERS: usize = 256;

pub(super) struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<u8>,
}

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
        let text = self.squeezed()?;
        let mut text = Arguments::new(&text, Splitting::Eager);
        while !text.is_empty() {
            let name = text.take_name(b"", |name| (!name.is_empty()).then(|| name.to_vec()));
            let name = name.ok_or("expected the name of a parameter")?;
            let (is_required, is_variadic) = (text.eat(b":req"), text.eat(b":vararg"));
            let default = if text.eat(b"=") { text.take() } else { Vec::new() };
            parameters.push(Parameter { name, default, is_required, is_variadic });
            text.skip_separator();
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
        let text = self.squeezed()?;
        // What GNU as refuses for having too many arguments may have been written for llvm-mc.
        let split = |splitting| bind(&definition.parameters, Arguments::new(&text, splitting));
        let values = split(Splitting::Eager).or_else(|_| split(Splitting::Reluctant))?;
        let names = definition.parameters.iter().map(|parameter| &parameter.name[..]);
        let bindings: Vec<_> = names.zip(values.iter().map(Vec::as_slice)).collect();
        let text = substitute(&definition.body, &bindings, self.state.macros.calls);
        self.state.macros.calls += 1;
        self.state.macros.active += 1;
        let outcome = self.read_within(&text, None);
        self.state.macros.active -= 1;
        self.end_expansion();
        outcome
    }

    /// The values of `.irp`. Without any, there is one that is empty.
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Vec<u8>>> {
        let text = self.squeezed()?;
        let mut text = Arguments::new(&text, Splitting::Eager);
        let mut values = vec![text.take()];
        while !text.is_empty() {
            values.push(text.take());
        }
        Ok(values)
    }

    /// The values of `.irpc`: each byte, but for quotes and the blanks outside them.
    pub(super) fn characters(&mut self) -> Parsed<Vec<Vec<u8>>> {
        let text = self.squeezed()?;
        if text.is_empty() {
            return Ok(vec![Vec::new()]);
        }
        let parts = text.split(|&byte| byte == b'"').zip([false, true].into_iter().cycle());
        let bytes = parts.flat_map(|(part, is_quoted)| {
            part.iter().filter(move |&&byte| is_quoted || byte != b' ')
        });
        Ok(bytes.map(|&byte| vec![byte]).collect())
    }

    /// Reads a block once for each of the `values` of a name.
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
        let (name, values) = head?;
        for value in values {
            if self.state.leaving.is_none() {
                self.read_within(
                    &substitute(body, &[(&name, &value)], self.state.macros.calls),
                    None,
                )?;
            }
        }
        self.end_expansion();
        Ok(())
    }
}

/// Reads the arguments of a call, by position or as `name=value`.
fn bind(parameters: &[Parameter], mut text: Arguments) -> Parsed<Vec<Vec<u8>>> {
    let mut values = vec![Vec::new(); parameters.len()];
    let mut next = 0;
    while !text.is_empty() {
        next = text
            .take_name(b"=", |name| parameters.iter().position(|it| it.name == name))
            .unwrap_or(next);
        let parameter =
            parameters.get(next).ok_or("the macro has no parameter for this argument")?;
        values[next] = if parameter.is_variadic { text.take_rest() } else { text.take() };
        next += 1;
    }
    for (parameter, value) in parameters.iter().zip(&mut values).filter(|it| it.1.is_empty()) {
        if parameter.is_required {
            return Err(format!("the macro needs a value for {}", quoted(&parameter.name)).into());
        }
        value.clone_from(&parameter.default);
    }
    Ok(values)
}

/// Replaces each `\name`, `&name` or `&name&` by its value, `\@` by `counter`, and `\(text)` by the
/// text. It stops once the result is too long to be read.
fn substitute(mut body: &[u8], bindings: &[(&[u8], &[u8])], counter: u32) -> Vec<u8> {
    let (mut text, mut is_quoted) = (Vec::with_capacity(body.len()), false);
    let find = |name: &[u8]| bindings.iter().find(|binding| binding.0 == name);
    while let Some(at) =
        memchr::memchr2(b'\\', b'&', body).filter(|_| text.len() as u64 <= MAX_EXPANDED)
    {
        let (plain, marker, rest) = (&body[..at], body[at], &body[at + 1..]);
        text.extend_from_slice(plain);
        is_quoted = plain
            .iter()
            .fold(is_quoted, |is_quoted, &byte| byte != b'\n' && is_quoted != (byte == b'"'));
        let name = rest.split(|&byte| !is_word_byte(byte)).next().unwrap_or_default();
        // llvm-mc ends a name at a dot. Outside a string, GNU as could only refuse what it leaves.
        let stem =
            name.split(|&byte| byte == b'.').next().filter(|_| marker == b'\\' && !is_quoted);
        let length = match (find(name).or_else(|| find(stem?)), marker, rest) {
            (Some((name, value)), ..) => {
                text.extend_from_slice(value);
                name.len() + usize::from(marker == b'&' && rest.get(name.len()) == Some(&b'&'))
            }
            (None, b'\\', [b'"', ..]) => {
                text.extend(b"\\\"");
                1
            }
            (None, b'\\', [b'@', ..]) => {
                text.extend(counter.to_string().bytes());
                1
            }
            (None, b'\\', [b'(', inner @ ..]) => {
                let length = memchr::memchr(b')', inner).unwrap_or(inner.len());
                text.extend_from_slice(&inner[..length]);
                rest.len().min(length + 2)
            }
            _ => {
                text.push(marker);
                0
            }
        };
        body = &rest[length..];
    }
    text.extend_from_slice(body);
    text
}
