//! What a page draws: each glyph with its place, the ruled lines, and the shapes that may be letters.

use std::collections::HashSet;

use hayro::hayro_interpret::font::{Glyph as Drawn, GlyphRun};
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::page::Page as PdfPage;
use kurbo::{Affine, BezPath, PathSeg, Point, Rect, Shape, Size, Vec2};

use super::letters::Letters;
use super::words::Glyph;
use crate::limits::{MAX_CONTOURS, MAX_GLYPHS, MAX_RULES};
use crate::outlines::LARGEST_LETTER;
use crate::page::{Contour, Page};

const UNITS_TO_THE_EM: f64 = 1000.0;

#[derive(Default)]
pub struct Ink {
    pub glyphs: Vec<Glyph>,
    /// Without its words.
    pub page: Page,
    /// The shares of the page that its pictures cover, added up: a scan may come in strips.
    pub pictured: f64,
    /// How many pieces of line and curve it draws.
    pub pieces: usize,
    /// The share of the page that its largest picture covers.
    pub largest_picture: f64,
    /// Lines are wanted, and glyphs that cannot be seen are not.
    is_sheet: bool,
    /// Outlined text is drawn twice in one place.
    places: HashSet<(String, i64, i64)>,
    letters: Letters,
    /// It has too many small shapes for them to be read.
    is_crowded: bool,
    /// If wanted, each glyph's letter and outline.
    outlines: Option<Vec<(char, Vec<Contour>)>>,
    clips: Vec<Clip>,
    /// For each open group, whether what lies under it shows through.
    groups: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Clip {
    bounds: Rect,
    is_rectangle: bool,
}

impl Ink {
    /// Every glyph of the page itself.
    pub fn of_text<'a>(page: &PdfPage<'a>, cache: &InterpreterCache<'a>) -> Self {
        Self::default().draw(page, cache, RenderContent::PAGE)
    }

    /// The lines, and the glyphs that a person sees, with stamps and filled-in fields.
    pub fn of_sheet(page: &PdfPage) -> Self {
        Self { is_sheet: true, ..Self::default() }.draw(page, &InterpreterCache::new(), RenderContent::all())
    }

    /// The letters that the page prints, each with its outline.
    pub fn letters_of(page: &PdfPage) -> Vec<(char, Vec<Contour>)> {
        let ink = Self { outlines: Some(Vec::new()), ..Self::default() };
        ink.draw(page, &InterpreterCache::new(), RenderContent::PAGE).outlines.unwrap_or_default()
    }

    fn draw<'a>(mut self, page: &PdfPage<'a>, cache: &InterpreterCache<'a>, content: RenderContent) -> Self {
        let (width, height) = page.render_dimensions();
        self.page.bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        self.letters = Letters::of(page);
        let settings = InterpreterSettings { render_content: content, ..Default::default() };
        let view = page.initial_transform(true).to_kurbo();
        interpret_page(
            page,
            &mut Context::new(view, self.page.bounds, cache, page.xref(), settings),
            &mut self,
        );
        self
    }

    fn clip(&self) -> Clip {
        self.clips.last().copied().unwrap_or(Clip { bounds: self.page.bounds, is_rectangle: true })
    }

    /// Editors hide old text under a white patch.
    fn paint_over(&mut self, patch: Rect, props: &DrawProps) {
        let is_solid = props.soft_mask.is_none()
            && props.blend_mode == BlendMode::Normal
            && !self.groups.contains(&true);
        if is_solid && self.clip().is_rectangle {
            let patch = patch.intersect(self.clip().bounds);
            self.glyphs.retain(|glyph| glyph.is_unseen || !patch.contains_rect(glyph.core()));
            self.page.contours.retain(|contour| !patch.contains(contour.place.center()));
            self.places.clear();
        }
    }

    fn fill(&mut self, shape: &BezPath) {
        let clip = self.clip().bounds;
        let may_be_letter =
            |it: &Contour| it.place.size().max_side() < LARGEST_LETTER && clip.overlaps(it.place);
        self.page.contours.extend(Contour::all_of(shape).filter(may_be_letter));
        // With only some of them, a value could lose a letter unnoticed.
        if self.page.contours.len() > MAX_CONTOURS {
            (self.page.contours, self.is_crowded) = (Vec::new(), true);
        }
    }
}

fn is_white(paint: &Paint) -> bool {
    matches!(paint, Paint::Color(colour) if colour.to_rgba().to_rgba8().iter().all(|channel| *channel > 245))
}

fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= path.bounding_box().area() * 0.98
}

