// Package wasm is crates/setwise-ffi, compiled to WebAssembly and translated to
// Go by scripts/generate. It includes the Rust crates that `cargo tree -p
// setwise-ffi` lists, each under its own licence.
package wasm
