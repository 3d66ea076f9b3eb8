#include "pieces.h"

#include "protocol.h"

void amt_pieces_free(amt_pieces *pieces) {
    for (size_t i = 0; i < pieces->assemblies.n; i++)
        amt_message_release(pieces->assemblies.at[i].letter.message);
    free(pieces->assemblies.at);
}

void amt_pieces_cut(amt_pieces *pieces, amt_letter letter, amt_queue *outgoing) {
    const amt_buffer *body = &letter.message->body;
    if (body->n < (size_t)2 * CHUNK_BYTES) { /* a chunk with its header stays whole */
        amt_queue_add(outgoing, letter);
        return;
    }
    piece_header header = {++pieces->n_cut, letter.message->tag, body->n, 0};
    for (; header.offset < body->n; header.offset += CHUNK_BYTES) {
        amt_message *piece = amt_message_new(TAG_PIECE, &header, sizeof header);
        amt_put(&piece->body, body->at + header.offset,
                AMT_MIN(body->n - header.offset, CHUNK_BYTES));
        amt_queue_add(outgoing, (amt_letter){piece, letter.peer});
    }
    amt_message_release(letter.message);
}

static amt_assembly *find_assembly(amt_pieces *pieces, int peer, const piece_header *header) {
    for (size_t i = 0; i < pieces->assemblies.n; i++)
        if (pieces->assemblies.at[i].letter.peer == peer &&
            pieces->assemblies.at[i].number == header->number)
            return &pieces->assemblies.at[i];
    amt_message *whole = amt_message_new((amt_tag)header->tag, NULL, 0);
    amt_buffer_extend(&whole->body, header->size);
    AMT_PUSH(pieces->assemblies, (amt_assembly){{whole, peer}, header->number, header->size});
    return &pieces->assemblies.at[pieces->assemblies.n - 1];
}

void amt_pieces_join(amt_pieces *pieces, amt_letter piece, amt_queue *arrived) {
    amt_reader body = amt_message_reader(piece.message);
    piece_header header;
    AMT_GET(&body, header);
    if (!amt_reader_left(&body) || body.failed || header.tag >= TAG_BROKEN)
        return;
    amt_assembly *assembly = find_assembly(pieces, piece.peer, &header);
    amt_buffer *whole = &assembly->letter.message->body;
    const size_t size = amt_reader_left(&body);
    if (header.offset > whole->n || size > whole->n - header.offset)
        return;
    amt_get(&body, whole->at + header.offset, size);
    assembly->n_missing_bytes -= size;
    if (assembly->n_missing_bytes == 0) {
        amt_queue_add(arrived, assembly->letter);
        *assembly = pieces->assemblies.at[--pieces->assemblies.n];
    }
}
