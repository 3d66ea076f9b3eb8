#ifndef AMTRAIN_CORPUS_PERL_LEXER_H
#define AMTRAIN_CORPUS_PERL_LEXER_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOKEN_END,
    TOKEN_VARIABLE,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_WORD,
    TOKEN_SYMBOL,
    TOKEN_UNCLOSED
} token_kind;

/* The current token, and the place to go on from. A variable's text is its name; a string's has
 * its quotes. Start with `rest` at the source and `line` 1, and advance once. */
typedef struct {
    token_kind kind;
    const char *text, *rest;
    size_t length, line;
} perl_lexer;

void perl_advance(perl_lexer *lexer);

/* Whether the token is this word or symbol; and the same, stepping over it if so. */
bool perl_is(const perl_lexer *lexer, const char *text);
bool perl_take(perl_lexer *lexer, const char *text);

/* Reads the NAME or {NAME} after a dollar sign. Returns what follows it, or NULL if there is none.
 */
const char *perl_scan_name(const char *after_dollar, const char **name, size_t *length);

#endif
