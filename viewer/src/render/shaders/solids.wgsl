// Instanced meshes: lit, as shadows, and as the masks and wires of overlays.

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
    // Marking, mapping, rank and sleep.
    @location(9) style: vec4u,
    @location(10) mapping_first: vec4f,
    @location(11) mapping_second: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    // Small even far from the origin, so that its change over one pixel is precise.
    @location(0) from_focus: vec3f,
    // Zero means that of the face.
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    // On a solid, in the mesh's own units. On the ground, in metres.
    @location(2) local: vec3f,
    // A place in the image, or with BOXED in a box that reaches from -1 to 1.
    @location(3) mapped: vec3f,
    @location(4) @interpolate(flat, either) color: vec4f,
    @location(5) @interpolate(flat, either) marking: u32,
    @location(6) @interpolate(flat, either) mapping: u32,
    @location(7) @interpolate(flat, either) asleep: u32,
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

// In the shape's frame, in metres.
fn sized(vertex: Vertex, instance: Instance) -> vec3f {
    let point = vertex.position * instance.scale + vec3f(0.0, 0.0, vertex.end * instance.stretch);
    if instance.style.x != BORDER {
        return point;
    }
    // Seen from far off, a border must not swallow its shape.
    let width = instance.mapping_first.x * globals.pixels_per_point * pixel_at(instance.position);
    return point + vertex.normal * min(width, 0.25 * length(point));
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
    let from_focus = instance.position - globals.focus + rotate(instance.rotation, point);
    let color = linear_color(instance.color);
    let world_normal = rotate(instance.rotation, normal);
    return Surface(clip, from_focus, world_normal, local, mapped, color, instance.style.x, mapping, instance.style.w);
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

// A border casts no shadow.
fn cast_by(clip_from_world: mat4x4f, vertex: Vertex, instance: Instance) -> vec4f {
    if instance.style.x == BORDER {
        return vec4f(0.0, 0.0, -1.0, 1.0);
    }
    return clip_from_world * vec4f(to_world(instance, sized(vertex, instance)), 1.0);
}

@vertex
fn shadow_vertex(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return cast_by(globals.shadow_from_world, vertex, instance);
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
    var albedo = paint.rgb * (1.0 - marked(surface.marking, surface.local, fwidth(surface.local) + 1e-6));
    albedo = select(albedo, (0.2 + 0.45 * luminance(albedo)) * vec3f(0.6, 0.85, 1.35), surface.asleep != 0u);
    // It faces the eye, so the back of a triangle is lit as a front is.
    let face = normalize(cross(normalize(dpdy(surface.from_focus)), normalize(dpdx(surface.from_focus))));
    let given = normalize(surface.normal) * select(1.0, -1.0, dot(surface.normal, face) < 0.0);
    let normal = select(face, given, dot(surface.normal, surface.normal) > 1e-6);
    let lit = shade(albedo, globals.focus + surface.from_focus, normal, 1.0);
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
    return premultiplied(lit_solid(surface));
}

struct Plain {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat, either) color: vec4f,
}

@vertex
fn plain_vertex(vertex: Vertex, instance: Instance) -> Plain {
    return Plain(lifted(to_world(instance, sized(vertex, instance)), 4.0), linear_color(instance.color));
}

@fragment
fn plain_fragment(plain: Plain) -> @location(0) vec4f {
    return plain.color;
}

@fragment
fn hidden_wire_fragment(plain: Plain) -> @location(0) vec4f {
    return 0.1 * plain.color;
}
