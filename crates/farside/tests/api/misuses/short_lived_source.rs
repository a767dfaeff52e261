//! A source is freed before its put is complete.

fn main() {
    farside::run(|world| {
        let mut array = world.array::<u32>(1)?;
        let shared = array.shared(world);
        let lasting = vec![1];
        world.scope(|scope| {
            let brief = vec![1];
            scope.put(shared, 0, 0, &brief); //~ E0597 `brief` does not live long enough
            scope.put(shared, 0, 0, &lasting);
        });
        Ok(())
    });
}
