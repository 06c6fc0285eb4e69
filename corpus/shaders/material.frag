#version 300 es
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
    return 0.04 + (1.0 - 0.04) * pow(1.0 - SATURATE(cosine), 5.0);
}

void main() {
    vec3 n = normalize(normal);
    vec3 v = normalize(toEye);
    vec3 total = vec3(0.0);
    for (int i = 0; i < LIGHTS; ++i) {
        vec3 h = normalize(lights[i].direction + v);
        float diffuse = max(SATURATE(dot(n, lights[i].direction)), 0.0);
        float shine = pow(max(dot(n, h), 0.0), 2.0 / (roughness * roughness));
        total += lights[i].colour * diffuse + lights[i].colour * shine * fresnel(dot(v, h));
    }
    fragment = vec4(tonemap(total), 1.0);
}
