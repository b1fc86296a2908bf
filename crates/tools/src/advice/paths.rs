//! File names that do not say what they seem to.

use super::Adviser;
use crate::PartKind;

impl Adviser<'_> {
    /// Looks for a string that lost its backslashes and so became the name in the message.
    pub(super) fn backslashes(&mut self) {
        let strings =
            self.outline.parts().filter(|part| part.kind() == PartKind::String && part.is_closed());
        let mut paths =
            strings.map(|part| (part, part.text()[part.prefix().len()..].trim_matches('"')));
        let is_culprit = |path: &str| {
            let read = path.replace('\\', "");
            path.contains('\\')
                && !path.contains("\\\\")
                && read.len() > 1
                && self.report.message.contains(&read)
        };
        let Some((string, _)) = paths.find(|&(_, path)| is_culprit(path)) else { return };
        let mended = string.text().replace('\\', "/");
        self.point_at(string);
        self.report.help = Some(format!(
            "a backslash in a string must be doubled, or it is dropped; a slash works too: {mended}"
        ));
        self.fix("Use slashes", self.span(string), mended);
    }
}
