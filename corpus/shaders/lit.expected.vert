#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 viewNormal;
layout(location = 1) out float fog;

layout(binding = 0) uniform Camera {
    mat4 projection, view, model;
    float fogDensity;
} camera;

void main() {
    vec4 point = vec4(position, 1.0);
    vec4 eye = camera.view * (camera.model * point);
    gl_Position = camera.projection * eye;

    // Fog thickens with the square of the distance from the eye.
    fog = exp(-(dot(eye.xyz, eye.xyz) * (camera.fogDensity * camera.fogDensity)));
    viewNormal = mat3(camera.view) * (mat3(camera.model) * normal);
}
