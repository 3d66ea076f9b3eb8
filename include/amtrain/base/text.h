/* Users' text files, read as clean lines. */
#ifndef AMTRAIN_BASE_TEXT_H
#define AMTRAIN_BASE_TEXT_H

#include "amtrain/base/buffer.h"

enum { AMT_MAX_LINE_BYTES = 1 << 20 };

typedef amt_status amt_line_visitor(void *context, char *line, size_t number, amt_error *error);

/* Calls `visit` for each line that is not blank, until it fails; its message is then given the
 * file and line. The file is UTF-8, perhaps gzipped, with any line ending. A line arrives in NFC,
 * without byte-order marks, and with single plain spaces between its fields and none around. */
amt_status amt_text_read(const char *path, amt_line_visitor *visit, void *context,
                         amt_error *error);

bool amt_is_ascii(const char *text);
bool amt_ends_with(const char *text, const char *ending);

/* Cuts the next field off a clean line; NULL when there is none. */
char *amt_text_field(char **rest);

/* Appends `text` as valid UTF-8, with escapes for all that is invisible or not UTF-8. */
void amt_put_visible(amt_buffer *buffer, const char *text);

/* The same, but joiners and the like, which belong to a word's spelling, stay as they are. */
void amt_put_inert(amt_buffer *buffer, const char *text);

/* The bytes at the start that amt_put_visible would leave alone. A signal handler may call it. */
size_t amt_visible_span(const char *text);

/* The number of single-byte edits between two texts, ignoring ASCII case. */
size_t amt_text_distance(const char *a, const char *b);

#endif
