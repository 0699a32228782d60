//! Runs AArch64 code under QEMU, through `loader.c`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rcc_isa::aarch64::Assembler;
use rcc_isa::unwind::Frame;
use rcc_isa::{Address, Label};

/// Beyond the reach of a `bl` from the loader's functions.
pub const FAR: u64 = 0x20_0000_0000;
/// Within it.
pub const NEAR: u64 = 0x400_0000;

static LOADER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    let (draft, loader) =
        (folder.join(format!("loader-{}", std::process::id())), folder.join("loader"));
    let mut gcc = Command::new("aarch64-linux-gnu-gcc");
    gcc.args(["-static", "-no-pie", "-xc", "-", "-lm", "-o"]).arg(&draft);
    output_of(&mut gcc, include_bytes!("loader.c"));
    std::fs::rename(draft, &loader).unwrap();
    loader
});

/// The loader's `fmod` and `register_above`.
pub static FUNCTIONS: LazyLock<[Address; 2]> = LazyLock::new(|| loader(&[], &[])[0].map(Address));

pub fn output_of(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child =
        child.unwrap_or_else(|error| panic!("{command:?}: {error}; see tests/packages.txt"));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    assert!(output.status.success(), "{command:?}: {}", output.status);
    output.stdout
}

fn loader(arguments: &[&str], input: &[u8]) -> Vec<[u64; 2]> {
    let output = output_of(Command::new("qemu-aarch64").arg(&*LOADER).args(arguments), input);
    let numbers: Vec<_> = output.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect();
    numbers.as_chunks().0.to_vec()
}

/// Finished code.
pub struct Image {
    pub asm: Assembler,
    pub base: u64,
    pub code: Vec<u8>,
}

impl Image {
    pub fn new(mut asm: Assembler, base: u64) -> Self {
        let mut code = Vec::new();
        asm.set_base(base);
        asm.finish(&mut code).unwrap();
        Self { asm, base, code }
    }

    /// What each call leaves in `x0` and `x1`.
    pub fn run(&self, frames: &[Frame], calls: &[(Label, [u64; 2])]) -> Vec<[u64; 2]> {
        let number = |number: usize| (number as u64).to_le_bytes();
        let mut input =
            [&self.base.to_le_bytes(), &number(self.code.len()), &self.code[..]].concat();
        input.extend(number(frames.len()));
        for frame in frames {
            let table = frame.eh_frame(Address(self.base), |it| self.asm.offset(it)).unwrap();
            input.extend([&number(table.len()), &table[..]].concat());
        }
        input.extend(number(calls.len()));
        for &(entry, [first, second]) in calls {
            let entry = self.asm.offset(entry).unwrap().into();
            input.extend([entry, first, second].into_iter().flat_map(u64::to_le_bytes));
        }
        let results = loader(&["run"], &input);
        assert_eq!(results.len(), calls.len());
        results
    }
}

/// Cases that each leave a known value in `x0`.
#[derive(Default)]
pub struct Cases {
    pub asm: Assembler,
    calls: Vec<(Label, [u64; 2])>,
    expected: Vec<u64>,
}

impl Cases {
    /// Adds a function, and gives it `argument` in `x0`.
    pub fn add(&mut self, argument: u64, expected: u64, body: impl FnOnce(&mut Assembler)) {
        let entry = self.asm.here();
        body(&mut self.asm);
        self.asm.ret();
        self.call(entry, argument, expected);
    }

    pub fn call(&mut self, entry: Label, argument: u64, expected: u64) {
        self.calls.push((entry, [argument, 0]));
        self.expected.push(expected);
    }

    #[track_caller]
    pub fn check(self) {
        let results = Image::new(self.asm, FAR).run(&[], &self.calls);
        for (index, ([found, _], expected)) in results.into_iter().zip(self.expected).enumerate() {
            assert_eq!(found, expected, "case {index}: {found:#x} is not {expected:#x}");
        }
    }
}
