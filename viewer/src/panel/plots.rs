//! Plots over simulated time, side by side. A click on one looks at that tick.

use std::collections::VecDeque;

use eframe::egui::{self, Align, Color32, Layout, RichText, Ui, vec2};
use egui_plot::{Corner, GridInput, GridMark, HoverPosition, Legend, Line, Plot, PlotPoints, VLine};

use super::icons::Icon;
use super::style::{ACCENT_TEXT, AXES, CONTROL, GOOD, PAST, WARNING};
use super::widgets::{icon_button, number, round_step, row, short_number};
use super::{Asks, Facts, readout, timeline};
use crate::action::Action;
use crate::limits::MAX_GRID_LINES;
use crate::signal::{Measure, Signal};
use crate::traces::Point;

const NARROWEST: f32 = 220.0;
/// The least room between two grid lines, across and down, in points. Their labels need it.
const GRID_ROOM: [f64; 2] = [66.0, 25.0];
/// The room that egui_plot's `base_step_size` stands for.
const FINEST_GRID: f32 = 8.0;
/// The least that a plot spans, in simulated seconds.
const SHORTEST_SPAN: f64 = 1.0;
const COLORS: [Color32; 6] = [ACCENT_TEXT, WARNING, GOOD, AXES[0], PAST, Color32::from_rgb(110, 215, 225)];

type Trace<'a> = (&'a Signal, &'a VecDeque<Point>);

pub fn show(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    ui.take_available_space();
    let traces: Vec<Trace> = facts.traces.iter().collect();
    let plots: Vec<&[Trace]> = traces.chunk_by(|(a, _), (b, _)| share_a_plot(a.measure, b.measure)).collect();
    if plots.is_empty() {
        ui.centered_and_justified(|ui| ui.weak("The switch beside any value in the inspector plots it here."));
        return;
    }
    // They share one span of time, so that they can be read against each other.
    let [start, end] = facts.traces.span().unwrap_or_default();
    let span = [start, end.max(start + SHORTEST_SPAN)];
    let gap = 12.0;
    let size = vec2(((ui.available_width() + gap) / plots.len() as f32 - gap).max(NARROWEST), ui.available_height());
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing = vec2(gap, 2.0);
            for traces in plots {
                ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
                    plot(ui, traces, span, facts, asks)
                });
            }
        });
    });
}

/// Single numbers in one unit do, so that joints can be compared with each other and with their targets.
fn share_a_plot(a: Measure, b: Measure) -> bool {
    let family = |measure| match measure {
        Measure::JointTarget => Measure::JointPosition,
        Measure::JointTargetVelocity => Measure::JointVelocity,
        Measure::Ray(_) => Measure::Nearest,
        other => other,
    };
    a.parts().len() == 1 && family(a) == family(b)
}

fn plot(ui: &mut Ui, traces: &[Trace], span: [f64; 2], facts: &Facts, asks: &mut Asks) {
    let (first, first_points) = traces[0];
    let (name, unit) = first.measure.caption();
    let title = match traces {
        [_] if !first.thing.is_empty() => format!("{} {}", first.thing, name.to_lowercase()),
        _ => name.to_owned(),
    };
    row(ui, readout::caption(&title, unit), |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if icon_button(ui, Icon::Close, &format!("Close the plot of {title}")).clicked() {
            asks.actions.extend(traces.iter().map(|&(signal, _)| Action::TogglePlot(signal.clone())));
        }
        if let ([_], [_], Some(last)) = (traces, first.measure.parts(), first_points.back()) {
            ui.label(RichText::new(number(last.value[0])).monospace());
        }
        for (part, color) in first.measure.parts().iter().zip(AXES).rev().filter(|(part, _)| !part.is_empty()) {
            ui.label(RichText::new(*part).small().color(color));
        }
    });

    let mut plot = Plot::new((&title, first.measure.parts()))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .set_margin_fraction(vec2(0.0, 0.1))
        .include_x(span[0])
        .include_x(span[1])
        .grid_color(CONTROL)
        .grid_spacing(FINEST_GRID..=60.0)
        .x_grid_spacer(|input| grid(&input, GRID_ROOM[0]))
        .y_grid_spacer(|input| grid(&input, GRID_ROOM[1]))
        .y_axis_min_width(30.0)
        .y_axis_formatter(|mark, _| short_number(mark.value))
        .x_axis_formatter(|mark, _| format!("{} s", (mark.value * 1e6).round() / 1e6))
        .label_formatter(|hover| match hover {
            HoverPosition::NearDataPoint { plot_name, position, .. } => {
                Some(format!("{plot_name}\n{} at {:.3} s", short_number(position.y), position.x))
            }
            HoverPosition::Elsewhere { .. } => None,
        });
    if traces.len() > 1 {
        plot = plot.legend(Legend::default().position(Corner::LeftTop).text_style(egui::TextStyle::Small));
    }
    if first.thing.is_empty() {
        plot = plot.include_y(0.0);
    }
    let held = first_points.front().zip(first_points.back()).map(|(first, last)| first.time.max(span[0])..=last.time);
    let cursor = facts.past.and(facts.view).map(|view| view.status.time);
    ui.style_mut().text_styles.insert(egui::TextStyle::Body, egui::FontId::proportional(10.5));
    let shown = ui.name_inputs(&title, |ui| {
        plot.show(ui, |plot| {
            let colored = traces.iter().zip(COLORS.into_iter().cycle());
            colored.flat_map(|(&trace, color)| lines(trace, color, span[0])).for_each(|line| plot.line(line));
            if let Some(time) = cursor.filter(|time| held.is_some_and(|held| held.contains(time))) {
                plot.vline(VLine::new("", time).color(PAST).allow_hover(false));
            }
            plot.pointer_coordinate()
        })
    });
    if let (true, Some(pointer), Some(status)) = (shown.response.clicked(), shown.inner, facts.access.status) {
        let nearest =
            first_points.iter().min_by(|a, b| (a.time - pointer.x).abs().total_cmp(&(b.time - pointer.x).abs()));
        asks.actions.extend(nearest.and_then(|point| timeline::look_at(status, point.tick)));
    }
}

fn grid(input: &GridInput, room: f64) -> Vec<GridMark> {
    let step_size = round_step(input.base_step_size * room / f64::from(FINEST_GRID));
    let (first, end) = ((input.bounds.0 / step_size).ceil(), input.bounds.1);
    let values = (0..MAX_GRID_LINES).map(|index| (first + f64::from(index)) * step_size);
    values.take_while(|&value| value <= end).map(|value| GridMark { value, step_size }).collect()
}

fn lines<'a>((signal, points): Trace, color: Color32, start: f64) -> Vec<Line<'a>> {
    let first = points.partition_point(|point| point.time < start);
    let line = |(index, &part): (usize, &&str)| {
        let (name, color) = match signal.measure {
            _ if !part.is_empty() => (part.to_owned(), AXES[index]),
            Measure::JointTarget | Measure::JointTargetVelocity => (format!("{} target", signal.thing), color),
            Measure::Ray(ray) => (format!("{} {ray}", signal.thing), color),
            _ => (signal.thing.to_string(), color),
        };
        let finite = points.range(first..).map(|point| [point.time, point.value[index]]).filter(|[_, y]| y.is_finite());
        // As a band, a jump beside a gap would be a filled wedge, and a spike would fade.
        Line::new(name, finite.collect::<PlotPoints>()).color(color).width(1.2).allow_band(false)
    };
    signal.measure.parts().iter().enumerate().map(line).collect()
}
