//! Reads what the [`Printer`](super::Printer) writes, so that a test can give a pass its input as text.
//!
//! The text does not tell where arguments are passed, so they get their places in the target's
//! convention, nor what an `asm` says, so that is empty. Malformed text panics.

use std::fmt::Debug;

use rustc_hash::FxHashMap;

use super::print::word;
use super::{Block, Body, Edge, Exit, Node, Op, Value};
use crate::abi::{Convention, Placer};
use crate::ir::{
    self, Access, Area, AtomicOp, BinaryOp, CallShape, Cond, Conversion, Extent, Label,
};
use crate::ir::{Library, Operand, Place, Promises, SlotId, Span, Stored, Traits, Type, UnaryOp};
use crate::target::{Optimize, Target};

const TYPES: [Type; 8] = {
    use Type::{F32, F64, F80, I32, I64, V128, V256, V512};
    [I32, I64, F32, F64, F80, V128, V256, V512]
};

pub(super) const NARROW: [Stored; 4] = [Stored::S8, Stored::U8, Stored::S16, Stored::U16];

pub(super) const UNARY: &[UnaryOp] = {
    use UnaryOp::*;
    &[Neg, Not, ByteSwap, LeadingZeros, TrailingZeros, PopCount, Abs, Sqrt]
};

#[rustfmt::skip]
pub(super) const BINARY: &[BinaryOp] = {
    use BinaryOp::*;
    &[
        Add, Sub, Mul, Div, UDiv, Rem, URem, MulHigh, UMulHigh, And, Or, Xor,
        Shl, Shr, Sar, RotateRight, Min, Max, PairSingles,
    ]
};

#[rustfmt::skip]
pub(super) const CONVERSIONS: &[Conversion] = {
    use Conversion::*;
    &[
        SignExtend8, SignExtend16, SignExtend32, ZeroExtend32, SignedToFloat, UnsignedToFloat,
        FloatToSigned, FloatToUnsigned, FloatToFloat, Bitcast, LowSingle, HighSingle,
    ]
};

/// Those of integers. Floats also have the [quiet](Cond::quiet) ones.
pub(super) const CONDITIONS: &[Cond] = {
    use Cond::*;
    &[Eq, Ne, Lt, Le, Gt, Ge, ULt, ULe, UGt, UGe]
};

/// The operation whose name is all that there is to say of it, apart from a type.
pub(super) fn plain_operation(name: &str) -> Option<Op> {
    use Op::{IsConstant, KeepFrame, LongJump, Phi, Prefetch, RecoverFrame, Select, SetStack};
    let quiet = Vec::from_iter(CONDITIONS.iter().map(|cond| cond.quiet()));
    let others = [Phi, Select, IsConstant, Prefetch, SetStack, KeepFrame, RecoverFrame, LongJump];
    (find(UNARY, name).map(Op::Unary))
        .or_else(|| find(BINARY, name).map(Op::Binary))
        .or_else(|| find(CONVERSIONS, name).map(Op::Convert))
        .or_else(|| find(CONDITIONS, name).or(find(&quiet, name)).map(Op::Compare))
        .or_else(|| find(&others, name).or(find(&[Op::Truncate, Op::Trap], name)))
}

fn find<T: Copy + Debug>(all: &[T], name: &str) -> Option<T> {
    all.iter().copied().find(|&it| word(it) == name)
}

fn one_of<T: Copy + Debug>(all: &[T], name: &str) -> T {
    find(all, name).unwrap_or_else(|| panic!("`{name}` is none of {all:?}"))
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("`{text}` is no number"))
}

/// A body with only an empty entry, which may be inlined and is compiled as by `-O2`.
pub(super) fn empty_body(target: &Target) -> Body {
    let mut shell =
        ir::Function { traits: Traits::INLINABLE | Traits::FINAL, ..Default::default() };
    shell.settings.optimize = Optimize::Speed;
    Body::new(shell, if target.pointer_size == 8 { Type::I64 } else { Type::I32 }, 0)
}

pub(super) fn add_slot(body: &mut Body, size: u64) {
    let below = body.shell.slots.len().checked_sub(1).map(|last| SlotId(last as u32));
    let (area, exposure) = (Area::Local { below }, ir::Exposure::None);
    body.shell.slots.push(ir::Slot { size, align: 8, area, is_register: false, exposure });
}

