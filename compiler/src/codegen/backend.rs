//! Takes a unit's items in order, and sends each function through the pipeline.

use std::time::{Duration, Instant};

use super::code::Store;
use super::place::{self, Definition};
use super::{Error, Options, Output, canary};
use crate::arch::{aarch64, powerpc, x86};
use crate::ir::{self, Batch, Function, Item, Printer, Symbol, SymbolId, SymbolNames};
use crate::opt::{self, Optimiser};
use crate::regalloc::{Allocator, Machine};
use crate::target::Arch;

/// The alignment of optimised functions.
const FETCH_BLOCK: u32 = 16;

/// A target's instruction selector.
pub(crate) trait Selector: Send {
    fn machine(&self) -> &'static Machine;

    /// Appends the function's code to `store`; an error is a message about the function.
    fn emit(
        &mut self,
        function: &mut Function,
        allocator: &mut Allocator,
        store: &mut Store,
    ) -> Result<(), String>;
}

pub(crate) struct Backend<'a> {
    options: &'a Options,
    names: SymbolNames,
    optimiser: Optimiser,
    allocator: Allocator,
    selector: Box<dyn Selector>,
    store: Store,
    definitions: Vec<Definition>,
    errors: Vec<Error>,
    ir: String,
    elapsed: Duration,
}

impl<'a> Backend<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        let selector: Box<dyn Selector> = match options.target.arch {
            Arch::Aarch64 => Box::new(aarch64::Selector::new(options)),
            Arch::PowerPc => Box::new(powerpc::Selector::new(options)),
            Arch::X86_64 => Box::new(x86::Selector::new(options)),
        };
        let mut allocator = Allocator::new(selector.machine());
        // Go's assembler follows the stack pointer down the text.
        if options.is_for_go {
            allocator.pin_prologues();
        }
        Self {
            options,
            names: SymbolNames::default(),
            optimiser: Optimiser::new(options.target),
            allocator,
            selector,
            store: Store::default(),
            definitions: Vec::new(),
            errors: Vec::new(),
            ir: String::new(),
            elapsed: Duration::ZERO,
        }
    }

    pub(crate) fn consume(&mut self, batch: Batch) {
        let start = Instant::now();
        self.names.extend_from(&batch.names, 0);
        for item in batch.items {
            if let Item::Data { symbol, data, .. } = &item
                && self.options.optimizes
            {
                self.optimiser.note_data(*symbol, data);
            }
            let definition = match item {
                Item::Function { symbol, mut placement, body } => {
                    let settings = body.settings;
                    let Some(code) = self.function(symbol, *body) else { continue };
                    let by_default = if settings.optimizes() { FETCH_BLOCK } else { 1 };
                    placement.align =
                        placement.align.max(settings.function_align.unwrap_or(by_default));
                    Definition::Code { symbol, placement, code }
                }
                Item::Assembly { text, loc, position } => {
                    let shares =
                        self.store.embedder.declaration(&text, position, self.options.target);
                    Definition::Assembly { text, loc, position: position.unwrap_or(0), shares }
                }
                other => Definition::Other(other),
            };
            self.definitions.push(definition);
        }
        self.elapsed += start.elapsed();
    }

    /// Returns the index of the function's code in the store.
    fn function(&mut self, symbol: SymbolId, mut function: Function) -> Option<usize> {
        ir::verify(&function, "lowering");
        if function.settings.optimizes() {
            self.optimiser.optimise(symbol, &mut function);
        } else {
            opt::promote_register_variables(&mut function, self.options.target);
        }
        canary::add(&mut function, self.options.target);
        if self.options.print_ir {
            self.ir += &Printer { symbol, function: &function, names: &self.names }.to_string();
        }
        self.store.embedder.waiting.clear();
        match self.selector.emit(&mut function, &mut self.allocator, &mut self.store) {
            Ok(()) => Some(self.store.len() - 1),
            Err(message) => {
                self.errors.push(Error { loc: function.loc, message });
                None
            }
        }
    }

    pub(crate) fn finish(mut self, symbols: &[Symbol]) -> Output {
        let start = Instant::now();
        let unit = place::Unit {
            options: self.options,
            machine: self.selector.machine(),
            names: &self.names,
            symbols,
            store: &self.store,
            definitions: &self.definitions,
        };
        let (object, map, embedded) = unit.into_object(&mut self.errors);
        Output {
            object,
            map,
            embedded,
            errors: self.errors,
            ir: self.ir,
            elapsed: self.elapsed + start.elapsed(),
        }
    }
}
