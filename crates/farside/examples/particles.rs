//! Particles drift round a ring of patches. After each step they move to the patch that now holds
//! them, and every few steps the patches are dealt to the PEs anew, to even out the load.
#![forbid(unsafe_code)]

use std::collections::BTreeMap;

use farside::exchange::Block;
use farside::{Pod, Zeroable, op};

const PATCHES: usize = 64;
const PARTICLES: u32 = 20_000;
const STEPS: u32 = 40;
const STEPS_PER_DEAL: u32 = 5;

/// The ring is as long as a `u32`, so positions wrap by themselves and are exact.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "farside::bytemuck")]
#[repr(C)]
struct Particle {
    id: u32,
    position: u32,
    velocity: u32,
}

impl Particle {
    /// They start in one half of the ring, and spread as they go.
    fn after(id: u32, steps: u32) -> Self {
        let velocity = (1 << 25) + id.wrapping_mul(0x85eb_ca6b) % (1 << 26);
        let start = id.wrapping_mul(0x9e37_79b9) / 2;
        let position = start.wrapping_add(velocity.wrapping_mul(steps));
        Self {
            id,
            position,
            velocity,
        }
    }

    fn patch(&self) -> u64 {
        (u64::from(self.position) * PATCHES as u64) >> 32
    }
}

fn main() {
    farside::run(|world| {
        let (me, n_pes) = (world.pe(), world.n_pes());
        let mut exchange = world.exchange::<Particle>();
        let mut owners = [0; PATCHES];
        let mut mine: Vec<Particle> = (0..PARTICLES)
            .filter(|_| me == 0)
            .map(|id| Particle::after(id, 0))
            .collect();
        let mut handovers = 0;

        for step in 0..STEPS {
            // Patch `p` sends under its old owner, and receives as `PATCHES + p` under its new one.
            let earlier = owners;
            if step % STEPS_PER_DEAL == 0 {
                let mut loads = [0; PATCHES];
                mine.iter()
                    .for_each(|particle| loads[particle.patch() as usize] += 1);
                world.reduce_in_place(&mut loads, op::Sum);
                owners = deal(loads, n_pes);
                handovers += owners
                    .iter()
                    .zip(earlier)
                    .filter(|(new, old)| *new != old)
                    .count();
            }
            let owner = |patch: u64| [earlier, owners].as_flattened()[patch as usize];

            let mut moves = BTreeMap::<_, Vec<_>>::new();
            for mut particle in mine.drain(..) {
                let from = particle.patch();
                particle.position = particle.position.wrapping_add(particle.velocity);
                let to = PATCHES as u64 + particle.patch();
                moves.entry((from, to)).or_default().push(particle);
            }
            let blocks = moves.iter().map(|(&(sender, receiver), data)| Block {
                sender,
                receiver,
                data,
            });
            for block in exchange.round(blocks, owner)? {
                mine.extend(block.data);
            }
        }

        // Every particle exists once, where it should be.
        let mut copies = vec![0u32; PARTICLES as usize];
        for particle in &mine {
            assert_eq!(*particle, Particle::after(particle.id, STEPS));
            assert_eq!(owners[particle.patch() as usize], me);
            copies[particle.id as usize] += 1;
        }
        world.reduce_in_place(&mut copies, op::Sum);
        assert!(copies.iter().all(|&count| count == 1));

        if me == 0 {
            println!("{PARTICLES} particles, {STEPS} steps, {handovers} changes of owner: correct");
        }
        Ok(())
    });
}

/// Gives each PE a run of patches with about the same load.
fn deal(loads: [usize; PATCHES], n_pes: usize) -> [usize; PATCHES] {
    let mut before = 0;
    loads.map(|load| {
        before += load;
        ((before - load / 2) * n_pes / PARTICLES as usize).min(n_pes - 1)
    })
}
