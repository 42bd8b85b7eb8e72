/* Generic pointers, a structure by value, a constant table, and wide vectors. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct __attribute__((packed)) {
    char tag;
    short3 parts;
    long link;
} record;

constant half table[8] = {1, 2, 3};

kernel void gather(global record *records, record first, float8 scale)
{
    local record staged;
    record *places[] = {&first, &staged, records + 1};
    record *place = places[get_local_id(0)];
    staged = *place;
    float4 halves = vload_half4(0, &table[4]);
    place->parts = convert_short3_sat_rtp(shuffle(scale, as_uint4(halves)).xyz);
    *(global long *)place->link = (size_t)to_local(place) / first.tag;
}
