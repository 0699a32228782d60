//! Tokens, and the table of keywords.

use super::{Dialect, Loc, Name, Standard};

/// A token: twelve bytes that own nothing and stay valid for the whole translation unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) flags: TokenFlags,
    /// The length of a literal's spelling, saturated. Only the preprocessor reads it.
    pub(crate) length: u16,
    /// A name, or the offset of a literal's spelling. Only the preprocessor reads it.
    pub(crate) data: u32,
    pub(crate) loc: Loc,
}

impl Token {
    pub(crate) const fn new(kind: TokenKind, loc: Loc) -> Self {
        Self { kind, flags: TokenFlags::empty(), length: 0, data: 0, loc }
    }

    /// The name of an identifier or keyword.
    #[inline]
    pub(crate) fn name(self) -> Name {
        debug_assert!(self.kind.is_word());
        Name::from_raw(self.data)
    }
}

/// A token as two integers, which calls pass in registers.
///
/// A [`Token`] travels through memory, field by field, and reading it back whole stalls the processor.
#[derive(Clone, Copy)]
pub(crate) struct PackedToken(u64, Loc);

impl Token {
    #[inline(always)]
    pub(crate) fn pack(self) -> PackedToken {
        let head = u32::from(self.kind as u8)
            | u32::from(self.flags.bits()) << 8
            | u32::from(self.length) << 16;
        PackedToken(u64::from(head) | u64::from(self.data) << 32, self.loc)
    }
}

impl PackedToken {
    #[inline(always)]
    pub(crate) fn unpack(self) -> Token {
        let Self(bits, loc) = self;
        Token {
            // SAFETY: only `Token::pack` makes the bits, and it puts a kind in the lowest byte.
            kind: unsafe { std::mem::transmute::<u8, TokenKind>(bits as u8) },
            flags: TokenFlags::from_bits_retain((bits >> 8) as u8),
            length: (bits >> 16) as u16,
            data: (bits >> 32) as u32,
            loc,
        }
    }
}

bitflags::bitflags! {
    /// What the preprocessor remembers about a token.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct TokenFlags: u8 {
        /// White space precedes the token.
        const SPACED = 1;
        /// The token names a macro that must never be expanded here (C17 6.10.3.4p2).
        const PAINTED = 2;
        /// The punctuator is spelled as a digraph.
        const DIGRAPH = 4;
        /// In the body of a macro, `##` follows the token.
        const PASTE = 8;
        /// In the body of a macro, `#` precedes the token.
        const STRINGIZE = 16;
        /// The token is the first of its line.
        const LINE_START = 32;
    }
}

/// The dialects in which a spelling is a keyword.
#[derive(Clone, Copy)]
pub(super) enum Reserved {
    Always,
    InGnu,
    SinceC99,
    SinceC99OrGnu,
    SinceC23,
    SinceC23OrGnu,
}

impl Reserved {
    pub(super) fn applies_to(self, dialect: Dialect) -> bool {
        match self {
            Self::Always => true,
            Self::InGnu => dialect.gnu_keywords,
            Self::SinceC99 => dialect.at_least(Standard::C99),
            Self::SinceC99OrGnu => dialect.at_least(Standard::C99) || dialect.gnu_keywords,
            Self::SinceC23 => dialect.at_least(Standard::C23),
            Self::SinceC23OrGnu => dialect.at_least(Standard::C23) || dialect.gnu_keywords,
        }
    }
}

