//! An epoch is kept for use after its end.

fn main() {
    farside::run(|world| {
        world.window(&mut [0u32], |window| {
            let mut kept: Option<&farside::window::Epoch<u32>> = None;
            window.fence(|epoch| {
                kept = Some(epoch); //~ E0521 borrowed data escapes outside of closure
            });
        })?;
        Ok(())
    });
}
