//! The conversation with an editor.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    CodeAction, CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, PublishDiagnosticsParams, Range, ReferenceParams, RenameParams,
    SymbolInformation, Uri, WorkspaceSymbolParams,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::answers::{self, Refusal, View};
use crate::inbox::{Inbox, Next};
use crate::positions::Units;
use crate::project::{MANIFEST, Stale};
use crate::workspace::{Workspace, file_of};
use crate::{diagnostics, paths};

/// How often files on disk are looked at. Few editors can be asked to watch them.
const POLL: Duration = Duration::from_millis(500);

/// Serves an editor until it says `exit`. It is an error if that or the end of the connection comes
/// before `shutdown`.
pub fn serve(connection: Connection) -> io::Result<()> {
    let (id, client) = connection.initialize_start().map_err(io::Error::other)?;
    let offered = client["capabilities"]["general"]["positionEncodings"].as_array();
    let has_utf8 = offered.is_some_and(|it| it.contains(&"utf-8".into()));
    let (units, encoding) =
        if has_utf8 { (Units::Utf8, "utf-8") } else { (Units::Utf16, "utf-16") };
    let inbox = Inbox::new(connection.receiver.clone().into_iter());
    let workspace = Workspace::new(units, inbox.is_stale.clone());
    let mut server = Server { connection, client, workspace, shown: BTreeMap::new(), asked: 0 };
    server.send(Response::new_ok(id, introduction(encoding)));

    let (mut is_shut_down, mut patience) = (false, POLL);
    loop {
        match inbox.next(patience) {
            Next::Message(Message::Notification(it)) if it.method == "exit" => break,
            Next::Closed => break,
            Next::Message(Message::Notification(it)) => _ = server.note(it),
            Next::Message(Message::Request(Request { id, method, params })) => {
                let answer = match method.as_str() {
                    _ if is_shut_down => {
                        Err(Refusal(ErrorCode::InvalidRequest, "the server is shut down".into()))
                    }
                    "shutdown" => Ok(Value::Null),
                    _ => server.answer(&method, params),
                };
                is_shut_down |= method == "shutdown";
                server.send(match answer {
                    Ok(result) => Response::new_ok(id, result),
                    Err(Refusal(code, reason)) => Response::new_err(id, code as i32, reason),
                });
            }
            Next::Idle if !is_shut_down => _ = server.refresh(),
            Next::Idle | Next::Message(Message::Response(_)) => {}
        }
        patience = if server.workspace.has_news && !is_shut_down { Duration::ZERO } else { POLL };
    }
    if is_shut_down { Ok(()) } else { Err(io::Error::other("the editor left without `shutdown`")) }
}

fn introduction(encoding: &str) -> Value {
    json!({
        "serverInfo": { "name": "romsmith", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": encoding,
            "textDocumentSync": { "openClose": true, "change": 2 },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "completionProvider": { "triggerCharacters": [".", "@"] },
            "definitionProvider": true,
            "documentSymbolProvider": true,
            "hoverProvider": true,
            "inlayHintProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "semanticTokensProvider": { "legend": answers::legend(), "full": true, "range": true },
            "workspaceSymbolProvider": true,
        },
    })
}

struct Server {
    connection: Connection,
    /// The parameters of `initialize`.
    client: Value,
    workspace: Workspace,
    /// The diagnostics that the editor has, by URI.
    shown: BTreeMap<String, PublishDiagnosticsParams>,
    /// The number of our own requests.
    asked: i32,
}

