#pragma once

/* N x N temperatures. The edge keeps its own. */
void conduct(double* plate, int steps);
double total_heat(const double* plate);
