"""Uses teams, signals, atomics and a reduction through shmem4py."""

import numpy as np
from shmem4py import shmem

me, npes = shmem.my_pe(), shmem.n_pes()
left, right = (me - 1) % npes, (me + 1) % npes
assert shmem.info_get_name() == "farside"

inbox = shmem.zeros(4, dtype="i8")
arrived = shmem.new_signal()
shmem.put_signal(inbox, np.full(4, me, dtype="i8"), right, arrived, 1, shmem.SIGNAL_SET)
shmem.signal_wait_until(arrived, shmem.CMP_EQ, 1)
assert inbox.tolist() == [left] * 4

counter = shmem.zeros(1, dtype="i8")
shmem.atomic_add(counter, me + 1, 0)
shmem.barrier_all()
assert shmem.atomic_fetch(counter, 0) == npes * (npes + 1) // 2

backwards = shmem.TEAM_WORLD.split_strided(npes - 1, -1, npes)
assert backwards.my_pe() == npes - 1 - me
total = shmem.zeros(4, dtype="i8")
shmem.sum_reduce(total, inbox, team=backwards)
assert total.tolist() == [npes * (npes - 1) // 2] * 4

if me == 0:
    print("ok")
