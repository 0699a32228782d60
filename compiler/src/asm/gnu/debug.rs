//! The directives for debuggers and unwinders: `.file`, `.loc` and the `.cfi` family.

use gimli::constants as dw;
use gimli::leb128::write::Leb128;

use super::Parser;
use crate::asm::FrameChange;
use crate::asm::fault::{Parsed, quoted};
use crate::asm::program::{Expr, Row, RowFlags};
use crate::object::{CfaOp, DwarfRegister, FrameStyle, FrameTable};

impl Parser<'_, '_> {
    pub(super) fn line_directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        match name {
            b"loc" => Some(self.location()),
            b"file" => Some(self.source_file()),
            _ => None,
        }
    }

    /// `"name"`, or `number ["directory"] "name" [md5 checksum]`.
    fn source_file(&mut self) -> Parsed<()> {
        if self.text.peek() == b'"' {
            let name = self.text.string()?;
            let shown =
                if name.is_empty() { name } else { self.program.options.prefix_map.shown(&name) };
            self.program.object.add_file_symbol(&shown);
            return Ok(());
        }
        let (number, mut directory, mut name) = (self.count()?, Vec::new(), self.text.string()?);
        if self.text.peek() == b'"' {
            directory = std::mem::replace(&mut name, self.text.string()?);
        }
        if self.text.eat_word("md5") {
            self.wide_number()?;
        }
        self.program.lines.add_file(number, &directory, &name)
    }

    /// A number that another may follow without a comma.
    fn count(&mut self) -> Parsed<u32> {
        let start = self.text;
        let value = self.factor()?.constant().and_then(|value| value.try_into().ok());
        value.ok_or_else(|| start.expected("a number"))
    }

    /// `file line [column] [option]...`
    fn location(&mut self) -> Parsed<()> {
        let (file, line) = (self.count()?, self.count()?);
        let column = if self.text.peek().is_ascii_digit() { self.count()? } else { 0 };
        let flags = self.program.lines.lasting_flags;
        let (mut row, mut view) = (Row { file, line, column, discriminator: 0, flags }, None);
        while !self.text.at_end() {
            let start = self.text;
            match self.text.word() {
                b"view" if matches!(self.text.peek(), b'-' | b'0') => {
                    self.count()?;
                    self.program.restart_views();
                }
                b"view" => view = Some(self.text.name()?),
                b"is_stmt" => row.flags.set(RowFlags::NOT_STATEMENT, self.count()? == 0),
                b"discriminator" => row.discriminator = self.count()?,
                b"basic_block" => row.flags |= RowFlags::BASIC_BLOCK,
                b"prologue_end" => row.flags |= RowFlags::PROLOGUE_END,
                b"epilogue_begin" => row.flags |= RowFlags::EPILOGUE_BEGIN,
                _ => return Err(start.expected("an option of .loc")),
            }
        }
        self.program.lines.lasting_flags = row.flags & RowFlags::NOT_STATEMENT;
        let number = self.program.add_row(row)?;
        view.map_or(Ok(()), |name| self.program.equate(&name, i64::from(number).into()))
    }

    /// The directive `.cfi_NAME`.
    pub(super) fn frame_directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        if self.program.is_in_compiled_frame()
            && let Some(change) = self.frame_change(name).transpose()
        {
            return Some(change.map(|change| self.program.change_compiled_frame(change)));
        }
        Some(match name {
            b"startproc" => {
                let is_bare = self.text.eat_word("simple");
                self.program.open_frame(FrameStyle { is_bare, ..FrameStyle::default() })
            }
            b"endproc" => self.program.close_frame(),
            b"sections" => self.frame_tables(),
            b"signal_frame" => self.program.frame().map(|it| it.style.is_signal_frame = true),
            b"return_column" => self.register().and_then(|register| {
                let column =
                    u8::try_from(register.0).map_err(|_| "the register is out of range")?;
                self.program.frame().map(|it| it.style.return_address = Some(column))
            }),
            b"personality" => self
                .encoded_pointer()
                .and_then(|pointer| self.program.frame().map(|it| it.personality = pointer)),
            b"lsda" => self
                .encoded_pointer()
                .and_then(|pointer| self.program.frame().map(|it| it.handler_data = pointer)),
            b"escape" => self.list(|p| p.byte().and_then(|byte| p.escape(&[byte]))),
            b"undefined" => self.list(|p| p.register_rule(dw::DW_CFA_undefined)),
            b"same_value" => self.list(|p| p.register_rule(dw::DW_CFA_same_value)),
            b"restore" => self
                .list(|p| p.register().and_then(|it| p.program.describe_frame(CfaOp::Restore(it)))),
            b"val_offset" => self.value_offset(),
            b"negate_ra_state" | b"window_save" => self.escape(&[dw::DW_CFA_GNU_window_save.0]),
            _ => match self.frame_operation(name).transpose()? {
                Ok(operation) => self.program.describe_frame(operation),
                Err(fault) => Err(fault),
            },
        })
    }

    /// The directives that need to know the CFA's offset, in a frame that the compiler describes.
    fn frame_change(&mut self, name: &[u8]) -> Parsed<Option<FrameChange>> {
        Ok(Some(match name {
            b"adjust_cfa_offset" => FrameChange::MovesCfa(self.constant()?),
            b"rel_offset" => FrameChange::SavesAtCfaRegister(
                self.register_and_comma()?,
                self.saved_offset_from(0)?,
            ),
            b"def_cfa_offset" => FrameChange::Plain(CfaOp::DefCfaOffset(self.constant()?)),
            b"def_cfa" => {
                FrameChange::Plain(CfaOp::DefCfa(self.register_and_comma()?, self.constant()?))
            }
            b"remember_state" => FrameChange::Plain(CfaOp::RememberState),
            b"restore_state" => FrameChange::Plain(CfaOp::RestoreState),
            b"endproc" | b"signal_frame" | b"return_column" | b"personality" | b"lsda" => {
                return Err("an 'asm' cannot end its function's frame, nor change its kind".into());
            }
            _ => return Ok(None),
        }))
    }

    /// Once a frame is described, tables can only be added.
    fn frame_tables(&mut self) -> Parsed<()> {
        let mut tables = self.program.frames.tables_in_use();
        while !self.text.at_end() {
            let start = self.text;
            let table = match self.text.word() {
                b".eh_frame" => FrameTable::Unwinder,
                b".debug_frame" => FrameTable::Debugger,
                _ => return Err(start.expected(".eh_frame or .debug_frame")),
            };
            tables.extend((!tables.contains(&table)).then_some(table));
            self.text.eat(b',');
        }
        self.program.frames.tables = Some(tables);
        Ok(())
    }

    fn frame_operation(&mut self, name: &[u8]) -> Parsed<Option<CfaOp>> {
        let cfa_offset = self.program.frame().map(|frame| frame.cfa_offset);
        Ok(Some(match name {
            b"def_cfa_offset" => CfaOp::DefCfaOffset(self.cfa_offset_from(0)?),
            b"adjust_cfa_offset" => CfaOp::DefCfaOffset(self.cfa_offset_from(cfa_offset?)?),
            b"def_cfa" => CfaOp::DefCfa(self.register_and_comma()?, self.cfa_offset_from(0)?),
            b"def_cfa_register" => CfaOp::DefCfaRegister(self.register()?),
            b"offset" => CfaOp::Offset(self.register_and_comma()?, self.saved_offset_from(0)?),
            b"rel_offset" => {
                CfaOp::Offset(self.register_and_comma()?, self.saved_offset_from(-cfa_offset?)?)
            }
            b"register" => CfaOp::Register(self.register_and_comma()?, self.register()?),
            b"remember_state" => {
                self.program.frame()?.remembered.push(cfa_offset?);
                CfaOp::RememberState
            }
            b"restore_state" => {
                let frame = self.program.frame()?;
                frame.cfa_offset = frame.remembered.pop().ok_or("no state is remembered")?;
                CfaOp::RestoreState
            }
            _ => return Ok(None),
        }))
    }

    /// Reads what is added to `start`, and makes the sum the CFA's offset.
    fn cfa_offset_from(&mut self, start: i64) -> Parsed<u32> {
        let offset = start.saturating_add(self.constant()?);
        let checked = u32::try_from(offset).map_err(|_| "the CFA's offset is out of range")?;
        self.program.frame()?.cfa_offset = offset;
        Ok(checked)
    }

    fn saved_offset_from(&mut self, start: i64) -> Parsed<i32> {
        let unit = self.program.object.target().pointer_size;
        let offset = i32::try_from(start.saturating_add(self.constant()?)).ok();
        let offset = offset.filter(|&offset| offset != i32::MIN && offset % i32::from(unit) == 0);
        offset.ok_or_else(|| format!("the offset must be a 32-bit multiple of {unit}").into())
    }

    fn register(&mut self) -> Parsed<DwarfRegister> {
        let start = self.text;
        let has_sigil = self.text.eat(b'%');
        let name = self.text.word();
        match (self.program.machine.dwarf_register)(name) {
            Some(register) => Ok(register),
            None if has_sigil => Err(start.fault(format!("unknown register {}", quoted(name)))),
            None => {
                self.text = start;
                self.constant().map(DwarfRegister)
            }
        }
    }

    fn register_and_comma(&mut self) -> Parsed<DwarfRegister> {
        let register = self.register()?;
        self.text.expect(b',').map(|()| register)
    }

    fn register_rule(&mut self, rule: dw::DwCfa) -> Parsed<()> {
        let register = self.register()?;
        self.escape(&[rule.0])?;
        self.escape(Leb128::unsigned(register.0.into()).bytes())
    }

    fn value_offset(&mut self) -> Parsed<()> {
        let (register, offset) = (self.register_and_comma()?, self.saved_offset_from(0)?);
        let slots_below = -offset / i32::from(self.program.object.target().pointer_size);
        self.escape(&[dw::DW_CFA_val_offset_sf.0])?;
        self.escape(Leb128::unsigned(register.0.into()).bytes())?;
        self.escape(Leb128::signed(slots_below.into()).bytes())
    }

    fn escape(&mut self, bytes: &[u8]) -> Parsed<()> {
        bytes.iter().try_for_each(|&byte| self.program.describe_frame(CfaOp::Escape(byte)))
    }

    fn encoded_pointer(&mut self) -> Parsed<Option<(u8, Expr)>> {
        let encoding = self.constant()?;
        if encoding == dw::DW_EH_PE_omit.0 {
            return Ok(None);
        }
        self.text.expect(b',')?;
        Ok(Some((encoding, self.expression()?)))
    }
}
