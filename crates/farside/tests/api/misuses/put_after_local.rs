//! A put goes to memory that its owner holds as a slice.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let shared = array.shared(world);
        array.local(world); //~ E0499 cannot borrow `array` as mutable more than once
        shared.put(0, 0, &[1]);
        Ok(())
    });
}
