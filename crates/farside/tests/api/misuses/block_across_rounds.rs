//! A received block is kept while its sender may write there again.

fn main() {
    farside::run(|world| {
        let mut exchange = world.exchange::<u8>();
        let received = exchange.round([], |_| 0)?;
        exchange.round([], |_| 0)?; //~ E0499 cannot borrow `exchange` as mutable more than once
        assert_eq!(received.len(), 0);
        Ok(())
    });
}
