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
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) end: f32,
}

struct Instance {
    @location(3) position: vec3f,
    @location(4) rotation: vec4f,
    @location(5) scale: vec3f,
    @location(6) stretch: f32,
    @location(7) color: vec4f,
    @location(8) marking: u32,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    // On a solid, in the mesh's own units. On the ground, in metres.
    @location(2) local: vec3f,
    @location(3) @interpolate(flat, either) color: vec4f,
    @location(4) @interpolate(flat, either) marking: u32,
}

const EDGES = 1u;
const QUADRANTS = 2u;
const OCTANTS = 3u;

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

fn world_position(vertex: Vertex, instance: Instance) -> vec3f {
    let scaled = vertex.position * instance.scale + vec3f(0.0, 0.0, vertex.end * instance.stretch);
    return instance.position + rotate(instance.rotation, scaled);
}

fn surface_of(instance: Instance, world: vec3f, local_normal: vec3f, local: vec3f) -> Surface {
    let color = vec4f(linear_from_srgb(instance.color.rgb), instance.color.a);
    let normal = rotate(instance.rotation, local_normal);
    return Surface(globals.clip_from_world * vec4f(world, 1.0), world, normal, local, color, instance.marking);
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

@vertex
fn shadow_vertex(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return globals.shadow_from_world * vec4f(world_position(vertex, instance), 1.0);
}

@vertex
fn solid_vertex(vertex: Vertex, instance: Instance) -> Surface {
    let normal = normalize(vertex.normal / instance.scale);
    return surface_of(instance, world_position(vertex, instance), normal, vertex.position);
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

@fragment
fn solid_fragment(surface: Surface) -> @location(0) vec4f {
    let albedo = surface.color.rgb * (1.0 - marked(surface.marking, surface.local, fwidth(surface.local) + 1e-6));
    return vec4f(shade(albedo, surface.world, normalize(surface.normal), 0.25), 1.0) * surface.color.a;
}

// An endless plane is a square that stays under the eye.
@vertex
fn ground_vertex(vertex: Vertex, instance: Instance) -> Surface {
    let eye = rotate(instance.rotation * vec4f(-1.0, -1.0, -1.0, 1.0), globals.eye - instance.position);
    // The grid alone sinks a little, so that it does not fight with the top of a floor made of a box.
    let sink = select(0.0, 0.002 * globals.camera_distance, instance.color.a == 0.0);
    let local = vec3f(eye.xy + vertex.position.xy * GROUND_REACH * globals.camera_distance, -sink);
    return surface_of(instance, instance.position + rotate(instance.rotation, local), vertex.normal, local);
}

// The cover of lines about a pixel wide. They fade out as their cells shrink, before they can shimmer.
fn grid_lines(at: vec2f, pixel: vec2f, spacing: f32) -> f32 {
    let pixels_off = abs(fract(at / spacing + 0.5) - 0.5) * spacing / pixel;
    let cover = saturate(1.1 - pixels_off) * smoothstep(vec2f(3.0), vec2f(24.0), spacing / pixel);
    return max(cover.x, cover.y);
}

@fragment
fn ground_fragment(surface: Surface) -> @location(0) vec4f {
    let away = distance(surface.world, globals.eye) / globals.camera_distance;

    // Lines lie at powers of ten metres, and each set gives way to the next as the camera backs off.
    let at = surface.local.xy;
    let pixel = fwidth(at) + 1e-9;
    let level = log2(globals.camera_distance / 4.0) / log2(10.0);
    let spacing = pow(10.0, floor(level));
    let fine = 0.5 * (1.0 - smoothstep(0.0, 0.6, fract(level))) * grid_lines(at, pixel, 0.1 * spacing);
    let middle = (1.0 - 0.5 * fract(level)) * grid_lines(at, pixel, spacing);
    let lines = max(max(fine, middle), grid_lines(at, pixel, 10.0 * spacing)) * (1.0 - smoothstep(1.0, 5.0, away));

    // Lines are lighter than what is dark behind them, and darker than what is light.
    let behind = mix(linear_from_srgb(globals.horizon.rgb), surface.color.rgb, surface.color.a);
    let ink = select(behind * 2.0 + 0.08, behind * 0.45, dot(behind, vec3f(0.21, 0.72, 0.07)) > 0.25);
    let painted = mix(vec4f(surface.color.rgb, 1.0) * surface.color.a, vec4f(ink, 1.0), 0.45 * lines);

    let haze = exp(-0.16 * max(away - 1.2, 0.0)) * (1.0 - smoothstep(0.5 * GROUND_REACH, GROUND_REACH, away));
    return vec4f(shade(painted.rgb, surface.world, surface.normal, 0.0), painted.a) * haze;
}

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

// One triangle that covers the picture.
@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    let ray = globals.ray_ahead + corner.x * globals.ray_right + corner.y * globals.ray_up;
    return Sky(vec4f(corner, 0.0, 1.0), ray.xyz);
}

@fragment
fn sky_fragment(sky: Sky) -> @location(0) vec4f {
    let height = 1.0 - exp(-3.0 * max(normalize(sky.ray).z, 0.0));
    return vec4f(linear_from_srgb(mix(globals.horizon.rgb, globals.zenith.rgb, height)), 1.0);
}
