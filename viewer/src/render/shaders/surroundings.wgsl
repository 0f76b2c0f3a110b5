// The ground, the shade that things leave on it, and the sky.

// In sRGB.
const HORIZON = vec3f(0.19, 0.23, 0.32);
const ZENITH = vec3f(0.06, 0.08, 0.14);

// How far the ground is drawn, in camera distances. An orthographic view ends at 20.
const GROUND_REACH = 19.0;
const BLUR_TAPS = 3;

// An endless plane is a square that stays under the camera's focus.
@vertex
fn ground_vertex(vertex: Vertex, instance: Instance) -> Surface {
    let focus = rotate(instance.rotation * vec4f(-1.0, -1.0, -1.0, 1.0), globals.focus - instance.position);
    // The grid alone sinks a little, so that it does not fight with the top of a floor made of a box.
    let sink = select(0.0, 0.002 * globals.camera_distance, instance.color.a == 0.0);
    let local = vec3f(focus.xy + vertex.position.xy * GROUND_REACH * globals.camera_distance, -sink);
    return surface_of(instance, local, vertex.normal, local, vertex.uv);
}

// The cover of lines about a point wide. They fade out as their cells shrink, before they can shimmer.
fn grid_lines(at: vec2f, point: vec2f, spacing: f32) -> f32 {
    let points_off = abs(fract(at / spacing + 0.5) - 0.5) * spacing / point;
    let cover = saturate(1.1 - points_off) * smoothstep(vec2f(3.0), vec2f(24.0), spacing / point);
    return max(cover.x, cover.y);
}

@fragment
fn ground_fragment(surface: Surface) -> @location(0) vec4f {
    let world = globals.focus + surface.from_focus;
    let paint = painted(surface);
    let away = length(surface.from_focus) / globals.camera_distance;

    // Lines lie at powers of ten metres, and each set gives way to the next as the camera backs off.
    let at = surface.local.xy;
    let point = fwidth(at) * globals.pixels_per_point + 1e-9;
    let level = log2(globals.camera_distance / 4.0) / log2(10.0);
    let spacing = pow(10.0, floor(level));
    let fine = 0.4 * (1.0 - smoothstep(0.0, 0.4, fract(level))) * grid_lines(at, point, 0.1 * spacing);
    let middle = (1.0 - 0.6 * fract(level)) * grid_lines(at, point, spacing);
    let lines = max(max(fine, middle), grid_lines(at, point, 10.0 * spacing)) * (1.0 - smoothstep(0.3, 4.0, away));

    // Lines are lighter than what is dark behind them, and darker than what is light.
    let behind = mix(linear_from_srgb(select(HORIZON, globals.background.rgb, has(HAS_COLOR))), paint.rgb, paint.a);
    let ink = select(behind * 1.8 + 0.06, behind * 0.5, luminance(behind) > 0.25);
    let strength = select(0.0, 0.5, surface.mapping == UNTEXTURED);
    let lined = mix(premultiplied(paint), vec4f(ink, 1.0), strength * lines);

    // A pool of light round the focus, which falls off into the sky.
    let haze = pow(1.0 + away * away, -0.9) * (1.0 - smoothstep(0.4 * GROUND_REACH, GROUND_REACH, away));
    return vec4f(shade(lined.rgb, world, surface.normal, 0.0), lined.a) * haze;
}

// Depth is 0.5 at the ground, and 1 at the height from which a thing leaves no shade.
@vertex
fn footprint_vertex(vertex: Vertex, instance: Instance) -> @builtin(position) vec4f {
    return cast_by(globals.footprint_from_world, vertex, instance);
}

@fragment
fn footprint_fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let nearness = 1.0 - abs(2.0 * at.z - 1.0);
    return vec4f(nearness * nearness);
}

// A narrow bell on a wide one, so that the shade is deepest right against a thing.
fn blurred(screen: Screen, way: vec2f) -> vec4f {
    let stride = 2.0 * way / vec2f(textureDimensions(image));
    var sum = vec2f(0.0);
    for (var tap = -BLUR_TAPS; tap < BLUR_TAPS; tap++) {
        let along = f32(tap) + 0.5;
        let weight = exp(-0.3 * along * along) + exp(-1.5 * along * along);
        // Each tap falls between two texels, and reads both.
        let uv = within_image(uv_from_clip(screen.at) + stride * (along - 0.25 * sign(along)));
        sum += weight * vec2f(textureSampleLevel(image, image_sampler, uv, 0.0).r, 1.0);
    }
    return vec4f(sum.x / sum.y);
}

@fragment
fn blur_across_fragment(screen: Screen) -> @location(0) vec4f {
    return blurred(screen, vec2f(1.0, 0.0));
}

@fragment
fn blur_down_fragment(screen: Screen) -> @location(0) vec4f {
    return blurred(screen, vec2f(0.0, 1.0));
}

@fragment
fn sky_fragment(screen: Screen) -> @location(0) vec4f {
    let aside = screen.at.x * globals.ray_right + screen.at.y * globals.ray_up;
    let rise = normalize(globals.ray_ahead + aside).z;
    // Below the horizon it darkens too, which gives depth to a scene with no ground.
    let height = 1.0 - exp(-select(-2.0 * rise, 3.5 * rise, rise > 0.0) * smoothstep(0.0, 0.15, abs(rise)));
    let sky = vec4f(mix(HORIZON, ZENITH, select(height, 0.6 - 0.2 * screen.at.y, has(PLANAR))), 1.0);
    var color = premultiplied(linear_color(select(sky, globals.background, has(HAS_COLOR))));
    let backdrop = textureSample(image, image_sampler, within_image(uv_from_clip(screen.at)));
    if has(HAS_BACKDROP) {
        color = mix(color, vec4f(backdrop.rgb, 1.0), backdrop.a);
    }
    // Seen edge on, a plane has no area, so what is under it is filled.
    if has(ORTHOGRAPHIC) && abs(dot(globals.floor.xyz, globals.ray_ahead)) < 1e-3 {
        let above = dot(globals.floor, vec4f(globals.focus + aside * globals.camera_distance, 1.0)) / globals.pixel;
        color = mix(color, vec4f(linear_from_srgb(globals.floor_color.rgb), 1.0), globals.floor_color.a * saturate(0.5 - above));
    }
    return color;
}
