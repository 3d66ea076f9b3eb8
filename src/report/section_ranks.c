/* The timeline, and the totals of the ranks that most need a look. */
#include "sections.h"
#include "status_file.h"

typedef struct {
    int rank;
    double compute_seconds; /* negative if it is lost */
} standing;

static int compare_standings(const void *a, const void *b) {
    const standing *x = a, *y = b;
    return x->compute_seconds != y->compute_seconds
               ? (x->compute_seconds < y->compute_seconds ? -1 : 1)
               : x->rank - y->rank;
}

static void put_rank(amt_cluster *cluster, int number, amt_buffer *html) {
    const amt_rank rank = amt_cluster_rank(cluster, number);
    const double uses[] = {rank.compute_seconds, rank.communication_seconds, rank.idle_seconds},
                 whole = AMT_MAX(uses[0] + uses[1] + uses[2], 1e-9);
    amt_html(html, rank.alive ? "<tr><td>%d" : "<tr class=bad><td>%d, lost", number);
    amt_html(html, "<td>%s<td>%s<td class=n>%d<td class=n>%zu", rank.machine.host, rank.kernel,
             rank.threads, (size_t)rank.items);
    for (size_t use = 0; use < AMT_COUNT(uses); use++)
        amt_html(html, "<td class=n>%s <span class=dim>(%.0f%%)</span>",
                 amt_label_seconds(uses[use]).text, 100 * uses[use] / whole);
    amt_html(html, "\n");
}

void amt_section_ranks(const amt_view *view, amt_page *page) {
    amt_cluster *cluster = view->subject->cluster;
    if (!cluster || !view->history->loads.n)
        return;
    amt_buffer *html = amt_page_section(page, "ranks", "Ranks");
    amt_timeline_put(view->history, html);

    const int n = amt_cluster_size(cluster);
    standing *order = amt_alloc((size_t)n, sizeof *order);
    for (int i = 0; i < n; i++) {
        const amt_rank rank = amt_cluster_rank(cluster, i);
        order[i] = (standing){i, rank.alive ? rank.compute_seconds : -1};
    }
    if (n > AMT_MAX_LANES)
        qsort(order, (size_t)n, sizeof *order, compare_standings);
    amt_html(html, "<h3>Totals over %s jobs%s</h3>\n",
             view->history->runs.n > 1 ? "the latest run's" : "all",
             n > AMT_MAX_LANES ? ", for the ranks that were lost or computed least" : "");
    amt_html_table(html, "Rank|Host|Kernel|#Threads|#Items|#Compute|#Communication|#Idle");
    for (int i = 0; i < AMT_MIN(n, AMT_MAX_LANES); i++)
        put_rank(cluster, order[i].rank, html);
    amt_html(html, "</table>\n");
    amt_html_more(html, (size_t)n, AMT_MAX_LANES, AMT_STATUS_FILE);
    free(order);
}
