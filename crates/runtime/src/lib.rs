//! The part of rlisp that has no library: values and the heap, the reader and the printer, the
//! compiler, the virtual machine and the native tier.
//!
//! Each module uses only those before it in this order: `system`, `value`, `syntax`,
//! `compile`, `vm`, `native`.

pub mod compile;
#[cfg(feature = "native")]
pub mod native;
pub mod syntax;
pub mod system;
#[cfg(test)]
mod tests;
pub mod value;
pub mod vm;
