//! Icons, drawn as lines and polygons so that they are sharp at any scale.

use eframe::egui::{Atom, Color32, Painter, Pos2, Shape, Stroke, Vec2, vec2};

use crate::item::Kind;

pub const SIZE: f32 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Play,
    Pause,
    Step,
    Reset,
    Left,
    Right,
    Down,
    Close,
    Dot,
    Lock,
    Search,
    Plot,
    Frame,
    Follow,
    Layers,
    Help,
    LeftPanel,
    BottomPanel,
    RightPanel,
    Of(Kind),
}

/// On a grid of 16 by 16, with Y down.
enum Mark {
    Line(&'static [[i8; 2]]),
    Loop(&'static [[i8; 2]]),
    /// Convex, and clockwise.
    Fill(&'static [[i8; 2]]),
    /// Its centre, its radius, and the degrees that it runs between.
    Arc([i8; 2], f32, [i16; 2]),
    Disc([i8; 2], f32),
}

impl Icon {
    fn marks(self) -> &'static [Mark] {
        use Mark::*;
        const TURN: [i16; 2] = [0, 360];
        const WINDOW: Mark = Loop(&[[1, 2], [15, 2], [15, 14], [1, 14]]);
        match self {
            Self::Play => &[Fill(&[[4, 2], [14, 8], [4, 14]])],
            Self::Pause => &[Fill(&[[3, 2], [7, 2], [7, 14], [3, 14]]), Fill(&[[9, 2], [13, 2], [13, 14], [9, 14]])],
            Self::Step => &[Fill(&[[3, 3], [11, 8], [3, 13]]), Fill(&[[11, 3], [13, 3], [13, 13], [11, 13]])],
            Self::Reset => &[Arc([8, 8], 5.5, [-150, 160]), Fill(&[[2, 2], [7, 7], [2, 7]])],
            Self::Left => &[Line(&[[10, 4], [6, 8], [10, 12]])],
            Self::Right => &[Line(&[[6, 4], [10, 8], [6, 12]])],
            Self::Down => &[Line(&[[4, 6], [8, 10], [12, 6]])],
            Self::Close => &[Line(&[[4, 4], [12, 12]]), Line(&[[12, 4], [4, 12]])],
            Self::Dot => &[Disc([8, 8], 4.5)],
            Self::Lock => &[Fill(&[[3, 7], [13, 7], [13, 14], [3, 14]]), Arc([8, 6], 3.3, [160, 380])],
            Self::Search => &[Arc([7, 7], 4.5, TURN), Line(&[[10, 10], [14, 14]])],
            Self::Plot => &[Line(&[[1, 12], [5, 5], [10, 11], [15, 3]])],
            Self::Frame => &[
                Line(&[[2, 6], [2, 2], [6, 2]]),
                Line(&[[10, 2], [14, 2], [14, 6]]),
                Line(&[[14, 10], [14, 14], [10, 14]]),
                Line(&[[6, 14], [2, 14], [2, 10]]),
            ],
            Self::Follow => &[Arc([8, 8], 6.0, TURN), Disc([8, 8], 2.2)],
            Self::Layers => &[Loop(&[[8, 2], [15, 6], [8, 10], [1, 6]]), Line(&[[1, 10], [8, 14], [15, 10]])],
            Self::Help => &[Arc([8, 5], 3.3, [180, 450]), Line(&[[8, 8], [8, 11]]), Disc([8, 14], 1.1)],
            Self::LeftPanel => &[WINDOW, Fill(&[[1, 2], [6, 2], [6, 14], [1, 14]])],
            Self::BottomPanel => &[WINDOW, Fill(&[[1, 10], [15, 10], [15, 14], [1, 14]])],
            Self::RightPanel => &[WINDOW, Fill(&[[10, 2], [15, 2], [15, 14], [10, 14]])],
            Self::Of(Kind::Model) => &[
                Line(&[[2, 14], [10, 14]]),
                Line(&[[6, 14], [3, 7], [9, 3], [14, 7]]),
                Disc([3, 7], 2.0),
                Disc([9, 3], 2.0),
            ],
            Self::Of(Kind::Body) => &[
                Loop(&[[8, 2], [14, 5], [14, 11], [8, 14], [2, 11], [2, 5]]),
                Line(&[[2, 5], [8, 8], [14, 5]]),
                Line(&[[8, 8], [8, 14]]),
            ],
            Self::Of(Kind::Joint) => &[Arc([6, 10], 2.8, TURN), Line(&[[7, 7], [10, 1]]), Line(&[[9, 11], [15, 13]])],
            Self::Of(Kind::Actuator) => &[Loop(&[[9, 1], [3, 9], [8, 9], [7, 15], [13, 7], [8, 7]])],
            Self::Of(Kind::Sensor) => &[Disc([3, 8], 1.8), Arc([3, 8], 6.0, [-42, 42]), Arc([3, 8], 10.0, [-42, 42])],
        }
    }

    pub fn paint(self, painter: &Painter, centre: Pos2, color: Color32) {
        let scale = SIZE / 16.0;
        let place = |&[x, y]: &[i8; 2]| centre + vec2(f32::from(x - 8), f32::from(y - 8)) * scale;
        let path = |points: &[[i8; 2]]| points.iter().map(place).collect();
        let stroke = Stroke::new(1.2, color);
        painter.extend(self.marks().iter().map(|mark| match mark {
            Mark::Line(points) => Shape::line(path(points), stroke),
            Mark::Loop(points) => Shape::closed_line(path(points), stroke),
            Mark::Fill(points) => Shape::convex_polygon(path(points), color, Stroke::NONE),
            Mark::Disc(at, radius) => Shape::circle_filled(place(at), radius * scale, color),
            Mark::Arc(at, radius, [from, to]) => {
                let angles = (0..=20).map(|step| f32::from(from + (to - from) * step / 20).to_radians());
                Shape::line(angles.map(|angle| place(at) + Vec2::angled(angle) * *radius * scale).collect(), stroke)
            }
        }));
    }

    pub fn colored(self, color: Color32) -> Atom<'static> {
        Atom::paint(Vec2::splat(SIZE), move |ui, args| self.paint(ui.painter(), args.rect.center(), color))
    }
}

/// In the colour of its button's text.
impl From<Icon> for Atom<'_> {
    fn from(icon: Icon) -> Self {
        Atom::paint(Vec2::splat(SIZE), move |ui, args| {
            icon.paint(ui.painter(), args.rect.center(), args.fallback_text_color);
        })
    }
}
