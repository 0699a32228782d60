//! The code buffer. The generator adds a method to it for every mnemonic.

use alloc::vec::Vec;

use super::common::Room;
use super::encoding::Encoding;
use super::jit::Appendix;
use super::layout::{Layout, Links, Padding};
use super::memory::{Mem, traits};
use super::mode::Mode;
use super::raw::Name;
use super::reference::Reference;
use super::register::Size;
use super::restriction::Restriction;
use super::writer::{Window, Writer};
use crate::pool::MAX_ALIGNMENT;
use crate::{Error, ErrorKind, Label, Labels, Symbol};

/// Collects instructions, labels and data, and turns them into machine code.
///
/// Each mnemonic is a method that takes its operands in Intel's order, destination first, and
/// picks the shortest encoding. No method returns an error: the first is kept for
/// [`finish`](Self::finish).
#[derive(Default)]
pub struct Assembler {
    /// Zeroes or stale bytes lie past `len`, so that an instruction needs one check for room.
    buffer: Vec<u8>,
    len: usize,
    pub(super) mode: Mode,
    pub(super) links: Links,
    pub(super) appendix: Appendix,
    pub(super) restriction: Restriction,
}

/// An [`Assembler`] about to emit one instruction whose size is known only at run time.
///
/// Its methods take [`Gpr`](super::Gpr), [`Mem`] and [`RegMem`](super::RegMem) for the operands
/// of that size. A size that the instruction lacks is [`ErrorKind::NoSuchForm`].
pub struct SizedAssembler<'a> {
    pub(super) asm: &'a mut Assembler,
    pub(super) size: Size,
}

impl Assembler {
    /// An empty assembler. Keep it for the next function: `finish` retains its memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty assembler for code that runs in 32-bit mode, where a [`Gpr`](super::Gpr) in an
    /// address has 32 bits. What needs 64-bit mode is [`ErrorKind::WrongMode`], and so is what needs
    /// `rip`: a label in an address, a branch to an [`Address`](crate::Address), and a patch point.
    ///
    /// ```
    /// use rcc_isa::x86_64::{Assembler, Gpr, Mem, regs::*};
    ///
    /// let (mut asm, mut code) = (Assembler::new_32_bit(), Vec::new());
    /// asm.push(EBX);
    /// asm.mov(EBX, Mem::at(Gpr::RSP, 8));
    /// asm.finish(&mut code)?;
    /// assert_eq!(code, [0x53, 0x8B, 0x5C, 0x24, 0x08]);
    /// # Ok::<(), rcc_isa::Error>(())
    /// ```
    pub fn new_32_bit() -> Self {
        Self { mode: Mode::Bits32, ..Self::default() }
    }

