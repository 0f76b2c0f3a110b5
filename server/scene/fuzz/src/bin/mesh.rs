#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(tickd_fuzz::mesh(input)));
