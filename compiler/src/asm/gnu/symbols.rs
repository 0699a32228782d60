//! Labels, assignments, and the directives that describe symbols.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::asm::fault::{Parsed, quoted};
use crate::asm::program::{Padding, Program, Symbol};
use crate::object::{self, Binding, Definition, SectionKind, SymbolKind, Visibility};
use crate::target::Arch;

/// For each number that labels go by, the latest such label and the next one.
#[derive(Default)]
pub(super) struct NumberedLabels(FxHashMap<Box<[u8]>, Neighbours>);

#[derive(Default)]
struct Neighbours {
    previous: Option<Symbol>,
    next: Option<Symbol>,
}

fn without_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..]
}

impl NumberedLabels {
    pub(super) fn previous(&self, digits: &[u8]) -> Option<Symbol> {
        self.0.get(without_zeros(digits))?.previous
    }

    pub(super) fn next(&mut self, digits: &[u8], program: &mut Program) -> Symbol {
        *self
            .0
            .entry(without_zeros(digits).into())
            .or_default()
            .next
            .get_or_insert_with(|| program.anonymous_symbol())
    }

    fn define(&mut self, digits: &[u8], program: &mut Program) -> Symbol {
        let symbol = self.next(digits, program);
        self.0.insert(
            without_zeros(digits).into(),
            Neighbours { previous: Some(symbol), next: None },
        );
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

    /// The rest of `name = value` or `name == value`.
    pub(super) fn assignment(&mut self, name: &[u8]) -> Parsed<()> {
        self.text.advance(1);
        if self.text.eat(b'=') { self.assign_formula(name) } else { self.assign(name) }
    }

    /// Makes `name` stand for the text that follows, which is evaluated anew at each use.
    fn assign_formula(&mut self, name: &[u8]) -> Parsed<()> {
        let symbol = self.program.symbol(name);
        self.program.require_undefined(symbol)?;
        let start = self.text;
        self.assign(name)?;
        if !self.state.register_aliases.contains_key(name) {
            let text = &start.rest()[..self.text.position - start.position];
            self.state.formulas.insert(name.into(), text.into());
        }
        Ok(())
    }

    fn assign(&mut self, name: &[u8]) -> Parsed<()> {
        if self.state.formulas.contains_key(name) {
            return Err(format!("{} is already defined", quoted(name)).into());
        }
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
            b"extern" => self.list(|p| p.text.name().map(drop)),
            b"local" => self.list(Self::local),
            b"type" => self.symbol_type(),
            b"size" => self.size(),
            b"set" | b"equ" => self.set(Self::assign),
            b"eqv" => self.set(Self::assign_formula),
            b"equiv" => self.set_once(),
            b"comm" => self.common(),
            b"lcomm" => self.local_common(),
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
        self.list(|p| p.named_symbol().map(|symbol| change(p.program.declare(symbol))))
    }

    fn local(&mut self) -> Parsed<()> {
        let name = self.text.name()?;
        let symbol = self.program.symbol(&name);
        let record = self.program.declare(symbol);
        if record.binding != Binding::Weak {
            record.binding = Binding::Local;
        }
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
        let record = self.program.declare(symbol);
        record.kind = match (record.kind, kind) {
            // Each of these is a special case of the other.
            (SymbolKind::IndirectFunction, SymbolKind::Function)
            | (SymbolKind::ThreadLocal, SymbolKind::Data) => record.kind,
            _ => kind,
        };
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

    fn set(&mut self, assign: fn(&mut Self, &[u8]) -> Parsed<()>) -> Parsed<()> {
        let name = self.text.name()?;
        self.text.expect(b',')?;
        assign(self, &name)
    }

    fn set_once(&mut self) -> Parsed<()> {
        let symbol = self.program.symbol(&{ self.text }.name()?);
        self.program.require_undefined(symbol)?;
        self.set(Self::assign)
    }

    /// `name, size[, alignment]`. An alignment of zero is none.
    fn storage(&mut self) -> Parsed<(Vec<u8>, u64, Option<u64>)> {
        let name = self.text.name()?;
        self.text.expect(b',')?;
        let size = self.constant()?;
        let align = self.optional(Self::boundary_or_zero)?.filter(|&it| it != 0);
        Ok((name.into_owned(), size, align))
    }

    /// Without an alignment, a global one gets that of its size, up to 16.
    fn common(&mut self) -> Parsed<()> {
        let (name, size, align) = self.storage()?;
        let symbol = self.program.symbol(&name);
        if self.state.locals.contains(&*name) {
            return self.reserve(symbol, size, align.unwrap_or(1));
        }
        let record = *self.program.attributes(symbol);
        let is_repeated = matches!(record.definition, Definition::Common { .. });
        if !is_repeated {
            self.program.require_undefined(symbol)?;
        } else if record.size != size {
            self.program.warn(format!("{} keeps its size of {}", quoted(&name), record.size));
        }
        let size = if is_repeated { record.size } else { size };
        let align = align.unwrap_or(size.min(16).next_power_of_two()) as u32;
        let record = self.program.attributes(symbol);
        (record.kind, record.size, record.definition) =
            (SymbolKind::Data, size, Definition::Common { align });
        Ok(())
    }

    /// Without an alignment, it gets the largest up to 8 that its size reaches; on PowerPC, 8.
    fn local_common(&mut self) -> Parsed<()> {
        let (name, size, align) = self.storage()?;
        let is_powerpc = self.program.object.target().arch == Arch::PowerPc;
        let usual = if is_powerpc { 8 } else { 1 << size.clamp(1, 8).ilog2() };
        let symbol = self.program.symbol(&name);
        self.reserve(symbol, size, align.unwrap_or(usual))
    }

    /// The room follows whatever the text itself puts in `.bss`.
    fn reserve(&mut self, symbol: Symbol, size: u64, align: u64) -> Parsed<()> {
        let record = self.program.attributes(symbol);
        (record.kind, record.size) = (SymbolKind::Data, size);
        self.within_section((b".bss", SectionKind::BSS), 1, |program| {
            if align > 1 {
                program.align(Padding::to(align))?;
            }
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
