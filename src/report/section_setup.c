/* What it takes to repeat the run: the command, the versions and the settings. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "amtrain/base/version.h"
#include "sections.h"

static const char *const origins[] = {[AMT_FROM_DEFAULT] = "",
                                      [AMT_FROM_RECIPE] = "the recipe",
                                      [AMT_FROM_CFG] = "sphinx_train.cfg",
                                      [AMT_FROM_FILE] = "the YAML file",
                                      [AMT_FROM_COMMAND] = "--set"};

/* A space, and the word as a shell reads it. */
static void put_argument(const char *word, amt_buffer *line) {
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("+,-./:=@_", *at);
    amt_put_format(line, is_plain ? " " : " '");
    for (const char *at = word; *at; at++)
        amt_put_format(line, *at == '\'' ? "'\\%c'" : "%c", *at);
    amt_put(line, "'", !is_plain);
}

static void put_command(const amt_subject *subject, amt_buffer *html) {
    amt_buffer line = {0}, setting = {0};
    amt_path folder;
    if (getcwd(folder.text, sizeof folder.text)) {
        amt_put_format(&line, "cd");
        put_argument(folder.text, &line);
        amt_put_format(&line, " && ");
    }
    amt_put_format(&line, "amtrain %s", subject->command);
    put_argument(subject->project, &line);
    if (subject->model) {
        put_argument("--model", &line);
        put_argument(subject->model, &line);
    }
    put_argument("-o", &line);
    put_argument(subject->out, &line);
    const char *key = NULL;
    for (size_t i = 0; (key = amt_settings_key(i)); i++, setting.n = 0) {
        if (amt_settings_origin(subject->settings, key) != AMT_FROM_COMMAND)
            continue;
        amt_put_format(&setting, "%s=", key);
        amt_settings_put_value(subject->settings, key, &setting);
        put_argument("--set", &line);
        put_argument(amt_buffer_text(&setting), &line);
    }
    amt_html(html, "<pre id=command>%s</pre>\n", amt_buffer_text(&line));
    amt_buffer_free(&line);
    amt_buffer_free(&setting);
}

static void put_stages(const amt_settings *settings, amt_buffer *html) {
    amt_html(html, "<tr><td>Stages<td>");
    for (const amt_stage *stage = settings->stages; stage < settings->stages + settings->n_stages;
         stage++) {
        amt_html(html, "<div>%s <span class=dim>", stage->name);
        for (int i = 0; i < stage->n_settings; i++)
            amt_html(html, " %s=%s", stage->settings[i].key, stage->settings[i].value);
        amt_html(html, "</span></div>\n");
    }
}

static void put_versions(const amt_subject *subject, amt_buffer *html) {
    amt_html(html, "<tr><td>Program<td>amtrain " AMT_VERSION ", build %s, by compiler %s\n",
             amt_cluster_build(), __VERSION__);
    const amt_rank rank = subject->cluster ? amt_cluster_rank(subject->cluster, 0) : (amt_rank){0};
    if (*rank.libraries)
        amt_html(html, "<tr><td>Libraries<td>%s\n<tr><td>Processor of rank 0<td>%s\n",
                 rank.libraries, rank.machine.cpu);
}

/* Either those that differ from their defaults or were given, or the others. */
static void put_settings(const amt_settings *settings, const amt_settings *defaults, bool changed,
                         amt_buffer *html) {
    amt_buffer value = {0}, usual = {0};
    amt_html_table(html, changed ? "Setting|Value|From" : "Setting|Value|");
    const char *key = NULL;
    for (size_t i = 0; (key = amt_settings_key(i)); i++, value.n = usual.n = 0) {
        const amt_origin origin = amt_settings_origin(settings, key);
        amt_settings_put_value(settings, key, &value);
        amt_settings_put_value(defaults, key, &usual);
        const bool differs = strcmp(amt_buffer_text(&value), amt_buffer_text(&usual)) != 0;
        if (changed == (differs || origin != AMT_FROM_DEFAULT))
            amt_html(html, "<tr><td>%s<td>%s<td class=dim>%s\n", key, amt_buffer_text(&value),
                     differs && origin == AMT_FROM_DEFAULT ? "found by amtrain" : origins[origin]);
    }
    amt_html(html, "</table>\n");
    amt_buffer_free(&value);
    amt_buffer_free(&usual);
}

void amt_section_setup(const amt_view *view, amt_page *page) {
    const amt_subject *subject = view->subject;
    const amt_settings *settings =
        subject->findings->has_input ? &subject->findings->settings : subject->settings;
    amt_settings *defaults = amt_alloc(1, sizeof *defaults);
    amt_settings_init(defaults);
    amt_buffer *html = amt_page_section(page, "setup", "Settings and versions");
    put_command(subject, html);
    amt_html(html, "<div class=list>\n<table>\n");
    put_versions(subject, html);
    if (subject->resumes && settings->n_stages)
        put_stages(settings, html);
    amt_html(html, "</table>\n");
    put_settings(settings, defaults, true, html);
    amt_html(html, "<details><summary>Settings at their defaults</summary>\n");
    put_settings(settings, defaults, false, html);
    amt_html(html, "</details>\n</div>\n");
    free(defaults);
}
