// expect: parallel
// Small structs as values: returned, passed, copied, chosen and swapped, and a struct of views passed on by value.
#include <string.h>

#include "check.h"

typedef struct {
  float x, y;
} Point;
typedef struct {
  Point at;
  int hits[2];
} Probe;
typedef struct {
  const char* name;
  const float* cells;
  int count;
} Table;

static Point add(Point a, Point b) { return (Point){a.x + b.x, a.y + b.y}; }
static Point clipped(Point p) {
  if (p.x < 0) return (Point){.y = p.y};
  return p;
}
static float lookup(Table table, int i) { return table.cells[i % table.count]; }
static void turn(Point* p) { *p = (Point){-p->y, p->x}; }

#pragma heddle
void move(int n, Probe* probes, const Table* table, const Point* wind, Point* trail) {
  for (int i = 0; i < n; i++) {
    Probe probe = probes[i];
    Point corners[2] = {probe.at};
    corners[1] = clipped(add(probe.at, (Point){lookup(*table, i), 1}));
    if (wind) corners[1] = add(corners[1], *wind);
    turn(&corners[i & 1]);
    probe.at = i % 3 ? corners[0] : corners[1];
    probe.hits[i & 1]++;
    probes[i] = probe;
    memcpy(&trail[2 * i], corners, sizeof corners);
  }
}

int main(void) {
  const int n = 301;
  float cells[] = {0.5f, -2, 3};
  Table table = {"lift", cells, 3};
  Point wind = {0.25f, -1};
  Probe* probes = NEW(Probe, n);
  Point* trail = NEW(Point, 2 * n);
  for (int i = 0; i < n; i++) probes[i] = (Probe){{i % 7 - 3.0f, i * 0.5f}, {i, -i}};
  move(n, probes, &table, &wind, trail);
  move(n, probes, &table, NULL, trail);
  SHOW_F32("trail", trail, 4 * n);
  for (int i = 0; i < n; i += 10) {
    SHOW_F32("at", &probes[i].at, 2);
    SHOW_INT(int, "hits", probes[i].hits, 2);
  }
  free(probes);
  free(trail);
  return 0;
}
