//! What `cargo xtask soak` and `kills` run: `soak stress|kills AMOUNT SEED LAYOUT...`.

use farside_tests::soak::{self, Layout};

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [task, amount, seed, layouts @ ..] = &words[..] else {
        panic!("run this through `cargo xtask`");
    };
    let (amount, seed): (f64, u64) = (amount.parse().unwrap(), seed.parse().unwrap());
    rustix::process::nice(10).unwrap();
    println!("seed {seed}");
    std::thread::scope(|scope| {
        for (index, name) in layouts.iter().enumerate() {
            let layout = match name.as_str() {
                "node" => Layout::Node,
                "nodes" => Layout::VirtualNodes,
                _ => Layout::Hosts,
            };
            let run = move || match task.as_str() {
                "stress" => soak::stress(layout, amount, seed),
                _ => soak::kills(layout, (amount as usize + index) / layouts.len(), seed),
            };
            let thread = std::thread::Builder::new().name(name.clone());
            let report = move || println!("{name}: {}", run());
            thread.spawn_scoped(scope, report).unwrap();
        }
    });
}
