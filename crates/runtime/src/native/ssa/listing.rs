//! The SSA form as text. Nothing in it depends on addresses, so that tests can compare it.

use std::fmt::Write;

use foldhash::HashMap;

use super::{
    Block, CONS_TAG, Condition, Field, Graph, Memory, Node, Opcode, Sorts, StateId, Values,
};
use crate::native::layout;
use crate::syntax::brief;
use crate::value::{Heap, Tag, Value};

struct Listing<'a> {
    graph: &'a Graph,
    heap: &'a Heap,
    order: Vec<Block>,
    /// Nodes and states are numbered in the order in which they are listed.
    numbers: HashMap<Node, usize>,
    states: Vec<StateId>,
}

impl Graph {
    pub fn listing(&self, heap: &Heap) -> String {
        let order = self.cfg().order;
        let nodes = || order.iter().flat_map(|&block| &self.blocks[block].nodes).copied();
        let numbers =
            nodes().filter(|&node| !self[node].r#type.sorts.is_empty()).zip(0..).collect();
        let mut states = Vec::new();
        for resume in nodes().filter_map(|node| self[node].resume) {
            if !states.contains(&resume.state) {
                states.push(resume.state);
            }
        }
        let mut text = String::new();
        let listing = Listing { graph: self, heap, order, numbers, states };
        listing.write(&mut text).expect("writing to a string cannot fail");
        text
    }
}

/// `ShiftLeft` as `shift-left`.
fn lisp_case(name: impl std::fmt::Debug) -> String {
    let mut words = String::new();
    for letter in format!("{name:?}").chars().take_while(char::is_ascii_alphanumeric) {
        if letter.is_ascii_uppercase() && !words.is_empty() {
            words.push('-');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

fn sort_names(sorts: Sorts) -> String {
    let names: Vec<_> = sorts.iter_names().map(|(name, _)| name.to_lowercase()).collect();
    names.join("|").replace('_', "-")
}

fn condition_text(condition: Condition) -> String {
    match condition {
        Condition::Is(sorts) => sort_names(sorts),
        Condition::NATURAL => "natural".into(),
        Condition::Within(min, max) => format!("within[{min},{max}]"),
        Condition::Int(order) => order.to_string(),
        Condition::Float(order) => format!("float-{order}"),
        _ => lisp_case(condition),
    }
}

impl Listing<'_> {
    fn write(&self, text: &mut String) -> std::fmt::Result {
        for &block in &self.order {
            let contents = &self.graph.blocks[block];
            let note = if contents.is_cold { " (cold)" } else { "" };
            writeln!(text, "{}{note}:", self.block(block))?;
            for &node in &contents.nodes {
                writeln!(text, "  {}", self.instruction(node))?;
            }
        }
        for (number, &state) in self.states.iter().enumerate() {
            let state = &self.graph.states[state];
            write!(text, "s{number}:")?;
            for &(slot, node) in &state.slots {
                if !matches!(self.graph[node].opcode, Opcode::Opaque(_) | Opcode::Link(_)) {
                    write!(text, " r{slot}={}", self.operand(node))?;
                }
            }
            if let Values::Several(values) = &state.values {
                write!(text, " values{}", self.operands(values))?;
            }
            writeln!(text)?;
        }
        Ok(())
    }

    fn block(&self, block: Block) -> String {
        format!("b{}", self.order.iter().position(|&it| it == block).unwrap_or_default())
    }

    fn instruction(&self, node: Node) -> String {
        let instruction = &self.graph[node];
        let mut line = self.operation(node);
        if let Some(number) = self.numbers.get(&node) {
            line = format!("v{number} = {line} : {}", sort_names(instruction.r#type.sorts));
        }
        if matches!(instruction.opcode, Opcode::Jump | Opcode::Branch(_)) {
            let successors = self.graph.blocks[instruction.block].successors.iter();
            successors.for_each(|&successor| line += &format!(" -> {}", self.block(successor)));
        }
        let state = instruction.resume.map(|resume| resume.state);
        if let Some(number) = self.states.iter().position(|&it| Some(it) == state) {
            line += &format!(" [s{number}]");
        }
        line
    }

    fn operation(&self, node: Node) -> String {
        let instruction = &self.graph[node];
        let name = lisp_case(instruction.opcode);
        let title = match instruction.opcode {
            Opcode::Slot(slot) => format!("{name} r{slot}"),
            Opcode::Guard(condition, holds) | Opcode::Assume(condition, holds) => {
                format!("{name} {}{}", if holds { "" } else { "not " }, condition_text(condition))
            }
            Opcode::Select(condition) | Opcode::Branch(condition) => {
                format!("{name} {}", condition_text(condition))
            }
            Opcode::Int(op) => lisp_case(op),
            Opcode::Checked(op) | Opcode::Exact(op) => format!("{name}-{}", lisp_case(op)),
            Opcode::Float(op) => format!("{name}-{}", lisp_case(op)),
            Opcode::Load(field) | Opcode::Store(field) => format!("{name} {}", self.field(field)),
            Opcode::Allocate(CONS_TAG) => "cons".into(),
            Opcode::Call(helper) | Opcode::Run(helper, _) => {
                format!("{name} {}", helper.name.to_lowercase().replace('_', "-"))
            }
            Opcode::CallBuiltin { function, .. } => {
                format!("{name} {}", brief(self.heap, self.heap.builtin_name(function)))
            }
            _ => name,
        };
        title + &self.operands(&instruction.operands)
    }

    fn field(&self, field: Field) -> String {
        match field.memory {
            Memory::Conses => if field == layout::CAR { "car" } else { "cdr" }.into(),
            Memory::Slots | Memory::Shapes | Memory::Frozen => {
                format!("{}+{}", lisp_case(field.memory), field.offset)
            }
            Memory::Symbols => {
                let (number, _) = layout::symbol_and_age(field);
                brief(self.heap, Value::tagged(Tag::Symbol, number as u32))
            }
            _ => lisp_case(field.memory),
        }
    }

    fn operands(&self, operands: &[Node]) -> String {
        operands.iter().map(|&operand| format!(" {}", self.operand(operand))).collect()
    }

    fn operand(&self, node: Node) -> String {
        let instruction = &self.graph[node];
        match instruction.opcode {
            _ if let Some(number) = self.numbers.get(&node) => format!("v{number}"),
            _ if let Some(value) = self.graph.value(node) => match self.heap.closure(value) {
                Some(closure) => format!("#'{}", brief(self.heap, closure.code.name)),
                None if value.bound().is_none() => "unbound".into(),
                None => brief(self.heap, value),
            },
            Opcode::Constant(bits) => match instruction.r#type.sorts {
                Sorts::RAW_DOUBLE => format!("#{:?}", f64::from_bits(bits as u64)),
                Sorts::RAW_SINGLE => format!("#{:?}", f32::from_bits(bits as u32)),
                _ => format!("#{bits}"),
            },
            Opcode::Opaque(_) | Opcode::Link(_) => "#?".into(),
            Opcode::Vm => "vm".into(),
            Opcode::FrameAddress(slot) => format!("&r{slot}"),
            _ => format!("({})", self.operation(node)),
        }
    }
}
