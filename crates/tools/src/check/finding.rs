//! What `check` says about a program.

use serde::Serialize;

use crate::{Report, Severity};
use runtime::value::Span;

/// The kind of a finding. Programs match on these names, in kebab case, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Unreadable,
    MalformedForm,
    SuspiciousForm,
    UndefinedFunction,
    UndefinedVariable,
    UndeclaredVariable,
    ArgumentCount,
    KeywordArgument,
    UnusedVariable,
    Indentation,
    ComputedLoad,
    GlobalVariable,
    ForbiddenOperator,
    DiscardedResult,
    IdentityTest,
    TableTest,
    ChangedLiteral,
    CaseKey,
    WrongType,
    FormatString,
    FormatArguments,
    LostAssignment,
    SharedElement,
    ShallowCopy,
    JoinedStore,
    SharedLoopVariable,
    QuotedCode,
    StandardName,
    /// Only in an editor.
    UncheckedForm,
}

impl Code {
    /// An error is what fails if it is reached, or breaks a rule that was asked for.
    pub fn severity(self) -> Severity {
        match self {
            Code::Unreadable
            | Code::MalformedForm
            | Code::UndefinedFunction
            | Code::UndefinedVariable
            | Code::ArgumentCount
            | Code::KeywordArgument
            | Code::ForbiddenOperator
            | Code::GlobalVariable => Severity::Error,
            _ => Severity::Warning,
        }
    }

    /// Whether it rests on taking a form for code, which a macro around the form may undo.
    pub(super) fn is_about_meaning(self) -> bool {
        !matches!(self, Code::Unreadable | Code::Indentation)
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub code: Code,
    /// The words, the places and, if one is plain, the fix.
    pub report: Report,
}

impl Finding {
    /// The code decides the severity.
    pub fn new(code: Code, report: Report) -> Finding {
        Finding { code, report: Report { severity: code.severity(), ..report } }
    }

    /// Marks another place that explains it.
    pub(super) fn with_label(mut self, span: Span, words: &str) -> Finding {
        self.report.labels.push((span, words.into()));
        self
    }
}
