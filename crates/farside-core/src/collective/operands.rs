//! What blocking and non-blocking calls both do with their arguments.

use farside_os::{Error, Result, Strides};

use crate::datatype::Run;
use crate::hooks::{Access, Event, Flow, Observer};
use crate::schedule::{Block, Blocks, Collective, Span};
use crate::team::Team;

#[inline(always)]
pub(super) fn check_root(team: &Team, collective: &Collective<'_>) -> Result<()> {
    #[cold]
    fn no_such_root(root: isize, size: usize) -> Error {
        Error::invalid(format!(
            "the root {root} is not among the team's {size} PEs"
        ))
    }
    match collective.root() {
        Some(root) if root >= team.size() => Err(no_such_root(root as isize, team.size())),
        _ => Ok(()),
    }
}

/// Tells the tools which of the program's buffers `collective` uses.
pub(super) fn observe(observer: &dyn Observer, team: &Team, collective: &Collective<'_>) {
    let operands = |dest: Span, source: Span| {
        let [dest, source] = [dest, source].map(|span| (span.start, span.len));
        observer.event(Event::Operands { dest, source });
    };
    let operand = |span: Span, access| {
        observer.event(Event::Operand(
            Run::of(span.start..span.start + span.len),
            access,
        ))
    };
    let receive = |block: &Block| operand(block.data, Access::Write);
    let on_root = |span: Span| match collective.root() == Some(team.rank()) {
        true => span,
        false => span.part(0..0),
    };
    match *collective {
        Collective::Barrier => {}
        Collective::Broadcast { dest, source, .. } | Collective::Scatter { dest, source, .. } => {
            operands(dest, on_root(source))
        }
        Collective::Gather { dest, source, .. } => operands(on_root(dest), source),
        Collective::AllToAll { dest, source } | Collective::Reduce { dest, source, .. } => {
            operands(dest, source);
            if (dest.start, dest.len) == (source.start, source.len) {
                operand(dest, Access::Write);
            }
        }
        Collective::AllGather { ref dest, source } => match dest {
            Blocks::Even(first) => operands(first.blocks(0..team.size(), first.len), source),
            Blocks::Listed(all) => {
                operands(all[team.rank()], source);
                all.iter().for_each(|&span| operand(span, Access::Write));
            }
        },
        Collective::Exchange(ref exchange) => {
            exchange.receives.iter().for_each(receive);
            for &Block { rank, data } in &exchange.sends {
                let (pe, bytes, flow) = (team.pe(rank), data.len, Flow::Out);
                operand(data, Access::Read);
                observer.event(Event::Moved { pe, bytes, flow });
            }
        }
        Collective::ReduceAcross {
            ref contribution,
            ref receives,
        } => {
            receives.iter().for_each(receive);
            if let Some(own) = contribution {
                operands(own.source.part(0..0), own.source);
            }
        }
    }
}

/// As [`observe`], for buffers with gaps, of which the collective itself gets packed copies.
pub(super) fn observe_strided(
    observer: &dyn Observer,
    dest: *mut u8,
    source: *const u8,
    strides: Strides,
) {
    let Strides { block, count, .. } = strides;
    let blocks = |offset, stride| Run {
        offset,
        block,
        count,
        stride,
    };
    observer.event(Event::Operand(
        blocks(dest as isize, strides.dest),
        Access::Write,
    ));
    observer.event(Event::Operand(
        blocks(source as isize, strides.source),
        Access::Read,
    ));
}
