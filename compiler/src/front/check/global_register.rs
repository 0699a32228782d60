//! Declares a variable that lives in one register throughout the unit.

use super::declare::{Declaration, Storage};
use super::linkage;
use crate::front::context::Context;
use crate::inline_asm::{Dialect, Register};
use crate::ir::{PhysReg, Visibility};

fn register(cx: &Context, declaration: &Declaration) -> Option<PhysReg> {
    let dialect = Dialect::of(cx.types.target.arch);
    let Register::Ordinary(reg) = dialect.find_register(cx.text(declaration.asm_label?)).ok()?
    else {
        return None;
    };
    let is_word = cx.types.size_of(declaration.ty) == u64::from(dialect.word_size);
    (dialect.lasting.contains(reg) || reg == dialect.stack_pointer && is_word).then_some(reg)
}

/// As the end of a sentence about its name.
#[cold]
pub(super) fn mistake(cx: &Context, declaration: &Declaration) -> Option<&'static str> {
    let is_held = cx.types.word_range(declaration.ty).is_some_and(|it| it.bits >= 32)
        && !declaration.ty.is_atomic();
    Some(match register(cx, declaration) {
        _ if declaration.is_definition => {
            "is a global register variable, which cannot have an initializer"
        }
        _ if !is_held => {
            "is a global register variable, so it must be a pointer, an 'int' or a 'long'"
        }
        None => {
            "is a global register variable, so it needs a register that calls preserve and that no frame uses"
        }
        Some(_) => return None,
    })
}

/// Until lowering has finished a function, it is a hidden external variable.
#[cold]
pub(super) fn declare(cx: &mut Context, declaration: &mut Declaration) {
    let reg = register(cx, declaration).expect("the declaration is checked");
    let stand_in = format!("the register variable {}", cx.text(declaration.name));
    (declaration.storage, declaration.asm_label) =
        (Storage::Extern, Some(cx.pp.names.intern(&stand_in)));
    let id = linkage::declare(cx, declaration);
    cx.symbols[id].visibility = Some(Visibility::Hidden);
    let symbol = cx.symbols.object_symbol(id, &cx.pp.names, cx.unit);
    cx.symbols.registers.push((symbol, reg));
}
