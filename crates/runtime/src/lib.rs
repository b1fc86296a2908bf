//! The part of rlisp that has no library: values and the heap, the reader and the printer, the
//! compiler, the virtual machine and the native tier.
//!
//! Each module uses only those before it in this order: `system`, `value`, `syntax`,
//! `compile`, `vm`, `native`.

// The fields and constants that the optimiser will read are not used yet.
#![allow(dead_code, unused_imports)]

pub mod compile;
#[cfg(feature = "native")]
pub mod native;
pub mod syntax;
pub mod system;
#[cfg(test)]
mod tests;
pub mod value;
pub mod vm;
