/* Traffic to profile, a mistake to find, and ways to be stuck. Usage: observed traffic|changed|polls|waits */
#include "common.h"

int main(int argc, char **argv) {
    struct photon_config_t config = configure(0, NULL);
    CHECK(argc == 2);
    OK(photon_init(&config));
    me = config.address;
    char *memory = calloc(2, 1024);
    struct photon_buffer_t mine = registered(memory, 1024), theirs;
    registered(memory + 1024, 1024);
    photon_rid offer, taken;
    OK(photon_post_recv_buffer_rdma(!me, memory + 1024, 1024, 1, &offer));
    OK(photon_wait_recv_buffer_rdma(!me, 1024, 1, &taken));
    OK(photon_get_buffer_remote(taken, &theirs));

    int found = 0;
    while (strcmp(argv[1], "polls") == 0 && me == 0)
        OK(photon_probe_completion(ANY, &found, NULL, NULL, NULL, NULL, REMOTE)); /* polls */
    if (strcmp(argv[1], "polls") == 0 || strcmp(argv[1], "waits") == 0) OK(photon_wait(offer)); /* waits */

    for (uint64_t i = 0; me == 0 && i < 10; i++) {
        OK(photon_put_with_completion(1, 1024, &mine, &theirs, value(i), value(i), 0)); /* put */
        if (strcmp(argv[1], "changed") == 0) memory[700]++;
        await(LOCAL, ANY);
        memory[700]++;
    }
    for (int i = 0; me == 1 && i < 10; i++) await(REMOTE, 0);

    /* The source of a packed put is free on return. */
    for (int i = 0; me == 0 && i < 4; i++) {
        OK(photon_put_with_completion(1, 8, &mine, &theirs, value(i), value(i), 0));
        memory[0]++;
    }
    for (int i = 0; i < 4; i++) await(me == 0 ? LOCAL : REMOTE, ANY);

    if (me == 0) OK(photon_post_send_buffer_rdma(1, memory, 777, 2, NULL));
    else OK(photon_wait_send_buffer_rdma(0, 777, 2, &taken));
    OK(photon_finalize());
    return 0;
}
