//! `cargo bench -p setwise-benches [FILTER]`: setwise alone. `benches/compare` sets it beside the Go SDK.

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::Duration;

use clap::ValueEnum;
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use setwise::sdk::Hasher;
use setwise_benches::inputs::{SHAPES, Scenario};
use setwise_benches::operation::Operation;

const SIZES: [usize; 4] = [100, 1_000, 10_000, 100_000];

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .sample_size(20)
        .configure_from_args();
    hash(&mut criterion);
    for (operation, scenario) in [
        (Operation::Set, Scenario::TenthEdited),
        (Operation::Equivalent, Scenario::Flipped),
        (Operation::Diff, Scenario::TenthEdited),
    ] {
        on_scenario(&mut criterion, scenario, &[operation], &SIZES);
    }
    for scenario in [Scenario::Keyed, Scenario::NoUniqueAttribute, Scenario::AllEdited] {
        on_scenario(&mut criterion, scenario, Operation::value_variants(), &[10_000]);
    }
    for scenario in Scenario::HARD {
        on_scenario(&mut criterion, scenario, &[Operation::Diff, Operation::Check], &[1_000, 10_000]);
    }
    criterion.final_summary();
}

fn hash(criterion: &mut Criterion) {
    for shape in SHAPES {
        let input = shape.input().unwrap().load().unwrap();
        let set = input.before.get("s").unwrap();
        let (mut hasher, element) = (Hasher::new(set).unwrap(), set.members().next().unwrap());
        criterion.bench_function(&format!("hash/{}", shape.name), |bencher| {
            bencher.iter(|| hasher.code_without_text(black_box(element)).unwrap());
        });
    }
}

fn on_scenario(criterion: &mut Criterion, scenario: Scenario, operations: &[Operation], sizes: &[usize]) {
    let mut group = criterion.benchmark_group(scenario.name());
    group.sampling_mode(SamplingMode::Flat);
    for &size in sizes {
        // Made only if the filter selects a benchmark that needs it.
        let input = LazyCell::new(|| scenario.input(size).unwrap().load().unwrap());
        group.throughput(Throughput::Elements(size as u64));
        for operation in operations {
            group.bench_function(BenchmarkId::new(operation.name(), size), |bencher| {
                let input = &*input;
                bencher.iter(|| operation.run(input).unwrap());
            });
        }
    }
}
