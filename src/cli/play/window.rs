//! The game in a window: a grid of buttons, and a dialog on winning.

use std::time::Instant;

use eframe::egui::{
    self, Button, CentralPanel, Frame, Id, Key, Modal, Rect, RichText, Ui, Vec2, ViewportBuilder,
    ViewportCommand,
};

use super::{SOLVING_PACE, farewell, score, thinking};
use course::puzzle::{Direction, Game};

/// The window's side, which gives the 15-puzzle 75x75 buttons.
const SIDE: f32 = 300.0;

pub(super) fn play(game: &mut Game) -> eframe::Result {
    let viewport = ViewportBuilder::default().with_inner_size([SIDE, SIDE]).with_resizable(false);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let window = Window { game, next_step: Instant::now(), title: String::new() };
    eframe::run_native("rlisp", options, Box::new(|_| Ok(Box::new(window))))
}

struct Window<'a> {
    game: &'a mut Game,
    next_step: Instant,
    title: String,
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.obey_keys(ui);
        if Instant::now() >= self.next_step {
            self.game.advance();
            self.next_step = Instant::now() + SOLVING_PACE;
        }
        let background = Frame::NONE.fill(ui.visuals().extreme_bg_color);
        CentralPanel::default().frame(background).show(ui, |ui| self.show_tiles(ui));
        if self.game.is_complete() {
            self.show_victory(ui);
        }
        let status = thinking(self.game).unwrap_or_else(|| score(self.game));
        let title = format!("Puzzle: {status}");
        if title != self.title {
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        ui.ctx().request_repaint_after(self.next_step.saturating_duration_since(Instant::now()));
    }
}

impl Window<'_> {
    fn obey_keys(&mut self, ui: &Ui) {
        for event in ui.input(|input| input.events.clone()) {
            let egui::Event::Key { key, pressed: true, .. } = event else { continue };
            match key {
                Key::ArrowUp => self.game.move_blank(Direction::Down),
                Key::ArrowDown => self.game.move_blank(Direction::Up),
                Key::ArrowLeft => self.game.move_blank(Direction::Right),
                Key::ArrowRight => self.game.move_blank(Direction::Left),
                Key::U | Key::Backspace => self.game.undo(),
                Key::H => self.game.hint(),
                Key::S => self.game.toggle_solving(),
                Key::Q | Key::Escape => ui.ctx().send_viewport_cmd(ViewportCommand::Close),
                _ => {}
            }
        }
    }

    fn show_tiles(&mut self, ui: &mut Ui) {
        let board = *self.game.board();
        let side = SIDE / board.width() as f32;
        let origin = ui.max_rect().min;
        let outline = ui.visuals().widgets.noninteractive.bg_stroke;
        for (cell, &tile) in board.tiles().iter().enumerate() {
            let offset = Vec2::new((cell % board.width()) as f32, (cell / board.width()) as f32);
            let button = match tile {
                0 => Button::new("").frame(false),
                _ => Button::new(RichText::new(tile.to_string()).size(side * 0.4).strong())
                    .stroke((2.0, outline.color))
                    .selected(self.game.hinted_tile() == Some(tile)),
            };
            if ui
                .put(Rect::from_min_size(origin + offset * side, Vec2::splat(side)), button)
                .clicked()
            {
                self.game.slide_tile(tile);
            }
        }
    }

    fn show_victory(&self, ui: &Ui) {
        let dialog = Modal::new(Id::unique("victory")).show(ui.ctx(), |ui| {
            ui.set_width(SIDE * 0.75);
            ui.vertical_centered(|ui| {
                ui.heading("Puzzle complete");
                ui.label(farewell(self.game));
                ui.add_space(8.0);
                ui.add_sized([75.0, 25.0], Button::new("OK")).clicked()
            })
            .inner
        });
        if dialog.inner || ui.input(|input| input.key_pressed(Key::Enter)) {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
