//! The lists that are open at a place in a text, and the column in which each wants its next line.

use super::loops::Clauses;
use super::styles::{self, Role, Style, Styles};
use crate::tokens::{Token, TokenKind};

struct List {
    /// Of its parenthesis.
    column: usize,
    role: Role,
    style: Style,
    /// How many elements it has so far. `#+a x #-a y` is one.
    length: usize,
    /// Where the element that is being read began, if with a qualifier.
    qualified_at: Option<usize>,
    /// The column of the `#+` of the latest element, if it has one.
    conditional: Option<usize>,
    head: Head,
    /// The columns of the first operand, and of the first form of the body.
    first_operand: Option<usize>,
    first_of_body: Option<usize>,
    /// The column of the first parameter after the latest lambda-list keyword.
    parameters: Option<usize>,
    follows_marker: bool,
    /// The column of the first keyword among the arguments, until a line begins with something else.
    first_keyword: Option<usize>,
    clauses: Option<Clauses>,
}

#[derive(Clone, Copy, PartialEq)]
enum Head {
    Symbol,
    /// A keyword with a value that is none, as a property list begins.
    Keyword,
    /// In quoted data, an operator: the list is code if it goes on with a list.
    Quoted(Style),
    Other,
}

impl List {
    fn new(column: usize, role: Role) -> List {
        List {
            column,
            role,
            style: role.style().unwrap_or(Style::Call),
            length: 0,
            qualified_at: None,
            conditional: None,
            first_keyword: None,
            head: Head::Other,
            first_operand: None,
            first_of_body: None,
            parameters: None,
            follows_marker: false,
            clauses: None,
        }
    }

    /// If `next` is the `#-` that answers a `#+`, the column of that.
    fn alternative_to(&self, next: Option<&Token>) -> Option<usize> {
        let is_negative = next.is_some_and(|token| token.prefix == "#-");
        self.conditional.filter(|_| is_negative && self.qualified_at.is_none())
    }

    fn column_for(&self, next: Option<&Token>) -> usize {
        if let Some(column) = self.alternative_to(next).or(self.qualified_at) {
            return column;
        }
        let (position, inside) = (self.length, self.column + 1);
        let under_first_operand = self.first_operand.unwrap_or(inside);
        let begins_with = |mark| next.is_some_and(|token| token.begins_with(mark));
        if position == 0 {
            return inside;
        }
        match self.style {
            Style::Call if self.head == Head::Keyword && begins_with(':') => inside,
            Style::Call if begins_with(':') => self.first_keyword.unwrap_or(under_first_operand),
            Style::Call => under_first_operand,
            Style::Column(_) => inside,
            Style::Parameters => self.parameters.filter(|_| !begins_with('&')).unwrap_or(inside),
            Style::Body { leading, .. } if position <= leading => inside + 3,
            Style::Method => inside + 3,
            Style::Body { .. } => self.first_of_body.unwrap_or(inside + 1),
            Style::Do if position <= 2 => self.first_operand.unwrap_or(inside + 3),
            Style::Protect if position == 1 => inside + 4,
            Style::Do | Style::Block | Style::Protect => inside + 1,
            Style::Tags { leading } if position <= leading => inside + 3,
            Style::Tags { .. } if next.is_some_and(|token| token.word().is_some()) => inside,
            Style::Tags { .. } => self.first_of_body.unwrap_or(inside + 2),
            Style::Loop => {
                let margin = self.first_operand.unwrap_or(inside + 1);
                self.clauses.as_ref().map_or(margin, |clauses| clauses.column(margin, next))
            }
        }
    }

