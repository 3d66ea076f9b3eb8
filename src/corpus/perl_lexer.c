#include "perl_lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static size_t word_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

const char *perl_scan_name(const char *after_dollar, const char **name, size_t *length) {
    const bool braced = *after_dollar == '{';
    *name = after_dollar + braced;
    if (strncmp(*name, "ST::", 4) == 0)
        *name += 4; /* the package that SphinxTrain reads the file in */
    *length = word_length(*name);
    return *length && (!braced || (*name)[*length] == '}') ? *name + *length + braced : NULL;
}

static const char *skip_blanks(perl_lexer *lexer, const char *at) {
    for (;; at++) {
        if (*at == '#')
            at += strcspn(at, "\n");
        if (!isspace((unsigned char)*at))
            return at;
        lexer->line += *at == '\n';
    }
}

static token_kind scan_string(perl_lexer *lexer, const char *at) {
    size_t length = 1;
    while (at[length] && at[length] != at[0])
        length += at[length] == '\\' && at[length + 1] ? 2 : 1;
    lexer->length = length + (at[length] != 0);
    return at[length] ? TOKEN_STRING : TOKEN_UNCLOSED;
}

static size_t symbol_length(const char *at) {
    static const char *const longer[] = {"||=", "&&=", "//=", "==", "!=", "<=", ">=", "&&", "||",
                                         "=~",  "++",  "--",  ".=", "+=", "-=", "*=", "/=", "=>"};
    for (size_t i = 0; i < sizeof longer / sizeof *longer; i++)
        if (strncmp(at, longer[i], strlen(longer[i])) == 0)
            return strlen(longer[i]);
    return 1;
}

void perl_advance(perl_lexer *lexer) {
    for (size_t i = 0; i < lexer->length; i++)
        lexer->line += lexer->text[i] == '\n';
    const char *at = skip_blanks(lexer, lexer->rest);
    if (*at == '$' && (lexer->rest = perl_scan_name(at + 1, &lexer->text, &lexer->length))) {
        lexer->kind = TOKEN_VARIABLE;
        return;
    }
    lexer->text = at;
    if (!*at) {
        lexer->kind = TOKEN_END;
        lexer->length = 0;
    } else if (*at == '"' || *at == '\'') {
        lexer->kind = scan_string(lexer, at);
    } else if (isdigit((unsigned char)at[*at == '-' || *at == '.'])) {
        char *end = NULL;
        (void)strtod(at, &end);
        lexer->kind = TOKEN_NUMBER;
        lexer->length = (size_t)(end - at);
    } else {
        lexer->kind = word_length(at) ? TOKEN_WORD : TOKEN_SYMBOL;
        lexer->length = word_length(at) ? word_length(at) : symbol_length(at);
    }
    lexer->rest = at + lexer->length;
}

bool perl_is(const perl_lexer *lexer, const char *text) {
    return (lexer->kind == TOKEN_WORD || lexer->kind == TOKEN_SYMBOL) &&
           lexer->length == strlen(text) && strncmp(lexer->text, text, lexer->length) == 0;
}

bool perl_take(perl_lexer *lexer, const char *text) {
    const bool taken = perl_is(lexer, text);
    if (taken)
        perl_advance(lexer);
    return taken;
}
