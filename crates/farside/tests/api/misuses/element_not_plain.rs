//! The element type has bit patterns that a torn write could make invalid.

fn main() {
    farside::run(|world| {
        world.array::<u32>(1)?;
        world.array::<char>(1)?; //~ E0277 the trait bound `char: Pod` is not satisfied
        Ok(())
    });
}
