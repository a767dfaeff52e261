//! Two threads run collectives of one team.

fn main() {
    farside::run(|world| {
        let team = world.split(0, 0);
        std::thread::scope(|threads| {
            threads.spawn(|| team.barrier()); //~ E0277 cannot be shared between threads safely
            team.barrier();
        });
        Ok(())
    });
}
