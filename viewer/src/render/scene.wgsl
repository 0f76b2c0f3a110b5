// Light is summed in linear colour. The target's format encodes it as sRGB.

struct Globals {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    eye: vec3f,
    camera_distance: f32,
    toward_sun: vec3f,
    shadow_texel: f32,
    ray_ahead: vec4f,
    ray_right: vec4f,
    ray_up: vec4f,
    horizon: vec4f,
    zenith: vec4f,
    camera_span: f32,
    has_backdrop: u32,
    pixel: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var image: texture_2d<f32>;
@group(2) @binding(1) var image_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) end: f32,
}

struct Instance {
    @location(4) position: vec3f,
    @location(5) rotation: vec4f,
    @location(6) scale: vec3f,
    @location(7) stretch: f32,
    @location(8) color: vec4f,
    // Marking, mapping and rank.
    @location(9) style: vec4u,
    @location(10) mapping_first: vec4f,
    @location(11) mapping_second: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    // Small even far from the origin, so that its change over one pixel is precise.
    @location(0) from_target: vec3f,
    // Zero means that of the face.
    @location(1) normal: vec3f,
    // On a solid, in the mesh's own units. On the ground, in metres.
    @location(2) local: vec3f,
    // A place in the image, or with BOXED in a box that reaches from -1 to 1.
    @location(3) mapped: vec3f,
    @location(4) @interpolate(flat, either) color: vec4f,
    @location(5) @interpolate(flat, either) marking: u32,
    @location(6) @interpolate(flat, either) mapping: u32,
}

const UNTEXTURED = 0u;
const PROJECTED = 2u;
const BOXED = 3u;

// How much nearer each rank is, as a share of its depth. It is well above rounding errors, and too little to see.
const RANK_STEP = 1e-6;

const EDGES = 1u;
const QUADRANTS = 2u;
const OCTANTS = 3u;
const BORDER = 4u;

// Together they come to about 1 on a level surface, which so shows its own colour.
const SUN_LIGHT = vec3f(0.80, 0.76, 0.68);
const SKY_LIGHT = vec3f(0.33, 0.36, 0.42);
const BOUNCED_LIGHT = vec3f(0.17, 0.165, 0.16);
const HEAD_LIGHT = 0.14;

// How far the ground is drawn, in camera distances.
const GROUND_REACH = 40.0;

fn linear_from_srgb(srgb: vec3f) -> vec3f {
    return select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

fn rotate(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

fn camera_target() -> vec3f {
    return globals.eye + globals.ray_ahead.xyz * globals.camera_distance;
}

// In the shape's frame, in metres.
fn sized(vertex: Vertex, instance: Instance) -> vec3f {
    if instance.style.x == BORDER {
        return vertex.position + vertex.normal * instance.stretch * globals.pixel;
    }
    return vertex.position * instance.scale + vec3f(0.0, 0.0, vertex.end * instance.stretch);
}

fn to_world(instance: Instance, point: vec3f) -> vec3f {
    return instance.position + rotate(instance.rotation, point);
}

fn surface_of(instance: Instance, point: vec3f, normal: vec3f, local: vec3f, uv: vec2f) -> Surface {
    let mapping = instance.style.y;
    var mapped = vec3f(uv, 0.0);
    if mapping == PROJECTED {
        let whole = vec4f(point, 1.0);
        mapped = vec3f(dot(instance.mapping_first, whole), dot(instance.mapping_second, whole), 0.0);
    } else if mapping == BOXED {
        mapped = (point - instance.mapping_first.xyz) / instance.mapping_second.xyz;
    }
    var clip = globals.clip_from_world * vec4f(to_world(instance, point), 1.0);
    clip.z *= 1.0 + RANK_STEP * f32(instance.style.z);
    let from_target = instance.position - camera_target() + rotate(instance.rotation, point);
    let color = vec4f(linear_from_srgb(instance.color.rgb), instance.color.a);
    let world_normal = rotate(instance.rotation, normal);
    return Surface(clip, from_target, world_normal, local, mapped, color, instance.style.x, mapping);
}

// The surface's colour times its texture. On the sides of a box the image is upright, and on top its top is at +Y.
fn painted(surface: Surface) -> vec4f {
    let at = surface.mapped;
    let facing = cross(dpdy(at), dpdx(at));
    // The weights settle a face at exactly 45 degrees, which would flicker between two sides.
    let lean = abs(facing) * vec3f(1.0, 1.02, 1.04);
    let right = select(at.x * -sign(facing.y), at.y * sign(facing.x), lean.x > lean.y);
    let on_side = select(vec2f(right, -at.z), vec2f(at.x, at.y * -sign(facing.z)), lean.z > max(lean.x, lean.y));
    let uv = select(at.xy, 0.5 + 0.5 * on_side, surface.mapping == BOXED);
    let across = dpdx(uv);
    let down = dpdy(uv);
    if surface.mapping == UNTEXTURED {
        return surface.color;
    }
    return surface.color * textureSampleGrad(image, image_sampler, uv, across, down);
}

// From 0 in full shadow to 1.
fn sunlight(world: vec3f, normal: vec3f) -> f32 {
    // Looking from just off the surface keeps it from shadowing itself.
    let at = (globals.shadow_from_world * vec4f(world + normal * 2.5 * globals.shadow_texel, 1.0)).xyz;
    let edge = max(max(abs(at.x), abs(at.y)), abs(2.0 * at.z - 1.0));
    if edge >= 1.0 {
        return 1.0;
    }
    let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2f(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + vec2f(f32(x), f32(y)) * texel, at.z);
        }
    }
    return mix(lit / 9.0, 1.0, smoothstep(0.85, 1.0, edge));
}

