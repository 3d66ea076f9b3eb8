#include "protocol.h"

#include <string.h>

const char *amt_cluster_build(void) {
    return
#include "source_id.inc"
        ;
}

size_t amt_entry_begin(amt_buffer *body, uint32_t item, entry_mode mode) {
    const entry_header header = {item, mode, 0};
    AMT_PUT(body, header);
    return body->n - sizeof header;
}

void amt_entry_end(amt_buffer *body, size_t place) {
    const uint64_t size = body->n - place - sizeof(entry_header);
    memcpy(body->at + place + offsetof(entry_header, size), &size, sizeof size);
    amt_put_padding(body, ENTRY_ALIGNMENT);
}

bool amt_entry_next(amt_reader *body, entry_header *header, amt_reader *bytes) {
    AMT_GET(body, *header);
    const void *start = amt_get_view(body, header->size, 1);
    amt_get_padding(body, ENTRY_ALIGNMENT);
    *bytes = amt_reader_of(start, body->failed ? 0 : header->size);
    return !body->failed;
}

amt_status amt_item_load(const amt_job *job, size_t item, amt_buffer *bytes, amt_error *error) {
    amt_put_string(bytes, job->name(job->context, item));
    amt_put_padding(bytes, ENTRY_ALIGNMENT);
    return job->load(job->context, item, bytes, error);
}

const char *amt_item_open(amt_reader *bytes) {
    const char *name = amt_get_string(bytes);
    amt_get_padding(bytes, ENTRY_ALIGNMENT);
    return name;
}
