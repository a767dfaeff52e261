//! An array is dropped under its view.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let shared = array.shared(world);
        drop(array); //~ E0505 cannot move out of `array` because it is borrowed
        shared.put(0, 0, &[1]);
        Ok(())
    });
}
