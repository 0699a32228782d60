//! Calls to built-in functions: which arguments are evaluated, and who computes the result.

use std::ops::Range;

use super::Walker;
use crate::front::ast::{Expr, ExprId, ExprKind, Part, UnaryOp};
use crate::front::builtins::{Arithmetic, Builtin};
use crate::front::lower::emit::{Place, Typed, Value};
use crate::front::types::{Integer, Type};
use crate::ir::{self, Address, Inst, Operand, Special, Traits};
use crate::source::Loc;
use crate::target::{Target, Trait};

impl<'a> Walker<'a, '_> {
    pub(super) fn builtin(&mut self, call: ExprId, builtin: Builtin, written: &[ExprId]) -> Value {
        let Expr { ty, loc, .. } = self.tree[call];
        match builtin {
            Builtin::ConstantP => self.constant_p(written[0]).into(),
            Builtin::ObjectSize | Builtin::DynamicObjectSize => {
                let mode = self.value(written[1]).scalar();
                let mode = self.immediate(
                    mode,
                    0..4,
                    "the second argument of '__builtin_object_size'",
                    loc,
                );
                self.object_size(builtin, written[0], mode as u8).into()
            }
            Builtin::Cpu(query) => {
                let name = written.first().and_then(|&name| self.literal_text(name));
                self.emit.cpu_query(query, name, loc).into()
            }
            Builtin::VaStart => {
                let list = self.pointee(written[0]);
                self.emit.va_start(list, loc);
                Value::Void
            }
            Builtin::Overflow(op) | Builtin::OverflowP(op) => self.overflow(builtin, op, written),
            _ => {
                let arguments: smallvec::SmallVec<[Typed; 6]> =
                    written.iter().map(|&argument| self.typed(argument)).collect();
                self.expand(builtin, &arguments, ty, loc)
            }
        }
    }

    /// The characters of an expression that is a string literal.
    fn literal_text(&self, expr: ExprId) -> Option<&'a [u8]> {
        match self.tree[expr].kind {
            ExprKind::Convert(inner) | ExprKind::Address(inner) => self.literal_text(inner),
            ExprKind::String(bytes) => self.tree[bytes].strip_suffix(b"\0"),
            _ => None,
        }
    }

    /// Expands a builtin whose arguments are evaluated.
    fn expand(&mut self, builtin: Builtin, arguments: &[Typed], ty: Type, loc: Loc) -> Value {
        let emit = &mut self.emit;
        match builtin {
            Builtin::Identity | Builtin::Expect => arguments[0].value,
            Builtin::Bits(query) => emit.bit_query(query, arguments[0]).into(),
            Builtin::ByteSwap => emit.byte_swap(arguments[0]),
            Builtin::IntegerAbs => emit.integer_abs(arguments[0]),
            Builtin::FloatAbs => emit.magnitude(arguments[0]),
            Builtin::CopySign => emit.copy_sign(arguments[0], arguments[1].value),
            Builtin::Classify(class) => emit.classify_float(class, arguments[0]).into(),
            Builtin::FpClassify => emit
                .fp_classify(
                    std::array::from_fn(|index| arguments[index].value.scalar()),
                    arguments[5],
                )
                .into(),
            Builtin::QuietCompare(relation) => {
                let test = emit.quiet_compare(relation, arguments[0], arguments[1]);
                emit.materialize(test).into()
            }
            Builtin::Powi => emit.powi(arguments[0], arguments[1]),
            Builtin::System(access) => emit.system_access(access, arguments, ty, loc),
            Builtin::Conjugate => emit.unary(UnaryOp::Complement, arguments[0]),
            Builtin::RealPart => emit.part(arguments[0], Part::Real),
            Builtin::ImaginaryPart => emit.part(arguments[0], Part::Imaginary),
            Builtin::Atomic(operation) => super::atomic::expand(emit, operation, arguments, loc),
            Builtin::Shuffle => {
                let count = arguments.len() - 1;
                emit.vector_shuffle(ty, &arguments[..count], arguments[count])
            }
            Builtin::PickLanes { sources } => {
                let (sources, indices) = arguments.split_at(sources.into());
                let constant =
                    |index: &Typed| emit.ir.constant_value(ir::Type::I32, index.value.scalar());
                let indices: Vec<_> =
                    indices.iter().filter_map(constant).map(|index| index as u64).collect();
                emit.vector_pick(ty, sources, &indices)
            }
            Builtin::ConvertLanes => emit.vector_convert(ty, arguments[0]),
            Builtin::VaArgPack | Builtin::VaArgPackLen => match &self.frame.inlined {
                Some(inlined) if builtin == Builtin::VaArgPackLen => {
                    emit.constant(ty, inlined.pack.len() as u128)
                }
                _ => {
                    emit.error(loc, "variable arguments can be forwarded only as the last argument of a call in an inlined function");
                    Operand::ZERO.into()
                }
            },
            _ => self.machine(builtin, arguments, loc),
        }
    }

    /// Expands a builtin that concerns the stack or the processor.
    fn machine(&mut self, builtin: Builtin, arguments: &[Typed], loc: Loc) -> Value {
        let word = |index: usize| arguments[index].value.scalar();
        match builtin {
            Builtin::Alloca => return self.alloca(word(0), Target::MAX_ALIGN).into(),
            Builtin::AllocaWithAlign => {
                let bits = self.immediate(word(1), 8..1 << 31, "the alignment", loc);
                return self.alloca(word(0), (bits as u32 / 8).next_power_of_two()).into();
            }
            Builtin::StackSave => return self.emit.ir.special(Special::StackPointer).into(),
            Builtin::ThreadPointer => return self.emit.ir.special(Special::ThreadPointer).into(),
            Builtin::FrameAddress | Builtin::ReturnAddress => {
                let level = self.immediate(word(0), 0..1 << 12, "the number of frames", loc);
                return if builtin == Builtin::FrameAddress {
                    self.frame_address(level)
                } else {
                    self.return_address(level)
                }
                .into();
            }
            Builtin::StackRestore => self.emit.ir.push(Inst::SetStack { src: word(0) }),
            Builtin::Unreachable => self.emit.ir.push(Inst::Unreachable),
            Builtin::Trap => self.emit.ir.push(Inst::Trap),
            Builtin::Prefetch => self.emit.ir.push(Inst::Prefetch { address: word(0).into() }),
            Builtin::ClearCache if self.emit.types.target.has(Trait::COHERENT_CODE) => {}
            Builtin::ClearCache => {
                return self.emit.call_named("__clear_cache", arguments, Type::VOID);
            }
            Builtin::VaCopy => self.emit.va_copy(word(0).into(), word(1).into()),
            Builtin::Setjmp => return self.set_jump(word(0)),
            Builtin::Longjmp => self.emit.ir.push(Inst::LongJump { buffer: word(0) }),
            Builtin::UnwindInit => {
                self.emit.ir.add_traits(Traits::SAVES_ALL | Traits::INSPECTS_FRAME)
            }
            Builtin::VaEnd => {}
            _ => unreachable!("{builtin:?} is expanded elsewhere"),
        }
        Value::Void
    }

    /// The value of an argument that has to be a constant in `range`.
    fn immediate(&mut self, argument: Operand, range: Range<i64>, what: &str, loc: Loc) -> i64 {
        self.emit
            .ir
            .constant_value(ir::Type::I32, argument)
            .filter(|value| range.contains(value))
            .unwrap_or_else(|| {
                self.emit.error(
                    loc,
                    format_args!(
                        "{what} must be a constant from {} to {}",
                        range.start,
                        range.end - 1
                    ),
                );
                range.start
            })
    }

    /// On every target a frame begins with the address of its caller's.
    fn frame_address(&mut self, level: i64) -> Operand {
        let own = self.emit.ir.special(Special::FrameAddress);
        (0..level).fold(own, |frame, _| self.emit.load_word(frame))
    }

    fn return_address(&mut self, level: i64) -> Operand {
        if level == 0 {
            return self.emit.ir.special(Special::ReturnAddress);
        }
        let frame = self.frame_address(
            level + i64::from(self.emit.types.target.has(Trait::LINKS_IN_CALLERS_FRAME)),
        );
        self.emit.load_word(Address::at(frame, self.emit.word.size() as i32))
    }

    fn overflow(&mut self, builtin: Builtin, op: Arithmetic, written: &[ExprId]) -> Value {
        let operands = [self.typed(written[0]), self.typed(written[1])];
        let third = self.tree[written[2]].ty;
        let overflows =
            match self.emit.types.pointee(third).filter(|_| builtin == Builtin::Overflow(op)) {
                Some(ty) => {
                    let place = Place::new(self.pointee(written[2]), ty);
                    let (result, overflows) =
                        self.emit.checked(op, operands, self.emit.integer(ty));
                    self.emit.store(place, result);
                    overflows
                }
                None => {
                    self.effects(written[2]);
                    self.emit.checked(op, operands, self.range_of(written[2])).1
                }
            };
        self.emit.materialize(overflows).into()
    }

    /// The range of an integer expression, which for a bit-field is less than its type's.
    fn range_of(&self, expr: ExprId) -> Integer {
        let declared = self.emit.integer(self.tree[expr].ty);
        let ExprKind::Load(place) = self.tree[expr].kind else { return declared };
        let ExprKind::Member { field, .. } = self.tree[place].kind else { return declared };
        Integer {
            bits: self.emit.types.field(field).bits.map_or(declared.bits, |bits| bits.width),
            ..declared
        }
    }
}
