#version 100
precision mediump float;

uniform lowp sampler2D image;
uniform highp vec2 texel;
uniform float strength;
varying highp vec2 uv;

const int TAPS = 3;

void main() {
    lowp vec4 centre = texture2D(image, uv);
    vec3 t0 = centre.rgb;
    vec3 sum = t0 * 0.375;
    vec3 t1 = texture2D(image, uv + texel).rgb;
    sum += t1 * 0.25;
    vec3 t2 = texture2D(image, uv - texel).rgb;
    sum += t2 * 0.25;
    highp vec2 offset = texel * 2.0;
    vec3 t3 = texture2D(image, uv + offset).rgb;
    sum += t3 * 0.0625;
    vec3 t4 = texture2D(image, uv - offset).rgb;
    sum += t4 * 0.0625;
    gl_FragColor = vec4(centre.rgb * (1.0 - strength) + sum * strength, centre.a);
}
