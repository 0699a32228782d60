//! The typed methods' short cut gives the bytes of the general writer, which `dynamic` always uses.

use rcc_isa::x86_64::dynamic::{Mnemonic, Modifiers, Operand, Syntax};
use rcc_isa::x86_64::{regs::*, *};

#[test]
fn random_operands_give_the_same_bytes_both_ways() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut asm, mut expected) = (Assembler::new(), Vec::new());
    macro_rules! both {
        ($($name:ident($($operand:expr),*);)*) => {$(
            asm.$name($($operand),*);
            let mnemonic = Mnemonic::find(stringify!($name).as_bytes(), Syntax::Intel).unwrap();
            let instruction = mnemonic.select(&[$(Operand::from($operand)),*], Modifiers::default());
            expected.extend(instruction.unwrap().encode().unwrap().bytes());
        )*};
    }
    for _ in 0..3000 {
        let [a, b, index] = [(); 3].map(|()| Gpr::ALL[rng.usize(..16)]);
        let value =
            rng.choice([0, 1, -1, 127, 128, -128, -129, 256, (1 << 31) - 1, -1 << 31]).unwrap();
        let mut memory = Mem::at(b, value);
        if index != Gpr::RSP && rng.bool() {
            memory = memory.index(index, 1 << rng.u8(..4));
        }
        if rng.u8(..8) == 0 {
            memory = Mem::symbol(Symbol { id: 0, kind: 0 });
        }
        let xmm = Xmm::ALL[usize::from(a.number())];
        both! {
            mov(a.qword(), memory);
            mov(memory, a.byte());
            add(a.word(), b.word());
            xor(a.byte(), b.byte());
            movzx(a.dword(), b.byte());
            cmp(memory.dword(), value);
            add(a.qword(), value);
            mov(a.dword(), value);
            bswap(a.dword());
            crc32(a.dword(), memory.word());
            pinsrq(xmm, memory, value & 1);
        }
    }
    let mut code = Vec::new();
    asm.finish(&mut code).unwrap();
    assert!(code == expected);
}

#[test]
fn it_is_never_taken_in_32_bit_mode() {
    let mut asm = Assembler::new_32_bit();
    for before in [5000, 0, 1, 100, 200, 300] {
        asm.bytes(&vec![FILLER; before]);
        (0..before / 10).for_each(|_| asm.add(EAX, ECX));
        asm.add(RAX, RCX);
        assert_eq!(asm.finish(&mut Vec::new()).unwrap_err().kind(), ErrorKind::WrongMode);
    }
}
