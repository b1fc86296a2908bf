//! What the property tests have in common.

use proptest::test_runner::{Config, RngSeed};

/// Makes a property test try the same cases on every run, and write no files.
pub fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
