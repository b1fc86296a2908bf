//! Finding mistakes without running the program.

mod facts;
mod findings;
mod forms;
mod reading;

pub(crate) use reading::Survey;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtins::standard_vm;
    use crate::bundled;
    use crate::value::Source;
    use crate::vm::Settings;

    #[test]
    fn the_prelude_is_clean() {
        let vm = &mut standard_vm(Settings::default());
        let names = bundled::names().into_iter().filter(|name| name.starts_with("prelude/"));
        let files = names.map(|name| Source {
            text: bundled::text(&name).unwrap(),
            name: name.into(),
            is_library: true,
        });
        let survey = Survey::of(vm, files.collect()).unwrap();
        assert!(!survey.checked.is_empty());
        let mistakes = survey.mistakes(vm).unwrap();
        assert!(mistakes.is_empty(), "{mistakes:#?}");
    }
}