impl Server {
    /// If the editor is gone, the inbox says so.
    fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }

    fn note(&mut self, Notification { method, params }: Notification) -> Option<()> {
        match method.as_str() {
            "textDocument/didOpen" => {
                let it = from_value::<DidOpenTextDocumentParams>(params).ok()?.text_document;
                self.workspace.open(it.uri, it.version, it.text)
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: it, content_changes } =
                    from_value(params).ok()?;
                let (uri, mut changes) =
                    (&it.text_document_identifier.uri, content_changes.into_iter());
                changes.try_for_each(|change| self.workspace.change(uri, it.version, change))
            }
            "textDocument/didClose" => {
                let it: DidCloseTextDocumentParams = from_value(params).ok()?;
                self.workspace.close(&it.text_document.uri);
                Some(())
            }
            _ => None,
        }
    }

    /// Builds what has changed, and shows its messages.
    fn refresh(&mut self) -> Result<(), Stale> {
        self.workspace.refresh()?;
        if !std::mem::take(&mut self.workspace.has_news) {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.shown, diagnostics::collect(&self.workspace));
        let publish =
            |it: &_| self.send(Notification::new("textDocument/publishDiagnostics".into(), it));
        for gone in old.values().filter(|it| !self.shown.contains_key(&it.uri.0)) {
            publish(&PublishDiagnosticsParams::new(gone.uri.clone(), None, Vec::new()));
        }
        self.shown.values().filter(|&it| old.get(&it.uri.0) != Some(it)).for_each(publish);
        // An edit in one file can change the colours and hints of another.
        for topic in ["semanticTokens", "inlayHint"] {
            if self.client["capabilities"]["workspace"][topic]["refreshSupport"] == true {
                self.asked += 1;
                self.send(Request::new(
                    self.asked.into(),
                    format!("workspace/{topic}/refresh"),
                    (),
                ));
            }
        }
        Ok(())
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        type Answer = fn(&View, &Value) -> Result<Value, Refusal>;
        fn at(view: &View, params: &Value) -> Result<usize, Refusal> {
            Ok(view.offset(read(&params["position"])?))
        }
        fn within(view: &View, params: &Value) -> Result<std::ops::Range<usize>, Refusal> {
            let range: Option<Range> = read(&params["range"])?;
            Ok(range.map_or(0..usize::MAX, |it| view.offset(it.start)..view.offset(it.end)))
        }
        let abilities = &self.client["capabilities"]["textDocument"];
        let has_trees = abilities["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true;
        let answer: Answer = match method.strip_prefix("textDocument/").unwrap_or(method) {
            "workspace/symbol" => return Ok(json!(self.search(read(&params)?)?)),
            "codeAction" => return Ok(json!(self.quick_fixes(read(&params)?)?)),
            "definition" => |view, it| Ok(json!(answers::definition(view, at(view, it)?))),
            "references" => |view, it| {
                let with_definition = read::<ReferenceParams>(it)?.context.include_declaration;
                Ok(json!(answers::references(view, at(view, it)?, with_definition)))
            },
            "prepareRename" => |view, it| Ok(json!(answers::prepare_rename(view, at(view, it)?)?)),
            "rename" => |view, it| {
                let new_name = read::<RenameParams>(it)?.new_name;
                Ok(json!(answers::rename(view, at(view, it)?, &new_name)?))
            },
            "hover" => |view, it| Ok(json!(answers::hover(view, at(view, it)?))),
            "completion" => |view, it| Ok(json!(answers::completion(view, read(&it["position"])?))),
            "documentSymbol" if has_trees => |view, _| Ok(json!(answers::outline(view))),
            "documentSymbol" => |view, _| Ok(json!(answers::flat_outline(view))),
            "inlayHint" => |view, it| Ok(json!(answers::hints(view, within(view, it)?))),
            "semanticTokens/full" | "semanticTokens/range" => {
                |view, it| Ok(json!(answers::colours(view, within(view, it)?)))
            }
            _ => {
                return Err(Refusal(
                    ErrorCode::MethodNotFound,
                    format!("`{method}` is not served"),
                ));
            }
        };
        let uri: Uri = read(&params["textDocument"]["uri"])?;
        self.refresh()?;
        let Some(project) = self.workspace.project_of(&uri) else { return Ok(Value::Null) };
        let index = self.workspace.projects[project].index()?;
        let file = file_of(&uri).and_then(|it| index.file(&it));
        let (workspace, project) = (&self.workspace, &self.workspace.projects[project]);
        file.map_or(Ok(Value::Null), |file| {
            answer(&View { workspace, project, index: &index, file }, &params)
        })
    }

    fn quick_fixes(&mut self, params: CodeActionParams) -> Result<Vec<CodeAction>, Stale> {
        self.refresh()?;
        let (uri, lines) =
            (params.text_document.uri, params.range.start.line..=params.range.end.line);
        let document = file_of(&uri).and_then(|it| self.workspace.documents.get(&it));
        let shown = self.shown.get(&uri.0).into_iter().flat_map(|it| &it.diagnostics);
        let near = shown.filter(|it| lines.contains(&it.range.start.line));
        Ok(near.filter_map(|it| diagnostics::quick_fix(&self.workspace, document?, it)).collect())
    }

    /// It also covers the manifests of the editor's folders, of which no file need be open.
    fn search(&mut self, params: WorkspaceSymbolParams) -> Result<Vec<SymbolInformation>, Stale> {
        let folders = self.client["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|it| &it["uri"]).chain([&self.client["rootUri"]]);
        let folders = uris.filter_map(|it| paths::path(&it.as_str()?.into()));
        let manifests = folders.map(|it| it.join(MANIFEST));
        self.workspace.pinned = manifests.filter(|it| it.is_file()).collect();
        self.refresh()?;
        let indexes = self.workspace.projects.iter_mut().map(|it| it.index());
        let indexes = indexes.collect::<Result<Vec<_>, _>>()?;
        Ok(answers::search(&self.workspace, &indexes, &params.query))
    }
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T, Refusal> {
    T::deserialize(value).map_err(|why| Refusal(ErrorCode::InvalidParams, why.to_string()))
}
