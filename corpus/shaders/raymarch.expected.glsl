// A sphere over a floor, for Shadertoy.
const int STEPS = 64;
const float TAU = 6.2831853;

float grain(vec2 p) {
    return fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453);
}

float scene(vec3 p) {
    float ball = length(p - vec3(0.0, 1.0, 0.0)) - 1.0;
    return min(ball, p.y);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    float angle = fract(iTime * 0.125) * TAU;
    vec3 origin = vec3(sin(angle), 1.0, -4.0);
    vec3 ray = normalize(vec3(uv, 1.0));

    bool hit = false;
    float travelled = 0.0;
    for (int i = 0; i < 64; i++) {
        float gap = scene(origin + ray * travelled);
        if (gap < 0.001) {
            // close enough
            hit = true;
            break;
        }
        travelled += gap;
    }

    vec3 colour = vec3(0.25, 0.35, 0.5) * (ray.y + 1.0);
    fragColor = vec4((hit ? vec3(exp(travelled * -0.15)) : colour) + grain(uv * 2.0 + uv) / 255.0, 1.0);
}
