#version 100
precision mediump float;

uniform lowp sampler2D image;
uniform highp vec2 texel;
uniform float strength;
varying highp vec2 uv;

const int TAPS = 3;

void main() {
    float weights[TAPS];
    weights[0] = 0.375;
    weights[1] = 0.25;
    weights[2] = 0.0625;

    lowp vec4 centre = texture2D(image, uv);
    vec3 sum = centre.rgb * weights[0];
    for (int i = 1; i < TAPS; i++) {
        highp vec2 offset = texel * float(i);
        sum += texture2D(image, uv + offset).rgb * weights[i];
        sum += texture2D(image, uv - offset).rgb * weights[i];
    }
    gl_FragColor = vec4(centre.rgb * (1.0 - strength) + sum * strength, centre.a);
}
