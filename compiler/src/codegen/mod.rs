//! The code generator: IR in, object out.
//!
//! Each function goes through three steps. An allocator gives every virtual register a home
//! ([`crate::regalloc`]), [`frame`] lays out the stack, and the target's selector emits instructions that
//! reach those homes. The code waits in a [`code::Store`] until the unit ends; only then is it known
//! which definitions are used, and [`place`] puts those into the object.

pub(crate) mod asm;
pub(crate) mod backend;
mod canary;
pub(crate) mod code;
pub(crate) mod frame;
mod hardening;
pub(crate) mod load_store;
mod map;
mod place;
pub(crate) mod switch;
pub(crate) mod transfer;

use std::sync::{Mutex, mpsc};
use std::thread;

use backend::Backend;
pub(crate) use frame::SlotPlace;
pub(crate) use map::{DescribedFrame, Map, PlacedFunction};

use crate::ir::{Batch, Unit};
use crate::object::Object;
use crate::source::Loc;
use crate::target::{Hardening, RelocationModel, Target};

/// The register in which Go assembly keeps the stack pointer of C code.
pub(crate) const GO_STACK_POINTER: rcc_isa::x86_64::Gpr = rcc_isa::x86_64::Gpr::R14;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options {
    pub(crate) target: Target,
    /// The command line asks for optimisation. Each function has its own say.
    pub(crate) optimizes: bool,
    pub(crate) relocation_model: RelocationModel,
    /// Gives each function a section of its own.
    pub(crate) function_sections: bool,
    /// Gives each static object a section of its own.
    pub(crate) data_sections: bool,
    /// Puts string literals where the linker merges equal ones.
    pub(crate) merges_strings: bool,
    /// `-mvzeroupper`.
    pub(crate) clears_upper_halves: bool,
    /// Lets a function that calls nothing use the memory just below the stack pointer.
    pub(crate) red_zone: bool,
    /// Leaves [`GO_STACK_POINTER`] unused.
    pub(crate) is_for_go: bool,
    /// What the object claims of all its code.
    pub(crate) hardening: Hardening,
    /// Fills [`Output::ir`].
    pub(crate) print_ir: bool,
    /// Fills it with the SSA form of optimised functions instead.
    pub(crate) print_ssa: bool,
    /// With `print_ssa`, also with their form after each pass.
    pub(crate) dump_passes: bool,
    /// How many changes the optimiser may make.
    pub(crate) change_limit: Option<u64>,
    /// Lets a large unit's code be generated beside its parsing. The output is the same.
    pub(crate) second_thread: bool,
}

impl Options {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            target,
            optimizes: false,
            relocation_model: RelocationModel::default(),
            function_sections: false,
            data_sections: false,
            merges_strings: true,
            clears_upper_halves: true,
            red_zone: true,
            is_for_go: false,
            hardening: Hardening::default(),
            print_ir: false,
            print_ssa: false,
            dump_passes: false,
            change_limit: None,
            second_thread: true,
        }
    }
}

/// Something in the source that no code can be generated for.
#[derive(Debug)]
pub(crate) struct Error {
    pub(crate) loc: Loc,
    pub(crate) message: String,
}

pub(crate) struct Output {
    /// Incomplete if there are errors.
    pub(crate) object: Object,
    pub(crate) map: Map,
    /// The texts of `asm` that are yet to be assembled into the object.
    pub(crate) embedded: Vec<crate::asm::Embedded>,
    pub(crate) errors: Vec<Error>,
    pub(crate) ir: String,
    /// The time spent generating code, on whichever thread.
    pub(crate) elapsed: std::time::Duration,
}

/// Generates code for what `front_end` adds to a unit.
pub(crate) fn compile(options: &Options, front_end: impl FnOnce(&mut Unit)) -> Output {
    /// Bounds the memory that waiting IR takes when the front end is the faster thread.
    const WAITING_BATCHES: usize = 8;

    let shared = Mutex::new(Backend::new(options));
    let backend = || shared.lock().expect("the code generator has stopped");
    let (last, symbols) = thread::scope(|scope| {
        let (mut may_start, mut worker) = (options.second_thread, None);
        // A small unit never fills a batch, and so never pays for a thread.
        let mut consume = |batch: Batch| {
            if std::mem::take(&mut may_start) {
                let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES);
                let work = move || batches.iter().for_each(|batch| backend().consume(batch));
                // If the system refuses a thread, this one does the work.
                worker = thread::Builder::new().spawn_scoped(scope, work).ok().map(|_| sender);
            }
            match &worker {
                Some(sender) => sender.send(batch).expect("the code generator has stopped"),
                None => backend().consume(batch),
            }
        };
        let mut unit = Unit::new(&mut consume);
        front_end(&mut unit);
        unit.finish()
    });
    let mut backend = shared.into_inner().expect("the code generator has stopped");
    backend.consume(last);
    backend.finish(&symbols)
}
