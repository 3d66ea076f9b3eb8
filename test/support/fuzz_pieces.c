/* The pieces of large messages. Each part is the body of one TAG_PIECE. */
#include "cluster/pieces.h"
#include "cluster/protocol.h"
#include "fuzz.h"

static void seed_pieces(amt_buffer *input) {
    static const char text[] = "one message in three pieces";
    enum { PIECE = 10 };
    for (piece_header header = {1, TAG_WELCOME, sizeof text, 0}; header.offset < sizeof text;
         header.offset += PIECE) {
        amt_put(input, &header, sizeof header);
        amt_put(input, text + header.offset, AMT_MIN(sizeof text - header.offset, PIECE));
        amt_put_format(input, FUZZ_BREAK);
    }
}

static bool run_pieces(amt_reader input) {
    amt_pieces pieces = {0};
    amt_queue arrived = {0};
    while (amt_reader_left(&input)) {
        const amt_reader part = fuzz_next_part(&input);
        amt_message *piece = amt_message_new(TAG_PIECE, part.start, part.size);
        if (part.size >= sizeof(piece_header)) /* gigabytes are valid, but slow */
            ((piece_header *)(void *)piece->body.at)->size %= CHUNK_BYTES;
        amt_pieces_join(&pieces, (amt_letter){piece, 0}, &arrived);
        amt_message_release(piece);
    }
    const bool accepted = amt_queue_length(&arrived) == 1 && !pieces.assemblies.n;
    amt_queue_free(&arrived);
    amt_pieces_free(&pieces);
    return accepted;
}

const fuzz_target fuzz_pieces = {"pieces", seed_pieces, run_pieces};
