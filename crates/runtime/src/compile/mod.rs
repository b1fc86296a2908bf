//! The compiler: macro expansion, then a resolved tree, then bytecode.

mod analyze;
mod assemble;
mod bindings;
mod calls;
mod definitions;
mod destructure;
mod emit;
mod emit_control;
mod emit_primitive;
mod emit_variables;
mod eval;
mod expand;
mod lambda_list;
mod mentions;
pub mod primitive;
mod recompile;
mod recording;
mod scope;
mod special;
mod toplevel;
pub mod tree;

pub use definitions::is_for_the_compiler;
pub use destructure::without_patterns;
pub use eval::{eval, eval_without_frames};
pub use expand::{WHILE_EXPANDING, macro_function, symbol_macro};
pub use lambda_list::signature;
#[cfg(feature = "native")]
pub(crate) use primitive::list_path;
pub(crate) use recompile::recompile;
pub use recording::Expansions;
pub use scope::Scope;
pub(crate) use special::special_operators;
pub use special::{is_special_operator, special_usage};
pub use toplevel::{Context, analyze, has_situation, toplevel_parts};
