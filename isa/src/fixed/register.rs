//! Defines the types of registers.

/// Defines a register type with the given range of numbers. A type that `includes` another has one
/// more member, which takes the number that the other lacks.
macro_rules! register_type {
    ($(#[$doc:meta])* $name:ident, $numbers:pat) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(u8);

        impl $name {
            /// The register that an instruction encodes as `number`.
            #[inline]
            pub const fn new(number: u8) -> Option<Self> {
                if matches!(number, $numbers) { Some(Self(number)) } else { None }
            }

            /// The number that an instruction encodes the register as.
            #[inline]
            pub const fn number(self) -> u8 {
                self.0
            }
        }
    };
    ($(#[$doc:meta])* $name:ident includes $other:ident, $(#[$extra_doc:meta])* $extra:ident = $code:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(u8);

        impl $name {
            $(#[$extra_doc])*
            pub const $extra: Self = Self($code);

            /// The operand that an instruction encodes as `number`.
            #[inline]
            pub const fn new(number: u8) -> Option<Self> {
                match number {
                    32.. => None,
                    _ if number == $code % 32 => Some(Self::$extra),
                    _ => Some(Self(number)),
                }
            }
        }

        impl From<$other> for $name {
            #[inline]
            fn from(register: $other) -> Self {
                Self(register.0)
            }
        }
    };
}

/// Displays a register type as a prefix and its number, but for one member with a name of its own.
macro_rules! display_register {
    ($name:ident, $prefix:literal $(, $extra:ident = $spelling:literal)?) => {
        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match *self {
                    $(Self::$extra => f.write_str($spelling),)?
                    Self(number) => write!(f, "{}{number}", $prefix),
                }
            }
        }
    };
}

pub(crate) use {display_register, register_type};
