//! What one piece of advice works out and the next may need, so that many take linear time.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::spelling::Lexicon;
use crate::Outline;
use crate::outline::Skeleton;
use crate::scopes::{LastScopes, Scopes};
use runtime::value::{Heap, Mention, Namespace, Value};

/// A text's outline, and where each name is defined in it.
pub(super) struct OutlinedText {
    source: u32,
    pub skeleton: Skeleton,
    /// The offsets of the forms that begin with `def`, by the name that follows.
    pub definitions: OnceCell<HashMap<String, Vec<usize>>>,
}

#[derive(Default)]
pub(super) struct Memory {
    text: Option<Rc<OutlinedText>>,
    scopes: LastScopes,
    /// The program has been read and is not running, so no name will gain or lose a definition.
    pub is_settled: bool,
    lexicons: RefCell<Vec<(Value, Namespace, Rc<Lexicon>)>>,
}

impl Memory {
    pub fn text(&mut self, heap: &Heap, source: u32) -> Rc<OutlinedText> {
        self.text.take_if(|text| text.source != source);
        let outlined = || {
            let skeleton = Outline::new(&heap.source(source).text).skeleton();
            Rc::new(OutlinedText { source, skeleton, definitions: OnceCell::new() })
        };
        self.text.get_or_insert_with(outlined).clone()
    }

    pub fn scopes(&mut self, heap: &Heap, mentions: &Rc<[Mention]>) -> Rc<Scopes> {
        self.scopes.of(heap, mentions)
    }

    /// The names that are defined in `namespace`, as `package` sees them.
    pub fn lexicon(
        &self,
        package: Value,
        namespace: Namespace,
        make: impl FnOnce() -> Lexicon,
    ) -> Rc<Lexicon> {
        let mut kept = self.lexicons.borrow_mut();
        if let Some((.., lexicon)) = kept.iter().find(|it| (it.0, it.1) == (package, namespace)) {
            return lexicon.clone();
        }
        let lexicon = Rc::new(make());
        kept.extend(self.is_settled.then(|| (package, namespace, lexicon.clone())));
        lexicon
    }
}
