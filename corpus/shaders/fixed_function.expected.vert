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
    float w_height = sin(gl_Vertex.x + time);
    vec4 moved = vec4(gl_Vertex.x, gl_Vertex.y + w_height, gl_Vertex.zw);
    gl_Position = gl_ProjectionMatrix * (gl_ModelViewMatrix * moved);
    gl_TexCoord[0] = gl_MultiTexCoord0;
    tint = gl_Color.rgb * gl_LightSource[0].diffuse.rgb;
}
