//! The symbols of a file, and its variables: `DATA`, `GLOBL`, and the floats that are operands.
//!
//! A variable's `DATA` may come before or after its `GLOBL`, so all are emitted at the end.

use std::collections::BTreeMap;

use bitflags::bitflags;

use super::cursor::Cursor;
use super::mistake_at;
use super::operand::{self, Base, Global, Operand, Place};
use crate::asm::fault::{Parsed, quoted};
use crate::asm::program::{Expr, Padding, Program, Symbol};
use crate::object::{Binding, SectionKind, SymbolKind};
use crate::source::Loc;

/// Go's linker aligns a variable by its size, up to this, and vector code counts on that.
const MAX_ALIGNMENT: u64 = 32;

bitflags! {
    /// Those of `textflag.h` that have an effect without the Go runtime.
    #[derive(Clone, Copy)]
    pub(super) struct Flags: i64 {
        const DUPOK = 2;
        const NOSPLIT = 4;
        const RODATA = 8;
        const TLSBSS = 256;
        const NOFRAME = 512;
    }
}

enum Content {
    Bytes(Vec<u8>),
    Address(Expr),
}

/// One `DATA`.
struct Piece {
    loc: Loc,
    offset: u64,
    width: u64,
    content: Content,
}

/// A name that the file mentions.
struct Entry {
    symbol: Symbol,
    is_local: bool,
    first_mention: Loc,
    /// Its `GLOBL`: the place, the flags and the size.
    declaration: Option<(Loc, Flags, u64)>,
    pieces: Vec<Piece>,
}

pub(super) struct Globals<'t> {
    package: &'t str,
    /// By the name in the object.
    entries: BTreeMap<String, Entry>,
}

impl<'t> Globals<'t> {
    pub(super) fn new(package: &'t str) -> Self {
        Self { package, entries: BTreeMap::new() }
    }

    fn entry(&mut self, Global { name, is_local }: Global, program: &mut Program) -> &mut Entry {
        let name = String::from_utf8_lossy(name);
        let package = if name.starts_with('·') { self.package } else { "" };
        let name =
            [package, &name.replace('·', ".").replace('∕', "/"), if is_local { "<>" } else { "" }]
                .concat();
        self.entries.entry(name).or_insert_with_key(|name| Entry {
            symbol: program.symbol(name.as_bytes()),
            is_local,
            first_mention: program.loc,
            declaration: None,
            pieces: Vec::new(),
        })
    }

    pub(super) fn address(&mut self, global: Global, offset: i64, program: &mut Program) -> Expr {
        let symbol = self.entry(global, program).symbol;
        program.refer_to(symbol).plus(offset)
    }

    /// The address of a read-only copy of a float, under the name that Go gives it.
    pub(super) fn float(&mut self, bits: u64, width: u64, program: &mut Program) -> Expr {
        let name = format!("$f{}.{bits:0digits$x}", 8 * width, digits = 2 * width as usize);
        let entry = self.entry(Global { name: name.as_bytes(), is_local: true }, program);
        let (loc, content) =
            (program.loc, Content::Bytes(bits.to_le_bytes()[..width as usize].into()));
        (entry.declaration, entry.pieces) =
            (Some((loc, Flags::RODATA, width)), vec![Piece { loc, offset: 0, width, content }]);
        program.refer_to(entry.symbol)
    }

