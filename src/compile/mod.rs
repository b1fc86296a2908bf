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
pub(crate) mod primitive;
mod recompile;
mod recording;
mod scope;
mod special;
mod toplevel;
pub(crate) mod tree;

pub(crate) use definitions::is_for_the_compiler;
pub(crate) use destructure::without_patterns;
pub(crate) use eval::{eval, eval_without_frames};
pub(crate) use expand::{WHILE_EXPANDING, macro_function, symbol_macro};
pub(crate) use lambda_list::signature;
pub(crate) use recompile::recompile;
pub(crate) use recording::Expansions;
pub(crate) use scope::Scope;
pub(crate) use special::{is_special_operator, special_operators, special_usage};
pub(crate) use toplevel::{Context, analyze, has_situation, toplevel_parts};
