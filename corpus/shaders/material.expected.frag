#version 300 es
#define LIGHTS 2
// flags: -D LIGHTS=2
precision highp float;

#ifndef EXPOSURE
#define EXPOSURE 1.0
#endif
#define SATURATE(x) clamp(x, 0.0, 1.0)

struct Light { vec3 direction; vec3 colour; };
uniform Light lights[LIGHTS];
uniform float roughness;
in vec3 normal, toEye;
out vec4 fragment;

// EXPOSURE is only a default, so this one stays as it is.
vec3 tonemap(vec3 c) {
    return c * EXPOSURE / (c * EXPOSURE + 1.0);
}

float fresnel(float cosine) {
    float t0 = 1.0 - clamp(cosine, 0.0, 1.0);
    float t1 = t0 * t0;
    return 0.04 + 0.96 * (t1 * t1 * t0);
}

void main() {
    vec3 n = normalize(normal);
    vec3 v = normalize(toEye);
    vec3 total = vec3(0.0);
    float t0 = 2.0 / (roughness * roughness);
    for (int i = 0; i < 2; i++) {
        vec3 h = normalize(lights[i].direction + v);
        float diffuse = clamp(dot(n, lights[i].direction), 0.0, 1.0);
        float shine = pow(max(dot(n, h), 0.0), t0);
        float t1 = 1.0 - clamp(dot(v, h), 0.0, 1.0);
        float t2 = t1 * t1;
        total += lights[i].colour * (diffuse + shine * (0.04 + 0.96 * (t2 * t2 * t1)));
    }
    fragment = vec4(tonemap(total), 1.0);
}
