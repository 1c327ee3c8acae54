#include <stddef.h>
#include <stdint.h>

struct strip {
	float gain_l, gain_r;
	int muted;
};

static float read_s24le(const uint8_t *p)
{
	int32_t v = p[0] | p[1] << 8 | p[2] << 16;
	if (v & 0x800000)
		v -= 0x1000000;
	return v / 8388608.0f;
}

/* Mixes mono tracks of packed 24-bit samples down to an interleaved stereo bus. */
void mix_tracks(const uint8_t *pcm, const struct strip *strips, int ntracks, size_t nsamples,
		float master, float *bus)
{
	for (size_t i = 0; i < nsamples; i++) {
		float l = 0.0f, r = 0.0f;
		for (int t = 0; t < ntracks; t++) {
			if (strips[t].muted)
				continue;
			float s = read_s24le(pcm + 3 * (t * nsamples + i));
			l += strips[t].gain_l * s;
			r += strips[t].gain_r * s;
		}
		bus[2 * i] = master * l;
		bus[2 * i + 1] = master * r;
	}
}
