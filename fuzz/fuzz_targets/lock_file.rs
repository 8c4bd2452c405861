//! A lock file, and the CLI's configuration.

#![no_main]

use std::path::{Component, Path};

use setwise_proxy::readers::{read_lock_file, read_overrides};

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = read_overrides(text);
    let Ok(providers) = read_lock_file(text) else { return };
    assert_eq!(read_lock_file(&text.replace('\n', "\r\n")).as_ref(), Ok(&providers));
    for provider in providers {
        let package = Path::new(&provider.address).join(&provider.version);
        let steps: Vec<Component<'_>> = package.components().collect();
        assert!(matches!(
            steps[..],
            [Component::Normal(_), Component::Normal(_), Component::Normal(_), Component::Normal(_)]
        ));
    }
});
