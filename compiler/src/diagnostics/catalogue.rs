//! The warnings, each with its `-W` name and the group that turns it on.

/// What turns a warning on, apart from its own name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    /// It is on unless turned off.
    Default,
    All,
    Extra,
    /// `-Wunused`, which is part of `-Wall`.
    Unused,
    /// Only its own name.
    Named,
}

macro_rules! warnings {
    ($($variant:ident $name:literal $group:ident,)*) => {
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

            pub(super) const fn group(self) -> Group {
                match self {
                    $(Self::$variant => Group::$group,)*
                }
            }
        }
    };
}

warnings! {
    AttributeWarning "attribute-warning" Default,
Attributes "attributes" Default,
    BuiltinDeclarationMismatch "builtin-declaration-mismatch" Default,
    CompareDistinctPointerTypes "compare-distinct-pointer-types" Default,
    Cpp "cpp" Default,
    DeprecatedDeclarations "deprecated-declarations" Default,
    DiscardedQualifiers "discarded-qualifiers" Default,
    DivByZero "div-by-zero" Default,
    ExcessInitializers "excess-initializers" Default,
    ExtraTokens "endif-labels" Default,
    Format "format" All,
    FormatExtraArgs "format-extra-args" All,
    FormatSecurity "format-security" Named,
    IgnoredSpecifier "ignored-specifier" Default,
    ImplicitFunctionDeclaration "implicit-function-declaration" Default,
    ImplicitInt "implicit-int" Default,
    IncompatiblePointerTypes "incompatible-pointer-types" Default,
    IntConversion "int-conversion" Default,
    IntToPointerCast "int-to-pointer-cast" Default,
    InvalidPpToken "invalid-pp-token" Default,
    MacroRedefined "macro-redefined" Default,
    MissingDeclarations "empty-declaration" Default,
    Multichar "multichar" Default,
    Overflow "overflow" Default,
    Parentheses "parentheses" All,
    PointerSign "pointer-sign" All,
    PointerToIntCast "pointer-to-int-cast" Default,
    Pragmas "pragmas" Default,
    ReturnLocalAddress "return-local-addr" Default,
    ReturnMismatch "return-mismatch" Default,
    ReturnType "return-type" All,
    ShiftCountOverflow "shift-count-overflow" Default,
    Undef "undef" Named,
    UndefinedInternal "undefined-internal" Default,
    UnknownEscape "unknown-escape-sequence" Default,
    UnknownPragmas "unknown-pragmas" All,
    UnusedButSetVariable "unused-but-set-variable" Unused,
    UnusedFunction "unused-function" Unused,
    UnusedLabel "unused-label" Unused,
    UnusedParameter "unused-parameter" Extra,
    UnusedResult "unused-result" Default,
    UnusedValue "unused-value" Unused,
    UnusedVariable "unused-variable" Unused,
    Visibility "visibility" Default,
}

impl Warning {
    /// The warnings that `-Wname` stands for: one, a group, or none if the name is unknown.
    pub(crate) fn named(name: &str) -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(move |&warning| warning.name() == name || warning.is_in_group(name))
    }

    fn is_in_group(self, name: &str) -> bool {
        match name {
            "all" => {
                matches!(self.group(), Group::All | Group::Unused) || self.is_in_group("implicit")
            }
            "extra" | "" => self.group() == Group::Extra,
            "unused" => self.group() == Group::Unused,
            "implicit" => matches!(self, Self::ImplicitInt | Self::ImplicitFunctionDeclaration),
            "format" | "format=1" => matches!(self, Self::Format | Self::FormatExtraArgs),
            "format=2" => {
                matches!(self, Self::Format | Self::FormatExtraArgs | Self::FormatSecurity)
            }
            _ => false,
        }
    }
}
