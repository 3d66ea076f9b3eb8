#include "perl.h"

#include <string.h>

#include "amtrain/base/file.h"
#include "perl_lexer.h"

/* NOLINTBEGIN(misc-no-recursion): the grammar nests, and MAX_DEPTH bounds it. */

enum { MAX_DEPTH = 32 };

typedef struct {
    uint32_t text; /* in the script's `values` */
    size_t doubt;
} value;

/* Whether statements take effect; with a doubt, they may or may not. */
typedef struct {
    bool runs;
    size_t doubt;
} condition;

typedef struct {
    amt_perl *script;
    perl_lexer at;
    int depth;
    bool lost; /* this statement is not understood */
} parser;

void amt_perl_free(amt_perl *script) {
    amt_names_free(&script->names);
    amt_names_free(&script->values);
    free(script->variables.at);
}

const amt_perl_variable *amt_perl_find(const amt_perl *script, const char *name) {
    const int number = amt_names_find(&script->names, name);
    return number < 0 ? NULL : &script->variables.at[number];
}

static size_t either(size_t doubt, size_t other) {
    return doubt ? doubt : other;
}

static value make(parser *p, const char *text, size_t doubt) {
    return (value){(uint32_t)amt_names_add(&p->script->values, text), doubt};
}

static const char *text_of(const parser *p, value v) {
    return amt_names_get(&p->script->values, v.text);
}

static bool is_true(const parser *p, value v) {
    return *text_of(p, v) && strcmp(text_of(p, v), "0") != 0;
}

static value truth(parser *p, bool holds, size_t doubt) {
    return make(p, holds ? "1" : "", doubt);
}

static value fetch(parser *p, const char *name, size_t length) {
    const amt_path key = amt_path_format("%.*s", (int)length, name);
    const amt_perl_variable *variable = amt_perl_find(p->script, key.text);
    if (p->script->pinned && strcmp(key.text, p->script->pinned) == 0)
        return make(p, p->script->pinned_value, 0);
    return variable ? (value){variable->value, variable->doubt} : make(p, "", p->at.line);
}

static void store(parser *p, const perl_lexer *target, value v) {
    const size_t number =
        (size_t)amt_names_add_key(&p->script->names, target->text, target->length);
    AMT_RESIZE(p->script->variables, AMT_MAX(p->script->variables.n, number + 1));
    p->script->variables.at[number] = (amt_perl_variable){v.text, target->line, v.doubt};
}

/* A backslash before a letter stays, as people who write Windows paths mean it to. */
static value read_string(parser *p) {
    const bool interpolates = p->at.text[0] == '"';
    amt_buffer text = {0};
    size_t doubt = 0, length = 0;
    for (const char *at = p->at.text + 1, *end = p->at.text + p->at.length - 1, *name, *after;
         at < end && !doubt;) {
        if (interpolates && *at == '$' && (after = perl_scan_name(at + 1, &name, &length))) {
            const value part = fetch(p, name, length);
            amt_put(&text, text_of(p, part), strlen(text_of(p, part)));
            doubt = (at[1] != '{' && (*after == '{' || *after == '[')) || text.n > AMT_PATH_SIZE
                        ? p->at.line
                        : part.doubt;
            at = after;
        } else {
            at += *at == '\\' && strchr(interpolates ? "\\\"$@" : "\\'", at[1]);
            AMT_PUSH(text, (uint8_t)*at++);
        }
    }
    const value result = make(p, doubt ? "" : amt_buffer_text(&text), doubt);
    amt_buffer_free(&text);
    return result;
}

static value read_expression(parser *p);

static value read_term(parser *p) {
    value result = make(p, "", p->at.line);
    if (p->depth < MAX_DEPTH && (perl_is(&p->at, "(") || perl_is(&p->at, "!"))) {
        const bool negates = !perl_is(&p->at, "(");
        perl_advance(&p->at);
        p->depth++;
        result = negates ? read_term(p) : read_expression(p);
        p->depth--;
        p->lost |= !negates && !perl_take(&p->at, ")");
        return negates ? truth(p, !is_true(p, result), result.doubt) : result;
    }
    if (p->at.kind == TOKEN_STRING)
        result = read_string(p);
    else if (p->at.kind == TOKEN_VARIABLE)
        result = fetch(p, p->at.text, p->at.length);
    else if (p->at.kind == TOKEN_NUMBER)
        result = make(p, amt_path_format("%.15g", strtod(p->at.text, NULL)).text, 0);
    else
        p->lost = true;
    if (!p->lost)
        perl_advance(&p->at);
    return result;
}

