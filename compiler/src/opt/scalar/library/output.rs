//! Formatted output whose format has nothing to interpret, or only one string or character.

use super::Site;
use crate::ir::{Library, Type};
use crate::ssa::{Op, Value};

/// What a format and its values come to.
enum Text {
    String(Value),
    /// A string and a newline.
    Line(Value),
    Character(Value),
}

impl Site<'_, '_> {
    fn text(&self, format: Value, values: &[Value]) -> Option<Text> {
        let has_type = |value: Value, ty| self.b[value].ty == ty;
        match (&self.string(format)?[..], values) {
            (b"%s", &[text]) if has_type(text, self.b.word) => Some(Text::String(text)),
            (b"%s\n", &[text]) if has_type(text, self.b.word) => Some(Text::Line(text)),
            (b"%c", &[character]) if has_type(character, Type::I32) => {
                Some(Text::Character(character))
            }
            (plain, []) if !plain.contains(&b'%') => Some(Text::String(format)),
            _ => None,
        }
    }

    /// `sprintf`.
    pub(super) fn print_to_string(
        &mut self,
        to: Value,
        format: Value,
        values: &[Value],
    ) -> Option<Value> {
        let Text::String(text) = self.text(format, values)? else { return None };
        let length = self.copy_string(to, text)?;
        Some(self.b.constant(Type::I32, length as i64))
    }

    /// A call that writes to a stream, and whose result is not used.
    pub(super) fn print(&mut self, function: Library, args: &[Value]) -> Option<Value> {
        match (function, args) {
            (Library::Printf, &[format, ref values @ ..])
            | (Library::PrintfChk, &[_, format, ref values @ ..]) => {
                self.write_out(self.text(format, values)?)
            }
            (Library::Vprintf, &[format, _]) | (Library::VprintfChk, &[_, format, _]) => {
                self.write_out(self.text(format, &[])?)
            }
            (Library::Fprintf, &[file, format, ref values @ ..])
            | (Library::FprintfChk, &[file, _, format, ref values @ ..]) => {
                self.write_to(file, self.text(format, values)?)
            }
            (Library::Vfprintf, &[file, format, _])
            | (Library::VfprintfChk, &[file, _, format, _]) => {
                self.write_to(file, self.text(format, &[])?)
            }
            _ => None,
        }
    }

    fn write_out(&mut self, text: Text) -> Option<Value> {
        match text {
            Text::Character(character) => self.call(Library::Putchar, &[character]),
            Text::Line(line) => self.call(Library::Puts, &[line]),
            Text::String(text) => match self.string(text)?[..] {
                [] => Some(Value::ZERO),
                [only] => {
                    let character = self.b.constant(Type::I32, only.into());
                    self.write_out(Text::Character(character))
                }
                _ => {
                    let (literal, _, 0) = self.constant(text)? else { return None };
                    let line = self.b.cx.of(literal)?.without_newline?;
                    let line = self.b.address(Op::Symbol(line));
                    self.write_out(Text::Line(line))
                }
            },
        }
    }

    fn write_to(&mut self, file: Value, text: Text) -> Option<Value> {
        match text {
            Text::Character(character) => self.call(Library::Fputc, &[character, file]),
            Text::Line(_) => None,
            Text::String(text) if self.string(text).is_some_and(|it| it.is_empty()) => {
                Some(Value::ZERO)
            }
            Text::String(text) => self.call(Library::Fputs, &[text, file]),
        }
    }
}
