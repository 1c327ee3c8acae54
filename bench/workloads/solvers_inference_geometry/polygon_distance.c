#include <float.h>
#include <math.h>

struct point {
	float x, y;
};

/* The distance from each pixel's centre to a closed outline, negative inside. */
void polygon_distance(int width, int height, const struct point *poly, int n, float *sdf)
{
	for (int y = 0; y < height; y++) {
		for (int x = 0; x < width; x++) {
			float px = x + 0.5f, py = y + 0.5f;
			float best = FLT_MAX;
			int inside = 0;

			for (int i = 0, j = n - 1; i < n; j = i++) {
				float ex = poly[j].x - poly[i].x, ey = poly[j].y - poly[i].y;
				float wx = px - poly[i].x, wy = py - poly[i].y;
				float t = (wx * ex + wy * ey) / (ex * ex + ey * ey);
				t = fminf(fmaxf(t, 0.0f), 1.0f);
				float dx = wx - t * ex, dy = wy - t * ey;
				best = fminf(best, dx * dx + dy * dy);

				if ((poly[i].y > py) != (poly[j].y > py) && wx < ex * wy / ey)
					inside = !inside;
			}
			sdf[y * width + x] = inside ? -sqrtf(best) : sqrtf(best);
		}
	}
}
