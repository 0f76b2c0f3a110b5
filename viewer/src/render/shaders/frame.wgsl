// What the other shaders share. Light is summed in linear colour, and the target's format encodes it as sRGB.

struct Globals {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    footprint_from_world: mat4x4f,
    focus: vec3f,
    camera_distance: f32,
    toward_sun: vec3f,
    shadow_texel: f32,
    ray_ahead: vec3f,
    // The height of a pixel at the focus, in m.
    pixel: f32,
    ray_right: vec3f,
    pixels_per_point: f32,
    ray_up: vec3f,
    flags: u32,
    background: vec4f,
    // The first plane's unit normal, and the height of the origin above it.
    floor: vec4f,
    floor_color: vec4f,
    size: vec2f,
}

const ORTHOGRAPHIC = 1u;
const PLANAR = 2u;
const HAS_COLOR = 4u;
const HAS_BACKDROP = 8u;

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

fn has(flag: u32) -> bool {
    return (globals.flags & flag) != 0u;
}

fn linear_from_srgb(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

fn linear_color(srgb: vec4f) -> vec4f {
    return vec4f(linear_from_srgb(srgb.rgb), srgb.a);
}

fn premultiplied(color: vec4f) -> vec4f {
    return vec4f(color.rgb, 1.0) * color.a;
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn rotate(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// In an orthographic view, where the eye would be with perspective.
fn eye() -> vec3f {
    return globals.focus - globals.ray_ahead * globals.camera_distance;
}

fn toward_eye(world: vec3f) -> vec3f {
    return select(normalize(eye() - world), -globals.ray_ahead, has(ORTHOGRAPHIC));
}

// The height of a pixel at this point, in m.
fn pixel_at(world: vec3f) -> f32 {
    let depth = abs(dot(world - eye(), globals.ray_ahead)) / globals.camera_distance;
    return globals.pixel * select(depth, 1.0, has(ORTHOGRAPHIC));
}

// The same place in the picture, but nearer, so that what lies on a surface is not half sunk in it.
fn lifted(world: vec3f, pixels: f32) -> vec4f {
    return globals.clip_from_world * vec4f(world + toward_eye(world) * pixels * pixel_at(world), 1.0);
}

fn uv_from_clip(clip: vec2f) -> vec2f {
    return 0.5 + clip * vec2f(0.5, -0.5);
}

// The sampler repeats, so the far edge would show at the near one.
fn within_image(uv: vec2f) -> vec2f {
    let inset = 0.5 / vec2f(textureDimensions(image));
    return clamp(uv, inset, 1.0 - inset);
}

struct Screen {
    @builtin(position) clip: vec4f,
    // From -1 to 1, with Y up.
    @location(0) at: vec2f,
}

// One triangle that covers the picture.
@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(corner, 0.0, 1.0), corner);
}
