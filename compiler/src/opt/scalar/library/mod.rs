//! Calls of the C library that something cheaper can stand in for.
//!
//! A rule gives the call's result, and may make other calls, which are folded in their turn. One that
//! gives up has made nothing that has an effect.

mod memory;
mod output;
mod strings;

use smallvec::SmallVec;

use crate::abi::{Convention, Placer};
use crate::ir::{
    self, BinaryOp, CallId, CallShape, Cond, Library, Operand, Promises, Transfer, Type,
};
use crate::ssa::{Builder, Op, Stage, Test, Value};

/// Returns whether `call` is taken care of, together with its `result`, if that is used.
pub(super) fn fold(b: &mut Builder, call: Value, result: Option<Value>) -> bool {
    let Op::Call(id) = b[call].op else { return false };
    let shape = b.shell.call(id).shape;
    let Some(function) = shape.library else { return false };
    // By then, copies and fills have become plain accesses.
    let is_too_late = b.stage == Stage::Late;
    if is_too_late || shape.must_be_tail || shape.watch.is_some() || b.cx.fuel.left() == Some(0) {
        return false;
    }
    // The last may tell a variadic callee how many floats it gets.
    let counts_floats = shape.is_variadic && Convention::of(b.cx.target.arch).float_count.is_some();
    let count = b.args(call).len() - usize::from(counts_floats);
    let args = SmallVec::<[Value; 6]>::from_slice(&b.args(call)[1..count]);
    let mut site = Site { b, shape, wants_result: result.is_some() };
    let Some(value) = site.simplify(function, &args) else { return false };
    b.cx.may_change();
    result.inspect(|&result| b.forward(result, value));
    b.remove(call);
    true
}

/// The place of a call that is being replaced.
struct Site<'a, 'body> {
    b: &'a mut Builder<'body>,
    shape: CallShape,
    /// Without it, a rule may give any value.
    wants_result: bool,
}

impl Site<'_, '_> {
    fn simplify(&mut self, function: Library, args: &[Value]) -> Option<Value> {
        use Library::{Memcpy, Memmove, Mempcpy, Memset, Stpcpy, Strcpy};
        match (function, args) {
            (Memcpy | Memmove | Mempcpy | Memset, &[to, source, size]) => {
                self.block(function, to, source, size)
            }
            (Library::Memcmp, &[a, b, size]) => self.compare_blocks(a, b, size),
            (Library::Memchr, &[block, byte, size]) => self.find_in_block(block, byte, size),
            (Library::Strlen, &[text]) => self.length(text, u64::MAX),
            (Library::Strnlen, &[text, most]) => self.length(text, self.size(most)?),
            (Library::Strcmp, &[a, b]) => self.compare_strings(a, b, u64::MAX),
            (Library::Strncmp, &[a, b, most]) => self.compare_strings(a, b, self.size(most)?),
            (Library::Strchr, &[text, byte]) => self.find_in_string(text, byte, memchr::memchr),
            (Library::Strrchr, &[text, byte]) => self.find_in_string(text, byte, memchr::memrchr),
            (Library::Strstr | Library::Strpbrk | Library::Strspn | Library::Strcspn, &[a, b]) => {
                self.search(function, a, b)
            }
            (Strcpy, &[to, from]) => self.copy_string(to, from).map(|_| to),
            (Stpcpy, &[to, from]) => {
                self.copy_string(to, from).map(|length| self.after(to, length))
            }
            (Library::Strncpy, &[to, from, size]) => self.copy_padded(to, from, size),
            (Library::Strcat, &[to, from]) => self.string(from)?.is_empty().then_some(to),
            (Library::Sprintf, &[to, format, ref values @ ..]) => {
                self.print_to_string(to, format, values)
            }
            (Library::Pow | Library::Powf, &[base, exponent]) => self.power(base, exponent),
            (_, &[ref unchecked @ .., room]) if let Some(plain) = function.unchecked() => {
                self.cannot_overrun(plain, unchecked, room).then(|| self.call(plain, unchecked))?
            }
            _ if self.wants_result => None,
            _ => self.print(function, args),
        }
    }

    /// Whether `function` writes no more than `room` bytes, of which the largest number means any.
    fn cannot_overrun(&mut self, function: Library, args: &[Value], room: Value) -> bool {
        match (function, args) {
            _ if self.b.bits(room) == Some(-1) => true,
            (Library::Strcat | Library::Strncat, _) => false,
            (_, &[_, from]) => self
                .string(from)
                .zip(self.size(room))
                .is_some_and(|(text, room)| (text.len() as u64) < room),
            (_, &[_, _, size]) => {
                self.b.outcome(Test { cond: Cond::ULe, ty: self.b.word, lhs: size, rhs: room })
                    == Some(true)
            }
            _ => false,
        }
    }

    fn power(&mut self, base: Value, exponent: Value) -> Option<Value> {
        let bits = self.b.bits(exponent)?;
        let is_single = self.b[exponent].ty == Type::F32;
        match if is_single {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits as u64)
        } {
            1.0 if !self.b.shell.settings.signaling_nans => Some(base),
            2.0 => Some(self.b.binary(BinaryOp::Mul, base, base)),
            _ => None,
        }
    }

    /// Does what `function` does. Its result is of use only if it is a pointer.
    fn call(&mut self, function: Library, args: &[Value]) -> Option<Value> {
        self.simplify(function, args).or_else(|| self.call_as_it_is(function, args))
    }

    fn call_as_it_is(&mut self, function: Library, args: &[Value]) -> Option<Value> {
        let b = &mut *self.b;
        let (symbol, convention) = (b.cx.substitute(function)?, Convention::of(b.cx.target.arch));
        let (mut placer, word) = (Placer::new(convention), b.word);
        let pass = |&arg: &Value| Transfer {
            ty: b[arg].ty,
            place: placer.scalar(b[arg].ty),
            value: Operand::ZERO,
        };
        let passed = SmallVec::<[Transfer; 4]>::from_iter(args.iter().map(pass));
        let given =
            Transfer { ty: word, place: convention.result_place(word), value: Operand::ZERO };
        let shape = CallShape {
            stack_size: placer.stack_end() as u32,
            is_variadic: false,
            promises: if function.is_output() { Promises::empty() } else { Promises::RETURNS },
            library: Some(function),
            ..self.shape
        };
        let [arguments, results] = [&passed[..], &[given]].map(|it| b.shell.add_transfers(it));
        b.shell.calls.push(ir::Call { callee: symbol.into(), arguments, results, shape });
        let op = Op::Call(CallId(b.shell.calls.len() as u32 - 1));
        let operands = [&[b.address(Op::Symbol(symbol))], args].concat();
        let call = b.put(op, Type::I32, &operands);
        Some(b.put(Op::Result(0), word, &[call]))
    }

    /// The value of a constant `size_t`.
    fn size(&self, size: Value) -> Option<u64> {
        self.b.bits(size).map(|bits| ir::fold::unsigned(self.b.word, bits))
    }

    fn word(&mut self, size: u64) -> Value {
        let word = self.b.word;
        self.b.constant(word, size as i64)
    }

    fn after(&mut self, pointer: Value, bytes: u64) -> Value {
        self.b.by(BinaryOp::Add, pointer, bytes as i64)
    }
}
