//! Pages as pixels.

use hayro::hayro_interpret::{InterpreterSettings, TransformExt};
use hayro::hayro_syntax::page::Page;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use kurbo::{Affine, Size};

use crate::ocr::Grey;

/// In points.
pub fn size(page: &Page) -> Size {
    let (width, height) = page.render_dimensions();
    Size::new(width.into(), height.into())
}

/// With `pixels` along the longer side.
pub fn whole(page: &Page, pixels: f64) -> Pixmap {
    let size = size(page);
    let scale = pixels / size.max_side();
    part(page, Affine::scale(scale), size * scale)
}

/// `view` takes points on the page to pixels.
pub fn part(page: &Page, view: Affine, pixels: Size) -> Pixmap {
    render(page, view, pixels, &RenderSettings::default())
}

/// As [`part`], but without hinting, which snaps letters to whole pixels, and differently on a sheet that is
/// shifted or turned.
pub fn unhinted(page: &Page, view: Affine, pixels: Size) -> Pixmap {
    render(page, view, pixels, &RenderSettings { hinting: false, ..Default::default() })
}

fn render(page: &Page, view: Affine, pixels: Size, style: &RenderSettings) -> Pixmap {
    let (width, height) = ((pixels.width.round() as u16).max(1), (pixels.height.round() as u16).max(1));
    let (mut canvas, mut pixmap) = (RenderContext::new(width, height), Pixmap::new(width, height));
    let view = view * page.initial_transform(true).to_kurbo();
    let (cache, settings) = (RenderCache::new(), InterpreterSettings::default());
    hayro::render_into(page, &cache, &settings, style, &mut canvas, view);
    canvas.flush();
    let on_white = RasterizerSettings { target_init: TargetInit::Clear(WHITE), ..Default::default() };
    canvas.render_with(&mut pixmap, &mut Resources::default(), on_white);
    pixmap
}

/// By the darkest channel, so that coloured ink stays dark.
pub fn grey(pixmap: Pixmap) -> Grey {
    let pixels = pixmap.data().iter().map(|pixel| pixel.r.min(pixel.g).min(pixel.b)).collect();
    Grey { width: pixmap.width().into(), pixels }
}
