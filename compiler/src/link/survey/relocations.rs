//! Checks each relocation: how it uses a symbol, against where that symbol will be.

use std::cell::RefCell;

use ::object::read::elf::Sym as _;
use rustc_hash::{FxHashMap, FxHashSet};

use super::object_file::Part;
use super::symbols::{Definition, Demand, Symbol, Visibility};
use super::{Context, Library, ObjectFile, Survey, agreement};
use crate::link::elf_file::{LE, Rela, Sym};
use crate::link::fault::{Fault, Outcome};
use crate::link::request::Symbolic;
use crate::link::{Product, shown};
use crate::object::elf;
use crate::target::Arch;

/// What a relocation does with its symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Call,
    /// Takes the address from the global offset table.
    Slot,
    /// The same, but on x86-64 with no promise that the instruction may be rewritten.
    PlainSlot,
    /// Holds the address.
    Pointer,
    /// Holds the address in fewer bits.
    ShortPointer,
    /// Holds the distance to it, or a part of that.
    Distance,
    /// The models of thread-local storage, from the most general on.
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
    /// x86-64's other dialect of the dynamic models.
    Descriptor,
    Nothing,
    Unusual,
}

/// Where a symbol will be when the program runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// In the output.
    Own,
    /// In the output, which is a shared library, unless another module has one of this name.
    Preemptible,
    Imported,
    /// Wherever the dynamic loader may find it.
    Open,
    /// At this number. A weak symbol that nothing defines is at zero.
    Absolute(u64),
    /// Nowhere, which the embedded linker reports.
    Missing,
}

fn use_on_x86_64(kind: elf::RelocationType) -> Use {
    match kind {
        elf::R_X86_64_NONE => Use::Nothing,
        elf::R_X86_64_PLT32 => Use::Call,
        elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX => Use::Slot,
        elf::R_X86_64_GOTPCREL => Use::PlainSlot,
        elf::R_X86_64_64 => Use::Pointer,
        elf::R_X86_64_32 | elf::R_X86_64_32S => Use::ShortPointer,
        elf::R_X86_64_PC32 => Use::Distance,
        elf::R_X86_64_TLSGD => Use::GeneralDynamic,
        elf::R_X86_64_TLSLD | elf::R_X86_64_DTPOFF32 => Use::LocalDynamic,
        elf::R_X86_64_GOTTPOFF => Use::InitialExec,
        elf::R_X86_64_TPOFF32 => Use::LocalExec,
        elf::R_X86_64_GOTPC32_TLSDESC | elf::R_X86_64_TLSDESC_CALL => Use::Descriptor,
        _ => Use::Unusual,
    }
}

fn use_on_aarch64(kind: elf::RelocationType) -> Use {
    match kind {
        elf::R_AARCH64_NONE => Use::Nothing,
        elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26 => Use::Call,
        elf::R_AARCH64_ADR_GOT_PAGE
        | elf::R_AARCH64_LD64_GOT_LO12_NC
        | elf::R_AARCH64_LD64_GOTPAGE_LO15 => Use::Slot,
        elf::R_AARCH64_ABS64 => Use::Pointer,
        elf::R_AARCH64_ABS32 => Use::ShortPointer,
        elf::R_AARCH64_PREL32
        | elf::R_AARCH64_ADR_PREL_PG_HI21
        | elf::R_AARCH64_ADD_ABS_LO12_NC
        | elf::R_AARCH64_LDST8_ABS_LO12_NC
        | elf::R_AARCH64_LDST16_ABS_LO12_NC
        | elf::R_AARCH64_LDST32_ABS_LO12_NC
        | elf::R_AARCH64_LDST64_ABS_LO12_NC
        | elf::R_AARCH64_LDST128_ABS_LO12_NC => Use::Distance,
        elf::R_AARCH64_TLSDESC_ADR_PAGE21
        | elf::R_AARCH64_TLSDESC_LD64_LO12
        | elf::R_AARCH64_TLSDESC_ADD_LO12
        | elf::R_AARCH64_TLSDESC_CALL => Use::GeneralDynamic,
        elf::R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 | elf::R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC => {
            Use::InitialExec
        }
        elf::R_AARCH64_TLSLE_ADD_TPREL_HI12 | elf::R_AARCH64_TLSLE_ADD_TPREL_LO12_NC => {
            Use::LocalExec
        }
        _ => Use::Unusual,
    }
}

