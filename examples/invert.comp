#version 450
// Makes the negative of a picture. For one of 640 by 480:
//
//   tepui run invert.comp --groups 80,60 --image 0=rgba8:@in.png --image 1=rgba8/640x480 --save 1=out.png

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, rgba8) readonly uniform image2D picture;
layout(binding = 1, rgba8) writeonly uniform image2D negative;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, imageSize(picture)))) {
        vec4 color = imageLoad(picture, at);
        imageStore(negative, at, vec4(1 - color.rgb, color.a));
    }
}
