uniform float time;
varying vec3 tint;

struct Wave { float height; float slope; };

Wave wave(float x, float scale) {
    Wave w;
    w.height = sin(x) * scale;
    w.slope = cos(x) * scale;
    return w;
}

void main() {
    Wave w = wave(gl_Vertex.x + time, 1.0);
    vec4 moved = gl_Vertex;
    moved.y += w.height;
    gl_Position = gl_ProjectionMatrix * gl_ModelViewMatrix * moved;
    gl_TexCoord[0] = gl_MultiTexCoord0;
    tint = gl_Color.rgb * gl_LightSource[0].diffuse.rgb * 0.5 * 2.0;
}
