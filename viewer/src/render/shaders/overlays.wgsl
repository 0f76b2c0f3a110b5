// What has its size on the screen: halos, lines, dots, arrows and text.

// In sRGB.
const SELECTED = vec3f(1.0, 0.69, 0.19);
// In points.
const HALO_WIDTH = 2.4;
const HALO_TAPS = 12;

const ARROW = 1u;
const QUARTERED = 2u;
// An arrow's head, in widths of its line.
const HEAD_LENGTH = 4.5;
const HEAD_RADIUS = 2.0;

// The image is a mask: red where a selected body is, and green where the pointer's is.
@fragment
fn halo_fragment(screen: Screen) -> @location(0) vec4f {
    let uv = uv_from_clip(screen.at);
    let inside = textureSampleLevel(image, image_sampler, uv, 0.0).rg;
    var near = vec2f(0.0);
    for (var tap = 0; tap < HALO_TAPS; tap++) {
        let angle = 6.2831853 * f32(tap) / f32(HALO_TAPS);
        let offset = vec2f(cos(angle), sin(angle)) * HALO_WIDTH * globals.pixels_per_point / globals.size;
        near = max(near, textureSampleLevel(image, image_sampler, within_image(uv + offset), 0.0).rg);
    }
    let cover = saturate(near - inside) * vec2f(1.0, 0.5) + inside * vec2f(0.05, 0.02);
    return mix(vec4f(cover.y), vec4f(linear_from_srgb(SELECTED), 1.0), cover.x);
}

struct Stroke {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) width: f32,
    @location(3) color: vec4f,
    // Figure, and how much shows through solids.
    @location(4) style: vec4u,
}

struct Ink {
    @builtin(position) clip: vec4f,
    // In pixels from its start: along it and across it.
    @location(0) at: vec2f,
    // Length and width in pixels, figure, and how much shows through solids.
    @location(1) @interpolate(flat, either) shape: vec4f,
    @location(2) @interpolate(flat, either) color: vec4f,
}

// `point`, or if it is behind the near plane, where the line from it to `other` comes through.
fn in_front(point: vec4f, other: vec4f) -> vec4f {
    let behind = point.z - 0.999 * point.w;
    return select(point, mix(point, other, behind / (behind - other.z + 0.999 * other.w)), behind > 0.0);
}

// A rectangle round the stroke, as a strip of four corners.
@vertex
fn stroke_vertex(@builtin(vertex_index) corner: u32, stroke: Stroke) -> Ink {
    let width = stroke.width * globals.pixels_per_point;
    let whole = array(lifted(stroke.start, 2.0 + 2.0 * width), lifted(stroke.end, 2.0 + 2.0 * width));
    if whole[0].z > 0.999 * whole[0].w && whole[1].z > 0.999 * whole[1].w {
        return Ink(vec4f(0.0, 0.0, -1.0, 1.0), vec2f(0.0), vec4f(0.0), vec4f(0.0));
    }
    let start = in_front(whole[0], whole[1]);
    let end = in_front(whole[1], whole[0]);
    let span = 0.5 * globals.size * (end.xy / end.w - start.xy / start.w);
    let pixels = length(span);
    let along = select(vec2f(1.0, 0.0), span / pixels, pixels > 1e-3);

    let is_end = corner >= 2u;
    let margin = 1.0 + width * select(0.5, HEAD_RADIUS, stroke.style.x == ARROW);
    let out = margin * vec2f(select(-1.0, 1.0, is_end), select(-1.0, 1.0, (corner & 1u) != 0u));
    let point = select(start / start.w, end / end.w, is_end);
    let moved = point.xy + 2.0 * (along * out.x + vec2f(-along.y, along.x) * out.y) / globals.size;
    let shape = vec4f(pixels, width, f32(stroke.style.x), f32(stroke.style.y) / 255.0);
    return Ink(vec4f(moved, point.zw), out + vec2f(select(0.0, pixels, is_end), 0.0), shape, linear_color(stroke.color));
}

fn inked(ink: Ink) -> vec4f {
    let width = ink.shape.y;
    let head = select(0.0, min(HEAD_LENGTH * width, ink.shape.x), u32(ink.shape.z) == ARROW);
    var outside = distance(ink.at, vec2f(clamp(ink.at.x, 0.0, ink.shape.x - head), 0.0)) - 0.5 * width;
    var color = ink.color;
    if head > 0.0 {
        let from_tip = vec2f(ink.at.x - ink.shape.x, abs(ink.at.y));
        outside = min(outside, max(dot(from_tip, normalize(vec2f(HEAD_RADIUS, HEAD_LENGTH))), -head - from_tip.x));
    }
    if u32(ink.shape.z) == QUARTERED {
        let side = clamp(2.0 * ink.at, vec2f(-1.0), vec2f(1.0));
        let dark = max(0.5 + 0.5 * side.x * side.y, saturate(outside + 0.5 + globals.pixels_per_point));
        color = vec4f(color.rgb * (1.0 - 0.98 * dark), color.a);
    }
    return premultiplied(color) * saturate(0.5 - outside);
}

@fragment
fn stroke_fragment(ink: Ink) -> @location(0) vec4f {
    return inked(ink);
}

@fragment
fn hidden_stroke_fragment(ink: Ink) -> @location(0) vec4f {
    return inked(ink) * ink.shape.w;
}

struct Glyph {
    @location(0) anchor: vec3f,
    // Two corners: in pixels from the anchor with Y down, and in texels of the image.
    @location(1) place: vec4f,
    @location(2) texels: vec4f,
    @location(3) color: vec4f,
}

struct Letter {
    @builtin(position) clip: vec4f,
    @location(0) share: vec2f,
    @location(1) @interpolate(flat, either) size: vec2f,
    @location(2) @interpolate(flat, either) texels: vec4f,
    @location(3) @interpolate(flat, either) color: vec4f,
}

@vertex
fn glyph_vertex(@builtin(vertex_index) corner: u32, glyph: Glyph) -> Letter {
    let share = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let anchor = globals.clip_from_world * vec4f(glyph.anchor, 1.0);
    // On whole pixels, letters stay sharp.
    let pixel = round(uv_from_clip(anchor.xy / anchor.w) * globals.size) + mix(glyph.place.xy, glyph.place.zw, share);
    let clip = vec4f((2.0 * pixel / globals.size - 1.0) * vec2f(1.0, -1.0), select(-1.0, 1.0, anchor.z < anchor.w), 1.0);
    return Letter(clip, share, glyph.place.zw - glyph.place.xy, glyph.texels, linear_color(glyph.color));
}

// One with no texels is the rounded plate behind a label.
@fragment
fn glyph_fragment(letter: Letter) -> @location(0) vec4f {
    let uv = mix(letter.texels.xy, letter.texels.zw, letter.share) / vec2f(textureDimensions(image));
    let radius = 4.0 * globals.pixels_per_point;
    let beyond = max((abs(letter.share - 0.5) - 0.5) * letter.size + radius, vec2f(0.0));
    let plate = saturate(0.5 + radius - length(beyond));
    // The font's cover is meant to be blended in sRGB.
    let cover = pow(textureSampleLevel(image, image_sampler, uv, 0.0).a, select(0.7, 1.8, luminance(letter.color.rgb) > 0.1));
    return premultiplied(letter.color) * select(cover, plate, letter.texels.z == 0.0);
}
