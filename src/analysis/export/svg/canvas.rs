//! The fonts and shapes of an SVG figure, on a canvas that grows downwards. Lengths are in points.

use minijinja::{Value, context};

/// Seven inches, the text width of a page with two columns.
pub const WIDTH: f64 = 504.0;
pub const MARGIN: f64 = 4.0;

pub const BLACK: &str = "#111";
pub const GREY: &str = "#555";
pub const FAINT: &str = "#ddd";
pub const BLUE: &str = "#4477aa";

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
    pub colour: &'static str,
    anchor: &'static str,
}

impl Font {
    pub const BODY: Self = Self { size: 7.5, bold: false, colour: BLACK, anchor: "start" };
    pub const HEADER: Self = Self { bold: true, ..Self::BODY };
    pub const TITLE: Self = Self { size: 9.0, ..Self::HEADER };
    pub const SMALL: Self = Self { size: 6.5, colour: GREY, ..Self::BODY };

    pub fn coloured(self, colour: &'static str) -> Self {
        Self { colour, ..self }
    }

    pub fn centred(self) -> Self {
        Self { anchor: "middle", ..self }
    }

    pub fn flush_right(self) -> Self {
        Self { anchor: "end", ..self }
    }

    pub fn line_height(self) -> f64 {
        1.2 * self.size
    }

    /// Estimates the width of `text` in Helvetica. The estimate errs wide, since the viewer chooses the font.
    pub fn width(self, text: &str) -> f64 {
        let em = |c: char| match c {
            'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | ';' | '/' | '[' | ']' | '\'' => 0.29,
            'r' | '-' | '(' | ')' | '"' => 0.36,
            'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.92,
            'A'..='Z' | '&' => 0.74,
            '\u{2190}'..='\u{2211}' | '\u{2213}'.. => 1.0,
            _ => 0.58,
        };
        text.chars().map(em).sum::<f64>() * self.size * if self.bold { 1.08 } else { 1.0 }
    }

    pub fn widest<'a>(self, texts: impl Iterator<Item = &'a str>) -> f64 {
        texts.map(|text| self.width(text)).fold(0.0, f64::max)
    }

    /// Breaks `text` into lines after spaces and slashes, and inside a word only if that is too long for a line.
    pub fn wrap(self, text: &str, room: f64) -> Vec<String> {
        let (mut lines, mut line) = (Vec::new(), String::new());
        for word in text.split_inclusive([' ', '/']) {
            let is_too_long = self.width(word.trim_end()) > room;
            // A word that is too long is split after every character.
            for part in word.split_inclusive(|_| is_too_long) {
                if !line.is_empty() && self.width(&line) + self.width(part.trim_end()) > room + 1e-6 {
                    lines.push(std::mem::take(&mut line));
                }
                line += part;
            }
        }
        lines.into_iter().chain([line]).map(|line| line.trim().into()).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    /// Returns the `y` of the area's centre.
    pub fn middle(self) -> f64 {
        self.y + self.height / 2.0
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }
}

pub struct Canvas {
    /// The shapes as the template `figure.xml` takes them.
    pub shapes: Vec<Value>,
    /// The sides and the top of the free space.
    pub left: f64,
    pub right: f64,
    pub y: f64,
}

impl Canvas {
    pub fn new() -> Self {
        Self { shapes: Vec::new(), left: MARGIN, right: WIDTH - MARGIN, y: MARGIN }
    }

    /// Draws a line of text, centred vertically on `y`.
    pub fn text(&mut self, x: f64, y: f64, text: &str, font: Font) {
        let Font { size, bold, colour, anchor } = font;
        let [x, y] = [x, y + 0.35 * size].map(rounded);
        if !text.is_empty() {
            self.shapes.push(context! { element => "text", x, y, text, size, bold, colour, anchor });
        }
    }

    /// Draws several lines of text, as a block that is centred vertically on `y`.
    pub fn lines(&mut self, x: f64, y: f64, lines: &[String], font: Font) {
        for (index, line) in lines.iter().enumerate() {
            let offset = index as f64 - (lines.len() - 1) as f64 / 2.0;
            self.text(x, y + offset * font.line_height(), line, font);
        }
    }

    /// Wraps a text across the free space, and moves `y` below the text.
    pub fn paragraph(&mut self, text: &str, font: Font) {
        let lines = font.wrap(text, self.right - self.left);
        let height = lines.len() as f64 * font.line_height();
        self.lines(self.left, self.y + height / 2.0, &lines, font);
        self.y += height;
    }

    pub fn horizontal_line(&mut self, x1: f64, x2: f64, y: f64, colour: &str) {
        self.line([x1, y, x2, y], colour);
    }

    pub fn vertical_line(&mut self, x: f64, y1: f64, y2: f64, colour: &str) {
        self.line([x, y1, x, y2], colour);
    }

    pub fn rectangle(&mut self, area: Area, radius: f64, fill: &str, stroke: &str) {
        let [x, y, width, height, radius] = [area.x, area.y, area.width, area.height, radius].map(rounded);
        self.shapes.push(context! { element => "rect", x, y, width, height, radius, fill, stroke });
    }

    pub fn dot(&mut self, x: f64, y: f64) {
        self.rectangle(Area { x: x - 2.0, y: y - 2.0, width: 4.0, height: 4.0 }, 2.0, BLACK, BLACK);
    }

    /// A small square that is not filled.
    pub fn hollow_mark(&mut self, x: f64, y: f64, colour: &str) {
        self.rectangle(Area { x: x - 1.6, y: y - 1.6, width: 3.2, height: 3.2 }, 0.0, "#fff", colour);
    }

    /// A diamond from `left` to `right`, which is widest at `x`.
    pub fn diamond(&mut self, [left, x, right]: [f64; 3], y: f64) {
        let corners = [(left, y), (x, y - 3.2), (right, y), (x, y + 3.2)];
        let points = corners.map(|(x, y)| format!("{},{}", rounded(x), rounded(y))).join(" ");
        self.shapes.push(context! { element => "polygon", points, fill => BLUE, stroke => BLACK });
    }

    pub fn line(&mut self, ends: [f64; 4], colour: &str) {
        let [x1, y1, x2, y2] = ends.map(rounded);
        let width = if colour == BLACK { 0.7 } else { 0.5 };
        self.shapes.push(context! { element => "line", x1, y1, x2, y2, colour, width });
    }
}

pub fn rounded(length: f64) -> f64 {
    (100.0 * length).round() / 100.0
}