fn shade(albedo: vec3f, world: vec3f, normal: vec3f, gloss: f32) -> vec3f {
    let toward_eye = normalize(globals.eye - world);
    let sun = SUN_LIGHT * max(dot(normal, globals.toward_sun), 0.0) * sunlight(world, normal);
    let ambient = mix(BOUNCED_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.z) + HEAD_LIGHT * max(dot(normal, toward_eye), 0.0);
    let highlight = pow(max(dot(normal, normalize(globals.toward_sun + toward_eye)), 0.0), 60.0);
    return albedo * (sun + ambient) + gloss * highlight * sun;
}

// A border casts no shadow.
@vertex
fn shadow_vertex(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    if instance.style.x == BORDER {
        return vec4f(0.0, 0.0, -1.0, 1.0);
    }
    return globals.shadow_from_world * vec4f(to_world(instance, sized(vertex, instance)), 1.0);
}

@vertex
fn solid_vertex(vertex: Vertex, instance: Instance) -> Surface {
    let normal = vertex.normal / instance.scale;
    let unit = select(vec3f(0.0), normalize(normal), dot(normal, normal) > 0.0);
    return surface_of(instance, sized(vertex, instance), unit, vertex.position, vertex.uv);
}

// How much a marking darkens this point. `pixel` is how far `local` changes over one pixel.
fn marked(marking: u32, local: vec3f, pixel: vec3f) -> f32 {
    let side = clamp(local / pixel, vec3f(-1.0), vec3f(1.0));
    switch marking {
        case EDGES: {
            // A face is at the limit along one axis, and an edge along two. A box a few pixels wide gets none.
            let near = 1.0 - smoothstep(vec3f(0.5), vec3f(1.5), (1.0 - abs(local) - 1e-4) / pixel);
            let large = 1.0 - smoothstep(0.1, 0.3, max(pixel.x, max(pixel.y, pixel.z)));
            return 0.3 * large * saturate(near.x + near.y + near.z - 1.0);
        }
        case QUADRANTS: {
            return 0.12 * (1.0 + side.x * side.y);
        }
        case OCTANTS: {
            return 0.12 * (1.0 + side.x * side.y * side.z);
        }
        default: {
            return 0.0;
        }
    }
}

// With straight alpha.
fn lit_solid(surface: Surface) -> vec4f {
    let paint = painted(surface);
    let albedo = paint.rgb * (1.0 - marked(surface.marking, surface.local, fwidth(surface.local) + 1e-6));
    // It faces the eye, so the back of a triangle is lit as a front is.
    let face = normalize(cross(normalize(dpdy(surface.from_target)), normalize(dpdx(surface.from_target))));
    let given = normalize(surface.normal) * select(1.0, -1.0, dot(surface.normal, face) < 0.0);
    let normal = select(face, given, dot(surface.normal, surface.normal) > 1e-6);
    let lit = shade(albedo, camera_target() + surface.from_target, normal, 0.25);
    return vec4f(select(lit, albedo, surface.marking == BORDER), paint.a);
}

