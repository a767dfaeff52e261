//! Each kind of collective, on buffers at made-up addresses.

use farside_core::collective::{
    Block, Blocks, Collective, Pattern, Recipients, Reduction, Scan, Span,
};
use farside_core::placement::Placement;
use farside_core::schedule::{self, Member, Schedule};

pub const SOURCE: usize = 1 << 44;
pub const DEST: usize = 1 << 45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Barrier,
    Broadcast,
    Gather,
    Scatter,
    AllGather,
    /// Each rank's block is listed.
    AllGatherListed,
    AllToAll,
    /// An all-to-all whose blocks are listed.
    Exchange,
    GatherListed,
    ScatterListed,
    AllReduce,
    Reduce,
    ReduceScatter,
    InclusiveScan,
    ExclusiveScan,
}

/// A collective on vectors, or else on blocks, of `len` bytes.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub kind: Kind,
    pub len: usize,
    pub element: usize,
    pub root: usize,
    pub commutes: bool,
    /// A reduction's result replaces its operand.
    pub is_in_place: bool,
}

impl Case {
    pub fn schedule(self, placement: &Placement, rank: usize) -> Schedule {
        let (mut schedule, collective) = (Schedule::default(), self.on(placement.size(), rank));
        schedule::build(&mut schedule, Member { placement, rank }, &collective);
        schedule
    }

    pub fn dest(self) -> usize {
        if self.is_in_place { SOURCE } else { DEST }
    }

    fn on(self, size: usize, rank: usize) -> Collective<'static> {
        let Self { len, root, .. } = self;
        let [source, dest] = [SOURCE, self.dest()].map(|start| Span { start, len });
        let all = |first: Span| first.blocks(0..size, len);
        let listed = |first: Span| {
            let data = move |rank| first.block(rank, len);
            (0..size).map(move |rank| Block {
                rank,
                data: data(rank),
            })
        };
        let with_root = |data| vec![Block { rank: root, data }];
        let reduction = match self.commutes {
            true => Reduction::commutative(self.element, &|_, _| {}),
            false => Reduction::custom(self.element, &|_, _| {}),
        };
        let reduce = |dest, source, to| Collective::Reduce {
            dest,
            source,
            reduction,
            to,
        };
        match self.kind {
            Kind::Barrier => Collective::Barrier,
            Kind::Broadcast => Collective::Broadcast { dest, source, root },
            Kind::Gather => Collective::Gather {
                dest: all(dest),
                source,
                root,
            },
            Kind::Scatter => Collective::Scatter {
                dest,
                source: all(source),
                root,
            },
            Kind::AllGather => Collective::AllGather {
                dest: Blocks::Even(dest),
                source,
            },
            Kind::AllGatherListed => {
                let dest = Blocks::Listed(listed(dest).map(|block| block.data).collect());
                Collective::AllGather { dest, source }
            }
            Kind::AllToAll => Collective::AllToAll {
                dest: all(dest),
                source: all(source),
            },
            Kind::Exchange => {
                let [receives, sends] = [dest, source].map(|first| listed(first).collect());
                exchange(Pattern::AllToAll, receives, sends)
            }
            Kind::GatherListed => {
                let receives = listed(dest).filter(|_| rank == root).collect();
                exchange(Pattern::ToRoot(root), receives, with_root(source))
            }
            Kind::ScatterListed => {
                let sends = listed(source).filter(|_| rank == root).collect();
                exchange(Pattern::FromRoot(root), with_root(dest), sends)
            }
            Kind::AllReduce => reduce(dest, source, Recipients::All),
            Kind::Reduce if rank == root => reduce(dest, source, Recipients::Root(root)),
            Kind::Reduce => reduce(Span::default(), source, Recipients::Root(root)),
            Kind::ReduceScatter => {
                let offsets = (0..=size).map(|rank| rank * len).collect();
                reduce(dest, all(source), Recipients::Parts(offsets))
            }
            Kind::InclusiveScan => reduce(dest, source, Recipients::Prefixes(Scan::Inclusive)),
            Kind::ExclusiveScan => reduce(dest, source, Recipients::Prefixes(Scan::Exclusive)),
        }
    }
}

fn exchange(pattern: Pattern, receives: Vec<Block>, sends: Vec<Block>) -> Collective<'static> {
    let mut collective = Collective::Barrier;
    let exchange = collective.make_exchange(pattern);
    receives.into_iter().for_each(|it| exchange.receive(it));
    sends.into_iter().rev().for_each(|it| exchange.send(it));
    collective
}
