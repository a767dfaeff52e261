//! Heat spreads over a plate whose edges stay cold. Each PE holds a band of rows, and gets one row
//! from each neighbour in every step.
//!
//! The plate starts as one sine wave, which keeps its shape and fades at a known rate, so the
//! result can be checked exactly.
#![forbid(unsafe_code)]

use std::f64::consts::PI;

use farside::op;

const COLUMNS: usize = 64;
const ROWS_PER_PE: usize = 16;
const STEPS: i32 = 100;

fn main() {
    farside::run(|world| {
        let (me, rows) = (world.pe(), ROWS_PER_PE * world.n_pes());
        let angle = |cells: usize| PI / (cells + 1) as f64;
        let wave = |cell: usize| {
            let (row, column) = (me * ROWS_PER_PE + cell / COLUMNS, cell % COLUMNS);
            (angle(rows) * (row + 1) as f64).sin() * (angle(COLUMNS) * (column + 1) as f64).sin()
        };

        let mut now = world.array::<f64>(ROWS_PER_PE * COLUMNS)?;
        let mut next = world.array::<f64>(ROWS_PER_PE * COLUMNS)?;
        for (cell, heat) in now.local(world).iter_mut().enumerate() {
            *heat = wave(cell);
        }

        for _ in 0..STEPS {
            let (old, new) = (now.frozen(world), next.local(world));
            let row = |index: usize| &old[index * COLUMNS..][..COLUMNS];
            let last = ROWS_PER_PE - 1;
            let (mut above, mut below) = ([0.0; COLUMNS], [0.0; COLUMNS]);

            // The inner rows are computed while the neighbours' rows travel.
            world.scope(|scope| {
                if me > 0 {
                    scope.get(old, me - 1, last * COLUMNS, &mut above);
                }
                if me + 1 < world.n_pes() {
                    scope.get(old, me + 1, 0, &mut below);
                }
                for i in 1..last {
                    relax(&mut new[i * COLUMNS..], [row(i - 1), row(i), row(i + 1)]);
                }
            });
            relax(new, [&above, row(0), row(1)]);
            relax(
                &mut new[last * COLUMNS..],
                [row(last - 1), row(last), &below],
            );

            std::mem::swap(&mut now, &mut next);
        }

        let fading = ((angle(rows).cos() + angle(COLUMNS).cos()) / 2.0).powi(STEPS);
        let errors = now.local(world).iter().enumerate();
        let error = errors.map(|(cell, heat)| (heat - fading * wave(cell)).abs());
        let error = world.reduce(error.sum::<f64>(), op::Sum);
        assert!(error < 1e-9, "the plate is off by {error}");
        if me == 0 {
            println!("{rows} x {COLUMNS} cells fade to {fading:.6} in {STEPS} steps: correct");
        }
        Ok(())
    });
}

/// Makes each cell of a row the mean of its four neighbours.
fn relax(new: &mut [f64], [above, row, below]: [&[f64]; 3]) {
    for column in 0..COLUMNS {
        let left = if column > 0 { row[column - 1] } else { 0.0 };
        let right = row.get(column + 1).unwrap_or(&0.0);
        new[column] = (above[column] + below[column] + left + right) / 4.0;
    }
}