impl Use {
    /// How many bytes the relocation takes, at least.
    fn least_size(self) -> u64 {
        match self {
            Self::Nothing => 0,
            Self::Unusual | Self::Descriptor => 1,
            Self::Pointer => 8,
            _ => 4,
        }
    }

    fn is_thread_local(self) -> bool {
        matches!(
            self,
            Self::GeneralDynamic
                | Self::LocalDynamic
                | Self::InitialExec
                | Self::LocalExec
                | Self::Descriptor
        )
    }
}

#[derive(Clone, Copy)]
enum Verdict {
    Proven,
    Unproven,
    /// Right only if the linker leaves the instruction as it is.
    Unrelaxed,
    /// Right if the dynamic loader, not the linker, fills it in.
    ForLoader,
    /// GNU ld is expected to refuse it, or to have the dynamic loader write to code.
    NotPositionIndependent,
    Beyond(&'static str),
}

/// One relocation, as the rules see it.
struct Site<'a> {
    usage: Use,
    place: Place,
    part: &'a Part,
    /// `None` for a local symbol.
    symbol: Option<&'a Symbol>,
}

struct Rules<'a> {
    context: Context<'a>,
    libraries: &'a [Library],
    is_dynamic: bool,
    /// What is known of copying each of the libraries' variables.
    copies: RefCell<FxHashMap<*const Sym, Verdict>>,
}

pub(super) fn check(context: Context, survey: &mut Survey) -> Outcome {
    let rules = Rules {
        context,
        libraries: &survey.libraries,
        is_dynamic: survey.is_dynamic(context.request),
        copies: RefCell::default(),
    };
    let use_of = if survey.target.arch == Arch::X86_64 { use_on_x86_64 } else { use_on_aarch64 };
    let (mut is_unrelaxed, mut missing) = (false, FxHashSet::default());
    for (number, object) in survey.objects.iter_mut().enumerate() {
        let mut to_complete = Vec::new();
        for part in object.parts.iter().filter(|part| part.has(elf::SHF_ALLOC)) {
            let mut needs_loader = false;
            for relocation in part.relocations {
                let (index, usage) =
                    (relocation.r_sym(LE, false) as usize, use_of(relocation.r_type(LE, false)));
                let is_within =
                    relocation.r_offset.get(LE).saturating_add(usage.least_size()) <= part.size();
                let target = object.ids.get(index).zip(object.symbols.symbols().get(index));
                let Some((&id, entry)) = target.filter(|_| is_within) else {
                    return Err(Fault::Suspect(format!("'{}' is damaged", object.name)));
                };
                let symbol = id.map(|id| &survey.symbols[id]);
                let site = Site { usage, place: rules.place_of(symbol, entry), part, symbol };
                let verdict = rules.enforce(&site, object, entry)?;
                is_unrelaxed |= matches!(verdict, Verdict::Unrelaxed);
                needs_loader |= matches!(verdict, Verdict::ForLoader);
                let (Some(id), place) = (id, site.place) else { continue };
                let symbol = &mut survey.symbols[id];
                symbol.is_used = true;
                if matches!(place, Place::Preemptible | Place::Imported | Place::Open) {
                    symbol.has_stub |= usage == Use::Call;
                    symbol.has_slot |= matches!(usage, Use::Slot | Use::PlainSlot | Use::Unusual);
                }
                // Calls of this function are rewritten in a static program.
                let is_missing = matches!(place, Place::Missing | Place::Open)
                    && !entry.is_weak()
                    && symbol.name != b"__tls_get_addr";
                if is_missing && missing.insert(id) {
                    survey.notes.missing.push((symbol.name, number));
                }
            }
            to_complete.extend(needs_loader.then_some(*part));
        }
        for part in to_complete {
            object
                .let_loader_write(&part)
                .ok_or_else(|| Fault::Suspect(format!("'{}' is damaged", object.name)))?;
        }
        if survey.target.arch == Arch::X86_64 {
            survey.notes.debug_offsets.extend(debug_offsets(object).map(|it| (number, it)));
        }
    }
    survey.notes.options.extend(is_unrelaxed.then(|| "--no-relax".into()));
    Ok(())
}

fn debug_offsets(object: &ObjectFile) -> impl Iterator<Item = &'static Rela> {
    let has_thread_locals = object.parts.iter().any(|part| part.has(elf::SHF_TLS));
    let unloaded =
        object.parts.iter().filter(move |part| has_thread_locals && !part.has(elf::SHF_ALLOC));
    let is_offset = |it: &&Rela| {
        matches!(it.r_type(LE, false), elf::R_X86_64_DTPOFF32 | elf::R_X86_64_DTPOFF64)
    };
    unloaded.flat_map(|part| part.relocations).filter(is_offset)
}

