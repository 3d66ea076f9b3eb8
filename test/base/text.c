#include <string.h>
#include <zlib.h>

#include "amtrain/base/text.h"
#include "support/suite.h"

static amt_buffer seen;

static amt_status note_line(void *context, char *line, size_t number, amt_error *error) {
    (void)context, (void)error;
    amt_put_format(&seen, "%zu:%s|", number, line);
    return AMT_OK;
}

static amt_status read_lines(const char *text) {
    seen.n = 0;
    if (text)
        write_text("file", text);
    return amt_text_read("file", note_line, NULL, &test_error);
}

START_TEST(lines_arrive_clean) {
    static const char *const cases[][2] = {
        {"a b\nc\n", "1:a b|2:c|"},
        {"\xEF\xBB\xBF"
         "a b\r\nc",
         "1:a b|2:c|"},
        {"a b\rc\r", "1:a b|2:c|"},
        {"\n \t a \t b  \r\n\r\n\nc\n\n", "2:a b|5:c|"},
        {"a\xC2\xA0"
         "b\xE3\x80\x80"
         "c",
         "1:a b c|"},
        {"voil\xC3\xA0 x", "1:voil\xC3\xA0 x|"},
        {"voila\xCC\x80 x", "1:voil\xC3\xA0 x|"},
    };
    for (size_t i = 0; i < AMT_COUNT(cases); i++) {
        ASSERT_OK(read_lines(cases[i][0]));
        ck_assert_str_eq(amt_buffer_text(&seen), cases[i][1]);
    }
}
END_TEST

START_TEST(a_line_ending_may_straddle_two_blocks) {
    amt_buffer text = {0};
    amt_put_format(&text, "a%*s\r\nb", (1 << 16) - 2, "");
    ASSERT_OK(read_lines(amt_buffer_text(&text)));
    ck_assert_str_eq(amt_buffer_text(&seen), "1:a|2:b|");
    amt_buffer_free(&text);
}
END_TEST

START_TEST(gzipped_files_are_read) {
    gzFile file = gzopen("file", "wb");
    gzputs(file, "one\ntwo\n");
    gzclose(file);
    ASSERT_OK(read_lines(NULL));
    ck_assert_str_eq(amt_buffer_text(&seen), "1:one|2:two|");
}
END_TEST

START_TEST(bad_text_is_refused_with_its_line) {
    ASSERT_FAILS(read_lines("fine\ncaf\xE9\n"), "file:2: this is not UTF-8");
    amt_buffer text = {0};
    amt_put_format(&text, "fine\n%*s", AMT_MAX_LINE_BYTES + 1, "x");
    ASSERT_FAILS(read_lines(amt_buffer_text(&text)), "file:2: the line is longer");
    amt_buffer_free(&text);
}
END_TEST

START_TEST(invisible_characters_are_shown) {
    amt_put_visible(&seen, "\xC3\xA9 \033[2J\xE2\x80\x8B\xFF");
    ck_assert_str_eq(amt_buffer_text(&seen), "\xC3\xA9 \\u001B[2J\\u200B\\xFF");
}
END_TEST

TESTS(lines_arrive_clean, a_line_ending_may_straddle_two_blocks, gzipped_files_are_read,
      bad_text_is_refused_with_its_line, invisible_characters_are_shown)
