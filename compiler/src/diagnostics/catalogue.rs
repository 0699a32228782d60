//! The warnings, each with its `-W` name, the groups that turn it on, and its standing in ISO C.

/// What turns a warning on, apart from its own name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    /// It is on unless turned off.
    Default,
    All,
    Extra,
    /// `-Wunused`, which is part of `-Wall`.
    Unused,
    /// Both of those.
    UnusedAndExtra,
    /// `-Wimplicit`, which is part of `-Wall`, and on by default from C99 on.
    Implicit,
    /// `-Wformat`, which is part of `-Wall`.
    Format,
    /// `-Wformat=2`.
    Format2,
    Pedantic,
    /// `-Wpedantic`, before C99.
    PedanticC89,
}

impl Group {
    pub(super) const COUNT: usize = Self::PedanticC89 as usize + 1;

    /// The group that `-Wname` sets, and those that come with it.
    pub(super) fn named(name: &str) -> &'static [Self] {
        match name {
            "all" => &[Self::All, Self::Unused, Self::Implicit, Self::Format],
            "extra" | "" => &[Self::Extra, Self::UnusedAndExtra],
            "unused" => &[Self::Unused],
            "implicit" => &[Self::Implicit],
            "format" | "format=1" => &[Self::Format],
            "format=2" => &[Self::Format2, Self::Format],
            "pedantic" => &[Self::Pedantic],
            _ => &[],
        }
    }
}

/// Whether ISO C forbids what a warning is about, so that `-pedantic-errors` makes it an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Advice,
    Breach,
    BreachOfC89,
    BreachSinceC99,
}

macro_rules! warnings {
    ($($variant:ident $name:literal [$($group:ident)*] $standing:ident,)*) => {
        /// A kind of warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Warning {
            $($variant,)*
        }

        impl Warning {
            pub(super) const COUNT: usize = [$($name,)*].len();
            pub(super) const ALL: [Self; Self::COUNT] = [$(Self::$variant,)*];

            /// What follows `-W`.
            pub(super) const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(super) const fn groups(self) -> &'static [Group] {
                match self {
                    $(Self::$variant => &[$(Group::$group),*],)*
                }
            }

            pub(super) const fn standing(self) -> Standing {
                match self {
                    $(Self::$variant => Standing::$standing,)*
                }
            }
        }
    };
}

warnings! {
    Alloca "alloca" [] Advice,
    Attributes "attributes" [Default] Advice,
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" [Default] Advice,
    CompareDistinctPointerTypes "compare-distinct-pointer-types" [Default] Breach,
    Cpp "cpp" [Default] Advice,
    DateTime "date-time" [] Advice,
    DeclarationAfterStatement "declaration-after-statement" [PedanticC89] BreachOfC89,
    DeprecatedDeclarations "deprecated-declarations" [Default] Advice,
    DesignatedInit "designated-init" [Default] Advice,
    DiscardedArrayQualifiers "discarded-array-qualifiers" [Default] Advice,
    DiscardedQualifiers "discarded-qualifiers" [Default] Breach,
    DivByZero "div-by-zero" [Default] Advice,
    EmptyDeclaration "empty-declaration" [Default] Breach,
    ExcessInitializers "excess-initializers" [Default] Breach,
    ExpansionToDefined "expansion-to-defined" [Extra Pedantic] Breach,
    ExtraTokens "endif-labels" [Default] Breach,
    Format "format" [Format] Advice,
    FormatExtraArgs "format-extra-args" [Format] Advice,
    FormatSecurity "format-security" [Format2] Advice,
    IfNotAligned "if-not-aligned" [Default] Advice,
    IgnoredSpecifier "ignored-specifier" [Default] Breach,
    ImplicitFallthrough "implicit-fallthrough" [Extra] Advice,
    ImplicitFunctionDeclaration "implicit-function-declaration" [Implicit] BreachSinceC99,
    ImplicitInt "implicit-int" [Implicit] BreachSinceC99,
    IncompatiblePointerTypes "incompatible-pointer-types" [Default] Breach,
    IntConversion "int-conversion" [Default] Breach,
    IntToPointerCast "int-to-pointer-cast" [Default] Advice,
    InvalidPpToken "invalid-pp-token" [Default] Breach,
    LongLong "long-long" [PedanticC89] BreachOfC89,
    MacroRedefined "macro-redefined" [Default] Breach,
    Main "main" [All Pedantic] Breach,
    MissingDeclarations "missing-declarations" [] Advice,
    MissingPrototypes "missing-prototypes" [] Advice,
    Multichar "multichar" [Default] Advice,
    NonConforming "non-conforming" [Default] Breach,
    Nonnull "nonnull" [All Format] Advice,
    OldStyleDefinition "old-style-definition" [] Advice,
    Overflow "overflow" [Default] Advice,
    OverlengthStrings "overlength-strings" [Pedantic] Breach,
    Parentheses "parentheses" [All] Advice,
    Pedantic "pedantic" [Pedantic] Breach,
    PointerArith "pointer-arith" [Pedantic] Breach,
    PointerSign "pointer-sign" [All Pedantic] Breach,
    PointerToIntCast "pointer-to-int-cast" [Default] Advice,
    Pragmas "pragmas" [Default] Advice,
    ReturnLocalAddress "return-local-addr" [Default] Advice,
    ReturnMismatch "return-mismatch" [Default] Breach,
    ReturnType "return-type" [All] Advice,
    ShiftCountOverflow "shift-count-overflow" [Default] Advice,
    StrictPrototypes "strict-prototypes" [] Advice,
    Undef "undef" [] Advice,
    UndefinedInternal "undefined-internal" [Default] Breach,
    UnknownEscape "unknown-escape-sequence" [Default] Breach,
    UnknownPragmas "unknown-pragmas" [All] Advice,
    UnusedButSetVariable "unused-but-set-variable" [Unused] Advice,
    UnusedFunction "unused-function" [Unused] Advice,
    UnusedLabel "unused-label" [Unused] Advice,
    UnusedParameter "unused-parameter" [UnusedAndExtra] Advice,
    UnusedResult "unused-result" [Default] Advice,
    UnusedValue "unused-value" [Unused] Advice,
    UnusedVariable "unused-variable" [Unused] Advice,
    VariadicMacros "variadic-macros" [Pedantic] Breach,
    Visibility "visibility" [Default] Advice,
    Vla "vla" [PedanticC89] BreachOfC89,
    WarnedCall "attribute-warning" [Default] Advice,
}

impl Warning {
    /// The warnings that `-Wname` stands for: one, a group, or none if the name is unknown.
    pub(crate) fn named(name: &str) -> impl Iterator<Item = Self> {
        // gcc prints a warning that takes a level as `-Wname=`.
        let name = name.strip_suffix('=').unwrap_or(name);
        let groups = Group::named(name);
        Self::ALL.into_iter().filter(move |&warning| {
            warning.answers_to(name) || warning.groups().iter().any(|it| groups.contains(it))
        })
    }

    /// Whether `name` is its own, rather than a group's.
    pub(super) fn answers_to(self, name: &str) -> bool {
        match self {
            Self::ImplicitFallthrough if fallthrough_level(name).is_some() => true,
            // gcc 12 has one name for both.
            Self::ReturnMismatch if name == "return-type" => true,
            _ => self.name() == name,
        }
    }
}

/// The `N` of `implicit-fallthrough=N`.
pub(super) fn fallthrough_level(name: &str) -> Option<u8> {
    name.strip_prefix("implicit-fallthrough=")?.parse().ok().filter(|&level| level <= 5)
}
