#pragma once

#define TAPS (2 * RADIUS + 1)

typedef float sample;
