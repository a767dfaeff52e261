/* The kinds of Photon's collectives. Include <photon.h>. */
#ifndef PHOTON_COLLECTIVES_H
#define PHOTON_COLLECTIVES_H

/* photon_collective_join returns at once for those with an I, and otherwise when all is done. */
typedef enum photon_coll {
    PHOTON_COLL_BARRIER = 1,
    PHOTON_COLL_IBARRIER,
    PHOTON_COLL_ALLREDUCE,
    PHOTON_COLL_IALLREDUCE,
    PHOTON_COLL_SCAN,
    PHOTON_COLL_ISCAN,
    PHOTON_COLL_MAXVAL
} photon_coll;

typedef void *photon_coll_comm;

#endif
