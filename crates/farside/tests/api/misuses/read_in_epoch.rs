//! A buffer is read before the epoch of its get has ended.

fn main() {
    farside::run(|world| {
        let mut fetched = [0];
        world.window(&mut [1u32], |window| {
            window.fence(|epoch| {
                epoch.get(0, 0, &mut fetched);
                let _early = fetched[0]; //~ E0503 cannot use `fetched[_]` because it was mutably borrowed
            });
        })?;
        assert_eq!(fetched[0], 1);
        Ok(())
    });
}