impl Rules<'_> {
    fn place_of(&self, symbol: Option<&Symbol>, entry: &Sym) -> Place {
        let request = self.context.request;
        let fixed = |entry: &Sym| {
            Some(Place::Absolute(entry.st_value(LE)))
                .filter(|_| entry.is_absolute(LE) || entry.is_undefined(LE))
        };
        let Some(symbol) = symbol else { return fixed(entry).unwrap_or(Place::Own) };
        let (is_shared, is_wide) =
            (request.product == Product::Shared, symbol.visibility == Visibility::Default);
        match symbol.definition {
            Some(definition) => {
                let is_bound = match request.symbolic {
                    Symbolic::None => false,
                    Symbolic::Functions => {
                        matches!(definition.entry.st_type(), elf::STT_FUNC | elf::STT_NOTYPE)
                            && !definition.entry.is_absolute(LE)
                    }
                    Symbolic::All => true,
                };
                if is_shared && is_wide && !is_bound {
                    Place::Preemptible
                } else {
                    fixed(definition.entry).unwrap_or(Place::Own)
                }
            }
            None if symbol.is_provided => Place::Own,
            None if !symbol.is_undefined() => Place::Imported,
            None if symbol.from_objects == Demand::Strong && !(is_shared && is_wide) => {
                Place::Missing
            }
            None if self.is_dynamic && is_wide => Place::Open,
            None => Place::Absolute(0),
        }
    }

    /// Returns the verdict if the embedded linker may go on.
    fn enforce(&self, site: &Site, object: &ObjectFile, entry: &Sym) -> Outcome<Verdict> {
        if let Some(symbol) = site.symbol
            && let Some(definition) = symbol.definition.or(symbol.import)
            && (definition.entry.st_type() == elf::STT_TLS) != site.usage.is_thread_local()
            && !matches!(site.usage, Use::Nothing | Use::Unusual)
        {
            return Err(agreement::mismatch(object, symbol));
        }
        let verdict = self.judge(site);
        let is_trusted =
            object.is_from_toolchain() && matches!(site.place, Place::Absolute(0) | Place::Open);
        if matches!(verdict, Verdict::Proven) || is_trusted {
            return Ok(Verdict::Proven);
        }
        let target = match object.name_of(entry) {
            [] => object.parts.get(usize::from(entry.st_shndx(LE).0)).map_or(&[][..], |it| it.name),
            name => name,
        };
        let reference =
            format!("reference to '{}' in the section '{}'", shown(target), shown(site.part.name));
        let whole = format!("the {reference} of '{}'", object.name);
        match verdict {
            Verdict::NotPositionIndependent => Err(Fault::Suspect(format!(
                "{whole} is not position-independent; recompile with -fPIC"
            ))),
            Verdict::Beyond(reason) => Err(Fault::Beyond(format!("{whole} {reason}"))),
            _ => {
                self.context.doubt_in(object, || format!("an unusual {reference}"))?;
                Ok(verdict)
            }
        }
    }

    fn judge(&self, site: &Site) -> Verdict {
        let request = self.context.request;
        let is_movable =
            matches!(request.product, Product::Pie | Product::StaticPie | Product::Shared);
        let is_shared = request.product == Product::Shared;
        match (site.usage, site.place) {
            (Use::Nothing, _) | (_, Place::Missing) => Verdict::Proven,
            (Use::Unusual, _) => Verdict::Unproven,
            (usage, _) if usage.is_thread_local() => self.judge_thread_local(site),
            (_, Place::Absolute(value)) => self.judge_absolute(site, value, is_movable),
            // In a shared library, the address may have to be that of a program's copy or stub.
            (Use::Slot | Use::PlainSlot | Use::Pointer, Place::Own)
                if is_shared
                    && site.symbol.is_some_and(|it| it.visibility == Visibility::Protected)
                    && (site.part.has(elf::SHF_WRITE) || site.usage != Use::Pointer) =>
            {
                Verdict::Unproven
            }
            (Use::Call | Use::Slot | Use::PlainSlot, _) | (Use::Distance, Place::Own) => {
                Verdict::Proven
            }
            // GNU ld leaves it null for good.
            (Use::Pointer, Place::Open) if !is_movable => Verdict::Unproven,
            (Use::Pointer, _) if site.part.has(elf::SHF_WRITE) => Verdict::Proven,
            (Use::Pointer | Use::ShortPointer, _) if is_movable => Verdict::NotPositionIndependent,
            (_, Place::Own) => Verdict::Proven,
            // A version script may still make the symbol local.
            (_, Place::Preemptible) if !request.version_scripts.is_empty() => Verdict::Unproven,
            _ if is_shared => Verdict::NotPositionIndependent,
            _ if site.part.has(elf::SHF_WRITE) => {
                Verdict::Beyond("is too short for an address in a shared library")
            }
            (_, Place::Open) if is_movable => Verdict::NotPositionIndependent,
            (_, Place::Open) => Verdict::Unproven,
            _ => self.judge_copy(site),
        }
    }

    /// A program's code uses something of a shared library as if it were the program's own.
    fn judge_copy(&self, site: &Site) -> Verdict {
        let Some(import) = site.symbol.and_then(|symbol| symbol.import) else {
            return Verdict::Unproven;
        };
        match import.entry.st_type() {
            elf::STT_OBJECT if Visibility::of(import.entry) != Visibility::Default => {
                Verdict::Beyond("would copy a library's protected variable")
            }
            elf::STT_OBJECT if !self.libraries[import.file].file.is_writable(import.entry) => {
                // The embedded linker's copy of a constant is writable.
                Verdict::Unproven
            }
            elf::STT_OBJECT if import.entry.st_size(LE) > 0 => self.judge_aliases(import),
            elf::STT_OBJECT => Verdict::Beyond("would copy a variable of no size"),
            _ if site.usage == Use::Pointer && site.part.name.starts_with(b".rodata") => {
                Verdict::ForLoader
            }
            _ => Verdict::Beyond("needs one address for a library's function in all modules"),
        }
    }

    /// The embedded linker gives the copy to every symbol at the variable's address.
    fn judge_aliases(&self, import: Definition) -> Verdict {
        let judge = || {
            let aliases = Vec::from_iter(self.libraries[import.file].file.aliases(import.entry));
            if aliases.iter().any(|alias| alias.st_size(LE) > import.entry.st_size(LE)) {
                Verdict::Beyond("would copy only the start of a library's variable")
            } else if aliases.iter().filter(|alias| !alias.is_weak()).count() > 1 {
                Verdict::Unproven
            } else {
                Verdict::Proven
            }
        };
        *self.copies.borrow_mut().entry(import.entry).or_insert_with(judge)
    }

    /// The embedded linker may turn the use of a slot into that of a distance or of 32 bits.
    fn judge_absolute(&self, site: &Site, value: u64, is_movable: bool) -> Verdict {
        let is_x86 = self.context.system.target.arch == Arch::X86_64;
        let is_small = i32::try_from(value).is_ok();
        let is_null = site.symbol.is_some_and(|symbol| symbol.definition.is_none());
        match site.usage {
            Use::Pointer => Verdict::Proven,
            Use::Slot if !is_x86 || is_small => Verdict::Proven,
            Use::Slot if !self.is_dynamic => Verdict::Beyond("is to a number of more than 31 bits"),
            Use::Slot | Use::PlainSlot => Verdict::Unrelaxed,
            // AArch64's ABI makes such a call do nothing.
            Use::Call if is_null => {
                if is_x86 {
                    Verdict::Proven
                } else {
                    Verdict::Unproven
                }
            }
            _ if is_movable => Verdict::NotPositionIndependent,
            _ => Verdict::Proven,
        }
    }

    fn judge_thread_local(&self, site: &Site) -> Verdict {
        let request = self.context.request;
        let is_shared = request.product == Product::Shared;
        let is_base = site.symbol.is_some_and(|symbol| symbol.is_provided);
        match (site.usage, site.place) {
            (Use::LocalExec, _) if is_shared => Verdict::NotPositionIndependent,
            (Use::LocalExec | Use::LocalDynamic, Place::Imported) => {
                Verdict::NotPositionIndependent
            }
            (Use::Descriptor, _) if is_base && !is_shared => {
                Verdict::Beyond("is to the descriptor of a program's thread-locals")
            }
            (Use::Descriptor, _) | (_, Place::Absolute(_)) | (Use::LocalDynamic, Place::Open) => {
                Verdict::Unproven
            }
            (_, Place::Open) if site.symbol.is_some_and(Symbol::is_weakly_needed) => {
                Verdict::Unproven
            }
            // GNU ld binds all but plain variables under this option.
            (_, Place::Preemptible) if request.symbolic == Symbolic::Functions => Verdict::Unproven,
            _ => Verdict::Proven,
        }
    }
}
