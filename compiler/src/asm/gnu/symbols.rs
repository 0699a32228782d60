//! Labels, assignments, and the directives that describe symbols.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::asm::fault::{Parsed, quoted};
use crate::asm::program::{Padding, Program, Symbol};
use crate::object::{self, Binding, Definition, SectionKind, SymbolKind, Visibility};

/// For each number that labels go by, the latest such label and the next one.
#[derive(Default)]
pub(super) struct NumberedLabels(FxHashMap<Box<[u8]>, Neighbours>);

#[derive(Default)]
struct Neighbours {
    previous: Option<Symbol>,
    next: Option<Symbol>,
}

impl NumberedLabels {
    pub(super) fn previous(&self, digits: &[u8]) -> Option<Symbol> {
        self.0.get(digits)?.previous
    }

    pub(super) fn next(&mut self, digits: &[u8], program: &mut Program) -> Symbol {
        *self
            .0
            .entry(digits.into())
            .or_default()
            .next
            .get_or_insert_with(|| program.anonymous_symbol())
    }

    fn define(&mut self, digits: &[u8], program: &mut Program) -> Symbol {
        let symbol = self.next(digits, program);
        self.0.insert(digits.into(), Neighbours { previous: Some(symbol), next: None });
        symbol
    }
}

impl Parser<'_, '_> {
    pub(super) fn label(&mut self, name: &[u8]) -> Parsed<()> {
        self.text.advance(1);
        let symbol = if name.iter().all(u8::is_ascii_digit) {
            self.state.numbered.define(name, self.program)
        } else {
            self.program.symbol(name)
        };
        self.program.define(symbol)
    }

    /// The rest of `name = value`.
    pub(super) fn assignment(&mut self, name: &[u8]) -> Parsed<()> {
        self.text.advance(1);
        self.assign(name)
    }

    fn assign(&mut self, name: &[u8]) -> Parsed<()> {
        if let Some(register) = (self.program.machine.assigned_register)(self) {
            self.state.register_aliases.insert(name.into(), register);
            return Ok(());
        }
        self.state.register_aliases.remove(name);
        let value = self.expression()?;
        if name == b"." {
            self.program.advance_to(value, 0)
        } else {
            self.program.equate(name, value)
        }
    }

    pub(super) fn symbol_directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        Some(match name {
            b"globl" | b"global" => self.describe(|it| {
                it.binding = if it.binding == Binding::Weak { it.binding } else { Binding::Global };
                it.is_required = true;
            }),
            b"weak" => self.describe(|it| it.binding = Binding::Weak),
            b"hidden" => self.describe(|it| it.visibility = Visibility::Hidden),
            b"protected" => self.describe(|it| it.visibility = Visibility::Protected),
            b"internal" => self.describe(|it| it.visibility = Visibility::Internal),
            b"extern" => self.describe(|_| {}),
            b"local" => self.list(Self::local),
            b"type" => self.symbol_type(),
            b"size" => self.size(),
            b"set" | b"equ" => self.set(),
            b"equiv" => self.set_once(),
            b"comm" => self.common(Binding::Global),
            b"lcomm" => self.common(Binding::Local),
            b"weakref" => self.weak_reference(),
            b"symver" => self.version(),
            // Hints for merging equal functions, which a linker can do without.
            b"addrsig" | b"addrsig_sym" => self.ignore_statement(),
            _ => return None,
        })
    }

    pub(super) fn named_symbol(&mut self) -> Parsed<Symbol> {
        let name = self.text.name()?;
        Ok(self.program.symbol(&name))
    }

    fn describe(&mut self, change: fn(&mut object::Symbol)) -> Parsed<()> {
        self.list(|p| p.named_symbol().map(|symbol| change(p.program.attributes(symbol))))
    }

    fn local(&mut self) -> Parsed<()> {
        let name = self.text.name()?;
        let symbol = self.program.symbol(&name);
        self.program.attributes(symbol).binding = Binding::Local;
        self.state.locals.insert(name.into());
        Ok(())
    }

    fn symbol_type(&mut self) -> Parsed<()> {
        let symbol = self.named_symbol()?;
        self.text.eat(b',');
        let kind = match &*self.type_name()? {
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"STT_OBJECT" | b"common" | b"STT_COMMON" => SymbolKind::Data,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::IndirectFunction,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Unknown,
            other => {
                return Err(format!("the symbol type {} is not supported", quoted(other)).into());
            }
        };
        self.program.attributes(symbol).kind = kind;
        Ok(())
    }

    /// `@name`, `%name` or a plain name.
    pub(super) fn type_name(&mut self) -> Parsed<Vec<u8>> {
        if matches!(self.text.peek(), b'@' | b'%') {
            self.text.advance(1);
        }
        Ok(self.text.loose_name()?.into_owned())
    }

    fn size(&mut self) -> Parsed<()> {
        let symbol = self.named_symbol()?;
        self.text.expect(b',')?;
        self.expression().map(|size| self.program.set_size(symbol, size))
    }

    fn set(&mut self) -> Parsed<()> {
        let name = self.text.name()?;
        self.text.expect(b',')?;
        self.assign(&name)
    }

    fn set_once(&mut self) -> Parsed<()> {
        let symbol = self.program.symbol(&{ self.text }.name()?);
        self.program.require_undefined(symbol)?;
        self.set()
    }

    /// A local one goes into `.bss`. Without an alignment, it gets that of its size, up to 16.
    fn common(&mut self, binding: Binding) -> Parsed<()> {
        let name = self.text.name()?;
        self.text.expect(b',')?;
        let size: u64 = self.constant()?;
        let align = self.optional(Self::boundary)?.unwrap_or(size.min(16).next_power_of_two());
        let symbol = self.program.symbol(&name);
        let record = self.program.attributes(symbol);
        (record.kind, record.size) = (SymbolKind::Data, size);
        if binding == Binding::Global && !self.state.locals.contains(&*name) {
            if !matches!(self.program.attributes(symbol).definition, Definition::Common { .. }) {
                self.program.require_undefined(symbol)?;
            }
            self.program.attributes(symbol).definition = Definition::Common { align: align as u32 };
            return Ok(());
        }
        self.within_section(b".bss", SectionKind::BSS, |program| {
            program.align(Padding::to(align))?;
            program.define(symbol)?;
            program.repeat(&[0], size)
        })
    }

    fn weak_reference(&mut self) -> Parsed<()> {
        let name = self.text.name()?;
        self.text.expect(b',')?;
        let target = self.named_symbol()?;
        self.program.refer_weakly(&name, target)
    }

    fn version(&mut self) -> Parsed<()> {
        let symbol = self.named_symbol()?;
        self.text.expect(b',')?;
        let start = self.text;
        let name = self.text.loose_name()?;
        if !name.contains(&b'@') {
            return Err(start.expected("name@version"));
        }
        self.program.add_version(symbol, &name);
        Ok(())
    }
}