    /// Gives the next instruction's operand size at run time.
    ///
    /// ```
    /// use rcc_isa::x86_64::{AluOp, Assembler, Gpr, Size};
    ///
    /// let mut asm = Assembler::new();
    /// for size in [Size::Dword, Size::Qword] {
    ///     asm.sized(size).alu(AluOp::Sub, Gpr::RCX, 1);
    /// }
    /// let mut code = Vec::new();
    /// asm.finish(&mut code)?;
    /// assert_eq!(code, [0x83, 0xE9, 0x01, 0x48, 0x83, 0xE9, 0x01]);
    /// # Ok::<(), rcc_isa::Error>(())
    /// ```
    #[inline]
    pub fn sized(&mut self, size: Size) -> SizedAssembler<'_> {
        SizedAssembler { asm: self, size }
    }

    /// The bytes so far, with every jump short and every padding at its longest. For an offset
    /// in the finished code, bind a label and ask the [`Layout`].
    #[inline]
    pub fn position(&self) -> u32 {
        self.len as u32
    }

    /// Makes a label, to be bound once.
    #[inline]
    pub fn label(&mut self) -> Label {
        self.links.new_labels(1).get(0)
    }

    /// Makes `count` labels.
    #[inline]
    pub fn labels(&mut self, count: u32) -> Labels {
        self.links.new_labels(count)
    }

    /// Binds `label` to what is emitted next.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        if let Err(kind) = self.links.bind(label, self.position()) {
            self.fail(kind);
        }
    }

    /// Makes a label and binds it.
    #[inline]
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// Emits raw bytes.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.extend(bytes.len()).copy_from_slice(bytes);
    }

    /// Emits the 32-bit distance `to - from`, as a jump table holds it.
    pub fn label_difference(&mut self, to: Label, from: Label) {
        self.field::<4>(Reference::Difference { to, from });
    }

    pub(super) fn field<const BYTES: usize>(&mut self, reference: Reference) {
        let field = self.position();
        self.bytes(&[0; BYTES]);
        self.links.refer(None, field, field, reference);
    }

    /// Records a relocation for the field that starts `back` bytes before the current position.
    /// No jump or padding may lie between. The addend is handed back as it is.
    pub fn relocate(&mut self, back: u32, symbol: Symbol, addend: i64) {
        self.refer_back(back, 1, Reference::Symbol { symbol, addend });
    }

    /// Makes the 32 bits that start `back` bytes before the current position hold the distance
    /// from there to `target`, plus `addend`. No jump or padding may lie between.
    pub fn refer_to_label(&mut self, back: u32, target: Label, addend: i64) {
        self.refer_back(back, 4, Reference::Label { target, addend });
    }

    fn refer_back(&mut self, back: u32, width: u32, reference: Reference) {
        match self.position().checked_sub(back) {
            Some(field) if back >= width && field >= self.links.fixed_since() => {
                self.links.refer(None, field, field, reference);
            }
            _ => self.fail(ErrorKind::DisplacementOutOfRange),
        }
    }

    /// Pads with long `nop`s to a multiple of `boundary` bytes from the start of the vector that
    /// `finish` is given. A jump across the padding is short if it would reach across the longest.
    pub fn align(&mut self, boundary: u32) {
        self.align_within(boundary, u32::MAX);
    }

    /// Like [`align`](Self::align), but adds nothing where it would take more than `longest` bytes.
    pub fn align_within(&mut self, boundary: u32, longest: u32) {
        let longest = longest.min(boundary.saturating_sub(1));
        if self.check_alignment(boundary) && longest > 0 {
            self.pad(boundary, longest, 0);
        }
    }

    pub(super) fn check_alignment(&mut self, boundary: u32) -> bool {
        let is_valid = boundary.is_power_of_two() && boundary <= MAX_ALIGNMENT;
        if !is_valid {
            self.fail(ErrorKind::InvalidAlignment);
        }
        is_valid
    }

    pub(super) fn pad(&mut self, boundary: u32, longest: u32, skew: u8) {
        self.links.pad(self.position(), Padding { boundary, longest, skew });
        self.extend(longest as usize);
    }

    /// Gives every jump its shortest form, appends the code and its constants to `output`, and
    /// empties the assembler. The time is linear in the length of the code.
    ///
    /// # Errors
    ///
    /// The first mistake made since the last `finish`. `output` is then unchanged.
    pub fn finish(&mut self, output: &mut Vec<u8>) -> Result<Layout<'_>, Error> {
        if !self.appendix.is_empty() {
            self.place_appendix();
        }
        let len = core::mem::take(&mut self.len);
        let start = output.len();
        let outcome = self.links.resolve(&self.buffer, len, output);
        self.links.clear();
        if self.mode != Mode::Bits64 {
            self.buffer.clear();
        }
        outcome.map(|()| self.links.layout()).inspect_err(|_| output.truncate(start))
    }

    #[cold]
    pub(super) fn fail(&mut self, kind: ErrorKind) {
        self.links.fail(None, self.position(), kind);
    }

    /// Fails for an instruction that would start here.
    #[cold]
    #[inline(never)]
    pub(super) fn refuse(&mut self, name: &'static str, kind: ErrorKind) {
        self.links.fail(Some(name), self.position(), kind);
    }

    #[inline(always)]
    pub(super) fn write(
        &mut self,
        name: Name,
        instruction: impl FnOnce(&mut Writer<'_>) -> Result<(), ErrorKind>,
    ) {
        let start = self.len;
        let mut writer = Writer::new(self.window());
        match instruction(&mut writer) {
            Ok(()) => self.len = start + writer.len,
            Err(kind) => self.refuse(name, kind),
        }
    }

    /// Where the next instruction goes, and the length to add its own to, unless the buffer must
    /// grow first. Outside 64-bit mode it always must, so the common case need not ask for the mode.
    #[inline(always)]
    pub(super) fn room(&mut self) -> Option<(&mut Room, &mut usize)> {
        // The narrowing spares a check for overflow; `finish` refuses code long enough to wrap.
        let start = self.position() as usize;
        let room = self.buffer.get_mut(start..start + size_of::<Room>())?.first_chunk_mut()?;
        Some((room, &mut self.len))
    }

    #[inline]
    pub(super) fn renew_room(&mut self) {
        if self.mode == Mode::Bits64 {
            self.make_room(size_of::<Room>());
        }
    }

    #[inline(always)]
    fn window(&mut self) -> &mut Window {
        let start = self.position() as usize;
        let end = start + size_of::<Window>();
        if end > self.buffer.len() {
            return self.grown_window();
        }
        self.buffer[start..end].first_chunk_mut().expect("the range is a window long")
    }

    #[cold]
    fn grown_window(&mut self) -> &mut Window {
        self.make_room(size_of::<Window>());
        self.buffer[self.len..].first_chunk_mut().expect("room was made")
    }

    fn make_room(&mut self, count: usize) {
        // The vector's capacity doubles; zeroing only a step ahead leaves the rest untouched.
        if self.len + count > self.buffer.len() {
            let step = if self.mode == Mode::Bits64 { 2048 } else { size_of::<Room>() / 2 };
            self.buffer.resize(self.len + count + step, 0);
        }
    }

    fn extend(&mut self, count: usize) -> &mut [u8] {
        self.make_room(count);
        self.len += count;
        &mut self.buffer[self.len - count..self.len]
    }

    /// Records that the last two bytes are a short jump.
    #[inline]
    pub(super) fn link_jump(&mut self, name: Name, near: Encoding, target: Label) {
        self.links.jump(self.position().wrapping_sub(2), name, near, target);
    }

    /// Records that the 32 bits at `field`, in the instruction just written from `start`, stand
    /// for the label or symbol of `address`.
    pub(super) fn link_field(&mut self, name: &'static str, start: u32, field: u32, address: &Mem) {
        self.buffer[field as usize..][..4].fill(0);
        let mut addend = i64::from(address.displacement);
        if address.has(traits::RIP) {
            addend -= i64::from(self.position().wrapping_sub(field));
        }
        let reference = if address.has(traits::LABEL) {
            Reference::Label { target: address.target, addend }
        } else {
            let symbol = Symbol { id: address.target.index, kind: address.symbol_kind };
            Reference::Symbol { symbol, addend }
        };
        self.links.refer(Some(name), start, field, reference);
    }
}
