//! The phase changes while a scope has operations on the array.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        world.scope(|scope| {
            scope.put(array.shared(world), 0, 0, &[1]);
            array.local(world); //~ E0499 cannot borrow `array` as mutable more than once
        });
        array.local(world);
        Ok(())
    });
}
