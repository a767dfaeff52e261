//! Reduction operators, and their application to the elements of a datatype.
#![allow(unsafe_code)]

use std::ffi::c_int;

use farside_core::datatype::{self, Kernel, Layout, Op, Scalar, Shape};

use crate::argument::{Address, Callback, Out};
use crate::constants::*;
use crate::datatype::{BufferArgs, Datatype, Elements, UserBuffer};
use crate::error::{Result, bail};
use crate::object::{Kind, Object, new_handle, object_kind};

/// A user-defined operator. Operands are always combined in rank order.
pub struct UserOp {
    function: Callback,
    commutes: bool,
}

/// An operator on the packed elements of some datatype.
pub enum Operation {
    BuiltIn(Kernel, usize),
    User(&'static UserOp, Handle, &'static Layout),
}

impl Object for UserOp {
    object_kind!(UserOp, "operator", ERR_OP, OP_NULL);
}

#[inline(always)]
fn built_in(op: Handle) -> Option<Op> {
    Some(match op {
        SUM => Op::Sum,
        PROD => Op::Product,
        MIN => Op::Min,
        MAX => Op::Max,
        BAND => Op::And,
        BOR => Op::Or,
        BXOR => Op::Xor,
        LAND => Op::LogicalAnd,
        LOR => Op::LogicalOr,
        LXOR => Op::LogicalXor,
        MINLOC => Op::MinLoc,
        MAXLOC => Op::MaxLoc,
        REPLACE => Op::Replace,
        NO_OP => Op::NoOp,
        _ => return None,
    })
}

/// A name for an operator that is the same on every process.
pub fn name(op: Handle) -> String {
    built_in(op).map_or("an operator of its own".to_owned(), |op| format!("{op:?}"))
}

/// The element type, operator and kernel, if `op` is predefined and applies to `elements`.
#[inline(always)]
pub fn arithmetic(op: Handle, elements: Elements) -> Result<(Scalar, Op, Kernel)> {
    let Some(op) = built_in(op) else {
        bail!(ERR_OP, "the call needs one of the predefined operators");
    };
    let scalar = match elements {
        Elements::All(scalar) => scalar,
        Elements::None => return Ok((Scalar::U8, Op::NoOp, Kernel::NO_OP)),
        Elements::Mixed => bail!(
            ERR_TYPE,
            "the datatypes must all consist of one predefined type"
        ),
    };
    match op.kernel(scalar) {
        Some(kernel) => Ok((scalar, op, kernel)),
        None => bail!(
            ERR_OP,
            "the operator {op:?} does not apply to {scalar:?} values"
        ),
    }
}

impl Operation {
    #[inline(always)]
    pub fn new(op: Handle, datatype: Handle) -> Result<Self> {
        if op == REPLACE || op == NO_OP {
            bail!(
                ERR_OP,
                "MPI_REPLACE and MPI_NO_OP are only for one-sided calls"
            );
        }
        if built_in(op).is_none() {
            let op = UserOp::lookup(op)?;
            let layout = Datatype::lookup(datatype)?.element_layout();
            return Ok(Self::User(op, datatype, layout));
        }
        let (scalar, _, kernel) = arithmetic(op, Elements::of(datatype)?)?;
        Ok(Self::BuiltIn(kernel, scalar.size()))
    }

    pub fn element_size(&self) -> usize {
        match self {
            Self::BuiltIn(_, size) => *size,
            Self::User(.., layout) => layout.size().max(1),
        }
    }

    pub fn commutes(&self) -> bool {
        !matches!(self, Self::User(op, ..) if !op.commutes)
    }

    /// Folds each element of `right` into the same element of `left`.
    pub fn combine(&self, left: &mut [u8], right: &[u8]) {
        match *self {
            Self::BuiltIn(kernel, _) => kernel.combine(left, right),
            Self::User(op, datatype, layout) => {
                let chunk = self.element_size() * c_int::MAX as usize;
                for (left, right) in left.chunks_mut(chunk).zip(right.chunks(chunk)) {
                    op.combine(datatype, layout, left, right);
                }
            }
        }
    }
}

impl UserOp {
    /// The user function expects aligned, unpacked operands, and overwrites the right one.
    fn combine(&self, mut datatype: Handle, layout: &Layout, left: &mut [u8], right: &[u8]) {
        let count = left.len() / layout.size();
        let shape = Shape::of(layout, count).expect("the program's buffer is at least as large");
        // C may copy a whole structure, with the padding at its ends.
        let (first, extent) = (layout.lower_bound(), layout.extent());
        let last = first + (count as isize - 1) * extent;
        let edges = [first, last, first + extent, last + extent];
        let span = shape.span();
        let start = edges.into_iter().fold(span.start, isize::min) & -(align_of::<u128>() as isize);
        let len = edges.into_iter().fold(span.end, isize::max).abs_diff(start);
        let mut buffers = [(); 2].map(|()| vec![0u128; len.div_ceil(size_of::<u128>())]);
        let [input, output] = buffers
            .each_mut()
            .map(|buffer| buffer.as_mut_ptr().cast::<u8>().wrapping_offset(-start));
        // The function may read this as an `int`, which works on a little-endian machine.
        let mut count = count as i64;
        type Function = unsafe extern "C" fn(*mut u8, *mut u8, *mut i64, *mut Handle);
        // SAFETY: both buffers cover the shape, and user functions have this type.
        unsafe {
            datatype::unpack(input, shape, left);
            datatype::unpack(output, shape, right);
            self.function.function::<Function>()(input, output, &mut count, &mut datatype);
            datatype::copy(left.as_mut_ptr(), Shape::bytes(left.len()), output, shape);
        }
    }
}

pub fn op_create(function: Callback, commutes: c_int, op: Out<Handle>) -> Result {
    if function.is(0) {
        bail!(ERR_ARG, "user_fn is NULL");
    }
    let commutes = commutes != 0;
    new_handle(UserOp { function, commutes }, "op", op)
}

pub use op_create as op_create_c;

pub fn op_free(op: Out<Handle>) -> Result {
    if built_in(op.get("op")?).is_some() {
        bail!(ERR_OP, "a predefined operator cannot be freed");
    }
    UserOp::free("op", op)
}

pub fn op_commutative(op: Handle, out: Out<c_int>) -> Result {
    let commutes = match built_in(op) {
        Some(op) => !matches!(op, Op::Replace | Op::NoOp),
        None => UserOp::lookup(op)?.commutes,
    };
    out.set("commute", commutes.into())
}

pub fn reduce_local(left: Address, right: BufferArgs, op: Handle) -> Result {
    let operation = Operation::new(op, right.datatype)?;
    let shape = right.element_shape()?;
    let mut total = UserBuffer::new(left, shape)?.packed();
    let right = UserBuffer::new(right.address, shape)?;
    operation.combine(total.to_mut(), &right.packed());
    right.unpack(&total);
    Ok(())
}