macro_rules! token_kinds {
    (
        others { $($(#[$doc:meta])* $other:ident $description:literal,)* }
        punctuators { $($punctuator:ident $symbol:literal,)* }
        keywords { $($keyword:ident $first:literal $(if $first_when:ident)? $(| $alias:literal $(if $when:ident)?)*,)* }
    ) => {
        /// What a token is. All spellings of a keyword share one kind.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[repr(u8)]
        pub(crate) enum TokenKind {
            #[default]
            Eof,
            $($(#[$doc])* $other,)*
            $($punctuator,)*
            Identifier,
            $($keyword,)*
        }

        impl TokenKind {
            /// The spelling of a punctuator or keyword; for other kinds, a word for messages.
            pub(crate) const fn text(self) -> &'static str {
                match self {
                    Self::Eof => "end of input",
                    Self::Identifier => "identifier",
                    $(Self::$other => $description,)*
                    $(Self::$punctuator => $symbol,)*
                    $(Self::$keyword => $first,)*
                }
            }
        }

        pub(super) const KEYWORDS: &[(&str, TokenKind, Reserved)] = &[$(
            ($first, TokenKind::$keyword, token_kinds!(@when $($first_when)?)),
            $(($alias, TokenKind::$keyword, token_kinds!(@when $($when)?)),)*
        )*];
    };
    (@when) => { Reserved::Always };
    (@when $when:ident) => { Reserved::$when };
}

token_kinds! {
    others {
        /// A preprocessing number: an integer or floating constant, if it is valid at all.
        Number "number",
        /// A character constant, with its prefix and quotes.
        CharLiteral "character constant",
        /// A string literal, with its prefix and quotes.
        StringLiteral "string literal",
        /// A character that starts no token, or a quote that is never closed.
        Stray "stray character",
        /// A whole pragma, which may stand between any two tokens.
        Pragma "#pragma",
        /// Text that only `-E` passes on: a comment under `-C`, a definition under `-dD`.
        Verbatim "text",
        /// The end of a directive or macro argument. It never leaves the preprocessor.
        End "end of line",
        /// The end of a macro's expansion. It never leaves the preprocessor.
        EndOfMacro "end of macro",
        /// A parameter in the body of a macro. It never leaves the preprocessor.
        Parameter "macro parameter",
        /// `__VA_OPT__` in the body of a macro. It never leaves the preprocessor.
        VaOpt "__VA_OPT__",
    }
    punctuators {
        LParen "(", RParen ")", LBracket "[", RBracket "]", LBrace "{", RBrace "}",
        Dot ".", Arrow "->", Ellipsis "...", Comma ",", Semicolon ";", Colon ":", Question "?",
        Plus "+", Minus "-", Star "*", Slash "/", Percent "%", PlusPlus "++", MinusMinus "--",
        Amp "&", Pipe "|", Caret "^", Tilde "~", Bang "!", AmpAmp "&&", PipePipe "||",
        Shl "<<", Shr ">>", Lt "<", Gt ">", Le "<=", Ge ">=", EqEq "==", Ne "!=",
        Assign "=", PlusAssign "+=", MinusAssign "-=", StarAssign "*=", SlashAssign "/=",
        PercentAssign "%=", AmpAssign "&=", PipeAssign "|=", CaretAssign "^=",
        ShlAssign "<<=", ShrAssign ">>=", Hash "#", HashHash "##",
    }
    keywords {
        Void "void",
        Bool "_Bool" | "bool" if SinceC23,
        Char "char",
        Short "short",
        Int "int",
        Long "long",
        Float "float",
        Double "double",
        Signed "signed" | "__signed" | "__signed__",
        Unsigned "unsigned",
        Complex "_Complex" | "__complex" | "__complex__",
        Imaginary "_Imaginary",
        Int128 "__int128" | "__int128__",
        BitInt "_BitInt",
        Float16 "_Float16",
        Float32 "_Float32",
        Float64 "_Float64",
        Float128 "_Float128",
        Float32x "_Float32x",
        Float64x "_Float64x",
        Decimal "_Decimal32" | "_Decimal64" | "_Decimal128",
        Struct "struct",
        Union "union",
        Enum "enum",
        Typeof "typeof" if SinceC23OrGnu | "__typeof" | "__typeof__",
        TypeofUnqual "typeof_unqual" if SinceC23 | "__typeof_unqual" | "__typeof_unqual__",
        AutoType "__auto_type",
        Const "const" | "__const" | "__const__",
        Volatile "volatile" | "__volatile" | "__volatile__",
        Restrict "restrict" if SinceC99 | "__restrict" | "__restrict__",
        Atomic "_Atomic",
        Alignas "_Alignas" | "alignas" if SinceC23,
        Attribute "__attribute__" | "__attribute",
        Typedef "typedef",
        Extern "extern",
        Static "static",
        Auto "auto",
        Register "register",
        ThreadLocal "_Thread_local" | "__thread" | "thread_local" if SinceC23,
        Constexpr "constexpr" if SinceC23,
        Inline "inline" if SinceC99OrGnu | "__inline" | "__inline__",
        Noreturn "_Noreturn",
        StaticAssert "_Static_assert" | "static_assert" if SinceC23,
        Extension "__extension__",
        Asm "asm" if InGnu | "__asm" | "__asm__",
        Label "__label__",
        If "if",
        Else "else",
        Switch "switch",
        Case "case",
        Default "default",
        While "while",
        Do "do",
        For "for",
        Goto "goto",
        Continue "continue",
        Break "break",
        Return "return",
        Sizeof "sizeof",
        Alignof "_Alignof" | "__alignof" | "__alignof__" | "alignof" if SinceC23,
        Generic "_Generic",
        Real "__real__" | "__real",
        Imag "__imag__" | "__imag",
        True "true" if SinceC23,
        False "false" if SinceC23,
        Nullptr "nullptr" if SinceC23,
    }
}

impl TokenKind {
    /// Whether the token is an identifier or a keyword, and so has a name.
    #[inline]
    pub(crate) const fn is_word(self) -> bool {
        self as u8 >= Self::Identifier as u8
    }

    pub(crate) const fn is_punctuator(self) -> bool {
        self as u8 >= Self::LParen as u8 && !self.is_word()
    }
}
