/* Pointer jumping, for connected components. Returns whether any label changed. */
int shortcut_labels(unsigned n, const unsigned *parent, unsigned *grandparent)
{
    int changed = 0;
    for (unsigned v = 0; v < n; v++) {
        unsigned p = parent[v];
        grandparent[v] = parent[p];
        if (grandparent[v] != p)
            changed = 1;
    }
    return changed;
}
