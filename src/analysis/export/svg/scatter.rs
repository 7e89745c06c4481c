//! The figure of the cost report: score against tokens, and against dollars where there is a price. Each set and
//! model has its own plots, in which self-consistency is a line through its numbers of chains.

use super::canvas::{Area, BLACK, BLUE, Canvas, FAINT, Font, GREY};
use crate::analysis::cell::Unit;
use crate::analysis::export::series::PlotAxis;
use crate::analysis::{Cell, Table};

const HEIGHT: f64 = 120.0;
const ROOM_FOR_TICKS: f64 = 26.0;
const ROOM_BELOW: f64 = 24.0;
const GAP: f64 = 16.0;
const FAINT_BLUE: &str = "#b4c8dd";

/// A field that scores are plotted against.
#[derive(Clone, Copy)]
struct Measure {
    field: &'static str,
    title: &'static str,
    scale: f64,
}

const TOKENS: Measure = Measure { field: "tokens_per_trial", title: "tokens per trial", scale: 1.0 };
const DOLLARS: Measure =
    Measure { field: "cost_per_trial", title: "dollars per 1,000 trials", scale: 1000.0 };

fn figure(row: &[Cell], field: &str) -> Option<f64> {
    row.iter().find_map(|cell| cell.field(field))?.as_f64()
}

pub fn draw(canvas: &mut Canvas, table: &Table) {
    let mut plots = Vec::new();
    for rows in table.rows.chunk_by(|a, b| a[0].text == b[0].text) {
        plots.push((rows, TOKENS));
        if rows.iter().any(|row| figure(row, DOLLARS.field) > Some(0.0)) {
            plots.push((rows, DOLLARS));
        }
    }
    let scores = PlotAxis::holding(
        table.rows.iter().filter_map(|row| figure(row, "score_high")).collect(),
        Unit::Share,
    );
    let across = plots.len().min(2);
    let width = (canvas.right - canvas.left + GAP) / across as f64 - GAP;
    for band in plots.chunks(across) {
        let top = canvas.y + 2.0 * Font::HEADER.line_height();
        for (index, &(rows, measure)) in band.iter().enumerate() {
            let x = canvas.left + index as f64 * (width + GAP) + ROOM_FOR_TICKS;
            let area = Area { x, y: top, width: width - ROOM_FOR_TICKS - GAP / 2.0, height: HEIGHT };
            Plot::new(area, rows, measure, scores).draw(canvas);
        }
        canvas.y = top + HEIGHT + ROOM_BELOW;
    }
    let has_chains = table.rows.iter().any(|row| figure(row, "chains").is_some());
    let squares = if has_chains { " Squares are self-consistency, with its number of chains." } else { "" };
    canvas.paragraph(&format!("Upright lines are 95% intervals.{squares}"), Font::SMALL);
}

struct Plot<'a> {
    area: Area,
    rows: &'a [Vec<Cell>],
    measure: Measure,
    costs: PlotAxis,
    scores: PlotAxis,
}

/// A row of the table, at its place on the canvas.
struct Point<'a> {
    row: &'a [Cell],
    x: f64,
    y: f64,
    chains: Option<f64>,
}

impl Point<'_> {
    /// The variant's name, or its method's where a table of one variant has no column for that.
    fn name(&self) -> &str {
        match self.row.iter().find(|cell| cell.header == "variant") {
            Some(cell) => &cell.text,
            None => self.row.iter().find_map(|cell| cell.field("method")?.as_str()).unwrap_or_default(),
        }
    }

    /// The name of a variant of self-consistency, without its number of chains.
    fn line(&self) -> &str {
        self.name().rsplit_once(", ").map_or("", |(name, _)| name)
    }
}

impl<'a> Plot<'a> {
    fn new(area: Area, rows: &'a [Vec<Cell>], measure: Measure, scores: PlotAxis) -> Self {
        let costs = rows.iter().filter_map(|row| Some(measure.scale * figure(row, measure.field)?));
        Self { area, rows, measure, costs: PlotAxis::holding(costs.collect(), Unit::Other), scores }
    }

    fn x(&self, cost: f64) -> f64 {
        self.area.x + self.area.width * self.costs.position(cost)
    }

    fn y(&self, score: f64) -> f64 {
        self.area.bottom() - self.area.height * self.scores.position(score)
    }

