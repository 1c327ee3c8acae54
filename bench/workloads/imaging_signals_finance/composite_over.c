#include <stddef.h>
#include <stdint.h>

typedef struct { uint8_t r, g, b, a; } Rgba;

static uint8_t mix(uint8_t top, uint8_t bottom, uint8_t alpha) {
  return (top * alpha + bottom * (255 - alpha) + 127) / 255;
}

void composite_over(Rgba *canvas, const Rgba *layer, size_t count) {
  while (count--) {
    Rgba s = *layer++;
    canvas->r = mix(s.r, canvas->r, s.a);
    canvas->g = mix(s.g, canvas->g, s.a);
    canvas->b = mix(s.b, canvas->b, s.a);
    canvas->a = mix(255, canvas->a, s.a);
    canvas++;
  }
}
