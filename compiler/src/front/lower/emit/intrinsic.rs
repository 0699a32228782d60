//! Calls of the intrinsics that the instruction tables name.

use rcc_isa::x86_64::dynamic::intrinsic::Intrinsic;
use smallvec::SmallVec;

use super::{Emitter, Repr, Storage, Typed, Value};
use crate::arch::x86::{needed_by, packed::Unfit};
use crate::front::symbols::SymbolId;
use crate::front::types::Type;
use crate::ir;
use crate::source::Loc;
use crate::target::Features;

impl Emitter<'_, '_> {
    /// Reports an error unless this function has the features that `callee` needs.
    pub(crate) fn require(&mut self, needed: Features, callee: &str, loc: Loc) -> bool {
        if self.features.contains(needed) {
            return true;
        }
        let missing: Vec<_> = needed.missing_from(self.features).collect();
        let (options, list) = (missing.join(" -m"), missing.join(","));
        let advice = format!("use -m{options} or __attribute__((target(\"{list}\")))");
        self.error(loc, format_args!("'{callee}' needs a processor feature that is off; {advice}"));
        false
    }

    /// The call of the intrinsic `name`, whose result has the type `ty`.
    pub(crate) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[Typed],
        ty: Type,
        loc: Loc,
    ) -> Value {
        let intrinsic = Intrinsic::find(name).expect("the symbol was declared from the tables");
        if !self.require(needed_by(intrinsic), name, loc) {
            return self.new_merged(ty);
        }
        let arguments: SmallVec<[_; 6]> = arguments.iter().map(|it| it.value.scalar()).collect();
        let result = self.pack(|it| it.call(intrinsic, &arguments));
        match (result, self.repr(ty)) {
            (Err(Unfit(index, expected)), _) => {
                self.error(
                    loc,
                    format_args!("argument {} of '{name}' must be {expected}", index + 1),
                );
                self.new_merged(ty)
            }
            (_, Repr::Void) => Value::Void,
            (Ok(result), Repr::Integer(integer)) => self.wrap(integer, result.into()),
            (Ok(result), _) => result.into(),
        }
    }

    /// A function that does nothing but call the intrinsic `id`.
    pub(crate) fn intrinsic_function(mut self, id: SymbolId) -> ir::Function {
        let (symbol, types) = (self.cx.symbols[id], self.types);
        let name = self.cx.names.text(symbol.name);
        let signature = types.signature(symbol.ty).expect("an intrinsic is a function");
        self.features =
            Intrinsic::find(name).map(needed_by).into_iter().chain([self.features]).collect();
        let mut receive = |&ty: &Type| {
            let (Storage::Direct(slot) | Storage::Indirect(slot)) =
                self.parameter(ty, types.align_of(ty), None::<std::iter::Empty<_>>);
            self.load_at(slot.into(), ty).typed(ty)
        };
        let arguments: Vec<_> = types.parameters(signature).iter().map(&mut receive).collect();
        self.end_parameters();
        let result = self.intrinsic(name, &arguments, signature.result, symbol.loc);
        self.return_value(result.typed(signature.result));
        self.ir.finish(ir::Traits::empty(), self.features, symbol.loc)
    }
}