    /// Takes in the token that begins an element, and returns the role that the element has.
    fn add(&mut self, token: &Token, column: usize, begins_line: bool, styles: &Styles) -> Role {
        if token.is_qualifier() {
            self.length -= usize::from(self.alternative_to(Some(token)).is_some());
            self.conditional = token.prefix.starts_with("#+").then_some(column);
            self.qualified_at.get_or_insert(column);
            if self.length == 1 {
                self.first_operand.get_or_insert(column);
            }
            return Role::Plain;
        }
        let qualified_at = self.qualified_at.take();
        self.conditional = qualified_at.and(self.conditional);
        let (position, column) = (self.length, qualified_at.unwrap_or(column));
        self.length += 1;
        if position == 0 {
            self.begin_with(token, styles);
        } else if position == 1 {
            self.first_operand.get_or_insert(column);
            if self.head == Head::Keyword && token.begins_with(':') {
                self.head = Head::Symbol;
            }
        }
        if position > 0 && token.begins_with(':') {
            self.first_keyword.get_or_insert(column);
        } else if begins_line {
            self.first_keyword = None;
        }
        if let Head::Quoted(style) = self.head
            && token.kind == TokenKind::Open
        {
            (self.style, self.head) = (style, Head::Symbol);
        }
        match self.style {
            _ if position == 0 && self.role == Role::Case => return Role::Data,
            Style::Column(role) => return role,
            Style::Parameters => {
                if std::mem::replace(&mut self.follows_marker, token.begins_with('&')) {
                    self.parameters = Some(column);
                } else if self.follows_marker {
                    self.parameters = Some(column + 2);
                }
                return if self.parameters.is_some() { Role::Plain } else { Role::Parameters };
            }
            _ if position == 0 => {}
            Style::Body { leading, roles, .. } if position <= leading => {
                return roles.get(position - 1).copied().unwrap_or(Role::Form);
            }
            Style::Body { leading, body, .. } => {
                // What stands beside a name or parameters does not drag the body after it.
                if position == leading + 1 && (leading == 0 || body == Role::Case) {
                    self.first_of_body = Some(column);
                }
                return body;
            }
            Style::Method
                if token.kind == TokenKind::Open && (position > 1 || self.head != Head::Symbol) =>
            {
                self.style = Style::Body { leading: position, roles: &[], body: Role::Form };
                return Role::Parameters;
            }
            Style::Do if position == 1 => return Role::Bindings,
            Style::Do if position == 2 => return Role::Column,
            Style::Tags { leading } if position <= leading => return Role::Bindings,
            Style::Tags { .. } if token.kind == TokenKind::Open => {
                self.first_of_body.get_or_insert(column);
            }
            Style::Loop => {
                if position == 1 && token.word().is_some() {
                    self.clauses = Some(Clauses::default());
                }
                self.clauses.iter_mut().for_each(|clauses| clauses.add(token, column, begins_line));
            }
            _ => {}
        }
        Role::Form
    }

    fn begin_with(&mut self, token: &Token, styles: &Styles) {
        let name = token.name();
        let is_datum = |name: &str| name.starts_with('#') || name.parse::<f64>().is_ok();
        self.head = match &name {
            Some(name) if self.role == Role::Data && styles::is_standard(name) => {
                Head::Quoted(styles.of(name))
            }
            Some(name) if name.starts_with(':') => Head::Keyword,
            Some(name) if !is_datum(name) => Head::Symbol,
            _ => Head::Other,
        };
        let is_unquoted = token.kind == TokenKind::Atom && token.prefix == ",";
        match (self.role, name) {
            (Role::Form, _) if token.begins_with('&') => self.style = Style::Parameters,
            (Role::Form | Role::Plain | Role::Case, _)
                if self.head == Head::Other && !is_unquoted =>
            {
                self.style = Style::Column(Role::Form);
            }
            (Role::Form, Some(name)) => self.style = styles.of(&name),
            // An option of a class, where its slots might be.
            (Role::Bindings, _) if self.head == Head::Keyword => self.style = Style::Call,
            _ => {}
        }
    }
}

pub(super) struct OpenLists {
    styles: Styles,
    lists: Vec<List>,
}

impl OpenLists {
    /// None is open yet. `tokens` are searched for definitions of macros.
    pub fn new(tokens: &[Token]) -> OpenLists {
        OpenLists { styles: Styles::new(tokens), lists: Vec::new() }
    }

    /// The column for a line that begins with `next`, or with something not yet typed.
    pub fn column_for(&self, next: Option<&Token>) -> usize {
        let next = next.filter(|token| token.kind != TokenKind::Close);
        self.lists.last().map_or(0, |list| list.column_for(next))
    }

    /// Moves past a token that begins in `column`.
    pub fn pass(&mut self, token: &Token, column: usize, begins_line: bool) {
        if token.kind == TokenKind::Close {
            self.lists.pop();
        } else if !token.is_comment() {
            let parent = self.lists.last_mut();
            let role = parent.map(|list| list.add(token, column, begins_line, &self.styles));
            if token.kind == TokenKind::Open {
                let role = match token.prefix.chars().next_back() {
                    _ if token.is_qualifier() => Role::Plain,
                    _ if token.prefix.ends_with("#'") => Role::Form,
                    None => role.unwrap_or(Role::Form),
                    Some('`' | ',' | '@' | '.') => Role::Form,
                    Some('=') => role.unwrap_or(Role::Form),
                    _ => Role::Data,
                };
                self.lists.push(List::new(column + token.prefix.len(), role));
            }
        }
    }
}
