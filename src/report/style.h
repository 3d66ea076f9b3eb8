#ifndef AMTRAIN_REPORT_STYLE_H
#define AMTRAIN_REPORT_STYLE_H

/* The page's CSS. A class that names a colour sets `color`, which shapes are filled with. */
extern const char amt_page_style[];

#endif
