/* Breadth-first search of a random graph, level by level: one put for each edge. */
enum { VERTICES = 1 << 11, DEGREE = 16 };

static int (*edges)[DEGREE];
/* For each vertex: a vertex with an edge to it, and its distance from vertex 0. Both start at -1. */
static int *offers, *levels;
static int *frontier;

static void draw_edges(int (*graph)[DEGREE], int pe) {
    uint64_t random = random_of(pe);
    for (int vertex = 0; vertex < VERTICES; vertex++)
        for (int i = 0; i < DEGREE; i++) graph[vertex][i] = (int)(next_random(&random) % ((uint64_t)pes * VERTICES));
}

static void search_set_up(void) {
    edges = shared(VERTICES, sizeof *edges);
    offers = shared(VERTICES, sizeof *offers);
    levels = shared(VERTICES, sizeof *levels);
    frontier = shared(VERTICES, sizeof *frontier);
    draw_edges(edges, me);
}

static void search_run(void) {
    for (int vertex = 0; vertex < VERTICES; vertex++) offers[vertex] = levels[vertex] = -1;
    if (me == 0) offers[0] = 0;
    for (int level = 0;; level++) {
        int found = 0;
        for (int vertex = 0; vertex < VERTICES; vertex++)
            if (levels[vertex] < 0 && offers[vertex] >= 0) levels[frontier[found++] = vertex] = level;
        if (sum_over_pes(found) == 0) return;
        for (int *from = frontier; from < frontier + found; from++)
            for (int *to = edges[*from]; to < edges[*from + 1]; to++)
                shmem_int_p(&offers[*to % VERTICES], me * VERTICES + *from, *to / VERTICES);
        shmem_barrier_all();
    }
}

/* Against a search of the whole graph, done here. */
static void search_check(void) {
    size_t count = (size_t)pes * VERTICES;
    int(*graph)[DEGREE] = malloc(count * sizeof *graph);
    int *distances = malloc(count * sizeof *distances), *queue = malloc(count * sizeof *queue);
    CHECK(graph && distances && queue);
    for (int pe = 0; pe < pes; pe++) draw_edges(graph + pe * VERTICES, pe);
    memset(distances, -1, count * sizeof *distances);
    distances[queue[0] = 0] = 0;
    for (int head = 0, tail = 1; head < tail; head++)
        for (int i = 0; i < DEGREE; i++) {
            int to = graph[queue[head]][i];
            if (distances[to] < 0) distances[queue[tail++] = to] = distances[queue[head]] + 1;
        }
    CHECK(memcmp(levels, distances + me * VERTICES, VERTICES * sizeof *levels) == 0);
    free(queue);
    free(distances);
    free(graph);
}
