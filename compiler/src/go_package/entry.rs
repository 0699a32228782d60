//! The functions that Go calls: their declarations, and the code that takes the arguments from Go's
//! convention, ABI0, to C's and the result back.

use rcc_isa::x86_64::Gpr;

use super::identifiers::Scope;
use super::parts::Parts;
use super::types::GoTypes;
use super::{BANNER, Unit};
use crate::abi::{Convention, Location, Passing, Piece, Placer, Plan, Role};
use crate::codegen::{GO_STACK_POINTER, PlacedFunction};
use crate::front::program::Subject;
use crate::front::symbols::{Linkage, SymbolFlags};
use crate::front::types::{Arity, Type};
use crate::ir::Place;
use crate::source::Loc;
use crate::target::Arch;

const WORD: u64 = 8;
const STACK_ALIGN: u64 = 16;
/// Go's compiler has a limit of its own, which is higher.
const MAX_VALUE_SIZE: u64 = 1 << 16;

/// An external function of the unit.
pub(super) struct Export<'a> {
    pub(super) name: &'a str,
    pub(super) loc: Loc,
    pub(super) function: usize,
    go_name: String,
    ty: Type,
    placed: Option<&'a PlacedFunction>,
}

/// An argument or the result.
struct Value {
    ty: Type,
    /// Its operand in Go's frame.
    operand: String,
    plan: Plan,
}

pub(super) struct Entries<'a> {
    unit: Unit<'a>,
    types: GoTypes<'a>,
    functions: String,
}

impl<'a> Entries<'a> {
    pub(super) fn new(unit: Unit<'a>) -> Self {
        Self { unit, types: GoTypes::new(unit), functions: String::new() }
    }

    /// Functions get their names before any type does.
    pub(super) fn exports(&mut self, parts: &Parts<'a>) -> Vec<Export<'a>> {
        let symbols = &self.unit.program.symbols;
        let export = |id| {
            let (symbol, details) = (&symbols[id], symbols.details(id));
            let is_external =
                symbol.linkage == Linkage::External && symbol.is(SymbolFlags::DEFINED);
            let function = parts
                .function_of(self.unit.map.symbol(details.object.filter(|_| is_external)?)?)?;
            let (name, ty) =
                (self.unit.names.text(symbol.name), details.old_style.unwrap_or(symbol.ty));
            let (go_name, placed) =
                (self.types.scope.claim(name), parts.functions[function].placed);
            Some(Export { name, loc: symbol.loc, function, go_name, ty, placed })
        };
        symbols.ids().filter_map(export).collect()
    }

    /// Declares an entry point and returns its assembly. Its C function `body` needs `depth` bytes.
    pub(super) fn add(
        &mut self,
        export: &Export,
        body: &str,
        depth: u64,
    ) -> Result<String, String> {
        let types = &self.unit.program.types;
        let signature = types
            .signature(export.ty)
            .filter(|it| it.arity != Arity::Variadic)
            .ok_or("it is variadic; make it 'static'")?;
        let (mut scope, mut end) = (Scope::default(), 0);
        let (mut arguments, mut declared) = (Vec::new(), Vec::new());
        let mut names = self.parameter_names(export, types.parameters(signature).len());
        for (&ty, name) in types.parameters(signature).iter().zip(&mut names) {
            let name = scope.claim_argument(&name);
            arguments.push(self.value(ty, &name, Role::Argument, &mut end)?);
            declared.push(format!("{name} {}", self.types.spell(ty)));
        }
        let mut declaration = format!("func {}({})", export.go_name, declared.join(", "));
        let mut result = None;
        if !types.is_void(signature.result) {
            end = end.next_multiple_of(WORD);
            result = Some(self.value(signature.result, "ret", Role::Result, &mut end)?);
            declaration += &format!(" {}", self.types.spell(signature.result));
        }
        self.functions += &format!("\n{declaration}\n");
        let (frame_size, lines) = self.call(&arguments, result.as_ref(), body, depth);
        let lines: String = lines.iter().map(|line| format!("\t{line}\n")).collect();
        Ok(format!(
            "\n// {declaration}\nTEXT ·{}(SB), 0, ${frame_size}-{end}\n{lines}",
            export.go_name
        ))
    }

    fn parameter_names(
        &self,
        export: &Export,
        count: usize,
    ) -> impl Iterator<Item = String> + use<> {
        let variables = export
            .placed
            .iter()
            .flat_map(|it| &it.frame.outline.variables)
            .filter(|it| it.scope == 0);
        let names = variables.filter_map(|it| match self.unit.program.subjects[it.subject] {
            Subject::Parameter(local) => Some(self.unit.names.text(local.name?).to_owned()),
            _ => None,
        });
        let names: Vec<_> = names.collect();
        let numbered = || (1..=count).map(|number| format!("arg{number}")).collect();
        if names.len() == count { names } else { numbered() }.into_iter()
    }

    /// Lays a value out in Go's frame, which so far reaches to `end`.
    fn value(&mut self, ty: Type, name: &str, role: Role, end: &mut u64) -> Result<Value, String> {
        let types = &self.unit.program.types;
        let (size, quoted) = (types.size_of(ty), types.quote(ty, self.unit.names));
        let align = self.types.alignment(ty).ok_or_else(|| {
            format!("Go has no type like {quoted}; pass a pointer, or make the function 'static'")
        })?;
        if size > MAX_VALUE_SIZE {
            return Err(format!("{quoted} is larger than {MAX_VALUE_SIZE} bytes; pass a pointer"));
        }
        let offset = end.next_multiple_of(align.into());
        *end = offset + size;
        let plan = convention().classify(&crate::front::plain_layout(types, ty), role);
        Ok(Value { ty, operand: format!("{name}+{offset}(FP)"), plan })
    }

    /// The size of the frame, and the statements.
    fn call(
        &self,
        arguments: &[Value],
        result: Option<&Value>,
        body: &str,
        depth: u64,
    ) -> (u64, Vec<String>) {
        let (mut placer, stack) = (Placer::new(convention()), general(GO_STACK_POINTER));
        // Copying to the stack takes registers, so it comes first.
        let (mut to_stack, mut to_registers) = (Vec::new(), Vec::new());
        if let Some(result) = result.filter(|it| it.plan.passing == Passing::Memory) {
            to_registers.push(format!(
                "LEAQ {}, {}",
                result.operand,
                register(placer.result_address())
            ));
        }
        for argument in arguments {
            match placer.place(&argument.plan) {
                Location::Registers(places) => to_registers.extend(self.load(argument, &places)),
                Location::Stack(offset) => {
                    to_stack.extend(self.push(argument, &format!("{offset}({stack})")))
                }
                Location::Reference(_) => unreachable!("x86-64 passes nothing by reference"),
            }
        }
        let room = depth.next_multiple_of(WORD) + STACK_ALIGN;
        let mut lines = vec![
            "NO_LOCAL_POINTERS".into(),
            format!("LEAQ {room}(SP), {stack}"),
            format!("ANDQ $-{STACK_ALIGN}, {stack}"),
        ];
        lines.extend(to_stack.into_iter().chain(to_registers));
        lines.extend([format!("SUBQ ${WORD}, {stack}"), format!("CALL {body}(SB)")]);
        lines
            .extend(result.into_iter().flat_map(|result| self.store(result)).chain(["RET".into()]));
        (room + placer.stack_end() + WORD, lines)
    }

    fn is_scalar(&self, value: &Value) -> bool {
        let types = &self.unit.program.types;
        types.is_real(value.ty) || types.pointee(value.ty).is_some()
    }

    /// The instruction that reads a scalar, extended as C expects.
    fn reader(&self, value: &Value, piece: Piece) -> &'static str {
        let is_signed = self.unit.program.types.integer(value.ty).is_some_and(|it| it.signed);
        match (piece.size, is_signed) {
            (1, true) => "MOVBLSX",
            (1, false) => "MOVBLZX",
            (2, true) => "MOVWLSX",
            (2, false) => "MOVWLZX",
            _ => mover(piece),
        }
    }

