//! Every register by name, meant to be imported with `*`. `R16` to `R31` need a processor with APX.

use super::register::{EXTENDED, HIGH_BYTE};
use super::{Cr, Dr, Gpr8, Gpr16, Gpr32, Gpr64, Kreg, Mmx, Segment, St, Tmm, Xmm, Ymm, Zmm};

/// Numbers the names in the order in which they stand.
macro_rules! registers {
    ($class:ident from $number:expr =>) => {};
    ($class:ident from $number:expr => $name:ident $($rest:ident)*) => {
        #[doc = concat!("The register `", stringify!($name), "`.")]
        pub const $name: $class = $class($number);
        registers! { $class from 1 + $number => $($rest)* }
    };
}

registers! { Gpr8 from 0 => AL CL DL BL SPL BPL SIL DIL R8B R9B R10B R11B R12B R13B R14B R15B }
registers! { Gpr8 from HIGH_BYTE + 4 => AH CH DH BH }
registers! { Gpr16 from 0 => AX CX DX BX SP BP SI DI R8W R9W R10W R11W R12W R13W R14W R15W }
registers! { Gpr32 from 0 =>
    EAX ECX EDX EBX ESP EBP ESI EDI R8D R9D R10D R11D R12D R13D R14D R15D
}
registers! { Gpr64 from 0 => RAX RCX RDX RBX RSP RBP RSI RDI R8 R9 R10 R11 R12 R13 R14 R15 }
registers! { Gpr8 from EXTENDED + 16 =>
    R16B R17B R18B R19B R20B R21B R22B R23B R24B R25B R26B R27B R28B R29B R30B R31B
}
registers! { Gpr16 from EXTENDED + 16 =>
    R16W R17W R18W R19W R20W R21W R22W R23W R24W R25W R26W R27W R28W R29W R30W R31W
}
registers! { Gpr32 from EXTENDED + 16 =>
    R16D R17D R18D R19D R20D R21D R22D R23D R24D R25D R26D R27D R28D R29D R30D R31D
}
registers! { Gpr64 from EXTENDED + 16 =>
    R16 R17 R18 R19 R20 R21 R22 R23 R24 R25 R26 R27 R28 R29 R30 R31
}
registers! { St from 0 => ST0 ST1 ST2 ST3 ST4 ST5 ST6 ST7 }
registers! { Mmx from 0 => MM0 MM1 MM2 MM3 MM4 MM5 MM6 MM7 }
registers! { Xmm from 0 =>
    XMM0 XMM1 XMM2 XMM3 XMM4 XMM5 XMM6 XMM7 XMM8 XMM9 XMM10 XMM11 XMM12 XMM13 XMM14 XMM15 XMM16
    XMM17 XMM18 XMM19 XMM20 XMM21 XMM22 XMM23 XMM24 XMM25 XMM26 XMM27 XMM28 XMM29 XMM30 XMM31
}
registers! { Ymm from 0 =>
    YMM0 YMM1 YMM2 YMM3 YMM4 YMM5 YMM6 YMM7 YMM8 YMM9 YMM10 YMM11 YMM12 YMM13 YMM14 YMM15 YMM16
    YMM17 YMM18 YMM19 YMM20 YMM21 YMM22 YMM23 YMM24 YMM25 YMM26 YMM27 YMM28 YMM29 YMM30 YMM31
}
registers! { Zmm from 0 =>
    ZMM0 ZMM1 ZMM2 ZMM3 ZMM4 ZMM5 ZMM6 ZMM7 ZMM8 ZMM9 ZMM10 ZMM11 ZMM12 ZMM13 ZMM14 ZMM15 ZMM16
    ZMM17 ZMM18 ZMM19 ZMM20 ZMM21 ZMM22 ZMM23 ZMM24 ZMM25 ZMM26 ZMM27 ZMM28 ZMM29 ZMM30 ZMM31
}
registers! { Tmm from 0 => TMM0 TMM1 TMM2 TMM3 TMM4 TMM5 TMM6 TMM7 }
registers! { Kreg from 0 => K0 K1 K2 K3 K4 K5 K6 K7 }
registers! { Segment from 0 => ES CS SS DS FS GS }
registers! { Cr from 0 => CR0 CR1 CR2 CR3 CR4 CR5 CR6 CR7 CR8 }
registers! { Dr from 0 => DR0 DR1 DR2 DR3 DR4 DR5 DR6 DR7 }
