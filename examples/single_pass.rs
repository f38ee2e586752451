//! Takes PHP as far as `ssa`, runs one analysis there, and reads its table: which allocations die with their scope.

use std::time::Duration;

use sengi::passes::chain::{self, Run};
use sengi::passes::ssa::infer_lifetimes::infer_lifetimes;
use sengi::{Error, Options, Script};

pub const SAMPLE: &str = r#"<?php
function label(int $n): string {
    while ($n >>= 1) echo "<$n>";
    return "done with $n";
}
"#;

/// The lines of the allocations that are confined.
pub fn confined_lines(script: &Script) -> Result<Vec<u32>, Error> {
    let options = Options::default();
    script.with_trees(&options, |program| {
        let (plan, world) = (options.plan(), program.world());
        let run = Run::new(&plan, world);
        let module = chain::finish_mir(run.start(program.take_module(), Duration::ZERO))?;
        let (inlined, neighbours) = chain::inline(&run, chain::build(&run, module)?)?;

        let mut lines = Vec::new();
        for func in run.each(inlined, |func| chain::optimize(func, &neighbours))? {
            // The function and its table are now one value, and the table goes if the function is edited.
            let analyzed = infer_lifetimes(func, &neighbours.summaries, &world.classes);
            let (sites, lifetimes) = (&analyzed.func().sites, &analyzed.facts().lifetime);
            let is_confined = |site| lifetimes.of(site).is_some_and(|lifetime| lifetime.obstacle.is_none());
            lines.extend(sites.iter().filter(|&(site, _)| is_confined(site)).map(|(_, record)| record.line));
        }
        lines.sort_unstable();
        lines.dedup();
        Ok(lines)
    })
}

// The tests include this file as a module.
#[cfg(not(test))]
fn main() -> Result<(), Error> {
    println!("{:?}", confined_lines(&Script::new("sample.php".as_ref(), SAMPLE))?);
    Ok(())
}