    fn load(&self, value: &Value, places: &[Place]) -> Vec<String> {
        let pieces =
            value.plan.pieces().iter().zip(places).map(|(&piece, &place)| (piece, register(place)));
        if self.is_scalar(value) {
            return pieces
                .map(|(piece, to)| format!("{} {}, {to}", self.reader(value, piece), value.operand))
                .collect();
        }
        let loads =
            pieces.map(|(piece, to)| format!("{} {}(AX), {to}", mover(piece), piece.offset));
        [format!("LEAQ {}, AX", value.operand)].into_iter().chain(loads).collect()
    }

    fn push(&self, value: &Value, to: &str) -> Vec<String> {
        let from = &value.operand;
        match value.plan.pieces() {
            &[piece] if self.is_scalar(value) => {
                let (via, writer) =
                    if piece.ty.is_integer() { ("AX", "MOVQ") } else { ("X0", mover(piece)) };
                vec![
                    format!("{} {from}, {via}", self.reader(value, piece)),
                    format!("{writer} {via}, {to}"),
                ]
            }
            _ => vec![
                format!("LEAQ {from}, SI"),
                format!("LEAQ {to}, DI"),
                format!("MOVL ${}, CX", value.plan.size),
                "REP; MOVSB".into(),
            ],
        }
    }

    /// The results are the last thing in Go's frame, and have whole words to themselves.
    fn store(&self, value: &Value) -> Vec<String> {
        let pieces = value.plan.pieces();
        let places = convention().result_places(pieces.iter().map(|piece| piece.ty)).map(register);
        let stores = pieces.iter().zip(places);
        match pieces {
            [] => Vec::new(),
            _ if self.is_scalar(value) => stores
                .map(|(&piece, from)| format!("{} {from}, {}", mover(piece), value.operand))
                .collect(),
            _ => {
                let stores = stores
                    .map(|(&piece, from)| format!("{} {from}, {}(CX)", mover(piece), piece.offset));
                [format!("LEAQ {}, CX", value.operand)].into_iter().chain(stores).collect()
            }
        }
    }

    /// The text of the Go file.
    pub(super) fn finish(mut self) -> String {
        let structures = self.types.declarations();
        let import = if self.types.needs_unsafe { "\nimport \"unsafe\"\n" } else { "" };
        format!("{BANNER}\npackage {}\n{import}{structures}{}", self.unit.package, self.functions)
    }
}

fn convention() -> &'static Convention {
    Convention::of(Arch::X86_64)
}

/// The shortest move that covers a piece.
fn mover(piece: Piece) -> &'static str {
    match (piece.ty.is_integer(), piece.size) {
        (true, 1) => "MOVB",
        (true, 2) => "MOVW",
        (true, ..=4) => "MOVL",
        (true, _) => "MOVQ",
        (false, ..=4) => "MOVSS",
        (false, _) => "MOVSD",
    }
}

fn general(reg: Gpr) -> String {
    let name = rcc_isa::x86_64::dynamic::Reg::from(reg.qword()).to_string().to_uppercase();
    if name.ends_with(|it: char| it.is_ascii_digit()) { name } else { name[1..].into() }
}

fn register(place: Place) -> String {
    match place {
        Place::Reg(reg) if reg.is_general() => general(Gpr::ALL[usize::from(reg.number())]),
        Place::Reg(reg) => format!("X{}", reg.number()),
        _ => unreachable!("no type of Go's travels in {place:?}"),
    }
}
