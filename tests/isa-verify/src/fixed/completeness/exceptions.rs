//! Where the tables and llvm-mc 19 may differ.
//!
//! An exception must be exact: the sweep fails if it covers an instruction on which the two agree,
//! or if it is never needed.

use rcc_isa::ErrorKind;

use super::mnemonic;

/// A word, and its text: llvm-mc's, or else ours.
pub(super) struct Finding<'a> {
    pub word: u32,
    pub text: &'a str,
    /// Why the matcher refuses the text.
    pub error: Option<ErrorKind>,
}

pub(super) enum Exception {
    /// Mnemonics, without a final `.`. One that ends in `*` is a prefix.
    Mnemonics(&'static str),
    /// A description, and the test for it.
    Case(&'static str, fn(&Finding) -> bool),
}

use Exception::{Case, Mnemonics};

/// The result is unpredictable, but llvm-mc lets some of these pass.
const REPEATED_REGISTER: Exception = Case("a register that must differ from another", |it| {
    it.error == Some(ErrorKind::RepeatedRegister)
});

pub(super) const AARCH64: &[Exception] = &[
    // SVE2.1 shares the loads and stores of consecutive vectors, whose top byte is 0xa0.
    Case("SME's part of the opcode space", |it| {
        it.word & 0x9e00_0000 == 0x8000_0000 && it.word >> 24 != 0xa0
            || it.word >> 23 == 0xa0 << 1 | 1
    }),
    // The rest of SME.
    Mnemonics("addspl addsvl rdsvl smstart smstop"),
    REPEATED_REGISTER,
    // Printed as `mov`, which llvm-mc keeps for the masks that `movz` and `movn` cannot make.
    Case("orr of a constant into sp", |it| {
        it.text.starts_with("orr\tsp, xzr, #") || it.text.starts_with("orr\twsp, wzr, #")
    }),
    // The architecture has it only for the operations that take a virtual or intermediate address.
    Case("tlbip without an address", |it| {
        let is_one =
            |rest: &str| ["al", "as", "vm", "pa", "rpa"].iter().any(|it| rest.starts_with(it));
        it.text.strip_prefix("tlbip").is_some_and(|rest| is_one(rest.trim_start()))
    }),
];

pub(super) const POWERPC: &[Exception] = &[
    // VSX and the matrix unit.
    Mnemonics(
        "xs* xv* xx* dmmr dmsetdmrz dmx* lxs* lxv* stxs* stxv* mffpr* mtfpr* mfvsr* mtvsrd mtvsrdd \
         mtvsrwa mtvsrws mtvsrwz",
    ),
    // 64 bits.
    Mnemonics(
        "bpermd brd cfuged clrldi cmpd* cmpld* cntlzd* cnttzd* divd* extsw* hrfid ld* lq* lwa \
         lwaux lwax madd* modsd modud mtmsrd mulhd* mulld* pdepd pextd popcntd rfid rld* rotld* \
         slb* sld* srad* srd* std* stq* td*",
    ),
    // The manual calls these forms invalid, and GNU as refuses them.
    REPEATED_REGISTER,
    Case("an address that is written back to r0", |it| {
        let name = mnemonic(it.text);
        let is_access = name.starts_with('l') || name.starts_with("st");
        is_access && (name.ends_with('u') || name.ends_with("ux")) && it.word >> 16 & 31 == 0
    }),
    Case("a lane that the vector does not have", |it| {
        let lanes = [("vspltb", 16), ("vsplth", 8), ("vspltw", 4)];
        lanes.iter().any(|&(name, count)| mnemonic(it.text) == name && it.word >> 16 & 31 >= count)
    }),
    // What only the tables have.
    Mnemonics("eciwx ecowx lswx mcrxr stswx"),
    Case("mtfsb0. and mtfsb1.", |it| matches!(mnemonic(it.text), "mtfsb0." | "mtfsb1.")),
];

impl Exception {
    /// What must each be needed: its mnemonics, or its description.
    pub(super) fn parts(&self) -> Vec<&'static str> {
        match self {
            Mnemonics(names) => names.split_whitespace().collect(),
            Case(description, _) => vec![description],
        }
    }

    /// The part that covers `finding`.
    pub(super) fn covering(&self, finding: &Finding) -> Option<&'static str> {
        match self {
            Mnemonics(names) => {
                let own = mnemonic(finding.text).trim_end_matches('.');
                names.split_ascii_whitespace().find(|&name| match name.strip_suffix('*') {
                    Some(prefix) => own.starts_with(prefix),
                    None => own == name,
                })
            }
            Case(description, test) => test(finding).then_some(description),
        }
    }
}