static value read_joined(parser *p) {
    value left = read_term(p);
    while (!p->lost && perl_take(&p->at, ".")) {
        const value right = read_term(p);
        left = make(p, amt_path_format("%s%s", text_of(p, left), text_of(p, right)).text,
                    either(left.doubt, right.doubt));
    }
    return left;
}

static value read_comparison(parser *p) {
    /* Each holds for less, equal and greater as its three letters say. */
    static const char *const operators[][2] = {{"eq", "nyn"}, {"ne", "yny"}, {"==", "nyn"},
                                               {"!=", "yny"}, {"<", "ynn"},  {">", "nny"},
                                               {"<=", "yyn"}, {">=", "nyy"}};
    const value left = read_joined(p);
    for (size_t i = 0; i < AMT_COUNT(operators) && !p->lost; i++) {
        if (perl_take(&p->at, operators[i][0])) {
            const value right = read_joined(p);
            const int by_text = strcmp(text_of(p, left), text_of(p, right));
            const double order =
                i < 2 ? by_text : strtod(text_of(p, left), NULL) - strtod(text_of(p, right), NULL);
            return truth(p, operators[i][1][1 + (order > 0) - (order < 0)] == 'y',
                         either(left.doubt, right.doubt));
        }
    }
    return left;
}

/* The left side if it settles the matter, and otherwise the right. */
static value combine(const parser *p, value left, value right, bool settled_by) {
    return !left.doubt && is_true(p, left) != settled_by ? right : left;
}

/* Perl's logical operators, the loosest first. `not` stands between the words and the symbols. */
enum { LOOSEST, NEGATION = 2, SYMBOLS, TIGHTEST = 5 };

static value read_logic(parser *p, int level) {
    static const char *const operators[TIGHTEST] = {"or", "and", "not", "||", "&&"};
    if (level == TIGHTEST)
        return read_comparison(p);
    bool negates = false;
    while (level == NEGATION && perl_take(&p->at, operators[level]))
        negates = !negates;
    value left = read_logic(p, level + 1);
    while (level != NEGATION && !p->lost && perl_take(&p->at, operators[level]))
        left = combine(p, left, read_logic(p, level + 1), level == LOOSEST || level == SYMBOLS);
    return negates ? truth(p, !is_true(p, left), left.doubt) : left;
}

static value read_expression(parser *p) {
    return read_logic(p, LOOSEST);
}

static bool is_any(const perl_lexer *at, const char *const *texts) {
    while (*texts && !perl_is(at, *texts))
        texts++;
    return *texts;
}

/* Steps over what is not understood: up to a semicolon or past a block, or with `in_brackets` past
 * the closing bracket. Variables that it may assign are put in doubt. */
static void pass_over(parser *p, condition outer, bool in_brackets) {
    static const char *const changes[] = {
        "=", ".=", "+=", "-=", "*=", "/=", "||=", "&&=", "//=", "=~", "++", "--", NULL};
    static const char *const loaders[] = {"require", "do", "eval", NULL}, *const readers[] = {
                                                                              "die",    "warn",
                                                                              "print",  "printf",
                                                                              "return", "use",
                                                                              NULL};
    const value doubtful = make(p, "", p->at.line);
    const bool may_change = outer.runs && !is_any(&p->at, readers);
    /* These can change a variable that no operator follows, as in ($A, $B) = ... and chomp $A. */
    static const char *const sweeping[] = {"(",   "++",      "--",   "my",    "our",   "local",
                                           "for", "foreach", "chop", "chomp", "undef", NULL};
    const bool changes_all = !in_brackets && is_any(&p->at, sweeping);
    if (may_change && p->at.kind == TOKEN_VARIABLE)
        store(p, &p->at, doubtful);
    for (int depth = 0; p->at.kind != TOKEN_END && (depth || !perl_is(&p->at, "}"));) {
        const perl_lexer last = p->at;
        perl_advance(&p->at);
        if (may_change && last.kind == TOKEN_VARIABLE && (changes_all || is_any(&p->at, changes)))
            store(p, &last, doubtful);
        if (last.kind == TOKEN_UNCLOSED || (may_change && is_any(&last, loaders)))
            p->script->doubt = either(p->script->doubt, last.line);
        depth += perl_is(&last, "(") + perl_is(&last, "{") -
                 (depth && (perl_is(&last, ")") || perl_is(&last, "}")));
        if (!depth &&
            (perl_is(&last, ";") ||
             (in_brackets ? perl_is(&last, ")") : perl_is(&last, "}") && p->at.line > last.line)))
            break;
    }
    p->lost = false;
}

