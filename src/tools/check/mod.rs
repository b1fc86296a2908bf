//! Finding mistakes without running the program.

mod facts;
mod findings;
mod forms;
mod reading;

pub(crate) use reading::Survey;
