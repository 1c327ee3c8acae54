#include <math.h>

struct trace_header {
	float sx; /* source position */
	float gx; /* receiver position */
};

/* Prestack time migration: spreads each trace over its double-square-root curve. */
void kirchhoff_migrate(int ntraces, int ns, const struct trace_header *hdr, const float *data,
		       int nx, int ntau, float dx, float dt, const float *vel, float *image)
{
	for (int tr = 0; tr < ntraces; tr++) {
		const float *trace = &data[tr * ns];
		for (int ix = 0; ix < nx; ix++) {
			float ds = ix * dx - hdr[tr].sx;
			float dg = ix * dx - hdr[tr].gx;
			for (int itau = 1; itau < ntau; itau++) {
				float v = vel[ix * ntau + itau];
				float half = 0.5f * itau * dt;
				float t = sqrtf(half * half + ds * ds / (v * v)) +
					  sqrtf(half * half + dg * dg / (v * v));
				float pos = t / dt;
				int i = (int)pos;
				if (i < ns - 1) {
					float amp = trace[i] + (pos - i) * (trace[i + 1] - trace[i]);
					image[ix * ntau + itau] += amp * 2.0f * half / t;
				}
			}
		}
	}
}
