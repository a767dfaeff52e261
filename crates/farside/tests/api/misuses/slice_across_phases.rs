//! A slice is kept while other PEs may write.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let mine = array.local(world);
        array.shared(world); //~ E0499 cannot borrow `array` as mutable more than once
        mine[0] = 1;
        Ok(())
    });
}
