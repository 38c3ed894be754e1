//! The messages of the builds, as the protocol has them, and their quick fixes.

use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{
    CodeAction, CodeActionKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity,
    Position, PublishDiagnosticsParams, Range, TextEdit, Uri, WorkspaceEdit,
};
use romsmith::diagnostic::{self, Related, Severity};
use romsmith::source::Location;

use crate::paths::{self, identity};
use crate::project::{MANIFEST, Project};
use crate::workspace::{Document, Workspace};

const NO_CPU: &str = "no CPU has been chosen";
const HOW_TO_NAME_CPU: &str = "no CPU has been chosen, and there is no asm.toml above this file\n\
    help: write one with `cpu = \"z80\"` and `sources`, as `romsmith init --cpu z80` does, \
    or start the file with a line such as `CPU z80`";

/// For each URI, what is to be shown in that file. Every open file is among them.
pub fn collect(workspace: &Workspace) -> BTreeMap<String, PublishDiagnosticsParams> {
    let mut all = BTreeMap::new();
    for document @ Document { uri, version, .. } in workspace.documents.values() {
        let diagnostics = Vec::from_iter(why_not_assembled(workspace, document));
        all.insert(
            uri.0.clone(),
            PublishDiagnosticsParams::new(uri.clone(), Some(*version), diagnostics),
        );
    }
    for project in &workspace.projects {
        let places = Places { workspace, project };
        let messages = project.report.diagnostics.iter();
        let lacks_cpu = messages.clone().find(|it| it.message == NO_CPU);
        let converted = match lacks_cpu.filter(|_| !project.builder.has_manifest()) {
            Some(_) => {
                let uri = places.uri(&project.builder.origin);
                vec![(uri, plain(DiagnosticSeverity::Error, HOW_TO_NAME_CPU.into()))]
            }
            None => messages.map(|it| places.convert(it)).collect(),
        };
        for (uri, diagnostic) in converted {
            let empty = || PublishDiagnosticsParams::new(uri.clone(), None, Vec::new());
            all.entry(uri.0.clone()).or_insert_with(empty).diagnostics.push(diagnostic);
        }
    }
    all
}

fn plain(severity: DiagnosticSeverity, message: String) -> Diagnostic {
    let (severity, source) = (Some(severity), Some("romsmith".into()));
    Diagnostic { severity, source, message: message.into(), ..Default::default() }
}

fn why_not_assembled(workspace: &Workspace, document: &Document) -> Option<Diagnostic> {
    let project = &workspace.projects[workspace.project_of(&document.uri)?];
    let drafts = &project.report.drafts;
    let why = if project.asked.contains(&identity(document.source.path())) {
        return None;
    } else if drafts.is_empty() {
        format!("{MANIFEST} has an error")
    } else if drafts.iter().any(|it| it.assembly.is_none()) {
        "an error elsewhere ends the build".into()
    } else {
        format!("no image of {MANIFEST} reads it\nhelp: add it to `sources`, or include it")
    };
    Some(plain(DiagnosticSeverity::Information, format!("this file is not assembled, since {why}")))
}

struct Places<'a> {
    workspace: &'a Workspace,
    project: &'a Project,
}

impl Places<'_> {
    fn convert(&self, it: &diagnostic::Diagnostic) -> (Uri, Diagnostic) {
        let severity = match it.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            _ => DiagnosticSeverity::Information,
        };
        let mut message = it.message.clone();
        message.extend(it.notes.iter().map(|it| format!("\nnote: {it}")));
        message.extend(it.help.iter().map(|it| format!("\nhelp: {it}")));
        let related = it.related.iter().chain(&it.backtrace).filter_map(|it| {
            let Related { location, message, .. } = it;
            Some(DiagnosticRelatedInformation::new(self.locate(location)?, message.clone()))
        });
        let related_information = Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty());
        // A message in a generated or built-in file goes to the line that led there.
        let mut places = it.location.iter().chain(it.backtrace.iter().map(|it| &it.location));
        let (uri, range) = match places.find_map(|it| self.locate(it)) {
            Some(place) => (place.uri, place.range),
            None => (self.uri(&self.project.builder.origin), Range::default()),
        };
        let code = it.name.clone().map(Into::into);
        (uri, Diagnostic { range, code, related_information, ..plain(severity, message) })
    }

    fn uri(&self, path: &Path) -> Uri {
        let document = self.workspace.documents.get(&identity(path));
        document.map_or_else(|| paths::uri(path), |it| it.uri.clone())
    }

    fn locate(&self, location: &Location) -> Option<lsp_types::Location> {
        let (path, index) = (self.project.resolve(&location.path), location.line.checked_sub(1)?);
        let (uri, line) = match self.workspace.documents.get(&identity(&path)) {
            Some(Document { uri, source, .. }) => {
                let is_there = index < source.line_starts().len();
                (uri.clone(), if is_there { &source.text()[source.line_range(index)] } else { "" })
            }
            None => (path.is_file().then(|| paths::uri(&path))?, location.text.as_str()),
        };
        // After substitution, the marked text may stand elsewhere on the user's line, or nowhere.
        let marked = location.text.get(location.marked.clone())?;
        let column = line.char_indices().nth(location.column - 1).map_or(line.len(), |it| it.0);
        let start = Some(column).filter(|&it| line[it..].starts_with(marked));
        let ends = match start.or_else(|| line.find(marked)) {
            Some(start) => [start, start + marked.len()],
            None => [line.len() - line.trim_start().len(), line.len()],
        };
        let [start, end] =
            ends.map(|it| Position::new(index as u32, self.workspace.units.width(&line[..it])));
        Some(lsp_types::Location::new(uri, Range::new(start, end)))
    }
}

/// The edit that "did you mean" suggests.
pub fn quick_fix(
    workspace: &Workspace,
    document: &Document,
    it: &Diagnostic,
) -> Option<CodeAction> {
    let lsp_types::Message::String(message) = &it.message else { return None };
    let (cause, rest) = message.split_once("did you mean `")?;
    let (meant, _) = rest.split_once("`?")?;
    let (source, units) = (&document.source, workspace.units);
    let start = units.offset(source, it.range.start);
    let marked = source.text().get(start..units.offset(source, it.range.end))?.to_ascii_lowercase();
    // The mark may take in more than the word that the message quotes.
    let mut quoted = cause.split('`').skip(1).step_by(2).map(str::to_ascii_lowercase);
    let slip = quoted.find_map(|word| marked.rfind(&word).map(|at| at..at + word.len()))?;
    let edit =
        TextEdit::new(units.range(source, start + slip.start..start + slip.end), meant.into());
    let changes = Some([(document.uri.clone(), vec![edit])].into());
    Some(CodeAction {
        title: format!("Change to `{meant}`"),
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(vec![it.clone()]),
        is_preferred: Some(true),
        edit: Some(WorkspaceEdit { changes, ..Default::default() }),
        ..Default::default()
    })
}
