/* An OpenGL program that draws a table mountain into a PNG file. Its fragment shader counts what it
 * paints with atomic additions to a storage buffer, and an occlusion query checks the total.
 *
 *     cc mountain.c -o mountain -lEGL -lOpenGL -lpng
 *     tepui sim --gl -- ./mountain mountain.png */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <err.h>
#include <png.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 280, CELLS = 96, KINDS = 3 };

static const char vertex_shader[] =
    "#version 330\n"
    "uniform int cells;\n"
    "out vec3 place, normal;\n"
    "float height(vec2 p) {\n"
    "    float rim = length(p * vec2(1, 1.5)) + 0.05 * sin(9 * p.x + 4 * p.y)\n"
    "                + 0.02 * sin(31 * p.x) * cos(23 * p.y);\n"
    "    return 0.2 * (1 - smoothstep(0.5, 0.56, rim)) + 0.18 * (1 - smoothstep(0.3, 1.2, rim))\n"
    "           + 0.012 * sin(13 * p.x) * sin(11 * p.y);\n"
    "}\n"
    "void main() {\n"
    "    vec2 p = vec2(gl_VertexID / 2, gl_InstanceID + gl_VertexID % 2) / cells * 2 - 1;\n"
    "    p *= vec2(1.7, 1.1);\n"
    "    vec2 step = vec2(0.02, 0);\n"
    "    place = vec3(p.x, height(p), p.y);\n"
    "    normal = vec3(height(p - step) - height(p + step), 2 * step.x,\n"
    "                  height(p - step.yx) - height(p + step.yx));\n"
    "    float away = 2.2 + p.y;\n"
    "    gl_Position = vec4(2.3 * p.x, 5.2 * place.y + 1.3 * p.y - 0.9, away - 1, away);\n"
    "}\n";

static const char fragment_shader[] =
    "#version 330\n"
    "#extension GL_ARB_shader_storage_buffer_object : require\n"
    "#extension GL_ARB_shader_image_load_store : require\n"
    "layout(early_fragment_tests) in;\n"
    "layout(std430) buffer Counts { uint counts[]; };\n"
    "const vec3 tints[3] = vec3[](vec3(0.2, 0.45, 0.2), vec3(0.8, 0.55, 0.4), vec3(0.5, 0.55, "
    "0.35));\n"
    "in vec3 place, normal;\n"
    "out vec4 color;\n"
    "void main() {\n"
    "    vec3 facing = normalize(normal);\n"
    "    int kind = facing.y < 0.7 ? 1 : place.y > 0.27 ? 2 : 0;\n"
    "    atomicAdd(counts[kind], 1u);\n"
    "    float light = 0.35 + 0.8 * max(dot(facing, vec3(-0.66, 0.6, -0.45)), 0);\n"
    "    light *= kind == 1 ? 1 + 0.06 * sin(190 * place.y) : 1;\n"
    "    float haze = smoothstep(-0.6, 1.1, place.z);\n"
    "    color = vec4(mix(tints[kind] * light, vec3(0.75, 0.85, 0.95), haze), 1);\n"
    "}\n";

static void open_context(void)
{
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        errx(1, "EGL does not start");
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        errx(1, "there is no OpenGL 3.3");
}

static void add_shader(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        errx(1, "%s", log);
    }
    glAttachShader(program, shader);
}

static void attach(GLenum attachment, GLenum format)
{
    GLuint storage;
    glGenRenderbuffers(1, &storage);
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorage(GL_RENDERBUFFER, format, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
}

/* Returns how many fragments passed the depth test. */
static GLuint draw(GLuint counts[KINDS])
{
    GLuint framebuffer, vertices, buffer, query, passed, program = glCreateProgram();
    add_shader(program, GL_VERTEX_SHADER, vertex_shader);
    add_shader(program, GL_FRAGMENT_SHADER, fragment_shader);
    glLinkProgram(program);
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "cells"), CELLS);

    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT16);
    glViewport(0, 0, WIDTH, HEIGHT);
    glEnable(GL_DEPTH_TEST);
    glClearColor(0.75f, 0.85f, 0.95f, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glBufferData(GL_SHADER_STORAGE_BUFFER, KINDS * sizeof *counts, counts, GL_DYNAMIC_READ);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 2 * (CELLS + 1), CELLS);
    glEndQuery(GL_SAMPLES_PASSED);

    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, KINDS * sizeof *counts, counts);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &passed);
    if (glGetError())
        errx(1, "OpenGL reports an error");
    return passed;
}

static void save(const char *path)
{
    static unsigned char pixels[HEIGHT][WIDTH][4];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT, .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&image, path, 0, pixels, -4 * WIDTH, NULL))
        errx(1, "%s: %s", path, image.message);
}

int main(int count, char **arguments)
{
    if (count != 2)
        errx(2, "usage: mountain FILE.png");
    open_context();
    printf("%s\n", glGetString(GL_RENDERER));
    GLuint counts[KINDS] = {0};
    GLuint passed = draw(counts);
    save(arguments[1]);
    printf("forest %u + cliff %u + summit %u; the occlusion query saw %u\n", counts[0], counts[1],
           counts[2], passed);
    return !passed || counts[0] + counts[1] + counts[2] != passed;
}
