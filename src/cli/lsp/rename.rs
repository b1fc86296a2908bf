//! Renaming, and what the files that it does not change have to say about it.

use std::collections::BTreeSet;
use std::path::Path;

use lsp_server::ErrorCode;
use lsp_types::notification::ShowMessage;
use lsp_types::{MessageType, RenameParams, ShowMessageParams, WorkspaceEdit};

use super::checker::Checked;
use super::transport::notify;
use super::workspace::Program;
use super::{Rejection, Server};
use tools::editor::outsiders;
use tools::editor::programs::Reach;

/// How many files a warning names.
const MOST_NAMED: usize = 5;

impl Server {
    pub fn rename(&mut self, parameters: RenameParams) -> Result<Option<WorkspaceEdit>, Rejection> {
        // A file that is loaded by a computed name may have changed on disk.
        self.checked = None;
        let RenameParams { text_document_position: at, new_name, .. } = parameters;
        let (renaming, view) = self.ask_within(Reach::Far, at, move |analysis, cursor| {
            analysis.rename(cursor, new_name.trim())
        })?;
        let renaming = renaming?;
        if let Some(name) = &renaming.global {
            check_definitions(&view.checked.program, name)?;
            if let Some(message) = warning(view.checked, name) {
                notify::<ShowMessage>(ShowMessageParams { typ: MessageType::WARNING, message });
            }
        }
        Ok(view.files.edit(&renaming.edits))
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// An `.asd` file is read before the program's packages exist, so its names cannot be resolved.
fn check_definitions(program: &Program, name: &str) -> Result<(), Rejection> {
    for path in &program.definitions {
        let text = program.text_of(path).unwrap_or_default();
        if let Some(offset) = outsiders::place_in_definition(&text, name) {
            let (file, line) = (file_name(path), text[..offset].matches('\n').count() + 1);
            let reason = format!("{file}:{line} may call {name}, so it cannot be renamed safely.");
            return Err(Rejection(ErrorCode::RequestFailed, reason));
        }
    }
    Ok(())
}

/// Files may be loaded together by hand, which their texts cannot show. A folder with a definition
/// of its own is taken to be another program.
fn warning(checked: &Checked, name: &str) -> Option<String> {
    let program = &checked.program;
    if program.is_partial {
        return Some(format!("There are too many files here to look in them all for {name}."));
    }
    let is_read = |path: &Path| checked.sources.iter().any(|(_, source, _)| source == path);
    let (mut users, mut defining) = (Vec::new(), BTreeSet::new());
    for path in program.outsiders.iter().filter(|path| !is_read(path)) {
        let text = program.text_of(path).unwrap_or_default();
        if outsiders::defines(&text, name) {
            defining.insert(path.parent());
        } else if outsiders::seems_to_use(&text, name) {
            users.push(path);
        }
    }
    users.retain(|path| !defining.contains(&path.parent()));
    let named: Vec<_> = users.iter().take(MOST_NAMED).map(|path| file_name(path)).collect();
    let more = if users.len() > MOST_NAMED { " and others" } else { "" };
    (!users.is_empty()).then(|| {
        format!(
            "{name} was not renamed in {}{more}, which no `load` or system joins to this program.",
            named.join(", ")
        )
    })
}
