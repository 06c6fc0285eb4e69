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
    lowp vec4 t1 = texture2D(image, uv + texel);
    lowp vec4 t2 = texture2D(image, uv - texel);
    vec3 t3 = t1.xyz;
    sum += (t3 + t2.xyz) * 0.25;
    highp vec2 offset = texel * 2.0;
    lowp vec4 t4 = texture2D(image, uv + offset);
    lowp vec4 t5 = texture2D(image, uv - offset);
    vec3 t6 = t4.xyz;
    sum += (t6 + t5.xyz) * 0.0625;
    gl_FragColor = vec4(mix(centre.rgb, sum, strength), centre.a);
}
