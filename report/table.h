/* Aligned columns. Cells fill each row from the left, and are safe for a terminal. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/text.h"

/* `titles` reads like "<Host|Ranks|?Memory". A column is aligned right unless its title has a '<' in
 * front. With a '?' in front of that, it is left out if all its cells are empty or "-". If no column has
 * a title, there is no header line. */
struct table *table_new(const char *titles);

void table_text(struct table *table, const char *text); /* NULL, being unknown, shows as "-" */
void table_cell(struct table *table, const char *format, ...) TEXT_FORMAT(2);
void table_style(struct table *table, enum style style); /* of the cell that was added last */
void table_end_row(struct table *table);                 /* leaves the rest of a begun row empty */

/* Prints the table `indent` spaces in, and frees it. */
void table_print(struct table *table, FILE *out, int indent);

#endif
