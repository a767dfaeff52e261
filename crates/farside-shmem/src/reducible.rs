//! The core's reduction for each C element type.
#![allow(unsafe_code)]

use farside_core::{Element, Operator, Reduction};

use crate::long_double::{self, LongDouble};

/// `float _Complex`.
#[repr(C)]
pub struct ComplexF32([f32; 2]);

/// `double _Complex`.
#[repr(C)]
pub struct ComplexF64([f64; 2]);

pub trait Reducible {
    /// The table pairs each type only with operators that apply to it.
    fn reduction(operator: Operator) -> Reduction<'static>;
}

macro_rules! built_in {
    ($($type:ty: $element:ident),*) => {$(
        impl Reducible for $type {
            #[inline(always)]
            fn reduction(operator: Operator) -> Reduction<'static> {
                built_in(Element::$element, operator)
            }
        }
    )*};
}

built_in!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64, f32: F32, f64: F64);
built_in!(ComplexF32: ComplexF32, ComplexF64: ComplexF64);

#[inline(never)]
fn built_in(element: Element, operator: Operator) -> Reduction<'static> {
    Reduction::builtin(element, operator).expect("the operator applies to the type")
}

impl Reducible for LongDouble {
    fn reduction(operator: Operator) -> Reduction<'static> {
        macro_rules! in_c {
            ($function:ident) => {
                &|totals: &mut [u8], terms: &[u8]| {
                    let count = totals.len().min(terms.len()) / size_of::<Self>();
                    // SAFETY: both slices hold `count` elements.
                    unsafe { long_double::$function(totals.as_mut_ptr(), terms.as_ptr(), count) }
                }
            };
        }
        let combine: &dyn Fn(&mut [u8], &[u8]) = match operator {
            Operator::Sum => in_c!(farside_long_double_sum),
            Operator::Product => in_c!(farside_long_double_product),
            Operator::Max => in_c!(farside_long_double_max),
            Operator::Min => in_c!(farside_long_double_min),
            Operator::And | Operator::Or | Operator::Xor => {
                unreachable!("long double has no bitwise operators")
            }
        };
        Reduction::custom(size_of::<Self>(), combine)
    }
}
