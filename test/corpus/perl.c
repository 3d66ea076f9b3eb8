#include "corpus/perl.h"
#include "support/suite.h"

static amt_perl script;

static const amt_perl_variable *read_x(const char *source) {
    amt_perl_free(&script);
    script = (amt_perl){.pinned = "BASE", .pinned_value = "/here"};
    amt_perl_read(&script, source);
    return amt_perl_find(&script, "X");
}

START_TEST(values_are_perls) {
    static const char *const cases[][2] = {
        {"$X = 16000.0; # rate", "16000"},
        {"$A = 'a'; $X = \"$A/${A}_b.$A#\";", "a/a_b.a#"},
        {"$A = 1; $X = '$A' . \"\\$A\" . $A . 'it\\'s';", "$A$A1it's"},
        {"$BASE = 'C:/old'; $X = \"$BASE/etc\";", "/here/etc"},
        {"$X = 'a'; $X .= 'b'", "ab"},
        {"$T = 'b'; if ($T eq 'a') { $X = 1; } elsif (($T ne 'c') and $T eq 'b') { $X = 2 } else { "
         "$X = 3; }",
         "2"},
        {"$T = 'z'; if ($T eq 'a') { $X = 1; } elsif ($T eq 'b') { $X = f(); } else { if ($T) { $X "
         "= 3; } }",
         "3"},
        {"$X = 1; $X = 2 if 8 > 16; $X = 3 unless 1 == 1.0 || 0;", "1"},
        {"$X = 1; die \"no; $X = 2\" .\n 'more' if ($X != 1); return 1;", "1"},
        {"$BASE = $ENV{HOME}; $Y = `date`; foreach (@a) { $Z = 1; }\nour $X = \"$BASE\";", "/here"},
        {"$X = f(); $X = 5;", "5"},
        {"$X = 1; $T = 'a'; if (not $T eq 'b') { $X = 2; }", "2"},
        {"$X = 1; if (1 || 0 and 0) { $X = 2; }", "1"},
        {"$X = 1; my $Y = f($X); return 1; $X = 2;", "1"},
    };
    for (size_t i = 0; i < AMT_COUNT(cases); i++) {
        const amt_perl_variable *x = read_x(cases[i][0]);
        ck_assert_msg(x && !x->doubt && !script.doubt, "%s", cases[i][0]);
        ck_assert_str_eq(amt_names_get(&script.values, x->value), cases[i][1]);
    }
}
END_TEST

START_TEST(what_is_not_understood_leaves_doubt_with_its_line) {
    static const char *const cases[] = {
        "$X = 1;\n$X = 2 * 100;",
        "$X = 1;\n$X += 1;",
        "$X = 1;\n$X =~ s/a/b/;",
        "$X = 1;\n($X, $Y) = (1, 2);",
        "$X = 1;\nif (-e 'f') { $X = 2; }",
        "$X = 1;\nif (f()) { } else {\n$X = 2; }",
        "\n$Y = f();\n$X = \"a$Y\";",
        "\n$X = \"$ENV{HOME}/a\";",
        "\n$X = $NEVER_SET;",
        "$X = 1;\nfor (1..2) { $X++; }",
        "$X = 1;\n$X = 2 if g();",
        "$X = 1;\nour ($X, $Y) = (1, 2);",
        "$X = 1;\n$X x= 2;",
        "$X = 1;\nfor ($X) { $_ *= 2 }",
    };
    for (size_t i = 0; i < AMT_COUNT(cases); i++) {
        const amt_perl_variable *x = read_x(cases[i]);
        ck_assert_msg(x && x->doubt == 2, "%s", cases[i]);
    }
    static const char *const whole[] = {"\nrequire 'f';",     "\ndo 'f';",
                                        "\neval \"1\";",      "\n$Y = 'open;\n$X = 1;",
                                        "\nif (1) { $X = 1;", "\n}"};
    for (size_t i = 0; i < AMT_COUNT(whole); i++) {
        read_x(whole[i]);
        ck_assert_msg(script.doubt == 2, "%s", whole[i]);
    }
}
END_TEST

TESTS(values_are_perls, what_is_not_understood_leaves_doubt_with_its_line)
