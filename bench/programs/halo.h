/* Halo exchange: diffusion on a torus, cut into strips. Each step puts two rows. */
enum { HALO_ROWS = 64, HALO_COLUMNS = 256, HALO_STEPS = 20 };

/* Two grids take turns. Each has a ghost row above and below. */
static double (*grids)[HALO_ROWS + 2][HALO_COLUMNS];

static double halo_start(int row, int column) { return (row * 31 + column * 17) % 101; }

static void diffuse(double *restrict next, const double *above, const double *row, const double *below) {
    enum { LAST = HALO_COLUMNS - 1 };
    next[0] = (above[0] + below[0] + row[LAST] + row[1]) / 4;
    for (int i = 1; i < LAST; i++) next[i] = (above[i] + below[i] + row[i - 1] + row[i + 1]) / 4;
    next[LAST] = (above[LAST] + below[LAST] + row[LAST - 1] + row[0]) / 4;
}

static void halo_set_up(void) { grids = shared(2, sizeof *grids); }

static void halo_run(void) {
    for (int row = 0; row < HALO_ROWS; row++)
        for (int i = 0; i < HALO_COLUMNS; i++) grids[0][row + 1][i] = halo_start(me * HALO_ROWS + row, i);
    for (int step = 0; step < HALO_STEPS; step++) {
        double(*now)[HALO_COLUMNS] = grids[step % 2], (*next)[HALO_COLUMNS] = grids[1 - step % 2];
        shmem_double_put_nbi(now[HALO_ROWS + 1], now[1], HALO_COLUMNS, (me + pes - 1) % pes);
        shmem_double_put_nbi(now[0], now[HALO_ROWS], HALO_COLUMNS, (me + 1) % pes);
        shmem_barrier_all();
        for (int row = 1; row <= HALO_ROWS; row++) diffuse(next[row], now[row - 1], now[row], now[row + 1]);
    }
}

/* Against the whole torus, computed here. */
static void halo_check(void) {
    int rows = pes * HALO_ROWS;
    double(*whole)[2][HALO_COLUMNS] = calloc((size_t)rows, sizeof *whole);
    CHECK(whole != NULL);
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < HALO_COLUMNS; i++) whole[row][0][i] = halo_start(row, i);
    for (int step = 0; step < HALO_STEPS; step++)
        for (int row = 0, now = step % 2; row < rows; row++)
            diffuse(whole[row][1 - now], whole[(row + rows - 1) % rows][now], whole[row][now], whole[(row + 1) % rows][now]);
    for (int row = 0; row < HALO_ROWS; row++)
        CHECK(memcmp(grids[HALO_STEPS % 2][row + 1], whole[me * HALO_ROWS + row][HALO_STEPS % 2], sizeof **whole) == 0);
    free(whole);
}