/// The functions in `text`. Their symbols become those of `unit`.
pub(crate) fn parse(text: &str, target: &Target, unit: &mut ir::Unit) -> Vec<(ir::SymbolId, Body)> {
    let mut functions = Vec::new();
    for function in text.split("function @").skip(1) {
        let mut lines = function.lines().map(str::trim);
        let symbol = unit.named_symbol(lines.next().unwrap().as_bytes());
        let mut parser = Parser {
            body: empty_body(target),
            convention: Convention::of(target.arch),
            unit,
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
        };
        parser.function(lines.filter(|line| !line.is_empty() && !line.starts_with(';')).collect());
        functions.push((symbol, parser.body));
    }
    functions
}

struct Parser<'a, 'unit> {
    body: Body,
    convention: &'static Convention,
    unit: &'a mut ir::Unit<'unit>,
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
}

/// A line's first word, and the list that follows it.
fn split(line: &str) -> (&str, Vec<&str>) {
    let (head, rest) = line.split_once(' ').unwrap_or((line, ""));
    (head, rest.split(", ").filter(|item| !item.is_empty()).collect())
}

impl<'a> Parser<'a, '_> {
    /// A line may mention later ones, so arguments come last.
    fn function(&mut self, lines: Vec<&'a str>) {
        let (mut block, mut exits, mut values) = (Block::NONE, Vec::new(), Vec::new());
        for line in lines {
            let (name, line) = line.split_once(" = ").map_or((None, line), |it| (Some(it.0), it.1));
            match split(line) {
                ("slot", description) => self.slot(description[0]),
                (head, marks) if let Some(label) = head.strip_suffix(':') => {
                    block = if block == Block::NONE { Block::ENTRY } else { self.body.new_block() };
                    self.body[block].is_cold = marks == ["cold"];
                    self.blocks.insert(label, block);
                }
                (head @ ("jump" | "branch" | "switch" | "asm" | "indirect" | "enter"), items)
                    if name.is_none() =>
                {
                    exits.push((block, head, items));
                }
                (head, mut args) => {
                    let value = self.declare(block, head, &mut args);
                    self.values.extend(name.map(|name| (name, value)));
                    values.push((value, args));
                }
            }
        }
        exits.into_iter().for_each(|(block, head, items)| self.exit(block, head, &items));
        values.iter().for_each(|(value, args)| self.complete(*value, args));
        values.iter().for_each(|&(value, _)| self.place(value));
        let types = self.received(|node| match node.op {
            Op::Parameter(index) => Some(index),
            _ => None,
        });
        self.body.shell.parameters = self.arguments(types).0;
    }

    fn slot(&mut self, description: &str) {
        let (name, size) = description.trim_end_matches(" bytes").split_once(": ").unwrap();
        while self.body.shell.slots.len() < number(&name[1..]) {
            add_slot(&mut self.body, 0);
        }
        add_slot(&mut self.body, number(size));
    }

    fn declare(&mut self, block: Block, head: &str, args: &mut Vec<&str>) -> Value {
        let (head, offset) = head.split_at(head.find(['+', '-']).unwrap_or(head.len()));
        let (op, ty) = self.operation(&Vec::from_iter(head.split('.')), offset, args);
        let value = self.body.add(block, Node::new(op, ty, &[]));
        match op {
            Op::Phi => self.body[block].phis.push(value),
            _ => self.body[block].values.push(value),
        }
        value
    }

    fn operation(&mut self, words: &[&str], offset: &str, args: &mut Vec<&str>) -> (Op, Type) {
        use ir::Ordering::{AcquireRelease, Compiler, Sequential};
        use ir::Reach::{Got, TlsGeneralDynamic, TlsInitialExec, TlsLocalExec};
        use ir::Special::{Exception, FrameAddress, ReturnAddress, StackPointer, ThreadPointer};
        let (ty, address) = (words.get(1).and_then(|name| find(&TYPES, name)), self.body.word);
        let stored = || ty.map_or_else(|| one_of(&NARROW, words[1]), Stored::Whole);
        let access = if words.contains(&"volatile") { Access::Volatile } else { Access::Plain };
        let op = match *words {
            ["load", ..] => return (Op::Load(stored(), access, number(offset)), stored().ty()),
            ["store", ..] => return (Op::Store(stored(), access, number(offset)), Type::I32),
            ["atomic", _, op] => {
                let ops = [AtomicOp::Exchange, AtomicOp::Add, AtomicOp::CompareExchange];
                return (Op::Atomic(one_of(&ops, op), stored()), stored().ty());
            }
            ["parameter", _, index, ref marks @ ..] => {
                self.body.restricted.extend((marks == ["restrict"]).then(|| number::<u32>(index)));
                Op::Parameter(number(index))
            }
            ["result", _, index] => Op::Result(number(index)),
            ["machine", _, op, immediate] => {
                Op::Machine(ir::MachineOp::pure(number(op)), number(immediate))
            }
            ["machine", _, op, immediate, "effects"] => {
                Op::Machine(ir::MachineOp::with_effects(number(op)), number(immediate))
            }
            ["address", reach] => {
                let reach = one_of(&[Got, TlsLocalExec, TlsInitialExec, TlsGeneralDynamic], reach);
                let symbol = self.unit.named_symbol(&args.remove(0).as_bytes()[1..]);
                return (Op::SymbolAddress(reach, symbol), address);
            }
            ["objectsize", mode, ref marks @ ..] => {
                let is_dynamic = marks == ["dynamic"];
                return (Op::ObjectSize { mode: number(mode), is_dynamic }, address);
            }
            ["extent", of] => {
                let kinds = [Extent::Object, Extent::Member, Extent::Lost];
                return (Op::Extent(one_of(&kinds, of)), address);
            }
            ["special", which] => {
                let all = [StackPointer, FrameAddress, ReturnAddress, ThreadPointer, Exception];
                return (Op::Special(one_of(&all, which)), address);
            }
            ["alloca", align] => return (Op::Alloca(number(align)), address),
            ["labeladdress", label] => return (Op::LabelAddress(number(label)), address),
            ["label", label] => Op::Label(number(label)),
            ["copy", size] => Op::Copy(number(size)),
            ["fill", size] => Op::Fill(number(size)),
            ["fence", how] => Op::Fence(one_of(&[Compiler, AcquireRelease, Sequential], how)),
            ["call", ref marks @ ..] => self.call(marks),
            ["asm"] => self.asm(),
            ["return"] => Op::Return(0),
            _ => plain_operation(words[0]).unwrap_or_else(|| panic!("what is {words:?}?")),
        };
        (op, ty.filter(|_| !matches!(op, Op::Compare(_))).unwrap_or(Type::I32))
    }

    fn call(&mut self, marks: &[&str]) -> Op {
        let mut shape = CallShape { is_near: true, ..CallShape::default() };
        for &mark in marks {
            match (mark, Promises::from_name(&mark.to_uppercase())) {
                ("variadic", _) => shape.is_variadic = true,
                ("musttail", _) => shape.must_be_tail = true,
                ("tail", _) => shape.is_tail = true,
                (_, Some(promise)) => shape.promises |= promise,
                _ => shape.library = Some(Library::named(mark).expect(mark)),
            }
        }
        shape.top_slot = self.body.shell.slots.len().checked_sub(1).map(|it| SlotId(it as u32));
        let (calls, (arguments, results)) = (&mut self.body.shell.calls, Default::default());
        calls.push(ir::Call { callee: Operand::ZERO, arguments, results, shape });
        Op::Call(ir::CallId(calls.len() as u32 - 1))
    }

    fn asm(&mut self) -> Op {
        let (syntax, operands, registers, inputs, outputs, labels, clobbers, loc) =
            Default::default();
        let (asms, template) = (&mut self.body.shell.asms, Ok(Vec::new()));
        asms.push(ir::Asm {
            template,
            syntax,
            operands,
            registers,
            inputs,
            outputs,
            labels,
            clobbers,
            loc,
        });
        Op::Asm(ir::AsmId(asms.len() as u32 - 1))
    }

    fn exit(&mut self, block: Block, head: &str, items: &[&str]) {
        let has_control = matches!(head, "branch" | "switch" | "indirect");
        if has_control {
            self.body[block].control = self.value(items[0]);
        }
        let mut switch = ir::Switch { cases: Vec::new(), default: Label(0) };
        for (index, item) in (0..).zip(&items[usize::from(has_control)..]) {
            let mut words = item.split(' ');
            let to = self.blocks[words.next().unwrap()];
            let position = self.body[to].preds.len() as u32;
            self.body[block].succs.push(Edge { block: to, index: position });
            self.body[to].preds.push(Edge { block, index });
            for word in words {
                let target = Label(index);
                match word.split_once("..") {
                    Some((low, high)) => {
                        switch.cases.push(ir::Case {
                            low: number(low),
                            high: number(high),
                            target,
                        });
                    }
                    None => switch.default = target,
                }
            }
        }
        self.body[block].exit = match head {
            "switch" => {
                switch.cases.sort_by_key(|case| case.low);
                self.body.shell.switches.push(switch);
                Exit::Switch(ir::SwitchId(self.body.shell.switches.len() as u32 - 1))
            }
            _ => one_of(&[Exit::Jump, Exit::Branch, Exit::Indirect, Exit::Asm, Exit::Enter], head),
        };
    }

    fn complete(&mut self, value: Value, args: &[&str]) {
        let (Node { op, ty, .. }, mut args) = (self.body[value], args.to_vec());
        if op == Op::Phi {
            let mut ways = Vec::from_iter(args.iter().map(|way| way.split_once(": ").unwrap()));
            let arriving = |pred: &Edge| {
                let index = ways.iter().position(|way| self.blocks[way.0] == pred.block);
                ways.remove(index.expect("a phi has an argument for each predecessor")).1
            };
            args = self.body[self.body.home(value)].preds.iter().map(arriving).collect();
        }
        let args = Vec::from_iter(args.iter().map(|arg| self.value(arg)));
        self.body[value] = self.body.node(op, ty, &args);
    }

    fn value(&mut self, text: &str) -> Value {
        let (body, last) = (&mut self.body, text.len() - 1);
        match (text.as_bytes(), &Vec::from_iter(text.split('.'))[..]) {
            ([b'v', ..], _) => *self.values.get(text).unwrap_or_else(|| panic!("what is {text}?")),
            ([b's', ..], _) => body.address(Op::Slot(SlotId(number(&text[1..])))),
            ([b'@', name @ ..], _) => body.address(Op::Symbol(self.unit.named_symbol(name))),
            (_, ["undefined", ty]) => body.undefined(one_of(&TYPES, ty)),
            (_, ["bits", ty, bits]) => {
                body.constant(one_of(&TYPES, ty), u64::from_str_radix(bits, 16).unwrap() as i64)
            }
            ([.., b'L'], _) => body.constant(Type::I64, number(&text[..last])),
            ([.., b'f'], _) => {
                body.constant(Type::F32, number::<f32>(&text[..last]).to_bits().into())
            }
            _ if let Ok(integer) = text.parse() => body.constant(Type::I32, integer),
            _ => body.constant(Type::F64, number::<f64>(text).to_bits() as i64),
        }
    }

    /// Gives a call, an `asm` or a return the places of what it passes and receives.
    fn place(&mut self, value: Value) {
        let mut passed = Vec::from_iter(self.body.args(value).iter().map(|&it| self.body[it].ty));
        let received = self.received(|node| match node.op {
            Op::Result(index) if node.args[0] == value => Some(index),
            _ => None,
        });
        match self.body[value].op {
            Op::Return(_) => self.body[value].op = Op::Return(self.results(passed).start),
            Op::Asm(id) => {
                let [inputs, outputs] = [passed, received]
                    .map(|types| self.transfers(&types, std::iter::repeat(Place::InText)));
                let asm = &mut self.body.shell.asms[id.index()];
                (asm.inputs, asm.outputs) = (inputs, outputs);
            }
            Op::Call(id) => {
                let ((arguments, stack_size), results) =
                    (self.arguments(passed.split_off(1)), self.results(received));
                let call = &mut self.body.shell.calls[id.index()];
                (call.arguments, call.results) = (arguments, results);
                call.shape.stack_size = stack_size;
            }
            _ => {}
        }
    }

    /// The types of the values that have an `index`, in that order. One that is left out is a word.
    fn received(&self, index: impl Fn(&Node) -> Option<u32>) -> Vec<Type> {
        let mut types = Vec::new();
        for node in &self.body.nodes {
            if let Some(index) = index(node) {
                types.resize(types.len().max(index as usize + 1), self.body.word);
                types[index as usize] = node.ty;
            }
        }
        types
    }

    /// Also gives the size that they take on the stack.
    fn arguments(&mut self, types: Vec<Type>) -> (Span, u32) {
        let mut placer = Placer::new(self.convention);
        let span = self.transfers(&types, types.iter().map(|&ty| placer.scalar(ty)));
        (span, placer.stack_end() as u32)
    }

    fn results(&mut self, types: Vec<Type>) -> Span {
        self.transfers(&types, self.convention.result_places(types.clone()))
    }

    fn transfers(&mut self, types: &[Type], places: impl Iterator<Item = Place>) -> Span {
        let transfer = |(&ty, place)| ir::Transfer { ty, place, value: Operand::ZERO };
        self.body.shell.add_transfers(&Vec::from_iter(types.iter().zip(places).map(transfer)))
    }
}
