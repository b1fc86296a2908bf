//! A stand-in for an editor. In the texts that it is given, `‸` marks the cursor.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::common::Folder;

pub struct Editor {
    pub folder: Folder,
    server: Child,
    output: BufReader<ChildStdout>,
    /// The number of the last request, and the version of the last change.
    count: i64,
    texts: HashMap<String, String>,
    /// The parameters that name the cursor.
    pub cursor: Value,
    /// What the server has asked to be shown to the user.
    pub shown: Vec<String>,
}

impl Editor {
    pub fn uninitialized(folder: Folder) -> Editor {
        let mut command = folder.command(&["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        Editor {
            folder,
            server,
            output,
            count: 0,
            texts: HashMap::new(),
            cursor: Value::Null,
            shown: Vec::new(),
        }
    }

    pub fn new(folder: Folder) -> Editor {
        let mut editor = Editor::uninitialized(folder);
        editor.initialize(json!({}));
        editor
    }

    /// This editor always understands versions and offsets. It gives the server's capabilities.
    pub fn initialize(&mut self, mut capabilities: Value) -> Value {
        let document = &mut capabilities["textDocument"];
        document["publishDiagnostics"]["versionSupport"] = true.into();
        document["documentSymbol"]["symbolKind"]["valueSet"] = (1..=26).collect();
        document["signatureHelp"]["signatureInformation"]["parameterInformation"] =
            json!({"labelOffsetSupport": true});
        self.request("initialize", json!({"capabilities": capabilities}))["capabilities"].take()
    }

    pub fn write(&mut self, bytes: &str) {
        self.server.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    pub fn send(&mut self, body: impl ToString) {
        self.write(&framed(body));
    }

    /// Anything on standard output but a message fails here.
    pub fn read(&mut self) -> Value {
        let mut header = String::new();
        (0..2).for_each(|_| _ = self.output.read_line(&mut header).unwrap());
        let length = header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
        let mut body = vec![0; length];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if message["method"] == "window/showMessage" {
            self.shown.push(message["params"]["message"].as_str().unwrap().into());
        }
        message
    }

    pub fn read_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.read()).find(is_wanted).unwrap()
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": parameters}));
    }

    /// The result, or the error.
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.count += 1;
        let id = self.count;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": parameters}));
        let response = self.read_until(|message| message["id"] == id);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    /// A request about the cursor, with the fields of `more`.
    pub fn ask(&mut self, method: &str, more: Value) -> Value {
        let mut parameters = self.cursor.clone();
        parameters.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// `name` is as it stands in a URI. One with a scheme stays as it is.
    pub fn uri(&self, name: &str) -> String {
        let folder = self.folder.path().display().to_string().replace('\\', "/");
        let root = format!("file:///{}/", folder.trim_start_matches('/'));
        if name.contains(':') { name.into() } else { root + name }
    }

    /// Opens a buffer or replaces its text, and waits for its findings.
    pub fn show(&mut self, name: &str, marked: &str) -> Vec<String> {
        let (uri, text) = (self.uri(name), marked.replace('‸', ""));
        let before = marked.split('‸').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": column});
        self.cursor = json!({"textDocument": {"uri": uri}, "position": position});
        self.count += 1;
        let version = self.count;
        let document = json!({"uri": uri, "version": version, "languageId": "lisp", "text": text});
        let parameters = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        let is_open = self.texts.insert(name.into(), text).is_some();
        self.notify(
            &format!("textDocument/did{}", if is_open { "Change" } else { "Open" }),
            parameters,
        );
        listed(&self.read_until(|message| message["params"]["version"] == version))
    }

    /// Waits for the next findings on a buffer.
    pub fn findings(&mut self, name: &str) -> Vec<String> {
        let uri = self.uri(name);
        listed(&self.read_until(|message| message["params"]["uri"] == uri))
    }

    /// What a buffer or a file would be after `edits`, or else their error's message.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let Some(edits) = edits.as_array() else {
            return edits["message"].as_str().unwrap().into();
        };
        let text = self.texts.get(name).cloned().unwrap_or_else(|| self.folder.read(name));
        let mut units: Vec<_> = text.encode_utf16().collect();
        let offset = |at: &Value| {
            let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
            lines.flat_map(str::encode_utf16).count() + at["character"].as_u64().unwrap() as usize
        };
        for edit in edits.iter().rev() {
            let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
            units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
        }
        String::from_utf16(&units).unwrap()
    }

    /// Each file after a workspace edit, or else its error's message.
    pub fn changed(&self, edit: &Value) -> String {
        let Some(changes) = edit["changes"].as_object() else { return self.edited("", edit) };
        let mut files: Vec<_> = changes.iter().map(|(uri, edits)| (file(uri), edits)).collect();
        files.sort_by_key(|&(name, _)| name);
        let texts: Vec<_> = files.iter().map(|(name, edits)| self.edited(name, edits)).collect();
        texts.join(" | ")
    }

    /// Ends the input, and gives the exit status.
    pub fn status(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub fn framed(body: impl ToString) -> String {
    let body = body.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn file(uri: &str) -> &str {
    uri.rsplit('/').next().unwrap()
}

pub fn range(range: &Value) -> String {
    let [start, end] =
        ["start", "end"].map(|it| format!("{}:{}", range[it]["line"], range[it]["character"]));
    format!("{start}-{end}")
}

pub fn places(locations: &Value) -> Vec<String> {
    let place =
        |it: &Value| format!("{} {}", file(it["uri"].as_str().unwrap()), range(&it["range"]));
    locations.as_array().unwrap().iter().map(place).collect()
}

pub fn listed(notification: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", range(&it["range"]), it["code"].as_str().unwrap());
    notification["params"]["diagnostics"].as_array().unwrap().iter().map(line).collect()
}
