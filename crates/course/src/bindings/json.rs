//! The data of a replay, as JSON.

use serde_json::{Map, Value as Json};

use runtime::builtins;
use runtime::value::{Heap, Result, Value, nested};
use stdlib::numbers::{Precision, Real};

/// JavaScript holds a smaller number to a thousandth.
const LARGEST: f64 = 1e12;
const THOUSANDTHS: f64 = 1000.0;

builtins! {
    /// `data` as JSON that is also safe inside a `<script>` element. A property list is an object,
    /// any vector but a string an array, and NIL null. A number is rounded to a thousandth, and is
    /// null if it is huge.
    "%json" (data) |heap| {
        // A `<` stands only inside a string, and could end the element there.
        let text = json(heap, data)?.to_string().replace('<', "\\u003c");
        Ok(heap.new_string(&text))
    }
}

fn json(heap: &mut Heap, data: Value) -> Result<Json> {
    if data.is_nil() {
        return Ok(Json::Null);
    } else if let Some(real) = Real::of(heap, data) {
        return Ok(number(real.to_float(Precision::Double)));
    } else if let Some(text) = heap.text(data) {
        return Ok(text.into());
    } else if let Some(items) = heap.vector_values(data) {
        return items.into_iter().map(|item| nested(heap, |heap| json(heap, item))).collect();
    }
    let mut fields = Map::new();
    for &[key, value] in heap.to_vec(data)?.as_chunks().0 {
        let key = heap.name(key.expect_symbol()?).to_lowercase();
        fields.insert(key, nested(heap, |heap| json(heap, value))?);
    }
    Ok(fields.into())
}

fn number(exact: f64) -> Json {
    let rounded = (exact * THOUSANDTHS).round() / THOUSANDTHS;
    if exact.is_nan() || exact.abs() >= LARGEST {
        Json::Null
    } else if rounded.fract() == 0.0 {
        (rounded as i64).into()
    } else {
        rounded.into()
    }
}
