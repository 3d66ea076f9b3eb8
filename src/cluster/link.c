#include "link.h"

#include <errno.h>
#include <mpi.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "amtrain/base/log.h"
#include "amtrain/cluster/cluster.h"
#include "pieces.h"
#include "watchdog.h"

/* Large messages to one peer leave a few at a time, so that the first chunk of a transfer can be
 * passed on before the last has left. Small ones overtake them. */
enum { MAX_SENDING = 3, SMALL_BYTES = 1024, MAX_PROBES = 64 };

static const amt_deadline for_starting = {
    300, AMT_FAILED,
    "MPI did not start within 5 minutes; check that every host can reach every other"};

#define LEAST_PATIENCE 10.0
#define FINISH_SECONDS 5.0

typedef struct {
    amt_letter letter;
    bool outgoing;
} transfer;

typedef struct {
    amt_queue waiting;
    size_t n_sending;
    bool abandoned;
} peer_state;

struct amt_link {
    bool uses_mpi;
    bool probe_each; /* after a failure, Open MPI 5 refuses probes for any source */
    int n_ranks;
    peer_state *peers;
    amt_queue broken;
    amt_pieces pieces;
    amt_watchdog dog;
    AMT_ARRAY(transfer) transfers;
    AMT_ARRAY(MPI_Request) requests; /* of `transfers` */
};

/* Open MPI writes to its sockets with writev, and this one takes the C library's place. A write to
 * a rank that has just died would raise SIGPIPE, and the error would send version 4.1 into an
 * endless loop. So such bytes vanish, and Open MPI learns of the death from its next read. */
ssize_t writev(int fd, const struct iovec *iovec, int count) {
    const struct msghdr message = {.msg_iov = (struct iovec *)iovec, .msg_iovlen = (size_t)count};
    const ssize_t sent = sendmsg(fd, &message, MSG_NOSIGNAL);
    if (sent < 0 && errno == ENOTSOCK)
        return pwritev2(fd, iovec, count, -1, 0);
    if (sent >= 0 || (errno != EPIPE && errno != ECONNRESET))
        return sent;
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += iovec[i].iov_len;
    return (ssize_t)size;
}

bool amt_cluster_launched(void) {
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

/* Defaults only: whatever the site or the user has set stays. */
static void tune_open_mpi(void) {
    setenv("OMPI_MCA_async_mpi_finalize", "1", false); /* or a lost rank hangs MPI_Finalize */
    setenv("PMIX_MCA_gds", "hash", false); /* its shared-memory store crashes now and then */
    const char *size = getenv("OMPI_COMM_WORLD_SIZE"),
               *local = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    if (size && local && strcmp(size, local) == 0) {
        /* On one host, probing for fabrics is most of the start-up. */
        setenv("OMPI_MCA_pml", "ob1", false);
        setenv("OMPI_MCA_btl", "^openib,ofi,uct,usnic", false);
        setenv("UCX_MEM_EVENTS", "no", false);
    }
}

amt_link *amt_link_open(int *rank, int *n_ranks) {
    amt_link *link = amt_alloc(1, sizeof *link);
    link->uses_mpi = amt_cluster_launched();
    *rank = 0;
    *n_ranks = 1;
    if (link->uses_mpi) {
        tune_open_mpi();
        amt_watchdog_start(&link->dog);
        amt_watchdog_arm(&link->dog, &for_starting);
        int provided = 0;
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided); /* aborts if it fails */
        amt_watchdog_arm(&link->dog, NULL);
        MPI_Comm_rank(MPI_COMM_WORLD, rank);
        MPI_Comm_size(MPI_COMM_WORLD, n_ranks);
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    }
    link->n_ranks = *n_ranks;
    link->peers = amt_alloc((size_t)*n_ranks, sizeof *link->peers);
    return link;
}

void amt_link_close(amt_link *link, amt_status status, bool peers_lost) {
    if (link->uses_mpi) {
        amt_watchdog_arm(&link->dog, &(amt_deadline){FINISH_SECONDS, status, NULL});
        if (peers_lost) {
            amt_log(
                "amtrain: the run is over; MPI_Abort now ends any lost rank that is still there");
            MPI_Abort(MPI_COMM_WORLD, (int)status);
        }
        MPI_Finalize();
        amt_watchdog_stop(&link->dog);
    }
    for (int peer = 0; peer < link->n_ranks; peer++)
        amt_queue_free(&link->peers[peer].waiting);
    for (size_t i = 0; i < link->transfers.n; i++)
        amt_message_release(link->transfers.at[i].letter.message);
    amt_queue_free(&link->broken);
    amt_pieces_free(&link->pieces);
    free(link->transfers.at);
    free(link->requests.at);
    free(link->peers);
    free(link);
}

/* Stops all traffic with the peer. Buffers that MPI may still touch are never reused. */
static void break_off(amt_link *link, int peer) {
    if (!link->peers[peer].abandoned)
        amt_queue_add(&link->broken, (amt_letter){amt_message_new(TAG_BROKEN, NULL, 0), peer});
    link->peers[peer].abandoned = true;
    amt_queue_free(&link->peers[peer].waiting);
}

