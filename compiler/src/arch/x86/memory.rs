//! Copies, loads, stores, atomics and addresses.

use rcc_isa::x86_64::regs::FS;
use rcc_isa::x86_64::{Gpr, Mem, RegMem, Size};

use super::Emitter;
use super::integer::truncate;
use super::machine::{ADDRESS, FLOAT_VALUE, VALUE, relocated, size, size_of_bytes};
use crate::codegen::code::Referent;
use crate::ir::{Address, AtomicOp, Operand, Ordering, Reach, Reg, Stored, SymbolId, Type};
use crate::object::elf;

impl Emitter<'_> {
    pub(super) fn copy(&mut self, ty: Type, dst: Reg, src: Operand) {
        if src.reg().is_some_and(|src| self.allocation.home(src) == self.allocation.home(dst)) {
            return;
        }
        match self.memory_of(dst) {
            Ok(home) => self.store(ty.into(), home, src),
            Err(_) if ty.is_integer() => self.load(ty, self.target(dst), src),
            Err(_) => self.load_float(ty, self.float_target(dst), src),
        }
    }

    pub(super) fn load_memory(&mut self, stored: Stored, dst: Reg, address: Address) {
        let memory = self.address(address);
        self.read(stored, dst, memory);
    }

    #[inline]
    pub(super) fn read(&mut self, stored: Stored, dst: Reg, memory: Mem) {
        match stored.ty() {
            Type::I32 | Type::I64 => {
                let target = self.target(dst);
                self.widen(stored, Size::Dword, target, RegMem::Mem(memory));
                self.commit(dst, target);
            }
            Type::F80 => {
                self.asm.fld(memory.tbyte());
                self.x87_pop(dst);
            }
            ty => {
                let target = self.float_target(dst);
                self.read_float(ty, target, memory);
                self.commit_float(dst, target);
            }
        }
    }

    pub(super) fn store(&mut self, stored: Stored, memory: Mem, src: Operand) {
        let (ty, size) = (stored.ty(), size_of_bytes(stored.size()));
        if ty == Type::F80 {
            self.x87_push(src);
            self.asm.fstp(memory.tbyte());
        } else if let Some(value) = self.immediate(ty, src).filter(|_| !ty.is_vector()) {
            self.asm.sized(size).mov(memory, truncate(value, size));
        } else if ty.is_integer() {
            let src = self.in_register(ty, src, VALUE);
            self.asm.sized(size).mov(memory, src);
        } else {
            let src = self.in_float_register(ty, src, FLOAT_VALUE);
            self.write_float(ty, memory, src);
        }
    }

    pub(super) fn address_of(&mut self, ty: Type, dst: Reg, address: Address) {
        let memory = self.address(address);
        self.lea(ty, dst, memory);
    }

    pub(super) fn lea(&mut self, ty: Type, dst: Reg, memory: Mem) {
        let target = self.target(dst);
        self.asm.sized(size(ty)).lea(target, memory);
        self.commit(dst, target);
    }

    /// The sequences are the psABI's, which linkers know how to shorten.
    pub(super) fn symbol_address(&mut self, reach: Reach, dst: Reg, symbol: SymbolId) {
        let target = self.target(dst);
        let via = |kind| relocated(Referent::Symbol(symbol), kind);
        match reach {
            Reach::Got => {
                self.asm.mov(target.qword(), Mem::symbol(via(elf::R_X86_64_REX_GOTPCRELX)))
            }
            Reach::TlsLocalExec => {
                self.asm.mov(target.qword(), thread_pointer());
                self.asm.lea(
                    target.qword(),
                    Mem::at(target, 0).plus_symbol(via(elf::R_X86_64_TPOFF32)),
                );
            }
            Reach::TlsInitialExec => {
                self.asm.mov(target.qword(), Mem::symbol(via(elf::R_X86_64_GOTTPOFF)));
                self.asm.add(target.qword(), thread_pointer());
            }
            Reach::TlsGeneralDynamic => {
                self.asm.data16();
                self.asm.lea(Gpr::RDI.qword(), Mem::symbol(via(elf::R_X86_64_TLSGD)));
                self.asm.data16();
                if self.function.settings.uses_plt {
                    self.asm.data16();
                    self.asm.rex64();
                    self.asm.call(relocated(Referent::TlsResolver, elf::R_X86_64_PLT32));
                } else {
                    let entry = relocated(Referent::TlsResolver, elf::R_X86_64_GOTPCRELX);
                    self.asm.rex64();
                    self.asm.call(Mem::symbol(entry).qword());
                }
                return self.commit(dst, Gpr::RAX);
            }
        }
        self.commit(dst, target);
    }

    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        stored: Stored,
        dst: Reg,
        [pointer, value, expected]: [Operand; 3],
    ) {
        let (memory, size) = (Mem::at(ADDRESS, 0), size_of_bytes(stored.size()));
        self.load(Type::I64, ADDRESS, pointer);
        self.load(stored.ty(), VALUE, value);
        let mut old = VALUE;
        match op {
            AtomicOp::Exchange => self.asm.sized(size).xchg(memory, VALUE),
            AtomicOp::Add => self.asm.sized(size).lock_xadd(memory, VALUE),
            AtomicOp::CompareExchange => {
                old = Gpr::RAX;
                self.load(stored.ty(), old, expected);
                self.asm.sized(size).lock_cmpxchg(memory, VALUE);
            }
        }
        let target = self.target(dst);
        self.widen(stored, Size::Dword, target, RegMem::Reg(old));
        self.commit(dst, target);
    }

    pub(super) fn fence(&mut self, ordering: Ordering) {
        // The processor keeps every other order by itself.
        if ordering == Ordering::Sequential {
            self.asm.mfence();
        }
    }
}

/// The first word of a thread's control block, which points to itself.
pub(super) fn thread_pointer() -> Mem {
    Mem::absolute(0).segment(FS)
}
