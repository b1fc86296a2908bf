//! The game in a terminal: keys, clicks, and putting the terminal back afterwards.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyModifiers, MouseButton,
    MouseEventKind,
};
use crossterm::style::PrintStyledContent;
use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};

use super::screen::Layout;
use super::{PlayError, SOLVING_PACE, farewell, thinking};
use course::puzzle::{Board, Direction, Game};

/// How long the finished board stays on the screen.
const LAST_LOOK: Duration = Duration::from_millis(1000);

#[derive(Debug, PartialEq, Eq)]
enum Command {
    MoveBlank(Direction),
    Slide(u8),
    Undo,
    Hint,
    Solve,
    Quit,
    Interrupt,
}

pub(super) fn play(game: &mut Game) -> Result<(), PlayError> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(PlayError::NoTerminal);
    }
    // Left to itself, a signal would end the process without restoring the terminal.
    let signalled = Arc::new(AtomicBool::new(false));
    for &signal in signal_hook::consts::TERM_SIGNALS {
        signal_hook::flag::register(signal, Arc::clone(&signalled))?;
    }
    let mut screen = Screen::open()?;
    let mut next_step = Instant::now();
    while !game.is_complete() {
        if signalled.load(Ordering::Relaxed) {
            return Err(PlayError::Interrupted);
        }
        let layout = screen.show(game, &thinking(game).unwrap_or_else(|| notice(game)))?;
        if !event::poll(next_step.saturating_duration_since(Instant::now()))? {
            game.advance();
            next_step = Instant::now() + SOLVING_PACE;
            continue;
        }
        let Some(command) = command(&event::read()?, layout, game.board()) else { continue };
        match command {
            Command::MoveBlank(direction) => game.move_blank(direction),
            Command::Slide(tile) => game.slide_tile(tile),
            Command::Undo => game.undo(),
            Command::Hint => game.hint(),
            Command::Solve => game.toggle_solving(),
            Command::Quit => return Ok(()),
            Command::Interrupt => return Err(PlayError::Interrupted),
        }
    }
    screen.show(game, &farewell(game))?;
    thread::sleep(LAST_LOOK);
    Ok(())
}

fn notice(game: &Game) -> String {
    match game.hinted_tile() {
        Some(tile) => format!("Hint: slide {tile}."),
        None if game.is_solving() => "Solving. Press s to take over.".into(),
        None => String::new(),
    }
}

fn command(event: &Event, layout: Layout, board: &Board) -> Option<Command> {
    if let Event::Mouse(mouse) = event
        && mouse.kind == MouseEventKind::Down(MouseButton::Left)
    {
        return layout.tile_at(board, mouse.column, mouse.row).map(Command::Slide);
    }
    let key = event.as_key_press_event()?;
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    Some(match key.code {
        // An arrow is the way a tile goes, so the blank goes the other way.
        KeyCode::Up => Command::MoveBlank(Direction::Down),
        KeyCode::Down => Command::MoveBlank(Direction::Up),
        KeyCode::Left => Command::MoveBlank(Direction::Right),
        KeyCode::Right => Command::MoveBlank(Direction::Left),
        KeyCode::Char('c') if control => Command::Interrupt,
        KeyCode::Char('d') if control => Command::Quit,
        KeyCode::Char('u' | 'U') | KeyCode::Backspace => Command::Undo,
        KeyCode::Char('h' | 'H') => Command::Hint,
        KeyCode::Char('s' | 'S') => Command::Solve,
        KeyCode::Char('q' | 'Q') | KeyCode::Esc => Command::Quit,
        _ => return None,
    })
}

/// The terminal, taken over until this is dropped.
struct Screen {
    shown: Vec<u8>,
}

impl Screen {
    fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self { shown: Vec::new() };
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        execute!(io::stdout(), DisableLineWrap, cursor::Hide)?;
        Ok(screen)
    }

    /// Draws the game if it has changed, and returns the layout used.
    fn show(&mut self, game: &Game, notice: &str) -> io::Result<Layout> {
        // Some terminals, such as a container's or a serial line's, don't know their size.
        let size = terminal::size().ok().filter(|&(_, rows)| rows > 0).unwrap_or((80, 24));
        let layout = Layout::fitting(game.board(), size);
        let mut lines = layout.draw(game, notice).into_iter();
        let mut frame = Vec::new();
        for row in 0..size.1 {
            queue!(frame, cursor::MoveTo(0, row))?;
            for piece in lines.next().unwrap_or_default() {
                queue!(frame, PrintStyledContent(piece))?;
            }
            queue!(frame, Clear(ClearType::UntilNewLine))?;
        }
        if frame != self.shown {
            let mut out = io::stdout().lock();
            out.write_all(&frame)?;
            out.flush()?;
            self.shown = frame;
        }
        Ok(layout)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Each step is tried even if one before it fails.
        let _ = execute!(io::stdout(), DisableMouseCapture);
        let _ = execute!(io::stdout(), cursor::Show, EnableLineWrap, LeaveAlternateScreen);
        // Keys and clicks that came too late would otherwise land on the shell's prompt.
        while matches!(event::poll(Duration::ZERO), Ok(true)) && event::read().is_ok() {}
        let _ = terminal::disable_raw_mode();
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEvent;

    use super::*;

    #[test]
    fn an_arrow_is_the_way_the_tile_goes() {
        let board: Board = "1 2 3 4 0 5 6 7 8".parse().unwrap();
        let press = |key: KeyEvent| command(&Event::Key(key), Layout::Boxed, &board);
        for (arrow, tile) in
            [(KeyCode::Up, 7), (KeyCode::Down, 2), (KeyCode::Left, 5), (KeyCode::Right, 4)]
        {
            assert_eq!(press(arrow.into()), board.direction_of(tile).map(Command::MoveBlank));
        }
        assert_eq!(press(KeyCode::Char('c').into()), None);
        let control_c = KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL);
        assert_eq!(press(control_c), Some(Command::Interrupt));
    }
}
