//! A buffer is read before its get is complete.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let frozen = array.frozen(world);
        let mut buffer = [0];
        world.scope(|scope| {
            scope.get(frozen, 0, 0, &mut buffer);
            let _early = buffer[0]; //~ E0503 cannot use `buffer[_]` because it was mutably borrowed
        });
        assert_eq!(buffer[0], 0);
        Ok(())
    });
}
