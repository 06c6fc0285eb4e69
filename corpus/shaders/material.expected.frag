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
    float t0 = inversesqrt(dot(toEye, toEye));
    vec3 v = toEye * t0;
    vec3 total = vec3(0.0);
    float t1 = inversesqrt(dot(normal, normal));
    float t2 = 2.0 / (roughness * roughness);
    for (int i = 0; i < 2; i++) {
        float diffuse = clamp(dot(normal, lights[i].direction) * t1, 0.0, 1.0);
        vec3 t3 = lights[i].direction + v;
        float t4 = inversesqrt(dot(t3, t3));
        float shine = pow(clamp(dot(normal, t3) * t4 * t1, 0.0, 1.0), t2);
        float t5 = 1.0 - clamp(dot(toEye, t3) * t4 * t0, 0.0, 1.0);
        float t6 = t5 * t5;
        total += lights[i].colour * (diffuse + shine * (0.04 + 0.96 * (t6 * t6 * t5)));
    }
    fragment = vec4(tonemap(total), 1.0);
}