/// For a font that the file lacks, the engine stretches another one's letters to the right widths, and the width
/// would then count twice. A letter's own width is about that of its shape with equal room on both sides.
fn unstretched(drawn: &Drawn, at: Affine) -> Affine {
    let [a, b, c, d, ..] = at.as_coeffs();
    let stretch = a.hypot(b) / c.hypot(d);
    let Drawn::Outline(glyph) = drawn else { return at };
    if (stretch - 1.0).abs() < 0.02 || glyph.font_data().is_some() {
        return at;
    }
    let shape = glyph.outline().bounding_box();
    let needed = f64::from(glyph.advance_width().unwrap_or(0.0)) / (shape.x0 + shape.x1);
    if (needed - stretch).abs() < (needed - 1.0).abs() {
        at.pre_scale_non_uniform(stretch.recip(), 1.0)
    } else {
        at
    }
}

fn glyph(drawn: &Drawn, text: String, at: Affine, is_unseen: bool) -> Glyph {
    let width = match drawn {
        Drawn::Outline(glyph) => glyph.advance_width(),
        Drawn::Type3(glyph) => glyph.advance_width(),
    };
    let [a, b, c, d, x, y] = at.as_coeffs();
    Glyph {
        text,
        origin: Point::new(x, y),
        along: Vec2::new(a, b) * UNITS_TO_THE_EM,
        up: Vec2::new(c, d) * UNITS_TO_THE_EM,
        width: width.map_or(0.5, |width| f64::from(width) / UNITS_TO_THE_EM),
        is_unseen,
    }
}

impl<'a> Device<'a> for Ink {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let is_unseen = matches!(mode, DrawMode::Invisible);
        if self.is_sheet && !is_unseen && is_white(&props.paint) {
            return;
        }
        if let Some(outlines) = &mut self.outlines {
            for placed in run.glyphs() {
                let Drawn::Outline(glyph) = &**placed else { continue };
                let shape = props.transform * placed.transform() * glyph.outline();
                let letter = self.letters.text(placed).chars().next();
                outlines.extend(letter.map(|letter| (letter, Contour::all_of(&shape).collect())));
            }
        }
        let drawn = run.glyphs().iter().take(MAX_GLYPHS.saturating_sub(self.glyphs.len()));
        let drawn: Vec<_> =
            drawn.filter(|it| !self.is_sheet || is_unseen || !self.letters.is_rubbed_out(it)).collect();
        // A run has one font, and looking a letter up in it is slow.
        let mut letters = foldhash::HashMap::default();
        let mut glyphs: Vec<_> = drawn
            .into_iter()
            .map(|it| {
                let at = props.transform * it.transform();
                glyph(
                    it,
                    letters.entry(it.char_code()).or_insert_with(|| self.letters.text(it)).clone(),
                    if self.is_sheet { at } else { unstretched(it, at) },
                    is_unseen,
                )
            })
            .collect();
        super::words::absorb_spacing(&mut glyphs);
        let clip = self.clip().bounds;
        for glyph in glyphs.into_iter().filter(|glyph| !self.is_sheet || clip.overlaps(glyph.core())) {
            let (x, y) = ((glyph.origin.x * 20.0) as i64, (glyph.origin.y * 20.0) as i64);
            if !self.is_sheet || self.places.insert((glyph.text.clone(), x, y)) {
                self.glyphs.push(glyph);
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.pieces += if is_white(&props.paint) { 0 } else { path.elements().len() };
        if !self.is_sheet || self.page.rules.len() > MAX_RULES {
            return;
        }
        let is_filled = matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..));
        if !is_white(&props.paint) {
            if is_filled && !self.is_crowded {
                self.fill(&(props.transform * path));
            }
            // A thick line may be a filled shape, whose edges serve as well.
            for segment in path.segments() {
                if let PathSeg::Line(line) = segment {
                    self.page.rule(props.transform * line.p0, props.transform * line.p1);
                }
            }
        } else if is_filled && is_rectangle(path) {
            self.paint_over(props.transform.transform_rect_bbox(path.bounding_box()), &props);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let size = Size::new(image.width().into(), image.height().into());
        let covered = props.transform.transform_rect_bbox(size.to_rect()).intersect(self.page.bounds);
        let share = covered.area() / self.page.bounds.area();
        (self.largest_picture, self.pictured) = (self.largest_picture.max(share), self.pictured + share);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let outer = self.clip();
        self.clips.push(Clip {
            bounds: outer.bounds.intersect(clip.path.bounding_box()),
            is_rectangle: outer.is_rectangle && is_rectangle(&clip.path),
        });
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, opacity: f32, mask: Option<SoftMask<'a>>, blend: BlendMode) {
        self.groups.push(opacity < 1.0 || mask.is_some() || blend != BlendMode::Normal);
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
