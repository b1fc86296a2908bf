//! Tabs and justification.

use super::directive::{Group, Use};
use super::run::{Arguments, Flow, Formatter};
use runtime::value::Result;

/// The width of a line, where `~:;` gives none.
const LINE_WIDTH: usize = 72;

impl Formatter<'_> {
    /// `~T`
    pub fn tabulate(&mut self, used: &Use) -> Result<()> {
        let (target, step) = (used.count(0)?.unwrap_or(1), used.count(1)?.unwrap_or(1));
        let column = self.column()?;
        let blanks = match step {
            _ if used.at_sign => (column + target).next_multiple_of(step.max(1)) - column,
            _ if column < target => target - column,
            0 => 0,
            _ => step - (column - target) % step,
        };
        self.repeat(' ', blanks)
    }

    /// `~<...~>`
    pub fn justify(
        &mut self,
        used: &Use,
        group: &Group,
        arguments: &mut Arguments,
    ) -> Result<Flow> {
        let (mut segments, mut overflow, mut flow) = (Vec::new(), None, Flow::Finished);
        for clause in &group.clauses {
            let (text, result) = self.capture(0, |this| this.run(&clause.pieces, arguments));
            flow = result?;
            if flow != Flow::Finished {
                break;
            }
            if clause.ending.colon {
                let limits = arguments.resolve(&self.vm.heap, &clause.ending)?;
                let width = limits.count(1)?.unwrap_or(LINE_WIDTH);
                overflow = Some((text, width.saturating_sub(limits.count(0)?.unwrap_or(0))));
            } else {
                segments.push(text);
            }
        }
        let spaced_gaps = (segments.len() + usize::from(used.colon) + usize::from(used.at_sign))
            .saturating_sub(1);
        // Padding goes between segments, so an empty one stands for padding at an edge.
        if used.colon || segments.len() <= 1 && !used.at_sign {
            segments.insert(0, String::new());
        }
        if used.at_sign {
            segments.push(String::new());
        }
        segments.resize(segments.len().max(2), String::new());
        let gaps = segments.len() - 1;
        let length: usize = segments.iter().map(|segment| segment.chars().count()).sum();
        let least = used.count(2)?.unwrap_or(0).saturating_mul(spaced_gaps);
        self.vm.heap.reserve(least)?;
        let minimum = used.count(0)?.unwrap_or(0);
        let excess = (length + least).saturating_sub(minimum);
        let width = minimum + excess.next_multiple_of(used.step(1, 1)?);
        if let Some((prefix, room)) = overflow
            && self.column()? + width > room
        {
            self.output.push(&prefix);
        }
        let mut padding = width - length;
        for (index, segment) in segments.iter().enumerate() {
            self.output.push(segment);
            let share = padding.checked_div(gaps - index).unwrap_or(0);
            self.repeat(used.pad(3)?, share)?;
            padding -= share;
        }
        Ok(if flow == Flow::Escaped { Flow::Finished } else { flow })
    }
}
