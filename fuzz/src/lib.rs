//! What the fuzz targets with generated cases share.

// Generating and comparing cases is mostly allocation. AddressSanitizer needs its own allocator.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes a fuzz target of some laws. An input's first byte chooses the law, and the rest make its case.
#[macro_export]
macro_rules! fuzz_laws {
    ($($law:expr),+ $(,)?) => {
        libfuzzer_sys::fuzz_target!(init: $crate::let_panics_unwind(), |bytes: &[u8]| {
            $crate::run_one(&[$($law),+], bytes)
        });
    };
}

pub fn run_one(laws: &[fn(&[u8])], bytes: &[u8]) {
    if let Some((&choice, rest)) = bytes.split_first() {
        laws[usize::from(choice) % laws.len()](rest);
    }
}

/// A failing law prints its case while it unwinds, and libFuzzer's panic hook aborts before that.
pub fn let_panics_unwind() {
    drop(std::panic::take_hook());
}
