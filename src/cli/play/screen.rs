//! What the terminal game looks like, and which tile lies under the pointer.

use crossterm::style::{StyledContent, Stylize};

use course::puzzle::{Board, Game};

const LEFT_MARGIN: usize = 1;
const LINES_ABOVE: usize = 2;
const KEYS: [&str; 2] = ["Click a tile or use the arrows", "u undo  h hint  s solve  q quit"];
const LINES_BELOW: usize = 1 + KEYS.len();

pub(super) type Line = Vec<StyledContent<String>>;

/// How a tile is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Boxed,
    /// One line high, for a terminal too small for boxes.
    Compact,
}

impl Layout {
    pub(super) fn fitting(board: &Board, (columns, rows): (u16, u16)) -> Self {
        let (width, height) = Self::Boxed.tile_size();
        let fits = LEFT_MARGIN + width * board.width() <= columns.into()
            && LINES_ABOVE + height * board.width() + LINES_BELOW <= rows.into();
        if fits { Self::Boxed } else { Self::Compact }
    }

    fn tile_size(self) -> (usize, usize) {
        match self {
            Self::Boxed => (8, 3),
            Self::Compact => (4, 1),
        }
    }

    fn tile_line(self, tile: u8, line: usize) -> String {
        match (self, line) {
            _ if tile == 0 => " ".repeat(self.tile_size().0),
            (Self::Compact, _) => format!("[{tile:>2}]"),
            (Self::Boxed, 0) => "╭──────╮".into(),
            (Self::Boxed, 1) => format!("│  {tile:>2}  │"),
            (Self::Boxed, _) => "╰──────╯".into(),
        }
    }

    pub(super) fn tile_at(self, board: &Board, column: u16, row: u16) -> Option<u8> {
        let (width, height) = self.tile_size();
        let column = usize::from(column).checked_sub(LEFT_MARGIN)? / width;
        let row = usize::from(row).checked_sub(LINES_ABOVE)? / height;
        board.tiles().chunks(board.width()).nth(row)?.get(column).copied()
    }

    /// The whole screen, with `notice` under the board.
    pub(super) fn draw(self, game: &Game, notice: &str) -> Vec<Line> {
        let board = game.board();
        let mut lines = vec![vec![super::score(game).bold()], vec![]];
        for (row, tiles) in board.tiles().chunks(board.width()).enumerate() {
            for line in 0..self.tile_size().1 {
                let piece = |(home, &tile): (usize, &u8)| match self.tile_line(tile, line) {
                    text if game.hinted_tile() == Some(tile) => text.yellow().bold(),
                    text if usize::from(tile) == home => text.green(),
                    text => text.stylize(),
                };
                lines.push((row * board.width() + 1..).zip(tiles).map(piece).collect());
            }
        }
        lines.push(vec![notice.to_string().bold()]);
        lines.extend(KEYS.map(|keys| vec![keys.to_string().dim()]));
        for line in &mut lines {
            line.insert(0, " ".repeat(LEFT_MARGIN).stylize());
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(layout: Layout, game: &Game) -> Vec<String> {
        let plain = |line: Line| line.iter().map(|piece| piece.content().as_str()).collect();
        layout.draw(game, "").into_iter().map(plain).collect()
    }

    fn game() -> Game {
        Game::new(
            "1 2 3 4 5 6 7 8 9 10 0 11 13 14 15 12".parse().unwrap(),
            runtime::system::usual(),
        )
        .unwrap()
    }

    #[test]
    fn a_click_on_a_number_finds_its_tile() {
        let game = game();
        for layout in [Layout::Boxed, Layout::Compact] {
            let lines = text(layout, &game);
            for tile in 1..16 {
                let label = |line: &String| line.find(&format!("{tile:>2}"));
                let row = (LINES_ABOVE..).find(|&row| label(&lines[row]).is_some()).unwrap();
                let column = lines[row][..label(&lines[row]).unwrap()].chars().count();
                assert_eq!(layout.tile_at(game.board(), column as u16, row as u16), Some(tile));
            }
            for (column, row) in [(0, 3), (3, 0), (40, 3), (3, 20)] {
                assert_eq!(layout.tile_at(game.board(), column, row), None);
            }
        }
    }

    #[test]
    fn boxes_are_used_only_where_they_fit() {
        let game = game();
        let height = text(Layout::Boxed, &game).len() as u16;
        assert_eq!(Layout::fitting(game.board(), (80, height)), Layout::Boxed);
        assert_eq!(Layout::fitting(game.board(), (80, height - 1)), Layout::Compact);
        assert_eq!(Layout::fitting(game.board(), (32, 24)), Layout::Compact);
    }
}
