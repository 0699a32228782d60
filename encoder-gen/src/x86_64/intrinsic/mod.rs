//! The C intrinsics that a row's `c` names. `docs/tables.md` explains the notation.
//!
//! An item gives a name, and perhaps C types. The form's operands give the rest: the widths of the
//! vectors, which parameter goes where, and the variants with a mask or a rounding mode.

mod c_type;
mod emit;
mod kin;
mod variants;

pub use c_type::{CType, Lanes};
pub use emit::emit_intrinsics;
pub use kin::Kin;

use super::{Access, Class, Form, Kind, Space};
use c_type::Naming;

/// The most values that an instruction takes from an intrinsic, apart from masks and immediates.
const MAX_INPUTS: usize = 3;

#[derive(Clone, Debug)]
pub struct Intrinsic {
    pub name: String,
    pub signature: Signature,
    pub kin: Kin,
}

impl Intrinsic {
    fn new(name: String, signature: Signature) -> Self {
        Self { name, signature, kin: Kin::None }
    }
}

/// See `rcc_isa::x86_64::dynamic::intrinsic`, which has these same types.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub result: CType,
    pub parameters: Vec<CType>,
    /// The parameter that each input comes from; without one it is zero.
    pub inputs: Vec<Option<usize>>,
    pub mask: Option<(usize, Unselected)>,
    pub immediate: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unselected {
    AsTheFormSays,
    FirstInput,
    Zero,
}

/// `[mnemonic:]name[=immediate][@order][(result,parameters)]`, with its variables filled in.
pub(super) struct Item<'a> {
    pub mnemonic: Option<&'a str>,
    /// One name, or a choice by size or length.
    pub names: Vec<&'a str>,
    immediate: Option<u8>,
    order: Option<Vec<Option<usize>>>,
    types: Option<Vec<&'a str>>,
}

/// What an instruction reads, in the order of its operands and then of its implicit registers.
#[derive(Clone, Copy)]
enum Input {
    Operand(Kind),
    /// The base of a gather's or scatter's address.
    Base,
    Implicit,
}

impl<'a> Item<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, String> {
        let split = |text: &'a str, mark| {
            text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)))
        };
        let (mnemonic, text) = text.split_once(':').map_or((None, text), |it| (Some(it.0), it.1));
        let (text, types) = split(text, '(');
        let (text, order) = split(text, '@');
        let (names, immediate) = split(text, '=');
        let types = types.map(|types| types.strip_suffix(')').ok_or("a `(` is not closed"));
        let immediate = immediate.map(|it| it.parse().map_err(|_| "an immediate is 0 to 255"));
        let position = |digit: char| match digit {
            '-' => Ok(None),
            '0'..='2' => Ok(Some(digit as usize - '0' as usize)),
            _ => Err("an order consists of 0, 1, 2 and `-`"),
        };
        Ok(Self {
            mnemonic,
            names: names.split('|').collect(),
            immediate: immediate.transpose()?,
            order: order.map(|order| order.chars().map(position).collect()).transpose()?,
            types: types.transpose()?.map(|types| types.split(',').collect()),
        })
    }

    /// What `name` declares for `form`, whose vectors have `length` bits if they vary with it.
    pub(super) fn intrinsics(
        &self,
        name: &str,
        form: &Form,
        length: Option<u16>,
    ) -> Result<Vec<Intrinsic>, String> {
        let naming = Naming::new(name, length.unwrap_or(128));
        let is_other_length = self.names.len() == 1 && length.is_some_and(|it| naming.length != it);
        let is_mmx = form.operands.iter().any(|it| it.kind.class() == Some(Class::Mmx));
        if is_other_length || is_mmx || form.is_alias {
            return Ok(Vec::new());
        }
        Ok(match self.signature(form, naming)? {
            None => Vec::new(),
            Some(signature) if name.starts_with('_') => {
                vec![Intrinsic::new(name.into(), signature)]
            }
            Some(signature) => variants::of_stem(form, naming.length, name, signature),
        })
    }

    /// The signature, if the item's types fit the form.
    fn signature(&self, form: &Form, naming: Naming) -> Result<Option<Signature>, String> {
        let words = self.types.clone().unwrap_or_else(|| self.default_types(form));
        let (&result, words) = words.split_first().ok_or("expected a result type")?;
        let inputs = inputs_of(form, result);
        let values: Vec<_> =
            (0..words.len()).filter(|&index| !matches!(words[index], "imm" | "mask")).collect();
        let order = self.order.clone().unwrap_or_else(|| (0..values.len()).map(Some).collect());
        let takes_immediate = form.has_vsib() || has_immediate(form);
        if order.len() != inputs.len()
            || takes_immediate != (self.immediate.is_some() || words.contains(&"imm"))
        {
            return Ok(None);
        }
        if inputs.len() > MAX_INPUTS || order.iter().flatten().any(|&it| it >= values.len()) {
            return Err(format!("expected at most {MAX_INPUTS} inputs, each from a parameter"));
        }
        let sources: Vec<_> = order.iter().map(|value| value.map(|it| values[it])).collect();
        let Some(result) = result_type(form, naming, result)? else { return Ok(None) };
        let mut parameters = Vec::new();
        for (index, &word) in words.iter().enumerate() {
            let position = sources.iter().position(|&source| source == Some(index));
            let is_last = position.is_some_and(|position| position + 1 == inputs.len());
            let naming = if is_last { naming.of_source() } else { naming };
            let parameter = match (word, position.map(|position| inputs[position])) {
                ("imm", _) => Some(CType::Immediate),
                ("mask", _) if form.encoding.space == Space::Vex => {
                    form.has_vsib().then_some(result)
                }
                ("mask", _) => Some(CType::MASK),
                (_, Some(input)) => input_type(naming, word, input)?,
                (_, None) => return Err(format!("the order leaves out a parameter `{word}`")),
            };
            let Some(parameter) = parameter else { return Ok(None) };
            parameters.push(parameter);
        }
        let mask = words.iter().position(|&word| word == "mask");
        let mask = mask.map(|index| (index, Unselected::AsTheFormSays));
        Ok(Some(Signature { result, parameters, inputs: sources, mask, immediate: self.immediate }))
    }

    fn default_types(&self, form: &Form) -> Vec<&'static str> {
        let word = |kind: Kind| match kind.class() {
            Some(Class::Kreg) => "k",
            Some(class) if class.is_general() => "signed",
            Some(_) => "v",
            None => "ptr",
        };
        let result = destination(form).filter(|kind| kind.class().is_some()).map_or("void", word);
        let parameters = inputs_of(form, result).into_iter().map(|input| match input {
            Input::Operand(kind) => word(kind),
            Input::Base | Input::Implicit => "ptr",
        });
        let immediate = (has_immediate(form) && self.immediate.is_none()).then_some("imm");
        [result].into_iter().chain(parameters).chain(immediate).collect()
    }
}

