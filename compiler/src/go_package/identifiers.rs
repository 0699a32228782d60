//! Turns C's names into names that Go's compiler and assembler take.

use rustc_hash::FxHashSet;

/// Go's keywords, the names that it treats specially, and those that the declarations need.
const RESERVED: &str = "break case chan const continue default defer else fallthrough for func go goto if import \
    interface map package range return select struct switch type var _ init main unsafe bool byte complex64 \
    complex128 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64";

/// What the assembler would not read as the name of an argument, beside registers.
const ASSEMBLER_WORDS: &str =
    "g ret FP PC SB TLS DUPOK NEEDCTXT NOFRAME NOPROF NOPTR NOSPLIT RODATA TLSBSS TOPFRAME WRAPPER";

/// The names that are taken in one scope.
#[derive(Default)]
pub(super) struct Scope(FxHashSet<String>);

impl Scope {
    /// `name`, with an underscore after it if it is reserved, and a number if it is taken.
    pub(super) fn claim(&mut self, name: &str) -> String {
        let mut name = name.replace(|it: char| !it.is_alphanumeric(), "_");
        if RESERVED.split(' ').any(|word| word == name) {
            name.push('_');
        }
        while !self.0.insert(name.clone()) {
            name += &format!("_{}", self.0.len());
        }
        name
    }

    pub(super) fn claim_argument(&mut self, name: &str) -> String {
        let is_misread = ASSEMBLER_WORDS.split(' ').any(|word| word == name)
            || rcc_isa::x86_64::dynamic::go::register(name.as_bytes()).is_some();
        self.claim(&format!("{name}{}", if is_misread { "_" } else { "" }))
    }
}
