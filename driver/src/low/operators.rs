//! The operators that the builder offers. They are apart from the dialect's own, which passes match exhaustively, so that
//! either list can grow.

use sengi_dialects::word;

macro_rules! offered {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum $name {
            $($(#[$variant_doc])* $variant),*
        }

        impl $name {
            pub(super) fn in_dialect(self) -> word::$name {
                match self {
                    $($name::$variant => word::$name::$variant),*
                }
            }
        }
    )*};
}

offered! {
    /// Integer arithmetic is signed and wraps. A shift takes its count modulo 64, and a division must not overflow.
    Operator {
        Add, Sub, Mul,
        /// The upper half of the 128-bit product.
        MulHigh,
        Div, Rem, And, Or, Xor, Shl,
        /// Shifts the sign in.
        Sar,
        /// Shifts zeros in.
        Shr,
        FloatAdd, FloatSub, FloatMul, FloatDiv,
    }

    /// An operation on one value.
    Conversion {
        IntToFloat,
        /// Truncates. What is out of range gives `i64::MIN`.
        FloatToInt,
        FloatFromBits, FloatToBits, SquareRoot,
        /// Gives the same word.
        Copy,
    }

    /// A relation between two words or two floats. `Below` is unsigned, and no float relation holds for `NaN`.
    Condition { Equal, NotEqual, Less, LessOrEqual, Below, BelowOrEqual, FloatEqual, FloatLess, FloatLessOrEqual }
}
