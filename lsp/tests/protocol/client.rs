//! An editor, with a folder of files. It names a place by the text there: `jr |.loop` is the first
//! `jr .loop` of a file, with the cursor at the bar.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Only a server that hangs takes so long.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Client {
    folder: TempDir,
    connection: Connection,
    /// The editor's text of every file.
    pub texts: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Vec<Value>>,
    pub capabilities: Value,
    count: i32,
}

impl Client {
    /// Saves the files, and opens the first.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let trees = json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } });
        Self::with(json!({ "textDocument": trees }), files)
    }

    pub fn with(capabilities: Value, files: &[(&str, &str)]) -> Self {
        let (connection, server) = Connection::memory();
        let thread = thread::Builder::new().stack_size(8 << 20);
        thread.spawn(move || romsmith_lsp::serve(server)).unwrap();
        let folder = TempDir::with_prefix("a é#").unwrap();
        let (texts, diagnostics) = Default::default();
        let mut client =
            Self { folder, connection, texts, diagnostics, capabilities: Value::Null, count: 0 };
        files.iter().for_each(|(name, text)| client.save(name, text, text));
        let params = json!({ "capabilities": capabilities, "rootUri": client.uri("") });
        client.capabilities = client.request("initialize", params).unwrap()["capabilities"].take();
        client.notify("initialized", json!({}));
        client.open(files[0].0);
        client
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.path(name).to_string_lossy().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20").replace('#', "%23"))
    }

    fn name(&self, uri: &str) -> String {
        let [uri, root] = [uri, &self.uri("")]
            .map(|it| percent_decode_str(it).decode_utf8().unwrap().into_owned());
        uri.strip_prefix(&root).unwrap().into()
    }

    pub fn save(&mut self, name: &str, text: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self.texts.insert(name.into(), text.into());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    pub fn open(&mut self, name: &str) {
        let (uri, text) = (self.uri(name), &self.texts[name]);
        let document = json!({ "uri": uri, "languageId": "asm", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces the first `old` of an open file.
    pub fn edit(&mut self, name: &str, old: &str, new: &str) {
        let start = self.texts[name].find(old).unwrap_or_else(|| panic!("no `{old}` in {name}"));
        self.replace(name, start..start + old.len(), new);
    }

    pub fn replace(&mut self, name: &str, old: std::ops::Range<usize>, new: &str) {
        let range =
            json!({ "start": self.position(name, old.start), "end": self.position(name, old.end) });
        self.texts.get_mut(name).unwrap().replace_range(old, new);
        self.count += 1;
        let document = json!({ "uri": self.uri(name), "version": self.count });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    fn width(&self, text: &str) -> usize {
        let is_utf8 = self.capabilities["positionEncoding"] == "utf-8";
        if is_utf8 { text.len() } else { text.encode_utf16().count() }
    }

    pub fn position(&self, name: &str, offset: usize) -> Value {
        let lines: Vec<_> = self.texts[name][..offset].split('\n').collect();
        json!({ "line": lines.len() - 1, "character": self.width(lines[lines.len() - 1]) })
    }

    pub fn offset(&self, name: &str, position: &Value) -> usize {
        let text = &self.texts[name];
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        let start: usize = lines.map(str::len).sum();
        let mut ends = (start..=text.len()).filter(|&it| text.is_char_boundary(it));
        ends.find(|&it| position["character"] == self.width(&text[start..it])).unwrap()
    }

    pub fn send(&mut self, method: &str, params: Value) {
        self.count += 1;
        let request = Request::new(self.count.into(), method.into(), params);
        self.connection.sender.send(request.into()).unwrap();
    }

    /// The next answer. Diagnostics that come before it are kept.
    pub fn receive(&mut self) -> Result<Value, ResponseError> {
        loop {
            match self.connection.receiver.recv_timeout(PATIENCE).expect("the server is gone") {
                Message::Response(it) => return it.response_result,
                Message::Notification(Notification { params, .. }) => {
                    let name = self.name(params["uri"].as_str().unwrap());
                    self.diagnostics.insert(name, list(&params["diagnostics"]).into());
                }
                Message::Request(it) => panic!("the editor cannot do {it:?}"),
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.send(method, params);
        self.receive()
    }

    /// Parameters that suit any request about an offset.
    pub fn params(&self, name: &str, offset: usize) -> Value {
        let (start, end) = (self.position(name, 0), self.position(name, self.texts[name].len()));
        json!({
            "textDocument": { "uri": self.uri(name) },
            "position": self.position(name, offset),
            "range": { "start": start, "end": end },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
            "newName": "fresh",
            "query": "",
        })
    }

    fn params_at(&self, name: &str, place: &str) -> Value {
        let found = self.texts[name].find(&place.replace('|', ""));
        let start = found.unwrap_or_else(|| panic!("no `{place}` in {name}"));
        self.params(name, start + place.find('|').unwrap_or(0))
    }

    pub fn ask(&mut self, method: &str, name: &str, place: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.params_at(name, place)).unwrap()
    }

    /// A range as `FILE:LINE:TEXT`.
    pub fn show(&self, name: &str, range: &Value) -> String {
        let text =
            &self.texts[name][self.offset(name, &range["start"])..self.offset(name, &range["end"])];
        format!("{name}:{}:{text}", range["start"]["line"].as_u64().unwrap() + 1)
    }

    pub fn show_location(&self, location: &Value) -> String {
        self.show(&self.name(location["uri"].as_str().unwrap()), &location["range"])
    }

    /// The places that a request gives, sorted, with blanks between.
    pub fn places(&mut self, method: &str, name: &str, place: &str) -> String {
        let answer = self.ask(method, name, place);
        let mut all: Vec<_> = list(&answer).iter().map(|it| self.show_location(it)).collect();
        all.sort();
        all.join(" ")
    }

    pub fn hover(&mut self, name: &str, place: &str) -> String {
        self.ask("hover", name, place)["contents"]["value"].as_str().unwrap_or_default().into()
    }

    pub fn completions(&mut self, name: &str, place: &str) -> Vec<String> {
        let answer = self.ask("completion", name, place);
        list(&answer["items"]).iter().map(|it| it["label"].as_str().unwrap().into()).collect()
    }

    /// The texts that a `WorkspaceEdit` gives.
    pub fn applied(&self, edit: &Value) -> BTreeMap<String, String> {
        let mut texts = self.texts.clone();
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            for it in list(edits).iter().rev() {
                let [start, end] =
                    ["start", "end"].map(|end| self.offset(&name, &it["range"][end]));
                texts
                    .get_mut(&name)
                    .unwrap()
                    .replace_range(start..end, it["newText"].as_str().unwrap());
            }
        }
        texts
    }

    /// The texts after a rename, or the reason for refusing it.
    pub fn rename(
        &mut self,
        name: &str,
        place: &str,
        new: &str,
    ) -> Result<BTreeMap<String, String>, String> {
        let mut params = self.params_at(name, place);
        params["newName"] = new.into();
        let answer = self.request("textDocument/rename", params);
        answer.map(|it| self.applied(&it)).map_err(|it| it.message)
    }

    /// Those that the editor shows once the server has caught up.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.ask("codeAction", name, "");
        self.diagnostics.get(name).cloned().unwrap_or_default()
    }

    /// Each diagnostic of a file as `FILE:LINE:TEXT: MESSAGE`, on a line of its own.
    pub fn messages(&mut self, name: &str) -> String {
        let all = self.diagnostics(name);
        let line = |it: &Value| {
            format!(
                "{}: {}",
                self.show(name, &it["range"]),
                it["message"].as_str().unwrap().replace('\n', " / ")
            )
        };
        all.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "`{wanted}` is missing from:\n{text}");
}
