//! Takes a unit's items in order, and sends each function through the pipeline.

use std::time::{Duration, Instant};

use super::code::Store;
use super::place::{self, Definition};
use super::{Error, Options, Output, canary};
use crate::arch::{aarch64, powerpc, x86};
use crate::ir::{self, Batch, Function, Item, Placement, Printer, Symbol, SymbolId, SymbolNames};
use crate::opt;
use crate::pipeline::unit::Optimiser;
use crate::regalloc::{Allocator, Machine};
use crate::source::Loc;
use crate::target::{Arch, Optimize};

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

enum Waiting {
    Item(Item),
    /// Its body is with the optimiser.
    Optimised {
        symbol: SymbolId,
        placement: Placement,
        loc: Loc,
    },
}

impl Waiting {
    fn item(&self) -> Option<&Item> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }
}

pub(crate) struct Backend<'a> {
    options: &'a Options,
    names: SymbolNames,
    /// Made for the first function that is optimised. From then on, all items wait for the unit's end.
    optimiser: Option<Optimiser<'a>>,
    waiting: Vec<Waiting>,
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
            optimiser: None,
            waiting: Vec::new(),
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
            match item {
                Item::Function { symbol, placement, body } if body.settings.optimizes() => {
                    ir::verify(&body, "lowering");
                    self.waiting.push(Waiting::Optimised { symbol, placement, loc: body.loc });
                    let optimiser =
                        self.optimiser.get_or_insert_with(|| Optimiser::new(self.options));
                    optimiser.add(symbol, *body, &self.names);
                }
                _ if self.options.optimizes || self.optimiser.is_some() => {
                    self.waiting.push(Waiting::Item(item))
                }
                _ => self.define(item),
            }
        }
        self.elapsed += start.elapsed();
    }

    fn define(&mut self, item: Item) {
        let definition = match item {
            Item::Function { symbol, placement, mut body } => {
                ir::verify(&body, "lowering");
                opt::register::run(&mut body);
                return self.function(symbol, placement, *body);
            }
            Item::Assembly { text, loc, position } => {
                let shares = self.store.embedder.declaration(&text, position, self.options.target);
                Definition::Assembly { text, loc, position: position.unwrap_or(0), shares }
            }
            other => Definition::Other(other),
        };
        self.definitions.push(definition);
    }

    fn function(&mut self, symbol: SymbolId, mut placement: Placement, mut function: Function) {
        canary::add(&mut function, self.options.target);
        if self.options.print_ir && !self.options.print_ssa {
            self.ir += &Printer { symbol, function: &function, names: &self.names }.to_string();
        }
        self.store.embedder.waiting.clear();
        if let Err(message) =
            self.selector.emit(&mut function, &mut self.allocator, &mut self.store)
        {
            return self.errors.push(Error { loc: function.loc, message });
        }
        let settings = function.settings;
        let is_padded = settings.optimizes() && settings.optimize != Optimize::Size;
        let by_default = if is_padded { FETCH_BLOCK } else { 1 };
        placement.align = placement.align.max(settings.function_align.unwrap_or(by_default));
        self.definitions.push(Definition::Code { symbol, placement, code: self.store.len() - 1 });
    }

    /// Defines all that has waited for the end of the unit, in the order of the source.
    fn catch_up(&mut self, symbols: &[Symbol]) {
        let mut waiting = std::mem::take(&mut self.waiting).into_iter();
        if let Some(mut optimiser) = self.optimiser.take() {
            let (names, others) =
                (self.names.clone(), waiting.as_slice().iter().filter_map(Waiting::item));
            let known = optimiser.combine(&others.collect::<Vec<_>>(), symbols, &names);
            let dumps = optimiser.finish(&known, &names, |finished| {
                let Some((symbol, placement, loc)) = waiting.find_map(|it| self.pass(it)) else {
                    return;
                };
                match finished {
                    Some(Ok(function)) => self.function(symbol, placement, function),
                    Some(Err(message)) => self.errors.push(Error { loc, message: message.into() }),
                    None => {}
                }
            });
            self.ir += &dumps;
        }
        waiting.for_each(|it| _ = self.pass(it));
    }

    /// Defines an item, or tells which optimised function comes next.
    fn pass(&mut self, waiting: Waiting) -> Option<(SymbolId, Placement, Loc)> {
        match waiting {
            Waiting::Item(item) => self.define(item),
            Waiting::Optimised { symbol, placement, loc } => return Some((symbol, placement, loc)),
        }
        None
    }

    pub(crate) fn finish(mut self, symbols: &[Symbol]) -> Output {
        let start = Instant::now();
        self.catch_up(symbols);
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
