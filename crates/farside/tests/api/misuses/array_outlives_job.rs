//! An array is kept after its job has ended.

fn main() {
    let mut kept: Vec<farside::Array<u32>> = Vec::new();
    farside::run(|world| {
        let array = world.array::<u32>(1)?;
        kept.push(array); //~ E0521 borrowed data escapes outside of closure
        Ok(())
    });
}
