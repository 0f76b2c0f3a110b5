// The sun and its shadows, and the light of the sky.

@group(2) @binding(0) var shadow_map: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
// The same texture. OpenGL cannot both compare and read through one binding.
@group(2) @binding(2) var shadow_depths: texture_2d<f32>;
@group(2) @binding(3) var footprints: texture_2d<f32>;

// Together they come to about 1 on a level surface, which so shows its own colour.
const SUN_LIGHT = vec3f(0.80, 0.75, 0.66);
const SKY_LIGHT = vec3f(0.35, 0.39, 0.46);
const BOUNCED_LIGHT = vec3f(0.15, 0.155, 0.175);
const HEAD_LIGHT = 0.17;
const FOOTPRINT_STRENGTH = 0.8;

// How fast a shadow's edge widens with the distance from what casts it, and the limits of its radius: in texels,
// and as a share of the map.
const SUN_SLOPE = 0.045;
const MIN_PENUMBRA = 1.3;
const MAX_PENUMBRA = 0.0045;
// The shadow map's depth, in widths of it. `Globals::new` sets it.
const SHADOW_DEPTH = 8.0;
const SEARCH_TAPS = 8;
const FILTER_TAPS = 20;
// The cosine and sine of the golden angle, which spreads any number of taps evenly over a disc.
const GOLDEN_TURN = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

// From 0 in full shadow to 1. A shadow is sharp where its caster touches, and soft further off.
fn sunlight(world: vec3f, normal: vec3f) -> f32 {
    // Looking from just off the surface keeps it from shadowing itself.
    let at = (globals.shadow_from_world * vec4f(world + normal * 2.0 * globals.shadow_texel, 1.0)).xyz;
    let edge = max(max(abs(at.x), abs(at.y)), abs(2.0 * at.z - 1.0));
    if edge >= 0.98 {
        return 1.0;
    }
    let size = vec2f(textureDimensions(shadow_depths));
    let centre = uv_from_clip(at.xy);
    // Each tap compares with the surface's own plane there, not with this point.
    let facing = (globals.shadow_from_world * vec4f(normal, 0.0)).xyz * vec3f(0.5, -0.5, SHADOW_DEPTH);
    let slope = facing.xy / max(-facing.z, 0.2 * length(facing)) / SHADOW_DEPTH;

    var gaps = 0.0;
    var blockers = 0.0;
    var way = vec2f(1.0, 0.0);
    for (var tap = 0; tap < SEARCH_TAPS; tap++) {
        let offset = way * MAX_PENUMBRA * f32(tap) / f32(SEARCH_TAPS - 1);
        let gap = at.z + dot(slope, offset) - textureLoad(shadow_depths, vec2i((centre + offset) * size), 0).r;
        let blocks = step(0.0, gap);
        gaps += blocks * gap;
        blockers += blocks;
        way = GOLDEN_TURN * way;
    }
    let radius = clamp(gaps / max(blockers, 1.0) * SHADOW_DEPTH * SUN_SLOPE, MIN_PENUMBRA / size.x, MAX_PENUMBRA);
    // A software renderer runs both sides of a branch, but it does leave a loop early.
    let taps = select(0, FILTER_TAPS, blockers > 0.0);
    var shadowed = 0.0;
    for (var tap = 0; tap < taps; tap++) {
        let offset = way * radius * sqrt((f32(tap) + 0.5) / f32(FILTER_TAPS));
        shadowed += 1.0 - textureSampleCompareLevel(shadow_map, shadow_sampler, centre + offset, at.z + dot(slope, offset));
        way = GOLDEN_TURN * way;
    }
    return 1.0 - smoothstep(0.0, 1.0, shadowed / f32(FILTER_TAPS)) * (1.0 - smoothstep(0.85, 0.98, edge));
}

// The share of the sky that a point sees, past what stands on the floor near it.
fn openness(world: vec3f) -> f32 {
    let at = (globals.footprint_from_world * vec4f(world, 1.0)).xyz;
    let covered = textureSampleLevel(footprints, image_sampler, uv_from_clip(at.xy), 0.0).r;
    let lowness = pow(saturate(1.0 - abs(2.0 * at.z - 1.0)), 6.0);
    return 1.0 - FOOTPRINT_STRENGTH * covered * lowness * (1.0 - smoothstep(0.8, 0.98, max(abs(at.x), abs(at.y))));
}

// What is lit past white keeps some of its shading.
fn rolled_off(light: vec3f) -> vec3f {
    let peak = max(light.r, max(light.g, light.b));
    return light * select(1.0, (1.0 - 0.2 * exp((0.8 - peak) / 0.2)) / peak, peak > 0.8);
}

fn shade(albedo: vec3f, world: vec3f, normal: vec3f, gloss: f32) -> vec3f {
    let view = toward_eye(world);
    let head_on = saturate(dot(normal, view));
    if has(PLANAR) {
        // A face that is square to the viewer has exactly its own colour.
        return albedo * mix(0.45, 1.0, head_on);
    }
    var sun = SUN_LIGHT * max(dot(normal, globals.toward_sun), 0.0);
    if sun.r > 0.0 {
        sun *= sunlight(world, normal);
    }
    let ambient = mix(BOUNCED_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.z) + HEAD_LIGHT * head_on;
    let glint = saturate(dot(normal, normalize(globals.toward_sun + view)));
    let highlight = sun * (0.3 * pow(glint, 90.0) + 0.02 * pow(glint, 12.0));
    let sheen = SKY_LIGHT * smoothstep(-0.3, 0.6, reflect(-view, normal).z) * (0.015 + 0.3 * pow(1.0 - head_on, 4.0));
    let open = openness(world);
    return rolled_off(albedo * (sun * mix(0.5, 1.0, open) + ambient * open) + gloss * (highlight + sheen));
}