/* Makes room for a transfer, and returns the request for MPI to fill. */
static MPI_Request *add_transfer(amt_link *link, amt_letter letter, bool outgoing) {
    AMT_PUSH(link->transfers, (transfer){letter, outgoing});
    AMT_PUSH(link->requests, MPI_REQUEST_NULL);
    return &link->requests.at[link->requests.n - 1];
}

static void start_send(amt_link *link, amt_letter letter) {
    const amt_buffer *body = &letter.message->body;
    MPI_Request *request = add_transfer(link, letter, true);
    link->peers[letter.peer].n_sending++;
    if (MPI_Isend(body->at, (int)body->n, MPI_BYTE, letter.peer, (int)letter.message->tag,
                  MPI_COMM_WORLD, request) != MPI_SUCCESS)
        break_off(link, letter.peer);
}

static void send_waiting(amt_link *link, int peer) {
    amt_letter letter;
    while (link->peers[peer].n_sending < MAX_SENDING &&
           amt_queue_take(&link->peers[peer].waiting, &letter))
        start_send(link, letter);
}

void amt_link_send(amt_link *link, amt_letter letter) {
    if (link->peers[letter.peer].abandoned) {
        amt_message_release(letter.message);
    } else if (letter.message->body.n <= SMALL_BYTES) {
        start_send(link, letter);
    } else {
        amt_pieces_cut(&link->pieces, letter, &link->peers[letter.peer].waiting);
        send_waiting(link, letter.peer);
    }
}

size_t amt_link_backlog(const amt_link *link, int peer) {
    return link->peers[peer].n_sending + amt_queue_length(&link->peers[peer].waiting);
}

/* Starts to receive one message from `source`, if one is there. */
static bool probe(amt_link *link, int source) {
    int found = 0, size = 0;
    MPI_Message handle;
    MPI_Status status;
    if (MPI_Improbe(source, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &handle, &status) != MPI_SUCCESS) {
        link->probe_each = true;
        if (source != MPI_ANY_SOURCE)
            break_off(link, source);
        return false;
    }
    if (!found)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &size);
    amt_message *message = amt_message_new((amt_tag)status.MPI_TAG, NULL, 0);
    MPI_Request *request = add_transfer(link, (amt_letter){message, status.MPI_SOURCE}, false);
    if (MPI_Imrecv(amt_buffer_extend(&message->body, (size_t)size), size, MPI_BYTE, &handle,
                   request) != MPI_SUCCESS)
        break_off(link, status.MPI_SOURCE);
    return true;
}

static bool start_receives(amt_link *link) {
    int n_found = 0;
    /* A probe that misses is also what makes Open MPI look at the network, so try once more. */
    for (int misses = 0; !link->probe_each && misses < 2 && n_found < MAX_PROBES;)
        probe(link, MPI_ANY_SOURCE) ? n_found++ : misses++;
    for (int peer = 0; link->probe_each && peer < link->n_ranks; peer++)
        n_found += !link->peers[peer].abandoned && probe(link, peer);
    return n_found > 0;
}

static bool finish_transfers(amt_link *link, amt_queue *arrived) {
    bool any = false;
    for (size_t i = 0; i < link->transfers.n; i++) {
        const transfer current = link->transfers.at[i];
        peer_state *peer = &link->peers[current.letter.peer];
        int finished = 0;
        if (!peer->abandoned &&
            MPI_Test(&link->requests.at[i], &finished, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            break_off(link, current.letter.peer);
        if (peer->abandoned || !finished)
            continue;
        any = true;
        const size_t n_after = link->requests.n = --link->transfers.n;
        memmove(link->transfers.at + i, link->transfers.at + i + 1,
                (n_after - i) * sizeof(transfer));
        memmove(link->requests.at + i, link->requests.at + i + 1,
                (n_after - i) * sizeof(MPI_Request));
        i--;
        if (current.outgoing) {
            amt_message_release(current.letter.message);
            peer->n_sending--;
            send_waiting(link, current.letter.peer);
        } else {
            amt_queue_add(arrived, current.letter); /* even a piece is a sign of life */
            if (current.letter.message->tag == TAG_PIECE)
                amt_pieces_join(&link->pieces, current.letter, arrived);
        }
    }
    return any;
}

bool amt_link_poll(amt_link *link, double timeout, amt_queue *arrived) {
    if (link->n_ranks == 1)
        return false;
    amt_watchdog_arm(&link->dog,
                     &(amt_deadline){AMT_MAX(timeout, LEAST_PATIENCE), AMT_FAILED,
                                     "a call into MPI has not returned, so this rank exits; if the "
                                     "run ends, the same command resumes it"});
    const bool started = start_receives(link), finished = finish_transfers(link, arrived);
    amt_watchdog_arm(&link->dog, NULL);
    for (amt_letter letter; amt_queue_take(&link->broken, &letter);)
        amt_queue_add(arrived, letter);
    return started || finished;
}

void amt_link_put_version(amt_buffer *text) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    amt_put_format(text, "%.*s", (int)strcspn(version, ",\n"), version);
}