@fragment
fn solid_fragment(surface: Surface) -> @location(0) vec4f {
    let color = lit_solid(surface);
    if color.a < 0.5 {
        discard;
    }
    return vec4f(color.rgb, 1.0);
}

@fragment
fn clear_fragment(surface: Surface) -> @location(0) vec4f {
    let color = lit_solid(surface);
    return vec4f(color.rgb, 1.0) * color.a;
}

// An endless plane is a square that stays under the eye.
@vertex
fn ground_vertex(vertex: Vertex, instance: Instance) -> Surface {
    let eye = rotate(instance.rotation * vec4f(-1.0, -1.0, -1.0, 1.0), globals.eye - instance.position);
    // The grid alone sinks a little, so that it does not fight with the top of a floor made of a box.
    let sink = select(0.0, 0.002 * globals.camera_span, instance.color.a == 0.0);
    let local = vec3f(eye.xy + vertex.position.xy * GROUND_REACH * globals.camera_distance, -sink);
    return surface_of(instance, local, vertex.normal, local, vertex.uv);
}

// The cover of lines about a pixel wide. They fade out as their cells shrink, before they can shimmer.
fn grid_lines(at: vec2f, pixel: vec2f, spacing: f32) -> f32 {
    let pixels_off = abs(fract(at / spacing + 0.5) - 0.5) * spacing / pixel;
    let cover = saturate(1.1 - pixels_off) * smoothstep(vec2f(3.0), vec2f(24.0), spacing / pixel);
    return max(cover.x, cover.y);
}

@fragment
fn ground_fragment(surface: Surface) -> @location(0) vec4f {
    let world = camera_target() + surface.from_target;
    let paint = painted(surface);
    let away = distance(world, globals.eye) / globals.camera_distance;

    // Lines lie at powers of ten metres, and each set gives way to the next as the camera backs off.
    let at = surface.local.xy;
    let pixel = fwidth(at) + 1e-9;
    let level = log2(globals.camera_span / 4.0) / log2(10.0);
    let spacing = pow(10.0, floor(level));
    let fine = 0.5 * (1.0 - smoothstep(0.0, 0.6, fract(level))) * grid_lines(at, pixel, 0.1 * spacing);
    let middle = (1.0 - 0.5 * fract(level)) * grid_lines(at, pixel, spacing);
    let lines = max(max(fine, middle), grid_lines(at, pixel, 10.0 * spacing)) * (1.0 - smoothstep(1.0, 5.0, away));

    // Lines are lighter than what is dark behind them, and darker than what is light.
    let behind = mix(linear_from_srgb(globals.horizon.rgb), paint.rgb, paint.a);
    let ink = select(behind * 2.0 + 0.08, behind * 0.45, dot(behind, vec3f(0.21, 0.72, 0.07)) > 0.25);
    let strength = select(0.0, 0.45, surface.mapping == UNTEXTURED);
    let lined = mix(vec4f(paint.rgb, 1.0) * paint.a, vec4f(ink, 1.0), strength * lines);

    let haze = exp(-0.16 * max(away - 1.2, 0.0)) * (1.0 - smoothstep(0.5 * GROUND_REACH, GROUND_REACH, away));
    return vec4f(shade(lined.rgb, world, surface.normal, 0.0), lined.a) * haze;
}

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
    @location(1) uv: vec2f,
}

// One triangle that covers the picture.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let ray = globals.ray_ahead + corner.x * globals.ray_right + corner.y * globals.ray_up;
    return Sky(vec4f(corner, 0.0, 1.0), ray.xyz, 0.5 + corner * vec2f(0.5, -0.5));
}

@fragment
fn sky_fragment(sky: Sky) -> @location(0) vec4f {
    let height = 1.0 - exp(-3.0 * max(normalize(sky.ray).z, 0.0));
    let plain = linear_from_srgb(mix(globals.horizon.rgb, globals.zenith.rgb, height));
    if globals.has_backdrop == 0u {
        return vec4f(plain, 1.0);
    }
    // Half a texel in, or the far edge would show at the near one.
    let inset = 0.5 / vec2f(textureDimensions(image));
    let backdrop = textureSample(image, image_sampler, clamp(sky.uv, inset, 1.0 - inset));
    return vec4f(mix(plain, backdrop.rgb, backdrop.a), 1.0);
}
