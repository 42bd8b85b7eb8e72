// y = a * x + y
//
//   tepui run saxpy.cl --local 4 --arg f32=2 --arg f32:1,2,3,4 --arg f32:10,20,30,40

kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}
