/* Sends, receives, probes and requests, on two or more ranks. */

#include "check.h"

#define WORLD MPI_COMM_WORLD
enum { LONG = 300000 };
static int outgoing[LONG], incoming[LONG];

static void short_and_long_messages_keep_their_order(void)
{
    static const int counts[] = {LONG, 1, 0, 5000, 3};
    MPI_Request sends[5];
    for (int i = 0; i < LONG; i++)
        outgoing[i] = i + me;
    for (int i = 0; i < 5; i++)
        MPI_Isend(outgoing, counts[i], MPI_INT, right, i, WORLD, &sends[i]);
    for (int i = 0; i < 5; i++) {
        MPI_Status probed, status;
        int count;
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &probed);
        MPI_Recv(incoming, LONG, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        CHECK(probed.MPI_TAG == i && status.MPI_TAG == i && status.MPI_SOURCE == left && count == counts[i]);
        for (int at = 0; at < count; at++)
            CHECK(incoming[at] == at + left);
    }
    MPI_Waitall(5, sends, MPI_STATUSES_IGNORE);
    CHECK(sends[4] == MPI_REQUEST_NULL);
}

static void a_long_send_advances_while_its_sender_is_in_a_barrier(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Datatype alternate;
    MPI_Type_vector(LONG / 2, 1, 2, MPI_INT, &alternate);
    MPI_Type_commit(&alternate);
    if (me == 0)
        MPI_Isend(outgoing, 1, alternate, 1, 0, WORLD, &request);
    if (me == 1) {
        memset(incoming, 0, sizeof incoming);
        MPI_Recv(incoming + 1, 1, alternate, 0, 0, WORLD, MPI_STATUS_IGNORE);
        for (int at = 0; at < LONG; at++)
            CHECK(incoming[at] == (at % 2 ? at - 1 : 0));
    }
    MPI_Type_free(&alternate);
    MPI_Barrier(WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void a_synchronous_send_waits_for_its_receive(void)
{
    MPI_Request request;
    MPI_Message message;
    int done, value;
    MPI_Issend(&me, 1, MPI_INT, right, 7, WORLD, &request);
    MPI_Probe(left, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(WORLD);
    MPI_Mprobe(left, 7, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Iprobe(left, 7, WORLD, &done, MPI_STATUS_IGNORE);
    MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK(!done && value == left && message == MPI_MESSAGE_NULL);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void requests_complete_one_by_one_or_are_cancelled(void)
{
    MPI_Request requests[4] = {MPI_REQUEST_NULL};
    MPI_Status status, statuses[4];
    int values[4], index, indices[4], flag;
    for (int tag = 1; tag < 4; tag++)
        MPI_Irecv(&values[tag], 1, MPI_INT, me, tag, WORLD, &requests[tag]);
    MPI_Testany(4, requests, &index, &flag, &status);
    CHECK(!flag && index == MPI_UNDEFINED);
    MPI_Send(&size, 1, MPI_INT, me, 2, WORLD);
    MPI_Waitany(4, requests, &index, &status);
    CHECK(index == 2 && values[2] == size && status.MPI_TAG == 2);
    MPI_Ssend(&size, 1, MPI_INT, me, 3, WORLD);
    MPI_Testall(4, requests, &flag, statuses);
    MPI_Waitsome(4, requests, &index, indices, statuses);
    CHECK(!flag && index == 1 && indices[0] == 3 && statuses[0].MPI_TAG == 3);
    MPI_Cancel(&requests[1]);
    MPI_Wait(&requests[1], &status);
    MPI_Test_cancelled(&status, &flag);
    MPI_Testsome(4, requests, &index, indices, statuses);
    CHECK(flag && index == MPI_UNDEFINED);

    MPI_Irecv(values, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests);
    MPI_Wait(requests, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
}

static void a_partial_item_counts_its_elements(void)
{
    MPI_Datatype triple;
    MPI_Status status;
    int items, elements, value = me;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Sendrecv(outgoing, 7, MPI_INT, right, 0, incoming, 3, triple, left, 0, WORLD, &status);
    MPI_Get_count(&status, triple, &items);
    MPI_Get_elements(&status, triple, &elements);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, right, 0, left, 0, WORLD, &status);
    CHECK(items == MPI_UNDEFINED && elements == 7 && value == left);
    MPI_Type_free(&triple);
}

static void mistakes_go_to_the_handler_of_their_communicator(void)
{
    MPI_Comm comm;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    RAISES(MPI_ERR_RANK, MPI_Send(outgoing, 1, MPI_INT, size, 0, comm));
    RAISES(MPI_ERR_TAG, MPI_Send(outgoing, 1, MPI_INT, 0, -5, comm));
    RAISES(MPI_ERR_COUNT, MPI_Send(outgoing, -1, MPI_INT, 0, 0, comm));
    RAISES(MPI_ERR_BUFFER, MPI_Send(NULL, 1, MPI_INT, 0, 0, comm));
    incoming[1] = -1;
    MPI_Isend(outgoing, LONG, MPI_INT, right, 0, comm, &requests[0]);
    MPI_Irecv(incoming, 1, MPI_INT, left, 0, comm, &requests[1]);
    MPI_Comm_free(&comm);
    RAISES(MPI_ERR_IN_STATUS, MPI_Waitall(2, requests, statuses));
    CHECK(statuses[0].MPI_ERROR == MPI_SUCCESS && class_of(statuses[1].MPI_ERROR) == MPI_ERR_TRUNCATE);
    CHECK(incoming[0] == left && incoming[1] == -1);
}

static void a_nonblocking_barrier_waits_for_all(void)
{
    MPI_Request request;
    int done = 0;
    if (me == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 9, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);
    if (me == 0) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, 1, 9, WORLD);
    }
    CHECK(!done);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    start();
    short_and_long_messages_keep_their_order();
    MPI_Barrier(WORLD);
    a_long_send_advances_while_its_sender_is_in_a_barrier();
    a_synchronous_send_waits_for_its_receive();
    requests_complete_one_by_one_or_are_cancelled();
    a_partial_item_counts_its_elements();
    mistakes_go_to_the_handler_of_their_communicator();
    a_nonblocking_barrier_waits_for_all();
    return finish();
}
