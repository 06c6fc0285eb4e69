#version 430
layout(local_size_x = 64) in;

struct Particle { vec3 position; float age; vec3 velocity; uint kind; };
layout(std430, binding = 0) buffer Particles { Particle particles[]; };
layout(std430, binding = 1) buffer Counter { uint alive; };
layout(location = 0) uniform float dt;
layout(location = 1) uniform vec3 gravity;

const bool USE_DRAG = false;

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= uint(particles.length())) {
        return;
    }

    Particle p = particles[id];
    float weight;
    switch (p.kind % 4u) {
        case 0u:
            weight = 1.0;
            break;
        case 1u:
            weight = 0.25; // smoke
            break;
        default:
            weight = 0.0;
    }
    float t0 = weight * dt;
    particles[id].position = p.position + p.velocity * dt + gravity * (t0 * dt * 0.5);
    particles[id].velocity = p.velocity + gravity * t0;
    float t1 = p.age + dt;
    particles[id].age = t1;
    if (t1 < 10.0) {
        atomicAdd(alive, 1u);
    }
}
