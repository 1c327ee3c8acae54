#define AT(i, j, k) (((k) * ny + (j)) * nx + (i))

static double laplacian(const double *f, int c, int nx)
{
    return 4.0 * f[c] - (f[c - 1] + f[c + 1] + f[c - nx] + f[c + nx]);
}

/* The flux from cell a to cell b, dropped where it would steepen the gradient. */
static double limited_flux(const double *f, int a, int b, int nx)
{
    double flux = laplacian(f, b, nx) - laplacian(f, a, nx);
    return flux * (f[b] - f[a]) > 0.0 ? 0.0 : flux;
}

/* Monotonic fourth-order horizontal diffusion, inside a halo of two cells. */
void limited_diffusion(int nx, int ny, int nz, const double *in, const double *coeff, double *out)
{
    for (int k = 0; k < nz; k++)
        for (int j = 2; j < ny - 2; j++)
            for (int i = 2; i < nx - 2; i++) {
                int c = AT(i, j, k);
                double east = limited_flux(in, c, c + 1, nx);
                double west = limited_flux(in, c - 1, c, nx);
                double north = limited_flux(in, c, c + nx, nx);
                double south = limited_flux(in, c - nx, c, nx);
                out[c] = in[c] - coeff[c] * (east - west + north - south);
            }
}
