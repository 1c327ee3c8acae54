typedef struct { float re, im; } cplx;

static inline cplx mul_conj(cplx a, cplx b)
{
	cplx r = { a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im };
	return r;
}

/* The regularized least-squares MR image, from each coil's image and sensitivity map. */
void combine_coils(long voxels, int coils, const cplx *restrict images,
		   const cplx *restrict maps, float lambda, cplx *restrict out)
{
	for (long v = 0; v < voxels; v++) {
		cplx sum = { 0.f, 0.f };
		float norm = lambda;

		for (int c = 0; c < coils; c++) {
			cplx s = maps[c * voxels + v];
			cplx term = mul_conj(images[c * voxels + v], s);

			sum.re += term.re;
			sum.im += term.im;
			norm += s.re * s.re + s.im * s.im;
		}
		out[v].re = sum.re / norm;
		out[v].im = sum.im / norm;
	}
}