    /// Reads `name(SB), [flags,] $`, with which `TEXT` and `GLOBL` start.
    pub(super) fn head<'c>(cursor: &mut Cursor<'c>) -> Parsed<(Global<'c>, Flags)> {
        let loc = cursor.loc();
        let Operand::Memory(Place { offset: 0, base: Base::Static(global), index: None }) =
            operand::operand(cursor)?
        else {
            return Err(mistake_at(loc, "expected a symbol without an offset, as in name(SB)"));
        };
        cursor.expect(b',')?;
        if cursor.eat(b'$') {
            return Ok((global, Flags::empty()));
        }
        let loc = cursor.loc();
        let flags = cursor
            .integer()
            .map_err(|fault| fault.with_note("flags need #include \"textflag.h\"".into()))?;
        let flags = Flags::from_bits_truncate(flags);
        if flags.contains(Flags::TLSBSS) {
            return Err(mistake_at(loc, operand::needs_runtime("TLSBSS")));
        }
        cursor.expect(b',')?;
        cursor.expect(b'$').map(|()| (global, flags))
    }

    /// Defines a function at the current position.
    pub(super) fn function(
        &mut self,
        global: Global,
        flags: Flags,
        program: &mut Program,
    ) -> Parsed<Symbol> {
        self.entry(global, program).define(SymbolKind::Function, flags, program)
    }

    /// `GLOBL name(SB), [flags,] $size`
    pub(super) fn declare(&mut self, cursor: &mut Cursor, program: &mut Program) -> Parsed<()> {
        let (global, flags) = Self::head(cursor)?;
        let loc = cursor.loc();
        let size = u64::try_from(cursor.integer()?)
            .map_err(|_| mistake_at(loc, "the size is negative"))?;
        cursor.expect_end()?;
        match self.entry(global, program).declaration.replace((program.loc, flags, size)) {
            Some(_) => Err(format!("{} is already defined", quoted(global.name)).into()),
            None => Ok(()),
        }
    }

    /// `DATA name+offset(SB)/width, $value`
    pub(super) fn data(&mut self, cursor: &mut Cursor, program: &mut Program) -> Parsed<()> {
        let loc = cursor.loc();
        let Operand::Memory(Place {
            offset: offset @ 0..,
            base: Base::Static(global),
            index: None,
        }) = operand::operand(cursor)?
        else {
            return Err(mistake_at(loc, "expected a place in a variable, as in name+8(SB)"));
        };
        cursor.expect(b'/')?;
        let width_loc = cursor.loc();
        let width = u64::try_from(cursor.integer()?)
            .map_err(|_| mistake_at(width_loc, "the width is negative"))?;
        cursor.expect(b',')?;
        let value_loc = cursor.loc();
        let content = self
            .content(operand::operand(cursor)?, width, program)
            .map_err(|cause| mistake_at(value_loc, cause))?;
        cursor.expect_end()?;
        let (offset, pieces) = (offset.cast_unsigned(), &mut self.entry(global, program).pieces);
        if pieces.last().is_some_and(|last| offset < last.offset + last.width) {
            return Err(mistake_at(
                loc,
                "the DATA of a variable must be in order, and cannot overlap",
            ));
        }
        pieces.push(Piece { loc, offset, width, content });
        Ok(())
    }

    fn content(
        &mut self,
        value: Operand,
        width: u64,
        program: &mut Program,
    ) -> Result<Content, &'static str> {
        Ok(Content::Bytes(match (value, width) {
            (Operand::Integer(value), 1 | 2 | 4 | 8) => {
                let half = 1i128 << (8 * width - 1);
                if !(-half..2 * half).contains(&value.into()) {
                    return Err("the value does not fit in this width");
                }
                value.to_le_bytes()[..width as usize].into()
            }
            (Operand::Float(value), 4) => (value as f32).to_le_bytes().into(),
            (Operand::Float(value), 8) => value.to_le_bytes().into(),
            (Operand::String(bytes), _) if bytes.len() as u64 <= width => bytes,
            (Operand::Address(Place { offset, base: Base::Static(global), index: None }), 8) => {
                return Ok(Content::Address(self.address(global, offset, program)));
            }
            (Operand::Integer(_), _) => return Err("an integer has the width 1, 2, 4 or 8"),
            (Operand::Float(_), _) => return Err("a float has the width 4 or 8"),
            (Operand::String(_), _) => return Err("the string is longer than its width"),
            (Operand::Address(Place { base: Base::Static(_), index: None, .. }), _) => {
                return Err("an address has the width 8");
            }
            _ => return Err("expected '$' and a number, a string or a symbol"),
        }))
    }

    /// Emits the variables, and reports the symbols that only this file could have defined.
    pub(super) fn finish(self, program: &mut Program) {
        for (name, entry) in self.entries {
            program.loc = entry.declaration.map_or(entry.first_mention, |(loc, ..)| loc);
            let outcome = match (entry.declaration, entry.pieces.first()) {
                (Some((_, flags, size)), _) => entry.emit(flags, size, program),
                (None, Some(piece)) => {
                    Err(mistake_at(piece.loc, format!("'{name}' has DATA but no GLOBL")))
                }
                _ if entry.is_local && !program.is_defined(name.as_bytes()) => {
                    Err(format!("'{name}' is not defined in this file").into())
                }
                _ => Ok(()),
            };
            super::check(outcome, program);
        }
    }
}

impl Entry {
    fn define(&self, kind: SymbolKind, flags: Flags, program: &mut Program) -> Parsed<Symbol> {
        program.define(self.symbol)?;
        let attributes = program.attributes(self.symbol);
        attributes.kind = kind;
        attributes.binding = match (self.is_local, flags.contains(Flags::DUPOK)) {
            (true, _) => Binding::Local,
            (false, true) => Binding::Weak,
            (false, false) => Binding::Global,
        };
        Ok(self.symbol)
    }

    fn emit(&self, flags: Flags, size: u64, program: &mut Program) -> Parsed<()> {
        let has_addresses =
            self.pieces.iter().any(|piece| matches!(piece.content, Content::Address(_)));
        let (name, kind): (&[u8], _) = match flags.contains(Flags::RODATA) {
            true if has_addresses => (b".data.rel.ro", SectionKind::DATA),
            true => (b".rodata", SectionKind::READ_ONLY),
            false if self.pieces.is_empty() => (b".bss", SectionKind::BSS),
            false => (b".data", SectionKind::DATA),
        };
        super::select_section(name, kind, program);
        let boundary = 1 << size.clamp(1, MAX_ALIGNMENT).ilog2();
        program.align(Padding { boundary, limit: u64::MAX, byte: None })?;
        self.define(SymbolKind::Data, flags, program)?;
        program.attributes(self.symbol).size = size;
        let mut filled = 0;
        for Piece { loc, offset, width, content } in &self.pieces {
            if offset + width > size {
                return Err(mistake_at(
                    *loc,
                    format!("this lies outside the {size} bytes that GLOBL declares"),
                ));
            }
            program.repeat(&[0], offset - filled)?;
            filled = offset
                + match content {
                    Content::Bytes(bytes) => program.emit(bytes).map(|()| bytes.len() as u64)?,
                    Content::Address(address) => program.integer(8, *address).map(|()| 8)?,
                };
        }
        program.repeat(&[0], size - filled)
    }
}
