/* OpenCL.std, from the front end and from libclc. */
kernel void measure(global float2 *points, global double *out)
{
    int exponent;
    float2 p = normalize(points[0]) + native_exp(points[1]), whole;
    *out = frexp(p.x, &exponent) + nextafter(*out, 1.0) + fract(p, &whole).y;
    points[exponent] = select(whole, cbrt(p.y), isless(p, whole));
}