/* Within `outer`, and where `test` is as wanted. */
static condition narrow(const parser *p, condition outer, value test, bool wanted) {
    return (condition){outer.runs && (test.doubt || is_true(p, test) == wanted),
                       either(outer.doubt, test.doubt)};
}

static bool read_assignment(parser *p, condition outer) {
    (void)(perl_take(&p->at, "my") || perl_take(&p->at, "our"));
    const perl_lexer target = p->at;
    perl_advance(&p->at);
    const bool appends = perl_is(&p->at, ".=");
    if (target.kind != TOKEN_VARIABLE || !(perl_take(&p->at, "=") || perl_take(&p->at, ".=")))
        return false;
    value result = read_logic(p, SYMBOLS);
    if (appends) {
        const value before = fetch(p, target.text, target.length);
        result = make(p, amt_path_format("%s%s", text_of(p, before), text_of(p, result)).text,
                      either(before.doubt, result.doubt));
    }
    const bool wanted = perl_is(&p->at, "if");
    if (!p->lost && (perl_take(&p->at, "if") || perl_take(&p->at, "unless")))
        outer = narrow(p, outer, read_expression(p), wanted);
    if (p->lost || !(perl_take(&p->at, ";") || perl_is(&p->at, "}") || p->at.kind == TOKEN_END))
        return false;
    if (outer.runs)
        store(p, &target, (value){result.text, either(result.doubt, outer.doubt)});
    return true;
}

static void read_statements(parser *p, condition outer);

static void read_block(parser *p, condition inner) {
    const size_t line = p->at.line;
    const bool opened = perl_take(&p->at, "{");
    p->depth++;
    if (opened)
        read_statements(p, inner);
    p->depth--;
    if (!opened || !perl_take(&p->at, "}"))
        p->script->doubt = either(p->script->doubt, line);
}

static void read_branches(parser *p, condition outer) {
    do {
        const bool wanted = !perl_is(&p->at, "unless");
        perl_advance(&p->at);
        const perl_lexer start = p->at;
        value test = read_term(p);
        if (p->lost) {
            p->at = start;
            test.doubt = start.line;
            pass_over(p, outer, true);
        }
        read_block(p, narrow(p, outer, test, wanted));
        outer = narrow(p, outer, test, !wanted);
    } while (perl_is(&p->at, "elsif"));
    if (perl_take(&p->at, "else"))
        read_block(p, outer);
}

static void read_statements(parser *p, condition outer) {
    while (p->at.kind != TOKEN_END && !perl_is(&p->at, "}")) {
        const perl_lexer start = p->at;
        if (perl_is(&p->at, "__END__") || (p->depth == 0 && perl_is(&p->at, "return"))) {
            p->at.kind = TOKEN_END;
        } else if (p->depth < MAX_DEPTH && (perl_is(&p->at, "if") || perl_is(&p->at, "unless"))) {
            read_branches(p, outer);
        } else if (!read_assignment(p, outer)) {
            p->at = start;
            /* In `my $A = f($B)`, only the first is changed. */
            if ((perl_take(&p->at, "my") || perl_take(&p->at, "our")) &&
                p->at.kind != TOKEN_VARIABLE)
                p->at = start;
            pass_over(p, outer, false);
        }
    }
}

/* NOLINTEND(misc-no-recursion) */

void amt_perl_read(amt_perl *script, const char *source) {
    parser p = {
        .script = script,
        .at = {.rest = source + (strncmp(source, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), .line = 1}};
    perl_advance(&p.at);
    read_statements(&p, (condition){true, 0});
    if (p.at.kind != TOKEN_END)
        script->doubt = either(script->doubt, p.at.line);
}
