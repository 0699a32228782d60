//! Looks for instructions that llvm-mc knows and the tables lack.
//!
//! llvm-mc disassembles random words, and words that differ from each form's in a few bits. What it
//! finds within the promised part of the architecture must be matched and decoded.

use std::io;

use fastrand::Rng;

use super::Check;
use crate::report::in_parallel;

const WORDS_PER_BATCH: usize = 40_000;

/// The mnemonics of the 32-bit user instruction set (The Programming Environments Manual,
/// appendix A), less the `o` and `.` variants, what llvm-mc lacks, and those to which it gives
/// the further operands of later processors.
const POWERPC_USER: &str = "add addc adde addi addic addis addme addze and andc andi andis b ba bl bla \
    bc bca bcl bcla bcctr bcctrl bclr bclrl cmpw cmpwi cmplw cmplwi cntlzw crand crandc creqv crnand \
    crnor cror crorc crxor dcba dcbst dcbz divw divwu eieio eqv extsb extsh fabs fadd fadds fcmpo \
    fcmpu fctiw fctiwz fdiv fdivs fmadd fmadds fmr fmsub fmsubs fmul fmuls fnabs fneg fnmadd fnmadds \
    fnmsub fnmsubs fres frsp frsqrte fsel fsqrt fsqrts fsub fsubs icbi isync lbz lbzu lbzux lbzx lfd \
    lfdu lfdux lfdx lfs lfsu lfsux lfsx lha lhau lhaux lhax lhbrx lhz lhzu lhzux lhzx lmw lswi lwarx \
    lwbrx lwz lwzu lwzux lwzx mcrf mcrfs mfcr mffs mfspr mftb mtcrf mtfsb0 mtfsb1 mtspr mulhw mulhwu \
    mulli mullw nand neg nor or orc ori oris rlwimi rlwinm rlwnm slw sraw srawi srw stb stbu stbux \
    stbx stfd stfdu stfdux stfdx stfiwx stfs stfsu stfsux stfsx sth sthbrx sthu sthux sthx stmw stswi \
    stw stwbrx stwcx stwu stwux stwx subf subfc subfe subfic subfme subfze tw twi xor xori xoris \
    li lis mr not sub subc slwi srwi rotlw rotlwi clrlwi bt bf";

pub(super) fn is_promised_on_powerpc(text: &str) -> bool {
    let mnemonic = text.split_whitespace().next().unwrap_or("").trim_end_matches('.');
    let is_listed = |name: &str| POWERPC_USER.split_whitespace().any(|it| it == name);
    is_listed(mnemonic) || mnemonic.strip_suffix('o').is_some_and(is_listed)
}

/// All of Armv8.0 with its atomics and checksums, but for Advanced SIMD and what only a kernel or a
/// debugger can run.
pub(super) fn is_promised_on_aarch64(text: &str) -> bool {
    /// `rprfm` is a later architecture's name for some forms of `prfm`.
    const LEFT_OUT: &str = "mrs msr sys at dc ic tlbi eret drps dcps1 dcps2 dcps3 rprfm";
    /// The scalar floating-point instructions that take only floating-point registers.
    const SCALAR_FLOAT: [&str; 14] = [
        "fmov", "fabs", "fneg", "fsqrt", "frint", "fadd", "fsub", "fmul", "fdiv", "fmax", "fmin",
        "fn", "fmadd", "fmsub",
    ];
    let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let mnemonic = words.next().unwrap_or("");
    let is_register = |word: &str, letters: &[char]| {
        word.strip_prefix(letters).is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
    };
    let has_vector = words.clone().any(|word| is_register(word, &['v']));
    let is_scalar_simd = words.clone().any(|word| is_register(word, &['b', 'h', 's', 'd']))
        && !words.any(|word| word.starts_with(['w', 'x', '[']))
        && !matches!(mnemonic, "fcvt" | "fcsel" | "fcmp" | "fcmpe" | "fccmp" | "fccmpe" | "ldr")
        && (mnemonic == "fmulx" || !SCALAR_FLOAT.iter().any(|it| mnemonic.starts_with(it)));
    !has_vector && !is_scalar_simd && LEFT_OUT.split(' ').all(|it| it != mnemonic)
}

impl Check<'_> {
    pub(super) fn completeness(&self) -> io::Result<()> {
        let batches = if self.options.is_full { 4 } else { 1 };
        in_parallel(self.subject.name, &Vec::from_iter(0..batches), |&seed| {
            let listing = self.disassemble(&mut Rng::with_seed(seed))?;
            let lines = listing.lines().filter_map(|line| line.split("//").next()).map(str::trim);
            let is_wanted =
                |line: &&str| !line.starts_with('.') && (self.subject.is_promised)(line);
            let lines: Vec<_> = lines.filter(|line| !line.is_empty()).filter(is_wanted).collect();
            if lines.is_empty() {
                return Err(io::Error::other("llvm-mc has disassembled nothing"));
            }
            self.report.count("disassembled words", lines.len());
            let encodings = self.llvm.assemble_each(self.subject.llvm_arguments, &lines)?;
            for (line, encoding) in lines.iter().zip(encodings) {
                // llvm-mc refuses some of its own text, whose effect is unpredictable.
                encoding.iter().for_each(|bytes| self.expect(line, bytes));
            }
            Ok(())
        })
    }

    fn disassemble(&self, rng: &mut Rng) -> io::Result<String> {
        let mut input = String::new();
        for _ in 0..WORDS_PER_BATCH {
            let [a, b, c, d] = self.word(rng).to_be_bytes();
            input += &format!("{a} {b} {c} {d}\n");
        }
        let arguments = [self.subject.llvm_arguments, &["--disassemble"]].concat();
        Ok(String::from_utf8_lossy(&self.llvm.run(&arguments, &input)?.stdout).into_owned())
    }

    fn word(&self, rng: &mut Rng) -> u32 {
        let (set, form) = (self.subject.set, rng.usize(..self.table.forms.len()));
        let operands = 0..self.table.forms[form].operand_count();
        let values = operands.map(|it| set.sample(form, it, |least, most| rng.i64(least..=most)));
        match set.instruction(form, &Vec::from_iter(values)).filter(|_| rng.u8(..4) > 0) {
            Some(near) => (0..rng.u8(1..4))
                .fold(u32::from_be_bytes(near.bytes()), |word, _| word ^ 1 << rng.u8(..32)),
            None => rng.u32(..),
        }
    }

    fn expect(&self, line: &str, bytes: &[u8]) {
        let complaint = match self.subject.parse(line) {
            // The manuals call these forms invalid, though llvm-mc reads them.
            Err(rcc_isa::ErrorKind::RepeatedRegister) => return,
            Err(_) if updates_zero(line) => return,
            Err(error) => error.to_string(),
            Ok(ours) if ours.bytes() != bytes => format!("it is {bytes:02x?}, not {ours:?}"),
            Ok(ours) if self.subject.set.decode(ours.bytes()).is_none() => "not decoded".into(),
            Ok(_) => return,
        };
        let (arch, mnemonic) = (self.subject.name, line.split_whitespace().next().unwrap_or(""));
        self.report.fail(format!("{arch} {mnemonic}"), format!("{arch}: `{line}`: {complaint}"));
    }
}

/// Whether `line` is a PowerPC access that would write its address back to `r0`.
fn updates_zero(line: &str) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [mnemonic, _, address] => mnemonic.ends_with('u') && address.ends_with("(0)"),
        [mnemonic, _, base, _] => mnemonic.ends_with("ux") && base == "0,",
        _ => false,
    }
}
