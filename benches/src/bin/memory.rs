//! Measures memory for the table. It is a program apart because a counting allocator would slow
//! the timings, and because a child's peak resident size starts from its parent's.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use clap::Parser;
use peak_alloc::PeakAlloc;
use setwise_benches::inputs::Scenario;
use setwise_benches::operation::Operation;
use wait4::Wait4;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[derive(Parser)]
enum Request {
    /// Prints the most bytes that each operation holds at once, its result included and its inputs not
    Heap { scenario: Scenario, size: usize, operations: Vec<Operation> },
    /// Prints the peak resident bytes of a command
    Resident {
        program: String,
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Request::parse() {
        Request::Heap { scenario, size, operations } => {
            let input = scenario.input(size)?.load()?;
            for operation in operations {
                HEAP.reset_peak_usage();
                let inputs = HEAP.current_usage();
                operation.run(&input)?;
                println!("{}", HEAP.peak_usage() - inputs);
            }
        }
        Request::Resident { program, arguments } => {
            let ended = Command::new(&program).args(arguments).stdout(Stdio::null()).spawn()?.wait4()?;
            ensure!(ended.status.success(), "{program} failed");
            println!("{}", ended.rusage.maxrss);
        }
    }
    Ok(())
}
