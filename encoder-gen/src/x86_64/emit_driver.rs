//! Writes the driver through which the cross-check calls the typed encoder.
//!
//! Each method is called once, with a `Probe` for its first operand. A probe implements every
//! shape by building the typed operands of a case and passing them on, so the method's real table
//! meets each real implementation without a call being compiled for every pair of them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::Table;
use super::api::{Api, Method, Receiver, Shape};
use super::emit_encoder::{Home, forms_type, method_name, rust_types};
use super::form::Tier;

/// The driver's items. Outside `rcc-isa` they must follow the encoder's, in the same module.
pub fn emit_driver(table: &Table, home: Home) -> Vec<TokenStream> {
    let api = Api::new(table, Tier::ALL);
    let imports = match home {
        Home::Isa => quote! { use rcc_isa::x86_64::{self as isa, raw::Forms, *}; },
        Home::Outside => quote!(),
    };
    let mut items = vec![imports, operands(), entry_point()];
    let shapes = api.shapes.iter().filter(|(_, shape)| shape.arity > 0);
    items.extend(shapes.map(|(name, shape)| probe(name, shape)));
    let calls = api.methods.iter().map(|it| call(table, it, &api.shapes[it.shape].1, home));
    items.push(quote! {
        static METHODS: &[fn(&mut isa::Assembler, Probe<'_>)] = &[#(#calls),*];
    });
    items
}

fn probe(name: &str, shape: &Shape) -> TokenStream {
    let name = format_ident!("{name}");
    let units = vec![quote!(()); shape.arity - 1];
    let forms = forms_type(shape);
    let arms = shape.signatures.keys().enumerate().map(|(index, signature)| {
        let operands = rust_types(signature).into_iter().enumerate();
        let operands = operands.map(|(position, it)| quote!(self.get::<#it>(#position)));
        quote!(#index => shapes::#name::emit(#(#operands,)* asm, forms),)
    });
    quote! {
        impl shapes::#name<#(#units),*> for Probe<'_> {
            #[inline(never)]
            fn emit(self, #(_: #units,)* asm: &mut isa::Assembler, forms: #forms) {
                match self.call.signature {
                    #(#arms)*
                    _ => unreachable!("the driver was generated from other tables"),
                }
            }
        }
    }
}

fn call(table: &Table, method: &Method, shape: &Shape, home: Home) -> TokenStream {
    let mut receiver = if home == Home::Isa { quote!(asm) } else { quote!(Encoder(asm)) };
    let mut stride = 1usize;
    if method.receiver == Receiver::SizedAssembler {
        receiver = quote!(#receiver.sized(probe.member(1, isa::Size::ALL)));
        stride = 4;
    }
    let mut arguments = Vec::new();
    for fold in method.folds.iter().rev().map(|&fold| &table.folds[fold]) {
        let name = format_ident!("{}", fold.name);
        arguments.insert(0, quote!(probe.member(#stride, #name::ALL)));
        stride *= fold.members.len();
    }
    arguments.extend((0..shape.arity).map(|it| if it == 0 { quote!(probe) } else { quote!(()) }));
    let probe = if stride == 1 && arguments.is_empty() { quote!(_) } else { quote!(probe) };
    let name = method_name(method);
    quote!(|asm, #probe| #receiver.#name(#(#arguments),*))
}

fn entry_point() -> TokenStream {
    quote! {
        /// Makes one call of a typed method, and appends its bytes to `out`.
        #[doc(hidden)]
        pub fn drive(call: &check::Call<'_>, out: &mut Vec<u8>) -> Result<(), String> {
            type Assemblers = std::cell::RefCell<[isa::Assembler; 2]>;
            thread_local!(static ALL: Assemblers = [isa::Assembler::new(), isa::Assembler::new_32_bit()].into());
            ALL.with_borrow_mut(|all| {
                let asm = &mut all[call.case.mode as usize];
                let label = asm.label();
                if let check::Value::Behind(gap) = call.case.values[0] {
                    asm.bind(label);
                    asm.bytes(&vec![0; gap.into()]);
                };
                METHODS[call.method](asm, Probe { call, label });
                if let check::Value::Ahead(gap) = call.case.values[0] {
                    asm.bytes(&vec![0; gap.into()]);
                    asm.bind(label);
                }
                asm.finish(out).map(drop).map_err(|error| error.kind().to_string())
            })
        }
    }
}

/// How each typed operand is made from a case, through the public constructors.
fn operands() -> TokenStream {
    let [general, vectors, others] = [
        &["Gpr", "Gpr16", "Gpr32", "Gpr64"][..],
        &["Xmm", "Ymm", "Zmm"],
        &["St", "Mmx", "Kreg", "Segment", "Cr", "Dr", "Tmm", "Dfv"],
    ]
    .map(|classes| Vec::from_iter(classes.iter().map(|class| format_ident!("{class}"))));
    let (classes, roundable) = (vectors.iter().chain(&others), vectors.iter().chain(&general[2..]));
    quote! {
        use rcc_encoder_gen::x86_64::check;

        #[derive(Clone, Copy)]
        struct Probe<'a> { call: &'a check::Call<'a>, label: isa::Label }

        #[allow(dead_code, reason = "which of them are used depends on the tables")]
        impl Probe<'_> {
            #[inline(never)]
            fn get<T: FromCase>(self, position: usize) -> T {
                T::new(self, self.call.case.values[position])
            }

            fn member<T: Copy, const N: usize>(self, stride: usize, all: [T; N]) -> T {
                all[self.call.variant / stride % N]
            }

            fn mask(self) -> isa::Kreg {
                isa::Kreg::ALL[usize::from(self.call.case.mask)]
            }
        }

        #[allow(dead_code, reason = "tables may have no operands")]
        trait FromCase {
            fn new(probe: Probe<'_>, value: check::Value) -> Self;
        }

        macro_rules! from_case {
            ([$($generics:tt)*] $operand:ty, $probe:pat, $value:pat => $result:expr) => {
                impl<$($generics)*> FromCase for $operand {
                    #[allow(irrefutable_let_patterns, unused_braces, reason = "the macro serves all")]
                    fn new($probe: Probe<'_>, value: check::Value) -> Self {
                        let $value = value else { unreachable!("a route admits {value:?}") };
                        $result
                    }
                }
            };
        }

        #(from_case!([] isa::#classes, _, check::Value::Reg(_, n) => Self::ALL[usize::from(n)]);)*
        #(from_case!([] isa::#general, _, check::Value::Reg(_, n) => [Self::ALL, Self::EXTENDED].as_flattened()[usize::from(n)]);)*
        from_case!([] isa::Gpr8, _, check::Value::Reg(_, n) => match n.checked_sub(check::HIGH_BYTE + 4) {
            Some(high) => [isa::regs::AH, isa::regs::CH, isa::regs::DH, isa::regs::BH][usize::from(high)],
            None => [Self::ALL, Self::EXTENDED].as_flattened()[usize::from(n)],
        });
        from_case!([] i64, _, check::Value::Imm(value) => value);
        from_case!([] isa::Absolute, _, check::Value::Absolute(address) => Self(address));
        from_case!([] isa::Label, probe, _ => probe.label);
        from_case!([] isa::Symbol, _, _ => Self { id: 0, kind: 0 });
        from_case!([] isa::Mem, _, check::Value::Mem(address) => memory(&address));
        from_case!([const BITS: u16] isa::Ptr<BITS>, probe, it => Self(FromCase::new(probe, it)));
        from_case!([const BITS: u16] isa::Rm<BITS>, probe, it => Self(FromCase::new(probe, it)));
        from_case!([const BITS: u16] isa::Broadcast<BITS>, probe, it => isa::Ptr::new(probe, it).broadcast());
        from_case!([] isa::RegMem, probe, it => match it {
            check::Value::Mem(_) => Self::Mem(FromCase::new(probe, it)),
            _ => Self::Reg(FromCase::new(probe, it)),
        });
        from_case!([] isa::XmmMem, probe, it => match it {
            check::Value::Mem(_) => Self::Mem(FromCase::new(probe, it)),
            _ => Self::Reg(FromCase::new(probe, it)),
        });
        from_case!([] isa::Masked<isa::Kreg>, probe, it => isa::Kreg::new(probe, it).mask(probe.mask()));
        from_case!([] isa::Masked<isa::Mem>, probe, it => isa::Mem::new(probe, it).mask(probe.mask()));
        from_case!([const BITS: u16] isa::Masked<isa::Ptr<BITS>>, probe, it => isa::Ptr::new(probe, it).mask(probe.mask()));
        #(from_case!([] isa::Rounded<isa::#roundable>, probe, it => {
            isa::#roundable::new(probe, it).round(isa::Rounding::ALL[usize::from(probe.call.case.rounding)])
        });)*
        #(
            from_case!([] isa::Sae<isa::#vectors>, probe, it => isa::#vectors::new(probe, it).sae());
            from_case!([] isa::Masked<isa::#vectors>, probe, it => match probe.call.case.zeroes {
                true => isa::#vectors::new(probe, it).mask_zero(probe.mask()),
                false => isa::#vectors::new(probe, it).mask(probe.mask()),
            });
            from_case!([] isa::Vsib<isa::#vectors>, _, check::Value::Mem(address) => {
                let index = isa::#vectors::ALL[address.index.map_or(0, |index| index.1.into())];
                memory(&address).vector_index(index, address.scale)
            });
            from_case!([] isa::Masked<isa::Vsib<isa::#vectors>>, probe, it => {
                isa::Vsib::<isa::#vectors>::new(probe, it).mask(probe.mask())
            });
        )*

        /// The address, less an index that is a vector.
        #[allow(dead_code, reason = "tables may have no memory operands")]
        fn memory(address: &check::Address) -> isa::Mem {
            let general = |number: u8| [isa::Gpr::ALL, isa::Gpr::EXTENDED].as_flattened()[usize::from(number)];
            let displacement = address.displacement.into();
            let mut memory = match address.base {
                check::AddressBase::None => isa::Mem::absolute(displacement),
                check::AddressBase::Rip => isa::Mem::rip(displacement),
                check::AddressBase::Reg(base) => isa::Mem::at(general(base), displacement),
            };
            if let Some((_, index)) = address.index.filter(|index| index.0.is_general()) {
                memory = memory.index(general(index), address.scale);
            };
            if let Some(segment) = address.segment {
                memory = memory.segment(isa::Segment::ALL[usize::from(segment)]);
            };
            if address.bits == 32 { memory.address32() } else { memory }
        }
    }
}
