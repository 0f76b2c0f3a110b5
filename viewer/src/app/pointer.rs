//! The mouse over the picture: it selects and pulls bodies, and moves the camera.

use eframe::egui::{CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::Vec2;
use tickd_client::v1::{self, WorldStatus, shape};

use super::scene::Scene;
use crate::action::{Action, CameraMove};
use crate::drag::Drag;
use crate::item::{Item, Kind};
use crate::network::Notice;
use crate::stage::Hit;

/// Scrolling this many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 300.0;

#[derive(Debug, Default)]
pub struct Pointer {
    drag: Option<Drag>,
    /// Whether the button that is down was pressed to pull. It then never turns the camera, even if the pull ends.
    is_for_pulling: bool,
    /// The id of the body that it was on when it last moved.
    pub hovered: Option<u32>,
}

/// The world that a pull would act on, or why there can be none.
pub type Pullable<'a> = Result<&'a WorldStatus, &'a str>;

/// Where the picture is on the screen.
#[derive(Clone, Copy)]
struct Picture(Rect);

impl Picture {
    fn place(self, pointer: Pos2) -> Vec2 {
        let place = (pointer - self.0.min) / self.0.size();
        Vec2::new(place.x, place.y)
    }

    fn aspect(self) -> f32 {
        self.0.aspect_ratio()
    }

    /// A floor fills so much of the picture that it counts as nothing.
    fn pick(self, scene: &Scene, pointer: Pos2) -> Option<(Hit, u32, &v1::Body)> {
        let hit = scene.stage.pick(scene.camera.ray(self.place(pointer), self.aspect()))?;
        let entry = scene.view()?.description.bodies.get(hit.index)?;
        let is_plane =
            |visual: &v1::Visual| matches!(visual.shape, Some(v1::Shape { kind: Some(shape::Kind::Plane(_)) }));
        Some((hit, entry.id, entry.body.as_ref().filter(|body| !body.visuals.iter().all(is_plane))?))
    }
}

impl Pointer {
    /// The picture fills `ui`.
    pub fn take(&mut self, ui: &Ui, scene: &mut Scene, world: Pullable, actions: &mut Vec<Action>) {
        let response = ui.interact(ui.max_rect(), ui.scope_id().with("scene"), Sense::CLICK | Sense::DRAG);
        let picture = Picture(response.rect);
        if !response.rect.is_positive() {
            return;
        }
        self.hover(ui, &response, picture, scene, world);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let picked = picture.pick(scene, pointer).map(|(_, _, body)| Item::new(Kind::Body, &body.name));
            let frames = response.double_clicked() && picked.is_some();
            actions.push(Action::Select(picked));
            actions.extend(frames.then_some(Action::Camera(CameraMove::FrameSelection)));
        }
        if response.drag_started() {
            self.is_for_pulling =
                response.dragged_by(PointerButton::Primary) && self.grip(ui, picture, scene, world, actions);
        }
        self.pull(ui, &response, picture, scene, world, actions);
        if !self.is_for_pulling {
            turn_camera(ui, &response, scene);
        }
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_PER_ZOOM).exp());
            // What is followed stays in the middle.
            let place = if scene.is_following { Vec2::splat(0.5) } else { picture.place(pointer) };
            if factor != 1.0 {
                scene.steer(|camera| camera.zoom_at(factor, place, picture.aspect()));
            }
        }
    }

    fn hover(&mut self, ui: &Ui, response: &Response, picture: Picture, scene: &Scene, world: Pullable) {
        let Some(pointer) = response.hover_pos().filter(|_| !response.dragged()) else {
            self.hovered = None;
            return;
        };
        if ui.input(|input| input.pointer.delta().length_sq() > 0.0) {
            self.hovered = picture.pick(scene, pointer).map(|(_, id, _)| id);
        }
        let index = self.hovered.and_then(|id| scene.view()?.index_of(id));
        if world.is_ok() && index.is_some_and(|index| would_pull(ui, scene, index)) {
            ui.set_cursor_icon(CursorIcon::Grab);
        }
    }

    /// Returns whether the press was meant as a pull.
    fn grip(&mut self, ui: &Ui, picture: Picture, scene: &Scene, world: Pullable, actions: &mut Vec<Action>) -> bool {
        let pressed = ui.input(|input| input.pointer.press_origin()).and_then(|origin| picture.pick(scene, origin));
        let Some((hit, id, body)) = pressed.filter(|(hit, ..)| would_pull(ui, scene, hit.index)) else { return false };
        match world {
            Ok(status) => {
                self.drag = Some(Drag::new(id, status.epoch, scene.pose(hit.index), hit.point));
                if !scene.is_selected(hit.index) {
                    actions.push(Action::Select(Some(Item::new(Kind::Body, &body.name))));
                }
                if status.paused {
                    actions
                        .push(Action::Notify(Notice::Info("A pull is a force: it acts once the world plays.".into())));
                }
                true
            }
            Err(why) if ui.input(|input| input.modifiers.command) => {
                actions.push(Action::Notify(Notice::Refusal(why.to_owned())));
                true
            }
            Err(_) => false,
        }
    }

    fn pull(
        &mut self,
        ui: &Ui,
        response: &Response,
        picture: Picture,
        scene: &mut Scene,
        world: Pullable,
        actions: &mut Vec<Action>,
    ) {
        scene.overlays.drag = None;
        let Some(mut drag) = self.drag.take() else { return };
        // A reset or the body's removal has ended it already.
        let index = scene.view().and_then(|view| view.index_of(drag.id));
        let (Some(status), Some(index)) = (world.ok().filter(|status| status.epoch == drag.epoch), index) else {
            return;
        };
        let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) else {
            return actions.push(Action::Send(drag.release()));
        };
        let target = scene.camera.unproject(picture.place(pointer), picture.aspect(), drag.start);
        actions.extend(drag.pull(target, status).map(Action::Send));
        scene.overlays.drag = Some([drag.grip(scene.pose(index)), target]);
        ui.set_cursor_icon(CursorIcon::Grabbing);
        self.drag = Some(drag);
    }
}

/// A plain drag pulls only what is selected, so that a picture full of bodies can still be turned.
fn would_pull(ui: &Ui, scene: &Scene, index: usize) -> bool {
    let body = scene.view().and_then(|view| view.description.bodies.get(index)?.body.as_ref());
    let modifiers = ui.input(|input| input.modifiers);
    let is_meant = modifiers.command || (scene.is_selected(index) && !modifiers.shift);
    is_meant && body.is_some_and(|body| body.kind() == v1::BodyKind::Dynamic)
}

fn turn_camera(ui: &Ui, response: &Response, scene: &mut Scene) {
    // In the frame of the press, egui's delta also holds the pointer's way there.
    let since_press = ui.input(|input| Some(input.pointer.latest_pos()? - input.pointer.press_origin()?));
    let drag = if response.drag_started() { since_press.unwrap_or_default() } else { response.drag_delta() };
    let drag = Vec2::new(drag.x, drag.y) / response.rect.height();
    if drag == Vec2::ZERO {
        return;
    }
    // A planar scene is seen from the front unless the user insists.
    let is_planar = scene.camera.orthographic && scene.view().is_some_and(|view| view.description.planar);
    let orbits = response.dragged_by(PointerButton::Primary) && ui.input(|input| input.modifiers.shift) == is_planar;
    scene.steer(|camera| if orbits { camera.orbit(drag) } else { camera.pan(drag) });
}