fn has_immediate(form: &Form) -> bool {
    form.operands.iter().any(|operand| matches!(operand.kind, Kind::Imm(..)))
}

fn destination(form: &Form) -> Option<Kind> {
    form.operands.first().filter(|operand| operand.access.writes()).map(|operand| operand.kind)
}

/// An intrinsic whose `result` is `void` takes the address of the destination.
fn inputs_of(form: &Form, result: &str) -> Vec<Input> {
    const RAX: u16 = 1;
    const RCX: u16 = 1 << 1;
    const RDI: u16 = 1 << 7;
    let mut inputs = Vec::new();
    for operand in &form.operands {
        match operand.kind {
            Kind::Imm(..) => {}
            Kind::Vsib(class, _) => {
                inputs.extend([Input::Base, Input::Operand(Kind::Reg(class))]);
                // What follows the address of a gather is its mask.
                if form.is_gather() {
                    break;
                }
            }
            _ if operand.access == Access::Write && result != "void" => {}
            kind => inputs.push(Input::Operand(kind)),
        }
    }
    inputs.extend((form.implicit.read & (RAX | RCX | RDI) != 0).then_some(Input::Implicit));
    inputs
}

/// The type that `word` names, if the form can give it. Without a destination, the result is in the
/// flags or in an implicit register.
fn result_type(form: &Form, naming: Naming, word: &str) -> Result<Option<CType>, String> {
    let destination = destination(form);
    let result = naming.c_type(word, destination.and_then(Kind::class))?;
    let fits = destination.is_none_or(|kind| match result {
        CType::Void => kind.memory().is_some(),
        _ => kind.class().is_some_and(|class| result.fits(class)),
    });
    Ok(fits.then_some(result))
}

fn input_type(naming: Naming, word: &str, input: Input) -> Result<Option<CType>, String> {
    let Input::Operand(kind) = input else { return naming.c_type(word, None).map(Some) };
    let parameter = naming.c_type(word, kind.class())?;
    let fits = match parameter {
        CType::Pointer => kind.memory().is_some(),
        _ => kind.class().is_some_and(|class| parameter.fits(class)),
    };
    Ok(fits.then_some(parameter))
}
