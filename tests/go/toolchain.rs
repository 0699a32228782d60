//! Assembles a file with Go's assembler and with rcc, and reads the symbols of each result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use iced_x86::{Decoder, Instruction, OpKind};
use libtest_mimic::Failed;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use rcc_tests::process::Process;
use rcc_tests::toolchain;

/// A function or a variable.
#[derive(Debug, Default)]
pub struct Symbol {
    pub is_function: bool,
    pub bytes: Vec<u8>,
    /// By the offset of its field, what a relocation refers to and how far into it. Within code,
    /// that counts from the end of the field, as in ELF.
    pub references: BTreeMap<u64, (String, i64)>,
}

/// By name, without `<>`.
pub type Symbols = BTreeMap<String, Symbol>;

#[derive(Clone)]
pub struct Go {
    command: String,
    pub root: PathBuf,
}

/// A file, with its package and the folder of its `go_asm.h`, which also takes the objects.
pub struct Input<'a> {
    pub path: &'a Path,
    pub package: &'a str,
    pub scratch: &'a Path,
}

impl Go {
    pub fn find() -> Result<Self, String> {
        let command = env::var("GO").unwrap_or("go".into());
        let root = Process::new([&command, "env", "GOROOT"]).run()?.trim().into();
        Ok(Self { command, root })
    }

    pub fn command(&self) -> Process {
        Process::new([&self.command])
            .with_variable("GOARCH", "amd64")
            .with_variable("GOOS", "linux")
    }

    fn with_files(&self, assembler: Process, input: &Input) -> Process {
        let includes =
            assembler.arg("-I").arg(self.root.join("pkg/include")).arg("-I").arg(input.scratch);
        includes.arg("-o").arg(input.scratch.join("out.o")).arg(input.path)
    }

    /// The symbols in the listing of `go tool asm`.
    pub fn assemble(&self, input: &Input) -> Result<Symbols, Failed> {
        let assembler = self.command().args(["tool", "asm", "-e", "-S", "-p", input.package]);
        let output = self.with_files(assembler, input).output()?;
        let listing =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !output.status.success() {
            let is_message = |line: &&str| !line.starts_with('\t') && !line.contains(" STEXT");
            return Err(Vec::from_iter(listing.lines().filter(is_message)).join("\n").into());
        }
        // Before Go 1.20, the listing has `""` for the package.
        Ok(read_listing(&listing.replace("\"\".", &format!("{}.", input.package))))
    }

    /// The symbols in rcc's object.
    pub fn assemble_with_rcc(&self, input: &Input) -> Result<Symbols, Failed> {
        let rcc = toolchain::Target::X86_64.rcc().args(["-x", "go-asm", "-c"]);
        self.with_files(rcc.arg(format!("-fgo-package={}", input.package)), input).run()?;
        Ok(read_object(&object::File::parse(&*fs::read(input.scratch.join("out.o"))?)?)?)
    }
}

fn read_listing(listing: &str) -> Symbols {
    let (mut symbols, mut name) = (Symbols::new(), String::new());
    for line in listing.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let symbol = symbols.entry(name.clone()).or_default();
        match words[..] {
            [first, kind, ..] if !line.starts_with('\t') => {
                let size = words.iter().find_map(|word| word.strip_prefix("size=")?.parse().ok());
                let (is_function, bytes) = (kind.starts_with("STEXT"), vec![0; size.unwrap_or(0)]);
                name = first.into();
                symbols.insert(name.clone(), Symbol { is_function, bytes, ..Symbol::default() });
            }
            ["rel", field, _, target] => {
                let [(offset, width), (target, addend)] =
                    [field, target].map(|it| it.rsplit_once('+').unwrap());
                let addend =
                    addend.parse::<i64>().unwrap() - if symbol.is_function { 4 } else { 0 };
                symbol.references.extend(
                    (width != "0").then(|| (offset.parse().unwrap(), (target.into(), addend))),
                );
            }
            [offset, second, ..] if second.len() == 2 => {
                let offset = usize::from_str_radix(&offset[2..], 16).unwrap();
                let hex = line[1..].split("  ").next().unwrap().split(' ').skip(1);
                for (byte, hex) in symbol.bytes[offset..].iter_mut().zip(hex) {
                    *byte = u8::from_str_radix(hex, 16).unwrap();
                }
            }
            _ => {}
        }
    }
    symbols
}

fn read_object(file: &object::File) -> object::Result<Symbols> {
    let name_of =
        |symbol: &object::Symbol| symbol.name().map(|name| name.trim_end_matches("<>").to_owned());
    let functions = file.symbols().filter(|it| it.kind() == SymbolKind::Text);
    let functions: BTreeMap<_, _> =
        functions.map(|it| Ok((it.address(), name_of(&it)?))).collect::<object::Result<_>>()?;
    let mut symbols = Symbols::new();
    for symbol in
        file.symbols().filter(|it| matches!(it.kind(), SymbolKind::Text | SymbolKind::Data))
    {
        let Some(section) = symbol.section_index() else { continue };
        let (section, start, size) =
            (file.section_by_index(section)?, symbol.address(), symbol.size());
        let bytes = section.data_range(start, size)?.map_or(vec![0; size as usize], Vec::from);
        let is_function = symbol.kind() == SymbolKind::Text;
        let mut references =
            if is_function { resolved_uses(&bytes, start, &functions) } else { BTreeMap::new() };
        for (offset, relocation) in
            section.relocations().filter(|it| (start..start + size).contains(&it.0))
        {
            let RelocationTarget::Symbol(target) = relocation.target() else { continue };
            references.insert(
                offset - start,
                (name_of(&file.symbol_by_index(target)?)?, relocation.addend()),
            );
        }
        symbols.insert(name_of(&symbol)?, Symbol { is_function, bytes, references });
    }
    Ok(symbols)
}

/// The uses of file-local functions, for which Go has a relocation and rcc needs none.
fn resolved_uses(
    code: &[u8],
    start: u64,
    functions: &BTreeMap<u64, String>,
) -> BTreeMap<u64, (String, i64)> {
    let reference = |instruction: Instruction| {
        let is_branch = instruction.op0_kind() == OpKind::NearBranch64;
        let target = if is_branch {
            instruction.near_branch64()
        } else {
            instruction.ip_rel_memory_address()
        };
        // A field that holds zero is left to a relocation.
        let is_open = !is_branch
            && (!instruction.is_ip_rel_memory_operand() || target == instruction.next_ip());
        let name = functions.get(&target).filter(|_| target != start && !is_open)?;
        Some((instruction.next_ip() - 1 - start, (name.clone(), -4)))
    };
    Decoder::with_ip(64, code, start, 0).into_iter().filter_map(reference).collect()
}
