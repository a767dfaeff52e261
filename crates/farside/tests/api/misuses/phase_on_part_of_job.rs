//! Only some PEs are asked whether they have left the phase.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let half = world.split(world.pe() as u32 % 2, 0);
        array.local(&half); //~ E0308 mismatched types
        array.local(world);
        Ok(())
    });
}
