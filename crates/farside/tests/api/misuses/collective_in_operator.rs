//! An operator starts a collective inside its reduction.

fn main() {
    farside::run(|world| {
        let team = world.split(0, 0);
        let nested = |a: u32, _: u32| team.broadcast(0, a);
        team.reduce(1, nested); //~ E0277 cannot be shared between threads safely
        team.reduce(1, u32::max);
        Ok(())
    });
}
