//! A put goes to memory that its owner is reading.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let frozen = array.frozen(world);
        frozen.put(0, 0, &[1]); //~ E0599 no method named `put` found for struct `Frozen
        assert_eq!(frozen.read(0, 0), 0);
        Ok(())
    });
}
