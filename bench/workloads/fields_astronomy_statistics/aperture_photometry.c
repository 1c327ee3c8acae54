#include <math.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct { float x, y; } Star;

/* Each star's flux in a circle, less the mean sky of an annulus around it. */
void aperture_photometry(const float *image, int width, int height, const Star *stars, int nstars,
                         float r_ap, float r_in, float r_out, float *flux)
{
    int reach = (int)ceilf(r_out);
    for (int s = 0; s < nstars; s++) {
        int cx = (int)(stars[s].x + 0.5f), cy = (int)(stars[s].y + 0.5f);
        int x0 = MAX(cx - reach, 0), x1 = MIN(cx + reach, width - 1);
        int y0 = MAX(cy - reach, 0), y1 = MIN(cy + reach, height - 1);
        float total = 0, sky = 0;
        int area = 0, nsky = 0;
        for (int y = y0; y <= y1; y++) {
            for (int x = x0; x <= x1; x++) {
                float dx = x - stars[s].x, dy = y - stars[s].y;
                float r2 = dx * dx + dy * dy;
                if (r2 <= r_ap * r_ap) {
                    total += image[y * width + x];
                    area++;
                } else if (r2 >= r_in * r_in && r2 <= r_out * r_out) {
                    sky += image[y * width + x];
                    nsky++;
                }
            }
        }
        flux[s] = nsky > 0 ? total - area * sky / nsky : total;
    }
}