    fn draw(&self, canvas: &mut Canvas) {
        self.draw_axes(canvas);
        let point = |row: &'a Vec<Cell>| {
            let x = self.x(self.measure.scale * figure(row, self.measure.field)?);
            Some(Point { row, x, y: self.y(figure(row, "score")?), chains: figure(row, "chains") })
        };
        let points = Vec::from_iter(self.rows.iter().filter_map(point));
        for (index, point) in points.iter().enumerate() {
            if let (Some(low), Some(high)) = (figure(point.row, "score_low"), figure(point.row, "score_high"))
            {
                let colour = if point.chains.is_some() { FAINT_BLUE } else { GREY };
                canvas.vertical_line(point.x, self.y(low), self.y(high), colour);
            }
            let is_on_same_line = |other: &&Point| other.chains.is_some() && other.line() == point.line();
            if let Some(next) =
                points[index + 1..].iter().find(is_on_same_line).filter(|_| point.chains.is_some())
            {
                canvas.line([point.x, point.y, next.x, next.y], BLUE);
            }
        }
        for point in points.iter().filter(|point| point.chains.is_some()) {
            canvas.hollow_mark(point.x, point.y, BLUE);
        }
        for point in points.iter().filter(|point| point.chains.is_none()) {
            canvas.dot(point.x, point.y);
        }
        self.draw_labels(canvas, &points);
    }

    fn draw_axes(&self, canvas: &mut Canvas) {
        let area = self.area;
        let title = format!("{}: score (%)", self.rows[0][0].text);
        canvas.text(area.x - ROOM_FOR_TICKS, area.y - Font::HEADER.line_height(), &title, Font::HEADER);
        for tick in self.scores.ticks() {
            canvas.horizontal_line(area.x, area.right(), self.y(tick), FAINT);
            canvas.text(area.x - 4.0, self.y(tick), &self.scores.label(tick), Font::SMALL.flush_right());
        }
        canvas.horizontal_line(area.x, area.right(), area.bottom(), BLACK);
        for tick in self.costs.ticks() {
            canvas.vertical_line(self.x(tick), area.bottom(), area.bottom() + 2.0, BLACK);
            canvas.text(self.x(tick), area.bottom() + 7.0, &self.costs.label(tick), Font::SMALL.centred());
        }
        canvas.text(
            area.x + area.width / 2.0,
            area.bottom() + 16.0,
            self.measure.title,
            Font::BODY.centred(),
        );
    }

    /// Puts each label in the nearest free place. One that is not beside its mark gets a line to it, and a number of
    /// chains without such a place is left out.
    fn draw_labels(&self, canvas: &mut Canvas, points: &[Point]) {
        let mut taken = Vec::from_iter(points.iter().map(|one| Area {
            x: one.x - 2.5,
            y: one.y - 2.5,
            width: 5.0,
            height: 5.0,
        }));
        let interval = |point: &Point| {
            let (low, high) =
                (self.y(figure(point.row, "score_low")?), self.y(figure(point.row, "score_high")?));
            Some(Area { x: point.x - 1.0, y: high, width: 2.0, height: low - high })
        };
        let intervals = Vec::from_iter(points.iter().filter_map(interval));
        for point in points {
            let (text, font, rings) = match point.chains {
                Some(chains) => (chains.to_string(), Font::SMALL.coloured(BLUE), 1),
                None => (point.name().to_owned(), Font::SMALL.coloured(BLACK), 12),
            };
            let (width, height) = (font.width(&text), font.size);
            let mut places = Vec::new();
            for ring in 0..rings {
                let reach = (f64::from(ring) + 0.9) * height;
                for y in [point.y - reach, point.y + reach] {
                    let sides = [point.x + 2.5, point.x - 2.5 - width];
                    places.extend(sides.map(|x| (ring, Area { x, y: y - height / 2.0, width, height })));
                }
            }
            let find_place = |obstacles: &[Area]| {
                let is_free =
                    |place: Area| taken.iter().chain(obstacles).all(|other| !overlap(place, *other));
                places.iter().copied().find(|&(_, place)| self.holds(place) && is_free(place))
            };
            // A name keeps off the intervals if it can, and is never left out.
            let found = match point.chains {
                Some(_) => find_place(&[]),
                None => find_place(&intervals).or_else(|| find_place(&[])).or(places.first().copied()),
            };
            let Some((ring, place)) = found else { continue };
            if ring > 0 {
                let end = if place.x > point.x { place.x } else { place.right() };
                canvas.line([point.x, point.y, end, place.middle()], GREY);
            }
            canvas.text(place.x, place.middle(), &text, font);
            taken.push(place);
        }
    }

    fn holds(&self, place: Area) -> bool {
        let area = self.area;
        place.x >= area.x
            && place.right() <= area.right() + GAP / 2.0
            && place.y >= area.y - 4.0
            && place.bottom() <= area.bottom()
    }
}

fn overlap(a: Area, b: Area) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}
