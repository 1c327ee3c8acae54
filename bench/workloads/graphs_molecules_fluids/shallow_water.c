#define G 9.81f

typedef struct { float h, hu, hv; } State;

static State flux_x(State q) {
  return (State){q.hu, q.hu * q.hu / q.h + 0.5f * G * q.h * q.h, q.hu * q.hv / q.h};
}

static State flux_y(State q) {
  return (State){q.hv, q.hu * q.hv / q.h, q.hv * q.hv / q.h + 0.5f * G * q.h * q.h};
}

/* One Lax-Friedrichs step. */
void shallow_water(int nx, int ny, float dt, float dx, const State *q, State *next) {
  const float c = 0.5f * dt / dx;
  for (int y = 1; y < ny - 1; y++)
    for (int x = 1; x < nx - 1; x++) {
      const State *at = q + y * nx + x;
      State e = at[1], w = at[-1], n = at[nx], s = at[-nx];
      State fe = flux_x(e), fw = flux_x(w), gn = flux_y(n), gs = flux_y(s);
      State *o = next + y * nx + x;
      o->h = 0.25f * (e.h + w.h + n.h + s.h) - c * (fe.h - fw.h + gn.h - gs.h);
      o->hu = 0.25f * (e.hu + w.hu + n.hu + s.hu) - c * (fe.hu - fw.hu + gn.hu - gs.hu);
      o->hv = 0.25f * (e.hv + w.hv + n.hv + s.hv) - c * (fe.hv - fw.hv + gn.hv - gs.hv);
    }
}
